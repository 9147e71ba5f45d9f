//! The workloads as retrofire draws them: RGB565, a depth buffer, and rooms culled by the frustum from near to far.

use std::path::Path;

use anyhow::Result;
use postern::{Shading, Viewpoint, glam};
use postern_bench::{Case, HEIGHT, Pose, WIDTH};
use retrofire_core::geom::{Tri, Vertex3, tri, vertex};
use retrofire_core::math::{Color4, Point3, ProjMat3, Vary, pt2, pt3, rgba, viewport};
use retrofire_core::render::clip::Status;
use retrofire_core::render::tex::SamplerRepeatPot;
use retrofire_core::render::{BBox, Colorbuf, Context, Frag, Framebuf, Model, TexCoord, Texture, render, shader, uv};
use retrofire_core::util::pixfmt::Rgb565;
use retrofire_core::util::{Buf2, Dims};

/// Texture coordinates and grey.
type Attributes = (TexCoord, f32);

struct Part {
    triangles: Vec<Tri<usize>>,
    vertices: Vec<Vertex3<Attributes>>,
    bounds: BBox<Model>,
}

pub struct Peer {
    parts: Vec<Part>,
    texture: Texture<Buf2<Color4>>,
    shading: Shading,
    target: Target,
}

type Target = Framebuf<Colorbuf<Buf2<u16>, Rgb565>, Buf2<f32>>;

impl Peer {
    pub fn load(obj: &Path, case: Case) -> Result<Self> {
        let (objects, _) = tobj::load_obj(obj, &tobj::GPU_LOAD_OPTIONS)?;
        let shown = objects.iter().filter(|object| !object.name.ends_with("-portal"));
        let image = image::open(obj.with_file_name("brick.png"))?.into_rgba8();
        let texel = |x, y| Color4::from(image[(x, y)].0);
        let size = Dims(WIDTH.into(), HEIGHT.into());
        Ok(Self {
            parts: shown.map(|object| Part::new(&object.mesh)).collect(),
            texture: Buf2::new_with(Dims(image.width(), image.height()), texel).into(),
            shading: Case::SHADINGS[usize::from(case.shading)].0,
            target: Framebuf { color_buf: Colorbuf::new(Buf2::new(size)), depth_buf: Buf2::new(size) },
        })
    }

    pub fn pixels(&self) -> &[u16] {
        self.target.color_buf.buf.data()
    }

    pub fn draw(&mut self, pose: &Pose) {
        self.target.color_buf.buf.fill(0);
        self.target.depth_buf.fill(0.0);
        let matrix = projection(pose);
        let mut parts: Vec<_> =
            self.parts.iter().filter(|part| part.bounds.visibility(&matrix) != Status::Hidden).collect();
        parts.sort_by(|a, b| a.distance_squared(pose).total_cmp(&b.distance_squared(pose)));
        let sampler = SamplerRepeatPot::new(&self.texture);
        let texel = |at| sampler.sample(&self.texture, at);
        let grey = |grey: f32| (grey * 255.0) as u8;
        let opaque = |grey| rgba(grey, grey, grey, 255);
        let lit = |(at, grey): Attributes| {
            let scale = (grey * 256.0) as u16;
            Color4::from(texel(at).0.map(|channel| ((u16::from(channel) * scale) >> 8) as u8))
        };
        let target = &mut self.target;
        // Each shading interpolates only what it needs.
        for part in parts {
            match self.shading {
                Shading::Lit => part.draw(&matrix, target, |both| both, lit),
                Shading::Textured => part.draw(&matrix, target, |(at, _)| at, texel),
                // retrofire has no flat shading: the grey is interpolated in both.
                Shading::Gouraud | Shading::Flat => part.draw(&matrix, target, |(_, g)| g, |g| opaque(grey(g))),
            }
        }
    }
}

impl Part {
    fn new(mesh: &tobj::Mesh) -> Self {
        let corner = |index: usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| mesh.positions[3 * index + axis] as f32);
            let at = uv(mesh.texcoords[2 * index] as f32, 1.0 - mesh.texcoords[2 * index + 1] as f32);
            vertex(pt3(x, y, z), (at, mesh.vertex_color[3 * index] as f32))
        };
        let vertices: Vec<Vertex3<Attributes>> = (0..mesh.positions.len() / 3).map(corner).collect();
        let mut bounds = BBox(vertices[0].pos, vertices[0].pos);
        vertices.iter().for_each(|vertex| bounds.extend(&vertex.pos));
        // retrofire judges winding on the screen, where Y points down.
        let triangles = mesh.indices.chunks(3).map(|ids| tri(ids[0] as usize, ids[2] as usize, ids[1] as usize));
        Self { triangles: triangles.collect(), vertices, bounds }
    }

    fn distance_squared(&self, pose: &Pose) -> f32 {
        let corner = |point: Point3<Model>| glam::Vec3::from(point.0);
        corner(self.bounds.0).midpoint(corner(self.bounds.1)).distance_squared(pose.eye.into())
    }

    fn draw<V: Vary>(
        &self,
        matrix: &ProjMat3<Model>,
        target: &mut Target,
        varying: impl Fn(Attributes) -> V,
        colour: impl Fn(V) -> Color4,
    ) {
        let shader = shader::new(
            |corner: Vertex3<Attributes>, ()| vertex(matrix.apply(&corner.pos), varying(corner.attrib)),
            |fragment: Frag<V>, ()| colour(fragment.var),
        );
        let screen = viewport(pt2(0, HEIGHT.into())..pt2(WIDTH.into(), 0));
        render(&self.triangles, &self.vertices, &shader, (), screen, target, &Context::default());
    }
}

fn projection(pose: &Pose) -> ProjMat3<Model> {
    let lens =
        glam::camera::rh::proj::opengl::perspective(Viewpoint::FOV, f32::from(WIDTH) / f32::from(HEIGHT), 0.1, 200.0);
    let view = glam::camera::rh::view::look_at_mat4(pose.eye.into(), pose.at.into(), glam::Vec3::Z);
    ProjMat3::new((lens * view).transpose().to_cols_array_2d())
}
