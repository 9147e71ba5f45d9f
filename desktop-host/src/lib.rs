//! Runs a Postern game in a desktop window, with the same pixels that a board shows.
//!
//! [`run`] is all that most games need. [`Window`] leaves the loop to the caller, and [`Picture`] draws a frame with
//! no window at all. Depend on this crate with `default-features = false` to leave out the `postern` command.
//!
//! ```no_run
//! use postern::{Controls, Frame, Game, Settings};
//!
//! struct Blue;
//!
//! impl Game<'_> for Blue {
//!     fn tick(&mut self, _controls: Controls) {}
//!
//!     fn draw(&self, frame: &mut Frame) {
//!         frame.set_background(postern::rgb565([40, 80, 160]));
//!     }
//! }
//!
//! postern_desktop::run("Blue", Settings::new(320, 240), Blue)?;
//! # Ok::<(), postern_desktop::Error>(())
//! ```

mod canvas;
mod input;
mod inspect;
mod picture;
mod save;
mod window;

pub use anyhow::{Error, Result};
pub use inspect::cell_name;
pub use minifb::Key;
pub use picture::{Picture, Probe};
pub use save::save;
pub use window::{NoDisplay, Window, run};
