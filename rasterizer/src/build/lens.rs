//! Putting a cluster of a model on the screen.

use postern_core::clip::{ClipPoint, Sides};
use postern_core::fixed;
use postern_core::format::{CLUSTER_VERTICES, MeshVertex};
use postern_core::frustum::Frustum;

use super::placement::{Placement, Transform};
use crate::hint::keep_rolled;
use crate::record::Projected;
use crate::screen::{Screen, Viewport};
use crate::stage::{DepthScale, Stage};

/// Across this many pixels, the product of two lengths may overflow.
const HUGE: i32 = 1900;

/// All that projecting the vertices of one placed model takes.
pub struct Lens {
    transform: Transform,
    viewport: Viewport,
    depth: DepthScale,
    nearest_w: i32,
    width: i32,
    /// What a metre is in a clip point's `x`, `y` and `w`, in Q16.
    stretch: [u16; 3],
}

/// Where a sphere is seen.
pub struct Reach {
    /// It lies within these columns.
    pub left: i32,
    pub right: i32,
    pub far_w: i32,
    /// Whether all of it is in the picture, well clear of the eye, and not huge.
    pub is_clear: bool,
}

impl Lens {
    #[inline(always)]
    pub fn new(placement: &Placement, screen: &Screen, frustum: &Frustum, stage: &Stage) -> Self {
        let depth = stage.depth_scale(frustum);
        Self {
            transform: placement.transform,
            viewport: screen.viewport(Projected::BIAS),
            depth,
            nearest_w: depth.nearest_w(),
            width: screen.width,
            stretch: [frustum.stretch[0], frustum.stretch[1], frustum.depth_factor],
        }
    }

    /// For the sphere of `radius` Q16 metres around a clip point.
    #[inline(always)]
    pub fn reach_of(&self, ClipPoint([x, y, w]): ClipPoint, radius: i32) -> Reach {
        // The margin is for the rounding of the model's transform.
        let radius = radius + (radius >> 6) + 16;
        let along = |axis: usize| fixed::mul_q17(radius << 1, self.stretch[axis]);
        let (near, far_w) = (w.wrapping_sub(along(2)), w.wrapping_add(along(2)));
        if near < 2 * self.nearest_w {
            return Reach { left: 0, right: self.width, far_w, is_clear: false };
        }
        // How many columns from the middle an edge can be: most at the near end, unless it is on the other side.
        let outermost = |edge: i32| {
            let w = if edge > 0 { near } else { far_w };
            let spare = 14u32.saturating_sub(fixed::normalise(w as u32).1);
            (fixed::divide((edge.min(w).max(w.wrapping_neg()) >> spare).wrapping_mul(self.width), w >> spare) >> 1) + 2
        };
        let is_inside = |at: i32, axis: usize| at.unsigned_abs().wrapping_add(along(axis) as u32) < near as u32;
        let middle = self.width >> 1;
        let (left, right) =
            (middle - outermost(along(0).wrapping_sub(x)), middle + outermost(along(0).wrapping_add(x)));
        Reach { left, right, far_w, is_clear: is_inside(x, 0) && is_inside(y, 1) && right - left < HUGE }
    }

    /// Projects `sources`, whose positions `read` gives from their number. They have no light yet.
    ///
    /// Gives one bit for each vertex that is too near, or too far off the screen, for a small triangle. With
    /// `IS_CLEAR` there are none, unless a damaged file has misstated its spheres.
    #[inline(never)]
    pub fn project<const IS_CLEAR: bool>(
        &self,
        sources: &[MeshVertex],
        vertices: &mut [Projected; CLUSTER_VERTICES],
        read: impl Fn(u32, &MeshVertex) -> [i32; 3],
    ) -> u32 {
        let mut unfit = 0;
        for (number, (source, vertex)) in (0..).zip(sources.iter().zip(vertices)) {
            keep_rolled();
            let point = self.transform.apply(read(number, source));
            if IS_CLEAR || point.0[2] >= self.nearest_w && point.is_inside(Sides::GuardBand) {
                let (place, inverse) = self.viewport.project(point);
                if IS_CLEAR || (place.x | place.y) >> 16 == 0 {
                    // A step of the depth buffer is added, so that nothing has the depth of nothing.
                    let shade = (self.depth.unclamped(inverse).wrapping_add(16) << 12) | number;
                    *vertex = Projected { x: place.x as u16, y: place.y as u16, shade };
                    continue;
                }
            }
            unfit |= 1 << number;
        }
        unfit
    }
}
