//! Hints that make the compiler's loops cheaper on a Cortex-M. They emit no instruction and change no result.

/// `value`, with how it was made hidden from the optimiser.
///
/// Left alone, the optimiser gives each of 16 unrolled pixels a running sum of its own. Those do not fit in the
/// registers, and a pixel then costs 13 instructions instead of 7. It also stops short loops being unrolled.
#[inline(always)]
pub fn opaque(value: u32) -> u32 {
    #[cfg(target_arch = "arm")]
    let value = {
        let mut value = value;
        // SAFETY: the template is only a comment, so nothing is run and the register keeps its value.
        #[allow(unsafe_code)]
        unsafe {
            core::arch::asm!("/* {0} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags));
        }
        value
    };
    value
}

/// Keeps the loop around it from being unrolled four times, which for a short loop spills registers and saves nothing.
#[inline(always)]
pub fn keep_rolled() {
    if cfg!(target_arch = "arm") {
        core::hint::black_box(());
    }
}

/// Ends one step of a long calculation: what it has written to `place` is stored now, and is read again when needed.
///
/// Left alone, the optimiser interleaves the steps. They then have more live values than there are registers.
#[inline(always)]
pub fn settle<T>(place: &mut T) {
    #[cfg(target_arch = "arm")]
    // SAFETY: the template is only a comment, so nothing is run.
    #[allow(unsafe_code)]
    unsafe {
        core::arch::asm!("/* {0} */", in(reg) core::ptr::from_mut(place), options(nostack, preserves_flags));
    }
    let _ = place;
}
