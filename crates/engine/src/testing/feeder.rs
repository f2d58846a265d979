//! The spout that stands in for a topology's own under the test kit.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use rainband_topology::{Failure, FailureKind, Next, Result, Spout, SpoutOutput, Value};

/// A fed tuple whose tree failed.
#[derive(Clone, Debug, PartialEq)]
pub struct Failed {
    /// The tuple.
    pub values: Vec<Value>,
    /// What happened.
    pub kind: FailureKind,
    /// The bolt where it happened.
    pub component: String,
}

/// What one spout has been fed, and what came of it.
#[derive(Default)]
pub(super) struct Feed {
    pub(super) waiting: VecDeque<(String, Vec<Value>)>,
    pub(super) acked: Vec<Vec<Value>>,
    pub(super) failed: Vec<Failed>,
    pub(super) has_ended: bool,
}

pub(super) type Feeds = HashMap<String, Arc<Mutex<Feed>>>;

pub(super) struct Feeder(pub(super) Arc<Mutex<Feed>>);

impl Spout for Feeder {
    type Id = Vec<Value>;

    fn next(&mut self, out: &mut SpoutOutput<Self::Id>) -> Result<Next> {
        let mut feed = self.0.lock();
        let Some((stream, values)) = feed.waiting.pop_front() else {
            return Ok(if feed.has_ended { Next::End } else { Next::Asleep });
        };
        out.stream(&stream).emit_tracked(values.clone(), values).map(|()| Next::More)
    }

    fn ack(&mut self, values: Self::Id) -> Result {
        self.0.lock().acked.push(values);
        Ok(())
    }

    fn fail(
        &mut self,
        values: Self::Id,
        why: Failure<'_>,
        out: &mut SpoutOutput<Self::Id>,
    ) -> Result {
        out.set_aside();
        self.0.lock().failed.push(Failed {
            values,
            kind: why.kind,
            component: why.component.into(),
        });
        Ok(())
    }
}
