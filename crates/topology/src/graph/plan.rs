//! What follows from a valid graph: task ids, executors, subscribers, order and cycles.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use super::{
    Component, Config, DEFAULT_STREAM, Graph, Grouping, InvalidTopology, Role, Settings, Severity,
    TaskId,
};

/// Storm's acker tasks take ids under this name. We have none, and leave those ids unused so that
/// every other task has the id that it has in Storm.
const ACKER: &str = "__acker";

/// A valid graph with its tasks laid out. Every worker derives the same plan.
#[derive(Debug)]
pub struct Plan {
    /// The topology's name.
    pub name: String,
    /// The topology's own settings.
    pub settings: Settings,
    /// The components, in the graph's order.
    pub components: Vec<ComponentPlan>,
    /// Indexes of `components`, each before those that it feeds, edges that close cycles aside.
    pub upstream_first: Vec<usize>,
    /// The index of each task's component, by task id.
    owners: Vec<Option<usize>>,
}

/// One component of a [`Plan`].
#[derive(Debug)]
pub struct ComponentPlan {
    /// What the graph says of it.
    pub spec: Component,
    /// The topology's config, overridden by the component's.
    pub config: Config,
    /// The engine's part of that config.
    pub settings: Settings,
    /// Its tasks, which have consecutive ids.
    pub tasks: Arc<[TaskId]>,
    /// Its streams, in the order in which they were declared.
    pub streams: Vec<Arc<Stream>>,
    /// For each edge from here that closes a cycle, that cycle's components, target first.
    cycles: Vec<Vec<usize>>,
}

/// A stream with its subscribers.
#[derive(Debug)]
pub struct Stream {
    /// The component that emits it.
    pub component: String,
    /// Its name.
    pub name: String,
    /// The names of its fields.
    pub fields: Vec<String>,
    /// The bolts that take it.
    pub subscribers: Vec<Subscriber>,
}

/// A bolt that takes a stream.
#[derive(Debug)]
pub struct Subscriber {
    /// The bolt's index in the plan.
    pub component: usize,
    /// How its tasks share the stream.
    pub grouping: Grouping,
}

impl fmt::Display for Stream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name.as_str() {
            DEFAULT_STREAM => write!(f, "`{}`", self.component),
            name => write!(f, "stream `{name}` of `{}`", self.component),
        }
    }
}

impl Graph {
    pub(super) fn task_count(&self, component: &Component) -> usize {
        let (settings, _) = Settings::read(&self.config.overridden_by(&component.config));
        let tasks = component.tasks.or(settings.tasks).unwrap_or(component.parallelism);
        tasks.min(settings.tasks_max.unwrap_or(usize::MAX))
    }

    /// Validates the graph and lays out its tasks.
    pub fn plan(&self) -> Result<Plan, InvalidTopology> {
        let problems = self.problems();
        if problems.iter().any(|problem| problem.severity == Severity::Error) {
            return Err(InvalidTopology(problems));
        }
        let (settings, _) = Settings::read(&self.config);
        let mut plan = Plan {
            name: self.name.clone(),
            owners: self.task_owners(settings.ackers),
            settings,
            components: self.component_plans(),
            upstream_first: Vec::new(),
        };
        let mut next = 0;
        for block in plan.owners.chunk_by(|a, b| a == b) {
            let ids = next..next + block.len();
            next = ids.end;
            if let Some(owner) = block[0] {
                plan.components[owner].tasks = ids.map(|id| TaskId(id as u16)).collect();
            }
        }
        plan.find_order_and_cycles();
        Ok(plan)
    }

