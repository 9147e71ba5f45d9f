//! A level's cells, portals and faces, and the two trees over them.

use bytemuck::{Pod, Zeroable};

use crate::{Point, fixed};

super::sections!(
    4: LevelInfo, 5: Plane, 6: Vertex, 7: Corner, 8: Mapping, 9: Face, 10: DrawNode, 11: LightSample,
    12: CellNode, 13: Cell, 14: Portal, 15: CellPortal,
);

/// The most corners that a face or portal has.
pub const MAX_CORNERS: usize = 24;
/// The layer that is the outdoors. A level without openings has only this one.
pub const OUTDOORS: u8 = 0;
/// The link to no node of the draw tree.
pub const NO_NODE: u32 = u32::MAX;

/// What holds for a whole level. A file has one, or none if it holds only models.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LevelInfo {
    /// Where the player's feet start.
    pub start: Point,
    /// Which way the player starts facing, in radians anticlockwise from +X.
    pub start_heading: f32,
    /// The root of the draw tree, or [`NO_NODE`].
    pub draw_root: u32,
    /// The root of the cell tree: a link as in [`CellNode::children`].
    pub cell_root: i32,
    /// The sky's texture, or [`NONE`](super::NONE). It shows on sky faces and wherever nothing else does.
    pub sky: u16,
    /// The RGB565 colour of the fog, and of the background if there is no sky.
    pub fog_colour: u16,
    /// The depth at which fog begins, in metres.
    pub fog_start: u16,
    /// The depth at which fog hides all, in metres; 0 if there is no fog.
    pub fog_end: u16,
}

/// A plane. Its offset is worked out from the rounded normal and an anchor near the faces on it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Plane {
    /// The unit normal in Q14.
    pub normal: [i16; 3],
    /// Zero.
    pub reserved: u16,
    /// The distance from the origin along the normal, in Q16 metres.
    pub offset: i32,
}

impl Plane {
    /// The plane with this `normal` through `anchor`.
    pub fn through(normal: [i16; 3], anchor: Point) -> Self {
        Self { normal, reserved: 0, offset: fixed::project(normal, anchor.0) }
    }

    /// How far `point` is in front, in Q16 metres.
    #[inline(always)]
    pub fn distance(&self, point: Point) -> i32 {
        fixed::project(self.normal, point.0).wrapping_sub(self.offset)
    }
}

/// A point of the world-wide grid of 1/1024 m, at 21 bits an axis.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Vertex([u32; 2]);

impl Vertex {
    /// Grid steps in a metre.
    pub const METRE: i32 = 1024;

    /// The vertex at these grid steps, held within ±1,024 m.
    pub fn new(steps: [i32; 3]) -> Self {
        let [x, y, z] = steps.map(|step| step.clamp(-(1 << 20), (1 << 20) - 1) as u32);
        Self([x << 11 | z >> 10 & 0x7ff, y << 11 | z & 0x3ff])
    }

    /// Where it is.
    #[inline(always)]
    pub fn point(self) -> Point {
        let [first, second] = self.0.map(|word| word as i32);
        Point([first >> 11 << 6, second >> 11 << 6, first << 21 >> 5 | (second & 0x3ff) << 6])
    }
}

/// A corner of a polygon: its vertex, counted from the polygon's base.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Corner(pub u16);

/// A convex polygon's corners, anticlockwise seen from the front.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Outline {
    /// The first [`Corner`].
    pub first: u32,
    /// How many corners: 3 to [`MAX_CORNERS`].
    pub count: u8,
    /// The corners count from vertex `base << 15`.
    pub base: u8,
    /// For a face, its [`Mapping`]. For a portal, the door that closes it (a mover) or [`NONE`](super::NONE).
    pub owner: u16,
}

/// How one texture coordinate varies through space.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Axis {
    /// Texels per metre are `direction / 2^14 * 2^exponent`. It is at most 2¹⁴ long.
    pub direction: [i16; 3],
    /// See `direction`; from -8 to 14.
    pub exponent: i8,
    /// Light samples are `2^light_shift` apart in Q12 texels; from 8 to 24.
    pub light_shift: u8,
    /// The coordinate at the origin, in Q12 texels, wrapping.
    pub offset: i32,
}

impl Axis {
    /// The coordinate at `point` in Q12 texels, wrapping.
    #[inline(always)]
    pub fn at(&self, point: Point) -> i32 {
        fixed::scale(fixed::project(self.direction, point.0), i32::from(self.exponent) - 4).wrapping_add(self.offset)
    }
}

/// A texture, and how it lies on faces.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Mapping {
    /// The column and the row.
    pub axes: [Axis; 2],
    /// The [`Texture`](super::Texture).
    pub texture: u16,
    /// Mip 1 takes over at a depth of `2^mip_bias` times the focal length in pixels, in metres; usually about
    /// `1 - log2(texels per metre)`.
    pub mip_bias: i16,
}

