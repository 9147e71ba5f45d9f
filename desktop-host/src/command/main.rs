//! The `postern` command.

mod bake;
mod info;
mod picture_flags;
mod render;
mod source;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Walkable, textured, lit 3D worlds for microcontrollers. With no command, opens the demo.
#[derive(Parser)]
#[command(name = "postern", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Bake a level or a model into a .pstn file
    Bake(bake::Bake),
    /// Draw one frame into a PNG file
    Render(render::Render),
    /// Say what a file holds, and how it fits each board
    Info(info::Info),
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Bake(bake) => bake.run(),
        Command::Render(render) => render.run(),
        Command::Info(info) => info.run(),
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse().command) {
        Err(error) if !terminal::is_closed_pipe(&error) => {
            terminal::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
