//! A task's lanes to the tasks that it feeds, and which of them are full.
//!
//! An emit does not wait for credit. It overdraws the lane and ends the task's batch, and the task
//! gets no more input until the lane has room, so its thread stays free for acks and commands. Only
//! a single call that overdraws by a great deal blocks where it is.

use std::sync::Arc;
use std::task::Waker;

use super::{RowWriter, Task};
use crate::{Result, TaskId};

/// How far one call may overdraw a lane before it blocks.
const OVERDRAFT_WORDS: i64 = 1 << 14;

/// A cycle's backlog is checked each time that one of its lanes has grown by this much.
const CYCLE_CHECK_WORDS: u64 = 1 << 12;

/// After writing this much over this many lanes, a task leaves their consumers to wake from their
/// naps. Waking each of them would cost more than the work that they are woken for.
const BULK_LANES: u64 = 8;
const BULK_WORDS: u64 = 1 << 9;

pub(crate) struct Exits {
    task: Arc<Task>,
    /// By the target's task id. A lane is opened on first use, as most pairs of tasks in a large
    /// topology may never meet.
    lanes: Vec<Option<Box<Exit>>>,
    /// The targets whose lanes are open.
    open: Vec<TaskId>,
    /// Each overdrawn lane, with the targets of which any would do for the next emit.
    congested: Vec<(TaskId, Arc<[TaskId]>)>,
}

struct Exit {
    rows: RowWriter,
    /// For a lane that closes a cycle, the position at which to check the backlog next.
    cycle_check_at: Option<u64>,
    is_congested: bool,
}

impl Exits {
    pub(super) fn new(task: &Arc<Task>) -> Self {
        Self { task: task.clone(), lanes: Vec::new(), open: Vec::new(), congested: Vec::new() }
    }

    /// The lane to the task with this id, if it is open.
    #[inline(always)]
    pub(crate) fn get(&mut self, target: usize) -> Option<&mut RowWriter> {
        Some(&mut self.lanes.get_mut(target)?.as_mut()?.rows)
    }

    /// The lane to `target`.
    #[inline(always)]
    pub(crate) fn to(&mut self, target: TaskId) -> &mut RowWriter {
        &mut self.exit(target).rows
    }

    #[inline(always)]
    fn exit(&mut self, target: TaskId) -> &mut Exit {
        if self.get(target.index()).is_none() {
            self.connect(target);
        }
        self.lanes[target.index()].as_mut().expect("the lane is open")
    }

    #[cold]
    fn connect(&mut self, target: TaskId) {
        let rows = self.task.host.connect_rows(target);
        let cycle_check_at = self.task.plan.cycle_closed_by(self.task.id, target).map(|_| 0);
        self.lanes.resize_with(self.lanes.len().max(target.index() + 1), || None);
        self.lanes[target.index()] =
            Some(Box::new(Exit { rows, cycle_check_at, is_congested: false }));
        self.open.push(target);
    }

    /// Deals with a write that has left the lane to `target` without credit. `alternatives` gives
    /// the targets that could have taken it instead, if there are any.
    #[cold]
    pub(super) fn overdrawn(
        &mut self,
        target: TaskId,
        alternatives: impl FnOnce() -> Option<Arc<[TaskId]>>,
    ) -> Result {
        let Exit { rows, cycle_check_at, is_congested } = self.exit(target);
        if let Some(check_at) = cycle_check_at {
            if rows.lane.position() < *check_at {
                return Ok(());
            }
            *check_at = rows.lane.position() + CYCLE_CHECK_WORDS;
            return self.task.host.check_cycle(target);
        }
        let is_deep = rows.lane.credit() < -OVERDRAFT_WORDS;
        if !*is_congested {
            let usable = alternatives().unwrap_or_else(|| [target].into());
            if usable.iter().any(|&other| self.to(other).lane.has_credit()) {
                return Ok(());
            }
            self.exit(target).is_congested = true;
            self.congested.push((target, usable));
        }
        self.task.interrupt();
        if is_deep { self.wait_for_room() } else { Ok(()) }
    }

    /// Blocks the calling thread until there is room.
    pub(crate) fn wait_for_room(&mut self) -> Result {
        if self.congested.is_empty() {
            return Ok(());
        }
        self.flush();
        self.task.host.clone().block_until(&mut |waker| self.poll_room(waker))
    }

    pub(super) fn poll_room(&mut self, waker: &Waker) -> bool {
        let mut congested = std::mem::take(&mut self.congested);
        congested.retain(|(overdrawn, usable)| {
            let is_congested =
                !usable.iter().any(|&target| self.to(target).lane.poll_credit(waker));
            self.exit(*overdrawn).is_congested = is_congested;
            is_congested
        });
        self.congested = congested;
        self.congested.is_empty()
    }

    fn for_each_open(&mut self, mut visit: impl FnMut(&mut super::Writer)) {
        for target in &self.open {
            self.lanes[target.index()].iter_mut().for_each(|exit| visit(&mut exit.rows.lane));
        }
    }

    pub(super) fn flush(&mut self) {
        let (mut lanes, mut words) = (0, 0);
        self.for_each_open(|lane| {
            lanes += u64::from(lane.unflushed_words() > 0);
            words += lane.unflushed_words();
        });
        let is_bulk = lanes > BULK_LANES && words > BULK_WORDS;
        self.for_each_open(|lane| if is_bulk { lane.skip_flush() } else { lane.flush() });
    }

    pub(super) fn release_pins(&mut self) {
        self.for_each_open(super::Writer::release_pins);
    }
}
