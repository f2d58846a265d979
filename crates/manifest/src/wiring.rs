//! Builds components upstream first, since what a bolt emits can depend on what it takes.

use std::collections::HashMap;

use rainband_topology::Factories;
use rainband_topology::graph::{Component, Grouping, Input, OutputStream, did_you_mean};

use crate::component::Draft;
use crate::config::{PlacedConfig, Places};
use crate::yaml::{Item, Table};

/// What a built-in type sees of the component that it builds.
pub(crate) struct Site<'a, 'b> {
    pub(crate) options: Table<'a>,
    pub(crate) config: &'b mut PlacedConfig,
    /// The streams that it emits on.
    pub(crate) streams: Vec<OutputStream>,
    /// The source and fields of each stream that it takes, as far as they are known.
    inputs: Vec<(&'b str, &'b [String])>,
    /// The component as far as it has been read.
    component: &'b Component,
    /// Who uses each thing that only one component can.
    claims: &'b mut HashMap<&'static str, String>,
}

impl Site<'_, '_> {
    /// The name of a field that every input has.
    pub(crate) fn input_field(&self, item: &Item<'_>) -> Option<String> {
        let name = item.text()?.to_owned();
        match self.inputs.iter().find(|(_, fields)| !fields.contains(&name)) {
            Some((source, fields)) => {
                let hint = did_you_mean(&name, "its fields are", fields);
                item.error(&format!("is `{name}`, which `{source}` does not emit"), hint);
                None
            }
            None => Some(name),
        }
    }

    /// A list of the names of fields that every input has.
    pub(crate) fn input_fields(&self, list: &Item<'_>) -> Option<Vec<String>> {
        let checked: Vec<_> = list.list()?.iter().map(|item| self.input_field(item)).collect();
        checked.into_iter().collect()
    }

    /// The fields of its inputs, as the default of `option`.
    pub(crate) fn all_input_fields(&self, option: &str) -> Option<Vec<String>> {
        let (first, fields) = self.inputs.first()?;
        if let Some((other, _)) = self.inputs.iter().find(|(_, other)| other != fields) {
            let fault = format!("takes different fields from `{first}` and from `{other}`");
            self.options.owner.error(&fault, format!("name the fields in the option `{option}`"));
            return None;
        }
        Some(fields.to_vec())
    }

    /// Warns of a grouping that can send equal values of the fields `key` to different tasks.
    pub(crate) fn check_key(&self, key: &[String]) {
        let scatters = |input: &&Input| match &input.grouping {
            Grouping::Shuffle | Grouping::LocalOrShuffle | Grouping::None => true,
            Grouping::Fields(fields) => !fields.iter().all(|field| key.contains(field)),
            _ => false,
        };
        let Component { inputs, tasks, parallelism, .. } = self.component;
        if let (Some(input), 2..) = (inputs.iter().find(scatters), tasks.unwrap_or(*parallelism)) {
            let source = &input.source.component;
            let fault =
                format!("gets a key of `{source}` on several tasks, so each sees only a part");
            let hint = format!("use a `fields_grouping` on [{}]", key.join(", "));
            self.options.owner.warn(&fault, hint);
        }
    }

    /// Takes something that only one component can use.
    pub(crate) fn claim(&mut self, thing: &'static str) {
        let owner = &self.options.owner;
        if let Some(other) = self.claims.insert(thing, owner.name.clone()) {
            let hint = "keep one of them; any number of bolts can subscribe to it";
            owner.error(&format!("uses {thing}, as {other} does"), hint);
        }
    }
}

/// A component of a file, with what is needed to report the graph's problems with it.
pub(crate) struct Wired {
    pub(crate) component: Component,
    pub(crate) places: Places,
    pub(crate) has_broken_inputs: bool,
    /// Whether a mistake keeps us from knowing which streams it has.
    pub(crate) has_unknown_streams: bool,
}

/// Builds every draft, and returns them in their order with their code.
pub(crate) fn wire(drafts: Vec<Draft<'_>>) -> (Vec<Wired>, Factories) {
    let order = upstream_first(&drafts);
    let mut drafts: Vec<_> = drafts.into_iter().enumerate().collect();
    drafts.sort_by_key(|(index, _)| order[*index]);
    let mut wiring = Wiring::default();
    let mut wired: Vec<_> = drafts.into_iter().map(|(at, draft)| (at, wiring.add(draft))).collect();
    wired.sort_by_key(|(index, _)| *index);
    (wired.into_iter().map(|(_, wired)| wired).collect(), wiring.factories)
}

/// Each draft's turn. A draft comes after its sources, unless they lie on a cycle with it.
fn upstream_first(drafts: &[Draft<'_>]) -> Vec<usize> {
    let components = || drafts.iter().map(|draft| &draft.component);
    let by_name: HashMap<_, _> = components().map(|found| &found.name).zip(0..).collect();
    let sources = components().map(|found| found.inputs.iter().map(|it| &it.source.component));
    let mut sources: Vec<_> =
        sources.map(|names| names.filter_map(|name| by_name.get(name).copied())).collect();
    let (mut turns, mut is_seen) = (vec![0; drafts.len()], vec![false; drafts.len()]);
    let (mut path, mut turn) = (Vec::<usize>::new(), 0);
    for start in 0..drafts.len() {
        let mut first_visit = |index: &usize| !std::mem::replace(&mut is_seen[*index], true);
        path.extend(Some(start).filter(&mut first_visit));
        while let Some(&at) = path.last() {
            if let Some(source) = sources[at].find(&mut first_visit) {
                path.push(source);
            } else {
                (turns[at], turn) = (turn, turn + 1);
                path.pop();
            }
        }
    }
    turns
}

#[derive(Default)]
struct Wiring {
    streams: HashMap<String, Vec<OutputStream>>,
    claims: HashMap<&'static str, String>,
    factories: Factories,
}

impl Wiring {
    fn add(&mut self, draft: Draft<'_>) -> Wired {
        let Draft { mut component, mut placed, mut table, build, has_broken_inputs } = draft;
        let entries = table.get("options").map_or(Some(&[][..]), |options| options.entries());
        let mut factory = None;
        if let (Some(build), Some(entries)) = (build, entries) {
            let inputs = component.inputs.iter().filter_map(|input| {
                let (source, stream) = (&input.source.component, &input.source.stream);
                let stream =
                    self.streams.get(source)?.iter().find(|found| found.name == *stream)?;
                Some((source.as_str(), &stream.fields[..]))
            });
            let mut site = Site {
                options: Table::new(table.owner.clone(), entries, "option"),
                config: &mut placed,
                streams: Vec::new(),
                inputs: inputs.collect(),
                component: &component,
                claims: &mut self.claims,
            };
            factory = build(&mut site);
            let options = site.options.finish();
            component.streams = site.streams;
            table.refuse(&options, "is an option", "move it under `options`");
        }
        table.finish();
        let has_unknown_streams = factory.is_none() && component.streams.is_empty();
        self.factories.components.extend(factory.map(|found| (component.factory.clone(), found)));
        self.streams.entry(component.name.clone()).or_insert_with(|| component.streams.clone());
        component.config = placed.config;
        Wired { component, places: placed.places, has_broken_inputs, has_unknown_streams }
    }
}
