//! The baked light where something stands.

use crate::format::{self, Bounds, DrawNode, FULL_LIGHT, Face, LightSample, MAX_LIGHT, Mapping, NO_NODE};
use crate::{Level, Point, fixed};

/// The search starts this far above the point, in Q16 metres, so that feet on the floor find that floor.
const KNEE: i32 = Point::METRE / 4;
/// A face whose normal has less Z than this, in Q14, is a wall.
const STEEPEST: i16 = 1 << 12;
/// The nodes and faces that one search may look at. A damaged tree can lead to a node many times.
const MAX_STEPS: u32 = 4096;
/// The nodes that a search can put off until later.
const PENDING: usize = 48;

impl Level<'_> {
    /// The light on the floor below `point`, on the scale of [`FULL_LIGHT`]. That is also the answer if there is no
    /// floor.
    pub fn light_at(&self, point: Point) -> u8 {
        let top = point.clamped().plus([0, 0, KNEE]);
        let layer = self.cell_at(top).and_then(|cell| self.layer_of(cell));
        self.floor_below(top, layer).and_then(|(face, place)| self.light_on(face, place)).unwrap_or(FULL_LIGHT)
    }

    /// The highest floor of `layer` below `top`, and the place on it.
    fn floor_below(&self, top: Point, layer: Option<u8>) -> Option<(&Face, Point)> {
        let (nodes, faces) = (self.file().section::<DrawNode>(), self.file().section::<Face>());
        let mut plumb = Plumb { column: top.0.map(|steps| steps >> 12), lowest: i32::MIN };
        let (mut pending, mut waiting) = ([self.info().draw_root; PENDING], 1);
        let (mut floor, mut steps) = (None::<(&Face, Point)>, 0);
        while waiting > 0 && steps < MAX_STEPS {
            waiting -= 1;
            steps += 1;
            let Some(node) = nodes.get(pending[waiting] as usize).filter(|node| plumb.meets(&node.bounds)) else {
                continue;
            };
            // The faces of a node that chooses are the coarse ones, which its children replace.
            let count = if node.detail_range == 0 { node.face_count.into() } else { 0 };
            steps += count;
            for face in format::run(faces, node.first_face, count) {
                if face.kind < Face::SKY
                    && layer.is_none_or(|layer| layer == face.layer)
                    && let Some(place) = self.landing(face, top)
                    && floor.is_none_or(|(_, found)| place.0[2] > found.0[2])
                {
                    floor = Some((face, place));
                    plumb.lowest = place.0[2] >> 12;
                }
            }
            // The nearer child comes first: the floor that it holds rules out most of the other.
            let is_behind = self.planes.get(node.plane as usize).is_some_and(|plane| plane.distance(top) < 0);
            for child in [node.children[usize::from(!is_behind)], node.children[usize::from(is_behind)]] {
                if child != NO_NODE && waiting < PENDING {
                    pending[waiting] = child;
                    waiting += 1;
                }
            }
        }
        floor
    }

    /// Where something dropped from `top` lands on `face`.
    fn landing(&self, face: &Face, top: Point) -> Option<Point> {
        let plane = self.planes.get(face.plane as usize / 2)?;
        let sign = if face.plane.is_multiple_of(2) { 1 } else { -1 };
        let rise = i32::from(plane.normal[2]) * sign;
        if rise < STEEPEST.into() {
            return None;
        }
        let height = u32::try_from(plane.distance(top).wrapping_mul(sign)).ok().filter(|&height| height < 1 << 28)?;
        // In millimetres, about, from the line of the drop.
        let corner = |index| self.vertex(index).minus(top).map(|steps| steps >> 6);
        let mut from = corner(self.vertex_indices(&face.outline).last()?);
        for to in self.vertex_indices(&face.outline).map(corner) {
            if fixed::mul_wide(from[0], to[1]) < fixed::mul_wide(from[1], to[0]) {
                return None;
            }
            from = to;
        }
        let rise = rise as u32;
        let drop = ((height / rise) << 14) + ((height % rise) << 14) / rise;
        Some(top.plus([0, 0, -(drop as i32)]))
    }

    fn light_on(&self, face: &Face, place: Point) -> Option<u8> {
        if face.kind == Face::EVEN {
            return Some(face.light.min(MAX_LIGHT.into()) as u8);
        }
        let mapping = self.file().section::<Mapping>().get(usize::from(face.outline.owner))?;
        let [width, height] = face.light_size.map(usize::from);
        // The sample before `place`, and how far on it is in Q8.
        let [(column, across), (row, down)] = [0, 1].map(|side| {
            let axis = &mapping.axes[side];
            let origin = i32::from(face.light_origin[side]) << axis.light_shift;
            let last = (i32::from(face.light_size[side]) - 1) * 256 - 1;
            let at = (axis.at(place).wrapping_sub(origin) >> (axis.light_shift - 8)).min(last).max(0);
            (at as usize >> 8, at as u32 & 255)
        });
        // A tinted face's green stands for its brightness.
        let skipped = if face.kind == Face::TINTED { width * height } else { 0 };
        let map = self.file().section::<LightSample>().get(face.light as usize..)?.get(skipped..)?;
        let along = |row: usize| {
            let [left, right] = map.get(row * width + column..)?.first_chunk()?;
            Some(u32::from(left.0) * (256 - across) + u32::from(right.0) * across)
        };
        let light = (along(row)? * (256 - down) + along(row + 1)? * down + (1 << 15)) >> 16;
        Some(light.min(MAX_LIGHT.into()) as u8)
    }
}

/// A line straight down, in the sixteenths of a metre of [`Bounds`].
struct Plumb {
    column: [i32; 3],
    lowest: i32,
}

impl Plumb {
    fn meets(&self, bounds: &Bounds) -> bool {
        let spans = |axis: usize| (bounds.min[axis].into()..=bounds.max[axis].into()).contains(&self.column[axis]);
        spans(0) && spans(1) && i32::from(bounds.min[2]) <= self.column[2] && i32::from(bounds.max[2]) >= self.lowest
    }
}
