//! Writes what bodies collide with, and the entities.

use crate::Result;
use crate::options::Context;
use crate::scene::LevelSource;
use crate::writer::Writer;

/// The entities with faces become movers, numbered in order. `draw_roots` holds the draw tree of each.
pub fn write(_level: &LevelSource, _draw_roots: &[u32], _writer: &mut Writer, _context: &Context) -> Result<()> {
    Ok(())
}
