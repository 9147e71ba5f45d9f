//! Makes cells and portals of a level's rooms, and puts each face in the cell that it is seen from.
//!
//! Names only guide this. What is seen from where is worked out from the faces, so that culling is right however
//! loosely the rooms were modelled: wherever two cells meet there is a portal, or a wall that shows on that side.

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::faces::{self, Piece};
use super::labels::{self, Labels};
use super::partition::{BEYOND, Barrier, Partition, Tree};
use super::planes::Planes;
use super::roles::Roles;
use super::survey::Survey;
use super::{WORLD_REACH, flat, portals};
use crate::mesh::document::{Document, Triangle};
use crate::options::Context;
use crate::polygon::{Aabb, Polygon};
use crate::scene::{Cell, CellTree, LevelSource, Material};

/// How far the outside of a level that is not sealed reaches beyond it.
const OUTSIDE_REACH: f64 = 64.0;
/// Thicker than any leaf that rounding alone has made.
const SLIVER: f64 = 0.002;
/// The leaf of the finished tree that stands for no cell.
const NO_CELL: usize = usize::MAX;

/// What cells are made from.
pub struct Plan<'a> {
    pub document: &'a Document,
    pub roles: &'a Roles,
    pub materials: &'a [Material],
    /// The triangles of the portal objects.
    pub portals: &'a [Triangle],
    pub start: Option<DVec3>,
}

/// Fills in the cells, portals and cell tree of `level`, and returns the sides of `fronts` that show.
pub fn divide<'a>(
    plan: &Plan,
    fronts: &[Piece<'a>],
    planes: &mut Planes,
    level: &mut LevelSource,
    context: &Context,
) -> Vec<Piece<'a>> {
    let (rooms, mut barriers) = walls(plan, fronts, planes);
    let drawn = portals::drawn(plan.portals);
    for (_, polygon) in &drawn {
        barriers.push(Barrier { plane: planes.of(polygon), polygon: polygon.clone(), is_portal: true, room: None });
    }
    let space = Aabb::around(fronts.iter().flat_map(|piece| piece.polygon.0.iter().copied())).grown(OUTSIDE_REACH);
    let space = Aabb { min: space.min.max(DVec3::splat(-WORLD_REACH)), max: space.max.min(DVec3::splat(WORLD_REACH)) };
    let partition = Partition::new(barriers.clone(), &space, planes);
    let survey = Survey::new(&partition, &barriers, &rooms, planes);
    let start = plan.start.map(|feet| partition.tree.leaf_at(feet + DVec3::Z / 2.0, planes));
    let mut labels = labels::label(&survey, &rooms, start);

    level.cells = name_cells(&mut labels, plan, context);
    level.portals = portals::found(&survey, &labels.cells, planes);
    level.portals.iter_mut().for_each(|portal| portal.door = portals::door_of(portal, &level.entities));
    warn_of_flaws(plan, &survey, &labels, &drawn, level, context);
    let is_sealed = survey.links.iter().all(|link| link.leaves[0] != BEYOND || labels.cells[link.leaves[1]].is_none());
    let tree = pruned(partition.tree, &labels.cells, is_sealed);
    level.cell_tree = cell_tree(&tree, planes);
    fronts.iter().flat_map(|front| place(front, &tree, planes, plan.materials)).collect()
}

/// The bounds of each room, and the opaque faces as barriers.
fn walls(plan: &Plan, fronts: &[Piece], planes: &Planes) -> (Vec<Aabb>, Vec<Barrier>) {
    let room_of = |piece: &Piece| plan.roles.room_of[piece.triangle.node];
    let owned = || fronts.iter().filter_map(|piece| Some((room_of(piece)?, piece)));
    let mut rooms = vec![Aabb::EMPTY; plan.roles.rooms.len()];
    owned().for_each(|(room, piece)| rooms[room] = rooms[room].union(&flat::bounds(&piece.polygon)));
    // A room may be no more than a floor.
    rooms.iter_mut().for_each(|room| room.max.z = room.max.z.max(room.min.z + 1.0));

    // A room whose floor faces down was made from a cube and never turned inside out.
    let mut floors = vec![[0.0; 2]; rooms.len()];
    for (room, piece) in owned().filter(|(room, piece)| piece.polygon.centre().z < rooms[*room].centre().z) {
        let upward = piece.polygon.area_vector().z;
        floors[room][usize::from(upward < 0.0)] += upward.abs();
    }
    let wall = |piece: &Piece| {
        let is_outward = room_of(piece).is_some_and(|room| floors[room][1] > 2.0 * floors[room][0]);
        let inward = if is_outward { piece.reversed() } else { piece.clone() };
        (inward.plane, room_of(piece), inward.polygon)
    };
    let merged = faces::merged_by(fronts.iter().filter(|piece| piece.is_opaque(plan.materials)).map(wall), planes);
    (
        rooms,
        merged.into_iter().map(|(plane, room, polygon)| Barrier { polygon, plane, is_portal: false, room }).collect(),
    )
}

