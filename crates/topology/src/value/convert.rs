//! From Rust's types to values.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use num_bigint::BigInt;
use smallvec::SmallVec;

use super::cell::{BOOL, FLOAT, INT};
use super::{Inline, Kind, Value, ValueError, ValueRef};

/// A type that can be one field of a tuple.
///
/// Vectors and slices become lists. For bytes use [`Value::bytes`] or [`ValueRef::bytes`], and for
/// your own types [`Serde`](super::Serde).
pub trait ToValue {
    /// The value, borrowing from `self` where it can.
    fn to_value(&self) -> Result<ValueRef<'_>, ValueError>;

    /// The same value, if it fits a cell and costs next to nothing to make.
    #[doc(hidden)]
    #[inline(always)]
    fn to_inline(&self) -> Option<Inline> {
        None
    }
}

/// The fields of one tuple: a Rust tuple such as `(word, 1)`, or an array, slice or vector.
pub trait Values {
    /// Calls `then` with the values, or returns the index of the field that cannot be one.
    fn with_values<R>(&self, then: impl FnOnce(&[Value]) -> R) -> Result<R, (usize, ValueError)>;

    /// Calls `then` with the same values, if each fits a cell and costs next to nothing to make.
    /// With nothing to drop and no error to return, an emit compiles to half as many instructions.
    #[doc(hidden)]
    #[inline(always)]
    fn with_inline<R>(&self, _then: impl FnOnce(&[Inline]) -> Option<R>) -> Option<R> {
        None
    }
}

impl Value {
    /// The value of anything that can be a field.
    pub fn new(value: impl ToValue) -> Result<Self, ValueError> {
        Ok(value.to_value()?.clone())
    }

    /// A value of bytes.
    pub fn bytes(bytes: impl Into<Arc<[u8]>>) -> Self {
        Self::shared(Kind::Bytes, bytes.into())
    }
}

impl<'a> ValueRef<'a> {
    /// A value of borrowed bytes.
    #[inline]
    pub fn bytes(bytes: &'a [u8]) -> Self {
        Self::content(Kind::Bytes, bytes)
    }

    /// A value of borrowed text.
    #[inline(always)]
    pub fn text(text: &'a str) -> Self {
        Self::content(Kind::Text, text.as_bytes())
    }
}

macro_rules! numbers {
    ($($type:ty),* => |$value:ident| $body:expr) => {$(
        impl From<$type> for Value {
            #[inline(always)]
            fn from($value: $type) -> Self {
                $body
            }
        }

        impl ToValue for $type {
            #[inline(always)]
            fn to_value(&self) -> Result<ValueRef<'_>, ValueError> {
                Ok(Value::from(self.to_owned()).into())
            }

            #[inline(always)]
            fn to_inline(&self) -> Option<Inline> {
                Inline::of(&Value::from(self.to_owned()))
            }
        }
    )*};
}

numbers!(bool => |flag| Self::scalar(BOOL, flag.into()));
numbers!(f64 => |float| Self::scalar(FLOAT, float.to_bits()));
numbers!(f32 => |float| f64::from(float).into());
numbers!(i64 => |int| Self::scalar(INT, int as u64));
numbers!(i8, i16, i32, u8, u16, u32 => |int| i64::from(int).into());
numbers!(isize, usize, u64, i128, u128 => |int| {
    i64::try_from(int).map_or_else(|_| BigInt::from(int).into(), Self::from)
});
numbers!(BigInt => |int| match i64::try_from(&int) {
    Ok(small) => small.into(),
    Err(_) => Self::shared(Kind::BigInt, int.to_signed_bytes_le().into()),
});

macro_rules! borrowing {
    ($($type:ty),* => $to_value:path, $to_inline:path) => {$(
        impl ToValue for $type {
            #[inline(always)]
            fn to_value(&self) -> Result<ValueRef<'_>, ValueError> {
                Ok($to_value(self))
            }

            #[inline(always)]
            fn to_inline(&self) -> Option<Inline> {
                $to_inline(self)
            }
        }
    )*};
}

