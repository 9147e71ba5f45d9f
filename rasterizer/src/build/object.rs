//! Whether an object shows, in which layers, and where it comes in the drawing order.

use postern_core::cell::CellId;
use postern_core::format::{Bounds, Portal, Texture};
use postern_core::frustum::{ALL_SIDES, Region};
use postern_core::{Level, Point};

use super::Builder;
use super::sight::Sight;
use crate::record::{Batch, BatchParts, Head, Kind, Rules, Surface, take};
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
        let parts = BatchParts::read(rest).filter(|parts| parts.batch.farthest != Batch::SORTS_AS_ONE)?;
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
        let (bounds, rules) = (Bounds::around(centre, radius), Rules::new(state));
        self.frustum.sides_crossed(&bounds, ALL_SIDES)?;
        // What tests no depth shows through walls, so it shows from any cell.
        let Some((level, _)) = self.level.as_ref().filter(|_| state.depth_test) else { return Some(rules) };
        let sight = self.sight_of(&self.frustum, &bounds, Region::ALL)?;
        self.confine(rules, level.cell_at(centre), (centre, radius), &sight)
    }

    /// `rules` for a sphere, if any cell that it touches is visible. One with a `home` cell shows in that cell's
    /// layer, and in those whose openings it reaches.
    #[inline(never)]
    pub(super) fn confine(
        &self,
        mut rules: Rules,
        home: Option<CellId>,
        (centre, radius): (Point, i32),
        sight: &Sight,
    ) -> Option<Rules> {
        let (level, _) = self.level.as_ref()?;
        let is_visible = |cell: CellId| self.visible.region_of([cell.0; 2]).is_some();
        if self.visible.cell_count().is_some()
            && !home.is_some_and(is_visible)
            && !touches(level, (centre, radius), &is_visible)
        {
            return None;
        }
        // It needs no gate if the rays to it never leave its layer, or if it does not itself.
        if let Some(own) = home.and_then(|cell| level.layer_of(cell))
            && (own != self.stage.root_layer || self.is_past_opening(sight))
            && touches(level, (centre, radius), &|cell| level.layer_of(cell) != Some(own))
        {
            (rules.layers, rules.flags) = (layers_reached(level, own, (centre, radius)), rules.flags | Rules::GATED);
        }
        Some(rules)
    }
}

/// Whether a sphere touches a cell that passes `test`.
#[inline(never)]
fn touches(level: &Level, (centre, radius): (Point, i32), test: &dyn Fn(CellId) -> bool) -> bool {
    // Neighbouring leaves are mostly of one cell.
    let mut last = None;
    level.any_cell_near(centre, radius, |cell| last.replace(cell) != Some(cell) && test(cell))
}

/// The layer `own`, and those whose openings to it a sphere reaches.
#[inline(never)]
fn layers_reached(level: &Level, own: u8, (centre, radius): (Point, i32)) -> [u8; 4] {
    let (mut layers, mut count) = ([own; 4], 1);
    for portal in
        level.file().section::<Portal>().iter().filter(|portal| portal.bounds.is_near(centre, (radius >> 12) + 1))
    {
        if let [Some(one), Some(other)] = portal.cells.map(|cell| level.layer_of(CellId(cell)))
            && let Some(beyond) = (one == own).then_some(other).or((other == own).then_some(one))
            && layers.iter().all(|&layer| layer != beyond)
            && let Some(slot) = layers.get_mut(count)
        {
            (*slot, count) = (beyond, count + 1);
        }
    }
    layers
}
