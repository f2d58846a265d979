//! The data path, for an engine to drive. Topologies do not need this module.
//!
//! Everything here is a plain data structure that is handed time and events. It lives beside
//! [`Bolt`](crate::Bolt) and [`Spout`](crate::Spout) so that an emit is compiled into the
//! component's own loop. Whatever needs a thread, a clock or a socket is asked of a [`Host`].

mod acks;
mod bolt_driver;
mod exits;
mod gate;
mod holds;
mod lane;
mod layout;
mod ledger;
mod outbox;
mod prefetch;
mod rows;
mod spout_driver;
mod stats;
mod task;
mod throttle;
mod tree;
mod watch;
mod wire;

pub(crate) use acks::AckSender;
pub use acks::{AckReader, AckWriter, ack_lane};
pub use bolt_driver::{BoltDriver, Hook};
pub(crate) use exits::Exits;
pub use gate::PRODUCER_FENCES;
pub(crate) use holds::Verdict;
pub use lane::{Gauge as LaneGauge, Reader, Writer};
pub(crate) use layout::Measured;
pub(crate) use ledger::{Ledger, Tree};
pub(crate) use outbox::Address;
pub use outbox::Outbox;
pub(crate) use prefetch::prefetch;
pub use rows::{Batch, RowReader, RowWriter, row_lane};
pub(crate) use spout_driver::Driver;
pub use spout_driver::{Polled, SpoutDriver};
pub(crate) use stats::add;
pub use stats::{Counts, Distribution, Metric};
pub use task::{Host, Tap, Task};
pub(crate) use tree::{Edges, Outcome, Root};
pub use watch::Watch;
pub use wire::WireError;

#[cfg(test)]
mod tests;

/// The atomics of [`gate`], which its model test swaps for loom's.
mod sync {
    pub(super) use std::sync::atomic::AtomicU64;

    /// The producer's half of a fence.
    #[inline(always)]
    pub(super) fn producer_fence() {
        use std::sync::atomic::{Ordering, compiler_fence, fence};
        if super::PRODUCER_FENCES {
            fence(Ordering::SeqCst)
        } else {
            compiler_fence(Ordering::SeqCst)
        }
    }
}
