//! Finds which space can be reached, and which layer each part of it belongs to.

use glam::DVec3;
use postern_core::format::OUTDOORS;
use rayon::prelude::*;

use super::brush::{Brush, BrushFace, Filling};
use super::bsp::Wall;
use super::csg::Brushes;
use super::leak::{Leak, Ways};
use super::leaves::{Leaf, Partition};
use super::merge::merge_faces;
use super::sets::Sets;
use super::volume::Volume;
use crate::polygon::{Plane, Polygon};
use crate::scene::{Face, Look};

/// How many leaking portal brushes are traced to their gap.
const TRACED_LEAKS: usize = 16;

/// What bounds and marks the level's space.
pub struct Enclosure<'a> {
    pub structure: Brushes<'a>,
    /// The portal brushes.
    pub plugs: Brushes<'a>,
    /// The index and place of each entity that stands at a point.
    pub occupants: &'a [(usize, DVec3)],
    pub has_outdoors: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Matter {
    Air,
    Plug,
    Solid,
}

pub struct Survey {
    partition: Partition,
    /// The layer of each leaf that can be reached.
    layers: Vec<Option<usize>>,
    pub walls: Vec<Wall>,
    pub leaks: Vec<Leak>,
}

impl<'a> Enclosure<'a> {
    pub fn new(brushes: &'a [Brush], plugs: &'a [Brush], occupants: &'a [(usize, DVec3)], has_terrain: bool) -> Self {
        let structure = Brushes::new(brushes.iter().filter(|brush| brush.filling == Filling::Structure));
        Self { structure, plugs: Brushes::new(plugs), occupants, has_outdoors: has_terrain || !plugs.is_empty() }
    }

    /// The parts of a structural brush's face that no other structural brush covers.
    pub fn bare_parts(&self, owner: usize, face: &BrushFace) -> Vec<Polygon> {
        let normal = face.plane.normal;
        let cutter = |other| (other != owner).then(|| Volume::of(self.structure.all[other], normal, |_| other > owner));
        self.structure.carve(&face.polygon, normal, cutter)
    }

    fn walls(&self) -> Vec<Wall> {
        let bare = |(owner, brush): (usize, &&Brush)| {
            let faces = brush.faces.iter().flat_map(|face| {
                let (plane, parts) = (face.plane, self.bare_parts(owner, face));
                parts.into_iter().map(move |polygon| Face { polygon, plane, cell: 0, look: Look::Sky })
            });
            faces.collect::<Vec<_>>()
        };
        let faces = self.structure.all.par_iter().chain(&self.plugs.all).enumerate().flat_map_iter(bare).collect();
        merge_faces(faces).into_iter().map(|face| Wall::new(face.plane, face.polygon)).collect()
    }

    fn matter(&self, leaf: &Leaf) -> Matter {
        match leaf.open_point(&self.structure) {
            _ if leaf.is_outside => Matter::Air,
            Some(point) if self.plugs.contain(point) => Matter::Plug,
            Some(_) => Matter::Air,
            None => Matter::Solid,
        }
    }
}

impl Survey {
    pub fn new(enclosure: &Enclosure) -> Self {
        let walls = enclosure.walls();
        let partition = Partition::new(walls.clone());
        let mut spaces = Spaces::new(&partition, enclosure);
        let occupied: Vec<_> = enclosure.occupants.iter().map(|&(_, point)| spaces.occupied_by(point)).collect();
        let mut leaks = Vec::new();
        let layers = if enclosure.has_outdoors {
            spaces.layers_with_outdoors(&occupied, &mut leaks)
        } else {
            spaces.layers_indoors(&occupied, &mut leaks)
        };
        Self { partition, layers, walls, leaks }
    }

    /// The layer at `point`, if it can be reached.
    pub fn layer_at(&self, point: DVec3) -> Option<usize> {
        self.partition.tree.leaves_at(point).into_iter().find_map(|leaf| self.layers[leaf])
    }

    /// The layer that `polygon` faces, if it can be reached.
    pub fn layer_before(&self, polygon: &Polygon, plane: &Plane) -> Option<usize> {
        let (tree, mut layer) = (&self.partition.tree, None);
        tree.scatter(tree.root, polygon.clone(), plane.normal, &mut |leaf, _| layer = layer.or(self.layers[leaf]));
        layer
    }
}

/// The leaves, joined into the spaces that walls and portal brushes part.
struct Spaces<'a> {
    partition: &'a Partition,
    enclosure: &'a Enclosure<'a>,
    matter: Vec<Matter>,
    sets: Sets,
    outside: Vec<usize>,
}

impl<'a> Spaces<'a> {
    fn new(partition: &'a Partition, enclosure: &'a Enclosure<'a>) -> Self {
        let matter: Vec<_> = partition.leaves.iter().map(|leaf| enclosure.matter(leaf)).collect();
        let mut sets = Sets::new(matter.len());
        let outside: Vec<_> = (0..matter.len()).filter(|&leaf| partition.leaves[leaf].is_outside).collect();
        sets.join_all(outside.iter().copied());
        for [front, back] in partition.borders.iter().map(|border| border.leaves) {
            if matter[front] == matter[back] && matter[front] != Matter::Solid {
                sets.join(front, back);
            }
        }
        Self { partition, enclosure, matter, sets, outside }
    }

    /// The leaves of air that `point` is in or on.
    fn air_at(&self, point: DVec3) -> Vec<usize> {
        let mut leaves = self.partition.tree.leaves_at(point);
        leaves.retain(|&leaf| self.matter[leaf] == Matter::Air);
        leaves
    }

