//! Postern draws walkable, textured, lit 3D worlds on a microcontroller, with no heap and no frame buffer.
#![no_std]

mod band;
mod build;
mod display;
mod draw;
mod frame;
mod game;
mod hint;
mod list;
mod objects;
mod plan;
mod probe;
mod record;
mod renderer;
mod scan;
mod screen;
mod settings;
mod stage;
mod stencil;
pub mod walk;

pub use band::{Band, rgb565, rgb888};
pub use frame::Frame;
pub use game::Game;
pub use list::{FrameList, Stats};
pub use objects::{DrawState, Instance, MovingLight};
pub use postern_core::cell::CellId;
pub use postern_core::glam::{self, Affine3A, Quat, Vec3};
pub use postern_core::model::*;
pub use postern_core::sim::*;
pub use postern_core::{Baked, Level, OpenError, Point, Viewpoint, format, include_baked};
pub use probe::{Sample, Subject};
pub use renderer::Renderer;
pub use settings::{Settings, Shading};
pub use stencil::{Stencil, StencilTest};
