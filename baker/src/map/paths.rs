//! Finds the files that a map names, as another computer may have spelt them.

use std::path::{Path, PathBuf};

/// The folder that holds `file`.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The folder that holds `file` and those above it, nearest first.
pub fn folders_above(file: &Path) -> Vec<PathBuf> {
    let folder = folder_of(file);
    folder.canonicalize().as_deref().unwrap_or(folder).ancestors().map(Path::to_owned).collect()
}

/// What `folder` holds, in order of name.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

/// The existing path that `typed` names from `folder`, with either kind of slash and in any letter case.
pub fn find(folder: &Path, typed: &str) -> Option<PathBuf> {
    Path::new(&typed.trim().replace('\\', "/")).components().try_fold(folder.to_owned(), |found, part| {
        let exact = found.join(part);
        if exact.exists() {
            return Some(exact);
        }
        let wanted = part.as_os_str().to_string_lossy().to_lowercase();
        let named =
            |entry: &PathBuf| entry.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase() == wanted);
        entries(&found).into_iter().find(named)
    })
}
