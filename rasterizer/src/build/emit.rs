//! Turning a shape on the screen into a surface's record.

use super::arena::{Arena, put};
use crate::record::{Head, Kind, Ramp, Rules, Span, Surface, words};
use crate::scan::Shape;
use crate::screen::Rect;

/// Spans on their way into the arena's free words, after room for the start of their record.
pub struct SpanWriter<'w> {
    slots: core::slice::IterMut<'w, Span>,
    room: usize,
}

impl<'w> SpanWriter<'w> {
    #[inline(always)]
    pub fn new(free: &'w mut [u32], start: usize) -> Self {
        let slots: &mut [Span] = bytemuck::cast_slice_mut(free.get_mut(start..).unwrap_or_default());
        Self { room: slots.len(), slots: slots.iter_mut() }
    }

    #[inline(always)]
    pub fn push(&mut self, row: usize, start: i32, end: i32) -> Option<()> {
        self.slots.next().map(|slot| *slot = Span::new(row, start, end))
    }

    pub fn count(&self) -> usize {
        self.room - self.slots.len()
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
        let row = |index: usize| rest.get(index).map_or(0, |&word| bytemuck::cast::<u32, Span>(word).row()) + first_row;
        let rect = Rect { top: row(0), bottom: row(count - 1) + 1, ..columns };
        self.commit(head, rect, surface_start(rules.is_some(), ramps.len()) + count, 1);
    }

    /// Lists all of `shape` that is in the picture as a polygon of an object.
    #[inline(never)]
    pub fn add_loose(&mut self, shape: &Shape, head: Head, rules: &Rules, surface: &Surface, ramps: &[Ramp]) {
        while let Some(rect) = shape.rect.overlap(self.state.area) {
            let area = self.state.area;
            let mut spans = SpanWriter::new(self.free(Kind::Loose, 1), surface_start(true, ramps.len()));
            let fits = shape.rows(rect.top, rect.bottom, |y, left, right| {
                let (left, right) = (left.max(0), right.min(area.right));
                if left < right { spans.push((y - area.top) as usize, left, right) } else { Some(()) }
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
