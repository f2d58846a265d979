//! Oversees a worker's tasks from outside their threads: their timeouts, and the drain.

use std::sync::Arc;
use std::time::Duration;

use rainband_topology::TaskId;
use rainband_topology::runtime::{Task, Watch};

use crate::drain::{Drain, Event};
use crate::fabric::{Fabric, Mail};
use crate::host::TaskHost;
use crate::{Ending, Report, Snapshot};

const STALL_NOTICE: Duration = Duration::from_secs(5);
const PERIOD_MAX: Duration = Duration::from_millis(100);

/// The tasks of a worker, in the order of their ids.
#[derive(Clone)]
pub(crate) struct Tasks {
    pub(crate) fabric: Arc<Fabric>,
    all: Arc<[Arc<Task>]>,
}

impl Tasks {
    pub(crate) fn new(fabric: Arc<Fabric>) -> Self {
        let components = fabric.plan.components.iter();
        let mut ids: Vec<TaskId> = components.flat_map(|found| found.tasks.to_vec()).collect();
        ids.sort_unstable();
        let new = |task| {
            let host = TaskHost { fabric: fabric.clone(), task };
            Task::new(fabric.plan.clone(), task, Arc::new(host))
        };
        Self { all: ids.into_iter().map(new).collect(), fabric }
    }

    pub(crate) fn get(&self, id: TaskId) -> &Arc<Task> {
        let index = self.all.binary_search_by_key(&id, |task| task.id());
        &self.all[index.expect("the task runs in this worker")]
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot::take(self)
    }
}

pub(crate) struct Monitor {
    tasks: Tasks,
    drain: Drain,
    watches: Vec<Watch>,
    /// Short enough for the shortest timeout and tick.
    period: Duration,
    watch_at: Duration,
    /// Since when the drain has been stalled without an explanation.
    stalled_since: Option<Duration>,
}

impl Monitor {
    pub(crate) fn new(tasks: Tasks) -> Self {
        let plan = &tasks.fabric.plan;
        let settings = plan.components.iter().map(|component| &component.settings);
        let timers = settings.flat_map(|settings| [settings.timeout(), settings.tick]).flatten();
        let period = timers.fold(PERIOD_MAX, |period, timer| period.min(timer / 4));
        Self {
            drain: Drain::new(plan),
            watches: tasks.all.iter().map(|_| Watch::default()).collect(),
            period: period.max(Duration::from_millis(5)),
            watch_at: Duration::ZERO,
            stalled_since: None,
            tasks,
        }
    }

    /// Does what is due. Returns when to call it again, or how the run ended once it has halted it.
    pub(crate) fn step(&mut self) -> Result<Duration, Ending> {
        let fabric = self.tasks.fabric.clone();
        let now = fabric.clock.now();
        for (task, command) in self.drain.advance(fabric.events.take(), now) {
            fabric.port(task).mail.send(Mail::Command(command));
            self.tasks.get(task).interrupt();
        }
        if let Some(ending) = self.drain.ending() {
            fabric.halt();
            self.tasks.all.iter().for_each(|task| task.close());
            return Err(ending.clone());
        }
        if now >= self.watch_at {
            self.watch();
            self.explain_stall(now);
            self.watch_at = now + self.period;
        }
        Ok(self.drain.deadline().map_or(self.watch_at, |deadline| deadline.min(self.watch_at)))
    }

    fn explain_stall(&mut self, now: Duration) {
        self.stalled_since = self.drain.is_stalled().then(|| self.stalled_since.unwrap_or(now));
        if self.stalled_since.take_if(|since| now >= *since + STALL_NOTICE).is_none() {
            return;
        }
        if let Some(task) = self.tasks.all.iter().find(|task| task.open_holds() > 0) {
            let (holds, task) = (task.open_holds(), self.tasks.fabric.describe(task.id()));
            tracing::warn!(
                "the drain waits for {task}, which has {holds} kept tuples that its `flush` did not ack"
            );
        }
    }

    /// The report of a run that has halted. A component may have failed since, as it closed.
    pub(crate) fn report(&mut self, ending: Ending) -> Report {
        let late = self.tasks.fabric.events.take().into_iter().find_map(|event| match event {
            Event::Fatal(cause) if !matches!(ending, Ending::Failed(_)) => {
                Some(Ending::Failed(cause))
            }
            _ => None,
        });
        Report { ending: late.unwrap_or(ending), snapshot: self.tasks.snapshot() }
    }

    pub(crate) fn watch(&mut self) {
        for (task, watch) in self.tasks.all.iter().zip(&mut self.watches) {
            watch.check(task);
            // A batch is sized by the recent rate, so a bolt that has just turned slow would
            // otherwise not see a tick or a command for a long time.
            task.interrupt();
        }
    }
}
