//! Chooses a file's colours, and lights them.

use glam::IVec3;
use postern_core::format::{FULL_LIGHT, HOLE, LightTable};
use quantette::PaletteSize;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::resample::{Colour, Texels};

/// How many entries there are for colours.
const ENTRIES: usize = HOLE as usize;
/// A picture has this many votes for colours at least and at most, so that small ones are heard.
const VOTES: [usize; 2] = [512, 32768];

pub struct Palette {
    colours: Vec<Colour>,
    indices: FxHashMap<Colour, u8>,
}

impl Palette {
    /// Holds all colours of the `sources` if they fit, and spends what is left on those of the `reduced` pictures.
    pub fn new(sources: impl Iterator<Item = Colour>, reduced: impl Iterator<Item = Texels>) -> Self {
        let mut exact = FxHashSet::default();
        for colour in sources {
            if exact.insert(colour) && exact.len() > ENTRIES {
                exact.clear();
                break;
            }
        }
        let votes: Vec<_> = reduced.flat_map(|texels| votes(&texels)).filter(|vote| !exact.contains(vote)).collect();
        let mut colours: Vec<_> = exact.into_iter().collect();
        colours.sort_unstable();
        let (glowing, plain): (Vec<_>, Vec<_>) = votes.iter().partition(|vote| vote.glows);
        let free = ENTRIES - colours.len();
        let for_glow = (free as f64 * (glowing.len() as f64 / votes.len() as f64).sqrt()).ceil() as usize;
        colours.extend(quantise(&glowing, if plain.is_empty() { free } else { for_glow.min(free / 2) }));
        colours.extend(quantise(&plain, ENTRIES - colours.len()));
        Self { indices: colours.iter().copied().zip(0..=u8::MAX).collect(), colours }
    }

    /// The nearest entry, among those that glow or do not as the colour does.
    pub fn index(&mut self, colour: Colour) -> u8 {
        if let Some(&index) = self.indices.get(&colour) {
            return index;
        }
        // The panel cannot show the lowest bits, and without them far fewer colours need a search.
        let rounded = Colour { rgb: colour.rgb.map(|channel| channel & !3 | 2), ..colour };
        *self.indices.entry(rounded).or_insert_with(|| nearest(&self.colours, rounded) as u8)
    }

    pub fn light_table(&self) -> LightTable {
        let white = Colour { glows: false, rgb: [u8::MAX; 3] };
        LightTable(std::array::from_fn(|row| {
            std::array::from_fn(|index| {
                let colour = self.colours.get(index).unwrap_or(&white);
                rgb565(colour.rgb, if colour.glows { 1.0 } else { 8.0 * row as f64 / f64::from(FULL_LIGHT) })
            })
        }))
    }
}

/// The pixel nearest to a colour times `brightness`.
pub fn rgb565(rgb: [u8; 3], brightness: f64) -> u16 {
    let channel = |index: usize, top: f64| ((f64::from(rgb[index]) * brightness / 255.0).min(1.0) * top).round() as u16;
    channel(0, 31.0) << 11 | channel(1, 63.0) << 5 | channel(2, 31.0)
}

fn nearest(colours: &[Colour], wanted: Colour) -> usize {
    let vector = |colour: &Colour| IVec3::from_array(colour.rgb.map(i32::from));
    let distance = |colour: &Colour| {
        let difference = vector(colour) - vector(&wanted);
        (difference * difference).dot(IVec3::new(3, 4, 2)) + (i32::from(colour.glows != wanted.glows) << 20)
    };
    (0..colours.len()).min_by_key(|&index| distance(&colours[index])).unwrap_or_default()
}

fn votes(texels: &[Option<Colour>]) -> Vec<Colour> {
    // An odd step reaches every column.
    let step = (texels.len() / VOTES[1]) | 1;
    texels.iter().cycle().take(texels.len().max(VOTES[0])).step_by(step).flatten().copied().collect()
}

/// At most `count` colours that stand for `votes`, which all glow or all do not.
fn quantise(votes: &[Colour], count: usize) -> Vec<Colour> {
    let pixels: Vec<Srgb<u8>> = votes.iter().map(|vote| Srgb::from(vote.rgb)).collect();
    let histogram = WuU8x3::run_slice(&pixels, BinnerU8x3::<64, 64, 32>::new());
    let (Ok(histogram), Some(size)) = (histogram, PaletteSize::try_from_usize(count)) else { return Vec::new() };
    histogram.palette(size).iter().map(|&entry| Colour { glows: votes[0].glows, rgb: entry.into() }).collect()
}