    fn task_owners(&self, ackers: usize) -> Vec<Option<usize>> {
        let mut blocks = vec![(ACKER, None, ackers)];
        for (index, component) in self.components.iter().enumerate() {
            blocks.push((&component.name, Some(index), self.task_count(component)));
        }
        // Java orders strings by their UTF-16 units.
        blocks.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()));
        let owners = blocks.iter().flat_map(|&(_, owner, count)| std::iter::repeat_n(owner, count));
        std::iter::once(None).chain(owners).collect()
    }

    fn component_plans(&self) -> Vec<ComponentPlan> {
        let mut subscribers: HashMap<(&str, &str), Vec<Subscriber>> = HashMap::new();
        for (component, bolt) in self.components.iter().enumerate() {
            for input in &bolt.inputs {
                let list = subscribers.entry((&input.source.component, &input.source.stream));
                list.or_default().push(Subscriber { component, grouping: input.grouping.clone() });
            }
        }
        let plans = self.components.iter().map(|spec| {
            let streams = spec.streams.iter().map(|stream| {
                let key = (spec.name.as_str(), stream.name.as_str());
                Arc::new(Stream {
                    component: spec.name.clone(),
                    name: stream.name.clone(),
                    fields: stream.fields.clone(),
                    subscribers: subscribers.remove(&key).unwrap_or_default(),
                })
            });
            let config = self.config.overridden_by(&spec.config);
            ComponentPlan {
                streams: streams.collect(),
                spec: spec.clone(),
                settings: Settings::read(&config).0,
                config,
                tasks: Arc::default(),
                cycles: Vec::new(),
            }
        });
        plans.collect()
    }
}

impl Plan {
    /// The component of this name.
    pub fn component(&self, name: &str) -> Option<&ComponentPlan> {
        self.components.iter().find(|component| component.spec.name == name)
    }

    /// The index of the component that `task` belongs to, if there is such a task.
    pub fn index_of(&self, task: TaskId) -> Option<usize> {
        *self.owners.get(task.index())?
    }

    /// The component that `task` belongs to, if there is such a task.
    pub fn component_of(&self, task: TaskId) -> Option<&ComponentPlan> {
        Some(&self.components[self.index_of(task)?])
    }

    /// The cycle that the edge from `source` to `target` closes, as `a -> b -> a`.
    pub fn cycle_closed_by(&self, source: TaskId, target: TaskId) -> Option<String> {
        let target = self.index_of(target)?;
        let cycle = self.component_of(source)?.cycles.iter().find(|cycle| cycle[0] == target)?;
        let names = cycle.iter().chain([&target]).map(|&at| self.components[at].spec.name.as_str());
        Some(names.collect::<Vec<_>>().join(" -> "))
    }

    /// A depth-first search from the spouts. An edge back into the current path closes a cycle,
    /// and the reverse of the order in which components are left puts upstream first.
    fn find_order_and_cycles(&mut self) {
        let count = self.components.len();
        let mut targets: Vec<Vec<usize>> = self.components.iter().map(|c| c.targets()).collect();
        let mut starts: Vec<usize> = (0..count).collect();
        starts.sort_by_key(|&index| self.components[index].spec.role != Role::Spout);
        let mut seen = vec![false; count];
        let mut path = Vec::new();
        for start in starts {
            if !std::mem::replace(&mut seen[start], true) {
                path.push(start);
            }
            while let Some(&at) = path.last() {
                let Some(target) = targets[at].pop() else {
                    self.upstream_first.extend(path.pop());
                    continue;
                };
                if !std::mem::replace(&mut seen[target], true) {
                    path.push(target);
                } else if let Some(from) = path.iter().position(|&step| step == target) {
                    self.components[at].cycles.push(path[from..].to_vec());
                }
            }
        }
        self.upstream_first.reverse();
        self.upstream_first.sort_by_key(|&index| self.components[index].spec.role != Role::Spout);
    }
}

impl ComponentPlan {
    /// The tasks of each executor: contiguous ranges, the larger ones first.
    pub fn executors(&self) -> impl Iterator<Item = &[TaskId]> {
        let executors = self.spec.parallelism.min(self.tasks.len());
        let (size, larger) = (self.tasks.len() / executors, self.tasks.len() % executors);
        let (first, rest) = self.tasks.split_at(larger * (size + 1));
        first.chunks(size + 1).chain(rest.chunks(size))
    }

    /// The indexes of the bolts that take any of this component's streams.
    pub fn targets(&self) -> Vec<usize> {
        let subscribers = self.streams.iter().flat_map(|stream| &stream.subscribers);
        let mut targets: Vec<_> = subscribers.map(|subscriber| subscriber.component).collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }
}
