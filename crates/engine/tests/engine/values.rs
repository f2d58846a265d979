//! Values read the same within a worker and across a link.

use std::collections::BTreeMap;

use rainband_topology::graph::keys;
use rainband_topology::*;
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Weather {
    Dry,
    Rain { millimetres: f32, places: Vec<String> },
}

struct Unencodable;

impl Serialize for Unencodable {
    fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
        Err(serde::ser::Error::custom("it holds a socket"))
    }
}

fn rain() -> Weather {
    Weather::Rain { millimetres: 2.5, places: vec!["coast".into()] }
}

fn samples() -> Vec<Value> {
    let nested = BTreeMap::from([("a", vec![Some(1), None]), ("b", vec![])]);
    let mut values = vec![
        Value::new(Serde(rain())).unwrap(),
        Value::NULL,
        true.into(),
        i64::MIN.into(),
        (-BigInt::from(7).pow(100)).into(),
        f64::NAN.into(),
        (-0.0).into(),
        f64::INFINITY.into(),
        Value::new(nested).unwrap(),
        Value::opaque("pickle", b"\x80\x04"),
    ];
    for len in [0, 5, 6, 400, 2 << 20] {
        values.extend(["雨".repeat(len).into(), Value::bytes(vec![0xff; len * 3])]);
    }
    values
}

#[test]
fn every_value_arrives_whole_and_one_that_cannot_be_sent_fails_alone() {
    for is_wired in [false, true] {
        let log = Log::new();
        let count = samples().len() as i64;
        let mut builder = with_spout(move || {
            spout_fn(move |out| (-2..count).try_for_each(|n| out.emit([n])).map(|()| Next::End))
        });
        builder.config(keys::ALWAYS_SERIALIZE, is_wired);
        let make = || {
            let samples = samples();
            bolt_fn(move |input, out| match input.i64(0)? {
                -2 => out.emit((0, Serde(Unencodable))),
                -1 => out.emit((0, Value::bytes(vec![0; TUPLE_BYTES_MAX + 1]))),
                n => out.emit((n, &samples[n as usize])),
            })
        };
        builder.bolt("make", make).shuffle("numbers").output(["n", "value"]);
        builder.bolt("forward", forward).shuffle("make").output(["n", "value"]);
        let sender = log.sender();
        let collect = move || {
            let sender = sender.clone();
            bolt_fn(move |input, _| {
                if input.i64("n")? == 0 {
                    assert_eq!(input.decode::<Weather>("value")?, rain());
                    assert!(input.decode::<u8>("value").is_err());
                }
                Ok(sender.send(input.get("value")?.clone())?)
            })
        };
        builder.bolt("collect", collect).shuffle("forward");
        let report = run(builder);
        // Their debug forms tell -0.0 from 0, which equality does not.
        assert!(format!("{:?}", log.all()) == format!("{:?}", samples()));
        assert_eq!(report.faults(), ["bolt `make` dropped 2 tuples that nobody will replay"]);
        let errors = &report.snapshot.component("make").tasks[0].errors;
        assert_eq!(errors[0].message, "field `value` of `make` cannot be sent: it holds a socket");
        assert!(errors[1].message.ends_with("it takes 67108865 bytes, and the limit is 67108864"));
    }
}

#[test]
fn a_large_value_is_never_copied_within_a_worker() {
    let (log, document) = (Log::new(), Value::from("d".repeat(15_000)));
    let address = document.as_str().unwrap().as_ptr().addr();
    let mut builder = with_spout(move || spout_iter(vec![[document.clone()]; 100]));
    builder.bolt("forward", forward).shuffle("numbers").output(["n"]);
    let sender = log.sender();
    let locate = move || {
        let sender = sender.clone();
        bolt_fn(move |input, _| Ok(sender.send(input.str(0)?.as_ptr().addr())?))
    };
    builder.bolt("locate", locate).parallelism(2).all("forward");
    assert_success(&run(builder));
    assert_eq!(log.all(), [address; 200]);
}

#[test]
fn typed_reads_give_each_kind() {
    let mut builder = TopologyBuilder::new("test");
    builder.spout("all", || spout_iter([[0; 4]])).output(["float", "int", "flag", "bytes"]);
    let read = || {
        bolt_fn(|input, out| {
            out.emit((
                input.f64("float")? + input.f64("int")?,
                !input.bool(2)?,
                input.bytes(3)?.len(),
            ))
        })
    };
    builder.bolt("read", read).shuffle("all").output(["sum", "flag", "len"]);
    let mut kit = kit(builder);
    kit.feed("all", [(0.5, 2, true, ValueRef::bytes(b"abc"))]);
    assert_eq!(kit.emitted("read"), rainband_engine::testing::tuples([(2.5, false, 3)]));
}
