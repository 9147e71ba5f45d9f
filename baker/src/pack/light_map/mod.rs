//! Lays light maps over pieces and fills them with light times vertex colour.

mod atlas;
mod patch;
mod site;

use glam::{DVec3, IVec3};
use postern_core::format::{Axis, FULL_LIGHT};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::atlas::{Atlas, Shading};
use self::patch::Patch;
pub use self::patch::light_level;
use self::site::{Site, Sites};
use super::mapping::Grid;
use super::piece::Piece;
use super::stitch::snap;
use crate::Error;
use crate::light::Lighter;
use crate::options::Context;
use crate::polygon::{Aabb, Plane};
use crate::scene::LevelSource;

/// The distance wanted between samples, in metres: 16 map units.
const SPACING: f64 = 0.5;
/// Levels with more surface than this many samples cover get coarser light.
const MAX_LEVEL_SAMPLES: f64 = 4e6;
/// How many times the spacing a piece may measure. Samples are at least two thirds of it apart.
const MAX_PIECE_SPACINGS: f64 = 165.0;
/// The least diagonal of a piece that has to be cut for its light map, in metres.
pub const MAX_PIECE_SIZE: f64 = MAX_PIECE_SPACINGS * SPACING;
/// How many pieces are lit at once.
const BATCH: usize = 512;
/// How many samples are remembered. A table of all a large level's would make each look-up slower, and fill memory.
const REMEMBERED: usize = 100_000;

/// The distance between a level's light samples.
pub fn spacing(level: &LevelSource, is_lit: bool, context: &Context) -> f64 {
    let is_shaded = |look: &_| super::piece::paint_of(look).is_some_and(|paint| is_lit || paint.colour.is_some());
    let faces = level.faces.iter().filter(|face| is_shaded(&face.look)).map(|face| face.polygon.area());
    let terrain = level.terrain.iter().filter(|_| is_lit).map(|(terrain, _)| terrain.extent().element_product());
    let (area, mut spacing) = (faces.chain(terrain).sum::<f64>(), SPACING);
    while area > MAX_LEVEL_SAMPLES * spacing * spacing {
        spacing *= 2.0;
    }
    if spacing > SPACING {
        let cause = format!("with {area:.0} m² of surface, light is sampled every {spacing} m instead of {SPACING} m");
        context.warn(Error::in_file(context.source, cause));
    }
    spacing
}

/// Whether light or colour may vary across a piece.
pub fn is_shaded(piece: &Piece, lighter: &Lighter) -> bool {
    takes_light(piece, lighter) || !piece.tints.is_empty()
}

/// Whether baked light falls on a piece.
pub fn takes_light(piece: &Piece, lighter: &Lighter) -> bool {
    lighter.is_lit() && piece.paint().is_some_and(|paint| paint.lit)
}

/// The plane that halves a box which is too large for one light map.
pub fn halving_plane(bounds: &Aabb, spacing: f64) -> Option<Plane> {
    let axis = DVec3::AXES[bounds.size().max_position()];
    (bounds.size().length() > MAX_PIECE_SPACINGS * spacing).then(|| Plane::through(axis, bounds.centre()))
}

