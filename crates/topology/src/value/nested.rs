//! The content of lists and maps, and the check of content that comes from outside.
//!
//! A list is its items back to back; a map is its keys and values in turn. An item is a cell's tag
//! followed by 8 bytes for a scalar, by its content if that is short, or else by a 32-bit length
//! and the content.

use smallvec::SmallVec;

use super::cell::{BOOL, FLOAT, INDIRECT, INT, NULL};
use super::short::INLINE_BYTES_MAX;
use super::{
    Kind, NESTING_MAX, Parts, TUPLE_BYTES_MAX, ToValue, Value, ValueError, ValueRef, View,
};

/// Room to build content in, on the stack while it is small.
pub(crate) type Buffer = SmallVec<[u8; 128]>;

/// The items of a list.
#[derive(Clone)]
pub struct Items<'a>(pub(super) &'a [u8]);

/// The keys and values of a map, in the order in which they were given.
#[derive(Clone)]
pub struct Entries<'a>(pub(super) Items<'a>);

impl<'a> Items<'a> {
    /// The next item, or `None` at the end and where the bytes stop making sense.
    fn next_parts(&mut self) -> Option<Parts<'a>> {
        let (&tag, rest) = self.0.split_first()?;
        let Some(kind) = Kind::of_tag(tag) else {
            let (bits, rest) = rest.split_first_chunk()?;
            self.0 = rest;
            return Some(Parts::Scalar(tag, u64::from_le_bytes(*bits)));
        };
        let (content, rest) = if tag & INDIRECT == 0 {
            rest.split_at_checked(usize::from(tag & 0x0f))?
        } else {
            let (len, rest) = rest.split_first_chunk()?;
            rest.split_at_checked(u32::from_le_bytes(*len) as usize)?
        };
        self.0 = rest;
        Some(Parts::Content(kind, content))
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = ValueRef<'a>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_parts().map(Parts::value)
    }
}

impl<'a> Iterator for Entries<'a> {
    type Item = (ValueRef<'a>, ValueRef<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.0.next()?))
    }
}

pub(super) fn write_item(to: &mut Buffer, value: &Value) {
    match value.parts() {
        Parts::Scalar(tag, bits) => {
            to.push(tag);
            to.extend_from_slice(&bits.to_le_bytes());
        }
        Parts::Content(kind, content) => {
            if content.len() <= INLINE_BYTES_MAX {
                to.push(kind as u8 | content.len() as u8);
            } else {
                let len = u32::try_from(content.len()).expect("items are under 4 GiB");
                to.push(kind as u8 | INDIRECT);
                to.extend_from_slice(&len.to_le_bytes());
            }
            to.extend_from_slice(content);
        }
    }
}

/// Builds a list or a map within the limits of size and depth.
#[derive(Default)]
pub(super) struct Container(Buffer);

impl Container {
    pub(super) fn push(&mut self, item: &(impl ToValue + ?Sized)) -> Result<(), ValueError> {
        let item = item.to_value()?;
        let size = self.0.len() + item.content().len();
        if size > TUPLE_BYTES_MAX {
            return Err(ValueError::TooLarge(size));
        }
        if depth(&item) >= NESTING_MAX {
            return Err(ValueError::TooDeep);
        }
        write_item(&mut self.0, &item);
        Ok(())
    }

    pub(super) fn finish(self, kind: Kind) -> Value {
        ValueRef::content(kind, &self.0).clone()
    }
}

fn depth(value: &Value) -> usize {
    match value.view() {
        View::List(items) | View::Map(Entries(items)) => {
            1 + items.map(|item| depth(&item)).max().unwrap_or(0)
        }
        _ => 0,
    }
}

impl Value {
    /// A list of `items`.
    pub fn list<T: ToValue>(items: impl IntoIterator<Item = T>) -> Result<Self, ValueError> {
        let mut list = Container::default();
        for item in items {
            list.push(&item)?;
        }
        Ok(list.finish(Kind::List))
    }

    /// A map of `entries`, which keeps their order. Any value can be a key.
    pub fn map<K: ToValue, V: ToValue>(
        entries: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Self, ValueError> {
        let mut map = Container::default();
        for (key, value) in entries {
            map.push(&key)?;
            map.push(&value)?;
        }
        Ok(map.finish(Kind::Map))
    }

    /// Bytes that only the serializer named `format` can read.
    ///
    /// # Panics
    ///
    /// If `format` is longer than 255 bytes.
    pub fn opaque(format: &str, bytes: &[u8]) -> Self {
        let len = u8::try_from(format.len()).expect("a format's name takes at most 255 bytes");
        Self::shared(Kind::Opaque, [&[len], format.as_bytes(), bytes].concat().into())
    }
}

impl<'a> ValueRef<'a> {
    /// The value of `parts` that came from outside the process, if they make one.
    pub(crate) fn checked(parts: Parts<'a>) -> Result<Self, ValueError> {
        check(&parts, NESTING_MAX)?;
        Ok(parts.value())
    }
}

fn check(parts: &Parts<'_>, levels_left: usize) -> Result<(), ValueError> {
    let require = |holds: bool, fault| holds.then_some(()).ok_or(ValueError::Malformed(fault));
    match *parts {
        Parts::Scalar(NULL, 0) | Parts::Scalar(BOOL, 0 | 1) | Parts::Scalar(INT | FLOAT, _) => {
            Ok(())
        }
        Parts::Scalar(..) => Err(ValueError::Malformed("unknown tag")),
        Parts::Content(Kind::Bytes, _) => Ok(()),
        Parts::Content(Kind::Text, text) => {
            require(str::from_utf8(text).is_ok(), "text is not UTF-8")
        }
        Parts::Content(Kind::BigInt, digits) => require(
            digits.len() > 8 && !matches!(digits, [.., 0..=0x7f, 0] | [.., 0x80..=0xff, 0xff]),
            "a big integer is not in its shortest form",
        ),
        Parts::Content(Kind::Opaque, content) => {
            let format = content.split_first().and_then(|(&len, rest)| rest.get(..len.into()));
            require(format.is_some_and(|name| str::from_utf8(name).is_ok()), "bad format name")
        }
        Parts::Content(kind @ (Kind::List | Kind::Map), content) => {
            let levels_left = levels_left.checked_sub(1).ok_or(ValueError::TooDeep)?;
            let mut items = Items(content);
            let mut count = 0;
            while let Some(item) = items.next_parts() {
                check(&item, levels_left)?;
                count += 1;
            }
            require(items.0.is_empty(), "an item is cut short")?;
            require(kind == Kind::List || count % 2 == 0, "a key has no value")
        }
    }
}
