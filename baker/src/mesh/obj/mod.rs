//! Reads Wavefront OBJ files.

mod mtl;
mod text;

use std::path::Path;

use glam::{DAffine3, DVec2, DVec3, Vec3};
use mtl::{Library, Placing};
use rustc_hash::FxHashMap;
use text::Statement;

use super::document::{Document, MAX_NODES, MAX_TRIANGLES, Node, Triangle, Vertex, Y_UP};
use super::files;
use super::look::Surface;
use crate::options::Context;
use crate::polygon::Polygon;
use crate::{Result, Up};

/// The most corners that a face may have.
const MAX_CORNERS: usize = 10_000;

struct Reader<'a> {
    context: &'a Context<'a>,
    document: Document,
    turn: DAffine3,
    points: Vec<(DVec3, Vec3)>,
    uvs: Vec<DVec2>,
    normals: Vec<Vec3>,
    library: Library,
    /// Whether a missing MTL file has been reported, which accounts for its materials.
    lacks_library: bool,
    surfaces: FxHashMap<String, (usize, Placing)>,
    surface: (usize, Placing),
    nodes: FxHashMap<(usize, String), usize>,
    object: usize,
    node: usize,
    has_lines: bool,
}

pub fn read(path: &Path, context: &Context) -> Result<Document> {
    let mut reader = Reader {
        context,
        document: Document { surfaces: vec![Surface::named("default")], ..Document::new(path) },
        turn: if context.options.up == Up::Y { Y_UP } else { DAffine3::IDENTITY },
        points: Vec::new(),
        uvs: Vec::new(),
        normals: Vec::new(),
        library: Library::default(),
        lacks_library: false,
        surfaces: FxHashMap::default(),
        surface: (0, Placing::NONE),
        nodes: FxHashMap::default(),
        object: 0,
        node: 0,
        has_lines: false,
    };
    text::for_each(path, &context.read(path)?, |statement| reader.take(statement))?;
    // Scanners write colours from 0 to 255.
    let scale = if reader.points.iter().any(|(_, colour)| colour.max_element() > 2.0) { 255.0 } else { 1.0 };
    for corner in reader.document.triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        corner.colour = if corner.colour.x < 0.0 { Vec3::ONE } else { (corner.colour / scale).min(Vec3::ONE) };
    }
    Ok(reader.document)
}