/// Lights the pieces of one tree, each of which has texture `axes` unless it is without a texture, and adds them to
/// `atlas`. `progress` is told how many are done.
pub fn shade(
    pieces: &[Piece],
    axes: &[Option<[Axis; 2]>],
    moves: bool,
    level: &LevelSource,
    lighter: &Lighter,
    atlas: &mut Atlas,
    progress: impl Fn(usize),
) {
    let (sites, mut known) = (Sites::new(pieces, level), Samples::default());
    for start in (0..pieces.len()).step_by(BATCH) {
        progress(start);
        let plan = |index: usize| {
            let piece = &pieces[index];
            let grid = Grid::new(&axes[index].filter(|_| is_shaded(piece, lighter))?, piece);
            let patch = Patch::under(piece, &grid);
            let points: Vec<_> = patch.samples().map(|sample| sample.map(|sample| grid.point(sample))).collect();
            let sites = if takes_light(piece, lighter) { sites.find(index, &points) } else { Vec::new() };
            Some((grid, patch, sites))
        };
        let batch = start..pieces.len().min(start + BATCH);
        let plans: Vec<_> = batch.clone().into_par_iter().map(plan).collect();
        let wanted = plans.iter().map(|plan| plan.as_ref().map_or(&[][..], |(.., sites)| sites));
        let indices = known.take(wanted, level, lighter);
        // What is buried in a thing that moves comes into the open when it does.
        let when_buried = moves.then(|| known.mean_in_the_open()).flatten();
        let fill = |(plan, indices, piece): (Option<(Grid, Patch, _)>, Vec<_>, &Piece)| {
            let (grid, patch, _) = plan?;
            let light = known.light_at(&indices, &patch, when_buried);
            Some(patch.shaded(|index, sample| {
                let brightness = light.get(index).copied().flatten().unwrap_or(FULL_LIGHT);
                piece.colour_at(grid.point(sample)) * f64::from(brightness) / f64::from(FULL_LIGHT)
            }))
        };
        let patches: Vec<_> = (plans, indices, &pieces[batch.clone()]).into_par_iter().map(fill).collect();
        for (index, patch) in batch.zip(patches) {
            atlas.add(&pieces[index], axes[index].zip(patch));
        }
    }
}

/// The light at the sites asked for lately. Neighbouring pieces ask for many of the same.
#[derive(Default)]
struct Samples {
    indices: FxHashMap<(IVec3, IVec3, u8), u32>,
    /// The light, and whether the site is buried.
    values: Vec<(u8, bool)>,
}

impl Samples {
    /// Lights the sites of some pieces, and gives the index of each one's value.
    fn take<'s>(
        &mut self,
        pieces: impl Iterator<Item = &'s [Option<Site>]>,
        level: &LevelSource,
        lighter: &Lighter,
    ) -> Vec<Vec<Option<u32>>> {
        if self.indices.len() > REMEMBERED {
            self.indices.clear();
        }
        let mut new = Vec::new();
        let mut index = |site: &'s Site| {
            let key = (snap(site.point), (site.normal * 256.0).round().as_ivec3(), site.layer);
            *self.indices.entry(key).or_insert_with(|| {
                new.push(site);
                (self.values.len() + new.len() - 1) as u32
            })
        };
        let indices = pieces.map(|sites| sites.iter().map(|site| site.as_ref().map(&mut index)).collect()).collect();
        let light = |site: &Site| light_level(lighter.sample(site.point, site.normal, site.layer));
        self.values.par_extend(new.into_par_iter().map(|site| (light(site), site.is_buried(level))));
        indices
    }

    fn mean_in_the_open(&self) -> Option<u8> {
        let open = self.values.iter().filter(|(_, is_buried)| !is_buried);
        let (sum, count) = open.fold((0, 0), |(sum, count), &(light, _)| (sum + u64::from(light), count + 1));
        sum.checked_div(count).map(|mean| mean as u8)
    }

    /// Buried sites take the light of their neighbours, or else their dark would spread into the open.
    fn light_at(&self, indices: &[Option<u32>], patch: &Patch, when_buried: Option<u8>) -> Vec<Option<u8>> {
        let values: Vec<_> = indices.iter().map(|index| index.map(|index| self.values[index as usize])).collect();
        let mut light: Vec<_> =
            values.iter().map(|value| value.filter(|value| !value.1).map(|value| value.0)).collect();
        if light.iter().all(Option::is_none) {
            return values.iter().map(|value| value.map(|value| when_buried.unwrap_or(value.0))).collect();
        }
        if values.iter().flatten().any(|value| value.1) {
            patch::spread(&mut light, patch.size.x as usize);
        }
        light
    }
}
