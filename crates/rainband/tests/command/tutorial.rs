//! The tutorial, followed to the letter.

use serde_json::json;

use crate::support::{Home, Launch, cargo};

/// The block of code that opens with this info string.
fn block(info: &str) -> &'static str {
    let tutorial = include_str!("../../../../docs/tutorial.md");
    let (_, rest) = tutorial.split_once(&format!("```{info}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

#[test]
fn its_topology_file_counts_standard_input() {
    let home = Home::with(&[("words.yaml", block("yaml"))]);
    let done = home.rainband("run words.yaml").fed("rain and more rain\n");
    assert!(done.exits(0).rows().contains(&json!({"word": "rain", "count": 2})));
}

#[test]
fn its_rust_project_passes_its_test() {
    let home = Home::with(&[]);
    home.rainband("new words --lang rust").done().exits(0);
    home.write("words/src/main.rs", [block("rust,no_run"), block("rust,ignore")].join("\n"));
    assert!(cargo(home.path("words"), &["test"]).stdout.contains("1 passed"));
}
