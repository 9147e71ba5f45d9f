//! The portal flood: which cells can be seen from the viewer's, and through what part of the view.
//!
//! Each portal narrows the region through which the next cell is seen. A cell keeps the union of its regions, and is
//! visited again only when that grows, so cycles end. Regions only cull: they never cut a face.

use bytemuck::{Pod, Zeroable};

use crate::cell::{CellId, DEAD_ZONE};
use crate::clip::{self, ClipPolygon, Sides};
use crate::format::{NONE, Portal};
use crate::frustum::{ALL_SIDES, Frustum, Region};
use crate::sim::Movers;
use crate::{Level, format};

/// A portal this near, in sixteenths of a metre, passes on its parent's whole region: the millimetre by which its
/// corners were rounded can be more than a pixel there, and in its own plane it has no area at all.
const TOO_NEAR: i32 = 4;

/// A cell that the flood has reached.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Reached {
    region: Region,
    cell: u16,
    is_pending: u16,
}

/// The cells that can be seen.
pub struct Visible<'s> {
    /// Sorted by cell.
    reached: &'s mut [Reached],
    /// How many there are; `None` while nothing is culled.
    count: Option<usize>,
    portals: u32,
}

impl<'s> Visible<'s> {
    /// Every cell, until [`Self::flood`] narrows them to those that fit in `storage`.
    pub fn new(storage: &'s mut [Reached]) -> Self {
        Self { reached: storage, count: None, portals: 0 }
    }

    /// How many cells were reached; `None` while nothing is culled.
    pub fn cell_count(&self) -> Option<usize> {
        self.count
    }

    /// How many portals the flood went through.
    pub fn portal_count(&self) -> u32 {
        self.portals
    }

    /// A region that holds all that shows of the cells from `first` to `last`; `None` if nothing does.
    #[inline]
    pub fn region_of(&self, [first, last]: [u16; 2]) -> Option<Region> {
        let Some(reached) = self.count.and_then(|count| self.reached.get(..count)) else { return Some(Region::ALL) };
        let at = reached.partition_point(|entry| entry.cell < first);
        let region = reached.get(at).filter(|entry| entry.cell <= last)?.region;
        let is_alone = reached.get(at + 1).is_none_or(|next| next.cell > last);
        Some(if is_alone { region } else { Region::ALL })
    }

    /// Floods from `root`, the viewer's cell, through `view`. If the cells do not fit, or the work is far more than
    /// the level has portals, it culls nothing, which is slower but draws the same picture.
    pub fn flood(&mut self, level: &Level, movers: &Movers, frustum: &Frustum, root: CellId, view: Region) {
        (self.count, self.portals) = (None, 0);
        self.count = self.spread(level, movers, frustum, root, view);
    }

    fn spread(
        &mut self,
        level: &Level,
        movers: &Movers,
        frustum: &Frustum,
        root: CellId,
        view: Region,
    ) -> Option<usize> {
        *self.reached.first_mut()? = Reached { region: view, cell: root.0, is_pending: 1 };
        let (mut count, mut next, mut visits_left) = (1, 0, 8 * level.cell_portals.len() + 1);
        let first_pending = |entries: &[Reached], from: usize| {
            (from..entries.len()).chain(0..from).find(|&at| entries[at].is_pending != 0)
        };
        while let Some(at) = first_pending(&self.reached[..count], next) {
            let Reached { region, cell, .. } = self.reached[at];
            (self.reached[at].is_pending, next) = (0, at + 1);
            for (_, portal) in level.portals_of(cell) {
                visits_left = visits_left.checked_sub(1)?;
                let Some(beyond) = leads_to(level, movers, frustum, portal, cell) else { continue };
                let place = self.reached[..count].binary_search_by_key(&beyond, |entry| entry.cell);
                if place.is_ok_and(|at| self.reached[at].region.union(region) == self.reached[at].region) {
                    continue;
                }
                let Some(through) = outline(level, frustum, portal).and_then(|gap| gap.overlap(region)) else {
                    continue;
                };
                self.portals += 1;
                match place {
                    Ok(at) => {
                        let entry = &mut self.reached[at];
                        entry.is_pending |= u16::from(entry.region.union(through) != entry.region);
                        entry.region = entry.region.union(through);
                    }
                    Err(at) => {
                        count += 1;
                        let mut entry = Reached { region: through, cell: beyond, is_pending: 1 };
                        self.reached.get_mut(at..count)?.iter_mut().for_each(|slot| core::mem::swap(slot, &mut entry));
                    }
                }
            }
        }
        Some(count)
    }
}

