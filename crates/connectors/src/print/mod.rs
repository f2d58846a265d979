//! Writes tuples as lines of JSON.

mod json;

use std::io::{self, IsTerminal, Stdout, Write};

use rainband_topology::graph::keys;
use rainband_topology::{Bolt, BoltBuilder, Error, Hold, Output, Result, Tuple};

use crate::status_line;

/// Lines are written at the end of each batch, or sooner once they take this much.
const BUFFER_BYTES: usize = 64 << 10;

/// The bolt that writes each tuple as one line of JSON, keyed by field name.
///
/// A tuple is acked once its line has been written, and lines of different tasks never mix. An
/// output that cannot be written stops the topology. One that stalls, as a pager does, holds it
/// up without timeouts.
///
/// What JSON has no form for is written as an object with one key:
///
/// | Value | Written as |
/// |---|---|
/// | NaN and the infinities | `{"$float":"NaN"}`, `{"$float":"inf"}`, `{"$float":"-inf"}` |
/// | Bytes | `{"$bytes":"BASE64"}` |
/// | A map with a key that is not text, or that starts with `$` | `{"$map":[[KEY,VALUE],...]}` |
/// | An opaque value of an unknown format | `{"$opaque":["FORMAT","BASE64"]}` |
pub struct Print<W = Stdout> {
    writer: W,
    name: &'static str,
    is_terminal: bool,
    lines: Vec<u8>,
    /// The inputs that `lines` stands for.
    unwritten: Vec<Hold>,
}

impl Print {
    /// Writes to standard output.
    pub fn stdout() -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self { name: "standard output", is_terminal, ..Self::to(io::stdout()) }
    }
}

impl<W: Write> Print<W> {
    /// Writes to `writer`, passing only whole lines to each call of `write_all`.
    pub fn to(writer: W) -> Self {
        let (lines, unwritten) = Default::default();
        Self { writer, name: "the output", is_terminal: false, lines, unwritten }
    }

    fn write(&mut self, out: &mut Output) -> Result {
        if self.lines.is_empty() {
            return Ok(());
        }
        let mut write = || self.writer.write_all(&self.lines).and_then(|()| self.writer.flush());
        let written = if self.is_terminal { status_line::erase_for(write) } else { write() };
        self.lines.clear();
        for hold in self.unwritten.drain(..) {
            if written.is_ok() { out.ack(hold) } else { out.fail(hold) }
        }
        written.map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Error::fatal(format_args!(
                "cannot write to {}: the program that read it has closed the pipe",
                self.name
            )),
            _ => Error::fatal(format_args!("cannot write to {}: {error}", self.name)),
        })
    }
}

impl<W: Write> Bolt for Print<W> {
    fn declare(bolt: BoltBuilder<'_>) -> BoltBuilder<'_> {
        bolt.config(keys::ENABLE_TIMEOUTS, false)
    }

    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        json::write_line(&mut self.lines, input)?;
        self.unwritten.push(out.hold());
        if self.lines.len() < BUFFER_BYTES { Ok(()) } else { self.write(out) }
    }

    fn end_batch(&mut self, out: &mut Output) -> Result {
        self.write(out)
    }
}
