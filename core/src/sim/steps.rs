//! Vectors and boxes in the integer steps of a [`Point`].

use core::array::from_fn;

use crate::Point;
use crate::fixed::{mul_wide, normalise, scale};
use crate::format::Bounds;

/// A displacement in Q16 metres.
pub type Steps = [i32; 3];
/// A unit vector in Q14.
pub type Normal = [i16; 3];

/// The length of a [`Normal`].
pub const UNIT: i16 = 1 << 14;
/// All of something, as a share in Q30.
pub const WHOLE: i32 = 1 << 30;

/// The steps in so many metres, rounded towards 0.
pub const fn steps(metres: f32) -> i32 {
    (metres * Point::METRE as f32) as i32
}

#[inline(always)]
pub fn sum(a: Steps, b: Steps) -> Steps {
    Point(a).plus(b).0
}

#[inline(always)]
pub fn difference(a: Steps, b: Steps) -> Steps {
    Point(a).minus(Point(b))
}

/// The size of the largest part.
pub fn extent(vector: Steps) -> u32 {
    vector[0].unsigned_abs().max(vector[1].unsigned_abs()).max(vector[2].unsigned_abs())
}

/// A Q30 `share` of `value`, rounded to the nearest.
#[inline]
pub fn part(value: i32, share: i32) -> i32 {
    ((mul_wide(value, share) + (1 << 29)) >> 30) as i32
}

/// A Q30 `share` of `vector`.
pub fn portion(vector: Steps, share: i32) -> Steps {
    from_fn(|axis| part(vector[axis], share))
}

/// The vector that goes `length` steps along `normal`.
pub fn along(normal: Normal, length: i32) -> Steps {
    from_fn(|axis| part(length, i32::from(normal[axis]) << 16))
}

/// The direction of `vector`, unless it is zero.
pub fn direction(vector: Steps) -> Option<Normal> {
    let (_, zeros) = normalise(extent(vector));
    let scaled = vector.map(|part| scale(part, zeros as i32 - 17));
    let length = scaled.iter().map(|part| part.unsigned_abs().pow(2)).sum::<u32>().isqrt() as i32;
    (length > 0).then(|| scaled.map(|part| (part * i32::from(UNIT) / length) as i16))
}

/// The unit vector along an axis, forwards if `sign` is 1 and backwards if it is -1.
#[inline(always)]
pub fn axis_normal(axis: usize, sign: i16) -> Normal {
    from_fn(|other| if other == axis { sign * UNIT } else { 0 })
}

/// Closes a Q30 `share` of the gap from `value` to `target`, and at least one step of it.
pub fn approach(value: i32, target: i32, share: i32) -> i32 {
    let gap = target - value;
    value + part(gap.abs(), share).max(1) * gap.signum()
}

/// A box along the axes.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub min: Steps,
    pub max: Steps,
}

impl Region {
    #[inline(always)]
    pub fn around(centre: Point, half: Steps) -> Self {
        Self { min: difference(centre.0, half), max: sum(centre.0, half) }
    }

    pub fn of(bounds: &Bounds) -> Self {
        Self::shifted::<12>(bounds)
    }

    /// `bounds` with each number shifted left.
    #[inline(always)]
    pub fn shifted<const BITS: u32>(bounds: &Bounds) -> Self {
        let shifted = |corner: &[i16; 3]| from_fn(|axis| i32::from(corner[axis]) << BITS);
        Self { min: shifted(&bounds.min), max: shifted(&bounds.max) }
    }

    /// A box in the units of [`Bounds`] that touches just the bounds that this one does.
    #[inline(always)]
    pub fn in_sixteenths(&self) -> Self {
        Self { min: from_fn(|axis| (self.min[axis] + 0xfff) >> 12), max: from_fn(|axis| self.max[axis] >> 12) }
    }

    /// All that the box covers as it moves by `travel`.
    #[inline]
    pub fn swept(self, travel: Steps) -> Self {
        Self { min: sum(self.min, travel.map(|part| part.min(0))), max: sum(self.max, travel.map(|part| part.max(0))) }
    }

    pub fn grown(self, margin: Steps) -> Self {
        Self { min: difference(self.min, margin), max: sum(self.max, margin) }
    }

    #[inline(always)]
    pub fn touches(&self, other: &Self) -> bool {
        let on = |axis: usize| self.min[axis] <= other.max[axis] && other.min[axis] <= self.max[axis];
        on(0) && on(1) && on(2)
    }

    pub fn holds(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.min[axis] && other.max[axis] <= self.max[axis])
    }
}
