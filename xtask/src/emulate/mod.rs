//! `cargo xtask emulate`: runs a board's UF2, and compares its panel with the desktop's frames.

mod check;
pub mod hot;
mod machine;
mod panel;
mod profile;
mod reference;
mod script;
mod session;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use postern::Game;
use postern_flash::{BOARDS, Board, Image};
use profile::Profile;
use script::Script;
use serde_json::Value;
use session::Session;

use crate::firmware::{self, Level};

/// Left alone in a level, the player would stand still. This turns once on the spot, then walks in a wide circle.
const LEVEL_PRESSES: [&str; 3] = ["right:0-157", "up:157-", "right:400-"];

#[derive(clap::Args)]
pub struct Args {
    /// A board's name, or `all`
    board: String,
    /// Walks this level instead of playing the demo
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Stops after this many frames [default: 60, without --ticks]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Stops after this many of the game's ticks, of which there are 60 in a second
    #[arg(long, value_name = "N")]
    ticks: Option<u32>,
    /// Holds buttons from one tick until another, as in `up+left:30-90`; `up` alone holds it throughout
    #[arg(long, value_name = "BUTTONS:FROM-TO")]
    press: Vec<String>,
    /// Runs the game's clock this many times too fast, to sample a long scene; the extra ticks count against `fps`
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..=10))]
    time_lapse: u64,
    /// Saves the panel's last picture
    #[arg(long, value_name = "OUT.png")]
    png: Option<PathBuf>,
    /// Lists each function's cycles and cache misses for a frame
    #[arg(long)]
    profile: bool,
    /// Prints a line of JSON for each board
    #[arg(long)]
    json: bool,
    /// Tests the demo: its pictures, the buttons, the readout, the code in RAM, free RAM and the message for a damaged level
    #[arg(long, conflicts_with_all = ["level", "frames", "ticks", "press", "time_lapse", "png", "profile"])]
    check: bool,
}

pub fn run(args: Args) -> Result<()> {
    let boards =
        if args.board == "all" { BOARDS } else { std::slice::from_ref(postern_flash::find_board(&args.board)?) };
    ensure!(boards.len() == 1 || args.png.is_none(), "--png takes one board");
    let level = args.level.as_deref().map(Level::load).transpose()?;
    for board in boards {
        let report = emulate(&args, board, level.as_ref()).context(board.name)?;
        if args.json {
            println!("{report}");
        } else {
            println!("{}, emulated:", board.title);
            report.as_object().into_iter().flatten().for_each(|(name, value)| println!("  {name:23} {value}"));
        }
        ensure!(report["wrong_pixels"] == 0, "{}: the panel differs from the desktop's frames", board.name);
    }
    Ok(())
}

fn emulate(args: &Args, board: &'static Board, level: Option<&Level>) -> Result<Value> {
    let script = match level {
        Some(_) if args.press.is_empty() => Script::parse(&LEVEL_PRESSES, &board.buttons)?,
        _ => Script::parse(&args.press, &board.buttons)?,
    };
    let image = firmware::build(board, level)?;
    match level {
        _ if args.check => check::run(&image),
        Some(level) => measure(args, &image, reference::walk(level, board)?, script),
        None => measure(args, &image, reference::demo()?, script),
    }
}

fn measure(args: &Args, image: &Image, game: impl Game<'static>, script: Script) -> Result<Value> {
    let mut session = Session::new(image, game, script)?;
    let outcome = run_frames(args, &mut session);
    let saved = args.png.as_ref().map_or(Ok(()), |path| session.save_png(path));
    outcome.and(saved)?;
    if let Some(profile) = &session.machine.profile {
        profile.print(&image.elf, session.frames - 1)?;
    }
    Ok(session.report())
}

fn run_frames(args: &Args, session: &mut Session<impl Game<'static>>) -> Result<()> {
    let frames = args.frames.unwrap_or(if args.ticks.is_some() { u64::MAX } else { 60 });
    session.step()?;
    session.machine.time_lapse = args.time_lapse;
    session.machine.profile = args.profile.then(Profile::new);
    let is_early = |picture: &machine::Picture| picture.ticks < args.ticks.unwrap_or(u32::MAX);
    while session.frames < frames && session.last.as_ref().is_none_or(is_early) && session.step()? {}
    Ok(())
}
