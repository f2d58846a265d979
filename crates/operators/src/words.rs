//! Finds words 64 bytes at a time.
//!
//! A loop over bytes mispredicts a branch at the end of nearly every word. Here a block of text
//! becomes one bit for each byte, and the words' edges are read off those bits.

const BLOCK_BYTES: usize = 64;

/// The words of `text`: what lies between runs of ASCII white space.
///
/// White space is what the C locale takes it to be, so unlike [`str::split_ascii_whitespace`] this
/// also splits at a vertical tab.
///
/// ```
/// assert!(rainband_operators::words(" rain\ton  rain").eq(["rain", "on", "rain"]));
/// ```
#[inline(always)]
pub fn words(text: &str) -> Words<'_> {
    Words { text, block_end: 0, edges: 0, is_in_word: false }
}

/// The iterator of [`words`].
#[derive(Clone)]
pub struct Words<'a> {
    text: &'a str,
    block_end: usize,
    /// A bit for each byte of the block at which a word starts or has just ended, and which has not
    /// been passed yet.
    edges: u64,
    /// Whether the block's last byte belongs to a word.
    is_in_word: bool,
}

impl Words<'_> {
    #[inline(always)]
    fn next_edge(&mut self) -> Option<usize> {
        while self.edges == 0 {
            if self.block_end >= self.text.len() {
                return None;
            }
            let letters = letters_from(self.text.as_bytes(), self.block_end);
            self.edges = letters ^ (letters << 1 | u64::from(self.is_in_word));
            self.is_in_word = letters >> 63 == 1;
            self.block_end += BLOCK_BYTES;
        }
        let edge = self.block_end - BLOCK_BYTES + self.edges.trailing_zeros() as usize;
        self.edges &= self.edges - 1;
        Some(edge)
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a str> {
        let start = self.next_edge()?;
        let end = self.next_edge().unwrap_or(self.text.len());
        Some(&self.text[start..end])
    }
}

/// A bit for each of the 64 bytes from `start` on that is there and is not white space.
#[inline(never)]
fn letters_from(text: &[u8], start: usize) -> u64 {
    // A block that would pass the end is moved back, and its bits forward by as much.
    let end = text.len().min(start + BLOCK_BYTES);
    if let Some(block) = text[..end].last_chunk() {
        return letters(block) >> (start + BLOCK_BYTES - end);
    }
    let mut padded = [b' '; BLOCK_BYTES];
    padded[..end].copy_from_slice(text);
    letters(&padded)
}

#[inline(always)]
fn letters(block: &[u8; BLOCK_BYTES]) -> u64 {
    /// Multiplying by this gathers the low bits of eight bytes in the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    // The compiler turns this loop into vector comparisons.
    let mut flags = [0; BLOCK_BYTES];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from((byte != b' ') & !(b'\t'..=b'\r').contains(&byte));
    }
    let eights = flags.as_chunks().0.iter().map(|eight| u64::from_le_bytes(*eight));
    eights.rfold(0, |bits, eight| bits << 8 | eight.wrapping_mul(GATHER) >> 56)
}
