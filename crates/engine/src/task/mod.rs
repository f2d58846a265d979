//! One task's turn on its executor. Nothing here waits: a task that cannot go on says until when,
//! or arranges to be woken.

mod bolt;
mod life;
mod pace;
mod spout;

pub(crate) use bolt::BoltTask;
pub(crate) use life::Life;
pub(crate) use spout::SpoutTask;

use crate::rest::Pass;

pub(crate) trait Runnable {
    /// Does about a millisecond of work for each lane at most, and notes in `pass` what is left.
    fn step(&mut self, pass: &mut Pass);

    /// Asks the lanes that it would read to wake it at their next write. Returns whether that was
    /// news to any of them.
    fn prepare_to_sleep(&mut self) -> bool;

    /// Ends the component's life.
    fn close(&mut self);
}
