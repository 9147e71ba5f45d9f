//! Packs scenes made in code, and reads the records back.

mod cells;
mod light;
mod shape;
mod terrain;
mod textures;

use std::path::Path;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, DVec4};
use image::{Rgba, RgbaImage};
use postern_core::format::{self, DrawNode, Mapping, NO_NODE};
use postern_core::{Baked, Point};
use rustc_hash::FxHashMap;

use super::piece::edge_planes;
use super::stitch::snap;
use crate::options::{Context, Lighting, Options};
use crate::polygon::{Aabb, Plane, Polygon};
use crate::scene::{Cell, CellTree, Face, LevelSource, Look, Material, Paint, Picture, Scene};
use crate::writer;

fn with_context<T>(work: impl FnOnce(&Context) -> T) -> (T, Vec<String>) {
    let options = Options { lighting: Lighting::Fast, ..Options::default() };
    let context = Context::new(Path::new("test.map"), &options, &|_, _| {});
    (work(&context), context.finish().0)
}

fn material(image: RgbaImage) -> Material {
    Material { name: "test".into(), frames: vec![Picture { image, glows: Vec::new() }], flags: 0 }
}

/// A level of one cell that fills all space, with one grey material.
fn scene(faces: Vec<Face>) -> Scene {
    let level =
        LevelSource { faces, cells: vec![Cell::default()], cell_tree: CellTree::Cell(0), ..LevelSource::default() };
    let materials = vec![material(RgbaImage::from_fn(32, 32, |x, y| Rgba([128 + (x + y) as u8; 4])))];
    Scene { materials, level: Some(level), models: Vec::new() }
}

/// A face on which material 0 repeats every metre.
fn face(polygon: Polygon) -> Face {
    let plane = Plane::through(polygon.area_vector().normalize(), polygon.0[0]);
    let uv = [1, 2].map(|turn| DVec4::AXES[(plane.normal.abs().max_position() + turn) % 3]);
    let look = Look::Textured(Paint { material: 0, uv, colour: None, lit: true, casts_shadow: true });
    Face { polygon, plane, cell: 0, look }
}

fn paint(face: &mut Face) -> &mut Paint {
    let Look::Textured(paint) = &mut face.look else { panic!("the face has no texture") };
    paint
}

fn floor([west, south]: [f64; 2], [east, north]: [f64; 2]) -> Face {
    face(Polygon(
        [[west, south], [east, south], [east, north], [west, north]].map(|[x, y]| DVec3::new(x, y, 0.0)).to_vec(),
    ))
}

/// The outward sides of a box.
fn block(centre: DVec3, size: DVec3, turn: DQuat) -> Vec<Polygon> {
    let place = DAffine3::from_scale_rotation_translation(size / 2.0, turn, centre);
    let side = |(axis, sign): (usize, f64)| {
        let [out, across, up] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let corner = |[x, y]: [f64; 2]| place.transform_point3((out + across * x) * sign + up * y);
        Polygon([[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner).to_vec())
    };
    (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]).map(side).collect()
}

