//! The `FILE` of every command: a source to bake, a baked file, or the demo.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use postern::Baked;
use postern_bake::{Kind, Lighting, Options, Up};

use crate::files::{self, check_output};
use crate::terminal::{self, Progress};

/// The name that stands for the built-in cottage.
const DEMO: &str = "demo";
/// The largest baked file that is read, in bytes.
const MAX_BAKED_BYTES: u64 = 256 << 20;

/// A file, and how to bake it if it is a source.
#[derive(Args, Clone, Default)]
pub struct Source {
    /// A .map, .gltf, .glb, .obj or baked .pstn file, or the word "demo"
    pub file: PathBuf,
    /// How much work goes into light [default: full for bake, otherwise fast]
    #[arg(long, help_heading = "Baking")]
    light: Option<LightFlag>,
    /// A folder of images and WADs, searched before those near the map
    #[arg(long, value_name = "DIR", help_heading = "Baking")]
    textures: Option<PathBuf>,
    /// The palette for WAD2 textures [default: gfx/palette.lmp above the map]
    #[arg(long, value_name = "FILE", help_heading = "Baking")]
    palette: Option<PathBuf>,
    /// Which axis of an OBJ file points up [default: y]
    #[arg(long, help_heading = "Baking")]
    up: Option<UpFlag>,
    /// What a glTF or OBJ file is [default: judged from its contents]
    #[arg(long = "as", help_heading = "Baking")]
    kind: Option<KindFlag>,
    /// The clips of a model to keep [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Baking")]
    clips: Option<Vec<String>>,
    /// Simplify a model to at most this many triangles
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Baking")]
    triangles: Option<u32>,
    /// Bake another model into the same file; may be repeated
    #[arg(long = "model", value_name = "FILE", help_heading = "Baking")]
    models: Vec<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum LightFlag {
    None,
    Fast,
    Full,
}

#[derive(Clone, Copy, ValueEnum)]
enum UpFlag {
    Y,
    Z,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindFlag {
    Level,
    Model,
}

/// A baked file in memory, and where it came from.
pub struct Loaded {
    /// Words rather than bytes, for the alignment that reading in place needs.
    words: Vec<u32>,
    length: usize,
    name: PathBuf,
    /// Every file that was read.
    pub inputs: Vec<PathBuf>,
}

impl Source {
    /// The built-in cottage.
    pub fn demo() -> Self {
        Self { file: DEMO.into(), ..Self::default() }
    }

    /// Whether this is the built-in cottage.
    pub fn is_demo(&self) -> bool {
        self.file.as_os_str() == DEMO
    }

    /// Reads the file, baking a source with `lighting` unless the flags say otherwise.
    pub fn load(&self, lighting: Lighting) -> Result<Loaded> {
        let name = self.file.display();
        if self.is_demo() {
            self.warn_of_unused_flags();
            return Ok(Loaded::new(&self.file, postern_demo::FILE, Vec::new()));
        }
        ensure!(!self.file.is_dir(), "{name}: is a folder; give a .map, .gltf, .glb, .obj or .pstn file");
        if self.file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("pstn")) {
            let bytes = files::read(&self.file, MAX_BAKED_BYTES)?;
            self.warn_of_unused_flags();
            return Ok(Loaded::new(&self.file, &bytes, vec![self.file.clone()]));
        }
        let progress = Progress::new();
        let output =
            postern_bake::bake(&self.file, &self.options(lighting), &|stage, done| progress.show(stage, done))?;
        drop(progress);
        for warning in &output.warnings {
            terminal::note(format_args!("warning: {warning}"));
        }
        Ok(Loaded::new(&self.file, &output.bytes, output.inputs))
    }

    /// Reads the file for a command that writes `outputs`, none of which may be an input.
    pub fn load_for(&self, lighting: Lighting, outputs: &[&Path]) -> Result<Loaded> {
        // What can be known already is checked before a long bake, not after it.
        for output in outputs {
            check_output(output, std::slice::from_ref(&self.file))?;
        }
        let loaded = self.load(lighting)?;
        for output in outputs {
            check_output(output, &loaded.inputs)?;
        }
        Ok(loaded)
    }

    fn options(&self, lighting: Lighting) -> Options {
        Options {
            lighting: match self.light {
                None => lighting,
                Some(LightFlag::None) => Lighting::None,
                Some(LightFlag::Fast) => Lighting::Fast,
                Some(LightFlag::Full) => Lighting::Full,
            },
            textures: self.textures.clone(),
            palette: self.palette.clone(),
            up: if matches!(self.up, Some(UpFlag::Z)) { Up::Z } else { Up::Y },
            kind: self.kind.map(|kind| match kind {
                KindFlag::Level => Kind::Level,
                KindFlag::Model => Kind::Model,
            }),
            clips: self.clips.clone(),
            triangles: self.triangles.map(|count| count as usize),
            models: self.models.clone(),
        }
    }

    fn warn_of_unused_flags(&self) {
        let flags = [
            ("--light", self.light.is_some()),
            ("--textures", self.textures.is_some()),
            ("--palette", self.palette.is_some()),
            ("--up", self.up.is_some()),
            ("--as", self.kind.is_some()),
            ("--clips", self.clips.is_some()),
            ("--triangles", self.triangles.is_some()),
            ("--model", !self.models.is_empty()),
        ];
        for (flag, _) in flags.iter().filter(|(_, given)| *given) {
            terminal::note(format_args!("warning: {}: is baked already, so {flag} does nothing", self.file.display()));
        }
    }
}

impl Loaded {
    fn new(name: &Path, bytes: &[u8], inputs: Vec<PathBuf>) -> Self {
        let mut words = vec![0; bytes.len().div_ceil(size_of::<u32>())];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { words, length: bytes.len(), name: name.to_owned(), inputs }
    }

    /// Checks the bytes and reads them in place.
    pub fn open(&self) -> Result<Baked<'_>> {
        Baked::open(&bytemuck::cast_slice(&self.words)[..self.length]).with_context(|| self.name.display().to_string())
    }
}
