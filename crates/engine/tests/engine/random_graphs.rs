//! Random graphs under random faults. Beside the engine, a plain count of each input's unfinished
//! tuples says when its tree is really done.
//!
//! `RAINBAND_SEEDS=100..5000` runs other seeds.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32};
use std::thread;

use fastrand::Rng;
use rainband_engine::testing::TestKit;
use rainband_engine::{Ending, Report};
use rainband_topology::graph::keys;
use rainband_topology::*;

use crate::support::*;

const INPUTS_PER_TASK: usize = 150;
const STREAMS: [&str; 3] = ["default", "side", "direct"];
const FIELDS: [&str; 4] = ["inputs", "hops", "key", "padding"];

#[derive(Default)]
struct Input {
    unfinished: AtomicI64,
    is_doomed: AtomicBool,
    outcomes: AtomicU32,
}

#[derive(Default)]
struct Coverage {
    acks: AtomicU32,
    fails: AtomicU32,
    crashes: AtomicU32,
    joins_of_one_root: AtomicU32,
    joins_of_two_roots: AtomicU32,
    cycles: AtomicU32,
    all_groupings: AtomicU32,
    twin_subscribers: AtomicU32,
}

struct Oracle {
    seed: u64,
    uses_threads: bool,
    inputs: Vec<Input>,
    next_input: AtomicU32,
    panics: AtomicU32,
    coverage: Arc<Coverage>,
}

fn bump(counter: &AtomicU32) -> u32 {
    counter.fetch_add(1, SeqCst)
}

/// One emit, whose copies are counted as unfinished before it is sent.
struct Planned {
    stream: &'static str,
    direct: Option<TaskId>,
    values: (Vec<u32>, i64, u8, String),
}

impl Oracle {
    fn plan(&self, context: &Context, random: &mut Rng, inputs: Vec<u32>, hops: i64) -> Planned {
        let (plan, index) = (context.plan(), [0, 0, 0, 1, 2][random.usize(..5)]);
        let (mut copies, mut direct) = (0, None);
        for subscriber in &plan.component(context.component()).unwrap().streams[index].subscribers {
            let tasks = &plan.components[subscriber.component].tasks;
            match subscriber.grouping {
                Grouping::All => copies += tasks.len() as i64,
                Grouping::Direct => (copies, direct) = (1, random.choice(tasks.iter().copied())),
                _ => copies += 1,
            }
        }
        self.add(&inputs, copies);
        let padding = "x".repeat([0, 0, 0, 0, 40, 3000][random.usize(..6)]);
        Planned { stream: STREAMS[index], direct, values: (inputs, hops, random.u8(..), padding) }
    }

    fn add(&self, inputs: &[u32], tuples: i64) {
        inputs
            .iter()
            .for_each(|&id| _ = self.inputs[id as usize].unfinished.fetch_add(tuples, SeqCst));
    }

    fn doom(&self, inputs: &[u32]) {
        inputs.iter().for_each(|&id| self.inputs[id as usize].is_doomed.store(true, SeqCst));
    }

    fn random(&self, context: &Context) -> Rng {
        Rng::with_seed(self.seed << 16 | u64::from(context.task().0))
    }
}

struct Source {
    oracle: Arc<Oracle>,
    random: Rng,
    left: usize,
}

impl Spout for Source {
    type Id = u32;

    fn open(&mut self, context: &Context, _: &mut SpoutOutput<u32>) -> Result {
        self.random = self.oracle.random(context);
        Ok(())
    }

    fn next(&mut self, out: &mut SpoutOutput<u32>) -> Result<Next> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(Next::End) };
        self.left = left;
        let id = bump(&self.oracle.next_input);
        match self.oracle.plan(out.context(), &mut self.random, vec![id], 4) {
            Planned { stream: "default", values, .. } => out.emit_tracked(id, values),
            Planned { stream, direct: None, values } => out.stream(stream).emit_tracked(id, values),
            Planned { stream, direct: Some(task), values } => {
                out.stream(stream).direct(task).emit_tracked(id, values)
            }
        }?;
        Ok(Next::More)
    }

    fn ack(&mut self, id: u32) -> Result {
        let input = &self.oracle.inputs[id as usize];
        bump(&input.outcomes);
        bump(&self.oracle.coverage.acks);
        match (input.unfinished.load(SeqCst), input.is_doomed.load(SeqCst)) {
            (0, false) => Ok(()),
            state => Err(Error::fatal(format!("input {id} was acked too early: {state:?}"))),
        }
    }

    fn fail(&mut self, id: u32, failure: Failure<'_>, _: &mut SpoutOutput<u32>) -> Result {
        let input = &self.oracle.inputs[id as usize];
        bump(&input.outcomes);
        match failure.kind {
            FailureKind::Crashed => bump(&self.oracle.coverage.crashes),
            FailureKind::Failed if input.is_doomed.load(SeqCst) => {
                bump(&self.oracle.coverage.fails)
            }
            _ => return Err(Error::fatal(format!("input {id} {failure} for no reason"))),
        };
        Ok(())
    }
}

