//! Models, and posing them.

mod animation;
mod motion;
mod pose;

use animation::Playback;
pub use animation::{Animation, Clip};
use glam::Vec3;
use motion::Moment;
pub use pose::Pose;

use crate::baked::check;
use crate::format::{self, CLUSTER_VERTICES, ClipInfo, Cluster, MeshVertex, ModelInfo, Texture, Triangle};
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

    /// The stem of its source file.
    pub fn name(&self) -> &'a str {
        self.file.text(self.info.name)
    }

    /// Its size and scale.
    pub fn info(&self) -> &'a ModelInfo {
        self.info
    }

    /// The least and greatest corner of the box around it at rest, in metres from its origin.
    pub fn bounds(&self) -> [Vec3; 2] {
        self.info.bounds.map(Vec3::from)
    }

    /// Its clusters.
    pub fn clusters(&self) -> &'a [Cluster] {
        format::run(self.file.section(), self.info.first_cluster, self.info.cluster_count)
    }

    /// Its clips, in the order of its source file.
    pub fn clips(&self) -> impl ExactSizeIterator<Item = Clip> + Clone + use<'a> {
        let clips = self.clip_records().get(1..).unwrap_or_default();
        clips.iter().enumerate().map(|(index, clip)| Clip { index: index as u16, length: clip.length })
    }

    /// The clip at `index`.
    pub fn clip_at(&self, index: usize) -> Option<Clip> {
        self.clips().nth(index)
    }

    /// The clip with this name; failing that, one whose name differs only in case.
    pub fn clip(&self, name: &str) -> Option<Clip> {
        let exact = self.clips().find(|&clip| self.clip_name(clip) == name);
        exact.or_else(|| self.clips().find(|&clip| self.clip_name(clip).eq_ignore_ascii_case(name)))
    }

    /// The name of one of its clips.
    pub fn clip_name(&self, clip: Clip) -> &'a str {
        self.clip_records().get(clip.index() + 1).map_or("", |clip| self.file.text(clip.name))
    }

    /// Works out where its joints are at one moment. A clip that it does not have leaves it at rest.
    #[inline]
    pub fn pose(&self, animation: &Animation) -> Pose<'a> {
        self.with_pose(animation, Pose::clone)
    }

    /// Lends that pose to `take`, which saves the stack a second copy of it.
    #[inline(always)]
    pub fn with_pose<T>(&self, animation: &Animation, take: impl FnOnce(&Pose<'a>) -> T) -> T {
        let mut pose = Pose::unmoved(self.file.section(), self.info.influence_offset);
        if self.info.joint_count > 0 {
            self.bend(&mut pose, animation);
        }
        take(&pose)
    }

    fn bend(&self, pose: &mut Pose, animation: &Animation) {
        let (playing, share) = (self.moment(&animation.playing), animation.fading_share());
        let fading = (share > 0).then(|| (self.moment(&animation.fading), share));
        if !playing.tracks.is_empty() || fading.is_some() {
            let joints = format::run(self.file.section(), self.info.first_joint, self.info.joint_count.into());
            pose.bend(joints, playing, fading);
        }
    }

    fn moment(&self, playback: &Playback) -> Moment<'a> {
        let clips = self.clip_records();
        let clip = clips.get(usize::from(playback.number)).or(clips.first());
        let tracks = clip.map(|clip| format::run(self.file.section(), clip.first_track, clip.track_count));
        Moment { tracks: tracks.unwrap_or_default(), keys: self.file.section(), phase: playback.phase() }
    }

    /// The rest pose, and then the clips.
    fn clip_records(&self) -> &'a [ClipInfo] {
        format::run(self.file.section(), self.info.rest_clip, u32::from(self.info.clip_count) + 1)
    }
}

/// Posing is safe with any joints, tracks and keys, so only what drawing relies on is checked.
pub(crate) fn validate(file: Baked) -> Result<(), OpenError> {
    let holds = |length: usize, first: u32, count: u32| u64::from(first) + u64::from(count) <= length as u64;
    let clusters = file.section::<Cluster>();
    check("model", file.section::<ModelInfo>(), |_, model| {
        let lengths = [model.scale, model.radius].into_iter().all(|length| length.is_finite() && length > 0.0);
        holds(clusters.len(), model.first_cluster, model.cluster_count)
            && lengths
            && model.centre.iter().chain(model.bounds.as_flattened()).all(|coordinate| coordinate.is_finite())
            && model.facing <= ModelInfo::FACING
            && usize::from(model.joint_count) <= format::MAX_JOINTS
    })?;
    check("cluster", clusters, |_, cluster| {
        let vertices = usize::from(cluster.vertex_count);
        let triangles = format::run(file.section::<Triangle>(), cluster.first_triangle, cluster.triangle_count.into());
        holds(file.section::<MeshVertex>().len(), cluster.first_vertex, cluster.vertex_count.into())
            && vertices <= CLUSTER_VERTICES
            && triangles.len() == usize::from(cluster.triangle_count)
            && triangles.iter().all(|triangle| triangle.corners().iter().all(|&corner| corner < vertices))
            && usize::from(cluster.texture) < file.section::<Texture>().len()
            && cluster.uv_shift <= 12
    })
}
