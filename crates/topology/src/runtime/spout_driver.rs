//! Calls one spout, in loops that are compiled for its type.

use std::sync::Arc;
use std::time::Duration;

use super::stats::add;
use super::{AckReader, Outbox, Outcome, Task};
use crate::{Context, Error, Failure, Next, Result, Spout, SpoutOutput};

/// How a burst of calls to [`Spout::next`] ended.
pub enum Polled {
    /// With what the last call returned.
    Next(Next),
    /// With an error, which has been reported.
    Failed,
    /// With as many open trees as the spout may have.
    Full,
}

/// A spout with its ledger and its outbox, whatever its type.
///
/// Any method but the getters runs the spout's own code, which may block or panic. After a panic
/// the engine calls [`Self::discard`].
pub trait SpoutDriver {
    /// Makes an instance and opens it.
    fn open(&mut self) -> Result;

    /// Drops the instance, and forgets its open trees.
    fn discard(&mut self);

    /// Tells the spout that it is now asked for tuples, or no longer is.
    fn set_active(&mut self, is_active: bool);

    /// Refuses further work from other threads. A failed input that it sets aside from now on counts
    /// as dropped, as it is never polled again.
    fn stop(&mut self);

    /// Calls `next` up to `calls_max` times. Emits are stamped with `now` if it is given, and
    /// otherwise each reads the clock.
    fn poll(&mut self, calls_max: u32, now: Option<Duration>) -> Polled;

    /// Applies the next outcomes of `acks`, and returns whether any failed a tree.
    fn receive(&mut self, acks: &mut AckReader, now: Duration) -> bool;

    /// Runs the replays that are due and, if `takes_jobs`, what other threads have sent. Returns
    /// whether there was anything.
    fn run_queued(&mut self, now: Duration, takes_jobs: bool) -> bool;

    /// When the next replay is due.
    fn next_replay(&self) -> Option<Duration>;

    /// The number of open trees and waiting replays.
    fn unsettled(&self) -> usize;

    /// Closes the spout.
    fn close(&mut self);

    /// Its outbox.
    fn outbox(&mut self) -> &mut Outbox;
}

type Make<S> = Arc<dyn Fn(&Context) -> Result<S> + Send + Sync>;

pub(crate) struct Driver<S: Spout> {
    make: Make<S>,
    spout: Option<S>,
    out: SpoutOutput<S::Id>,
    task: Arc<Task>,
}

impl<S: Spout> Driver<S> {
    pub(crate) fn new(make: Make<S>, task: &Arc<Task>) -> Self {
        let out = SpoutOutput::new(task);
        Self { make, spout: None, out, task: task.clone() }
    }

    /// Runs a call of the spout's and reports its error. Then acks what was emitted to nobody.
    fn call(&mut self, call: impl FnOnce(&mut S, &mut SpoutOutput<S::Id>) -> Result) {
        let Some(spout) = &mut self.spout else { return };
        report(&self.task, call(spout, &mut self.out));
        while let Some(id) = self.out.complete.pop_front() {
            add(&self.task.stats.acked, 1);
            report(&self.task, spout.ack(id));
        }
    }
}

#[inline(always)]
fn report(task: &Task, result: Result) {
    if let Err(error) = result {
        task.report(&error, None);
    }
}

impl<S: Spout> SpoutDriver for Driver<S> {
    fn open(&mut self) -> Result {
        let context = self.task.context();
        let mut spout = (self.make)(&context)?;
        spout.open(&context, &mut self.out)?;
        self.spout = Some(spout);
        self.call(|_, _| Ok(()));
        Ok(())
    }

    fn discard(&mut self) {
        add(&self.task.stats.failed, self.out.ledger.len() as u64);
        self.out.reset();
        self.spout = None;
    }

    fn set_active(&mut self, is_active: bool) {
        self.call(|spout, _| if is_active { spout.activate() } else { spout.deactivate() });
    }

    fn stop(&mut self) {
        self.out.is_stopped = true;
        self.out.close_jobs();
    }

