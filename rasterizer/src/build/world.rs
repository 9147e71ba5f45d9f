//! Finding the level's faces that may show, from near to far.

use core::ops::ControlFlow;

use postern_core::flood::Visible;
use postern_core::format::{self, DrawNode, Face, NO_NODE};
use postern_core::frustum::Region;
use postern_core::order::{self, Visitor};

use super::arena::Arena;
use super::face::FaceSetup;
use super::lister::Lister;
use super::project::{Cached, Projector};
use crate::record::words;
use crate::scan::Shape;
use crate::screen::Rect;
use crate::stencil::Runs;

/// How many of its `total` words an arena lends to the stencil and the projected vertices. Objects get them back.
pub fn scratch_words(total: usize) -> usize {
    (total / 4).clamp(16, 1024 + total / 8)
}

/// What listing a level's faces has found.
#[derive(Default)]
pub struct Listing {
    pub is_animated: bool,
    /// How full the stencil's storage became, out of 256.
    pub load: usize,
}

/// Lists the faces that show, and the sky or background where none does.
#[inline(never)]
pub fn list_faces(arena: &mut Arena, scratch: &mut [u32], setup: &FaceSetup, visible: &Visible, file: u8) -> Listing {
    let cached = 1 << (scratch.len() / 12).clamp(1, 512).ilog2();
    let Some((cache, runs)) = scratch.split_at_mut_checked(cached * words::<Cached>()) else {
        arena.state.dropped += 1;
        return Listing::default();
    };
    let runs = bytemuck::cast_slice_mut(runs);
    if arena.rows() > Runs::most_rows(runs) {
        arena.keep_rows(Runs::most_rows(runs));
    }
    let runs = Runs::new(runs, arena.rows(), arena.state.area.right as u16, setup.stage.root_layer);
    let mut walk = Walk {
        lister: Lister::new(Arena { words: arena.words, state: arena.state }, runs, setup, file),
        projector: Projector::new(setup.level, setup.frustum, setup.screen, bytemuck::cast_slice_mut(cache)),
        setup,
        faces: setup.level.file().section(),
        windows: Windows { visible, setup, cells: [1, 0], pixels: None },
    };
    order::walk(setup.level, setup.level.info().draw_root, setup.frustum, &mut walk);
    walk.lister.add_sky();
    arena.state = walk.lister.arena.state;
    Listing { is_animated: walk.lister.is_animated, load: walk.lister.runs.load() }
}

struct Walk<'w, 'a> {
    lister: Lister<'w, 'a>,
    projector: Projector<'w>,
    setup: &'w FaceSetup<'w, 'a>,
    faces: &'a [Face],
    windows: Windows<'w, 'a>,
}

/// Finds the pixels through which cells can be seen.
struct Windows<'w, 'a> {
    visible: &'w Visible<'w>,
    setup: &'w FaceSetup<'w, 'a>,
    /// The last cells asked about, and the answer: neighbours in the tree mostly share them.
    cells: [u16; 2],
    pixels: Option<Rect>,
}

impl Windows<'_, '_> {
    #[inline(always)]
    fn of(&mut self, cells: [u16; 2]) -> Option<&Rect> {
        if self.cells != cells {
            self.find(cells);
        }
        self.pixels.as_ref()
    }

    #[inline(never)]
    fn find(&mut self, cells: [u16; 2]) {
        self.pixels = self.visible.region_of(cells).map(|region| self.setup.screen.pixels_of(region));
        self.cells = cells;
    }
}

impl Visitor for Walk<'_, '_> {
    #[inline(always)]
    fn wants(&mut self, node: &DrawNode) -> bool {
        let Some(window) = self.windows.of(node.cells) else { return false };
        // Testing a box costs about as much as trying a face, and most boxes show. So it pays only with a few below.
        // Nodes are in preorder, so the gap between two children is the size of one's subtree.
        let nodes_below = match node.children {
            [NO_NODE, NO_NODE] => 0,
            [NO_NODE, _] | [_, NO_NODE] => 2,
            [one, other] => one.abs_diff(other).saturating_mul(2),
        };
        if node.detail_range != 0 || nodes_below <= 6 && nodes_below + u32::from(node.face_count) <= 6 {
            return true;
        }
        let FaceSetup { frustum, screen, .. } = self.setup;
        let region = frustum.extent_of(&node.bounds).0;
        region == Region::ALL
            || screen.pixels_of(region).overlap(*window).and_then(|rect| self.lister.open_part(&rect)).is_some()
    }

    #[inline(never)]
    fn take(&mut self, node: &DrawNode) -> ControlFlow<()> {
        for (face, index) in
            format::run(self.faces, node.first_face, node.face_count.into()).iter().zip(node.first_face..)
        {
            if let Some(distance) = self.setup.distance(face)
                && let Some(window) = self.windows.of([face.cell; 2])
                && let Some(polygon) = self.projector.project(&face.outline)
            {
                Shape::each(polygon, |shape| {
                    if shape.rect.meets(window)
                        && let Some(rows) = self.lister.open_part(&shape.rect)
                    {
                        self.lister.add(shape, rows, &(index, face, distance));
                    }
                });
            }
        }
        if self.lister.is_done() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
