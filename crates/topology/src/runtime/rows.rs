//! Lanes that carry tuples.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::task::Waker;

use smallvec::SmallVec;

use super::Root;
use super::lane::{Reader, Writer, lane};
use super::layout::{MARKER, Marker, Medium, RawRow, SHARED_BYTES_MIN, write_plain_row};
use super::tree::Edges;
use crate::graph::{Plan, Stream};
use crate::{TaskId, Tuple, Value};

/// Credit starts at a few tuples, until the consumer has shown how fast it is.
const FIRST_WINDOW_WORDS: u64 = 16;

/// A keyed map fetches the slot for the key that is this many rows ahead.
const ROWS_AHEAD: usize = 12;

/// Makes a lane for tuples from `source` to `target`, whose consumer is woken through `consumer`.
///
/// `seed` must be random. A lane that carries on another's tuples, beyond a link, takes its seed.
///
/// # Panics
///
/// If `source` is not a task of `plan`.
pub fn row_lane(
    plan: &Plan,
    (source, target): (TaskId, TaskId),
    seed: u64,
    consumer: Waker,
) -> (RowWriter, RowReader) {
    let (writer, reader) = lane(FIRST_WINDOW_WORDS, consumer);
    let streams = plan.component_of(source).expect("the source is a task").streams.clone();
    // Shared content costs less credit than its size, as it takes no time to pass on. The backlog
    // of a cycle is a limit on memory, so there it counts in full.
    let pinned_bytes_per_word =
        if plan.cycle_closed_by(source, target).is_some() { 8 } else { 128 };
    let (marker, edges) = (Marker::NONE, Edges(seed));
    (
        RowWriter { lane: writer, marker, edges, pinned_bytes_per_word },
        RowReader { lane: reader, source, streams, marker, edges },
    )
}

/// The producer's end of a lane for tuples.
pub struct RowWriter {
    /// The lane itself.
    pub lane: Writer,
    marker: Marker,
    edges: Edges,
    pinned_bytes_per_word: u64,
}

impl RowWriter {
    /// Appends a row if it is plain, on the same stream as the last and within credit. Returns its
    /// edge id, which is zero outside a tree. `values` must be as many as `marker` says.
    #[inline(always)]
    pub(super) fn try_push(&mut self, marker: Marker, root: Root, values: &[Value]) -> Option<u64> {
        let words = 1 + 2 * values.len();
        if self.marker != marker || values.iter().any(Value::is_indirect) || !self.lane.fits(words)
        {
            return None;
        }
        debug_assert_eq!(marker.fields(), values.len());
        self.lane.write(words, |row| write_plain_row(row, root, values));
        Some(if root == Root::NONE { 0 } else { self.edges.next() })
    }

    /// Appends any row, with or without credit. Returns its edge id, as [`Self::try_push`] does.
    #[inline]
    pub(super) fn push(&mut self, marker: Marker, roots: &[Root], values: &[Value]) -> u64 {
        assert_eq!(marker.fields(), values.len());
        if std::mem::replace(&mut self.marker, marker) != marker {
            self.lane.write(1, |word| word[0] = marker.0);
        }
        match values.iter().any(is_large) {
            false => self.write(roots, values),
            true => self.write_sharing(roots, values),
        }
        if roots.is_empty() { 0 } else { self.edges.next() }
    }

    #[inline(always)]
    fn write(&mut self, roots: &[Root], values: &[Value]) {
        let words = Medium::Memory.row_words(roots, values);
        self.lane.write(words, |row| Medium::Memory.write_row(row, roots, values));
    }

    #[inline(never)]
    fn write_sharing(&mut self, roots: &[Root], values: &[Value]) {
        if let Some(shared) = share_large(values) {
            return self.write_sharing(roots, &shared);
        }
        self.write(roots, values);
        for value in values.iter().filter(|value| is_large(value)) {
            if !self.lane.has_pinned(value) {
                let words = value.content().len() as u64 / self.pinned_bytes_per_word;
                self.lane.pin(value.clone(), words);
            }
        }
        self.lane.charge_pins();
    }
}

