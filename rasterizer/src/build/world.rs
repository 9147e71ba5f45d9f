//! Listing the level's own faces: near to far, against the stencil, so that each pixel is given to one face.

use core::ops::{ControlFlow, Range};

use postern_core::flood::Visible;
use postern_core::format;
use postern_core::format::{DrawNode, Face, NO_NODE, Texture};
use postern_core::frustum::Region;
use postern_core::order::{self, Visitor};

use super::arena::Arena;
use super::emit::{SpanWriter, surface_start};
use super::face::{FaceSetup, is_animated};
use super::project::{Cached, Projector};
use crate::record::{Head, Kind, words};
use crate::scan::{Edge, ScreenPolygon, Shape};
use crate::screen::{Rect, SubPixel};
use crate::stencil::{Run, Runs};
use crate::{Stencil, StencilTest, Subject};

/// How many cached vertices and stencil runs an arena of `total` words lends its end to. Objects get it back.
fn scratch_sizes(total: usize) -> (usize, usize) {
    (1 << (total / 32).clamp(1, 512).ilog2(), (total / 8).clamp(4, 512).max(total / 16))
}

pub fn scratch_words(total: usize) -> usize {
    let (cached, runs) = scratch_sizes(total);
    cached * words::<Cached>() + runs * words::<Run>()
}

/// Lists the faces that show, and the sky or background where none does. Says whether any is animated.
pub fn list_faces(arena: &mut Arena, setup: &FaceSetup, visible: &Visible, file: u8) -> bool {
    let (cached, run_count) = scratch_sizes(arena.words.len());
    arena.keep_rows(arena.rows().min((run_count / 2).max(1)));
    let Some(own) =
        arena.words.len().checked_sub(scratch_words(arena.words.len())).filter(|&own| own >= arena.demand())
    else {
        arena.state.dropped += 1;
        return false;
    };
    let (records, scratch) = arena.words.split_at_mut(own);
    let (cache, runs) = scratch.split_at_mut(cached * words::<Cached>());
    let inner = Arena { words: records, state: arena.state };
    let runs =
        Runs::new(bytemuck::cast_slice_mut(runs), inner.rows(), inner.state.area.right as u16, setup.stage.root_layer);
    let mut walk = Walk {
        lister: Lister { arena: inner, runs, setup, file, is_animated: false, is_full: false },
        projector: Projector::new(bytemuck::cast_slice_mut(cache)),
        faces: setup.level.file().section(),
        visible,
        last_cells: ([1, 0], None),
    };
    order::walk(setup.level, setup.level.info().draw_root, setup.frustum, &mut walk);
    walk.lister.add_sky();
    arena.state = walk.lister.arena.state;
    walk.lister.is_animated
}

struct Walk<'w, 'a> {
    lister: Lister<'w, 'a>,
    projector: Projector<'w>,
    faces: &'a [Face],
    visible: &'w Visible<'w>,
    /// The last cells asked about, and their pixels: neighbours in the tree mostly share them.
    last_cells: ([u16; 2], Option<Rect>),
}

impl Walk<'_, '_> {
    /// The pixels through which `cells` can be seen.
    #[inline(always)]
    fn window(&mut self, cells: [u16; 2]) -> Option<Rect> {
        if self.last_cells.0 != cells {
            self.find_window(cells);
        }
        self.last_cells.1
    }

    #[inline(never)]
    fn find_window(&mut self, cells: [u16; 2]) {
        self.last_cells =
            (cells, self.visible.region_of(cells).map(|region| self.lister.setup.screen.pixels_of(region)));
    }
}

impl Visitor for Walk<'_, '_> {
    #[inline(always)]
    fn wants(&mut self, node: &DrawNode) -> bool {
        let Some(window) = self.window(node.cells) else { return false };
        // Testing a box costs about as much as trying a face, so it does not pay where there is little below.
        let children = node.children.iter().filter(|&&child| child != NO_NODE).count() as u16;
        if node.detail_range != 0 || children < 2 && node.face_count <= 2 - children {
            return true;
        }
        let FaceSetup { frustum, screen, .. } = self.lister.setup;
        let region = frustum.extent_of(&node.bounds).0;
        region == Region::ALL
            || screen.pixels_of(region).overlap(window).and_then(|rect| self.lister.first_open_row(rect)).is_some()
    }

