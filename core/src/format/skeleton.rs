//! Models as wholes: their clusters, joints and clips.

use bytemuck::{Pod, Zeroable};

super::sections!(20: ModelInfo, 21: Joint, 22: Influence, 23: ClipInfo, 24: Track, 25: Key);

/// The most joints that a model has, not counting the fixed joint 0.
pub const MAX_JOINTS: usize = 63;
/// Steps of clip time in a second: 256 for each tick of 1/60 s.
pub const CLIP_SECOND: u32 = 60 * 256;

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
    /// The least and greatest corner of the box around it at rest, in metres from its origin.
    pub bounds: [[f32; 3]; 2],
    /// The [`Joint`] that is its joint 1. Joint 0 is the model itself, and has no record.
    pub first_joint: u32,
    /// Added to the index of a vertex in a posed cluster, wrapping, this gives its [`Influence`].
    pub influence_offset: u32,
    /// The [`ClipInfo`] of its rest pose, which its clips follow. Unused if it has no joints and no clips.
    pub rest_clip: u32,
    /// How many [`Joint`] records it has: at most [`MAX_JOINTS`].
    pub joint_count: u16,
    /// How many clips it has, not counting the rest pose.
    pub clip_count: u16,
}

impl ModelInfo {
    /// It faces as its transform says.
    pub const FIXED: u32 = 0;
    /// A sprite: it turns about Z until its -Y side faces the camera.
    pub const UPRIGHT: u32 = 1;
    /// A sprite that also tilts, to lie flat on the screen.
    pub const FACING: u32 = 2;
}

/// A part of a model that moves. It is stretched and then turned about its pivot, then shifted, and then moved as its
/// parent is. All of that is along the model's axes, and without tracks the joint goes with its parent.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Joint {
    /// The point that it turns about, in model units.
    pub pivot: [i16; 3],
    /// A joint with a lower number.
    pub parent: u16,
}

/// The joints that move a vertex.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Influence {
    /// The joints, strongest first.
    pub joints: [u8; 4],
    /// The share of each in 256ths, up to the first that is 0. If the second is 0, the strongest has it all.
    pub weights: [u8; 4],
}

/// A named motion of a model.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct ClipInfo {
    /// Its name in the text section.
    pub name: u32,
    /// How long it lasts, in steps of which [`CLIP_SECOND`] make a second.
    pub length: u32,
    /// Its first [`Track`]. Its tracks are in the order of their joints.
    pub first_track: u32,
    /// How many tracks it has.
    pub track_count: u32,
}

/// How one property of one joint changes over a clip: linearly from each key to the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Track {
    /// Its first [`Key`].
    pub first_key: u32,
    /// How many keys it has. The first is at phase 0.
    pub key_count: u16,
    /// The joint, from 1.
    pub joint: u8,
    /// One of the constants of this type.
    pub property: u8,
}

impl Track {
    /// A quaternion in Q14, as x, y, z and w.
    pub const TURN: u8 = 0;
    /// A vector in model units.
    pub const SHIFT: u8 = 1;
    /// This and the next two are the rows of a matrix in Q12.
    pub const STRETCH: u8 = 2;
    /// The value of each property of a joint that has no track for it.
    pub const UNMOVED: [[i16; 4]; 5] =
        [[0, 0, 0, 1 << 14], [0; 4], [1 << 12, 0, 0, 0], [0, 1 << 12, 0, 0], [0, 0, 1 << 12, 0]];
}

/// The value of a track at one moment.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Key {
    /// When: from 0 at the start of the clip to 65,535 at its end.
    pub phase: u16,
    /// The value. A property with three numbers leaves the last 0.
    pub value: [i16; 4],
}
