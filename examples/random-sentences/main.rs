//! Counts the words of random sentences, and reports and resets the counts every five seconds.

use std::process::ExitCode;
use std::time::Duration;

use rainband::connectors::Print;
use rainband::{Bolt, KeyedMap, Next, Output, Result, TopologyBuilder, Tuple, bolt_fn, spout_fn};

const SENTENCES: [&str; 4] = [
    "the rain comes in bands",
    "the wind turns before the rain",
    "a calm lies in the eye of the storm",
    "the glass falls and the sea gets up",
];

#[derive(Default)]
struct Counter(KeyedMap<u64>);

impl Bolt for Counter {
    fn execute(&mut self, input: Tuple<'_>, _: &mut Output) -> Result {
        *self.0.entry(input.key("word")?) += 1;
        Ok(())
    }

    fn tick(&mut self, out: &mut Output) -> Result {
        self.0.drain().try_for_each(|word_and_count| out.emit(word_and_count))
    }

    fn finish(&mut self, out: &mut Output) -> Result {
        self.tick(out)
    }
}

/// Everything but the printing, which the tests do without.
fn topology() -> TopologyBuilder {
    let sentences = || {
        spout_fn(|out| {
            out.emit([fastrand::choice(SENTENCES)])?;
            Ok(Next::IdleFor(Duration::from_millis(100)))
        })
    };
    let split = || {
        bolt_fn(|input, out| input.str(0)?.split_whitespace().try_for_each(|word| out.emit([word])))
    };
    let mut builder = TopologyBuilder::new("random-sentences");
    builder.spout("sentences", sentences).output(["sentence"]);
    builder.bolt("words", split).parallelism(3).shuffle("sentences").output(["word"]);
    builder
        .bolt("counts", Counter::default)
        .parallelism(2)
        .fields("words", ["word"])
        .tick_every(Duration::from_secs(5))
        .output(["word", "count"]);
    builder
}

fn main() -> ExitCode {
    let mut builder = topology();
    builder.bolt("out", Print::stdout).global("counts");
    rainband::main(builder)
}

#[cfg(test)]
mod tests {
    use rainband::testing::{TestKit, tuples};

    use super::*;

    #[test]
    fn reports_and_resets_every_five_seconds() -> Result {
        let mut kit = TestKit::new(topology().build()?);
        kit.feed("sentences", [["rain rain"], ["rain"]]);
        kit.advance(Duration::from_millis(4999));
        assert!(kit.emitted("counts").is_empty());
        kit.advance(Duration::from_millis(1));
        assert_eq!(kit.emitted("counts"), tuples([("rain", 3)]));

        kit.feed("sentences", [["rain"]]);
        assert!(kit.finish().is_success());
        assert_eq!(kit.emitted("counts"), tuples([("rain", 1)]));
        Ok(())
    }

    #[test]
    fn counts_every_word_that_its_spout_emits() -> Result {
        let mut kit = TestKit::with_spouts(topology().build()?);
        kit.advance(Duration::from_secs(12));
        assert_eq!(kit.stop().snapshot.counts("sentences").emitted, 121);
        let counted: i64 = kit.emitted("counts").iter().filter_map(|row| row[1].as_i64()).sum();
        assert_eq!(counted as usize, kit.emitted("words").len());
        Ok(())
    }
}
