//! What bodies and the camera collide with.

use bytemuck::{Pod, Zeroable};

use super::Bounds;
use crate::Point;

super::sections!(28: SolidNode, 29: Solid, 30: Side, 31: TerrainInfo, 32: TerrainSample);

/// How many map units make a metre.
pub const MAP_UNITS_PER_METRE: i32 = 32;

/// A node of the tree of boxes around the solids. The root is first, and a node's descendants follow it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct SolidNode {
    /// Holds every solid below it, wherever a mover takes it.
    pub bounds: Bounds,
    /// The low 3 bits are a leaf's number of [`Solid`]s, and the rest its first one. In a branch they are 0, and the
    /// rest is the first node that is not below it.
    pub link: u32,
}

impl SolidNode {
    /// Packs a [`Self::link`].
    pub fn link(index: u32, count: u32) -> u32 {
        index << 3 | count & 7
    }

    /// The index and the count in [`Self::link`].
    #[inline(always)]
    pub fn contents(&self) -> (u32, u32) {
        (self.link >> 3, self.link & 7)
    }
}

/// A convex volume: a box along the axes, cut by planes.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Solid {
    /// The middle of the box.
    pub centre: Point,
    /// Half its size, in units of `2^shift` Q16 metres.
    pub half: [u16; 3],
    /// For a volume, its [`Trigger`](super::Trigger). Otherwise the mover that it belongs to, or
    /// [`NONE`](super::NONE).
    pub owner: u16,
    /// Its first [`Side`]. Solids of one shape share their sides.
    pub first_side: u32,
    /// How many sides: at most [`Self::MAX_SIDES`].
    pub side_count: u16,
    /// See `half`; at most [`Self::MAX_SHIFT`].
    pub shift: u8,
    /// One of the kinds among the constants of this type.
    pub kind: u8,
}

impl Solid {
    /// A kind that stops bodies, the camera and rays.
    pub const WALL: u8 = 1;
    /// A kind that stops only bodies.
    pub const CLIP: u8 = 2;
    /// A kind that stops nothing, and notices bodies.
    pub const VOLUME: u8 = 4;
    /// The most sides that a solid has.
    pub const MAX_SIDES: u16 = 4096;
    /// The greatest shift.
    pub const MAX_SHIFT: u8 = 12;
}

/// A plane of a solid: a face, or a bevel that touches an edge so that a swept shape does not stop short of it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Side {
    /// The outward unit normal in Q14.
    pub normal: [i16; 3],
    /// Its distance from the solid's centre, in the solid's units.
    pub offset: i16,
}

/// The height field that is solid outdoors. A file has one or none.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TerrainInfo {
    /// Its south-west corner, at height 0.
    pub corner: Point,
    /// The distance between samples, in Q16 metres: at least [`Self::MIN_SPACING`].
    pub spacing: i32,
    /// The samples in a row from west to east, and the rows from south to north: at least 2 of each.
    pub size: [u16; 2],
    /// Heights are in units of `2^shift` Q16 metres; at most [`Solid::MAX_SHIFT`].
    pub shift: u32,
}

impl TerrainInfo {
    /// The least spacing: 1/64 m.
    pub const MIN_SPACING: i32 = 1 << 10;
}

/// A height in the upper 15 bits. The lowest bit is set if the square to its north-east is cut from north-west to
/// south-east, and clear if from south-west to north-east.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TerrainSample(pub u16);
