//! Spouts and bolts that join a topology to the outside: files, standard input and standard output.
//!
//! They use only what a component of your own could use.
//!
//! ```
//! use rainband_connectors::{LineSpout, Print};
//! use rainband_topology::TopologyBuilder;
//!
//! let mut builder = TopologyBuilder::new("cat");
//! builder.spout("lines", || LineSpout::file("logs/*.txt"));
//! builder.bolt("out", Print::stdout).shuffle("lines");
//! assert!(builder.build().is_ok());
//! ```

mod lines;
mod print;
mod retry;
pub mod status_line;

pub use lines::{LINE_BYTES_MAX, Line, LineSpout};
pub use print::Print;
pub use retry::DEAD_LETTER;
