//! How a value is laid out: one cell of 16 bytes, whose last byte is a tag.
//!
//! | Tag | The other bytes |
//! |---|---|
//! | `0kkk llll`, kind 1 to 6 | `llll` bytes of content, then zeros |
//! | `0111 00ss` | A null, bool, integer or float in the first word, then zeros |
//! | `1kkk 00oo` | The content's address in the first word, and its length in the second |
//!
//! `oo` says who keeps the content alive. A cell that does not own its content is only ever
//! reachable through a lifetime: as a [`ValueRef`], or by reference into a batch.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::num::NonZeroU64;
use std::ops::Deref;
use std::sync::Arc;
use std::{ptr, slice};

use super::short::{self, INLINE_BYTES_MAX};
use super::{Entries, Items, View};

/// The kinds of value that have content of varying length.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Kind {
    Text = 0x10,
    Bytes = 0x20,
    List = 0x30,
    Map = 0x40,
    BigInt = 0x50,
    Opaque = 0x60,
}

impl Kind {
    #[inline(always)]
    pub(crate) fn of_tag(tag: u8) -> Option<Self> {
        Some(match tag & KIND {
            0x10 => Self::Text,
            0x20 => Self::Bytes,
            0x30 => Self::List,
            0x40 => Self::Map,
            0x50 => Self::BigInt,
            0x60 => Self::Opaque,
            _ => return None,
        })
    }
}

pub(super) const NULL: u8 = 0x70;
pub(super) const BOOL: u8 = 0x71;
pub(super) const INT: u8 = 0x72;
pub(super) const FLOAT: u8 = 0x73;
pub(super) const INDIRECT: u8 = 0x80;
const KIND: u8 = 0x70;
/// The content is that of an `Arc<[u8]>`.
const SHARED: u8 = 0x01;
/// This cell holds one of that `Arc`'s counts.
const OWNING: u8 = 0x02;
const TAG_SHIFT: u32 = 56;
const LEN_MASK: u64 = (1 << TAG_SHIFT) - 1;

/// One field of a tuple: null, a bool, an integer of any size, a float, text, bytes, a list, a map
/// or a user's own type.
///
/// A value is immutable. Cloning one shares its content. Match on it through [`Value::view`].
///
/// ```
/// use rainband_topology::{Value, View};
///
/// let value = Value::new(vec![1, 2, 3])?;
/// assert!(matches!(value.view(), View::List(items) if items.clone().count() == 3));
/// assert_eq!(Value::from(1), Value::from(1.0));
/// # Ok::<(), rainband_topology::ValueError>(())
/// ```
#[repr(C)]
pub struct Value {
    low: u64,
    high: NonZeroU64,
}

/// A value taken apart, for code that stores or moves it without caring what it means.
pub(crate) enum Parts<'a> {
    Scalar(u8, u64),
    Content(Kind, &'a [u8]),
}

impl Value {
    /// The null value.
    pub const NULL: Self = Self::scalar(NULL, 0);

    #[inline(always)]
    const fn tagged(tag: u8, low: u64, high: u64) -> Self {
        let high = NonZeroU64::new((tag as u64) << TAG_SHIFT | high);
        Self { low, high: high.expect("no tag is zero") }
    }

    #[inline(always)]
    pub(super) const fn scalar(tag: u8, bits: u64) -> Self {
        debug_assert!(tag >= NULL && tag <= FLOAT);
        Self::tagged(tag, bits, 0)
    }

    /// Takes over `content`, which must be valid for `kind`.
    pub(super) fn shared(kind: Kind, content: Arc<[u8]>) -> Self {
        if content.len() <= INLINE_BYTES_MAX {
            return ValueRef::content(kind, &content).clone();
        }
        let len = content.len() as u64;
        let address = Arc::into_raw(content).expose_provenance() as u64;
        Self::tagged(INDIRECT | kind as u8 | SHARED | OWNING, address, len)
    }

    #[inline(always)]
    pub(crate) fn tag(&self) -> u8 {
        (self.high.get() >> TAG_SHIFT) as u8
    }

