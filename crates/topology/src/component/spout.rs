//! A source of tuples.

use std::fmt;
use std::time::Duration;

use crate::{Context, Error, Result, SpoutBuilder, SpoutOutput, TaskId, Values};

/// What a spout says after a call of [`Spout::next`].
///
/// Whatever it says, it is asked again when it is [woken](Context::waker) and after a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// There may be more at once.
    More,
    /// There is nothing now. It is asked again after 0.2 ms, and less often, down to every 10 ms,
    /// while it stays idle.
    Idle,
    /// There is nothing until [the topology's clock](Context::now) reads this.
    IdleUntil(Duration),
    /// There is nothing for this long.
    IdleFor(Duration),
    /// There is nothing until it is woken.
    Asleep,
    /// Its input has ended. When that of every spout has, the topology drains and stops.
    End,
}

/// Why a tree failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FailureKind {
    /// A bolt returned an error, or failed or dropped a tuple that it had kept.
    Failed,
    /// A bolt held a tuple, or was stuck on it, for the message timeout.
    TimedOut,
    /// A bolt panicked while it had one of the tree's tuples.
    Crashed,
}

/// Why a tree failed, and where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure<'a> {
    /// What happened.
    pub kind: FailureKind,
    /// The bolt where it happened.
    pub component: &'a str,
    /// That bolt's task.
    pub task: TaskId,
}

impl fmt::Display for Failure<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = match self.kind {
            FailureKind::Failed => "failed",
            FailureKind::TimedOut => "timed out",
            FailureKind::Crashed => "was lost to a panic",
        };
        write!(f, "{what} in `{}` (task {})", self.component, self.task)
    }
}

/// A source of a topology's tuples. Each task has an instance of its own.
///
/// Every method but `declare` runs on the task's executor thread and may block, though acks wait while it does.
/// An error is reported and leaves the task running. After a panic the instance is dropped without
/// `close`, its open trees are forgotten, and a new one is opened.
#[allow(unused_variables)]
pub trait Spout {
    /// What the spout knows a tracked tuple by. It never leaves the task, so it can be anything,
    /// even the input itself. Use `()` if nothing is tracked.
    type Id: 'static;

    /// Declares the streams and settings that every spout of this type has, so that a topology need
    /// not. It runs once, when the spout is added to a builder.
    fn declare(spout: SpoutBuilder<'_>) -> SpoutBuilder<'_>
    where
        Self: Sized,
    {
        spout
    }

    /// Runs first. An error here keeps the topology from starting.
    fn open(&mut self, context: &Context, out: &mut SpoutOutput<Self::Id>) -> Result {
        Ok(())
    }

    /// Emits the next tuple, or a few, or none. It is not called while the tasks downstream have no
    /// room, nor while the spout is deactivated.
    fn next(&mut self, out: &mut SpoutOutput<Self::Id>) -> Result<Next>;

    /// The tuple's whole tree is done. Each tracked tuple gets either this or `fail`, once.
    fn ack(&mut self, id: Self::Id) -> Result {
        Ok(())
    }

    /// The tuple's tree has failed. To try again, emit it here, or call
    /// [`SpoutOutput::replay_after`] or [`SpoutOutput::set_aside`]. Otherwise it is counted as
    /// dropped, and the run fails.
    fn fail(
        &mut self,
        id: Self::Id,
        failure: Failure<'_>,
        out: &mut SpoutOutput<Self::Id>,
    ) -> Result {
        Ok(())
    }

    /// The delay given to [`SpoutOutput::replay_after`] is over. Replays go on while the spout is
    /// deactivated and while the topology drains.
    fn replay(&mut self, id: Self::Id, out: &mut SpoutOutput<Self::Id>) -> Result {
        Err(Error::new("the spout called `replay_after`, but does not implement `replay`"))
    }

    /// Calls of `next` are about to start, or to start again.
    fn activate(&mut self) -> Result {
        Ok(())
    }

    /// Calls of `next` have stopped. Acks and fails go on.
    fn deactivate(&mut self) -> Result {
        Ok(())
    }

    /// Runs last, also when the topology stops without draining. An error here fails the run.
    fn close(&mut self) -> Result {
        Ok(())
    }
}

/// The spout whose [`next`](Spout::next) is this closure. It replays nothing.
pub fn spout_fn(next: impl FnMut(&mut SpoutOutput<()>) -> Result<Next>) -> impl Spout {
    struct Closure<F>(F);

    impl<F: FnMut(&mut SpoutOutput<()>) -> Result<Next>> Spout for Closure<F> {
        type Id = ();

        #[inline(always)]
        fn next(&mut self, out: &mut SpoutOutput<()>) -> Result<Next> {
            self.0(out)
        }
    }

    Closure(next)
}

/// The spout that emits each of `tuples`, tracked, and then ends.
///
/// A tuple that fails is replayed up to five times, after 10 ms and then twice as long each time.
/// After that it is counted as dropped.
pub fn spout_iter(tuples: impl IntoIterator<Item: Values + 'static>) -> impl Spout {
    Each(tuples.into_iter().fuse())
}

struct Each<I>(I);

impl<I: Iterator<Item: Values + 'static>> Spout for Each<I> {
    /// The tuple, and how often it has failed.
    type Id = (I::Item, u32);

    #[inline]
    fn next(&mut self, out: &mut SpoutOutput<Self::Id>) -> Result<Next> {
        let Some(tuple) = self.0.next() else { return Ok(Next::End) };
        self.replay((tuple, 0), out).map(|()| Next::More)
    }

    fn fail(&mut self, id: Self::Id, _: Failure<'_>, out: &mut SpoutOutput<Self::Id>) -> Result {
        if let (tuple, failures @ ..5) = id {
            out.replay_after(Duration::from_millis(10 << failures), (tuple, failures + 1));
        }
        Ok(())
    }

    #[inline]
    fn replay(&mut self, id: Self::Id, out: &mut SpoutOutput<Self::Id>) -> Result {
        out.emit_tracked_with(id, |id| &id.0)
    }
}
