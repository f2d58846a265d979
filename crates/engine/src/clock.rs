//! The time since a topology started.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub(crate) enum Clock {
    Real(Instant),
    /// Nanoseconds, which a test advances. Nothing may wait on this clock.
    Simulated(AtomicU64),
}

impl Clock {
    #[inline]
    pub(crate) fn now(&self) -> Duration {
        match self {
            Self::Real(start) => start.elapsed(),
            Self::Simulated(nanos) => Duration::from_nanos(nanos.load(Relaxed)),
        }
    }

    pub(crate) fn is_simulated(&self) -> bool {
        matches!(self, Self::Simulated(_))
    }

    /// Moves a simulated clock forward to `time`.
    pub(crate) fn advance_to(&self, time: Duration) {
        if let Self::Simulated(nanos) = self {
            nanos.fetch_max(time.as_nanos() as u64, Relaxed);
        }
    }
}