impl Reader<'_> {
    fn take(&mut self, statement: &Statement) -> Result<()> {
        match statement.keyword {
            "v" => {
                let numbers = statement.numbers(3)?;
                let colour = numbers.get(3..6).map(|colour| DVec3::from_slice(colour).as_vec3().max(Vec3::ZERO));
                let position = self.turn.transform_point3(DVec3::from_slice(&numbers));
                self.points.push((position, colour.unwrap_or(Vec3::NEG_ONE)));
            }
            "vt" => {
                let numbers = statement.numbers(1)?;
                self.uvs.push(DVec2::new(numbers[0], numbers.get(1).copied().unwrap_or_default()));
            }
            "vn" => self.normals.push(self.turn.transform_vector3(DVec3::from_slice(&statement.numbers(3)?)).as_vec3()),
            "f" => self.face(statement)?,
            "o" => {
                self.object = self.named_node(0, statement)?;
                self.node = self.object;
            }
            "g" => self.node = self.named_node(self.object, statement)?,
            "mtllib" => self.libraries(statement)?,
            "usemtl" => self.surface = self.named_surface(statement)?,
            "l" | "p" | "curv" | "surf" if !self.has_lines => {
                self.has_lines = true;
                self.context.warn(statement.error("points, lines and curves are left out: only faces are drawn"));
            }
            "l" | "p" | "curv" | "surf" | "s" | "vp" | "mg" | "usemap" | "maplib" | "cstype" | "deg" | "parm"
            | "end" | "curv2" | "trim" | "hole" => {}
            keyword if keyword.chars().all(|letter| letter.is_ascii_alphabetic() || letter == '_') => {
                self.context.warn(statement.error(format!("the statement \"{keyword}\" is unknown, and left out")));
            }
            _ => return Err(statement.error("this is not an OBJ statement")),
        }
        Ok(())
    }

    fn named_node(&mut self, parent: usize, statement: &Statement) -> Result<usize> {
        let nodes = &mut self.document.nodes;
        if nodes.len() > MAX_NODES {
            return Err(statement.error(format!("the file is over the limit of {MAX_NODES} objects")));
        }
        Ok(*self.nodes.entry((parent, statement.name().to_owned())).or_insert_with(|| {
            nodes.push(Node { name: statement.name().to_owned(), parent: Some(parent), ..Node::default() });
            nodes.len() - 1
        }))
    }

    /// The statement names one file that may have spaces in its name, or else several.
    fn libraries(&mut self, statement: &Statement) -> Result<()> {
        let find = |name: &str| files::beside(&self.document.path, name.trim_matches('"'));
        let mut paths: Vec<_> = statement.words().map(find).collect();
        if !paths.iter().all(|path| path.is_file()) {
            paths = vec![find(statement.name())];
        }
        for path in paths {
            if let Some(bytes) = files::read_if_there(&path, self.context)? {
                self.library.read(&path, &bytes)?;
            } else {
                self.lacks_library = true;
                self.context
                    .warn(statement.error(format!("{} is missing, so its materials are white", path.display())));
            }
        }
        Ok(())
    }

    fn named_surface(&mut self, statement: &Statement) -> Result<(usize, Placing)> {
        let name = statement.name();
        if let Some(&known) = self.surfaces.get(name) {
            return Ok(known);
        }
        let mut found = (0, Placing::NONE);
        if let Some((surface, placing)) = self.library.surface(name, self.context)? {
            found = (self.document.surfaces.len(), placing);
            self.document.surfaces.push(surface);
        } else if !self.lacks_library && !matches!(name, "" | "(null)" | "None") {
            self.context.warn(statement.error(format!("no MTL file defines \"{name}\", so it is white")));
        }
        self.surfaces.insert(name.to_owned(), found);
        Ok(found)
    }

    fn face(&mut self, statement: &Statement) -> Result<()> {
        let count = statement.words().count();
        if !(3..=MAX_CORNERS).contains(&count) {
            return Err(statement.error(format!("a face needs 3 to {MAX_CORNERS} corners, but this has {count}")));
        }
        if self.document.triangles.len() + count - 2 > MAX_TRIANGLES {
            return Err(statement.error(format!("the file is over the limit of {MAX_TRIANGLES} triangles")));
        }
        let corners: Vec<_> = statement.words().map(|word| self.corner(word, statement)).collect::<Result<_>>()?;
        for indices in triangulate(&Polygon(corners.iter().map(|corner| corner.position).collect())) {
            self.document.triangles.push(Triangle::new(indices.map(|at| corners[at]), self.surface.0, self.node));
        }
        Ok(())
    }

    fn corner(&self, word: &str, statement: &Statement) -> Result<Vertex> {
        let mut indices = word.split('/');
        let (position, colour) = pick(&self.points, indices.next().unwrap_or_default(), "vertex", statement)?;
        let mut vertex = Vertex { colour, ..Vertex::new(position, self.node) };
        if let Some(index) = indices.next().filter(|index| !index.is_empty()) {
            vertex.uv = self.surface.1.place(pick(&self.uvs, index, "texture coordinate", statement)?);
        }
        if let Some(index) = indices.next().filter(|index| !index.is_empty()) {
            vertex.normal = pick(&self.normals, index, "normal", statement)?;
        }
        Ok(vertex)
    }
}

/// Indices count from 1, or back from the latest if they are negative.
fn pick<T: Copy>(list: &[T], index: &str, what: &str, statement: &Statement) -> Result<T> {
    let number: isize = index.parse().map_err(|_| statement.error(format!("\"{index}\" is not an index")))?;
    let at = if number < 0 { list.len().checked_add_signed(number) } else { number.unsigned_abs().checked_sub(1) };
    let found = at.and_then(|at| list.get(at)).copied();
    found.ok_or_else(|| statement.error(format!("there is no {what} {number}: {} come before this line", list.len())))
}

/// Cuts an outline, which may be concave, into triangles that wind as it does.
fn triangulate(outline: &Polygon) -> Vec<[usize; 3]> {
    let (points, normal) = (&outline.0, outline.area_vector().normalize_or(DVec3::Z));
    let turns_left = |[a, b, c]: [usize; 3]| (points[b] - points[a]).cross(points[c] - points[a]).dot(normal) > 0.0;
    let fan: Vec<_> = (2..points.len()).map(|last| [0, last - 1, last]).collect();
    if fan.len() == 1 || fan.iter().copied().all(turns_left) {
        return fan;
    }
    let (across, up) = normal.any_orthonormal_pair();
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(points.iter().map(|point| [point.dot(across), point.dot(up)]), &[], &mut indices);
    indices.as_chunks().0.iter().map(|&[a, b, c]| if turns_left([a, b, c]) { [a, b, c] } else { [a, c, b] }).collect()
}
