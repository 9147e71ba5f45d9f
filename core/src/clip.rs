//! Clipping in homogeneous space, before any divide.
//!
//! The four sides of the view meet at the eye, so together they also cut away all that is behind it. There is no
//! near plane to lose the doorway that the eye is passing through.

use crate::fixed::{self, Reciprocal};
use crate::format::MAX_CORNERS;

/// A point as the eye sees it. It is in view if neither `x` (to the right) nor `y` (down) is larger than `w`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ClipPoint(pub [i32; 3]);

/// A polygon, with room for the corners that clipping adds.
pub type ClipPolygon = heapless::Vec<ClipPoint, { MAX_CORNERS + 6 }>;

/// The sides to clip against.
#[derive(Clone, Copy)]
pub enum Sides {
    /// The edges of the picture.
    View = 0,
    /// Twice as far out, so that most polygons that leave the picture need no cutting.
    GuardBand = 1,
}

impl ClipPoint {
    /// One bit for each side that the point is outside.
    #[inline(always)]
    pub fn outside(self, sides: Sides) -> u32 {
        let bit = |side: usize| (self.inside_by(side, sides) as u32 >> 31) << side;
        bit(0) | bit(1) | bit(2) | bit(3)
    }

    /// Whether it is inside all four sides.
    #[inline(always)]
    pub fn is_inside(self, sides: Sides) -> bool {
        self.inside_by(0, sides) | self.inside_by(1, sides) | self.inside_by(2, sides) | self.inside_by(3, sides) >= 0
    }

    #[inline(always)]
    fn inside_by(self, side: usize, sides: Sides) -> i32 {
        let (reach, along) = (self.0[2] << sides as u32, self.0[side >> 1 & 1]);
        if side & 1 == 0 { reach.wrapping_add(along) } else { reach.wrapping_sub(along) }
    }

    /// `x / w` and `y / w` in Q28, and `1 / w`, for a point inside the guard band.
    #[inline(always)]
    pub fn divide(self) -> ([i32; 2], Reciprocal) {
        let inverse = Reciprocal::of(self.0[2] as u32);
        let over_w = |along: i32| fixed::mul_q17(along.wrapping_shl(inverse.zeros.wrapping_sub(2)), inverse.mantissa);
        ([over_w(self.0[0]), over_w(self.0[1])], inverse)
    }

    /// Where the line from this point, which is inside `side`, leaves it on the way to `outer`.
    ///
    /// Always going from the inside out gives both polygons on an edge the very same cut.
    fn cut(self, outer: Self, side: usize, sides: Sides) -> Self {
        let inner_by = self.inside_by(side, sides);
        let share = fixed::fraction(inner_by as u32, inner_by.wrapping_sub(outer.inside_by(side, sides)) as u32);
        let between = |axis: usize| {
            let step = fixed::mul_wide(outer.0[axis].wrapping_sub(self.0[axis]), share);
            self.0[axis].wrapping_add(((step + (1 << 29)) >> 30) as i32)
        };
        let (across, w) = (between(!side >> 1 & 1), between(2));
        let reach = w << sides as u32;
        let along = if side & 1 == 0 { reach.wrapping_neg() } else { reach };
        Self(if side < 2 { [along, across, w] } else { [across, along, w] })
    }

    /// Undoes the rounding by which a later cut can leave a point just outside an earlier side.
    fn held_inside(self, sides: Sides) -> Self {
        let w = self.0[2].clamp(1, 1 << 29);
        let reach = w << sides as u32;
        Self([self.0[0].clamp(-reach, reach), self.0[1].clamp(-reach, reach), w])
    }
}

/// Cuts away all of `polygon` that is outside `sides`. A polygon of two corners is a line.
pub fn clip(polygon: &mut ClipPolygon, sides: Sides) {
    let mut spare = ClipPolygon::new();
    let (mut from, mut to, mut swapped) = (&mut *polygon, &mut spare, false);
    for side in 0..4 {
        let is_inside = |point: &ClipPoint| point.inside_by(side, sides) >= 0;
        if from.iter().all(is_inside) {
            continue;
        }
        to.clear();
        let mut previous = from[from.len() - 1];
        for &point in from.iter() {
            // Only a polygon that is far from convex, in a damaged file, can run out of room.
            match (is_inside(&previous), is_inside(&point)) {
                (true, false) => _ = to.push(previous.cut(point, side, sides)),
                (false, true) => _ = to.push(point.cut(previous, side, sides)),
                _ => {}
            }
            if is_inside(&point) {
                _ = to.push(point);
            }
            previous = point;
        }
        (from, to, swapped) = (to, from, !swapped);
    }
    if swapped {
        polygon.clear();
        _ = polygon.extend_from_slice(&spare);
    }
    for point in polygon.iter_mut().filter(|point| !point.is_inside(sides)) {
        *point = point.held_inside(sides);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clipped(corners: &[[i32; 3]]) -> ClipPolygon {
        let mut polygon = corners.iter().map(|&corner| ClipPoint(corner)).collect();
        clip(&mut polygon, Sides::View);
        polygon
    }

    #[test]
    fn a_polygon_behind_the_eye_vanishes() {
        assert!(clipped(&[[-900, -900, -10], [900, -900, -10], [0, 900, -10]]).is_empty());
    }

    #[test]
    fn a_wall_a_hair_ahead_fills_the_view() {
        let polygon =
            clipped(&[[-90_000, -90_000, 8], [90_000, -90_000, 8], [90_000, 90_000, 8], [-90_000, 90_000, 8]]);
        assert_eq!(polygon.len(), 4);
        assert!(polygon.iter().all(|point| point.0.map(i32::abs) == [8; 3]));
    }

    #[test]
    fn neighbours_cut_their_shared_edge_alike() {
        let (near, far) = ([1_234, 16_384, -700_001], [-77_777, 16_384, 3_000_003]);
        let (left, right) = (clipped(&[near, far, [-900_000, 16_384, 0]]), clipped(&[far, near, [900_000, 16_384, 0]]));
        assert_eq!(left.iter().filter(|point| right.contains(point)).count(), 2);
    }
}