struct Step {
    oracle: Arc<Oracle>,
    random: Rng,
    waiting: Option<Kept>,
}

fn send(mut emit: Emit<'_>, planned: Planned) -> Result {
    if let Some(task) = planned.direct {
        emit = emit.direct(task);
    }
    emit.stream(planned.stream).emit(planned.values)
}

/// Emits one tuple that is anchored to all of `kept`, and acks them.
fn join_up(oracle: &Oracle, random: &mut Rng, kept: Vec<Kept>, out: &mut Output) -> Result {
    let lists =
        kept.iter().map(|kept| kept.tuple().decode("inputs")).collect::<Result<Vec<Vec<u32>>>>()?;
    let mut inputs = lists.concat();
    inputs.sort_unstable();
    inputs.dedup();
    if kept.len() > 1 {
        let shares_root = inputs.len() < lists.concat().len();
        let coverage = &oracle.coverage;
        bump(if shares_root { &coverage.joins_of_one_root } else { &coverage.joins_of_two_roots });
    }
    let hops = kept[0].tuple().i64("hops")?;
    if hops > 0 {
        let planned = oracle.plan(out.context(), random, inputs, hops - 1);
        send(out.anchored(&kept), planned)?;
    }
    for (kept, inputs) in kept.into_iter().zip(lists) {
        oracle.add(&inputs, -1);
        out.ack(kept);
    }
    Ok(())
}

impl Bolt for Step {
    fn prepare(&mut self, context: &Context, _: &mut Output) -> Result {
        self.random = Rng::with_seed(
            self.oracle.random(context).u64(..) ^ u64::from(self.oracle.panics.load(SeqCst)),
        );
        Ok(())
    }

    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        let (oracle, random) = (&self.oracle, &mut self.random);
        let (inputs, hops) = (input.decode::<Vec<u32>>("inputs")?, input.i64("hops")?);
        match random.u32(..1000) {
            0..3 if bump(&oracle.panics) < 5 => {
                oracle.doom(&inputs);
                panic!("as planned");
            }
            3..10 => {
                oracle.doom(&inputs);
                return if random.bool() {
                    Err(Error::new("as planned"))
                } else {
                    Ok(drop(out.hold()))
                };
            }
            10..20 if oracle.uses_threads => thread::sleep(secs(0.002)),
            20..40 if oracle.uses_threads => {
                let (oracle, mut random) = (oracle.clone(), random.fork());
                let (handle, kept) = (out.handle(), vec![out.keep(input)]);
                thread::spawn(move || join_up(&oracle, &mut random, kept, &mut *handle.lock()?));
                return Ok(());
            }
            40..300 => {
                let kept = out.keep(input);
                return match self.waiting.take() {
                    Some(earlier) => join_up(oracle, random, vec![kept, earlier], out),
                    None => Ok(self.waiting = Some(kept)),
                };
            }
            _ => {}
        }
        for _ in 0..if hops > 0 { random.u8(..3) } else { 0 } {
            match oracle.plan(out.context(), random, inputs.clone(), hops - 1) {
                Planned { stream: "default", values, .. } => out.emit(values)?,
                planned => send(out.stream(planned.stream), planned)?,
            }
        }
        oracle.add(&inputs, -1);
        Ok(())
    }

    fn flush(&mut self, out: &mut Output) -> Result {
        let waiting = self.waiting.take();
        waiting.map_or(Ok(()), |kept| join_up(&self.oracle, &mut self.random, vec![kept], out))
    }
}

fn shape<'a, Role>(
    component: ComponentBuilder<'a, Role>,
    random: &mut Rng,
    tasks: usize,
) -> ComponentBuilder<'a, Role> {
    let component = component.tasks(tasks).parallelism(random.usize(1..=tasks));
    STREAMS.iter().fold(component, |component, stream| component.stream(stream, FIELDS))
}

