//! Reading a value.

use std::fmt;

use num_bigint::BigInt;

use super::cell::{BOOL, FLOAT, INT, NULL};
use super::{Entries, Items, Kind, Parts, Value};

/// What a [`Value`] holds.
#[derive(Clone)]
pub enum View<'a> {
    /// Nothing.
    Null,
    /// True or false.
    Bool(bool),
    /// An integer that fits 64 bits.
    Int(i64),
    /// An integer that does not.
    BigInt(BigInt),
    /// A float, NaN and the infinities included.
    Float(f64),
    /// UTF-8 text.
    Text(&'a str),
    /// Any bytes.
    Bytes(&'a [u8]),
    /// A list of values.
    List(Items<'a>),
    /// A map from values to values.
    Map(Entries<'a>),
    /// What a serializer made of a user's own type.
    Opaque {
        /// The serializer's name.
        format: &'a str,
        /// Its output.
        bytes: &'a [u8],
    },
}

impl Value {
    /// What this value holds, to match on.
    #[inline]
    pub fn view(&self) -> View<'_> {
        self.parts().view()
    }

    #[inline(always)]
    fn scalar_bits(&self, tag: u8) -> Option<u64> {
        (self.tag() == tag).then(|| self.bits()[0])
    }

    /// Whether this is null.
    #[inline]
    pub fn is_null(&self) -> bool {
        self.tag() == NULL
    }

    /// The bool, if this is one.
    #[inline]
    pub fn as_bool(&self) -> Option<bool> {
        self.scalar_bits(BOOL).map(|bits| bits != 0)
    }

    /// The integer, if this is one that fits.
    #[inline]
    pub fn as_i64(&self) -> Option<i64> {
        self.scalar_bits(INT).map(|bits| bits as i64)
    }

    /// The number, if this is a float or a 64-bit integer.
    #[inline]
    pub fn as_f64(&self) -> Option<f64> {
        self.scalar_bits(FLOAT).map(f64::from_bits).or_else(|| Some(self.as_i64()? as f64))
    }

    /// The bytes, if this is bytes.
    #[inline]
    pub fn as_bytes(&self) -> Option<&[u8]> {
        match self.parts() {
            Parts::Content(Kind::Bytes, bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The kind of this value in words, for messages.
    pub fn kind_name(&self) -> &'static str {
        match self.view() {
            View::Null => "null",
            View::Bool(_) => "a bool",
            View::Int(_) => "an integer",
            View::BigInt(_) => "a big integer",
            View::Float(_) => "a float",
            View::Text(_) => "text",
            View::Bytes(_) => "bytes",
            View::List(_) => "a list",
            View::Map(_) => "a map",
            View::Opaque { .. } => "an opaque value",
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.view() {
            View::Null => f.write_str("null"),
            View::Bool(value) => value.fmt(f),
            View::Int(value) => value.fmt(f),
            View::BigInt(value) => value.fmt(f),
            View::Float(value) => value.fmt(f),
            View::Text(text) => text.fmt(f),
            View::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            View::List(items) => f.debug_list().entries(items).finish(),
            View::Map(entries) => f.debug_map().entries(entries).finish(),
            View::Opaque { format, bytes } => match self.unpacked() {
                Some(Ok(value)) => value.fmt(f),
                _ => write!(f, "<{format}, {} bytes>", bytes.len()),
            },
        }
    }
}

impl fmt::Debug for super::ValueRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Value::fmt(self, f)
    }
}

/// Text as it is, and anything else as [`Debug`](fmt::Debug) shows it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_str() {
            Some(text) => f.pad(text),
            None => fmt::Debug::fmt(self, f),
        }
    }
}