/// Drops the rooms that got no space, and numbers the cells that are left.
fn name_cells(labels: &mut Labels, plan: &Plan, context: &Context) -> Vec<Cell> {
    let used: FxHashSet<_> = labels.cells.iter().flatten().copied().collect();
    let (mut cells, mut numbers) = (Vec::new(), Vec::new());
    for label in 0..labels.count {
        let name = plan.roles.rooms.get(label).cloned();
        numbers.push(cells.len());
        if used.contains(&label) {
            cells.push(Cell { name, layer: 0 });
        } else if let Some(name) = name {
            context.warn(
                plan.document.error(format!(
                    "the room \"{name}\" gets no cell: it walls in no space, or is wide open to another"
                )),
            );
        }
    }
    labels.cells.iter_mut().flatten().for_each(|cell| *cell = numbers[*cell]);
    if cells.is_empty() {
        labels.cells.fill(Some(0));
        cells.push(Cell::default());
    }
    cells
}

fn warn_of_flaws(
    plan: &Plan,
    survey: &Survey,
    labels: &Labels,
    drawn: &[(usize, Polygon)],
    level: &LevelSource,
    context: &Context,
) {
    let mut reported = FxHashSet::default();
    for link in survey.links.iter().filter(|link| link.is_open) {
        let [Some(a), Some(b)] = link.leaves.map(|leaf| labels.cells[leaf]) else { continue };
        if a != b && reported.insert((a.min(b), a.max(b))) {
            let name =
                |cell: usize| level.cells[cell].name.as_ref().map_or("the outside".into(), |it| format!("\"{it}\""));
            let (from, to, place) = (name(a.min(b)), name(a.max(b)), link.gaps[0].centre());
            context.warn(plan.document.error(format!("{from} is open to {to} near {place:.2}, so a portal was added")));
        }
    }
    let boxes: Vec<_> = level.portals.iter().map(|portal| flat::bounds(&portal.polygon)).collect();
    for (node, polygon) in drawn {
        let bounds = flat::bounds(polygon);
        if !boxes.iter().any(|other| other.touches(&bounds)) {
            let name = &plan.document.nodes[*node].name;
            context.warn(plan.document.error(format!("the portal \"{name}\" does not lie between two rooms")));
        }
    }
}

/// The tree with cells for leaves, less the nodes that divide nothing. A sealed level needs no box around it.
fn pruned(tree: Tree, cells: &[Option<usize>], is_sealed: bool) -> Tree {
    match tree {
        Tree::Leaf(leaf) => Tree::Leaf(cells[leaf].unwrap_or(NO_CELL)),
        Tree::Split(plane, _, sides) => match *sides {
            [Tree::Leaf(BEYOND), inside] if is_sealed => pruned(inside, cells, is_sealed),
            sides => match sides.map(|side| pruned(side, cells, is_sealed)) {
                [Tree::Leaf(a), Tree::Leaf(b)] if a == b => Tree::Leaf(a),
                sides => Tree::Split(plane, Vec::new(), Box::new(sides)),
            },
        },
    }
}

fn cell_tree(tree: &Tree, planes: &Planes) -> CellTree {
    match tree {
        Tree::Leaf(NO_CELL) => CellTree::NoCell,
        Tree::Leaf(cell) => CellTree::Cell(*cell),
        Tree::Split(plane, _, sides) => {
            CellTree::Split(planes.get(*plane), Box::new(sides.each_ref().map(|side| cell_tree(side, planes))))
        }
    }
}

/// The parts of a face's front, and those of its back that are needed.
fn place<'a>(front: &Piece<'a>, tree: &Tree, planes: &Planes, materials: &[Material]) -> Vec<Piece<'a>> {
    let sorted = |piece: &Piece<'a>| {
        let mut parts = Vec::new();
        tree.sort(planes.flattened(&piece.polygon, piece.plane), piece.plane, planes, &mut parts);
        parts.into_iter().map(|(cell, polygon)| Piece { cell, polygon, ..*piece }).collect::<Vec<_>>()
    };
    // A face is cut only where it looks into two cells.
    let joined = |whole: Piece<'a>, parts: Vec<Piece<'a>>| {
        let mut cells = parts.iter().map(|part| part.cell).filter(|&cell| cell != NO_CELL);
        // A face may look into a leaf too thin to have got a cell.
        let before = whole.polygon.centre() + planes.get(whole.plane).normal * SLIVER;
        let first = cells.next().or(Some(tree.leaf_at(before, planes)).filter(|&cell| cell != NO_CELL)).unwrap_or(0);
        if cells.all(|cell| cell == first) {
            return vec![Piece { cell: first, ..whole }];
        }
        parts
            .into_iter()
            .map(|part| Piece { cell: if part.cell == NO_CELL { first } else { part.cell }, ..part })
            .collect()
    };
    let mut pieces = joined(front.clone(), sorted(front));
    let mut backs = sorted(&front.reversed());
    backs.retain(|back| back.cell != NO_CELL);
    if front.triangle.two_sided && !backs.is_empty() {
        pieces.extend(joined(front.reversed(), backs));
    } else if front.is_opaque(materials) {
        // Looking out of a cell through the back of a wall would show what no portal leads to.
        for back in backs {
            let borders = sorted(&back.reversed()).into_iter().filter(|before| before.cell != back.cell);
            pieces.extend(borders.map(|before| Piece { cell: back.cell, ..before.reversed() }));
        }
    }
    pieces
}
