use rainband_topology::graph::{Graph, Severity, keys};
use rainband_topology::{BoltBuilder, TaskId, TopologyBuilder, bolt_fn, spout_iter};

fn with_spout(name: &str) -> TopologyBuilder {
    let mut builder = TopologyBuilder::new("test");
    builder.spout(name, || spout_iter([["a"]])).output(["line"]);
    builder
}

fn bolt<'a>(builder: &'a mut TopologyBuilder, name: &str) -> BoltBuilder<'a> {
    builder.bolt(name, || bolt_fn(|_, _| Ok(()))).output(["word"])
}

#[test]
fn tasks_are_numbered_and_spread_as_in_storm() {
    let mut builder = with_spout("lines");
    bolt(&mut builder, "green").parallelism(2).tasks(5).shuffle("lines");
    bolt(&mut builder, "Blue").parallelism(4).tasks(2).shuffle("lines");
    bolt(&mut builder, "red").parallelism(9).config(keys::MAX_TASK_PARALLELISM, 1).shuffle("lines");
    let plan = builder.build().unwrap().plan().unwrap();
    let executors = |name| -> Vec<Vec<u16>> {
        let executors = plan.component(name).unwrap().executors();
        executors.map(|tasks| tasks.iter().map(|task| task.0).collect()).collect()
    };
    assert_eq!(executors("Blue"), [[1], [2]]);
    // Storm's acker would be task 3.
    assert!(plan.component_of(TaskId(3)).is_none());
    assert_eq!(executors("green"), [vec![4, 5, 6], vec![7, 8]]);
    assert_eq!((executors("lines"), executors("red")), (vec![vec![9]], vec![vec![10]]));
}

#[test]
fn order_and_cycles_follow_the_streams() {
    let mut builder = with_spout("lines");
    bolt(&mut builder, "last").shuffle("second");
    bolt(&mut builder, "second").shuffle("first");
    bolt(&mut builder, "first").shuffle("lines").shuffle("second");
    let plan = builder.build().unwrap().plan().unwrap();
    assert_eq!(plan.upstream_first, [0, 3, 2, 1]);
    let task = |name| plan.component(name).unwrap().tasks[0];
    let cycle = plan.cycle_closed_by(task("second"), task("first"));
    assert_eq!(cycle.as_deref(), Some("first -> second -> first"));
    assert_eq!(plan.cycle_closed_by(task("first"), task("second")), None);
}

#[test]
fn every_mistake_is_reported_at_once_with_its_fix() {
    let mut builder = with_spout("lines");
    builder.config(keys::MESSAGE_TIMEOUT, "soon");
    bolt(&mut builder, "words").shuffle("line").parallelism(0);
    bolt(&mut builder, "words").shuffle(("lines", "errors"));
    bolt(&mut builder, "__counts").fields("lines", ["Line"]).stream("twins", ["a", "a"]);
    bolt(&mut builder, "picky").direct("lines").all("lines");
    let Err(invalid) = builder.build() else { panic!("it was accepted") };
    let expected = "the topology is invalid:
  the topology sets `topology.message.timeout.secs` to \"soon\"; it must be a number of seconds from 0.001 to 1e9
  bolt `words` has a parallelism of 0; it must be at least 1
  bolt `words` subscribes to `line`, which does not exist; did you mean `lines`?
  bolt `words` has the name of an earlier component; rename one of them
  bolt `words` subscribes to the stream `errors`, which `lines` lacks; the streams that it declares are `default`
  bolt `__counts` has a name that is not allowed; a name is not empty, has no control characters and does not start with __
  bolt `__counts` declares the stream `twins` with the field `a` twice; rename one
  bolt `__counts` groups by the field `Line`, which `lines` does not emit; did you mean `line`?
  bolt `picky` takes the stream `default` of `lines` directly, and others don't; give the direct subscribers a stream of their own
  bolt `picky` subscribes to a stream of `lines` twice; keep one of the groupings";
    assert_eq!(invalid.to_string(), expected);
}

#[test]
fn a_topology_needs_a_name_a_spout_and_a_sane_size() {
    let problems = Graph { name: "a/b".into(), ..Graph::default() }.problems();
    let messages: Vec<_> = problems.iter().map(|problem| problem.message.as_str()).collect();
    assert_eq!(messages, ["the topology cannot be named \"a/b\"", "the topology has no spout"]);

    let mut builder = with_spout("lines");
    bolt(&mut builder, "words").parallelism(usize::MAX).shuffle("lines");
    assert!(builder.build().is_err_and(|invalid| invalid.to_string().contains("limit is 32767")));
}

#[test]
fn only_a_near_miss_of_a_key_draws_a_warning() {
    let mut builder = with_spout("lines");
    for key in ["topology.message.timeout.sec", "max.spout.pending", "topology.name", "workers"] {
        builder.config(key, 5);
    }
    let problems = builder.build().unwrap().graph.problems();
    assert!(problems.iter().all(|problem| problem.severity == Severity::Warning));
    let hints: Vec<_> = problems.iter().map(|problem| problem.hint.as_str()).collect();
    let meant = [keys::MAX_SPOUT_PENDING, keys::MESSAGE_TIMEOUT];
    assert_eq!(hints, meant.map(|key| format!("did you mean `{key}`?")));
}

#[test]
fn a_graph_is_plain_data_that_names_its_code() {
    let mut builder = with_spout("lines");
    bolt(&mut builder, "words").partial_key("lines", ["line"]).config("mine", vec![1, 2]);
    let mut topology = builder.build().unwrap();
    let json = serde_json::to_string(&topology.graph).unwrap();
    assert_eq!(serde_json::from_str::<Graph>(&json).unwrap(), topology.graph);
    topology.factories.components.remove("words");
    assert!(topology.plan().unwrap_err().to_string().contains("bolt `words` needs `words`"));
}
