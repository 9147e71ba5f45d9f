//! Models as wholes: their clusters, joints and clips.

use bytemuck::{Pod, Zeroable};

super::sections!(20: ModelInfo);

/// A model.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ModelInfo {
    /// Its name in the text section.
    pub name: u32,
    /// Its first [`Cluster`](super::Cluster).
    pub first_cluster: u32,
    /// How many clusters it has.
    pub cluster_count: u32,
    /// Metres in a model unit.
    pub scale: f32,
    /// Where position 0, 0, 0 in model units lies from the model's origin, in metres.
    pub centre: [f32; 3],
    /// How far from `centre` any vertex gets in any pose, in metres.
    pub radius: f32,
    /// One of the constants of this type.
    pub facing: u32,
}

impl ModelInfo {
    /// It faces as its transform says.
    pub const FIXED: u32 = 0;
    /// A sprite: it turns about Z until its -Y side faces the camera.
    pub const UPRIGHT: u32 = 1;
    /// A sprite that also tilts, to lie flat on the screen.
    pub const FACING: u32 = 2;
}
