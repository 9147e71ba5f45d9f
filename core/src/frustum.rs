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
            let steps = |(w, inverse): (i32, Reciprocal)| {
                let size = edge.unsigned_abs();
                if size < w as u32 { ((size << inverse.zeros >> 16) * u32::from(inverse.mantissa)) >> 24 } else { 128 }
            };
            // One step more for all the rounding on the way to pixels.
            (if edge > 0 { (129 + steps(near)).min(255) } else { 128 - steps(far) }) as u8
        };
        let ends = |at: i32, reach: i32| [255 - outermost(reach.wrapping_sub(at)), outermost(reach.wrapping_add(at))];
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
    sides: [Side; 4],
    /// How far the sides lean out, in Q16 of `w`, so that rounding their normals leaves out nothing that is in view.
    lean: i32,
}

/// A plane through the eye.
#[derive(Clone, Copy, Default)]
struct Side {
    /// It points inwards, in Q11.
    normal: [i32; 3],
    /// The sizes of its parts.
    sizes: [i32; 3],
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
        let q16 = |share: f32| (share * 65536.0) as u16;
        let (depth_factor, stretch) = (q16(factor), stretch.map(q16));
        // A normal's parts are off by half a step, and those of a point in view add up to at most √3 times its length.
        let inverse = |share: u16| (30 << 16) / i32::from(share.max(1));
        let lean = inverse(depth_factor) + inverse(stretch[0]) + inverse(stretch[1]);
        let (eye, sides) = (viewpoint.eye.clamped(), [Side::default(); 4]);
        let mut frustum = Self { eye, axes, spread, rows, depth_factor, stretch, sides, lean };
        for (index, side) in [(0, 1), (0, -1), (1, 1), (1, -1)].into_iter().enumerate() {
            frustum.set_side(index, side, 128);
        }
        frustum
    }

    /// Puts a side where `sign` times the clip point's part in `row` is `reach` 128ths of `w` below 0.
    #[inline(never)]
    fn set_side(&mut self, index: usize, (row, sign): (usize, i32), reach: i32) {
        let Side { normal, sizes } = &mut self.sides[index];
        // A view that is too wide for that has no sides.
        let (sign, reach) = if self.lean < 1 << 14 { (sign, (reach << 6) + (self.lean >> 3) + 2) } else { (0, 0) };
        for axis in 0..3 {
            let part = ((sign * i32::from(self.rows[row][axis])) << 13) + reach * i32::from(self.rows[2][axis]);
            normal[axis] = (part + (1 << 16)) >> 17;
            sizes[axis] = normal[axis].abs();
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
        // One more for the rounding of the eye.
        let reach = |axis: usize| ends(axis).1 - ends(axis).0 + 1;
        let half = [reach(0), reach(1), reach(2)];
        let dot = |[a, b, c]: [i32; 3], [x, y, z]: [i32; 3]| {
            a.wrapping_mul(x).wrapping_add(b.wrapping_mul(y)).wrapping_add(c.wrapping_mul(z))
        };
        for (index, side) in self.sides.iter().enumerate() {
            if sides >> index & 1 != 0 {
                let (inside_by, radius) = (dot(side.normal, centre), dot(side.sizes, half));
                if inside_by > radius {
                    sides ^= 1 << index;
                } else if inside_by.wrapping_add(radius) < 0 {
                    return None;
                }
            }
        }
        Some(sides)
    }

    /// Leaves boxes out of view unless they reach `rows`.
    pub fn narrow_to(&mut self, rows: Region) {
        self.set_side(2, (1, 1), 129 - i32::from(rows.min[1]));
        self.set_side(3, (1, -1), i32::from(rows.max[1]) - 126);
    }

    /// The part of the view that a box can cover, and its least `w`.
    pub fn extent_of(&self, bounds: &Bounds) -> (Region, i32) {
        let (region, [nearest, _]) = self.reach_of(bounds);
        (region, nearest)
    }

    /// The same, with its greatest `w` too.
    pub fn reach_of(&self, bounds: &Bounds) -> (Region, [i32; 2]) {
        let ends = |axis: usize| (i32::from(bounds.min[axis]), i32::from(bounds.max[axis]));
        let (middle, size) =
            (|axis: usize| (ends(axis).0 + ends(axis).1) << 11, |axis: usize| ends(axis).1 - ends(axis).0);
        let centre = self.to_clip(Point([middle(0), middle(1), middle(2)]));
        let reach = |row: usize| {
            let along = |axis: usize| u32::from(self.rows[row][axis].unsigned_abs()).wrapping_mul(size(axis) as u32);
            (along(0).wrapping_add(along(1)).wrapping_add(along(2)) >> 4) as i32 + 4
        };
        (
            Region::of_box(centre, [reach(0), reach(1), reach(2)]),
            [centre.0[2].wrapping_sub(reach(2)), centre.0[2].wrapping_add(reach(2))],
        )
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
