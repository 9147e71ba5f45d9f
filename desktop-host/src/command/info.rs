//! `postern info`.

use std::fmt;
use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use postern::Baked;
use postern::format::{Cell, Face, ModelInfo, Portal, Texture, Triangle};
use postern_bake::Lighting;

use crate::source::Source;

#[derive(Args)]
pub struct Info {
    /// Print JSON in place of the table
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    source: Source,
}

/// How much of each thing a baked file holds.
pub struct Contents {
    counts: [(&'static str, usize); 7],
}

impl Contents {
    pub fn of(file: Baked) -> Self {
        let counts = [
            ("cells", file.section::<Cell>().len()),
            ("portals", file.section::<Portal>().len()),
            ("faces", file.section::<Face>().len()),
            ("models", file.section::<ModelInfo>().len()),
            ("triangles", file.section::<Triangle>().len()),
            ("textures", file.section::<Texture>().len()),
            ("bytes", file.bytes().len()),
        ];
        Self { counts }
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let parts = self.counts.iter().filter(|(_, count)| *count > 0).map(|&(plural, count)| {
            format!("{count} {}", if count == 1 { plural.trim_end_matches('s') } else { plural })
        });
        out.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

impl Info {
    pub fn run(self) -> Result<()> {
        let loaded = self.source.load(Lighting::Fast)?;
        let contents = Contents::of(loaded.open()?);
        if self.json {
            let report: serde_json::Value = contents.counts.into_iter().collect();
            writeln!(io::stdout(), "{report:#}")?;
        } else {
            writeln!(io::stdout(), "{}: {contents}", self.source.file.display())?;
        }
        Ok(())
    }
}
