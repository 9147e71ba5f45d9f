//! Takes a level's faces through the trees, the grid and the light to their records.

use postern_core::format::{Face, Mapping, NONE, OUTDOORS};
use rayon::prelude::*;

use super::forest::{Finish, Forest};
use super::geometry::Geometry;
use super::light_map::{self, Atlas, Shading};
use super::mapping::Mappings;
use super::piece::{Origin, Piece, bounds_of};
use super::stitch::{Ring, stitch};
use super::texture::Placed;
use super::tree::{self, Built, TooDeep};
use super::{cells, landscape, limit};
use crate::light::Lighter;
use crate::options::Context;
use crate::polygon::Aabb;
use crate::scene::{Entity, LevelSource, Look, Material};
use crate::writer::Writer;
use crate::{Error, Result};

/// What the rest of the level's records need to know of its faces.
pub struct Written {
    /// The root of the level's draw tree, and then of each mover's.
    pub roots: Vec<u32>,
    /// The number that each cell has in the file.
    pub cell_numbers: Vec<usize>,
    pub openings: Vec<Ring>,
    pub bounds: Aabb,
}

pub struct Faces<'a> {
    pub level: &'a LevelSource,
    pub materials: &'a [Material],
    pub textures: &'a [Placed],
    pub lighter: &'a Lighter,
    pub context: &'a Context<'a>,
}

impl<'a> Faces<'a> {
    pub fn write(&self, geometry: &mut Geometry, writer: &mut Writer) -> Result<Written> {
        self.context.progress("Ordering faces", 0.0);
        let spacing = light_map::spacing(self.level, self.lighter.is_lit(), self.context);
        let forest = self.grow_forest(spacing)?;
        let (pieces, fixed) = (&forest.pieces, forest.trees[0].pieces.end);
        let cell_numbers = cells::numbering(self.level, pieces[..fixed].iter().map(|piece| piece.cell));
        let rings = stitch(pieces);

        let mut mappings = Mappings::new(spacing);
        let mapping = |piece: &Piece| {
            piece.paint().map(|paint| {
                mappings.find(
                    piece,
                    paint,
                    &self.textures[paint.material],
                    light_map::takes_light(piece, self.lighter),
                    writer,
                )
            })
        };
        let mappings: Vec<_> = pieces.iter().map(mapping).collect();
        limit::check(writer.count::<Mapping>() as usize, NONE.into(), "different texture alignments", self.context)?;
        let shadings = self.shade(&forest, &mappings).write(writer);

        let finish = |(index, ring): (usize, Ring)| Finish {
            ring,
            mapping: mappings[index].map_or(0, |(index, _)| index as u16),
            shading: match *pieces[index].look {
                Look::Textured(_) => shadings[index],
                Look::Sky => Shading::unmapped(Face::SKY, 0),
                Look::Opening { layer } => Shading::unmapped(Face::OPENING, layer),
            },
            cell: if index < fixed { cell_numbers[pieces[index].cell] as u16 } else { 0 },
        };
        let finishes: Vec<_> = rings.into_iter().enumerate().map(finish).collect();
        forest.write(&finishes, geometry, writer);
        let openings = finishes.into_iter().filter(|finish| finish.shading.kind == Face::OPENING);
        Ok(Written {
            roots: forest.trees.iter().map(|tree| tree.root).collect(),
            cell_numbers,
            openings: openings.map(|finish| finish.ring).collect(),
            bounds: bounds_of(pieces),
        })
    }

    fn grow_forest(&self, spacing: f64) -> Result<Forest<'a>> {
        let level = self.level;
        let pieces = level.faces.iter().map(|face| Piece::of_face(face, level.cells[face.cell].layer, self.materials));
        let world = match &level.terrain {
            Some((terrain, cell)) => landscape::build(terrain, *cell, pieces.collect(), self.materials),
            None => tree::build(pieces.collect(), 0),
        };
        let movers = level.entities.par_iter().filter(|entity| !entity.faces.is_empty());
        let movers: Vec<_> = movers.map(|entity| self.mover_tree(entity)).collect();
        let mut forest = Forest::default();
        for tree in [world].into_iter().chain(movers) {
            let tree = tree.map_err(|TooDeep(bounds)| {
                let cause =
                    format!("the faces around {:.1} m cross each other too often to be ordered", bounds.centre());
                Error::in_file(self.context.source, cause)
            })?;
            forest.plant(tree, &|piece, parts| self.divide_for_light(piece, spacing, parts));
        }
        Ok(forest)
    }

    fn mover_tree(&self, entity: &'a Entity) -> Built<'a> {
        let centres = entity.faces.iter().map(|face| face.polygon.centre() + face.plane.normal * 0.01);
        let cell = centres.filter_map(|centre| cells::locate(&self.level.cell_tree, centre)).next();
        let layer = cell.map_or(OUTDOORS, |cell| self.level.cells[cell].layer);
        tree::build(
            entity.faces.iter().map(|face| Piece { cell: 0, ..Piece::of_face(face, layer, self.materials) }).collect(),
            0,
        )
    }

    fn divide_for_light(&self, piece: Piece<'a>, spacing: f64, parts: &mut Vec<Piece<'a>>) {
        match light_map::halving_plane(&piece.bounds, spacing).filter(|_| light_map::is_shaded(&piece, self.lighter)) {
            Some(plane) => {
                let origin = if piece.origin == Origin::TerrainLevel { Origin::Terrain } else { piece.origin };
                let halves = Piece { origin, ..piece }.split(&plane);
                halves.into_iter().flatten().for_each(|half| self.divide_for_light(half, spacing, parts));
            }
            None => parts.push(piece),
        }
    }

    fn shade(&self, forest: &Forest, mappings: &[Option<(u32, Mapping)>]) -> Atlas {
        let mut atlas = Atlas::default();
        let axes: Vec<_> = mappings.iter().map(|mapping| mapping.map(|(_, mapping)| mapping.axes)).collect();
        for (index, tree) in forest.trees.iter().enumerate() {
            let range = tree.pieces.clone();
            let progress =
                |done: usize| self.context.progress("Lighting", (range.start + done) as f32 / axes.len() as f32);
            light_map::shade(
                &forest.pieces[range.clone()],
                &axes[range.clone()],
                index > 0,
                self.level,
                self.lighter,
                &mut atlas,
                progress,
            );
        }
        atlas
    }
}
