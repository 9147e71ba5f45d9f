//! A height field, as right triangles that are small only where the ground bends or changes its texture.

mod ground;
mod ranges;
mod wedge;

use std::path::Path;

use glam::{DVec2, DVec3, IVec2};

use self::ground::Ground;
pub use self::ranges::Ranges;
use self::wedge::Field;
pub use self::wedge::Wedge;
use crate::Result;
use crate::options::Context;
use crate::polygon::{Plane, Polygon};
use crate::scene::{Entity, Look, Material};

/// How far the finest surface may lie from the height map, in metres.
const TOLERANCE: f64 = 0.04;
/// A square of the wrong texture is as bad as ground that is off by this share of the square's side.
const PAINT_ERROR: f64 = 0.08;

pub struct Terrain {
    ground: Ground,
    /// Under the middle of each wedge that is halved in the finest surface: how wrong it is when whole, in metres.
    errors: Field<Option<f64>>,
    /// The heights of the finest surface.
    surface: Field<f64>,
}

impl Terrain {
    /// Reads a `misc_terrain` entity of the map at `map`. `material` finds a texture by name; `materials` may be added to.
    pub fn read(
        entity: &Entity,
        map: &Path,
        materials: &mut Vec<Material>,
        material: &mut dyn FnMut(&str, &mut Vec<Material>) -> usize,
        context: &Context,
    ) -> Result<Self> {
        let ground = Ground::read(entity, map, materials, material, context)?;
        let mut terrain = Self { errors: Field::new(ground.side, |_| None), surface: ground.heights.clone(), ground };
        let wedges = Wedge::all_upwards(terrain.ground.side);
        for (wedge, middle) in wedges.iter().filter_map(|&wedge| Some((wedge, wedge.middle()?))) {
            let has_halved_half = wedge.halves().into_iter().any(|half| terrain.is_halved(half));
            let (height_error, paint_error) = (terrain.height_error(wedge), terrain.paint_error(wedge));
            if has_halved_half || height_error > TOLERANCE || paint_error > 0.0 {
                terrain.errors[middle] = Some(height_error.max(paint_error).max(terrain.errors[middle].unwrap_or(0.0)));
            }
        }
        for (wedge, middle) in wedges.iter().rev().filter_map(|&wedge| Some((wedge, wedge.middle()?))) {
            if !terrain.is_halved(wedge) {
                terrain.surface[middle] = terrain.surface[wedge.0[1]].midpoint(terrain.surface[wedge.0[2]]);
            }
        }
        Ok(terrain)
    }

    fn height_error(&self, wedge: Wedge) -> f64 {
        let heights = &self.ground.heights;
        let corners = DVec3::from_array(wedge.0.map(|corner| heights[corner]));
        let samples = wedge.covered(0.0).filter(|sample| sample.cmple(self.ground.squares).all());
        samples
            .map(|sample| (wedge.weights(sample.as_dvec2()).dot(corners) - heights[sample]).abs())
            .fold(0.0, f64::max)
    }

    fn paint_error(&self, wedge: Wedge) -> f64 {
        let counts = self.paint_counts(wedge);
        let wrong = counts.iter().sum::<u32>() - counts.into_iter().fold(0, u32::max);
        f64::from(wrong).sqrt() * self.ground.spacing * PAINT_ERROR
    }

    /// How many squares of each look a wedge touches.
    fn paint_counts(&self, wedge: Wedge) -> [u32; 4] {
        let mut counts = [0; 4];
        let squares = wedge.covered(0.5).filter(|square| square.cmplt(self.ground.squares).all());
        squares.for_each(|square| counts[self.ground.paints[square]] += 1);
        counts
    }

    /// Its south-west corner, the distance between samples, and how many there are to the east and to the north.
    pub fn grid(&self) -> (DVec3, f64, [usize; 2]) {
        let samples = self.ground.squares.to_array().map(|squares| squares as usize + 1);
        (self.ground.origin.extend(self.surface[IVec2::ZERO]), self.ground.spacing, samples)
    }

    /// Its size to the east and to the north.
    pub fn extent(&self) -> DVec2 {
        self.ground.squares.as_dvec2() * self.ground.spacing
    }

