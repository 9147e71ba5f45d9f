//! From the level's polygons to polygons on the screen.

use bytemuck::{Pod, Zeroable};
use postern_core::Level;
use postern_core::clip::{self, ClipPolygon, Sides};
use postern_core::format::{MAX_CORNERS, Outline};
use postern_core::frustum::{ALL_SIDES, Frustum};

use crate::scan::ScreenPolygon;
use crate::screen::{Screen, SubPixel};

/// A projected vertex, kept because about four faces share it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Cached {
    /// The vertex, shifted up past [`WITHIN_GUARD`] and the sides of the view that it is outside.
    tag: u32,
    x: i32,
    y: i32,
}

const WITHIN_GUARD: u32 = 16;

pub struct Projector<'p> {
    level: &'p Level<'p>,
    frustum: &'p Frustum,
    screen: &'p Screen,
    /// A power of two of them.
    cache: &'p mut [Cached],
    polygon: [SubPixel; MAX_CORNERS + 6],
}

impl<'p> Projector<'p> {
    #[inline(always)]
    pub fn new(level: &'p Level<'p>, frustum: &'p Frustum, screen: &'p Screen, cache: &'p mut [Cached]) -> Self {
        cache.iter_mut().for_each(|slot| slot.tag = u32::MAX);
        Self { level, frustum, screen, cache, polygon: [SubPixel::default(); _] }
    }

    /// `outline` on the screen with fine corners, cut to the guard band; `None` if it is out of view.
    #[inline(never)]
    pub fn project(&mut self, outline: &Outline) -> Option<&[SubPixel]> {
        let (indices, mask) = (self.level.vertex_indices(outline), self.cache.len().checked_sub(1)?);
        let (count, mut shared) = (indices.len(), u32::MAX);
        for (corner, index) in self.polygon.get_mut(..count)?.iter_mut().zip(indices) {
            let slot = &mut self.cache[index as usize & mask];
            if slot.tag >> 5 != index {
                let point = self.frustum.to_clip(self.level.vertex(index));
                let is_inside = point.is_inside(Sides::View);
                slot.tag = index << 5 | if is_inside { 0 } else { point.outside(Sides::View) };
                if point.0[2] > 0 && (is_inside || point.is_inside(Sides::GuardBand)) {
                    SubPixel { x: slot.x, y: slot.y } = self.screen.project_finely(point);
                    slot.tag |= WITHIN_GUARD;
                }
            }
            (shared, *corner) = (shared & slot.tag, SubPixel { x: slot.x, y: slot.y });
        }
        match shared & (WITHIN_GUARD | ALL_SIDES) {
            WITHIN_GUARD => self.polygon.get(..count),
            0 => self.cut(outline),
            _ => None,
        }
    }

    #[inline(never)]
    fn cut(&mut self, outline: &Outline) -> Option<&[SubPixel]> {
        let mut corners = ClipPolygon::new();
        corners_of(self.level, self.frustum, outline, &mut corners);
        clip::clip(&mut corners, Sides::GuardBand);
        for (place, &corner) in self.polygon.iter_mut().zip(&corners) {
            *place = self.screen.project_finely(corner);
        }
        self.polygon.get(..corners.len()).filter(|polygon| polygon.len() >= 3)
    }
}

/// Puts `outline` on the screen, and gives the `w` of its middle.
#[inline(never)]
pub fn project_uncached(
    level: &Level,
    frustum: &Frustum,
    screen: &Screen,
    outline: &Outline,
    polygon: &mut ScreenPolygon,
) -> Option<i32> {
    let mut corners = ClipPolygon::new();
    corners_of(level, frustum, outline, &mut corners);
    let middle = corners.first()?.0[2].midpoint(corners[corners.len() / 2].0[2]);
    cut_and_project(&mut corners, screen, polygon).map(|()| middle)
}

#[inline(never)]
fn corners_of(level: &Level, frustum: &Frustum, outline: &Outline, corners: &mut ClipPolygon) {
    level.vertex_indices(outline).for_each(|index| _ = corners.push(frustum.to_clip(level.vertex(index))));
}

/// Cuts `corners` to the guard band, and only then divides. Fails if nothing is left.
#[inline(never)]
pub fn cut_and_project(corners: &mut ClipPolygon, screen: &Screen, polygon: &mut ScreenPolygon) -> Option<()> {
    clip::clip(corners, Sides::GuardBand);
    polygon.clear();
    for &corner in corners.iter() {
        polygon.push(screen.project(corner).0).ok()?;
    }
    (polygon.len() >= 3).then_some(())
}
