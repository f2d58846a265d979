//! Tests a topology on the calling thread, on a clock that the test advances.
//!
//! It is the real engine, with its executors taking turns. Nothing sleeps, and each call returns
//! once there is nothing left to do at the current time.
//!
//! ```
//! use rainband_engine::testing::{TestKit, tuples};
//! use rainband_topology::{TopologyBuilder, bolt_fn, spout_iter};
//!
//! let mut builder = TopologyBuilder::new("shout");
//! builder.spout("names", || spout_iter([["ada"]])).output(["name"]);
//! builder
//!     .bolt("shout", || bolt_fn(|input, out| out.emit([input.str(0)?.to_uppercase()])))
//!     .shuffle("names")
//!     .output(["name"]);
//!
//! let mut kit = TestKit::new(builder.build()?);
//! kit.feed("names", [["grace"], ["edsger"]]);
//! assert_eq!(kit.emitted("shout"), tuples([["GRACE"], ["EDSGER"]]));
//! assert_eq!(kit.acked("names").len(), 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod feeder;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use rainband_topology::graph::Role;
use rainband_topology::{Factory, StreamId, Topology, Tuple, Value, Values};

pub use self::feeder::Failed;
use self::feeder::{Feed, Feeder, Feeds};
use crate::clock::Clock;
use crate::drain::Event;
use crate::executor::Executor;
use crate::fabric::Fabric;
use crate::monitor::{Monitor, Tasks};
use crate::{Ending, Report, Snapshot, panics};

/// A topology that emits more than this within one call is taken to be endless.
const EMITS_PER_CALL_MAX: usize = 2_000_000;

/// How much simulated time [`TestKit::finish`] gives a drain.
const DRAIN_MAX: Duration = Duration::from_secs(3600);

/// Tuples in the form that [`TestKit`] returns them, to compare with.
///
/// # Panics
///
/// If a value cannot be sent.
pub fn tuples(tuples: impl IntoIterator<Item: Values>) -> Vec<Vec<Value>> {
    let owned = tuples.into_iter().map(|tuple| tuple.with_values(<[Value]>::to_vec));
    owned.collect::<Result<_, _>>().expect("every value can be sent")
}

#[derive(Default)]
struct Captured {
    by_stream: HashMap<StreamId, Vec<Vec<Value>>>,
    since_call: usize,
}

/// A topology under test. Components' errors are printed, and kept in the [snapshot](Self::snapshot).
///
/// Every method panics on a mistake of the test's, such as an unknown component.
pub struct TestKit {
    tasks: Tasks,
    monitor: Monitor,
    executors: Vec<Executor>,
    feeds: Feeds,
    captured: Arc<Mutex<Captured>>,
    ending: Option<Ending>,
}

impl TestKit {
    /// Starts `topology` with each spout replaced by one that emits what it is [fed](Self::feed),
    /// tracked, and replays nothing.
    #[track_caller]
    pub fn new(mut topology: Topology) -> Self {
        let mut feeds = Feeds::new();
        for spout in topology.graph.components.iter_mut().filter(|found| found.role == Role::Spout)
        {
            let feed = feeds.entry(spout.name.clone()).or_default().clone();
            spout.factory = format!("__feeder/{}", spout.name);
            let factory = Factory::spout(move |_| Ok(Feeder(feed.clone())));
            topology.factories.components.insert(spout.factory.clone(), factory);
        }
        Self::start(topology, feeds)
    }

    /// Starts `topology` with its own spouts. Each must end or be idle at times, since the clock
    /// stands still while any has more.
    #[track_caller]
    pub fn with_spouts(topology: Topology) -> Self {
        Self::start(topology, Feeds::new())
    }

