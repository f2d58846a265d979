//! Inputs that a bolt acks by itself.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::graph::Stream;
use crate::runtime::{Task, Verdict};
use crate::{Error, FailureKind, TaskId, Tuple, Value};

/// The duty to ack or fail one input, without its values. Made by
/// [`Output::hold`](crate::Output::hold).
///
/// Acking or failing consumes it, and dropping it fails the input and is reported as an error. It may go to any thread. If it
/// is still there after the message timeout, the input's trees fail in this bolt's name.
#[must_use = "dropping a hold fails its tuple"]
pub struct Hold {
    pub(super) task: Arc<Task>,
    pub(super) key: usize,
    /// The index of its input among all that the task has executed.
    pub(super) input: Option<u64>,
    is_settled: bool,
}

impl Hold {
    pub(super) fn new(task: Arc<Task>, key: usize, input: Option<u64>) -> Self {
        Self { task, key, input, is_settled: false }
    }

    pub(super) fn settle(&mut self, verdict: Verdict) {
        if !std::mem::replace(&mut self.is_settled, true) {
            self.task.settle_hold(self.key, verdict);
        }
    }

    fn settle_and_wake(&mut self, verdict: Verdict) {
        self.settle(verdict);
        if self.task.ack_wakes.allows(self.task.host.now()) {
            self.task.flush_holds();
        }
    }

    /// Acks the input. On the bolt's own thread, [`Output::ack`](crate::Output::ack) is cheaper.
    pub fn ack(mut self) {
        self.settle_and_wake(Verdict::Ack);
    }

    /// Fails the input, and with it every tree that it is in.
    pub fn fail(mut self) {
        self.settle_and_wake(Verdict::Fail(FailureKind::Failed));
    }

    /// Whether the input has timed out, so that its spout has been told to replay it and working on
    /// it is a waste. Acking it then does nothing.
    pub fn is_expired(&self) -> bool {
        !self.task.hold_is_open(self.key)
    }

    /// Starts the input's timeout anew, unless it has expired.
    pub fn extend_timeout(&self) {
        self.task.extend_hold(self.key);
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if !self.is_settled {
            let is_crash = std::thread::panicking();
            if !is_crash {
                self.task.report_dropped_hold(self.key);
            }
            let kind = if is_crash { FailureKind::Crashed } else { FailureKind::Failed };
            self.settle_and_wake(Verdict::Fail(kind));
        }
    }
}

impl AsRef<Hold> for Hold {
    fn as_ref(&self) -> &Self {
        self
    }
}

/// A copy of an input, with the [duty to ack it](Hold). Made by
/// [`Output::keep`](crate::Output::keep).
///
/// A second ack does not compile:
///
/// ```compile_fail,E0382
/// fn twice(kept: rainband_topology::Kept) {
///     kept.ack();
///     kept.ack();
/// }
/// ```
#[must_use = "dropping a kept tuple fails it"]
pub struct Kept {
    hold: Hold,
    values: SmallVec<[Value; 2]>,
    stream: Arc<Stream>,
    source: TaskId,
}

impl Kept {
    pub(super) fn new(tuple: Tuple<'_>, hold: Hold) -> Self {
        let values = tuple.values.iter().cloned().collect();
        Self { hold, values, stream: tuple.stream.clone(), source: tuple.source }
    }

    /// The tuple.
    pub fn tuple(&self) -> Tuple<'_> {
        Tuple::new(&self.values, &self.stream, self.source)
    }

    /// See [`Hold::ack`].
    pub fn ack(self) {
        self.hold.ack();
    }

    /// See [`Hold::fail`].
    pub fn fail(self) {
        self.hold.fail();
    }

    /// Fails it, and reports `error` as if `execute` had returned that.
    pub fn fail_with(self, error: Error) {
        self.hold.task.report(&error, Some(self.tuple()));
        self.fail();
    }

    /// See [`Hold::is_expired`].
    pub fn is_expired(&self) -> bool {
        self.hold.is_expired()
    }

    /// See [`Hold::extend_timeout`].
    pub fn extend_timeout(&self) {
        self.hold.extend_timeout();
    }
}

impl AsRef<Hold> for Kept {
    fn as_ref(&self) -> &Hold {
        &self.hold
    }
}

impl From<Kept> for Hold {
    fn from(kept: Kept) -> Self {
        kept.hold
    }
}
