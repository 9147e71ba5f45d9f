//! The game of looking at a model from all sides.

use postern_core::Viewpoint;
use postern_core::glam::Vec3;
use postern_core::model::{Animation, Clip, Model};
use postern_core::sim::{Camera, Controls, TICKS_PER_SECOND, sin_cos};

use crate::{Frame, Game, Instance};

const TICK: f32 = 1.0 / TICKS_PER_SECOND as f32;
/// Seconds that one clip takes to fade into the next.
const FADE: f32 = 0.2;
/// The radius in metres that a model is drawn at, so that a ring and a castle are equally within the renderer's range.
const RADIUS: f32 = 2.0;

/// Frames a model, circles it, and plays its clips. [`Controls::action`] goes on to the next clip.
#[derive(Clone)]
pub struct Orbit<'a> {
    model: Model<'a>,
    /// The sphere around the model at rest.
    centre: Vec3,
    radius: f32,
    place: OrbitPlace,
    animation: Animation,
    aspect: f32,
    fov: f32,
    action_held: bool,
    /// What the picture depended on after the last tick.
    shown: Option<(OrbitPlace, Animation)>,
    still: bool,
}

/// How a model is being looked at, apart from any model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OrbitPlace {
    heading: f32,
    pitch: f32,
    /// The eye's distance, where 1 just frames the model.
    distance: f32,
    clip: usize,
}

impl<'a> Orbit<'a> {
    /// The RGB565 colour behind the model.
    pub const BACKGROUND: u16 = 7 << 11 | 16 << 5 | 10;

    /// Looks at `model` from the front, a little above and to one side, and plays its first clip.
    pub fn new(model: Model<'a>) -> Self {
        let place = OrbitPlace { heading: 2.1, pitch: -0.35, distance: 1.0, clip: 0 };
        let [min, max] = model.bounds();
        let (centre, radius) = (min.midpoint(max), (min.distance(max) / 2.0).max(1e-6));
        let mut orbit = Self {
            model,
            centre,
            radius,
            place,
            animation: Animation::default(),
            aspect: 1.0,
            fov: Viewpoint::FOV,
            action_held: false,
            shown: None,
            still: false,
        };
        orbit.resume(place);
        orbit
    }

    /// Frames the model for a picture whose width is `aspect` times its height.
    pub fn with_aspect(self, aspect: f32) -> Self {
        Self { aspect: if aspect < 1.0 { aspect.max(0.05) } else { 1.0 }, ..self }
    }

    /// Frames the model for a vertical field of view of `radians`.
    pub fn with_fov(self, radians: f32) -> Self {
        Self { fov: if radians > 0.02 { radians.min(2.6) } else { 0.02 }, ..self }
    }

    /// The model.
    pub fn model(&self) -> &Model<'a> {
        &self.model
    }

    /// What it is playing.
    pub fn animation(&self) -> &Animation {
        &self.animation
    }

    /// Fades to one of the model's clips, or to its rest pose.
    pub fn play(&mut self, clip: Option<Clip>) {
        self.place.clip = clip.map_or(self.model.clips().count(), |clip| clip.index());
        self.animation.play(clip, FADE);
    }

    /// Poses the model at once.
    pub fn set_animation(&mut self, animation: Animation) {
        self.play(animation.clip());
        (self.animation, self.still) = (animation, false);
    }

    /// The view and the clip, for [`Self::resume`].
    pub fn place(&self) -> OrbitPlace {
        self.place
    }

    /// Goes on from a place with an earlier bake of the model.
    pub fn resume(&mut self, place: OrbitPlace) {
        self.animation = self.model.clip_at(place.clip).map(Animation::looped).unwrap_or_default();
        (self.place, self.still) = (place, false);
    }

    /// Where the picture is taken from.
    pub fn viewpoint(&self) -> Viewpoint {
        let ((north, east), (up, across)) = (sin_cos(self.place.heading), sin_cos(self.place.pitch));
        let forward = Vec3::new(east * across, north * across, up);
        // From this far, the sphere around the model touches the nearer edges of the picture.
        let slope = libm::tanf(self.fov / 2.0) * self.aspect;
        let framing = self.radius * self.scale() * libm::sqrtf(1.0 + slope * slope) / slope;
        let eye = self.centre * self.scale() - forward * (framing * self.place.distance);
        Viewpoint { eye: eye.into(), forward, fov: self.fov, cell: None }
    }

    /// Models of an everyday size are drawn as they are, so that depths are true.
    fn scale(&self) -> f32 {
        if (0.05..=50.0).contains(&self.radius) { 1.0 } else { RADIUS / self.radius }
    }
}

impl<'a> Game<'a> for Orbit<'a> {
    fn tick(&mut self, controls: Controls) {
        let Controls { forward, strafe, turn, pitch, zoom, look, action, .. } = controls.clamped();
        let place = &mut self.place;
        place.heading = Camera::wrapped(place.heading + (strafe - turn) * (Camera::TURN_RATE * TICK) - look[0]);
        place.pitch = (place.pitch + pitch * (Camera::PITCH_RATE * TICK) + look[1]).clamp(-1.5, 1.5);
        place.distance = (place.distance * (1.0 - (zoom + forward / 2.0) * 2.0 * TICK)).clamp(0.1, 8.0);
        if action && !self.action_held {
            self.play(self.model.clip_at(self.place.clip + 1).or(self.model.clip_at(0)));
        }
        self.action_held = action;
        self.animation.tick();
        self.still = self.shown.replace((self.place, self.animation)) == self.shown;
    }

    fn draw(&self, frame: &mut Frame<'_, 'a>) {
        frame.look(self.viewpoint());
        frame.set_background(Self::BACKGROUND);
        frame.model(&self.model, &Instance::at(Vec3::ZERO).scaled(self.scale()).playing(self.animation));
    }

    fn is_still(&self) -> bool {
        self.still
    }
}
