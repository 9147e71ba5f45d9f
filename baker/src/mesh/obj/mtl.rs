//! Reads MTL files.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use glam::{DVec2, DVec3, Vec3};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::text::{self, Statement};
use crate::Result;
use crate::mesh::files;
use crate::mesh::look::{Alpha, Surface, Wrap, linear};
use crate::options::Context;

/// The materials that an OBJ file can use.
#[derive(Default)]
pub struct Library {
    materials: FxHashMap<String, Definition>,
    images: FxHashMap<PathBuf, Rc<RgbaImage>>,
}

#[derive(Clone, Default)]
struct Definition {
    diffuse: Option<Vec3>,
    emissive: Vec3,
    transparency: f32,
    map: Option<Map>,
    emissive_map: Option<Map>,
    alpha_map: Option<Map>,
}

#[derive(Clone)]
struct Map {
    path: PathBuf,
    placing: Placing,
    wrap: Wrap,
}

/// The scale and offset of a texture.
#[derive(Clone, Copy)]
pub struct Placing([DVec2; 2]);

impl Placing {
    pub const NONE: Self = Self([DVec2::ONE, DVec2::ZERO]);

    /// Where OBJ's coordinates, which run up from the bottom, lie from the top.
    pub fn place(self, uv: DVec2) -> DVec2 {
        let placed = uv * self.0[0] + self.0[1];
        DVec2::new(placed.x, 1.0 - placed.y)
    }
}

impl Library {
    pub fn read(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        let mut name = String::new();
        text::for_each(path, bytes, |statement| {
            if statement.keyword == "newmtl" {
                name = statement.name().to_owned();
            }
            let material = self.materials.entry(name.clone()).or_default();
            match statement.keyword {
                "kd" => material.diffuse = Some(colour(statement)?),
                "ke" => material.emissive = colour(statement)?,
                "d" => material.transparency = 1.0 - statement.numbers(1)?[0] as f32,
                "tr" => material.transparency = statement.numbers(1)?[0] as f32,
                "map_kd" => material.map = Some(map(statement, path)?),
                "map_ke" => material.emissive_map = Some(map(statement, path)?),
                "map_d" => material.alpha_map = Some(map(statement, path)?),
                _ => {}
            }
            Ok(())
        })
    }

    /// The material called `name`. Images are read only for materials that are used.
    pub fn surface(&mut self, name: &str, context: &Context) -> Result<Option<(Surface, Placing)>> {
        let Some(material) = self.materials.get(name).cloned() else { return Ok(None) };
        // Blender leaves Kd at whatever it was before a texture took its place.
        let diffuse = material.diffuse.filter(|_| material.map.is_none()).unwrap_or(Vec3::ONE);
        let alpha_map = material.alpha_map.filter(|alpha| material.map.as_ref().is_none_or(|it| it.path != alpha.path));
        let surface = Surface {
            image: self.image(material.map.as_ref(), context)?,
            factor: diffuse.map(linear).extend(1.0 - material.transparency),
            emissive: if material.emissive_map.is_some() { Vec3::ONE } else { material.emissive.map(linear) },
            emissive_image: self.image(material.emissive_map.as_ref(), context)?,
            alpha: Alpha::Blend,
            alpha_image: self.image(alpha_map.as_ref(), context)?,
            wrap: [material.map.as_ref().map_or(Wrap::Repeat, |map| map.wrap); 2],
            name: name.to_owned(),
        };
        Ok(Some((surface, material.map.map_or(Placing::NONE, |map| map.placing))))
    }

    fn image(&mut self, map: Option<&Map>, context: &Context) -> Result<Option<Rc<RgbaImage>>> {
        let Some(Map { path, .. }) = map else { return Ok(None) };
        if !self.images.contains_key(path) {
            self.images.insert(path.clone(), Rc::new(files::texture(path, context)?));
        }
        Ok(self.images.get(path).cloned())
    }
}

/// One number is a grey.
fn colour(statement: &Statement) -> Result<Vec3> {
    let colour = match statement.numbers(1)?[..] {
        [grey] => DVec3::splat(grey),
        _ => DVec3::from_slice(&statement.numbers(3)?),
    };
    Ok(colour.as_vec3().clamp(Vec3::ZERO, Vec3::ONE))
}

/// Reads options such as `-s 2 2 1`, and then a file name that may have spaces in it.
fn map(statement: &Statement, file: &Path) -> Result<Map> {
    fn first_word(text: &str) -> (&str, &str) {
        text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
    }
    let (mut rest, mut placing, mut wrap) = (statement.name(), Placing::NONE, Wrap::Repeat);
    while rest.starts_with('-') {
        let (option, value);
        (option, rest) = first_word(rest);
        (value, rest) = first_word(rest);
        let mut numbers: Vec<f64> = value.parse().into_iter().collect();
        while let (word, after) = first_word(rest)
            && let Ok(number) = word.parse()
            && numbers.len() < 3
        {
            numbers.push(number);
            rest = after;
        }
        match option {
            "-s" | "-o" => {
                let target = &mut placing.0[usize::from(option == "-o")];
                numbers.iter().take(2).enumerate().for_each(|(axis, &number)| target[axis] = number);
            }
            "-clamp" if value == "on" => wrap = Wrap::Clamp,
            _ => {}
        }
    }
    if rest.is_empty() {
        return Err(statement.error("the texture's file name is missing"));
    }
    Ok(Map { path: files::beside(file, rest.trim_matches('"')), placing, wrap })
}
