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

use postern::format::LightTable;
use postern::{Baked, Game};
use work::Stage;

/// Starts the board, opens `file`, and runs the game that `start` makes of it. See [`main!`](crate::main).
pub fn run<G, E>(file: &'static [u8], start: impl FnOnce(Baked<'static>) -> Result<G, E>) -> !
where
    G: Game<'static> + Clone + Send + Sync + 'static,
    E: Display,
{
    let second_core = setup::start();
    work::run(&prepare(file, start), second_core)
}

/// Not inlined, so that the stack which it takes to make the game is given back.
#[inline(never)]
fn prepare<G: Game<'static> + Clone, E: Display>(
    file: &'static [u8],
    start: impl FnOnce(Baked<'static>) -> Result<G, E>,
) -> Stage<G> {
    // SAFETY: the table is an array of integers.
    static mut TABLE: LightTable = unsafe { core::mem::zeroed() };

    let table = &raw mut TABLE;
    let file = match Baked::open(file) {
        // SAFETY: this follows `setup::start`, which returns once only, so there is no other reference.
        Ok(file) => file.with_table_in(unsafe { &mut *table }),
        Err(error) => halt::with(format_args!("Cannot open the level:\n{error}")),
    };
    match start(file) {
        Ok(ref game) => Stage::new(game),
        Err(error) => halt::with(format_args!("Cannot start the game:\n{error}")),
    }
}
