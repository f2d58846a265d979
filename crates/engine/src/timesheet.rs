//! How a task spends its time.

use std::time::Duration;

/// A task's time since the topology started, split three ways.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    /// In its component's code, or handling its tuples and acks.
    pub busy: Duration,
    /// With nothing to do.
    pub idle: Duration,
    /// Waiting for room downstream, or for its open trees to fall below their limit.
    pub blocked: Duration,
}

impl std::ops::AddAssign for Times {
    fn add_assign(&mut self, other: Self) {
        self.busy += other.busy;
        self.idle += other.idle;
        self.blocked += other.blocked;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum State {
    Busy,
    #[default]
    Idle,
    Blocked,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Timesheet {
    totals: Times,
    state: State,
    /// How many threads are waiting for room inside an emit, whatever the state.
    waiters: usize,
    since: Duration,
}

impl Timesheet {
    fn count_until(&mut self, now: Duration) {
        *match (self.state, self.waiters) {
            (State::Busy, 0) => &mut self.totals.busy,
            (State::Idle, 0) => &mut self.totals.idle,
            _ => &mut self.totals.blocked,
        } += now.saturating_sub(self.since);
        self.since = self.since.max(now);
    }

    pub(crate) fn enter(&mut self, state: State, now: Duration) {
        self.count_until(now);
        self.state = state;
    }

    pub(crate) fn start_waiting(&mut self, now: Duration) {
        self.count_until(now);
        self.waiters += 1;
    }

    pub(crate) fn stop_waiting(&mut self, now: Duration) {
        self.count_until(now);
        self.waiters -= 1;
    }

    /// The totals, with the current stretch counted up to `now`.
    pub(crate) fn read(mut self, now: Duration) -> Times {
        self.count_until(now);
        self.totals
    }
}