    #[inline(never)]
    fn take(&mut self, node: &DrawNode) -> ControlFlow<()> {
        let setup = self.lister.setup;
        let mut polygon = ScreenPolygon::new();
        for (index, face) in
            (node.first_face..=u32::MAX).zip(format::run(self.faces, node.first_face, node.face_count.into()))
        {
            if let Some(distance) = setup.distance(face)
                && let Some(window) = self.window([face.cell; 2])
                && self
                    .projector
                    .project(setup.level, setup.frustum, setup.screen, &face.outline, &mut polygon)
                    .is_some()
            {
                Shape::each(&polygon, |shape| {
                    if shape.rect.overlap(window).is_some() {
                        self.lister.add(shape, Some((index, face, distance)));
                    }
                });
            }
        }
        if self.lister.is_full || self.lister.runs.is_covered() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

struct Lister<'w, 'a> {
    arena: Arena<'w>,
    runs: Runs<'w>,
    setup: &'w FaceSetup<'w, 'a>,
    file: u8,
    is_animated: bool,
    /// One row did not fit, so all that is farther is left out.
    is_full: bool,
}

impl Lister<'_, '_> {
    #[inline(always)]
    fn first_open_row(&self, rect: Rect) -> Option<i32> {
        let (first_row, rect) = (self.arena.state.area.top, rect.overlap(self.arena.state.area)?);
        let rows = (rect.top - first_row) as usize..(rect.bottom - first_row) as usize;
        Some(first_row + self.runs.first_open_row(rows, rect.left, rect.right)? as i32)
    }

    /// Gives the sky every pixel that is still uncovered.
    fn add_sky(&mut self) {
        if !self.runs.is_covered() {
            let Rect { right, top, bottom, .. } = self.arena.state.area;
            let corners =
                [(0, top), (0, bottom), (right, bottom), (right, top)].map(|(x, y)| SubPixel { x: x << 4, y: y << 4 });
            Shape::each(&corners, |shape| self.add(shape, None));
        }
    }

    /// Lists the uncovered pixels of `shape`: a face with its index and its distance from the eye, or else the sky.
    #[inline(never)]
    fn add(&mut self, shape: &Shape, face: Option<(u32, &Face, i32)>) {
        while !self.is_full
            && let Some(top) = self.first_open_row(shape.rect)
        {
            let texture = face.and_then(|(_, face, _)| self.setup.texture_of(face));
            let test = face.map_or(StencilTest::Always, |(_, face, _)| StencilTest::Equal(face.layer));
            let (kind, write) = match face {
                Some((_, face, _)) if face.kind == Face::OPENING => (Kind::Opening, Some(face.light as u8)),
                _ if texture.is_some_and(|texture| texture.flags & Texture::SEE_THROUGH != 0) => {
                    (Kind::SeeThrough, None)
                }
                _ => (Kind::Solid, None),
            };
            // Rounding can turn over a hair-thin face that looks away, and leave a crack between its neighbours. So a face
            // is made a little wider, unless its depth would be far out there. The stencil still gives each pixel to one.
            let spread = i32::from(face.is_none_or(|(_, face, distance)| !self.setup.is_grazed(face, distance)));
            let area = self.arena.state.area;
            let rect = Rect {
                left: shape.rect.left.max(0),
                right: shape.rect.right.min(area.right),
                top,
                bottom: shape.rect.bottom.min(area.bottom),
            };
            let mut spans = SpanWriter::new(self.arena.free(kind, 1), surface_start(false, 0));
            let fits = match (kind, test) {
                (Kind::Solid, StencilTest::Equal(layer)) => shape.slabs(rect.top, rect.bottom, |rows, edges| {
                    cover(
                        &mut self.runs,
                        (rows.start - area.top) as usize..(rows.end - area.top) as usize,
                        edges,
                        (layer, spread),
                        &mut spans,
                    )
                }),
                _ => pass_through(
                    &mut self.runs,
                    shape,
                    rect,
                    area.top,
                    (kind != Kind::Solid).then_some(Stencil { test, write }),
                    &mut spans,
                ),
            };
            let count = spans.count();
            // A see-through face leaves no trace in the stencil, so it starts again from nothing.
            if count > 0 && (fits.is_some() || kind != Kind::SeeThrough) {
                let (mut surface, subject) = match face {
                    Some((index, face, distance)) => (
                        self.setup.surface(face, distance, shape),
                        if face.kind == Face::SKY { Subject::Nothing } else { Subject::Face(index) },
                    ),
                    None => (self.setup.sky(), Subject::Nothing),
                };
                surface.layer = write.unwrap_or(surface.layer);
                self.arena.commit_surface(Head::new(kind, self.file, subject), None, &surface, &[], rect, count);
                self.is_animated |= texture.is_some_and(is_animated);
            }
            if fits.is_some() {
                return;
            }
            let rows = self.arena.rows();
            self.is_full = self.arena.make_room().is_none();
            self.runs.abandon(self.arena.rows()..rows);
        }
    }
}

/// Covers those of `rows`, counted from the list's first, between two edges, where the stencil holds `layer`. The
/// edges are moved apart by `spread` sixteenths of a pixel.
#[inline(never)]
fn cover(
    runs: &mut Runs,
    rows: Range<usize>,
    edges: &mut [Edge; 2],
    (layer, spread): (u8, i32),
    spans: &mut SpanWriter,
) -> Option<()> {
    let (mut left, mut right) = (edges[0].moved(-spread), edges[1].moved(spread));
    for row in rows {
        let columns = [left.advance(), right.advance()];
        if columns[0] < columns[1] {
            runs.cover(row, columns, StencilTest::Equal(layer), |start, end| spans.push(row, start, end))?;
        }
    }
    *edges = [left.moved(spread), right.moved(-spread)];
    Some(())
}

/// Applies `stencil` to the uncovered pixels of `shape`. Without one, covers them whatever their layer.
#[inline(never)]
fn pass_through(
    runs: &mut Runs,
    shape: &Shape,
    rect: Rect,
    first_row: i32,
    stencil: Option<Stencil>,
    spans: &mut SpanWriter,
) -> Option<()> {
    shape.rows(rect.top, rect.bottom, |y, left, right| {
        let row = (y - first_row) as usize;
        let take = |start, end| spans.push(row, start, end);
        match stencil {
            _ if left >= right => Some(()),
            Some(stencil) => runs.apply(row, [left, right], stencil, take),
            None => runs.cover(row, [left, right], StencilTest::Always, take),
        }
    })
}
