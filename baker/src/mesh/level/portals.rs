//! The portals that the author drew, and those that the level gets.

use std::collections::BTreeMap;

use glam::DVec3;

use super::flat;
use super::planes::{PlaneId, Planes};
use super::survey::Survey;
use crate::mesh::document::Triangle;
use crate::mesh::shells;
use crate::planar;
use crate::polygon::{Aabb, Plane, Polygon, Side};
use crate::scene::{Entity, Face, Look, Portal};

/// A portal with more corners than this is replaced by a rectangle around it, which is quicker to clip.
const MOST_CORNERS: usize = 8;

/// One convex polygon for each piece of the portal objects, be it concave, two-sided or a thin box, with its node.
pub fn drawn(triangles: &[Triangle]) -> Vec<(usize, Polygon)> {
    let mut polygons = Vec::new();
    for shell in shells::find(triangles) {
        let members = || shell.members.iter().map(|&index| &triangles[index]);
        let largest = members().map(Triangle::area_vector).max_by(|a, b| a.length().total_cmp(&b.length()));
        let normal = largest.unwrap_or_default().normalize();
        let points = || members().flat_map(Triangle::positions);
        let depths = Aabb::around(points().map(|point| DVec3::splat(point.dot(normal))));
        let outline = flat::hull(points(), &Plane { normal, offset: depths.centre().x });
        if outline.0.len() >= 3 && depths.size().x < 2.0 * flat::width(&outline) {
            polygons.push((triangles[shell.members[0]].node, outline));
        } else {
            polygons.extend(members().map(|triangle| (triangle.node, triangle.polygon())));
        }
    }
    polygons
}

/// A portal over each group of gaps between two cells, whether the author drew one there or not.
pub fn found(survey: &Survey, cells: &[Option<usize>], planes: &Planes) -> Vec<Portal> {
    let mut gaps: BTreeMap<(PlaneId, [usize; 2]), Vec<&Polygon>> = BTreeMap::new();
    for link in survey.links.iter().filter(|link| !link.gaps.is_empty()) {
        if let [Some(front), Some(back)] = link.leaves.map(|leaf| cells[leaf])
            && front != back
        {
            gaps.entry((link.plane, [front, back])).or_default().extend(&link.gaps);
        }
    }
    let mut portals = Vec::new();
    for ((plane, cells), gaps) in gaps {
        let plane = planes.get(plane);
        let outlines = touching_groups(&gaps).into_iter().map(|points| outline(points, &plane));
        portals.extend(outlines.map(|polygon| Portal { polygon, plane, cells, door: None }));
    }
    portals
}

/// The door that hides all of `portal` from both sides while it is shut.
pub fn door_of(portal: &Portal, entities: &[Entity]) -> Option<usize> {
    let hides = |door: &Entity, plane: Plane| {
        let is_leaf = |face: &&Face| {
            matches!(&face.look, Look::Textured(paint) if paint.casts_shadow)
                && face.plane.normal.dot(plane.normal) > 0.01
                && matches!(face.polygon.side(&plane), Side::Front | Side::On)
        };
        let mut open = vec![portal.polygon.clone()];
        for face in door.faces.iter().filter(is_leaf) {
            flat::subtract(&mut open, &flat::hull(face.polygon.0.iter().copied(), &plane));
        }
        open.is_empty()
    };
    let holds = |door: &Entity| {
        let mut sides = door.solids.iter().flat_map(|solid| &solid.sides);
        sides.all(|(side, _)| matches!(portal.polygon.side(side), Side::Back | Side::On))
    };
    entities.iter().position(|it| {
        it.class() == "func_door" && holds(it) && hides(it, portal.plane) && hides(it, portal.plane.flipped())
    })
}

/// The corners of each group of polygons that touch.
fn touching_groups(polygons: &[&Polygon]) -> Vec<Vec<DVec3>> {
    let mut groups: Vec<(Aabb, Vec<DVec3>)> = Vec::new();
    for polygon in polygons {
        let (mut bounds, mut points) = (flat::bounds(polygon).grown(0.005), polygon.0.clone());
        while let Some(index) = groups.iter().position(|(other, _)| other.touches(&bounds)) {
            let (other, mut more) = groups.swap_remove(index);
            more.append(&mut points);
            (bounds, points) = (bounds.union(&other), more);
        }
        groups.push((bounds, points));
    }
    groups.into_iter().map(|(_, points)| points).collect()
}

fn outline(points: Vec<DVec3>, plane: &Plane) -> Polygon {
    let hull = flat::hull(points, plane);
    if hull.0.len() <= MOST_CORNERS { hull } else { planar::rectangle_around(&[hull], plane, 0.0) }
}
