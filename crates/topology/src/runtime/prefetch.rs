//! Asks the processor for cache lines before they are needed.
#![allow(unsafe_code)]

/// How far ahead of a lane's reader and writer its words are fetched. They were last touched by
/// another core, and the processor's own prefetching stops at the end of each page.
const LANE_WORDS_AHEAD: usize = 64;

#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    fetch::<false>(address.cast());
}

/// Fetches what lies ahead of a record of `words` words that is being read or written at `first`.
#[inline(always)]
pub(super) fn prefetch_lane<const IS_WRITING: bool>(first: *const u64, words: usize) {
    if words <= 8 {
        return fetch::<IS_WRITING>(first.wrapping_add(LANE_WORDS_AHEAD));
    }
    // Long records go by faster. Three lines do for any size, since a loop would be mispredicted.
    for line in 0..3 {
        fetch::<IS_WRITING>(first.wrapping_add(4 * LANE_WORDS_AHEAD + 8 * line));
    }
}

#[inline(always)]
fn fetch<const IS_WRITING: bool>(address: *const u64) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    // SAFETY: A prefetch changes nothing and never faults, whatever the address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        match IS_WRITING {
            true => {
                std::arch::asm!("prefetchw [{}]", in(reg) address.addr(), options(nostack, nomem, preserves_flags))
            }
            false => _mm_prefetch(address.cast(), _MM_HINT_T0),
        }
    }
    let _ = address;
}

#[test]
fn any_address_is_harmless() {
    let word = 7u64;
    for address in [std::ptr::null(), std::ptr::dangling(), &raw const word] {
        prefetch(address);
        prefetch_lane::<true>(address, 100);
    }
    assert_eq!(word, 7);
}
