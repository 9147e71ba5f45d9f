//! Runs the game in `game.rs`: in a window, or on a board.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod game;

use game::MyGame;

/// What `build.rs` made of `assets/level.map`.
static LEVEL: &[u8] = postern::include_baked!(concat!(env!("OUT_DIR"), "/level.pstn"));

#[cfg(target_os = "none")]
postern_board::main!(LEVEL, MyGame::new);

#[cfg(not(target_os = "none"))]
fn main() -> postern_desktop::Result<()> {
    use postern_desktop::{Error, Picture};

    let game = MyGame::new(postern::Baked::open(LEVEL)?).map_err(Error::msg)?;
    let settings = postern::Settings::new(320, 240);
    match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [] => postern_desktop::run(env!("CARGO_PKG_NAME"), settings, game),
        [flag, path] if flag == "--frame" => Picture::of(&game, &settings).save(path.as_ref()),
        _ => Err(Error::msg("give no arguments to play, or --frame OUT.png to save the first frame")),
    }
}
