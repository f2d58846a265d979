use std::io::{self, Write};
use std::sync::mpsc::{self, Sender};

use rainband_connectors::Print;
use rainband_engine::testing::TestKit;
use rainband_topology::{BigInt, Result, Serde, TopologyBuilder, Value, spout_iter};

use crate::assert_has;

/// Passes each write on, and is a closed pipe once nobody listens.
struct Pipe(Sender<String>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let sent = self.0.send(String::from_utf8(bytes.into()).unwrap());
        sent.map(|()| bytes.len()).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn start(pipe: Sender<String>) -> TestKit {
    let mut builder = TopologyBuilder::new("print");
    builder.spout("values", || spout_iter([[0]])).output(["v"]);
    builder.bolt("out", move || Print::to(Pipe(pipe.clone()))).shuffle("values");
    TestKit::new(builder.build().unwrap())
}

#[test]
fn every_value_prints_without_loss() -> Result {
    let cases = [
        (Value::NULL, "null"),
        (true.into(), "true"),
        (1.into(), "1"),
        (1.0.into(), "1.0"),
        ((-0.0).into(), "-0.0"),
        (f64::NAN.into(), r#"{"$float":"NaN"}"#),
        (f64::NEG_INFINITY.into(), r#"{"$float":"-inf"}"#),
        (BigInt::from(-10).pow(41).into(), "-100000000000000000000000000000000000000000"),
        ("é\"\n\x1b".into(), r#""é\"\n\u001b""#),
        (Value::bytes(*b"\xff\0"), r#"{"$bytes":"/wA="}"#),
        (Value::list([1.5, f64::INFINITY])?, r#"[1.5,{"$float":"inf"}]"#),
        (Value::map([("b", 1), ("a", 2)])?, r#"{"b":1,"a":2}"#),
        (Value::map([(1, "a"), (2, "b")])?, r#"{"$map":[[1,"a"],[2,"b"]]}"#),
        (Value::map([("$bytes", "AA==")])?, r#"{"$map":[["$bytes","AA=="]]}"#),
        (Value::new(Serde((1, "a")))?, r#"[1,"a"]"#),
        (Value::opaque("kryo", b"\x01"), r#"{"$opaque":["kryo","AQ=="]}"#),
        (Value::opaque("msgpack", b"\xc1"), r#"{"$opaque":["msgpack","wQ=="]}"#),
    ];
    let (pipe, written) = mpsc::channel();
    let mut kit = start(pipe);
    for (value, json) in cases {
        kit.feed("values", [[value]]);
        assert_eq!(written.try_recv()?, format!("{{\"v\":{json}}}\n"));
    }
    Ok(())
}

#[test]
fn writes_are_few_and_hold_whole_lines() {
    let (pipe, written) = mpsc::channel();
    let mut kit = start(pipe);
    kit.feed("values", (0..20_000).map(|number| [number]));
    let writes: Vec<_> = written.try_iter().collect();
    assert!(writes.len() < 2000 && writes.iter().all(|write| write.ends_with('\n')));
    assert_eq!((writes.concat().lines().count(), kit.acked("values").len()), (20_000, 20_000));
}

#[test]
fn a_closed_pipe_is_fatal_and_nothing_unwritten_is_acked() {
    let mut kit = start(mpsc::channel().0);
    kit.feed("values", [[1], [2]]);
    assert_has(&kit.finish().faults()[0], "the program that read it has closed the pipe");
    assert!(kit.acked("values").is_empty());
}
