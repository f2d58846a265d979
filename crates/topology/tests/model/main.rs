//! The crate through its public interface, and the gate under loom.

mod gate;
mod graph;
mod keyed_map;
