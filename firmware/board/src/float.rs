//! A quicker product of floats for the RP2040, with the same bits. The compiler's takes three times as long, as it
//! calls for a 64-bit product.

/// The bits of the product, unless it or a factor is infinite, not a number, or too small to be normal.
#[inline(always)]
fn usual_product(a: u32, b: u32) -> Option<u32> {
    let (sign, exponents) = ((a ^ b) >> 31 << 31, [a << 1 >> 24, b << 1 >> 24]);
    if exponents.iter().any(|exponent| exponent.wrapping_sub(1) >= 254) {
        return ((a << 1 == 0 || b << 1 == 0) && !exponents.contains(&255)).then_some(sign);
    }
    let [a, b] = [a, b].map(|bits| (bits << 8 | 1 << 31) >> 8);
    // The top 32 of the product's 48 bits. The rest matter only to break a tie.
    let top = (a >> 8) * (b >> 8) + (((a >> 8) * (b & 255) + (((a & 255) * b) >> 8)) >> 8);
    let carry = top >> 31;
    let top = top << (1 - carry) | u32::from(a.wrapping_mul(b) << 16 != 0);
    let exponent = (exponents[0] + exponents[1] + carry).wrapping_sub(128);
    let rounds_up = (top & 255) + (top >> 8 & 1) > 128;
    (exponent < 254).then(|| (sign | exponent << 23) + (top >> 8) + u32::from(rounds_up))
}

#[cfg(target_os = "none")]
#[expect(unsafe_code, reason = "it takes the place of the compiler's routine, and falls back on that")]
mod entry {
    // SAFETY: the compiler's runtime has this function, with floats passed as their bits on this target.
    unsafe extern "aapcs" {
        safe fn __mulsf3(a: u32, b: u32) -> u32;
    }

    // SAFETY: the compiler's own symbol of this name is weak, and has this signature.
    #[unsafe(no_mangle)]
    extern "aapcs" fn __aeabi_fmul(a: u32, b: u32) -> u32 {
        super::usual_product(a, b).unwrap_or_else(|| __mulsf3(a, b))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_have_the_bits_that_hardware_gives() {
        let (mut random, mut usual) = (fastrand::Rng::with_seed(1), 0);
        // Short mantissas make ties, and full ones carry into the exponent.
        let mut float = || {
            let (bits, low) = (random.u32(..), (1 << random.u32(..32)) - 1);
            [bits, bits & !low, bits | low][random.usize(..3)]
        };
        for _ in 0..5_000_000 {
            let (a, b) = (float(), float());
            if let Some(product) = usual_product(a, b) {
                assert_eq!(product, (f32::from_bits(a) * f32::from_bits(b)).to_bits(), "{a:#x} * {b:#x}");
                usual += 1;
            }
        }
        assert!(usual > 3_000_000);
    }
}
