//! `postern bake`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use postern_bake::Lighting;

use crate::info::Contents;
use crate::source::Source;

#[derive(Args)]
pub struct Bake {
    /// The baked file to write
    #[arg(short, long, value_name = "OUT.pstn")]
    output: PathBuf,
    #[command(flatten)]
    source: Source,
}

impl Bake {
    pub fn run(self) -> Result<()> {
        let loaded = self.source.load_for(Lighting::Full, &[&self.output])?;
        let file = loaded.open()?;
        postern_desktop::save(&self.output, file.bytes())?;
        // The output may itself be standard output.
        if self.output.is_file() {
            writeln!(io::stdout(), "{}: {}", self.output.display(), Contents::of(file))?;
        }
        Ok(())
    }
}
