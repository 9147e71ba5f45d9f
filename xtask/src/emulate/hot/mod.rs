//! `cargo xtask hot-code`: chooses the functions that run from RAM, by the cycles that each saves for its size.

mod choice;
mod pattern;

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use choice::{Candidate, Evidence, Trace};
use object::{Object, ObjectSymbol};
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
    let functions = profile::symbols(&demo.elf)?;
    let mut evidence = Evidence { chip, candidates: candidates(&functions)?, traces: Vec::new() };
    let tour = Play { script: Script::default(), ticks: Cottage::TOUR_TICKS, time_lapse: 10, share: 0.75 };
    gather(&mut evidence, &demo, reference::demo()?, tour)?;
    let listed = functions.iter().filter(|function| function.is_in_ram() && owner(&evidence, function).is_some());
    let listed: usize = listed.map(|function| function.size + OVERHEAD).sum();
    let room = (listed + (chip.ram() - chip.ram_for_game() - SPARE) as usize).saturating_sub(demo.ram as usize);
    if let Some(level) = args.level.as_deref().map(Level::load).transpose()? {
        let script = Script::parse(&LEVEL_PRESSES, &board.buttons)?;
        let (image, walk) = (firmware::build(board, Some(&level))?, reference::walk(&level, board)?);
        gather(&mut evidence, &image, walk, Play { script, ticks: 600, time_lapse: 10, share: 0.25 })?;
    }

    let chosen = Vec::from_iter(evidence.choose(room).into_iter().map(|index| &evidence.candidates[index]));
    let lines = BTreeSet::from_iter(chosen.iter().map(|candidate| format!("*(.text.{})\n", candidate.pattern)));
    let (path, bytes) = (list_path(chip), chosen.iter().map(|candidate| candidate.bytes).sum::<usize>());
    println!("Writing {}, with {bytes} bytes of code.", path.display());
    let head =
        format!("/* Written by `cargo xtask hot-code {}`. */\n_postern_hot_wanted = ABSOLUTE({bytes});\n", board.name);
    fs::write(&path, head + &String::from_iter(lines)).with_context(|| path.display().to_string())
}

/// Fails unless each pattern in the linker's scripts has put a function of the demo's `image` in RAM.
pub fn check(image: &Image) -> Result<()> {
    let (scripts, elf) = (common_script()? + &fs::read_to_string(list_path(image.board.chip))?, fs::read(&image.elf)?);
    let elf = object::File::parse(&*elf)?;
    let in_ram = elf.symbols().filter(|symbol| symbol.address() >= Chip::RAM_START.into());
    let names = in_ram.map(|symbol| symbol.name()).collect::<Result<Vec<_>, _>>()?;
    let is_stale = |listed: &&str| !names.iter().any(|name| pattern::matches(listed, name));
    let stale = Vec::from_iter(pattern::all_in(&scripts).filter(is_stale));
    ensure!(stale.is_empty(), "no code in RAM matches {stale:?}; run `cargo xtask hot-code {}`", image.board.name);
    Ok(())
}

fn list_path(chip: Chip) -> PathBuf {
    root().join(format!("firmware/board/link/{}-hot.x", if chip == Chip::Rp2040 { "rp2040" } else { "rp2350" }))
}

fn common_script() -> Result<String> {
    Ok(fs::read_to_string(root().join("firmware/board/link/common.x"))?)
}

/// The patterns to choose from, the broadest first. They leave out the game's own code, whose size is not known here,
/// the linker's, and what `common.x` puts in RAM anyway.
fn candidates(functions: &[Function]) -> Result<Vec<Candidate>> {
    let common = common_script()?;
    let is_left_out = |symbol: &str| {
        pattern::is_of_game(symbol)
            || ["_rphal", "idiv"].iter().any(|part| symbol.contains(part))
            || pattern::all_in(&common).any(|listed| pattern::matches(listed, symbol))
    };
    let patterns = BTreeSet::from_iter(functions.iter().map(|function| pattern::of(&function.symbol)));
    let mut candidates = Vec::from_iter(patterns.into_iter().filter_map(|pattern| {
        let alike = functions.iter().filter(|function| pattern::matches(&pattern, &function.symbol));
        let bytes = alike.map(|it| (!is_left_out(&it.symbol)).then_some(it.size + OVERHEAD)).sum::<Option<usize>>()?;
        (bytes > 0).then_some(Candidate { pattern, bytes, calls: 0.0 })
    }));
    candidates.sort_by_key(|candidate| candidate.pattern.len());
    Ok(candidates)
}

fn owner(evidence: &Evidence, function: &Function) -> Option<usize> {
    evidence.candidates.iter().position(|candidate| pattern::matches(&candidate.pattern, &function.symbol))
}

/// Plays an image, and adds what it shows to `evidence`.
fn gather(evidence: &mut Evidence, image: &Image, game: impl Game<'static>, play: Play) -> Result<()> {
    let code_end = profile::symbols(&image.elf)?.iter().map(Function::end).fold(Chip::RAM_START, u32::max);
    let (mut session, mut idle) = (Session::new(image, game, play.script)?, Some(Recorder::new(code_end)));
    session.step()?;
    session.machine.profile = Some(Profile::new());
    while session.last.as_ref().is_none_or(|picture| picture.ticks < play.ticks) && session.step()? {
        let phase = session.frames % TRACED;
        if phase < 2 {
            std::mem::swap(&mut idle, session.machine.recorder());
        }
        // A traced frame has as many ticks as on a board, so time slows down a frame before it.
        session.machine.time_lapse = if phase == 0 || phase == TRACED - 1 { 1 } else { play.time_lapse };
    }
    let recorder = idle.or(session.machine.recorder().take()).context("there is no trace")?;
    let profile = session.machine.profile.context("there is no profile")?;
    let mut functions = profile.functions(&image.elf, session.frames - 1)?;
    functions.sort_by_key(|function| function.start);

    let owners = Vec::from_iter(functions.iter().map(|function| owner(evidence, function).map(|index| index as u16)));
    for (function, owner) in functions.iter().zip(&owners) {
        if let Some(owner) = *owner {
            evidence.candidates[usize::from(owner)].calls += function.calls as f64 * play.share;
        }
    }
    let read = |&address: &u32| {
        let index = functions.partition_point(|function| function.start <= address).checked_sub(1);
        let owner = index.filter(|&index| address < functions[index].end()).and_then(|index| owners[index]);
        (owner.is_some() || address < Chip::RAM_START).then_some((address, owner))
    };
    let weight = play.share / (session.frames / TRACED).max(1) as f64;
    evidence.traces.push(Trace { reads: recorder.addresses.iter().filter_map(read).collect(), weight });
    Ok(())
}