    /// The height of the finest surface, or past its edge the height there.
    pub fn height_at(&self, x: f64, y: f64) -> f64 {
        let Ground { origin, spacing, squares, .. } = self.ground;
        let place = ((DVec2::new(x, y) - origin) / spacing).clamp(DVec2::ZERO, squares.as_dvec2());
        let square = place.as_ivec2().min(squares - 1);
        // Halving leaves diagonals that alternate like the squares of a chessboard.
        let rising = (square.x + square.y) & 1 ^ 1;
        let [start, end] = [IVec2::new(0, 1 - rising), IVec2::new(1, rising)].map(|corner| square + corner);
        let halves = [IVec2::new(start.x, end.y), IVec2::new(end.x, start.y)].map(|apex| Wedge([apex, start, end]));
        let wedge = halves[usize::from(halves[0].weights(place).x < 0.0)];
        wedge.weights(place).dot(DVec3::from_array(wedge.0.map(|corner| self.surface[corner])))
    }

    /// The point of the finest surface at or nearest to a place.
    pub fn ground_near(&self, place: DVec2) -> DVec3 {
        let place = place.clamp(self.ground.origin, self.ground.origin + self.extent());
        place.extend(self.height_at(place.x, place.y))
    }

    /// The normal, smoothed so that light does not show the triangles.
    pub fn normal_at(&self, place: DVec2) -> DVec3 {
        let place = self.ground_near(place).truncate();
        let across = |step: DVec2| self.ground_near(place + step) - self.ground_near(place - step);
        across(DVec2::X * self.ground.spacing).cross(across(DVec2::Y * self.ground.spacing)).normalize()
    }

    /// Its upward triangles at the finest detail drawn.
    pub fn triangles(&self) -> Vec<[DVec3; 3]> {
        let wedges = self.roots().0.into_iter().flat_map(|root| self.finest(root));
        let fan = |(Polygon(at), _)| (2..at.len()).map(move |last| [at[0], at[last - 1], at[last]]);
        wedges.filter_map(|wedge| self.polygon(wedge)).flat_map(fan).collect()
    }

    pub fn looks(&self) -> &[Look] {
        &self.ground.looks
    }

    /// The look that most of a wedge has.
    pub fn look(&self, wedge: Wedge) -> &Look {
        let counts = self.paint_counts(wedge);
        &self.ground.looks[(0..counts.len()).rev().max_by_key(|&look| counts[look]).unwrap_or_default()]
    }

    /// The two largest wedges, in front of the plane between them and behind it.
    pub fn roots(&self) -> ([Wedge; 2], Plane) {
        (Wedge::roots(self.ground.side), self.upright_plane(IVec2::ZERO, IVec2::ONE))
    }

    /// The plane that has the first half of a wedge in front, and the second behind.
    pub fn halving_plane(&self, wedge: Wedge) -> Plane {
        self.upright_plane(wedge.0[0], wedge.0[1] + wedge.0[2] - 2 * wedge.0[0])
    }

    /// It faces to the left of `direction`.
    fn upright_plane(&self, from: IVec2, direction: IVec2) -> Plane {
        Plane::through(direction.signum().perp().as_dvec2().normalize().extend(0.0), self.ground.point(from))
    }

    /// Whether the finest surface is finer than this wedge.
    pub fn is_halved(&self, wedge: Wedge) -> bool {
        wedge.middle().is_some_and(|middle| self.errors[middle].is_some())
    }

    /// The wedges that lie in this one and are halved, itself included.
    pub fn halved_within(&self, wedge: Wedge) -> Vec<Wedge> {
        self.descend(wedge).filter(|&wedge| self.is_halved(wedge)).collect()
    }

    /// The wedges of the finest surface that lie in this one.
    pub fn finest(&self, wedge: Wedge) -> Vec<Wedge> {
        self.descend(wedge).filter(|&wedge| !self.is_halved(wedge)).collect()
    }

    fn descend(&self, wedge: Wedge) -> impl Iterator<Item = Wedge> {
        let mut stack = vec![wedge];
        std::iter::from_fn(move || {
            let wedge = stack.pop()?;
            stack.extend(self.is_halved(wedge).then(|| wedge.halves()).into_iter().flatten());
            Some(wedge)
        })
    }

    /// The part of a wedge that is within the height map, and its plane.
    pub fn polygon(&self, wedge: Wedge) -> Option<(Polygon, Plane)> {
        let triangle = Polygon(wedge.0.map(|corner| self.ground.point(corner)).to_vec());
        let plane = Plane::through(triangle.area_vector().normalize(), triangle.0[0]);
        let end = (self.ground.origin + self.extent()).extend(0.0);
        let polygon = triangle.behind(&Plane::through(DVec3::X, end))?.behind(&Plane::through(DVec3::Y, end))?;
        Some((polygon, plane))
    }

    /// When each wedge is halved, given that the `fixed` ones and those with a diagonal over `max_size` always are.
    pub fn ranges(&self, fixed: &[Wedge], max_size: f64) -> Ranges {
        Ranges::new(&self.ground, &self.errors, fixed, max_size)
    }
}
