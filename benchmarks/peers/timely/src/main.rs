//! Counts words on timely dataflow, and prints the time and the answer as one line of JSON.
//!
//! Each of two workers splits its own half of the text. Every word crosses the exchange, as an
//! inline string, and nothing is added up before it does.

mod batches;

use std::cell::RefCell;
use std::collections::HashMap;
use std::error::Error;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::time::Instant;

use compact_str::CompactString;
use rustc_hash::FxBuildHasher;
use timely::dataflow::channels::pact::ExchangeCore;
use timely::dataflow::operators::{Operator, Probe};
use timely::dataflow::{InputHandle, ProbeHandle};
use timely::worker::Worker;

use crate::batches::Batches;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const WORKERS: usize = 2;
/// An epoch is long enough to hide the cost of tracking progress, and its words still fit in cache.
const LINES_PER_EPOCH: usize = 1024;
/// Timely's queues have no bound, so a worker waits once it is this far ahead of the counters.
const EPOCHS_AHEAD_MAX: u64 = 8;

type Counts = HashMap<CompactString, u64, FxBuildHasher>;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, repeat] = arguments.as_slice() else {
        return Err("usage: timely-word-count FILE REPEAT".into());
    };
    let repeat: usize = repeat.parse()?;
    let lines: Vec<&str> = std::fs::read_to_string(file)?.leak().lines().collect();

    let start = Instant::now();
    let results = timely::execute(timely::Config::process(WORKERS), move |worker| {
        count_words(worker, &lines, repeat)
    })?
    .join();
    let seconds = start.elapsed().as_secs_f64();

    let (mut words, mut distinct, mut checksum) = (0, 0, 0_u64);
    for counts in results {
        for (word, count) in counts? {
            words += count;
            distinct += 1;
            checksum =
                checksum.wrapping_add(count.wrapping_mul(count).wrapping_mul(word.len() as u64));
        }
    }
    println!(
        r#"{{"seconds": {seconds}, "words": {words}, "distinct": {distinct}, "checksum": {checksum}}}"#
    );
    Ok(())
}

/// Sends this worker's share of the lines `repeat` times, and returns the words that it counted.
fn count_words(worker: &mut Worker, lines: &[&str], repeat: usize) -> Counts {
    let counts = Rc::new(RefCell::new(Counts::default()));
    let mut input = InputHandle::<u64, Batches>::new_with_builder();
    let probe = ProbeHandle::new();
    worker.dataflow(|scope| {
        let counts = Rc::clone(&counts);
        // The map picks a bucket by the low bits, so the exchange goes by others.
        let by_word = ExchangeCore::<Batches, _>::new_core(|word: &CompactString| {
            FxBuildHasher.hash_one(word.as_bytes()) >> 32
        });
        input
            .to_stream(scope)
            .unary::<Batches, _, _, _>(by_word, "Count", |_, _| {
                move |input, _| {
                    let mut counts = counts.borrow_mut();
                    input.for_each(|_, words| {
                        for word in words.iter() {
                            match counts.get_mut(word) {
                                Some(count) => *count += 1,
                                None => {
                                    counts.insert(word.clone(), 1);
                                }
                            }
                        }
                    });
                }
            })
            .probe_with(&probe);
    });

    // The workers take turns at the text, which keeps them in step when its parts differ.
    let (index, peers) = (worker.index(), worker.peers());
    for _ in 0..repeat {
        for epoch in lines.chunks(LINES_PER_EPOCH * peers) {
            for line in epoch.iter().skip(index).step_by(peers) {
                for word in line.split_ascii_whitespace() {
                    input.send(CompactString::new(word));
                }
            }
            let next = input.time() + 1;
            input.advance_to(next);
            worker.step();
            worker.step_while(|| probe.less_than(&next.saturating_sub(EPOCHS_AHEAD_MAX)));
        }
    }
    input.close();
    worker.step_while(|| !probe.done());
    counts.take()
}
