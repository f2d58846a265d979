//! Back-pressure, cycles, and delivery from components that block.

use std::thread::sleep;

use rainband_engine::Ending;
use rainband_topology::graph::keys;
use rainband_topology::*;

use crate::support::*;

/// Runs `test` with lanes in memory, and again with every lane over a socket.
fn both_ways(test: impl Fn(bool)) {
    [false, true].into_iter().for_each(test);
}

#[test]
fn an_unthrottled_spout_before_a_slow_bolt_builds_no_backlog_and_times_nothing_out() {
    both_ways(|is_wired| {
        let mut builder = numbers(i64::MAX);
        builder.config(keys::MESSAGE_TIMEOUT, 0.7).config(keys::ALWAYS_SERIALIZE, is_wired);
        builder.bolt("fast", forward).shuffle("numbers").output(["n"]);
        builder.bolt("slow", || bolt_fn(|_, _| Ok(sleep(secs(0.05))))).shuffle("fast");
        let worker = start(builder);
        let late = wait_until(&worker.control(), |now| {
            assert!(now.queued() < 50, "{} tuples are waiting", now.queued());
            now.counts("slow").executed >= 50
        });
        assert!(late.queued() < 20, "{} tuples are still waiting", late.queued());
        worker.control().stop_within(PATIENCE);
        let report = join(worker);
        assert_success(&report);
        assert_eq!(report.snapshot.counts("numbers").failed, 0);
        let [spout, slow] = ["numbers", "slow"].map(|name| late.component(name).times());
        assert!(spout.blocked > spout.busy + spout.idle && slow.busy > slow.idle + slow.blocked);
    });
}

#[test]
fn flow_resumes_each_time_a_slow_bolt_turns_fast() {
    both_ways(|is_wired| {
        let mut builder = numbers(500_000);
        builder.config(keys::ALWAYS_SERIALIZE, is_wired);
        let moody = || {
            bolt_fn(|input, _| {
                Ok(if input.i64(0)? % 500 == 0 {
                    sleep(secs(0.0005))
                })
            })
        };
        builder.bolt("fast", forward).shuffle("numbers").output(["n"]);
        builder.bolt("moody", moody).shuffle("fast");
        assert_eq!(run(builder).snapshot.counts("numbers").acked, 500_000);
    });
}

#[test]
fn shuffle_passes_over_a_task_that_is_stuck() {
    both_ways(|is_wired| {
        let latch = Latch::default();
        let (stuck, mut builder) = (latch.clone(), numbers(100_000));
        builder.config(keys::ALWAYS_SERIALIZE, is_wired);
        let stall = move || {
            let stuck = stuck.clone();
            bolt_fn(move |_, out| {
                Ok(if out.context().task_index() == 0 {
                    stuck.wait()
                })
            })
        };
        builder.bolt("stall", stall).parallelism(2).shuffle("numbers");
        let worker = start(builder);
        wait_until(&worker.control(), |now| now.counts("numbers").acked > 99_950);
        latch.open();
        assert_success(&join(worker));
    });
}

#[test]
fn one_call_that_emits_without_end_is_held_back_and_does_not_time_out() {
    let latch = Latch::default();
    let (stuck, mut builder) = (latch.clone(), numbers(1));
    let flood = || bolt_fn(|_, out| (0..200_000).try_for_each(|n| out.emit([n])));
    builder.bolt("flood", flood).config(keys::MESSAGE_TIMEOUT, 1).shuffle("numbers").output(["n"]);
    let stall = move || {
        let stuck = stuck.clone();
        bolt_fn(move |_, _| Ok(stuck.wait()))
    };
    builder.bolt("stall", stall).shuffle("flood");
    let worker = start(builder);
    let held =
        wait_until(&worker.control(), |now| now.component("flood").times().blocked > secs(1.5));
    assert!(held.queued() < 10_000);
    latch.open();
    let counts = join(worker).snapshot.counts("numbers");
    assert_eq!((counts.acked, counts.failed), (1, 0));
}

