//! The map's entities, as a game reads them.

use crate::format::{self, EntityInfo, EntityKey, NONE};
use crate::{Baked, Level, Point};

/// An entity of the map. Its keys are as they were typed, so lengths in them are in map units.
#[derive(Clone, Copy)]
pub struct Entity<'a> {
    file: Baked<'a>,
    info: &'a EntityInfo,
    index: usize,
}

impl<'a> Level<'a> {
    /// The entities, in the order of the map. The first is `worldspawn`.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = Entity<'a>> + use<'a> {
        let file = self.file();
        file.section().iter().enumerate().map(move |(index, info)| Entity { file, info, index })
    }

    /// The entity at `index` among [`Self::entities`].
    pub fn entity_at(&self, index: usize) -> Option<Entity<'a>> {
        self.file().section().get(index).map(|info| Entity { file: self.file(), info, index })
    }

    /// The first entity whose `targetname` is `name`.
    pub fn entity(&self, name: &str) -> Option<Entity<'a>> {
        self.entities().find(|entity| entity.get("targetname") == Some(name))
    }
}

impl<'a> Entity<'a> {
    /// Its place among [`Level::entities`].
    pub fn index(&self) -> usize {
        self.index
    }

    /// Its keys, each with its value.
    pub fn keys(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let file = self.file;
        let keys: &[EntityKey] = format::run(file.section(), self.info.first_key, self.info.key_count.into());
        keys.iter().map(move |key| (file.text(key.name), file.text(key.value)))
    }

    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.keys().find(|&(name, _)| name == key).map(|(_, value)| value)
    }

    /// The value of a key, if it is a number.
    pub fn number(&self, key: &str) -> Option<f32> {
        super::decimal::parse(self.get(key)?.trim())
    }

    /// Its `classname`.
    pub fn class(&self) -> &'a str {
        self.get("classname").unwrap_or_default()
    }

    /// Its `origin` in the world, or else the middle of its brushes.
    pub fn origin(&self) -> Point {
        self.info.origin.clamped()
    }

    /// Its `angle`, in radians anticlockwise from +X.
    pub fn heading(&self) -> f32 {
        self.number("angle").unwrap_or_default().to_radians()
    }

    /// Its number among the level's [`Movers`](super::Movers), if it is a door, a lift or the like.
    pub fn mover(&self) -> Option<u16> {
        Some(self.info.mover).filter(|&mover| mover != NONE)
    }
}
