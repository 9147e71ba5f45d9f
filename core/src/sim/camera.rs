//! The chase camera.
//!
//! The eye wants to be at the end of a boom behind the pivot. Its position and direction each close a share of the
//! gap every tick, and snap onto the target once near, so that they come to an exact stop. What is drawn is that
//! damped eye pulled in along the boom by a sphere sweep, the firewall, whose result never feeds the damping.

use core::array::from_fn;
use core::f32::consts::{PI, TAU};

use glam::Vec3;

use super::angle::sin_cos;
use super::body::Body;
use super::controls::{Controls, TICKS_PER_SECOND, within};
use super::mover::Movers;
use super::slide::Slider;
use super::steps::{Steps, UNIT, WHOLE, approach, extent, part, portion, steps};
use super::surroundings::Surroundings;
use super::sweep::{SKIN, Shape, Sweep};
use crate::cell::CellId;
use crate::fixed::{fraction, mul_wide, project};
use crate::format::Solid;
use crate::{Level, Point, Viewpoint};

const TICK: f32 = 1.0 / TICKS_PER_SECOND as f32;
/// How far the pivot is above the feet.
const PIVOT_HEIGHT: i32 = steps(1.5);
/// How far the boom is pitched down by default, in radians.
const DIP: f32 = 0.291;
const MAX_PITCH: f32 = 1.4;
const MAX_LENGTH: i32 = steps(8.0);
/// How near its target the damped eye snaps onto it: 0.4 mm.
const SNAP_DISTANCE: i32 = steps(0.0004);
/// The same for its direction, in radians.
const SNAP_ANGLE: f32 = 0.0002;
/// The same for the permitted share of the boom.
const SNAP_SHARE: i32 = WHOLE / 1024;
/// The damping fades as the boom gets shorter than this, so that first person answers at once.
const SHORT_BOOM: i32 = steps(1.0);
/// An eye this far from where it wants to be jumps there.
const CUT_DISTANCE: u32 = steps(32.0) as u32;

