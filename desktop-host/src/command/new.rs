//! `postern new`.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::origin::Origin;

macro_rules! starter {
    ($name:literal) => {
        ($name, include_bytes!(concat!("../../starter/", $name)))
    };
}

/// The files that are copied as they are.
const FILES: &[(&str, &[u8])] = &[
    starter!("README.md"),
    starter!("build.rs"),
    starter!("src/main.rs"),
    starter!("src/game.rs"),
    starter!("assets/level.map"),
    starter!("assets/textures/beam.png"),
    starter!("assets/textures/door.png"),
    starter!("assets/textures/flagstones.png"),
    starter!("assets/textures/lamp.png"),
    starter!("assets/textures/planks.png"),
    starter!("assets/textures/wall.png"),
    ("assets/player.glb", postern_demo::CHARACTER_SOURCE),
    (".gitignore", b"/target\n"),
];
/// Under its real name, it would make `cargo package` leave the folder out.
const MANIFEST: &str = include_str!("../../starter/Cargo.toml.in");
/// Names that Cargo refuses for a program, or that Rust's own crates have.
const RESERVED: &[&str] = &["alloc", "build", "core", "deps", "examples", "incremental", "std", "test"];

#[derive(Args)]
pub struct New {
    /// The folder to make; its name becomes the game's
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// A checkout of Postern, or a git URL with an optional #REVISION [default: where this command came from]
    #[arg(long, value_name = "PATH|URL")]
    postern: Option<String>,
}

impl New {
    pub fn run(self) -> Result<()> {
        let shown = self.folder.display();
        let origin = self.postern.as_deref().map_or_else(|| Ok(Origin::own()), Origin::named)?;
        let folder = std::path::absolute(&self.folder).with_context(|| shown.to_string())?;
        let name = package_name(&folder.file_name().unwrap_or_default().to_string_lossy());
        let manifest = manifest(&name, &origin)?;
        let files = FILES.iter().copied().chain([("Cargo.toml", manifest.as_bytes())]);
        for (file, _) in files.clone() {
            ensure!(
                folder.join(file).symlink_metadata().is_err(),
                "{shown}: has a {file} already; choose a new folder"
            );
        }
        for (file, bytes) in files {
            let path = folder.join(file);
            fs::create_dir_all(path.parent().unwrap_or(&folder))
                .with_context(|| format!("{shown}: cannot make the folder"))?;
            postern_desktop::save(&path, bytes)?;
        }
        let steps = [
            "cargo run --release               plays it in a window",
            "postern view assets/level.map     walks the level, and reloads it when you save",
            "postern flash pico2-display-pack  builds it for a board",
        ];
        Ok(writeln!(io::stdout(), "Made the game {name} in {shown}. In that folder:\n  {}", steps.join("\n  "))?)
    }
}

/// Fills each `{{key}}` of the template. A key other than `name` is a crate's folder in a checkout.
fn manifest(name: &str, origin: &Origin) -> Result<String> {
    let fill = |piece: &str| match piece.split_once("}}") {
        Some(("name", rest)) => Ok(format!("{name}{rest}")),
        Some((folder, rest)) => Ok(origin.dependency(folder)? + rest),
        None => Ok(piece.to_owned()),
    };
    MANIFEST.split("{{").map(fill).collect()
}

/// A name that Cargo takes for a package, as near to the folder's as may be.
fn package_name(folder: &str) -> String {
    let words = folder.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
    let is_taken = RESERVED.contains(&name.as_str()) || name.starts_with("postern");
    match name.chars().next() {
        None => "game".into(),
        Some(first) if is_taken || !first.is_ascii_alphabetic() => format!("game-{name}"),
        Some(_) => name,
    }
}
