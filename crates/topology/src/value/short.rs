//! Loads up to 15 bytes into two zero-padded words.
//!
//! Words of real text have unpredictable lengths, so any branch on the length costs more than the
//! rest of an emit. On x86-64 one wide load and a mask do it without one.
#![allow(unsafe_code)]

/// The most bytes that a cell holds in place.
pub(super) const INLINE_BYTES_MAX: usize = 15;

/// `bytes` must be no longer than [`INLINE_BYTES_MAX`].
#[inline(always)]
pub(super) fn load(bytes: &[u8]) -> [u64; 2] {
    try_load(bytes).unwrap_or_else(|| copy(bytes))
}

/// Declines bytes that are too long, and the few for which a wide load would not be safe.
#[cfg(all(target_arch = "x86_64", not(miri)))]
#[inline(always)]
pub(super) fn try_load(bytes: &[u8]) -> Option<[u64; 2]> {
    /// The masks of the low words by length, then those of the high words.
    static MASKS: [[u64; 16]; 2] = {
        let mut masks = [[0; 16]; 2];
        let mut len = 0;
        while len < 16 {
            let mask = (1u128 << (8 * len)) - 1;
            (masks[0][len], masks[1][len]) = (mask as u64, (mask >> 64) as u64);
            len += 1;
        }
        masks
    };
    if !(1..=INLINE_BYTES_MAX).contains(&bytes.len()) || bytes.as_ptr().addr() & 0xff0 == 0xff0 {
        return None;
    }
    let (low, high): (u64, u64);
    // SAFETY: The slice is not empty, so its first byte is mapped, and all 16 bytes lie on that
    // byte's page. The load is in assembly because Rust itself may not read past the slice, and
    // whatever lies there is masked off before Rust sees it.
    unsafe {
        std::arch::asm!(
            "and {low}, qword ptr [{bytes}]",
            "and {high}, qword ptr [{bytes} + 8]",
            bytes = in(reg) bytes.as_ptr(),
            low = inout(reg) MASKS[0][bytes.len()] => low,
            high = inout(reg) MASKS[1][bytes.len()] => high,
            options(pure, readonly, nostack),
        );
        // The last mask leaves the tag's byte clear, which the compiler cannot see for itself.
        std::hint::assert_unchecked(high >> 56 == 0);
    }
    Some([low, high])
}

#[cfg(not(all(target_arch = "x86_64", not(miri))))]
#[inline(always)]
pub(super) fn try_load(bytes: &[u8]) -> Option<[u64; 2]> {
    (bytes.len() <= INLINE_BYTES_MAX).then(|| copy(bytes))
}

#[cfg_attr(target_arch = "x86_64", cold, inline(never))]
fn copy(bytes: &[u8]) -> [u64; 2] {
    let mut padded = [0; 16];
    padded[..bytes.len()].copy_from_slice(bytes);
    let whole = u128::from_le_bytes(padded);
    [whole as u64, (whole >> 64) as u64]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equals_a_copy_at_every_length_and_place_on_a_page() {
        let bytes: Vec<u8> = (0..4200u32).map(|n| (n % 251 + 1) as u8).collect();
        for len in 0..=INLINE_BYTES_MAX {
            for start in 0..=bytes.len() - len {
                let slice = &bytes[start..start + len];
                assert_eq!(load(slice), copy(slice));
            }
        }
    }
}
