//! What the level's listed faces say about a box: whether they hide it, and whether an opening lies before it.

use postern_core::format::Bounds;
use postern_core::frustum::{Frustum, Region};

use super::Builder;
use crate::record::{self, Head, Kind, SurfaceParts};
use crate::screen::Rect;

/// Where a box is in the picture.
pub struct Sight {
    /// Its pixels, with rows counted from the list's first.
    rect: Rect,
    /// Its least and greatest `w`.
    reach: [i32; 2],
}

impl Builder<'_, '_> {
    /// `None` if the level's solid faces hide all of the box that is in `window` and in the list's rows.
    #[inline(never)]
    pub(super) fn sight_of(&self, frustum: &Frustum, bounds: &Bounds, window: Region) -> Option<Sight> {
        let (area, (region, reach)) = (self.arena.state.area, frustum.reach_of(bounds));
        let rect = self.screen.pixels_of(region.overlap(window)?).overlap(area)?;
        Some(Sight { rect: Rect { top: rect.top - area.top, bottom: rect.bottom - area.top, ..rect }, reach })
            .filter(|sight| !self.is_hidden(sight))
    }

    #[inline(always)]
    fn is_hidden(&self, Sight { rect, reach }: &Sight) -> bool {
        let depth = nearer(self.stage.depth_at(&self.frustum, reach[0]));
        self.stage.is_covered
            && !self.any_record(self.arena.state.solids_end, Kind::Solid, rect, &|parts| {
                let (surface, first_row) = (parts.surface, self.arena.state.area.top);
                let limit = self.stage.nearness_beyond(depth, surface.exponent);
                surface.range()[0] <= limit
                    && parts.spans_in(rect.top, rect.bottom).any(|span| {
                        let (start, end) = (span.start().max(rect.left), span.end().min(rect.right));
                        let x = if surface.nearness.across < 0 { end } else { start };
                        start < end && surface.nearness.at(x, first_row + span.row()) <= limit
                    })
            })
    }

    /// Whether a ray may change layer before it has left the box.
    #[inline(never)]
    pub(super) fn is_past_opening(&self, Sight { rect, reach }: &Sight) -> bool {
        self.any_record(self.arena.state.openings_end, Kind::Opening, rect, &|SurfaceParts { surface, .. }| {
            nearer(self.stage.depth(surface.range()[1], surface.exponent))
                >= self.stage.depth_at(&self.frustum, reach[1])
        })
    }

    /// Whether any surface of `kind` that starts before word `end` and reaches `rect` passes `test`.
    #[inline(never)]
    fn any_record(&self, end: usize, kind: Kind, rect: &Rect, test: &dyn Fn(SurfaceParts) -> bool) -> bool {
        let (mut rest, Rect { left, right, top, bottom }) = (self.arena.words.get(..end).unwrap_or_default(), *rect);
        while let Some((head, body)) = record::record_at(rest, 0) {
            let &Head { top: first, last, .. } = head;
            if i32::from(head.right) > left
                && i32::from(head.left) < right
                && i32::from(last) >= top
                && i32::from(first) < bottom
                && head.kind() == kind
                && SurfaceParts::read(body).is_some_and(test)
            {
                return true;
            }
            let Some(after) = rest.get(head.words.into()..) else { break };
            rest = after;
        }
        false
    }
}

/// A 20-bit depth, with a margin for those that round to the same 16 bits.
fn nearer(depth: i32) -> i32 {
    depth + (depth >> 6) + 64
}
