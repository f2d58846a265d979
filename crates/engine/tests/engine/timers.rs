//! Ticks, and how often an idle spout is asked.

use std::sync::mpsc::Sender;
use std::time::Duration;

use rainband_engine::Metric;
use rainband_engine::testing::TestKit;
use rainband_topology::*;

use crate::support::*;

/// Emits the time of each tick in milliseconds.
struct Ticker;

impl Bolt for Ticker {
    fn execute(&mut self, _: Tuple<'_>, _: &mut Output) -> Result {
        Ok(())
    }

    fn tick(&mut self, out: &mut Output) -> Result {
        out.emit([out.context().now().as_millis()])
    }
}

#[test]
fn ticks_come_at_fractions_of_a_second_to_each_task() {
    let mut builder = numbers(0);
    builder
        .bolt("ticker", || Ticker)
        .tasks(2)
        .shuffle("numbers")
        .tick_every(secs(0.25))
        .output(["ms"]);
    let mut kit = kit(builder);
    kit.advance(secs(0.8));
    assert_eq!(kit.emitted("ticker"), each([250, 250, 500, 500, 750, 750]));
}

/// Is fast until its input reaches 20,000, and then takes 5 ms over each until it has had ticks.
struct TurnsSlow {
    slow_inputs: u32,
    slow_ticks: u32,
    done: Sender<u32>,
}

impl Bolt for TurnsSlow {
    fn execute(&mut self, input: Tuple<'_>, _: &mut Output) -> Result {
        if input.i64(0)? >= 20_000 && self.slow_ticks < 3 {
            self.slow_inputs += 1;
            std::thread::sleep(secs(0.005));
        }
        Ok(())
    }

    fn tick(&mut self, _: &mut Output) -> Result {
        self.slow_ticks += u32::from(self.slow_inputs > 0);
        if self.slow_ticks == 3 {
            self.done.send(self.slow_inputs)?;
        }
        Ok(())
    }
}

#[test]
fn ticks_do_not_queue_behind_a_backlog() {
    let log = Log::new();
    let (done, mut builder) = (log.sender(), numbers(100_000));
    let bolt = move || TurnsSlow { slow_inputs: 0, slow_ticks: 0, done: done.clone() };
    builder.bolt("slow", bolt).shuffle("numbers").tick_every(secs(0.05));
    assert_success(&run(builder));
    let slow_inputs = log.next();
    assert!(slow_inputs < 1000, "three ticks took {slow_inputs} tuples");
}

fn counting_spout(next: Next) -> TopologyBuilder {
    with_spout(move || {
        spout_fn(move |out| {
            out.context().counter("calls").add(1);
            Ok(next)
        })
    })
}

fn calls(kit: &TestKit) -> u64 {
    let Metric::Counter(calls) = kit.snapshot().component("numbers").tasks[0].metrics["calls"]
    else {
        panic!("it is not a counter");
    };
    calls
}

#[test]
fn a_spout_says_when_to_ask_it_again() {
    let cases = [
        (Next::Idle, 105),
        (Next::IdleFor(secs(0.25)), 5),
        (Next::IdleFor(Duration::ZERO), 5001),
        (Next::IdleUntil(secs(2.0)), 1),
        (Next::IdleFor(Duration::MAX), 1),
        (Next::Asleep, 1),
    ];
    for (next, expected) in cases {
        let mut kit = TestKit::with_spouts(counting_spout(next).build().unwrap());
        kit.advance(secs(1.0));
        assert_eq!(calls(&kit), expected, "{next:?}");
    }
}

#[test]
fn ten_idle_hours_do_no_work_and_grow_no_queue() {
    let mut builder = counting_spout(Next::Idle);
    builder.bolt("ticker", || Ticker).shuffle("numbers").tick_every(secs(60.0)).output(["ms"]);
    builder.bolt("sink", sink).shuffle("ticker");
    let mut kit = TestKit::with_spouts(builder.build().unwrap());
    kit.advance(secs(60.0));
    let while_active = calls(&kit);
    assert!(while_active < 101 * 60);
    kit.set_active(false);
    kit.advance(secs(36_000.0));
    let snapshot = kit.snapshot();
    assert_eq!(
        (calls(&kit), snapshot.queued(), snapshot.counts("sink").executed),
        (while_active, 0, 601)
    );
}
