//! A graph together with the code that it names.

use std::collections::HashMap;
use std::sync::Arc;

use crate::graph::{Graph, Grouping, InvalidTopology, Part, Plan, Problem, Role, Severity};
use crate::runtime::{BoltDriver, Driver, SpoutDriver, Task};
use crate::{Bolt, Context, CustomGrouping, Result, Spout};

type Make<Input, Output> = Arc<dyn Fn(&Input) -> Output + Send + Sync>;

/// Makes a component's instances: one for each task, on that task's thread, and another after each
/// restart.
#[derive(Clone)]
pub enum Factory {
    /// Makes the driver that makes and calls a spout.
    Spout(Make<Arc<Task>, Box<dyn SpoutDriver>>),
    /// Makes a bolt.
    Bolt(Make<Context, Result<Box<dyn BoltDriver>>>),
}

impl Factory {
    /// A factory of spouts.
    pub fn spout<S: Spout + 'static>(
        make: impl Fn(&Context) -> Result<S> + Send + Sync + 'static,
    ) -> Self {
        let make = Arc::new(make);
        Self::Spout(Arc::new(move |task| Box::new(Driver::new(make.clone(), task))))
    }

    /// A factory of bolts.
    pub fn bolt<B: Bolt + 'static>(
        make: impl Fn(&Context) -> Result<B> + Send + Sync + 'static,
    ) -> Self {
        Self::Bolt(Arc::new(move |context| Ok(Box::new(make(context)?))))
    }

    /// What it makes.
    pub fn role(&self) -> Role {
        match self {
            Self::Spout(_) => Role::Spout,
            Self::Bolt(_) => Role::Bolt,
        }
    }
}

/// Code by the names that a graph knows it by.
#[derive(Clone, Default)]
pub struct Factories {
    /// By [`Component::factory`](crate::graph::Component::factory).
    pub components: HashMap<String, Factory>,
    /// By the name in [`Grouping::Custom`].
    pub groupings: HashMap<String, Arc<dyn Fn() -> Box<dyn CustomGrouping> + Send + Sync>>,
}

/// Everything that an engine needs to run a topology.
#[derive(Clone)]
pub struct Topology {
    /// Its shape and settings.
    pub graph: Graph,
    /// Its code.
    pub factories: Factories,
}

impl Topology {
    /// Validates the graph, checks that all the code it names is here, and lays out its tasks.
    pub fn plan(&self) -> Result<Plan, InvalidTopology> {
        let mut missing = Vec::new();
        for (index, component) in self.graph.components.iter().enumerate() {
            let mut lacks = |part, name: &str| {
                missing.push(Problem {
                    severity: Severity::Error,
                    component: Some(index),
                    part,
                    message: format!("{} `{}` needs `{name}`", component.role, component.name),
                    hint: "register a factory of that name".into(),
                });
            };
            let factory = self.factories.components.get(&component.factory);
            if factory.map(Factory::role) != Some(component.role) {
                lacks(Part::Whole, &component.factory);
            }
            for (at, input) in component.inputs.iter().enumerate() {
                if let Grouping::Custom(name) = &input.grouping
                    && !self.factories.groupings.contains_key(name)
                {
                    lacks(Part::Input(at), name);
                }
            }
        }
        if missing.is_empty() {
            return self.graph.plan();
        }
        Err(InvalidTopology([self.graph.problems(), missing].concat()))
    }
}
