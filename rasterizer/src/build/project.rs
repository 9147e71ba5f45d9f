//! From the level's polygons to polygons on the screen.

use bytemuck::{Pod, Zeroable};
use postern_core::Level;
use postern_core::clip::{self, ClipPolygon, Sides};
use postern_core::format::Outline;
use postern_core::frustum::{ALL_SIDES, Frustum};

use crate::scan::ScreenPolygon;
use crate::screen::{Screen, SubPixel};

/// A projected vertex, kept because about four faces share it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Cached {
    /// The vertex, shifted up past [`BEYOND_GUARD`] and the sides of the view that it is outside.
    tag: u32,
    x: i32,
    y: i32,
}

const BEYOND_GUARD: u32 = 16;

pub struct Projector<'p> {
    /// A power of two of them.
    cache: &'p mut [Cached],
}

impl<'p> Projector<'p> {
    pub fn new(cache: &'p mut [Cached]) -> Self {
        cache.iter_mut().for_each(|slot| slot.tag = u32::MAX);
        Self { cache }
    }

    /// Puts `outline` on the screen, cut to the guard band. Fails if it is out of view.
    #[inline(always)]
    pub fn project(
        &mut self,
        level: &Level,
        frustum: &Frustum,
        screen: &Screen,
        outline: &Outline,
        polygon: &mut ScreenPolygon,
    ) -> Option<()> {
        let (mut all, mut any, mask) = (ALL_SIDES, 0, self.cache.len().wrapping_sub(1));
        polygon.clear();
        for index in level.vertex_indices(outline) {
            let slot = self.cache.get_mut(index as usize & mask)?;
            if slot.tag >> 5 != index {
                let point = frustum.to_clip(level.vertex(index));
                let outside = if point.is_inside(Sides::View) { 0 } else { point.outside(Sides::View) };
                slot.tag = index << 5 | outside;
                if point.0[2] > 0 && (outside == 0 || point.is_inside(Sides::GuardBand)) {
                    SubPixel { x: slot.x, y: slot.y } = screen.project(point).0;
                } else {
                    slot.tag |= BEYOND_GUARD;
                }
            }
            (all, any) = (all & slot.tag, any | slot.tag);
            polygon.push(SubPixel { x: slot.x, y: slot.y }).ok()?;
        }
        if all != 0 {
            return None;
        }
        if any & BEYOND_GUARD != 0 {
            project_uncached(level, frustum, screen, outline, polygon)?;
        }
        Some(())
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
    for index in level.vertex_indices(outline) {
        corners.push(frustum.to_clip(level.vertex(index))).ok()?;
    }
    let middle = corners.first()?.0[2].midpoint(corners[corners.len() / 2].0[2]);
    cut_and_project(&mut corners, screen, polygon).map(|()| middle)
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
