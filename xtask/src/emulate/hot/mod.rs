//! `cargo xtask hot-code`: chooses the functions that run from RAM, by the cycles that each saves for its size.

mod choice;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use choice::{Candidate, Evidence, Trace};
use postern::Game;
use postern_demo::Cottage;
use postern_flash::{Chip, Image};

use super::machine::Recorder;
use super::profile::{self, Function, Profile};
use super::script::Script;
use super::session::Session;
use super::{LEVEL_PRESSES, reference};
use crate::bench::tools::root;
use crate::firmware::{self, Level};

/// Bytes left over, since a game's own code changes what is inlined and how many veneers there are.
const SPARE: u32 = 512;
/// What a function in RAM takes beyond its size: padding, and veneers for its calls to flash.
const OVERHEAD: usize = 8;
/// One frame in so many is traced.
const TRACED: u64 = 8;

#[derive(clap::Args)]
pub struct Args {
    /// A board with the chip to choose for
    board: String,
    /// Also takes a walk through this level into account
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
}

/// What is played to gather evidence.
struct Play {
    script: Script,
    ticks: u32,
    time_lapse: u64,
    /// How much it counts for.
    share: f64,
}

pub fn run(args: Args) -> Result<()> {
    let board = postern_flash::find_board(&args.board)?;
    let (demo, chip) = (firmware::build(board, None)?, board.chip);
    let mut evidence = Evidence { chip, candidates: Vec::new(), traces: Vec::new() };
    let tour = Play { script: Script::default(), ticks: Cottage::TOUR_TICKS, time_lapse: 10, share: 0.75 };
    let functions = gather(&mut evidence, &demo, reference::demo()?, tour)?;
    let listed = functions.iter().filter(|function| function.is_in_ram() && pattern(function).is_some());
    let listed: usize = listed.map(|function| function.size + OVERHEAD).sum();
    let room = (listed + (chip.ram() - chip.ram_for_game() - SPARE) as usize).saturating_sub(demo.ram as usize);
    if let Some(level) = args.level.as_deref().map(Level::load).transpose()? {
        let script = Script::parse(&LEVEL_PRESSES, &board.buttons)?;
        let (image, walk) = (firmware::build(board, Some(&level))?, reference::walk(&level, board)?);
        gather(&mut evidence, &image, walk, Play { script, ticks: 600, time_lapse: 3, share: 0.25 })?;
    }

    let line = |index: usize| format!("*(.text.{})\n", evidence.candidates[index].pattern);
    let lines = String::from_iter(evidence.choose(room).into_iter().map(line).collect::<BTreeSet<_>>());
    let name = if chip == Chip::Rp2040 { "rp2040" } else { "rp2350" };
    let path = root().join(format!("firmware/board/link/{name}-hot.x"));
    println!("Writing {}, with up to {room} bytes of code.", path.display());
    let list = format!("/* Written by `cargo xtask hot-code {}`. */\n{lines}", board.name);
    std::fs::write(&path, list).with_context(|| path.display().to_string())
}

/// Plays an image, adds what it shows to `evidence`, and gives its functions.
fn gather(evidence: &mut Evidence, image: &Image, game: impl Game<'static>, play: Play) -> Result<Vec<Function>> {
    let code_end = profile::symbols(&image.elf)?.iter().map(Function::end).fold(Chip::RAM_START, u32::max);
    let (mut session, mut idle) = (Session::new(image, game, play.script)?, Some(Recorder::new(code_end)));
    session.step()?;
    (session.machine.time_lapse, session.machine.profile) = (play.time_lapse, Some(Profile::new()));
    while session.last.as_ref().is_none_or(|picture| picture.ticks < play.ticks) && session.step()? {
        if session.frames % TRACED < 2 {
            std::mem::swap(&mut idle, session.machine.recorder());
        }
    }
    let recorder = idle.or(session.machine.recorder().take()).context("there is no trace")?;
    let profile = session.machine.profile.context("there is no profile")?;
    let mut functions = profile.functions(&image.elf, session.frames - 1)?;
    functions.sort_by_key(|function| function.start);

    let (candidates, mut owners) = (&mut evidence.candidates, Vec::new());
    for function in &functions {
        owners.push(pattern(function).map(|pattern| {
            let index = candidates.iter().position(|known| known.pattern == pattern).unwrap_or(candidates.len());
            if index == candidates.len() {
                let alike = functions.iter().filter(|other| self::pattern(other).as_ref() == Some(&pattern));
                let bytes = alike.map(|other| other.size + OVERHEAD).sum();
                candidates.push(Candidate { pattern, bytes, calls: 0.0 });
            }
            candidates[index].calls += function.calls as f64 * play.share;
            index as u16
        }));
    }
    let read = |&address: &u32| {
        let index = functions.partition_point(|function| function.start <= address).checked_sub(1);
        let owner = index.filter(|&index| address < functions[index].end()).and_then(|index| owners[index]);
        (owner.is_some() || address < Chip::RAM_START).then_some((address, owner))
    };
    let weight = play.share / (session.frames / TRACED).max(1) as f64;
    evidence.traces.push(Trace { reads: recorder.addresses.iter().filter_map(read).collect(), weight });
    Ok(functions)
}

/// What matches a function's section in any build. `None` for the game's own code, whose size is not known here, for
/// the linker's, and for what `common.x` puts in RAM anyway.
fn pattern(function: &Function) -> Option<String> {
    let name = function.symbol.split(".llvm.").next()?;
    let is_left_out = ["postern_demo", "Thunk", "DMA_IRQ_0", "send_next", "_critical_section", "_rphal", "idiv"];
    let calls_game = name.contains("postern_board") && ["game_", "advance"].iter().any(|it| name.contains(it));
    if calls_game || is_left_out.iter().any(|part| name.contains(part)) {
        return None;
    }
    // Both of Rust's manglings hold a hash: one at its end, and the other before the first crate's name.
    Some(match (name.starts_with("_ZN"), name.strip_prefix("_R")) {
        (true, _) => format!("{}17h*", name.rsplit_once("17h")?.0),
        (_, Some(rest)) => format!("_R*{}*", rest.split_once('_')?.1),
        _ => name.into(),
    })
}
