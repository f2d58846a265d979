use std::time::Duration;

use rainband_engine::testing::tuples;
use rainband_operators::Count;
use rainband_topology::{Result, Value};

use crate::start;

const TICK: Duration = Duration::from_millis(500);

#[test]
fn emits_the_new_count_for_each_input_and_nothing_else() {
    let mut kit = start(Count::by(["b"]), &["b", "count"]);
    kit.feed("ab", [(1, "x"), (2, "y")]);
    kit.feed("ba", [("x", 3)]);
    kit.advance(TICK);
    kit.finish();
    assert_eq!(kit.emitted("bolt"), tuples([("x", 1), ("y", 1), ("x", 2)]));
}

#[test]
fn counts_by_several_fields_or_by_none() {
    for (count, expected) in [
        (Count::by(["b", "a"]), vec![("x", 2, 1), ("x", 1, 1), ("x", 2, 2)]),
        (Count::by(["b", "a"]).in_reports(), vec![("x", 1, 1), ("x", 2, 2)]),
    ] {
        let mut kit = start(count, &["b", "a", "count"]);
        kit.feed("ab", [(2, "x"), (1, "x"), (2, "x")]);
        kit.finish();
        assert_eq!(kit.emitted("bolt"), tuples(expected));
    }
    let mut kit = start(Count::by([""; 0]).in_reports(), &["count"]);
    kit.feed("ab", [(1, 2), (3, 4)]);
    kit.finish();
    assert_eq!(kit.emitted("bolt"), tuples([[2]]));
}

#[test]
fn reports_at_each_tick_and_at_the_end() {
    for (count, at_the_end) in [
        (Count::by(["a"]).in_reports(), vec![("x", 3), ("y", 1)]),
        (Count::by(["a"]).in_reports_that_reset(), vec![("x", 1)]),
    ] {
        let mut kit = start(count, &["a", "count"]);
        kit.feed("ab", [("y", 0), ("x", 0), ("x", 0)]);
        assert!(kit.emitted("bolt").is_empty());
        kit.advance(TICK);
        assert_eq!(kit.emitted("bolt"), tuples([("x", 2), ("y", 1)]));
        kit.feed("ab", [("x", 0)]);
        kit.finish();
        assert_eq!(kit.emitted("bolt"), tuples(at_the_end));
    }
}

#[test]
fn keys_of_every_kind_come_out_in_one_order() -> Result {
    let sorted = [
        u64::MAX.into(),
        false.into(),
        true.into(),
        Value::list([2])?,
        Value::list([2, 1])?,
        Value::list([10])?,
        Value::map([(1, 2)])?,
        (-3).into(),
        2.5.into(),
        (i64::MAX - 1).into(),
        i64::MAX.into(),
        f64::NAN.into(),
        Value::bytes(*b"a"),
        Value::NULL,
        "Z".into(),
        "a".into(),
    ];
    for seed in 0..20 {
        let mut keys = sorted.clone();
        fastrand::Rng::with_seed(seed).shuffle(&mut keys);
        let mut kit = start(Count::by(["a"]).in_reports(), &["a", "count"]);
        kit.feed("ab", keys.map(|key| (key, 0)));
        kit.finish();
        assert_eq!(kit.emitted("bolt"), tuples(sorted.iter().map(|key| (key, 1))), "seed {seed}");
    }
    Ok(())
}

#[test]
fn does_not_start_without_its_field() {
    let faults = start(Count::by(["aa"]), &["aa", "count"]).finish().faults();
    assert!(faults[0].ends_with("`ab` has no field `aa` to count by; did you mean `a`?"));
}
