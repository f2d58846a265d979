//! Which tasks get a tuple.

use std::collections::{BTreeMap, BTreeSet};

use rainband_engine::testing::tuples;
use rainband_topology::graph::keys;
use rainband_topology::*;

use crate::support::*;

/// Runs `input` on real threads into a bolt of four tasks, and returns what each task got.
fn spread(
    input: Vec<i64>,
    subscribe: impl FnOnce(BoltBuilder<'_>) -> BoltBuilder<'_>,
) -> [Vec<i64>; 4] {
    let log = Log::new();
    let mut builder = TopologyBuilder::new("test");
    builder.config(keys::DISABLE_LOAD_AWARE, true);
    let spout = move || spout_iter(input.clone().into_iter().map(|n| [n, n % 10, n % 3]));
    builder.spout("numbers", spout).output(["n", "tens", "threes"]);
    let sender = log.sender();
    let record = move || {
        let sender = sender.clone();
        bolt_fn(move |input, out| Ok(sender.send((out.context().task_index(), input.i64(0)?))?))
    };
    subscribe(builder.bolt("record", record).parallelism(2).tasks(4));
    assert_success(&run(builder));
    let mut tasks: [Vec<i64>; 4] = Default::default();
    log.all().into_iter().for_each(|(task, n)| tasks[task].push(n));
    assert!(tasks.iter().all(|got| got.is_sorted()), "a pair of tasks keeps its order");
    tasks
}

fn sizes(tasks: [Vec<i64>; 4]) -> [usize; 4] {
    tasks.map(|got| got.len())
}

fn tasks_by_key(tasks: &[Vec<i64>; 4], key: impl Fn(i64) -> i64) -> BTreeMap<i64, BTreeSet<usize>> {
    let mut owners = BTreeMap::<_, BTreeSet<_>>::new();
    for (task, got) in tasks.iter().enumerate() {
        got.iter().for_each(|&n| _ = owners.entry(key(n)).or_default().insert(task));
    }
    owners
}

#[test]
fn shuffle_and_its_kin_take_turns() {
    let input = || (0..400).collect();
    assert_eq!(sizes(spread(input(), |bolt| bolt.shuffle("numbers"))), [100; 4]);
    assert_eq!(sizes(spread(input(), |bolt| bolt.local_or_shuffle("numbers"))), [100; 4]);
    assert_eq!(sizes(spread(input(), |bolt| bolt.none("numbers"))), [100; 4]);
}

#[test]
fn global_goes_to_the_first_task_and_all_to_each() {
    assert_eq!(sizes(spread((0..50).collect(), |bolt| bolt.global("numbers"))), [50, 0, 0, 0]);
    assert_eq!(
        sizes(spread((0..50).collect(), |bolt| bolt.fields("numbers", [""; 0]))),
        [50, 0, 0, 0]
    );
    assert_eq!(sizes(spread((0..50).collect(), |bolt| bolt.all("numbers"))), [50; 4]);
}

#[test]
fn a_key_goes_to_the_task_that_owns_its_key_group() {
    let owner = |key: &[Value]| BTreeSet::from([key_group(key_hash(key)) * 4 / KEY_GROUPS]);
    let tasks = spread((0..600).collect(), |bolt| bolt.fields("numbers", ["tens"]));
    for (key, tasks) in tasks_by_key(&tasks, |n| n % 10) {
        assert_eq!(tasks, owner(&[key.into()]));
    }
    let tasks = spread((0..600).collect(), |bolt| bolt.fields("numbers", ["threes", "tens"]));
    for (key, tasks) in tasks_by_key(&tasks, |n| n % 30) {
        assert_eq!(tasks, owner(&[(key % 3).into(), (key % 10).into()]));
    }
}

#[test]
fn a_partial_key_is_shared_by_two_tasks() {
    fn subscribe(bolt: BoltBuilder<'_>) -> BoltBuilder<'_> {
        bolt.partial_key("numbers", ["tens"])
    }
    let mut hot = sizes(spread((0..100).map(|n| n * 10).collect(), subscribe));
    hot.sort_unstable();
    assert_eq!(hot, [0, 0, 50, 50]);
    let tasks = spread((0..1000).collect(), subscribe);
    assert!(tasks_by_key(&tasks, |n| n % 10).values().all(|tasks| tasks.len() <= 2));
}

#[test]
fn a_custom_grouping_chooses_any_number_of_tasks() {
    let first_few = |tuple: Tuple<'_>, targets: &[TaskId], chosen: &mut Vec<TaskId>| -> Result {
        chosen.extend(&targets[..tuple.i64("threes")? as usize]);
        Ok(())
    };
    let tasks = spread((0..6).collect(), |bolt| bolt.custom("numbers", first_few));
    assert_eq!(tasks, [vec![1, 2, 4, 5], vec![2, 5], vec![], vec![]]);
}

#[test]
fn a_direct_emit_goes_to_the_task_it_names() {
    let send = |input: Tuple<'_>, out: &mut Output| match input.i64(0)? {
        0 => out.emit(input),
        task => out.direct(TaskId(task as u16)).emit(input),
    };
    let mut builder = numbers(0);
    builder.bolt("send", move || bolt_fn(send)).shuffle("numbers").output(["n"]);
    let task = || bolt_fn(|input, out| out.emit((input.i64(0)?, out.context().task().0)));
    builder.bolt("target", task).parallelism(3).direct("send").output(["n", "task"]);
    let mut kit = kit(builder);
    kit.feed("numbers", each([5, 0, 2]));
    assert_eq!(kit.emitted("target"), tuples([(5, 5)]));
    let snapshot = kit.snapshot();
    let errors = snapshot.component("send").tasks[0].errors.iter().map(|error| &error.message);
    let expected = [
        "`send` has a direct subscriber, so each emit must name a task",
        "task 2 does not subscribe to `send`",
    ];
    assert_eq!(errors.collect::<Vec<_>>(), expected);
}

#[test]
fn an_emit_tells_which_tasks_got_it() {
    let log = Log::new();
    let (from_spout, from_bolt) = (log.sender(), log.sender());
    let mut builder = with_spout(move || {
        let sender = from_spout.clone();
        spout_fn(move |out| {
            let mut tasks = Vec::new();
            out.listing(&mut tasks).emit([1])?;
            sender.send(tasks)?;
            Ok(Next::End)
        })
    });
    let list = move || {
        let sender = from_bolt.clone();
        bolt_fn(move |input, out| Ok(sender.send(out.emit_listing(input)?)?))
    };
    builder.bolt("a", list).shuffle("numbers").output(["n"]);
    builder.bolt("b", sink).parallelism(2).all("a");
    builder.bolt("c", sink).parallelism(2).global("a");
    assert_success(&run(builder));
    let mut lists = log.all();
    lists.sort();
    assert_eq!(lists, [vec![TaskId(2)], vec![TaskId(3), TaskId(4), TaskId(5)]]);
}
