//! Why a bake failed.

use std::path::{Path, PathBuf};

/// The result of baking.
pub type Result<T> = std::result::Result<T, Error>;

/// What stopped a bake, and where.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {cause}", file.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct Error {
    /// The file at fault.
    pub file: PathBuf,
    /// The line in it, from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub cause: String,
}

impl Error {
    pub(crate) fn in_file(file: &Path, cause: impl ToString) -> Self {
        Self { file: file.to_owned(), line: None, cause: cause.to_string() }
    }

    pub(crate) fn at_line(file: &Path, line: usize, cause: impl ToString) -> Self {
        Self { line: Some(line), ..Self::in_file(file, cause) }
    }
}
