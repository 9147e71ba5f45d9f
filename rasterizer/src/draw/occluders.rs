//! What hides an object where a depth buffer cannot: the level's own spans in painter mode, and the openings between
//! layers in either mode.
//!
//! Every span knows its plane, so a stretch of an object is compared with it exactly, with no depth stored.

use super::ink::Stretch;
use crate::record::{self, Head, Kind, Rules, Surface, SurfaceParts, take};
use crate::screen::Rect;
use crate::stage::Stage;

#[derive(Clone)]
pub struct Occluders<'o> {
    list: &'o [u32],
    first_row: i32,
    stage: &'o Stage<'o>,
    /// Where the records that matter start; `None` if there are too many to note, and so all are tried.
    chosen: Option<heapless::Vec<u16, 40>>,
    rules: Rules,
    /// Records from here on do not hide it.
    limit: usize,
    /// It shows only in front of this see-through face, which has just been painted over it.
    pub within: Option<SurfaceParts<'o>>,
}

impl<'o> Occluders<'o> {
    /// All that can hide any object.
    pub fn all(list: &'o [u32], first_row: i32, stage: &'o Stage<'o>) -> Self {
        Self {
            list,
            first_row,
            stage,
            chosen: None,
            rules: Rules::with_flags(Rules::DEPTH_TEST | Rules::GATED),
            limit: usize::MAX,
            within: None,
        }
    }

    /// None yet, for [`Self::add`].
    #[inline(always)]
    pub fn none(list: &'o [u32], first_row: i32, stage: &'o Stage<'o>) -> Self {
        Self { chosen: Some(heapless::Vec::new()), ..Self::all(list, first_row, stage) }
    }

    /// Adds the record at `offset`.
    #[inline(always)]
    pub fn add(&mut self, offset: usize) {
        if self.chosen.as_mut().is_some_and(|chosen| chosen.push(offset as u16).is_err()) {
            self.chosen = None;
        }
    }

    /// Those of these that can hide a part of the object at `offset` that lies in `rect`, no farther than `depth`.
    #[inline(never)]
    pub fn narrowed(&self, offset: usize, rules: &Rules, rect: Rect, depth: i32) -> Self {
        // Brushwork is painted in the order listed, so what comes later will cover it by itself.
        let limit = if rules.has(Rules::BRUSHWORK) { offset } else { usize::MAX };
        let mut narrowed = Self { chosen: None, rules: *rules, limit, ..*self };
        let (mut chosen, mut fits) = (heapless::Vec::new(), true);
        self.each(|offset, head, rest| {
            if let Some(shared) = head.rect(self.first_row).overlap(rect)
                && let Some(surface) =
                    narrowed.surface_of(offset, head, rest).and_then(|mut rest| take::<Surface>(&mut rest))
                && self.stage.depth(surface.nearness.greatest_in(shared), surface.exponent) > depth
            {
                fits &= chosen.push(offset as u16).is_ok();
            }
        });
        narrowed.chosen = fits.then_some(chosen);
        narrowed
    }

    /// Whether every pixel shows.
    pub fn hide_nothing(&self) -> bool {
        self.within.is_none()
            && self.shows_in(self.stage.root_layer)
            && self.chosen.as_ref().is_some_and(|chosen| chosen.is_empty())
    }

    /// Whether no pixel shows.
    pub fn hide_all(&self) -> bool {
        !self.shows_in(self.stage.root_layer) && self.chosen.as_ref().is_some_and(|chosen| chosen.is_empty())
    }

    /// One bit for each pixel of `stretch` that shows, from the lowest.
    pub fn showing(&self, stretch: &Stretch) -> u64 {
        let all = bits(0, stretch.end - stretch.start);
        let (mut in_layer, mut hidden) = (if self.shows_in(self.stage.root_layer) { all } else { 0 }, 0);
        // Openings were listed from near to far, so the last one that is nearer says which layer the ray has got to.
        self.each(|offset, head, rest| {
            let rect = Rect { left: stretch.start, right: stretch.end, top: stretch.y, bottom: stretch.y + 1 };
            let Some(parts) = head
                .rect(self.first_row)
                .overlap(rect)
                .and_then(|_| self.surface_of(offset, head, rest))
                .and_then(SurfaceParts::read)
            else {
                return;
            };
            let [_, nearer] = self.compare(&parts, stretch);
            match head.kind() {
                Kind::Opening if self.shows_in(parts.surface.layer) => in_layer |= nearer,
                Kind::Opening => in_layer &= !nearer,
                _ => hidden |= nearer,
            }
        });
        let within = self.within.as_ref().map_or([all, 0], |parts| self.compare(parts, stretch));
        in_layer & !hidden & within[0] & !within[1]
    }

    fn shows_in(&self, layer: u8) -> bool {
        !self.rules.has(Rules::GATED) || self.rules.layers.contains(&layer)
    }

    #[inline(always)]
    fn each(&self, mut visit: impl FnMut(usize, &'o Head, &'o [u32])) {
        let (mut chosen, mut all) = (self.chosen.as_ref().map(|chosen| chosen.iter()), record::records(self.list));
        let at = |offset: &u16| {
            record::record_at(self.list, (*offset).into()).map(|(head, rest)| (usize::from(*offset), head, rest))
        };
        while let Some((offset, head, rest)) =
            chosen.as_mut().map_or_else(|| all.next(), |chosen| chosen.next().and_then(at))
        {
            visit(offset, head, rest);
        }
    }

    /// The rest of a record from its surface on, if it is of a kind that hides this object.
    #[inline(always)]
    fn surface_of(&self, offset: usize, head: &Head, mut rest: &'o [u32]) -> Option<&'o [u32]> {
        let is_sorted = self.stage.settings.painter && self.rules.has(Rules::DEPTH_TEST);
        let hides = match head.kind() {
            Kind::Solid => is_sorted,
            Kind::Opening => self.rules.has(Rules::GATED),
            Kind::Loose => is_sorted && offset < self.limit && take::<Rules>(&mut rest)?.has(Rules::BRUSHWORK),
            Kind::SeeThrough | Kind::Batch => false,
        };
        hides.then_some(rest)
    }

    /// The pixels of `stretch` that a surface covers, and those of them where it is the nearer.
    fn compare(&self, parts: &SurfaceParts, stretch: &Stretch) -> [u64; 2] {
        let (row, surface, mut found) = (stretch.y - self.first_row, parts.surface, [0; 2]);
        let is_nearer = |x: i32| {
            let depth = stretch.at.after(stretch.step, x - stretch.start).shade >> 12;
            // As in a depth buffer, what lies flush with a face shows.
            self.stage.depth(surface.nearness_at(x, stretch.y), surface.exponent) > depth as i32 + 16
        };
        for span in parts.spans_in(row, row + 1) {
            let (start, end) = (span.start().max(stretch.start), span.end().min(stretch.end));
            if start < end {
                // Both depths change evenly, so they cross at most once.
                let at_start = is_nearer(start);
                let crossing = if is_nearer(end - 1) == at_start {
                    end
                } else {
                    (start..end).find(|&x| is_nearer(x) != at_start).unwrap_or(end)
                };
                let (from, to) = if at_start { (start, crossing) } else { (crossing, end) };
                found = [
                    found[0] | bits(start - stretch.start, end - stretch.start),
                    found[1] | bits(from - stretch.start, to - stretch.start),
                ];
            }
        }
        found
    }
}

/// The bits from `from` up to `to`.
#[inline(always)]
fn bits(from: i32, to: i32) -> u64 {
    u64::MAX.unbounded_shl(from as u32) & !u64::MAX.unbounded_shl(to as u32)
}
