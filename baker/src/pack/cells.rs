//! Numbers the cells, and writes them with their portals and the tree that finds them.

use glam::DVec3;
use postern_core::format::{self, CellNode, CellPortal, NONE};
use rustc_hash::FxHashMap;

use super::geometry::{Geometry, PlaneRef};
use super::stitch::{Ring, metres, snap, within_corner_limit};
use crate::polygon::{Aabb, Plane, Polygon};
use crate::scene::{CellTree, LevelSource};
use crate::writer::{self, Writer};

pub fn locate(mut tree: &CellTree, point: DVec3) -> Option<usize> {
    loop {
        match tree {
            CellTree::NoCell => return None,
            CellTree::Cell(cell) => return Some(*cell),
            CellTree::Split(plane, children) => tree = &children[usize::from(plane.distance(point) < 0.0)],
        }
    }
}

/// A new number for each cell, given the cell of each face in the order of the draw tree. It keeps the range of
/// cells under each node narrow.
pub fn numbering(level: &LevelSource, faces: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut places = vec![Vec::new(); level.cells.len()];
    faces.enumerate().for_each(|(place, cell)| places[cell].push(place));
    let outdoors = level.terrain.as_ref().map(|&(_, cell)| cell);
    let mut order: Vec<_> = (0..places.len()).collect();
    order
        .sort_by_key(|&cell| (Some(cell) != outdoors, places[cell].get(places[cell].len() / 2).unwrap_or(&usize::MAX)));
    let mut numbers = vec![0; order.len()];
    order.into_iter().enumerate().for_each(|(number, cell)| numbers[cell] = number);
    numbers
}

pub fn renumber(level: &mut LevelSource, numbers: &[usize]) {
    let mut cells: Vec<_> = numbers.iter().zip(std::mem::take(&mut level.cells)).collect();
    cells.sort_by_key(|&(number, _)| number);
    level.cells = cells.into_iter().map(|(_, cell)| cell).collect();
    let faces = level.faces.iter_mut().map(|face| &mut face.cell);
    let portals = level.portals.iter_mut().flat_map(|portal| &mut portal.cells);
    faces.chain(portals).chain(level.terrain.iter_mut().map(|(_, cell)| cell)).for_each(|cell| *cell = numbers[*cell]);
    let mut trees = vec![&mut level.cell_tree];
    while let Some(tree) = trees.pop() {
        match tree {
            CellTree::NoCell => {}
            CellTree::Cell(cell) => *cell = numbers[*cell],
            CellTree::Split(_, children) => trees.extend(children.iter_mut()),
        }
    }
}

/// Writes cells, portals and the cell tree, and returns the link to the tree's root. `openings` are the outlines of
/// the opening faces, and `bounds` holds the level.
pub fn write(
    level: &LevelSource,
    openings: &[Ring],
    bounds: &Aabb,
    geometry: &mut Geometry,
    writer: &mut Writer,
) -> i32 {
    let mut anchors = FxHashMap::<_, Aabb>::default();
    for portal in &level.portals {
        let anchor = anchors.entry(identity(&portal.plane)).or_insert(Aabb::EMPTY);
        *anchor = anchor.union(&Aabb::around(portal.polygon.0.iter().copied()));
    }
    let mut cells = CellWriter { geometry, writer, anchors, nodes: Vec::new(), walls: Vec::new() };
    cells.write_portals(level, openings);
    for (axis, normal) in DVec3::AXES.into_iter().enumerate() {
        cells.walls.push(Plane { normal, offset: bounds.max[axis] + 1.0 });
        cells.walls.push(Plane { normal, offset: bounds.min[axis] - 1.0 }.flipped());
    }
    let root = cells.link(&level.cell_tree);
    cells.writer.extend(&cells.nodes);
    root
}

/// The same for a plane and for that plane flipped.
fn identity(plane: &Plane) -> [u64; 4] {
    // Adding zero makes one number of 0 and -0.
    let bits = |plane: &Plane| plane.normal.extend(plane.offset).to_array().map(|part| (part + 0.0).to_bits());
    bits(plane).max(bits(&plane.flipped()))
}

