//! A queue of words from one task to another, with credit-based flow control.
//!
//! A lane is a chain of recycled segments. It has none until the first write, and they grow with
//! the traffic. Positions count words since the lane was made. The consumer grants credit by
//! setting a window: the producer should stay below `head + window`, though nothing here forces it.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::task::Waker;

use parking_lot::Mutex;

use super::gate::Gate;
use super::prefetch::prefetch_lane;
use crate::Value;

const SEGMENT_WORDS_MIN: usize = 64;
const SEGMENT_WORDS_MAX: usize = 1 << 14;

struct Lane {
    gate: Gate,
    head: AtomicU64,
    window: AtomicU64,
    consumer: Waker,
    producer: Mutex<Waker>,
    producer_waits: AtomicBool,
    chain: Mutex<Chain>,
}

#[derive(Default)]
struct Chain {
    /// Oldest first. Only the last can be open.
    segments: VecDeque<Segment>,
    spare: Vec<Buffer>,
}

struct Segment {
    buffer: Buffer,
    start: u64,
    closed: Option<Closed>,
}

struct Closed {
    end: u64,
    /// Where the next segment starts. The gap after `end` is what the pins cost in credit.
    next: u64,
    /// Values that the segment's words point to.
    _pins: Vec<Value>,
}

/// Words that one thread writes at the back while another reads at the front. It is a raw pointer
/// because a `Box` would claim them all for itself.
struct Buffer(NonNull<[u64]>);

// SAFETY: A buffer is plain memory that it alone frees.
unsafe impl Send for Buffer {}

