use std::collections::HashMap;

use rainband_topology::{KeyedMap, Value};

fn key(number: i64) -> Value {
    match number % 5 {
        0 => number.into(),
        1 => (number as f64 + 0.5).into(),
        2 => format!("k{number}").into(),
        3 => format!("a key that is too long for a cell: {number}").into(),
        _ => Value::list([number, 7]).unwrap(),
    }
}

#[test]
fn agrees_with_a_standard_map() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut map, mut model) = (KeyedMap::<u32>::new(), HashMap::<Value, u32>::new());
    for step in 0..60_000 {
        let key = key(random.i64(0..10 + step / 50));
        match random.u32(..1000) {
            0 => {
                map.retain(|_, count| *count % 2 == 0);
                model.retain(|_, count| *count % 2 == 0);
            }
            1..300 => assert_eq!(map.remove(&key), model.remove(&key)),
            300..400 => assert_eq!(map.insert(&key, 5), model.insert(key, 5)),
            400..600 => assert_eq!(map.get_mut(&key), model.get_mut(&key)),
            _ => {
                *map.entry(&key) += 1;
                *model.entry(key).or_default() += 1;
            }
        }
        assert_eq!(map.len(), model.len());
    }
    assert!(map.iter().all(|(key, count)| model[key] == *count));
    assert_eq!(map.drain().collect::<HashMap<_, _>>(), model);
    assert!(map.is_empty());
}

#[test]
fn equal_values_are_one_key() {
    let mut map = KeyedMap::<u32>::new();
    let pairs = [Value::map([(1, 2), (3, 4)]).unwrap(), Value::map([(3, 4.0), (1, 2.0)]).unwrap()];
    let scalars = [1.0.into(), 1.into(), f64::NAN.into(), (-f64::NAN).into(), true.into()];
    pairs.iter().chain(&scalars).for_each(|key| *map.entry(key) += 1);
    assert_eq!((map.get(1), map.get(&pairs[1]), map.len()), (Some(&2), Some(&2), 4));
}
