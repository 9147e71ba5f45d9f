//! The cottage: Postern's demo game, for the window and the boards alike.
#![no_std]

use postern::{Baked, Controls, Frame, Game, Level, Movers};

/// The hamlet, baked.
pub static FILE: &[u8] = &[];
/// A baked file that holds only the model `player`.
pub static CHARACTER: &[u8] = &[];
/// The GLB file that [`CHARACTER`] is baked from.
pub const CHARACTER_SOURCE: &[u8] = include_bytes!("../assets/models/player.glb");

/// The demo.
#[derive(Clone)]
pub struct Cottage<'a> {
    level: Level<'a>,
    touring: bool,
}

impl<'a> Cottage<'a> {
    /// How many ticks one lap of the tour takes.
    pub const TOUR_TICKS: u32 = 3600;

    /// The demo in `file`, which is [`FILE`] opened. `None` if the file has no level.
    pub fn new(file: Baked<'a>) -> Option<Self> {
        Some(Self { level: file.level()?, touring: true })
    }

    /// The same, but the tour never plays.
    pub fn without_tour(self) -> Self {
        Self { touring: false, ..self }
    }

    /// Whether the tour is steering.
    pub fn is_touring(&self) -> bool {
        self.touring
    }
}

impl<'a> Game<'a> for Cottage<'a> {
    fn tick(&mut self, _controls: Controls) {}

    fn draw(&self, frame: &mut Frame<'_, 'a>) {
        frame.level(&self.level, &Movers::new(&self.level));
    }
}
