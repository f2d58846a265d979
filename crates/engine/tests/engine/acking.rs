//! When a tree completes, and when it fails.

use rainband_engine::testing::{Failed, TestKit};
use rainband_topology::graph::keys;
use rainband_topology::*;

use crate::support::*;

fn failed(n: i64, kind: FailureKind, component: &str) -> Failed {
    Failed { values: vec![n.into()], kind, component: component.into() }
}

/// Keeps its inputs until it is ticked.
struct Gate(Vec<Kept>, fn(&mut Output, Kept));

impl Bolt for Gate {
    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        self.0.push(out.keep(input));
        Ok(())
    }

    fn tick(&mut self, out: &mut Output) -> Result {
        self.0.drain(..).for_each(|kept| self.1(out, kept));
        Ok(())
    }
}

/// Emits the sum of each two inputs, anchored to both.
fn pair_up() -> impl Bolt {
    let mut waiting: Option<Kept> = None;
    bolt_fn(move |input, out| {
        let second = out.keep(input);
        match waiting.take() {
            None => waiting = Some(second),
            Some(first) => {
                out.anchored([&first, &second]).emit([first.tuple().i64(0)? + input.i64(0)?])?;
                out.ack(first);
                out.ack(second);
            }
        }
        Ok(())
    })
}

fn behind_gate(
    mut builder: TopologyBuilder,
    source: &str,
    settle: fn(&mut Output, Kept),
) -> TestKit {
    builder.bolt("gate", move || Gate(Vec::new(), settle)).shuffle(source).tick_every(secs(1.0));
    kit(builder)
}

#[test]
fn a_tree_is_acked_when_its_last_tuple_is() {
    let mut builder = numbers(0);
    builder.bolt("forward", forward).parallelism(2).all("numbers").output(["n"]);
    let mut kit = behind_gate(builder, "forward", |out, kept| out.ack(kept));
    kit.feed("numbers", each([1, 2]));
    assert_eq!(
        (kit.acked("numbers"), kit.snapshot().component("gate").tasks[0].pending),
        (vec![], 4)
    );
    kit.advance(secs(1.0));
    assert_eq!(kit.acked("numbers").len(), 2);
    let snapshot = kit.snapshot();
    assert_eq!(snapshot.counts("gate").acked, 4);
    assert_eq!(snapshot.component("numbers").latency().quantile(0.5) / 100_000_000, 10);
    assert_eq!(snapshot.component("gate").tasks[0].hold_latency.count(), 4);
}

#[test]
fn a_tuple_with_two_anchors_holds_and_fails_both_trees() {
    let outcome = |settle| {
        let mut builder = numbers(0);
        builder.bolt("pairs", pair_up).shuffle("numbers").output(["sum"]);
        builder.bolt("forward", forward).shuffle("pairs").output(["sum"]);
        let mut kit = behind_gate(builder, "forward", settle);
        kit.feed("numbers", each([1, 2]));
        assert_eq!((kit.emitted("forward"), kit.acked("numbers")), (each([3]), vec![]));
        kit.advance(secs(1.0));
        (kit.acked("numbers"), kit.failed("numbers"))
    };
    assert_eq!(outcome(|out, kept| out.ack(kept)), (each([1, 2]), vec![]));
    let both = [1, 2].map(|n| failed(n, FailureKind::Failed, "gate")).to_vec();
    assert_eq!(outcome(|out, kept| out.fail(kept)), (vec![], both.clone()));
    assert_eq!(outcome(|_, kept| drop(kept)), (vec![], both));
}

#[test]
fn two_anchors_on_one_root_do_not_cancel() {
    let mut builder = numbers(0);
    builder.bolt("twins", forward).parallelism(2).all("numbers").output(["n"]);
    builder.bolt("pairs", pair_up).shuffle("twins").output(["sum"]);
    let mut kit = behind_gate(builder, "pairs", |_, kept| kept.ack());
    kit.feed("numbers", each([4]));
    assert_eq!((kit.emitted("pairs"), kit.acked("numbers")), (each([8]), vec![]));
    kit.advance(secs(1.0));
    assert_eq!(kit.acked("numbers"), each([4]));
}

