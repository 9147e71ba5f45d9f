//! Models: triangle meshes cut into small clusters.

use bytemuck::{Pod, Zeroable};

use crate::Point;

super::sections!(16: Cluster, 17: MeshVertex, 18: Triangle, 19: Prop);

/// The most vertices that a cluster has.
pub const CLUSTER_VERTICES: usize = 32;

/// A patch of neighbouring triangles with one texture.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Cluster {
    /// Its first [`MeshVertex`].
    pub first_vertex: u32,
    /// Its first [`Triangle`].
    pub first_triangle: u32,
    /// The centre of a sphere around it, in model units.
    pub centre: [i16; 3],
    /// That sphere's radius.
    pub radius: u16,
    /// The mean of its normals, as a unit vector times 127.
    pub cone_axis: [i8; 3],
    /// With `d` from the eye to `centre`, all of it faces away if `d · cone_axis >= cone_cutoff * |d| + 127 * radius`.
    /// 127 if it never does.
    pub cone_cutoff: i8,
    /// Its [`Texture`](super::Texture).
    pub texture: u16,
    /// How many vertices: at most [`CLUSTER_VERTICES`].
    pub vertex_count: u8,
    /// How many triangles.
    pub triangle_count: u8,
    /// [`MeshVertex::uv`] shifted left by this is in Q16 repeats of the texture; at most 12.
    pub uv_shift: u8,
    /// A set of the constants of this type.
    pub flags: u8,
    /// The joint that carries its sphere along in a pose.
    pub joint: u16,
}

impl Cluster {
    /// Its triangles show from both sides.
    pub const TWO_SIDED: u8 = 1;
    /// Its vertices have colours that are not all grey, in [`MeshVertex::tint`].
    pub const TINTED: u8 = 2;
    /// A pose moves it, so its cone does not hold, and its sphere is at [`Pose::centre`](crate::model::Pose::centre).
    pub const POSED: u8 = 4;
    /// Each triangle has one colour: the texel at any of its corners.
    pub const PLAIN: u8 = 8;
}

/// A vertex of a model.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MeshVertex {
    /// Where it is, in model units. It is less than 2¹⁵ from the model's centre, in any pose.
    pub position: [i16; 3],
    /// Its RGB565 colour; white unless the cluster is tinted.
    pub tint: u16,
    /// Its place across and down the texture. See [`Cluster::uv_shift`].
    pub uv: [i16; 2],
    /// Its unit normal times 127.
    pub normal: [i8; 3],
    /// Its grey, where 255 is white. 255 if the cluster is tinted.
    pub shade: u8,
}

/// Three vertices of a cluster, anticlockwise from the front, at 5 bits each from the lowest.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Triangle(pub u16);

impl Triangle {
    /// The triangle with these corners.
    pub fn new([a, b, c]: [u8; 3]) -> Self {
        Self(u16::from(a & 31) | u16::from(b & 31) << 5 | u16::from(c & 31) << 10)
    }

    /// Its corners.
    #[inline(always)]
    pub fn corners(self) -> [usize; 3] {
        let bits = usize::from(self.0);
        [bits & 31, bits >> 5 & 31, bits >> 10 & 31]
    }
}

/// A model that stands still in the level, and is drawn with it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Prop {
    /// Where the model's origin is.
    pub position: Point,
    /// The model's X, Y and Z axes in the world, with its scale.
    pub axes: [[f32; 3]; 3],
    /// Holds it.
    pub bounds: super::Bounds,
    /// The cell that it stands in.
    pub cell: u16,
    /// Which of the file's models it is.
    pub model: u16,
    /// The light where it stands.
    pub light: u8,
    /// 1 if no part of it is in another cell.
    pub is_confined: u8,
    /// Zero.
    pub reserved: u16,
}
