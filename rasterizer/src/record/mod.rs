//! The records of a frame list, which lie one after another in the caller's words.
//!
//! Each starts with a [`Head`]. An object's goes on with its [`Rules`]. Then comes a [`Surface`] with its ramps and
//! spans, or a [`Batch`] with its vertices and triangles.

mod batch;
mod rules;
mod surface;

pub use batch::{Batch, BatchParts, Listed, Projected};
use bytemuck::{Pod, Zeroable};
pub use rules::Rules;
pub use surface::{Ramp, Span, Surface, SurfaceParts, count_above};

use crate::Subject;
use crate::screen::Rect;

/// The words that a record type takes.
pub const fn words<T>() -> usize {
    size_of::<T>() / 4
}

/// Reads a `T` off the front of `rest`.
#[inline(always)]
pub fn take<'l, T: Pod>(rest: &mut &'l [u32]) -> Option<&'l T> {
    take_many(rest, 1)?.first()
}

#[inline(always)]
pub fn take_many<'l, T: Pod>(rest: &mut &'l [u32], count: usize) -> Option<&'l [T]> {
    let (taken, after) = rest.split_at_checked(count * words::<T>())?;
    *rest = after;
    bytemuck::try_cast_slice(taken).ok()
}

#[repr(C, align(4))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Head {
    /// Its first and last row, from the list's first.
    pub top: u8,
    pub last: u8,
    /// The whole record's length.
    pub words: u16,
    /// It lies within these columns.
    pub left: u16,
    pub right: u16,
    /// A packed [`Subject`] in the low 26 bits, then 3 bits for which of the frame's files it is from, then its kind.
    identity: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd)]
pub enum Kind {
    /// A face of the level that hides what is behind it, or the sky. No two share a pixel.
    Solid,
    /// The pixels whose rays enter another layer, at the surface's depth.
    Opening,
    /// A face of the level with holes, or one that is blended, already cut to where it shows.
    SeeThrough,
    /// One polygon of an object.
    Loose,
    /// Small triangles of an object.
    Batch,
}

impl Head {
    pub const MAX_FILES: usize = 8;

    pub fn new(kind: Kind, file: u8, subject: Subject) -> Self {
        let subject = match subject {
            Subject::Nothing => 0,
            Subject::Face(index) => 1 << 24 | index & 0xff_ffff,
            Subject::Prop(index) => 2 << 24 | u32::from(index),
            Subject::Object(index) => 3 << 24 | u32::from(index),
        };
        Self { identity: (kind as u32) << 29 | u32::from(file & 7) << 26 | subject, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn kind(&self) -> Kind {
        match self.identity >> 29 {
            0 => Kind::Solid,
            1 => Kind::Opening,
            2 => Kind::SeeThrough,
            3 => Kind::Loose,
            _ => Kind::Batch,
        }
    }

    #[inline(always)]
    pub fn file(&self) -> usize {
        (self.identity >> 26 & 7) as usize
    }

    pub fn subject(&self) -> Subject {
        match self.identity >> 24 & 3 {
            0 => Subject::Nothing,
            1 => Subject::Face(self.identity & 0xff_ffff),
            2 => Subject::Prop(self.identity as u16),
            _ => Subject::Object(self.identity as u16),
        }
    }

    /// Its pixels, in a list that starts at row `first_row`.
    #[inline(always)]
    pub fn rect(&self, first_row: i32) -> Rect {
        let (top, bottom) = (first_row + i32::from(self.top), first_row + i32::from(self.last) + 1);
        Rect { left: self.left.into(), right: self.right.into(), top, bottom }
    }
}

/// One step of drawing what lies over the solid faces. Entries sort by their first word.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Entry {
    /// The record's order in the high 24 bits. In the low 8, one triangle of a batch, or [`Self::WHOLE`].
    pub key: u32,
    /// Where the record starts.
    pub offset: u16,
    pub top: u8,
    pub last: u8,
}

impl Entry {
    pub const WHOLE: u32 = 255;
}

/// The records in `list`: where each starts, its head, and the rest of it.
#[inline(always)]
pub fn records(list: &[u32]) -> impl Iterator<Item = (usize, &Head, &[u32])> {
    let mut offset = 0;
    core::iter::from_fn(move || {
        let (start, (head, rest)) = (offset, record_at(list, offset)?);
        offset += usize::from(head.words);
        Some((start, head, rest))
    })
}

/// A list's rows are counted in this many strips, of this many rows.
pub const STRIPS: usize = 32;
pub const STRIP_ROWS: usize = 8;

/// About how many of the words in `list` each strip has added. If it `continues` another, the surfaces that it shares
/// with that one are left out.
pub fn words_by_strip(list: &[u32], continues: bool) -> [u16; STRIPS] {
    let mut strips = [0u16; STRIPS];
    for (_, head, _) in records(list) {
        // Spans and triangles lie between its first row and its last.
        let surface = (words::<Head>() + words::<Surface>()) as u16;
        let half = head.words.saturating_sub(surface) / 2;
        strips[usize::from(head.top) / STRIP_ROWS] += if continues && head.top == 0 { half } else { head.words - half };
        strips[usize::from(head.last) / STRIP_ROWS] += half;
    }
    strips
}

#[inline(always)]
pub fn record_at(list: &[u32], offset: usize) -> Option<(&Head, &[u32])> {
    let mut rest = list.get(offset..)?;
    Some((take(&mut rest)?, rest))
}
