//! Gathers the entities of a map and of the maps that it places, without the layers that are not exported.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{DAffine3, DMat3, DVec3};
use rustc_hash::{FxHashMap, FxHashSet};

use super::parse::{self, MAX_BRUSHES, MAX_ENTITIES, TypedBrush, TypedEntity, within_limit};
use super::paths;
use super::projection::sin_cos;
use crate::options::Context;
use crate::scene::Entity;
use crate::{Error, Result, collision};

/// How deeply maps may place maps.
const MAX_NESTING: usize = 16;

/// An entity where the level has it.
pub struct Placed {
    /// Its keys, turned and moved. Its line is in the outermost map.
    pub entity: Entity,
    pub file: Rc<Path>,
    /// Its line in `file`.
    pub line: usize,
    /// As typed in `file`.
    pub brushes: Vec<TypedBrush>,
    /// From the map units of `file` to those of the level.
    pub transform: DAffine3,
}

impl Placed {
    pub fn error(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.file, self.line, cause)
    }

    /// The file that `typed` names, from the folder of the entity's map.
    pub fn find_file(&self, typed: &str) -> Result<PathBuf> {
        let found = paths::find(paths::folder_of(&self.file), typed).filter(|path| path.is_file());
        found.ok_or_else(|| self.error(format!("the file `{typed}` of this {} is not there", self.entity.class())))
    }
}

/// The three numbers of a key.
pub fn vector(entity: &Entity, key: &str) -> Option<DVec3> {
    entity.numbers(key).first_chunk().copied().map(DVec3::from_array)
}

/// Degrees anticlockwise from +X.
pub fn yaw(entity: &Entity) -> f64 {
    tidy_degrees(collision::angles(entity)[1])
}

/// Rounded, so that a right angle is exact.
fn tidy_degrees(radians: f64) -> f64 {
    (radians.to_degrees() * 1e6).round() / 1e6
}

/// Every entity of the level, the world first.
pub fn gather(file: &Path, context: &Context) -> Result<Vec<Placed>> {
    let mut gatherer =
        Gatherer { context, placed: Vec::new(), open: Vec::new(), parsed: FxHashMap::default(), brushes: 0 };
    gatherer.add(file, None)?;
    let mut placed = gatherer.placed;
    let world = placed.iter().position(|placed| placed.entity.class() == "worldspawn");
    let world = world.ok_or_else(|| Error::in_file(file, "there is nothing to draw: the map has no worldspawn"))?;
    placed[..=world].rotate_right(1);
    Ok(placed)
}

struct Gatherer<'a> {
    context: &'a Context<'a>,
    placed: Vec<Placed>,
    /// The maps being read, outermost first.
    open: Vec<PathBuf>,
    /// Each map's entities, and how often it has been placed.
    parsed: FxHashMap<PathBuf, (Vec<TypedEntity>, usize)>,
    brushes: usize,
}

/// What a `misc_external_map` does to the map that it places.
struct Placement {
    transform: DAffine3,
    line: usize,
    world_class: String,
}

impl Gatherer<'_> {
    fn add(&mut self, file: &Path, placement: Option<&Placement>) -> Result<()> {
        let identity = identity(file);
        let entities = self.copy_of(file, &identity)?;
        let file = Rc::<Path>::from(file);
        self.open.push(identity);
        for TypedEntity { mut entity, brushes } in entities {
            let line = entity.line;
            self.brushes += brushes.len();
            within_limit(self.brushes, MAX_BRUSHES, "brushes", &file, line)?;
            within_limit(self.placed.len() + 1, MAX_ENTITIES, "entities", &file, line)?;
            if entity.get("origin").is_some() && vector(&entity, "origin").is_none() {
                return Err(Error::at_line(&file, line, "this entity's `origin` is not three numbers"));
            }
            entity.keys.retain(|(key, _)| !key.starts_with("_tb_"));
            let transform = placement.map_or(DAffine3::IDENTITY, |placement| placement.transform);
            let mut placed = Placed { entity, file: file.clone(), line, brushes, transform };
            if placed.entity.class() == "misc_external_map" {
                self.add_external(&placed, placement.map_or(line, |placement| placement.line))?;
            }
            if let Some(placement) = placement {
                placement.apply(&mut placed.entity);
            }
            self.placed.push(placed);
        }
        self.open.pop();
        Ok(())
    }

    fn copy_of(&mut self, file: &Path, identity: &Path) -> Result<Vec<TypedEntity>> {
        if let Some((entities, copies)) = self.parsed.get_mut(identity) {
            *copies += 1;
            return Ok(with_own_names(entities.clone(), *copies));
        }
        let entities = exported(parse::parse(file, self.context)?);
        if !self.open.is_empty() {
            self.parsed.insert(identity.to_owned(), (entities.clone(), 1));
        }
        Ok(entities)
    }

    fn add_external(&mut self, placed: &Placed, line: usize) -> Result<()> {
        let entity = &placed.entity;
        let typed = entity.get("_external_map").ok_or_else(|| placed.error("`_external_map` must name a map"))?;
        let file = placed.find_file(typed)?;
        if self.open.contains(&identity(&file)) {
            return Err(placed.error(format!("`{typed}` is placed inside itself")));
        }
        within_limit(self.open.len(), MAX_NESTING, "maps inside each other", &placed.file, placed.line)?;
        let turn = entity.number("_external_map_angle").filter(|&turn| turn != 0.0).unwrap_or_else(|| yaw(entity));
        let angles = vector(entity, "_external_map_angles").unwrap_or(DVec3::Y * turn);
        let scale = vector(entity, "_external_map_scale")
            .unwrap_or(DVec3::splat(entity.number("_external_map_scale").unwrap_or(1.0)));
        if scale.min_element() <= 0.0 {
            return Err(placed.error("`_external_map_scale` must be above 0"));
        }
        let matrix =
            rotation(2, angles.y) * rotation(1, angles.x) * rotation(0, angles.z) * DMat3::from_diagonal(scale);
        let own = DAffine3::from_mat3_translation(matrix, vector(entity, "origin").unwrap_or_default());
        let world_class = entity.get("_external_map_classname").unwrap_or("func_group").to_owned();
        self.add(&file, Some(&Placement { transform: placed.transform * own, line, world_class }))
    }
}

