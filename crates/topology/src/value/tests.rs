use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use fastrand::Rng;
use num_bigint::BigInt;

use super::*;

/// Any value, with lengths around the points where its storage changes.
pub(crate) fn random_value(random: &mut Rng, depth: usize) -> Value {
    let len = [0, 1, 7, 8, 14, 15, 16, 17, 100, 1023, 1024, 5000][random.usize(..12)];
    let items = |random: &mut Rng| -> Vec<Value> {
        (0..random.usize(..4)).map(|_| random_value(random, depth - 1)).collect()
    };
    match random.usize(..if depth == 0 { 8 } else { 10 }) {
        0 => Value::NULL,
        1 => random.bool().into(),
        2 => random.i64(..).into(),
        3 => f64::from_bits(random.u64(..)).into(),
        4 => (BigInt::from(random.i128(..)) << random.usize(..200)).into(),
        5 => (0..len).map(|_| ['a', '\0', 'é', '雨'][random.usize(..4)]).collect::<String>().into(),
        6 => Value::bytes((0..len).map(|_| random.u8(..)).collect::<Vec<_>>()),
        7 => Value::opaque("pickle", &vec![7; len]),
        8 => Value::list(items(random)).unwrap(),
        _ => Value::map(items(random).into_iter().zip(items(random))).unwrap(),
    }
}

#[test]
fn text_and_bytes_of_any_length_read_back() {
    for len in (0..40).chain([1023, 1024, 70_000]) {
        let text: String = ('a'..='z').cycle().take(len).collect();
        let borrowed = text.to_value().unwrap();
        let (owned, shared) = (borrowed.clone(), Value::from(Arc::<str>::from(text.as_str())));
        for value in [&*borrowed, &owned, &shared, &owned.clone()] {
            assert_eq!((value.as_str(), value.as_bytes()), (Some(text.as_str()), None));
        }
        let bytes = Value::bytes(text.as_bytes());
        assert_eq!((bytes.as_bytes(), bytes.as_str()), (Some(text.as_bytes()), None));
        assert_ne!(bytes, owned);
    }
}

#[test]
fn shared_content_is_counted_and_freed() {
    let content: Arc<[u8]> = vec![1; 100].into();
    let value = Value::bytes(content.clone());
    let copy = value.borrowed().clone();
    drop(value.borrowed());
    assert_eq!(Arc::strong_count(&content), 3);
    assert_eq!(copy.as_bytes().unwrap().as_ptr(), content.as_ptr());
    drop((value, copy));
    assert_eq!(Arc::strong_count(&content), 1);
}

#[test]
fn a_clone_outlives_the_text_it_borrowed() {
    let mut text = "a text that is too long for a cell".to_string();
    let value = text.to_value().unwrap().clone();
    text.make_ascii_uppercase();
    drop(text);
    assert_eq!(value.as_str(), Some("a text that is too long for a cell"));
}

#[test]
fn integers_are_big_only_when_they_must_be() {
    assert_eq!(Value::from(5u128).as_i64(), Some(5));
    assert_eq!(Value::from(BigInt::from(i64::MIN)).as_i64(), Some(i64::MIN));
    assert!(matches!(Value::from(u64::MAX).view(), View::BigInt(int) if int == u64::MAX.into()));
}

#[test]
fn lists_give_back_their_items() {
    let mut random = Rng::with_seed(2);
    for _ in 0..200 {
        let items: Vec<_> = (0..random.usize(..6)).map(|_| random_value(&mut random, 2)).collect();
        let list = Value::new(&items).unwrap();
        let View::List(read) = list.view() else { panic!("not a list: {list:?}") };
        let read: Vec<Value> = read.map(|item| item.clone()).collect();
        assert_eq!(read.len(), items.len());
        assert!(read.iter().zip(&items).all(|(read, item)| read.is_identical(item)));
        assert!(ValueRef::checked(list.parts()).is_ok());
    }
}

#[test]
fn nesting_and_size_are_limited() {
    let nest = |levels| (0..levels).try_fold(Value::NULL, |inner, _| Value::list([inner]));
    assert!(ValueRef::checked(nest(NESTING_MAX).unwrap().parts()).is_ok());
    assert_eq!(nest(NESTING_MAX + 1), Err(ValueError::TooDeep));
    let half = Value::bytes(vec![0; TUPLE_BYTES_MAX / 2]);
    assert!(matches!(Value::list([&half, &half]), Err(ValueError::TooLarge(_))));
}

