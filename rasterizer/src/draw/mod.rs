//! Drawing a band from a frame list: the solid faces first, each pixel once, and then all that lies over them.
//!
//! Moving things come after every interior, and test against the true depth of whatever owns the pixel.

mod batch;
mod depth;
mod exact;
mod fill;
mod ink;
mod layout;
mod occluders;
mod patch;
mod pen;
mod span;
mod surface;
mod target;
mod triangle;

use postern_core::format::CLUSTER_VERTICES;

pub use ink::tint_of;
pub use pen::Canvas;

use self::depth::Tested;
use self::occluders::Occluders;
use self::pen::{Pen, Source};
use self::span::{CornerRows, Spans};
use crate::record::{self, BatchParts, Entry, Head, Kind, Projected, Rules, Surface, SurfaceParts, take};
use crate::screen::Rect;
use crate::stage::Stage;
use crate::{Sample, Subject};

/// A finished frame list.
pub struct Picture<'s, 'a> {
    pub records: &'s [u32],
    /// The first of those, which include all that are solid.
    pub solids: &'s [u32],
    /// Likewise for the openings.
    pub openings: &'s [u32],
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
        let entries = self.entries_in(canvas.area.top, canvas.area.bottom);
        // Depth is worked out only where something will test it.
        let tested = self.tested_in(entries.clone(), canvas.area);
        let tested = tested.as_ref();
        if !self.stage.is_covered {
            self.clear(canvas, tested);
        }
        let corners = &mut CornerRows::new();
        for (_, head, rest) in record::records(self.solids) {
            if i32::from(head.top) < bottom && i32::from(head.last) >= top && head.kind() == Kind::Solid {
                self.draw_solid(canvas, corners, head, rest, tested);
            }
        }
        if entries.clone().next().is_some() {
            self.draw_over(canvas, corners, entries, tested);
        }
    }

    /// What lies over the solid faces in the picture's rows from `top` up to `bottom`.
    #[inline(always)]
    pub fn entries_in(&self, top: i32, bottom: i32) -> impl Iterator<Item = &Entry> + Clone {
        let (top, bottom) = (top - self.area.top, bottom - self.area.top);
        self.order.iter().filter(move |entry| i32::from(entry.top) < bottom && i32::from(entry.last) >= top)
    }

    /// The pixels of `area` in which any of `entries` compares depths.
    fn tested_in<'e>(&self, entries: impl Iterator<Item = &'e Entry>, area: Rect) -> Option<Tested> {
        let rect_of = |entry: &Entry| {
            let (head, mut rest) = record::record_at(self.records, entry.offset.into())?;
            let is_cut_out = head.kind() == Kind::SeeThrough && take::<Surface>(&mut rest)?.flags & Surface::BLEND == 0;
            (!is_cut_out).then(|| head.rect(self.area.top))
        };
        Tested::among(entries.filter_map(rect_of), area)
    }

    #[inline(never)]
    fn clear(&self, canvas: &mut Canvas, tested: Option<&Tested>) {
        ink::fill(canvas.colour, self.stage.background);
        canvas.stencil.fill(self.stage.root_layer);
        if let Some(tested) = tested {
            tested.clear(canvas);
        }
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
    fn draw_solid(
        &self,
        canvas: &mut Canvas,
        corners: &mut CornerRows,
        head: &Head,
        rest: &[u32],
        tested: Option<&Tested>,
    ) {
        let Some(spans) = self.spans(head, rest) else { return };
        if spans.is_plain(canvas) {
            spans.draw_solid(canvas, corners);
        } else {
            spans.draw_with_pen(canvas, corners, self.pen(head, Rules::with_flags(Rules::COLOUR_WRITE), None));
        }
        if let Some(tested) = tested.filter(|_| !canvas.depth.is_empty())
            && let Some(rect) = tested.rect.overlap(head.rect(self.area.top))
        {
            tested.write(canvas, &self.stage, &spans.parts, rect, self.area.top);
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

    /// Draws the level's see-through faces and the objects.
    #[inline(never)]
    fn draw_over<'e>(
        &self,
        canvas: &mut Canvas,
        corners: &mut CornerRows,
        entries: impl Iterator<Item = &'e Entry> + Clone,
        tested: Option<&Tested>,
    ) {
        // With a depth buffer, only openings can hide an object.
        let records = if self.stage.settings.painter { self.records } else { self.openings };
        let mut occluders = Occluders::all(records, self.area.top, &self.stage);
        if let Some(tested) = tested.filter(|_| self.stage.settings.painter) {
            occluders = occluders.narrowed(0, &Rules::with_flags(Rules::DEPTH_TEST | Rules::GATED), tested.rect, 0);
        }
        for entry in entries.clone() {
            let Some((head, rest)) = record::record_at(self.records, entry.offset.into()) else { continue };
            if head.kind() != Kind::SeeThrough {
                self.draw_object(canvas, corners, entry, &occluders, canvas.area);
                continue;
            }
            let Some(spans) = self.spans(head, rest) else { continue };
            let shared = tested.and_then(|tested| tested.rect.overlap(head.rect(self.area.top)));
            let depth_use =
                if spans.parts.surface.flags & Surface::BLEND == 0 { Rules::DEPTH_WRITE } else { Rules::DEPTH_TEST };
            spans.draw_with_pen(
                canvas,
                corners,
                self.pen(head, Rules::with_flags(Rules::COLOUR_WRITE | shared.map_or(0, |_| depth_use)), None),
            );
            if let Some(shared) = shared.filter(|_| self.stage.settings.painter) {
                // It has been painted over every object, so those in front of it are painted again.
                occluders.within = Some(spans.parts);
                entries.clone().for_each(|entry| _ = self.draw_object(canvas, corners, entry, &occluders, shared));
                occluders.within = None;
            }
        }
    }

    /// Draws the object that `entry` names, if it reaches `area`.
    #[inline(never)]
    fn draw_object(
        &self,
        canvas: &mut Canvas,
        corners: &mut CornerRows,
        entry: &Entry,
        occluders: &Occluders,
        area: Rect,
    ) -> Option<()> {
        let (head, mut rest) =
            record::record_at(self.records, entry.offset.into()).filter(|(head, _)| head.kind() >= Kind::Loose)?;
        let (rules, first_row, band): (&Rules, _, _) = (take(&mut rest)?, self.area.top, canvas.area);
        let rect = Rect {
            top: first_row + i32::from(entry.top),
            bottom: first_row + i32::from(entry.last) + 1,
            ..head.rect(first_row)
        };
        rect.overlap(area)?;
        let needs_occluders = self.stage.settings.painter || rules.has(Rules::GATED);
        let narrowed = |rect: Rect, depth: i32| {
            Some(occluders.narrowed(entry.offset.into(), rules, rect.overlap(band)?, depth - 64))
                .filter(|found| !found.hide_all())
        };
        if head.kind() == Kind::Loose {
            let spans = self.spans(head, rest)?;
            let surface = spans.parts.surface;
            let occluders = if needs_occluders {
                Some(narrowed(rect, self.stage.depth(surface.nearness.least_in(rect), surface.exponent))?)
            } else {
                None
            };
            spans.draw_with_pen(canvas, corners, self.pen(head, *rules, occluders.as_ref()));
            return Some(());
        }
        let parts = BatchParts::read(rest)?;
        let index = (entry.key & Entry::WHOLE) as usize;
        let triangles = parts.triangles.get(index..index + 1).unwrap_or(parts.triangles);
        let occluders = if needs_occluders {
            let (left, right, farthest) = parts.extent_of(triangles);
            Some(narrowed(Rect { left, right, ..rect }, farthest)?)
        } else {
            None
        };
        // With room for any corner's number, vertices need no bounds checks. Only the list's last records lack it.
        let mut padded;
        let vertices = match record::take_many(&mut rest.get(record::words::<record::Batch>()..)?, CLUSTER_VERTICES) {
            Some(vertices) => vertices.first_chunk()?,
            None => {
                padded = [Projected::default(); CLUSTER_VERTICES];
                padded.iter_mut().zip(parts.vertices).for_each(|(slot, vertex)| *slot = *vertex);
                &padded
            }
        };
        let mut painter = batch::Painter::new(&self.stage, head, parts.batch, vertices, first_row, canvas)?;
        let effects = painter.effects();
        painter.draw(canvas, triangles, &Pen { effects, ..self.pen(head, *rules, occluders.as_ref()) });
        Some(())
    }

    #[inline(always)]
    fn pen<'p>(&self, head: &Head, rules: Rules, occluders: Option<&'p Occluders<'p>>) -> Pen<'p> {
        Pen {
            source: Source::Colour(0),
            effects: 0,
            rules,
            fog_colour: self.stage.fog.colour,
            occluders: occluders.filter(|occluders| !occluders.hide_nothing()),
            subject: head.subject(),
            surface: None,
            depth_bits: self.stage.depth_bits,
        }
    }
}
