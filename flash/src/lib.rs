//! The boards that Postern runs on, and the way from a game's crate to a UF2 for one of them.
//!
//! ```no_run
//! let board = postern_flash::find_board("pico2-display-pack")?;
//! let image = postern_flash::Build::new(board, "my-game").run()?;
//! println!("{image}");
//! image.copy_to_board()?;
//! # anyhow::Ok(())
//! ```
#![cfg_attr(not(feature = "build"), no_std)]

mod board;
#[cfg(feature = "build")]
mod build;
#[cfg(feature = "build")]
mod drive;
#[cfg(feature = "build")]
mod image;
#[cfg(feature = "build")]
pub mod uf2;

pub use board::{BOARDS, Board, Buttons, Chip, Pad, Panel, Rotation};
#[cfg(feature = "build")]
pub use {
    build::{Build, add_target, find_board},
    image::Image,
};
