//! A bolt's input.

use std::fmt;
use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::graph::{Stream, TaskId, did_you_mean};
use crate::value::Inline;
use crate::{Error, Key, Result, Value, ValueError, Values};

/// A tuple, borrowed from the batch that it arrived in. To have it after `execute` returns, use
/// [`Output::keep`](crate::Output::keep).
///
/// Fields are read by index or by name. A field that is missing or of another type is an error
/// that names the stream and the field.
#[derive(Clone, Copy)]
pub struct Tuple<'a> {
    pub(crate) values: &'a [Value],
    pub(crate) stream: &'a Arc<Stream>,
    pub(crate) source: TaskId,
    /// The same values, if each is known to fit its cell.
    pub(crate) inline: Option<&'a [Inline]>,
    /// What are probably the cells of a later tuple. It is only ever a hint.
    pub(crate) ahead: &'a [[u64; 2]],
}

/// A field's position or name.
pub trait FieldIndex: Copy + fmt::Display {
    /// The position that this stands for among `fields`.
    fn position(self, fields: &[String]) -> Option<usize>;
}

impl FieldIndex for usize {
    #[inline(always)]
    fn position(self, _: &[String]) -> Option<usize> {
        Some(self)
    }
}

impl FieldIndex for &str {
    #[inline(always)]
    fn position(self, fields: &[String]) -> Option<usize> {
        fields.iter().position(|field| field == self)
    }
}

impl<'a> Tuple<'a> {
    /// A tuple that is not in a batch.
    #[inline(always)]
    pub(crate) fn new(values: &'a [Value], stream: &'a Arc<Stream>, source: TaskId) -> Self {
        Self { values, stream, source, inline: None, ahead: &[] }
    }

    /// All the values, in the order of the stream's fields.
    #[inline(always)]
    pub fn values(self) -> &'a [Value] {
        self.values
    }

    /// The names of the stream's fields.
    pub fn fields(self) -> &'a [String] {
        &self.stream.fields
    }

    /// The name of the stream that this tuple came on.
    pub fn stream(self) -> &'a str {
        &self.stream.name
    }

    /// The component that emitted it.
    pub fn source_component(self) -> &'a str {
        &self.stream.component
    }

    /// The task that emitted it.
    pub fn source_task(self) -> TaskId {
        self.source
    }

    #[inline(always)]
    #[track_caller]
    fn find(self, field: impl FieldIndex) -> Result<(usize, &'a Value)> {
        let position = field.position(&self.stream.fields);
        match position.and_then(|position| Some((position, self.values.get(position)?))) {
            Some(found) => Ok(found),
            None => Err(missing(self.stream, field)),
        }
    }

    /// One value.
    #[inline(always)]
    #[track_caller]
    pub fn get(self, field: impl FieldIndex) -> Result<&'a Value> {
        Ok(self.find(field)?.1)
    }

    #[inline(always)]
    #[track_caller]
    fn typed<T>(
        self,
        field: impl FieldIndex,
        expected: &'static str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Result<T> {
        let (position, value) = self.find(field)?;
        match read(value) {
            Some(read) => Ok(read),
            None => Err(mistyped(self.stream, position, value.kind_name(), expected)),
        }
    }

    /// A field that holds text.
    #[inline(always)]
    #[track_caller]
    pub fn str(self, field: impl FieldIndex) -> Result<&'a str> {
        self.typed(field, "text", Value::as_str)
    }

    /// A field that holds an integer.
    #[inline]
    #[track_caller]
    pub fn i64(self, field: impl FieldIndex) -> Result<i64> {
        self.typed(field, "an integer", Value::as_i64)
    }

    /// A field that holds a float or an integer.
    #[inline]
    #[track_caller]
    pub fn f64(self, field: impl FieldIndex) -> Result<f64> {
        self.typed(field, "a number", Value::as_f64)
    }

    /// A field that holds a bool.
    #[inline]
    #[track_caller]
    pub fn bool(self, field: impl FieldIndex) -> Result<bool> {
        self.typed(field, "a bool", Value::as_bool)
    }

    /// A field that holds bytes.
    #[inline]
    #[track_caller]
    pub fn bytes(self, field: impl FieldIndex) -> Result<&'a [u8]> {
        self.typed(field, "bytes", Value::as_bytes)
    }

    /// A field as a type of your own; see [`Value::decode`].
    #[track_caller]
    pub fn decode<T: DeserializeOwned>(self, field: impl FieldIndex) -> Result<T> {
        let (position, value) = self.find(field)?;
        match value.decode() {
            Ok(decoded) => Ok(decoded),
            Err(error) => Err(Error::new(format_args!(
                "field `{}` of {} is not a {}: {error}",
                self.stream.fields[position],
                self.stream,
                std::any::type_name::<T>(),
            ))),
        }
    }

    /// One field as the key of a [`KeyedMap`](crate::KeyedMap). This is the fastest way to look
    /// it up, since the map then also fetches the place of a key further along in the batch.
    #[inline(always)]
    #[track_caller]
    pub fn key(self, field: impl FieldIndex) -> Result<Key<'a>> {
        let (position, value) = self.find(field)?;
        Ok(Key::field(value, self.ahead.get(position)))
    }

    /// The fields at `positions` as the key of a [`KeyedMap`](crate::KeyedMap). The key of several
    /// fields is the list of their values, and the key of one field is its value.
    #[inline(always)]
    #[track_caller]
    pub fn key_of(self, positions: &'a [usize]) -> Result<Key<'a>> {
        if let [position] = *positions {
            return self.key(position);
        }
        for &position in positions {
            self.find(position)?;
        }
        Ok(Key::fields(self.values, positions))
    }
}

#[cold]
#[track_caller]
fn missing(stream: &Stream, field: impl FieldIndex) -> Error {
    let field = field.to_string();
    let hint = did_you_mean(&field, "its fields are", &stream.fields);
    Error::new(format_args!("{stream} has no field `{field}`; {hint}"))
}

#[cold]
#[track_caller]
fn mistyped(stream: &Stream, position: usize, found: &str, expected: &str) -> Error {
    let field = &stream.fields[position];
    Error::new(format_args!("field `{field}` of {stream} holds {found}, not {expected}"))
}

/// Emitting a tuple forwards all its values.
impl Values for Tuple<'_> {
    #[inline(always)]
    fn with_values<R>(&self, then: impl FnOnce(&[Value]) -> R) -> Result<R, (usize, ValueError)> {
        Ok(then(self.values))
    }

    #[inline(always)]
    fn with_inline<R>(&self, then: impl FnOnce(&[Inline]) -> Option<R>) -> Option<R> {
        then(self.inline?)
    }
}

impl fmt::Debug for Tuple<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.fields().iter().zip(self.values)).finish()
    }
}
