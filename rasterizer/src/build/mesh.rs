//! Listing a model: its pose and its light, which all of its clusters share.

use postern_core::clip::ClipPoint;
use postern_core::format::{
    self, CLUSTER_VERTICES, Cluster, FULL_LIGHT, LightSample, MAX_LIGHT, MeshVertex, ModelInfo, Texture, Triangle,
};
use postern_core::model::{Model, Pose};
use postern_core::{Point, fixed};

use super::Builder;
use super::large::Corner;
use super::lens::Lens;
use super::placement::Placement;
use super::sift::Sieve;
use crate::hint::keep_rolled;
use crate::record::{Projected, Rules};
use crate::stage::Stage;
use crate::{Instance, Shading, Subject};

/// What all of a placed model's clusters share.
pub struct Mesh<'m, 'a> {
    pub placement: &'m Placement,
    pose: Option<&'m Pose<'a>>,
    vertices: &'a [MeshVertex],
    triangles: &'a [Triangle],
    textures: &'a [Texture],
    pub rules: Rules,
    pub file: u8,
    pub subject: Subject,
    /// The light on a white vertex.
    light: i32,
    /// Whether the side towards the light is brighter.
    is_sunlit: bool,
    /// For an upright sprite, the `w` that a painter sorts it by.
    pub sorting_w: Option<i32>,
    pub is_sprite: bool,
    /// Whether vertices' own greys and colours show.
    pub is_shaded: bool,
}

impl<'a> Builder<'_, 'a> {
    pub fn model(&mut self, model: &Model<'a>, instance: &Instance) {
        let subject = self.next_object();
        let Some(placement) = self.place(model, instance) else { return };
        if self.level.is_none() && self.objects == 1 {
            self.stage.depth_bits = depth_bits_for(&placement, self.frustum.eye);
        }
        let Some(rules) = self.admit(placement.centre, placement.radius, &instance.state) else { return };
        let light = match (instance.light, &self.level) {
            (Some(light), _) => ((light * f32::from(FULL_LIGHT)) as i32).clamp(0, 255),
            (None, Some((level, _))) => level.light_at(placement.centre).into(),
            (None, None) => FULL_LIGHT.into(),
        };
        self.mesh(model, instance, &placement, rules, light, subject);
    }

    #[inline(never)]
    pub(super) fn mesh(
        &mut self,
        model: &Model<'a>,
        instance: &Instance,
        placement: &Placement,
        rules: Rules,
        light: i32,
        subject: Subject,
    ) {
        let Some(file) = self.stage.number_of(model.file()) else {
            self.arena.state.dropped += 1;
            return;
        };
        let is_shaded = self.stage.settings.shading != Shading::Textured;
        let has_baked_light =
            self.level.as_ref().is_some_and(|(level, _)| !level.file().section::<LightSample>().is_empty());
        let mesh = Mesh {
            placement,
            pose: None,
            vertices: model.file().section(),
            triangles: model.file().section(),
            textures: model.file().section(),
            rules,
            file,
            subject,
            light: if is_shaded {
                (light + self.lamps.at(placement.centre, &self.stage)).min(MAX_LIGHT.into())
            } else {
                FULL_LIGHT.into()
            },
            is_sunlit: is_shaded
                && has_baked_light
                && instance.light.is_none()
                && model.info().facing == ModelInfo::FIXED,
            is_shaded,
            is_sprite: model.info().facing != ModelInfo::FIXED,
            // Such sprites are parallel, so at any one height their depths are in the right order. This is about
            // that of the bodies in view.
            sorting_w: (self.stage.settings.painter && model.info().facing == ModelInfo::UPRIGHT).then(|| {
                let ([x, y, _], is_looking_up) = (placement.centre.0, self.frustum.rows[2][2] > 0);
                let rise = if is_looking_up { Point::METRE / 2 } else { -Point::METRE };
                self.frustum.to_clip(Point([x, y, self.frustum.eye.0[2] + rise])).0[2]
            }),
        };
        if model.clusters().iter().any(|cluster| cluster.flags & Cluster::POSED != 0) {
            self.posed_clusters(model, instance, mesh);
        } else {
            self.clusters(model.clusters(), &mesh);
        }
    }

    /// Apart, so that only models with joints pay for a pose on the stack.
    #[inline(never)]
    fn posed_clusters(&mut self, model: &Model<'a>, instance: &Instance, mesh: Mesh<'_, 'a>) {
        model
            .with_pose(&instance.animation, |pose| self.clusters(model.clusters(), &Mesh { pose: Some(pose), ..mesh }));
    }
}

