//! Apache Storm's model on a small, fast engine.
//!
//! A topology is a graph of [spouts](Spout), which emit tuples, and [bolts](Bolt), which take them.
//! Declare one with a [`TopologyBuilder`], and hand it to [`main`].
//!
//! ```no_run
//! use rainband::connectors::{LineSpout, Print};
//! use rainband::{TopologyBuilder, bolt_fn};
//!
//! fn main() -> std::process::ExitCode {
//!     let shout = || bolt_fn(|input, out| out.emit([input.str("line")?.to_uppercase()]));
//!     let mut builder = TopologyBuilder::new("shout");
//!     builder.spout("lines", LineSpout::stdin);
//!     builder.bolt("shout", shout).parallelism(2).shuffle("lines").output(["line"]);
//!     builder.bolt("out", Print::stdout).global("shout");
//!     rainband::main(builder)
//! }
//! ```
//!
//! [`testing`] runs a topology on a simulated clock, and a [`Worker`] runs one inside a program of
//! your own.

mod cli;

#[doc(hidden)]
pub use cli::command;
pub use cli::main;
#[doc(inline)]
pub use rainband_connectors as connectors;
pub use rainband_engine::{
    ComponentSnapshot, Control, Counts, Distribution, Ending, ErrorRecord, Metric, Report,
    Snapshot, StartError, TaskSnapshot, Times, Worker, testing,
};
#[doc(inline)]
pub use rainband_operators as operators;
pub use rainband_topology::{
    BigInt, Bolt, BoltBuilder, ComponentBuilder, Config, Context, Counter, CustomGrouping,
    DEFAULT_STREAM, Emit, Entries, Error, Factories, Factory, Failure, FailureKind, FieldIndex,
    Gauge, Grouping, Handle, HandleGuard, Histogram, Hold, Items, Kept, Key, KeyedMap, NESTING_MAX,
    Next, Output, Result, Serde, Spout, SpoutBuilder, SpoutEmit, SpoutHandle, SpoutOutput,
    StreamId, TUPLE_BYTES_MAX, TaskId, ToValue, Topology, TopologyBuilder, Tuple, Value,
    ValueError, ValueRef, Values, View, bolt_fn, graph, spout_fn, spout_iter,
};

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/rust-api.md")]
#[doc = include_str!("../../../docs/tutorial.md")]
struct Manual;
