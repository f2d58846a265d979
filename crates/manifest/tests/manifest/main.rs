//! Topology files, from their text to a graph or to their mistakes.

mod mistakes;
mod placeholders;
mod reading;

use std::fs;

use rainband_manifest::{Layers, Loaded, Variables, load};
use rainband_topology::graph::Graph;

/// A file that declares the spout `lines`. What is appended to it starts on line 4.
const START: &str = "name: test\ntopology:\n  - spout: {name: lines, type: stdin}\n";

fn load_with(text: impl AsRef<[u8]>, variables: &Variables) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("topology.yaml"), text).unwrap();
    load(folder.path(), variables, &Layers::default())
}

#[track_caller]
fn graph_of(loaded: Loaded) -> Graph {
    assert_eq!(listed(&loaded), [""; 0]);
    loaded.topology.unwrap().graph
}

/// Each diagnostic as `LINE: MESSAGE; HINT`.
fn listed(loaded: &Loaded) -> Vec<String> {
    let lines = loaded.diagnostics.iter().map(|found| {
        let line = found.place.as_ref().map_or(0, |place| place.line());
        assert!(found.to_string().contains(&found.hint));
        format!("{line}: {}; {}", found.message, found.hint)
    });
    lines.collect()
}
