//! Makes cells of the leaves that can be reached, and portals of the borders between them.

use glam::DVec3;
use postern_core::format::OUTDOORS;
use rustc_hash::FxHashMap;

use super::boundaries::{Boundary, Parting, partings};
use super::bsp::Link;
use super::csg::Brushes;
use super::leaves::{Border, Partition};
use super::merge::grouped;
use super::planes;
use super::rooms::{Contact, Room, Rooms};
use crate::planar::{hull, merge, rectangle_around};
use crate::polygon::{Plane, Polygon};
use crate::scene::{Cell, CellTree, Face, Look, Portal};

/// A portal with more corners than this is replaced by the rectangle around it.
const PORTAL_CORNERS: usize = 6;

pub struct Cells<'a> {
    partition: &'a Partition,
    pub cells: Vec<Cell>,
    /// The cell of each leaf that can be reached.
    of_leaf: Vec<Option<usize>>,
    /// The borders between cells.
    crossings: Vec<(&'a Border, Parting)>,
}

impl<'a> Cells<'a> {
    /// `layers` has the layer of each leaf that can be reached. With `has_outdoors`, layer 0 is cell 0.
    pub fn new(
        partition: &'a Partition,
        layers: &[Option<u8>],
        has_outdoors: bool,
        boundaries: &[Boundary],
        faces: &[Face],
    ) -> Self {
        let is_open = |border: &&Border| border.leaves.iter().all(|&leaf| layers[leaf].is_some());
        let borders: Vec<_> = partition.borders.iter().filter(is_open).collect();
        let partings = partings(&borders, boundaries);
        let mut rooms = Rooms::new(bare_rooms(partition, faces));
        for (border, &parting) in borders.iter().zip(&partings) {
            let [front, back] = border.leaves;
            let parted = parting != Parting::Free || layers[front] != layers[back];
            rooms.touch(front, back, Contact { area: border.area, parted });
        }
        // No portals are known beyond the walls, so all that reaches there is one cell.
        let is_unbounded = |&leaf: &usize| match layers[leaf] {
            Some(layer) => partition.leaves[leaf].is_outside || has_outdoors && layer == OUTDOORS,
            None => false,
        };
        let unbounded: Vec<_> = (0..layers.len()).filter(is_unbounded).collect();
        unbounded.iter().for_each(|&leaf| _ = rooms.join(unbounded[0], leaf));

        let (mut sets, mut numbers) = (rooms.settle(), FxHashMap::default());
        let (mut cells, mut of_leaf) = (Vec::new(), vec![None; layers.len()]);
        for leaf in unbounded.into_iter().chain(0..layers.len()) {
            let Some(layer) = layers[leaf] else { continue };
            of_leaf[leaf] = Some(*numbers.entry(sets.find(leaf)).or_insert_with(|| {
                cells.push(Cell { name: None, layer });
                cells.len() - 1
            }));
        }
        let parts_cells = |(border, _): &(&Border, Parting)| of_leaf[border.leaves[0]] != of_leaf[border.leaves[1]];
        let crossings = borders.into_iter().zip(partings).filter(parts_cells).collect();
        Self { partition, cells, of_leaf, crossings }
    }

    pub fn cell_at(&self, point: DVec3) -> Option<usize> {
        self.partition.tree.leaves_at(point).into_iter().find_map(|leaf| self.of_leaf[leaf])
    }

    fn sides(&self, border: &Border) -> [usize; 2] {
        border.leaves.map(|leaf| self.of_leaf[leaf].unwrap_or_default())
    }

    /// The crossings that share their cells, plane and door.
    fn doorways(&self) -> impl Iterator<Item = (Plane, [usize; 2], Option<usize>, Vec<Polygon>)> {
        let door = |parting: Parting| if let Parting::Door(door) = parting { Some(door) } else { None };
        let key =
            |&&(border, parting): &&(&Border, Parting)| (self.sides(border), planes::key(&border.plane), door(parting));
        grouped(&self.crossings, key).into_iter().map(move |group| {
            let &(first, parting) = group[0];
            (
                first.plane,
                self.sides(first),
                door(parting),
                group.iter().map(|(border, _)| border.polygon.clone()).collect(),
            )
        })
    }

    pub fn portals(&self) -> Vec<Portal> {
        let portal = |(plane, cells, door, parts): (Plane, _, _, Vec<Polygon>)| {
            let mut polygon = hull(&parts, plane.normal);
            if !(3..=PORTAL_CORNERS).contains(&polygon.0.len()) {
                polygon = rectangle_around(&parts, &plane, 0.0);
            }
            Portal { polygon, plane, cells, door }
        };
        self.doorways().map(portal).collect()
    }

    /// The faces on both sides of each portal between layers, where `hiding` brushes leave it open.
    pub fn openings(&self, hiding: &Brushes) -> Vec<Face> {
        let mut faces = Vec::new();
        for (plane, cells, _, parts) in self.doorways() {
            let [front, back] = cells.map(|cell| self.cells[cell].layer);
            let parts = if front == back { continue } else { merge(parts, plane.normal) };
            let open = parts.iter().flat_map(|part| hiding.uncovered(part, plane.normal));
            for polygon in merge(open.collect(), plane.normal) {
                let (reverse, look) = (polygon.reversed(), Look::Opening { layer: front });
                faces.push(Face { polygon: reverse, plane: plane.flipped(), cell: cells[1], look });
                faces.push(Face { polygon, plane, cell: cells[0], look: Look::Opening { layer: back } });
            }
        }
        faces
    }

    pub fn tree(&self) -> CellTree {
        self.subtree(self.partition.tree.root).unwrap_or_default()
    }

    /// `None` if it is too thin to hold anything.
    fn subtree(&self, link: Link) -> Option<CellTree> {
        let node = match link {
            Link::Leaf(leaf) if self.partition.leaves[leaf].surface == 0.0 => return None,
            Link::Leaf(leaf) => return Some(self.of_leaf[leaf].map_or(CellTree::NoCell, CellTree::Cell)),
            Link::Node(node) => &self.partition.tree.nodes[node],
        };
        match node.children.map(|child| self.subtree(child)) {
            [Some(CellTree::NoCell), Some(CellTree::NoCell)] => Some(CellTree::NoCell),
            [Some(CellTree::Cell(front)), Some(CellTree::Cell(back))] if front == back => Some(CellTree::Cell(front)),
            [Some(front), Some(back)] => Some(CellTree::Split(node.plane, Box::new([front, back]))),
            [front, back] => front.or(back),
        }
    }
}

/// A room for each leaf, without its neighbours. A face counts towards a leaf by the share of it that lies there.
fn bare_rooms(partition: &Partition, faces: &[Face]) -> Vec<Room> {
    let mut rooms: Vec<_> =
        partition.leaves.iter().map(|leaf| Room { surface: leaf.surface, ..Room::default() }).collect();
    for face in faces {
        let area = face.polygon.area().max(f64::MIN_POSITIVE);
        partition.tree.scatter(partition.tree.root, face.polygon.clone(), face.plane.normal, &mut |leaf, piece| {
            rooms[leaf].faces += piece.area() / area;
        });
    }
    rooms
}
