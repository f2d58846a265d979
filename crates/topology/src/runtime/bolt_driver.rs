//! Calls one bolt, in a loop that is compiled for its type.

use super::Batch;
use crate::{Bolt, Output, Result};

/// Each of a [`Bolt`]'s methods but `execute`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Hook {
    Prepare,
    EndBatch,
    Tick,
    Flush,
    Finish,
    Cleanup,
}

/// A bolt, whatever its type.
///
/// The engine does not use `dyn Bolt`. With `execute` in no vtable, the loop here is its only
/// caller, and the compiler inlines it however large it is.
pub trait BoltDriver {
    /// Executes the tuples of `batch`, until it ends or the task is interrupted. It must run within
    /// [`Output::run_batch`].
    fn execute_batch(&mut self, batch: &mut Batch<'_>, out: &mut Output);

    /// Calls another method.
    fn call(&mut self, hook: Hook, out: &mut Output) -> Result;
}

impl<B: Bolt> BoltDriver for B {
    fn execute_batch(&mut self, batch: &mut Batch<'_>, out: &mut Output) {
        out.for_each(
            batch,
            #[inline(always)]
            |input, out| self.execute(input, out),
        );
    }

    fn call(&mut self, hook: Hook, out: &mut Output) -> Result {
        match hook {
            Hook::Prepare => self.prepare(&out.context().clone(), out),
            Hook::EndBatch => self.end_batch(out),
            Hook::Tick => self.tick(out),
            Hook::Flush => self.flush(out),
            Hook::Finish => self.finish(out),
            Hook::Cleanup => self.cleanup(),
        }
    }
}
