//! What the names of textures and of entity classes mean.

use super::textures::plain_name;
use crate::scene::Entity;

/// Quake's spawn flags for "not on easy", "not on normal" and "not on hard".
const NOT_IN_SINGLE_PLAYER: u32 = 256 | 512 | 1024;

/// What a face is, by its texture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Surface {
    Plain,
    Sky,
    Liquid,
    /// A face of a liquid that is not drawn.
    LiquidSkip,
    Skip,
    Clip,
    Hint,
    Trigger,
    Origin,
    Portal,
    /// A tool of another game, with no meaning here.
    Foreign,
}

impl Surface {
    pub fn of(texture: &str) -> Self {
        match plain_name(texture).as_str() {
            "skip" | "hintskip" | "nodraw" | "null" | "caulk" | "bevel" => Self::Skip,
            "clip" | "playerclip" | "clip_player" => Self::Clip,
            "hint" => Self::Hint,
            "trigger" | "aaatrigger" => Self::Trigger,
            "origin" => Self::Origin,
            "portal" => Self::Portal,
            "monsterclip" | "clip_mon" | "botclip" | "weapclip" | "areaportal" => Self::Foreign,
            name if name.starts_with(['*', '!']) && name.ends_with("skip") => Self::LiquidSkip,
            name if name.starts_with(['*', '!']) => Self::Liquid,
            name if name.starts_with("sky") => Self::Sky,
            _ => Self::Plain,
        }
    }

    pub fn is_drawn(self) -> bool {
        matches!(self, Self::Plain | Self::Sky | Self::Liquid)
    }
}

/// What an entity makes of its brushes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// They seal the level.
    World,
    /// They stand still and are solid. So are those of any class that is not known.
    Detail,
    /// They are drawn, but not solid.
    Illusion,
    Mover,
    /// They are a volume that bodies can be in.
    Trigger,
    /// They part two cells.
    AreaPortal,
}

impl Class {
    pub fn of(entity: &Entity) -> Self {
        let class = entity.class();
        match class {
            // A trigger can remove it by its name.
            "func_wall" if entity.get("targetname").is_some_and(|name| !name.is_empty()) => Self::Mover,
            "worldspawn" | "func_group" => Self::World,
            "func_illusionary" | "func_detail_illusionary" | "func_illusionary_visblocker" => Self::Illusion,
            "func_areaportal" => Self::AreaPortal,
            "func_ladder" => Self::Trigger,
            _ if class.starts_with("trigger") => Self::Trigger,
            _ if MOVERS.iter().any(|mover| class.starts_with(mover)) => Self::Mover,
            _ => Self::Detail,
        }
    }
}

/// How the classes of things that move begin, in Quake and its heirs.
const MOVERS: [&str; 10] = [
    "func_door",
    "func_plat",
    "func_button",
    "func_train",
    "func_tracktrain",
    "func_rot",
    "func_bob",
    "func_pendulum",
    "func_pushable",
    "rotate_object",
];

/// Whether an entity is there in deathmatch only, as the walls are that keep players from a level's start and end.
pub fn is_deathmatch_only(entity: &Entity) -> bool {
    let flags = entity.number("spawnflags").unwrap_or_default() as u32;
    flags & NOT_IN_SINGLE_PLAYER == NOT_IN_SINGLE_PLAYER && !is_editorial(entity.class())
}

/// Whether a class only arranges the map, so that a game has no use for its entities.
pub fn is_editorial(class: &str) -> bool {
    matches!(class, "func_group" | "func_areaportal" | "misc_external_map") || class.starts_with("func_detail")
}
