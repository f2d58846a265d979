//! Declares a topology in Rust.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value as Json;

use crate::graph::{Component, Graph, Input, InvalidTopology, OutputStream, keys};
use crate::{
    Bolt, CustomGrouping, DEFAULT_STREAM, Factories, Factory, Grouping, Spout, StreamId, Topology,
};

/// Declares a topology's components and how they are joined.
pub struct TopologyBuilder(Topology);

/// Sets up the component that was just added.
pub struct ComponentBuilder<'a, Role> {
    component: &'a mut Component,
    factories: &'a mut Factories,
    role: PhantomData<Role>,
}

/// Sets up the spout that was just added.
pub type SpoutBuilder<'a> = ComponentBuilder<'a, role::Spout>;

/// Sets up the bolt that was just added.
pub type BoltBuilder<'a> = ComponentBuilder<'a, role::Bolt>;

mod role {
    pub struct Spout;
    pub struct Bolt;
}

impl TopologyBuilder {
    /// Starts an empty topology.
    pub fn new(name: impl Into<String>) -> Self {
        let graph = Graph { name: name.into(), ..Graph::default() };
        Self(Topology { graph, factories: Factories::default() })
    }

    /// Sets a key for every component.
    pub fn config(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        self.0.graph.config.set(key, value);
        self
    }

    /// Adds a spout. `make` is called for each task on that task's thread, and after a restart.
    pub fn spout<S: Spout + 'static>(
        &mut self,
        name: &str,
        make: impl Fn() -> S + Send + Sync + 'static,
    ) -> SpoutBuilder<'_> {
        S::declare(self.add(name, Factory::spout(move |_| Ok(make()))))
    }

    /// Adds a bolt. `make` is called for each task on that task's thread, and after a restart.
    pub fn bolt<B: Bolt + 'static>(
        &mut self,
        name: &str,
        make: impl Fn() -> B + Send + Sync + 'static,
    ) -> BoltBuilder<'_> {
        B::declare(self.add(name, Factory::bolt(move |_| Ok(make()))))
    }

    fn add<Role>(&mut self, name: &str, factory: Factory) -> ComponentBuilder<'_, Role> {
        let Topology { graph, factories } = &mut self.0;
        let component = graph.components.push_mut(Component::new(name, factory.role(), name));
        factories.components.insert(name.into(), factory);
        ComponentBuilder { component, factories, role: PhantomData }
    }

    /// The topology, or all its mistakes.
    pub fn build(self) -> Result<Topology, InvalidTopology> {
        self.0.graph.plan()?;
        Ok(self.0)
    }
}

impl<Role> ComponentBuilder<'_, Role> {
    /// Runs it on this many executors, which are threads. The default is one.
    pub fn parallelism(self, executors: usize) -> Self {
        self.component.parallelism = executors;
        self
    }

    /// Spreads this many instances over its executors. The default is one for each.
    pub fn tasks(self, tasks: usize) -> Self {
        self.component.tasks = Some(tasks);
        self
    }

    /// Sets a key for this component alone.
    pub fn config(self, key: &str, value: impl Into<Json>) -> Self {
        self.component.config.set(key, value);
        self
    }

    /// Declares the fields of its default stream.
    pub fn output(self, fields: impl IntoIterator<Item: Into<String>>) -> Self {
        self.stream(DEFAULT_STREAM, fields)
    }

    /// Declares a named stream and its fields.
    pub fn stream(self, name: &str, fields: impl IntoIterator<Item: Into<String>>) -> Self {
        self.component.streams.push(OutputStream::new(name, fields));
        self
    }
}

fn names(fields: impl IntoIterator<Item: Into<String>>) -> Vec<String> {
    fields.into_iter().map(Into::into).collect()
}

/// A `source` is a component's name for its default stream, or `(component, stream)`.
impl BoltBuilder<'_> {
    /// Calls [`Bolt::tick`] once a `period`.
    pub fn tick_every(self, period: Duration) -> Self {
        self.config(keys::TICK, period.as_secs_f64())
    }

    /// Subscribes to `source` with any grouping.
    pub fn input(self, source: impl Into<StreamId>, grouping: Grouping) -> Self {
        self.component.inputs.push(Input { source: source.into(), grouping });
        self
    }

    /// Subscribes with [`Grouping::Shuffle`].
    pub fn shuffle(self, source: impl Into<StreamId>) -> Self {
        self.input(source, Grouping::Shuffle)
    }

    /// Subscribes with [`Grouping::LocalOrShuffle`].
    pub fn local_or_shuffle(self, source: impl Into<StreamId>) -> Self {
        self.input(source, Grouping::LocalOrShuffle)
    }

    /// Subscribes with [`Grouping::None`].
    pub fn none(self, source: impl Into<StreamId>) -> Self {
        self.input(source, Grouping::None)
    }

    /// Subscribes with [`Grouping::Fields`].
    pub fn fields(
        self,
        source: impl Into<StreamId>,
        fields: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.input(source, Grouping::Fields(names(fields)))
    }

    /// Subscribes with [`Grouping::PartialKey`].
    pub fn partial_key(
        self,
        source: impl Into<StreamId>,
        fields: impl IntoIterator<Item: Into<String>>,
    ) -> Self {
        self.input(source, Grouping::PartialKey(names(fields)))
    }

    /// Subscribes with [`Grouping::Global`].
    pub fn global(self, source: impl Into<StreamId>) -> Self {
        self.input(source, Grouping::Global)
    }

    /// Subscribes with [`Grouping::All`].
    pub fn all(self, source: impl Into<StreamId>) -> Self {
        self.input(source, Grouping::All)
    }

    /// Subscribes with [`Grouping::Direct`].
    pub fn direct(self, source: impl Into<StreamId>) -> Self {
        self.input(source, Grouping::Direct)
    }

    /// Subscribes with a grouping of your own. Each emitting task gets a clone of it.
    pub fn custom(
        self,
        source: impl Into<StreamId>,
        grouping: impl CustomGrouping + Clone + Sync + 'static,
    ) -> Self {
        let name = format!("{}/{}", self.component.name, self.component.inputs.len());
        self.factories.groupings.insert(name.clone(), Arc::new(move || Box::new(grouping.clone())));
        self.input(source, Grouping::Custom(name))
    }
}
