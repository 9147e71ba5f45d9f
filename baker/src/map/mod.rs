//! Reads a TrenchBroom map.
//!
//! The text becomes entities (`parse`, `placed`), their brushes become painted volumes (`shaping`, `textures`) that are
//! sorted by purpose (`sorting`), and those of the level become faces, cells and portals (`geometry`).

mod geometry;
mod parse;
mod paths;
mod placed;
mod projection;
mod scenery;
mod shaping;
mod sorting;
mod start;
mod textures;
mod tokens;
mod tools;

use std::path::Path;

use glam::DVec3;

use self::geometry::{Brushwork, Geometry, Leak};
use self::placed::Placed;
use self::sorting::Sorted;
use self::textures::Library;
use crate::options::Context;
use crate::scene::{LevelSource, Look, Scene, UNITS_PER_METRE};
use crate::{Error, Result};

pub fn read(path: &Path, context: &Context) -> Result<Scene> {
    context.progress("Reading the map", 0.0);
    let all = placed::gather(path, context)?;
    let mut library = Library::new(&all, context)?;
    let Sorted { mut brushwork, solids, mut entities, sky } = sorting::sort(&all, &mut library, context)?;
    let mut scene = Scene::default();
    let terrain = scenery::terrain(&all, &mut library, &mut scene.materials, context)?;
    brushwork.has_terrain = terrain.is_some();

    let mut geometry = brushwork.build(context)?;
    geometry.leaks.iter().for_each(|leak| context.warn(leak_warning(leak, &brushwork, &all)));
    name_cells(&mut geometry, &brushwork, &all, context);
    let Geometry { mut faces, cells, portals, cell_tree, .. } = geometry;
    let mut is_empty = terrain.is_none();
    for face in faces.iter_mut().chain(entities.iter_mut().flat_map(|entity| &mut entity.faces)) {
        is_empty = false;
        if let Look::Textured(paint) = &mut face.look {
            paint.material = library.put(paint.material, &mut scene.materials);
        }
    }
    let sky = scenery::sky(&all[0], sky, &mut library)?.map(|entry| library.put_sky(entry, &mut scene.materials));
    let props = scenery::props(&all, &mut scene, context)?;
    if is_empty && props.is_empty() {
        return Err(Error::in_file(
            path,
            "there is nothing to draw: the map has no visible brushes, terrain or models",
        ));
    }
    let (terrain, fog) = (terrain.map(|terrain| (terrain, 0)), scenery::fog(&all[0], context));
    let mut level = LevelSource {
        faces,
        cells,
        portals,
        cell_tree,
        solids,
        entities,
        props,
        terrain,
        sky,
        fog,
        ..Default::default()
    };
    level.start = start::find(&level, &brushwork.brushes);
    Ok(Scene { level: Some(level), ..scene })
}

fn leak_warning(leak: &Leak, brushwork: &Brushwork, all: &[Placed]) -> Error {
    let near = |point: DVec3| {
        let [x, y, z] = (point * UNITS_PER_METRE).round().as_ivec3().to_array();
        format!("near ({x} {y} {z})")
    };
    match *leak {
        Leak::Entity(entity, gap) => {
            let (placed, class) = (&all[entity], all[entity].entity.class());
            let origin = placed::vector(&placed.entity, "origin").unwrap_or_default() / UNITS_PER_METRE;
            placed.error(match gap {
                Some(gap) => format!("the level leaks: this {class} can reach the void through a gap {}", near(gap)),
                None => format!("the level leaks: this {class} stands open to the void, {}", near(origin)),
            })
        }
        Leak::Plug(plug, gap) => {
            let plug = &brushwork.plugs[plug];
            let cause = match gap {
                Some(gap) => format!("this portal brush's building leaks through a gap {}", near(gap)),
                None => format!("this portal brush seals no building, {}", near(plug.bounds.centre())),
            };
            Error::at_line(&all[plug.source.0].file, plug.source.1, cause)
        }
    }
}

fn name_cells(geometry: &mut Geometry, brushwork: &Brushwork, all: &[Placed], context: &Context) {
    for (&(entity, _), &cell) in brushwork.occupants.iter().zip(&geometry.occupied) {
        let placed = &all[entity];
        let Some(name) = placed.entity.get("name").filter(|_| placed.entity.class() == "info_cell") else { continue };
        match cell.map(|cell| geometry.cells[cell].name.get_or_insert_with(|| name.to_owned())) {
            None => context.warn(placed.error(format!("`{name}` names no cell: this info_cell is in a wall"))),
            Some(other) if other != name => {
                let cause = format!("`{name}` names no cell: this is `{other}`; part them with a hint face");
                context.warn(placed.error(cause));
            }
            Some(_) => {}
        }
    }
}
