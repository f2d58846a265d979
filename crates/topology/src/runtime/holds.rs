//! The inputs that a task has kept and not yet acked, with their deadlines.
//!
//! A hold is one more edge in each of its input's trees, started when the input is kept and
//! finished when it is acked. All of that goes through one lock, so any thread may do it.

use std::panic::Location;
use std::time::Duration;

use slab::Slab;
use smallvec::SmallVec;

use super::stats::add;
use super::{AckSender, Distribution, Outcome, Root, Task};
use crate::{Error, FailureKind};

#[derive(Default)]
pub(crate) struct Holds {
    entries: Slab<Entry>,
    open: usize,
    /// No open entry's deadline is earlier than this.
    earliest: Duration,
    latency: Distribution,
    pub(super) acks: AckSender,
}

struct Entry {
    /// Each tree, with the XOR of this hold's edge and of the edges anchored to it.
    trees: SmallVec<[(Root, u64); 1]>,
    /// The line of the bolt that kept it.
    origin: &'static Location<'static>,
    since: Duration,
    deadline: Duration,
    /// Whether it has neither timed out nor been lost in a crash.
    is_open: bool,
    /// Whether its outcome is still to be counted as that of an input.
    is_counted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    Ack,
    Fail(FailureKind),
}

impl Holds {
    /// Closes an entry and tells its trees. The entry stays until its hold is consumed.
    fn close(&mut self, task: &Task, key: usize, verdict: Verdict) {
        let entry = &mut self.entries[key];
        if std::mem::take(&mut entry.is_open) {
            self.open -= 1;
            for &(root, edges) in &entry.trees {
                let outcome = match verdict {
                    Verdict::Ack => Outcome::Acked(edges),
                    Verdict::Fail(kind) => Outcome::Failed(kind, task.id),
                };
                self.acks.send(&*task.host, root, outcome);
            }
        }
        // Nobody replays an untracked input, so after its timeout the bolt may still deal with it.
        let is_untracked = entry.trees.is_empty();
        let is_final = !is_untracked || verdict != Verdict::Fail(FailureKind::TimedOut);
        if is_final && std::mem::take(&mut entry.is_counted) {
            match verdict {
                Verdict::Ack => add(&task.stats.acked, 1),
                Verdict::Fail(kind) => task.stats.count_failure(kind, is_untracked),
            }
        }
    }
}

impl Task {
    fn deadline(&self, now: Duration) -> Duration {
        self.component().settings.timeout().map_or(Duration::MAX, |timeout| now + timeout)
    }

    #[track_caller]
    pub(crate) fn open_hold(&self, roots: &[Root], edge: u64, is_counted: bool) -> usize {
        let since = self.host.unblocked_now();
        let deadline = self.deadline(since);
        let origin = Location::caller();
        let trees = roots.iter().map(|&root| (root, edge)).collect();
        let mut holds = self.holds.lock();
        holds.open += 1;
        holds.earliest = holds.earliest.min(deadline);
        holds.entries.insert(Entry { trees, origin, since, deadline, is_open: true, is_counted })
    }

    pub(crate) fn settle_hold(&self, key: usize, verdict: Verdict) {
        let now = self.host.unblocked_now();
        let mut holds = self.holds.lock();
        holds.close(self, key, verdict);
        let held = now.saturating_sub(holds.entries.remove(key).since);
        holds.latency.record(held.as_nanos() as u64, 1);
    }

    /// Reports a hold that is being dropped while anything still waits for it.
    pub(crate) fn report_dropped_hold(&self, key: usize) {
        let Entry { origin, is_open, .. } = self.holds.lock().entries[key];
        if is_open {
            let error = Error::new("a kept tuple was dropped without an ack, and so it failed");
            self.report(&error.raised_at(origin), None);
        }
    }

    pub(crate) fn hold_is_open(&self, key: usize) -> bool {
        self.holds.lock().entries[key].is_open
    }

    pub(crate) fn extend_hold(&self, key: usize) {
        let deadline = self.deadline(self.host.unblocked_now());
        self.holds.lock().entries[key].deadline = deadline;
    }

    /// Calls `visit` with each tree of a hold: its place in the hold, and its root.
    pub(crate) fn hold_trees(&self, key: usize, mut visit: impl FnMut(usize, Root)) {
        let holds = self.holds.lock();
        holds.entries[key].trees.iter().enumerate().for_each(|(at, tree)| visit(at, tree.0));
    }

    /// Notes that `edges` were started in the hold's tree at the place `tree`.
    pub(crate) fn anchor_to_hold(&self, key: usize, tree: usize, edges: u64) {
        self.holds.lock().entries[key].trees[tree].1 ^= edges;
    }

    /// Wakes the spouts that holds were settled for.
    pub(crate) fn flush_holds(&self) {
        self.holds.lock().acks.flush();
    }

    /// The number of inputs that it holds and that have not timed out.
    pub fn open_holds(&self) -> usize {
        self.holds.lock().open
    }

    /// How long it held the inputs that it kept, in nanoseconds.
    pub fn hold_latency(&self) -> Distribution {
        self.holds.lock().latency.clone()
    }

    /// Fails every input that it holds, because its component is gone.
    pub fn fail_holds(&self) {
        let mut holds = self.holds.lock();
        let keys: Vec<usize> = holds.entries.iter().map(|(key, _)| key).collect();
        for key in keys {
            holds.close(self, key, Verdict::Fail(FailureKind::Crashed));
        }
        holds.acks.flush();
    }

    /// Fails the inputs that it has held for the timeout. `now` is on the unblocked clock.
    pub(super) fn expire_holds(&self, now: Duration) {
        let mut holds = self.holds.lock();
        if now < holds.earliest {
            return;
        }
        let (mut due, mut earliest, mut tracked) = (Vec::new(), Duration::MAX, 0);
        let mut origin = None;
        for (key, entry) in holds.entries.iter().filter(|(_, entry)| entry.is_open) {
            if entry.deadline <= now {
                due.push(key);
                if !entry.trees.is_empty() {
                    (tracked, origin) = (tracked + 1, Some(entry.origin));
                }
            } else {
                earliest = earliest.min(entry.deadline);
            }
        }
        holds.earliest = earliest;
        for key in due {
            holds.close(self, key, Verdict::Fail(FailureKind::TimedOut));
        }
        holds.acks.flush();
        drop(holds);
        if let Some(origin) = origin {
            let timeout = self.component().settings.message_timeout;
            let message = format!("{tracked} of its kept tuples had no ack in {timeout:?}");
            self.report(&Error::new(message).raised_at(origin), None);
        }
    }
}
