//! Listing a model: each vertex is projected once, and each triangle sorted into small, large or unseen.

use postern_core::clip::{ClipPoint, Sides};
use postern_core::format::{
    self, CLUSTER_VERTICES, Cluster, FULL_LIGHT, LightSample, MAX_LIGHT, MeshVertex, ModelInfo, Texture, Triangle,
};
use postern_core::model::{Model, Pose};
use postern_core::{Point, fixed};

use super::Builder;
use super::arena::put;
use super::face::{frame_of, is_animated};
use super::large::Corner;
use super::object::Phase;
use super::placement::Placement;
use crate::record::{Batch, Entry, Head, Kind, Listed, Projected, Rules, words};
use crate::screen::{Rect, first_centre};
use crate::stage::{NEAREST, Stage};
use crate::{Instance, Shading, Subject};

/// Below this size, in sixteenths of a pixel, no triangle shows a lack of perspective.
const TINY: i32 = 192;
/// A triangle's size in sixteenths of a pixel, times its change of depth over its depth, may reach this before its
/// texture is out by three quarters of a pixel.
const WARP_LIMIT: i32 = 48;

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
    /// Whether vertices' own greys and colours show.
    pub is_shaded: bool,
}

/// A projected vertex. Its depth is 0 if it is too near, or too far off the screen, for a small triangle.
#[derive(Clone, Copy, Default)]
struct Vertex {
    x: i32,
    y: i32,
    depth: i32,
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
        let pose = model.pose(&instance.animation);
        self.clusters(model.clusters(), &Mesh { pose: Some(&pose), ..mesh });
    }

    #[inline(never)]
    fn clusters(&mut self, clusters: &[Cluster], mesh: &Mesh) {
        // Giving up rows now is cheaper than when the list is full of triangles for them.
        let triangle_words = if self.stage.settings.painter { 1 + words::<Entry>() } else { 1 };
        let words_for =
            |cluster: &Cluster| batch_start(cluster) + usize::from(cluster.triangle_count) * triangle_words * 3 / 4;
        let mut sides = self.sides_of(self.arena.state.area);
        while self.arena.rows() > 16
            && let room = self.arena.free(Kind::Batch, 0).len()
            && clusters.len() > 16
            && clusters.iter().map(words_for).sum::<usize>() > room
            && clusters.iter().filter(|cluster| mesh.reaches(cluster, &sides)).map(words_for).sum::<usize>() > room
        {
            self.arena.make_room();
            sides = self.sides_of(self.arena.state.area);
        }
        for cluster in clusters.iter().filter(|cluster| mesh.reaches(cluster, &sides)) {
            self.cluster(cluster, mesh);
        }
    }

    #[inline(never)]
    fn cluster(&mut self, cluster: &Cluster, mesh: &Mesh) -> Option<()> {
        let texture = mesh.textures.get(usize::from(cluster.texture))?;
        let sources = format::run(mesh.vertices, cluster.first_vertex, cluster.vertex_count.into());
        let triangles = format::run(mesh.triangles, cluster.first_triangle, cluster.triangle_count.min(254).into());
        let start = batch_start(cluster);
        while self.arena.free(Kind::Batch, triangles.len()).len() < start + triangles.len() {
            self.arena.make_room()?;
        }
        let mut vertices = [Vertex::default(); CLUSTER_VERTICES];
        let area = self.arena.state.area;
        let (front, listed) = self.arena.free(Kind::Batch, triangles.len()).split_at_mut_checked(start)?;
        let (mut front, stored) = front[words::<Head>()..].split_at_mut(words::<Rules>() + words::<Batch>());
        let stored: &mut [Projected] = bytemuck::try_cast_slice_mut(stored).ok()?;

        let (mut left, mut right) = (i32::MAX, 0);
        for (index, ((source, vertex), stored)) in
            (cluster.first_vertex..=u32::MAX).zip(sources.iter().zip(&mut vertices).zip(stored))
        {
            let point = mesh.to_clip(cluster, index, source);
            if !point.is_inside(Sides::GuardBand) {
                continue;
            }
            let (place, inverse) = self.screen.project(point);
            let depth = self.stage.depth_from(&self.frustum, inverse);
            if depth < NEAREST {
                *vertex = Vertex { x: place.x, y: place.y, depth };
                let shade = (depth as u32) << 12 | (mesh.light_on(cluster, index, source) + 64) as u32;
                *stored =
                    Projected { x: (place.x + Projected::BIAS) as u16, y: (place.y + Projected::BIAS) as u16, shade };
                (left, right) = (left.min(place.x), right.max(place.x));
            }
        }

        let is_plain = cluster.flags & Cluster::PLAIN != 0
            || matches!(self.stage.settings.shading, Shading::Gouraud | Shading::Flat);
        let sorted = sort_triangles(
            triangles,
            &vertices,
            cluster,
            mesh.placement.is_mirrored,
            is_plain,
            area,
            bytemuck::cast_slice_mut(listed),
        );
        let mut rules = mesh.rules;
        let number = if let Subject::Object(number) = mesh.subject { number.saturating_add(1) } else { 0 };
        let depth = self.stage.depth_at(&self.frustum, mesh.placement.to_clip(mesh.centre_of(cluster)).0[2]);
        Phase::of(texture).apply(&mut rules, &self.stage, number, depth);
        let frame = frame_of(cluster.texture, texture, self.stage.ticks);
        self.stats.animated |= is_animated(texture) && (sorted.count > 0 || sorted.has_large);
        let rect =
            Rect { left: first_centre(left.min(right)), right: first_centre(right), ..sorted.rows }.overlap(area);
        if let Some(rect) = rect.filter(|_| sorted.count > 0) {
            let flags = if mesh.is_shaded { cluster.flags } else { cluster.flags & !Cluster::TINTED };
            put(&mut front, &[rules.in_fog(self.stage.fog_at(depth))]);
            let (vertex_count, triangle_count, uv_shift) =
                (cluster.vertex_count, sorted.count as u8, cluster.uv_shift.min(12));
            put(
                &mut front,
                &[Batch {
                    first_vertex: cluster.first_vertex,
                    texture: frame,
                    vertex_count,
                    triangle_count,
                    uv_shift,
                    flags,
                    unused: 0,
                }],
            );
            self.arena.commit(
                Head::new(Kind::Batch, mesh.file, mesh.subject),
                rect,
                start + sorted.count,
                sorted.count,
            );
        }
        if sorted.has_large {
            for (_, triangle) in
                triangles.iter().enumerate().filter(|(index, _)| sorted.large[index / 32 % 8] >> (index % 32) & 1 != 0)
            {
                let corner = |at: usize| {
                    Some(mesh.corner(cluster, cluster.first_vertex.wrapping_add(at as u32), sources.get(at)?))
                };
                let [a, b, c] = triangle.corners();
                let corners = if mesh.placement.is_mirrored {
                    [corner(a)?, corner(c)?, corner(b)?]
                } else {
                    [corner(a)?, corner(b)?, corner(c)?]
                };
                self.large_triangle(corners, cluster, (frame, texture), mesh, rules, number);
            }
        }
        Some(())
    }
}

