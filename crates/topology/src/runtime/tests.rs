use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::task::Waker;

use fastrand::Rng;

use super::lane::lane;
use super::layout::{Marker, Measured};
use super::*;
use crate::graph::Plan;
use crate::value::tests::random_value;
use crate::{FailureKind, TaskId, TopologyBuilder, Value, bolt_fn, spout_iter};

const SPOUT: TaskId = TaskId(2);
const EDGE: (TaskId, TaskId) = (SPOUT, TaskId(3));

/// A spout whose stream at index `n` has `n` fields, and a bolt that takes all three.
fn plan() -> Plan {
    let mut builder = TopologyBuilder::new("test");
    let spout = builder.spout("a", || spout_iter([[0]]));
    spout.stream("0", [""; 0]).stream("1", ["x"]).stream("2", ["x", "y"]);
    let bolt = builder.bolt("b", || bolt_fn(|_, _| Ok(())));
    bolt.shuffle(("a", "0")).shuffle(("a", "1")).shuffle(("a", "2"));
    builder.build().unwrap().plan().unwrap()
}

fn rows(plan: &Plan) -> (RowWriter, RowReader) {
    row_lane(plan, EDGE, 7, Waker::noop().clone())
}

/// A row's roots, edge and values.
type Owned = (Vec<Root>, u64, Vec<Value>);

fn push_random(writer: &mut RowWriter, random: &mut Rng) -> Owned {
    let values: Vec<_> = (0..random.usize(..3)).map(|_| random_value(random, 2)).collect();
    let roots: Vec<_> = (0..random.u64(..4)).map(|number| Root::new(SPOUT, number)).collect();
    let edge = writer.push(Marker::new(values.len(), values.len()), &roots, Measured::new(&values));
    (roots, edge, values)
}

fn read_some(reader: &mut RowReader, words_max: usize, to: &mut Vec<Owned>) {
    reader.read(words_max, |batch| {
        let mut roots = Vec::new();
        while let Some(row) =
            batch.peek(Root::NONE, |root, all| roots = root.or_listed(all).to_vec())
        {
            assert_eq!(row.tuple.stream(), row.tuple.values().len().to_string());
            let edge = batch.edges.take(u64::from(!roots.is_empty()));
            to.push((std::mem::take(&mut roots), edge, row.tuple.values().to_vec()));
            batch.pass(&row);
        }
    });
    reader.lane.grant(1000);
}

fn read_all(reader: &mut RowReader) -> Vec<Owned> {
    let mut read = Vec::new();
    while !reader.lane.is_empty() {
        read_some(reader, usize::MAX, &mut read);
    }
    read
}

#[test]
fn a_lane_keeps_every_word_in_order_across_threads() {
    const WORDS: u64 = 300_000;
    let (mut writer, mut reader) = lane(16, Waker::noop().clone());
    let producer = std::thread::spawn(move || {
        let (mut random, mut next) = (Rng::with_seed(3), 0..);
        while next.start < WORDS {
            while !writer.has_credit() {
                std::thread::yield_now();
            }
            writer.write(random.usize(1..90), |words| words.fill_with(|| next.next().unwrap()));
        }
    });
    let (mut random, mut expected) = (Rng::with_seed(4), 0);
    while expected < WORDS {
        let span = reader.span();
        let taken = random.usize(..=span.len());
        assert!(span[..taken].iter().copied().eq(expected..expected + taken as u64));
        expected += taken as u64;
        reader.advance(taken);
        reader.grant(random.u64(1000..20_000));
        std::thread::yield_now();
    }
    producer.join().unwrap();
}

#[test]
fn rows_read_back_with_the_edges_they_were_sent_with() {
    let (mut random, (mut writer, mut reader)) = (Rng::with_seed(5), rows(&plan()));
    let (mut sent, mut read) = (Vec::new(), Vec::new());
    for _ in 0..3000 {
        sent.push(push_random(&mut writer, &mut random));
        if random.u8(..4) == 0 {
            read_some(&mut reader, random.usize(1..400), &mut read);
        }
    }
    drop(writer);
    read.extend(read_all(&mut reader));
    assert_eq!(read, sent);
}

#[test]
fn a_large_value_is_shared_and_let_go_once_it_is_read() {
    let content: Arc<[u8]> = vec![1; 15_000].into();
    let (mut writer, mut reader) = rows(&plan());
    writer.push(Marker::new(1, 1), &[], Measured::new(&[Value::bytes(content.clone())]));
    let read = read_all(&mut reader);
    assert_eq!(read[0].2[0].as_bytes().unwrap().as_ptr(), content.as_ptr());
    drop(read);
    writer.lane.release_pins();
    read_all(&mut reader);
    assert_eq!(Arc::strong_count(&content), 1);
}

#[test]
fn large_values_use_up_credit() {
    let (mut writer, mut reader) = rows(&plan());
    reader.lane.grant(1 << 16);
    let mut sent = 0;
    while writer.lane.has_credit() {
        writer.push(Marker::new(1, 1), &[], Measured::new(&[Value::bytes(vec![0; 1 << 20])]));
        sent += 1;
    }
    assert!(sent <= 11, "{sent} MB are waiting");
}

