//! The half of Postern that knows no pixels: baked worlds, cells, collision, the camera and visibility.
//!
//! Programs depend on `postern`, which re-exports what they need from here. Nothing in this crate allocates.
#![no_std]

#[cfg(target_endian = "big")]
compile_error!("baked files are little-endian and are read in place");

mod baked;
pub mod cell;
pub mod clip;
pub mod fixed;
pub mod flood;
pub mod format;
pub mod frustum;
mod level;
mod light;
pub mod model;
pub mod order;
pub mod sim;
mod space;
pub mod texture;

pub use baked::{Baked, OpenError};
pub use glam;
pub use level::Level;
pub use space::{Point, Viewpoint};
