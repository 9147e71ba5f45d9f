//! Turns brushes into faces, cells and portals.
//!
//! A first tree of all the structure's surface finds the space that can be reached (`survey`). A second, of only the
//! walls that bound that space, gives the leaves that are joined into cells (`rooms`, `cells`). Faces come from the
//! brushes (`csg`), not from either tree, so they are cut only by other brushes and between cells (`assign`).

mod assign;
mod boundaries;
mod brush;
mod bsp;
mod cells;
mod cover;
mod csg;
mod leak;
mod leaves;
mod merge;
mod planes;
mod rooms;
mod sets;
mod survey;
mod volume;

use glam::DVec3;

pub use self::boundaries::Boundary;
pub use self::brush::{Brush, BrushFace, Filling, shape};
use self::cells::Cells;
pub use self::csg::Brushes;
pub use self::leak::Leak;
use self::leaves::{Leaf, Partition};
pub use self::merge::grouped;
pub use self::planes::PlanePool;
use self::survey::{Enclosure, Survey};
use crate::options::Context;
use crate::scene::{Cell, CellTree, Face, Look, Portal};
use crate::{Error, Result};

/// How often skip faces may open the structure to what is behind them.
const OPENING_ROUNDS: usize = 3;

/// What the level is made of.
#[derive(Default)]
pub struct Brushwork {
    /// The static brushes that are drawn.
    pub brushes: Vec<Brush>,
    /// The portal brushes.
    pub plugs: Vec<Brush>,
    pub boundaries: Vec<Boundary>,
    /// The index and place of each entity that stands at a point.
    pub occupants: Vec<(usize, DVec3)>,
    pub has_terrain: bool,
}

pub struct Geometry {
    pub faces: Vec<Face>,
    /// If there is an outdoors, it is the first.
    pub cells: Vec<Cell>,
    pub portals: Vec<Portal>,
    pub cell_tree: CellTree,
    /// The cell of each occupant.
    pub occupied: Vec<Option<usize>>,
    pub leaks: Vec<Leak>,
}

impl Brushwork {
    pub fn build(&mut self, context: &Context) -> Result<Geometry> {
        context.progress("Sealing", 0.0);
        self.frame_doors();
        let survey = self.survey();
        self.cover_skip_faces();
        context.progress("Cutting brushes", 0.0);
        let faces = Brushes::new(&self.brushes).visible_faces();

        context.progress("Finding rooms", 0.0);
        let enclosure = self.enclosure();
        let bounding = survey.walls.iter().filter(|wall| survey.layer_before(&wall.polygon, &wall.plane).is_some());
        let partition =
            Partition::new(bounding.cloned().chain(self.boundaries.iter().flat_map(Boundary::walls)).collect());
        let layer = |leaf: &Leaf| {
            leaf.open_point(&enclosure.structure).and_then(|point| survey.layer_at(point)).map(u8::try_from).transpose()
        };
        let layers = partition.leaves.iter().map(layer).collect::<std::result::Result<Vec<_>, _>>().map_err(|_| {
            Error::in_file(context.source, format!("there are more interiors than the limit of {}", u8::MAX))
        })?;
        let cells = Cells::new(&partition, &layers, enclosure.has_outdoors, &self.boundaries, &faces);
        let cell_tree = cells.tree();
        let hiding = Brushes::new(self.brushes.iter().filter(|brush| brush.hides()));
        let mut faces = cover::cover_surfaces(assign::assign(faces, &cell_tree), &hiding);
        faces.extend(cells.openings(&hiding));
        let occupied = self.occupants.iter().map(|&(_, point)| cells.cell_at(point)).collect();
        Ok(Geometry { faces, portals: cells.portals(), cells: cells.cells, cell_tree, occupied, leaks: survey.leaks })
    }

    fn enclosure(&self) -> Enclosure<'_> {
        Enclosure::new(&self.brushes, &self.plugs, &self.occupants, self.has_terrain)
    }

    /// Makes the detail around doors part of the structure, so that a doorway is no larger than its door.
    fn frame_doors(&mut self) {
        let hiding = Brushes::new(self.brushes.iter().filter(|brush| brush.hides()));
        let frames: Vec<_> = self.boundaries.iter().flat_map(|boundary| boundary.frame(&hiding)).collect();
        let mut hiding: Vec<_> = self.brushes.iter_mut().filter(|brush| brush.hides()).collect();
        frames.into_iter().for_each(|brush| hiding[brush].filling = Filling::Structure);
    }

    /// Surveys the level, after taking out of the structure the brushes that can be seen into through a skip face.
    fn survey(&mut self) -> Survey {
        for _ in 0..OPENING_ROUNDS {
            let enclosure = self.enclosure();
            let survey = Survey::new(&enclosure);
            let open: Vec<_> =
                (0..enclosure.structure.all.len()).map(|brush| is_open(brush, &enclosure, &survey)).collect();
            if !open.contains(&true) {
                return survey;
            }
            let structure = self.brushes.iter_mut().filter(|brush| brush.filling == Filling::Structure);
            structure.zip(open).filter(|(_, open)| *open).for_each(|(brush, _)| brush.filling = Filling::Hollow);
        }
        Survey::new(&self.enclosure())
    }

    /// Nothing may be seen through the structure, so any skip face of it that is in sight shows the sky.
    fn cover_skip_faces(&mut self) {
        let structure = self.brushes.iter_mut().filter(|brush| brush.filling == Filling::Structure);
        for face in structure.flat_map(|brush| &mut brush.faces) {
            face.look.get_or_insert(Look::Sky);
        }
    }
}

/// Whether a skip face of a structural brush is in sight, and the brush is not needed to seal.
fn is_open(brush: usize, enclosure: &Enclosure, survey: &Survey) -> bool {
    let faces = &enclosure.structure.all[brush].faces;
    let layers_before = |face: &BrushFace| {
        let parts = enclosure.bare_parts(brush, face);
        parts.iter().map(|part| survey.layer_before(part, &face.plane)).collect::<Vec<_>>()
    };
    let seen_from = faces.iter().filter(|face| face.look.is_none()).flat_map(layers_before).flatten().next();
    seen_from.is_some() && faces.iter().flat_map(layers_before).all(|layer| layer == seen_from)
}
