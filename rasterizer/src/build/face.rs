//! Working out how a face of the level lies on the screen: its depth, texture and light at each pixel.

use postern_core::fixed::{self, Reciprocal};
use postern_core::format::{FULL_LIGHT, Face, LightGrid, LightSample, MAX_LIGHT, Mapping, Plane, Texture};
use postern_core::frustum::Frustum;
use postern_core::{Level, Point};

use super::lights::Lamps;
use crate::Shading;
use crate::hint::keep_rolled;
use crate::record::{Ramp, Surface};
use crate::scan::Shape;
use crate::screen::{Gradient, Screen};
use crate::stage::{self, Stage};

/// Ticks for which each frame of an animated texture shows.
const TICKS_PER_FRAME: u32 = 12;
/// A bias that leaves every depth at mip 0.
pub const NO_MIPS: i8 = -64;

/// A face's texture, and how it lies.
pub type Paint<'a> = (&'a Mapping, &'a Texture);

/// All that it takes to turn the faces of one level into surfaces.
pub struct FaceSetup<'f, 'a> {
    pub level: &'f Level<'a>,
    pub frustum: &'f Frustum,
    pub screen: &'f Screen,
    pub stage: &'f Stage<'a>,
    lamps: &'f Lamps,
    /// How far the faces have been moved.
    offset: [i32; 3],
    planes: &'a [Plane],
    mappings: &'a [Mapping],
    textures: &'a [Texture],
    samples: &'a [LightSample],
}

impl<'f, 'a> FaceSetup<'f, 'a> {
    pub fn new(
        level: &'f Level<'a>,
        frustum: &'f Frustum,
        screen: &'f Screen,
        stage: &'f Stage<'a>,
        lamps: &'f Lamps,
        offset: [i32; 3],
    ) -> Self {
        let file = level.file();
        Self {
            level,
            frustum,
            screen,
            stage,
            lamps,
            offset,
            planes: file.section(),
            mappings: file.section(),
            textures: file.section(),
            samples: file.section(),
        }
    }

    /// How far the eye is in front of `face`, in Q16 metres; `None` if it is surely behind.
    #[inline(always)]
    pub fn distance(&self, face: &Face) -> Option<i32> {
        let plane = self.planes.get(face.plane as usize / 2)?;
        let distance = plane.distance(self.frustum.eye);
        let distance = if face.plane & 1 == 0 { distance } else { distance.wrapping_neg() };
        // A slanted face's corners are rounded off its plane, so near the plane only they can say which side shows.
        let is_slanted = || (plane.normal[0] | plane.normal[1] | plane.normal[2]) & 0x3fff != 0;
        (distance > 0 || distance > -200 && is_slanted()).then_some(distance)
    }

