//! Errors, panics and replays.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rainband_engine::Ending;
use rainband_engine::testing::{TestKit, tuples};
use rainband_topology::*;

use crate::support::*;

/// Keeps 1, panics on 2, and emits how many inputs this instance has seen.
fn fragile() -> impl Bolt {
    let (mut kept, mut seen) = (Vec::new(), 0);
    bolt_fn(move |input, out| {
        seen += 1;
        match input.i64(0)? {
            1 => kept.push(out.keep(input)),
            2 => panic!("two is too many"),
            n => out.emit((n, seen))?,
        }
        Ok(())
    })
}

#[test]
fn a_panic_restarts_one_task_and_fails_what_it_held() {
    let mut builder = numbers(0);
    builder.bolt("fragile", fragile).shuffle("numbers").output(["n", "seen"]);
    builder.bolt("sturdy", forward).shuffle("numbers").output(["n"]);
    let mut kit = kit(builder);
    kit.feed("numbers", each(0..5));
    let failed = kit.failed("numbers");
    assert!(failed.iter().all(|failed| failed.kind == FailureKind::Crashed));
    let mut failed: Vec<_> =
        failed.iter().map(|failed| failed.values[0].as_i64().unwrap()).collect();
    failed.sort_unstable();
    assert_eq!((failed, kit.acked("numbers")), (vec![1, 2], each([0])));
    let report = kit.finish();
    assert_eq!(kit.emitted("fragile"), tuples([(0, 1), (3, 1), (4, 2)]));
    assert_eq!(kit.emitted("sturdy"), each(0..5));
    let error = report.snapshot.component("fragile").last_error().unwrap();
    assert_eq!(
        (&*error.message, error.tuple.as_deref()),
        ("panicked: two is too many", Some(r#"{"n": 2}"#))
    );
    assert!(error.trace.contains(file!()), "{error}");
    assert_eq!(["fragile", "sturdy"].map(|name| report.snapshot.counts(name).restarts), [1, 0]);
    assert_eq!(report.faults(), ["bolt `fragile` panicked, and lost what it had in memory"]);
}

#[test]
fn restarts_back_off_and_recover() {
    let mut builder = numbers(0);
    builder.bolt("fragile", fragile).shuffle("numbers").output(["n", "seen"]);
    let mut kit = kit(builder);
    kit.feed("numbers", each([2; 12]));
    kit.advance(secs(1.1));
    assert_eq!(kit.snapshot().counts("fragile").restarts, 10);
    kit.advance(secs(60.0));
    kit.feed("numbers", each([2]));
    kit.advance(secs(0.001));
    assert_eq!(kit.snapshot().counts("fragile").restarts, 13);
}

#[test]
fn a_panic_that_loses_nothing_is_only_a_replay() {
    static HAS_PANICKED: AtomicBool = AtomicBool::new(false);
    let mut builder = numbers(100);
    let once = || bolt_fn(|_, _| Ok(assert!(HAS_PANICKED.swap(true, Relaxed))));
    builder.bolt("stateless", once).shuffle("numbers");
    let report = run(builder);
    assert_success(&report);
    let counts = report.snapshot.counts("numbers");
    assert_eq!([counts.acked, counts.failed, counts.replayed], [100, 1, 1]);
    assert!(report.warnings()[0].starts_with("spout `numbers` had 1 tree fail"));
}

#[test]
fn an_input_that_keeps_failing_is_reported_as_dropped() {
    let mut builder = numbers(3);
    let picky =
        || bolt_fn(|input, out| out.emit(["1".repeat(input.i64(0)? as usize).parse::<u8>()?]));
    builder.bolt("picky", picky).shuffle("numbers").output(["n"]);
    let report = TestKit::with_spouts(builder.build().unwrap()).finish();
    let counts = report.snapshot.counts("numbers");
    assert_eq!([counts.acked, counts.failed, counts.replayed, counts.dropped], [2, 6, 5, 1]);
    assert_eq!(report.faults(), ["spout `numbers` dropped 1 tuple that nobody will replay"]);
    let error = report.snapshot.component("picky").last_error().unwrap();
    assert!(error.message.contains("empty string") && error.trace.contains(file!()), "{error}");
}

#[test]
fn a_spout_that_panics_is_opened_anew_and_hears_nothing_of_its_old_trees() {
    static IS_FIRST: AtomicBool = AtomicBool::new(true);
    let mut builder = with_spout(|| {
        let is_first = IS_FIRST.swap(false, Relaxed);
        spout_fn(move |out| {
            out.emit_tracked((), [1])?;
            if is_first { panic!("oops") } else { Ok(Next::End) }
        })
    });
    builder.bolt("sink", sink).shuffle("numbers");
    let report = run(builder);
    let counts = report.snapshot.counts("numbers");
    assert_eq!([counts.emitted, counts.acked, counts.failed, counts.restarts], [2, 1, 1, 1]);
    assert_eq!(report.faults(), ["spout `numbers` panicked, and lost what it had in memory"]);
}

#[test]
fn a_spout_that_errs_is_asked_less_often() {
    let builder = with_spout(|| spout_fn(|_| Err(Error::new("the source is down"))));
    let mut kit = TestKit::with_spouts(builder.build().unwrap());
    kit.advance(secs(10.0));
    assert_eq!(kit.snapshot().counts("numbers").errors, 16);
    assert_eq!(
        kit.stop().warnings(),
        ["spout `numbers` had 16 errors, the last: the source is down"]
    );
}

struct FailsIn(&'static str);

impl FailsIn {
    fn at(&self, method: &str) -> Result {
        if self.0 == method { Err(Error::new(format!("{method} broke"))) } else { Ok(()) }
    }
}

impl Bolt for FailsIn {
    fn prepare(&mut self, _: &Context, _: &mut Output) -> Result {
        self.at("prepare")
    }

    fn execute(&mut self, _: Tuple<'_>, _: &mut Output) -> Result {
        self.at("execute").map_err(Error::into_fatal)
    }

    fn finish(&mut self, _: &mut Output) -> Result {
        self.at("finish")
    }

    fn cleanup(&mut self) -> Result {
        self.at("cleanup")
    }
}

#[test]
fn an_error_that_nothing_retries_fails_the_run() {
    for method in ["prepare", "execute", "finish", "cleanup"] {
        let mut builder = numbers(1);
        builder.bolt("broken", move || FailsIn(method)).shuffle("numbers");
        let report = run(builder);
        assert_eq!(
            report.ending,
            Ending::Failed(format!("bolt `broken` (task 2): {method} broke"))
        );
        let is_untouched = report.snapshot.counts("numbers").emitted == 0;
        assert_eq!(is_untouched, method == "prepare");
    }
}

#[test]
fn a_blocker_fails_the_run_and_is_named() {
    let builder = with_spout(|| {
        spout_fn(|out| {
            out.context().set_blocker(Some("record 7 keeps failing".into()));
            Ok(Next::End)
        })
    });
    assert_eq!(run(builder).faults(), ["spout `numbers` gave up: record 7 keeps failing"]);
}

#[test]
fn an_input_that_is_not_replayed_is_reported_as_dropped() {
    struct Forgetful(bool);

    impl Spout for Forgetful {
        type Id = i64;

        fn declare(spout: SpoutBuilder<'_>) -> SpoutBuilder<'_> {
            spout.output(["n"])
        }

        fn next(&mut self, out: &mut SpoutOutput<i64>) -> Result<Next> {
            if std::mem::take(&mut self.0) {
                (0..2).try_for_each(|n| out.emit_tracked(n, [n]))?;
            }
            Ok(Next::End)
        }

        fn fail(&mut self, n: i64, _: Failure<'_>, out: &mut SpoutOutput<i64>) -> Result {
            if n == 0 { Ok(()) } else { Ok(out.replay_after(secs(1.0), n)) }
        }
    }

    let mut builder = TopologyBuilder::new("test");
    builder.spout("numbers", || Forgetful(true));
    builder.bolt("refuse", || bolt_fn(|_, _| Err(Error::new("no")))).shuffle("numbers");
    let report = TestKit::with_spouts(builder.build().unwrap()).finish();
    assert_eq!(report.faults(), ["spout `numbers` dropped 2 tuples that nobody will replay"]);
}
