//! Checks on the files that a command reads and writes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

/// Reads a file or a pipe of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        let mut bytes = Vec::new();
        let fits = file.metadata()?.len() <= limit && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
        ensure!(fits, "is over the limit of {} MiB", limit >> 20);
        Ok(bytes)
    };
    read().with_context(|| path.display().to_string())
}

/// Refuses an output that is one of `inputs` under any name, or that has no folder to go in.
pub fn check_output(output: &Path, inputs: &[PathBuf]) -> Result<()> {
    let name = output.display();
    ensure!(!output.is_dir(), "{name}: is a folder; give the name of a file to write");
    if let Some(folder) = output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        bail!("{name}: there is no folder {}", folder.display());
    }
    let is_input =
        output.is_file() && inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false));
    ensure!(!is_input, "{name}: is an input, and would be overwritten; give another name for the output");
    Ok(())
}
