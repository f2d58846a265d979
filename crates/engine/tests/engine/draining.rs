//! The end of input, and stops.

use std::time::Duration;

use rainband_engine::Ending;
use rainband_engine::testing::TestKit;
use rainband_topology::*;

use crate::support::*;

/// Emits the sum of its inputs, plus one, when it finishes.
#[derive(Default)]
struct Total(i64);

impl Bolt for Total {
    fn execute(&mut self, input: Tuple<'_>, _: &mut Output) -> Result {
        self.0 += input.i64(0)?;
        Ok(())
    }

    fn finish(&mut self, out: &mut Output) -> Result {
        out.emit([self.0 + 1])
    }
}

/// Passes on one kept tuple at each flush.
#[derive(Default)]
struct Grudging(Vec<Kept>);

impl Bolt for Grudging {
    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        self.0.push(out.keep(input));
        Ok(())
    }

    fn flush(&mut self, out: &mut Output) -> Result {
        let Some(kept) = self.0.pop() else { return Ok(()) };
        out.anchored([&kept]).emit(kept.tuple())?;
        out.ack(kept);
        Ok(())
    }
}

#[test]
fn bolts_are_flushed_until_empty_and_then_finish_upstream_first() {
    let mut builder = numbers(10);
    builder.bolt("last", Total::default).global("middle").global("first").output(["n"]);
    builder.bolt("middle", Total::default).parallelism(2).all("first").output(["n"]);
    builder.bolt("first", Total::default).shuffle("slower").output(["n"]);
    builder.bolt("slower", Grudging::default).shuffle("slow").output(["n"]);
    builder.bolt("slow", Grudging::default).parallelism(3).shuffle("numbers").output(["n"]);
    let mut kit = TestKit::with_spouts(builder.build().unwrap());
    let report = kit.finish();
    assert_success(&report);
    assert_eq!((report.ending, report.snapshot.counts("numbers").failed), (Ending::InputEnded, 0));
    assert_eq!(kit.emitted("last"), each([46 + 2 * 47 + 1]));
}

#[test]
fn a_run_goes_on_until_every_spout_has_ended() {
    let mut builder = numbers(1);
    let late = || {
        spout_fn(|out| match out.context().now() < secs(5.0) {
            true => Ok(Next::IdleUntil(secs(5.0))),
            false => out.emit([7]).map(|()| Next::End),
        })
    };
    builder.spout("late", late).output(["n"]);
    builder.bolt("total", Total::default).shuffle("numbers").shuffle("late").output(["n"]);
    let mut kit = TestKit::with_spouts(builder.build().unwrap());
    kit.advance(secs(4.0));
    assert_eq!(kit.emitted("total"), each([]));
    assert_success(&kit.finish());
    assert_eq!((kit.emitted("total"), kit.now()), (each([8]), secs(5.0)));
}

#[test]
fn a_stop_drains_what_was_emitted_and_lets_replays_go_on() {
    let mut builder = numbers(i64::MAX);
    let flaky = || {
        let mut seen = 0;
        bolt_fn(move |_, _| {
            seen += 1;
            if seen % 1009 == 0 { Err(Error::new("not now")) } else { Ok(()) }
        })
    };
    builder.bolt("flaky", flaky).parallelism(2).shuffle("numbers");
    let worker = start(builder);
    wait_until(&worker.control(), |now| now.counts("numbers").failed > 0);
    worker.control().stop();
    let report = join(worker);
    assert_success(&report);
    let counts = report.snapshot.counts("numbers");
    assert_eq!((report.ending, counts.replayed), (Ending::Stopped, counts.failed));
    assert_eq!(counts.acked, counts.emitted - counts.replayed);
}

#[test]
fn a_drain_that_reaches_its_limit_says_what_was_left() {
    let latch = Latch::default();
    let (stuck, mut builder) = (latch.clone(), numbers(3));
    let stall = move || {
        let stuck = stuck.clone();
        bolt_fn(move |_, _| Ok(stuck.wait()))
    };
    builder.bolt("stall", stall).shuffle("numbers");
    let worker = start(builder);
    wait_until(&worker.control(), |now| now.counts("numbers").emitted == 3);
    worker.control().stop_within(Duration::from_millis(10));
    let faults = join(worker).faults();
    assert_eq!(
        faults,
        ["the drain was cut short, with 3 tuples unprocessed and 3 inputs not acked"]
    );
    latch.open();
}

#[test]
fn ticks_that_emit_do_not_keep_a_drain_going() {
    struct Chatter;

    impl Bolt for Chatter {
        fn execute(&mut self, _: Tuple<'_>, _: &mut Output) -> Result {
            Ok(())
        }

        fn tick(&mut self, out: &mut Output) -> Result {
            out.emit([0])
        }
    }

    let mut builder = numbers(i64::MAX);
    builder.bolt("chatter", || Chatter).shuffle("numbers").tick_every(secs(0.001)).output(["n"]);
    builder.bolt("slow", || bolt_fn(|_, _| Ok(std::thread::sleep(secs(0.01))))).shuffle("chatter");
    let worker = start(builder);
    wait_until(&worker.control(), |now| now.counts("slow").executed > 2);
    worker.control().stop();
    assert_success(&join(worker));
}

#[test]
fn a_handle_refuses_emits_after_the_end() {
    let log = Log::new();
    let (sender, mut builder) = (log.sender(), numbers(1));
    let leak = move || {
        let sender = sender.clone();
        bolt_fn(move |_, out| Ok(sender.send(out.handle())?))
    };
    builder.bolt("leak", leak).shuffle("numbers");
    assert_success(&run(builder));
    assert!(log.next().lock().is_err_and(|error| error.to_string() == "the topology has stopped"));
}

#[test]
fn the_drain_at_the_end_of_input_can_be_limited() {
    let mut builder = numbers(2);
    builder.bolt("hoard", hoard).shuffle("numbers");
    let worker = start(builder);
    worker.control().limit_final_drain(Duration::from_millis(10));
    let report = join(worker);
    assert_eq!(
        (&report.ending, report.snapshot.counts("numbers").timed_out),
        (&Ending::CutShort, 0)
    );
}
