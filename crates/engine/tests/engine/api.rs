//! What components are handed, and when they are called.

use std::sync::mpsc::Sender;
use std::thread;

use rainband_engine::Metric;
use rainband_engine::testing::{TestKit, tuples};
use rainband_topology::*;

use crate::support::*;

#[derive(Clone)]
struct Diary(Sender<String>, i64);

impl Diary {
    fn note(&self, entry: impl ToString) -> Result {
        Ok(self.0.send(entry.to_string())?)
    }
}

impl Spout for Diary {
    type Id = i64;

    fn open(&mut self, _: &Context, _: &mut SpoutOutput<i64>) -> Result {
        self.note("open")
    }

    fn next(&mut self, out: &mut SpoutOutput<i64>) -> Result<Next> {
        if self.1 < 2 {
            self.1 += 1;
            out.emit_tracked(self.1, [self.1])?;
        }
        Ok(Next::IdleFor(secs(1.0)))
    }

    fn ack(&mut self, id: i64) -> Result {
        self.note(format!("ack {id}"))
    }

    fn fail(&mut self, id: i64, failure: Failure<'_>, out: &mut SpoutOutput<i64>) -> Result {
        out.set_aside();
        self.note(format!("{id} {failure}"))
    }

    fn activate(&mut self) -> Result {
        self.note("activate")
    }

    fn deactivate(&mut self) -> Result {
        self.note("deactivate")
    }

    fn close(&mut self) -> Result {
        self.note("close")
    }
}

impl Bolt for Diary {
    fn prepare(&mut self, _: &Context, _: &mut Output) -> Result {
        self.note("prepare")
    }

    fn execute(&mut self, input: Tuple<'_>, _: &mut Output) -> Result {
        self.note(format!("execute {input:?}"))?;
        if input.i64("n")? == 2 { Err(Error::new("no")) } else { Ok(()) }
    }

    fn end_batch(&mut self, _: &mut Output) -> Result {
        self.note("end batch")
    }

    fn tick(&mut self, _: &mut Output) -> Result {
        self.note("tick")
    }

    fn flush(&mut self, _: &mut Output) -> Result {
        self.note("flush")
    }

    fn finish(&mut self, _: &mut Output) -> Result {
        self.note("finish")
    }

    fn cleanup(&mut self) -> Result {
        self.note("cleanup")
    }
}

