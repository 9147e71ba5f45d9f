//! What a game says about the things that it draws.

use postern_core::Point;
use postern_core::glam::{Mat3, Vec3};
use postern_core::model::Animation;

use crate::Stencil;

/// One placing of a model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// Where the model's origin is.
    pub position: Point,
    /// The model's axes in the world: its turn and scale. A sprite takes only the scale.
    pub axes: Mat3,
    /// Its pose.
    pub animation: Animation,
    /// Its brightness, where 1 leaves its colours as they are. By default, that of the level where it stands.
    pub light: Option<f32>,
    /// Which buffers it tests and writes.
    pub state: DrawState,
}

impl Instance {
    /// A model at rest at `position`, as it was made.
    pub fn at(position: impl Into<Point>) -> Self {
        Self {
            position: position.into(),
            axes: Mat3::IDENTITY,
            animation: Animation::default(),
            light: None,
            state: DrawState::default(),
        }
    }

    /// Turns the model's front, its -Y side, to `heading` radians anticlockwise from +X.
    pub fn facing(self, heading: f32) -> Self {
        let (sin, cos) = libm::sincosf(heading);
        let turn = Mat3::from_cols(Vec3::new(-sin, cos, 0.0), Vec3::new(-cos, -sin, 0.0), Vec3::Z);
        Self { axes: turn * self.axes, ..self }
    }

    /// Makes it `factor` times as large.
    pub fn scaled(self, factor: f32) -> Self {
        Self { axes: self.axes * factor, ..self }
    }

    /// Poses it.
    pub fn playing(self, animation: Animation) -> Self {
        Self { animation, ..self }
    }
}

/// Which buffers a model tests and writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DrawState {
    /// Whether nearer things hide it.
    pub depth_test: bool,
    /// Whether it hides farther things that are drawn later.
    pub depth_write: bool,
    /// Whether it shows.
    pub colour_write: bool,
    /// How it uses the stencil, in bands that have one.
    pub stencil: Stencil,
}

impl Default for DrawState {
    fn default() -> Self {
        Self { depth_test: true, depth_write: true, colour_write: true, stencil: Stencil::default() }
    }
}

/// A light that is not baked, such as a torch. It casts no shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MovingLight {
    /// Where it is.
    pub position: Point,
    /// How far it reaches, in metres, up to 30.
    pub radius: f32,
    /// What it adds at its centre, where 1 is full light.
    pub brightness: f32,
}
