//! Project automation: `cargo xtask --help`.

mod bench;
mod emulate;
mod firmware;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measures instructions, time and RAM for each frame
    Bench(bench::Args),
    /// Builds a UF2 for a board
    Firmware(firmware::Args),
    /// Runs a board's UF2 in an emulator
    Emulate(emulate::Args),
    /// Chooses the code that a chip runs from RAM, and writes the list that the firmware is linked with
    HotCode(emulate::hot::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(args),
        Task::Firmware(args) => firmware::run(args),
        Task::Emulate(args) => emulate::run(args),
        Task::HotCode(args) => emulate::hot::run(args),
    }
}