    /// The cell itself. Unless the value [is indirect](Self::is_indirect), that is all of it.
    #[inline(always)]
    pub(crate) fn bits(&self) -> [u64; 2] {
        [self.low, self.high.get()]
    }

    /// Whether the content lies outside the cell.
    #[inline(always)]
    pub(crate) fn is_indirect(&self) -> bool {
        self.tag() & INDIRECT != 0
    }

    #[inline(always)]
    pub(crate) fn is_shared(&self) -> bool {
        self.tag() & (INDIRECT | SHARED) == INDIRECT | SHARED
    }

    /// The content of a value that is not a scalar.
    #[inline(always)]
    pub(crate) fn content(&self) -> &[u8] {
        if self.is_indirect() {
            // SAFETY: An indirect cell's content lives as long as the cell can be reached.
            unsafe { &*self.address() }
        } else {
            let len = usize::from(self.tag() & 0x0f);
            // SAFETY: The cell has 16 initialised bytes, and `len` is at most 15.
            unsafe { slice::from_raw_parts(ptr::from_ref(self).cast(), len) }
        }
    }

    #[inline(always)]
    fn address(&self) -> *const [u8] {
        let len = self.high.get() & LEN_MASK;
        ptr::slice_from_raw_parts(ptr::with_exposed_provenance(self.low as usize), len as usize)
    }

    #[inline(always)]
    pub(crate) fn parts(&self) -> Parts<'_> {
        match Kind::of_tag(self.tag()) {
            Some(kind) => Parts::Content(kind, self.content()),
            None => Parts::Scalar(self.tag(), self.low),
        }
    }

    /// The text, if this is text.
    #[inline(always)]
    pub fn as_str(&self) -> Option<&str> {
        // SAFETY: Text is made only from a `str`, or from bytes that `ValueRef::checked` passed.
        let text = || unsafe { str::from_utf8_unchecked(self.content()) };
        (self.tag() & KIND == Kind::Text as u8).then(text)
    }

    /// The same value, without taking a share of its content.
    #[inline(always)]
    pub fn borrowed(&self) -> ValueRef<'_> {
        let [low, mut high] = self.bits();
        if self.is_indirect() {
            high &= !(u64::from(OWNING) << TAG_SHIFT);
        }
        ValueRef(Self::tagged(0, low, high), PhantomData)
    }

    /// The cell of an indirect value whose content was copied to `address`.
    #[inline(always)]
    pub(crate) fn bits_at(&self, address: u64) -> [u64; 2] {
        [address, self.high.get() & !(u64::from(SHARED | OWNING) << TAG_SHIFT)]
    }

    /// Reads cells where they lie.
    ///
    /// # Safety
    ///
    /// Each must be the bits of a value that does not own its content, and that
    /// content must stay alive and unchanged while `cells` is borrowed.
    #[inline(always)]
    pub(crate) unsafe fn from_cells(cells: &[[u64; 2]]) -> &[Self] {
        // SAFETY: A value is two words with a word's alignment; the caller vouches for the rest.
        unsafe { slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
    }
}

impl Clone for Value {
    #[inline]
    fn clone(&self) -> Self {
        let [low, high] = self.bits();
        if self.is_shared() {
            // SAFETY: The address came from `Arc::into_raw`, and `self` keeps that `Arc` alive.
            unsafe { Arc::increment_strong_count(self.address()) };
            Self::tagged(OWNING, low, high)
        } else if let (true, Parts::Content(kind, content)) = (self.is_indirect(), self.parts()) {
            Self::shared(kind, content.into())
        } else {
            Self::tagged(0, low, high)
        }
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.tag() & (INDIRECT | OWNING) == INDIRECT | OWNING {
            // SAFETY: An owning cell holds one count of the `Arc` that its address came from.
            drop(unsafe { Arc::from_raw(self.address()) });
        }
    }
}

/// A [`Value`] whose content may be borrowed. Cloning it gives a value that stands alone.
#[repr(transparent)]
pub struct ValueRef<'a>(Value, PhantomData<&'a [u8]>);