/// Values that are one key, with the hash that they have for good.
fn equal_keys() -> Vec<(Vec<Value>, u64)> {
    let map = |entries: [(&str, Value); 2]| Value::map(entries).unwrap();
    let big = BigInt::from(10).pow(20);
    vec![
        (vec![1.into(), 1.0.into(), 1u128.into()], 0xc32b_ee2d_4c7a_8b02),
        (vec![0.into(), 0.0.into(), (-0.0).into()], 0xb914_1f4e_3695_e6f4),
        (
            vec![f64::NAN.into(), (-f64::NAN).into(), f64::from_bits(0x7ff0 << 48 | 1).into()],
            0x117d_de71_16c6_89e9,
        ),
        (vec![1.5.into(), 1.5f32.into()], 0x82b5_8bda_7183_330c),
        (vec![big.into(), 1e20.into()], 0x699b_32ed_baeb_d5d1),
        (vec![Value::NULL], 0x575d_9861_4568_a0e6),
        (vec!["".into()], 0xfcd5_eeb2_363c_c38d),
        (vec!["rain".into()], 0xb176_8df7_83db_6d19),
        (vec![Value::bytes(*b"rain")], 0x82b2_948f_109f_c6f3),
        (vec!["a text that is too long for a cell".into()], 0xdfa3_6cd2_23f0_e48c),
        (
            vec![Value::list([1, 2]).unwrap(), Value::list([1.0, 2.0]).unwrap()],
            0xe5e3_a3b8_2cdd_5d19,
        ),
        (vec![Value::list([2, 1]).unwrap()], 0x1d02_c473_34b5_4ee3),
        (
            vec![
                map([("a", 1.into()), ("b", 2.into())]),
                map([("b", 2.0.into()), ("a", 1.into())]),
            ],
            0x10c8_1fea_db88_c6fd,
        ),
        (vec![map([("a", 2.into()), ("b", 1.into())])], 0x1f20_85a5_c489_50b1),
    ]
}

#[test]
fn equal_values_are_equal_and_others_are_not() {
    let keys = equal_keys();
    for (ours, (values, _)) in keys.iter().enumerate() {
        for (theirs, (others, _)) in keys.iter().enumerate() {
            for (value, other) in values.iter().flat_map(|a| others.iter().map(move |b| (a, b))) {
                assert_eq!(value == other, ours == theirs, "{value:?} and {other:?}");
            }
        }
    }
    let distinct: HashSet<Value> = keys.iter().flat_map(|(values, _)| values.clone()).collect();
    assert_eq!(distinct.len(), keys.len());
    assert_ne!(Value::from(true), Value::from(1));
}

#[test]
fn the_grouping_hash_is_fixed() {
    for (values, hash) in equal_keys() {
        for value in &values {
            assert_eq!(key_hash([value]), hash, "{value:?}");
        }
    }
    assert_eq!(key_hash([&true.into()]), key_hash([&1.into()]));
    assert_eq!(key_hash([&false.into()]), key_hash([&0.into()]));
    assert_eq!(key_hash([&"rain".into(), &1.into()]), 0x3aab_68b3_0013_5718);
}

#[test]
fn regular_keys_spread_evenly() {
    let families: [&dyn Fn(i64) -> Vec<Value>; 6] = [
        &|n| vec![n.into()],
        &|n| vec![(n << 32).into()],
        &|n| vec![(n * 1000).into()],
        &|n| vec![format!("user{n}").into()],
        &|n| vec![format!("customer-{n:06}").into()],
        &|n| vec![(n / 200).into(), (n % 200).into()],
    ];
    for (family, key) in families.iter().enumerate() {
        let mut tasks = [0; 16];
        (0..32_000).for_each(|n| tasks[key_group(key_hash(&key(n))) * 16 / KEY_GROUPS] += 1);
        assert!(tasks.iter().all(|keys| (1800..2200).contains(keys)), "{family}: {tasks:?}");
    }
}

#[test]
fn values_pass_through_serde() {
    let json =
        r#"{"a":[1,-2.5,null,true],"b":{"c":"a text that is too long"},"d":18446744073709551615}"#;
    let value: Value = serde_json::from_str(json).unwrap();
    assert_eq!(serde_json::to_string(&value).unwrap(), json);

    let counts = BTreeMap::from([("a".to_string(), 1u8)]);
    for value in [Value::new(&counts).unwrap(), Value::new(Serde(&counts)).unwrap()] {
        assert_eq!(value.decode::<BTreeMap<String, u8>>().unwrap(), counts);
        assert_eq!(serde_json::to_string(&value).unwrap(), r#"{"a":1}"#);
        assert_eq!(format!("{value:?}"), r#"{"a": 1}"#);
        assert!(value.decode::<Vec<bool>>().is_err());
    }
}
