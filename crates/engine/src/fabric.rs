//! What all the threads of a worker share: the way to each task, and the way to the monitor.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::task::Waker;

use parking_lot::Mutex;
use rainband_topology::graph::Plan;
use rainband_topology::runtime::{
    AckReader, AckWriter, LaneGauge, RowReader, RowWriter, ack_lane, row_lane,
};
use rainband_topology::{Factories, TaskId, Tuple};

use crate::clock::Clock;
use crate::doorbell::Doorbell;
use crate::drain::{Command, Event};
use crate::errors::Errors;
use crate::link::Link;
use crate::timesheet::Timesheet;

pub(crate) type Observer = Arc<dyn Fn(Tuple<'_>) + Send + Sync>;

pub(crate) struct Fabric {
    pub(crate) plan: Arc<Plan>,
    pub(crate) factories: Factories,
    pub(crate) clock: Clock,
    /// Is shown every emit.
    pub(crate) observer: Option<Observer>,
    /// Carries the lanes to tasks that are not in this worker.
    pub(crate) link: OnceLock<Arc<Link>>,
    pub(crate) events: Mailbox<Event>,
    /// By task id.
    ports: Vec<Option<Port>>,
    cycles: Mutex<Vec<LaneGauge>>,
    is_halted: AtomicBool,
}

/// Messages for one thread, which costs it one load to find empty.
pub(crate) struct Mailbox<T> {
    messages: Mutex<Vec<T>>,
    has_messages: AtomicBool,
    pub(crate) doorbell: Arc<Doorbell>,
}

impl<T> Mailbox<T> {
    pub(crate) fn new(doorbell: Arc<Doorbell>) -> Self {
        Self { messages: Mutex::default(), has_messages: AtomicBool::new(false), doorbell }
    }

    pub(crate) fn send(&self, message: T) {
        self.messages.lock().push(message);
        self.has_messages.store(true, Release);
        self.doorbell.ring();
    }

    pub(crate) fn take(&self) -> Vec<T> {
        if !self.has_messages.load(Relaxed) || !self.has_messages.swap(false, AcqRel) {
            return Vec::new();
        }
        std::mem::take(&mut self.messages.lock())
    }
}

/// What reaches a task beside its tuples and acks.
pub(crate) enum Mail {
    Rows(RowReader),
    Acks(AckReader),
    Command(Command),
}

/// The engine's side of one task.
pub(crate) struct Port {
    pub(crate) mail: Mailbox<Mail>,
    /// Wakes the task's executor.
    pub(crate) waker: Waker,
    pub(crate) timesheet: Mutex<Timesheet>,
    pub(crate) errors: Mutex<Errors>,
    /// A spout's open trees and waiting replays.
    pub(crate) unsettled: AtomicUsize,
    /// Whether a restart threw away what the component had in memory.
    pub(crate) has_lost_memory: AtomicBool,
}

impl Fabric {
    pub(crate) fn new(
        plan: Plan,
        factories: Factories,
        clock: Clock,
        observer: Option<Observer>,
    ) -> Arc<Self> {
        let mut ports = Vec::new();
        for tasks in plan.components.iter().flat_map(|component| component.executors()) {
            let doorbell = Arc::new(Doorbell::default());
            for index in tasks.iter().map(|task| task.index()) {
                ports.resize_with(ports.len().max(index + 1), || None);
                ports[index] = Some(Port {
                    mail: Mailbox::new(doorbell.clone()),
                    waker: doorbell.clone().into(),
                    timesheet: Mutex::default(),
                    errors: Mutex::default(),
                    unsettled: AtomicUsize::new(0),
                    has_lost_memory: AtomicBool::new(false),
                });
            }
        }
        Arc::new(Self {
            plan: Arc::new(plan),
            factories,
            clock,
            observer,
            link: OnceLock::new(),
            events: Mailbox::new(Arc::default()),
            ports,
            cycles: Mutex::default(),
            is_halted: AtomicBool::new(false),
        })
    }

    pub(crate) fn port(&self, task: TaskId) -> &Port {
        self.ports[task.index()].as_ref().expect("the task runs in this worker")
    }

    /// Opens a lane to a bolt's task in this worker.
    pub(crate) fn deliver_rows(&self, tasks: (TaskId, TaskId), seed: u64) -> RowWriter {
        let port = self.port(tasks.1);
        let (writer, reader) = row_lane(&self.plan, tasks, seed, port.waker.clone());
        port.mail.send(Mail::Rows(reader));
        writer
    }

    /// Opens a lane to a spout's task in this worker.
    pub(crate) fn deliver_acks(&self, spout: TaskId) -> AckWriter {
        let port = self.port(spout);
        let (writer, reader) = ack_lane(port.waker.clone());
        port.mail.send(Mail::Acks(reader));
        writer
    }

    /// Counts a lane that closes a cycle in [`Self::cycle_backlog_bytes`].
    pub(crate) fn watch_cycle(&self, lane: LaneGauge) {
        self.cycles.lock().push(lane);
    }

    /// What is waiting on the edges that close cycles. It is read from the lanes themselves, so no
    /// stale flag can keep spouts paused.
    pub(crate) fn cycle_backlog_bytes(&self) -> usize {
        self.cycles.lock().iter().map(LaneGauge::backlog_bytes).sum()
    }

    /// Whether cycles should get no new tuples for now.
    pub(crate) fn are_cycles_full(&self) -> bool {
        self.cycle_backlog_bytes() > self.plan.settings.cycle_pause_bytes
    }

    /// Makes every thread leave off after the call that it is in.
    pub(crate) fn halt(&self) {
        self.is_halted.store(true, Release);
        self.ports.iter().flatten().for_each(|port| port.mail.doorbell.ring());
    }

    pub(crate) fn is_halted(&self) -> bool {
        self.is_halted.load(Acquire)
    }
}