impl<'a> ValueRef<'a> {
    /// Borrows `content`, which must be valid for `kind`.
    #[inline(always)]
    pub(crate) fn content(kind: Kind, content: &'a [u8]) -> Self {
        let len = content.len();
        let value = if len <= INLINE_BYTES_MAX {
            let [low, high] = short::load(content);
            Value::tagged(kind as u8 | len as u8, low, high)
        } else {
            let address = content.as_ptr().expose_provenance() as u64;
            // The mask changes nothing, but lets the compiler see what the tag is.
            Value::tagged(INDIRECT | kind as u8, address, len as u64 & LEN_MASK)
        };
        Self(value, PhantomData)
    }

    #[inline(always)]
    pub(crate) fn as_values(values: &[Self]) -> &[Value] {
        // SAFETY: `ValueRef` is a transparent wrapper, and the result is borrowed from `values`.
        unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
    }
}

/// A value that is all in its cell, so that it can be copied and needs no dropping.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Inline([u64; 2]);

impl Inline {
    #[inline(always)]
    pub(crate) fn of(value: &Value) -> Option<Self> {
        (!value.is_indirect()).then(|| Self(value.bits()))
    }

    /// # Safety
    ///
    /// None of `values` may be indirect.
    #[inline(always)]
    pub(crate) unsafe fn of_all(values: &[Value]) -> &[Self] {
        // SAFETY: Both types are two words, and the caller vouches for the rest.
        unsafe { slice::from_raw_parts(values.as_ptr().cast(), values.len()) }
    }

    /// The cell of `text`, if it has one that can be made without a branch on its length.
    #[inline(always)]
    pub(super) fn text(text: &str) -> Option<Self> {
        let [low, high] = short::try_load(text.as_bytes())?;
        Some(Self([low, high | (Kind::Text as u64 + text.len() as u64) << TAG_SHIFT]))
    }

    #[inline(always)]
    pub(crate) fn as_values(cells: &[Self]) -> &[Value] {
        // SAFETY: The wrapper is transparent, and each cell is that of a value without content
        // elsewhere.
        unsafe { slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) }
    }
}

impl From<Value> for ValueRef<'_> {
    #[inline(always)]
    fn from(value: Value) -> Self {
        Self(value, PhantomData)
    }
}

impl Deref for ValueRef<'_> {
    type Target = Value;

    #[inline(always)]
    fn deref(&self) -> &Value {
        &self.0
    }
}

impl<'a> Parts<'a> {
    /// What these parts mean. They must be those of a valid value.
    #[inline(always)]
    pub(super) fn view(self) -> View<'a> {
        // SAFETY: Valid text, and the format name of a valid opaque value, are UTF-8.
        let text = |bytes| unsafe { str::from_utf8_unchecked(bytes) };
        match self {
            Self::Scalar(BOOL, bits) => View::Bool(bits != 0),
            Self::Scalar(INT, bits) => View::Int(bits as i64),
            Self::Scalar(FLOAT, bits) => View::Float(f64::from_bits(bits)),
            Self::Scalar(..) => View::Null,
            Self::Content(Kind::Text, content) => View::Text(text(content)),
            Self::Content(Kind::Bytes, content) => View::Bytes(content),
            Self::Content(Kind::List, content) => View::List(Items(content)),
            Self::Content(Kind::Map, content) => View::Map(Entries(Items(content))),
            Self::Content(Kind::BigInt, content) => {
                View::BigInt(num_bigint::BigInt::from_signed_bytes_le(content))
            }
            Self::Content(Kind::Opaque, content) => {
                let (format, bytes) = content[1..].split_at(content[0].into());
                View::Opaque { format: text(format), bytes }
            }
        }
    }

    /// The value of these parts, which must be valid.
    #[inline(always)]
    pub(super) fn value(self) -> ValueRef<'a> {
        match self {
            Self::Scalar(tag, bits) => Value::scalar(tag, bits).into(),
            Self::Content(kind, content) => ValueRef::content(kind, content),
        }
    }
}
