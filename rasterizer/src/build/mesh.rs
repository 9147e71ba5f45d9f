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
use super::sift::Sieve;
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
        for cluster in clusters {
            if let Some(middle) = mesh.placement.reaches(cluster, mesh.centre_of(cluster), &sides) {
                self.cluster(cluster, middle, mesh);
                if area != self.arena.state.area {
                    (area, sides) = (self.arena.state.area, self.sides_of(self.arena.state.area));
                }
            }
        }
    }

    #[inline(never)]
    fn cluster(&mut self, cluster: &Cluster, middle: ClipPoint, mesh: &Mesh) -> Option<()> {
        let texture = mesh.textures.get(usize::from(cluster.texture))?;
        let sources = format::run(mesh.vertices, cluster.first_vertex, cluster.vertex_count.into());
        let triangles =
            format::run(mesh.triangles, cluster.first_triangle, cluster.triangle_count.min(Sieve::CAPACITY).into());
        let mut vertices = [Projected::default(); CLUSTER_VERTICES];
        let lens = Lens { placement: mesh.placement, screen: &self.screen, frustum: &self.frustum, stage: &self.stage };
        let (extent, is_clear) = lens.extent_of(middle, mesh.placement.radius_of(cluster));
        let at_rest = sources.iter().map(|source| source.position.map(i32::from));
        let mut unfit = match mesh.pose_for(cluster) {
            Some(pose) => lens.project::<false>(
                (cluster.first_vertex..).zip(sources).map(|(index, source)| pose.position(index, source)),
                &mut vertices,
            ),
            None if is_clear => lens.project::<true>(at_rest, &mut vertices),
            None => lens.project::<false>(at_rest, &mut vertices),
        };
        // Products of longer sides would overflow.
        if (extent.right - extent.left).max(extent.bottom - extent.top) > 1900 {
            unfit = u32::MAX;
        }
        mesh.add_light(cluster, sources, &mut vertices);

        let start = batch_start(cluster);
        while self.arena.free(Kind::Batch, triangles.len()).len() < start + triangles.len() {
            self.arena.make_room()?;
        }
        let area = self.arena.state.area;
        let (front, listed) = self.arena.free(Kind::Batch, triangles.len()).split_at_mut_checked(start)?;
        let (mut front, listed) = (&mut front[words::<Head>()..], bytemuck::cast_slice_mut(listed));
        let is_textured = cluster.flags & Cluster::PLAIN == 0
            && matches!(self.stage.settings.shading, Shading::Lit | Shading::Textured);
        let facing =
            if cluster.flags & Cluster::TWO_SIDED != 0 { 0 } else { 1 - 2 * i32::from(mesh.placement.is_mirrored) };
        let mut sieve = Sieve { vertices: &vertices, unfit, facing, is_textured, area, large: 0 };
        let (count, mut large) = (sieve.sift(triangles, listed), sieve.large);
        if count == 0 && large == 0 {
            return Some(());
        }

        let mut rules = mesh.rules;
        let number = if let Subject::Object(number) = mesh.subject { number.saturating_add(1) } else { 0 };
        let depth = self.stage.depth_at(&self.frustum, middle.0[2]);
        Phase::of(texture).apply(
            &mut rules,
            &self.stage,
            number,
            mesh.sorting_w.map_or(depth, |w| self.stage.depth_at(&self.frustum, w)),
        );
        let frame = frame_of(cluster.texture, texture, self.stage.ticks);
        self.stats.animated |= is_animated(texture);
        let rows = |(top, last): (u8, u8), listed: &Listed| (top.min(listed.top), last.max(listed.last));
        let (top, last) = listed[..count].iter().fold((u8::MAX, 0), rows);
        let rows = Rect { top: area.top + i32::from(top), bottom: area.top + i32::from(last) + 1, ..extent };
        if let Some(rect) = rows.overlap(area).filter(|_| count > 0) {
            let flags = if mesh.is_shaded { cluster.flags } else { cluster.flags & !Cluster::TINTED };
            put(&mut front, &[rules.in_fog(self.stage.fog_at(depth))]);
            let (vertex_count, triangle_count, uv_shift) =
                (cluster.vertex_count, count as u8, cluster.uv_shift.min(12));
            put(
                &mut front,
                &[Batch {
                    first_vertex: cluster.first_vertex,
                    texture: frame,
                    vertex_count,
                    triangle_count,
                    uv_shift,
                    flags,
                    sorts_as_one: mesh.sorting_w.is_some().into(),
                }],
            );
            put(&mut front, &vertices[..sources.len()]);
            self.arena.commit(Head::new(Kind::Batch, mesh.file, mesh.subject), rect, start + count, count);
        }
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

    #[inline(never)]
    fn add_light(&self, cluster: &Cluster, sources: &[MeshVertex], vertices: &mut [Projected]) {
        for (number, (source, vertex)) in sources.iter().zip(vertices).enumerate() {
            // Half a level more, so that the table's rows are rounded to.
            vertex.shade |=
                (self.light_on(cluster, cluster.first_vertex.wrapping_add(number as u32), source) + 64) as u32;
        }
    }

    #[inline(always)]
    fn to_clip(&self, cluster: &Cluster, index: u32, vertex: &MeshVertex) -> ClipPoint {
        self.placement
            .to_clip(self.pose_for(cluster).map_or(vertex.position.map(i32::from), |pose| pose.position(index, vertex)))
    }

    /// The light on a vertex, in sixteenths.
    #[inline(always)]
    fn light_on(&self, cluster: &Cluster, index: u32, vertex: &MeshVertex) -> i32 {
        let shade = if self.is_shaded { i32::from(vertex.shade) + 1 } else { 256 };
        let light = (shade * self.light) >> 4;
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

/// The corners of `one`, turned so that the far corner of `other` comes next round their joint outline, and that corner.
fn quad(one: Triangle, other: Triangle) -> Option<([usize; 3], usize)> {
    let (mut corners, others) = (one.corners(), other.corners());
    let alone = corners.iter().position(|corner| !others.contains(corner))?;
    corners = core::array::from_fn(|at| corners[(alone + 2 + at) % 3]);
    Some((corners, others.into_iter().find(|corner| !corners.contains(corner))?))
}

/// The words before a batch's triangles.
#[inline(always)]
fn batch_start(cluster: &Cluster) -> usize {
    words::<Head>() + words::<Rules>() + words::<Batch>() + usize::from(cluster.vertex_count) * words::<Projected>()
}

/// Without a level, depth is scaled to suit the first model, which may be a ring or a mountain.
fn depth_bits_for(placement: &Placement, eye: Point) -> i32 {
    let bits = |steps: u32| steps.max(1).ilog2() as i32 - 16;
    let distance = placement.centre.minus(eye).iter().map(|part| part.unsigned_abs()).max().unwrap_or(0);
    Stage::DEPTH_BITS
        + (bits(placement.radius as u32) - 3).max(bits(distance.max(placement.radius as u32)).clamp(-6, 0))
}
