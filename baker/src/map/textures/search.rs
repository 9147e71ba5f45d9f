//! Where textures are looked for: the folder in the options, the maps' WADs, and `textures` folders near the maps.

use std::path::{Path, PathBuf};

use super::folder::{Folder, plain_name};
use super::wad::{Palette, Wad, read_palette};
use crate::map::paths;
use crate::map::placed::Placed;
use crate::options::Context;
use crate::scene::Picture;
use crate::{Error, Result};

/// A place that holds textures. It is read only when those before it lack one.
enum Store {
    Unread(PathBuf),
    Wad(Box<Wad>),
    Folder(Folder),
}

pub struct Search<'a> {
    context: &'a Context<'a>,
    stores: Vec<Store>,
    palette: Option<Palette>,
    /// The WADs that a map names but that are not there.
    pub absent_wads: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(entities: &[Placed], context: &'a Context<'a>) -> Result<Self> {
        let chosen = context.options.textures.as_deref();
        if let Some(folder) = chosen.filter(|folder| !folder.exists()) {
            return Err(Error::in_file(folder, "this folder of textures is not there"));
        }
        let (mut places, mut absent_wads) = (Vec::from_iter(chosen.map(Path::to_owned)), Vec::new());
        let mut maps: Vec<&Path> = Vec::new();
        for placed in entities {
            if maps.contains(&&*placed.file) {
                continue;
            }
            maps.push(&placed.file);
            let above = paths::folders_above(&placed.file);
            let wads = placed.entity.get("wad").or(placed.entity.get("_wad")).unwrap_or_default();
            // As in the editor, a later WAD overrides an earlier one.
            for typed in wads.rsplit(';').map(str::trim).filter(|typed| !typed.is_empty()) {
                let name = typed.rsplit(['/', '\\']).next().unwrap_or_default();
                let found = above.iter().find_map(|folder| paths::find(folder, typed));
                match found.or_else(|| paths::find(paths::folder_of(&placed.file), name)) {
                    Some(path) => places.push(path),
                    None => absent_wads.push(typed.to_owned()),
                }
            }
            places
                .extend(above.iter().filter_map(|folder| paths::find(folder, "textures")).filter(|path| path.is_dir()));
        }
        let stores = places.into_iter().map(Store::Unread).collect();
        Ok(Self { context, stores, palette: find_palette(context)?, absent_wads })
    }

    pub fn picture(&mut self, path: &str) -> Result<Option<Picture>> {
        let mut index = 0;
        while let Some(store) = self.stores.get(index) {
            let found = match store {
                Store::Unread(place) => {
                    let opened = self.open(place)?;
                    self.stores.splice(index..=index, opened);
                    continue;
                }
                Store::Wad(wad) => wad.picture(&plain_name(path), self.palette.as_ref(), self.context)?,
                Store::Folder(folder) => folder.picture(path, self.palette.as_ref(), self.context)?,
            };
            if found.is_some() {
                return Ok(found);
            }
            index += 1;
        }
        Ok(None)
    }

    fn open(&self, place: &Path) -> Result<Vec<Store>> {
        if !place.is_dir() {
            return Ok(vec![Store::Wad(Box::new(Wad::open(place, self.context)?))]);
        }
        let mut folder = Folder::open(place);
        let wads = std::mem::take(&mut folder.wads).into_iter().map(Store::Unread);
        Ok([Store::Folder(folder)].into_iter().chain(wads).collect())
    }
}

fn find_palette(context: &Context) -> Result<Option<Palette>> {
    let near = |folder: &PathBuf| paths::find(folder, "gfx/palette.lmp").or_else(|| paths::find(folder, "palette.lmp"));
    let file = context.options.palette.clone().or_else(|| paths::folders_above(context.source).iter().find_map(near));
    let read = |file: PathBuf| {
        let bytes = context.read(&file)?;
        let palette = read_palette(&bytes).filter(|_| bytes.len() == size_of::<Palette>());
        palette
            .ok_or_else(|| Error::in_file(&file, format!("a palette is 768 bytes long, but this is {}", bytes.len())))
    };
    file.map(read).transpose()
}
