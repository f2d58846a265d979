//! The forms that a key can be given in.

use crate::value::{Buffer, Kind, canonical, write_canonical};
use crate::{Value, ValueRef};

/// What a [`KeyedMap`](super::KeyedMap) is asked for: [a tuple's fields](crate::Tuple::key), a value, text or an
/// integer.
pub struct Key<'a>(pub(super) Source<'a>);

pub(super) enum Source<'a> {
    Borrowed { value: &'a Value, ahead: Option<&'a [u64; 2]> },
    Made(ValueRef<'a>),
    Fields { values: &'a [Value], positions: &'a [usize] },
}

impl<'a> Key<'a> {
    #[inline(always)]
    pub(crate) fn field(value: &'a Value, ahead: Option<&'a [u64; 2]>) -> Self {
        Self(Source::Borrowed { value, ahead })
    }

    #[inline(always)]
    pub(crate) fn fields(values: &'a [Value], positions: &'a [usize]) -> Self {
        Self(Source::Fields { values, positions })
    }

    /// Calls `then` with the one value that stands for all keys equal to this.
    #[inline(always)]
    pub(super) fn canonical<R>(&self, then: impl FnOnce(&Value) -> R) -> R {
        match &self.0 {
            Source::Borrowed { value, .. } => canonical(value, then),
            Source::Made(value) => canonical(value, then),
            Source::Fields { values, positions } => {
                let mut list = Buffer::new();
                positions.iter().for_each(|&at| write_canonical(&mut list, &values[at]));
                then(&ValueRef::content(Kind::List, &list))
            }
        }
    }
}

impl<'a> From<ValueRef<'a>> for Key<'a> {
    #[inline(always)]
    fn from(value: ValueRef<'a>) -> Self {
        Self(Source::Made(value))
    }
}

impl<'a> From<&'a Value> for Key<'a> {
    #[inline(always)]
    fn from(value: &'a Value) -> Self {
        Self::field(value, None)
    }
}

impl<'a> From<&'a str> for Key<'a> {
    #[inline(always)]
    fn from(text: &'a str) -> Self {
        ValueRef::text(text).into()
    }
}

impl From<i64> for Key<'_> {
    #[inline(always)]
    fn from(int: i64) -> Self {
        ValueRef::from(Value::from(int)).into()
    }
}
