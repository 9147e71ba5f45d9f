//! What the user asked of a bake, and what every stage shares.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::{Error, Result};

/// The largest file that is read, in bytes.
const MAX_INPUT_BYTES: u64 = 256 << 20;

/// How much work goes into light.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Lighting {
    /// Everything is fully bright.
    None,
    /// One ray for each sample and light.
    Fast,
    /// Soft shadow edges and finer sky light.
    #[default]
    Full,
}

/// Which axis of an OBJ file points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Up {
    /// As Blender exports it.
    #[default]
    Y,
    /// As Postern has it.
    Z,
}

/// What a glTF or OBJ file is baked as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A place to walk in.
    Level,
    /// A thing to move about.
    Model,
}

/// How to bake.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How much work goes into light.
    pub lighting: Lighting,
    /// A folder of images and WADs, searched before those near the map.
    pub textures: Option<PathBuf>,
    /// The 768-byte palette for WAD2 textures, in place of the `gfx/palette.lmp` above the map.
    pub palette: Option<PathBuf>,
    /// Which axis of an OBJ file points up.
    pub up: Up,
    /// What a glTF or OBJ file is; judged from its contents if `None`.
    pub kind: Option<Kind>,
    /// The clips of a model to keep; all if `None`.
    pub clips: Option<Vec<String>>,
    /// Simplifies a model to at most this many triangles.
    pub triangles: Option<usize>,
    /// More models to bake into the same file, where they share its palette.
    pub models: Vec<PathBuf>,
}

/// One bake's options, and its record of warnings and of the files read.
pub(crate) struct Context<'a> {
    pub source: &'a Path,
    pub options: &'a Options,
    progress: &'a (dyn Fn(&str, f32) + Sync),
    warnings: Mutex<Vec<String>>,
    inputs: Mutex<Vec<PathBuf>>,
}

impl<'a> Context<'a> {
    pub fn new(source: &'a Path, options: &'a Options, progress: &'a (dyn Fn(&str, f32) + Sync)) -> Self {
        Self { source, options, progress, warnings: Mutex::default(), inputs: Mutex::default() }
    }

    /// Reads an input. All reading goes through here, so that the size limit holds and `view` knows what to watch.
    pub fn read(&self, path: &Path) -> Result<Vec<u8>> {
        push_once(&self.inputs, path.to_owned());
        let metadata = path.metadata().map_err(|cause| Error::in_file(path, cause))?;
        if !metadata.is_file() {
            return Err(Error::in_file(path, "it is not a file"));
        }
        let size = metadata.len();
        if size > MAX_INPUT_BYTES {
            return Err(Error::in_file(
                path,
                format!("{} MiB is over the limit of {} MiB", size >> 20, MAX_INPUT_BYTES >> 20),
            ));
        }
        std::fs::read(path).map_err(|cause| Error::in_file(path, cause))
    }

    pub fn warn(&self, warning: Error) {
        push_once(&self.warnings, warning.to_string());
    }

    pub fn progress(&self, stage: &str, done: f32) {
        (self.progress)(stage, done);
    }

    pub fn finish(self) -> (Vec<String>, Vec<PathBuf>) {
        (self.warnings.into_inner().unwrap_or_default(), self.inputs.into_inner().unwrap_or_default())
    }
}

fn push_once<T: PartialEq>(list: &Mutex<Vec<T>>, item: T) {
    if let Ok(mut list) = list.lock()
        && !list.contains(&item)
    {
        list.push(item);
    }
}
