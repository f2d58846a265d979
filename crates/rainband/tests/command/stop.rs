use rustix::process::Signal;
use serde_json::json;

use crate::support::{ECHO, Home, Launch, Running, example};

#[test]
fn a_signal_drains_while_standard_input_is_silent() {
    let counting = format!(
        "{ECHO}  - bolt: {{name: n, type: count, options: {{at_end: true}},
            groupings: [all_grouping: lines]}}
  - bolt: {{name: totals, type: print, groupings: [all_grouping: n]}}"
    );
    let home = Home::with(&[("topology.yaml", &counting)]);
    for signal in [Signal::INT, Signal::TERM] {
        let mut running = home.rainband("run .").start();
        for _ in 0..2 {
            running.send("typed\n");
            running.await_result("{\"line\":\"typed\"}\n");
        }
        running.signal(signal);
        let done = running.wait().exits(0).says("stopped after");
        assert_eq!(done.json(), json!({"line": "typed", "count": 2}));
    }
}

#[test]
fn a_run_ends_at_its_duration() {
    let home = Home::with(&[("topology.yaml", ECHO)]);
    let summary = home.rainband("run . --duration 0.05 --json").start().wait().exits(0).json();
    assert_eq!(summary["ending"], "stopped");
    assert!(summary["seconds"].as_f64().unwrap() >= 0.05);
}

#[test]
fn a_stop_before_the_end_of_a_file_says_where() {
    let file = ECHO.replace("stdin, tasks: 2", "file, options: {path: in}");
    let home = Home::with(&[("topology.yaml", &file), ("in", &"line\n".repeat(2_000_000))]);
    let mut running = home.rainband("run .").start();
    running.await_result("\n");
    running.signal(Signal::INT);
    running.await_log("draining");
    running.wait().exits(0).says("stopped before the end of its input, at ./in:");
}

/// A run whose drain waits for a tuple that is never acked.
fn stuck(home: &Home, flags: &str) -> Running {
    let flags = format!("-c topology.message.timeout.secs=600 {flags}");
    let mut running = home.command(example("test-fixture"), &flags).start();
    running.send("forget\n");
    running.await_result("forget");
    running
}

#[test]
fn a_second_signal_cuts_the_drain_short() {
    let home = Home::with(&[]);
    let mut running = stuck(&home, "");
    running.signal(Signal::INT);
    running.await_log("draining");
    running.signal(Signal::INT);
    running.wait().exits(1).says("the drain was cut short");
}

#[test]
fn wait_limits_the_drain() {
    let home = Home::with(&[]);
    let mut running = stuck(&home, "-w 0.01");
    running.signal(Signal::TERM);
    running.wait().exits(1).says("the drain was cut short");
}

#[test]
fn replays_go_on_while_standard_input_is_silent() {
    let home = Home::with(&[]);
    let mut running = home.command(example("test-fixture"), "").start();
    running.send("fine\nfail always\n");
    running.await_log("gives up: <stdin>:2 failed in `obey`");
    running.close_input();
    running.wait().exits(1).says("error: spout `orders` gave up: <stdin>:2 failed in `obey`");
}
