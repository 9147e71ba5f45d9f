//! The trait that a game implements, and that the window and the boards run.

use postern_core::sim::Controls;

use crate::{Band, Frame};

/// A game whose baked files live for `'a`.
pub trait Game<'a> {
    /// Moves the game on by 1/60 s.
    fn tick(&mut self, controls: Controls);

    /// Says what is in the picture. This may be called several times for one picture, and must say the same each time.
    fn draw(&self, frame: &mut Frame<'_, 'a>);

    /// Draws text or a HUD over a finished band, in the coordinates of the whole picture.
    fn overlay(&self, _band: &mut Band) {}

    /// Whether the last tick changed nothing that `draw` or `overlay` shows. Unless [`Stats::animated`](crate::Stats)
    /// was set for the last picture, a host may then leave that picture on the screen.
    fn is_still(&self) -> bool {
        false
    }
}
