//! The records of a frame list, which lie one after another in the caller's words.
//!
//! Each starts with a [`Head`]. An object's goes on with its [`Rules`]. Then comes a [`Surface`] with its ramps and
//! spans, or a [`Batch`] with its vertices and triangles.

use bytemuck::{Pod, Zeroable};
use postern_core::format::{Texture, Triangle};

use crate::screen::{Gradient, Rect, SubPixel, first_centre};
use crate::{DrawState, Stencil, StencilTest, Subject};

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

/// Which pixels an object may touch, and how.
#[repr(C, align(4))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Rules {
    /// Where it comes in the drawing order, least first, in 24 bits.
    pub order: u32,
    pub flags: u8,
    stencil_reference: u8,
    stencil_write: u8,
    /// How much fog lies before a batch, out of 32.
    pub fog: u8,
    /// The layers in which it shows, if it is `GATED`.
    pub layers: [u8; 4],
}

impl Rules {
    pub const DEPTH_TEST: u8 = 1;
    pub const DEPTH_WRITE: u8 = 2;
    pub const COLOUR_WRITE: u8 = 4;
    const STENCIL_EQUAL: u8 = 8;
    const STENCIL_NOT_EQUAL: u8 = 16;
    const STENCIL_WRITE: u8 = 32;
    pub const STENCIL: u8 = Self::STENCIL_EQUAL | Self::STENCIL_NOT_EQUAL | Self::STENCIL_WRITE;
    /// It reaches into a layer that it does not belong to.
    pub const GATED: u8 = 64;
    /// It is part of a door or lift, which in painter mode hides other objects as the level does.
    pub const BRUSHWORK: u8 = 128;

    pub fn new(state: &DrawState) -> Self {
        let (test, stencil_reference) = match state.stencil.test {
            StencilTest::Always => (0, 0),
            StencilTest::Equal(value) => (Self::STENCIL_EQUAL, value),
            StencilTest::NotEqual(value) => (Self::STENCIL_NOT_EQUAL, value),
        };
        let flag = |is_set: bool, flag: u8| if is_set { flag } else { 0 };
        let flags = test
            | flag(state.depth_test, Self::DEPTH_TEST)
            | flag(state.depth_write, Self::DEPTH_WRITE)
            | flag(state.colour_write, Self::COLOUR_WRITE)
            | flag(state.stencil.write.is_some(), Self::STENCIL_WRITE);
        Self { flags, stencil_reference, stencil_write: state.stencil.write.unwrap_or(0), ..Self::zeroed() }
    }

    pub fn with_flags(flags: u8) -> Self {
        Self { flags, ..Self::zeroed() }
    }

    pub fn in_fog(self, fog: u32) -> Self {
        Self { fog: fog as u8, ..self }
    }

    #[inline(always)]
    pub fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    pub fn stencil(&self) -> Stencil {
        let test = match self.flags & (Self::STENCIL_EQUAL | Self::STENCIL_NOT_EQUAL) {
            0 => StencilTest::Always,
            Self::STENCIL_EQUAL => StencilTest::Equal(self.stencil_reference),
            _ => StencilTest::NotEqual(self.stencil_reference),
        };
        Stencil { test, write: self.has(Self::STENCIL_WRITE).then_some(self.stencil_write) }
    }
}

/// Something that varies evenly over a surface in space: it is `base + gradient / nearness * 2^(30 - shift)`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Ramp {
    pub gradient: Gradient,
    pub base: i32,
}

/// A flat polygon, drawn with true perspective.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Surface {
    /// One over the depth in metres, times `2^exponent`.
    pub nearness: Gradient,
    /// The texture's column and row in Q10 texels, from the light map's origin.
    pub place: [Ramp; 2],
    /// Where that origin is in the texture, in Q16 repeats.
    pub phase: [u16; 2],
    /// See [`Self::set_range`]: each is 11 bits, under a 5-bit shift.
    pub range: [u16; 2],
    /// For a light map its first sample, and otherwise the light.
    pub light: u32,
    pub light_size: [u8; 2],
    /// Light samples are `2^light_shift` apart in `place`.
    pub light_shift: [u8; 2],
    /// The texture, or the RGB565 colour if it is `PLAIN`.
    pub texture: u16,
    pub span_count: u16,
    pub exponent: i8,
    /// See [`Ramp`].
    pub shift: i8,
    /// Added to the leading zeros of the nearness, this is the mip.
    pub mip_bias: i8,
    /// For the level's faces, the layer that owns its pixels.
    pub layer: u8,
    pub flags: u16,
    /// One bit for each moving light that reaches it.
    pub lights: u8,
    /// How many [`Ramp`]s of Q10 light follow: one for grey, or three for red, green and blue.
    pub ramp_count: u8,
}

