//! Builds the tree that puts pieces in order from near to far.
//!
//! It is a BSP that cuts a piece only where it must. Pieces whose order is the same from every side share a node,
//! and one that crosses a plane stays whole if it can go before or after all the rest, or has nothing to do with
//! those across the plane. Among the planes, the one is taken that leaves the least to do for a frame.

mod candidates;
mod division;
mod hiding;

use postern_core::format::MAX_TREE_DEPTH;

use self::division::{Division, Parts};
use self::hiding::{FEW, Hiding};
use super::merge::merge;
use super::piece::{Piece, bounds_of};
use super::recut::simplify;
use crate::polygon::{Aabb, Plane};

/// Below this many pieces, a second thread does not pay.
const PARALLEL: usize = 256;

#[derive(Default)]
pub struct Node<'a> {
    /// Without one, the order is always the first child, the pieces, the second child.
    pub plane: Option<Plane>,
    pub children: [Option<Box<Self>>; 2],
    pub pieces: Vec<Piece<'a>>,
    /// If set, the children stand in for the pieces while the eye is near.
    pub detail: Option<Detail>,
}

/// The eye is near while it is within `range` metres of `bounds` on every axis.
#[derive(Clone, Copy)]
pub struct Detail {
    pub bounds: Aabb,
    pub range: u16,
}

impl<'a> Node<'a> {
    pub fn leaf(pieces: Vec<Piece<'a>>) -> Box<Self> {
        Box::new(Self { pieces, ..Self::default() })
    }
}

/// Pieces that lie so that no tree within the depth limit orders them, and where they are.
pub struct TooDeep(pub Aabb);

pub type Built<'a> = Result<Option<Box<Node<'a>>>, TooDeep>;

/// The tree over `pieces`, for a place that has `depth` nodes above it.
pub fn build(pieces: Vec<Piece>, depth: usize) -> Built {
    grow(simplify(pieces), depth, false)
}

/// `pieces` are sorted by cell. `were_cut` says whether some have been cut since they were last merged.
fn grow(mut pieces: Vec<Piece>, depth: usize, mut were_cut: bool) -> Built {
    if pieces.len() <= FEW && std::mem::take(&mut were_cut) {
        pieces = merge(pieces);
    }
    if pieces.len() <= 1 {
        return Ok((!pieces.is_empty()).then(|| Node::leaf(pieces)));
    }
    let hiding = Hiding::among(&pieces);
    let order = hiding.fixed_order();
    // One division takes up to three levels of nodes.
    let levels_left = MAX_TREE_DEPTH.saturating_sub(depth + 4);
    let must_halve = levels_left < 4 * pieces.len().ilog2() as usize + 8;
    let division = (levels_left > 0).then(|| Division::best(&pieces, &hiding, must_halve)).flatten();
    let division = match (order, division) {
        (Some(_), Some(division)) if !must_halve && division.cost < division::leaf_cost(pieces.len()) => division,
        (Some(order), _) => {
            let mut pieces: Vec<_> = pieces.into_iter().map(Some).collect();
            return Ok(Some(Node::leaf(order.into_iter().filter_map(|index| pieces[index].take()).collect())));
        }
        (None, Some(division)) => division,
        (None, None) => return Err(TooDeep(bounds_of(&pieces))),
    };

    let (count, plane) = (pieces.len(), Some(division.plane));
    let Parts { sides: [front, back], on, before, after, cuts } = division.apply(pieces);
    let depth = depth + 1 + usize::from(!before.is_empty()) + usize::from(!after.is_empty());
    let child = |pieces| grow(pieces, depth, were_cut || cuts > 0);
    let (front, back) =
        if count >= PARALLEL { rayon::join(|| child(front), || child(back)) } else { (child(front), child(back)) };
    let mut node = Box::new(Node { plane, children: [front?, back?], pieces: on, detail: None });
    if !after.is_empty() {
        node = Box::new(Node { children: [Some(node), None], pieces: after, ..Node::default() });
    }
    if !before.is_empty() {
        node = Box::new(Node { children: [None, Some(node)], pieces: before, ..Node::default() });
    }
    Ok(Some(node))
}
