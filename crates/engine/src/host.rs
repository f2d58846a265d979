//! The engine as one task sees it.

use std::sync::Arc;
use std::task::Waker;
use std::time::Duration;

use rainband_topology::runtime::{AckWriter, Host, RowWriter, Tap};
use rainband_topology::{CustomGrouping, Error, Result, TaskId, Tuple, graph::keys};

use crate::doorbell::Doorbell;
use crate::drain::Event;
use crate::errors::abridge;
use crate::fabric::Fabric;

/// How often a thread that waits for room looks whether the topology has stopped.
const HALT_CHECK: Duration = Duration::from_millis(50);

pub(crate) struct TaskHost {
    pub(crate) fabric: Arc<Fabric>,
    pub(crate) task: TaskId,
}

impl Fabric {
    /// Names a task in a message, as in "bolt `words` (task 3)".
    pub(crate) fn describe(&self, task: TaskId) -> String {
        let spec = &self.plan.component_of(task).expect("the task is in the plan").spec;
        format!("{} `{}` (task {task})", spec.role, spec.name)
    }
}

impl Host for TaskHost {
    fn now(&self) -> Duration {
        self.fabric.clock.now()
    }

    fn unblocked_now(&self) -> Duration {
        let timesheet = *self.fabric.port(self.task).timesheet.lock();
        let times = timesheet.read(self.now());
        times.busy + times.idle
    }

    fn connect_rows(&self, target: TaskId) -> RowWriter {
        let (fabric, tasks, seed) = (&self.fabric, (self.task, target), fastrand::u64(..));
        let writer = match fabric.link.get() {
            Some(link) => link.export_rows(&fabric.plan, tasks, seed),
            None => fabric.deliver_rows(tasks, seed),
        };
        if fabric.plan.cycle_closed_by(self.task, target).is_some() {
            fabric.watch_cycle(writer.lane.gauge());
        }
        writer
    }

    fn connect_acks(&self, spout: TaskId) -> AckWriter {
        match self.fabric.link.get() {
            Some(link) => link.export_acks(spout),
            None => self.fabric.deliver_acks(spout),
        }
    }

    fn is_local(&self, _: TaskId) -> bool {
        self.fabric.link.get().is_none()
    }

    fn custom_grouping(&self, name: &str) -> Box<dyn CustomGrouping> {
        self.fabric.factories.groupings[name]()
    }

    fn tap(&self) -> Option<Tap> {
        let is_debugged = self.fabric.plan.component_of(self.task)?.settings.debug;
        let log = || -> Tap {
            let task = self.fabric.describe(self.task);
            Arc::new(move |tuple| {
                tracing::info!("{task} emits on `{}`: {}", tuple.stream(), abridge(tuple));
            })
        };
        self.fabric.observer.clone().or_else(|| is_debugged.then(log))
    }

    fn block_until(&self, is_ready: &mut dyn FnMut(&Waker) -> bool) -> Result {
        // A simulation has one thread, so there nothing could make room meanwhile.
        if self.fabric.clock.is_simulated() {
            return Ok(());
        }
        let doorbell = Arc::new(Doorbell::default());
        let waker = Waker::from(doorbell.clone());
        let timesheet = &self.fabric.port(self.task).timesheet;
        timesheet.lock().start_waiting(self.now());
        while !is_ready(&waker) && !self.fabric.is_halted() {
            doorbell.wait(Some(HALT_CHECK));
        }
        timesheet.lock().stop_waiting(self.now());
        match self.fabric.is_halted() {
            true => Err(Error::new("the topology has stopped")),
            false => Ok(()),
        }
    }

    fn check_cycle(&self, target: TaskId) -> Result {
        let plan = &self.fabric.plan;
        let bytes_max = plan.settings.cycle_stop_bytes;
        if self.fabric.cycle_backlog_bytes() < bytes_max {
            return Ok(());
        }
        let error = Error::fatal(format_args!(
            "the cycle {} makes tuples faster than it ends them: over {bytes_max} bytes are \
             waiting, which is the limit that `{}` sets",
            plan.cycle_closed_by(self.task, target).unwrap_or_default(),
            keys::CYCLE_STOP_BYTES,
        ));
        // The bolt may ignore what `emit` returns, and the topology must stop all the same.
        self.report(&error, None);
        Err(error)
    }

    fn wake(&self) {
        self.fabric.port(self.task).mail.doorbell.ring();
    }

    fn report(&self, error: &Error, tuple: Option<Tuple<'_>>) {
        let fabric = &self.fabric;
        // What goes wrong once the worker has halted is only an echo of that.
        if fabric.is_halted() && !error.is_fatal() {
            return;
        }
        let to_log = fabric.port(self.task).errors.lock().keep(self.now(), error, tuple);
        let task = || fabric.describe(self.task);
        match to_log {
            _ if error.is_fatal() => {
                fabric.events.send(Event::Fatal(format!("{}: {error}", task())))
            }
            // A test has no logger, but its output is shown if it fails.
            Some(record) if fabric.clock.is_simulated() => eprintln!("{}: {record}", task()),
            Some(record) => tracing::error!("{}: {record}", task()),
            None => {}
        }
    }
}
