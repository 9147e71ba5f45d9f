//! Drawing what lies over the solid faces: the level's see-through faces, and the objects.
//!
//! Moving things come after every interior, and test against the true depth of whatever owns the pixel.

use postern_core::format::CLUSTER_VERTICES;

use super::Picture;
use super::batch::Painter;
use super::depth::Tested;
use super::occluders::Occluders;
use super::pen::{Canvas, Pen};
use super::span::CornerRows;
use crate::record::{self, Batch, BatchParts, Entry, Head, Kind, Projected, Rules, Surface, take};
use crate::screen::Rect;

impl Picture<'_, '_> {
    /// What lies over the solid faces in the picture's rows from `top` up to `bottom`.
    #[inline(always)]
    pub fn entries_in(&self, top: i32, bottom: i32) -> impl Iterator<Item = &Entry> + Clone {
        let (top, bottom) = (top - self.area.top, bottom - self.area.top);
        self.order.iter().filter(move |entry| i32::from(entry.top) < bottom && i32::from(entry.last) >= top)
    }

    /// Notes in `tested` the pixels of `area` in which anything compares depths.
    #[inline(never)]
    pub(super) fn find_tested(&self, area: Rect, tested: &mut Tested) {
        if self.solids.is_empty() {
            // No face has a depth to write, so it only matters whether there are any.
            tested.rect = if self.entries_in(area.top, area.bottom).next().is_some() { area } else { Rect::NOTHING };
            return;
        }
        for entry in self.entries_in(area.top, area.bottom) {
            if let Some((head, rest)) = record::record_at(self.records, entry.offset.into())
                && let Some(depth) = self.farthest_tested(head, rest)
            {
                tested.add(head.rect(self.area.top), depth);
            }
        }
        tested.rect = tested.rect.overlap(area).unwrap_or(Rect::NOTHING);
    }

    /// The farthest depth that a record compares, as a buffer holds it. A cut-out face of the level compares none.
    #[inline(always)]
    fn farthest_tested(&self, head: &Head, mut rest: &[u32]) -> Option<u16> {
        if head.kind() != Kind::SeeThrough {
            take::<Rules>(&mut rest)?;
        }
        if head.kind() == Kind::Batch {
            return Some(take::<Batch>(&mut rest)?.farthest);
        }
        let surface: &Surface = take(&mut rest)?;
        (head.kind() == Kind::Loose || surface.flags & Surface::BLEND != 0)
            .then(|| (self.stage.depth(surface.range()[0], surface.exponent) >> 4) as u16)
    }

