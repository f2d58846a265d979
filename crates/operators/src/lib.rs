//! Bolts that many topologies need. They use only what a bolt of your own could use.
//!
//! ```
//! use rainband_engine::testing::{TestKit, tuples};
//! use rainband_operators::{Count, Split};
//! use rainband_topology::{TopologyBuilder, spout_iter};
//!
//! let mut builder = TopologyBuilder::new("word-count");
//! builder.spout("lines", || spout_iter([["rain on rain"]])).output(["line"]);
//! builder.bolt("words", Split::new).shuffle("lines");
//! builder
//!     .bolt("counts", || Count::by(["word"]).in_reports())
//!     .fields("words", ["word"])
//!     .output(["word", "count"]);
//!
//! let mut kit = TestKit::with_spouts(builder.build()?);
//! kit.finish();
//! assert_eq!(kit.emitted("counts"), tuples([("on", 1), ("rain", 2)]));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod count;
mod order;
mod split;
mod words;

pub use count::Count;
pub use split::Split;
pub use words::{Words, words};
