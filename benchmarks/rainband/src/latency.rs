//! The acked word count at a fixed rate, timed from when a line was due until its tree completes.

use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use rainband::{Context, Next, Result, Spout, SpoutOutput, TopologyBuilder};
use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value as Json, json};

use crate::word_count::{KeyedCount, add_bolts};
use crate::{Text, run};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    text: Text,
    /// Lines a second.
    #[arg(long)]
    rate: f64,
    #[arg(long)]
    warm_up_secs: f64,
    #[arg(long)]
    secs: f64,
}

#[derive(Clone)]
struct Paced {
    lines: &'static [&'static str],
    rate: f64,
    /// The numbers of the lines that are measured.
    measured: std::ops::Range<usize>,
    next: usize,
    /// The context, and its clock at the first call.
    start: Option<(Context, Duration)>,
    cpu_at_start: f64,
    latencies: Vec<Duration>,
    results: Sender<Json>,
}

fn cpu_secs() -> f64 {
    let time = clock_gettime(ClockId::ProcessCPUTime);
    time.tv_sec as f64 + time.tv_nsec as f64 / 1e9
}

impl Spout for Paced {
    /// When a measured line was due.
    type Id = Option<Duration>;

    fn next(&mut self, out: &mut SpoutOutput<Self::Id>) -> Result<Next> {
        let now = out.context().now();
        let (_, start) = self.start.get_or_insert_with(|| (out.context().clone(), now));
        let due = *start + Duration::from_secs_f64(self.next as f64 / self.rate);
        if self.next == self.measured.end {
            return Ok(Next::End);
        } else if now < due {
            return Ok(Next::IdleUntil(due));
        } else if self.next == self.measured.start {
            self.cpu_at_start = cpu_secs();
        }
        let line = self.lines[self.next % self.lines.len()];
        out.emit_tracked(self.measured.contains(&self.next).then_some(due), [line])?;
        self.next += 1;
        Ok(Next::More)
    }

    fn ack(&mut self, due: Self::Id) -> Result {
        if let (Some(due), Some((context, _))) = (due, &self.start) {
            self.latencies.push(context.now() - due);
        }
        Ok(())
    }

    fn close(&mut self) -> Result {
        let cores = (cpu_secs() - self.cpu_at_start) * self.rate / self.measured.len() as f64;
        self.latencies.sort_unstable();
        let trees = self.latencies.len();
        let ms = |share: f64| self.latencies[(trees as f64 * share) as usize].as_secs_f64() * 1e3;
        Ok(self.results.send(json!({
            "p50_ms": ms(0.5), "p99_ms": ms(0.99), "p999_ms": ms(0.999), "cores": cores, "trees": trees,
        }))?)
    }
}

pub fn percentiles(options: &Options) -> Result<Json> {
    let lines_in = |secs: f64| (secs * options.rate) as usize;
    let (results, received) = mpsc::channel();
    let spout = Paced {
        lines: options.text.lines()?,
        rate: options.rate,
        measured: lines_in(options.warm_up_secs)..lines_in(options.warm_up_secs + options.secs),
        next: 0,
        start: None,
        cpu_at_start: 0.0,
        latencies: Vec::new(),
        results,
    };
    let mut builder = TopologyBuilder::new("latency");
    builder.spout("lines", move || spout.clone()).output(["line"]);
    add_bolts(&mut builder, 2, KeyedCount::default);
    run(builder)?;
    Ok(received.recv()?)
}
