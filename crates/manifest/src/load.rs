//! From a path to a topology, or to everything that is wrong with it.

use std::path::{Path, PathBuf};

use rainband_topology::Topology;
use rainband_topology::graph::Severity;

use crate::config::Places;
use crate::diagnostic::Diagnostics;
use crate::document::Document;
use crate::substitute::substitute;
use crate::yaml::{self, Item};
use crate::{Diagnostic, Layers, Secrets, Variables};

/// What a folder's topology file may be called, in the order of preference.
const FILE_NAMES: [&str; 3] = ["topology.yaml", "topology.yml", "pyleus_topology.yaml"];

/// A topology that has been checked.
pub struct Loaded {
    /// The topology with all its settings, unless it has errors.
    pub topology: Option<Topology>,
    /// Its errors and warnings. They hold no secrets.
    pub diagnostics: Vec<Diagnostic>,
    /// What must be kept out of any message about it.
    pub secrets: Secrets,
}

impl Loaded {
    /// No topology, for these reasons.
    pub fn failed(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self::new(None, diagnostics.into_iter().collect(), Secrets::default())
    }

    fn new(topology: Option<Topology>, mut diagnostics: Vec<Diagnostic>, secrets: Secrets) -> Self {
        for diagnostic in &mut diagnostics {
            diagnostic.message = secrets.redact(&diagnostic.message);
            diagnostic.hint = secrets.redact(&diagnostic.hint);
        }
        Self { topology: topology.filter(|_| !has_errors(&diagnostics)), diagnostics, secrets }
    }
}

fn has_errors(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
}

/// Reads the topology file at `path`, or in the folder at `path`, and checks it under `layers`.
pub fn load(path: &Path, variables: &Variables, layers: &Layers) -> Loaded {
    let mut root = match find(path).and_then(|file| yaml::parse(&file)) {
        Ok(root) => root,
        Err(diagnostic) => return Loaded::failed([diagnostic]),
    };
    let diagnostics = Diagnostics::default();
    let secrets = substitute(&mut root, variables, &diagnostics);
    let root = Item { node: &root, name: "the topology".into(), diagnostics: &diagnostics };
    let Some(document) = Document::read(&root) else {
        return Loaded::new(None, diagnostics.into_sorted(), secrets);
    };
    let mut topology = document.topology();
    let own = layers.apply(&mut topology.graph);
    for problem in topology.graph.problems().into_iter().filter(|it| !document.explains(it)) {
        let places = document.places(&problem);
        diagnostics.add(layers.locate(problem, &own, places));
    }
    let mut diagnostics = diagnostics.into_sorted();
    if !has_errors(&diagnostics) {
        diagnostics.extend(document.unbuilt());
    }
    Loaded::new(Some(topology), diagnostics, secrets)
}

/// Applies `layers` to a topology that was declared in code, and checks it.
pub fn check(mut topology: Topology, layers: &Layers) -> Loaded {
    let own = layers.apply(&mut topology.graph);
    let problems = topology.graph.problems().into_iter();
    let diagnostics = problems.map(|problem| layers.locate(problem, &own, &Places::new()));
    Loaded::new(Some(topology), diagnostics.collect(), Secrets::default())
}

fn find(path: &Path) -> Result<PathBuf, Diagnostic> {
    if !path.is_dir() {
        return Ok(path.into());
    }
    FILE_NAMES.iter().map(|name| path.join(name)).find(|file| file.exists()).ok_or_else(|| {
        let hint = match path.join("Cargo.toml").exists() {
            true => "for a Rust topology, use `cargo run` or name its executable".into(),
            false => format!("name the file itself, or call it one of {}", FILE_NAMES.join(", ")),
        };
        Diagnostic::error(format!("the folder {} holds no topology file", path.display()), hint)
    })
}
