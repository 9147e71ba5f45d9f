//! Sorts the solids into a tree of boxes, and writes both.

use postern_core::format::{Side, Solid, SolidNode};
use rustc_hash::FxHashMap;

use super::hull::Hull;
use crate::polygon::Aabb;
use crate::writer::{self, Writer};

/// The most solids in a leaf.
const LEAF: usize = 5;
/// Half the size of the box that a typical sweep asks about, in metres.
const QUERY: f64 = 0.75;

pub fn write(mut hulls: Vec<Hull>, writer: &mut Writer) -> Result<(), String> {
    let mut nodes = Vec::new();
    if !hulls.is_empty() {
        build(&mut hulls, 0, &mut nodes);
    }
    writer.extend(&nodes);
    let mut shapes = FxHashMap::<&[Side], u32>::default();
    for hull in &hulls {
        let record = hull.record.ok_or_else(|| {
            format!("the solid at {:.1} m is too large, or has too many faces, to collide with", hull.range.centre())
        })?;
        let first_side = *shapes.entry(&hull.sides).or_insert_with(|| writer.extend(&hull.sides));
        writer.push(Solid { first_side, ..record });
    }
    Ok(())
}

/// Appends the subtree over `hulls`, of which the first will be solid number `first`, and puts them in its order.
fn build(hulls: &mut [Hull], first: usize, nodes: &mut Vec<SolidNode>) {
    let (index, bounds) = (nodes.len(), hulls.iter().fold(Aabb::EMPTY, |all, hull| all.union(&hull.range)));
    nodes.push(SolidNode { bounds: writer::bounds(&bounds), link: SolidNode::link(first as u32, hulls.len() as u32) });
    if hulls.len() <= LEAF {
        return;
    }
    let splits = [0, 1, 2].map(|axis| (best_split(hulls, axis), axis));
    let ((_, count), axis) = splits.into_iter().fold(splits[0], |best, it| if it.0.0 < best.0.0 { it } else { best });
    sort(hulls, axis);
    let (low, high) = hulls.split_at_mut(count);
    build(low, first, nodes);
    build(high, first + count, nodes);
    nodes[index].link = SolidNode::link(nodes.len() as u32, 0);
}

fn sort(hulls: &mut [Hull], axis: usize) {
    hulls.sort_by(|a, b| a.range.centre()[axis].total_cmp(&b.range.centre()[axis]));
}

/// The cost of the best way to part `hulls` along `axis`, and how many then come first.
fn best_split(hulls: &mut [Hull], axis: usize) -> (f64, usize) {
    sort(hulls, axis);
    let (low, high) = (running_costs(hulls.iter()), running_costs(hulls.iter().rev()));
    // Neither part is tiny, which bounds the depth.
    let least = (hulls.len() / 8).max(2);
    let costs = (least..=hulls.len() - least).map(|count| (low[count - 1] + high[hulls.len() - count - 1], count));
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, least))
}

/// For the first one, two, three... of `hulls`: their number times the chance that a sweep touches their box.
fn running_costs<'h>(hulls: impl Iterator<Item = &'h Hull>) -> Vec<f64> {
    let cost = |bounds: &mut Aabb, (before, hull): (usize, &Hull)| {
        *bounds = bounds.union(&hull.range);
        Some(bounds.grown(QUERY).size().element_product() * (before + 1) as f64)
    };
    hulls.enumerate().scan(Aabb::EMPTY, cost).collect()
}
