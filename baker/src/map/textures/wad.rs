//! Quake's WAD2 and Half-Life's WAD3 archives, which differ only in where the palette is.

use std::path::{Path, PathBuf};

use image::RgbaImage;
use rustc_hash::FxHashMap;

use crate::options::Context;
use crate::scene::Picture;
use crate::{Error, Result};

pub type Palette = [[u8; 3]; 256];

/// The first of the indices that glow in a Quake palette.
pub const FULL_BRIGHT: usize = 224;
/// The index of a hole in a cut-out texture.
const HOLE: u8 = 255;
/// The longest side of a texture.
const MAX_SIDE: usize = 8192;
const ENTRY_BYTES: usize = 32;
const PALETTE_LUMP: u8 = 0x40;
const TEXTURE_LUMPS: [u8; 2] = [0x43, 0x44];

pub struct Wad {
    path: PathBuf,
    bytes: Vec<u8>,
    /// Where each texture starts.
    textures: FxHashMap<String, usize>,
    /// The palette that a WAD2 may hold for all its textures.
    palette: Option<Palette>,
}

impl Wad {
    pub fn open(path: &Path, context: &Context) -> Result<Self> {
        let bytes = context.read(path)?;
        if !bytes.starts_with(b"WAD2") && !bytes.starts_with(b"WAD3") {
            return Err(Error::in_file(path, "this is not a WAD2 or WAD3 file"));
        }
        let directory = || bytes.get(word(&bytes, 8)?..)?.get(..word(&bytes, 4)?.checked_mul(ENTRY_BYTES)?);
        let directory = directory().ok_or_else(|| Error::in_file(path, "the file is cut off before its directory"))?;
        let (mut textures, mut palette) = (FxHashMap::default(), None);
        for entry in directory.as_chunks::<ENTRY_BYTES>().0 {
            let (start, kind) = (word(entry, 0).unwrap_or_default(), entry[12]);
            if TEXTURE_LUMPS.contains(&kind) {
                let name = entry[16..].iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte));
                textures.insert(name.collect::<String>().to_lowercase(), start);
            } else if kind == PALETTE_LUMP {
                palette = bytes.get(start..).and_then(read_palette);
            }
        }
        Ok(Self { path: path.to_owned(), bytes, textures, palette })
    }

    /// The texture of this name, if it is here. `shared` is the palette for a WAD2.
    pub fn picture(&self, name: &str, shared: Option<&Palette>, context: &Context) -> Result<Option<Picture>> {
        let Some(&start) = self.textures.get(name) else { return Ok(None) };
        let damaged = || Error::in_file(&self.path, format!("the texture `{name}` is damaged"));
        let lump = self.bytes.get(start..).ok_or_else(damaged)?;
        let field = |index: usize| word(lump, 16 + 4 * index).filter(|&value| value > 0).ok_or_else(damaged);
        let (width, height) = (field(0)?, field(1)?);
        if width.max(height) > MAX_SIDE {
            let cause = format!("the texture `{name}` is {width}x{height}, over the limit of {MAX_SIDE} a side");
            return Err(Error::in_file(&self.path, cause));
        }
        let indices = lump.get(field(2)?..).and_then(|rest| rest.get(..width * height)).ok_or_else(damaged)?;
        let is_quake = self.bytes.starts_with(b"WAD2");
        let palette = if is_quake {
            shared.copied().or(self.palette).unwrap_or_else(|| self.greys(context))
        } else {
            // It follows the smallest mip and a count of its colours.
            lump.get(field(5)? + (width / 8) * (height / 8) + 2..).and_then(read_palette).ok_or_else(damaged)?
        };
        let is_hole = |index: u8| index == HOLE && name.starts_with('{');
        let image = RgbaImage::from_fn(width as u32, height as u32, |x, y| {
            let index = indices[y as usize * width + x as usize];
            let [red, green, blue] = palette[usize::from(index)];
            if is_hole(index) { [0; 4] } else { [red, green, blue, 255] }.into()
        });
        let glows = indices.iter().map(|&index| is_quake && usize::from(index) >= FULL_BRIGHT && !is_hole(index));
        Ok(Some(Picture { image, glows: glows.collect() }))
    }

    /// Stands in for a palette: Quake's are ramps of 16 shades.
    fn greys(&self, context: &Context) -> Palette {
        let cause = "its textures are grey, as there is no gfx/palette.lmp above the map; name one with --palette";
        context.warn(Error::in_file(&self.path, cause));
        std::array::from_fn(|index| [if index < 128 { index % 16 } else { 15 - index % 16 } as u8 * 12 + 20; 3])
    }
}

pub fn read_palette(bytes: &[u8]) -> Option<Palette> {
    bytes.as_chunks().0.first_chunk().copied()
}

fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
