//! Listing a level: its visible cells, then its faces, then the doors, lifts and props that stand in it.

use core::ops::ControlFlow;

use postern_core::cell::CellId;
use postern_core::flood;
use postern_core::format::{self, Cell, DrawNode, Face, OUTDOORS, Prop, Texture};
use postern_core::frustum::{ALL_SIDES, Frustum, Region};
use postern_core::glam::Mat3;
use postern_core::order::{self, Visitor};
use postern_core::sim::{Movers, PlacedMover};
use postern_core::{Level, Viewpoint};

use super::arena::Arena;
use super::face::{FaceSetup, is_animated};
use super::object::Phase;
use super::{Builder, project, world};
use crate::record::{Head, Kind, Rules, Surface};
use crate::scan::{ScreenPolygon, Shape};
use crate::stage::Fog;
use crate::{DrawState, Instance, Subject};

impl<'a> Builder<'_, 'a> {
    pub fn level(&mut self, level: &Level<'a>, movers: &Movers) {
        let Some(file) = self.stage.number_of(level.file()) else {
            self.arena.state.dropped += 1;
            return;
        };
        self.keep_level(level, movers);
        (self.stage.fog, self.stage.background) = (Fog::of(level.info()), level.info().fog_colour);
        self.stage.climb = self.screen.sky_rays([0, 0, 1 << 14]);
        self.narrow();
        self.find_cells(level, movers);

        self.faces(level, file);

        self.narrow();
        for mover in movers.placed(level) {
            self.mover(level, &mover, file);
        }
        for (index, prop) in (0..=u16::MAX).zip(level.file().section::<Prop>()) {
            if self.frustum.sides_crossed(&prop.bounds, ALL_SIDES).is_some() {
                self.prop(level, prop, index);
            }
        }
    }

    #[inline(always)]
    fn faces(&mut self, level: &Level<'a>, file: u8) {
        let total = self.arena.words.len();
        let lent = Some(world::scratch_words(total)).filter(|&words| words > self.scratch.len()).unwrap_or(0);
        let Some(own) = total.checked_sub(lent).filter(|&own| own >= self.arena.demand()) else {
            self.arena.state.dropped += 1;
            return;
        };
        let (words, end) = self.arena.words.split_at_mut(own);
        let (mut arena, scratch) =
            (Arena { words, state: self.arena.state }, if lent > 0 { end } else { &mut *self.scratch });
        let setup = FaceSetup::new(level, &self.frustum, &self.screen, &self.stage, &self.lamps, [0; 3]);
        let listing = world::list_faces(&mut arena, scratch, &setup, &self.visible, file);
        self.stage.is_covered = arena.state.dropped == self.arena.state.dropped;
        (self.stats.words, self.arena.state) = (if lent > 0 { arena.demand() + lent } else { 0 } as u32, arena.state);
        self.stats.animated |= listing.is_animated;
        self.stencil_load = listing.load;
    }

    /// Apart, so that the copy passes over the stack only briefly.
    #[inline(never)]
    fn keep_level(&mut self, level: &Level<'a>, movers: &Movers) {
        self.level = Some((*level, movers.clone()));
    }

    /// Leaves out of view all that misses the list's rows.
    fn narrow(&mut self) {
        let area = self.arena.state.area;
        self.frustum.narrow_to(self.screen.region_of_rows(area.top, area.bottom));
    }

    /// Finds the viewer's cell and layer, and floods from there.
    #[inline(never)]
    fn find_cells(&mut self, level: &Level, movers: &Movers) {
        let cell_of = |viewpoint: &Viewpoint| {
            viewpoint
                .cell
                .filter(|&cell| level.layer_of(cell).is_some())
                .or_else(|| level.cell_at(viewpoint.eye.clamped()))
        };
        self.stats.viewer_cell = cell_of(&self.viewpoint);
        let root = self.stats.viewer_cell.map(|cell| flood::clear_of_openings(level, &mut self.frustum, cell));
        self.stage.root_layer = root.and_then(|cell| level.layer_of(cell)).unwrap_or(OUTDOORS);
        let area = self.arena.state.area;
        let (root, frustum, rows) = match &self.frozen {
            Some(frozen) => (cell_of(frozen), self.frustum_of(frozen), 0..self.screen.height),
            None => (root, self.frustum, area.top..area.bottom),
        };
        if let Some(root) = root.filter(|_| self.stage.settings.portals) {
            self.visible.flood(level, movers, &frustum, root, self.screen.region_of_rows(rows.start, rows.end));
        }
        self.stats.cells = self.visible.cell_count().unwrap_or(level.file().section::<Cell>().len()) as u32;
        self.stats.portals = self.visible.portal_count();
    }

    #[inline(always)]
    fn mover(&mut self, level: &Level<'a>, mover: &PlacedMover, file: u8) {
        let frustum = self.frustum.of_moved(mover.offset);
        if frustum.sides_crossed(&mover.bounds, ALL_SIDES).is_some() {
            self.mover_in_view(level, mover, &frustum, file);
        }
    }

    #[inline(never)]
    fn mover_in_view(&mut self, level: &Level<'a>, mover: &PlacedMover, frustum: &Frustum, file: u8) {
        let Some(sight) = self.sight_of(frustum, &mover.bounds, Region::ALL) else { return };
        let (centre, radius) = mover.bounds.sphere();
        if self.confine(Rules::with_flags(0), None, (centre.plus(mover.offset).clamped(), radius), &sight).is_none() {
            return;
        }
        let setup = FaceSetup::new(level, frustum, &self.screen, &self.stage, &self.lamps, mover.offset);
        let mut faces = MoverFaces { arena: &mut self.arena, setup, file, is_animated: false };
        order::walk(level, mover.draw_root, frustum, &mut faces);
        self.stats.animated |= faces.is_animated;
    }

    #[inline(never)]
    fn prop(&mut self, level: &Level<'a>, prop: &Prop, index: u16) -> Option<()> {
        let is_confined = prop.is_confined != 0;
        let window = if is_confined { self.visible.region_of([prop.cell; 2])? } else { Region::ALL };
        let sight = self.sight_of(&self.frustum, &prop.bounds, window)?;
        let mut rules = Rules::new(&DrawState::default());
        if !is_confined {
            rules = self.confine(rules, Some(CellId(prop.cell)), prop.bounds.sphere(), &sight)?;
        }
        let model = level.file().model_at(prop.model.into())?;
        let instance = Instance { axes: Mat3::from_cols_array_2d(&prop.axes), ..Instance::at(prop.position) };
        self.mesh(&model, &instance, &self.place(&model, &instance)?, rules, prop.light.into(), Subject::Prop(index));
        Some(())
    }
}

