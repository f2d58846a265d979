//! What a task counts.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use serde::Serialize;

use crate::FailureKind;

/// A histogram that keeps two significant digits.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution(hdrhistogram::Histogram<u64>);

impl Default for Distribution {
    fn default() -> Self {
        Self(hdrhistogram::Histogram::new(2).expect("two digits are within range"))
    }
}

impl Distribution {
    /// Records `value` `times` times.
    pub fn record(&mut self, value: u64, times: u64) {
        // The histogram grows on demand, but not beyond this.
        let value = value.min(u64::MAX / 4);
        self.0.record_n(value, times).expect("the histogram resizes itself");
    }

    /// Adds all that `other` recorded.
    pub fn merge(&mut self, other: &Self) {
        self.0.add(&other.0).expect("the histogram resizes itself");
    }

    /// How many values were recorded.
    pub fn count(&self) -> u64 {
        self.0.len()
    }

    /// Their mean, or zero if there are none.
    pub fn mean(&self) -> f64 {
        self.0.mean()
    }

    /// The value that this fraction of them do not exceed, or zero if there are none.
    pub fn quantile(&self, fraction: f64) -> u64 {
        self.0.value_at_quantile(fraction)
    }
}

/// The reading of a metric that a component registered.
#[derive(Clone, Debug, PartialEq)]
pub enum Metric {
    /// The total of a [`Counter`](crate::Counter).
    Counter(u64),
    /// The latest value of a [`Gauge`](crate::Gauge).
    Gauge(f64),
    /// What a [`Histogram`](crate::Histogram) recorded.
    Histogram(Distribution),
}

macro_rules! counts {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// The exact counts of a task, or the sum of several tasks'.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
        pub struct Counts {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl std::ops::AddAssign for Counts {
            fn add_assign(&mut self, other: Self) {
                $(self.$name += other.$name;)*
            }
        }

        #[derive(Default)]
        pub(crate) struct Stats {
            $(pub(crate) $name: AtomicU64,)*
            /// Inputs that were not acked by the return of `execute`: failed, or left to a hold.
            pub(crate) withheld: AtomicU64,
            pub(crate) latency: Mutex<Distribution>,
        }

        impl Stats {
            fn load(&self) -> Counts {
                Counts { $($name: self.$name.load(Relaxed),)* }
            }
        }
    };
}

counts! {
    /// Calls of `emit`.
    emitted,
    /// Copies that those sent, one for each target task.
    transferred,
    /// Tuples that a bolt was given.
    executed,
    /// Inputs that a bolt acked, or trees of a spout that completed.
    acked,
    /// Inputs or trees that failed, timeouts included.
    failed,
    /// Inputs or trees that failed by timing out.
    timed_out,
    /// Tuples that failed and that nobody will replay.
    dropped,
    /// Failed inputs that a spout replayed.
    replayed,
    /// Errors and panics.
    errors,
    /// Times that the task was started anew after a panic.
    restarts,
}

pub(crate) fn add(counter: &AtomicU64, amount: u64) {
    counter.fetch_add(amount, Relaxed);
}

impl Stats {
    pub(crate) fn counts(&self) -> Counts {
        let mut counts = self.load();
        counts.acked = (counts.acked + counts.executed).saturating_sub(self.withheld.load(Relaxed));
        counts
    }

    pub(crate) fn count_failure(&self, kind: FailureKind, is_dropped: bool) {
        add(&self.failed, 1);
        add(&self.timed_out, (kind == FailureKind::TimedOut).into());
        add(&self.dropped, is_dropped.into());
    }
}
