//! Times out what a task holds, and the tuple that it is stuck on. This runs on another thread than
//! the task's own, which may never come back.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use parking_lot::Mutex;

use super::{Outcome, Root, Task};
use crate::{Error, FailureKind};

/// What a task shows of the call that it is in.
#[derive(Default)]
pub(crate) struct Call {
    /// Goes up as each batch or other call starts and ends, so it is odd during one.
    phase: AtomicU64,
    root: AtomicU64,
    /// The roots, if `root` is [`Root::MANY`].
    roots: Mutex<Vec<Root>>,
}

impl Call {
    /// Shows which trees the inputs from now on are in.
    #[inline(always)]
    pub(crate) fn show(&self, root: Root, roots: &[Root]) {
        if root == Root::MANY {
            std::hint::cold_path();
            roots.clone_into(&mut self.roots.lock());
        }
        self.root.store(root.0, Release);
    }

    /// Starts the timeout of the current call anew.
    pub(crate) fn extend(&self) {
        self.phase.fetch_add(2, Relaxed);
    }
}

impl Task {
    /// Marks the start and the end of `call`, which runs a bolt's code and must not unwind.
    pub fn watched<R>(&self, call: impl FnOnce() -> R) -> R {
        self.call.phase.fetch_add(1, Relaxed);
        let result = call();
        self.call.phase.fetch_add(1, Relaxed);
        result
    }

    fn progress(&self) -> Progress {
        Progress {
            phase: self.call.phase.load(Acquire),
            executed: self.stats.executed.load(Acquire),
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Progress {
    phase: u64,
    executed: u64,
}

/// Remembers when one task last made progress.
#[derive(Default)]
pub struct Watch {
    seen: Progress,
    /// When that was first seen, unless it has been reported.
    since: Option<Duration>,
}

impl Watch {
    /// Fails what `task` has held, or been stuck on, for its timeout. A timeout is noticed no
    /// earlier than it is due, and at most two of the caller's periods later.
    pub fn check(&mut self, task: &Task) {
        let Some(timeout) = task.component().settings.timeout() else { return };
        let now = task.host.unblocked_now();
        task.expire_holds(now);
        let progress = task.progress();
        if std::mem::replace(&mut self.seen, progress) != progress {
            self.since = Some(now);
        }
        if progress.phase.is_multiple_of(2)
            || self.since.take_if(|since| now >= *since + timeout).is_none()
        {
            return;
        }
        let root = Root(task.call.root.load(Acquire));
        let roots = root.or_listed(&task.call.roots.lock()).to_vec();
        if task.progress() != progress {
            return;
        }
        if !roots.is_empty() && task.withhold(progress.executed) {
            task.stats.count_failure(FailureKind::TimedOut, false);
        }
        let mut holds = task.holds.lock();
        holds.acks.send_to_each(
            &*task.host,
            &roots,
            Outcome::Failed(FailureKind::TimedOut, task.id),
        );
        holds.acks.flush();
        drop(holds);
        let effect = if roots.is_empty() { "" } else { ", so its tuple timed out" };
        task.report(&Error::new(format!("it has been in one call for {timeout:?}{effect}")), None);
    }
}
