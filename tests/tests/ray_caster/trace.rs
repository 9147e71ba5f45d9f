//! One ray for each pixel.

use glam::{DMat3, DVec3};
use postern::Subject;

use super::polygon::{Polygon, metres};
use super::scene::Scene;

/// Rays are traced in squares of this side, each against only the polygons that may reach into it.
const TILE: usize = 8;

/// Where a ray meets a polygon.
#[derive(Clone, Copy)]
pub struct Hit {
    /// Metres along the direction of view.
    pub depth: f64,
    pub polygon: usize,
}

/// What one ray meets.
#[derive(Clone, Default)]
pub struct Sight {
    /// The surfaces in its layers, nearest first, as if it passed through them all.
    pub surfaces: Vec<Hit>,
    /// Whether it passes within a pixel of the rim of a cut-out's hole on its way to the first.
    pub grazes_a_hole: bool,
}

/// A picture made of rays.
pub struct Traced<'a> {
    pub polygons: Vec<Polygon<'a>>,
    pub sights: Vec<Sight>,
}

impl Traced<'_> {
    pub fn subject(&self, pixel: usize) -> Subject {
        self.sights[pixel].surfaces.first().map_or(Subject::Nothing, |hit| self.polygons[hit.polygon].subject)
    }
}

/// A polygon that faces the eye.
struct Target {
    polygon: usize,
    /// A ray meets it if it is on the inner side of the plane through the eye and each edge.
    sides: Vec<DVec3>,
}

struct Tracer<'t, 'a> {
    polygons: &'t [Polygon<'a>],
    eye: DVec3,
    /// Turns a column, a row and 1 into a ray that goes 1 m along the direction of view.
    lens: DMat3,
    layer: u8,
    /// The two sides of the opening that the eye stands in, if it does.
    threshold: Vec<&'t Polygon<'a>>,
}

pub fn trace<'a>(scene: &Scene<'a>, [width, height]: [usize; 2]) -> Traced<'a> {
    let (polygons, eye) = (scene.polygons(), metres(scene.view.eye));
    let forward = scene.view.forward.as_dvec3().normalize();
    let right = forward.cross(DVec3::Z).normalize() * (f64::from(scene.view.fov) / 2.0).tan() * 2.0 / height as f64;
    let down = forward.cross(right);
    let first = forward - (right * (width - 1) as f64 + down * (height - 1) as f64) / 2.0;
    let cell = scene.view.cell.or_else(|| scene.level.cell_at(scene.view.eye)).expect("the eye is in a cell");
    let tracer = Tracer {
        polygons: &polygons,
        eye,
        lens: DMat3::from_cols(right, down, first),
        layer: scene.level.layer_of(cell).unwrap(),
        threshold: polygons.iter().filter(|polygon| polygon.leads_to.is_some() && polygon.touches(eye)).collect(),
    };

    let facing = polygons.iter().enumerate().filter(|(_, polygon)| polygon.distance(eye) > 0.0);
    let targets: Vec<Target> = facing
        .map(|(index, polygon)| Target {
            polygon: index,
            sides: polygon.edges().map(|(from, to)| (to - eye).cross(from - eye)).collect(),
        })
        .collect();
    let mut sights = vec![Sight::default(); width * height];
    for top in (0..height).step_by(TILE) {
        let in_strip = tracer.reaching(&targets, [0, width], [top, top + TILE]);
        for left in (0..width).step_by(TILE) {
            let in_tile = tracer.reaching(in_strip.iter().copied(), [left, left + TILE], [top, top + TILE]);
            for y in top..height.min(top + TILE) {
                for x in left..width.min(left + TILE) {
                    sights[y * width + x] = tracer.cast(tracer.ray(x, y), &in_tile);
                }
            }
        }
    }
    Traced { polygons, sights }
}

impl Tracer<'_, '_> {
    fn ray(&self, x: usize, y: usize) -> DVec3 {
        self.lens * DVec3::new(x as f64, y as f64, 1.0)
    }

    /// Leaves out the targets that have all four corners of a block of pixels outside one edge.
    fn reaching<'t>(
        &self,
        all: impl IntoIterator<Item = &'t Target>,
        xs: [usize; 2],
        ys: [usize; 2],
    ) -> Vec<&'t Target> {
        let corners = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(x, y)| self.ray(xs[x], ys[y]));
        let may_reach = |side: &DVec3| corners.iter().any(|ray| side.dot(*ray) >= 0.0);
        all.into_iter().filter(|target| target.sides.iter().all(may_reach)).collect()
    }

    fn depth(&self, polygon: &Polygon, ray: DVec3) -> f64 {
        -polygon.distance(self.eye) / polygon.normal.dot(ray)
    }

    fn cast(&self, ray: DVec3, targets: &[&Target]) -> Sight {
        let met = targets.iter().filter(|target| target.sides.iter().all(|side| side.dot(ray) >= 0.0));
        let mut hits: Vec<Hit> = met
            .map(|&&Target { polygon, .. }| Hit { depth: self.depth(&self.polygons[polygon], ray), polygon })
            .collect();
        hits.sort_by(|a, b| a.depth.total_cmp(&b.depth));

        let entered = self.threshold.iter().find(|side| side.normal.dot(ray) < 0.0);
        let mut layer = entered.and_then(|side| side.leads_to).unwrap_or(self.layer);
        let (mut is_first, mut grazes_a_hole) = (true, false);
        hits.retain(|hit| {
            let polygon = &self.polygons[hit.polygon];
            if polygon.layer.is_some_and(|own| own != layer) {
                return false;
            }
            if let Some(behind) = polygon.leads_to {
                layer = behind;
                return false;
            }
            if let Some(holes) = &polygon.holes {
                let place_of = |ray: DVec3| holes.place(self.eye + ray * self.depth(polygon, ray));
                let place = place_of(ray);
                let pixel =
                    (place_of(ray + self.lens.x_axis) - place).abs() + (place_of(ray + self.lens.y_axis) - place).abs();
                grazes_a_hole |= is_first && holes.has_rim_near(place, pixel);
                if holes.is_hole(place) {
                    return false;
                }
            }
            is_first = false;
            true
        });
        Sight { surfaces: hits, grazes_a_hole }
    }
}
