//! The part that runs only on a board.

mod clock;
mod config;
mod director;
mod halt;
mod link;
mod pins;
mod setup;
mod work;

use core::fmt::Display;

use config::SECTION_WORDS;
use postern::format::{LightTable, SECTIONS};
use postern::{Baked, Game};

/// Starts the board, opens `file`, and runs the game that `start` makes of it. See [`main!`](crate::main).
pub fn run<G, E>(file: &'static [u8], start: impl FnOnce(Baked<'static>) -> Result<G, E>) -> !
where
    G: Game<'static> + Clone + Send + Sync + 'static,
    E: Display,
{
    let second_core = setup::start();
    work::run(&mut begin(file, start), second_core)
}

/// Not inlined, so that the stack which it takes to make the game is given back.
#[inline(never)]
fn begin<G, E: Display>(file: &'static [u8], start: impl FnOnce(Baked<'static>) -> Result<G, E>) -> G {
    // SAFETY: the table is an array of integers.
    static mut TABLE: LightTable = unsafe { core::mem::zeroed() };
    static mut PLACES: [&[u8]; SECTIONS] = [&[]; SECTIONS];
    static mut COPIES: [u32; SECTION_WORDS] = [0; SECTION_WORDS];

    let (table, places, copies) = (&raw mut TABLE, &raw mut PLACES, &raw mut COPIES);
    // SAFETY: this follows `setup::start`, which returns once only, so there are no other references.
    let (table, places, copies) = unsafe { (&mut *table, &mut *places, &mut *copies) };
    let file = Baked::open(file).unwrap_or_else(|error| halt::with(format_args!("Cannot open the level:\n{error}")));
    start(file.with_table_in(table).with_sections_in(places, copies))
        .unwrap_or_else(|error| halt::with(format_args!("Cannot start the game:\n{error}")))
}
