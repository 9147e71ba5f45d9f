//! Turns the names on a map's faces into materials.

mod folder;
mod search;
mod wad;

use std::path::Path;

use glam::DVec2;
use image::imageops::{self, FilterType};
use image::{Rgba, RgbaImage};
use postern_core::format::Texture;
use rustc_hash::FxHashMap;

pub use self::folder::plain_name;
use self::search::Search;
use super::placed::Placed;
use crate::options::Context;
use crate::scene::{Material, Picture};
use crate::{Error, Result};

/// Every texture that has been asked for. Only those that end up in sight go into the scene.
pub struct Library<'a> {
    context: &'a Context<'a>,
    search: Search<'a>,
    entries: Vec<Entry>,
    by_name: FxHashMap<(String, u8), usize>,
}

struct Entry {
    material: Material,
    /// The warning that is due if it is used.
    missing: Option<Error>,
    /// Its place among the scene's materials.
    used: Option<usize>,
}

impl<'a> Library<'a> {
    pub fn new(entities: &[Placed], context: &'a Context<'a>) -> Result<Self> {
        let search = Search::new(entities, context)?;
        Ok(Self { context, search, entries: Vec::new(), by_name: FxHashMap::default() })
    }

    /// The entry for a texture with these `Texture` flags, first named at `line` of `file`.
    pub fn find(&mut self, name: &str, flags: u8, file: &Path, line: usize) -> Result<usize> {
        let key = (name.to_owned(), flags);
        if let Some(&index) = self.by_name.get(&key) {
            return Ok(index);
        }
        let mut frames = self.frames(name)?;
        let missing = frames.is_empty().then(|| {
            frames.push(Picture { image: crate::mesh::chequerboard(), glows: Vec::new() });
            Error::at_line(file, line, format!("the texture `{name}` is missing, and is drawn as a chequerboard"))
        });
        let has_holes = frames.iter().any(|frame| frame.image.pixels().any(|pixel| pixel[3] < 128));
        let flags = flags | if has_holes { Texture::CUT_OUT } else { 0 };
        self.entries.push(Entry { material: Material { name: name.to_owned(), frames, flags }, missing, used: None });
        self.by_name.insert(key, self.entries.len() - 1);
        Ok(self.entries.len() - 1)
    }

    /// The size of an entry in texels.
    pub fn size(&self, entry: usize) -> DVec2 {
        let (width, height) = self.entries[entry].material.frames[0].image.dimensions();
        DVec2::new(width.into(), height.into())
    }

    pub fn is_opaque(&self, entry: usize) -> bool {
        self.entries[entry].material.flags & Texture::SEE_THROUGH == 0
    }

    /// Puts an entry among the scene's `materials`, once, and gives its place there.
    pub fn put(&mut self, entry: usize, materials: &mut Vec<Material>) -> usize {
        if let Some(index) = self.entries[entry].used {
            return index;
        }
        materials.push(self.take(entry));
        *self.entries[entry].used.insert(materials.len() - 1)
    }

    /// Puts an entry among `materials` as one square picture of the sky.
    pub fn put_sky(&mut self, entry: usize, materials: &mut Vec<Material>) -> usize {
        let Material { name, frames, .. } = self.take(entry);
        let frames = vec![Picture { image: flat_sky(&frames[0].image), glows: Vec::new() }];
        materials.push(Material { name, frames, flags: 0 });
        materials.len() - 1
    }

    /// An entry's material, with the warning that is due.
    fn take(&mut self, entry: usize) -> Material {
        let material = self.entries[entry].material.clone();
        if let Some(warning) = self.entries[entry].missing.take() {
            self.context.warn(warning);
            for other in self.entries.iter_mut().filter(|other| other.material.name == material.name) {
                other.missing = None;
            }
            let absent = std::mem::take(&mut self.search.absent_wads);
            if !absent.is_empty() {
                let cause = format!("these WADs are not there: {}", absent.join("; "));
                self.context.warn(Error::in_file(self.context.source, cause));
            }
        }
        material
    }

    /// The picture of this name, or the frames `+0name` to `+9name` (or `+aname` to `+jname`) that it is one of.
    fn frames(&mut self, path: &str) -> Result<Vec<Picture>> {
        let name = plain_name(path);
        let marks = match name.as_bytes() {
            [b'+', b'0'..=b'9', ..] => "0123456789",
            [b'+', b'a'..=b'j', ..] => "abcdefghij",
            _ => "",
        };
        let mut frames: Vec<Picture> = Vec::new();
        for mark in marks.chars() {
            frames.extend(self.search.picture(&folder::renamed(path, &format!("+{mark}{}", &name[2..])))?);
        }
        if marks.is_empty() {
            frames.extend(self.search.picture(path)?);
        }
        let (width, height) = frames.first().map(|first| first.image.dimensions()).unwrap_or_default();
        for frame in &mut frames {
            if frame.image.dimensions() != (width, height) {
                *frame = Picture { image: resized(&frame.image, width, height), glows: Vec::new() };
            } else if !frame.glows.contains(&true) {
                frame.glows.clear();
            }
        }
        Ok(frames)
    }
}

fn resized(image: &RgbaImage, width: u32, height: u32) -> RgbaImage {
    imageops::resize(image, width, height, FilterType::Triangle)
}

/// A Quake sky is two squares: clouds with black gaps on the left, and what shows through them on the right.
fn flat_sky(image: &RgbaImage) -> RgbaImage {
    let side = image.height();
    if image.width() != 2 * side {
        return resized(image, side, side);
    }
    RgbaImage::from_fn(side, side, |x, y| match image[(x, y)].0 {
        [0, 0, 0, _] | [.., 0..128] => image[(x + side, y)],
        cloud => Rgba(cloud),
    })
}
