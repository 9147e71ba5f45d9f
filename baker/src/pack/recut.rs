//! Moves the seams between pieces that look like one, so that there are fewer and shorter ones.
//!
//! Where two pieces make an L, the corner can belong to either. Handing it over often lets one merge with a third.

use glam::DVec3;

use super::merge::{are_alike, joined, merge};
use super::piece::{OVERHANG, Piece, edge_planes};
use crate::bvh::Bvh;
use crate::polygon::Side;

/// Each piece changes at most once in a round, and later rounds find little.
const ROUNDS: usize = 5;
/// A piece looks at no more neighbours than this, or a fan of slivers would take quadratic time.
const MAX_NEIGHBOURS: usize = 24;

/// How much a seam costs. Each row of pixels that it crosses has one more span, so a level seam is the cheaper.
pub fn seam_cost(from: DVec3, to: DVec3) -> f64 {
    ((to - from) * DVec3::new(0.3, 0.3, 1.0)).length()
}

/// Covers the same surface as `pieces` with as few as it can find. The result is sorted by cell.
pub fn simplify(pieces: Vec<Piece>) -> Vec<Piece> {
    let mut pieces = merge(pieces);
    for _ in 0..ROUNDS {
        let tree = Bvh::new(pieces.iter().map(|piece| piece.bounds));
        let alike = |(index, piece): (usize, &Piece)| -> Vec<usize> {
            let near = tree.touching(&piece.bounds.grown(OVERHANG)).into_iter();
            near.filter(|&other| other != index && are_alike(piece, &pieces[other])).take(MAX_NEIGHBOURS).collect()
        };
        let neighbours: Vec<_> = pieces.iter().enumerate().map(alike).collect();
        let (mut old, mut new): (Vec<_>, _) = (pieces.into_iter().map(Some).collect(), Vec::new());
        for first in 0..old.len() {
            if let Some((replaced, by)) = best_move(first, &old, &neighbours) {
                replaced.into_iter().for_each(|index| old[index] = None);
                new.extend(by);
            }
        }
        if new.is_empty() {
            return old.into_iter().flatten().collect();
        }
        pieces = merge(old.into_iter().flatten().chain(new).collect());
    }
    pieces
}

/// Which pieces around the `first` to replace, and by what.
fn best_move<'a>(
    first: usize,
    pieces: &[Option<Piece<'a>>],
    neighbours: &[Vec<usize>],
) -> Option<(Vec<usize>, [Piece<'a>; 2])> {
    let around = |index: usize| neighbours[index].iter().filter_map(|&other| Some((other, pieces[other].as_ref()?)));
    let cost = |pair: [&Piece; 2]| {
        pair.iter().flat_map(|piece| piece.polygon.edges()).map(|(a, b)| seam_cost(a, b)).sum::<f64>()
    };
    let (taker, mut shorter) = (pieces[first].as_ref()?, None);
    for (second, giver) in around(first) {
        for [grown, rest] in handovers(taker, giver) {
            for (third, other) in
                around(first).chain(around(second)).filter(|&(third, _)| third != first && third != second)
            {
                let merged = joined(&grown, other).map(|all| [all, rest.clone()]);
                if let Some(pair) = merged.or_else(|| Some([joined(&rest, other)?, grown.clone()])) {
                    return Some((vec![first, second, third], pair));
                }
            }
            if cost([&grown, &rest]) < cost([taker, giver]) - 0.01 {
                shorter.get_or_insert((vec![first, second], [grown, rest]));
            }
        }
    }
    shorter
}

/// The ways in which `taker` can grow along one of its edges into `giver`, each with what is left of that.
fn handovers<'a>(taker: &Piece<'a>, giver: &Piece<'a>) -> impl Iterator<Item = [Piece<'a>; 2]> {
    edge_planes(&taker.polygon, taker.plane.normal).filter(|edge| giver.side(edge) == Side::Both).filter_map(|edge| {
        let [rest, given] = giver.clone().split(&edge);
        Some([joined(taker, &given?)?, rest?])
    })
}
