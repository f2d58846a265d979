use std::fs;

use serde_json::json;

use crate::support::{Home, Launch, cargo};

#[test]
fn a_new_project_runs_and_passes_its_test() {
    let home = Home::with(&[]);
    home.rainband("new my-job --lang rust").done().exits(0);
    assert!(cargo(home.path("my-job"), &["test"]).stdout.contains("1 passed"));
    let rows = cargo(home.path("my-job"), &["run"]).rows();
    assert!(rows.contains(&json!({"word": "rain", "count": 2})));
}

#[test]
fn the_source_can_be_a_git_url() {
    let home = Home::with(&[]);
    home.rainband("new job --source file:///srv/rainband").done().exits(0);
    let manifest = fs::read_to_string(home.path("job/Cargo.toml")).unwrap();
    assert!(manifest.contains(r#"rainband = { git = "file:///srv/rainband" }"#));
}

#[test]
fn what_cannot_work_is_refused_and_leaves_nothing() {
    let home = Home::with(&[("taken/file", "")]);
    for (words, complaint) in [
        ("new job --lang python", "Python projects are not available yet"),
        ("new job --source taken", "taken holds no checkout of Rainband"),
        ("new 1job", "cannot be named 1job"),
        ("new taken", "taken exists"),
    ] {
        home.rainband(words).done().exits(2).says(complaint);
    }
    assert_eq!(fs::read_dir(home.path("")).unwrap().count(), 1);
}