impl Surface {
    /// Its light comes from a map.
    pub const MAPPED: u16 = 1;
    /// Its map or ramps give red, green and blue.
    pub const TINTED: u16 = 2;
    /// It shows the sky, and `place` is the X and Y of each ray in the world.
    pub const SKY: u16 = 4;
    /// It is one colour.
    pub const PLAIN: u16 = 8;
    /// It is mixed half and half with what is behind.
    pub const BLEND: u16 = 16;
    pub const FOGGED: u16 = 32;
    pub const RIPPLE: u16 = 64;
    /// It shows its light alone.
    pub const UNTEXTURED: u16 = 128;
    /// Its ramps may need shifting either way, which the plainest loops do not do.
    pub const UNBOUNDED: u16 = 256;

    /// Notes the least and the greatest nearness that it has.
    #[inline(always)]
    pub fn set_range(&mut self, [least, most]: [i32; 2]) {
        let pack = |value: i32, round_up: u32| {
            let shift = 21u32.saturating_sub((value.clamp(0, 1 << 30) as u32 + 1).leading_zeros());
            (shift << 11 | (((value.clamp(0, 1 << 30) as u32) >> shift) + round_up).min(2047)) as u16
        };
        self.range = [pack(least, 0), pack(most, 1)];
    }

    #[inline(always)]
    pub fn range(&self) -> [i32; 2] {
        self.range.map(|packed| i32::from(packed & 2047) << (packed >> 11))
    }

    /// The nearness at a pixel. One that rounding has put past the far edge of a face seen edge on gets that edge's.
    #[inline(always)]
    pub fn nearness_at(&self, x: i32, y: i32) -> i32 {
        self.nearness.at(x, y).max(self.range()[0])
    }

    /// The flags that `texture` calls for.
    #[inline(always)]
    pub fn flags_for(texture: &Texture) -> u16 {
        let flag = |wanted: u8, flag: u16| if texture.flags & wanted == 0 { 0 } else { flag };
        flag(Texture::RIPPLE, Self::RIPPLE) | flag(Texture::BLEND, Self::BLEND)
    }
}

/// The pixels that a surface shows on one row: the row in the list, then the first column and the one past the last.
#[repr(transparent)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Span(u32);

impl Span {
    #[inline(always)]
    pub fn new(row: usize, start: i32, end: i32) -> Self {
        Self((row as u32) << 24 | (start as u32) << 12 | end as u32)
    }

    /// What the same columns on the next row add to a [`Self::word`].
    pub const NEXT_ROW: u32 = 1 << 24;

    /// What moving its start and its end to the right adds to that.
    #[inline(always)]
    pub fn moving(start: i32, end: i32) -> u32 {
        Self::new(0, start, end).0
    }

    #[inline(always)]
    pub fn word(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub fn row(self) -> i32 {
        (self.0 >> 24) as i32
    }

    #[inline(always)]
    pub fn start(self) -> i32 {
        (self.0 >> 12 & 0xfff) as i32
    }

    #[inline(always)]
    pub fn end(self) -> i32 {
        (self.0 & 0xfff) as i32
    }
}

/// How many of `spans` are above `row`.
#[inline(always)]
pub fn count_above(spans: &[Span], row: i32) -> usize {
    let Some(first) = spans.first().map(|span| span.row()).filter(|&first| first < row) else { return 0 };
    // Most surfaces have one span on each row.
    let guess = ((row - first) as usize).min(spans.len());
    if spans[guess - 1].row() < row && spans.get(guess).is_none_or(|span| span.row() >= row) {
        return guess;
    }
    spans.partition_point(|span| span.row() < row)
}

/// A surface's record, taken apart.
#[derive(Clone, Copy)]
pub struct SurfaceParts<'l> {
    pub surface: &'l Surface,
    pub ramps: &'l [Ramp],
    pub spans: &'l [Span],
}

impl<'l> SurfaceParts<'l> {
    #[inline(always)]
    pub fn read(mut rest: &'l [u32]) -> Option<Self> {
        let surface: &Surface = take(&mut rest)?;
        let ramps = take_many(&mut rest, surface.ramp_count.into())?;
        Some(Self { surface, ramps, spans: take_many(&mut rest, surface.span_count.into())? })
    }

