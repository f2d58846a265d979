//! What a task knows about itself and its topology.

use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use crate::graph::Plan;
use crate::runtime::Task;
use crate::{Config, Counter, Gauge, Histogram, TaskId};

/// A task's view of itself and its topology. It is cheap to clone, and any thread may use it.
#[derive(Clone)]
pub struct Context(pub(crate) Arc<Task>);

impl Context {
    /// The name of this task's component.
    pub fn component(&self) -> &str {
        &self.0.component().spec.name
    }

    /// This task's id.
    pub fn task(&self) -> TaskId {
        self.0.id
    }

    /// This task's place among its component's tasks, from 0.
    pub fn task_index(&self) -> usize {
        usize::from(self.0.id.0 - self.0.component().tasks[0].0)
    }

    /// The number of its component's tasks.
    pub fn task_count(&self) -> usize {
        self.0.component().tasks.len()
    }

    /// The tasks of any component, in order; none if there is no such component.
    pub fn tasks_of(&self, component: &str) -> &[TaskId] {
        self.0.plan.component(component).map_or(&[], |component| &*component.tasks)
    }

    /// Whether any bolt takes this component's `stream`.
    pub fn has_subscribers(&self, stream: &str) -> bool {
        let mut streams = self.0.component().streams.iter();
        streams.any(|found| found.name == stream && !found.subscribers.is_empty())
    }

    /// The topology's settings, overridden by the component's.
    pub fn config(&self) -> &Config {
        &self.0.component().config
    }

    /// The whole topology: its name, components, tasks and streams.
    pub fn plan(&self) -> &Plan {
        &self.0.plan
    }

    /// The time since the topology started. Under the test kit it is the test's clock.
    pub fn now(&self) -> Duration {
        self.0.host.now()
    }

    /// Something to wake this task's spout with from any thread, so that it is asked for tuples
    /// at once.
    pub fn waker(&self) -> Waker {
        struct Spout(Arc<Task>);

        impl Wake for Spout {
            fn wake(self: Arc<Self>) {
                self.0.wake();
            }
        }

        Arc::new(Spout(self.0.clone())).into()
    }

    /// Shows an input that this task cannot get past, or with `None` that there no longer is one.
    /// A run that ends with a blocker has failed.
    pub fn set_blocker(&self, blocker: Option<String>) {
        *self.0.blocker.lock() = blocker;
    }

    /// This task's counter of this name, which starts at zero and outlives restarts.
    pub fn counter(&self, name: &str) -> Counter {
        self.0.metrics.counters.lock().entry(name.into()).or_default().clone()
    }

    /// This task's gauge of this name.
    pub fn gauge(&self, name: &str) -> Gauge {
        self.0.metrics.gauges.lock().entry(name.into()).or_default().clone()
    }

    /// This task's histogram of this name.
    pub fn histogram(&self, name: &str) -> Histogram {
        self.0.metrics.histograms.lock().entry(name.into()).or_default().clone()
    }
}
