//! What a thread that consumes lanes does when it has run out of work.
//!
//! First it naps, so that a steady trickle reaches it in batches and its producers make no system
//! calls. If a whole nap brings nothing, it asks to be woken by the next write and sleeps for good.

use std::sync::Arc;
use std::time::Duration;

use crate::clock::Clock;
use crate::doorbell::Doorbell;

/// A nap is this long for each so many lanes, since each lane that is read adds to a pass's cost.
/// It is no round number, so that naps do not keep ending just as a periodic input arrives.
const NAP: Duration = Duration::from_micros(600);
const LANES_PER_NAP: usize = 9;
const NAPS_MAX: usize = 7;

/// The longest sleep where producers cannot be fenced, so that a wake-up may be missed.
const UNFENCED_SLEEP_MAX: Duration = Duration::from_millis(10);

/// What one look at all of a thread's work found.
#[derive(Default)]
pub(crate) struct Pass {
    /// Something was taken from a lane, so more may follow without a wake-up.
    pub(crate) has_read: bool,
    /// How many lanes there were to look at.
    pub(crate) lanes: usize,
    /// There is more to do at once.
    pub(crate) has_more: bool,
    /// When the next timer is due.
    pub(crate) until: Option<Duration>,
}

impl Pass {
    pub(crate) fn wake_at(&mut self, time: Duration) {
        self.until = Some(self.until.map_or(time, |until| until.min(time)));
    }
}

pub(crate) struct Rest {
    doorbell: Arc<Doorbell>,
    nap_until: Duration,
}

impl Rest {
    /// Prepares the calling thread.
    pub(crate) fn new(doorbell: Arc<Doorbell>) -> Self {
        // The default slack of 50 µs would be a large part of a tuple's latency.
        #[cfg(target_os = "linux")]
        let _ = rustix::thread::set_current_timer_slack(std::num::NonZero::new(1000));
        Self { doorbell, nap_until: Duration::ZERO }
    }

    /// Returns when it is time for the next pass. `prepare_to_sleep` must ask each lane to wake the
    /// thread at its next write, and return whether that was news to any.
    pub(crate) fn after(
        &mut self,
        mut pass: Pass,
        clock: &Clock,
        prepare_to_sleep: impl FnOnce() -> bool,
    ) {
        if pass.has_more && !pass.has_read {
            return;
        }
        let now = clock.now();
        if pass.has_read {
            self.nap_until = now + NAP * (pass.lanes / LANES_PER_NAP).clamp(1, NAPS_MAX) as u32;
        }
        if pass.has_more {
            return;
        } else if now < self.nap_until {
            pass.wake_at(self.nap_until);
        } else if pass.until.is_some_and(|until| until <= now + NAP) {
            // The timer makes this a nap anyway.
        } else if prepare_to_sleep() {
            return fence::producers();
        } else if !fence::is_available() {
            pass.wake_at(now + UNFENCED_SLEEP_MAX);
        }
        self.doorbell.wait(pass.until.map(|until| until.saturating_sub(now)));
    }
}

/// The consumer's half of the fence that a lane's gate needs.
pub(crate) mod fence {
    #[cfg(target_os = "linux")]
    use rustix::thread::{MembarrierCommand, membarrier};

    /// The first call registers the process, which is quick only while it has one thread.
    #[cfg(target_os = "linux")]
    pub(crate) fn is_available() -> bool {
        static IS_REGISTERED: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
            membarrier(MembarrierCommand::RegisterPrivateExpedited).is_ok()
        });
        *IS_REGISTERED
    }

    #[cfg(not(target_os = "linux"))]
    pub(crate) fn is_available() -> bool {
        rainband_topology::runtime::PRODUCER_FENCES
    }

    pub(super) fn producers() {
        std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        #[cfg(target_os = "linux")]
        if is_available() {
            membarrier(MembarrierCommand::PrivateExpedited).expect("the process is registered");
        }
    }
}
