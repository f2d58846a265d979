use rainband_manifest::{Loaded, Variables};
use serde_json::json;

use crate::{START, graph_of, listed, load_with};

fn load(rest: &str, set: &[(&str, &str)], environment: &[(&str, &str)]) -> Loaded {
    let owned =
        |pairs: &[(&str, &str)]| pairs.iter().map(|it| (it.0.into(), it.1.into())).collect();
    let variables = Variables { set: owned(set), environment: owned(environment) };
    load_with(format!("{START}{rest}"), &variables)
}

#[test]
fn a_value_stays_one_value() {
    let rest = "config:
  hostile: ${a}
  joined: <${b}|${c:-none}|${ENV-HOME}|${ENV-GONE:-}>
  literal: $${b} costs $5
  digits: ${b}
  topology.workers: ${b}
  topology.debug: ${d:-true}";
    let hostile = "x\nname: ${b}, [";
    let graph = graph_of(load(rest, &[("a", hostile), ("b", "2")], &[("HOME", "/home")]));
    let expected = json!({
        "hostile": hostile,
        "joined": "<2|none|/home|>",
        "literal": "${b} costs $5",
        "digits": "2",
        "topology.workers": 2,
        "topology.debug": true,
    });
    assert_eq!(json!(graph.config), expected);
}

#[test]
fn a_lone_placeholder_is_a_number_where_one_is_needed() {
    let rest = "  - spout: {name: '${n}', type: file, options: {path: '${n}'}, tasks: '${n}'}";
    let graph = graph_of(load(rest, &[("n", "3")], &[]));
    assert_eq!((&*graph.components[1].name, graph.components[1].tasks), ("3", Some(3)));
    let complaint =
        "4: `tasks` of spout `x` must be a whole number, but it is the value of `${n}`; ";
    assert_eq!(listed(&load(rest, &[("n", "x")], &[])), [complaint]);
}

#[test]
fn a_value_that_nothing_uses_is_an_error() {
    let loaded = load("config: {a: '${input:-x}'}", &[("inptu", "y")], &[]);
    let complaint =
        "0: `--set inptu` has no effect, as the file has no `${inptu}`; did you mean `input`?";
    assert_eq!(listed(&loaded), [complaint]);
    assert!(loaded.topology.is_none());
}

#[test]
fn no_message_holds_a_value_from_the_environment() {
    let rest = "  - bolt: {name: 'a${ENV-KEY}', type: '${ENV-KEY}', tasks: '${ENV-KEY}'}
  - bolt: {name: b, type: print, groupings: [all_grouping: '${ENV-KEY}']}
workers: ${ENV-KEY}";
    let loaded = load(rest, &[], &[("KEY", "made\"up\\swordfish\n")]);
    let said = listed(&loaded).join("\n");
    assert!(loaded.diagnostics.len() >= 4 && said.contains("${ENV-KEY}"), "{said}");
    assert!(!said.contains("swordfish"), "{said}");
}
