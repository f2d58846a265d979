//! Lanes that carry tuples.
#![allow(unsafe_code)]

use std::slice;
use std::sync::Arc;
use std::task::Waker;

use super::Root;
use super::lane::{Reader, Writer, lane};
use super::layout::{MARKER, Marker, Measured, Medium, RawRow, is_large, write_plain_row};
use super::prefetch::prefetch_lane;
use super::tree::Edges;
use crate::graph::{Plan, Stream};
use crate::value::Inline;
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
    let closes_cycle = plan.cycle_closed_by(source, target).is_some();
    let pinned_bytes_per_word = if closes_cycle { 8 } else { 128 };
    let (marker, edges) = (Marker::NONE, Edges::new(seed));
    (
        RowWriter { lane: writer, marker, edges, pinned_bytes_per_word },
        RowReader { lane: reader, closes_cycle, source, streams, marker, edges },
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
    /// Appends a plain row if it is on the same stream as the last and within credit. Returns its
    /// edge id, which is zero outside a tree. `cells` must be as many as `marker` says.
    #[inline(always)]
    pub(super) fn try_push(&mut self, marker: Marker, root: Root, cells: &[Inline]) -> Option<u64> {
        let values = Inline::as_values(cells);
        let words = 1 + 2 * values.len();
        if self.marker != marker || !self.lane.fits(words) {
            std::hint::cold_path();
            return None;
        }
        debug_assert_eq!(marker.fields(), values.len());
        self.lane.write(words, |row| write_plain_row(row, root, values));
        Some(if root == Root::NONE { 0 } else { self.edges.take(1) })
    }

    /// Appends any row, with or without credit. Returns its edge id, as [`Self::try_push`] does.
    #[inline(always)]
    pub(super) fn push(&mut self, marker: Marker, roots: &[Root], row: Measured<'_>) -> u64 {
        assert_eq!(marker.fields(), row.values().len());
        if self.marker != marker {
            self.mark(marker);
        }
        if row.has_large() {
            self.write_sharing(roots, row)
        } else {
            self.write(roots, row)
        }
        if roots.is_empty() { 0 } else { self.edges.take(1) }
    }

    #[cold]
    fn mark(&mut self, marker: Marker) {
        self.marker = marker;
        self.lane.write(1, |word| word[0] = marker.0);
    }

    #[inline(always)]
    fn write(&mut self, roots: &[Root], row: Measured<'_>) {
        self.lane.write(
            row.words(Medium::Memory, roots),
            #[inline(always)]
            |words| row.write(Medium::Memory, roots, words),
        );
    }

    #[inline(never)]
    fn write_sharing(&mut self, roots: &[Root], row: Measured<'_>) {
        if row.has_large_borrowed() {
            return self.write_sharing(roots, Measured::new(&owned(row.values())));
        }
        self.write(roots, row);
        for value in row.values().iter().filter(|value| is_large(value)) {
            if !self.lane.has_pinned(value) {
                let words = value.content().len() as u64 / self.pinned_bytes_per_word;
                self.lane.pin(value.clone(), words);
            }
        }
        self.lane.charge_pins();
    }
}

/// `values` with their content moved to where it can be shared.
#[cold]
pub(super) fn owned(values: &[Value]) -> Vec<Value> {
    values.to_vec()
}

/// The consumer's end of a lane for tuples.
pub struct RowReader {
    /// The lane itself.
    pub lane: Reader,
    /// Whether its edge closes a cycle, so that its producer never waits.
    pub closes_cycle: bool,
    source: TaskId,
    streams: Vec<Arc<Stream>>,
    marker: Marker,
    edges: Edges,
}