    #[inline(always)]
    pub fn paint_of(&self, face: &Face) -> Option<Paint<'a>> {
        let mapping = self.mappings.get(usize::from(face.outline.owner)).filter(|_| face.kind < Face::SKY)?;
        Some((mapping, self.textures.get(usize::from(mapping.texture))?))
    }

    /// Starts the `surface` of `face`, which the eye is `distance` in front of, and which has this `shape`: gives it its
    /// depth and fog.
    #[inline(never)]
    pub fn lay<const BITS: u32>(&self, surface: &mut Surface, face: &Face, distance: i32, shape: &Shape<BITS>) {
        self.set_depth(surface, face, distance);
        surface.flags = 0;
        set_range(surface, self.stage, shape, |surface| self.least_nearness(face, surface.exponent));
    }

    /// Gives `surface` all that [`Self::lay`] has not.
    #[inline(never)]
    pub fn paint(&self, surface: &mut Surface, face: &Face, paint: Option<Paint>) {
        let Some((mapping, texture)) = paint else { return self.leave_bare(surface, face) };
        let grid = face.light_grid(self.samples);
        surface.layer = face.layer;
        self.set_light(surface, face, grid, mapping);
        self.set_texture(surface, grid, mapping, texture);
    }

    #[inline(never)]
    fn leave_bare(&self, surface: &mut Surface, face: &Face) {
        let Surface { nearness, exponent, range, .. } = *surface;
        let layer = if face.kind == Face::OPENING { face.light as u8 } else { face.layer };
        let bare = if face.kind == Face::SKY { self.sky() } else { Surface::default() };
        *surface = Surface { nearness, exponent, range, layer, ..bare };
    }

    #[inline(never)]
    fn least_nearness(&self, face: &Face, exponent: i8) -> i32 {
        let w_of = |index: u32| self.frustum.to_clip(self.level.vertex(index)).0[2];
        nearness_of(self.frustum, self.level.vertex_indices(&face.outline).map(w_of).max().unwrap_or(0), exponent)
    }

    #[inline(always)]
    fn set_depth(&self, surface: &mut Surface, face: &Face, distance: i32) {
        let Some(plane) = self.planes.get(face.plane as usize / 2).filter(|_| distance > 8 << self.screen.headroom)
        else {
            return self.set_edge_on(surface, face);
        };
        let inverse = Reciprocal::of(distance as u32);
        let towards = if face.plane & 1 == 0 { plane.normal.map(i16::wrapping_neg) } else { plane.normal };
        let [across, down, centre] = self.screen.rays_along(towards);
        let over_distance = |part: i32| fixed::mul_q17(part, inverse.mantissa);
        surface.nearness =
            self.screen.ray_gradient([over_distance(across), over_distance(down), over_distance(centre)]);
        surface.exponent = (43 - self.screen.headroom - inverse.zeros as i32) as i8;
    }

    /// Seen edge on, a face's plane gives no depth, and it covers a pixel only by rounding.
    #[cold]
    fn set_edge_on(&self, surface: &mut Surface, face: &Face) {
        let corner = self.level.vertex_indices(&face.outline).next().map(|index| self.level.vertex(index));
        (surface.nearness, surface.exponent) =
            even_nearness(self.frustum, self.frustum.to_clip(corner.unwrap_or_default()).0[2]);
    }

    #[inline(always)]
    fn set_texture(&self, surface: &mut Surface, grid: LightGrid, mapping: &Mapping, texture: &Texture) {
        let exponent = i32::from(surface.exponent);
        let shift_for = |axis: usize| 49 - self.screen.headroom - exponent - i32::from(mapping.axes[axis].exponent);
        let shift = shift_for(0).min(shift_for(1)).min(31);
        let origin = |axis: usize| i32::from(grid.origin[axis]).wrapping_shl(mapping.axes[axis].light_shift.into());
        for axis in 0..2 {
            let [across, down, centre] = self.screen.rays_along(mapping.axes[axis].direction);
            let spare = (shift_for(axis) - shift).min(31);
            let gradient = self.screen.ray_gradient([across >> spare, down >> spare, centre >> spare]);
            surface.place[axis] =
                Ramp { gradient, base: mapping.axes[axis].at(self.frustum.eye).wrapping_sub(origin(axis)) >> 2 };
        }
        surface.shift = shift as i8;
        surface.phase =
            [((origin(0) << 4) >> texture.width_bits) as u16, ((origin(1) << 4) >> texture.height_bits) as u16];
        surface.texture = frame_of(mapping.texture, texture, self.stage.ticks);
        let mip_bias = exponent - 31 - i32::from(mapping.mip_bias) - self.screen.focal_bits;
        surface.mip_bias = if self.stage.settings.mips { mip_bias.clamp(-64, 64) as i8 } else { NO_MIPS };
        surface.flags |= Surface::flags_for(texture) | if shift < 8 { Surface::UNBOUNDED } else { 0 };
    }

    #[inline(always)]
    fn set_light(&self, surface: &mut Surface, face: &Face, grid: LightGrid, mapping: &Mapping) {
        let shading = self.stage.settings.shading;
        (surface.light_size, surface.light_shift, surface.lights) = ([0; 2], [0; 2], 0);
        if shading == Shading::Textured {
            surface.light = FULL_LIGHT.into();
            return;
        }
        if face.kind == Face::EVEN {
            surface.light = face.light.min(MAX_LIGHT.into());
        } else if shading == Shading::Flat {
            let [columns, rows] = grid.size.map(usize::from);
            let middle = (face.light as usize).checked_add(rows / 2 * columns + columns / 2);
            let sample = middle.and_then(|middle| self.samples.get(middle));
            surface.light = sample.map_or(FULL_LIGHT, |sample| sample.0.min(MAX_LIGHT)).into();
        } else {
            (surface.light, surface.light_size) = (face.light, grid.size);
            surface.light_shift = [mapping.axes[0].light_shift - 2, mapping.axes[1].light_shift - 2];
            surface.flags |=
                if face.kind == Face::TINTED { Surface::MAPPED | Surface::TINTED } else { Surface::MAPPED };
        }
        if shading != Shading::Lit {
            surface.flags |= Surface::UNTEXTURED;
        }
        if !self.lamps.is_empty() && shading != Shading::Flat {
            surface.lights = self.lamps_on(face);
        }
    }

    /// The moving lights that are in front of `face`, and near enough to reach it.
    #[inline(never)]
    fn lamps_on(&self, face: &Face) -> u8 {
        let Some(plane) = self.planes.get(face.plane as usize / 2) else { return 0 };
        let (mut min, mut max) = ([i32::MAX; 3], [i32::MIN; 3]);
        for corner in self.level.vertex_indices(&face.outline).map(|index| self.level.vertex(index).0) {
            (min, max) = (
                core::array::from_fn(|axis| min[axis].min(corner[axis])),
                core::array::from_fn(|axis| max[axis].max(corner[axis])),
            );
        }
        self.lamps.reaching(|position, radius| {
            let position = Point(position.minus(Point(self.offset))).clamped();
            let distance =
                if face.plane & 1 == 0 { plane.distance(position) } else { plane.distance(position).wrapping_neg() };
            (0..radius).contains(&distance)
                && (0..3).all(|axis| position.0[axis] + radius > min[axis] && position.0[axis] - radius < max[axis])
        })
    }

    /// The sky, or the background if the level has none, behind all else.
    #[inline(never)]
    pub fn sky(&self) -> Surface {
        let texture = self.level.info().sky;
        if usize::from(texture) >= self.textures.len() {
            return Surface {
                texture: self.stage.background,
                flags: Surface::PLAIN | Surface::SKY,
                ..Surface::default()
            };
        }
        let ramp = |direction| Ramp { gradient: self.screen.sky_rays(direction), base: 0 };
        Surface {
            place: [ramp([1 << 14, 0, 0]), ramp([0, 1 << 14, 0])],
            light: FULL_LIGHT.into(),
            texture,
            // One repeat of the texture spans about a radian overhead.
            shift: 19 - self.textures[usize::from(texture)].width_bits as i8,
            mip_bias: NO_MIPS,
            flags: Surface::SKY | Surface::UNBOUNDED | if self.stage.fog.exists() { Surface::FOGGED } else { 0 },
            ..Surface::default()
        }
    }
}

