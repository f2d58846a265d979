use std::time::Duration;

use rainband_engine::testing::{TestKit, tuples};
use rainband_manifest::Variables;
use rainband_topology::Grouping;
use rainband_topology::graph::Graph;
use serde_json::json;

use crate::{START, graph_of, listed, load_with};

#[track_caller]
fn read(rest: &str) -> Graph {
    graph_of(load_with(format!("{START}{rest}"), &Variables::default()))
}

#[test]
fn every_grouping_is_read() {
    let line = || vec!["line".to_owned()];
    for (written, grouping) in [
        ("shuffle_grouping: lines", Grouping::Shuffle),
        ("local_or_shuffle_grouping: lines", Grouping::LocalOrShuffle),
        ("none_grouping: {component: lines}", Grouping::None),
        ("global_grouping: {component: lines, stream: dead_letter}", Grouping::Global),
        ("all_grouping: lines", Grouping::All),
        ("direct_grouping: lines", Grouping::Direct),
        ("fields_grouping: {component: lines, fields: [line]}", Grouping::Fields(line())),
        ("partial_key_grouping: {component: lines, fields: [line]}", Grouping::PartialKey(line())),
    ] {
        let graph = read(&format!("  - bolt: {{name: b, type: print, groupings: [{written}]}}"));
        assert_eq!(graph.components[1].inputs[0].grouping, grouping);
    }
}

#[test]
fn the_keys_of_pyleus_become_the_settings_of_storm() {
    let graph = read(
        "  - bolt: {name: b, type: split, parallelism_hint: 2, tasks: 4, tick_freq_secs: 2.5,
            config: {mine: [no, 010]}, groupings: [shuffle_grouping: lines]}
workers: 2
ackers: 0
max_spout_pending: 100
message_timeout_secs: 9
max_shellbolt_pending: 5
serializer: json
python_interpreter: python2.7
",
    );
    let expected = json!({
        "topology.workers": 2,
        "topology.acker.executors": 0,
        "topology.max.spout.pending": 100,
        "topology.message.timeout.secs": 9,
        "topology.shellbolt.max.pending": 5,
    });
    assert_eq!(json!(graph.config), expected);
    let bolt = &graph.components[1];
    assert_eq!((bolt.parallelism, bolt.tasks), (2, Some(4)));
    let expected = json!({"topology.tick.tuple.freq.secs": 2.5, "mine": ["no", "010"]});
    assert_eq!(json!(bolt.config), expected);
}

#[test]
fn line_endings_a_byte_order_mark_and_anchors_change_nothing() {
    let bolt =
        "  - bolt:\n      name: é\n      type: split\n      groupings: [all_grouping: lines]\n";
    let plain = format!("{START}{bolt}");
    let merged = bolt.replace("type: split", "<<: *shared");
    let merged = format!("x-shared: &shared {{type: split}}\n{START}{merged}");
    for text in [plain.replace('\n', "\r\n"), format!("\u{feff}{plain}"), merged] {
        assert_eq!(graph_of(load_with(text, &Variables::default())), read(bolt));
    }
}

#[test]
fn a_count_takes_its_fields_from_a_source_that_is_declared_later() {
    let graph = read(
        "  - bolt: {name: counts, type: count, groupings: [all_grouping: words]}
  - bolt: {name: words, type: split, groupings: [all_grouping: lines]}",
    );
    assert_eq!(graph.components[1].streams[0].fields, ["word", "count"]);
}

#[test]
fn options_reach_the_components() {
    let text = format!(
        "{START}  - bolt: {{name: words, type: split, options: {{field: line, separator: ','}},
            groupings: [all_grouping: lines]}}
  - bolt: {{name: each, type: count, groupings: [all_grouping: words]}}
  - bolt: {{name: last, type: count, options: {{at_end: true}}, groupings: [all_grouping: words]}}
  - bolt: {{name: ticks, type: count, options: {{by: [word], every_secs: 0.25, reset: true}},
            groupings: [all_grouping: words]}}
config: {{topology.tick.tuple.freq.secs: 0.1}}"
    );
    let mut kit = TestKit::new(load_with(text, &Variables::default()).topology.unwrap());
    kit.feed("lines", [["a b,a b"]]);
    kit.advance(Duration::from_millis(250));
    assert_eq!(kit.emitted("ticks"), tuples([("a b", 2)]));
    kit.finish();
    assert!(kit.emitted("ticks").is_empty());
    assert_eq!(kit.emitted("each"), tuples([("a b", 1), ("a b", 2)]));
    assert_eq!(kit.emitted("last"), tuples([("a b", 2)]));
}

#[test]
fn a_warning_does_not_keep_a_topology_from_running() {
    let loaded = load_with(format!("{START}config:\n  topology.wokers: 2"), &Variables::default());
    let warning = "5: the topology sets `topology.wokers`, which has no effect; did you mean \
                   `topology.workers`?";
    assert_eq!(listed(&loaded), [warning]);
    assert!(loaded.topology.is_some());
}

#[test]
fn a_count_whose_keys_are_scattered_draws_a_warning() {
    let count = |tasks, grouping| {
        let bolt =
            format!("{{name: counts, type: count, tasks: {tasks}, groupings: [{grouping}]}}");
        listed(&load_with(format!("{START}  - bolt: {bolt}"), &Variables::default()))
    };
    let warning = "4: bolt `counts` gets a key of `lines` on several tasks, so each sees only a part; \
                   use a `fields_grouping` on [line]";
    assert_eq!(count(2, "shuffle_grouping: lines"), [warning]);
    assert!(count(1, "shuffle_grouping: lines").is_empty());
    assert!(count(2, "fields_grouping: {component: lines, fields: [line]}").is_empty());
}