    fn poll(&mut self, calls_max: u32, now: Option<Duration>) -> Polled {
        let pending_max = self.task.component().settings.spout_pending_max.unwrap_or(usize::MAX);
        let mut polled = Polled::Next(Next::More);
        self.call(|spout, out| {
            out.now_nanos = now.map(|now| now.as_nanos() as u64);
            let mut result = Ok(());
            for _ in 0..calls_max {
                if out.ledger.len() >= pending_max {
                    polled = Polled::Full;
                    break;
                }
                match spout.next(out) {
                    Ok(Next::More) if !out.outbox.task.is_interrupted() => continue,
                    Ok(next) => polled = Polled::Next(next),
                    Err(error) => (polled, result) = (Polled::Failed, Err(error)),
                }
                break;
            }
            out.now_nanos = None;
            result
        });
        polled
    }

    fn receive(&mut self, acks: &mut AckReader, now: Duration) -> bool {
        let task = self.task.clone();
        let mut tally =
            Tally { task: &task, now_nanos: now.as_nanos() as u64, emitted_nanos: 0, run: 0 };
        let mut has_failed = false;
        self.call(|spout, out| {
            acks.read(|records| {
                for (root, outcome) in records.iter().copied().filter_map(Outcome::decode) {
                    let Some(tree) = out.ledger.apply(root, outcome) else { continue };
                    let Outcome::Failed(kind, culprit) = outcome else {
                        tally.count(tree.emitted_nanos);
                        report(&task, spout.ack(tree.id));
                        continue;
                    };
                    has_failed = true;
                    let component = task.plan.component_of(culprit).expect("links check the task");
                    let failure = Failure { kind, task: culprit, component: &component.spec.name };
                    let handled = out.handled();
                    report(&task, spout.fail(tree.id, failure, out));
                    task.stats.count_failure(kind, out.handled() == handled);
                }
            });
            Ok(())
        });
        has_failed
    }

    fn run_queued(&mut self, now: Duration, takes_jobs: bool) -> bool {
        let mut has_run = false;
        while !(has_run && self.task.is_interrupted()) {
            if let Some(id) = self.out.due_replay(now) {
                add(&self.task.stats.replayed, 1);
                self.call(|spout, out| {
                    let handled = out.handled();
                    spout.replay(id, out).inspect_err(|_| {
                        if out.handled() == handled {
                            out.abandon()
                        }
                    })
                });
            } else if takes_jobs && let Some(job) = self.out.next_job() {
                self.call(|_, out| job(out));
            } else {
                break;
            }
            has_run = true;
        }
        has_run
    }

    fn next_replay(&self) -> Option<Duration> {
        self.out.replays.first_key_value().map(|((due, _), _)| *due)
    }

    fn unsettled(&self) -> usize {
        self.out.ledger.len() + self.out.replays.len()
    }

    fn close(&mut self) {
        self.out.close_jobs();
        while self.out.next_job().is_some() {
            self.out.abandon();
        }
        self.call(|spout, _| spout.close().map_err(Error::into_fatal));
        self.spout = None;
    }

    fn outbox(&mut self) -> &mut Outbox {
        &mut self.out.outbox
    }
}

/// Counts completed trees and their latency, a run of equally old ones at a time.
struct Tally<'a> {
    task: &'a Task,
    now_nanos: u64,
    emitted_nanos: u64,
    run: u64,
}

impl Tally<'_> {
    #[inline(always)]
    fn count(&mut self, emitted_nanos: u64) {
        if emitted_nanos != self.emitted_nanos {
            self.publish();
            self.emitted_nanos = emitted_nanos;
        }
        self.run += 1;
    }

    fn publish(&mut self) {
        if self.run > 0 {
            let (stats, run) = (&self.task.stats, std::mem::take(&mut self.run));
            stats.latency.lock().record(self.now_nanos.saturating_sub(self.emitted_nanos), run);
            add(&stats.acked, run);
        }
    }
}

impl Drop for Tally<'_> {
    fn drop(&mut self) {
        self.publish();
    }
}
