//! The `postern` command.

mod bake;
mod files;
mod flags;
mod flash;
mod info;
mod new;
mod origin;
mod play;
mod render;
mod replay;
mod script;
mod source;
mod terminal;
mod tour;
mod view;
mod watch;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Walkable, textured, lit 3D worlds for microcontrollers. With no command, opens the demo.
#[derive(Parser)]
#[command(name = "postern", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Walk a level or orbit a model in a window, and reload it when it is saved
    View(view::View),
    /// Bake a level or a model into a .pstn file
    Bake(bake::Bake),
    /// Draw one frame into a PNG file
    Render(render::Render),
    /// Play recorded controls without a window, and print a CSV row for each frame
    Replay(replay::Replay),
    /// Say what a file holds, and how it fits each board
    Info(info::Info),
    /// Start a game of your own, with a small level
    New(new::New),
    /// Build the game in this folder into a UF2 file for a board
    Flash(flash::Flash),
}

fn run(command: Command) -> Result<()> {
    match command {
        Command::Bake(bake) => bake.run(),
        Command::Render(render) => render.run(),
        Command::Info(info) => info.run(),
        Command::View(view) => view.run(),
        Command::Replay(replay) => replay.run(),
        Command::New(new) => new.run(),
        Command::Flash(flash) => flash.run(),
    }
}

fn main() -> ExitCode {
    match run(Arguments::parse().command.unwrap_or_else(|| Command::View(view::View::demo()))) {
        Err(error) if !terminal::is_closed_pipe(&error) => {
            terminal::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
