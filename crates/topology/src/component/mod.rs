//! Spouts and bolts, and what they are handed.

mod bolt;
mod context;
mod handle;
mod hold;
mod metrics;
mod output;
mod spout;
mod spout_output;

pub use bolt::{Bolt, bolt_fn};
pub use context::Context;
pub use handle::{Handle, HandleGuard, SpoutHandle};
pub use hold::{Hold, Kept};
pub(crate) use metrics::UserMetrics;
pub use metrics::{Counter, Gauge, Histogram};
pub use output::{Emit, Output};
pub use spout::{Failure, FailureKind, Next, Spout, spout_fn, spout_iter};
pub use spout_output::{SpoutEmit, SpoutOutput};
