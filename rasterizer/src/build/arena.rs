//! Room for a frame list's records.
//!
//! When it runs out, the list gives up its lower rows and carries on with the rest; the caller builds another list
//! for them. Only when one row does not fit is anything dropped.

use core::cell::Cell;

use bytemuck::Pod;

use crate::record::{self, BatchParts, Entry, Head, Kind, Rules, STRIP_ROWS, Surface, take, words};
use crate::screen::Rect;

pub struct Arena<'s> {
    pub words: &'s mut [u32],
    pub state: ArenaState,
}

#[derive(Clone, Copy)]
pub struct ArenaState {
    /// The pixels that the list covers.
    pub area: Rect,
    pub used: usize,
    /// No solid record lies past this.
    pub solids_end: usize,
    /// Nor any opening past this.
    pub openings_end: usize,
    /// Words kept back for the drawing order.
    reserved: usize,
    pub polygons: u32,
    pub dropped: u32,
    /// Whether triangles are sorted one by one.
    painter: bool,
}

impl<'s> Arena<'s> {
    pub fn new(words: &'s mut [u32], area: Rect, painter: bool) -> Self {
        Self {
            words,
            state: ArenaState {
                area,
                used: 0,
                solids_end: 0,
                openings_end: 0,
                reserved: 0,
                polygons: 0,
                dropped: 0,
                painter,
            },
        }
    }

    pub fn rows(&self) -> usize {
        (self.state.area.bottom - self.state.area.top) as usize
    }

    /// The words in use, with those kept back.
    pub fn demand(&self) -> usize {
        self.state.used + self.state.reserved
    }

    /// The free words, less what the drawing order needs for a new record of `kind` with this many polygons.
    #[inline(always)]
    pub fn free(&mut self, kind: Kind, polygons: usize) -> &mut [u32] {
        let end = self.words.len().saturating_sub(self.state.reserved + self.state.order_words(kind, polygons));
        self.words.get_mut(self.state.used..end).unwrap_or_default()
    }

    /// Keeps the record of `length` words that has been written into [`Self::free`], and gives it its head.
    #[inline(always)]
    pub fn commit(&mut self, head: Head, rect: Rect, length: usize, polygons: usize) {
        let state = &mut self.state;
        let (top, last) = ((rect.top - state.area.top) as u8, (rect.bottom - 1 - state.area.top) as u8);
        let mut head = head;
        (head.top, head.last, head.words, head.left, head.right) =
            (top, last, length as u16, rect.left as u16, rect.right as u16);
        put(&mut &mut self.words[state.used..], &[head]);
        state.used += length;
        match head.kind() {
            Kind::Solid => state.solids_end = state.used,
            Kind::Opening => state.openings_end = state.used,
            _ => {}
        }
        state.reserved += state.order_words(head.kind(), polygons);
        state.polygons += polygons as u32;
    }

    /// Gives up the lower rows, with about an eighth of the words. With one row left it counts a drop instead, and fails.
    #[cold]
    pub fn make_room(&mut self) -> Option<()> {
        if self.rows() < 2 {
            self.state.dropped += 1;
            return None;
        }
        let (rows, top) = (self.rows(), self.state.area.top as usize);
        let (mut room, strips) =
            (self.state.used * 7 / 8, record::words_by_strip(&self.words[..self.state.used], false));
        let fits = |&&words: &&u16| room.checked_sub(words.into()).map(|rest| room = rest).is_some();
        let kept =
            (strips.iter().take_while(fits).count() * STRIP_ROWS).clamp(rows.div_ceil(2), rows - rows.div_ceil(16));
        // Ending on a whole strip of patches saves working out one twice.
        self.keep_rows(if kept > STRIP_ROWS { (top + kept) / STRIP_ROWS * STRIP_ROWS - top } else { kept });
        Some(())
    }

    /// Gives up all but the first `rows`.
    pub fn keep_rows(&mut self, rows: usize) {
        let ArenaState { used, area, .. } = self.state;
        self.state = ArenaState {
            used: 0,
            solids_end: 0,
            openings_end: 0,
            reserved: 0,
            polygons: 0,
            area: Rect { bottom: area.top + rows as i32, ..area },
            ..self.state
        };
        let mut offset = 0;
        while let Some((&head, _)) = record::record_at(&self.words[..used], offset) {
            let from = offset;
            offset += usize::from(head.words);
            if let Some(rect) = head.rect(area.top).overlap(self.state.area)
                && let Some((length, polygons)) = trim(&mut self.words[from..offset], head.kind(), rows as i32)
            {
                move_down(&mut self.words[self.state.used..from + length], from - self.state.used);
                self.commit(head, rect, length, polygons);
            }
        }
    }

