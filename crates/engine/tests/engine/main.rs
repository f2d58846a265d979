//! The engine through its public interface.

// `Ok(sleep(..))` keeps a bolt on one line.
#![allow(clippy::unit_arg)]

mod acking;
mod api;
mod draining;
mod failures;
mod flow;
mod groupings;
mod random_graphs;
mod support;
mod timers;
mod values;
