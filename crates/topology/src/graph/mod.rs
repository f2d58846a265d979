//! A topology's shape as plain, serialisable data, with its validation and its task plan.

mod config;
mod plan;
mod problem;
mod validate;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use config::{Config, Settings, keys};
pub use plan::{ComponentPlan, Plan, Stream, Subscriber};
pub use problem::{InvalidTopology, Part, Problem, Severity, did_you_mean};
pub use validate::{FIELDS_MAX, TASKS_MAX};

/// The stream that is meant when none is named.
pub const DEFAULT_STREAM: &str = "default";

/// A task's number within its topology, as Storm assigns it: from 1, over components in the order
/// of their names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct TaskId(pub u16);

impl TaskId {
    /// The id as an index into a table of tasks.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Components and the streams between them. It holds no code, only the names of factories.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    /// The topology's name.
    pub name: String,
    /// Settings for every component.
    pub config: Config,
    /// Spouts and bolts, in the order in which they were declared.
    pub components: Vec<Component>,
}

/// Whether a component makes tuples or takes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A source of tuples.
    Spout,
    /// A step that takes tuples.
    Bolt,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Spout => "spout",
            Self::Bolt => "bolt",
        })
    }
}

/// A spout or a bolt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Component {
    /// Its name, unique in the graph.
    pub name: String,
    /// Spout or bolt.
    pub role: Role,
    /// The name of the [factory](crate::Factory) that makes its tasks.
    pub factory: String,
    /// What that factory is told.
    pub options: Config,
    /// The number of executors, which are threads.
    pub parallelism: usize,
    /// The number of tasks, which are instances; one for each executor if unset.
    pub tasks: Option<usize>,
    /// Settings that override the topology's.
    pub config: Config,
    /// The streams that it emits on.
    pub streams: Vec<OutputStream>,
    /// The streams that it subscribes to.
    pub inputs: Vec<Input>,
}

impl Component {
    /// A component with one task and no streams.
    pub fn new(name: impl Into<String>, role: Role, factory: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            role,
            factory: factory.into(),
            options: Config::default(),
            parallelism: 1,
            tasks: None,
            config: Config::default(),
            streams: Vec::new(),
            inputs: Vec::new(),
        }
    }

    /// The stream of this name that the component declares.
    pub fn stream(&self, name: &str) -> Option<&OutputStream> {
        self.streams.iter().find(|stream| stream.name == name)
    }
}

/// A stream that a component declares.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OutputStream {
    /// Its name, unique in the component.
    pub name: String,
    /// The names of its tuples' fields.
    pub fields: Vec<String>,
}

impl OutputStream {
    /// A stream with these fields.
    pub fn new(name: impl Into<String>, fields: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { name: name.into(), fields: fields.into_iter().map(Into::into).collect() }
    }
}

/// A stream of some component. `"words"` converts to that component's default stream, and
/// `("words", "errors")` to a named one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StreamId {
    /// The component that emits it.
    pub component: String,
    /// The stream's name.
    pub stream: String,
}

impl From<&str> for StreamId {
    fn from(component: &str) -> Self {
        (component, DEFAULT_STREAM).into()
    }
}

impl From<(&str, &str)> for StreamId {
    fn from((component, stream): (&str, &str)) -> Self {
        Self { component: component.into(), stream: stream.into() }
    }
}

/// A bolt's subscription to a stream.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The stream.
    pub source: StreamId,
    /// Which of the bolt's tasks get each tuple.
    pub grouping: Grouping,
}

/// How a stream's tuples are divided among a bolt's tasks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    /// Each task in turn, passing over those that have no room.
    Shuffle,
    /// As `Shuffle`, among the tasks of the same worker if it has any.
    LocalOrShuffle,
    /// Any task; the same as `Shuffle`.
    None,
    /// Tuples with equal values in these fields go to the same task.
    Fields(Vec<String>),
    /// As `Fields`, but each key is spread over two tasks, so that a hot key is shared.
    PartialKey(Vec<String>),
    /// Everything goes to the task with the lowest id.
    Global,
    /// Every task gets every tuple.
    All,
    /// The emitter names the task.
    Direct,
    /// The [custom grouping](crate::CustomGrouping) that is registered under this name chooses.
    Custom(String),
}

impl Grouping {
    /// The fields that make the key, if this groups by one.
    pub fn fields(&self) -> &[String] {
        match self {
            Self::Fields(fields) | Self::PartialKey(fields) => fields,
            _ => &[],
        }
    }
}
