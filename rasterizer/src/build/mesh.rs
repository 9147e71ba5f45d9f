//! Listing a model: each vertex is projected once, and each triangle sorted into small, large or unseen.

use postern_core::clip::ClipPoint;
use postern_core::format::{
    self, CLUSTER_VERTICES, Cluster, FULL_LIGHT, LightSample, MAX_LIGHT, MeshVertex, ModelInfo, Texture, Triangle,
};
use postern_core::model::{Model, Pose};
use postern_core::{Point, fixed};

use super::Builder;
use super::arena::put;
use super::face::{frame_of, is_animated};
use super::large::Corner;
use super::lens::Lens;
use super::object::Phase;
use super::placement::Placement;
use super::sift::{self, Sieve};
use crate::hint::keep_rolled;
use crate::record::{Batch, Head, Kind, Listed, Projected, Rules, words};
use crate::screen::Rect;
use crate::stage::Stage;
use crate::{Instance, Shading, Subject};

/// What all of a placed model's clusters share.
pub struct Mesh<'m, 'a> {
    placement: &'m Placement,
    pose: Option<&'m Pose<'a>>,
    vertices: &'a [MeshVertex],
    triangles: &'a [Triangle],
    textures: &'a [Texture],
    rules: Rules,
    pub file: u8,
    pub subject: Subject,
    /// The light on a white vertex.
    light: i32,
    /// Whether the side towards the light is brighter.
    is_sunlit: bool,
    /// For an upright sprite, the `w` that a painter sorts it by.
    pub sorting_w: Option<i32>,
    is_sprite: bool,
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

    #[inline(never)]
    fn clusters(&mut self, clusters: &[Cluster], mesh: &Mesh) {
        let (mut area, mut sides) = (self.arena.state.area, self.sides_of(self.arena.state.area));
        let lens = Lens::new(mesh.placement, &self.screen, &self.frustum, &self.stage);
        for cluster in clusters {
            if let Some(middle) = mesh.placement.reaches(cluster, mesh.centre_of(cluster), &sides) {
                self.cluster(cluster, middle, mesh, &lens);
                if area != self.arena.state.area {
                    (area, sides) = (self.arena.state.area, self.sides_of(self.arena.state.area));
                }
            }
        }
    }

    #[inline(never)]
    fn cluster(&mut self, cluster: &Cluster, middle: ClipPoint, mesh: &Mesh, lens: &Lens) -> Option<()> {
        let texture = mesh.textures.get(usize::from(cluster.texture))?;
        let (sources, triangles) = mesh.parts_of(cluster);
        let (start, roomy_start) = (batch_start(sources.len()), batch_start(CLUSTER_VERTICES));
        while self.arena.free(Kind::Batch, triangles.len()).len() < roomy_start + triangles.len() {
            self.arena.make_room()?;
        }
        let area = self.arena.state.area;
        let record = self.arena.free(Kind::Batch, triangles.len());
        let (front, listed) = record.split_at_mut_checked(roomy_start)?;
        let vertices = bytemuck::cast_slice_mut(&mut front[batch_start(0)..]).first_chunk_mut()?;
        let listed: &mut [Listed] = bytemuck::cast_slice_mut(listed);

        let reach = lens.reach_of(middle, mesh.placement.radius_of(cluster));
        let unfit = mesh.project(lens, cluster, sources, reach.is_clear, vertices);
        let is_textured = cluster.flags & Cluster::PLAIN == 0
            && matches!(self.stage.settings.shading, Shading::Lit | Shading::Textured);
        let facing =
            if cluster.flags & Cluster::TWO_SIDED != 0 { 0 } else { 1 - 2 * i32::from(mesh.placement.is_mirrored) };
        let uv_shift = cluster.uv_shift.min(12);
        let mut sieve = Sieve {
            vertices,
            unfit,
            facing,
            texture: is_textured.then_some((sources, uv_shift)),
            origin: Projected::BIAS + (area.top << 4) - 7,
            rows: area.bottom - area.top,
            width: area.right,
            large: 0,
        };
        let count =
            if reach.is_clear { sieve.sift::<true>(triangles, listed) } else { sieve.sift::<false>(triangles, listed) };
        let large = sieve.large;
        if count == 0 && large == 0 {
            return Some(());
        }

        let mut rules = mesh.rules;
        let depth = self.stage.depth_at(&self.frustum, middle.0[2]);
        let sorting_depth = mesh.sorting_w.map_or(depth, |w| self.stage.depth_at(&self.frustum, w));
        Phase::of(texture).apply(&mut rules, &self.stage, mesh.number(), sorting_depth);
        let frame = frame_of(cluster.texture, texture, self.stage.ticks);
        self.stats.animated |= is_animated(texture);
        let [top, last] = sift::rows_of(&listed[..count]).map(|row| area.top + row);
        if let Some(rect) = (Rect { left: reach.left, right: reach.right, top, bottom: last + 1 }).overlap(area) {
            let batch = Batch {
                first_vertex: cluster.first_vertex,
                texture: frame,
                vertex_count: sources.len() as u8,
                triangle_count: count as u8,
                uv_shift,
                flags: if mesh.is_shaded { cluster.flags } else { cluster.flags & !Cluster::TINTED },
                farthest: if mesh.sorting_w.is_some() {
                    Batch::SORTS_AS_ONE
                } else {
                    (self.stage.depth_at(&self.frustum, reach.far_w) >> 4) as u16
                },
            };
            let mut front = &mut front[words::<Head>()..];
            put(&mut front, &[rules.in_fog(self.stage.fog_at(depth))]);
            put(&mut front, &[batch]);
            for index in if start < roomy_start { 0..count } else { 0..0 } {
                record[start + index] = record[roomy_start + index];
                keep_rolled();
            }
            self.arena.commit(Head::new(Kind::Batch, mesh.file, mesh.subject), rect, start + count, count);
        }
        if large != 0 {
            self.large_triangles(cluster, large, (frame, texture), mesh, rules);
        }
        Some(())
    }