/// Which frame of the animation that starts with `texture`, at `index`, shows at `ticks`.
#[inline(always)]
pub fn frame_of(index: u16, texture: &Texture, ticks: u32) -> u16 {
    if texture.frames > 1 {
        index.wrapping_add((ticks / TICKS_PER_FRAME % u32::from(texture.frames)) as u16)
    } else {
        index
    }
}

/// Whether `texture` changes with the clock.
#[inline(always)]
pub fn is_animated(texture: &Texture) -> bool {
    texture.frames > 1 || texture.flags & Texture::RIPPLE != 0
}

/// The nearness and its exponent for a surface that faces the eye at a clip point's `w`.
pub fn even_nearness(frustum: &Frustum, w: i32) -> (Gradient, i8) {
    let inverse = Reciprocal::of(w.max(64) as u32);
    (
        Gradient::even(((u32::from(inverse.mantissa) * u32::from(frustum.depth_factor)) >> 4) as i32),
        (43 - inverse.zeros) as i8,
    )
}

/// The nearness of a clip point's `w`, on a surface with this `exponent`.
pub fn nearness_of(frustum: &Frustum, w: i32, exponent: i8) -> i32 {
    let (nearness, own_exponent) = even_nearness(frustum, w);
    fixed::scale(nearness.origin, (i32::from(exponent) - i32::from(own_exponent)).min(2))
}

/// Notes the depths that `shape` has on `surface`, and whether they reach into fog. Where the screen
/// cannot tell, as it is seen nearly edge on, `farthest` gives its least nearness.
#[inline(always)]
pub fn set_range<const BITS: u32>(
    surface: &mut Surface,
    stage: &Stage,
    shape: &Shape<BITS>,
    farthest: impl FnOnce(&Surface) -> i32,
) {
    let (nearness, mut least, mut most) = (surface.nearness, i32::MAX, 0);
    for corner in shape.corners {
        let value = nearness.at(corner.x >> BITS, corner.y >> BITS);
        (least, most) = (least.min(value), most.max(value));
        keep_rolled();
    }
    // A corner is up to half a pixel from its pixel's centre.
    let margin = ((nearness.across.unsigned_abs() >> 2) + (nearness.down.unsigned_abs() >> 2)).min(1 << 29) as i32 * 2;
    let least = if margin > least >> 3 { farthest(surface) } else { least - margin };
    surface.set_range([least, most.saturating_add(margin)]);
    if stage.fog.exists()
        && stage.fog.before(stage::distance(Reciprocal::of(least.max(1) as u32), surface.exponent)) > 0
    {
        surface.flags |= Surface::FOGGED;
    }
}
