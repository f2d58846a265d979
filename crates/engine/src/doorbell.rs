//! Wakes one thread.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::task::Wake;
use std::thread::{self, Thread};
use std::time::Duration;

/// A ring is remembered until the thread next waits. It has a flag of its own, because users' code
/// on that thread may use up the thread's park token.
#[derive(Default)]
pub(crate) struct Doorbell {
    is_rung: AtomicBool,
    thread: OnceLock<Thread>,
}

impl Doorbell {
    pub(crate) fn ring(&self) {
        if !self.is_rung.swap(true, SeqCst)
            && let Some(thread) = self.thread.get()
        {
            thread.unpark();
        }
    }

    /// Whether it has been rung since this was last asked.
    pub(crate) fn answer(&self) -> bool {
        self.is_rung.swap(false, SeqCst)
    }

    /// Waits until it is rung, or `timeout` passes, or for no reason. Only one thread ever waits.
    pub(crate) fn wait(&self, timeout: Option<Duration>) {
        self.thread.get_or_init(thread::current);
        if !self.answer() {
            timeout.map_or_else(thread::park, thread::park_timeout);
            self.answer();
        }
    }
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        self.ring();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.ring();
    }
}
