//! The tour: it works the controls as a player would, from one `path_corner` of the map to the next.

use postern::format::MAP_UNITS_PER_METRE;
use postern::glam::Vec2;
use postern::walk::Walk;
use postern::{Controls, Entity, Level, Point, TICKS_PER_SECOND};

/// The `targetname` of the corner that a lap heads for first, and that the last one targets.
const FIRST_CORNER: &str = "tour1";
/// How near a corner counts as there, in metres.
const ARRIVAL: f32 = 0.4;
/// The share of the way to the wanted turn rate that each tick goes, so that the view swings without jerks.
const TURN_EASING: f32 = 0.12;
/// The turn control for each radian that the view is off by.
const TURN_GAIN: f32 = 1.3;
/// The same for the pitch control.
const PITCH_GAIN: f32 = 1.5;
/// The zoom control for each metre that the boom is too long.
const ZOOM_GAIN: f32 = 0.3;

/// The way to one corner.
#[derive(Clone, Copy)]
struct Leg<'a> {
    corner: Entity<'a>,
    /// The share of the walking speed.
    pace: f32,
    /// The direction to look in, if not along the way.
    gaze: Option<Vec2>,
    /// How far up to look, in radians.
    pitch: f32,
    /// The length of the camera's boom, in metres.
    boom: f32,
    /// The ticks left to stand at the corner.
    wait: u32,
    has_arrived: bool,
}

impl<'a> Leg<'a> {
    /// A corner without `speed`, `pitch` or `distance` keeps those of the leg `before`.
    fn to(corner: Entity<'a>, before: Option<&Self>, walk: &Walk) -> Self {
        let metres = |key| corner.number(key).map(|units| units / MAP_UNITS_PER_METRE as f32);
        let unchanged = (1.0, walk.camera.pitch(), walk.camera.length());
        let (pace, pitch, boom) = before.map_or(unchanged, |leg| (leg.pace, leg.pitch, leg.boom));
        Self {
            corner,
            pace: metres("speed").map_or(pace, |speed| speed / walk.body.gait.speed),
            gaze: corner.get("angle").map(|_| Vec2::from_angle(corner.heading())),
            pitch: corner.number("pitch").map_or(pitch, |down| -down.to_radians()),
            boom: metres("distance").unwrap_or(boom),
            wait: (corner.number("wait").unwrap_or_default() * TICKS_PER_SECOND as f32) as u32,
            has_arrived: false,
        }
    }

    fn next(&self, level: &Level<'a>) -> Option<Entity<'a>> {
        level.entity(self.corner.get("target").filter(|&name| name != FIRST_CORNER)?)
    }
}

/// How far a lap has got.
#[derive(Clone)]
pub(crate) struct Tour<'a> {
    /// `None` once the last corner is behind.
    leg: Option<Leg<'a>>,
    ticks: u32,
    turn: f32,
}

impl<'a> Tour<'a> {
    /// The player stands at the last corner until the lap is this old, so that all laps are equally long.
    pub const TICKS: u32 = 60 * TICKS_PER_SECOND;

    /// Puts the player at the start, and begins a lap.
    pub fn from_start(walk: &mut Walk<'a>) -> Self {
        let info = walk.level().info();
        let tour = Self::lap(walk);
        if let Some(leg) = &tour.leg {
            walk.camera.set_pitch(leg.pitch);
            walk.camera.set_length(leg.boom);
        }
        walk.put(info.start, info.start_heading);
        tour
    }

    fn lap(walk: &Walk<'a>) -> Self {
        Self { leg: walk.level().entity(FIRST_CORNER).map(|corner| Leg::to(corner, None, walk)), ticks: 0, turn: 0.0 }
    }

    /// The controls for the next tick of `walk`.
    pub fn steer(&mut self, walk: &mut Walk<'a>) -> Controls {
        if self.ticks == Self::TICKS {
            // A lap that something held up starts afresh.
            *self = if self.leg.is_none() { Self::lap(walk) } else { Self::from_start(walk) };
        }
        self.ticks += 1;
        let Some(leg) = &mut self.leg else { return Controls::default() };

        let ahead = walk.camera.ahead().truncate();
        let (way, distance) = Point(leg.corner.origin().minus(walk.feet())).metres().truncate().normalize_and_length();
        leg.has_arrived |= distance < ARRIVAL;
        let stride = if leg.has_arrived && leg.wait > 0 { Vec2::ZERO } else { way * leg.pace };
        let gaze = leg.gaze.unwrap_or(if leg.has_arrived { ahead } else { way });
        let to_the_right = gaze.perp_dot(ahead);
        let off_by = if gaze.dot(ahead) > 0.0 { to_the_right } else { 1f32.copysign(to_the_right) };
        self.turn += (off_by * TURN_GAIN - self.turn) * TURN_EASING;
        let controls = Controls {
            forward: stride.dot(ahead),
            strafe: stride.perp_dot(ahead),
            turn: self.turn,
            pitch: (leg.pitch - walk.camera.pitch()) * PITCH_GAIN,
            zoom: (walk.camera.length() - leg.boom) * ZOOM_GAIN,
            ..Controls::default()
        };

        if leg.has_arrived {
            leg.wait = leg.wait.saturating_sub(1);
            if leg.wait == 0 {
                self.leg = leg.next(walk.level()).map(|corner| Leg::to(corner, Some(leg), walk));
            }
        }
        controls
    }
}
