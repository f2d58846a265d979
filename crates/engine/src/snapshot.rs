//! What a topology has done so far.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use rainband_topology::TaskId;
use rainband_topology::graph::Role;

use crate::monitor::Tasks;
use crate::{Counts, Distribution, ErrorRecord, Metric, Times};

/// The counts, times and errors of every task at one moment. While the topology runs, what a task
/// has emitted may lag by one batch.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The time since the topology started.
    pub elapsed: Duration,
    /// The components, in the order in which they were declared.
    pub components: Vec<ComponentSnapshot>,
}

/// One component of a [`Snapshot`].
#[derive(Clone, Debug)]
pub struct ComponentSnapshot {
    /// Its name.
    pub name: String,
    /// Spout or bolt.
    pub role: Role,
    /// The number of its threads.
    pub executors: usize,
    /// Its tasks, in order.
    pub tasks: Vec<TaskSnapshot>,
}

/// One task of a [`Snapshot`].
#[derive(Clone, Debug)]
pub struct TaskSnapshot {
    /// Its id.
    pub id: TaskId,
    /// Its exact counts.
    pub counts: Counts,
    /// How it has spent its time.
    pub times: Times,
    /// In nanoseconds: for a spout the time until a tree completed, and for a bolt the time in
    /// `execute`, averaged over each batch.
    pub latency: Distribution,
    /// For how many nanoseconds a bolt held the tuples that it kept.
    pub hold_latency: Distribution,
    /// A spout's open trees and waiting replays, or the tuples that a bolt has kept.
    pub pending: usize,
    /// The metrics that its component registered.
    pub metrics: BTreeMap<String, Metric>,
    /// Its last ten errors, oldest first.
    pub errors: Vec<ErrorRecord>,
    /// The input that it cannot get past.
    pub blocker: Option<String>,
    /// Whether a restart threw away what its component had in memory.
    pub has_lost_memory: bool,
}

impl Snapshot {
    pub(crate) fn take(tasks: &Tasks) -> Self {
        let fabric = &tasks.fabric;
        let elapsed = fabric.clock.now();
        let task = |&id: &TaskId| {
            let (task, port) = (tasks.get(id), fabric.port(id));
            let timesheet = *port.timesheet.lock();
            let errors = port.errors.lock().latest.iter().cloned().collect();
            TaskSnapshot {
                id,
                counts: task.counts(),
                times: timesheet.read(elapsed),
                latency: task.latency(),
                hold_latency: task.hold_latency(),
                pending: port.unsettled.load(Relaxed) + task.open_holds(),
                metrics: task.metrics(),
                errors,
                blocker: task.blocker(),
                has_lost_memory: port.has_lost_memory.load(Relaxed),
            }
        };
        let components = fabric.plan.components.iter().map(|component| ComponentSnapshot {
            name: component.spec.name.clone(),
            role: component.spec.role,
            executors: component.executors().count(),
            tasks: component.tasks.iter().map(task).collect(),
        });
        Self { elapsed, components: components.collect() }
    }

    /// The component of this name.
    ///
    /// # Panics
    ///
    /// If there is none.
    #[track_caller]
    pub fn component(&self, name: &str) -> &ComponentSnapshot {
        let found = self.components.iter().find(|component| component.name == name);
        found.unwrap_or_else(|| panic!("the topology has no component `{name}`"))
    }

    /// The counts of [that component](Self::component), over all its tasks.
    #[track_caller]
    pub fn counts(&self, name: &str) -> Counts {
        self.component(name).counts()
    }

    /// The number of tuples that have been sent and not yet executed.
    pub fn queued(&self) -> u64 {
        let total: Counts = sum(self.components.iter().map(ComponentSnapshot::counts));
        total.transferred.saturating_sub(total.executed)
    }
}

impl ComponentSnapshot {
    /// The sum of its tasks' counts.
    pub fn counts(&self) -> Counts {
        sum(self.tasks.iter().map(|task| task.counts))
    }

    /// The sum of its tasks' times.
    pub fn times(&self) -> Times {
        sum(self.tasks.iter().map(|task| task.times))
    }

    /// Its tasks' [latencies](TaskSnapshot::latency) together.
    pub fn latency(&self) -> Distribution {
        let mut all = Distribution::default();
        self.tasks.iter().for_each(|task| all.merge(&task.latency));
        all
    }

    /// The latest error of any of its tasks.
    pub fn last_error(&self) -> Option<&ErrorRecord> {
        self.tasks.iter().filter_map(|task| task.errors.last()).max_by_key(|error| error.time)
    }
}

fn sum<T: Default + std::ops::AddAssign>(items: impl Iterator<Item = T>) -> T {
    let mut total = T::default();
    items.for_each(|item| total += item);
    total
}
