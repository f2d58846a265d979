//! How tuples lie in words, in a lane and on the wire alike.
//!
//! | Record | Words |
//! |---|---|
//! | Marker | One: bit 62, the number of fields in bits 16 to 31, the stream's index in bits 0 to 15 |
//! | Plain row | The root, then two words for each field |
//! | Extended row | The root with bit 63; two words for each field; the number of roots in the high half of a word and of content words in the low half; those roots; that content |
//!
//! A marker says which stream the rows after it are on. A row is extended if it is in several
//! trees or has a value that does not fit its cell. Each such value starts on a word.

use super::Root;
use crate::Value;

pub(super) const MARKER: u64 = 1 << Root::BITS;
pub(super) const EXTENDED: u64 = 1 << 63;

/// Content of this size and more is not copied into a lane, but shared.
const SHARED_BYTES_MIN: usize = 1024;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Marker(pub(super) u64);

impl Marker {
    pub(super) const NONE: Self = Self(0);

    pub(super) fn new(stream: usize, fields: usize) -> Self {
        Self(MARKER | (fields as u64) << 16 | stream as u64)
    }

    pub(super) fn stream(self) -> usize {
        usize::from(self.0 as u16)
    }

    pub(super) fn fields(self) -> usize {
        usize::from((self.0 >> 16) as u16)
    }
}

/// Where a row is going, which decides how its cells point to content.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Medium {
    /// Cells hold addresses, and large content stays where it is.
    Memory,
    /// Cells hold offsets into the row's content, and all content is there.
    Wire,
}

#[inline(always)]
pub(super) fn is_large(value: &Value) -> bool {
    value.is_indirect() && value.content().len() >= SHARED_BYTES_MIN
}

/// A tuple's values with the size of their content, which is measured once for all its copies.
#[derive(Clone, Copy)]
pub(crate) struct Measured<'a> {
    values: &'a [Value],
    /// Every value with content outside its cell lies between these positions.
    first_indirect: usize,
    end_indirect: usize,
    small_words: usize,
    large_words: usize,
    has_large_borrowed: bool,
}

impl<'a> Measured<'a> {
    #[inline(always)]
    pub(crate) fn new(values: &'a [Value]) -> Self {
        let mut row = Self {
            values,
            first_indirect: values.len(),
            end_indirect: 0,
            small_words: 0,
            large_words: 0,
            has_large_borrowed: false,
        };
        for (at, value) in values.iter().enumerate().filter(|(_, value)| value.is_indirect()) {
            (row.first_indirect, row.end_indirect) = (row.first_indirect.min(at), at + 1);
            let words = value.content().len().div_ceil(8);
            if is_large(value) {
                row.large_words += words;
                row.has_large_borrowed |= !value.is_shared();
            } else {
                row.small_words += words;
            }
        }
        row
    }

    #[inline(always)]
    pub(super) fn values(self) -> &'a [Value] {
        self.values
    }

    #[inline(always)]
    pub(super) fn has_large(self) -> bool {
        self.large_words > 0
    }

    /// Whether it has a large value that cannot be shared as it is.
    #[inline(always)]
    pub(super) fn has_large_borrowed(self) -> bool {
        self.has_large_borrowed
    }

    /// The size of the content outside its cells, each value's rounded up to a word.
    #[inline(always)]
    pub(super) fn content_bytes(self) -> usize {
        8 * (self.small_words + self.large_words)
    }

    /// The size of its row.
    #[inline(always)]
    pub(super) fn words(self, medium: Medium, roots: &[Root]) -> usize {
        let is_extended = roots.len() > 1 || self.content_bytes() > 0;
        let content = self.small_words + if medium == Medium::Wire { self.large_words } else { 0 };
        1 + 2 * self.values.len() + usize::from(is_extended) + listed(roots).len() + content
    }

    /// Writes its row into `row`, which has the size that [`Self::words`] gave.
    #[inline(always)]
    pub(super) fn write(self, medium: Medium, roots: &[Root], row: &mut [u64]) {
        let (plain, extension) = row.split_at_mut(1 + 2 * self.values.len());
        let root = match roots {
            [] => Root::NONE,
            [root] => *root,
            _ => Root::MANY,
        };
        write_plain_row(plain, root, self.values);
        let Some((sizes, extension)) = extension.split_first_mut() else { return };
        let (root_list, content) = extension.split_at_mut(listed(roots).len());
        plain[0] = root.0 | EXTENDED;
        *sizes = (root_list.len() as u64) << 32 | content.len() as u64;
        if !root_list.is_empty() {
            root_list.copy_from_slice(bytemuck::cast_slice(roots));
        }
        let mut used = 0;
        for at in self.first_indirect..self.end_indirect {
            let (value, cell) = (&self.values[at], &mut plain[1..].as_chunks_mut().0[at]);
            if !value.is_indirect() {
                continue;
            } else if medium == Medium::Memory && is_large(value) {
                *cell = value.borrowed().bits();
            } else {
                let bytes = value.content();
                let words = &mut content[used..used + bytes.len().div_ceil(8)];
                words[words.len() - 1] = 0;
                bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
                *cell = value.bits_at(match medium {
                    Medium::Memory => words.as_ptr().expose_provenance() as u64,
                    Medium::Wire => used as u64 * 8,
                });
                used += words.len();
            }
        }
    }
}

#[inline(always)]
fn listed(roots: &[Root]) -> &[Root] {
    if roots.len() > 1 { roots } else { &[] }
}

/// Writes a row whose values all fit their cells.
#[inline(always)]
pub(super) fn write_plain_row(row: &mut [u64], root: Root, values: &[Value]) {
    row[0] = root.0;
    for (cell, value) in row[1..].as_chunks_mut().0.iter_mut().zip(values) {
        *cell = value.bits();
    }
}

/// A row cut into its parts.
pub(super) struct RawRow<'a> {
    pub(super) root: Root,
    pub(super) cells: &'a [u64],
    /// The roots if there are several, and otherwise empty.
    pub(super) roots: &'a [Root],
    pub(super) content: &'a [u64],
    pub(super) words: usize,
}

impl<'a> RawRow<'a> {
    /// The row of `fields` fields at the start of `words`, unless it is cut short.
    #[inline(always)]
    pub(super) fn parse(words: &'a [u64], fields: usize) -> Option<Self> {
        let (plain, rest) = words.split_at_checked(1 + 2 * fields)?;
        let (&header, cells) = plain.split_first()?;
        if header & EXTENDED == 0 {
            let root = Root(header);
            return Some(Self { root, cells, roots: &[], content: &[], words: plain.len() });
        }
        let (&sizes, rest) = rest.split_first()?;
        let (roots, rest) = rest.split_at_checked((sizes >> 32) as usize)?;
        let content = rest.get(..sizes as u32 as usize)?;
        let words = plain.len() + 1 + roots.len() + content.len();
        let (root, roots) = (Root(header & !EXTENDED), bytemuck::cast_slice(roots));
        Some(Self { root, cells, roots, content, words })
    }
}