    /// Lists each of the cluster's triangles that has its bit set in `large` as a surface.
    #[inline(never)]
    fn large_triangles(
        &mut self,
        cluster: &Cluster,
        mut large: u128,
        (frame, texture): (u16, &Texture),
        mesh: &Mesh,
        rules: Rules,
    ) -> Option<()> {
        let ((sources, triangles), number) = (mesh.parts_of(cluster), mesh.number());
        let corner =
            |at: usize| Some(mesh.corner(cluster, cluster.first_vertex.wrapping_add(at as u32), sources.get(at)?));
        // A sprite's two triangles are flat and evenly mapped, so they can be one surface.
        if let ([one, other], 0b11, true) = (triangles, large, mesh.is_sprite)
            && let Some(([a, b, c], fourth)) = quad(*one, *other)
        {
            return self.large_polygon(
                [corner(a)?, corner(b)?, corner(c)?],
                Some(corner(fourth)?.point),
                cluster,
                (frame, texture),
                mesh,
                (rules, number),
            );
        }
        while large != 0 {
            let [a, b, c] = triangles.get(large.trailing_zeros() as usize)?.corners();
            let [b, c] = if mesh.placement.is_mirrored { [c, b] } else { [b, c] };
            self.large_polygon(
                [corner(a)?, corner(b)?, corner(c)?],
                None,
                cluster,
                (frame, texture),
                mesh,
                (rules, number),
            );
            large &= large - 1;
        }
        Some(())
    }
}

impl Mesh<'_, '_> {
    #[inline(always)]
    fn pose_for(&self, cluster: &Cluster) -> Option<&Pose<'_>> {
        self.pose.filter(|_| cluster.flags & Cluster::POSED != 0)
    }

    #[inline(always)]
    fn centre_of(&self, cluster: &Cluster) -> [i32; 3] {
        self.pose_for(cluster).map_or(cluster.centre.map(i32::from), |pose| pose.centre(cluster))
    }

    /// Its place in the order in which the game drew its objects, after the level's props.
    #[inline(always)]
    fn number(&self) -> u16 {
        if let Subject::Object(number) = self.subject { number.saturating_add(1) } else { 0 }
    }

    #[inline(always)]
    fn parts_of(&self, cluster: &Cluster) -> (&[MeshVertex], &[Triangle]) {
        (
            format::run(self.vertices, cluster.first_vertex, cluster.vertex_count.min(CLUSTER_VERTICES as u8).into()),
            format::run(self.triangles, cluster.first_triangle, cluster.triangle_count.min(Sieve::CAPACITY).into()),
        )
    }

    /// Puts a cluster's `sources` on the screen, lit, as [`Lens::project`] does.
    #[inline(always)]
    fn project(
        &self,
        lens: &Lens,
        cluster: &Cluster,
        sources: &[MeshVertex],
        is_clear: bool,
        vertices: &mut [Projected; CLUSTER_VERTICES],
    ) -> u32 {
        let (first, pose, light) = (cluster.first_vertex, self.pose_for(cluster), self.light);
        if is_clear && pose.is_none() && self.is_shaded && !self.is_sunlit {
            return lens.project::<true>(sources, vertices, move |_, it| (at_rest(it), shaded(light, it.shade)));
        }
        lens.project::<false>(sources, vertices, |number, source| {
            let index = first.wrapping_add(number);
            (pose.map_or(at_rest(source), |pose| pose.position(index, source)), self.light_on(cluster, index, source))
        })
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
    fn corner(&self, cluster: &Cluster, index: u32, vertex: &MeshVertex) -> Corner {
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

/// The corners of `one`, turned so that the far corner of `other` comes next round their joint outline, and that corner.
fn quad(one: Triangle, other: Triangle) -> Option<([usize; 3], usize)> {
    let (mut corners, others) = (one.corners(), other.corners());
    let alone = corners.iter().position(|corner| !others.contains(corner))?;
    corners = core::array::from_fn(|at| corners[(alone + 2 + at) % 3]);
    Some((corners, others.into_iter().find(|corner| !corners.contains(corner))?))
}

/// The words before a batch's triangles.
#[inline(always)]
fn batch_start(vertices: usize) -> usize {
    words::<Head>() + words::<Rules>() + words::<Batch>() + vertices * words::<Projected>()
}

/// Without a level, depth is scaled to suit the first model, which may be a ring or a mountain.
fn depth_bits_for(placement: &Placement, eye: Point) -> i32 {
    let bits = |steps: u32| steps.max(1).ilog2() as i32 - 16;
    let distance = placement.centre.minus(eye).iter().map(|part| part.unsigned_abs()).max().unwrap_or(0);
    Stage::DEPTH_BITS
        + (bits(placement.radius as u32) - 3).max(bits(distance.max(placement.radius as u32)).clamp(-6, 0))
}
