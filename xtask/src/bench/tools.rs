//! The project's folders, and the outside programs that the benchmark runs.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

/// A folder for what the benchmark makes.
pub fn scratch(name: &str) -> Result<PathBuf> {
    let folder = root().join("target/bench").join(name);
    std::fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    Ok(folder)
}

/// Writes a file whole, unless it has these bytes already: writing them again would make Cargo link again.
pub fn update(path: &Path, bytes: &[u8]) -> Result<()> {
    if std::fs::read(path).ok().as_deref() != Some(bytes) {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(bytes)?;
        file.persist(path).with_context(|| path.display().to_string())?;
    }
    Ok(())
}

/// Runs a program to its end, and returns what it printed. `remedy` says how to install it.
pub fn output(command: &mut Command, remedy: &str) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output =
        command.stderr(Stdio::inherit()).output().with_context(|| format!("cannot run {program}: {remedy}"))?;
    ensure!(output.status.success(), "{program} failed ({})", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

/// A digest of files' contents, and of all that is in folders. A missing file counts too.
pub fn digest(paths: impl IntoIterator<Item = PathBuf>) -> u64 {
    let mut hasher = DefaultHasher::new();
    for path in paths {
        match path.read_dir() {
            Ok(entries) => {
                let mut inside: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
                inside.sort();
                digest(inside).hash(&mut hasher);
            }
            Err(_) => std::fs::read(&path).ok().hash(&mut hasher),
        }
    }
    hasher.finish()
}
