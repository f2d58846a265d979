//! Runs a topology in one worker: its threads, timers, restarts, drain and links.
//!
//! ```
//! use rainband_engine::Worker;
//! use rainband_topology::{TopologyBuilder, bolt_fn, spout_iter};
//!
//! let mut builder = TopologyBuilder::new("numbers");
//! builder.spout("numbers", || spout_iter((0..100).map(|n| [n]))).output(["n"]);
//! builder.bolt("sink", || bolt_fn(|_, _| Ok(()))).shuffle("numbers");
//!
//! let report = Worker::start(builder.build()?)?.join();
//! assert!(report.is_success());
//! assert_eq!(report.snapshot.counts("numbers").acked, 100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clock;
mod doorbell;
mod drain;
mod errors;
mod executor;
mod fabric;
mod host;
mod link;
mod monitor;
mod panics;
mod report;
mod rest;
mod snapshot;
mod task;
pub mod testing;
mod timesheet;
mod worker;

pub use errors::ErrorRecord;
pub use rainband_topology::runtime::{Counts, Distribution, Metric};
pub use report::{Ending, Report};
pub use snapshot::{ComponentSnapshot, Snapshot, TaskSnapshot};
pub use timesheet::Times;
pub use worker::{Control, StartError, Worker};
