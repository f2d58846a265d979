//! How a lane's producer knows when to wake its consumer.
//!
//! The producer publishes every write, and wakes the consumer only when the tail passes a limit.
//! A busy consumer keeps the limit half a window ahead and naps for a few milliseconds at most, so it
//! gets large batches and still sees what was written just before the producer blocked. A consumer
//! that is about to sleep for good lowers the limit to zero, fences, and looks once more.
//!
//! That last step is the store-then-load pattern, which needs a fence on both sides. On Linux the
//! consumer runs `membarrier`, which fences on the producer's behalf.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sync::{AtomicU64, producer_fence};

/// Whether producers run a real fence. If not, a consumer must run one on every thread's behalf
/// before it sleeps for good.
pub const PRODUCER_FENCES: bool = !cfg!(target_os = "linux");

#[repr(align(128))]
pub(super) struct Gate {
    tail: AtomicU64,
    limit: AtomicU64,
}

impl Gate {
    pub(super) fn new() -> Self {
        Self { tail: AtomicU64::new(0), limit: AtomicU64::new(0) }
    }

    /// Makes everything before `tail` visible. If this returns true, the producer must call
    /// [`Self::disarm`] and then wake the consumer.
    #[inline(always)]
    pub(super) fn publish(&self, tail: u64) -> bool {
        self.tail.store(tail, Release);
        producer_fence();
        tail >= self.limit.load(Relaxed)
    }

    /// Stops asking for wake-ups. This may overwrite a newer limit, which is harmless because a
    /// wake-up follows, and the consumer sets its limit anew before it next sleeps.
    pub(super) fn disarm(&self) {
        self.arm(u64::MAX);
    }

    /// Asks for a wake-up once the tail reaches `limit`, and tells whether that is news.
    pub(super) fn arm(&self, limit: u64) -> bool {
        self.limit.swap(limit, Relaxed) != limit
    }

    pub(super) fn tail(&self) -> u64 {
        self.tail.load(Acquire)
    }
}