fn random_frame(plan: &Plan, random: &mut Rng, count: usize) -> (Vec<u64>, Vec<Owned>) {
    let (mut writer, mut reader) = rows(plan);
    let sent = (0..count).map(|_| push_random(&mut writer, random)).collect();
    let mut frame = Vec::new();
    while !reader.lane.is_empty() {
        reader.encode(random.usize(1..500), &mut frame);
    }
    (frame, sent)
}

#[test]
fn rows_cross_the_wire_with_their_edges() {
    let plan = plan();
    let (frame, sent) = random_frame(&plan, &mut Rng::with_seed(6), 1000);
    let (mut writer, mut reader) = rows(&plan);
    writer.decode(&plan, EDGE, &frame).unwrap();
    assert_eq!(read_all(&mut reader), sent);
}

#[test]
fn a_damaged_frame_is_refused_or_holds_valid_values() {
    let (plan, mut random, mut refused) = (plan(), Rng::with_seed(7), 0);
    for _ in 0..3000 {
        let (mut frame, _) = random_frame(&plan, &mut random, 2);
        let len = frame.len();
        match random.u8(..4) {
            0 => frame.truncate(random.usize(..len)),
            _ => frame[random.usize(..len.min(12))] ^= 1 << random.u8(..64),
        }
        let (mut writer, mut reader) = rows(&plan);
        refused += usize::from(writer.decode(&plan, EDGE, &frame).is_err());
        for (_, _, values) in read_all(&mut reader) {
            let shown = format!("{values:?}");
            assert!(str::from_utf8(shown.as_bytes()).is_ok());
            assert!(values.iter().all(|value| crate::ValueRef::checked(value.parts()).is_ok()));
        }
    }
    assert!(refused > 1000, "only {refused} were refused");
}

#[test]
fn outcomes_cross_the_wire_and_only_to_their_spout() {
    let (plan, root) = (plan(), Root::new(SPOUT, 9));
    let outcomes = [Outcome::Acked(u64::MAX), Outcome::Failed(FailureKind::TimedOut, EDGE.1)];
    let frame = outcomes.map(|outcome| outcome.encode(root));
    let (mut writer, mut reader) = ack_lane(Waker::noop().clone());
    writer.decode(&plan, SPOUT, frame.as_flattened()).unwrap();
    reader.read(|records| {
        assert!(records.iter().map(|&record| Outcome::decode(record).unwrap().1).eq(outcomes));
    });
    assert!(writer.decode(&plan, TaskId(3), frame.as_flattened()).is_err());
    let stranger = Outcome::Failed(FailureKind::Failed, TaskId(99)).encode(root);
    assert!(writer.decode(&plan, SPOUT, &stranger).is_err());
}

#[test]
fn neighbouring_edges_do_not_cancel() {
    // Two pairs with the same XOR would be four edges that complete a tree too early.
    for seed in [0, 1, u64::MAX, 1 << 63] {
        let mut edges = Edges::new(seed);
        let edges: Vec<u64> = std::iter::repeat_with(|| edges.take(1)).take(700).collect();
        assert_eq!(Edges::new(seed).take(700), edges.iter().fold(0, |all, edge| all ^ edge));
        let mut seen = HashSet::from([0]);
        for (at, first) in edges.iter().enumerate() {
            assert!(edges[..at].iter().all(|second| seen.insert(first ^ second)));
        }
    }
}

#[test]
fn the_ledger_agrees_with_a_plain_map() {
    let mut random = Rng::with_seed(8);
    let (mut ledger, mut model) = (Ledger::new(SPOUT), HashMap::new());
    let mut roots = Vec::new();
    for id in 0..50_000 {
        if roots.is_empty() || random.u8(..3) == 0 {
            let (root, edges) = (ledger.next_root(), random.u64(1..4));
            ledger.open(root, edges, Tree { id, emitted_nanos: 0 });
            assert!(model.insert(root.0, (edges, id)).is_none());
            roots.push(root);
            continue;
        }
        // Roots that were settled long ago come up too, as late outcomes do.
        let recent = if random.bool() { roots.len().saturating_sub(20) } else { 0 };
        let root = roots[random.usize(recent..roots.len())];
        let (outcome, edges) = match random.u64(..8) {
            0 => (Outcome::Failed(FailureKind::Failed, SPOUT), None),
            edges => (Outcome::Acked(edges % 4), Some(edges % 4)),
        };
        let is_settled = model.get_mut(&root.0).is_some_and(|(open, _)| {
            *open ^= edges.unwrap_or(*open);
            *open == 0
        });
        let expected = is_settled.then(|| model.remove(&root.0).unwrap().1);
        assert_eq!(ledger.apply(root, outcome).map(|tree| tree.id), expected);
        assert_eq!(ledger.len(), model.len());
    }
}

#[test]
fn outcomes_for_an_earlier_life_match_nothing() {
    let open = |ledger: &mut Ledger<()>| {
        let root = ledger.next_root();
        ledger.open(root, 1, Tree { id: (), emitted_nanos: 0 });
        root
    };
    let (mut earlier, mut later) = (Ledger::new(SPOUT), Ledger::new(SPOUT));
    let stale: Vec<_> = (0..100).map(|_| (open(&mut earlier), open(&mut later)).0).collect();
    assert!(stale.iter().all(|&root| later.apply(root, Outcome::Acked(1)).is_none()));
}