    /// An entity on a wall is in the room that the wall faces, but never in the void.
    fn occupied_by(&mut self, point: DVec3) -> Vec<usize> {
        let (mut leaves, void) = (self.air_at(point), self.sets.find(self.outside[0]));
        if self.enclosure.structure.contain(point) {
            leaves.retain(|&leaf| self.sets.find(leaf) != void);
        }
        leaves
    }

    fn ways_from(&self, starts: &[usize]) -> Ways<'a> {
        Ways::new(self.partition, |leaf| self.matter[leaf] == Matter::Air, starts)
    }

    /// Gives each leaf the layer of its space.
    fn spread(&mut self, of_space: &[Option<usize>]) -> Vec<Option<usize>> {
        (0..of_space.len()).map(|leaf| of_space[self.sets.find(leaf)]).collect()
    }

    /// One layer: the spaces that hold an entity, or all of them if none does.
    fn layers_indoors(&mut self, occupied: &[Vec<usize>], leaks: &mut Vec<Leak>) -> Vec<Option<usize>> {
        let only = Some(usize::from(OUTDOORS));
        if occupied.iter().all(Vec::is_empty) {
            return self.matter.iter().map(|&matter| only.filter(|_| matter == Matter::Air)).collect();
        }
        let mut of_space = vec![None; self.matter.len()];
        occupied.iter().flatten().for_each(|&leaf| of_space[self.sets.find(leaf)] = only);
        if of_space[self.sets.find(self.outside[0])].is_some() {
            let ways = self.ways_from(&self.outside);
            let reached = occupied.iter().enumerate().filter_map(|(index, leaves)| Some((index, ways.to(leaves)?)));
            let widest = reached.rev().max_by(|a, b| a.1.width().total_cmp(&b.1.width()));
            leaks.extend(widest.map(|(index, way)| Leak::Entity(self.enclosure.occupants[index].0, way.gap())));
        }
        self.spread(&of_space)
    }

    /// The outdoors, and a layer for each other space that has a portal brush or an entity.
    fn layers_with_outdoors(&mut self, occupied: &[Vec<usize>], leaks: &mut Vec<Leak>) -> Vec<Option<usize>> {
        let plug_and_air = |[a, b]: [usize; 2]| match [self.matter[a], self.matter[b]] {
            [Matter::Plug, Matter::Air] => Some([a, b]),
            [Matter::Air, Matter::Plug] => Some([b, a]),
            _ => None,
        };
        let sides: Vec<_> = self.partition.borders.iter().filter_map(|border| plug_and_air(border.leaves)).collect();
        let outdoors = self.outdoors(&sides);
        let mut interiors: Vec<_> = sides.iter().copied().filter(|&[_, air]| self.sets.find(air) != outdoors).collect();
        interiors.extend(occupied.iter().flatten().map(|&leaf| [leaf; 2]));
        interiors.iter().for_each(|&[plug, air]| self.sets.join(air, plug));

        let (mut of_space, mut layers) = (vec![None; self.matter.len()], 1..);
        of_space[outdoors] = Some(usize::from(OUTDOORS));
        for [_, air] in interiors {
            let layer = &mut of_space[self.sets.find(air)];
            *layer = layer.or_else(|| layers.next());
        }
        for [plug, _] in sides {
            if of_space[self.sets.find(plug)].is_none() {
                of_space[self.sets.find(plug)] = Some(usize::from(OUTDOORS));
                leaks.extend(self.leak_around(plug, leaks.len() < TRACED_LEAKS));
            }
        }
        self.spread(&of_space)
    }

    /// The space beyond all walls, or the one within a sky box.
    fn outdoors(&mut self, plug_sides: &[[usize; 2]]) -> usize {
        let outside = self.sets.find(self.outside[0]);
        let mut candidates: Vec<_> = plug_sides.iter().map(|&[_, air]| air).collect();
        if candidates.is_empty() {
            let faces = self.enclosure.structure.all.iter().flat_map(|brush| &brush.faces);
            let skies = faces.filter(|face| face.look == Some(Look::Sky));
            candidates.extend(skies.flat_map(|face| self.air_at(face.polygon.centre() + face.plane.normal / 64.0)));
            candidates.retain(|&leaf| self.sets.find(leaf) != outside);
        }
        let mut sizes = vec![0.0; self.matter.len()];
        self.partition.leaves.iter().enumerate().for_each(|(index, leaf)| sizes[self.sets.find(index)] += leaf.surface);
        sizes[outside] = f64::INFINITY;
        let spaces = candidates.into_iter().map(|leaf| self.sets.find(leaf));
        spaces.max_by(|&a, &b| sizes[a].total_cmp(&sizes[b])).unwrap_or(outside)
    }

    /// The leak of the portal brush that holds `leaf`: the way from one of its broad sides to the other.
    fn leak_around(&self, leaf: usize, traced: bool) -> Option<Leak> {
        let (plugs, centre) =
            (&self.enclosure.plugs, self.partition.leaves[leaf].open_point(&self.enclosure.structure)?);
        let index = plugs.near(&[centre]).into_iter().find(|&index| plugs.all[index].contains(centre))?;
        let air_beside = |direction: DVec3| {
            let faces = plugs.all[index].faces.iter().filter(|face| face.plane.normal.dot(direction) > 0.7);
            faces.flat_map(|face| self.air_at(face.polygon.centre() + face.plane.normal / 64.0)).collect::<Vec<_>>()
        };
        let normal = plugs.all[index].largest_face().plane.normal;
        let stands_free =
            self.enclosure.structure.near(&[plugs.all[index].bounds.min, plugs.all[index].bounds.max]).is_empty();
        let gap = (traced && !stands_free).then(|| self.ways_from(&air_beside(normal)).to(&air_beside(-normal))?.gap());
        Some(Leak::Plug(index, gap.flatten()))
    }
}
