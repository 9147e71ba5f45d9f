//! Bakes the demo's sources.

use std::error::Error;
use std::path::{Path, PathBuf};

use postern_bake::{Kind, Lighting, Options};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    let bakes = [
        ("assets/hamlet.map", "hamlet.pstn", Options { lighting: Lighting::Fast, ..Options::default() }),
        ("assets/models/player.glb", "player.pstn", Options { kind: Some(Kind::Model), ..Options::default() }),
    ];
    for (source, name, options) in bakes {
        let output = postern_bake::bake(Path::new(source), &options, &|_, _| {}).map_err(|error| error.to_string())?;
        for warning in &output.warnings {
            println!("cargo::warning={warning}");
        }
        std::fs::write(folder.join(name), output.bytes)?;
    }
    println!("cargo::rerun-if-changed=assets");
    Ok(())
}
