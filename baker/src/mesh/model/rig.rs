//! A model's joints and clips: the nodes that move some vertex, and how.

use glam::{DVec3, DVec4};
use postern_core::format::{self, CLIP_SECOND, ClipInfo, Influence, Key, MAX_JOINTS, Track};

use super::ball::Ball;
use super::cluster::Units;
use super::keys::{self, Keys, UNMOVED};
use super::sway::Sway;
use crate::Result;
use crate::mesh::clip::Clip;
use crate::mesh::document::{Document, Triangle, Vertex, bounds};
use crate::options::Context;
use crate::polygon::Aabb;
use crate::writer::Writer;

/// How far one track may move a vertex from its true path, as a share of the model's size.
const TOLERANCE: f64 = 0.0006;
/// A joint with less than this share of a vertex is not worth the time.
const LEAST_WEIGHT: f32 = 0.03;
/// A stretch must be less than this to fit its matrix.
const MAX_GROWTH: f64 = 7.9;
/// Each node is sampled in each clip, so their product is limited.
const MAX_NODE_CLIPS: usize = 2_000_000;

#[derive(Default)]
pub struct Rig {
    /// The joints from 1.
    joints: Vec<Joint>,
    /// The name and the seconds of the rest pose, and then of each clip. Empty for a model that never moves.
    clips: Vec<(String, f64)>,
}

struct Joint {
    pivot: DVec3,
    parent: usize,
    /// Its keys in each clip.
    keys: Vec<[Keys; 5]>,
    sway: Sway,
}

impl Rig {
    /// Rigs `triangles`, whose weights then name joints instead of nodes.
    pub fn new(document: &Document, triangles: &mut [Triangle], context: &Context) -> Result<Self> {
        let rest = Clip::default();
        let clips: Vec<_> = document.clips.first().map(|_| &rest).into_iter().chain(&document.clips).collect();
        if clips.len() * document.nodes.len() > MAX_NODE_CLIPS {
            return Err(document.error(format!("its nodes times its clips are over the limit of {MAX_NODE_CLIPS}")));
        }
        let mut movers = movers(document, triangles, &clips);
        if movers.len() > MAX_JOINTS {
            let count = movers.len();
            context.warn(
                document.error(format!("{count} joints move, so all but the {MAX_JOINTS} that move most are stiff")),
            );
            movers.sort_by(|a, b| b.travel.total_cmp(&a.travel));
            movers.truncate(MAX_JOINTS);
            movers.sort_by_key(|mover| mover.node);
        }
        let mut rig =
            Self { joints: Vec::new(), clips: clips.iter().map(|it| (it.name.clone(), it.seconds)).collect() };
        let (mut movers, mut joint_of) = (movers.into_iter().peekable(), Vec::new());
        for (index, node) in document.nodes.iter().enumerate() {
            let parent = node.parent.map_or(0, |parent| joint_of[parent]);
            let Some(Mover { keys, .. }) = movers.next_if(|mover| mover.node == index) else {
                joint_of.push(parent);
                continue;
            };
            let sway = Sway::new(&keys);
            if sway.growth > MAX_GROWTH {
                return Err(
                    document.error(format!("a clip stretches \"{}\" to over {MAX_GROWTH} times its size", node.name))
                );
            }
            rig.joints.push(Joint { pivot: node.bound.translation, parent, keys, sway });
            joint_of.push(rig.joints.len());
        }
        triangles.iter_mut().flat_map(|it| &mut it.corners).for_each(|corner| reweigh(corner, &joint_of));
        Ok(rig)
    }

    /// `joint`, its parent, and so on, but not joint 0.
    fn lineage(&self, joint: usize) -> impl Iterator<Item = (usize, &Joint)> {
        let numbered = |number: usize| Some((number, &self.joints[number.checked_sub(1)?]));
        std::iter::successors(numbered(joint), move |(_, joint)| numbered(joint.parent))
    }

    /// The lowest joint that carries all of `vertices` along.
    pub fn common_joint(&self, vertices: &[Vertex]) -> usize {
        let joints = vertices.iter().flat_map(Vertex::shares).map(|(joint, _)| joint);
        let common = |a, b| self.lineage(a).map(|it| it.0).find(|&above| self.lineage(b).any(|it| it.0 == above));
        joints.reduce(|a, b| common(a, b).unwrap_or(0)).unwrap_or(0)
    }

    /// A ball that holds a vertex in every pose, leaving out the motion of `anchor`, which carries it.
    pub fn reach(&self, vertex: &Vertex, anchor: usize) -> Ball {
        let mut sum = Ball::point(DVec3::ZERO);
        for (joint, weight) in vertex.shares() {
            let below = self.lineage(joint).take_while(|it| it.0 != anchor);
            let ball = below.fold(Ball::point(vertex.position), |ball, (_, it)| it.sway.spread(ball, it.pivot));
            sum = Ball { centre: sum.centre + ball.centre * weight, radius: sum.radius + ball.radius * weight };
        }
        sum
    }

