//! Sorts a map's brushes by what they are for: the level, its solids, or an entity's own.

use super::geometry::{Boundary, Brush, Brushes, Brushwork, Filling, PlanePool, grouped};
use super::placed::{Placed, vector};
use super::shaping::{Shaped, Shaper};
use super::textures::Library;
use super::tools::{Class, Surface, is_deathmatch_only, is_editorial};
use crate::Result;
use crate::collision::door_leaders;
use crate::options::Context;
use crate::polygon::Aabb;
use crate::scene::{Entity, Look, Solid, UNITS_PER_METRE};

#[derive(Default)]
pub struct Sorted {
    pub brushwork: Brushwork,
    pub solids: Vec<Solid>,
    /// The entities that a game can read.
    pub entities: Vec<Entity>,
    /// The library's entry for the texture that most sky faces have.
    pub sky: Option<usize>,
}

struct Sorter<'a, 'b> {
    shaper: Shaper<'a, 'b>,
    sorted: Sorted,
    /// Each brush of liquid, with its texture.
    liquids: Vec<(String, Solid)>,
    /// The opaque brushes of each door, by its place among the entities.
    doors: Vec<(usize, Vec<Brush>)>,
}

pub fn sort<'a>(all: &[Placed], library: &mut Library<'a>, context: &'a Context<'a>) -> Result<Sorted> {
    let shaper = Shaper { context, library, world: &all[0].entity, pool: PlanePool::default(), skies: Vec::new() };
    let mut sorter = Sorter { shaper, sorted: Sorted::default(), liquids: Vec::new(), doors: Vec::new() };
    for (index, placed) in all.iter().enumerate() {
        sorter.add_entity(index, placed)?;
    }
    Ok(sorter.finish())
}

impl Sorter<'_, '_> {
    fn add_entity(&mut self, index: usize, placed: &Placed) -> Result<()> {
        let mut entity = placed.entity.clone();
        let (mut origin, mut bounds) = (vector(&entity, "origin").map(|units| units / UNITS_PER_METRE), Aabb::EMPTY);
        let mut own = Vec::new();
        for typed in placed.brushes.iter().filter(|_| index == 0 || !is_deathmatch_only(&placed.entity)) {
            let Some(shaped) = self.shaper.shape(typed, placed, index)? else { continue };
            if shaped.typed.iter().all(|&(_, surface)| surface == Surface::Origin) {
                origin = Some(shaped.brush.bounds.centre());
            } else {
                bounds = bounds.union(&shaped.brush.bounds);
                own.extend(self.add_brush(shaped, placed, &mut entity)?);
            }
        }
        let is_marker = index == 0 || matches!(entity.class(), "misc_external_map" | "misc_terrain");
        if let Some(point) = origin.filter(|_| placed.brushes.is_empty() && !is_marker) {
            self.sorted.brushwork.occupants.push((index, point));
        }
        entity.origin = origin.or((index > 0 && bounds != Aabb::EMPTY).then(|| bounds.centre())).unwrap_or_default();
        if Class::of(&entity) == Class::AreaPortal {
            self.sorted.brushwork.boundaries.extend(Boundary::through(own, None, &mut self.shaper.pool));
        } else if !own.is_empty() {
            entity.faces = Brushes::new(&own).visible_faces();
            own.retain(Brush::hides);
            if entity.class() == "func_door" {
                self.doors.push((self.sorted.entities.len(), own));
            }
        }
        let is_further_world = index > 0 && entity.class() == "worldspawn";
        if !is_editorial(entity.class()) && !is_further_world {
            self.sorted.entities.push(entity);
        }
        Ok(())
    }