struct CellWriter<'a> {
    geometry: &'a mut Geometry,
    writer: &'a mut Writer,
    /// For each plane with portals, the box around them.
    anchors: FxHashMap<[u64; 4], Aabb>,
    nodes: Vec<CellNode>,
    /// The region of the node being written is behind all of these.
    walls: Vec<Plane>,
}

impl CellWriter<'_> {
    fn plane(&mut self, plane: &Plane) -> PlaneRef {
        let anchor = self
            .anchors
            .get(&identity(plane))
            .map(Aabb::centre)
            .or_else(|| Some(self.walls.iter().try_fold(Polygon::covering(plane), Polygon::behind)?.centre()));
        self.geometry.plane(plane, anchor.unwrap_or_default(), self.writer)
    }

    fn link(&mut self, tree: &CellTree) -> i32 {
        let (plane, children) = match tree {
            CellTree::NoCell => return CellNode::NO_CELL,
            CellTree::Cell(cell) => return !(*cell as i32),
            CellTree::Split(plane, children) => (plane, children),
        };
        let index = self.nodes.len();
        self.nodes.push(CellNode { plane: 0, children: [CellNode::NO_CELL; 2] });
        let links = [(plane.flipped(), &children[0]), (*plane, &children[1])].map(|(wall, child)| {
            self.walls.push(wall);
            let link = self.link(child);
            self.walls.pop();
            link
        });
        if links[0] == links[1] {
            self.nodes.pop();
            return links[0];
        }
        let plane = self.plane(plane);
        self.nodes[index] = CellNode { plane: plane.index, children: plane.sides(links) };
        index as i32
    }

    fn write_portals(&mut self, level: &LevelSource, openings: &[Ring]) {
        let movers: Vec<_> =
            (0..level.entities.len()).filter(|&index| !level.entities[index].faces.is_empty()).collect();
        let mut lists = vec![Vec::new(); level.cells.len()];
        for portal in &level.portals {
            let plane = self.plane(&portal.plane);
            let [polygon, _] = plane.sides([portal.polygon.clone(), portal.polygon.reversed()]);
            let door =
                portal.door.and_then(|entity| movers.binary_search(&entity).ok()).map_or(NONE, |mover| mover as u16);
            let ring: Ring = polygon.0.iter().copied().map(snap).collect();
            let bounds = Aabb::around(ring.iter().copied().map(metres));
            let is_in_portal = |opening: &&Ring| {
                let corners = opening.iter().copied().map(metres);
                Aabb::around(corners.clone()).touches(&bounds.grown(0.01))
                    && corners.into_iter().all(|corner| portal.plane.distance(corner).abs() < 0.01)
            };
            let [front, back] = portal.cells.map(|cell| level.cells[cell].layer);
            let openings = if front == back { &[] } else { openings };
            let corners = ring.iter().chain(openings.iter().filter(is_in_portal).flatten());
            let slack =
                corners.map(|&corner| plane.record.distance(writer::point(metres(corner))).unsigned_abs()).max();
            for part in within_corner_limit(&ring) {
                let outline = self.geometry.outline(&part, door, self.writer);
                let index = self.writer.push(format::Portal {
                    outline,
                    plane: plane.index,
                    cells: plane.sides(portal.cells).map(|cell| cell as u16),
                    bounds: writer::bounds(&bounds),
                    slack: slack.unwrap_or_default(),
                });
                portal.cells.iter().for_each(|&cell| lists[cell].push(CellPortal(index)));
            }
        }
        for (cell, list) in level.cells.iter().zip(lists) {
            let name = cell.name.as_ref().map_or(u32::MAX, |name| self.writer.text(name));
            let (first_portal, portal_count) = (self.writer.extend(&list), list.len() as u16);
            self.writer.push(format::Cell { first_portal, name, portal_count, layer: cell.layer, reserved: 0 });
        }
    }
}
