//! Models, and posing them.

use crate::format::{self, Cluster, MeshVertex, ModelInfo};
use crate::{Baked, OpenError};

/// A model in a baked file.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    file: Baked<'a>,
    info: &'a ModelInfo,
}

impl<'a> Baked<'a> {
    /// The model at `index`.
    pub fn model_at(self, index: usize) -> Option<Model<'a>> {
        self.section::<ModelInfo>().get(index).map(|info| Model { file: self, info })
    }

    /// The model whose source file has this stem.
    pub fn model(self, name: &str) -> Option<Model<'a>> {
        self.model_at(self.section::<ModelInfo>().iter().position(|info| self.text(info.name) == name)?)
    }
}

impl<'a> Model<'a> {
    /// The file that it is in.
    pub fn file(&self) -> Baked<'a> {
        self.file
    }

    /// Its size and scale.
    pub fn info(&self) -> &'a ModelInfo {
        self.info
    }

    /// Its clusters.
    pub fn clusters(&self) -> &'a [Cluster] {
        format::run(self.file.section(), self.info.first_cluster, self.info.cluster_count)
    }

    /// Works out where its joints are at one moment.
    pub fn pose(&self, _animation: &Animation) -> Pose<'a> {
        Pose { _file: self.file }
    }
}

/// Which clip a model is playing, and how far it has got. The default is the model's rest pose.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Animation {}

/// A model's joints at one moment.
pub struct Pose<'a> {
    _file: Baked<'a>,
}

impl Pose<'_> {
    /// The position of `vertex`, which is at `index` in the file and in a posed cluster, in model units.
    #[inline]
    pub fn position(&self, _index: u32, vertex: &MeshVertex) -> [i32; 3] {
        vertex.position.map(i32::from)
    }

    /// Its normal, times 127.
    #[inline]
    pub fn normal(&self, _index: u32, vertex: &MeshVertex) -> [i32; 3] {
        vertex.normal.map(i32::from)
    }
}

pub(crate) fn validate(_file: Baked) -> Result<(), OpenError> {
    Ok(())
}
