//! Turns a document into a level.

mod cells;
mod entities;
mod faces;
mod flat;
mod labels;
mod partition;
mod planes;
mod portals;
mod props;
mod roles;
mod start;
mod survey;

use planes::Planes;
use roles::{Role, Roles};

use super::document::{Document, Triangle, bounds};
use super::{look, shells};
use crate::options::Context;
use crate::scene::{Cell, CellTree, LevelSource, Scene};
use crate::{Kind, Result};

/// How far from the origin a level may reach, in metres.
const WORLD_REACH: f64 = 1023.0;
/// A closed shell at least this wide every way may be something to walk in.
const LEAST_ROOM: f64 = 2.0;
/// A level has at least this much flat floor, in square metres...
const LEAST_FLOOR: f64 = 8.0;
/// ...or is mostly gentle slopes, and has this much of them.
const LEAST_GROUND: f64 = 100.0;

/// A file is a level if it names rooms, or if it stands still and has a start or a floor.
pub fn judge(document: &Document) -> Kind {
    if document.nodes.iter().any(|node| roles::room_name(node).is_some()) {
        return Kind::Level;
    }
    let whole = bounds(&document.triangles);
    let is_squat = whole.size().z < whole.size().x.min(whole.size().y);
    let (mut floor, mut ground, mut all) = (0.0, 0.0, 0.0);
    for triangle in &document.triangles {
        let (vector, is_low) = (triangle.area_vector(), triangle.polygon().centre().z < whole.centre().z);
        let (area, upward) = (vector.length(), if triangle.two_sided { vector.z.abs() } else { vector.z });
        floor += if upward > 0.999 * area && (is_low || is_squat) { area } else { 0.0 };
        ground += if upward > start::LEAST_UPRIGHTNESS * area { area } else { 0.0 };
        all += area;
    }
    let has_start = document.nodes.iter().any(roles::is_start);
    let is_walkable = has_start || floor >= LEAST_FLOOR || ground >= LEAST_GROUND.max(all / 2.0);
    if is_walkable && !document.is_figure { Kind::Level } else { Kind::Model }
}

pub fn build(mut document: Document, scene: &mut Scene, context: &Context) -> Result<()> {
    context.progress("finding cells", 0.0);
    if !document.clips.is_empty() {
        context.warn(document.error("a level plays no clips, so its objects stay at rest"));
    }
    if context.options.triangles.is_some() && context.options.models.is_empty() {
        context.warn(document.error("this is baked as a level, and only models are simplified"));
    }
    document.settle()?;
    let reaches_too_far = |it: &&Triangle| it.positions().iter().any(|point| point.abs().max_element() > WORLD_REACH);
    if let Some(triangle) = document.triangles.iter().find(reaches_too_far) {
        let name = &document.nodes[triangle.node].name;
        return Err(document.error(format!("\"{name}\" is over the limit of {WORLD_REACH} m from the origin")));
    }
    let roles = Roles::new(&document);
    let mut drawn = std::mem::take(&mut document.triangles);
    let portals: Vec<_> = drawn.extract_if(.., |triangle| roles.role_of[triangle.node] == Role::Portal).collect();
    if drawn.iter().all(|triangle| roles.role_of[triangle.node] != Role::Scenery) {
        return Err(document.error("there is nothing to draw: the file has no scenery"));
    }
    let materials = look::dress(&document.surfaces, &mut drawn);
    shells::drop_insides(&mut drawn, &materials, LEAST_ROOM);
    let (mut scenery, mut moving): (Vec<_>, Vec<_>) =
        drawn.into_iter().partition(|it| roles.role_of[it.node] == Role::Scenery);
    let (props, prop_shapes) = props::take(&mut scenery, &document, &roles, &materials, scene);
    look::adopt(&materials.iter().collect::<Vec<_>>(), scenery.iter_mut().chain(&mut moving), &mut scene.materials);

    let mut planes = Planes::default();
    let fronts = faces::fronts(&scenery, &mut planes);
    let shapes = faces::fronts(&prop_shapes, &mut planes);
    let mut level = LevelSource {
        solids: [faces::sheets(&fronts, &planes), faces::sheets(&shapes, &planes)].concat(),
        entities: entities::gather(&document, &roles, &moving, &scene.materials),
        lamps: std::mem::take(&mut document.lamps),
        props,
        ..LevelSource::default()
    };
    let start = document.nodes.iter().find(|node| roles::is_start(node));
    let start = start.map(|node| (node.bound.translation, entities::heading(node)));
    let pieces = if roles.rooms.is_empty() || fronts.is_empty() {
        if let Some(portal) = portals.first() {
            let name = &document.nodes[portal.node].name;
            context.warn(document.error(format!("the portal \"{name}\" is left out, as there are no rooms")));
        }
        (level.cells, level.cell_tree) = (vec![Cell::default()], CellTree::Cell(0));
        faces::with_backs(fronts)
    } else {
        let (document, roles, materials, portals) = (&document, &roles, &scene.materials[..], &portals[..]);
        let plan = cells::Plan { document, roles, materials, portals, start: start.map(|(feet, _)| feet) };
        cells::divide(&plan, &fronts, &mut planes, &mut level, context)
    };
    level.faces = faces::paint(pieces, &planes, &scene.materials);
    level.start = start.unwrap_or_else(|| start::find(&level));
    scene.level = Some(level);
    Ok(())
}
