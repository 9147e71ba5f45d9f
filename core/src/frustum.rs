//! The pyramid that the eye sees, and the transform into it.

use glam::Vec3;

use crate::clip::ClipPoint;
use crate::fixed::Reciprocal;
use crate::format::Bounds;
use crate::{Point, Viewpoint, fixed};

/// A rectangle of the view, in 256ths of its width and height. Both ends are included.
#[repr(C, align(4))]
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Region {
    /// The left and top.
    pub min: [u8; 2],
    /// The right and bottom.
    pub max: [u8; 2],
}

impl Region {
    /// The whole view.
    pub const ALL: Self = Self { min: [0; 2], max: [255; 2] };

    /// Holds `points`, which are inside the guard band, with a margin for all the rounding on the way to pixels.
    #[inline(always)]
    pub fn around(points: impl Iterator<Item = ClipPoint>) -> Self {
        let (mut min, mut max) = ([i32::MAX; 2], [i32::MIN; 2]);
        for [x, y] in points.map(|point| point.divide().0) {
            (min, max) = ([min[0].min(x), min[1].min(y)], [max[0].max(x), max[1].max(y)]);
        }
        let step = |place: i32, margin: i32| (((place >> 20) + margin + 256) >> 1).clamp(0, 255) as u8;
        Self { min: [step(min[0], -1), step(min[1], -1)], max: [step(max[0], 1), step(max[1], 1)] }
    }

    /// Holds a box in clip space that reaches this far from its centre.
    #[inline]
    pub fn of_box(ClipPoint([x, y, w]): ClipPoint, reach: [i32; 3]) -> Self {
        let (near, far) = (w.saturating_sub(reach[2]), w.saturating_add(reach[2]));
        if near < 1024 || far > 1 << 29 || far < near {
            return Self::ALL;
        }
        let [near, far] = [near, far].map(|w| (w, Reciprocal::of(w as u32)));
        // An edge that is beyond the middle of the view looks farthest out at the near end, and otherwise at the far.
        let outermost = |edge: i32| {
            let (w, inverse) = if edge > 0 { near } else { far };
            (fixed::mul_q17(edge.clamp(-w, w) << (inverse.zeros - 2), inverse.mantissa) >> 20) + 1
        };
        let step = |place: i32| ((place + 256) >> 1).clamp(0, 255) as u8;
        let ends = |at: i32, reach: i32| {
            [step(-1 - outermost(reach.saturating_sub(at))), step(outermost(reach.saturating_add(at)))]
        };
        let ([left, right], [top, bottom]) = (ends(x, reach[0]), ends(y, reach[1]));
        Self { min: [left, top], max: [right, bottom] }
    }

    /// The part in both.
    #[inline]
    pub fn overlap(self, other: Self) -> Option<Self> {
        let min = [self.min[0].max(other.min[0]), self.min[1].max(other.min[1])];
        let max = [self.max[0].min(other.max[0]), self.max[1].min(other.max[1])];
        (min[0] <= max[0] && min[1] <= max[1]).then_some(Self { min, max })
    }

    /// The least region that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: [self.min[0].min(other.min[0]), self.min[1].min(other.min[1])],
            max: [self.max[0].max(other.max[0]), self.max[1].max(other.max[1])],
        }
    }
}

/// One bit for each side of the view that a box may still cross.
pub const ALL_SIDES: u32 = 15;

/// A viewpoint, made ready for integer work.
#[derive(Clone, Copy, Default)]
pub struct Frustum {
    /// The eye.
    pub eye: Point,
    /// Right, down and ahead, as unit vectors.
    pub axes: [Vec3; 3],
    /// The tangents of half the horizontal and vertical fields of view.
    pub spread: [f32; 2],
    /// The Q15 rows that turn an offset from the eye into a [`ClipPoint`].
    pub rows: [[i16; 3]; 3],
    /// A clip point's `w` is its depth in Q16 metres times this Q16 factor, which keeps the rows within unit length.
    pub depth_factor: u16,
    /// The same factors for `x` and `y`.
    pub stretch: [u16; 2],
    /// The inward Q11 normals of the sides.
    sides: [[i16; 3]; 4],
}

impl Frustum {
    /// The frustum for a picture that is `aspect` times as wide as it is high.
    pub fn new(viewpoint: &Viewpoint, aspect: f32) -> Self {
        let ahead = viewpoint.forward.try_normalize().unwrap_or(Vec3::X);
        let right = Vec3::new(ahead.y, -ahead.x, 0.0).try_normalize().unwrap_or(Vec3::NEG_Y);
        let axes = [right, ahead.cross(right), ahead];
        let tangent = if viewpoint.fov == Viewpoint::FOV || viewpoint.fov.is_nan() {
            // `tanf` costs as much as the rest of this function, and most games keep the default.
            0.577_350_3
        } else {
            libm::tanf(viewpoint.fov.clamp(1f32.to_radians(), 150f32.to_radians()) / 2.0)
        };
        let spread = [tangent * aspect, tangent];
        let factor = spread[0].min(spread[1]).min(1.0) * 0.999;
        let stretch = spread.map(|spread| factor / spread);
        let rows = [q15(axes[0] * stretch[0]), q15(axes[1] * stretch[1]), q15(ahead * factor)];
        let side = |row: usize, sign: i32| {
            core::array::from_fn(|axis| {
                ((i32::from(rows[2][axis]) + sign * i32::from(rows[row][axis]) + 8) >> 4) as i16
            })
        };
        let sides = [side(0, 1), side(0, -1), side(1, 1), side(1, -1)];
        let q16 = |share: f32| (share * 65536.0) as u16;
        Self {
            eye: viewpoint.eye.clamped(),
            axes,
            spread,
            rows,
            depth_factor: q16(factor),
            stretch: stretch.map(q16),
            sides,
        }
    }

