//! Turning a shape on the screen into a surface's record.

use super::arena::{Arena, put};
use crate::hint::keep_rolled;
use crate::record::{Head, Kind, Ramp, Rules, Span, Surface, words};
use crate::scan::{Shape, traced};
use crate::screen::Rect;

/// Spans on their way into the arena's free words, after room for the start of their record.
#[derive(Default)]
pub struct SpanWriter<'w>(core::slice::IterMut<'w, Span>);

impl SpanWriter<'_> {
    #[inline(always)]
    pub fn push(&mut self, row: usize, start: i32, end: i32) -> Option<()> {
        self.0.next().map(|slot| *slot = Span::new(row, start, end))
    }

    /// How many more there is room for.
    #[inline(always)]
    pub fn room(&self) -> usize {
        self.0.len()
    }
}

impl Arena<'_> {
    /// The place for the surface of a new record of the level, and for its spans.
    #[inline(always)]
    pub fn free_surface(&mut self, kind: Kind) -> Option<(&mut Surface, SpanWriter<'_>)> {
        let (surface, rest) = split_surface(self.free(kind, 1), false, 0)?;
        Some((surface, SpanWriter(rest.iter_mut())))
    }

    /// Keeps what has been written into the free words, as a record of `count` spans within `columns`.
    #[inline(always)]
    pub fn commit_spans(
        &mut self,
        head: Head,
        (has_rules, ramps): (bool, usize),
        [left, right]: [i32; 2],
        count: usize,
    ) {
        let Some((surface, spans)) =
            self.words.get_mut(self.state.used..).and_then(|free| split_surface(free, has_rules, ramps))
        else {
            return;
        };
        let (Some(first), Some(last)) = (spans.first(), spans.get(count.wrapping_sub(1))) else { return };
        (surface.span_count, surface.ramp_count) = (count as u16, ramps as u8);
        let first_row = self.state.area.top;
        let rect = Rect { left, right, top: first_row + first.row(), bottom: first_row + last.row() + 1 };
        self.commit(head, rect, surface_offset(has_rules) + words::<Surface>() + ramps * words::<Ramp>() + count, 1);
    }

    /// Lists all of `shape` that is in the picture as a polygon of an object.
    #[inline(never)]
    pub fn add_loose(&mut self, shape: &Shape, head: Head, rules: &Rules, surface: &Surface, ramps: &[Ramp]) {
        while let Some(rect) = shape.rect.overlap(self.state.area) {
            let area = self.state.area;
            let listed = split_surface(self.free(Kind::Loose, 1), true, ramps.len()).and_then(|(slot, spans)| {
                let spans = spans.get_mut(..(rect.bottom - rect.top) as usize)?;
                shape.trace::<2>(bytemuck::cast_slice_mut(spans), rect.top, 0);
                *slot = *surface;
                Some(spans_of_traced(spans, (rect.top - area.top) as usize, area.right))
            });
            if let Some(count) = listed {
                let record = &mut self.words[self.state.used..];
                put(&mut &mut record[words::<Head>()..], &[*rules]);
                put(&mut &mut record[surface_offset(true) + words::<Surface>()..], ramps);
                return self.commit_spans(head, (true, ramps.len()), [rect.left, rect.right], count);
            }
            if self.make_room().is_none() {
                return;
            }
        }
    }
}

/// Turns the columns that have been traced into `words`, for the rows from `first_row` on, into spans. Counts those.
#[inline(always)]
fn spans_of_traced(words: &mut [Span], first_row: usize, width: i32) -> usize {
    let mut count = 0;
    for index in 0..words.len() {
        let [left, right] = traced(bytemuck::cast(words[index]));
        let (left, right) = (left.max(0), right.min(width));
        if left < right {
            words[count] = Span::new(first_row + index, left, right);
            count += 1;
        }
        keep_rolled();
    }
    count
}

/// The surface of the record at the front of `record`, and all the words from its first span on.
#[inline(always)]
fn split_surface(record: &mut [u32], has_rules: bool, ramps: usize) -> Option<(&mut Surface, &mut [Span])> {
    let (surface, rest) =
        record.get_mut(surface_offset(has_rules)..)?.split_first_chunk_mut::<{ words::<Surface>() }>()?;
    Some((bytemuck::cast_mut(surface), bytemuck::cast_slice_mut(rest.get_mut(ramps * words::<Ramp>()..)?)))
}

/// The words before a record's surface.
#[inline(always)]
const fn surface_offset(has_rules: bool) -> usize {
    words::<Head>() + has_rules as usize * words::<Rules>()
}