#[test]
fn an_unanchored_tuple_holds_no_tree_and_is_dropped_if_it_fails() {
    let mut builder = numbers(0);
    let detach = || bolt_fn(|input, out| out.unanchored().emit(input));
    builder.bolt("detach", detach).shuffle("numbers").output(["n"]);
    let mut kit = behind_gate(builder, "detach", |out, kept| out.fail(kept));
    kit.feed("numbers", each([1]));
    assert_eq!(kit.acked("numbers"), each([1]));
    assert_eq!(kit.finish().faults(), ["bolt `gate` dropped 1 tuple that nobody will replay"]);
}

#[test]
fn a_tuple_that_nobody_takes_is_acked_at_once() {
    let mut kit = kit(numbers(0));
    kit.feed("numbers", each([1]));
    assert_eq!(kit.acked("numbers"), each([1]));
}

#[test]
fn with_no_ackers_a_tuple_is_acked_as_it_is_emitted() {
    let mut builder = numbers(0);
    builder.config(keys::ACKERS, 0);
    builder.bolt("refuse", || bolt_fn(|_, _| Err(Error::new("no")))).shuffle("numbers");
    let mut kit = kit(builder);
    kit.feed("numbers", each([1]));
    assert_eq!((kit.acked("numbers"), kit.snapshot().counts("refuse").dropped), (each([1]), 1));
}

#[test]
fn open_trees_are_limited_only_on_request() {
    for (limit, expected) in [(None, 5000), (Some(3), 3)] {
        let mut builder = numbers(0);
        builder.config(keys::MAX_SPOUT_PENDING, limit);
        let mut kit = behind_gate(builder, "numbers", |out, kept| out.ack(kept));
        kit.feed("numbers", each(0..5000));
        assert_eq!(kit.emitted("numbers").len(), expected);
        kit.advance(secs(1.0));
        assert_eq!(kit.acked("numbers").len(), expected);
    }
}

#[test]
fn timeouts_are_told_from_failures_and_name_the_bolt() {
    let careless = |input: Tuple<'_>, out: &mut Output| match input.i64(0)? % 100 {
        7 => Ok(std::mem::forget(out.keep(input))),
        8 => Err(Error::new("refused")),
        _ => out.emit(input),
    };
    let mut builder = numbers(0);
    builder.bolt("first", forward).shuffle("numbers").output(["n"]);
    builder.bolt("second", forward).shuffle("first").output(["n"]);
    builder.bolt("third", move || bolt_fn(careless)).shuffle("second").output(["n"]);
    builder.bolt("fourth", sink).shuffle("third");
    let mut kit = kit(builder);
    kit.feed("numbers", each(0..200));
    kit.advance(secs(29.9));
    assert_eq!(kit.failed("numbers"), [8, 108].map(|n| failed(n, FailureKind::Failed, "third")));
    kit.advance(secs(0.1));
    assert_eq!(kit.failed("numbers"), [7, 107].map(|n| failed(n, FailureKind::TimedOut, "third")));
    let report = kit.finish();
    for name in ["numbers", "third"] {
        let counts = report.snapshot.counts(name);
        assert_eq!([counts.acked, counts.failed, counts.timed_out], [196, 4, 2]);
    }
    assert_eq!(report.warnings()[1], "bolt `third` failed 4 tuples (2 by timeout)");
}

/// Buffers its input and handles one tuple at each tick.
struct Plodder(std::collections::VecDeque<Kept>, bool);

impl Bolt for Plodder {
    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        self.0.push_back(out.keep(input));
        Ok(())
    }

    fn tick(&mut self, out: &mut Output) -> Result {
        if self.1 {
            self.0.iter().for_each(Kept::extend_timeout);
        }
        self.0.retain(|kept| !kept.is_expired());
        let Some(kept) = self.0.pop_front() else { return Ok(()) };
        out.anchored([&kept]).emit(kept.tuple())?;
        out.ack(kept);
        Ok(())
    }
}