    /// Ends the list. After the records, writes the order in which to draw those that are not solid.
    #[inline(never)]
    pub fn finish(&mut self, order_of: impl Fn(usize, &Head, &[u32], Option<usize>) -> u32) {
        let (list, rest) = self.words.split_at_mut(self.state.used);
        let entries: &mut [Entry] = bytemuck::cast_slice_mut(&mut rest[..self.state.reserved]);
        if !entries.is_empty() {
            let mut slots = entries.iter_mut();
            for (offset, head, rest) in record::records(list).filter(|(_, head, _)| head.kind() >= Kind::SeeThrough) {
                let mut add = |triangle: Option<usize>, top, last| {
                    let key = order_of(offset, head, rest, triangle) << 8
                        | triangle.map_or(Entry::WHOLE, |index| index as u32);
                    slots.next().map(|slot| *slot = Entry { key, offset: offset as u16, top, last })
                };
                match rest
                    .get(words::<Rules>()..)
                    .filter(|_| self.state.painter && head.kind() == Kind::Batch)
                    .and_then(BatchParts::read)
                {
                    Some(parts) => parts
                        .triangles
                        .iter()
                        .enumerate()
                        .for_each(|(index, listed)| _ = add(Some(index), listed.top, listed.last)),
                    None => _ = add(None, head.top, head.last),
                }
            }
            sort(entries);
        }
    }
}

impl ArenaState {
    /// The records in the `words` of a finished list, and the drawing order.
    #[inline(always)]
    pub fn contents<'s>(&self, words: &'s [u32]) -> (&'s [u32], &'s [Entry]) {
        (&words[..self.used], bytemuck::cast_slice(&words[self.used..][..self.reserved]))
    }

    #[inline(always)]
    fn order_words(&self, kind: Kind, polygons: usize) -> usize {
        match kind {
            Kind::Solid | Kind::Opening => 0,
            Kind::Batch if self.painter => polygons * words::<Entry>(),
            _ => words::<Entry>(),
        }
    }
}

/// A Shell sort: core's sorts take several KiB of code and of stack.
fn sort(entries: &mut [Entry]) {
    let rank = |entry: &Entry| (entry.key >> 8, entry.offset, entry.key);
    for gap in [701, 132, 23, 4, 1] {
        for index in gap..entries.len() {
            let (entry, mut at) = (entries[index], index);
            while at >= gap && rank(&entries[at - gap]) > rank(&entry) {
                entries[at] = entries[at - gap];
                at -= gap;
            }
            entries[at] = entry;
        }
    }
}

/// Cuts a record down to the first `rows`. Gives its new length, and its polygons.
fn trim(record: &mut [u32], kind: Kind, rows: i32) -> Option<(usize, usize)> {
    let start = words::<Head>() + if kind >= Kind::Loose { words::<Rules>() } else { 0 };
    let body = record.get_mut(start..)?;
    if kind == Kind::Batch {
        let mut batch = *take::<record::Batch>(&mut &*body)?;
        let first = words::<record::Batch>() + usize::from(batch.vertex_count) * words::<record::Projected>();
        let mut kept = 0;
        for index in first..body.len() {
            if i32::from(bytemuck::cast::<u32, record::Listed>(body[index]).top) < rows {
                body[first + kept] = body[index];
                kept += 1;
            }
        }
        batch.triangle_count = kept as u8;
        put(&mut &mut *body, &[batch]);
        return (kept > 0).then_some((start + first + kept, kept));
    }
    let parts = record::SurfaceParts::read(body)?;
    let (count, kept) = (parts.spans.len(), record::count_above(parts.spans, rows));
    bytemuck::cast_mut::<_, Surface>(body.first_chunk_mut::<{ words::<Surface>() }>()?).span_count = kept as u16;
    (kept > 0).then(|| (record.len() - count + kept, 1))
}

/// Writes `items` at the front of `rest`, which has room for them, and moves past them.
#[inline(always)]
pub fn put<T: Pod>(rest: &mut &mut [u32], items: &[T]) {
    let source: &[u32] = bytemuck::cast_slice(items);
    if let Some(target) = rest.split_off_mut(..source.len()) {
        target.copy_from_slice(source);
    }
}

/// Moves all but the first `gap` of `words` to the front. The library's `memmove` takes three times as long over a record.
#[inline(always)]
pub fn move_down(words: &mut [u32], gap: usize) {
    if gap > 0 {
        let words = Cell::from_mut(words).as_slice_of_cells();
        words.iter().zip(words.get(gap..).unwrap_or_default()).for_each(|(target, source)| target.set(source.get()));
    }
}
