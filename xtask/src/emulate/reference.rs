//! What the desktop draws after the same ticks and buttons.

use anyhow::{Context, Result};
use postern::walk::Walk;
use postern::{Baked, Game, Renderer, Settings};
use postern_demo::Cottage;
use postern_flash::Board;

use super::script::Script;
use crate::firmware::Level;

pub struct Reference<G> {
    pub game: G,
    board: &'static Board,
    script: Script,
    ticks: u32,
    renderer: Box<Renderer>,
}

pub fn demo() -> Result<Cottage<'static>> {
    Cottage::new(Baked::open(postern_demo::FILE)?).context("the demo has no level")
}

/// The game that `firmware/demo` makes of a level.
pub fn walk(level: &Level, board: &Board) -> Result<Walk<'static>> {
    let walk = Walk::new(level.file.level().context("the file has no level")?);
    if !level.borrows_character(board) {
        return Ok(walk);
    }
    Ok(walk.with_character(Baked::open(postern_demo::CHARACTER)?.model_at(0).context("the demo has no character")?))
}

impl<G: Game<'static>> Reference<G> {
    pub fn new(game: G, board: &'static Board, script: Script) -> Self {
        Self { game, board, script, ticks: 0, renderer: Box::default() }
    }

    /// The picture once the game has had `ticks` ticks in all.
    pub fn picture(&mut self, ticks: u32, readout: Option<u8>) -> Vec<u16> {
        while self.ticks < ticks {
            self.game.tick(postern_board::buttons::controls(&self.board.buttons, self.script.held(self.ticks)));
            self.ticks += 1;
        }
        let (game, [width, height], mut pixels) = (&self.game, self.board.panel.size, Vec::new());
        let draw = |frame: &mut postern::Frame<'_, 'static>| game.draw(frame);
        self.renderer.render(&Settings::new(width, height), draw, |band| {
            game.overlay(band);
            readout.into_iter().for_each(|rate| postern_board::text::readout(band, rate));
            pixels.extend_from_slice(band.pixels());
        });
        pixels
    }
}
