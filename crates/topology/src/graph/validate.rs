//! Finds all of a graph's mistakes in one pass.

use std::collections::{HashMap, HashSet};

use super::problem::nearest;
use super::{
    Component, Config, Graph, Grouping, Input, Part, Problem, Role, Settings, Severity,
    did_you_mean, keys,
};

/// The most tasks that a topology may have.
pub const TASKS_MAX: usize = (1 << 15) - 1;

/// The most fields that a stream may have, and the most streams that a component may have.
pub const FIELDS_MAX: usize = 4096;

impl Graph {
    /// Every error and warning of this graph.
    pub fn problems(&self) -> Vec<Problem> {
        let by_name = self.components.iter().rev().map(|found| (found.name.as_str(), found));
        let mut check =
            Check { graph: self, by_name: by_name.collect(), component: None, found: Vec::new() };
        check.topology();
        for (index, component) in self.components.iter().enumerate() {
            check.component = Some(index);
            check.component(component);
        }
        check.found
    }
}

struct Check<'a> {
    graph: &'a Graph,
    by_name: HashMap<&'a str, &'a Component>,
    component: Option<usize>,
    found: Vec<Problem>,
}

impl Check<'_> {
    fn add(&mut self, severity: Severity, part: Part, fault: &str, hint: &str) {
        let subject = match self.component.map(|index| &self.graph.components[index]) {
            Some(component) => format!("{} `{}`", component.role, component.name),
            None => "the topology".into(),
        };
        let (component, message) = (self.component, format!("{subject} {fault}"));
        self.found.push(Problem { severity, component, part, message, hint: hint.into() });
    }

    fn error(&mut self, part: Part, fault: &str, hint: &str) {
        self.add(Severity::Error, part, fault, hint);
    }

    fn topology(&mut self) {
        let graph = self.graph;
        let reserved = |letter: char| "/.:\\".contains(letter) || letter.is_control();
        if graph.name.trim().is_empty() || graph.name.contains(reserved) {
            let hint = "a name is not empty, and has none of / . : \\";
            self.error(Part::Name, &format!("cannot be named {:?}", graph.name), hint);
        }
        if !graph.components.iter().any(|component| component.role == Role::Spout) {
            self.error(Part::Whole, "has no spout", "add one, as the source of its tuples");
        }
        self.config(&graph.config);
        let tasks = graph.components.iter().map(|component| graph.task_count(component));
        let tasks = tasks.fold(Settings::read(&graph.config).0.ackers, usize::saturating_add);
        if tasks > TASKS_MAX {
            let hint = format!("the limit is {TASKS_MAX}");
            self.error(Part::Whole, &format!("has {tasks} tasks"), &hint);
        }
    }

    fn config(&mut self, config: &Config) {
        for (key, expected) in Settings::read(config).1 {
            let fault = format!("sets `{key}` to {}", config.0[key]);
            self.error(Part::Config(key.into()), &fault, &format!("it must be {expected}"));
        }
        // Topologies carry keys of their own, so only a near miss of a known key is suspect.
        for key in config.0.keys().filter(|key| !keys::ALL.contains(&key.as_str())) {
            let in_full = format!("topology.{key}");
            let known = nearest(key, keys::ALL, (key.len() / 5).min(5))
                .or_else(|| nearest(&in_full, keys::ALL, 0).filter(|_| key.contains('.')));
            if let Some(known) = known {
                let fault = format!("sets `{key}`, which has no effect");
                let hint = format!("did you mean `{known}`?");
                self.add(Severity::Warning, Part::Config(key.clone()), &fault, &hint);
            }
        }
    }

    fn component(&mut self, component: &Component) {
        if !is_user_name(&component.name) {
            self.error(Part::Name, "has a name that is not allowed", NAME_RULE);
        }
        if !std::ptr::eq(self.by_name[component.name.as_str()], component) {
            self.error(Part::Name, "has the name of an earlier component", "rename one of them");
        }
        if component.parallelism == 0 {
            self.error(Part::Parallelism, "has a parallelism of 0", "it must be at least 1");
        }
        if component.tasks == Some(0) {
            self.error(Part::Tasks, "has 0 tasks", "it must have at least 1");
        }
        self.config(&component.config);
        self.streams(component);
        match component.role {
            Role::Spout if !component.inputs.is_empty() => {
                self.error(Part::Input(0), "subscribes to a stream", "only a bolt has inputs");
            }
            Role::Bolt if component.inputs.is_empty() => {
                let hint = "it gets no tuples until it has a grouping";
                self.add(Severity::Warning, Part::Whole, "subscribes to nothing", hint);
            }
            _ => self.inputs(component),
        }
    }

    fn streams(&mut self, component: &Component) {
        let limit = format!("the limit is {FIELDS_MAX}");
        if component.streams.len() > FIELDS_MAX {
            self.error(Part::Whole, "declares too many streams", &limit);
        }
        let mut names = HashSet::new();
        for (index, stream) in component.streams.iter().enumerate() {
            let mut error = |fault: &str, hint: &str| {
                let fault = format!("declares the stream `{}`{fault}", stream.name);
                self.error(Part::Stream(index), &fault, hint);
            };
            if !is_user_name(&stream.name) {
                error(", whose name is not allowed", NAME_RULE);
            }
            if !names.insert(&stream.name) {
                error(" twice", "remove one");
            }
            if stream.fields.len() > FIELDS_MAX {
                error(" with too many fields", &limit);
            }
            let mut fields = HashSet::new();
            for field in stream.fields.iter().filter(|&field| !fields.insert(field)) {
                error(&format!(" with the field `{field}` twice"), "rename one");
            }
        }
    }

    fn inputs(&mut self, component: &Component) {
        let mut sources = HashSet::new();
        for (index, input) in component.inputs.iter().enumerate() {
            let mut mistakes = self.input(input);
            if !sources.insert(&input.source) {
                let fault = format!("subscribes to a stream of `{}` twice", input.source.component);
                mistakes.push((fault, "keep one of the groupings".into()));
            }
            for (fault, hint) in mistakes {
                self.error(Part::Input(index), &fault, &hint);
            }
        }
    }

    /// Each fault of a subscription, with its hint.
    fn input(&self, input: &Input) -> Vec<(String, String)> {
        let (name, stream) = (&input.source.component, &input.source.stream);
        let Some(source) = self.by_name.get(name.as_str()) else {
            let known: Vec<_> = self.graph.components.iter().map(|found| &found.name).collect();
            let hint = did_you_mean(name, "the components are", &known);
            return vec![(format!("subscribes to `{name}`, which does not exist"), hint)];
        };
        let Some(declared) = source.stream(stream) else {
            let known: Vec<_> = source.streams.iter().map(|found| &found.name).collect();
            let fault = format!("subscribes to the stream `{stream}`, which `{name}` lacks");
            return vec![(fault, did_you_mean(stream, "the streams that it declares are", &known))];
        };
        let unknown = input.grouping.fields().iter().filter(|key| !declared.fields.contains(key));
        let mut mistakes: Vec<_> = unknown
            .map(|field| {
                let fault = format!("groups by the field `{field}`, which `{name}` does not emit");
                (fault, did_you_mean(field, "its fields are", &declared.fields))
            })
            .collect();
        let mut all = self.graph.components.iter().flat_map(|bolt| &bolt.inputs);
        if input.grouping == Grouping::Direct
            && all.any(|other| other.source == input.source && other.grouping != Grouping::Direct)
        {
            let fault =
                format!("takes the stream `{stream}` of `{name}` directly, and others don't");
            mistakes.push((fault, "give the direct subscribers a stream of their own".into()));
        }
        mistakes
    }
}

const NAME_RULE: &str = "a name is not empty, has no control characters and does not start with __";

fn is_user_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with("__") && !name.contains(char::is_control)
}
