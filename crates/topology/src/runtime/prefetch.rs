//! Asks the processor to load a cache line.
#![allow(unsafe_code)]

#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: A prefetch reads nothing and never faults, whatever the address.
    unsafe {
        std::arch::x86_64::_mm_prefetch(address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

#[test]
fn any_address_is_harmless() {
    let word = 7u64;
    [std::ptr::null(), std::ptr::dangling(), &raw const word].into_iter().for_each(prefetch);
    assert_eq!(word, 7);
}
