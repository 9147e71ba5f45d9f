//! What moves: sweeps, the walking body, the chase camera, doors and lifts.
//!
//! All of it runs on a fixed tick and keeps positions as integers, so the same controls always give the same walk.

mod angle;
mod body;
mod camera;
mod carry;
mod controls;
mod decimal;
mod entity;
mod gait;
mod mover;
mod ray;
mod slide;
mod steps;
mod surroundings;
mod sweep;
mod terrain;
mod validate;

pub use angle::sin_cos;
pub use body::{Arrival, Body};
pub use camera::Camera;
pub use controls::{Controls, Pacer, TICKS_PER_SECOND};
pub use entity::Entity;
pub use gait::{Gait, Stride};
pub use mover::{Movers, PlacedMover};
pub use ray::Hit;
pub(crate) use validate::validate;
