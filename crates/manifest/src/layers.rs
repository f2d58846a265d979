//! The settings that come from outside a topology.

use std::path::Path;

use rainband_topology::Config;
use rainband_topology::graph::{Graph, Part, Problem};

use crate::Diagnostic;
use crate::config::{PlacedConfig, Places};
use crate::diagnostic::Diagnostics;
use crate::yaml::{self, Item};

/// Settings from a `storm.yaml` and from the command line.
///
/// As in Storm, the topology's own settings override the file's, the command line's override both,
/// and a component's override all.
#[derive(Clone, Default)]
pub struct Layers {
    file: PlacedConfig,
    flags: Config,
}

impl Layers {
    /// Reads `file`, if there is one. `flags` are the settings from the command line.
    pub fn new(file: Option<&Path>, flags: Config) -> Result<Self, Diagnostic> {
        let Some(path) = file else { return Ok(Self { flags, ..Self::default() }) };
        let (node, diagnostics) = (&yaml::parse(path)?, Diagnostics::default());
        let name = "the config file".into();
        let file = PlacedConfig::read(&Item { node, name, diagnostics: &diagnostics });
        diagnostics.into_sorted().pop().map_or(Ok(Self { file, flags }), Err)
    }

    /// Merges the layers into `graph`, and returns the settings that were its own.
    pub(crate) fn apply(&self, graph: &mut Graph) -> Config {
        let merged = self.file.config.overridden_by(&graph.config).overridden_by(&self.flags);
        std::mem::replace(&mut graph.config, merged)
    }

    /// Puts `problem` where it arose: among `places`, unless it is about a setting from a layer.
    /// `own` is what [`Self::apply`] returned.
    pub(crate) fn locate(&self, mut problem: Problem, own: &Config, places: &Places) -> Diagnostic {
        let place = match (problem.component, &problem.part) {
            (None, Part::Config(key)) if self.flags.0.contains_key(key) => {
                problem.message.push_str(" (from `-c`)");
                None
            }
            (None, part @ Part::Config(key)) if !own.0.contains_key(key) => {
                self.file.places.get(part)
            }
            (_, part) => places.get(part).or(places.get(&Part::Whole)),
        };
        Diagnostic { place: place.cloned(), ..problem.into() }
    }
}
