//! The LibreQuake levels in `../shared/corpus`, which only ignored tests read.

use std::path::{Path, PathBuf};

/// The paths of all ten.
pub fn levels() -> Vec<PathBuf> {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/corpus/maps");
    let mut levels: Vec<_> =
        ["librequake", "librequake-png"].iter().flat_map(|folder| maps_in(&corpus.join(folder))).collect();
    levels.sort();
    assert_eq!(levels.len(), 10);
    levels
}

fn maps_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let all = paths.flat_map(|path| if path.is_dir() { maps_in(&path) } else { vec![path] });
    all.filter(|path| path.extension().is_some_and(|extension| extension == "map")).collect()
}
