//! Rainband's model: values, spouts, bolts, groupings and the graph that joins them.
//!
//! This crate starts no thread and does no I/O. The part of the data path that is compiled into a
//! component's own code lives in [`runtime`]; an engine supplies the threads and the clock.
//!
//! ```
//! use rainband_topology::{TopologyBuilder, bolt_fn, spout_iter};
//!
//! let mut builder = TopologyBuilder::new("shout");
//! builder.spout("names", || spout_iter([["ada"], ["grace"]])).output(["name"]);
//! builder
//!     .bolt("shout", || bolt_fn(|input, out| out.emit([input.str("name")?.to_uppercase()])))
//!     .shuffle("names")
//!     .output(["name"]);
//! assert!(builder.build().is_ok());
//! ```

#[cfg(not(all(target_endian = "little", target_pointer_width = "64")))]
compile_error!("Rainband's cells and frames need a 64-bit little-endian target.");

mod builder;
mod component;
mod error;
pub mod graph;
mod grouping;
mod keyed_map;
pub mod runtime;
mod topology;
mod tuple;
mod value;

pub use builder::{BoltBuilder, ComponentBuilder, SpoutBuilder, TopologyBuilder};
pub use component::{
    Bolt, Context, Counter, Emit, Failure, FailureKind, Gauge, Handle, HandleGuard, Histogram,
    Hold, Kept, Next, Output, Spout, SpoutEmit, SpoutHandle, SpoutOutput, bolt_fn, spout_fn,
    spout_iter,
};
pub use error::{Error, Result};
pub use graph::{Config, DEFAULT_STREAM, Grouping, StreamId, TaskId};
pub use grouping::CustomGrouping;
pub use keyed_map::{Key, KeyedMap};
pub use num_bigint::BigInt;
pub use topology::{Factories, Factory, Topology};
pub use tuple::{FieldIndex, Tuple};
pub use value::{
    Entries, Items, KEY_GROUPS, NESTING_MAX, Serde, TUPLE_BYTES_MAX, ToValue, Value, ValueError,
    ValueRef, Values, View, key_group, key_hash,
};
