//! Listing one cluster of a model: each vertex is projected once, and each triangle sorted into small, large or unseen.

use postern_core::clip::ClipPoint;
use postern_core::format::{CLUSTER_VERTICES, Cluster, Texture, Triangle};

use super::Builder;
use super::arena::{move_down, put};
use super::face::{frame_of, is_animated};
use super::lens::Lens;
use super::mesh::Mesh;
use super::object::Phase;
use super::sift::{self, Sieve};
use crate::Shading;
use crate::record::{Batch, Head, Kind, Listed, Projected, Rules, words};
use crate::screen::Rect;

/// The words before a batch's vertices.
const BATCH_START: usize = words::<Head>() + words::<Rules>() + words::<Batch>();

impl Builder<'_, '_> {
    #[inline(never)]
    pub(super) fn clusters(&mut self, clusters: &[Cluster], mesh: &Mesh) {
        let (mut area, mut sides) = (self.arena.state.area, self.sides_of(self.arena.state.area));
        let lens = Lens::new(mesh.placement, &self.screen, &self.frustum, &self.stage);
        let vertices = &mut [Projected::default(); _];
        for cluster in clusters {
            if let Some(middle) = mesh.placement.reaches(cluster, mesh.centre_of(cluster), &sides) {
                self.cluster(cluster, middle, mesh, &lens, vertices);
                if area != self.arena.state.area {
                    (area, sides) = (self.arena.state.area, self.sides_of(self.arena.state.area));
                }
            }
        }
    }

    #[inline(never)]
    fn cluster(
        &mut self,
        cluster: &Cluster,
        middle: ClipPoint,
        mesh: &Mesh,
        lens: &Lens,
        vertices: &mut [Projected; CLUSTER_VERTICES],
    ) -> Option<()> {
        let (texture, (sources, triangles)) = (mesh.texture_of(cluster)?, mesh.parts_of(cluster));
        let roomy_start = BATCH_START + CLUSTER_VERTICES * words::<Projected>();
        while self.arena.free(Kind::Batch, triangles.len()).len() < roomy_start + triangles.len() {
            self.arena.make_room()?;
        }
        let area = self.arena.state.area;
        let record = self.arena.free(Kind::Batch, triangles.len());
        let (front, listed) = record.split_at_mut_checked(roomy_start)?;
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
        let (mut front, kept) = front.split_at_mut(BATCH_START);
        let kept = bytemuck::cast_slice_mut(kept).first_chunk_mut()?;
        let (vertex_count, [top, last]) = sift::keep_used(&mut listed[..count], vertices, kept);
        let rect = Rect { left: reach.left, right: reach.right, top: area.top + top, bottom: area.top + last + 1 };
        if let Some(rect) = rect.overlap(area) {
            mesh.add_light(cluster, sources, &mut kept[..vertex_count]);
            let batch = Batch {
                first_vertex: cluster.first_vertex,
                texture: frame,
                vertex_count: vertex_count as u8,
                triangle_count: count as u8,
                uv_shift,
                flags: if mesh.is_shaded { cluster.flags } else { cluster.flags & !Cluster::TINTED },
                farthest: if mesh.sorting_w.is_some() {
                    Batch::SORTS_AS_ONE
                } else {
                    (self.stage.depth_at(&self.frustum, reach.far_w) >> 4) as u16
                },
            };
            front = &mut front[words::<Head>()..];
            put(&mut front, &[rules.in_fog(self.stage.fog_at(depth))]);
            put(&mut front, &[batch]);
            let start = BATCH_START + vertex_count * words::<Projected>();
            move_down(&mut record[start..roomy_start + count], roomy_start - start);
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

/// The corners of `one`, turned so that the far corner of `other` comes next round their joint outline, and that corner.
fn quad(one: Triangle, other: Triangle) -> Option<([usize; 3], usize)> {
    let (mut corners, others) = (one.corners(), other.corners());
    let alone = corners.iter().position(|corner| !others.contains(corner))?;
    corners = core::array::from_fn(|at| corners[(alone + 2 + at) % 3]);
    Some((corners, others.into_iter().find(|corner| !corners.contains(corner))?))
}
