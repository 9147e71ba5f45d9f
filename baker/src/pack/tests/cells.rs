use postern_core::format::CellNode;

use super::*;
use crate::scene::{Entity, Portal};

#[test]
fn a_slanted_portal_far_out_agrees_with_the_cell_tree_and_knows_its_door() {
    for turn in [0.4, 2.0, 3.5, 5.1] {
        let sides = block(DVec3::new(700.0, -900.0, 30.0), DVec3::splat(3.0), DQuat::from_rotation_z(turn));
        let Face { polygon, plane, .. } = face(sides[0].clone());
        let mut scene = scene(sides[1..].iter().map(|side| Face { cell: 1, ..face(side.reversed()) }).collect());
        let level = scene.level.as_mut().unwrap();
        level.cells = ["yard", "hut"].map(|name| Cell { name: Some(name.into()), layer: 0 }).into();
        level.cell_tree = CellTree::Split(plane.flipped(), Box::new([CellTree::Cell(1), CellTree::Cell(0)]));
        level.portals = vec![Portal { polygon: polygon.clone(), plane, cells: [0, 1], door: Some(3) }];
        let mover = Entity { faces: vec![face(polygon.clone())], ..Entity::default() };
        level.entities = vec![Entity::default(), mover.clone(), Entity::default(), mover];

        let packed = Packed::new(scene);
        let (level, portal, node) =
            (packed.file().level().unwrap(), packed.all::<format::Portal>()[0], packed.all::<CellNode>()[0]);
        assert_eq!((portal.plane, portal.cells.map(|cell| !i32::from(cell))), (node.plane, node.children));
        assert_eq!(portal.outline.owner, 1);
        let record = packed.all::<format::Plane>()[portal.plane as usize];
        let corners: Vec<_> = level.vertex_indices(&portal.outline).map(|index| level.vertex(index)).collect();
        assert!(
            portal.slack < 66 && corners.iter().all(|&corner| record.distance(corner).unsigned_abs() <= portal.slack)
        );
        let front = polygon.centre() + Polygon(corners.into_iter().map(metres).collect()).area_vector();
        assert!(record.distance(writer::point(front)) > 0);
        for (side, name) in [(0.001, "yard"), (-0.001, "hut")] {
            let cell = level.cell_at(writer::point(polygon.centre() + plane.normal * side));
            assert_eq!(cell.and_then(|cell| level.cell_name(cell)), Some(name));
        }
    }
}
