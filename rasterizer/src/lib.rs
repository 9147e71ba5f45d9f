//! Postern draws walkable, textured, lit 3D worlds on a microcontroller, with no heap and no frame buffer.
//!
//! Open a [`Baked`] file, describe each picture to a [`Frame`], and take it from a [`Renderer`] one [`Band`] at a time.
//! A [`Game`] runs unchanged in a window and on a board, and [`walk::Walk`] is one that walks a level.
//!
//! ```
//! use postern::{Baked, Controls, Game, OpenError, Renderer, Settings, walk::Walk};
//!
//! fn step(bytes: &[u8], mut send: impl FnMut(&[u16])) -> Result<(), OpenError> {
//!     if let Some(level) = Baked::open(bytes)?.level() {
//!         let mut game = Walk::new(level);
//!         game.tick(Controls { forward: 1.0, ..Controls::default() });
//!         Renderer::new().render(&Settings::new(320, 240), |frame| game.draw(frame), |band| send(band.pixels()));
//!     }
//!     Ok(())
//! }
//! ```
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
pub use plan::{Plan, Usage};
pub use postern_core::cell::CellId;
pub use postern_core::glam::{self, Affine3A, Quat, Vec3};
pub use postern_core::model::*;
pub use postern_core::sim::*;
pub use postern_core::{Baked, Level, OpenError, Point, Viewpoint, format, include_baked};
pub use probe::{Sample, Subject};
pub use renderer::Renderer;
pub use settings::{Settings, Shading};
pub use stencil::{Stencil, StencilTest};
