//! The record of a cluster's small triangles.

use bytemuck::{Pod, Zeroable};
use postern_core::format::Triangle;

use super::{Entry, take, take_many};
use crate::screen::{SubPixel, first_centre};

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
