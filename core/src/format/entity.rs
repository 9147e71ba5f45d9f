//! A level's entities and moving brushwork, and the file's text.

use bytemuck::{Pod, Zeroable};

use super::Bounds;
use crate::Point;

super::sections!(34: TextByte, 35: EntityInfo, 36: EntityKey, 37: MoverInfo, 38: Trigger, 39: TriggerTarget);

/// The most movers that a level has.
pub const MAX_MOVERS: usize = 1024;

/// A byte of the text section: UTF-8 strings, each ended by a zero and known by its offset.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TextByte(pub u8);

/// An entity of the map.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct EntityInfo {
    /// Where it is.
    pub origin: Point,
    /// Its first [`EntityKey`].
    pub first_key: u32,
    /// How many keys it has.
    pub key_count: u16,
    /// Its [`MoverInfo`], or [`NONE`](super::NONE).
    pub mover: u16,
}

/// A key of an entity.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct EntityKey {
    /// Its name in the text section.
    pub name: u32,
    /// Its value in the text section.
    pub value: u32,
}

/// Brushwork that slides between two ends: where it was baked, and away.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct MoverInfo {
    /// The root of its own draw tree.
    pub draw_root: u32,
    /// Holds it where it was baked.
    pub bounds: Bounds,
    /// The two straight legs of its way, in Q16 metres; each part is at most [`Self::MAX_LEG`].
    pub legs: [[i32; 3]; 2],
    /// The ticks that each leg takes, at most 32,767. A leg of no ticks is not taken.
    pub ticks: [u16; 2],
    /// The ticks that it waits before it comes back, or [`Self::FOR_EVER`].
    pub wait: u16,
    /// The next of the doors that are linked to it, in rising order, or [`NONE`](super::NONE).
    pub next_leaf: u16,
    /// The first of the doors that are linked to it, counting itself.
    pub first_leaf: u16,
    /// A set of the flags among the constants of this type.
    pub flags: u16,
}

impl MoverInfo {
    /// The wait of a mover that does not come back.
    pub const FOR_EVER: u16 = u16::MAX;
    /// How far a leg goes on one axis: 512 m.
    pub const MAX_LEG: i32 = 1 << 25;
    /// A flag: it starts the game away, and a trigger brings it to where it was baked.
    pub const STARTS_AWAY: u16 = 1;
    /// A flag: each new touch of a trigger sends it to its other end.
    pub const TOGGLES: u16 = 2;
    /// A flag: standing on it triggers it.
    pub const LIFT: u16 = 4;
    /// A flag: once it has left where it was baked, it is neither drawn nor solid.
    pub const VANISHES: u16 = 8;
}

/// What happens to a body in a volume.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Trigger {
    /// The entity whose brushes make up the volume; `u32::MAX` for the space around a door, lift or button.
    pub entity: u32,
    /// Its first [`TriggerTarget`].
    pub first_target: u32,
    /// How many targets it has.
    pub target_count: u16,
    /// One of the constants of this type.
    pub effect: u16,
    /// See the effects.
    pub vector: Point,
    /// See the effects.
    pub heading: f32,
}

impl Trigger {
    /// It only sets off its targets.
    pub const PLAIN: u16 = 0;
    /// It puts the feet at `vector`, facing `heading` radians anticlockwise from +X.
    pub const TELEPORT: u16 = 1;
    /// It sets the velocity to `vector`, in Q16 metres a tick.
    pub const PUSH: u16 = 2;
    /// Bodies swim in it.
    pub const LIQUID: u16 = 3;
}

/// A mover that a trigger sets off.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TriggerTarget(pub u16);
