//! The grammar of a map: entities, with their keys and brushes, as typed.

use std::path::Path;

use glam::{DVec2, DVec3, DVec4};

use super::projection::{Axes, Projection};
use super::tokens::Tokens;
use crate::options::Context;
use crate::scene::Entity;
use crate::{Error, Result};

/// The most brushes in a level, with those of the maps that it places.
pub const MAX_BRUSHES: usize = 200_000;
/// The most entities, counted likewise.
pub const MAX_ENTITIES: usize = 60_000;
/// The most faces of one brush.
const MAX_BRUSH_FACES: usize = 1024;

#[derive(Clone)]
pub struct TypedEntity {
    /// Its keys and line.
    pub entity: Entity,
    pub brushes: Vec<TypedBrush>,
}

#[derive(Clone)]
pub struct TypedBrush {
    pub line: usize,
    pub faces: Vec<TypedFace>,
}

#[derive(Clone)]
pub struct TypedFace {
    pub line: usize,
    /// In map units, clockwise seen from outside.
    pub points: [DVec3; 3],
    /// In lower case, with forward slashes.
    pub texture: String,
    pub projection: Projection,
}

pub fn parse(file: &Path, context: &Context) -> Result<Vec<TypedEntity>> {
    // A byte that is not UTF-8 stands for the Latin-1 character of its value.
    let text: String = (context.read(file)?.utf8_chunks())
        .flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().copied().map(char::from)))
        .collect();
    let mut parser = Parser { tokens: Tokens::new(file, &text), file, context, brushes: 0 };
    let mut entities = Vec::new();
    while parser.tokens.peek().is_some() {
        within_limit(entities.len() + 1, MAX_ENTITIES, "entities", file, parser.tokens.line())?;
        entities.push(parser.entity()?);
    }
    Ok(entities)
}

pub fn within_limit(count: usize, limit: usize, things: &str, file: &Path, line: usize) -> Result<()> {
    if count > limit {
        return Err(Error::at_line(file, line, format!("there are more {things} than the limit of {limit}")));
    }
    Ok(())
}

/// A texture's name in the form in which names are compared.
pub fn texture_name(typed: &str) -> String {
    typed.trim().to_lowercase().replace('\\', "/")
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    file: &'a Path,
    context: &'a Context<'a>,
    brushes: usize,
}

impl Parser<'_> {
    fn entity(&mut self) -> Result<TypedEntity> {
        let mut entity = Entity { line: self.tokens.line(), ..Entity::default() };
        let mut brushes = Vec::new();
        self.tokens.expect('{')?;
        while !self.tokens.take('}') {
            match self.tokens.peek() {
                Some('"') => entity.keys.push(self.pair()?),
                Some('{') => brushes.extend(self.brush()?),
                _ => {
                    let wanted = format!("a key, a brush or the `}}` of the entity at line {}", entity.line);
                    return Err(self.tokens.unexpected(&wanted));
                }
            }
        }
        Ok(TypedEntity { entity, brushes })
    }

    fn pair(&mut self) -> Result<(String, String)> {
        let line = self.tokens.line();
        let key = self.tokens.name()?;
        if self.tokens.line() != line {
            return Err(Error::at_line(self.file, line, format!("the key `{key}` has no value")));
        }
        Ok((key, self.tokens.value()?))
    }

    fn brush(&mut self) -> Result<Option<TypedBrush>> {
        let line = self.tokens.line();
        self.brushes += 1;
        within_limit(self.brushes, MAX_BRUSHES, "brushes", self.file, line)?;
        self.tokens.expect('{')?;
        if self.tokens.peek().is_some_and(char::is_alphabetic) {
            return self.foreign_primitive(line).map(|()| None);
        }
        let mut faces = Vec::new();
        while !self.tokens.take('}') {
            if self.tokens.peek() != Some('(') {
                return Err(self.tokens.unexpected(&format!("a face or the `}}` of the brush at line {line}")));
            }
            within_limit(faces.len() + 1, MAX_BRUSH_FACES, "faces in this brush", self.file, line)?;
            faces.push(self.face()?);
        }
        Ok(Some(TypedBrush { line, faces }))
    }

    /// Passes one of Quake 3's curved patches, and refuses its other primitives.
    fn foreign_primitive(&mut self, line: usize) -> Result<()> {
        let kind = self.tokens.word();
        if !kind.starts_with("patchDef") {
            let cause = format!("`{kind}` is not a face; save the map in the Standard or Valve format");
            return Err(Error::at_line(self.file, line, cause));
        }
        while !matches!(self.tokens.word(), "}" | "") {}
        self.context.warn(Error::at_line(self.file, line, "this curved patch is skipped: only brushes are drawn"));
        self.tokens.expect('}')
    }

    fn face(&mut self) -> Result<TypedFace> {
        let line = self.tokens.line();
        let mut point = || self.bracketed('(', ')').map(DVec3::from_array);
        let points = [point()?, point()?, point()?];
        let texture = texture_name(&self.tokens.texture()?);
        let axes = if self.tokens.peek() == Some('[') {
            let mut axis = || self.bracketed('[', ']').map(DVec4::from_array);
            let axes = Axes::Valve([axis()?, axis()?]);
            // The rotation is already part of the axes.
            self.tokens.numbers::<1>()?;
            axes
        } else {
            let [across, down, degrees] = self.tokens.numbers()?;
            Axes::Standard { offset: DVec2::new(across, down), degrees }
        };
        let scale = DVec2::from_array(self.tokens.numbers()?);
        // The flags that Quake 2 and Hexen 2 add mean nothing here.
        while self.tokens.take_number().is_some() {}
        Ok(TypedFace { line, points, texture, projection: Projection { axes, scale } })
    }

    fn bracketed<const N: usize>(&mut self, open: char, close: char) -> Result<[f64; N]> {
        self.tokens.expect(open)?;
        let numbers = self.tokens.numbers()?;
        self.tokens.expect(close)?;
        Ok(numbers)
    }
}
