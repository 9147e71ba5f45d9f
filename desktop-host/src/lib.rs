//! Runs a Postern game in a desktop window, with the same pixels that a board shows.

mod picture;
mod save;

pub use picture::{Picture, Probe};
pub use save::save;
