//! How a spout emits and replays.

use std::collections::{BTreeMap, VecDeque};
use std::panic::Location;
use std::sync::Arc;
use std::time::Duration;

use super::handle::{Job, Jobs};
use crate::runtime::{Address, Ledger, Measured, Outbox, Root, Task, Tree, add};
use crate::{Context, Result, SpoutHandle, TaskId, Values};

/// Where a spout emits. `Id` is [what it knows tracked tuples by](crate::Spout::Id).
///
/// An emit fails if the values do not match the stream's fields or cannot be sent. The tuple is
/// then counted as dropped.
pub struct SpoutOutput<Id> {
    pub(crate) outbox: Outbox,
    pub(crate) ledger: Ledger<Id>,
    /// Tracked tuples whose trees were complete from the start, for the driver to ack.
    pub(crate) complete: VecDeque<Id>,
    /// By when they are due, then by the order in which they were asked for.
    pub(crate) replays: BTreeMap<(Duration, u64), Id>,
    /// Set while calls come so fast that one reading of the clock does for many.
    pub(crate) now_nanos: Option<u64>,
    /// Counts tracked emits, replays and abandoned inputs: the ways to deal with a failure.
    handled: u64,
    is_tracking: bool,
    pub(crate) is_stopped: bool,
    jobs: Arc<Jobs<Id>>,
    context: Context,
}

impl<Id> SpoutOutput<Id> {
    /// Emits a tuple on the default stream. It is not tracked: if it fails, it is dropped.
    #[inline(always)]
    #[track_caller]
    pub fn emit(&mut self, values: impl Values) -> Result {
        SpoutEmit::new(self).emit(values)
    }

    /// Emits a tuple on the default stream. The spout gets `id` back in `ack` or `fail`.
    #[inline(always)]
    #[track_caller]
    pub fn emit_tracked(&mut self, id: Id, values: impl Values) -> Result {
        SpoutEmit::new(self).emit_tracked(id, values)
    }

    /// As [`Self::emit_tracked`], for values that are borrowed from `id`.
    #[inline(always)]
    #[track_caller]
    pub fn emit_tracked_with<V: Values + ?Sized>(
        &mut self,
        id: Id,
        values: impl FnOnce(&Id) -> &V,
    ) -> Result {
        let root = self.next_root();
        let edges = self.send(Address::default(), root, values(&id))?;
        self.track(root, edges, id);
        Ok(())
    }

    /// Starts an emit on a named stream.
    pub fn stream<'a>(&'a mut self, stream: &'a str) -> SpoutEmit<'a, Id> {
        SpoutEmit::new(self).stream(stream)
    }

