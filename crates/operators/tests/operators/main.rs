//! The operators, through the test kit.

mod count;
mod split;

use rainband_engine::testing::TestKit;
use rainband_topology::{Bolt, TopologyBuilder, spout_iter};

/// Starts `bolt`, which emits `output` unless it declares its own, and ticks twice a second, behind two spouts: `ab`, with the
/// fields `a` and `b`, and `ba`, which has them the other way round.
fn start(bolt: impl Bolt + Clone + Send + Sync + 'static, output: &[&str]) -> TestKit {
    let mut builder = TopologyBuilder::new("operators");
    builder.spout("ab", || spout_iter([[0, 0]])).output(["a", "b"]);
    builder.spout("ba", || spout_iter([[0, 0]])).output(["b", "a"]);
    let bolt = builder
        .bolt("bolt", move || bolt.clone())
        .shuffle("ab")
        .shuffle("ba")
        .tick_every(std::time::Duration::from_millis(500));
    if !output.is_empty() {
        bolt.output(output.iter().copied());
    }
    TestKit::new(builder.build().unwrap())
}
