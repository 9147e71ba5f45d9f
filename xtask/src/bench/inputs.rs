//! Where a case's baked file and poses come from.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use postern::Baked;
use postern_bake::{Kind, Options, Up};
use postern_bench::{Case, Job, Pose};

use super::tools::{digest, output, root, scratch};
use super::{bakes, poses};

#[derive(Clone)]
pub enum Source {
    /// A scene of `workloads/generate.py`.
    Workload {
        scene: &'static str,
        rooms: u32,
    },
    /// A file that `workloads/features.py` writes.
    Feature(&'static str),
    /// One of the demo's baked files.
    BuiltIn(&'static [u8]),
    File(PathBuf),
}

pub struct Input {
    poses: Vec<Pose>,
    /// Words, so that it is aligned.
    file: Vec<u32>,
    pub has_level: bool,
    /// A workload's OBJ file, which the peer draws too.
    pub workload: Option<PathBuf>,
}

impl Source {
    pub fn load(&self) -> Result<Input> {
        match self {
            Self::Workload { scene, rooms } => {
                let obj = generated("generate", &[format!("--rooms={rooms}")])?.join(scene).with_extension("obj");
                Ok(Input { workload: Some(obj.clone()), ..with_cameras(obj, !scene.starts_with("knot"))? })
            }
            Self::Feature(file) => with_cameras(generated("features", &[])?.join(file), !file.ends_with(".gltf")),
            Self::BuiltIn(bytes) => Input::new(bytes).context("the demo"),
            Self::File(path) => {
                Input::new(&bakes::baked(path, &Options::default())?).with_context(|| path.display().to_string())
            }
        }
    }
}

impl Input {
    fn new(bytes: &[u8]) -> Result<Self> {
        let mut file = vec![0; bytes.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut file)[..bytes.len()].copy_from_slice(bytes);
        let baked = Baked::open(bytemuck::cast_slice(&file))?;
        Ok(Self { poses: poses::choose(baked), has_level: baked.level().is_some(), file, workload: None })
    }

    pub fn job(&self, case: Case) -> Job<'_> {
        Job { case, poses: &self.poses, file: bytemuck::cast_slice(&self.file) }
    }
}

fn with_cameras(source: PathBuf, is_level: bool) -> Result<Input> {
    let options =
        Options { up: Up::Z, kind: Some(if is_level { Kind::Level } else { Kind::Model }), ..Options::default() };
    let input = Input::new(&bakes::baked(&source, &options)?)?;
    Ok(Input { poses: poses::read(&source.with_extension("cameras.csv"))?, ..input })
}

/// The folder that one of the scripts in `workloads` has written.
fn generated(script: &str, options: &[String]) -> Result<PathBuf> {
    let (scripts, folder) = (root().join("workloads"), scratch(&format!("{script}{}", options.concat()))?);
    let (stamp, version) = (folder.join("stamp"), digest([scripts.clone()]).to_le_bytes());
    // Another run, for the other processor, may want the same scenes.
    let turn = std::fs::File::create(folder.join("lock"))?;
    turn.lock()?;
    if !std::fs::read(&stamp).is_ok_and(|stamp| stamp == version) {
        let mut python = Command::new("python3");
        python.arg("-B").arg(scripts.join(script).with_extension("py")).arg(&folder).args(options);
        output(&mut python, "install it").context("the scenes are written by Python 3, with numpy and pillow")?;
        std::fs::write(stamp, version)?;
    }
    Ok(folder)
}
