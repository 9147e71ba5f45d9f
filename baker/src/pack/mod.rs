//! Turns a scene into the records of a baked file.
//!
//! A level's faces become `piece`s, which are `merge`d, ordered and cut by the `tree`, `stitch`ed onto the vertex
//! grid, given a `mapping` and a `light_map`, and written as a `forest` of draw trees.

mod axes;
mod cells;
mod faces;
mod forest;
mod geometry;
mod landscape;
mod light_map;
mod limit;
mod mapping;
mod merge;
mod piece;
mod props;
mod recut;
mod stitch;
#[cfg(test)]
mod tests;
mod texture;
mod tree;
mod trim;
mod unscale;
mod weld;

use postern_core::format::{LevelInfo, NONE, Vertex};

use self::faces::Faces;
use self::geometry::{Geometry, MAX_VERTICES};
use self::piece::paint_of;
use self::texture::Placed;
use crate::light::Lighter;
use crate::mesh::{self, ModelSource};
use crate::options::Context;
use crate::scene::{Face, LevelSource, Material, Scene, WORLD_REACH};
use crate::writer::{self, Writer};
use crate::{Error, Result, collision};

pub fn pack(mut scene: Scene, context: &Context) -> Result<Vec<u8>> {
    check(&scene, context)?;
    let mut lit_level =
        scene.level.take().map(|level| (Lighter::new(&scene.materials, &level, &scene.models, context), level));
    let mut areas = shown_whole(lit_level.as_ref().map(|(_, level)| level), &scene);
    if let Some((lighter, level)) = &mut lit_level {
        if lighter.is_lit() {
            crate::light::expose(&mut scene.materials, level);
        }
        axes::complete(all_faces_mut(level), &mut scene.materials);
        areas.resize(scene.materials.len(), None);
        let whole: Vec<_> = areas.iter().map(Option::is_some).collect();
        trim::trim(all_faces_mut(level), &mut scene.materials, &whole);
        for (face, paint) in all_faces(level).filter_map(|face| Some((face, paint_of(&face.look)?))) {
            *areas[paint.material].get_or_insert_default() += face.polygon.area();
        }
    }

    context.progress("Packing textures", 0.0);
    let mut writer = Writer::new();
    let (textures, store) = texture::prepare(&scene.materials, &areas, &mut writer, context)?;
    let indices: Vec<_> = textures.iter().map(|texture| texture.index).collect();
    mesh::write_models(&scene.models, &indices, &mut writer, context)?;
    if let Some((lighter, mut level)) = lit_level {
        write_level(&mut level, &scene.materials, &textures, &lighter, &mut writer, context)?;
        props::write(&level, &scene.models, &lighter, &mut writer);
    }
    store.write(&mut writer, context);
    Ok(writer.finish())
}

fn all_faces(level: &LevelSource) -> impl Iterator<Item = &Face> {
    level.faces.iter().chain(level.entities.iter().flat_map(|entity| &entity.faces))
}

fn all_faces_mut(level: &mut LevelSource) -> impl Iterator<Item = &mut Face> {
    level.faces.iter_mut().chain(level.entities.iter_mut().flat_map(|entity| &mut entity.faces))
}

fn check(scene: &Scene, context: &Context) -> Result<()> {
    let is_drawn = |level: &LevelSource| level.terrain.is_some() || all_faces(level).next().is_some();
    if scene.models.is_empty() && !scene.level.as_ref().is_some_and(is_drawn) {
        return Err(Error::in_file(context.source, "there is nothing to draw: it has no visible faces"));
    }
    let Some(level) = &scene.level else { return Ok(()) };
    let mut corners = all_faces(level).flat_map(|face| &face.polygon.0);
    if let Some(corner) = corners.find(|corner| !corner.is_finite() || corner.abs().max_element() > WORLD_REACH) {
        let cause = format!("a face reaches {corner:.1} m, and the world ends {WORLD_REACH} m from the origin");
        return Err(Error::in_file(context.source, cause));
    }
    limit::check(level.cells.len(), NONE.into(), "cells", context)
}

/// For each material, an endless area if a model, the terrain or the sky shows it.
fn shown_whole(level: Option<&LevelSource>, scene: &Scene) -> Vec<Option<f64>> {
    let mut areas = vec![None; scene.materials.len()];
    let looks = level.iter().flat_map(|level| &level.terrain).flat_map(|(terrain, _)| terrain.looks());
    let outdoors = looks.filter_map(paint_of).map(|paint| paint.material).chain(level.and_then(|level| level.sky));
    let models = scene.models.iter().flat_map(ModelSource::materials);
    outdoors.chain(models).for_each(|material| areas[material] = Some(f64::INFINITY));
    areas
}

/// Writes all of a level but its props, and leaves its cells numbered as they are in the file.
fn write_level(
    level: &mut LevelSource,
    materials: &[Material],
    textures: &[Placed],
    lighter: &Lighter,
    writer: &mut Writer,
    context: &Context,
) -> Result<()> {
    let mut geometry = Geometry::default();
    let faces = Faces { level, materials, textures, lighter, context }.write(&mut geometry, writer)?;
    cells::renumber(level, &faces.cell_numbers);
    let cell_root = cells::write(level, &faces.openings, &faces.bounds, &mut geometry, writer);
    limit::check(writer.count::<Vertex>() as usize, MAX_VERTICES as usize, "vertices", context)?;
    let [fog_start, fog_end] = level.fog.map_or([0; 2], |fog| [fog.start.floor() as u16, fog.end.ceil() as u16]);
    writer.push(LevelInfo {
        start: writer::point(level.start.0),
        start_heading: level.start.1 as f32,
        draw_root: faces.roots[0],
        cell_root,
        sky: level.sky.map_or(NONE, |material| textures[material].index),
        fog_colour: level.fog.map_or(0, |fog| texture::rgb565(fog.colour, 1.0)),
        fog_start,
        fog_end,
    });
    collision::write(level, &faces.roots[1..], writer, context)
}
