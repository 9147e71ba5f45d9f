//! A level's draw trees as flat lists, and their records.

use std::ops::Range;

use postern_core::format::{DrawNode, Face, NO_NODE};

use super::geometry::Geometry;
use super::light_map::Shading;
use super::piece::Piece;
use super::stitch::{Ring, metres, snap, within_corner_limit};
use super::tree::{Detail, Node};
use crate::polygon::{Aabb, Plane};
use crate::writer::{self, Writer};

/// Nodes and pieces are in preorder, one tree after another.
#[derive(Default)]
pub struct Forest<'a> {
    pub pieces: Vec<Piece<'a>>,
    pub trees: Vec<Tree>,
    nodes: Vec<FlatNode>,
}

pub struct Tree {
    pub root: u32,
    pub pieces: Range<usize>,
}

struct FlatNode {
    plane: Option<Plane>,
    children: [u32; 2],
    pieces: Range<usize>,
    detail: Option<Detail>,
}

/// What has been worked out for a piece.
pub struct Finish {
    pub ring: Ring,
    pub mapping: u16,
    pub shading: Shading,
    pub cell: u16,
}

/// Where the faces of one piece or one subtree are.
#[derive(Clone, Copy)]
struct Extent {
    bounds: Aabb,
    cells: [u16; 2],
}

impl Extent {
    const EMPTY: Self = Self { bounds: Aabb::EMPTY, cells: [u16::MAX, 0] };

    fn union(self, other: &Self) -> Self {
        let cells = [self.cells[0].min(other.cells[0]), self.cells[1].max(other.cells[1])];
        Self { bounds: self.bounds.union(&other.bounds), cells }
    }
}

impl<'a> Forest<'a> {
    /// Adds a tree. `divide` may turn each piece into several in the same plane.
    pub fn plant(&mut self, root: Option<Box<Node<'a>>>, divide: &impl Fn(Piece<'a>, &mut Vec<Piece<'a>>)) {
        let first = self.pieces.len();
        let root = self.flatten(root, divide);
        self.trees.push(Tree { root, pieces: first..self.pieces.len() });
    }

    fn flatten(&mut self, node: Option<Box<Node<'a>>>, divide: &impl Fn(Piece<'a>, &mut Vec<Piece<'a>>)) -> u32 {
        let Some(Node { plane, children, pieces, detail }) = node.map(|node| *node) else { return NO_NODE };
        let (index, first) = (self.nodes.len(), self.pieces.len());
        pieces.into_iter().for_each(|piece| divide(piece, &mut self.pieces));
        self.nodes.push(FlatNode { plane, children: [NO_NODE; 2], pieces: first..self.pieces.len(), detail });
        self.nodes[index].children = children.map(|child| self.flatten(child, divide));
        index as u32
    }

    /// Writes the faces and the nodes. `finishes` has an entry for each piece.
    pub fn write(&self, finishes: &[Finish], geometry: &mut Geometry, writer: &mut Writer) {
        let mut first_faces = vec![0];
        for tree in &self.trees {
            geometry.forget_vertices();
            for index in tree.pieces.clone() {
                write_faces(&self.pieces[index], &finishes[index], geometry, writer);
                first_faces.push(writer.count::<Face>());
            }
        }
        geometry.forget_vertices();

        let mut extents = vec![Extent::EMPTY; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            let own = node.pieces.clone().map(|piece| extent_of(&self.pieces[piece], &finishes[piece]));
            let below = node.children.iter().filter_map(|&child| extents.get(child as usize).copied());
            extents[index] = own.chain(below).fold(Extent::EMPTY, |all, extent| all.union(&extent));
        }
        for (node, extent) in self.nodes.iter().zip(extents) {
            let plane = match &node.plane {
                Some(plane) => geometry.plane(plane, extent.bounds.centre(), writer),
                None => geometry.plane_behind_all(writer),
            };
            let first_face = first_faces[node.pieces.start];
            writer.push(DrawNode {
                plane: plane.index,
                children: plane.sides(node.children),
                first_face,
                bounds: writer::bounds(&node.detail.map_or(extent.bounds, |detail| detail.bounds)),
                cells: extent.cells,
                face_count: (first_faces[node.pieces.end] - first_face) as u16,
                detail_range: node.detail.map_or(0, |detail| detail.range),
            });
        }
    }
}

fn extent_of(piece: &Piece, finish: &Finish) -> Extent {
    let corners = finish.ring.iter().copied().chain([snap(piece.bounds.centre())]);
    Extent { bounds: Aabb::around(corners.map(metres)), cells: [finish.cell; 2] }
}

fn write_faces(piece: &Piece, finish: &Finish, geometry: &mut Geometry, writer: &mut Writer) {
    if finish.ring.is_empty() {
        return;
    }
    let plane = geometry.plane(&piece.plane, piece.polygon.centre(), writer);
    for ring in within_corner_limit(&finish.ring) {
        let outline = geometry.outline(&ring, finish.mapping, writer);
        writer.push(Face {
            outline,
            plane: plane.index * 2 + u32::from(plane.flipped),
            light: finish.shading.light,
            cell: finish.cell,
            layer: piece.layer,
            kind: finish.shading.kind,
        });
    }
}