/// Lists the faces of a door or lift.
struct MoverFaces<'m, 's, 'a> {
    arena: &'m mut Arena<'s>,
    setup: FaceSetup<'m, 'a>,
    file: u8,
    is_animated: bool,
}

impl Visitor for MoverFaces<'_, '_, '_> {
    fn wants(&mut self, _node: &DrawNode) -> bool {
        true
    }

    #[inline(never)]
    fn take(&mut self, node: &DrawNode) -> ControlFlow<()> {
        let (setup, mut polygon) = (&self.setup, ScreenPolygon::new());
        let faces = format::run(setup.level.file().section::<Face>(), node.first_face, node.face_count.into());
        for (index, face) in (node.first_face..=u32::MAX).zip(faces) {
            let (Some(distance), Some(paint @ (_, texture))) = (setup.distance(face), setup.paint_of(face)) else {
                continue;
            };
            let Some(depth) =
                project::project_uncached(setup.level, setup.frustum, setup.screen, &face.outline, &mut polygon)
            else {
                continue;
            };
            let mut rules = Rules::new(&DrawState::default());
            let phase = if texture.flags & Texture::SEE_THROUGH == 0 { Phase::Brushwork } else { Phase::of(texture) };
            phase.apply(&mut rules, setup.stage, 0, setup.stage.depth_at(setup.frustum, depth));
            Shape::each(&polygon, |shape| {
                if shape.rect.overlap(self.arena.state.area).is_none() {
                    return;
                }
                let head = Head::new(Kind::Loose, self.file, Subject::Face(index));
                let mut surface = Surface::default();
                setup.lay(&mut surface, face, distance, shape);
                setup.paint(&mut surface, face, Some(paint));
                self.arena.add_loose(shape, head, &rules, &surface, &[]);
                self.is_animated |= is_animated(texture);
            });
        }
        ControlFlow::Continue(())
    }
}
