//! What moves: sweeps, the walking body, the chase camera, doors and lifts.

use crate::format::Bounds;
use crate::{Baked, Level, OpenError, Point};

/// Simulation steps in a second.
pub const TICKS_PER_SECOND: u32 = 60;

/// What the player asks for during one tick. Each number is from -1 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Controls {
    /// Walk ahead.
    pub forward: f32,
    /// Step to the right.
    pub strafe: f32,
    /// Turn to the right.
    pub turn: f32,
    /// Look up.
    pub pitch: f32,
    /// Bring the camera closer.
    pub zoom: f32,
    /// Radians to turn right and look up by at once, as a mouse gives them; not limited to 1.
    pub look: [f32; 2],
    /// Jump, or rise in free flight.
    pub jump: bool,
    /// The game's own button.
    pub action: bool,
}

/// Where a level's doors and lifts are now.
#[derive(Clone, Default)]
pub struct Movers {}

/// A door or lift, ready to draw.
#[derive(Clone, Copy, Debug)]
pub struct PlacedMover {
    /// The root of its own draw tree.
    pub draw_root: u32,
    /// Holds its faces where they were baked.
    pub bounds: Bounds,
    /// How far it is from there, in Q16 metres.
    pub offset: [i32; 3],
}

impl Movers {
    /// All of them where the file puts them.
    pub fn new(_level: &Level) -> Self {
        Self {}
    }

    /// Each of them.
    pub fn placed(&self, _level: &Level) -> impl Iterator<Item = PlacedMover> {
        core::iter::empty()
    }

    /// Whether this mover is exactly where it was baked, and so fills any portal that names it.
    pub fn is_shut(&self, _level: &Level, _mover: u16) -> bool {
        false
    }
}

/// Where a ray met something solid.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    /// The place.
    pub point: Point,
    /// The unit normal there, in Q14.
    pub normal: [i16; 3],
}

impl Level<'_> {
    /// The first solid thing between two points.
    pub fn cast_ray(&self, _movers: &Movers, _from: Point, _to: Point) -> Option<Hit> {
        None
    }
}

pub(crate) fn validate(_file: Baked) -> Result<(), OpenError> {
    Ok(())
}
