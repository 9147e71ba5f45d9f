//! The baked light where something stands.

use crate::fixed::{self, Reciprocal};
use crate::format::{self, Bounds, DrawNode, FULL_LIGHT, Face, LightSample, MAX_LIGHT, Mapping};
use crate::{Level, Point};

/// The search starts this far above the point, in Q16 metres, so that feet on the floor find that floor.
const KNEE: i32 = Point::METRE / 4;
/// A face whose normal has less Z than this, in Q14, is a wall.
const STEEPEST: i16 = 1 << 12;
/// From Q16 metres to the sixteenths of [`Bounds`].
const BOUNDS_SHIFT: u32 = 12;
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
        let (mut pending, mut waiting) = ([self.info().draw_root; PENDING], 1);
        let (mut floor, mut height, mut steps) = (None, -Point::LIMIT, 0);
        let column = top.0.map(|steps| steps >> BOUNDS_SHIFT);
        while waiting > 0 && steps < MAX_STEPS {
            waiting -= 1;
            steps += 1;
            let Some(node) = nodes.get(pending[waiting] as usize) else { continue };
            if i32::from(node.bounds.max[2]) < height >> BOUNDS_SHIFT {
                continue;
            }
            // The faces of a node that chooses are the coarse ones, which its children replace.
            let count = if node.detail_range == 0 { node.face_count.into() } else { 0 };
            steps += count;
            for face in format::run(faces, node.first_face, count) {
                if let Some(found) = self.height_of(face, top).filter(|&found| found > height)
                    && face.kind < Face::SKY
                    && layer.is_none_or(|layer| layer == face.layer)
                    && self.is_over(face, top)
                {
                    (floor, height) = (Some(face), found);
                }
            }
            let first = waiting;
            for child in node.children {
                if waiting < PENDING && nodes.get(child as usize).is_some_and(|child| is_under(&child.bounds, column)) {
                    pending[waiting] = child;
                    waiting += 1;
                }
            }
            // The nearer child goes on top: the floor that it holds rules out most of the other.
            if waiting == first + 2
                && self.planes.get(node.plane as usize).is_some_and(|plane| plane.distance(top) >= 0)
            {
                pending.swap(first, first + 1);
            }
        }
        Some((floor?, Point([top.0[0], top.0[1], height])))
    }

    /// The height of a face's plane below `top`, if one could stand on it.
    #[inline(always)]
    fn height_of(&self, face: &Face, top: Point) -> Option<i32> {
        let plane = self.planes.get(face.plane as usize / 2)?;
        let sign = if face.plane.is_multiple_of(2) { 1 } else { -1 };
        let rise = i32::from(plane.normal[2]) * sign;
        if rise < STEEPEST.into() {
            return None;
        }
        let distance =
            Some(plane.distance(top).wrapping_mul(sign)).filter(|distance| (0..1 << 28).contains(distance))?;
        let Reciprocal { mantissa, zeros } = Reciprocal::of(rise as u32);
        Some(top.0[2] - (fixed::mul_q16(distance, mantissa) << (zeros - 17)))
    }

    /// Whether `top` is within the outline of a face that looks up. Only the two edges that pass it along X can tell.
    fn is_over(&self, face: &Face, top: Point) -> bool {
        let mut corners = self.vertex_indices(&face.outline).map(|index| self.vertex(index).minus(top));
        let Some(first) = corners.next() else { return false };
        let (mut from, mut is_between) = (first, false);
        for to in corners.chain([first]) {
            if (from[0] > 0) != (to[0] > 0) {
                if fixed::mul_wide(from[0], to[1]) < fixed::mul_wide(from[1], to[0]) {
                    return false;
                }
                is_between = true;
            }
            from = to;
        }
        is_between
    }

    fn light_on(&self, face: &Face, place: Point) -> Option<u8> {
        if face.kind == Face::EVEN {
            return Some(face.light.min(MAX_LIGHT.into()) as u8);
        }
        let mapping = self.file().section::<Mapping>().get(usize::from(face.outline.owner))?;
        let grid = face.light_grid(self.file().section());
        let [width, height] = grid.size.map(usize::from);
        // The sample before `place`, and how far on it is in Q8.
        let [(column, across), (row, down)] = [0, 1].map(|side| {
            let axis = &mapping.axes[side];
            let origin = i32::from(grid.origin[side]) << axis.light_shift;
            let last = (i32::from(grid.size[side]) - 1) * 256 - 1;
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

/// Whether some of a box is straight below a point, which is in the box's units.
fn is_under(bounds: &Bounds, point: [i32; 3]) -> bool {
    let spans = |axis: usize| (bounds.min[axis].into()..=bounds.max[axis].into()).contains(&point[axis]);
    spans(0) && spans(1) && i32::from(bounds.min[2]) <= point[2]
}
