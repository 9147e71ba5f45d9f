//! Integer arithmetic that gives the same bits on every processor.
//!
//! `Qn` means a number scaled by 2ⁿ. The Cortex-M0+ has no 64-bit multiply and no divide, so the wide products are
//! put together from 32-bit ones there, and it finds a [`Reciprocal`] from a table.

/// Whether the processor lacks a 32 x 32 -> 64 bit multiply.
const NARROW: bool = cfg!(all(target_arch = "arm", not(target_has_atomic = "32")));
/// Whether `/` is slow too.
const SLOW_DIVIDE: bool = NARROW && !cfg!(feature = "fast-divide");

/// The dot product of a unit-or-shorter Q14 `direction` with `point`, in the units of `point`, rounded down.
#[inline(always)]
pub fn project(direction: [i16; 3], point: [i32; 3]) -> i32 {
    dot_shifted::<14>(direction, point)
}

/// `(direction · point) >> SHIFT`. Exact while `direction` is no longer than 2¹⁵.
#[inline(always)]
pub fn dot_shifted<const SHIFT: u32>(direction: [i16; 3], point: [i32; 3]) -> i32 {
    if NARROW { narrow_dot::<SHIFT>(direction, point) } else { wide_dot::<SHIFT>(direction, point) }
}

#[inline(always)]
fn wide_dot<const SHIFT: u32>(direction: [i16; 3], point: [i32; 3]) -> i32 {
    let term = |axis: usize| i64::from(direction[axis]) * i64::from(point[axis]);
    ((term(0) + term(1) + term(2)) >> SHIFT) as i32
}

#[inline(always)]
fn narrow_dot<const SHIFT: u32>(direction: [i16; 3], point: [i32; 3]) -> i32 {
    let whole = dot(direction, [point[0] >> SHIFT, point[1] >> SHIFT, point[2] >> SHIFT]);
    let mask = (1 << SHIFT) - 1;
    whole.wrapping_add(dot(direction, [point[0] & mask, point[1] & mask, point[2] & mask]) >> SHIFT)
}

/// A dot product that wraps at 32 bits.
#[inline(always)]
pub fn dot(a: [i16; 3], b: [i32; 3]) -> i32 {
    let term = |axis: usize| i32::from(a[axis]).wrapping_mul(b[axis]);
    term(0).wrapping_add(term(1)).wrapping_add(term(2))
}

/// The whole product of two numbers.
#[inline(always)]
pub fn mul_wide(a: i32, b: i32) -> i64 {
    if NARROW {
        i64::from(narrow_high(a, b)) << 32 | i64::from(a.wrapping_mul(b) as u32)
    } else {
        i64::from(a) * i64::from(b)
    }
}

/// `(a * b) >> 32`.
#[inline(always)]
pub fn mul_high(a: i32, b: i32) -> i32 {
    (mul_wide(a, b) >> 32) as i32
}

#[inline(always)]
fn narrow_high(a: i32, b: i32) -> i32 {
    let (a_high, a_low, b_high, b_low) = (a >> 16, a & 0xffff, b >> 16, b & 0xffff);
    let middle = a_high * b_low + ((a_low as u32 * b_low as u32) >> 16) as i32;
    a_high * b_high + (middle >> 16) + ((a_low * b_high + (middle & 0xffff)) >> 16)
}

/// `(a * b) >> 16`.
#[inline(always)]
pub fn mul_q16(a: i32, b: u16) -> i32 {
    if NARROW { narrow_q16(a, b) } else { ((i64::from(a) * i64::from(b)) >> 16) as i32 }
}

/// `(a * b) >> 17`, which is one instruction on the Cortex-M33.
#[inline(always)]
pub fn mul_q17(a: i32, b: u16) -> i32 {
    mul_high_short(a, i32::from(b) << 15)
}

/// [`mul_high`] for a `b` that is a 16-bit number shifted left by 15.
#[inline(always)]
pub fn mul_high_short(a: i32, b: i32) -> i32 {
    if NARROW { narrow_q16(a, (b >> 15) as u16) >> 1 } else { mul_high(a, b) }
}

#[inline(always)]
fn narrow_q16(a: i32, b: u16) -> i32 {
    (a >> 16) * i32::from(b) + (((a as u32 & 0xffff) * u32::from(b)) >> 16) as i32
}