/// Follows a [`Body`], and stays out of walls.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// How tightly it follows. Each tick closes a sixth of this share of the gap; the default is 0.45.
    pub stiffness: f32,
    /// Whether it tilts with the slope that the body is walking on.
    pub follows_slope: bool,
    /// The vertical field of view, in radians.
    pub fov: f32,
    heading: f32,
    pitch: f32,
    length: i32,
    first_person: bool,
    /// The sine and cosine of the heading and the pitch, which are slow to work out.
    turns: [Turn; 2],
    damped: Damped,
    /// The Q30 share of the boom that the firewall permits.
    permitted: i32,
    pivot: Point,
    eye: Point,
    cell: Option<CellId>,
    at_rest: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Damped {
    eye: Point,
    heading: f32,
    pitch: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Turn {
    radians: f32,
    sin: f32,
    cos: f32,
}

impl Turn {
    const ZERO: Self = Self { radians: 0.0, sin: 0.0, cos: 1.0 };

    fn set(&mut self, radians: f32) {
        if radians.to_bits() != self.radians.to_bits() {
            let (sin, cos) = sin_cos(radians);
            *self = Self { radians, sin, cos };
        }
    }
}

impl Camera {
    /// Radians a second that full [`Controls::turn`] turns by.
    pub const TURN_RATE: f32 = 2.4;
    /// Radians a second that full [`Controls::pitch`] tilts by.
    pub const PITCH_RATE: f32 = 1.5;
    /// Metres a second that full [`Controls::zoom`] shortens the boom by.
    pub const ZOOM_RATE: f32 = 6.0;
    pub(super) const SPHERE: Shape = Shape { half: [0; 3], radius: steps(0.3), skin: SKIN, stopped_by: Solid::WALL };

    /// A camera at rest behind `body`, facing `heading` radians anticlockwise from +X.
    pub fn new(level: &Level, movers: &Movers, body: &Body, heading: f32) -> Self {
        let mut camera = Self {
            stiffness: 0.45,
            follows_slope: false,
            fov: Viewpoint::FOV,
            heading: 0.0,
            pitch: -DIP,
            length: steps(2.61),
            first_person: false,
            turns: [Turn::ZERO; 2],
            damped: Damped::default(),
            permitted: WHOLE,
            pivot: Point::default(),
            eye: Point::default(),
            cell: None,
            at_rest: true,
        };
        camera.set_heading(heading);
        camera.cut(level, movers, body);
        camera
    }

    /// Turns, tilts and zooms by one tick of `controls`.
    pub fn steer(&mut self, controls: &Controls) {
        let Controls { turn, pitch, zoom, look, .. } = controls.clamped();
        self.set_heading(self.heading - turn * (Self::TURN_RATE * TICK) - look[0]);
        self.set_pitch(self.pitch + pitch * (Self::PITCH_RATE * TICK) + look[1]);
        if !self.first_person {
            self.length = (self.length - steps(zoom * (Self::ZOOM_RATE * TICK))).clamp(0, MAX_LENGTH);
        }
    }

    /// Follows `body` for one tick.
    pub fn tick(&mut self, level: &Level, movers: &Movers, body: &Body) {
        let (before, target) = ((self.damped, self.permitted, self.eye, self.cell), self.target(body));
        if extent(target.eye.minus(self.damped.eye)) > CUT_DISTANCE {
            self.cut(level, movers, body);
        } else {
            self.damp(target);
            self.firewall(level, movers, body);
        }
        self.at_rest = before == (self.damped, self.permitted, self.eye, self.cell);
    }

    /// Jumps to where it would come to rest, as after a teleport.
    pub fn cut(&mut self, level: &Level, movers: &Movers, body: &Body) {
        (self.damped, self.permitted, self.at_rest) = (self.target(body), WHOLE, false);
        self.firewall(level, movers, body);
    }

    /// Whether the last tick changed nothing. Until something else moves, no later one will.
    pub fn is_at_rest(&self) -> bool {
        self.at_rest
    }

    /// What to draw from.
    pub fn viewpoint(&self) -> Viewpoint {
        let mut turns = self.turns;
        turns[0].set(self.damped.heading);
        turns[1].set(self.damped.pitch);
        Viewpoint { eye: self.eye, forward: forward(&turns), fov: self.fov, cell: self.cell }
    }

    /// Where the eye is.
    pub fn eye(&self) -> Point {
        self.eye
    }

    /// The inner end of the boom.
    pub fn pivot(&self) -> Point {
        self.pivot
    }

    /// The cell that the eye is in.
    pub fn cell(&self) -> Option<CellId> {
        self.cell
    }

    /// The way that it is steered, in radians anticlockwise from +X, from -π to π.
    pub fn heading(&self) -> f32 {
        self.heading
    }

    /// Steers it to a heading, which it then swings round to.
    pub fn set_heading(&mut self, radians: f32) {
        self.heading = Self::wrapped(radians);
        self.turns[0].set(self.heading);
    }

    /// The level unit vector along [`Self::heading`].
    pub fn ahead(&self) -> Vec3 {
        Vec3::new(self.turns[0].cos, self.turns[0].sin, 0.0)
    }

    /// How far up it is steered to look, in radians.
    pub fn pitch(&self) -> f32 {
        self.pitch
    }

    /// How far it is steered above its default pitch, in radians.
    pub fn tilt(&self) -> f32 {
        if self.first_person { self.pitch } else { self.pitch + DIP }
    }

    /// Steers it to a pitch, held within ±1.4.
    pub fn set_pitch(&mut self, radians: f32) {
        self.pitch = within(radians, MAX_PITCH);
    }

    /// The length of the boom in third person, in metres.
    pub fn length(&self) -> f32 {
        self.length as f32 / Point::METRE as f32
    }

    /// Sets the length of the boom, held between 0 and 8 m.
    pub fn set_length(&mut self, metres: f32) {
        self.length = steps(metres).clamp(0, MAX_LENGTH);
    }

    /// Whether the boom is held at length zero.
    pub fn is_first_person(&self) -> bool {
        self.first_person
    }

    /// Holds the boom at length zero and levels the view, or undoes that.
    pub fn set_first_person(&mut self, first_person: bool) {
        if first_person != self.first_person {
            self.set_pitch(self.pitch + if first_person { DIP } else { -DIP });
            self.first_person = first_person;
        }
    }

    /// The same angle between -π and π; 0 for NaN.
    pub fn wrapped(radians: f32) -> f32 {
        if within(radians, PI).to_bits() == radians.to_bits() {
            return radians;
        }
        within(libm::remainderf(radians, TAU), PI)
    }

    fn boom(&self) -> i32 {
        if self.first_person { 0 } else { self.length }
    }

    /// Where the damping ends.
    fn target(&mut self, body: &Body) -> Damped {
        let mut pitch = self.pitch;
        if let Some(normal) = body.slope().filter(|_| self.follows_slope && body.velocity != [0; 3]) {
            let climb = -project(normal, (self.ahead() * f32::from(UNIT)).as_ivec3().to_array());
            pitch = within(pitch + climb as f32 / f32::from(UNIT), MAX_PITCH);
        }
        self.turns[1].set(pitch);
        let back = (forward(&self.turns) * -self.boom() as f32).as_ivec3().to_array();
        Damped { eye: body.feet().plus([0, 0, PIVOT_HEIGHT]).plus(back), heading: self.heading, pitch }
    }

    fn damp(&mut self, target: Damped) {
        let loose = ((self.stiffness * (WHOLE as f32 / 6.0)) as i32).clamp(WHOLE / 1024, WHOLE);
        let share = match self.boom() {
            SHORT_BOOM.. => loose,
            boom => WHOLE - part(WHOLE - loose, fraction(boom as u32, SHORT_BOOM as u32)),
        };
        // Even in first person, stairs are smoothed.
        let shares = [share, share, share.min(loose.max(WHOLE / 3))];
        let (now, turning) = (self.damped, share as f32 * (1.0 / WHOLE as f32));
        let next = Damped {
            eye: Point(from_fn(|axis| approach(now.eye.0[axis], target.eye.0[axis], shares[axis]))),
            heading: Self::wrapped(now.heading + Self::wrapped(target.heading - now.heading) * turning),
            pitch: now.pitch + (target.pitch - now.pitch) * turning,
        };
        let has_arrived = is_within(target.eye.minus(next.eye), SNAP_DISTANCE)
            && Self::wrapped(target.heading - next.heading).abs() <= SNAP_ANGLE
            && (target.pitch - next.pitch).abs() <= SNAP_ANGLE;
        self.damped = if has_arrived { target } else { next };
    }

    fn firewall(&mut self, level: &Level, movers: &Movers, body: &Body) {
        let (around, centre) = (Surroundings::new(level, movers), body.centre());
        let neck = body.feet().plus([0, 0, PIVOT_HEIGHT]).minus(centre);
        (self.pivot, _) = Slider { around: &around, shape: &Self::SPHERE }.go(centre, neck);

        let boom = Sweep { shape: &Self::SPHERE, from: self.pivot, travel: self.damped.eye.minus(self.pivot) };
        let clear = around.sweep(&boom).map_or(WHOLE, |contact| contact.share);
        let gap = clear - self.permitted;
        self.permitted = if gap <= SNAP_SHARE { clear } else { self.permitted + (gap / 8).min(WHOLE / 24) };
        self.eye = self.pivot.plus(portion(boom.travel, self.permitted));

        self.cell = level.cell_after(body.cell(), self.pivot, self.eye);
    }
}

fn forward([heading, pitch]: &[Turn; 2]) -> Vec3 {
    Vec3::new(heading.cos * pitch.cos, heading.sin * pitch.cos, pitch.sin)
}

fn is_within(gap: Steps, distance: i32) -> bool {
    gap.iter().map(|&part| mul_wide(part, part)).sum::<i64>() <= mul_wide(distance, distance)
}
