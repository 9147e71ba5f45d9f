//! The leaves of a tree, and the polygons where they touch.

use glam::DVec3;

use super::brush::HAIR;
use super::bsp::{Bsp, Link, Node, Wall};
use super::csg::Brushes;
use crate::polygon::{Plane, Polygon};

/// Where two leaves touch.
pub struct Border {
    pub polygon: Polygon,
    /// The plane of the node that parts them.
    pub plane: Plane,
    /// In front and behind.
    pub leaves: [usize; 2],
    pub area: f64,
}

#[derive(Clone, Default)]
pub struct Leaf {
    centre: DVec3,
    /// The middle of each of its borders, if it is thin.
    rim: Vec<DVec3>,
    /// The area of its surface; 0 if it is too thin to have one.
    pub surface: f64,
    /// Whether it reaches beyond all the walls.
    pub is_outside: bool,
}

pub struct Partition {
    pub tree: Bsp,
    pub leaves: Vec<Leaf>,
    pub borders: Vec<Border>,
}

impl Partition {
    pub fn new(walls: Vec<Wall>) -> Self {
        let tree = Bsp::new(walls);
        let sides = |normal: DVec3| [Plane::through(normal, tree.bounds.max), Plane::through(-normal, tree.bounds.min)];
        let mut limits: Vec<_> = DVec3::AXES.into_iter().flat_map(sides).collect();
        let mut borders = Vec::new();
        find_borders(&tree, tree.root, &mut limits, &mut borders);

        let mut leaves = vec![Leaf::default(); tree.leaves];
        for border in &borders {
            border.leaves.iter().for_each(|&leaf| leaves[leaf].add_surface(&border.polygon));
        }
        for (plane, polygon) in limits.iter().filter_map(|plane| Some((plane, section(plane, &limits)?))) {
            tree.scatter(tree.root, polygon, -plane.normal, &mut |leaf, piece| {
                leaves[leaf].is_outside = true;
                leaves[leaf].add_surface(&piece);
            });
        }
        let mut is_thin = vec![false; leaves.len()];
        let sides = || borders.iter().flat_map(|border| border.leaves.map(|leaf| (border, leaf)));
        sides()
            .for_each(|(border, leaf)| is_thin[leaf] |= border.plane.distance(leaves[leaf].centre).abs() < 4.0 * HAIR);
        sides()
            .filter(|&(_, leaf)| is_thin[leaf])
            .for_each(|(border, leaf)| leaves[leaf].rim.push(border.polygon.centre()));
        Self { tree, leaves, borders }
    }
}

impl Leaf {
    /// A point of it that is clear of the `solid` brushes, if it has one. A thin leaf may lie along a wall at its centre
    /// and still span a doorway, so all its borders are tried.
    pub fn open_point(&self, solid: &Brushes) -> Option<DVec3> {
        let mut points = [&self.centre].into_iter().chain(&self.rim).copied();
        points.find(|&point| self.surface > 0.0 && !solid.contain(point))
    }

    fn add_surface(&mut self, polygon: &Polygon) {
        let area = polygon.area();
        if area > 0.0 {
            self.surface += area;
            self.centre += (polygon.centre() - self.centre) * (area / self.surface);
        }
    }
}

/// The part of `plane` that is behind all the `limits`.
pub fn section<'a>(plane: &Plane, limits: impl IntoIterator<Item = &'a Plane>) -> Option<Polygon> {
    limits.into_iter().try_fold(Polygon::covering(plane), Polygon::behind)
}

fn find_borders(tree: &Bsp, link: Link, limits: &mut Vec<Plane>, borders: &mut Vec<Border>) {
    let Link::Node(node) = link else { return };
    let Node { plane, children: [front, back] } = tree.nodes[node];
    if let Some(polygon) = section(&plane, limits.iter().rev()) {
        tree.scatter(front, polygon, plane.normal, &mut |front_leaf, piece| {
            tree.scatter(back, piece, -plane.normal, &mut |back_leaf, polygon| {
                borders.push(Border { area: polygon.area(), polygon, plane, leaves: [front_leaf, back_leaf] });
            });
        });
    }
    for (child, limit) in [(front, plane.flipped()), (back, plane)] {
        limits.push(limit);
        find_borders(tree, child, limits, borders);
        limits.pop();
    }
}