#[test]
fn what_is_emitted_or_acked_just_before_a_component_blocks_arrives() {
    // The pauses let consumers fall from working to napping to sleeping.
    for pause in [0.0, 0.0005, 0.001, 0.02] {
        both_ways(|is_wired| {
            let latch = Latch::default();
            let (for_spout, for_bolt) = (latch.clone(), latch.clone());
            let mut builder = numbers(2);
            builder.config(keys::ALWAYS_SERIALIZE, is_wired);
            let blocking = move || {
                let latch = for_spout.clone();
                spout_fn(move |out| {
                    out.emit([0])?;
                    sleep(secs(pause));
                    out.emit([1])?;
                    latch.wait();
                    Ok(Next::End)
                })
            };
            builder.spout("blocking", blocking).output(["n"]);
            let stall = move || {
                let latch = for_bolt.clone();
                bolt_fn(move |input, out| {
                    sleep(secs(pause));
                    out.emit(input)?;
                    if input.i64(0)? == 1 {
                        let hold = out.hold();
                        out.ack(hold);
                        latch.wait();
                    }
                    Ok(())
                })
            };
            builder.bolt("stall", stall).shuffle("numbers").output(["n"]);
            builder.bolt("sink", sink).shuffle("stall").shuffle("blocking");
            let worker = start(builder);
            wait_until(&worker.control(), |now| {
                now.counts("sink").executed == 4 && now.counts("numbers").acked == 2
            });
            latch.open();
            assert_success(&join(worker));
        });
    }
}

/// A cycle of two bolts, in which a tuple `n` comes round again as two tuples `n - 1`.
fn doubling(mut builder: TopologyBuilder) -> TopologyBuilder {
    let double = |input: Tuple<'_>, out: &mut Output| match input.i64(0)? {
        0 => Ok(()),
        n => out.emit([n - 1]).and_then(|()| out.emit([n - 1])),
    };
    builder
        .bolt("double", move || bolt_fn(double))
        .shuffle("numbers")
        .shuffle("back")
        .output(["n"]);
    builder.bolt("back", forward).shuffle("double").output(["n"]);
    builder
}

#[test]
fn a_full_cycle_pauses_the_spouts_and_does_not_deadlock() {
    both_ways(|is_wired| {
        let mut builder = doubling(with_spout(|| spout_iter([[4]; 20_000])));
        builder.config(keys::ALWAYS_SERIALIZE, is_wired).config(keys::CYCLE_PAUSE_BYTES, 2000);
        let report = run(builder);
        assert_success(&report);
        assert_eq!(report.snapshot.counts("double").executed, 20_000 * 31);
    });
}

#[test]
fn a_cycle_that_multiplies_its_input_stays_below_its_hard_limit() {
    for (pause_bytes, is_success) in [(20_000, true), (usize::MAX, false)] {
        let mut builder = with_spout(|| spout_iter([[1]; 100_000]));
        builder
            .config(keys::CYCLE_PAUSE_BYTES, pause_bytes)
            .config(keys::CYCLE_STOP_BYTES, 16 << 20);
        let multiply =
            || bolt_fn(|input, out| (0..50 * input.i64(0)?).try_for_each(|_| out.emit([0])));
        builder.bolt("multiply", multiply).shuffle("numbers").shuffle("multiply").output(["n"]);
        assert_eq!(run(builder).is_success(), is_success);
    }
}

#[test]
fn a_cycle_that_only_grows_stops_the_topology_by_name() {
    let mut builder = doubling(with_spout(|| spout_iter([[60]])));
    builder.config(keys::CYCLE_STOP_BYTES, 1 << 20);
    let Ending::Failed(cause) = run(builder).ending else { panic!("it did not fail") };
    assert!(cause.contains("the cycle double -> back -> double"), "{cause}");
}

#[test]
fn a_deactivated_topology_stands_still_until_it_is_activated() {
    let mut builder = numbers(i64::MAX);
    builder.bolt("sink", sink).shuffle("numbers");
    let worker = start(builder);
    let control = worker.control();
    wait_until(&control, |now| now.counts("numbers").acked > 0);
    control.deactivate();
    let idle = |now: &rainband_engine::Snapshot| now.component("numbers").times().idle;
    let paused = wait_until(&control, |now| idle(now) > secs(0.5) && now.queued() == 0);
    let later = wait_until(&control, |now| idle(now) > idle(&paused) + secs(0.05));
    assert_eq!(later.counts("numbers").emitted, paused.counts("numbers").emitted);
    control.activate();
    wait_until(&control, |now| now.counts("numbers").acked > paused.counts("numbers").emitted);
}
