//! Bakes the demo's sources.

use std::error::Error;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rustc-env=BAKED_FILES={}", baked_files()?);
    Ok(())
}

#[cfg(not(feature = "bake"))]
fn baked_files() -> Result<String, Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=POSTERN_DEMO_FILES");
    Ok(std::env::var("POSTERN_DEMO_FILES").map_err(|_| "turn on the feature `bake`, or set POSTERN_DEMO_FILES")?)
}

#[cfg(feature = "bake")]
fn baked_files() -> Result<String, Box<dyn Error>> {
    use std::path::Path;

    use postern_bake::{Kind, Lighting, Options};

    let folder = std::env::var("OUT_DIR")?;
    let bakes = [
        ("assets/hamlet.map", "hamlet.pstn", Options { lighting: Lighting::Fast, ..Options::default() }),
        ("assets/models/player.glb", "player.pstn", Options { kind: Some(Kind::Model), ..Options::default() }),
    ];
    for (source, name, options) in bakes {
        let output = postern_bake::bake(Path::new(source), &options, &|_, _| {}).map_err(|error| error.to_string())?;
        for warning in &output.warnings {
            println!("cargo::warning={warning}");
        }
        std::fs::write(Path::new(&folder).join(name), output.bytes)?;
    }
    println!("cargo::rerun-if-changed=assets");
    Ok(folder)
}
