//! Apache Storm's model on a small, fast engine.

pub use rainband_engine::*;
pub use rainband_topology::*;
