//! Any value as valid JSON, without loss.

use std::io::{self, Write};

use base64::display::Base64Display;
use base64::engine::general_purpose::STANDARD;
use rainband_topology::{Tuple, Value, View};

pub(super) fn write_line(to: &mut Vec<u8>, tuple: Tuple<'_>) -> io::Result<()> {
    let fields = tuple.fields().iter().zip(tuple.values());
    write_each(to, *b"{}", fields, |to, (name, value)| write_member(to, name, value))?;
    to.write_all(b"\n")
}

fn write_value(to: &mut Vec<u8>, value: &Value) -> io::Result<()> {
    let base64 = |bytes| Base64Display::new(bytes, &STANDARD);
    match value.view() {
        View::Float(float) if !float.is_finite() => write!(to, r#"{{"$float":"{float}"}}"#),
        View::Null | View::Bool(_) | View::Int(_) | View::Float(_) | View::Text(_) => {
            Ok(serde_json::to_writer(to, value)?)
        }
        View::BigInt(int) => write!(to, "{int}"),
        View::Bytes(bytes) => write!(to, r#"{{"$bytes":"{}"}}"#, base64(bytes)),
        View::List(items) => write_each(to, *b"[]", items, |to, item| write_value(to, &item)),
        View::Map(entries) if entries.clone().all(|(key, _)| plain_key(&key).is_some()) => {
            write_each(to, *b"{}", entries, |to, (key, value)| {
                write_member(to, plain_key(&key).unwrap_or_default(), &value)
            })
        }
        View::Map(entries) => {
            to.write_all(br#"{"$map":"#)?;
            write_each(to, *b"[]", entries, |to, (key, value)| {
                write_each(to, *b"[]", [&*key, &*value], write_value)
            })?;
            to.write_all(b"}")
        }
        View::Opaque { format, bytes } => match value.decode::<Value>() {
            // A format that cannot be decoded comes back as the bytes that it was.
            Ok(decoded) if decoded.as_bytes() != Some(bytes) => write_value(to, &decoded),
            _ => {
                let format = serde_json::Value::from(format);
                write!(to, r#"{{"$opaque":[{format},"{}"]}}"#, base64(bytes))
            }
        },
    }
}

/// The key, if it can stand in an object without being taken for one of our tags.
fn plain_key(key: &Value) -> Option<&str> {
    key.as_str().filter(|key| !key.starts_with('$'))
}

fn write_member(to: &mut Vec<u8>, name: &str, value: &Value) -> io::Result<()> {
    serde_json::to_writer(&mut *to, name)?;
    to.push(b':');
    write_value(to, value)
}

fn write_each<T>(
    to: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut Vec<u8>, T) -> io::Result<()>,
) -> io::Result<()> {
    to.push(open);
    for (index, item) in items.into_iter().enumerate() {
        to.extend((index > 0).then_some(b','));
        write(to, item)?;
    }
    to.write_all(&[close])
}
