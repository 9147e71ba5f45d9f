//! Writes the models that stand in a level.

use glam::DVec3;
use postern_core::format::{self, OUTDOORS};

use super::cells::locate;
use super::light_map::light_level;
use crate::light::Lighter;
use crate::mesh::ModelSource;
use crate::polygon::Aabb;
use crate::scene::{CellTree, LevelSource};
use crate::writer::{self, Writer};

pub fn write(level: &LevelSource, models: &[ModelSource], lighter: &Lighter, writer: &mut Writer) {
    if level.props.is_empty() {
        return;
    }
    let shapes: Vec<_> = models.iter().map(|model| model.triangles().concat()).collect();
    for prop in &level.props {
        let corners = shapes[prop.model].iter().map(|&corner| prop.transform.transform_vector3(corner));
        // A sprite may turn any way about its origin.
        let turned = |corner: DVec3| [DVec3::splat(corner.length()), DVec3::splat(-corner.length())];
        let solid = Aabb::around(corners.clone().chain([DVec3::ZERO]));
        let reach = if models[prop.model].is_sprite() { Aabb::around(corners.flat_map(turned)) } else { solid };
        let [solid, bounds] = [solid, reach]
            .map(|Aabb { min, max }| Aabb::around([min, max].map(|end| end + prop.transform.translation)));
        let clear = solid.grown(0.05);
        let towards = |direction: DVec3| clear.centre() + direction * clear.size() / 2.0;
        let sides = [DVec3::Z, DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y];
        let places = [DVec3::ZERO].into_iter().chain(sides).map(towards);
        let cell = places.filter_map(|place| locate(&level.cell_tree, place)).next().unwrap_or_default();
        writer.push(format::Prop {
            position: writer::point(prop.transform.translation),
            axes: prop.transform.matrix3.as_mat3().to_cols_array_2d(),
            bounds: writer::bounds(&bounds.grown(0.01)),
            cell: cell as u16,
            model: prop.model as u16,
            light: light_level(lighter.sample_prop(clear, level.cells.get(cell).map_or(OUTDOORS, |cell| cell.layer))),
            is_confined: is_confined(&level.cell_tree, &bounds, cell).into(),
            reserved: 0,
        });
    }
}

/// Whether `bounds` touches no cell of `tree` but `home`.
fn is_confined(tree: &CellTree, bounds: &Aabb, home: usize) -> bool {
    match tree {
        CellTree::NoCell => true,
        CellTree::Cell(cell) => *cell == home,
        CellTree::Split(plane, children) => {
            let (distance, reach) = (plane.distance(bounds.centre()), plane.normal.abs().dot(bounds.size()) / 2.0);
            (distance < -reach || is_confined(&children[0], bounds, home))
                && (distance > reach || is_confined(&children[1], bounds, home))
        }
    }
}
