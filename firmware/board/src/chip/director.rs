//! The game itself, with its buttons and the frame rate's readout.

use postern::{Game, TICKS_PER_SECOND};

use super::config::BOARD;
use super::link::Label;
use super::{clock, pins};
use crate::buttons;

pub struct Director<'g, G> {
    pub game: &'g mut G,
    pub label: Label,
    was_toggling: bool,
    /// When the current second began, the pictures begun in it, and those in the second before.
    second: u32,
    pictures: u8,
    rate: u8,
}

impl<'g, G: Game<'static>> Director<'g, G> {
    pub fn new(game: &'g mut G) -> Self {
        Self { game, label: Label::default(), was_toggling: false, second: clock::now(), pictures: 0, rate: 0 }
    }

    /// Runs some ticks, and returns whether they call for a new picture. `is_animated` says that the view does anyway.
    #[inline(never)]
    pub fn advance(&mut self, ticks: u32, is_animated: bool) -> bool {
        let (mut changed, mut shows_rate) = (is_animated || self.label.ticks == 0, self.label.readout.is_some());
        for _ in 0..ticks {
            let held = pins::held();
            let is_toggling = buttons::toggles_readout(&BOARD.buttons, held);
            shows_rate ^= is_toggling && !self.was_toggling;
            self.was_toggling = is_toggling;
            self.game.tick(buttons::controls(&BOARD.buttons, held));
            changed |= !self.game.is_still();
        }
        let elapsed = clock::now().wrapping_sub(self.second);
        if elapsed >= TICKS_PER_SECOND {
            self.rate = ((u32::from(self.pictures) * TICKS_PER_SECOND + elapsed / 2) / elapsed) as u8;
            (self.second, self.pictures) = (self.second.wrapping_add(elapsed), 0);
        }
        let readout = shows_rate.then_some(self.rate);
        changed |= readout != self.label.readout;
        self.label = Label { ticks: self.label.ticks.wrapping_add(ticks), readout };
        self.pictures += u8::from(changed);
        changed
    }
}