    #[track_caller]
    fn start(topology: Topology, feeds: Feeds) -> Self {
        let plan = topology.plan().unwrap_or_else(|invalid| panic!("{invalid}"));
        panics::install_hook();
        let captured = Arc::new(Mutex::new(Captured::default()));
        let observer = Arc::new({
            let captured = captured.clone();
            move |tuple: Tuple<'_>| {
                let captured = &mut *captured.lock();
                let stream = (tuple.source_component(), tuple.stream()).into();
                captured.by_stream.entry(stream).or_default().push(tuple.values().to_vec());
                captured.since_call += 1;
            }
        });
        let clock = Clock::Simulated(0.into());
        let tasks = Tasks::new(Fabric::new(plan, topology.factories, clock, Some(observer)));
        let executors = tasks.fabric.plan.components.iter().flat_map(|found| found.executors());
        let executors = executors.map(|ids| Executor::new(&tasks, ids)).collect();
        let monitor = Monitor::new(tasks.clone());
        let mut kit = Self { tasks, monitor, executors, feeds, captured, ending: None };
        kit.advance(Duration::ZERO);
        kit
    }

    /// Has a spout emit `input` on a stream, and runs the topology.
    #[track_caller]
    pub fn feed(&mut self, stream: impl Into<StreamId>, input: impl IntoIterator<Item: Values>) {
        let StreamId { component, stream } = stream.into();
        let waiting = tuples(input).into_iter().map(|values| (stream.clone(), values));
        self.fed(&component).lock().waiting.extend(waiting);
        self.wake(&component);
        self.advance(Duration::ZERO);
    }

    /// Moves the clock forward, running each tick, timeout and replay at its time.
    pub fn advance(&mut self, time: Duration) {
        let end = self.now() + time;
        self.captured.lock().since_call = 0;
        while let Some(next) = self.settle().filter(|_| self.now() < end) {
            self.tasks.fabric.clock.advance_to(next.min(end));
            if next >= end {
                self.monitor.watch();
            }
        }
    }

    /// Pauses the spouts, or lets them go on.
    pub fn set_active(&mut self, is_active: bool) {
        self.tasks.fabric.events.send(Event::SetActive(is_active));
        self.advance(Duration::ZERO);
    }

    /// Ends the input of the spouts that are fed, and runs until the topology has drained and
    /// finished, moving the clock as needed. A topology that runs on for an hour is stopped.
    pub fn finish(&mut self) -> Report {
        for (spout, feed) in &self.feeds {
            feed.lock().has_ended = true;
            self.wake(spout);
        }
        self.advance(DRAIN_MAX);
        self.stop()
    }

    /// As [`Self::finish`], for spouts that never end: pauses them, and drains.
    pub fn stop(&mut self) -> Report {
        self.tasks.fabric.events.send(Event::Stop(DRAIN_MAX));
        self.advance(DRAIN_MAX);
        self.executors.drain(..).for_each(Executor::close);
        let report = self.monitor.report(self.ending.take().expect("a stop ends at its limit"));
        self.ending = Some(report.ending.clone());
        report
    }

    /// Takes the tuples that were emitted on a stream since this was last called for it, whether or
    /// not anything subscribes.
    #[track_caller]
    pub fn emitted(&mut self, stream: impl Into<StreamId>) -> Vec<Vec<Value>> {
        let id = stream.into();
        let component = self.tasks.fabric.plan.component(&id.component);
        let declared = component.and_then(|component| component.spec.stream(&id.stream));
        assert!(declared.is_some(), "`{}` declares no stream `{}`", id.component, id.stream);
        self.captured.lock().by_stream.remove(&id).unwrap_or_default()
    }

    /// Takes the fed tuples of a spout whose trees have completed since this was last called.
    #[track_caller]
    pub fn acked(&mut self, spout: &str) -> Vec<Vec<Value>> {
        std::mem::take(&mut self.fed(spout).lock().acked)
    }

    /// Takes the fed tuples of a spout whose trees have failed since this was last called.
    #[track_caller]
    pub fn failed(&mut self, spout: &str) -> Vec<Failed> {
        std::mem::take(&mut self.fed(spout).lock().failed)
    }

    /// The time on the test's clock.
    pub fn now(&self) -> Duration {
        self.tasks.fabric.clock.now()
    }

    /// What every task has done so far.
    pub fn snapshot(&self) -> Snapshot {
        self.tasks.snapshot()
    }

    #[track_caller]
    fn fed(&self, spout: &str) -> &Mutex<Feed> {
        self.feeds.get(spout).unwrap_or_else(|| panic!("`{spout}` is not a spout that is fed"))
    }

    fn wake(&self, spout: &str) {
        for &id in self.tasks.fabric.plan.component(spout).iter().flat_map(|spout| &*spout.tasks) {
            self.tasks.get(id).context().waker().wake();
        }
    }

    /// Runs until nothing is left to do now. Returns when something is next due, or `None` if the
    /// run has ended.
    fn settle(&mut self) -> Option<Duration> {
        while self.ending.is_none() {
            let mut until =
                self.monitor.step().map_err(|ending| self.ending = Some(ending)).ok()?;
            let mut is_busy = false;
            for executor in &mut self.executors {
                let pass = executor.pass();
                is_busy |= pass.has_read || pass.has_more;
                until = until.min(pass.until.unwrap_or(until));
            }
            let doorbells = self.executors.iter().map(|executor| &executor.doorbell);
            let doorbells = doorbells.chain([&self.tasks.fabric.events.doorbell]);
            if !doorbells.fold(is_busy, |is_busy, doorbell| doorbell.answer() | is_busy) {
                return Some(until);
            }
            assert!(
                self.captured.lock().since_call < EMITS_PER_CALL_MAX,
                "the topology emits without end; make its spouts end, or say when they are idle"
            );
        }
        None
    }
}
