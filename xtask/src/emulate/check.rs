//! What must hold of the demo's UF2 on every board.

use anyhow::{Context, Result, ensure};
use postern::{Band, Game, OpenError, Settings};
use postern_flash::Image;
use serde_json::Value;

use super::machine::Machine;
use super::script::Script;
use super::session::{PATIENCE, Session, flashed};
use super::{hot, reference};

pub fn run(image: &Image) -> Result<Value> {
    hot::check(image)?;
    let report = plays(image)?;
    shows_damage(image)?;
    Ok(report)
}

/// The tour starts, a button takes over and moves the player, and the readout comes on, all pixel for pixel.
fn plays(image: &Image) -> Result<Value> {
    let script = Script::parse(&["up:20-60", "right:50-60", "a+b+x+y:60-62"], &image.board.buttons)?;
    let mut session = Session::new(image, reference::demo()?, script)?;
    ensure!(run_until(&mut session, 1)?.reference.game.is_touring(), "the tour does not play from power-on");
    let before = run_until(&mut session, 21)?.reference.game.walk().feet().metres();
    let game = &run_until(&mut session, 61)?.reference.game;
    ensure!(
        !game.is_touring() && game.walk().feet().metres().distance(before) > 1.0,
        "a press does not move the player"
    );
    ensure!(session.last.as_ref().is_some_and(|picture| picture.readout.is_some()), "the readout does not come on");
    ensure!(session.wrong_pixels == 0, "{} pixels differ from the desktop's", session.wrong_pixels);

    let (chip, stacks) = (image.board.chip, session.machine.stack_depths());
    let (free, code) = (chip.ram() - session.ram(), image.flash - postern_demo::FILE.len() as u32);
    ensure!(free >= chip.ram_for_game(), "only {free} bytes of RAM are free");
    ensure!(stacks[1] < chip.stack(), "core 1's stack overflows, with {} bytes", stacks[1]);
    ensure!(code <= image.board.flash - image.board.flash_for_level(), "the code takes {code} bytes of flash");
    Ok(session.report())
}

fn run_until<'s, 'a, G: Game<'static>>(session: &'s mut Session<'a, G>, ticks: u32) -> Result<&'s Session<'a, G>> {
    while session.last.as_ref().is_none_or(|picture| picture.ticks < ticks) {
        ensure!(session.step()?, "the pictures stop before tick {ticks}");
    }
    Ok(session)
}

/// One wrong bit in the level puts a message on the panel.
fn shows_damage(image: &Image) -> Result<()> {
    let (mut flash, file) = (flashed(image)?, postern_demo::FILE);
    let start = flash.windows(64).position(|bytes| bytes == &file[..64]).context("the level is not in flash")?;
    flash[start + file.len() / 2] ^= 1;
    let picture = Machine::boot(image.board, flash, Script::default())?.next_picture(PATIENCE)?;

    let [width, height] = image.board.panel.size;
    let mut expected = vec![0; usize::from(width) * usize::from(height)];
    let mut band = Band::new(&Settings::new(width, height), 0..height, &mut expected);
    postern_board::text::message(&mut band, format_args!("Cannot open the level:\n{}", OpenError::Checksum));
    ensure!(picture.is_some_and(|picture| picture.pixels == expected), "a damaged level does not show its message");
    Ok(())
}
