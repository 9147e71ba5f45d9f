//! Walking a draw tree from near to far.

use core::ops::ControlFlow;

use crate::Level;
use crate::format::{DrawNode, MAX_TREE_DEPTH, NO_NODE};
use crate::frustum::{ALL_SIDES, Frustum};

/// What a walk asks and tells.
pub trait Visitor {
    /// Whether anything at or below `node`, which is in view, can show.
    fn wants(&mut self, node: &DrawNode) -> bool;

    /// Takes the faces of `node`. None of them is hidden by a face that comes later.
    fn take(&mut self, node: &DrawNode) -> ControlFlow<()>;
}

/// Shows `visitor` the nodes below `root` that are in view, nearest first.
#[inline(always)]
pub fn walk(level: &Level, root: u32, frustum: &Frustum, visitor: &mut impl Visitor) {
    let nodes = level.file().section::<DrawNode>();
    // Each waiting node is packed with the sides that it crosses, and which of its children is the far one.
    let mut waiting = heapless::Vec::<u32, MAX_TREE_DEPTH>::new();
    let (mut next, mut sides) = (root, ALL_SIDES);
    // A tree has no node twice, but a damaged file might.
    let mut visits_left = nodes.len();
    loop {
        if let Some(node) = nodes.get(next as usize)
            && let Some(crossed) = frustum.sides_crossed(&node.bounds, sides)
            && visitor.wants(node)
        {
            let Some(left) = visits_left.checked_sub(1) else { return };
            (visits_left, sides) = (left, crossed);
            let has_detail = node.detail_range != 0;
            let is_coarse = has_detail && !node.bounds.is_near(frustum.eye, i32::from(node.detail_range) * 16);
            if is_coarse || node.children == [NO_NODE; 2] && !has_detail {
                if visitor.take(node).is_break() {
                    return;
                }
            } else {
                let is_front =
                    level.planes.get(node.plane as usize).is_none_or(|plane| plane.distance(frustum.eye) >= 0);
                _ = waiting.push(next << 5 | sides << 1 | u32::from(is_front));
                next = node.children[usize::from(!is_front)];
                continue;
            }
        }
        let Some(packed) = waiting.pop() else { return };
        let Some(node) = nodes.get(packed as usize >> 5) else { return };
        if node.face_count != 0 && node.detail_range == 0 && visitor.take(node).is_break() {
            return;
        }
        (next, sides) = (node.children[packed as usize & 1], packed >> 1 & ALL_SIDES);
    }
}