    /// Its spans on the list's rows from `top` up to `bottom`.
    #[inline(always)]
    pub fn spans_in(&self, top: i32, bottom: i32) -> impl Iterator<Item = &'l Span> + use<'l> {
        self.spans_from(top).iter().take_while(move |span| span.row() < bottom)
    }

    /// Its spans from `row` down.
    #[inline(always)]
    pub fn spans_from(&self, row: i32) -> &'l [Span] {
        &self.spans[count_above(self.spans, row)..]
    }
}

/// The small, visible triangles of one cluster. Each is drawn with even steps along its rows.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Batch {
    /// The cluster's first vertex in the file.
    pub first_vertex: u32,
    pub texture: u16,
    pub vertex_count: u8,
    pub triangle_count: u8,
    pub uv_shift: u8,
    /// The cluster's flags.
    pub flags: u8,
    /// No part of it is farther than this, as a depth buffer holds it. A painter keeps its triangles together, as for
    /// a sprite, if it is [`Self::SORTS_AS_ONE`].
    pub farthest: u16,
}

impl Batch {
    pub const SORTS_AS_ONE: u16 = u16::MAX;
}

/// A vertex of a batch.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Projected {
    /// In sixteenths of a pixel, plus [`Self::BIAS`].
    pub x: u16,
    pub y: u16,
    /// Its depth in the high 20 bits, then 7 of light, then its number in the cluster.
    pub shade: u32,
}

impl Projected {
    /// The longest side of a small triangle's box, in sixteenths of a pixel.
    pub const BIAS: i32 = 1024;

    #[inline(always)]
    pub fn number(&self) -> usize {
        self.shade as usize & 31
    }

    /// In sixteenths, with half a level added so that the table's rows are rounded to.
    #[inline(always)]
    pub fn light(&self) -> i32 {
        (self.shade & 0xfe0) as i32
    }

    /// Gives one that has none yet some `light`, in sixteenths.
    #[inline(always)]
    pub fn add_light(&mut self, light: i32) {
        self.shade |= (light + 64 + 16) as u32 & 0xfe0;
    }

    /// Its `y` above its `x`, so that one subtraction gives the way to another.
    #[inline(always)]
    pub fn word(&self) -> u32 {
        u32::from(self.y) << 16 | u32::from(self.x)
    }

    #[inline(always)]
    pub fn place(&self) -> SubPixel {
        SubPixel { x: i32::from(self.x) - Self::BIAS, y: i32::from(self.y) - Self::BIAS }
    }
}

/// A triangle of a batch: its first and last row, and its corners from the top down.
#[repr(C, align(4))]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Listed {
    pub top: u8,
    pub last: u8,
    pub corners: Triangle,
}

impl Listed {
    /// Set in `corners` if its texture needs some perspective, or if it crosses a side of the picture.
    pub const NEEDS_CARE: u16 = 1 << 15;
}

/// A batch's record, taken apart.
#[derive(Clone, Copy)]
pub struct BatchParts<'l> {
    pub batch: &'l Batch,
    pub vertices: &'l [Projected],
    pub triangles: &'l [Listed],
}

impl<'l> BatchParts<'l> {
    #[inline(always)]
    pub fn read(mut rest: &'l [u32]) -> Option<Self> {
        let batch: &Batch = take(&mut rest)?;
        let vertices = take_many(&mut rest, batch.vertex_count.into())?;
        Some(Self { batch, vertices, triangles: take_many(&mut rest, batch.triangle_count.into())? })
    }

    /// The one of its triangles that `entry` names, or else all.
    #[inline(always)]
    pub fn triangles_of(&self, entry: &Entry) -> &'l [Listed] {
        let index = (entry.key & Entry::WHOLE) as usize;
        self.triangles.get(index..index + 1).unwrap_or(self.triangles)
    }

    /// The columns that `triangles` lie within, and their farthest depth.
    pub fn extent_of(&self, triangles: &[Listed]) -> (i32, i32, i32) {
        let (mut left, mut right, mut shade) = (u16::MAX, 0, u32::MAX);
        for vertex in
            triangles.iter().flat_map(|listed| listed.corners.corners()).filter_map(|corner| self.vertices.get(corner))
        {
            (left, right, shade) = (left.min(vertex.x), right.max(vertex.x), shade.min(vertex.shade));
        }
        let column = |x: u16| first_centre(i32::from(x) - Projected::BIAS);
        (column(left), column(right), (shade >> 12) as i32)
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