impl Mesh<'_, '_> {
    #[inline(always)]
    fn pose_for(&self, cluster: &Cluster) -> Option<&Pose<'_>> {
        self.pose.filter(|_| cluster.flags & Cluster::POSED != 0)
    }

    #[inline(always)]
    pub fn centre_of(&self, cluster: &Cluster) -> [i32; 3] {
        self.pose_for(cluster).map_or(cluster.centre.map(i32::from), |pose| pose.centre(cluster))
    }

    /// Its place in the order in which the game drew its objects, after the level's props.
    #[inline(always)]
    pub fn number(&self) -> u16 {
        if let Subject::Object(number) = self.subject { number.saturating_add(1) } else { 0 }
    }

    #[inline(always)]
    pub fn parts_of(&self, cluster: &Cluster) -> (&[MeshVertex], &[Triangle]) {
        (
            format::run(self.vertices, cluster.first_vertex, cluster.vertex_count.min(CLUSTER_VERTICES as u8).into()),
            format::run(self.triangles, cluster.first_triangle, cluster.triangle_count.min(Sieve::CAPACITY).into()),
        )
    }

    #[inline(always)]
    pub fn texture_of(&self, cluster: &Cluster) -> Option<&Texture> {
        self.textures.get(usize::from(cluster.texture))
    }

    /// Puts a cluster's `sources` on the screen, as [`Lens::project`] does.
    #[inline(always)]
    pub fn project(
        &self,
        lens: &Lens,
        cluster: &Cluster,
        sources: &[MeshVertex],
        is_clear: bool,
        vertices: &mut [Projected; CLUSTER_VERTICES],
    ) -> u32 {
        let (first, pose) = (cluster.first_vertex, self.pose_for(cluster));
        if is_clear && pose.is_none() {
            return lens.project::<true>(sources, vertices, |_, source| at_rest(source));
        }
        lens.project::<false>(sources, vertices, |number, source| {
            pose.map_or(at_rest(source), |pose| pose.position(first.wrapping_add(number), source))
        })
    }

    /// Lights those of a cluster's `vertices` that a batch has kept.
    #[inline(never)]
    pub fn add_light(&self, cluster: &Cluster, sources: &[MeshVertex], vertices: &mut [Projected]) {
        for vertex in vertices {
            keep_rolled();
            let Some(source) = sources.get(vertex.number()) else { return };
            vertex.add_light(self.light_on(cluster, cluster.first_vertex.wrapping_add(vertex.number() as u32), source));
        }
    }

    #[inline(always)]
    fn to_clip(&self, cluster: &Cluster, index: u32, vertex: &MeshVertex) -> ClipPoint {
        self.placement
            .transform
            .apply(self.pose_for(cluster).map_or(at_rest(vertex), |pose| pose.position(index, vertex)))
    }

    /// The light on a vertex, in sixteenths.
    #[inline(always)]
    fn light_on(&self, cluster: &Cluster, index: u32, vertex: &MeshVertex) -> i32 {
        let light = shaded(self.light, if self.is_shaded { vertex.shade } else { u8::MAX });
        if !self.is_sunlit {
            return light;
        }
        let normal = self.pose_for(cluster).map_or(vertex.normal.map(i32::from), |pose| pose.normal(index, vertex));
        // From 0.7 on the far side to 1.2 on the near one.
        let factor = 243 + (fixed::dot(self.placement.sun, normal) >> 8).clamp(-64, 64);
        ((light * factor) >> 8).min(i32::from(MAX_LIGHT) << 4)
    }

    #[inline(never)]
    pub fn corner(&self, cluster: &Cluster, index: u32, vertex: &MeshVertex) -> Corner {
        Corner {
            point: self.to_clip(cluster, index, vertex),
            uv: vertex.uv,
            light: self.light_on(cluster, index, vertex),
            tint: vertex.tint,
        }
    }
}

#[inline(always)]
fn at_rest(vertex: &MeshVertex) -> [i32; 3] {
    [vertex.position[0].into(), vertex.position[1].into(), vertex.position[2].into()]
}

/// `light` on a vertex of this grey, in sixteenths.
#[inline(always)]
fn shaded(light: i32, grey: u8) -> i32 {
    (i32::from(grey) * light + light) >> 4
}

/// Without a level, depth is scaled to suit the first model, which may be a ring or a mountain.
fn depth_bits_for(placement: &Placement, eye: Point) -> i32 {
    let bits = |steps: u32| steps.max(1).ilog2() as i32 - 16;
    let distance = placement.centre.minus(eye).iter().map(|part| part.unsigned_abs()).max().unwrap_or(0);
    Stage::DEPTH_BITS
        + (bits(placement.radius as u32) - 3).max(bits(distance.max(placement.radius as u32)).clamp(-6, 0))
}
