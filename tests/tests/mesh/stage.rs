//! Baking files in a folder of their own, and looking at the result.

use std::path::Path;

use glam::Vec3;
use postern::format::{self, Cluster, MeshVertex, Triangle};
use postern::{Animation, Baked, Frame, Instance, Level, Model, Movers, Point, Renderer, Settings, Stats, Viewpoint};
use postern_bake::{Kind, Options, Output, Up};

pub const BACKGROUND: [u8; 3] = [0, 0, 0];
const SIDE: u16 = 64;

pub type File<'a> = (&'a str, &'a [u8]);

/// Bakes the first of `files`.
pub fn try_bake(files: &[File], options: &Options) -> Result<Output, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }
    postern_bake::bake(&folder.path().join(Path::new(files[0].0)), options, &|_, _| {}).map_err(|it| it.to_string())
}

pub fn z_up(kind: Option<Kind>) -> Options {
    Options { up: Up::Z, kind, ..Options::default() }
}

pub fn bake(files: &[File], options: &Options) -> Baked<'static> {
    postern_tests::maps::open(&try_bake(files, options).unwrap().bytes)
}

pub fn model(files: &[File]) -> Model<'static> {
    bake(files, &z_up(Some(Kind::Model))).model_at(0).unwrap()
}

pub fn refusal(files: &[File]) -> String {
    try_bake(files, &z_up(None)).err().expect("it should be refused")
}

pub fn png(width: u32, height: u32, texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(width, height, |x, y| image::Rgba(texel(x, y)));
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

pub fn picture<'a>(settings: &Settings, draw: impl Fn(&mut Frame<'_, 'a>)) -> (Vec<u16>, Stats) {
    let mut pixels = Vec::new();
    let stats = Renderer::new().render(settings, draw, |band| pixels.extend_from_slice(band.pixels()));
    (pixels, stats)
}

pub fn level_picture(level: &Level, eye: Vec3, target: Vec3, portals: bool) -> (Vec<u16>, Stats) {
    picture(&Settings { portals, ..Settings::new(SIDE, SIDE) }, |frame| {
        frame.look(Viewpoint::look_at(eye, target));
        frame.level(level, &Movers::new(level));
    })
}

/// The colour that a model shows at `target`, seen from `eye`.
pub fn colour_from(model: &Model, eye: Vec3, target: Vec3) -> [u8; 3] {
    let (pixels, _) = picture(&Settings { mips: false, ..Settings::new(SIDE + 1, SIDE + 1) }, |frame| {
        frame.look(Viewpoint::look_at(eye, target));
        frame.set_background(postern::rgb565(BACKGROUND));
        frame.model(model, &Instance::at(Point::default()));
    });
    postern::rgb888(pixels[pixels.len() / 2])
}

/// The colour that a model shows at this place of the XZ plane, seen from the front.
pub fn colour_at(model: &Model, x: f32, z: f32) -> [u8; 3] {
    colour_from(model, Vec3::new(x, -3.0, z), Vec3::new(x, 0.0, z))
}

#[track_caller]
pub fn assert_colour(found: [u8; 3], expected: [u8; 3]) {
    assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 14), "{found:?} is not {expected:?}");
}

pub fn metres(model: &Model, units: [i32; 3]) -> Vec3 {
    Vec3::from(model.info().centre) + glam::IVec3::from(units).as_vec3() * model.info().scale
}

pub fn vertices<'a>(model: &Model<'a>, cluster: &Cluster) -> impl Iterator<Item = (u32, &'a MeshVertex)> + use<'a> {
    (cluster.first_vertex..).zip(format::run(model.file().section(), cluster.first_vertex, cluster.vertex_count.into()))
}

/// The corners of each of a model's triangles in a pose, in metres.
pub fn triangles(model: &Model, animation: &Animation) -> Vec<[Vec3; 3]> {
    let (pose, mut triangles) = (model.pose(animation), Vec::new());
    for cluster in model.clusters() {
        let place = |(index, vertex): (u32, &MeshVertex)| match cluster.flags & Cluster::POSED {
            0 => metres(model, vertex.position.map(i32::from)),
            _ => metres(model, pose.position(index, vertex)),
        };
        let points: Vec<_> = vertices(model, cluster).map(place).collect();
        let own: &[Triangle] =
            format::run(model.file().section(), cluster.first_triangle, cluster.triangle_count.into());
        triangles.extend(own.iter().map(|triangle| triangle.corners().map(|corner| points[corner])));
    }
    triangles
}

/// The normal, as long as the area.
pub fn area_vector(&[a, b, c]: &[Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a) / 2.0
}
