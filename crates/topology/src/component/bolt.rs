//! A step that takes tuples.

use crate::{BoltBuilder, Context, Output, Result, Tuple};

/// A step of a topology. Each task has an instance of its own.
///
/// Every method but `declare` runs on the task's executor thread and may block. An error is reported and leaves
/// the task running. After a panic the instance is dropped without `finish` or `cleanup`, the
/// tuples that it held fail, and a new one takes over the tuples that are waiting.
#[allow(unused_variables)]
pub trait Bolt {
    /// Declares the streams and settings that every bolt of this type has, so that a topology need
    /// not. It runs once, when the bolt is added to a builder.
    fn declare(bolt: BoltBuilder<'_>) -> BoltBuilder<'_>
    where
        Self: Sized,
    {
        bolt
    }

    /// Runs before the first tuple. An error here keeps the topology from starting.
    fn prepare(&mut self, context: &Context, out: &mut Output) -> Result {
        Ok(())
    }

    /// Handles one tuple. What it emits is anchored to `input`, which is acked if this returns `Ok`
    /// and failed otherwise. To ack it later instead, [keep](Output::keep) it.
    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result;

    /// Runs after each batch of tuples, so at the latest when no more are waiting. A bolt that
    /// gathers its writes does them here.
    fn end_batch(&mut self, out: &mut Output) -> Result {
        Ok(())
    }

    /// Runs between tuples, once in each period that the topology sets for this bolt. Ticks that
    /// fall due while the task is busy or has no room become one.
    fn tick(&mut self, out: &mut Output) -> Result {
        Ok(())
    }

    /// Asks the bolt to deal with the tuples that it has kept, because the topology is draining and
    /// waits for their acks. More tuples may follow, and so may more calls.
    fn flush(&mut self, out: &mut Output) -> Result {
        Ok(())
    }

    /// Runs once at the end, when every tree is complete and everything upstream has finished.
    /// What it emits is delivered. An error here fails the run.
    fn finish(&mut self, out: &mut Output) -> Result {
        Ok(())
    }

    /// Runs last, also when the topology stops without draining. An error here fails the run.
    fn cleanup(&mut self) -> Result {
        Ok(())
    }
}

/// The bolt whose [`execute`](Bolt::execute) is this closure.
pub fn bolt_fn(execute: impl FnMut(Tuple<'_>, &mut Output) -> Result) -> impl Bolt {
    struct Closure<F>(F);

    impl<F: FnMut(Tuple<'_>, &mut Output) -> Result> Bolt for Closure<F> {
        #[inline(always)]
        fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
            self.0(input, out)
        }
    }

    Closure(execute)
}
