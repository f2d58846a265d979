//! A whole topology file.

use rainband_topology::graph::{Component, Graph, Part, Problem, Severity, keys};
use rainband_topology::{Factories, Topology};

use crate::Diagnostic;
use crate::component::Draft;
use crate::config::{PlacedConfig, Places};
use crate::wiring::{Wired, wire};
use crate::yaml::Item;

/// pyleus's top-level keys that stand for a setting of Storm's.
const SHORTHANDS: [(&str, &str); 10] = [
    ("workers", keys::WORKERS),
    ("ackers", keys::ACKERS),
    ("max_spout_pending", keys::MAX_SPOUT_PENDING),
    ("message_timeout_secs", keys::MESSAGE_TIMEOUT),
    ("topology_debug", keys::DEBUG),
    ("max_shellbolt_pending", "topology.shellbolt.max.pending"),
    ("sleep_spout_wait_strategy_time_ms", "topology.sleep.spout.wait.strategy.time.ms"),
    ("executor_receive_buffer_size", "topology.executor.receive.buffer.size"),
    ("executor_send_buffer_size", "topology.executor.send.buffer.size"),
    ("transfer_buffer_size", "topology.transfer.buffer.size"),
];

/// pyleus's top-level keys that only concern Python components or a JVM.
const FOREIGN_KEYS: [&str; 4] =
    ["logging_config", "requirements_filename", "python_interpreter", "worker_childopts_xmx"];

/// What a file declares, as far as its mistakes let it be read.
pub(crate) struct Document {
    name: String,
    placed: PlacedConfig,
    components: Vec<Wired>,
    factories: Factories,
    /// Whether some entries of `topology` could not be read at all.
    is_partial: bool,
}

impl Document {
    pub(crate) fn read(root: &Item<'_>) -> Option<Self> {
        let mut table = root.table()?;
        let flux_hint = "list spouts and bolts under `topology`";
        if table.refuse(&["spouts"], "makes it a Flux file, which is not supported yet", flux_hint)
        {
            return None;
        }
        let (name, list) = (table.require("name"), table.require("topology"));
        let mut placed = PlacedConfig::of(&mut table, &SHORTHANDS);
        table.get("serializer").and_then(|item| item.choice(&["json", "msgpack"], &[]));
        for key in FOREIGN_KEYS {
            table.get(key);
        }
        table.refuse(&["guarantee"], "is not supported yet", "delivery is at least once");
        table.excuse(|key| key.starts_with("x-"));
        table.finish();

        for (part, item) in [(Part::Name, &name), (Part::Whole, &list)] {
            placed.places.extend(item.as_ref().map(|item| (part, item.place().clone())));
        }
        let items = list.and_then(|list| list.named("`topology`").list());
        let drafts = items.iter().flatten().zip(0..).filter_map(|(item, at)| Draft::read(item, at));
        let (components, factories) = wire(drafts.collect());
        Some(Self {
            name: name.and_then(|item| item.text()).unwrap_or("unnamed").into(),
            is_partial: items.is_none_or(|items| items.len() > components.len()),
            placed,
            components,
            factories,
        })
    }

    pub(crate) fn topology(&self) -> Topology {
        let components = self.components.iter().map(|wired| wired.component.clone()).collect();
        let graph =
            Graph { name: self.name.clone(), config: self.placed.config.clone(), components };
        Topology { graph, factories: self.factories.clone() }
    }

    /// The places of whatever `problem` is about.
    pub(crate) fn places(&self, problem: &Problem) -> &Places {
        problem.component.map_or(&self.placed.places, |index| &self.components[index].places)
    }

    /// Whether `problem` only follows from a mistake that has been reported.
    pub(crate) fn explains(&self, problem: &Problem) -> bool {
        match (problem.component.map(|index| &self.components[index]), &problem.part) {
            (None, Part::Whole) => self.is_partial,
            (Some(wired), Part::Whole) => {
                wired.has_broken_inputs && problem.severity == Severity::Warning
            }
            (Some(wired), Part::Input(at)) => {
                let source = &wired.component.inputs[*at].source.component;
                let source = self.components.iter().find(|it| it.component.name == *source);
                source.map_or(self.is_partial, |source| source.has_unknown_streams)
            }
            _ => false,
        }
    }

    /// An error for each component whose streams are not known. In a file without other errors,
    /// that is because its fields were to follow from inputs whose own fields are not known.
    pub(crate) fn unbuilt(&self) -> impl Iterator<Item = Diagnostic> {
        self.components.iter().filter(|wired| wired.has_unknown_streams).map(|wired| {
            let Component { role, name, .. } = &wired.component;
            let message = format!("the fields of {role} `{name}` do not follow from its inputs");
            let hint = "give it a grouping, or name the fields in its options";
            Diagnostic::error(message, hint).at(&wired.places[&Part::Whole])
        })
    }
}