struct Sorted {
    /// How many small triangles were listed, and their rows.
    count: usize,
    rows: Rect,
    /// One bit for each triangle that needs clipping or true perspective.
    large: [u32; 8],
    has_large: bool,
}

/// Writes the small triangles that face the eye and hold a pixel of `area` to `listed`, and notes the large ones.
#[inline(always)]
fn sort_triangles(
    triangles: &[Triangle],
    vertices: &[Vertex; CLUSTER_VERTICES],
    cluster: &Cluster,
    is_mirrored: bool,
    is_plain: bool,
    area: Rect,
    listed: &mut [Listed],
) -> Sorted {
    let mut sorted = Sorted { count: 0, rows: Rect::NOTHING, large: [0; 8], has_large: false };
    let facing = if cluster.flags & Cluster::TWO_SIDED != 0 {
        0
    } else if is_mirrored {
        -1
    } else {
        1
    };
    for (index, triangle) in triangles.iter().enumerate() {
        let [a, b, c] = triangle.corners().map(|corner| vertices[corner]);
        let (left, right) = (a.x.min(b.x).min(c.x), a.x.max(b.x).max(c.x));
        let (top, bottom) = (a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y));
        let (size, farthest) = ((right - left) | (bottom - top), a.depth.min(b.depth).min(c.depth));
        let is_warped = || {
            !is_plain
                && (right - left).max(bottom - top) * (a.depth.max(b.depth).max(c.depth) - farthest)
                    > WARP_LIMIT * farthest
        };
        if farthest == 0 || size >= TINY && (size >= Projected::BIAS || is_warped()) {
            sorted.large[index / 32 % 8] |= 1 << (index % 32);
            sorted.has_large = true;
            continue;
        }
        let turn = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
        if turn * facing > 0 || turn == 0 {
            continue;
        }
        let rect = Rect {
            left: first_centre(left),
            right: first_centre(right),
            top: first_centre(top),
            bottom: first_centre(bottom),
        };
        let (Some(rect), Some(slot)) = (rect.overlap(area), listed.get_mut(sorted.count)) else { continue };
        *slot =
            Listed { top: (rect.top - area.top) as u8, last: (rect.bottom - 1 - area.top) as u8, corners: *triangle };
        (sorted.count, sorted.rows.top, sorted.rows.bottom) =
            (sorted.count + 1, sorted.rows.top.min(rect.top), sorted.rows.bottom.max(rect.bottom));
    }
    sorted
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
    fn reaches(&self, cluster: &Cluster, sides: &super::placement::Sides) -> bool {
        self.placement.reaches(cluster, self.centre_of(cluster), sides)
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
