//! Sines and cosines in integers.
//!
//! libm works these out in f64, which neither Pico has. This takes the same steps in Q62, in a tenth of the time.

use core::f64::consts::FRAC_PI_2;

use crate::fixed::mul_wide;

const ONE: i64 = 1 << 62;

const fn q62(value: f64) -> i64 {
    (value * ONE as f64) as i64
}

/// libm's series in x², for `sin(x) / x` and for `cos(x)`, from the highest power down and without the final 1.
const SERIES: [[i64; 4]; 2] = [
    [q62(2.718311493989822e-6), q62(-1.9839334836096632e-4), q62(8.333329385889463e-3), q62(-0.16666666641626524)],
    [q62(2.439044879627741e-5), q62(-1.388676377460993e-3), q62(4.166662332373906e-2), q62(-0.499999997251031)],
];

/// For no to four quarter turns: the bits of the largest angle that is nearest to it, and its own angle in Q60.
const QUARTERS: [(u32, i64); 5] = [
    (0x3f49_0fda, 0),
    (0x4016_cbe3, q62(FRAC_PI_2 / 4.0)),
    (0x407b_53d1, q62(2.0 * FRAC_PI_2 / 4.0)),
    (0x40af_eddf, q62(3.0 * FRAC_PI_2 / 4.0)),
    (0x40e2_31d5, q62(FRAC_PI_2)),
];
/// The bits of 2⁻¹². A smaller angle is its own sine.
const TINY: u32 = 0x3980_0000;

/// The sine and cosine of an angle, with the same bits as `libm::sincosf` gives. It is fast up to a turn either way.
#[inline(never)]
pub fn sin_cos(radians: f32) -> (f32, f32) {
    let bits = radians.abs().to_bits();
    if bits < TINY {
        return (radians, 1.0);
    }
    let Some(quarters) = QUARTERS.iter().position(|&(last, _)| bits <= last) else { return libm::sincosf(radians) };
    let angle = i64::from(bits & 0x7f_ffff | 0x80_0000) << ((bits >> 23) - 90);
    let rest = (angle - QUARTERS[quarters].1) << 2;
    let square = product(rest, rest);
    let sum = |terms: &[i64; 4]| ONE + terms.iter().fold(0, |sum, term| product(sum + term, square));
    let (sin, cos) = (float(product(sum(&SERIES[0]), rest)), float(sum(&SERIES[1])));
    let (sin, cos) = if quarters & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    let (sin, cos) = if quarters & 2 == 0 { (sin, cos) } else { (-sin, -cos) };
    (if radians.is_sign_negative() { -sin } else { sin }, cos)
}

/// The product of two Q62 numbers of at most 1, to within a few steps.
#[inline(never)]
fn product(a: i64, b: i64) -> i64 {
    let halves = |value: i64| ((value >> 32) as i32, (value as u32 >> 1) as i32);
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    (mul_wide(a_high, b_high) << 2) + ((mul_wide(a_high, b_low) + mul_wide(a_low, b_high)) >> 29)
}

/// The nearest float to a Q62 number that is not 0.
fn float(value: i64) -> f32 {
    f32::from_bits((value as f32).to_bits() - (62 << 23))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_same(bits: impl Iterator<Item = u32>) {
        for radians in bits.map(f32::from_bits) {
            let bits = |(sin, cos): (f32, f32)| [sin, cos].map(f32::to_bits);
            assert_eq!(bits(sin_cos(radians)), bits(libm::sincosf(radians)), "{radians}");
        }
    }

    #[test]
    fn angles_of_all_sizes_get_the_bits_that_libm_gives() {
        assert_same((0..=u32::MAX).step_by(4099));
    }

    #[test]
    #[ignore = "tries 120 million angles; CI runs it"]
    fn every_angle_within_a_turn_does() {
        assert_same(TINY - 9..QUARTERS[4].0 + 9);
    }
}
