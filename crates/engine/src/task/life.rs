//! What spouts' and bolts' tasks have in common: starts, crashes, and accounting for their time.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rainband_topology::Result;
use rainband_topology::runtime::Task;

use crate::drain::{Event, Tally};
use crate::fabric::{Fabric, Port};
use crate::rest::Pass;
use crate::timesheet::State;

/// A delay that doubles each time it is taken.
pub(super) struct Backoff {
    first: Duration,
    last: Duration,
    next: Duration,
}

impl Backoff {
    pub(super) const fn new(first: Duration, last: Duration) -> Self {
        Self { first, last, next: first }
    }

    pub(super) fn take(&mut self) -> Duration {
        let doubled = self.last.min(self.next * 2);
        std::mem::replace(&mut self.next, doubled)
    }

    pub(super) fn reset(&mut self) {
        self.next = self.first;
    }
}

const RESTART_DELAY: Backoff = Backoff::new(Duration::from_millis(1), Duration::from_secs(10));

/// After running for this long, or for twice its last delay, a task is restarted promptly again.
const HEALTHY_AFTER_MIN: Duration = Duration::from_millis(100);

enum Stage {
    Unstarted,
    Up {
        since: Duration,
    },
    Down {
        until: Duration,
    },
    /// Its first start failed, and the topology is stopping.
    Stillborn,
}

pub(crate) struct Life {
    pub(super) fabric: Arc<Fabric>,
    pub(super) task: Arc<Task>,
    stage: Stage,
    restart_delay: Backoff,
    state: State,
}

impl Life {
    pub(crate) fn new(fabric: Arc<Fabric>, task: Arc<Task>) -> Self {
        let (stage, state) = (Stage::Unstarted, State::Idle);
        Self { fabric, task, stage, restart_delay: RESTART_DELAY, state }
    }

    pub(super) fn port(&self) -> &Port {
        self.fabric.port(self.task.id())
    }

    pub(super) fn now(&self) -> Duration {
        self.fabric.clock.now()
    }

    pub(super) fn is_up(&self) -> bool {
        matches!(self.stage, Stage::Up { .. })
    }

    /// Whether the component, which is not up, is due to be started.
    pub(super) fn is_start_due(&self, pass: &mut Pass) -> bool {
        match self.stage {
            Stage::Unstarted => true,
            Stage::Down { until } if self.now() >= until => true,
            Stage::Down { until } => {
                pass.wake_at(until);
                false
            }
            Stage::Up { .. } | Stage::Stillborn => false,
        }
    }

    /// Notes how a start went. Only the very first must succeed.
    pub(super) fn started(&mut self, result: Result) {
        let is_first = matches!(self.stage, Stage::Unstarted);
        match result {
            Ok(()) => {
                self.stage = Stage::Up { since: self.now() };
                match is_first {
                    true => self.fabric.events.send(Event::Started),
                    false => self.task.count_restart(),
                }
            }
            Err(error) if is_first => {
                self.stage = Stage::Stillborn;
                self.task.report(&error.into_fatal(), None);
            }
            Err(error) => {
                self.task.report(&error, None);
                self.crashed(false);
            }
        }
    }

    /// Notes that the component is gone, and sets the time of its restart.
    pub(super) fn crashed(&mut self, has_lost_memory: bool) {
        let now = self.now();
        if let Stage::Up { since } = self.stage
            && now - since >= HEALTHY_AFTER_MIN.max(self.restart_delay.next)
        {
            self.restart_delay.reset();
        }
        self.stage = Stage::Down { until: now + self.restart_delay.take() };
        self.port().has_lost_memory.fetch_or(has_lost_memory, Relaxed);
    }

    pub(super) fn enter(&mut self, state: State) {
        if std::mem::replace(&mut self.state, state) != state {
            self.port().timesheet.lock().enter(state, self.now());
        }
    }

    pub(super) fn is_blocked(&self) -> bool {
        self.state == State::Blocked
    }

    pub(super) fn answer(&self, open: usize) {
        let counts = self.task.counts();
        let tally =
            Tally { sent: counts.transferred, executed: counts.executed, open: open as u64 };
        self.fabric.events.send(Event::Answer(tally));
    }
}
