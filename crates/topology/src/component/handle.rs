//! Emitting from threads other than the task's own.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::runtime::Task;
use crate::{Error, Output, Result, SpoutOutput};

/// Lets any thread emit as a bolt's task. Made by [`Output::handle`].
///
/// Its tuples take a path of their own, so they flow even while the task's thread is blocked, and
/// are in no particular order with that thread's.
///
/// ```
/// # use rainband_topology::*;
/// # fn execute(input: Tuple<'_>, out: &mut Output) {
/// let (handle, kept) = (out.handle(), out.keep(input));
/// std::thread::spawn(move || -> Result {
///     handle.lock()?.anchored([&kept]).emit(["fetched"])?;
///     kept.ack();
///     Ok(())
/// });
/// # }
/// ```
#[derive(Clone)]
pub struct Handle(Arc<Mutex<Output>>);

impl Handle {
    pub(super) fn new(out: Output) -> Self {
        Self(Arc::new(Mutex::new(out)))
    }

    /// Waits for other threads and for room downstream, and gives the output. Fails once the
    /// topology has stopped.
    pub fn lock(&self) -> Result<HandleGuard<'_>> {
        let mut out = self.0.lock();
        out.context().0.check_open()?;
        out.outbox().exits.wait_for_room()?;
        Ok(HandleGuard(out))
    }
}

/// A [`Handle`]'s output, which other threads wait for until this is dropped.
pub struct HandleGuard<'a>(MutexGuard<'a, Output>);

impl Deref for HandleGuard<'_> {
    type Target = Output;

    fn deref(&self) -> &Output {
        &self.0
    }
}

impl DerefMut for HandleGuard<'_> {
    fn deref_mut(&mut self) -> &mut Output {
        &mut self.0
    }
}

impl Drop for HandleGuard<'_> {
    fn drop(&mut self) {
        self.0.outbox().release_pins();
        self.0.outbox().publish_counts();
        let task = &self.0.context().0;
        if task.emit_wakes.allows(task.host.now()) {
            self.0.flush();
        }
    }
}

pub(crate) type Job<Id> = Box<dyn FnOnce(&mut SpoutOutput<Id>) -> Result + Send>;

/// How many jobs may wait for a spout's task before their senders do.
const JOBS_MAX: usize = 256;

pub(super) struct Jobs<Id> {
    /// The jobs, and whether more are refused.
    queue: Mutex<(VecDeque<Job<Id>>, bool)>,
    has_room: Condvar,
}

impl<Id> Default for Jobs<Id> {
    fn default() -> Self {
        Self { queue: Mutex::default(), has_room: Condvar::new() }
    }
}

impl<Id> Jobs<Id> {
    pub(super) fn pop(&self) -> Option<Job<Id>> {
        let (jobs, _) = &mut *self.queue.lock();
        if jobs.len() == JOBS_MAX / 2 {
            self.has_room.notify_all();
        }
        jobs.pop_front()
    }

    pub(super) fn close(&self) {
        self.queue.lock().1 = true;
        self.has_room.notify_all();
    }
}

/// Lets any thread emit as a spout's task. Made by [`SpoutOutput::handle`].
pub struct SpoutHandle<Id> {
    pub(super) jobs: Arc<Jobs<Id>>,
    pub(super) task: Arc<Task>,
}

impl<Id> SpoutHandle<Id> {
    /// Has `emit` run on the task's thread, where its ledger is, between two of the spout's calls.
    ///
    /// This blocks while the spout is deactivated or the tasks downstream have no room, once a few
    /// hundred jobs are waiting. It fails once the topology stops or the spout has been replaced.
    pub fn send(
        &self,
        emit: impl FnOnce(&mut SpoutOutput<Id>) -> Result + Send + 'static,
    ) -> Result {
        let mut queue = self.jobs.queue.lock();
        self.jobs
            .has_room
            .wait_while(&mut queue, |(jobs, closed)| jobs.len() >= JOBS_MAX && !*closed);
        let (jobs, false) = &mut *queue else { return Err(Error::new("the spout has stopped")) };
        jobs.push_back(Box::new(emit));
        drop(queue);
        self.task.host.wake();
        Ok(())
    }
}

impl<Id> Clone for SpoutHandle<Id> {
    fn clone(&self) -> Self {
        Self { jobs: self.jobs.clone(), task: self.task.clone() }
    }
}
