//! Writes the `memory.x` that cortex-m-rt's linker script includes, so that a game needs none of its own.

use std::path::PathBuf;
use std::{env, fs};

use postern_flash::{BOARDS, Board, Chip};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-env-changed=POSTERN_BOARD");
    println!("cargo::rerun-if-env-changed=POSTERN_SIZES_CHECKED");
    let target = env::var("TARGET").unwrap_or_default();
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system != "none") {
        return Ok(());
    }
    let suited = || BOARDS.iter().filter(|board| board.chip.target() == target);
    let chosen = env::var("POSTERN_BOARD").ok();
    let Some(board) = suited().find(|board| chosen.as_ref().is_none_or(|name| name == board.name)) else {
        let names: Vec<_> = suited().map(|board| board.name).collect();
        println!("cargo::error=POSTERN_BOARD must name a board for the target {target}: {names:?}");
        return Ok(());
    };
    let folder = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    println!("cargo::rustc-link-search={}", folder.display());
    println!("cargo::rustc-env=POSTERN_BOARD={}", board.name);
    let (layout, hot) = match board.chip {
        Chip::Rp2040 => (include_str!("link/rp2040.x"), include_str!("link/rp2040-hot.x")),
        Chip::Rp2350 => (include_str!("link/rp2350.x"), include_str!("link/rp2350-hot.x")),
    };
    fs::write(folder.join("hot.x"), hot)?;
    fs::write(folder.join("memory.x"), sizes(board) + layout + include_str!("link/common.x"))
}

fn sizes(board: &Board) -> String {
    let (flash, ram, stack) = (board.flash, board.chip.ram(), board.chip.main_stack());
    // postern-flash compares the sizes itself, and can only do so if the link succeeds.
    let slack = if env::var_os("POSTERN_SIZES_CHECKED").is_some() { 192 << 20 } else { 0 };
    let sizes = [("flash_size", flash + slack), ("ram_size", ram), ("ram_slack", slack), ("stack_size", stack)];
    sizes.map(|(name, bytes)| format!("_{name} = {bytes};\n")).concat()
}
