//! The hash of a fields grouping. It is fixed for good, since stored state is filed under it.
//!
//! Equal values hash alike. So do `true` and 1, and `false` and 0, because Python takes them for
//! the same key.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::canonical::canonical_float;
use super::{Kind, Parts, Value, View};

/// Keys fall into this many groups, and each task of a bolt owns a contiguous range of them.
pub const KEY_GROUPS: usize = 1 << 15;

// The first digits of the fractions of pi, e and the golden ratio.
const LOW: u64 = 0x243f_6a88_85a3_08d3;
const HIGH: u64 = 0xb7e1_5162_8aed_2a6b;
const NEXT: u64 = 0x9e37_79b9_7f4a_7c15;

/// Multiplies, and folds the two halves of the product into one.
#[inline(always)]
pub(crate) fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn cell_hash(value: &Value) -> u64 {
    let [low, high] = value.bits();
    fold(low ^ LOW, high ^ HIGH)
}

/// The hash of short text, short bytes or an integer, which takes one multiply.
#[inline(always)]
pub(crate) fn quick_hash(value: &Value) -> Option<u64> {
    (value.tag() < Kind::List as u8 || value.as_i64().is_some()).then(|| cell_hash(value))
}

#[inline(always)]
pub(crate) fn value_hash(value: &Value) -> u64 {
    quick_hash(value).unwrap_or_else(|| other_hash(value))
}

fn other_hash(value: &Value) -> u64 {
    let plain = |value: &Value| match value.parts() {
        Parts::Content(kind, content) if value.is_indirect() => {
            xxh3_64_with_seed(content, kind as u64)
        }
        _ => cell_hash(value),
    };
    match value.view() {
        View::Bool(flag) => cell_hash(&Value::from(i64::from(flag))),
        View::Float(float) => plain(&canonical_float(float)),
        View::List(items) => items.fold(Kind::List as u64, |hash, item| chain(hash, &item)),
        View::Map(entries) => {
            let hashes = entries.map(|(key, value)| chain(value_hash(&key), &value));
            hashes.fold(Kind::Map as u64, u64::wrapping_add)
        }
        _ => plain(value),
    }
}

fn chain(hash: u64, next: &Value) -> u64 {
    fold(fold(hash ^ LOW, NEXT) ^ value_hash(next), NEXT)
}

/// The hash that a fields grouping gives to the key made of `values`.
pub fn key_hash<'a>(values: impl IntoIterator<Item = &'a Value>) -> u64 {
    let mut values = values.into_iter();
    let first = values.next().map_or(0, value_hash);
    values.fold(first, chain)
}

/// The key group of a [key's hash](key_hash), below [`KEY_GROUPS`].
#[inline(always)]
pub fn key_group(hash: u64) -> usize {
    (hash >> (64 - KEY_GROUPS.ilog2())) as usize
}
