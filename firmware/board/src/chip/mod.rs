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

/// Starts the board, opens `file`, and runs the game that `start` makes of it. See [`main!`](crate::main).
pub fn run<G, E>(file: &'static [u8], start: impl FnOnce(Baked<'static>) -> Result<G, E>) -> !
where
    G: Game<'static> + Clone + Send + Sync + 'static,
    E: Display,
{
    // SAFETY: the table is an array of integers.
    static mut TABLE: LightTable = unsafe { core::mem::zeroed() };

    let second_core = setup::start();
    let table = &raw mut TABLE;
    let file = match Baked::open(file) {
        // SAFETY: `setup::start` returns once only, so this is the one reference.
        Ok(file) => file.with_table_in(unsafe { &mut *table }),
        Err(error) => halt::with(format_args!("Cannot open the level:\n{error}")),
    };
    match start(file) {
        Ok(game) => work::run(game, second_core),
        Err(error) => halt::with(format_args!("Cannot start the game:\n{error}")),
    }
}