/// `value << by`, where a negative `by` shifts right. Bits that leave at the top are lost.
#[inline(always)]
pub fn scale(value: i32, by: i32) -> i32 {
    if by >= 0 { value << by.min(31) } else { value >> by.unsigned_abs().min(31) }
}

/// One over a positive number, good to 15 bits: `mantissa * 2^(zeros - 47)`.
#[derive(Clone, Copy, Debug)]
pub struct Reciprocal {
    /// Between 2¹⁵ and 2¹⁶.
    pub mantissa: u16,
    /// The leading zeros of the number.
    pub zeros: u32,
}

/// For each of 128 steps across an octave: the reciprocal at its start (high half), and its fall (low half).
static RECIPROCALS: [u32; 128] = {
    let mut table = [0; 128];
    let mut step = 0;
    while step < 128 {
        let (start, end) = (((1u32 << 24) / (128 + step)).div_ceil(2), ((1u32 << 24) / (129 + step)).div_ceil(2));
        let start = if start > 0xffff { 0xffff } else { start };
        table[step as usize] = start << 16 | (start - end);
        step += 1;
    }
    table
};

impl Reciprocal {
    /// The reciprocal of `value`; that of 1 if it is 0.
    #[inline(always)]
    pub fn of(value: u32) -> Self {
        let (normal, zeros) = normalise(value);
        let divisor = normal >> 16 | 1 << 15;
        Self { mantissa: if SLOW_DIVIDE { narrow_inverse(divisor) } else { i32::MAX as u32 / divisor } as u16, zeros }
    }
}

/// A number to divide by exactly, rounding towards zero.
#[derive(Clone, Copy)]
pub struct Divisor {
    value: i32,
    inverse: [Reciprocal; SLOW_DIVIDE as usize],
}

impl Divisor {
    /// Takes anything less for 1.
    #[inline(always)]
    pub fn at_least_one(value: i32) -> Self {
        let value = if value > 0 {
            value
        } else {
            core::hint::cold_path();
            core::hint::black_box(());
            1
        };
        Self { value, inverse: [Reciprocal::of(value as u32); _] }
    }

    /// `number` over it.
    #[inline(always)]
    pub fn divide(self, number: i32) -> i32 {
        match self.inverse.first() {
            Some(&inverse) => narrow_divide(number, self.value, inverse),
            None => number / self.value,
        }
    }
}

/// `number` over a `divisor` of at least 1.
#[inline(always)]
pub fn divide(number: i32, divisor: i32) -> i32 {
    Divisor::at_least_one(divisor).divide(number)
}

#[inline]
fn narrow_divide(number: i32, divisor: i32, inverse: Reciprocal) -> i32 {
    // Just under the true reciprocal, so that no guess is too large.
    let (size, mantissa) = (divisor as u32, u32::from(inverse.mantissa) - 2);
    let (mut quotient, mut rest) = (0, number.unsigned_abs());
    loop {
        let guess = ((rest >> 16) * mantissa + (((rest & 0xffff) * mantissa) >> 16)) >> (31 - inverse.zeros);
        (quotient, rest) = (quotient + guess, rest - guess * size);
        // A guess is good to 13 bits.
        if guess >> 14 == 0 {
            break;
        }
    }
    while rest >= size {
        // Or the optimiser sees a division in this, and calls the slow one.
        core::hint::black_box(());
        (quotient, rest) = (quotient + 1, rest - size);
    }
    if number < 0 { quotient.wrapping_neg() as i32 } else { quotient as i32 }
}

/// `i32::MAX / divisor`, for a divisor of exactly 16 bits.
#[inline(always)]
fn narrow_inverse(divisor: u32) -> u32 {
    let entry = RECIPROCALS[(divisor >> 8) as usize & 127];
    let guess = (entry >> 16) - (((entry & 0xffff) * (divisor & 255)) >> 8);
    // The guess is within 3. Its remainder says by how much, to within 1.
    let rest = (i32::MAX as u32).wrapping_sub(guess * divisor) as i32;
    let quotient = guess.wrapping_add_signed((((rest >> 4) * guess as i32) - (1 << 23)) >> 27);
    quotient + u32::from(i32::MAX as u32 - quotient * divisor >= divisor)
}

