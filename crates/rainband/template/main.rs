//! Counts the words of a few lines.

use std::process::ExitCode;

use rainband::connectors::Print;
use rainband::{Bolt, KeyedMap, Output, Result, TopologyBuilder, Tuple, bolt_fn, spout_iter};

const LINES: [[&str; 1]; 2] = [["the rain comes in bands"], ["the wind follows the rain"]];

fn split(input: Tuple<'_>, out: &mut Output) -> Result {
    for word in input.str("line")?.split_whitespace() {
        out.emit([word])?;
    }
    Ok(())
}

#[derive(Default)]
struct Count(KeyedMap<u64>);

impl Bolt for Count {
    fn execute(&mut self, input: Tuple<'_>, out: &mut Output) -> Result {
        let count = self.0.entry(input.key("word")?);
        *count += 1;
        out.emit((input.get("word")?, *count))
    }
}

/// Everything but the printing, which the tests do without.
fn topology() -> TopologyBuilder {
    let mut builder = TopologyBuilder::new("{{name}}");
    // To read files or standard input instead, use `rainband::connectors::LineSpout`.
    builder
        .spout("lines", || spout_iter(LINES))
        .output(["line"]);
    builder
        .bolt("words", || bolt_fn(split))
        .shuffle("lines")
        .output(["word"]);
    builder
        .bolt("counts", Count::default)
        .parallelism(2)
        .fields("words", ["word"])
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
    fn counts_each_word() -> Result {
        let mut kit = TestKit::new(topology().build()?);
        kit.feed("lines", [["rain rain"]]);
        assert_eq!(kit.emitted("counts"), tuples([("rain", 1), ("rain", 2)]));
        assert_eq!(kit.acked("lines").len(), 1);
        Ok(())
    }
}
