//! Bakes the level, and again whenever a file that it was made from changes.

use std::path::Path;
use std::{env, fs};

use postern_bake::Options;

fn main() -> std::io::Result<()> {
    match postern_bake::bake(Path::new("assets/level.map"), &Options::default(), &|_, _| {}) {
        Ok(baked) => {
            for warning in &baked.warnings {
                println!("cargo::warning={warning}");
            }
            // The folder too, so that a texture that was missing is noticed when it arrives.
            println!("cargo::rerun-if-changed=assets");
            for input in &baked.inputs {
                println!("cargo::rerun-if-changed={}", input.display());
            }
            let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
            fs::write(Path::new(&folder).join("level.pstn"), baked.bytes)?;
        }
        Err(error) => println!("cargo::error={error}"),
    }
    Ok(())
}