    /// Starts an emit to one task of a bolt that subscribes with a direct grouping.
    pub fn direct(&mut self, task: TaskId) -> SpoutEmit<'_, Id> {
        SpoutEmit::new(self).direct(task)
    }

    /// Starts an emit that adds to `tasks` the tasks that the tuple is sent to.
    pub fn listing<'a>(&'a mut self, tasks: &'a mut Vec<TaskId>) -> SpoutEmit<'a, Id> {
        SpoutEmit::new(self).listing(tasks)
    }

    /// Has [`Spout::replay`](crate::Spout::replay) called with `id` after `delay`. A draining
    /// topology waits for that.
    pub fn replay_after(&mut self, delay: Duration, id: Id) {
        self.handled += 1;
        self.replays.insert((self.context.now().saturating_add(delay), self.handled), id);
    }

    /// Says, in `fail`, that the spout has the input in hand: it will emit it again from `next`, or
    /// shows it as [its blocker](Context::set_blocker). After a stop it is dropped all the same.
    pub fn set_aside(&mut self) {
        self.handled += u64::from(!self.is_stopped);
    }

    /// Counts one input as dropped, because the spout has given up on it.
    pub fn abandon(&mut self) {
        self.handled += 1;
        add(&self.context.0.stats.dropped, 1);
    }

    /// The number of this task's trees that are open.
    pub fn pending(&self) -> usize {
        self.ledger.len()
    }

    /// A way for other threads to emit as this task.
    pub fn handle(&self) -> SpoutHandle<Id> {
        SpoutHandle { jobs: self.jobs.clone(), task: self.context.0.clone() }
    }

    /// The task's context.
    pub fn context(&self) -> &Context {
        &self.context
    }

    #[inline(always)]
    fn next_root(&mut self) -> Root {
        if self.is_tracking { self.ledger.next_root() } else { Root::NONE }
    }

    /// Returns the XOR of the tuple's edges, or `None` if it has no subscriber.
    #[inline(always)]
    #[track_caller]
    fn send(
        &mut self,
        address: Address<'_>,
        root: Root,
        values: impl Values,
    ) -> Result<Option<u64>> {
        if address.is_plain()
            && let Some(edge) = self.outbox.try_send(root, &values)
        {
            return Ok(Some(edge));
        }
        let (here, stream) = (Location::caller(), address.stream);
        let sent = values.with_values(
            #[inline(always)]
            |values| {
                if address.is_plain()
                    && let Some(edge) = self.outbox.try_send_values(root, &Measured::new(values))
                {
                    return Ok(Some(edge));
                }
                self.outbox.send(address, root.or_listed(&[]), values)
            },
        );
        sent.unwrap_or_else(|refusal| Err(self.outbox.refuse(stream, refusal))).map_err(|error| {
            self.abandon();
            error.raised_at(here)
        })
    }

    #[inline(always)]
    fn track(&mut self, root: Root, edges: Option<u64>, id: Id) {
        self.handled += 1;
        match edges {
            Some(edges) if self.is_tracking => {
                let read_clock = || self.context.now().as_nanos() as u64;
                let emitted_nanos = self.now_nanos.unwrap_or_else(read_clock);
                self.ledger.open(root, edges, Tree { id, emitted_nanos });
            }
            _ => self.complete.push_back(id),
        }
    }

    pub(crate) fn new(task: &Arc<Task>) -> Self {
        Self {
            outbox: Outbox::new(task),
            ledger: Ledger::new(task.id),
            complete: VecDeque::new(),
            replays: BTreeMap::new(),
            now_nanos: None,
            handled: 0,
            is_tracking: task.plan.settings.ackers > 0,
            is_stopped: false,
            jobs: Arc::default(),
            context: task.context(),
        }
    }

    /// Forgets all that belongs to the spout's current instance, and cuts off its handles.
    pub(crate) fn reset(&mut self) {
        std::mem::take(&mut self.jobs).close();
        self.ledger = Ledger::new(self.context.task());
        self.complete.clear();
        self.replays.clear();
        self.now_nanos = None;
    }

    pub(crate) fn handled(&self) -> u64 {
        self.handled
    }

    pub(crate) fn due_replay(&mut self, now: Duration) -> Option<Id> {
        self.replays.first_entry().filter(|first| first.key().0 <= now).map(|first| first.remove())
    }

    pub(crate) fn next_job(&mut self) -> Option<Job<Id>> {
        self.jobs.pop()
    }

    pub(crate) fn close_jobs(&mut self) {
        self.jobs.close();
    }
}

/// An emit of a spout's that is being addressed.
#[must_use = "nothing is sent until `emit` or `emit_tracked` is called"]
pub struct SpoutEmit<'a, Id> {
    out: &'a mut SpoutOutput<Id>,
    address: Address<'a>,
}

impl<'a, Id> SpoutEmit<'a, Id> {
    #[inline(always)]
    fn new(out: &'a mut SpoutOutput<Id>) -> Self {
        Self { out, address: Address::default() }
    }

    /// See [`SpoutOutput::stream`].
    pub fn stream(mut self, stream: &'a str) -> Self {
        self.address.stream = Some(stream);
        self
    }

    /// See [`SpoutOutput::direct`].
    pub fn direct(mut self, task: TaskId) -> Self {
        self.address.direct = Some(task);
        self
    }

    /// See [`SpoutOutput::listing`].
    pub fn listing(mut self, tasks: &'a mut Vec<TaskId>) -> Self {
        self.address.tasks = Some(tasks);
        self
    }

    /// Sends the tuple, untracked.
    #[inline(always)]
    #[track_caller]
    pub fn emit(self, values: impl Values) -> Result {
        self.out.send(self.address, Root::NONE, values).map(drop)
    }

    /// Sends the tuple. The spout gets `id` back in `ack` or `fail`.
    #[inline(always)]
    #[track_caller]
    pub fn emit_tracked(self, id: Id, values: impl Values) -> Result {
        let root = self.out.next_root();
        let edges = self.out.send(self.address, root, values)?;
        self.out.track(root, edges, id);
        Ok(())
    }
}