#[test]
fn a_bolt_can_skip_what_has_expired_or_extend_it() {
    for extends in [false, true] {
        let mut builder = numbers(5);
        builder.config(keys::MESSAGE_TIMEOUT, 2.5);
        let plodder = builder.bolt("plod", move || Plodder([].into(), extends));
        plodder.shuffle("numbers").tick_every(secs(1.0)).output(["n"]);
        let mut kit = TestKit::with_spouts(builder.build().unwrap());
        let report = kit.finish();
        assert_success(&report);
        assert_eq!(kit.emitted("plod"), each(0..5), "nothing is handled twice");
        assert_eq!(report.snapshot.counts("numbers").replayed, if extends { 0 } else { 3 });
    }
}

#[test]
fn timeouts_can_be_turned_off() {
    let mut builder = numbers(0);
    builder.config(keys::ENABLE_TIMEOUTS, false);
    builder.bolt("hoard", hoard).shuffle("numbers");
    let mut kit = kit(builder);
    kit.feed("numbers", each([1]));
    kit.advance(secs(600.0));
    assert_eq!(
        (kit.failed("numbers"), kit.snapshot().component("numbers").tasks[0].pending),
        (vec![], 1)
    );
}

#[test]
fn a_tuple_that_a_bolt_is_stuck_on_times_out_in_its_name() {
    let latch = Latch::default();
    let (stuck, mut builder) = (latch.clone(), numbers(3));
    builder.config(keys::MESSAGE_TIMEOUT, 0.3);
    let stall = move || {
        let stuck = stuck.clone();
        bolt_fn(move |input, _| {
            Ok(if input.i64(0)? == 1 {
                stuck.wait()
            })
        })
    };
    builder.bolt("stall", stall).shuffle("numbers");
    let worker = start(builder);
    let stalled = wait_until(&worker.control(), |now| now.counts("numbers").replayed == 1);
    assert!(stalled.elapsed >= secs(0.3));
    latch.open();
    let report = join(worker);
    assert_success(&report);
    // The tuple behind it only waited in a queue, which does not count.
    for name in ["numbers", "stall"] {
        let counts = report.snapshot.counts(name);
        assert_eq!([counts.acked, counts.failed, counts.timed_out], [3, 1, 1]);
    }
}

#[test]
fn a_long_call_can_extend_its_timeout() {
    let mut builder = numbers(1);
    builder.config(keys::MESSAGE_TIMEOUT, 0.5);
    let toil = |_: Tuple<'_>, out: &mut Output| {
        while out.context().now() < secs(1.2) {
            out.extend_timeout();
            std::thread::sleep(secs(0.005));
        }
        Ok(())
    };
    builder.bolt("toil", move || bolt_fn(toil)).shuffle("numbers");
    let counts = run(builder).snapshot.counts("numbers");
    assert_eq!((counts.acked, counts.failed), (1, 0));
}

#[test]
fn a_kept_tuple_that_is_dropped_or_times_out_is_traced_to_where_it_was_kept() {
    let mut kit =
        behind_gate(numbers(0), "numbers", |_, kept| match kept.tuple().i64(0).unwrap() {
            0 => kept.fail(),
            3 => kept.fail_with(Error::new("no")),
            1 => drop(kept),
            _ => std::mem::forget(kept),
        });
    kit.feed("numbers", each(0..4));
    let report = kit.finish();
    let errors = &report.snapshot.component("gate").tasks[0].errors;
    let expected = [
        "a kept tuple was dropped without an ack, and so it failed",
        "no",
        "1 of its kept tuples had no ack in 30s",
    ];
    assert_eq!(errors.iter().map(|error| &error.message).collect::<Vec<_>>(), expected);
    assert!(errors.iter().all(|error| error.trace.starts_with(&format!("at {}", file!()))));
}