#[test]
fn every_method_is_called_in_its_turn() {
    let log = Log::new();
    let (spout, bolt) = (Diary(log.sender(), 0), Diary(log.sender(), 0));
    let mut builder = with_spout(move || spout.clone());
    builder.bolt("diary", move || bolt.clone()).shuffle("numbers").tick_every(secs(2.5));
    let mut kit = TestKit::with_spouts(builder.build().unwrap());
    assert_eq!(
        log.all(),
        ["open", "prepare", "activate", r#"execute {"n": 1}"#, "end batch", "ack 1"]
    );
    kit.set_active(false);
    kit.advance(secs(3.0));
    assert_eq!(log.all(), ["deactivate", "tick"]);
    kit.set_active(true);
    assert_eq!(
        log.all(),
        ["activate", r#"execute {"n": 2}"#, "end batch", "2 failed in `diary` (task 2)"]
    );
    assert_success(&kit.stop());
    assert_eq!(log.all(), ["deactivate", "flush", "finish", "close", "cleanup"]);
}

#[test]
fn two_executors_of_four_tasks_are_two_threads_of_two() {
    let log = Log::new();
    let (sender, mut builder) = (log.sender(), numbers(4));
    let make = move || {
        let sender = sender.clone();
        bolt_fn(
            move |_, out| Ok(sender.send((out.context().task_index(), thread::current().id()))?),
        )
    };
    builder.bolt("green", make).parallelism(2).tasks(4).all("numbers");
    assert_success(&run(builder));
    let mut seen = log.all();
    seen.sort_by_key(|(index, _)| *index);
    seen.dedup();
    let [(0, a), (1, b), (2, c), (3, d)] = seen[..] else { panic!("{seen:?}") };
    assert!(a == b && c == d && a != c);
}

#[test]
fn a_task_knows_its_place_its_config_and_its_input() {
    let mut builder = numbers(0);
    builder.config("greeting", "hello").config("limit", 1);
    let describe = |input: Tuple<'_>, out: &mut Output| {
        let context = out.context().clone();
        let (greeting, limit) =
            (context.config().get::<String>("greeting")?, context.config().get::<u8>("limit")?);
        assert!(
            context.config().get::<u8>("greeting").is_err() && !context.has_subscribers("default")
        );
        assert_eq!(context.tasks_of("numbers"), [input.source_task()]);
        let place = format!("{} {}/{}", context.component(), context.task(), context.task_count());
        let source =
            format!("{} {} {:?}", input.source_component(), input.stream(), input.fields());
        out.emit((place, source, greeting, limit))
    };
    let bolt = builder.bolt("about", move || bolt_fn(describe)).parallelism(3).config("limit", 2);
    bolt.global("numbers").output(["place", "source", "greeting", "limit"]);
    let mut kit = kit(builder);
    kit.feed("numbers", [[1]]);
    assert_eq!(
        kit.emitted("about"),
        tuples([("about 2/3", r#"numbers default ["n"]"#, "hello", 2)])
    );
}

#[test]
fn named_streams_reach_only_their_subscribers() {
    let mut builder = numbers(0);
    let route = |input: Tuple<'_>, out: &mut Output| match input.i64(0)? {
        n if n % 2 == 0 => out.emit([n]),
        n => out.stream("odd").emit((n, "odd")),
    };
    builder
        .bolt("route", move || bolt_fn(route))
        .shuffle("numbers")
        .output(["n"])
        .stream("odd", ["n", "why"]);
    builder.bolt("evens", forward).shuffle("route").output(["n"]);
    let stream = || bolt_fn(|input, out| out.emit((input.stream(), input.get("n")?)));
    builder.bolt("both", stream).shuffle("route").shuffle(("route", "odd")).output(["stream", "n"]);
    let mut kit = kit(builder);
    kit.feed("numbers", each(0..4));
    assert_eq!(kit.emitted("evens"), each([0, 2]));
    assert_eq!(kit.emitted(("route", "odd")), tuples([(1, "odd"), (3, "odd")]));
    assert_eq!(
        kit.emitted("both"),
        tuples([("default", 0), ("odd", 1), ("default", 2), ("odd", 3)])
    );
}

#[test]
fn a_mistaken_read_or_emit_names_its_cause_and_its_line() {
    let mistake = |input: Tuple<'_>, out: &mut Output| match input.i64(0)? {
        0 => input.str("n").map(drop),
        1 => input.get("m").map(drop),
        2 => out.emit((1, 2)),
        3 => out.stream("defualt").emit([1]),
        _ => out.direct(TaskId(1)).emit([1]),
    };
    let mut builder = numbers(0);
    builder.bolt("wrong", move || bolt_fn(mistake)).shuffle("numbers").output(["n"]);
    builder.bolt("sink", sink).shuffle("wrong");
    let mut kit = kit(builder);
    kit.feed("numbers", each(0..5));
    let snapshot = kit.snapshot();
    let errors = &snapshot.component("wrong").tasks[0].errors;
    let expected = [
        "field `n` of `numbers` holds an integer, not text",
        "`numbers` has no field `m`; did you mean `n`?",
        "`wrong` has the fields [n], but the tuple has 2",
        "`wrong` emitted on the undeclared stream `defualt`; did you mean `default`?",
        "a direct emit on `wrong` needs subscribers with a direct grouping",
    ];
    assert_eq!(errors.iter().map(|error| &error.message).collect::<Vec<_>>(), expected);
    assert!(errors.iter().all(|error| error.trace.contains(file!())), "{errors:?}");
    assert_eq!(errors[4].tuple.as_deref(), Some(r#"{"n": 4}"#));
}

#[test]
fn user_metrics_and_exact_counts_are_in_the_snapshot() {
    let measure = |input: Tuple<'_>, out: &mut Output| {
        let (n, context) = (input.i64(0)?, out.context());
        context.counter("sum").add(n as u64);
        context.gauge("last").set(n as f64);
        context.histogram("size").record(n as u64);
        out.emit([n])
    };
    let mut builder = numbers(10_000);
    builder.bolt("measure", move || bolt_fn(measure)).shuffle("numbers").output(["n"]);
    builder.bolt("sink", sink).parallelism(3).all("measure");
    let snapshot = run(builder).snapshot;
    let metrics = &snapshot.component("measure").tasks[0].metrics;
    assert_eq!(
        (&metrics["sum"], &metrics["last"]),
        (&Metric::Counter(49_995_000), &Metric::Gauge(9999.0))
    );
    assert!(
        matches!(&metrics["size"], Metric::Histogram(size) if size.quantile(0.5).abs_diff(5000) < 50)
    );
    let counts = snapshot.counts("measure");
    assert_eq!(
        [counts.executed, counts.acked, counts.emitted, counts.transferred],
        [10_000, 10_000, 10_000, 30_000]
    );
    assert_eq!(snapshot.counts("sink").executed, 30_000);
    assert_eq!(
        ["numbers", "measure"].map(|name| snapshot.component(name).latency().count()),
        [10_000; 2]
    );
}

#[test]
fn a_map_is_keyed_by_one_field_or_by_several() {
    let count = || {
        let (mut singles, mut pairs) = (KeyedMap::<u8>::new(), KeyedMap::<u8>::new());
        bolt_fn(move |input, out| {
            let (single, pair) =
                (singles.entry(input.key("a")?), pairs.entry(input.key_of(&[0, 1])?));
            (*single, *pair) = (*single + 1, *pair + 1);
            out.emit([*single, *pair, *pairs.get(&Value::list(input.values())?).unwrap()])
        })
    };
    let mut builder = TopologyBuilder::new("test");
    builder.spout("pairs", || spout_iter([(0, 0)])).output(["a", "b"]);
    builder.bolt("count", count).shuffle("pairs").output(["single", "pair", "listed"]);
    let mut kit = kit(builder);
    kit.feed("pairs", [("x", 1.0), ("x", 2.0)]);
    kit.feed("pairs", [("x", 1)]);
    assert_eq!(kit.emitted("count"), tuples([[1, 1, 1], [2, 1, 1], [3, 2, 2]]));
}

#[test]
fn other_threads_emit_and_ack_for_a_bolt_whose_own_thread_is_blocked() {
    let (log, latch) = (Log::new(), Latch::default());
    let (blocked, mut builder) = (latch.clone(), numbers(2));
    let fetch = move || {
        let blocked = blocked.clone();
        bolt_fn(move |input, out| {
            if input.i64(0)? == 1 {
                blocked.wait();
                return Ok(());
            }
            let (handle, kept) = (out.handle(), out.keep(input));
            thread::spawn(move || {
                (0..5000).for_each(|n| handle.lock().unwrap().anchored([&kept]).emit([n]).unwrap());
                kept.ack();
            });
            Ok(())
        })
    };
    builder.bolt("fetch", fetch).shuffle("numbers").output(["n"]);
    let sender = log.sender();
    let collect = move || {
        let sender = sender.clone();
        bolt_fn(move |input, _| Ok(sender.send(input.i64(0)?)?))
    };
    builder.bolt("collect", collect).shuffle("fetch");
    let worker = start(builder);
    wait_until(&worker.control(), |now| now.counts("numbers").acked == 1);
    assert!(log.all().into_iter().eq(0..5000));
    latch.open();
    assert_success(&join(worker));
}

#[test]
fn other_threads_emit_for_a_spout_and_wake_it() {
    let (stopped, latch) = (Log::new(), Latch::default());
    let (sender, ended) = (stopped.sender(), latch.clone());
    let mut builder = with_spout(move || {
        let (mut feeder, sender, ended) = (None, sender.clone(), ended.clone());
        spout_fn(move |out| {
            if feeder.is_some() {
                return Ok(Next::End);
            }
            let (handle, waker) = (out.handle(), out.context().waker());
            let (sender, ended) = (sender.clone(), ended.clone());
            feeder = Some(thread::spawn(move || {
                (0..5000).for_each(|n| handle.send(move |out| out.emit_tracked((), [n])).unwrap());
                waker.wake();
                ended.wait();
                sender.send(handle.send(|out| out.emit([0])).unwrap_err().to_string())
            }));
            Ok(Next::Asleep)
        })
    });
    builder.bolt("sink", sink).shuffle("numbers");
    let report = run(builder);
    assert_success(&report);
    assert_eq!(report.snapshot.counts("numbers").acked, 5000);
    latch.open();
    assert_eq!(stopped.next(), "the spout has stopped");
}