    /// Gives the brush back if its entity has a further use for it.
    fn add_brush(&mut self, mut shaped: Shaped, placed: &Placed, entity: &mut Entity) -> Result<Option<Brush>> {
        let class = Class::of(entity);
        let is_drawn = shaped.typed.iter().any(|(_, surface)| surface.is_drawn());
        let line = shaped.brush.source.1;
        let solids = if class == Class::Mover { &mut entity.solids } else { &mut self.sorted.solids };
        match class {
            Class::Trigger => entity.solids.push(shaped.brush.solid(false)),
            Class::AreaPortal => return Ok(Some(shaped.brush)),
            _ if shaped.has(Surface::Portal) && class != Class::Mover => self.sorted.brushwork.plugs.push(shaped.brush),
            _ if shaped.has(Surface::Hint) && !is_drawn => {
                let faces = shaped.brush.faces.iter().zip(&shaped.typed);
                let hints = faces.filter(|(_, (_, surface))| *surface == Surface::Hint);
                self.sorted.brushwork.boundaries.extend(hints.map(|(face, _)| Boundary::hint(&shaped.brush, face)));
            }
            _ if shaped.has(Surface::Clip) && !is_drawn => solids.push(shaped.brush.solid(true)),
            _ if (shaped.has(Surface::Trigger) || shaped.has(Surface::Foreign)) && !is_drawn => {
                if class == Class::Detail && !is_editorial(entity.class()) {
                    entity.solids.push(shaped.brush.solid(false));
                } else {
                    self.shaper.warn(placed, line, "this brush is skipped: its tool texture has no use in its entity");
                }
            }
            _ => {
                let is_liquid = |surface| matches!(surface, Surface::Liquid | Surface::LiquidSkip);
                let wet = shaped.typed.iter().filter(|&&(_, surface)| is_liquid(surface));
                let liquid = wet.min_by_key(|(_, surface)| !surface.is_drawn()).map(|(face, _)| face.texture.clone());
                let liquid = liquid.filter(|_| !shaped.has(Surface::Plain) && !shaped.has(Surface::Sky));
                match &liquid {
                    Some(texture) if class != Class::Mover => {
                        self.liquids.push((texture.clone(), shaped.brush.solid(false)))
                    }
                    None if class != Class::Illusion => solids.push(shaped.brush.solid(false)),
                    _ => {}
                }
                self.shaper.paint(&mut shaped, placed, casts_shadow(entity))?;
                let mut brush = shaped.brush;
                brush.filling = if liquid.is_some() { Filling::Liquid } else { filling(&brush, class, entity) };
                brush.two_sided = liquid.is_some() || !brush.hides() && is_set(entity, "_mirrorinside");
                if class == Class::Mover {
                    return Ok(Some(brush));
                }
                self.sorted.brushwork.brushes.push(brush);
            }
        }
        Ok(None)
    }

    fn finish(self) -> Sorted {
        let Self { mut shaper, mut sorted, liquids, doors } = self;
        let leaders = door_leaders(&sorted.entities);
        for leaves in grouped(doors, |(door, _)| leaders[*door]) {
            let door = leaders[leaves[0].0];
            let brushes = leaves.into_iter().flat_map(|(_, brushes)| brushes).collect();
            sorted.brushwork.boundaries.extend(Boundary::through(brushes, Some(door), &mut shaper.pool));
        }
        for pool in grouped(liquids, |(texture, _)| texture.clone()) {
            let keys = [("classname", "func_liquid"), ("texture", &pool[0].0)];
            let keys = keys.map(|(key, value)| (key.to_owned(), value.to_owned())).to_vec();
            let solids: Vec<_> = pool.into_iter().map(|(_, solid)| solid).collect();
            let corners =
                solids.iter().flat_map(|solid| &solid.sides).flat_map(|(_, polygon)| polygon.0.iter().copied());
            sorted.entities.push(Entity { keys, origin: Aabb::around(corners).centre(), solids, ..Entity::default() });
        }
        sorted.sky = grouped(shaper.skies, |&sky| sky).into_iter().max_by_key(Vec::len).map(|faces| faces[0]);
        sorted
    }
}

fn is_set(entity: &Entity, key: &str) -> bool {
    entity.number(key).is_some_and(|value| value > 0.0)
}

/// As in Quake's tools: the world and its detail do, and other entities if `_shadow` says so.
fn casts_shadow(entity: &Entity) -> bool {
    let by_default = entity.class() != "func_illusionary" && Class::of(entity) != Class::Mover;
    entity.number("_shadow").filter(|&value| value != 0.0).map_or(by_default, |value| value > 0.0)
}

fn filling(brush: &Brush, class: Class, entity: &Entity) -> Filling {
    let clear_materials: Vec<_> = (brush.faces.iter())
        .filter_map(|face| match &face.look {
            Some(Look::Textured(paint)) if !face.opaque => Some(paint.material),
            _ => None,
        })
        .collect();
    let is_opaque = brush.faces.iter().all(|face| face.opaque);
    match class {
        Class::World if clear_materials.is_empty() => Filling::Structure,
        _ if is_set(entity, "_noclipfaces") => Filling::Hollow,
        _ if clear_materials.len() == brush.faces.len() => Filling::Clear(clear_materials[0]),
        Class::Illusion if is_opaque => Filling::Illusion,
        _ if is_opaque => Filling::Detail,
        _ => Filling::Hollow,
    }
}
