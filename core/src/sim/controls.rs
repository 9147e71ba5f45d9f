//! The fixed tick, and what the player asks for during one.

use core::time::Duration;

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
    /// Jump, or rise in water and in free flight.
    pub jump: bool,
    /// Go twice as fast.
    pub run: bool,
    /// The game's own button.
    pub action: bool,
}

impl Controls {
    /// The same controls with each number held in its range, and 0 for NaN.
    pub fn clamped(self) -> Self {
        let [forward, strafe, turn, pitch, zoom] =
            [self.forward, self.strafe, self.turn, self.pitch, self.zoom].map(|control| within(control, 1.0));
        Self { forward, strafe, turn, pitch, zoom, look: self.look.map(|radians| within(radians, 1024.0)), ..self }
    }
}

/// Holds `value` within a positive `limit` of 0; NaN becomes 0. It compares bits, which needs no floating-point unit.
pub(super) fn within(value: f32, limit: f32) -> f32 {
    match value.abs().to_bits() {
        size if size <= limit.to_bits() => value,
        size if size <= f32::INFINITY.to_bits() => limit.copysign(value),
        _ => 0.0,
    }
}

/// A tick, in the billionths that a [`Pacer`] counts.
const TICK: u64 = 1_000_000_000;

/// Turns the time between frames into ticks, carrying over what is left.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pacer {
    /// Billionths of a tick.
    owed: u32,
}

impl Pacer {
    /// A longer frame than this counts as this long.
    pub const LONGEST_FRAME: Duration = Duration::from_secs(10);

    /// How many ticks to run for a frame that came `elapsed` after the last.
    pub fn ticks_due(&mut self, elapsed: Duration) -> u32 {
        let nanoseconds = elapsed.min(Self::LONGEST_FRAME).as_nanos() as u64;
        let owed = u64::from(self.owed) + nanoseconds * u64::from(TICKS_PER_SECOND);
        self.owed = (owed % TICK) as u32;
        (owed / TICK) as u32
    }

    /// How long after the last frame the next tick is due.
    pub fn until_tick(&self) -> Duration {
        Duration::from_nanos((TICK - u64::from(self.owed)).div_ceil(TICKS_PER_SECOND.into()))
    }
}
