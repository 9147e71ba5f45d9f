//! What is in a picture: for the renderer as calls, and for the rays as polygons.

use glam::{DMat3, DVec2, DVec3};
use postern::format::{self, DrawNode, Face, Mapping, MeshVertex, ModelInfo, NO_NODE, Prop, Texture, Triangle};
use postern::format::{Cell, Cluster};
use postern::{Frame, Instance, Level, Model, Movers, Point, Subject, Viewpoint};

use super::polygon::{Holes, Polygon, metres};

#[derive(Clone)]
pub struct Scene<'a> {
    pub level: Level<'a>,
    pub movers: Movers,
    pub characters: Vec<(Model<'a>, Instance)>,
    pub view: Viewpoint,
}

impl<'a> Scene<'a> {
    pub fn draw(&self, frame: &mut Frame<'_, 'a>) {
        frame.look(self.view);
        frame.level(&self.level, &self.movers);
        for (model, instance) in &self.characters {
            frame.model(model, instance);
        }
    }

    /// Every polygon, wherever it is and whichever way it faces.
    pub(super) fn polygons(&self) -> Vec<Polygon<'a>> {
        let (file, mut polygons) = (self.level.file(), Vec::new());
        self.add_faces(self.level.info().draw_root, None, &mut polygons);
        for mover in self.movers.placed(&self.level) {
            self.add_faces(mover.draw_root, Some(mover.offset), &mut polygons);
        }
        for (index, prop) in (0..).zip(file.section::<Prop>()) {
            let axes = glam::Mat3::from_cols_array_2d(&prop.axes);
            let instance = Instance { axes, ..Instance::at(prop.position) };
            let layer = file.section::<Cell>()[usize::from(prop.cell)].layer;
            let model = file.model_at(prop.model.into()).unwrap();
            self.add_model(&model, &instance, Subject::Prop(index), Some(layer), &mut polygons);
        }
        for (index, (model, instance)) in (0..).zip(&self.characters) {
            self.add_model(model, instance, Subject::Object(index), None, &mut polygons);
        }
        polygons
    }

    /// Adds the faces at and below a node, with terrain at the detail that the eye's distance calls for.
    fn add_faces(&self, link: u32, moved_by: Option<[i32; 3]>, polygons: &mut Vec<Polygon<'a>>) {
        if link == NO_NODE {
            return;
        }
        let node = &self.level.file().section::<DrawNode>()[link as usize];
        let [low, high] = [node.bounds.min, node.bounds.max].map(|end| DVec3::from_array(end.map(f64::from)) / 16.0);
        let eye = metres(self.view.eye);
        let is_near = (low - eye).max(eye - high).max_element() <= f64::from(node.detail_range);
        if node.detail_range == 0 || !is_near {
            let faces = node.first_face..node.first_face + u32::from(node.face_count);
            polygons.extend(faces.map(|index| self.face(index, moved_by)));
        }
        if node.detail_range == 0 || is_near {
            for child in node.children {
                self.add_faces(child, moved_by, polygons);
            }
        }
    }

    fn face(&self, index: u32, moved_by: Option<[i32; 3]>) -> Polygon<'a> {
        let file = self.level.file();
        let face = &file.section::<Face>()[index as usize];
        let baked: Vec<Point> = self.level.vertex_indices(&face.outline).map(|at| self.level.vertex(at)).collect();
        let corners = baked.iter().map(|corner| metres(corner.plus(moved_by.unwrap_or_default()))).collect();
        let subject = if face.kind < Face::SKY { Subject::Face(index) } else { Subject::Nothing };
        let mut polygon = Polygon::new(corners, subject, moved_by.is_none().then_some(face.layer));
        if face.kind == Face::OPENING {
            polygon.leads_to = Some(face.light as u8);
        } else if face.kind != Face::SKY {
            let Mapping { axes, texture, .. } = file.section::<Mapping>()[usize::from(face.outline.owner)];
            let place = DVec2::from_array(axes.map(|axis| f64::from(axis.at(baked[0])) / 4096.0));
            let gradients = axes.map(|axis| {
                DVec3::from_array(axis.direction.map(f64::from)) * (f64::from(axis.exponent) - 14.0).exp2()
            });
            let texture = &file.section::<Texture>()[usize::from(texture)];
            polygon.holes = Holes::new(file, texture, (polygon.corners[0], place), gradients);
        }
        polygon
    }

    fn add_model(
        &self,
        model: &Model<'a>,
        instance: &Instance,
        subject: Subject,
        layer: Option<u8>,
        polygons: &mut Vec<Polygon<'a>>,
    ) {
        let (file, info, pose) = (model.file(), model.info(), model.pose(&instance.animation));
        let (origin, axes) = (metres(instance.position), self.axes(info, instance));
        for cluster in model.clusters() {
            let texture = &file.section::<Texture>()[usize::from(cluster.texture)];
            let corner = |offset: usize| {
                let index = cluster.first_vertex + offset as u32;
                let vertex = &file.section::<MeshVertex>()[index as usize];
                let is_posed = cluster.flags & Cluster::POSED != 0;
                let units = if is_posed { pose.position(index, vertex) } else { vertex.position.map(i32::from) };
                let local = DVec3::from_array(units.map(f64::from)) * f64::from(info.scale);
                let repeats = DVec2::from_array(vertex.uv.map(f64::from)) * (f64::from(cluster.uv_shift) - 16.0).exp2();
                (
                    origin + axes * (local + DVec3::from_array(info.centre.map(f64::from))),
                    repeats * Holes::size(texture),
                )
            };
            for triangle in
                format::run::<Triangle>(file.section(), cluster.first_triangle, cluster.triangle_count.into())
            {
                let [a, b, c] = triangle.corners().map(corner);
                let mut polygon = Polygon::new(vec![a.0, b.0, c.0], subject, layer);
                let inverse = DMat3::from_cols(b.0 - a.0, c.0 - a.0, polygon.normal).inverse().transpose();
                let gradients = [0, 1].map(|axis| inverse * DVec3::new((b.1 - a.1)[axis], (c.1 - a.1)[axis], 0.0));
                polygon.holes = Holes::new(file, texture, a, gradients);
                if cluster.flags & Cluster::TWO_SIDED != 0 {
                    polygons.push(Polygon { corners: vec![c.0, b.0, a.0], normal: -polygon.normal, ..polygon.clone() });
                }
                polygons.push(polygon);
            }
        }
    }

    /// A model's axes in the world. The hamlet's sprites are all upright.
    fn axes(&self, info: &ModelInfo, instance: &Instance) -> DMat3 {
        if info.facing == ModelInfo::FIXED {
            return instance.axes.as_dmat3();
        }
        assert_eq!(info.facing, ModelInfo::UPRIGHT);
        let away = self.view.forward.as_dvec3().with_z(0.0).normalize();
        DMat3::from_cols(away.cross(DVec3::Z), away, DVec3::Z) * f64::from(instance.axes.z_axis.length())
    }
}
