//! `cargo xtask firmware`: the demo, or a level, as a UF2.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use postern::Baked;
use postern_flash::{Board, Build, Image};

use crate::bench::bakes;
use crate::bench::tools::{root, update};

#[derive(clap::Args)]
pub struct Args {
    /// pico2-display-pack, pico-display-pack, pico2-lcd13, pico-lcd13 or picosystem
    board: String,
    /// Walks this .map, .gltf, .glb, .obj or .pstn instead of playing the demo
    #[arg(long, value_name = "FILE")]
    level: Option<PathBuf>,
    /// Copies the UF2 to a board that is mounted in BOOTSEL mode
    #[arg(long)]
    copy: bool,
}

pub fn run(args: Args) -> Result<()> {
    let board = postern_flash::find_board(&args.board)?;
    let level = args.level.as_deref().map(Level::load).transpose()?;
    let image = build(board, level.as_ref())?;
    println!("{image}");
    if args.copy {
        println!("Copied to {}.", image.copy_to_board()?.display());
    }
    Ok(())
}

/// A level to run in place of the demo.
pub struct Level {
    source: PathBuf,
    pub file: Baked<'static>,
}

impl Level {
    pub fn load(source: &Path) -> Result<Self> {
        let bytes = bakes::baked(source, &postern_bake::Options::default())?;
        let words: &[u32] = bytemuck::pod_collect_to_vec(&bytes).leak();
        let file = Baked::open(&bytemuck::cast_slice(words)[..bytes.len()]);
        let file = file.with_context(|| source.display().to_string())?;
        ensure!(file.level().is_some(), "{}: this is a model, not a level to walk in", source.display());
        Ok(Self { source: source.to_owned(), file })
    }

    /// Whether the demo's character walks it: if it has none of its own, and there is room.
    pub fn borrows_character(&self, board: &Board) -> bool {
        let both = self.file.bytes().len() + postern_demo::CHARACTER.len();
        self.file.model("player").is_none()
            && Baked::open(postern_demo::CHARACTER).is_ok()
            && both <= board.flash_for_level() as usize
    }
}

pub fn build(board: &'static Board, level: Option<&Level>) -> Result<Image> {
    let folder = root().join("target/uf2");
    fs::create_dir_all(&folder)?;
    let build = Build::new(board, root().join("firmware/demo"));
    let build = build.no_default_features().env("POSTERN_DEMO_FILES", bakes::demo_files()?);
    let Some(level) = level else {
        return build.output(folder.join(format!("demo-{}.uf2", board.name))).run();
    };
    let name = level.source.file_stem().unwrap_or_default().display();
    let baked = folder.join(format!("{name}.pstn"));
    update(&baked, level.file.bytes())?;
    let mut build = build.env("POSTERN_LEVEL", baked).output(folder.join(format!("{name}-{}.uf2", board.name)));
    if level.borrows_character(board) {
        build = build.env("POSTERN_CHARACTER", "1");
    }
    build.run().with_context(|| level.source.display().to_string())
}
