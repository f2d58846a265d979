//! One spout, a shuffle to the splitters, and a fields grouping to the counters.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::{Arc, Mutex, Once};

use compact_str::CompactString;
use rainband::{Bolt, KeyedMap, Next, Output, Result, TopologyBuilder, Tuple, bolt_fn, spout_fn};
use rustc_hash::FxBuildHasher;
use serde_json::{Value as Json, json};

use crate::{Text, run};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    text: Text,
    #[arg(long)]
    repeat: usize,
    #[arg(long)]
    unacked: bool,
    /// Counts in a standard `HashMap`, with the key type and hasher that the timely peer has.
    #[arg(long)]
    plain: bool,
    #[arg(long, default_value_t = 2)]
    parallelism: usize,
}

/// What the harness checks a run's answer by.
#[derive(Default)]
pub struct Totals {
    words: u64,
    distinct: u64,
    checksum: u64,
}

impl Totals {
    fn add(&mut self, word: &str, count: u64) {
        self.words += count;
        self.distinct += 1;
        let term = count.wrapping_mul(count).wrapping_mul(word.len() as u64);
        self.checksum = self.checksum.wrapping_add(term);
    }
}

#[derive(Default)]
pub struct KeyedCount(KeyedMap<u64>, Arc<Mutex<Totals>>);

impl Bolt for KeyedCount {
    fn execute(&mut self, input: Tuple<'_>, _: &mut Output) -> Result {
        *self.0.entry(input.key(0)?) += 1;
        Ok(())
    }

    fn finish(&mut self, _: &mut Output) -> Result {
        let mut totals = self.1.lock().expect("no counter panics");
        self.0.iter().for_each(|(word, &count)| totals.add(&word.to_string(), count));
        Ok(())
    }
}

struct PlainCount(HashMap<CompactString, u64, FxBuildHasher>, Arc<Mutex<Totals>>);

impl Bolt for PlainCount {
    fn execute(&mut self, input: Tuple<'_>, _: &mut Output) -> Result {
        let word = input.str(0)?;
        match self.0.get_mut(word) {
            Some(count) => *count += 1,
            None => drop(self.0.insert(word.into(), 1)),
        }
        Ok(())
    }

    fn finish(&mut self, _: &mut Output) -> Result {
        let mut totals = self.1.lock().expect("no counter panics");
        self.0.iter().for_each(|(word, &count)| totals.add(word, count));
        Ok(())
    }
}

fn split(input: Tuple<'_>, out: &mut Output) -> Result {
    for word in input.str(0)?.split_ascii_whitespace() {
        out.emit([word])?;
    }
    Ok(())
}

/// Adds the splitters and the counters behind the spout `lines`.
pub fn add_bolts<B: Bolt + 'static>(
    builder: &mut TopologyBuilder,
    parallelism: usize,
    counter: impl Fn() -> B + Send + Sync + 'static,
) {
    builder
        .bolt("words", || bolt_fn(split))
        .parallelism(parallelism)
        .shuffle("lines")
        .output(["word"]);
    builder.bolt("counts", counter).parallelism(parallelism).fields("words", ["word"]);
}

pub fn rate(options: &Options) -> Result<Json> {
    let (lines, repeat, is_acked) = (options.text.lines()?, options.repeat, !options.unacked);
    let mut builder = TopologyBuilder::new("word-count");
    let spout = move || {
        let mut lines = std::iter::repeat_n(lines, repeat).flatten();
        spout_fn(move |out| {
            let Some(line) = lines.next() else { return Ok(Next::End) };
            if is_acked { out.emit_tracked((), [line]) } else { out.emit([line]) }?;
            Ok(Next::More)
        })
    };
    builder.spout("lines", spout).output(["line"]);
    let totals = Arc::new(Mutex::new(Totals::default()));
    let shared = totals.clone();
    if options.plain {
        let counter = move || PlainCount(HashMap::default(), shared.clone());
        add_bolts(&mut builder, options.parallelism, counter);
    } else {
        let counter = move || KeyedCount(KeyedMap::new(), shared.clone());
        add_bolts(&mut builder, options.parallelism, counter);
    }
    let snapshot = run(builder)?;
    assert_eq!(
        snapshot.counts("lines").acked as usize,
        usize::from(is_acked) * lines.len() * repeat
    );
    let Totals { words, distinct, checksum } = *totals.lock().expect("no counter panics");
    let seconds = snapshot.elapsed.as_secs_f64();
    Ok(json!({"seconds": seconds, "words": words, "distinct": distinct, "checksum": checksum}))
}

pub fn idle(text: &Text) -> Result<Json> {
    static FIRST: Once = Once::new();
    let mut lines = BufReader::new(File::open(&text.text)?).lines().map_while(std::io::Result::ok);
    let first = lines.find(|line| !line.trim().is_empty());
    let mut builder = TopologyBuilder::new("footprint");
    let spout = move || {
        let mut first = first.clone();
        spout_fn(move |out| {
            first.take().map_or(Ok(()), |line| out.emit_tracked((), [line]))?;
            Ok(Next::Idle)
        })
    };
    builder.spout("lines", spout).output(["line"]);
    add_bolts(&mut builder, 2, || {
        let mut counts = KeyedMap::<u64>::new();
        bolt_fn(move |input, _| {
            FIRST.call_once(|| println!("{}", json!({"first_tuple": true})));
            *counts.entry(input.key(0)?) += 1;
            Ok(())
        })
    });
    run(builder).map(|_| Json::Null)
}