/// The cell that sight enters by leaving `cell` through `portal`, if it can.
#[inline]
fn leads_to(level: &Level, movers: &Movers, frustum: &Frustum, portal: &Portal, cell: u16) -> Option<u16> {
    let is_front = portal.cells[0] == cell;
    let distance = level.planes.get(portal.plane as usize)?.distance(frustum.eye);
    let ahead = if is_front { distance } else { distance.wrapping_neg() };
    // An eye in the portal's plane is on both sides of it.
    if ahead < -(DEAD_ZONE + slack(portal)) {
        return None;
    }
    frustum.sides_crossed(&portal.bounds, ALL_SIDES)?;
    let door = portal.outline.owner;
    // An eye that is inside the door sees past it.
    let is_shut = door != NONE && ahead > 1 << 15 && movers.is_shut(level, door);
    (!is_shut).then_some(portal.cells[usize::from(is_front)])
}

/// The part of the view that `portal` covers.
fn outline(level: &Level, frustum: &Frustum, portal: &Portal) -> Option<Region> {
    if portal.bounds.is_near(frustum.eye, TOO_NEAR) {
        let distance = level.planes.get(portal.plane as usize)?.distance(frustum.eye);
        if distance.unsigned_abs() <= (TOO_NEAR as u32) << 12 {
            return Some(Region::ALL);
        }
    }
    let mut polygon = ClipPolygon::new();
    let mut is_inside = true;
    for index in level.vertex_indices(&portal.outline) {
        let point = frustum.to_clip(level.vertex(index));
        is_inside &= point.is_inside(Sides::GuardBand);
        polygon.push(point).ok()?;
    }
    if polygon.iter().fold(ALL_SIDES, |sides, point| sides & point.outside(Sides::View)) != 0 {
        return None;
    }
    if !is_inside {
        clip::clip(&mut polygon, Sides::View);
    }
    (!polygon.is_empty()).then(|| Region::around(polygon.iter().copied()))
}

fn slack(portal: &Portal) -> i32 {
    portal.slack.min(1024) as i32
}

/// Moves an eye that is in the plane of an opening between layers just clear of it, and gives the cell on
/// that side. The opening then has an area on screen, and hands the side of the view that looks through it to the other
/// layer. The side depends on the eye alone, so the picture is the same whichever cell was the root.
pub fn clear_of_openings(level: &Level, frustum: &mut Frustum, root: CellId) -> CellId {
    let layer = |cell: u16| level.cells.get(usize::from(cell)).map_or(format::OUTDOORS, |cell| cell.layer);
    // Far enough for the opening to have a `w` of 8, which outweighs the rounding of its corners.
    let least = (8 << 16) / i32::from(frustum.depth_factor.max(4096)) + 1;
    for (_, portal) in level.portals_of(root.0) {
        if layer(portal.cells[0]) == layer(portal.cells[1]) || !portal.bounds.is_near(frustum.eye, 1) {
            continue;
        }
        let Some(plane) = level.planes.get(portal.plane as usize) else { continue };
        let (distance, clearance) = (plane.distance(frustum.eye), least + slack(portal));
        if distance.unsigned_abs() < clearance as u32 {
            let is_behind = distance < -DEAD_ZONE;
            let by = if is_behind { -clearance } else { clearance } - distance;
            frustum.eye = frustum.eye.plus(plane.normal.map(|part| (i32::from(part) * by) >> 14));
            return CellId(portal.cells[usize::from(is_behind)]);
        }
    }
    root
}
