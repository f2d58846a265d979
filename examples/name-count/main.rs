//! Draws names at random, counts each, and prints it with "!!!" appended and its count so far.

use std::process::ExitCode;

use rainband::connectors::Print;
use rainband::{Context, KeyedMap, Next, Result, Spout, SpoutOutput, TopologyBuilder, bolt_fn};

/// Names of winds.
const NAMES: [&str; 5] = ["bora", "chinook", "mistral", "sirocco", "zephyr"];

/// Emits as many names as the setting `names.total` says.
#[derive(Default)]
struct Names {
    left: u64,
}

impl Spout for Names {
    type Id = ();

    fn open(&mut self, context: &Context, _: &mut SpoutOutput<()>) -> Result {
        self.left = context.config().get("names.total")?.unwrap_or(20);
        Ok(())
    }

    fn next(&mut self, out: &mut SpoutOutput<()>) -> Result<Next> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(Next::End) };
        self.left = left;
        out.emit([fastrand::choice(NAMES)])?;
        Ok(Next::More)
    }
}

/// Everything but the printing, which the tests do without.
fn topology() -> TopologyBuilder {
    let exclaim = || {
        let mut counts = KeyedMap::<u64>::new();
        bolt_fn(move |input, out| {
            let name = input.str("name")?;
            let count = counts.entry(name);
            *count += 1;
            out.emit((format!("{name}!!!"), *count))
        })
    };
    let mut builder = TopologyBuilder::new("name-count");
    builder.spout("names", Names::default).output(["name"]);
    // The fields grouping sends a name to the same task each time, so that its count is whole.
    builder
        .bolt("exclaim", exclaim)
        .parallelism(3)
        .fields("names", ["name"])
        .output(["name", "count"]);
    builder
}

fn main() -> ExitCode {
    let mut builder = topology();
    builder.bolt("out", Print::stdout).global("exclaim");
    rainband::main(builder)
}

#[cfg(test)]
mod tests {
    use rainband::testing::{TestKit, tuples};

    use super::*;

    #[test]
    fn exclaims_each_name_with_its_count_so_far() -> Result {
        let mut kit = TestKit::new(topology().build()?);
        for name in ["bora", "zephyr", "bora"] {
            kit.feed("names", [[name]]);
        }
        let expected = [("bora!!!", 1), ("zephyr!!!", 1), ("bora!!!", 2)];
        assert_eq!(kit.emitted("exclaim"), tuples(expected));
        Ok(())
    }

    #[test]
    fn draws_as_many_names_as_it_is_told_to() -> Result {
        let mut builder = topology();
        builder.config("names.total", 7);
        let mut kit = TestKit::with_spouts(builder.build()?);
        assert!(kit.finish().is_success());
        assert_eq!(kit.emitted("exclaim").len(), 7);
        Ok(())
    }
}