#[inline(always)]
fn is_large(value: &Value) -> bool {
    value.is_indirect() && value.content().len() >= SHARED_BYTES_MIN
}

/// `values` with their content moved to where it can be shared, if a large one is only borrowed.
pub(super) fn share_large(values: &[Value]) -> Option<SmallVec<[Value; 8]>> {
    let is_borrowed = |value| is_large(value) && !value.is_shared();
    values.iter().any(is_borrowed).then(|| values.iter().cloned().collect())
}

/// The consumer's end of a lane for tuples.
pub struct RowReader {
    /// The lane itself.
    pub lane: Reader,
    source: TaskId,
    streams: Vec<Arc<Stream>>,
    marker: Marker,
    edges: Edges,
}

impl RowReader {
    /// Hands `take` the next rows, about `words_max` words of them at most, and moves past those
    /// that it takes. The caller then grants credit through [`Self::lane`].
    pub fn read<R>(&mut self, words_max: usize, take: impl FnOnce(&mut Batch<'_>) -> R) -> R {
        let rest = self.lane.span();
        let mut batch = Batch {
            rest,
            unread_min: rest.len().saturating_sub(words_max),
            fields: self.marker.fields(),
            stream: &self.streams[self.marker.stream()],
            edges: self.edges,
            source: self.source,
            marker: self.marker,
            streams: &self.streams,
        };
        let result = take(&mut batch);
        (self.marker, self.edges) = (batch.marker, batch.edges);
        let words = rest.len() - batch.rest.len();
        self.lane.advance(words);
        result
    }
}

/// Tuples from one task, borrowed from their lane.
#[derive(Clone)]
pub struct Batch<'a> {
    rest: &'a [u64],
    /// The batch ends once no more than this many words are left.
    unread_min: usize,
    fields: usize,
    stream: &'a Arc<Stream>,
    edges: Edges,
    source: TaskId,
    marker: Marker,
    streams: &'a [Arc<Stream>],
}

/// A tuple with its place in trees.
pub(crate) struct Row<'a> {
    pub(crate) tuple: Tuple<'a>,
    pub(crate) root: Root,
    /// The roots, if `root` is [`Root::MANY`].
    pub(crate) roots: &'a [Root],
    /// Zero outside a tree.
    pub(crate) edge: u64,
    pub(super) marker: Marker,
    rest: &'a [u64],
    edges: Edges,
}

impl<'a> Batch<'a> {
    /// The next row. It stays the next until it is [passed](Self::pass), so that after a panic the
    /// engine finds the tuple that caused it.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> Option<Row<'a>> {
        loop {
            if self.rest.len() <= self.unread_min {
                return None;
            }
            if self.rest[0] & MARKER == 0 {
                break;
            }
            std::hint::cold_path();
            self.marker = Marker(self.rest[0]);
            self.fields = self.marker.fields();
            self.stream = &self.streams[self.marker.stream()];
            self.rest = &self.rest[1..];
        }
        let row = RawRow::parse(self.rest, self.fields).expect("a span ends where a write ended");
        // SAFETY: Only `RowWriter` writes this lane, and it put a marker with the number of cells
        // before them. It wrote each as a cell that owns nothing, whose content is in this row or
        // pinned by this segment. The segment stays as it is while the span is borrowed.
        let values = unsafe { Value::from_words(row.cells) };
        let ahead = self.rest.get(ROWS_AHEAD * row.words + 1..).unwrap_or_default();
        let mut edges = self.edges;
        Some(Row {
            tuple: Tuple { values, stream: self.stream, source: self.source, ahead },
            root: row.root,
            roots: row.roots,
            edge: if row.root == Root::NONE { 0 } else { edges.next() },
            marker: self.marker,
            rest: &self.rest[row.words..],
            edges,
        })
    }

    /// Moves past the row that [`Self::peek`] gave.
    #[inline(always)]
    pub(crate) fn pass(&mut self, row: &Row<'a>) {
        (self.rest, self.edges) = (row.rest, row.edges);
    }
}
