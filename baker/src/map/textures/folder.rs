//! A folder of images, whose file names are the textures' names.

use std::path::{Path, PathBuf};

use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::wad::{FULL_BRIGHT, Palette};
use crate::map::paths;
use crate::options::Context;
use crate::scene::Picture;
use crate::{Result, mesh};

/// How many folders deep images are looked for.
const MAX_DEPTH: usize = 6;
const EXTENSIONS: [&str; 5] = ["png", "tga", "jpg", "jpeg", "bmp"];
/// How file names spell the characters that some systems forbid.
const SPELLINGS: [(&str, &str); 5] = [("star_", "*"), ("#", "*"), ("plus_", "+"), ("minu_", "-"), ("divd_", "/")];
/// Ends the name of an image that has full-bright texels.
const FULL_BRIGHT_ENDING: &str = "_fbr";

#[derive(Default)]
pub struct Folder {
    /// Each image by its path in the folder, without the extension.
    by_path: FxHashMap<String, PathBuf>,
    by_name: FxHashMap<String, PathBuf>,
    pub wads: Vec<PathBuf>,
}

/// The name that a file's stem, or the last part of a texture's path, stands for.
pub fn plain_name(path: &str) -> String {
    let stem = path.rsplit('/').next().unwrap_or_default();
    let stem = stem.strip_suffix(FULL_BRIGHT_ENDING).unwrap_or(stem);
    let respelt = SPELLINGS.iter().find_map(|(spelling, mark)| Some(format!("{mark}{}", stem.strip_prefix(spelling)?)));
    respelt.unwrap_or_else(|| stem.to_owned())
}

/// `path` with its last part replaced.
pub fn renamed(path: &str, name: &str) -> String {
    format!("{}{name}", &path[..path.rfind('/').map_or(0, |slash| slash + 1)])
}

impl Folder {
    pub fn open(root: &Path) -> Self {
        let mut folder = Self::default();
        folder.add(root, "", 0);
        folder
    }

    fn add(&mut self, folder: &Path, prefix: &str, depth: usize) {
        let lower = |part: Option<&std::ffi::OsStr>| part.unwrap_or_default().to_string_lossy().to_lowercase();
        let (folders, files): (Vec<_>, Vec<_>) = paths::entries(folder).into_iter().partition(|entry| entry.is_dir());
        for file in files {
            let extension = lower(file.extension());
            if extension == "wad" {
                self.wads.push(file);
            } else if EXTENSIONS.contains(&extension.as_str()) {
                let name = plain_name(&lower(file.file_stem()));
                self.by_path.entry(format!("{prefix}{name}")).or_insert_with(|| file.clone());
                self.by_name.entry(name).or_insert(file);
            }
        }
        for inner in folders.iter().filter(|_| depth < MAX_DEPTH) {
            self.add(inner, &format!("{prefix}{}/", lower(inner.file_name())), depth + 1);
        }
    }

    fn find(&self, path: &str, ending: &str) -> Option<&PathBuf> {
        let name = plain_name(path) + ending;
        self.by_path.get(&renamed(path, &name)).or_else(|| self.by_name.get(&name))
    }

    /// The texture at this path, or else of this name, if it is here.
    pub fn picture(&self, path: &str, palette: Option<&Palette>, context: &Context) -> Result<Option<Picture>> {
        let Some(file) = self.find(path, "") else { return Ok(None) };
        let mut image = decode(file, context)?;
        // Some programs leave an alpha channel that they do not use at zero.
        if image.pixels().all(|pixel| pixel[3] == 0) && !plain_name(path).starts_with('{') {
            image.pixels_mut().for_each(|pixel| pixel[3] = 255);
        }
        let stem = file.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
        let glows = if let Some(mask) = self.find(path, "_glow").or_else(|| self.find(path, "_luma")) {
            let mask = super::resized(&decode(mask, context)?, image.width(), image.height());
            mask.pixels().map(|pixel| pixel[3] >= 128 && pixel.0[..3].iter().any(|&part| part >= 32)).collect()
        } else if stem.ends_with(FULL_BRIGHT_ENDING) {
            let glows = |colour: &[u8; 3]| match palette {
                Some(palette) => palette[FULL_BRIGHT..].contains(colour),
                None => colour.iter().any(|&part| part >= 224),
            };
            image.pixels().map(|pixel| glows(&[pixel[0], pixel[1], pixel[2]])).collect()
        } else {
            Vec::new()
        };
        Ok(Some(Picture { image, glows }))
    }
}

fn decode(file: &Path, context: &Context) -> Result<RgbaImage> {
    mesh::decode_image(&context.read(file)?, file)
}