/// A polygon of the level.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Face {
    /// Its corners and mapping.
    pub outline: Outline,
    /// Its [`Plane`] times 2, plus 1 if it faces the other way.
    pub plane: u32,
    /// For the mapped kinds, the first [`LightSample`], which comes right after its [`LightGrid`]. For [`Self::EVEN`], the light. For [`Self::OPENING`], the
    /// layer behind it.
    pub light: u32,
    /// The cell from which it is seen. Unused in a mover.
    pub cell: u16,
    /// That cell's layer.
    pub layer: u8,
    /// One of the constants of this type.
    pub kind: u8,
}

impl Face {
    /// Textured, with the same light all over.
    pub const EVEN: u8 = 0;
    /// Textured, with a light map.
    pub const MAPPED: u8 = 1;
    /// Textured, with light maps for red, green and blue, one after the other.
    pub const TINTED: u8 = 2;
    /// Shows the sky.
    pub const SKY: u8 = 3;
    /// Shows nothing itself: rays that pass it enter another layer.
    pub const OPENING: u8 = 4;

    /// How its light map lies, given the file's `samples`. All zero if it has none.
    #[inline(always)]
    pub fn light_grid(&self, samples: &[LightSample]) -> LightGrid {
        let before = samples.get(..self.light as usize).filter(|_| matches!(self.kind, Self::MAPPED | Self::TINTED));
        let [a, b, c, d, columns, rows] =
            bytemuck::cast_slice(before.unwrap_or_default()).last_chunk().copied().unwrap_or_default();
        LightGrid { origin: [i16::from_le_bytes([a, b]), i16::from_le_bytes([c, d])], size: [columns, rows] }
    }
}

/// Where a light map lies on its texture. It is stored unaligned among the samples, since many faces may share a map.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LightGrid {
    /// Sample 0 lies at the texture coordinates `origin << light_shift`, wrapping.
    pub origin: [i16; 2],
    /// The samples in a row, and the rows: at least 2 of each.
    pub size: [u8; 2],
}

/// A sample of a light map, on the scale of [`FULL_LIGHT`](super::FULL_LIGHT).
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LightSample(pub u8);

/// A box, in sixteenths of a metre.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Bounds {
    /// The least corner, rounded down.
    pub min: [i16; 3],
    /// The greatest corner, rounded up.
    pub max: [i16; 3],
}

/// A node of the tree that orders faces from near to far.
///
/// The order is the child on the eye's side of the plane, then the node's faces as listed, then the other child.
/// The faces need not lie in the plane. A plane with a zero normal gives an order that is right from everywhere.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct DrawNode {
    /// Its [`Plane`]. Unused if there are no children.
    pub plane: u32,
    /// The nodes in front and behind, or [`NO_NODE`]. They come later in the section than this one.
    pub children: [u32; 2],
    /// Its first [`Face`].
    pub first_face: u32,
    /// Holds every face at and below the node.
    pub bounds: Bounds,
    /// The least and greatest cell of those faces.
    pub cells: [u16; 2],
    /// How many faces it has.
    pub face_count: u16,
    /// If not 0, its faces are a coarse stand-in for its children. Only the children are drawn while the eye is within
    /// this many metres of `bounds` on every axis, and only the faces otherwise.
    pub detail_range: u16,
}

/// A node of the tree that finds the cell at a point.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct CellNode {
    /// Its [`Plane`].
    pub plane: u32,
    /// In front and behind: a later node if not negative, [`Self::NO_CELL`], or else the cell `!link`.
    pub children: [i32; 2],
}

impl CellNode {
    /// The link for a wall, or the void around the level.
    pub const NO_CELL: i32 = i32::MIN;
}

/// A room-sized volume.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Cell {
    /// Its first [`CellPortal`].
    pub first_portal: u32,
    /// Its name in the text section, or `u32::MAX`.
    pub name: u32,
    /// How many portals it has.
    pub portal_count: u16,
    /// [`OUTDOORS`], or the interior that it belongs to.
    pub layer: u8,
    /// Zero.
    pub reserved: u8,
}

/// An entry in a cell's list of portals: the index of a [`Portal`].
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct CellPortal(pub u32);

/// A convex gap between two cells.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Portal {
    /// Its corners, anticlockwise seen from the front cell, and its door.
    pub outline: Outline,
    /// Its [`Plane`]: the same record that the cell tree splits by there.
    pub plane: u32,
    /// The cells in front of the plane and behind it.
    pub cells: [u16; 2],
    /// Holds its corners.
    pub bounds: Bounds,
    /// How far any corner, or any corner of an opening face in it, lies from the plane, in Q16 metres.
    pub slack: u32,
}
