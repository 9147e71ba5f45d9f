//! Writes what bodies collide with, and the entities.

mod boxes;
mod entities;
mod ground;
mod hull;
mod movers;
mod tree;
mod triggers;

pub use movers::{angles, door_leaders};
use postern_core::format::{NONE, Solid};
use rayon::prelude::*;

use crate::options::Context;
use crate::polygon::Aabb;
use crate::scene::{self, CellTree, LevelSource};
use crate::writer::Writer;
use crate::{Error, Result};
use hull::Hull;

/// The entities with faces become movers, numbered in order. `draw_roots` holds the draw tree of each.
pub fn write(level: &LevelSource, draw_roots: &[u32], writer: &mut Writer, context: &Context) -> Result<()> {
    let movers = movers::plan(&level.entities, draw_roots, context)?;
    entities::write(&level.entities, &movers, writer, context)?;
    let mut hulls = triggers::write(&level.entities, &movers, writer, context)?;
    for (number, mover) in (0..).zip(&movers) {
        writer.push(mover.info);
        let solids = &level.entities[mover.entity].solids;
        hulls.extend(solids.iter().map(|solid| Hull::of(solid, kind(solid), number).moving(&mover.legs)));
    }
    // An unseen wall cannot be a mover, so one that a `killtarget` would take away is left open.
    let is_doomed = movers::doomed(&level.entities);
    let unseen =
        level.entities.par_iter().filter(|it| it.class() == "func_wall" && it.faces.is_empty() && !is_doomed(it));
    let still = level.solids.par_iter().chain(unseen.flat_map(|wall| &wall.solids));
    let reachable = still.filter(|solid| can_be_reached(solid, &level.cell_tree));
    hulls.extend(boxes::simplify(reachable.map(|solid| Hull::of(solid, kind(solid), NONE)).collect()));
    tree::write(hulls, writer).map_err(|cause| Error::in_file(context.source, cause))?;
    if let Some((terrain, _)) = &level.terrain {
        ground::write(terrain, writer).map_err(|cause| Error::in_file(context.source, cause))?;
    }
    Ok(())
}

fn kind(solid: &scene::Solid) -> u8 {
    if solid.bodies_only { Solid::CLIP } else { Solid::WALL }
}

/// A brush that borders on no cell is buried. A mesh's sheets may stand anywhere, so all of them are kept.
fn can_be_reached(solid: &scene::Solid, cells: &CellTree) -> bool {
    match solid.sides.len() {
        0 => false,
        1 => true,
        _ => touches_cell(&Aabb::around(hull::corners(solid)).grown(0.05), cells),
    }
}

fn touches_cell(bounds: &Aabb, tree: &CellTree) -> bool {
    match tree {
        CellTree::NoCell => false,
        CellTree::Cell(_) => true,
        CellTree::Split(plane, children) => {
            let (distance, reach) = (plane.distance(bounds.centre()), plane.normal.abs().dot(bounds.size()) / 2.0);
            (distance > -reach && touches_cell(bounds, &children[0]))
                || (distance < reach && touches_cell(bounds, &children[1]))
        }
    }
}
