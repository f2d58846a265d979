//! `validate`, which is also the first step of `run`.

use rainband_manifest::{Diagnostic, Loaded, Place};
use rainband_topology::Topology;
use rainband_topology::graph::Severity;
use serde_json::{Value as Json, json};

use super::args::CheckArgs;
use super::numbers::counted;
use super::{Failed, Outcome, console};

/// Whoever has more mistakes than this has probably named the wrong file.
const SHOWN_MAX: usize = 200;

pub(super) fn validate(loaded: Loaded, args: &CheckArgs) -> Outcome {
    if args.json {
        console::result(report(&loaded))?;
        return loaded.topology.map(drop).ok_or(Failed::Usage);
    }
    let graph = accept(loaded)?.graph;
    let components = counted(graph.components.len(), "component");
    console::result(console::harmless(&format!("`{}` is valid, with {components}", graph.name)))
}

/// Shows the topology's errors and warnings, and returns it if it can run.
pub(super) fn accept(loaded: Loaded) -> Outcome<Topology> {
    let Loaded { topology, diagnostics, secrets } = loaded;
    console::hide(secrets);
    diagnostics.iter().take(SHOWN_MAX).for_each(|found| console::show(&format!("{found}\n")));
    if diagnostics.len() > SHOWN_MAX {
        console::say(&format!("{} more are not shown", diagnostics.len() - SHOWN_MAX));
    }
    let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error).count();
    topology.ok_or_else(|| {
        console::say(&format!("found {}", counted(errors, "error")));
        Failed::Usage
    })
}

fn report(loaded: &Loaded) -> Json {
    let problem = |Diagnostic { severity, message, hint, place }: &Diagnostic| {
        let place = place.as_ref();
        json!({
            "severity": if *severity == Severity::Error { "error" } else { "warning" },
            "message": message,
            "hint": hint,
            "file": place.map(|place| place.file().to_string_lossy()),
            "line": place.map(Place::line),
            "column": place.map(Place::column),
        })
    };
    let problems: Json = loaded.diagnostics.iter().map(problem).collect();
    json!({"valid": loaded.topology.is_some(), "problems": problems})
}
