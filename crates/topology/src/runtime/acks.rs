//! Lanes that carry outcomes from bolts to the ledger of a spout's task.
//!
//! They take no credit: an ack never waits, and there are no more of them than tuples in flight.

use std::task::Waker;

use super::lane::{Reader, Writer, lane};
use super::{Host, Outcome, Root};

/// The consumer is woken when half of this many words are waiting.
const WINDOW_WORDS: u64 = 1 << 14;

/// Makes a lane for outcomes, whose consumer is woken through `consumer`.
pub fn ack_lane(consumer: Waker) -> (AckWriter, AckReader) {
    let (writer, reader) = lane(WINDOW_WORDS, consumer);
    (AckWriter { lane: writer }, AckReader { lane: reader })
}

/// The bolt's end of a lane for outcomes.
pub struct AckWriter {
    /// The lane itself.
    pub lane: Writer,
}

impl AckWriter {
    #[inline(always)]
    pub(super) fn push(&mut self, root: Root, outcome: Outcome) {
        self.lane.write(2, |words| words.copy_from_slice(&outcome.encode(root)));
    }
}

/// The spout's end of a lane for outcomes.
pub struct AckReader {
    /// The lane itself.
    pub lane: Reader,
}

impl AckReader {
    /// Hands `take` the next span of encoded outcomes, and then releases it.
    #[inline]
    pub(super) fn read(&mut self, take: impl FnOnce(&[[u64; 2]])) {
        let span = self.lane.span();
        let words = span.len();
        take(span.as_chunks().0);
        self.lane.advance(words);
        self.lane.grant(WINDOW_WORDS);
    }
}

/// Sends outcomes to whichever spouts they are for, connecting to each on first use.
#[derive(Default)]
pub(crate) struct AckSender {
    by_task: Vec<Option<Box<AckWriter>>>,
}

impl AckSender {
    #[inline(always)]
    pub(crate) fn send(&mut self, host: &dyn Host, root: Root, outcome: Outcome) {
        match self.by_task.get_mut(root.spout().index()) {
            Some(Some(writer)) => writer.push(root, outcome),
            _ => self.connect(host, root).push(root, outcome),
        }
    }

    #[inline(never)]
    pub(crate) fn send_to_each(&mut self, host: &dyn Host, roots: &[Root], outcome: Outcome) {
        roots.iter().for_each(|&root| self.send(host, root, outcome));
    }

    #[cold]
    fn connect(&mut self, host: &dyn Host, root: Root) -> &mut AckWriter {
        let index = root.spout().index();
        self.by_task.resize_with(self.by_task.len().max(index + 1), || None);
        self.by_task[index].insert(Box::new(host.connect_acks(root.spout())))
    }

    pub(crate) fn flush(&mut self) {
        self.by_task.iter_mut().flatten().for_each(|writer| writer.lane.flush());
    }
}