    /// The same view of things that have been moved by `offset`.
    pub fn of_moved(&self, offset: [i32; 3]) -> Self {
        Self { eye: Point(self.eye.minus(Point(offset))).clamped(), ..*self }
    }

    /// `point` as the eye sees it.
    #[inline(always)]
    pub fn to_clip(&self, point: Point) -> ClipPoint {
        let offset = point.minus(self.eye);
        let along = |row: usize| fixed::dot_shifted::<15>(self.rows[row], offset);
        ClipPoint([along(0), along(1), along(2)])
    }

    /// Which of `sides` pass through the box; `None` if it is wholly outside one.
    #[inline]
    pub fn sides_crossed(&self, bounds: &Bounds, mut sides: u32) -> Option<u32> {
        if sides == 0 {
            return Some(0);
        }
        // In 32nds of a metre.
        let ends = |axis: usize| (i32::from(bounds.min[axis]), i32::from(bounds.max[axis]));
        let middle = |axis: usize| ends(axis).0 + ends(axis).1 - (self.eye.0[axis] >> 11);
        let centre = [middle(0), middle(1), middle(2)];
        // The margin covers the rounding of the eye, and that of the normals, which grows with distance.
        let margin = 2 + ((centre[0].abs() | centre[1].abs() | centre[2].abs()) >> 8);
        let reach = |axis: usize| ends(axis).1 - ends(axis).0 + margin;
        let half = [reach(0), reach(1), reach(2)];
        for (side, normal) in self.sides.iter().enumerate() {
            if sides >> side & 1 != 0 {
                let radius = fixed::dot([normal[0].abs(), normal[1].abs(), normal[2].abs()], half);
                let inside_by = fixed::dot(*normal, centre);
                if inside_by < -radius {
                    return None;
                }
                sides &= !(u32::from(inside_by > radius) << side);
            }
        }
        Some(sides)
    }

    /// Leaves boxes out of view unless they reach `rows`.
    pub fn narrow_to(&mut self, rows: Region) {
        let side = |step: i32, sign: i32| {
            let slope =
                |axis: usize| (i32::from(self.rows[1][axis]) << 7) - (step - 128) * i32::from(self.rows[2][axis]);
            core::array::from_fn(|axis| ((sign * slope(axis) + 1024) >> 11) as i16)
        };
        [self.sides[2], self.sides[3]] = [side(i32::from(rows.min[1]) - 1, 1), side(i32::from(rows.max[1]) + 2, -1)];
    }

    /// The part of the view that a box can cover, and its least `w`.
    pub fn extent_of(&self, bounds: &Bounds) -> (Region, i32) {
        let ends = |axis: usize| (i32::from(bounds.min[axis]), i32::from(bounds.max[axis]));
        let (middle, size) =
            (|axis: usize| (ends(axis).0 + ends(axis).1) << 11, |axis: usize| ends(axis).1 - ends(axis).0);
        let centre = self.to_clip(Point([middle(0), middle(1), middle(2)]));
        let reach = |row: usize| {
            let along = |axis: usize| (i32::from(self.rows[row][axis]) * size(axis)).abs() >> 4;
            along(0) + along(1) + along(2) + 4
        };
        (Region::of_box(centre, [reach(0), reach(1), reach(2)]), centre.0[2].saturating_sub(reach(2)))
    }
}

/// A vector no longer than 1, in Q15.
pub fn q15(vector: Vec3) -> [i16; 3] {
    // Adding a whole number first makes the conversion round to nearest.
    vector.to_array().map(|part| ((part * 32768.0 + 32768.5) as i32 - 32768).clamp(-32767, 32767) as i16)
}

impl Bounds {
    /// The box around a sphere of `radius` Q16 metres.
    pub fn around(centre: Point, radius: i32) -> Self {
        let end = |by: i32, round: i32| {
            centre.0.map(|at| ((at.saturating_add(by) >> 12) + round).clamp(-32768, 32767) as i16)
        };
        Self { min: end(radius.saturating_neg(), 0), max: end(radius, 1) }
    }

    /// Whether `point` is within `margin` sixteenths of a metre of the box on every axis.
    #[inline]
    pub fn is_near(&self, point: Point, margin: i32) -> bool {
        (0..3).all(|axis| {
            let at = point.0[axis];
            at >> 12 >= i32::from(self.min[axis]) - margin
                && at.saturating_add(4095) >> 12 <= i32::from(self.max[axis]) + margin
        })
    }

    /// The centre and the Q16 radius of a sphere that holds the box.
    pub fn sphere(&self) -> (Point, i32) {
        let ends = |axis: usize| (i32::from(self.min[axis]), i32::from(self.max[axis]));
        let squared: u32 = (0..3).map(|axis| (ends(axis).1.abs_diff(ends(axis).0).div_ceil(2)).pow(2)).sum();
        (Point(core::array::from_fn(|axis| (ends(axis).0 + ends(axis).1) << 11)), (squared.isqrt() as i32 + 1) << 12)
    }
}