impl Buffer {
    fn new(words: usize) -> Self {
        Self(NonNull::from(Box::leak(vec![0; words].into_boxed_slice())))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: The pointer came from a leaked box, and is freed only here.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

/// Makes a lane whose consumer grants `window` words at first and is woken through `consumer`.
pub(super) fn lane(window: u64, consumer: Waker) -> (Writer, Reader) {
    let lane = Arc::new(Lane {
        gate: Gate::new(),
        head: AtomicU64::new(0),
        window: AtomicU64::new(window),
        consumer,
        producer: Mutex::new(Waker::noop().clone()),
        producer_waits: AtomicBool::new(false),
        chain: Mutex::default(),
    });
    let writer = Writer {
        position: 0,
        stop: 0,
        origin: ptr::null_mut(),
        lane: lane.clone(),
        end: 0,
        credit: window,
        flushed: 0,
        is_open: false,
        segment_words: 0,
        pins: Vec::new(),
        pinned_words: 0,
    };
    (writer, Reader { lane, head: 0, span_end: 0 })
}

/// The producer's end of a lane.
pub struct Writer {
    position: u64,
    /// The lesser of `end` and `credit`, so that a write checks both at once.
    stop: u64,
    /// Where position 0 would lie if the open segment reached back that far.
    origin: *mut u64,
    lane: Arc<Lane>,
    /// The end of the open segment, or `position` if there is none.
    end: u64,
    credit: u64,
    flushed: u64,
    is_open: bool,
    segment_words: u32,
    pins: Vec<Value>,
    pinned_words: u64,
}

// SAFETY: `origin` points into a buffer that the lane keeps alive, and only this writer writes it.
unsafe impl Send for Writer {}

impl Writer {
    /// Whether `words` fit in the open segment and in the credit last seen.
    #[inline(always)]
    pub(super) fn fits(&self, words: usize) -> bool {
        self.position + words as u64 <= self.stop
    }

    /// Appends `words` words, with or without credit. `fill` must set them all.
    #[inline(always)]
    pub(super) fn write(&mut self, words: usize, fill: impl FnOnce(&mut [u64])) {
        if !self.fits(words) {
            self.make_room(words);
        }
        let (start, tail) = (self.position, self.position + words as u64);
        self.position = tail;
        let first = self.origin.wrapping_add(start as usize);
        prefetch_lane::<true>(first, words);
        // SAFETY: The words lie in the open segment, since `stop` is at most `end`. They are past
        // the published tail, so the reader does not look at them.
        fill(unsafe { std::slice::from_raw_parts_mut(first, words) });
        if self.lane.gate.publish(tail) {
            self.wake();
        }
    }

    #[cold]
    fn wake(&mut self) {
        self.lane.gate.disarm();
        self.flushed = self.position;
        self.lane.consumer.wake_by_ref();
    }

    #[cold]
    fn make_room(&mut self, words: usize) {
        if self.position + words as u64 > self.end {
            self.close();
            let quarter = self.lane.window.load(Relaxed) as usize / 4;
            self.segment_words = (self.segment_words as usize * 2)
                .min(1 << quarter.max(1).ilog2())
                .clamp(SEGMENT_WORDS_MIN, SEGMENT_WORDS_MAX)
                as u32;
            let words = words.max(self.segment_words as usize);
            let spare = self.lane.chain.lock().spare.pop().filter(|spare| spare.0.len() >= words);
            let buffer = spare.unwrap_or_else(|| Buffer::new(words));
            self.origin = buffer.0.as_ptr().cast::<u64>().wrapping_sub(self.position as usize);
            self.end = self.position + buffer.0.len() as u64;
            self.is_open = true;
            let segment = Segment { buffer, start: self.position, closed: None };
            self.lane.chain.lock().segments.push_back(segment);
        }
        self.read_credit();
    }

    /// Hands the open segment over for good, so that the reader can recycle it and drop its pins.
    fn close(&mut self) {
        if !std::mem::take(&mut self.is_open) {
            return;
        }
        let (end, next) = (self.position, self.position + std::mem::take(&mut self.pinned_words));
        let closed = Closed { end, next, _pins: std::mem::take(&mut self.pins) };
        self.lane.chain.lock().segments.back_mut().expect("one is open").closed = Some(closed);
        (self.position, self.end, self.stop) = (next, next, next);
        if self.lane.gate.publish(next) {
            self.wake();
        }
    }

    /// Whether the open segment is known to keep the shared content of `value` alive.
    #[inline]
    pub(super) fn has_pinned(&self, value: &Value) -> bool {
        self.pins.iter().rev().take(4).any(|pin| pin.bits()[0] == value.bits()[0])
    }

    /// Keeps `value` alive until the reader is past the last write, at a cost of `words` of credit.
    pub(super) fn pin(&mut self, value: Value, words: u64) {
        self.pins.push(value);
        self.pinned_words += words;
    }

    /// Charges for the pins once they outweigh their segment. Call it after a row's last pin.
    pub(super) fn charge_pins(&mut self) {
        if self.pinned_words > u64::from(self.segment_words) {
            self.close();
        }
    }

    /// Lets the reader drop what is pinned, since no more may be written for a long time.
    pub fn release_pins(&mut self) {
        if !self.pins.is_empty() {
            self.close();
        }
    }

    fn read_credit(&mut self) {
        self.credit = self.lane.head.load(SeqCst) + self.lane.window.load(Relaxed);
        self.stop = self.end.min(self.credit);
    }

    /// How many words the consumer's credit allows now; negative if it is overdrawn.
    pub fn credit(&mut self) -> i64 {
        self.read_credit();
        self.credit as i64 - self.position as i64
    }

    /// Whether the consumer's credit allows another write.
    #[inline]
    pub fn has_credit(&mut self) -> bool {
        self.position < self.credit || self.credit() > 0
    }

    /// As [`Self::has_credit`]. If there is none, `waker` is woken once half the window is free.
    pub fn poll_credit(&mut self, waker: &Waker) -> bool {
        self.has_credit() || {
            self.lane.producer.lock().clone_from(waker);
            self.lane.producer_waits.store(true, SeqCst);
            self.flush();
            self.has_credit()
        }
    }

    /// The size of the consumer's window, in words.
    pub fn window(&self) -> u64 {
        self.lane.window.load(Relaxed)
    }

    pub(super) fn position(&self) -> u64 {
        self.position
    }

    /// Wakes the consumer if anything was written since it was last woken.
    #[inline]
    pub fn flush(&mut self) {
        if std::mem::replace(&mut self.flushed, self.position) != self.position {
            self.lane.consumer.wake_by_ref();
        }
    }

    pub(super) fn unflushed_words(&self) -> u64 {
        self.position - self.flushed
    }

    /// Leaves what was written for the consumer to find after its nap.
    pub(super) fn skip_flush(&mut self) {
        self.flushed = self.position;
    }

    /// A way to watch this lane's backlog from any thread.
    pub fn gauge(&self) -> Gauge {
        Gauge(self.lane.clone())
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.close();
        self.flush();
    }
}

/// Watches a lane's backlog.
pub struct Gauge(Arc<Lane>);

impl Gauge {
    /// What was written and not yet released.
    pub fn backlog_bytes(&self) -> usize {
        self.0.gate.tail().saturating_sub(self.0.head.load(Relaxed)) as usize * 8
    }
}

/// The consumer's end of a lane.
pub struct Reader {
    lane: Arc<Lane>,
    head: u64,
    span_end: u64,
}

impl Reader {
    /// Whether everything published has been read.
    pub fn is_empty(&self) -> bool {
        self.head >= self.lane.gate.tail()
    }

    /// The position of the next word to read.
    pub fn head(&self) -> u64 {
        self.head
    }

    /// The position after the last word that is published.
    pub fn tail(&self) -> u64 {
        self.lane.gate.tail()
    }

    /// The next published words that lie together. They end where a write ended.
    pub(super) fn span(&mut self) -> &[u64] {
        // A segment is closed before any later one is published, so with the tail read first, a
        // segment that still looks open reaches at least to that tail.
        let tail = self.lane.gate.tail();
        let mut chain = self.lane.chain.lock();
        while let Some(segment) = chain.segments.front() {
            let end = match &segment.closed {
                None => tail.max(self.head),
                Some(closed) if self.head < closed.end => closed.end,
                Some(closed) => {
                    self.head = closed.next;
                    let buffer = chain.segments.pop_front().expect("it was just seen").buffer;
                    let words = buffer.0.len();
                    let kept = (chain.spare.len() + 1) * words;
                    if kept <= 2 * self.window() as usize + SEGMENT_WORDS_MIN {
                        chain.spare.push(buffer);
                    }
                    continue;
                }
            };
            self.span_end = end;
            let offset = (self.head - segment.start) as usize;
            let first = segment.buffer.0.as_ptr().cast::<u64>().wrapping_add(offset);
            // SAFETY: These words of the segment are written, and visible through the tail or the
            // lock. They do not change until this reader recycles the segment, which takes `&mut`.
            return unsafe { std::slice::from_raw_parts(first, (end - self.head) as usize) };
        }
        self.span_end = self.head;
        &[]
    }

    /// Moves past `words` words of the last span.
    pub(super) fn advance(&mut self, words: usize) {
        assert!(self.head + words as u64 <= self.span_end);
        self.head += words as u64;
    }

    /// The size of the window, in words.
    pub fn window(&self) -> u64 {
        self.lane.window.load(Relaxed)
    }

    /// Releases what has been read, and grants `window` words beyond it.
    pub fn grant(&mut self, window: u64) {
        let lane = &*self.lane;
        lane.window.store(window.max(1), Relaxed);
        lane.head.store(self.head, SeqCst);
        lane.gate.arm(self.head + window / 2 + 1);
        if lane.producer_waits.load(SeqCst)
            && lane.gate.tail() <= self.head + window / 2
            && lane.producer_waits.swap(false, SeqCst)
        {
            lane.producer.lock().wake_by_ref();
        }
    }

    /// Asks to be woken by the very next write. If this returns true, the consumer must fence (see
    /// [`PRODUCER_FENCES`](super::PRODUCER_FENCES)) and look at the lane again before it sleeps.
    pub fn wake_on_write(&self) -> bool {
        self.lane.gate.arm(0)
    }
}
