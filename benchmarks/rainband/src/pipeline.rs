//! A spout and three bolts in a row, acked. Each tuple is forwarded until it reaches the third.

use rainband::{Next, Result, TopologyBuilder, Value, bolt_fn, spout_fn};
use serde_json::{Value as Json, json};

use crate::run;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long)]
    tuple: Shape,
    #[arg(long)]
    tuples: i64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shape {
    /// Eight fields of mixed types.
    Small,
    /// A number and one shared text of 15 KB.
    Large,
}

pub fn rate(&Options { tuple: shape, tuples }: &Options) -> Result<Json> {
    let fields: &[&str] = match shape {
        Shape::Small => {
            &["number", "time", "reading", "valid", "note", "sensor", "place", "serial"]
        }
        Shape::Large => &["number", "document"],
    };
    let mut builder = TopologyBuilder::new("pipeline");
    let spout = move || {
        let (place, document) = ("p".repeat(40), Value::from("d".repeat(15 * 1024)));
        let mut numbers = 0..tuples;
        spout_fn(move |out| {
            let Some(n) = numbers.next() else { return Ok(Next::End) };
            match shape {
                Shape::Small => {
                    let reading = n as f64 / 2.0;
                    out.emit_tracked(
                        (),
                        (n, n * 7, reading, n % 2 == 0, Value::NULL, "sensor-17", &place, -n),
                    )?;
                }
                Shape::Large => out.emit_tracked((), (n, &document))?,
            }
            Ok(Next::More)
        })
    };
    builder.spout("source", spout).output(fields.iter().copied());
    for pair in ["source", "first", "second"].windows(2) {
        let forward = || bolt_fn(|input, out| out.emit(input));
        builder.bolt(pair[1], forward).shuffle(pair[0]).output(fields.iter().copied());
    }
    builder.bolt("third", || bolt_fn(|_, _| Ok(()))).shuffle("second");
    let snapshot = run(builder)?;
    Ok(
        json!({"seconds": snapshot.elapsed.as_secs_f64(), "tuples": snapshot.counts("source").acked}),
    )
}