/// Shifts `value` up until its top bit is set, and says by how much. Takes 0 for 1.
#[inline(always)]
pub fn normalise(value: u32) -> (u32, u32) {
    if NARROW {
        return narrow_normalise(value);
    }
    let zeros = (value | 1).leading_zeros();
    (value << zeros, zeros)
}

#[inline(always)]
fn narrow_normalise(value: u32) -> (u32, u32) {
    static BYTE_ZEROS: [u8; 256] = {
        let (mut table, mut byte) = ([7; 256], 1);
        while byte < 256 {
            table[byte] = (byte as u8).leading_zeros() as u8;
            byte += 1;
        }
        table
    };
    let bytes = match (value >> 16, value >> 24, value >> 8) {
        (0, _, 0) => 24,
        (0, ..) => 16,
        (_, 0, _) => 8,
        _ => 0,
    };
    let zeros = bytes + u32::from(BYTE_ZEROS[(value << bytes >> 24) as usize]);
    (value.wrapping_shl(zeros), zeros)
}

/// `part / whole` in Q30, good to 27 bits, for `part <= whole`.
pub fn fraction(part: u32, whole: u32) -> i32 {
    let (normal, zeros) = normalise(whole.max(1));
    let guess = i32::from(Reciprocal::of(normal).mantissa) << 14;
    // One Newton step doubles the table's 15 bits.
    let error = (1 << 28) - mul_high((normal >> 1) as i32, guess);
    let inverse = guess + mul_high(guess, error << 4);
    (mul_wide(((part.min(whole) << zeros) >> 1) as i32, inverse) >> 30) as i32
}

#[cfg(test)]
mod tests {
    use super::*;

    fn numbers() -> impl Iterator<Item = (i32, i32)> {
        let next = |&(_, state): &(i32, i32)| {
            let a = state.wrapping_mul(747_796_405).wrapping_add(1);
            Some((a, a.rotate_left(13).wrapping_mul(277_803_737)))
        };
        let ends = [(i32::MIN, i32::MIN), (i32::MAX, i32::MIN), (i32::MAX, i32::MAX), (-1, -1), (0, 0)];
        core::iter::successors(Some((1, 1)), next).take(100_000).chain(ends)
    }

    #[test]
    fn narrow_processors_get_the_same_bits() {
        for (a, b) in numbers() {
            assert_eq!(narrow_high(a, b), mul_high(a, b));
            assert_eq!(narrow_q16(a, b as u16), mul_q16(a, b as u16));
            assert_eq!(narrow_q16(a, b as u16) >> 1, mul_q17(a, b as u16));
            assert_eq!(narrow_normalise(a as u32 >> (b & 31)), normalise(a as u32 >> (b & 31)));
            let (direction, point) = ([a as i16 / 2, b as i16 / 2, (a >> 17) as i16], [a, b, a ^ b]);
            assert_eq!(narrow_dot::<14>(direction, point), wide_dot::<14>(direction, point));
            assert_eq!(narrow_dot::<15>(direction, point), wide_dot::<15>(direction, point));
        }
    }

    #[test]
    fn narrow_processors_divide_exactly() {
        assert!((1 << 15..1 << 16).all(|divisor| narrow_inverse(divisor) == i32::MAX as u32 / divisor));
        for (a, b) in numbers() {
            let (number, divisor) = (a >> (b >> 5 & 31), ((b & i32::MAX) >> (a >> 7 & 31)).max(1));
            let inverse = Reciprocal::of(divisor as u32);
            assert_eq!(narrow_divide(number, divisor, inverse), number / divisor, "{number} / {divisor}");
        }
    }

    #[test]
    fn quotients_are_as_good_as_stated() {
        for (a, b) in numbers() {
            let whole = (a as u32 >> (b & 31)).max(1);
            let Reciprocal { mantissa, zeros } = Reciprocal::of(whole);
            let product = f64::from(mantissa) * f64::from(whole) / (1u64 << (47 - zeros)) as f64;
            assert!((product - 1.0).abs() < 6e-5, "1 / {whole}");
            let part = b as u32 % whole;
            let exact = f64::from(part) / f64::from(whole) * f64::from(1 << 30);
            assert!((f64::from(fraction(part, whole)) - exact).abs() < 8.0, "{part} / {whole}");
        }
    }
}
