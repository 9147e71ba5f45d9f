//! From the level's polygons to polygons on the screen.

use bytemuck::{Pod, Zeroable};
use postern_core::Level;
use postern_core::clip::{self, ClipPolygon, Sides};
use postern_core::format::{MAX_CORNERS, Outline};
use postern_core::frustum::{ALL_SIDES, Frustum};

use crate::scan::ScreenPolygon;
use crate::screen::{FINE, Screen, SubPixel, Viewport};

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
    lens: Lens<'p>,
    /// A power of two of them.
    cache: &'p mut [Cached],
    polygon: [SubPixel; MAX_CORNERS + 6],
}

struct Lens<'p> {
    level: &'p Level<'p>,
    frustum: &'p Frustum,
    viewport: Viewport<FINE>,
}

impl Lens<'_> {
    #[inline(never)]
    fn fill(&self, slot: &mut Cached, index: u32) {
        let point = self.frustum.to_clip(self.level.vertex(index));
        let mut tag = index << 5 | WITHIN_GUARD;
        let [x, y, w] = point.0;
        if x.unsigned_abs().max(y.unsigned_abs()) as i32 >= w {
            tag |= point.outside(Sides::View);
            if w <= 0 || !point.is_inside(Sides::GuardBand) {
                slot.tag = tag ^ WITHIN_GUARD;
                return;
            }
        }
        let SubPixel { x, y } = self.viewport.project(point).0;
        *slot = Cached { tag, x, y };
    }
}

impl<'p> Projector<'p> {
    #[inline(always)]
    pub fn new(level: &'p Level<'p>, frustum: &'p Frustum, screen: &Screen, cache: &'p mut [Cached]) -> Self {
        cache.iter_mut().for_each(|slot| slot.tag = u32::MAX);
        Self { lens: Lens { level, frustum, viewport: screen.viewport(0) }, cache, polygon: [SubPixel::default(); _] }
    }

    /// `outline` on the screen with fine corners, cut to the guard band; `None` if it is out of view.
    #[inline(never)]
    pub fn project(&mut self, outline: &Outline) -> Option<&[SubPixel]> {
        let (cache, indices) = (&mut *self.cache, self.lens.level.vertex_indices(outline));
        let (count, mask, mut shared) = (indices.len(), cache.len().checked_sub(1)?, u32::MAX);
        let mut corners = self.polygon.get_mut(..count)?.iter_mut();
        for index in indices {
            let slot = cache.get_mut(index as usize & mask)?;
            if slot.tag >> 5 != index {
                self.lens.fill(slot, index);
            }
            (shared, *corners.next()?) = (shared & slot.tag, SubPixel { x: slot.x, y: slot.y });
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
        corners_of(self.lens.level, self.lens.frustum, outline, &mut corners);
        clip::clip(&mut corners, Sides::GuardBand);
        for (place, &corner) in self.polygon.iter_mut().zip(&corners) {
            *place = self.lens.viewport.project(corner).0;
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
