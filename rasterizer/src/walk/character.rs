//! The player as others see it.

use core::f32::consts::FRAC_PI_2;

use postern_core::Point;
use postern_core::glam::{Mat3, Vec3};
use postern_core::model::{Animation, Clip, Model};
use postern_core::sim::{Body, Camera, Controls, sin_cos};

use crate::{Frame, Instance};

/// Radians that it turns by in a tick.
const TURN: f32 = 0.2;
/// Seconds that one clip takes to fade into the next.
const FADE: f32 = 0.15;
/// It is hidden while the eye is within this many steps of the pivot on every axis: 0.45 m.
const TOO_NEAR: u32 = Point::METRE as u32 * 45 / 100;
const SHADOW_RADIUS: f32 = 0.4;

#[derive(Clone, Copy, Default)]
pub struct Character<'a> {
    model: Option<Model<'a>>,
    idle: Option<Clip>,
    walk: Option<Clip>,
    jump: Option<Clip>,
    pub pose: Pose,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pose {
    pub heading: f32,
    animation: Animation,
}

impl<'a> Character<'a> {
    pub fn new(model: Option<Model<'a>>, heading: f32) -> Self {
        let clip = |name| model.and_then(|model| model.clip(name));
        let (idle, walk, jump) = (clip("idle"), clip("walk"), clip("jump"));
        Self {
            model,
            idle,
            walk,
            jump,
            pose: Pose { heading, animation: idle.map(Animation::looped).unwrap_or_default() },
        }
    }

    /// Turns it to where it is going, and plays the clip for what `body` is doing.
    pub fn tick(&mut self, body: &Body, camera: &Camera, controls: &Controls) {
        let Controls { forward, strafe, .. } = *controls;
        let mut goal = camera.heading();
        if strafe != 0.0 {
            // It backs away without turning round, so that it keeps facing where the camera does.
            let aside = strafe / (strafe.abs() + forward.abs()) * FRAC_PI_2;
            goal = Camera::wrapped(if forward < 0.0 { goal + aside } else { goal - aside });
        }
        let gap = Camera::wrapped(goal - self.pose.heading);
        self.pose.heading =
            if gap.abs() <= TURN { goal } else { Camera::wrapped(self.pose.heading + TURN.copysign(gap)) };

        let animation = &mut self.pose.animation;
        if self.jump.is_some() && !body.is_on_ground() && !body.is_swimming() {
            animation.play_once(self.jump, FADE);
            animation.tick();
        } else if self.walk.is_some() && (forward != 0.0 || strafe != 0.0) {
            animation.play(self.walk, FADE);
            animation.tick();
        } else {
            animation.play(self.idle, FADE);
            animation.tick();
            // The first pose of the clip is held, so that the picture of a resting player does not change.
            animation.seek(0.0);
        }
    }

    /// Draws it on `body`, unless `eye` is nearly inside it.
    pub fn draw(&self, frame: &mut Frame<'_, 'a>, body: &Body, pivot: Point, eye: Point) {
        if eye.minus(pivot).iter().all(|part| part.unsigned_abs() < TOO_NEAR) {
            return;
        }
        frame.shadow(body.centre(), SHADOW_RADIUS);
        if let Some(model) = &self.model {
            let (sin, cos) = sin_cos(self.pose.heading);
            let axes = Mat3::from_cols(Vec3::new(-sin, cos, 0.0), Vec3::new(-cos, -sin, 0.0), Vec3::Z);
            frame.model(model, &Instance { axes, ..Instance::at(body.feet()).playing(self.pose.animation) });
        }
    }
}
