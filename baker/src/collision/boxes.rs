//! Fills the same space with fewer solids: joins boxes that line up, and drops what lies inside a box.

use postern_core::format::{NONE, Solid};

use super::hull::Hull;
use crate::bvh::Bvh;
use crate::polygon::Aabb;

/// Boxes are not joined beyond this many metres: longer ones are stored coarsely, and meet most sweeps' searches.
const LONGEST: f64 = 24.0;

/// The kind of a solid that is a plain box.
fn box_kind(hull: &Hull) -> Option<u8> {
    hull.record.filter(|_| hull.sides.is_empty()).map(|record| record.kind)
}

/// `hulls` are of solids that never move.
pub fn simplify(hulls: Vec<Hull>) -> Vec<Hull> {
    let (mut boxes, others): (Vec<_>, Vec<_>) = hulls.into_iter().partition(|hull| box_kind(hull).is_some());
    // Boxes that have been joined along one axis may then line up along another.
    for axis in [0, 1, 2, 0, 1] {
        join_along(axis, &mut boxes);
    }
    let (tree, mut all) = (Bvh::new(boxes.iter().map(|hull| hull.range)), boxes);
    all.extend(others);
    let mut is_kept = vec![true; all.len()];
    for (index, hull) in all.iter().enumerate() {
        let fills = |outer: &Hull| {
            outer.range.union(&hull.range) == outer.range
                && [Some(Solid::WALL), hull.record.map(|record| record.kind)].contains(&box_kind(outer))
        };
        let mut near = tree.touching(&Aabb::around([hull.range.centre()])).into_iter();
        is_kept[index] = !near.any(|outer| outer != index && is_kept[outer] && fills(&all[outer]));
    }
    all.into_iter().zip(is_kept).filter_map(|(hull, is_kept)| is_kept.then_some(hull)).collect()
}

fn join_along(axis: usize, boxes: &mut Vec<Hull>) {
    let section = |hull: &Hull| {
        let ends = |across: usize| [hull.range.min, hull.range.max].map(|end| (end[across % 3] + 0.0).to_bits());
        (box_kind(hull), ends(axis + 1), ends(axis + 2))
    };
    boxes.sort_by(|a, b| section(a).cmp(&section(b)).then(a.range.min[axis].total_cmp(&b.range.min[axis])));
    boxes.dedup_by(|next, kept| {
        let both = kept.range.union(&next.range);
        let lines_up = section(next) == section(kept) && next.range.touches(&kept.range);
        let kind = box_kind(kept).filter(|_| lines_up && both.size()[axis] <= LONGEST);
        kind.map(|kind| *kept = Hull::filling(&both, kind, NONE)).is_some()
    });
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;

    #[test]
    fn tiles_become_one_slab_which_swallows_a_clip_but_not_the_reverse() {
        let cube = |x: f64, y: f64, side: f64, kind| {
            let min = DVec3::new(x, y, 0.0);
            Hull::filling(&Aabb { min, max: min + side }, kind, NONE)
        };
        let mut hulls: Vec<_> = (0..6).map(|at| cube(f64::from(at % 3), f64::from(at / 3), 1.0, Solid::WALL)).collect();
        hulls.extend([cube(0.7, 0.7, 0.5, Solid::CLIP), cube(3.5, 0.0, 1.0, Solid::WALL)]);
        hulls.extend([cube(8.0, 0.0, 4.0, Solid::CLIP), cube(9.0, 1.0, 0.5, Solid::WALL)]);
        let mut volumes: Vec<_> = simplify(hulls).iter().map(|hull| hull.range.size().element_product()).collect();
        volumes.sort_by(f64::total_cmp);
        assert_eq!(volumes, [0.125, 1.0, 6.0, 64.0]);
    }
}
