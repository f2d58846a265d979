//! Text as one tuple a line.
//!
//! A `source` goes through the inputs, the `chunker` cuts each into runs of whole lines, a `cursor`
//! walks through a run, and the `spout` emits and retries its lines.

mod chunker;
mod cursor;
mod paths;
mod pipe;
mod source;
mod spout;

pub use chunker::LINE_BYTES_MAX;
pub use cursor::Line;
pub use spout::LineSpout;
