//! Putting a cluster of a model on the screen.

use postern_core::clip::{ClipPoint, Sides};
use postern_core::fixed;
use postern_core::format::CLUSTER_VERTICES;
use postern_core::frustum::{Frustum, Region};

use super::placement::Placement;
use crate::record::Projected;
use crate::screen::{Rect, Screen};
use crate::stage::Stage;

pub struct Lens<'l> {
    pub placement: &'l Placement,
    pub screen: &'l Screen,
    pub frustum: &'l Frustum,
    pub stage: &'l Stage<'l>,
}

impl Lens<'_> {
    /// The pixels that a sphere around a clip point can cover, and whether it is clear of the eye and of the sides.
    pub fn extent_of(&self, middle: ClipPoint, radius: i32) -> (Rect, bool) {
        // The margin is for the rounding of the model's transform.
        let radius = radius + (radius >> 6) + 16;
        let scaled = |factor: u16| fixed::mul_q17(radius << 1, factor);
        let reach =
            [scaled(self.frustum.stretch[0]), scaled(self.frustum.stretch[1]), scaled(self.frustum.depth_factor)];
        let region = Region::of_box(middle, reach);
        let is_inside = region.min[0].min(region.min[1]) > 0 && region.max[0].max(region.max[1]) < 255;
        (self.screen.pixels_of(region), is_inside && middle.0[2] - reach[2] >= self.stage.nearest_w(self.frustum))
    }

    /// Gives one bit for each vertex that is too near, or too far off the screen, for a small triangle. With
    /// `IS_CLEAR` there are none, unless a damaged file has misstated its spheres.
    #[inline(never)]
    pub fn project<const IS_CLEAR: bool>(
        &self,
        positions: impl Iterator<Item = [i32; 3]>,
        vertices: &mut [Projected; CLUSTER_VERTICES],
    ) -> u32 {
        let (mut unfit, near, screen) = (0, self.stage.nearest_w(self.frustum), *self.screen);
        for (number, (position, vertex)) in positions.zip(vertices).enumerate() {
            let point = self.placement.to_clip(position);
            if IS_CLEAR || point.0[2] >= near && point.is_inside(Sides::GuardBand) {
                let (place, inverse) = screen.project(point);
                let (x, y) = (place.x + Projected::BIAS, place.y + Projected::BIAS);
                if IS_CLEAR || (x | y) >> 16 == 0 {
                    let shade = self.stage.unclamped_depth(self.frustum, inverse).wrapping_add(16) << 12;
                    *vertex = Projected { x: x as u16, y: y as u16, shade };
                    continue;
                }
            }
            unfit |= 1 << number;
        }
        unfit
    }
}
