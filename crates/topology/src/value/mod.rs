//! The dynamic values that tuples carry.

mod canonical;
mod cell;
mod convert;
mod hash;
mod nested;
mod serialize;
mod short;
mod view;

pub(crate) use canonical::{canonical, write_canonical};
pub(crate) use cell::{Inline, Kind, Parts};
pub use cell::{Value, ValueRef};
pub use convert::{ToValue, Values};
pub use hash::{KEY_GROUPS, key_group, key_hash};
pub(crate) use hash::{fold, quick_hash, value_hash};
pub(crate) use nested::Buffer;
pub use nested::{Entries, Items};
pub use serialize::Serde;
pub use view::View;

/// The most that the values of one tuple may hold together.
pub const TUPLE_BYTES_MAX: usize = 64 << 20;

/// How deep lists and maps may nest.
pub const NESTING_MAX: usize = 128;

/// Why a value cannot be made, sent or read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ValueError {
    /// The value is larger than [`TUPLE_BYTES_MAX`].
    #[error("it takes {0} bytes, and the limit is {TUPLE_BYTES_MAX}")]
    TooLarge(usize),
    /// Lists and maps nest deeper than [`NESTING_MAX`].
    #[error("it nests deeper than the limit of {NESTING_MAX} levels")]
    TooDeep,
    /// A type's own serializer or deserializer refused.
    #[error("{0}")]
    Serde(String),
    /// Bytes from outside the process do not hold a value.
    #[error("malformed value: {0}")]
    Malformed(&'static str),
}

#[cfg(test)]
pub(crate) mod tests;
