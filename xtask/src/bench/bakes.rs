//! Bakes sources, and keeps each result until one of its inputs or the baker changes.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use postern_bake::Options;

use super::tools::{digest, root, scratch, update};

/// The code that decides what a bake writes.
static BAKER: LazyLock<u64> = LazyLock::new(|| {
    let parts = ["baker", "core/src/format", "core/src/fixed.rs", "core/src/space.rs", "Cargo.lock"];
    digest(parts.map(|part| root().join(part)))
});

/// The baked file for `source`, which may be one already.
pub fn baked(source: &Path, options: &Options) -> Result<Vec<u8>> {
    let named = || source.display().to_string();
    if source.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pstn")) {
        return fs::read(source).with_context(named);
    }
    let source = source.canonicalize().with_context(named)?;
    let key = BuildHasherDefault::<DefaultHasher>::new().hash_one((&source, format!("{options:?}")));
    let kept = scratch("bakes")?.join(format!("{}-{key:016x}.pstn", source.file_stem().unwrap_or_default().display()));
    let stamp = kept.with_extension("json");
    if let Some(bytes) = read_if_fresh(&kept, &stamp) {
        return Ok(bytes);
    }
    eprintln!("baking {}", source.display());
    let output = postern_bake::bake(&source, options, &|_, _| {})?;
    output.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    update(&kept, &output.bytes)?;
    let inputs = [output.inputs, vec![kept]].concat();
    update(&stamp, &serde_json::to_vec(&(*BAKER, digest(inputs.clone()), inputs))?)?;
    Ok(output.bytes)
}

/// A folder with the demo's baked files. Given it as `POSTERN_DEMO_FILES`, firmware need not compile the baker again.
pub fn demo_files() -> Result<PathBuf> {
    let folder = scratch("demo")?;
    update(&folder.join("hamlet.pstn"), postern_demo::FILE)?;
    update(&folder.join("player.pstn"), postern_demo::CHARACTER)?;
    Ok(folder)
}

fn read_if_fresh(kept: &Path, stamp: &Path) -> Option<Vec<u8>> {
    let (baker, contents, inputs): (u64, u64, Vec<PathBuf>) = serde_json::from_slice(&fs::read(stamp).ok()?).ok()?;
    (baker == *BAKER && contents == digest(inputs)).then(|| fs::read(kept).ok())?
}
