//! Writes a model's records.

use bytemuck::Zeroable;
use postern_core::format::{self, Cluster, Influence, MeshVertex, ModelInfo};

use super::ball::Ball;
use super::cluster::{self, Patch, Units};
use super::rig::{self, Rig};
use crate::mesh::document::Triangle;
use crate::writer::Writer;

/// The longest length in a model, in its own units: half of what fits, since posing adds two such lengths.
const REACH: f64 = 16_000.0;
/// How far rounding can take a posed vertex from its true place, in model units.
const POSING_ERROR: f64 = 100.0;

/// Writes all but the `ModelInfo`, and returns as much of that as says where the rest is and how large.
pub fn write(triangles: &[Triangle], rig: &Rig, textures: &[u16], writer: &mut Writer) -> ModelInfo {
    let corners = triangles.iter().flat_map(|triangle| &triangle.corners);
    let ball = Ball::around(&corners.map(|corner| rig.reach(corner, 0)).collect::<Vec<_>>());
    let units = Units { centre: ball.centre, metres: ball.radius.max(rig.extent(ball.centre)).max(1e-9) / REACH };

    // The posed clusters come first, so that their vertices and influences lie in step.
    let mut patches = cluster::cut(triangles, units);
    patches.sort_by_key(|patch| !patch.is_posed());
    let influence_offset = writer.count::<Influence>().wrapping_sub(writer.count::<MeshVertex>());
    let clusters: Vec<_> = patches.iter().map(|patch| write_patch(patch, rig, units, textures, writer)).collect();
    let error = if patches.iter().any(Patch::is_posed) { POSING_ERROR } else { 1.0 };
    let mut info = ModelInfo {
        first_cluster: writer.extend(&clusters),
        cluster_count: clusters.len() as u32,
        scale: units.metres as f32,
        centre: units.centre.as_vec3().to_array(),
        radius: (ball.radius + error * units.metres) as f32,
        influence_offset,
        ..ModelInfo::zeroed()
    };
    rig.write(units, &mut info, writer);
    info
}

fn write_patch(patch: &Patch, rig: &Rig, units: Units, textures: &[u16], writer: &mut Writer) -> Cluster {
    let joint = rig.common_joint(&patch.vertices);
    let in_units = |ball: Ball| Ball { centre: units.of(ball.centre), radius: ball.radius / units.metres };
    let reaches: Vec<_> = patch.vertices.iter().map(|vertex| in_units(rig.reach(vertex, joint))).collect();
    let mut ball = Ball::about(Ball::around(&reaches).centre.round(), &reaches);
    if patch.is_posed() {
        ball.radius = ball.radius * rig.growth(joint) + POSING_ERROR;
        writer.extend(&patch.vertices.iter().map(rig::influence).collect::<Vec<_>>());
    }
    let (vertices, uv_shift) = patch.records(units);
    let triangles: Vec<_> = patch.triangles.iter().copied().map(format::Triangle::new).collect();
    let (cone_axis, cone_cutoff) = patch.cone(units);
    Cluster {
        first_vertex: writer.extend(&vertices),
        first_triangle: writer.extend(&triangles),
        centre: ball.centre.as_i16vec3().to_array(),
        radius: ball.radius.ceil() as u16,
        cone_axis,
        cone_cutoff,
        texture: textures[patch.material],
        vertex_count: vertices.len() as u8,
        triangle_count: triangles.len() as u8,
        uv_shift,
        flags: patch.flags,
        joint: joint as u16,
    }
}
