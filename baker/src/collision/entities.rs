//! Writes the entities and their keys, for games to read.

use postern_core::format::{EntityInfo, EntityKey, NONE};
use rustc_hash::FxHashSet;

use super::movers::Mover;
use crate::options::Context;
use crate::scene::Entity;
use crate::writer::{self, Writer};
use crate::{Error, Result};

pub fn write(entities: &[Entity], movers: &[Mover], writer: &mut Writer, context: &Context) -> Result<()> {
    for (index, entity) in entities.iter().enumerate() {
        // Of two keys with one name the last counts, and those that start with `_tb_` are the editor's own notes.
        let mut seen = FxHashSet::default();
        let mut kept: Vec<_> =
            entity.keys.iter().rev().filter(|(name, _)| !name.starts_with("_tb_") && seen.insert(name)).collect();
        kept.reverse();
        let keys: Vec<_> =
            kept.iter().map(|(name, value)| EntityKey { name: writer.text(name), value: writer.text(value) }).collect();
        let too_many = |_| Error::at_line(context.source, entity.line, "an entity may have at most 65,535 keys");
        let key_count = keys.len().try_into().map_err(too_many)?;
        let mover = movers.binary_search_by_key(&index, |mover| mover.entity).map_or(NONE, |mover| mover as u16);
        let first_key = writer.extend(&keys);
        writer.push(EntityInfo { origin: writer::point(entity.origin), first_key, key_count, mover });
    }
    Ok(())
}