/// A point in the cube that reaches 1 from the origin.
fn random_point(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

fn metres(point: Point) -> DVec3 {
    DVec3::from_array(point.0.map(f64::from)) / f64::from(Point::METRE)
}

struct Packed {
    words: Vec<u32>,
    warnings: Vec<String>,
    /// The outline of each face.
    polygons: Vec<Polygon>,
}

impl Packed {
    fn new(scene: Scene) -> Self {
        let (bytes, warnings) = with_context(|context| super::pack(scene, context).unwrap());
        let words = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        let mut packed = Self { words, warnings, polygons: Vec::new() };
        let level = packed.file().level().unwrap();
        let outline =
            |face: &format::Face| level.vertex_indices(&face.outline).map(|at| metres(level.vertex(at))).collect();
        packed.polygons = packed.all().iter().map(outline).map(Polygon).collect();
        packed
    }

    fn file(&self) -> Baked<'_> {
        Baked::open(bytemuck::cast_slice(&self.words)).unwrap()
    }

    /// A section, without checking the file again.
    fn all<T: format::Record>(&self) -> &[T] {
        let bytes: &[u8] = bytemuck::cast_slice(&self.words);
        let extent = bytemuck::from_bytes::<format::Header>(&bytes[..size_of::<format::Header>()]).sections[T::SECTION];
        bytemuck::cast_slice(format::run(bytes, extent.offset, extent.length))
    }

    fn mapping(&self, face: usize) -> &Mapping {
        &self.all()[usize::from(self.all::<format::Face>()[face].outline.owner)]
    }

    /// The faces in the order in which the tree gives them.
    fn order_from(&self, eye: DVec3) -> Vec<usize> {
        let mut order = Vec::new();
        self.walk(self.all::<format::LevelInfo>()[0].draw_root, eye, 1, &mut order);
        order
    }

    fn walk(&self, link: u32, eye: DVec3, depth: usize, order: &mut Vec<usize>) {
        if link == NO_NODE {
            return;
        }
        assert!(depth <= format::MAX_TREE_DEPTH);
        let (node, start) = (self.all::<DrawNode>()[link as usize], order.len());
        let [min, max] = [node.bounds.min, node.bounds.max].map(|end| DVec3::from_array(end.map(f64::from)) / 16.0);
        let (bounds, chooses) = (Aabb { min, max }, node.detail_range > 0);
        let is_far = chooses && !bounds.grown(node.detail_range.into()).touches(&Aabb::around([eye]));
        let is_behind = self.all::<format::Plane>()[node.plane as usize].distance(writer::point(eye)) < 0;
        let children = if is_far { [NO_NODE; 2] } else { node.children };
        self.walk(children[usize::from(is_behind)], eye, depth + 1, order);
        order.extend((node.first_face as usize..).take(node.face_count.into()).filter(|_| is_far || !chooses));
        self.walk(children[usize::from(!is_behind)], eye, depth + 1, order);
        let corners = order[start..].iter().flat_map(|&face| self.polygons[face].0.iter().copied());
        assert_eq!(bounds.union(&Aabb::around(corners)), bounds, "a node's bounds miss a face");
    }

    /// The faces among `order` that a ray meets from the front, clear of their edges, each with its distance.
    fn hits(&self, order: &[usize], eye: DVec3, direction: DVec3) -> Vec<(usize, f64)> {
        let hit = |&face: &usize| {
            let polygon = &self.polygons[face];
            let plane = Plane::through(polygon.area_vector().try_normalize()?, polygon.0[0]);
            let distance = -plane.distance(eye) / plane.normal.dot(direction);
            let is_inside = |edge: Plane| edge.distance(eye + direction * distance) < -0.003;
            (plane.distance(eye) > 0.0 && distance > 0.0 && edge_planes(polygon, plane.normal).all(is_inside))
                .then_some((face, distance))
        };
        order.iter().filter_map(hit).collect()
    }

    /// Casts random rays, and returns how many met more than one face.
    fn assert_near_to_far(&self, eye: DVec3, random: &mut Rng) -> usize {
        let order = self.order_from(eye);
        let rays = (0..40).map(|_| self.hits(&order, eye, random_point(random).normalize()));
        let is_ordered = |hits: &Vec<(usize, f64)>| hits.is_sorted_by(|near, far| near.1 < far.1 + 0.02);
        rays.inspect(|hits| assert!(is_ordered(hits), "from {eye}: {hits:?}")).filter(|hits| hits.len() > 1).count()
    }

    /// The edges of the faces drawn from `eye` that no other face runs back along.
    fn open_edges(&self, eye: DVec3) -> Vec<(DVec3, DVec3)> {
        let order = self.order_from(eye);
        let edges = order.iter().flat_map(|&face| self.polygons[face].edges().collect::<Vec<_>>());
        let mut surplus = FxHashMap::<_, i32>::default();
        for (a, b) in edges.clone() {
            *surplus.entry((snap(a), snap(b))).or_default() += 1;
            *surplus.entry((snap(b), snap(a))).or_default() -= 1;
        }
        edges.filter(|&(a, b)| surplus[&(snap(a), snap(b))] != 0).collect()
    }

    /// The face at a point of a floor.
    fn face_under(&self, x: f64, y: f64) -> Option<usize> {
        let eye = DVec3::new(x, y, 0.01);
        self.hits(&self.order_from(eye), eye, DVec3::NEG_Z).first().map(|hit| hit.0)
    }
}
