//! Rainband's side of the benchmarks. Each workload uses the public API with default settings, and
//! prints one line of JSON.

mod latency;
mod pipeline;
mod word_count;

use std::path::PathBuf;

use clap::Parser;
use rainband::{Error, Result, Snapshot, TopologyBuilder, Worker};

#[derive(Parser)]
enum Workload {
    WordCount(word_count::Options),
    Pipeline(pipeline::Options),
    Latency(latency::Options),
    /// Counts one line, and then stays idle.
    Footprint(Text),
}

#[derive(clap::Args)]
struct Text {
    #[arg(long)]
    text: PathBuf,
}

impl Text {
    fn lines(&self) -> Result<&'static [&'static str]> {
        Ok(std::fs::read_to_string(&self.text)?.leak().lines().collect::<Vec<_>>().leak())
    }
}

/// Runs a topology to its end.
fn run(builder: TopologyBuilder) -> Result<Snapshot> {
    let report = Worker::start(builder.build()?)?.join();
    match [report.faults(), report.warnings()].concat().first() {
        Some(fault) => Err(Error::new(fault)),
        None => Ok(report.snapshot),
    }
}

fn main() -> Result {
    let result = match Workload::parse() {
        Workload::WordCount(options) => word_count::rate(&options),
        Workload::Pipeline(options) => pipeline::rate(&options),
        Workload::Latency(options) => latency::percentiles(&options),
        Workload::Footprint(text) => word_count::idle(&text),
    };
    println!("{}", result?);
    Ok(())
}
