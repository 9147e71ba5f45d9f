//! Listing the level's faces against the stencil, so that each pixel is given to one face.

use core::ops::Range;

use postern_core::format::{Face, Texture};

use super::arena::Arena;
use super::emit::SpanWriter;
use super::face::{FaceSetup, is_animated};
use crate::Subject;
use crate::record::{Head, Kind};
use crate::scan::Shape;
use crate::screen::{FINE, Rect, Screen};
use crate::stencil::Runs;

pub struct Lister<'w, 'a> {
    pub arena: Arena<'w>,
    pub runs: Runs<'w>,
    setup: &'w FaceSetup<'w, 'a>,
    file: u8,
    pub is_animated: bool,
    /// The rows of the picture in which faces can still show.
    open: Range<i32>,
}

impl<'w, 'a> Lister<'w, 'a> {
    #[inline(always)]
    pub fn new(arena: Arena<'w>, runs: Runs<'w>, setup: &'w FaceSetup<'w, 'a>, file: u8) -> Self {
        Self { open: arena.state.area.top..arena.state.area.bottom, arena, runs, setup, file, is_animated: false }
    }

    /// Whether all is covered, or else one row did not fit, so that all that is farther is left out.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.open.is_empty()
    }

    /// The rows of `rect` from the first in which it has an uncovered pixel.
    #[inline(always)]
    pub fn open_part(&self, rect: &Rect) -> Option<Range<i32>> {
        let (top, bottom) = (rect.top.max(self.open.start), rect.bottom.min(self.open.end));
        if top >= bottom {
            return None;
        }
        let first_row = self.arena.state.area.top;
        let rows = (top - first_row) as usize..(bottom - first_row) as usize;
        Some(first_row + self.runs.first_open_row(rows, rect.left, rect.right)? as i32..bottom)
    }

    /// Lists the uncovered pixels on `rows` of `shape`, which is a face with its index and its distance from the eye.
    #[inline(never)]
    pub fn add(&mut self, shape: &Shape<FINE>, mut rows: Range<i32>, &(index, face, distance): &(u32, &Face, i32)) {
        let paint = self.setup.paint_of(face);
        let kind = match paint {
            Some((_, texture)) if texture.flags & Texture::SEE_THROUGH != 0 => Kind::SeeThrough,
            None if face.kind == Face::OPENING => Kind::Opening,
            _ => Kind::Solid,
        };
        loop {
            let area = self.arena.state.area;
            let mut fits = false;
            if let Some((surface, mut spans)) = self.arena.free_surface(kind) {
                self.setup.lay(surface, face, distance, shape);
                let room = spans.room();
                let (top, rows) = (rows.start, (rows.start - area.top) as usize..(rows.end - area.top) as usize);
                let spread = if kind == Kind::Solid { spread_for(self.setup.screen) } else { 0 };
                shape.trace(self.runs.columns(rows.clone()), top, spread);
                fits = if kind == Kind::Solid {
                    cover(&mut self.runs, &mut spans, rows, face.layer)
                } else {
                    pass_through(&mut self.runs, &mut spans, rows, face)
                }
                .is_some();
                let count = room - spans.room();
                // A see-through face leaves no trace in the stencil, so it starts again from nothing.
                if count > 0 && (fits || kind != Kind::SeeThrough) {
                    self.setup.paint(surface, face, paint);
                    let subject = if face.kind == Face::SKY { Subject::Nothing } else { Subject::Face(index) };
                    let columns = [shape.rect.left.max(0), shape.rect.right.min(area.right)];
                    self.arena.commit_spans(Head::new(kind, self.file, subject), (false, 0), columns, count);
                    self.is_animated |= paint.is_some_and(|(_, texture)| is_animated(texture));
                }
            }
            if fits {
                return self.note_open_rows();
            }
            self.make_room();
            let Some(rest) = self.open_part(&shape.rect) else { return };
            rows = rest;
        }
    }

    /// Gives the sky every pixel that is still uncovered.
    #[inline(never)]
    pub fn add_sky(&mut self) {
        while !self.is_done() {
            if let Some((surface, mut spans)) = self.arena.free_surface(Kind::Solid) {
                let room = spans.room();
                if self.runs.each(|row, start, end| spans.push(row, start, end)).is_some() {
                    *surface = self.setup.sky();
                    let (count, columns) = (room - spans.room(), [0, self.arena.state.area.right]);
                    return self.arena.commit_spans(
                        Head::new(Kind::Solid, self.file, Subject::Nothing),
                        (false, 0),
                        columns,
                        count,
                    );
                }
            }
            self.make_room();
        }
    }

    #[inline(always)]
    fn note_open_rows(&mut self) {
        let (first_row, rows) = (self.arena.state.area.top, self.runs.open_rows());
        self.open = first_row + rows.start as i32..first_row + rows.end as i32;
    }

    #[cold]
    fn make_room(&mut self) {
        let has_room = self.arena.make_room().is_some();
        self.runs.keep_rows(if has_room { self.arena.rows() } else { 0 });
        self.note_open_rows();
    }
}

/// How far to move out the sides of solid faces, in Q16 pixels: about as far as rounding can move an edge.
///
/// Rounding can turn over a hair-thin face that looks away, and leave a crack between its neighbours. Widened, they
/// close it, and the stencil still gives each pixel to one. All get the same, or a hidden face would show past the
/// edge that it shares with the one before it. Corners are [`FINE`] so that this is little, since past its edge a
/// face has depths that nothing there has.
#[inline(always)]
fn spread_for(screen: &Screen) -> i32 {
    // Corners are rounded to a 256th of a pixel, and reciprocals are good to a 16,384th of the picture.
    (512 + 4 * screen.width).min(1 << 12)
}

/// Covers the traced columns of `rows` where the stencil holds `layer`.
#[inline(never)]
fn cover(runs: &mut Runs, spans: &mut SpanWriter, rows: Range<usize>, layer: u8) -> Option<()> {
    let mut writer = core::mem::take(spans);
    let fits = runs.cover(rows, layer, |row, start, end| writer.push(row, start, end));
    *spans = writer;
    fits
}

/// Finds the uncovered pixels of `face`, which hides nothing. If it is an opening, they enter the layer behind it.
#[inline(never)]
fn pass_through(runs: &mut Runs, spans: &mut SpanWriter, rows: Range<usize>, face: &Face) -> Option<()> {
    let write = (face.kind == Face::OPENING).then_some(face.light as u8);
    runs.pass(rows, (face.layer, write), |row, start, end| spans.push(row, start, end))
}