impl Placement {
    fn apply(&self, entity: &mut Entity) {
        entity.line = self.line;
        let east = self.transform.matrix3.x_axis;
        let turn = tidy_degrees(libm::atan2(east.y, east.x));
        let turned = |degrees: f64| (degrees + turn).rem_euclid(360.0);
        let written = |v: DVec3| format!("{} {} {}", v.x, v.y, v.z);
        if entity.class() == "worldspawn" {
            return set(entity, "classname", self.world_class.clone());
        }
        if let Some(origin) = vector(entity, "origin") {
            set(entity, "origin", written(self.transform.transform_point3(origin)));
        }
        let mut has_heading = false;
        // A light's `mangle` starts with its yaw; other triples start with the pitch.
        for (key, index) in [("angles", 1), ("mangle", usize::from(!entity.class().starts_with("light")))] {
            // All zeros leave the heading to `angle`.
            if let Some(mut angles) = vector(entity, key).filter(|&angles| key == "mangle" || angles != DVec3::ZERO) {
                angles[index] = turned(angles[index]);
                set(entity, key, written(angles));
                has_heading = true;
            }
        }
        let angle = entity.number("angle").or((!has_heading).then_some(0.0));
        // To a light the angle is the width of its cone, to a trigger none means any direction, and -1 and -2 are up
        // and down.
        let exempt = entity.class().starts_with("light")
            || entity.class().starts_with("trigger") && entity.get("angle").is_none();
        if let Some(angle) = angle.filter(|&angle| turn != 0.0 && !exempt && angle != -1.0 && angle != -2.0) {
            set(entity, "angle", turned(angle).to_string());
        }
    }
}

fn identity(file: &Path) -> PathBuf {
    file.canonicalize().unwrap_or_else(|_| file.to_owned())
}

fn set(entity: &mut Entity, key: &str, value: String) {
    entity.keys.retain(|(name, _)| name != key);
    entity.keys.push((key.to_owned(), value));
}

fn rotation(axis: usize, degrees: f64) -> DMat3 {
    let (sin, cos) = sin_cos(degrees);
    let (first, second) = ((axis + 1) % 3, (axis + 2) % 3);
    let mut columns = DVec3::AXES;
    columns[first] = DVec3::AXES[first] * cos + DVec3::AXES[second] * sin;
    columns[second] = DVec3::AXES[second] * cos - DVec3::AXES[first] * sin;
    DMat3::from_cols(columns[0], columns[1], columns[2])
}

/// Gives a further copy of a map names of its own, so that its buttons open its doors alone.
fn with_own_names(mut entities: Vec<TypedEntity>, copy: usize) -> Vec<TypedEntity> {
    let names: FxHashSet<_> =
        entities.iter().filter_map(|typed| typed.entity.get("targetname")).map(str::to_owned).collect();
    for (key, value) in entities.iter_mut().flat_map(|typed| &mut typed.entity.keys) {
        if key.contains("target") && names.contains(value) {
            *value = format!("{value}.{copy}");
        }
    }
    entities
}

/// Leaves out the layers marked "omit from export", with the groups and entities in them.
fn exported(mut entities: Vec<TypedEntity>) -> Vec<TypedEntity> {
    let marked = |entity: &Entity| entity.get("_tb_layer_omit_from_export") == Some("1");
    // The default layer is the world's, and has no id.
    let parent = |entity: &Entity| entity.get("_tb_group").or(entity.get("_tb_layer")).unwrap_or_default().to_owned();
    let (mut members, mut pending) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
    for TypedEntity { entity, .. } in &entities {
        let id = entity.get("_tb_id").unwrap_or_default().to_owned();
        match entity.get("_tb_type") {
            _ if marked(entity) => pending.push(id),
            Some("_tb_group") => members.entry(parent(entity)).or_default().push(id),
            _ => {}
        }
    }
    let mut omitted = FxHashSet::default();
    while let Some(id) = pending.pop() {
        pending.extend(members.remove(&id).unwrap_or_default());
        omitted.insert(id);
    }
    entities.retain_mut(|TypedEntity { entity, brushes }| {
        let is_world = entity.class() == "worldspawn";
        let is_layer = is_world || entity.get("_tb_type") == Some("_tb_layer");
        let omit = if is_layer { marked(entity) } else { omitted.contains(&parent(entity)) };
        if omit {
            brushes.clear();
        }
        is_world || !omit
    });
    entities
}