borrowing!(str, String, Box<str>, Arc<str>, Cow<'_, str> => ValueRef::text, Inline::text);
borrowing!(Value, ValueRef<'_> => Value::borrowed, Inline::of);

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        ValueRef::text(text).clone()
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<Arc<str>> for Value {
    fn from(text: Arc<str>) -> Self {
        Self::shared(Kind::Text, text.into())
    }
}

impl<T: ToValue + ?Sized> ToValue for &T {
    #[inline(always)]
    fn to_value(&self) -> Result<ValueRef<'_>, ValueError> {
        T::to_value(self)
    }

    #[inline(always)]
    fn to_inline(&self) -> Option<Inline> {
        T::to_inline(self)
    }
}

impl<T: ToValue> ToValue for Option<T> {
    #[inline(always)]
    fn to_value(&self) -> Result<ValueRef<'_>, ValueError> {
        self.as_ref().map_or(Ok(Value::NULL.into()), T::to_value)
    }

    #[inline(always)]
    fn to_inline(&self) -> Option<Inline> {
        self.as_ref().map_or(Inline::of(&Value::NULL), T::to_inline)
    }
}

macro_rules! containers {
    ($($build:ident: <$($item:ident),*; $($other:ident)?> $type:ty;)*) => {$(
        impl<$($item: ToValue,)* $($other)?> ToValue for $type {
            fn to_value(&self) -> Result<ValueRef<'_>, ValueError> {
                Value::$build(self).map(Into::into)
            }
        }
    )*};
}

containers! {
    list: <T;> [T];
    list: <T;> Vec<T>;
    map: <K, V;> BTreeMap<K, V>;
    map: <K, V; S> HashMap<K, V, S>;
}

impl<T: Values + ?Sized> Values for &T {
    #[inline(always)]
    fn with_values<R>(&self, then: impl FnOnce(&[Value]) -> R) -> Result<R, (usize, ValueError)> {
        T::with_values(self, then)
    }

    #[inline(always)]
    fn with_inline<R>(&self, then: impl FnOnce(&[Inline]) -> Option<R>) -> Option<R> {
        T::with_inline(self, then)
    }
}

impl<T: ToValue> Values for [T] {
    #[inline]
    fn with_values<R>(&self, then: impl FnOnce(&[Value]) -> R) -> Result<R, (usize, ValueError)> {
        let mut values = SmallVec::<[ValueRef<'_>; 16]>::new();
        for (index, item) in self.iter().enumerate() {
            values.push(item.to_value().map_err(|error| (index, error))?);
        }
        Ok(then(ValueRef::as_values(&values)))
    }
}

impl<T: ToValue> Values for Vec<T> {
    #[inline]
    fn with_values<R>(&self, then: impl FnOnce(&[Value]) -> R) -> Result<R, (usize, ValueError)> {
        self.as_slice().with_values(then)
    }
}

impl<T: ToValue, const N: usize> Values for [T; N] {
    #[inline(always)]
    fn with_values<R>(&self, then: impl FnOnce(&[Value]) -> R) -> Result<R, (usize, ValueError)> {
        let mut values: [ValueRef<'_>; N] = std::array::from_fn(|_| Value::NULL.into());
        for (index, value) in values.iter_mut().enumerate() {
            *value = self[index].to_value().map_err(|error| (index, error))?;
        }
        Ok(then(ValueRef::as_values(&values)))
    }

    #[inline(always)]
    fn with_inline<R>(&self, then: impl FnOnce(&[Inline]) -> Option<R>) -> Option<R> {
        let mut cells = [Inline::of(&Value::NULL)?; N];
        for (cell, item) in cells.iter_mut().zip(self) {
            *cell = item.to_inline()?;
        }
        then(&cells)
    }
}

macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($type:ident $index:tt)*] $next:ident $next_index:tt $($rest:tt)*) => {
        tuples!(@impl $($type $index)* $next $next_index);
        tuples!([$($type $index)* $next $next_index] $($rest)*);
    };
    (@impl $($type:ident $index:tt)*) => {
        impl<$($type: ToValue),*> Values for ($($type,)*) {
            #[inline(always)]
            fn with_values<R>(
                &self,
                then: impl FnOnce(&[Value]) -> R,
            ) -> Result<R, (usize, ValueError)> {
                let values = [$(self.$index.to_value().map_err(|error| ($index, error))?),*];
                Ok(then(ValueRef::as_values(&values)))
            }

            #[inline(always)]
            fn with_inline<R>(&self, then: impl FnOnce(&[Inline]) -> Option<R>) -> Option<R> {
                then(&[$(self.$index.to_inline()?),*])
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
