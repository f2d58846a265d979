//! Limits how often threads other than a task's own wake its consumers.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

const INTERVAL: Duration = Duration::from_micros(100);

/// Such a thread cannot know whether more is coming, so it wakes consumers at once unless that was
/// just done. They are then napping, and find the rest by themselves.
#[derive(Default)]
pub(crate) struct Throttle {
    next_nanos: AtomicU64,
}

impl Throttle {
    pub(crate) fn allows(&self, now: Duration) -> bool {
        let is_due = now.as_nanos() as u64 >= self.next_nanos.load(Relaxed);
        if is_due {
            self.next_nanos.store((now + INTERVAL).as_nanos() as u64, Relaxed);
        }
        is_due
    }
}