    /// `occluders` are those in the canvas that can hide any object.
    #[inline(never)]
    pub(super) fn draw_over<'p>(
        &'p self,
        canvas: &mut Canvas,
        corners: &mut CornerRows,
        occluders: &mut Occluders<'p>,
        tested: Rect,
    ) {
        let entries = self.entries_in(canvas.area.top, canvas.area.bottom);
        for entry in entries.clone() {
            let Some((head, rest)) = record::record_at(self.records, entry.offset.into()) else { continue };
            if head.kind() != Kind::SeeThrough {
                self.draw_object(canvas, corners, (entry, head, rest), occluders);
                continue;
            }
            let Some(spans) = self.spans(head, rest) else { continue };
            let shared = tested.overlap(head.rect(self.area.top));
            let is_blended = spans.parts.surface.flags & Surface::BLEND != 0;
            let depth_use = shared.map_or(0, |_| if is_blended { Rules::DEPTH_TEST } else { Rules::DEPTH_WRITE });
            spans.draw_with_pen(canvas, corners, self.pen(head, Rules::with_flags(Rules::COLOUR_WRITE | depth_use)));
            if let Some(shared) = shared.filter(|_| self.stage.settings.painter) {
                // It has been painted over every object, so those in front of it are painted again.
                occluders.within = Some(spans.parts);
                for entry in entries.clone() {
                    if let Some((head, rest)) = record::record_at(self.records, entry.offset.into())
                        && head.kind() != Kind::SeeThrough
                        && self.rect_of(entry, head).overlap(shared).is_some()
                    {
                        self.draw_object(canvas, corners, (entry, head, rest), occluders);
                    }
                }
                occluders.within = None;
            }
        }
    }

    #[inline(always)]
    fn rect_of(&self, entry: &Entry, head: &Head) -> Rect {
        let (top, bottom) = (self.area.top + i32::from(entry.top), self.area.top + i32::from(entry.last) + 1);
        Rect { top, bottom, ..head.rect(self.area.top) }
    }

    #[inline(always)]
    fn draw_object(
        &self,
        canvas: &mut Canvas,
        corners: &mut CornerRows,
        (entry, head, mut rest): (&Entry, &Head, &[u32]),
        occluders: &Occluders,
    ) -> Option<()> {
        let pen = self.pen(head, *take(&mut rest)?);
        if self.stage.settings.painter || pen.rules.has(Rules::GATED) {
            return self.draw_occluded(canvas, corners, (entry, head, rest), pen, occluders);
        }
        self.draw_with(canvas, corners, (entry, head, rest), pen)
    }

    /// Draws an object that something other than the depth buffer may hide.
    #[inline(never)]
    fn draw_occluded(
        &self,
        canvas: &mut Canvas,
        corners: &mut CornerRows,
        object @ (entry, head, rest): (&Entry, &Head, &[u32]),
        pen: Pen,
        occluders: &Occluders,
    ) -> Option<()> {
        let mut rect = self.rect_of(entry, head);
        let farthest = if head.kind() == Kind::Loose {
            let surface: &Surface = take(&mut { rest })?;
            self.stage.depth(surface.nearness.least_in(rect), surface.exponent)
        } else {
            let (parts, farthest);
            parts = BatchParts::read(rest)?;
            (rect.left, rect.right, farthest) = parts.extent_of(parts.triangles_of(entry));
            farthest
        };
        let occluders = occluders.narrowed(entry.offset.into(), &pen.rules, rect.overlap(canvas.area)?, farthest - 64);
        if occluders.hide_all() {
            return None;
        }
        self.draw_with(
            canvas,
            corners,
            object,
            Pen { occluders: (!occluders.hide_nothing()).then_some(&occluders), ..pen },
        )
    }

    #[inline(always)]
    fn draw_with<'p>(
        &'p self,
        canvas: &mut Canvas,
        corners: &mut CornerRows,
        (entry, head, rest): (&Entry, &'p Head, &'p [u32]),
        mut pen: Pen<'p>,
    ) -> Option<()> {
        if head.kind() == Kind::Loose {
            self.spans(head, rest)?.draw_with_pen(canvas, corners, pen)
        } else {
            self.draw_batch(canvas, (entry, head, rest), &mut pen)
        }
    }

    #[inline(never)]
    fn draw_batch(
        &self,
        canvas: &mut Canvas,
        (entry, head, rest): (&Entry, &Head, &[u32]),
        pen: &mut Pen,
    ) -> Option<()> {
        let parts = BatchParts::read(rest)?;
        // With room for any corner's number, vertices need no bounds checks. Only the list's last records lack it.
        let mut padded;
        let vertices = match record::take_many(&mut rest.get(record::words::<Batch>()..)?, CLUSTER_VERTICES) {
            Some(vertices) => vertices.first_chunk()?,
            None => {
                padded = [Projected::default(); CLUSTER_VERTICES];
                padded.iter_mut().zip(parts.vertices).for_each(|(slot, vertex)| *slot = *vertex);
                &padded
            }
        };
        let mut painter = Painter::new(&self.stage, head, parts.batch, vertices, canvas)?;
        pen.effects = painter.effects();
        painter.draw(canvas, parts.triangles_of(entry), pen);
        Some(())
    }
}
