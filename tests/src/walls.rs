//! Judges from a map's text whether a box is in a wall. It shares no code with the baker or the sweeps.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};
use postern::{Level, Movers, Point};

/// The classes whose brushes are solid and never move.
const STILL: [&str; 6] =
    ["worldspawn", "func_group", "func_detail", "func_detail_wall", "func_detail_fence", "func_wall"];
const MOVING: [&str; 6] = ["func_wall", "func_door", "func_door_secret", "func_plat", "func_button", "func_train"];
/// How deep an overlap must be to count, in metres.
const TOLERANCE: f64 = 0.0005;

/// The solid brushes of a map.
pub struct Walls {
    brushes: Vec<Brush>,
}

struct Brush {
    solid: Convex,
    is_clip: bool,
    mover: Option<usize>,
    line: usize,
}

/// The points behind some planes, each a normal and an offset.
struct Convex {
    planes: Vec<(DVec3, f64)>,
    corners: Vec<DVec3>,
    min: DVec3,
    max: DVec3,
}

impl Walls {
    /// Reads the map that `level` was baked from.
    pub fn read(text: &str, level: &Level) -> Self {
        let (mut brushes, mut own, mut faces) = (Vec::new(), Vec::new(), Vec::new());
        let (mut class, mut depth, mut may_be_absent) = ("", 0, false);
        for (line, words) in (1..).zip(text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>())) {
            match words[..] {
                ["{"] => depth += 1,
                ["\"classname\"", name] => class = name.trim_matches('"'),
                // Deathmatch-only entities are left out, and so may be walls with a name that a `killtarget` gives.
                ["\"spawnflags\"", "\"1792\""] | ["\"targetname\"", ..] => may_be_absent = true,
                ["(", ..] => faces.push(face(&words)),
                ["}"] if depth == 2 => {
                    own.extend(Brush::new(&std::mem::take(&mut faces), line));
                    depth -= 1;
                }
                ["}"] => {
                    let mover = MOVING.contains(&class).then(|| mover_around(&own, level)).flatten();
                    let is_solid =
                        mover.is_some() || STILL.contains(&class) && !(may_be_absent && class == "func_wall");
                    may_be_absent = false;
                    brushes.extend(own.drain(..).filter(|_| is_solid).map(|brush| Brush { mover, ..brush }));
                    depth -= 1;
                }
                _ => {}
            }
        }
        Self { brushes }
    }

    /// The last line of a brush that overlaps the box of `half` metres around `centre`. Clip brushes count only for
    /// a body.
    pub fn overlap(&self, level: &Level, movers: &Movers, centre: Point, half: DVec3, is_body: bool) -> Option<usize> {
        let metres = |steps: [i32; 3]| DVec3::from(steps.map(f64::from)) / f64::from(Point::METRE);
        let offsets: BTreeMap<_, _> =
            movers.placed(level).map(|it| (usize::from(it.mover), metres(it.offset))).collect();
        let overlaps = |brush: &&Brush| {
            let Some(offset) = brush.mover.map_or(Some(&DVec3::ZERO), |mover| offsets.get(&mover)) else {
                return false;
            };
            let centre = metres(centre.0) - offset;
            let (min, max) = (centre - half, centre + half);
            min.cmplt(brush.solid.max).all() && max.cmpgt(brush.solid.min).all() && {
                let sides = DVec3::AXES.into_iter().flat_map(|axis| [(axis, axis.dot(max)), (-axis, -axis.dot(min))]);
                let body = Convex::new(sides.collect());
                body.is_pierced_by(&brush.solid) || brush.solid.is_pierced_by(&body)
            }
        };
        self.brushes.iter().filter(|brush| is_body || !brush.is_clip).find(overlaps).map(|brush| brush.line)
    }
}

/// The plane and texture on a line of a brush.
fn face(words: &[&str]) -> ((DVec3, f64), String) {
    let [a, b, c] = [1, 6, 11].map(|first| DVec3::from([0, 1, 2].map(|axis| words[first + axis].parse().unwrap())));
    let normal = (c - a).cross(b - a).normalize();
    ((normal, normal.dot(a) / 32.0), words[15].to_lowercase())
}

/// The mover whose bounds are those of `brushes`.
fn mover_around(brushes: &[Brush], level: &Level) -> Option<usize> {
    let min = brushes.iter().map(|brush| brush.solid.min).reduce(DVec3::min)?;
    let max = brushes.iter().map(|brush| brush.solid.max).reduce(DVec3::max)?;
    let is_near =
        |sixteenths: [i16; 3], corner| (DVec3::from(sixteenths.map(f64::from)) / 16.0).abs_diff_eq(corner, 0.07);
    Movers::new(level).placed(level).position(|mover| is_near(mover.bounds.min, min) && is_near(mover.bounds.max, max))
}

impl Brush {
    /// The brush with these faces, unless their textures say that it is not solid.
    fn new(faces: &[((DVec3, f64), String)], line: usize) -> Option<Self> {
        let any = |test: fn(&str) -> bool| faces.iter().any(|(_, texture)| test(texture));
        let is_open = any(|name| {
            name.starts_with('*') || name.starts_with("hint") || ["trigger", "origin", "portal"].contains(&name)
        });
        let solid = Convex::new(faces.iter().map(|&(plane, _)| plane).collect());
        (!is_open).then_some(Self { solid, is_clip: any(|name| name == "clip"), mover: None, line })
    }
}

impl Convex {
    fn new(planes: Vec<(DVec3, f64)>) -> Self {
        let mut corners = Vec::<DVec3>::new();
        for (third, c) in planes.iter().enumerate() {
            for (a, b) in (0..third).flat_map(|second| (0..second).map(move |first| (first, second))) {
                let (a, b) = (planes[a], planes[b]);
                let corner = DMat3::from_cols(a.0, b.0, c.0).transpose().inverse() * DVec3::new(a.1, b.1, c.1);
                if planes.iter().all(|(normal, offset)| normal.dot(corner) <= offset + 1e-6)
                    && corner.is_finite()
                    && corners.iter().all(|other| other.distance(corner) > 1e-6)
                {
                    corners.push(corner);
                }
            }
        }
        let min = corners.iter().copied().fold(DVec3::MAX, DVec3::min);
        let max = corners.iter().copied().fold(DVec3::MIN, DVec3::max);
        Self { planes, corners, min, max }
    }

    /// Whether a line between two corners of `other` passes through it.
    fn is_pierced_by(&self, other: &Self) -> bool {
        let passes = |from: DVec3, to: DVec3| {
            let (mut first, mut last) = (0.0, 1.0);
            for (normal, offset) in &self.planes {
                let [before, after] = [from, to].map(|end| normal.dot(end) - offset + TOLERANCE);
                match (before > 0.0, after > 0.0) {
                    (true, true) => return false,
                    (true, false) => first = f64::max(first, before / (before - after)),
                    (false, true) => last = f64::min(last, before / (before - after)),
                    (false, false) => {}
                }
            }
            first < last
        };
        (0..other.corners.len()).any(|end| other.corners[..end].iter().any(|&from| passes(from, other.corners[end])))
    }
}
