//! Values and serde: users' own types as values, and values in any serde format.

use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::nested::Container;
use super::{Kind, NESTING_MAX, ToValue, Value, ValueError, ValueRef, View};

/// The name of the opaque format that [`Serde`] writes.
const MESSAGE_PACK: &str = "msgpack";

/// Sends any type that implements `Serialize` as one value. Read it back with [`Value::decode`] or
/// [`Tuple::decode`](crate::Tuple::decode).
///
/// ```
/// use rainband_topology::{Serde, Value};
///
/// #[derive(Debug, PartialEq, serde::Serialize, serde::Deserialize)]
/// struct Reading { sensor: String, celsius: f32 }
///
/// let reading = Reading { sensor: "roof".into(), celsius: 21.5 };
/// let value = Value::new(Serde(&reading))?;
/// assert_eq!(value.decode::<Reading>()?, reading);
/// # Ok::<(), rainband_topology::ValueError>(())
/// ```
pub struct Serde<T>(pub T);

fn refused(error: impl fmt::Display) -> ValueError {
    ValueError::Serde(error.to_string())
}

impl<T: Serialize> ToValue for Serde<T> {
    fn to_value(&self) -> Result<ValueRef<'_>, ValueError> {
        let bytes = rmp_serde::to_vec_named(&self.0).map_err(refused)?;
        Ok(Value::opaque(MESSAGE_PACK, &bytes).into())
    }
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ValueError> {
    let mut deserializer = rmp_serde::Deserializer::from_read_ref(bytes);
    deserializer.set_max_depth(NESTING_MAX + 1);
    T::deserialize(&mut deserializer).map_err(refused)
}

impl Value {
    /// What a [`Serde`] value holds, as plain values.
    pub(super) fn unpacked(&self) -> Option<Result<Self, ValueError>> {
        let View::Opaque { format: MESSAGE_PACK, bytes } = self.view() else { return None };
        Some(unpack(bytes))
    }

    /// Reads this value as a `T`: one that was sent as [`Serde`], or a plain value of its shape,
    /// such as a map for a struct.
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, ValueError> {
        match self.view() {
            View::Opaque { format: MESSAGE_PACK, bytes } => unpack(bytes),
            _ => unpack(&rmp_serde::to_vec(self).map_err(refused)?),
        }
    }
}

/// An integer beyond 128 bits is written as its decimal text, and a [`Serde`] value as what it
/// holds.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.view() {
            View::Null => to.serialize_unit(),
            View::Bool(flag) => to.serialize_bool(flag),
            View::Int(int) => to.serialize_i64(int),
            View::BigInt(int) => match (u64::try_from(&int), i128::try_from(&int)) {
                (Ok(int), _) => to.serialize_u64(int),
                (_, Ok(int)) => to.serialize_i128(int),
                _ => to.collect_str(&int),
            },
            View::Float(float) => to.serialize_f64(float),
            View::Text(text) => to.serialize_str(text),
            View::List(items) => to.collect_seq(items),
            View::Map(entries) => to.collect_map(entries),
            View::Opaque { format: MESSAGE_PACK, bytes } => {
                unpack::<Self>(bytes).map_err(serde::ser::Error::custom)?.serialize(to)
            }
            View::Bytes(bytes) | View::Opaque { bytes, .. } => to.serialize_bytes(bytes),
        }
    }
}

impl Serialize for ValueRef<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        Value::serialize(self, to)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(Visitor)
    }
}

struct Visitor;

macro_rules! visit {
    ($($method:ident($type:ty) => $build:path;)*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok($build(value))
        }
    )*};
}

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value")
    }

    visit! {
        visit_bool(bool) => Value::from;
        visit_i64(i64) => Value::from;
        visit_u64(u64) => Value::from;
        visit_i128(i128) => Value::from;
        visit_u128(u128) => Value::from;
        visit_f64(f64) => Value::from;
        visit_str(&str) => Value::from;
        visit_bytes(&[u8]) => Value::bytes;
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::NULL)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Container::default();
        while let Some(item) = items.next_element::<Value>()? {
            list.push(&item).map_err(de::Error::custom)?;
        }
        Ok(list.finish(Kind::List))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut map = Container::default();
        while let Some((key, value)) = entries.next_entry::<Value, Value>()? {
            map.push(&key).and_then(|()| map.push(&value)).map_err(de::Error::custom)?;
        }
        Ok(map.finish(Kind::Map))
    }
}
