//! Samples how one node moves in one clip, and keeps the keys that matter.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DQuat, DVec4};
use postern_core::format::Track;

use crate::mesh::clip::{self, Clip, Curve, Interpolation};
use crate::mesh::document::Document;

/// A curve is sampled this many times a second between its keys...
const RATE: f64 = 60.0;
/// ...but no more than this many times between two.
const MOST_STEPS: f64 = 32.0;

/// Phases, as in a `Key`, with the value at each. Shifts are in metres.
pub type Keys = Vec<(u16, DVec4)>;

/// The values of `Track::UNMOVED`.
pub const UNMOVED: [DVec4; 5] = [DVec4::W, DVec4::ZERO, DVec4::X, DVec4::Y, DVec4::Z];

/// The keys of each property of a node as a joint; none for one that stays unmoved. A point `lever` from the pivot
/// strays no more than `tolerance` from its true path for each.
pub fn of_node(document: &Document, index: usize, clip: &Clip, lever: f64, tolerance: f64) -> [Keys; 5] {
    let node = &document.nodes[index];
    let (parent, unbind) =
        (node.parent.map_or(DAffine3::IDENTITY, |it| document.nodes[it].bound), node.bound.inverse());
    let curves = clip.curves.get(&index);
    let (mut samples, mut turn): ([Keys; 5], _) = (Default::default(), DQuat::IDENTITY);
    for (phase, time) in moments(curves.into_iter().flatten().flatten(), clip.seconds) {
        let local = curves.map_or(node.local, |curves| clip::matrix(clip::placement_at(curves, node.placement, time)));
        // A node that is flat in every pose shows nothing, and need not move.
        let motion = Some(parent * local * unbind).filter(DAffine3::is_finite).unwrap_or_default();
        turn = turn_of(motion.matrix3).map_or(turn, |next| if next.dot(turn) < 0.0 { -next } else { next });
        let shift = motion.transform_point3(node.bound.translation) - node.bound.translation;
        let stretch = DMat3::from_quat(turn.inverse()) * motion.matrix3;
        let [x, y, z] = [0, 1, 2].map(|row| stretch.row(row).extend(0.0));
        for (keys, value) in samples.iter_mut().zip([turn.into(), shift.extend(0.0), x, y, z]) {
            keys.push((phase, value));
        }
    }
    std::array::from_fn(|property| {
        let (keys, is_turn) = (&samples[property], property == usize::from(Track::TURN));
        let slack = tolerance / metres_per_unit(property, lever);
        let stays_at = |value: DVec4| keys.iter().all(|key| key.1.distance(value) <= slack);
        match keys[0].1 {
            _ if stays_at(UNMOVED[property]) => Vec::new(),
            first if stays_at(first) => vec![(0, first)],
            _ => thinned(keys, slack, is_turn),
        }
    })
}

/// How far a point `lever` from the pivot moves when a property changes by 1.
pub fn metres_per_unit(property: usize, lever: f64) -> f64 {
    match property as u8 {
        Track::TURN => 2.0 * lever,
        Track::SHIFT => 1.0,
        _ => lever,
    }
}

/// The phases to sample, and the time of each.
fn moments<'a>(curves: impl Iterator<Item = &'a Curve>, seconds: f64) -> BTreeMap<u16, f64> {
    let phase = |time: f64| (time / seconds * 65536.0) as u16;
    let (mut moments, mut between) = (BTreeMap::from([(0, 0.0)]), Vec::new());
    for curve in curves {
        moments.extend(curve.times.iter().filter(|&&time| time > 0.0).map(|&time| (phase(time), time)));
        for &[from, to] in curve.times.array_windows() {
            if curve.interpolation == Interpolation::Step {
                between.push((phase(to).saturating_sub(1), to - seconds / 65536.0));
            } else {
                let steps = ((to - from) * RATE).round().clamp(1.0, MOST_STEPS);
                let times = (1..steps as u32).map(|step| from + (to - from) * f64::from(step) / steps);
                between.extend(times.map(|time| (phase(time), time)));
            }
        }
    }
    for (phase, time) in between {
        moments.entry(phase).or_insert(time);
    }
    moments
}

/// The turn nearest to a matrix, unless it squashes space flat.
fn turn_of(matrix: DMat3) -> Option<DQuat> {
    let volume = Some(matrix.determinant()).filter(|volume| volume.abs() > 1e-12)?;
    let mut turn = matrix / libm::cbrt(volume);
    for _ in 0..12 {
        turn = (turn + turn.inverse().transpose()) / 2.0;
    }
    DVec4::from(DQuat::from_mat3(&turn)).try_normalize().map(DQuat::from_vec4)
}

/// Keeps the ends, and then the key that is missed most, until none is missed by more than `slack`.
fn thinned(keys: &Keys, slack: f64, is_turn: bool) -> Keys {
    let mut kept = vec![false; keys.len()];
    let mut spans = vec![(0, keys.len() - 1)];
    while let Some((first, last)) = spans.pop() {
        (kept[first], kept[last]) = (true, true);
        let ((start, from), (end, to)) = (keys[first], keys[last]);
        let miss = |at: usize| {
            let value = from.lerp(to, f64::from(keys[at].0 - start) / f64::from(end - start));
            keys[at].1.distance(if is_turn { value.normalize_or_zero() } else { value })
        };
        // Between two turns that are far apart, the quaternion would get too short to be exact.
        let worst = match is_turn && from.dot(to) < 0.5 && last > first + 1 {
            true => Some((f64::INFINITY, first.midpoint(last))),
            false => (first + 1..last).map(|at| (miss(at), at)).max_by(|a, b| a.0.total_cmp(&b.0)),
        };
        if let Some((_, at)) = worst.filter(|&(miss, _)| miss > slack) {
            spans.extend([(first, at), (at, last)]);
        }
    }
    keys.iter().zip(kept).filter(|&(_, kept)| kept).map(|(&key, _)| key).take(u16::MAX.into()).collect()
}
