//! When two values are equal.
//!
//! Numbers compare by what they are worth, so 1 equals 1.0 and 0 equals -0.0. NaN equals NaN, so
//! that it can be a key. Maps are equal in any order. Each value has one canonical form, which all
//! values equal to it share.

use std::hash::{Hash, Hasher};

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::cell::FLOAT;
use super::nested::write_item;
use super::{Buffer, Kind, Parts, Value, ValueRef, View};

/// Calls `then` with the canonical form of `value`.
#[inline(always)]
pub(crate) fn canonical<R>(value: &Value, then: impl FnOnce(&Value) -> R) -> R {
    match value.parts() {
        Parts::Scalar(FLOAT, _) | Parts::Content(Kind::List | Kind::Map, _) => rewrite(value, then),
        _ => then(value),
    }
}

fn rewrite<R>(value: &Value, then: impl FnOnce(&Value) -> R) -> R {
    let mut content = Buffer::new();
    let kind = match value.view() {
        View::Float(float) => return then(&canonical_float(float)),
        View::List(items) => {
            items.for_each(|item| write_canonical(&mut content, &item));
            Kind::List
        }
        View::Map(entries) => {
            let mut sorted: Vec<Buffer> = Vec::new();
            for (key, value) in entries {
                let entry = sorted.push_mut(Buffer::new());
                write_canonical(entry, &key);
                write_canonical(entry, &value);
            }
            sorted.sort_unstable();
            sorted.iter().for_each(|entry| content.extend_from_slice(entry));
            Kind::Map
        }
        _ => return then(value),
    };
    then(&ValueRef::content(kind, &content))
}

/// Appends the canonical form of `value` as a list's item.
pub(crate) fn write_canonical(to: &mut Buffer, value: &Value) {
    canonical(value, |value| write_item(to, value));
}

pub(super) fn canonical_float(float: f64) -> Value {
    if float.is_nan() {
        Value::from(f64::from_bits(0x7ff8 << 48))
    } else if float.is_infinite() || float.fract() != 0.0 {
        Value::from(float)
    } else if let Some(integer) = i64::from_f64(float) {
        Value::from(integer)
    } else {
        Value::from(BigInt::from_f64(float).expect("the float is finite"))
    }
}

impl Value {
    /// Whether both are written the same way, which for canonical values is equality.
    #[inline]
    pub(crate) fn is_identical(&self, other: &Self) -> bool {
        if self.is_indirect() && other.is_indirect() {
            Kind::of_tag(self.tag()) == Kind::of_tag(other.tag())
                && self.content() == other.content()
        } else {
            self.bits() == other.bits()
        }
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.is_identical(other)
            || canonical(self, |ours| canonical(other, |theirs| ours.is_identical(theirs)))
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        canonical(self, |value| match value.is_indirect() {
            true => value.content().hash(state),
            false => value.bits().hash(state),
        });
    }
}
