use std::time::Duration;

use rainband_connectors::DEAD_LETTER;
use rainband_engine::testing::{TestKit, tuples};
use rainband_topology::{Bolt, Error, TopologyBuilder, bolt_fn};
use tempfile::TempDir;

use crate::{add_lines, assert_has, folder};

/// Fails the line "bad", the first `times` times that it comes.
fn picky(mut times: u64) -> impl Bolt {
    bolt_fn(move |input, out| {
        if input.str("line")? == "bad" && times > 0 {
            times -= 1;
            out.hold().fail();
        }
        Ok(())
    })
}

fn topology(files: &TempDir, failures: u64) -> TopologyBuilder {
    let mut builder = TopologyBuilder::new("retries");
    add_lines(&mut builder, files, "in");
    builder.bolt("picky", move || picky(failures)).shuffle("lines");
    builder
}

fn start(builder: TopologyBuilder) -> TestKit {
    TestKit::with_spouts(builder.build().unwrap())
}

#[test]
fn a_failed_line_is_retried_with_back_off() {
    let files = folder(&[("in", b"a\nbad\nc\n")]);
    let mut kit = start(topology(&files, 3));
    assert_eq!(kit.emitted("lines").len(), 3);
    for delay_ms in [10, 20, 40] {
        kit.advance(Duration::from_millis(delay_ms - 1));
        assert!(kit.emitted("lines").is_empty());
        kit.advance(Duration::from_millis(1));
        assert_eq!(kit.emitted("lines"), tuples([["bad"]]));
    }
    assert!(kit.finish().is_success());
}

#[test]
fn a_line_that_keeps_failing_becomes_a_dead_letter() {
    let files = folder(&[("in", b"a\nbad\nc\n")]);
    let mut builder = topology(&files, u64::MAX);
    builder.bolt("rejects", || picky(1)).shuffle(("lines", DEAD_LETTER));
    let mut kit = start(builder);
    assert!(kit.finish().is_success());
    let source = files.path().join("in").display().to_string();
    let letter = ("bad", source, 2, "failed in `picky` (task 3)");
    assert_eq!(kit.emitted(("lines", DEAD_LETTER)), tuples([&letter, &letter]));
}

#[test]
fn without_a_subscriber_it_fails_the_run_by_its_place() {
    let files = folder(&[("in", b"a\nbad\nc\n")]);
    let report = start(topology(&files, u64::MAX)).finish();
    assert_has(&report.faults()[0], "in:2 failed in `picky` (task 3) on try 6 of 6");
    assert_eq!(report.snapshot.counts("lines").acked, 2);
}

#[test]
fn a_dead_letter_that_keeps_failing_fails_the_run() {
    let files = folder(&[("in", b"bad\n")]);
    let mut builder = topology(&files, u64::MAX);
    builder.bolt("rejects", || bolt_fn(|_, _| Err(Error::new("full")))).all(("lines", DEAD_LETTER));
    let fault = &start(builder).finish().faults()[0];
    assert_has(fault, "in:1 failed in `picky` (task 3), and its dead letter failed in `rejects`");
}

#[test]
fn when_everything_fails_reading_pauses_and_then_stops() {
    let files = folder(&[("in", "bad\n".repeat(400_000).as_bytes())]);
    let mut kit = start(topology(&files, u64::MAX));
    assert!(kit.snapshot().counts("lines").emitted < 200_000);
    let fault = &kit.finish().faults()[0];
    assert_has(fault, "lines that were given up); reading stopped at");
}