    /// At most how much larger `joint` and those above it make what it carries.
    pub fn growth(&self, joint: usize) -> f64 {
        self.lineage(joint).map(|(_, joint)| joint.sway.growth).product()
    }

    /// The longest length that its records must hold, with pivots measured from `centre`.
    pub fn extent(&self, centre: DVec3) -> f64 {
        self.joints.iter().map(|joint| joint.pivot.distance(centre).max(joint.sway.longest_shift())).fold(0.0, f64::max)
    }

    /// Writes its records, and notes in `info` where they are.
    pub fn write(&self, units: Units, info: &mut format::ModelInfo, writer: &mut Writer) {
        (info.first_joint, info.joint_count) = (writer.count::<format::Joint>(), self.joints.len() as u16);
        (info.rest_clip, info.clip_count) = (writer.count::<ClipInfo>(), self.clips.len().saturating_sub(1) as u16);
        for joint in &self.joints {
            writer
                .push(format::Joint { pivot: units.of(joint.pivot).as_i16vec3().into(), parent: joint.parent as u16 });
        }
        for (clip, (name, seconds)) in self.clips.iter().enumerate() {
            let first_track = writer.count::<Track>();
            for (joint, number) in self.joints.iter().zip(1..) {
                for (keys, property) in joint.keys[clip].iter().zip(0..).filter(|(keys, _)| !keys.is_empty()) {
                    let records: Vec<_> =
                        keys.iter().map(|&(phase, value)| key(phase, value, property, units)).collect();
                    let first_key = writer.extend(&records);
                    writer.push(Track { first_key, key_count: keys.len() as u16, joint: number, property });
                }
            }
            let (name, length) = (writer.text(name), (seconds * f64::from(CLIP_SECOND)).round() as u32);
            writer.push(ClipInfo { name, length, first_track, track_count: writer.count::<Track>() - first_track });
        }
    }
}

/// The record for a rigged vertex.
pub fn influence(vertex: &Vertex) -> Influence {
    Influence { joints: vertex.weights.map(|it| it.0 as u8), weights: vertex.weights.map(|it| (it.1 * 256.0) as u8) }
}

fn key(phase: u16, value: DVec4, property: u8, units: Units) -> Key {
    let one = match property {
        Track::SHIFT => 1.0 / units.metres,
        _ => Track::UNMOVED[usize::from(property)].into_iter().max().map_or(0.0, f64::from),
    };
    Key { phase, value: (value * one).round().as_i16vec4().into() }
}

/// A node that moves some vertex in some clip.
struct Mover {
    node: usize,
    keys: Vec<[Keys; 5]>,
    /// About how far it moves one, at most.
    travel: f64,
}

fn movers(document: &Document, triangles: &[Triangle], clips: &[&Clip]) -> Vec<Mover> {
    let mut carried = vec![Aabb::EMPTY; document.nodes.len()];
    for corner in triangles.iter().flat_map(|triangle| &triangle.corners) {
        corner.shares().for_each(|(node, _)| carried[node] = carried[node].union(&Aabb::around([corner.position])));
    }
    for (index, node) in document.nodes.iter().enumerate().rev() {
        node.parent.into_iter().for_each(|parent| carried[parent] = carried[parent].union(&carried[index]));
    }
    let tolerance = bounds(triangles).size().max_element() * TOLERANCE;
    let mover = |(node, carried): (usize, &Aabb)| {
        let pivot = document.nodes[node].bound.translation;
        let lever = (carried.min - pivot).abs().max((carried.max - pivot).abs()).length();
        let keys: Vec<_> = clips.iter().map(|clip| keys::of_node(document, node, clip, lever, tolerance)).collect();
        let moves = keys.iter().flat_map(|properties| properties.iter().enumerate()).flat_map(|(property, keys)| {
            keys.iter().map(move |key| key.1.distance(UNMOVED[property]) * keys::metres_per_unit(property, lever))
        });
        let travel = moves.reduce(f64::max)?;
        Some(Mover { node, keys, travel })
    };
    carried.iter().enumerate().filter(|(_, carried)| **carried != Aabb::EMPTY).filter_map(mover).collect()
}

/// Turns a vertex's weights on nodes into whole 256ths on joints, strongest first.
fn reweigh(vertex: &mut Vertex, joint_of: &[usize]) {
    let mut weights = [(0, 0.0); 4];
    for (node, weight) in vertex.shares() {
        let joint = joint_of[node] as u16;
        if let Some(slot) = weights.iter_mut().find(|slot| slot.1 == 0.0 || slot.0 == joint) {
            *slot = (joint, slot.1 + weight as f32);
        }
    }
    weights.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let total: f32 = weights.iter().map(|slot| slot.1).filter(|&weight| weight >= LEAST_WEIGHT).sum();
    for slot in &mut weights[1..] {
        *slot = if slot.1 >= LEAST_WEIGHT { (slot.0, (slot.1 / total * 256.0).round() / 256.0) } else { (0, 0.0) };
    }
    weights[0].1 = 1.0 - weights[1..].iter().map(|slot| slot.1).sum::<f32>();
    vertex.weights = weights;
}
