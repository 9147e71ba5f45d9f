//! Drawing a band from a frame list: the solid faces first, each pixel once, and then all that lies over them.

mod batch;
mod depth;
mod exact;
mod fill;
mod ink;
mod layout;
mod mix;
mod object;
mod occluders;
mod patch;
mod pen;
mod span;
mod surface;
mod target;
mod triangle;

pub use mix::tint_of;
pub use pen::Canvas;

use self::depth::Tested;
use self::occluders::Occluders;
use self::pen::{Pen, Source};
use self::span::{CornerRows, Spans};
use crate::record::{self, Entry, Head, Kind, Rules, SurfaceParts};
use crate::screen::Rect;
use crate::stage::Stage;
use crate::{Sample, Subject};

/// A finished frame list.
pub struct Picture<'s, 'a> {
    pub records: &'s [u32],
    /// The first of those, which include all the solid faces and openings.
    pub solids: &'s [u32],
    pub order: &'s [Entry],
    pub area: Rect,
    pub stage: Stage<'a>,
}

impl Picture<'_, '_> {
    pub fn draw(&self, canvas: &mut Canvas) {
        if canvas.colour.len() <= Canvas::MOST_PIXELS {
            self.draw_part(canvas);
        } else {
            canvas.each_part(&mut |part| self.draw_part(part));
        }
    }

    #[inline(never)]
    fn draw_part(&self, canvas: &mut Canvas) {
        let (top, bottom) = (canvas.area.top - self.area.top, canvas.area.bottom - self.area.top);
        let mut tested = Tested::new(canvas.area.right);
        self.find_tested(canvas.area, &mut tested);
        if tested.rect != Rect::NOTHING {
            tested.clear(canvas);
        }
        if !self.stage.is_covered {
            self.clear(canvas);
        }
        let (corners, mut occluders) =
            (&mut CornerRows::new(), Occluders::none(self.solids, self.area.top, &self.stage));
        for (offset, head, rest) in record::records(self.solids) {
            if i32::from(head.top) < bottom && i32::from(head.last) >= top {
                match head.kind() {
                    Kind::Solid => self.draw_solid(canvas, corners, head, rest, &tested),
                    // With a depth buffer, only openings can hide an object.
                    Kind::Opening => occluders.add(offset),
                    _ => {}
                }
            }
        }
        if self.stage.settings.painter && tested.rect != Rect::NOTHING {
            let rules = Rules::with_flags(Rules::DEPTH_TEST | Rules::GATED);
            occluders = Occluders::all(self.records, self.area.top, &self.stage).narrowed(0, &rules, tested.rect, 0);
        }
        self.draw_over(canvas, corners, &mut occluders, tested.rect);
    }

    #[inline(never)]
    fn clear(&self, canvas: &mut Canvas) {
        ink::fill(canvas.colour, self.stage.background);
        canvas.stencil.fill(self.stage.root_layer);
        if let Some(probe) = &mut canvas.probe {
            let area = canvas.area;
            for (x, y) in (area.top..area.bottom).flat_map(|y| (0..area.right).map(move |x| (x as u16, y as u16))) {
                probe(Sample { x, y, depth: f32::INFINITY, subject: Subject::Nothing });
            }
        }
    }

    #[inline(always)]
    fn spans<'p>(&'p self, head: &'p Head, rest: &'p [u32]) -> Option<Spans<'p>> {
        Some(Spans { stage: &self.stage, head, parts: SurfaceParts::read(rest)?, first_row: self.area.top })
    }

    #[inline(never)]
    fn draw_solid(&self, canvas: &mut Canvas, corners: &mut CornerRows, head: &Head, rest: &[u32], tested: &Tested) {
        let Some(spans) = self.spans(head, rest) else { return };
        if spans.is_plain(canvas) {
            spans.draw_solid(canvas, corners);
        } else {
            spans.draw_with_pen(canvas, corners, self.pen(head, Rules::with_flags(Rules::COLOUR_WRITE)));
        }
        if !canvas.depth.is_empty()
            && let Some(rect) = tested.rect.overlap(head.rect(self.area.top))
        {
            tested.write(canvas, &self.stage, &spans.parts, rect);
        }
        if !canvas.stencil.is_empty() {
            for span in spans.parts.spans_in(canvas.area.top - self.area.top, canvas.area.bottom - self.area.top) {
                let start = canvas.row_start(self.area.top + span.row());
                canvas
                    .stencil
                    .get_mut(start + span.start() as usize..start + span.end() as usize)
                    .unwrap_or_default()
                    .fill(spans.parts.surface.layer);
            }
        }
    }

    #[inline(always)]
    fn pen<'p>(&self, head: &'p Head, rules: Rules) -> Pen<'p> {
        Pen {
            source: Source::Colour(0),
            effects: 0,
            rules,
            fog_colour: self.stage.fog.colour,
            occluders: None,
            head,
            surface: None,
            depth_bits: self.stage.depth_bits,
        }
    }
}
