//! The rules by which a drawn picture must agree with a traced one.

use std::collections::HashMap;

use postern::format::Face;
use postern::{Band, FrameList, Settings, Subject};

use super::scene::Scene;
use super::trace::{Traced, trace};

/// Surfaces nearer to each other than this, in metres, may show in either order.
const BIAS: f64 = 0.03;

/// A depth in the steps of the depth buffer, which is full at 0.25 m.
fn stored(metres: f64) -> f64 {
    (16384.0 / metres).min(65535.0)
}

/// How one picture, drawn in one mode, compares with the rays.
pub struct Comparison {
    pub painter: bool,
    /// What the renderer drew at each pixel.
    pub drawn: Vec<Subject>,
    /// How many pixels the rules leave in.
    pub judged: usize,
    /// Those that differ: column, row, what was drawn and what the ray met.
    pub wrong: Vec<(usize, usize, Subject, Subject)>,
    /// Whether they include a block of 3 x 3.
    pub has_wrong_block: bool,
}

/// Draws `scene` with a depth buffer and as a painter, and compares both pictures with the rays.
pub fn compare(scene: &Scene, size: [usize; 2]) -> [Comparison; 2] {
    let ([width, height], traced) = (size, trace(scene, size));
    let expected: Vec<Subject> = (0..width * height).map(|pixel| traced.subject(pixel)).collect();
    let block =
        |pixel: usize| [pixel - width, pixel, pixel + width].into_iter().flat_map(|middle| middle - 1..=middle + 1);
    let inner = || (1..height - 1).flat_map(|y| (1..width - 1).map(move |x| y * width + x));
    let is_clear = |&pixel: &usize| {
        let sight = &traced.sights[pixel];
        let is_close = |near: f64, far: f64| far - near <= BIAS || stored(near) - stored(far) <= 2.0;
        block(pixel).all(|other| expected[other] == expected[pixel])
            && !sight.grazes_a_hole
            && !matches!(sight.surfaces[..], [near, far, ..] if is_close(near.depth, far.depth))
    };
    let clear: Vec<usize> = inner().filter(is_clear).collect();

    [false, true].map(|painter| {
        let drawn = draw(scene, &Settings { painter, mips: false, ..Settings::new(width as u16, height as u16) });
        let mut cuts = Cuts { traced: &traced, known: HashMap::new() };
        let judged: Vec<usize> = clear.iter().copied().filter(|&pixel| !(painter && cuts.show_at(pixel))).collect();
        let wrong: Vec<usize> = judged.iter().copied().filter(|&pixel| drawn[pixel] != expected[pixel]).collect();
        Comparison {
            painter,
            judged: judged.len(),
            has_wrong_block: wrong.iter().any(|&pixel| block(pixel).all(|other| wrong.binary_search(&other).is_ok())),
            wrong: wrong.iter().map(|&pixel| (pixel % width, pixel / width, drawn[pixel], expected[pixel])).collect(),
            drawn,
        }
    })
}

fn draw(scene: &Scene, settings: &Settings) -> Vec<Subject> {
    let width = usize::from(settings.width);
    let pixels = width * usize::from(settings.height);
    let (mut storage, mut colour) = (vec![0; FrameList::WORDS], vec![0; pixels]);
    let mut depth = vec![0; if settings.painter { 0 } else { pixels }];
    let (mut drawn, mut top) = (vec![None; pixels], 0);
    while top < settings.height {
        let list = FrameList::build(&mut storage, settings, top..settings.height, |frame| scene.draw(frame));
        assert_eq!(list.stats().dropped, 0);
        let mut band = Band::new(settings, list.rows(), &mut colour).with_depth(&mut depth);
        list.draw_probed(&mut band, &mut |sample| {
            drawn[usize::from(sample.y) * width + usize::from(sample.x)] = Some(sample.subject);
        });
        top = list.rows().end;
    }
    let faces = scene.level.file().section::<Face>();
    let shown = |subject: Option<Subject>| match subject.expect("every pixel is drawn") {
        Subject::Face(index) if faces[index as usize].kind == Face::SKY => Subject::Nothing,
        subject => subject,
    };
    drawn.into_iter().map(shown).collect()
}

/// Finds where a mesh cuts through something, which no order of painting gets right.
struct Cuts<'t, 'a> {
    traced: &'t Traced<'a>,
    /// By the first polygon of each of two subjects.
    known: HashMap<[usize; 2], bool>,
}

impl Cuts<'_, '_> {
    /// Whether the nearest surface at `pixel` and one behind it cut through each other, and either is a mesh.
    fn show_at(&mut self, pixel: usize) -> bool {
        let Traced { polygons, sights } = self.traced;
        let Some((near, behind)) = sights[pixel].surfaces.split_first() else { return false };
        behind.iter().any(|far| {
            let pair = [near.polygon, far.polygon];
            let [a, b] = pair.map(|index| &polygons[index]);
            if a.subject == b.subject || !(a.is_mesh() || b.is_mesh()) {
                return false;
            }
            let wholes = pair.map(|index| {
                let is_other = |at: &usize| polygons[*at].subject != polygons[index].subject;
                (0..index).rev().find(is_other).map_or(0, |at| at + 1)
                    ..(index..polygons.len()).find(is_other).unwrap_or(polygons.len())
            });
            *self.known.entry([wholes[0].start, wholes[1].start]).or_insert_with(|| {
                let [first, second] = wholes.map(|whole| &polygons[whole]);
                first.iter().any(|a| second.iter().any(|b| a.cuts(b)))
            })
        })
    }
}
