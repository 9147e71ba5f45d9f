//! Builds the draw tree of a level with terrain.
//!
//! The terrain's own tree of triangles is the top of it, and shows finer triangles as the eye comes near. Brushwork
//! is handed down that tree until little open ground is left around it. There, ground at full detail and brushwork
//! go into one ordinary tree.

use postern_core::format::OUTDOORS;

use super::light_map::MAX_PIECE_SIZE;
use super::piece::{Origin, Piece};
use super::recut::simplify;
use super::tree::{self, Built, Detail, Node};
use crate::bvh::Bvh;
use crate::polygon::{Aabb, Plane, Side};
use crate::scene::Material;
use crate::terrain::{Ranges, Terrain, Wedge};

/// Brushwork is handed further down if that could free this many triangles of open ground, and this many more for
/// each piece that it cuts.
const LEAST_FREED: usize = 6;
const FREED_PER_CUT: usize = 2;

pub fn build<'a>(terrain: &'a Terrain, cell: usize, brushwork: Vec<Piece<'a>>, materials: &'a [Material]) -> Built<'a> {
    let brushwork = simplify(brushwork);
    let built_on = Bvh::new(brushwork.iter().map(|piece| piece.bounds));
    let (landscape, mut fixed) = (Landscape { terrain, cell, materials, built_on }, Vec::new());
    let (roots, plane) = terrain.roots();
    let [front, back] = divide(brushwork, &plane);
    let regions = [landscape.plan(roots[0], front, &mut fixed), landscape.plan(roots[1], back, &mut fixed)];
    let children = landscape.build_both(regions, &terrain.ranges(&fixed, MAX_PIECE_SIZE), 1)?;
    Ok(Some(Box::new(Node { plane: Some(plane), children, ..Node::default() })))
}

enum Region<'a> {
    /// Only terrain.
    Open(Wedge),
    /// Brushwork, and the terrain around it.
    Built(Vec<Piece<'a>>),
    Halved(Wedge, Box<[Self; 2]>),
}

struct Landscape<'a> {
    terrain: &'a Terrain,
    cell: usize,
    materials: &'a [Material],
    built_on: Bvh,
}

impl<'a> Landscape<'a> {
    /// Notes in `fixed` the wedges that are halved however far the eye is.
    fn plan(&self, wedge: Wedge, mut brushwork: Vec<Piece<'a>>, fixed: &mut Vec<Wedge>) -> Region<'a> {
        if brushwork.is_empty() {
            return Region::Open(wedge);
        }
        let (finest, plane) = (self.terrain.finest(wedge), self.terrain.halving_plane(wedge));
        let cuts = brushwork.iter().filter(|piece| piece.side(&plane) == Side::Both).count();
        let ground: Vec<_> = finest.iter().filter_map(|&wedge| self.piece(wedge, Origin::Terrain)).collect();
        let is_open = |piece: &&Piece| {
            let Aabb { min, max } = piece.bounds;
            self.built_on.touching(&Aabb { min: min.with_z(f64::MIN), max: max.with_z(f64::MAX) }).is_empty()
        };
        if ground.iter().filter(is_open).nth(LEAST_FREED + FREED_PER_CUT * cuts).is_some() {
            fixed.push(wedge);
            let ([first, second], [front, back]) = (wedge.halves(), divide(brushwork, &plane));
            return Region::Halved(wedge, Box::new([self.plan(first, front, fixed), self.plan(second, back, fixed)]));
        }
        fixed.extend(self.terrain.halved_within(wedge));
        brushwork.extend(ground);
        Region::Built(brushwork)
    }

    fn build_both(
        &self,
        [front, back]: [Region<'a>; 2],
        ranges: &Ranges,
        depth: usize,
    ) -> Result<Children<'a>, tree::TooDeep> {
        let (front, back) = rayon::join(|| self.build(front, ranges, depth), || self.build(back, ranges, depth));
        Ok([front?, back?])
    }

    fn build(&self, region: Region<'a>, ranges: &Ranges, depth: usize) -> Built<'a> {
        match region {
            Region::Open(wedge) => Ok(self.open_ground(wedge, ranges)),
            Region::Built(pieces) => tree::build(pieces, depth),
            Region::Halved(wedge, halves) => {
                let children = self.build_both(*halves, ranges, depth + 1)?;
                Ok(Some(Box::new(Node { plane: Some(self.terrain.halving_plane(wedge)), children, ..Node::default() })))
            }
        }
    }

    fn open_ground(&self, wedge: Wedge, ranges: &Ranges) -> Option<Box<Node<'a>>> {
        let whole = vec![self.piece(wedge, Origin::TerrainLevel)?];
        if !self.terrain.is_halved(wedge) {
            return Some(Node::leaf(whole));
        }
        let halves = wedge.halves();
        let children = if halves.iter().any(|&half| self.terrain.is_halved(half)) {
            halves.map(|half| self.open_ground(half, ranges))
        } else {
            // Of two triangles that share an edge, neither can hide the other.
            [Some(Node::leaf(halves.iter().filter_map(|&half| self.piece(half, Origin::TerrainLevel)).collect())), None]
        };
        let detail = ranges.of(wedge).map(|(bounds, range)| Detail { bounds, range });
        let pieces = if detail.is_some() { whole } else { Vec::new() };
        Some(Box::new(Node { plane: Some(self.terrain.halving_plane(wedge)), children, pieces, detail }))
    }

    fn piece(&self, wedge: Wedge, origin: Origin) -> Option<Piece<'a>> {
        let (polygon, plane) = self.terrain.polygon(wedge)?;
        let piece = Piece::new(polygon, plane, self.terrain.look(wedge), self.cell, self.materials);
        Some(Piece { origin, layer: OUTDOORS, ..piece })
    }
}

type Children<'a> = [Option<Box<Node<'a>>>; 2];

fn divide<'a>(pieces: Vec<Piece<'a>>, plane: &Plane) -> [Vec<Piece<'a>>; 2] {
    let mut sides = [Vec::new(), Vec::new()];
    for piece in pieces {
        sides.iter_mut().zip(piece.split(plane)).for_each(|(side, part)| side.extend(part));
    }
    sides
}
