//! Writes small glTF and OBJ files.

use std::fmt::Write;

use glam::Vec3;
use serde_json::{Value, json};

/// A glTF file with one buffer. Its scene is all its parentless nodes.
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    pub fn new() -> Self {
        Self { json: json!({"asset": {"version": "2.0"}}), buffer: Vec::new() }
    }

    /// Adds to one of the file's lists, and returns the index.
    pub fn add(&mut self, list: &str, item: Value) -> usize {
        let list = self.json.as_object_mut().unwrap().entry(list).or_insert(json!([])).as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.add("bufferViews", view)
    }

    pub fn accessor<const N: usize, T: bytemuck::Pod>(&mut self, elements: &[[T; N]]) -> usize {
        let view = self.view(bytemuck::cast_slice(elements.as_flattened()));
        let kind = if N == 1 {
            "SCALAR".into()
        } else if N == 16 {
            "MAT4".into()
        } else {
            format!("VEC{N}")
        };
        let component = if size_of::<T>() == 4 { 5126 } else { 5123 };
        self.add(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": elements.len(), "type": kind}),
        )
    }

    /// A mesh of separate triangles, whose corners are given with Z up.
    pub fn mesh(&mut self, corners: &[Vec3]) -> usize {
        let positions = self.accessor(&corners.iter().map(|&corner| y_up(corner)).collect::<Vec<_>>());
        self.add("meshes", json!({"primitives": [{"attributes": {"POSITION": positions}}]}))
    }

    /// A square from 0 to 1 in X and Z that faces -Y. Its texture coordinates run from `low` at the top left to `high`.
    pub fn panel(&mut self, material: Value, [low, high]: [f32; 2]) {
        let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
        let mesh = self.mesh(&corners.map(|[x, z]| Vec3::new(x, 0.0, z)));
        let uvs = self.accessor(&corners.map(|[x, z]| [x, 1.0 - z].map(|share: f32| low + (high - low) * share)));
        self.primitive(mesh)["attributes"]["TEXCOORD_0"] = uvs.into();
        self.primitive(mesh)["material"] = self.add("materials", material).into();
        self.add("nodes", json!({"mesh": mesh}));
    }

    pub fn primitive(&mut self, mesh: usize) -> &mut Value {
        &mut self.json["meshes"][mesh]["primitives"][0]
    }

    pub fn texture(&mut self, png: &[u8], wrap: u32) -> usize {
        let view = self.view(png);
        let source = self.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        let sampler = self.add("samplers", json!({"wrapS": wrap, "wrapT": wrap}));
        self.add("textures", json!({"source": source, "sampler": sampler}))
    }

    /// Adds a curve to the clip of this name.
    pub fn animate<const N: usize>(
        &mut self,
        clip: &str,
        target: Value,
        how: &str,
        times: &[f32],
        values: &[[f32; N]],
    ) {
        let (input, output) = (self.accessor(times.as_chunks::<1>().0), self.accessor(values));
        let known = self.json["animations"].as_array().and_then(|clips| clips.iter().position(|it| it["name"] == clip));
        let index =
            known.unwrap_or_else(|| self.add("animations", json!({"name": clip, "channels": [], "samplers": []})));
        let samplers = self.json["animations"][index]["samplers"].as_array_mut().unwrap();
        samplers.push(json!({"input": input, "output": output, "interpolation": how}));
        let channel = json!({"sampler": samplers.len() - 1, "target": target});
        self.json["animations"][index]["channels"].as_array_mut().unwrap().push(channel);
    }

    /// The JSON alone, with the buffer at `uri`.
    pub fn text(&self, uri: Option<&str>) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        serde_json::to_vec_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut text = self.text(None);
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = word(28 + text.len() + self.buffer.len());
        [
            b"glTF",
            &word(2)[..],
            &length,
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.buffer.len()),
            b"BIN\0",
            &self.buffer,
        ]
        .concat()
    }
}

pub fn y_up(point: Vec3) -> [f32; 3] {
    [point.x, point.z, -point.y]
}

pub type Quad = [Vec3; 4];

/// The side of a box that faces out along `axis`: 0 to 2 for -X, -Y and -Z, and 3 to 5 for their opposites.
pub fn side(min: Vec3, max: Vec3, axis: usize) -> Quad {
    let corner = |[across, up]: [bool; 2]| {
        let mut high = [axis >= 3; 3];
        (high[(axis + 1) % 3], high[(axis + 2) % 3]) = if axis >= 3 { (across, up) } else { (up, across) };
        Vec3::select(high.into(), max, min)
    };
    [[false, false], [true, false], [true, true], [false, true]].map(corner)
}

/// A box seen from outside.
pub fn block(min: Vec3, max: Vec3) -> Vec<Quad> {
    (0..6).map(|axis| side(min, max, axis)).collect()
}

pub fn reversed(quads: &[Quad]) -> Vec<Quad> {
    quads.iter().map(|&[a, b, c, d]| [d, c, b, a]).collect()
}

pub fn triangulated(quads: &[Quad]) -> Vec<Vec3> {
    quads.iter().flat_map(|&[a, b, c, d]| [a, b, c, a, c, d]).collect()
}

/// A ball of radius 1.
pub fn ball(rings: u16) -> Vec<Quad> {
    let point = |ring: u16, step: u16| {
        let [down, round] =
            [ring, step % (2 * rings)].map(|it| std::f32::consts::PI * f32::from(it) / f32::from(rings));
        let radius = if ring == rings { 0.0 } else { down.sin() };
        Vec3::new(radius * round.cos(), radius * round.sin(), down.cos())
    };
    let quad =
        |ring, step| [point(ring, step), point(ring + 1, step), point(ring + 1, step + 1), point(ring, step + 1)];
    (0..rings).flat_map(|ring| (0..2 * rings).map(move |step| quad(ring, step))).collect()
}

/// An OBJ file of named objects, in which neighbouring faces have different colours.
pub fn obj(objects: &[(String, Vec<Quad>)]) -> Vec<u8> {
    let (mut text, mut count) = (String::new(), 0);
    for (name, quads) in objects {
        writeln!(text, "o {name}").unwrap();
        for quad in quads {
            count += 1;
            let [red, green, blue] = [count % 3, count / 3 % 3, count / 9 % 3].map(|step| 0.3 + 0.35 * step as f32);
            quad.iter().for_each(|it| writeln!(text, "v {} {} {} {red} {green} {blue}", it.x, it.y, it.z).unwrap());
            text += "f -4 -3 -2 -1\n";
        }
    }
    text.into_bytes()
}
