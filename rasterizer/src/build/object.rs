//! Whether an object shows, in which layers, and where it comes in the drawing order.

use postern_core::Point;
use postern_core::cell::CellId;
use postern_core::format::{Bounds, Texture};
use postern_core::frustum::Frustum;

use super::Builder;
use crate::record::{self, BatchParts, Head, Kind, Rules, Surface, take};
use crate::stage::Stage;
use crate::{DrawState, Subject};

/// The groups in which things are drawn over the solid faces.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The opaque faces of doors and lifts.
    Brushwork,
    Opaque,
    Shadow,
    Blended,
}

impl Phase {
    pub fn of(texture: &Texture) -> Self {
        if texture.flags & Texture::BLEND == 0 { Self::Opaque } else { Self::Blended }
    }

    /// Sets the order of a polygon or batch of object `number` at a 20-bit `depth`.
    ///
    /// With a depth buffer: the level's cut-outs; opaque things as the game gave them, each from near to far so that
    /// hidden pixels fail early; the level's blended faces; and blended things from far to near.
    /// As a painter: brushwork; shadows; all else from far to near; and the level's see-through faces.
    pub fn apply(self, rules: &mut Rules, stage: &Stage, number: u16, depth: i32) {
        let depth = depth as u32 & 0xf_ffff;
        rules.order = match (stage.settings.painter, self) {
            (false, Self::Brushwork | Self::Opaque) => {
                1 << 22 | u32::from(number.min(1023)) << 12 | (4095 - (depth >> 6).min(4095))
            }
            (false, Self::Shadow | Self::Blended) => 3 << 22 | depth,
            (true, Self::Brushwork) => 0,
            (true, Self::Shadow) => 1 << 22,
            (true, Self::Opaque | Self::Blended) => 2 << 22 | (depth * 3),
        };
        match self {
            Self::Brushwork => rules.flags |= Rules::BRUSHWORK,
            Self::Shadow | Self::Blended => rules.flags &= !Rules::DEPTH_WRITE,
            Self::Opaque => {}
        }
    }
}

/// The place in the drawing order of the record at `offset`, or of one of its triangles. See [`Phase::apply`].
pub fn order_of(painter: bool, offset: usize, head: &Head, mut rest: &[u32], triangle: Option<usize>) -> u32 {
    if head.kind() == Kind::SeeThrough {
        let is_blended = take::<Surface>(&mut rest).is_some_and(|surface| surface.flags & Surface::BLEND != 0);
        let phase = if painter { 3 } else { 2 * u32::from(is_blended) };
        // They were listed from near to far.
        return phase << 22 | (0xffff - offset as u32);
    }
    let order = take::<Rules>(&mut rest).map_or(0, |rules| rules.order);
    let of_triangle = |index: usize| {
        let parts = BatchParts::read(rest)?;
        let depths = parts
            .triangles
            .get(index)?
            .corners
            .corners()
            .map(|corner| parts.vertices.get(corner).map_or(0, |vertex| vertex.shade >> 12));
        Some(2 << 22 | depths.iter().sum::<u32>())
    };
    triangle.and_then(of_triangle).unwrap_or(order)
}

impl Builder<'_, '_> {
    /// Gives the game's next object its number.
    pub(super) fn next_object(&mut self) -> Subject {
        self.objects = self.objects.saturating_add(1);
        Subject::Object(self.objects - 1)
    }

    /// The rules for a game's object within `radius` Q16 metres of `centre`; `None` if it cannot show.
    pub(super) fn admit(&self, centre: Point, radius: i32, state: &DrawState) -> Option<Rules> {
        let bounds = Bounds::around(centre, radius);
        self.frustum.sides_crossed(&bounds, postern_core::frustum::ALL_SIDES)?;
        // What tests no depth shows through walls, so it shows from any cell.
        let Some((level, _)) = self.level.as_ref().filter(|_| state.depth_test) else { return Some(Rules::new(state)) };
        let rules = match level.cell_at(centre) {
            Some(home) => self.presence(centre, radius, Some((home, state)))?,
            None => self.presence(centre, radius, None).map(|_| Rules::new(state))?,
        };
        (!self.is_hidden(&self.frustum, &bounds)).then_some(rules)
    }

    /// The rules for a sphere, if any cell that it touches is visible. One with a `home` cell shows in that cell's
    /// layer, and in those whose openings it reaches.
    pub(super) fn presence(&self, centre: Point, radius: i32, home: Option<(CellId, &DrawState)>) -> Option<Rules> {
        let (level, _) = self.level.as_ref()?;
        let home_layer = home.and_then(|(cell, _)| level.layer_of(cell));
        let (mut is_visible, mut is_in_other_layers) = (self.visible.cell_count().is_none(), false);
        level.cells_near(centre, radius, |cell| {
            is_visible = is_visible || self.visible.region_of([cell.0; 2]).is_some();
            is_in_other_layers |= level.layer_of(cell) != home_layer;
        });
        let mut rules = Rules::new(home.map_or(&DrawState::default(), |(_, state)| state));
        if let Some(home_layer) = home_layer.filter(|_| is_visible && is_in_other_layers) {
            let (mut layers, mut count) = ([home_layer; 4], 1);
            level.cells_near(centre, radius, |cell| {
                let Some(layer) = level.layer_of(cell).filter(|layer| !layers.contains(layer) && count < layers.len())
                else {
                    return;
                };
                let leads_home = |portal: &postern_core::format::Portal| {
                    portal.cells.iter().any(|&side| level.layer_of(CellId(side)) == Some(home_layer))
                };
                if level
                    .portals_of(cell.0)
                    .any(|(_, portal)| leads_home(portal) && portal.bounds.is_near(centre, (radius >> 12) + 1))
                {
                    layers[count] = layer;
                    count += 1;
                }
            });
            (rules.layers, rules.flags) = (layers, rules.flags | Rules::GATED);
        }
        is_visible.then_some(rules)
    }

    /// Whether the level's solid faces hide all of a box, in the rows of this list.
    #[inline(never)]
    pub(super) fn is_hidden(&self, frustum: &Frustum, bounds: &Bounds) -> bool {
        let area = self.arena.state.area;
        let (region, nearest) = frustum.extent_of(bounds);
        let Some(rect) = self.screen.pixels_of(region).overlap(area) else { return true };
        // The margin is for depths that round to the same 16 bits.
        let depth = self.stage.depth_at(frustum, nearest);
        let depth = depth + (depth >> 6) + 64;
        let shows_it = |head: &Head, rest: &[u32]| {
            let Some(shared) = head.rect(area.top).overlap(rect).filter(|_| head.kind() == Kind::Solid) else {
                return false;
            };
            let Some(parts) = record::SurfaceParts::read(rest) else { return false };
            let surface = parts.surface;
            let is_farther = |nearness: i32| {
                surface.flags & Surface::SKY != 0 || self.stage.depth(nearness, surface.exponent) <= depth
            };
            is_farther(surface.nearness.least_in(shared))
                && parts.spans_in(shared.top - area.top, shared.bottom - area.top).any(|span| {
                    let (start, end) = (span.start().max(shared.left), span.end().min(shared.right));
                    let x = if surface.nearness.across < 0 { end } else { start };
                    start < end && is_farther(surface.nearness.at(x, area.top + span.row()))
                })
        };
        self.stage.is_covered
            && !record::records(&self.arena.words[..self.arena.state.used]).any(|(_, head, rest)| shows_it(head, rest))
    }
}
