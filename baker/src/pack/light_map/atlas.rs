//! Stores light maps in few bytes: even ones take none, and overlapping or equal ones are shared.

use postern_core::format::{Axis, FULL_LIGHT, Face, LightGrid, LightSample};
use rustc_hash::FxHashMap;

use super::patch::Patch;
use crate::pack::mapping::MAX_SAMPLES;
use crate::pack::piece::{Origin, Piece};
use crate::writer::{self, Writer};

/// Samples that differ by no more than this, half a row of the light table, are the same to the eye.
const SAME: u8 = 4;
/// How many of the newest maps on its grid a patch tries to join. Pieces arrive with their neighbours.
const SEARCH: usize = 32;

/// The fields of a face that say how it is lit.
#[derive(Clone, Copy)]
pub struct Shading {
    pub kind: u8,
    pub light: u32,
}

impl Shading {
    pub fn unmapped(kind: u8, light: u8) -> Self {
        Self { kind, light: light.into() }
    }
}

enum Entry {
    Even(u8),
    Map(usize),
}

/// Patches on one grid in one plane, with the same number of channels, can share a map.
type Sheet = ([Axis; 2], Option<([i16; 3], i64)>, bool);

#[derive(Default)]
pub struct Atlas {
    entries: Vec<Entry>,
    /// Each with whether it is tinted.
    maps: Vec<(Patch, bool)>,
    sheets: FxHashMap<Sheet, Vec<usize>>,
}

impl Atlas {
    /// Takes the next piece, and its samples unless it is fully bright.
    pub fn add(&mut self, piece: &Piece, samples: Option<([Axis; 2], Patch)>) {
        let entry = samples.map_or(Entry::Even(FULL_LIGHT), |(axes, patch)| self.place(piece, axes, patch));
        self.entries.push(entry);
    }

    fn place(&mut self, piece: &Piece, axes: [Axis; 2], patch: Patch) -> Entry {
        let values = patch.values.iter().flatten();
        let (least, most) =
            values.clone().flatten().fold((u8::MAX, 0), |(least, most), &value| (value.min(least), value.max(most)));
        if most.saturating_sub(least) <= SAME {
            return Entry::Even(least.midpoint(most));
        }
        let is_tinted =
            values.clone().any(|&[red, green, blue]| red.abs_diff(green).max(blue.abs_diff(green)) > SAME / 2);
        let plane = (writer::direction(piece.plane.normal), (piece.plane.offset * 100.0).round() as i64);
        let plane = (piece.origin == Origin::Brushwork).then_some(plane);
        let sheet = self.sheets.entry((axes, plane, is_tinted)).or_default();
        let growth = |&index: &usize| {
            let map = &self.maps[index].0;
            let (_, size) = map.union(&patch);
            let growth =
                (size.max_element() <= MAX_SAMPLES).then(|| size.element_product() - map.size.element_product())?;
            (growth < patch.size.element_product() && map.agrees_with(&patch)).then_some((growth, index))
        };
        if let Some((_, index)) = sheet.iter().rev().take(SEARCH).filter_map(growth).min() {
            self.maps[index].0.absorb(&patch);
            return Entry::Map(index);
        }
        sheet.push(self.maps.len());
        self.maps.push((patch, is_tinted));
        Entry::Map(self.maps.len() - 1)
    }

    /// Writes the maps, and says how each piece is lit.
    pub fn write(self, writer: &mut Writer) -> Vec<Shading> {
        let mut written = FxHashMap::default();
        let write = |(map, is_tinted): &(Patch, bool)| {
            let (kind, channels) = if *is_tinted { (Face::TINTED, 0..3) } else { (Face::MAPPED, 1..2) };
            let grid = LightGrid { origin: map.first.as_i16vec2().into(), size: map.size.as_u8vec2().into() };
            let samples = channels.flat_map(|channel| map.channel(channel));
            let bytes: Vec<u8> = bytemuck::bytes_of(&grid).iter().copied().chain(samples).collect();
            let store = |bytes: &Vec<u8>| writer.extend::<LightSample>(bytemuck::cast_slice(bytes));
            Shading { kind, light: *written.entry(bytes).or_insert_with_key(store) + size_of::<LightGrid>() as u32 }
        };
        let maps: Vec<_> = self.maps.iter().map(write).collect();
        let shading = |entry: &Entry| match *entry {
            Entry::Even(light) => Shading::unmapped(Face::EVEN, light),
            Entry::Map(index) => maps[index],
        };
        self.entries.iter().map(shading).collect()
    }
}