impl RowReader {
    /// Hands `take` the next rows, about `words_max` words of them at most, and moves past those
    /// that it takes. The caller then grants credit through [`Self::lane`].
    pub fn read<R>(&mut self, words_max: usize, take: impl FnOnce(&mut Batch<'_>) -> R) -> R {
        let span = self.lane.span();
        let mut batch = Batch {
            span,
            at: 0,
            end: span.len().min(words_max),
            fields: self.marker.fields(),
            stream: &self.streams[self.marker.stream()],
            edges: self.edges,
            source: self.source,
            marker: self.marker,
            streams: &self.streams,
        };
        let result = take(&mut batch);
        (self.marker, self.edges) = (batch.marker, batch.edges);
        let words = batch.at;
        self.lane.advance(words);
        result
    }
}

/// Tuples from one task, borrowed from their lane.
pub struct Batch<'a> {
    span: &'a [u64],
    /// Where the next record starts.
    at: usize,
    /// The batch ends with the last record that starts before this, which is within the span.
    end: usize,
    fields: usize,
    stream: &'a Arc<Stream>,
    /// The ids of the edges of the tracked rows, for whoever acks them to take.
    pub(crate) edges: Edges,
    source: TaskId,
    pub(super) marker: Marker,
    streams: &'a [Arc<Stream>],
}

/// A tuple in a batch.
pub(crate) struct Row<'a> {
    pub(crate) tuple: Tuple<'a>,
    /// Where the record after it starts.
    end: usize,
}

impl<'a> Batch<'a> {
    /// The next row. It stays the next until it is [passed](Self::pass), so that after a panic the
    /// engine finds the tuple that caused it.
    ///
    /// Unless it is a plain row of the tree `expected`, `on_other` is told its root, and its roots
    /// if that is [`Root::MANY`].
    #[inline(always)]
    pub(crate) fn peek(
        &mut self,
        expected: Root,
        on_other: impl FnOnce(Root, &'a [Root]),
    ) -> Option<Row<'a>> {
        if self.at >= self.end {
            return None;
        }
        let mut words = 1 + 2 * self.fields;
        // SAFETY: `end` is within the span.
        if unsafe { *self.span.get_unchecked(self.at) } != expected.0 {
            if self.span[self.at] & MARKER != 0 {
                self.pass_markers()?;
            }
            let row = RawRow::parse(&self.span[self.at..], self.fields);
            let row = row.expect("a span ends where a write ended");
            words = row.words;
            prefetch_lane::<false>(self.span.as_ptr().wrapping_add(self.at), words);
            on_other(row.root, row.roots);
        }
        let cells = |at: usize| {
            // SAFETY: A root has neither of the flags, so a row starts at `self.at`, and a span
            // holds only whole rows. Both calls below therefore stay within it.
            unsafe { slice::from_raw_parts(self.span.as_ptr().add(at).cast(), self.fields) }
        };
        // SAFETY: `RowWriter` put a marker with the number of cells before this row. It wrote each
        // as a cell that owns nothing, whose content is in this row or pinned by this segment, and
        // the segment stays as it is while the span is borrowed.
        let values = unsafe { Value::from_cells(cells(self.at + 1)) };
        let ahead =
            cells((self.at + 1 + ROWS_AHEAD * words).min(self.span.len() - 2 * self.fields));
        prefetch_lane::<false>(self.span.as_ptr().wrapping_add(self.at), 1);
        // SAFETY: A row with an indirect value is extended, and so longer than this.
        let inline = (words == 1 + 2 * self.fields).then(|| unsafe { Inline::of_all(values) });
        let tuple = Tuple { inline, ahead, ..Tuple::new(values, self.stream, self.source) };
        Some(Row { tuple, end: self.at + words })
    }

    /// The next row, for a caller that does not care about its trees.
    pub(crate) fn current(&mut self) -> Option<Row<'a>> {
        self.peek(Root::NONE, |_, _| {})
    }

    /// Returns `None` if the batch ends before a row comes.
    #[cold]
    fn pass_markers(&mut self) -> Option<()> {
        while self.span[..self.end].get(self.at)? & MARKER != 0 {
            self.marker = Marker(self.span[self.at]);
            self.fields = self.marker.fields();
            self.stream = &self.streams[self.marker.stream()];
            self.at += 1;
        }
        Some(())
    }

    /// Moves past the row that [`Self::peek`] gave.
    #[inline(always)]
    pub(crate) fn pass(&mut self, row: &Row<'a>) {
        self.at = row.end;
    }
}
