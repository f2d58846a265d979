//! Walks through a chunk's lines without copying them.

use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use memchr::memchr;
use rainband_topology::{Value, ValueError, Values};

use super::chunker::Chunk;
use super::source::Share;
use crate::retry::Attempts;

/// A bolt that keeps one line in a thousand would keep every chunk alive. While chunks hold more
/// than this, each line therefore gets a copy of its own.
const RETAINED_BYTES_MAX: usize = 32 << 20;

/// A chunk that counts toward `retained_bytes` for as long as any of its lines is in flight.
struct Retained {
    chunk: Chunk,
    retained_bytes: Rc<Cell<usize>>,
}

impl Retained {
    fn new(chunk: Chunk, retained_bytes: &Rc<Cell<usize>>) -> Rc<Self> {
        retained_bytes.update(|bytes| bytes + chunk.text.len());
        Rc::new(Self { chunk, retained_bytes: retained_bytes.clone() })
    }
}

impl Drop for Retained {
    fn drop(&mut self) {
        self.retained_bytes.update(|bytes| bytes - self.chunk.text.len());
    }
}

/// What a [`LineSpout`](super::LineSpout) knows a tuple by. It is shown as `FILE:LINE`.
pub struct Line {
    within: Rc<Retained>,
    range: Range<u32>,
    number: u64,
    /// `None` until it has failed.
    pub(super) attempts: Option<Box<Attempts>>,
}

impl Line {
    #[inline(always)]
    pub(super) fn text(&self) -> &str {
        &self.within.chunk.text[self.range.start as usize..self.range.end as usize]
    }

    pub(super) fn input(&self) -> &str {
        &self.within.chunk.input
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    /// The same line, which no longer keeps its neighbours in memory.
    #[cold]
    pub(super) fn detached(self) -> Self {
        let Retained { chunk, retained_bytes } = &*self.within;
        let (input, text) = (chunk.input.clone(), self.text().into());
        let within = Retained::new(Chunk { input, first_line: self.number, text }, retained_bytes);
        Self { within, range: 0..self.range.end - self.range.start, ..self }
    }
}

impl Values for Line {
    #[inline(always)]
    fn with_values<R>(&self, then: impl FnOnce(&[Value]) -> R) -> Result<R, (usize, ValueError)> {
        [self.text()].with_values(then)
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.input(), self.number)
    }
}

/// Yields this task's share of the lines of the chunk that was loaded last.
#[derive(Default)]
pub(super) struct Cursor {
    current: Option<Rc<Retained>>,
    /// Where the next line starts, and its number.
    start: usize,
    number: u64,
    /// The number of the next line that is this task's, and the distance to the one after.
    wanted: u64,
    stride: u64,
    is_copying: bool,
    retained_bytes: Rc<Cell<usize>>,
}

impl Cursor {
    pub(super) fn load(&mut self, chunk: Chunk, share: Share) {
        (self.start, self.number) = (0, chunk.first_line);
        (self.wanted, self.stride) = (share.first_from(chunk.first_line), share.tasks);
        self.current = Some(Retained::new(chunk, &self.retained_bytes));
        self.is_copying = self.retained_bytes.get() > RETAINED_BYTES_MAX;
    }

    /// The input that is being read, and the number of its first line that has not been yielded.
    pub(super) fn place(&self) -> Option<(&str, u64)> {
        Some((&self.current.as_ref()?.chunk.input, self.wanted))
    }
}

impl Iterator for Cursor {
    type Item = Line;

    #[inline(always)]
    fn next(&mut self) -> Option<Line> {
        let current = self.current.as_ref()?;
        loop {
            let (start, number) = (self.start, self.number);
            let rest = &current.chunk.text.as_bytes()[start..];
            let (len, len_with_ending) = match memchr(b'\n', rest) {
                Some(at) => (at - usize::from(rest[..at].ends_with(b"\r")), at + 1),
                None if rest.is_empty() => return None,
                None => (rest.len(), rest.len()),
            };
            (self.start, self.number) = (start + len_with_ending, number + 1);
            if number == self.wanted {
                self.wanted += self.stride;
                let range = start as u32..(start + len) as u32;
                let line = Line { within: current.clone(), range, number, attempts: None };
                return Some(if self.is_copying { line.detached() } else { line });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stragglers_keep_a_bounded_number_of_chunks_alive() {
        let text = format!("kept\n{}\n", "x".repeat(1 << 20));
        let mut cursor = Cursor::default();
        let mut kept = Vec::new();
        for _ in 0..100 {
            let chunk = Chunk { input: "input".into(), first_line: 1, text: text[..].into() };
            cursor.load(chunk, Share::ALL);
            kept.extend(cursor.next());
            assert!(cursor.retained_bytes.get() < RETAINED_BYTES_MAX + 2 * text.len());
        }
        assert!(kept.drain(..).all(|line| line.text() == "kept"));
        assert_eq!(cursor.retained_bytes.get(), text.len());
    }
}
