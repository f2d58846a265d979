//! What outlives a task's restarts and is shared with other threads, and what it needs of its engine.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::task::Waker;
use std::time::Duration;

use parking_lot::Mutex;

use super::holds::Holds;
use super::stats::{Stats, add};
use super::throttle::Throttle;
use super::watch::Call;
use super::{AckWriter, Counts, Distribution, Metric, RowWriter};
use crate::component::UserMetrics;
use crate::graph::{ComponentPlan, Plan};
use crate::{Context, CustomGrouping, Error, Result, TaskId, Tuple};

/// Is shown every tuple that a task emits.
pub type Tap = Arc<dyn Fn(Tuple<'_>) + Send + Sync>;

/// What one task needs from the engine that runs it. Any thread may call it.
pub trait Host: Send + Sync {
    /// The time since the topology started.
    fn now(&self) -> Duration;

    /// As [`Self::now`], less the time that this task has waited for room. Timeouts run on this
    /// clock, so that a backlog further down never fails a tuple.
    fn unblocked_now(&self) -> Duration;

    /// Opens a new lane to the bolt's task `target`, wherever that runs.
    fn connect_rows(&self, target: TaskId) -> RowWriter;

    /// Opens a new lane to the spout's task `spout`, wherever that runs.
    fn connect_acks(&self, spout: TaskId) -> AckWriter;

    /// Whether `target` runs in this worker.
    fn is_local(&self, target: TaskId) -> bool;

    /// A new instance of the custom grouping that the graph names.
    fn custom_grouping(&self, name: &str) -> Box<dyn CustomGrouping>;

    /// What wants to see this task's emits, if anything does.
    fn tap(&self) -> Option<Tap>;

    /// Blocks the calling thread until `is_ready` returns true. That is asked again whenever the
    /// waker which it is given is woken. Fails if the topology has stopped.
    fn block_until(&self, is_ready: &mut dyn FnMut(&Waker) -> bool) -> Result;

    /// Stops the topology, and fails, if the cycle that the edge to `target` closes is too full.
    fn check_cycle(&self, target: TaskId) -> Result;

    /// Makes the task's executor look at it soon.
    fn wake(&self);

    /// Keeps and logs an error, with the tuple that caused it. A fatal one stops the topology.
    fn report(&self, error: &Error, tuple: Option<Tuple<'_>>);
}

/// One task of a running topology.
// It is written for each tuple, so it must share no cache line with another.
#[repr(align(128))]
pub struct Task {
    pub(crate) id: TaskId,
    pub(crate) plan: Arc<Plan>,
    pub(crate) host: Arc<dyn Host>,
    pub(crate) stats: Stats,
    pub(crate) holds: Mutex<Holds>,
    pub(crate) call: Call,
    pub(crate) emit_wakes: Throttle,
    pub(crate) ack_wakes: Throttle,
    pub(crate) metrics: UserMetrics,
    pub(crate) blocker: Mutex<Option<String>>,
    /// One more than the index of the latest input that was withheld.
    withheld_through: AtomicU64,
    interrupted: AtomicBool,
    woken: AtomicBool,
    closed: AtomicBool,
}

impl Task {
    /// Sets up the task `id` of `plan`.
    pub fn new(plan: Arc<Plan>, id: TaskId, host: Arc<dyn Host>) -> Arc<Self> {
        assert!(plan.index_of(id).is_some(), "task {id} is not in the plan");
        Arc::new(Self {
            id,
            plan,
            host,
            stats: Stats::default(),
            holds: Mutex::default(),
            call: Call::default(),
            emit_wakes: Throttle::default(),
            ack_wakes: Throttle::default(),
            metrics: UserMetrics::default(),
            blocker: Mutex::default(),
            withheld_through: AtomicU64::new(0),
            interrupted: AtomicBool::new(false),
            woken: AtomicBool::new(false),
            closed: AtomicBool::new(false),
        })
    }

    /// The task's id.
    pub fn id(&self) -> TaskId {
        self.id
    }

    /// The component that it is an instance of.
    pub fn component(&self) -> &ComponentPlan {
        self.plan.component_of(self.id).expect("the id was checked")
    }

    /// What its component sees of it.
    pub fn context(self: &Arc<Self>) -> Context {
        Context(self.clone())
    }

    /// Makes its current batch end after the tuple at hand.
    pub fn interrupt(&self) {
        self.interrupted.store(true, Relaxed);
    }

    /// Forgets earlier interrupts. The engine calls this before each batch.
    pub fn resume(&self) {
        self.interrupted.store(false, Relaxed);
    }

    /// Whether its current batch is to end.
    #[inline(always)]
    pub fn is_interrupted(&self) -> bool {
        self.interrupted.load(Relaxed)
    }

    pub(crate) fn wake(&self) {
        self.woken.store(true, Release);
        self.host.wake();
    }

    /// Whether its spout was woken since this was last asked.
    pub fn take_woken(&self) -> bool {
        self.woken.swap(false, AcqRel)
    }

    /// Ends its current batch, and makes its handles refuse further emits.
    pub fn close(&self) {
        self.closed.store(true, Release);
        self.interrupt();
    }

    pub(crate) fn check_open(&self) -> Result {
        match self.closed.load(Relaxed) {
            true => Err(Error::new("the topology has stopped")),
            false => Ok(()),
        }
    }

    /// Notes that the input with this index is not acked by the return of `execute`. Returns
    /// whether that is news, so that each input is counted once.
    pub(crate) fn withhold(&self, input: u64) -> bool {
        let is_news = self.withheld_through.fetch_max(input + 1, Relaxed) <= input;
        add(&self.stats.withheld, is_news.into());
        is_news
    }

    /// Counts an error and hands it to the host.
    pub fn report(&self, error: &Error, tuple: Option<Tuple<'_>>) {
        add(&self.stats.errors, 1);
        self.host.report(error, tuple);
    }

    /// Counts a restart.
    pub fn count_restart(&self) {
        add(&self.stats.restarts, 1);
    }

    /// Records that `tuples` calls of `execute` took `elapsed` together.
    pub fn record_execute(&self, elapsed: Duration, tuples: u64) {
        if let Some(nanos) = (elapsed.as_nanos() as u64).checked_div(tuples) {
            self.stats.latency.lock().record(nanos, tuples);
        }
    }

    /// Its counts so far.
    pub fn counts(&self) -> Counts {
        self.stats.counts()
    }

    /// In nanoseconds: for a spout the time until a tree completed, and for a bolt the time in
    /// `execute`, averaged over each batch.
    pub fn latency(&self) -> Distribution {
        self.stats.latency.lock().clone()
    }

    /// The metrics that its component registered.
    pub fn metrics(&self) -> BTreeMap<String, Metric> {
        self.metrics.read()
    }

    /// What its component says it cannot get past.
    pub fn blocker(&self) -> Option<String> {
        self.blocker.lock().clone()
    }
}
