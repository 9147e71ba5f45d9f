//! `postern flash`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use clap::builder::PossibleValuesParser;
use postern_flash::{BOARDS, Build};

#[derive(Args)]
pub struct Flash {
    /// The board to build for
    #[arg(value_parser = PossibleValuesParser::new(BOARDS.iter().map(|board| board.name)))]
    board: String,
    /// Copy the image to a board that is mounted in BOOTSEL mode
    #[arg(long)]
    copy: bool,
    /// The game's folder, or one inside it
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
}

impl Flash {
    pub fn run(self) -> Result<()> {
        let start = self.project.canonicalize().with_context(|| self.project.display().to_string())?;
        let project = start.ancestors().find(|folder| folder.join("Cargo.toml").is_file()).with_context(|| {
            format!("{}: there is no game here (no Cargo.toml); `postern new DIR` starts one", start.display())
        })?;
        let image = Build::new(postern_flash::find_board(&self.board)?, project).run()?;
        let drive = self.copy.then(|| image.copy_to_board()).transpose();
        writeln!(io::stdout(), "{image}")?;
        if let Some(drive) = drive? {
            writeln!(io::stdout(), "Copied to {}", drive.display())?;
        }
        Ok(())
    }
}
