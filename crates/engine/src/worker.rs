//! A topology on real threads and a real clock.

use std::io;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rainband_topology::Topology;
use rainband_topology::graph::InvalidTopology;

use crate::clock::Clock;
use crate::drain::Event;
use crate::executor::Executor;
use crate::fabric::Fabric;
use crate::link::Loopback;
use crate::monitor::{Monitor, Tasks};
use crate::{Ending, Report, Snapshot, panics, rest};

/// Users' code gets as much stack as a main thread has.
const STACK_BYTES: usize = 8 << 20;

/// How long a run that did not drain waits for components that are still in a call.
const GRACE: Duration = Duration::from_secs(1);

/// Why a worker did not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The topology has mistakes.
    #[error(transparent)]
    Invalid(#[from] InvalidTopology),
    /// The system refused a thread or a socket.
    #[error("cannot start the worker: {0}")]
    System(#[from] io::Error),
}

/// A running topology. Dropping it stops the topology without a drain.
pub struct Worker {
    control: Control,
    monitor: Option<JoinHandle<Report>>,
}

/// Steers and watches a [`Worker`] from any thread.
#[derive(Clone)]
pub struct Control(Tasks);

impl Worker {
    /// Starts a thread for each executor. No spout is asked for tuples until every component has
    /// opened; if one cannot, the run ends as [`Ending::Failed`].
    pub fn start(topology: Topology) -> Result<Self, StartError> {
        let plan = topology.plan()?;
        panics::install_hook();
        rest::fence::is_available();
        let fabric = Fabric::new(plan, topology.factories, Clock::Real(Instant::now()), None);
        let tasks = Tasks::new(fabric.clone());
        let monitor = spawn_all(&tasks).inspect_err(|_| fabric.halt())?;
        Ok(Self { control: Control(tasks), monitor: Some(monitor) })
    }

    /// The way to steer and watch it.
    pub fn control(&self) -> Control {
        self.control.clone()
    }

    /// Waits until the run ends.
    pub fn join(mut self) -> Report {
        let monitor = self.monitor.take().expect("only `join` and `drop` take the monitor");
        monitor.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some(monitor) = self.monitor.take() {
            self.control.stop_within(Duration::ZERO);
            let _ = monitor.join();
        }
    }
}

impl Control {
    /// Pauses the spouts, drains, finishes the bolts and ends the run. The drain may take as long
    /// as the message timeout.
    pub fn stop(&self) {
        self.stop_within(self.0.fabric.plan.settings.message_timeout);
    }

    /// As [`Self::stop`], with `limit` for the drain. A later call can shorten that.
    pub fn stop_within(&self, limit: Duration) {
        self.0.fabric.events.send(Event::Stop(limit));
    }

    /// Limits the drain at the end of the input, which otherwise takes as long as it needs.
    pub fn limit_final_drain(&self, limit: Duration) {
        self.0.fabric.events.send(Event::Limit(limit));
    }

    /// Pauses the spouts. Acks, replays and ticks go on.
    pub fn deactivate(&self) {
        self.0.fabric.events.send(Event::SetActive(false));
    }

    /// Lets paused spouts go on.
    pub fn activate(&self) {
        self.0.fabric.events.send(Event::SetActive(true));
    }

    /// Whether the run has ended, so that [`Worker::join`] is about to return.
    pub fn has_ended(&self) -> bool {
        self.0.fabric.is_halted()
    }

    /// What every task has done so far.
    pub fn snapshot(&self) -> Snapshot {
        self.0.snapshot()
    }
}

/// Starts the executors, and returns the monitor's thread.
fn spawn_all(tasks: &Tasks) -> io::Result<JoinHandle<Report>> {
    let fabric = tasks.fabric.clone();
    let is_wired = fabric.plan.settings.always_serialize;
    let loopback = is_wired.then(|| Loopback::start(&fabric)).transpose()?;
    // Nothing is ever sent: each executor holds a sender until it ends.
    let (alive, all_ended) = mpsc::channel::<()>();
    for component in &fabric.plan.components {
        for ids in component.executors() {
            let (tasks, ids, alive) = (tasks.clone(), ids.to_vec(), alive.clone());
            let name = format!("{}-{}", component.spec.name, ids[0]);
            thread::Builder::new().name(name).stack_size(STACK_BYTES).spawn(move || {
                // Components' panics are caught further in, so this one would be the engine's.
                if let Err(bug) = panics::guard(|| Executor::new(&tasks, &ids).run()) {
                    tasks.get(ids[0]).report(&bug.into_fatal(), None);
                }
                drop(alive);
            })?;
        }
    }
    let mut monitor = Monitor::new(tasks.clone());
    thread::Builder::new().name("monitor".into()).spawn(move || {
        let ending = loop {
            match monitor.step() {
                Ok(until) => {
                    fabric.events.doorbell.wait(Some(until.saturating_sub(fabric.clock.now())))
                }
                Err(ending) => break ending,
            }
        };
        let has_drained = matches!(ending, Ending::InputEnded | Ending::Stopped);
        let _ = all_ended.recv_timeout(if has_drained { Duration::MAX } else { GRACE });
        drop(loopback);
        monitor.report(ending)
    })
}
