//! Turning a shape on the screen into a surface's record.

use super::arena::{Arena, put, span_words};
use crate::record::{self, Head, Kind, Ramp, Rules, Span, Surface, words};
use crate::scan::Shape;
use crate::screen::Rect;

/// Spans on their way into the arena's free words, after room for the start of their record.
pub struct SpanWriter<'w> {
    rest: &'w mut [u16],
    room: usize,
}

impl<'w> SpanWriter<'w> {
    #[inline(always)]
    pub fn new(free: &'w mut [u32], start: usize) -> Self {
        let rest: &mut [u16] = bytemuck::cast_slice_mut(free.get_mut(start..).unwrap_or_default());
        Self { room: rest.len(), rest }
    }

    #[inline(always)]
    pub fn push(&mut self, span: Span) -> Option<()> {
        *self.rest.first_chunk_mut()? = span;
        self.rest = core::mem::take(&mut self.rest).get_mut(3..)?;
        Some(())
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        // A third, for multiples of 3: the M0+ would call a routine to divide.
        ((self.room - self.rest.len()) as u32).wrapping_mul(0xaaaa_aaab) as usize
    }
}

impl Arena<'_> {
    /// Keeps the `count` spans that a [`SpanWriter`] has written, as a record that lies within `columns`.
    #[inline(always)]
    pub fn commit_surface(
        &mut self,
        head: Head,
        rules: Option<&Rules>,
        surface: &Surface,
        ramps: &[Ramp],
        columns: Rect,
        count: usize,
    ) {
        let (first_row, mut rest) = (self.state.area.top, &mut self.words[self.state.used + words::<Head>()..]);
        put(&mut rest, rules.map_or(&[], core::slice::from_ref));
        put(&mut rest, &[Surface { span_count: count as u16, ramp_count: ramps.len() as u8, ..*surface }]);
        put(&mut rest, ramps);
        let spans: &[u16] = bytemuck::cast_slice(rest);
        let row =
            |index: usize| spans.get(index * 3..).and_then(<[u16]>::first_chunk).map_or(0, record::row_of) + first_row;
        let rect = Rect { top: row(0), bottom: row(count - 1) + 1, ..columns };
        self.commit(head, rect, surface_start(rules.is_some(), ramps.len()) + span_words(count), 1);
    }

    /// Lists all of `shape` that is in the picture as a polygon of an object.
    #[inline(never)]
    pub fn add_loose(&mut self, shape: &Shape, head: Head, rules: &Rules, surface: &Surface, ramps: &[Ramp]) {
        while let Some(rect) = shape.rect.overlap(self.state.area) {
            let area = self.state.area;
            let mut spans = SpanWriter::new(self.free(Kind::Loose, 1), surface_start(true, ramps.len()));
            let fits = shape.rows(rect.top, rect.bottom, |y, left, right| {
                let (left, right) = (left.max(0), right.min(area.right));
                if left < right {
                    spans.push(record::span((y - area.top) as usize, [left, right], left, right))
                } else {
                    Some(())
                }
            });
            match (fits, spans.count()) {
                (Some(()), 0) => return,
                (Some(()), count) => return self.commit_surface(head, Some(rules), surface, ramps, rect, count),
                (None, _) if self.make_room().is_none() => return,
                (None, _) => {}
            }
        }
    }
}

/// The words before a surface's spans.
#[inline(always)]
pub const fn surface_start(has_rules: bool, ramps: usize) -> usize {
    words::<Head>() + has_rules as usize * words::<Rules>() + words::<Surface>() + ramps * words::<Ramp>()
}