fn graph(
    seed: u64,
    uses_threads: bool,
    coverage: &Arc<Coverage>,
) -> (TopologyBuilder, Arc<Oracle>) {
    let mut random = Rng::with_seed(seed);
    let spouts: Vec<usize> = (0..random.usize(1..=2)).map(|_| random.usize(1..=2)).collect();
    let inputs =
        (0..spouts.iter().sum::<usize>() * INPUTS_PER_TASK).map(|_| Input::default()).collect();
    let (next_input, panics, coverage) = (0.into(), 0.into(), coverage.clone());
    let oracle = Arc::new(Oracle { seed, uses_threads, inputs, next_input, panics, coverage });
    let mut builder = TopologyBuilder::new("random");
    builder.config(keys::DISABLE_LOAD_AWARE, random.u8(..4) == 0);
    let components = spouts.len() + random.usize(1..=6);
    for (index, &tasks) in spouts.iter().enumerate() {
        let oracle = oracle.clone();
        let make =
            move || Source { oracle: oracle.clone(), random: Rng::new(), left: INPUTS_PER_TASK };
        shape(builder.spout(&index.to_string(), make), &mut random, tasks);
    }
    let mut taken = Vec::new();
    for index in spouts.len()..components {
        let (shared, tasks) = (oracle.clone(), random.usize(1..=3));
        let make = move || Step { oracle: shared.clone(), random: Rng::new(), waiting: None };
        let mut bolt = shape(builder.bolt(&index.to_string(), make), &mut random, tasks);
        let mut sources = vec![(random.usize(..index), 0)];
        sources
            .extend((0..random.u8(..3)).map(|_| (random.usize(..components), random.usize(..3))));
        sources.sort_unstable();
        sources.dedup();
        for source @ (component, stream) in sources {
            let key = vec!["key".to_string()];
            let groupings = [
                Grouping::Shuffle,
                Grouping::All,
                Grouping::Fields(key.clone()),
                Grouping::Global,
                Grouping::PartialKey(key),
            ];
            let grouping =
                if stream == 2 { Grouping::Direct } else { random.choice(groupings).unwrap() };
            let seen = &oracle.coverage;
            seen.all_groupings.fetch_add((grouping == Grouping::All).into(), SeqCst);
            seen.twin_subscribers.fetch_add(taken.contains(&source).into(), SeqCst);
            seen.cycles.fetch_add((component == index).into(), SeqCst);
            taken.push(source);
            bolt = bolt.input((&*component.to_string(), STREAMS[stream]), grouping);
        }
    }
    (builder, oracle)
}

fn seeds() -> Range<u64> {
    let seeds = std::env::var("RAINBAND_SEEDS").unwrap_or("0..60".into());
    let (first, end) = seeds.split_once("..").expect("a range of seeds");
    first.parse().unwrap()..end.parse().unwrap()
}

fn check(uses_threads: bool, run: impl Fn(TopologyBuilder) -> Report) {
    let coverage = Arc::default();
    for seed in seeds() {
        let (builder, oracle) = graph(seed, uses_threads, &coverage);
        let report = run(builder);
        assert_eq!(
            (&report.ending, report.snapshot.queued()),
            (&Ending::InputEnded, 0),
            "seed {seed}"
        );
        let outcomes = oracle.inputs.iter().map(|input| input.outcomes.load(SeqCst));
        assert_eq!(outcomes.filter(|&outcomes| outcomes != 1).count(), 0, "seed {seed}");
        for component in &report.snapshot.components {
            let counts = component.counts();
            let inputs =
                if component.role == graph::Role::Spout { counts.emitted } else { counts.executed };
            assert_eq!(counts.acked + counts.failed, inputs, "seed {seed}, {counts:?}");
        }
    }
    let Coverage {
        acks,
        fails,
        crashes,
        joins_of_one_root,
        joins_of_two_roots,
        cycles,
        all_groupings,
        twin_subscribers,
    } = &*coverage;
    let seen = [
        acks,
        fails,
        crashes,
        joins_of_one_root,
        joins_of_two_roots,
        cycles,
        all_groupings,
        twin_subscribers,
    ];
    assert!(seen.iter().all(|count| count.load(SeqCst) >= 5), "{seen:?}");
}

#[test]
fn each_input_has_one_true_outcome_in_simulation() {
    check(false, |builder| TestKit::with_spouts(builder.build().unwrap()).finish());
}

#[test]
fn each_input_has_one_true_outcome_on_threads() {
    check(true, run);
}

#[test]
fn each_input_has_one_true_outcome_over_a_socket() {
    check(true, |mut builder| {
        builder.config(keys::ALWAYS_SERIALIZE, true);
        run(builder)
    });
}
