//! What a map's entities add to its brushes: terrain, models, the sky and fog.

use std::path::PathBuf;

use glam::{DAffine3, DMat3, DVec3};

use super::parse::texture_name;
use super::placed::{Placed, vector, yaw};
use super::projection::sin_cos;
use super::textures::Library;
use crate::options::Context;
use crate::scene::{Fog, Material, Prop, Scene, UNITS_PER_METRE};
use crate::terrain::Terrain;
use crate::{Result, mesh};

fn of_class<'a>(all: &'a [Placed], class: &'a str) -> impl Iterator<Item = &'a Placed> {
    all.iter().filter(move |placed| placed.entity.class() == class)
}

fn origin(placed: &Placed) -> DVec3 {
    vector(&placed.entity, "origin").unwrap_or_default() / UNITS_PER_METRE
}

pub fn terrain(
    all: &[Placed],
    library: &mut Library,
    materials: &mut Vec<Material>,
    context: &Context,
) -> Result<Option<Terrain>> {
    let mut terrains = of_class(all, "misc_terrain");
    let Some(placed) = terrains.next() else { return Ok(None) };
    if let Some(second) = terrains.next() {
        return Err(second.error(format!("a level has one terrain, and there is another at line {}", placed.line)));
    }
    if placed.transform.matrix3 != DMat3::IDENTITY {
        return Err(placed.error("a map with a terrain cannot be placed turned or scaled"));
    }
    let mut entity = placed.entity.clone();
    (entity.origin, entity.line) = (origin(placed), placed.line);
    let mut failure = None;
    let mut material = |name: &str, materials: &mut Vec<Material>| {
        let entry = library.find(&texture_name(name), 0, &placed.file, placed.line);
        entry.map(|entry| library.put(entry, materials)).unwrap_or_else(|error| {
            failure = Some(error);
            materials.push(Material::default());
            materials.len() - 1
        })
    };
    let terrain = Terrain::read(&entity, &placed.file, materials, &mut material, context);
    failure.map_or(terrain.map(Some), Err)
}

/// Reads the models of the props, of the world's `_models` and of the options, each once.
pub fn props(all: &[Placed], scene: &mut Scene, context: &Context) -> Result<Vec<Prop>> {
    let mut files: Vec<PathBuf> = Vec::new();
    let mut model = |file: PathBuf| -> Result<usize> {
        let identity = file.canonicalize().unwrap_or_else(|_| file.clone());
        if let Some(index) = files.iter().position(|known| *known == identity) {
            return Ok(index);
        }
        scene.models.push(mesh::read_model(&file, &mut scene.materials, context)?);
        files.push(identity);
        Ok(files.len() - 1)
    };
    let mut props = Vec::new();
    for placed in of_class(all, "misc_model") {
        let entity = &placed.entity;
        let Some(typed) = entity.get("model").filter(|typed| !is_foreign_model(typed)) else {
            context.warn(placed.error("this misc_model is skipped: `model` must name a glTF, GLB, OBJ or PNG file"));
            continue;
        };
        let scale = vector(entity, "scale").unwrap_or(DVec3::splat(entity.number("scale").unwrap_or(1.0)));
        if scale.min_element() <= 0.0 {
            return Err(placed.error("`scale` must be above 0"));
        }
        // A model's front is its -Y side, and an angle of 0 faces +X.
        let (sin, cos) = sin_cos(yaw(entity) + 90.0);
        let turn = DMat3::from_cols(DVec3::new(cos, sin, 0.0), DVec3::new(-sin, cos, 0.0), DVec3::Z);
        let matrix = turn * DMat3::from_diagonal(scale * placed.transform.matrix3.z_axis.length());
        let transform = DAffine3::from_mat3_translation(matrix, origin(placed));
        props.push(Prop { model: model(placed.find_file(typed)?)?, transform });
    }
    for placed in all {
        for typed in
            placed.entity.get("_models").unwrap_or_default().split(';').filter(|typed| !typed.trim().is_empty())
        {
            model(placed.find_file(typed)?)?;
        }
    }
    for file in &context.options.models {
        model(file.clone())?;
    }
    Ok(props)
}

/// Whether a path is empty or names a model of Quake or its heirs.
fn is_foreign_model(typed: &str) -> bool {
    let extension = typed.trim().rsplit('.').next().unwrap_or_default().to_lowercase();
    ["", "mdl", "md2", "md3", "bsp", "spr", "ase"].contains(&extension.as_str())
}

/// The library's entry for the sky: the world's `_sky`, or else that `of_faces`.
pub fn sky(world: &Placed, of_faces: Option<usize>, library: &mut Library) -> Result<Option<usize>> {
    let named = world.entity.get("_sky").map(texture_name).filter(|name| !name.is_empty());
    Ok(named.map(|name| library.find(&name, 0, &world.file, world.line)).transpose()?.or(of_faces))
}

pub fn fog(world: &Placed, context: &Context) -> Option<Fog> {
    world.entity.get("_fog")?;
    let (start, end) = match world.entity.numbers("_fog")[..] {
        [start, end] if 0.0 <= start && start < end => (start / UNITS_PER_METRE, end / UNITS_PER_METRE),
        _ => {
            context
                .warn(world.error("there is no fog: `_fog` must be two distances, where it starts and where it ends"));
            return None;
        }
    };
    let colour = vector(&world.entity, "_fog_color").unwrap_or(DVec3::splat(160.0));
    // The editor's colour picker can write fractions too.
    let colour = if colour.max_element() <= 1.0 { colour * 255.0 } else { colour };
    Some(Fog { colour: colour.round().to_array().map(|part| part as u8), start, end })
}
