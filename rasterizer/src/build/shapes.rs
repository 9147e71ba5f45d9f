//! Listing things of one colour: particles, shadows and lines.

use postern_core::clip::{self, ClipPolygon, Sides};
use postern_core::format::Bounds;
use postern_core::frustum::ALL_SIDES;
use postern_core::{Point, fixed};

use super::Builder;
use super::face::even_nearness;
use super::object::Phase;
use super::project::cut_and_project;
use crate::record::{Head, Kind, Rules, Surface};
use crate::scan::ScreenPolygon;
use crate::screen::{Gradient, SubPixel};
use crate::{DrawState, Subject};

/// How far below its caster a shadow can fall, in Q16 metres.
const SHADOW_DROP: i32 = 8 * Point::METRE;
/// How far a shadow floats above the ground, so that the two do not fight for pixels: 3 cm.
const SHADOW_LIFT: i32 = Point::METRE / 32;
/// The corners of an octagon of radius 1, in Q8.
const OCTAGON: [[i32; 2]; 8] =
    [[237, 98], [98, 237], [-98, 237], [-237, 98], [-237, -98], [-98, -237], [98, -237], [237, -98]];

impl Builder<'_, '_> {
    pub fn particle(&mut self, position: Point, size: f32, colour: u16) -> Option<()> {
        let (subject, position) = (self.next_object(), position.clamped());
        let half = ((size * 32768.0) as i32).clamp(0, 64 * Point::METRE);
        let centre = self.frustum.to_clip(position);
        self.frustum.sides_crossed(&Bounds::around(position, 2 * half), ALL_SIDES)?;
        // Depth alone hides it: asking the cells would cost more than its few pixels.
        let rules = Rules::new(&DrawState::default());
        let [across, down] = self.frustum.stretch.map(|stretch| fixed::mul_q17(half << 1, stretch));
        let [x, y, w] = centre.0;
        let mut corners = [(-1, -1), (-1, 1), (1, 1), (1, -1)]
            .iter()
            .map(|(left, up)| clip::ClipPoint([x + left * across, y + up * down, w]))
            .collect();
        let mut polygon = ScreenPolygon::new();
        cut_and_project(&mut corners, &self.screen, &mut polygon)?;
        let (nearness, exponent) = even_nearness(&self.frustum, w);
        self.add_plain(
            &polygon,
            subject,
            (rules, Phase::Opaque),
            Surface { nearness, exponent, texture: colour, ..Surface::default() },
            w,
        );
        Some(())
    }

    pub fn shadow(&mut self, position: Point, radius: f32) -> Option<()> {
        let (subject, position) = (self.next_object(), position.clamped());
        let radius = ((radius * 256.0) as i32).clamp(0, 16 << 8);
        let (level, movers) = self.level.as_ref()?;
        let ground =
            level.cast_ray(movers, position.plus([0, 0, Point::METRE / 4]), position.plus([0, 0, -SHADOW_DROP]))?;
        let [slope_x, slope_y, up] = ground.normal.map(i32::from);
        let centre = ground.point.plus([0, 0, SHADOW_LIFT]).clamped();
        let rules = self.admit(centre, radius << 9, &DrawState::default()).filter(|_| up > 1 << 13)?;
        let rise = [slope_x, slope_y].map(|slope| -slope * 256 / up);
        let corner =
            |[x, y]: [i32; 2]| centre.plus([x * radius, y * radius, ((x * rise[0] + y * rise[1]) >> 8) * radius]);
        let mut corners: ClipPolygon = OCTAGON.iter().map(|&place| self.frustum.to_clip(corner(place))).collect();
        let mut surface = Surface { flags: Surface::BLEND, ..Surface::default() };
        self.set_plane(&mut surface, [corners[0], corners[3], corners[5]]);
        let mut polygon = ScreenPolygon::new();
        cut_and_project(&mut corners, &self.screen, &mut polygon)?;
        self.add_plain(&polygon, subject, (rules, Phase::Shadow), surface, self.frustum.to_clip(centre).0[2]);
        Some(())
    }

    pub fn line(&mut self, from: Point, to: Point, colour: u16) -> Option<()> {
        let subject = self.next_object();
        let mut ends: ClipPolygon = [from, to].iter().map(|end| self.frustum.to_clip(end.clamped())).collect();
        clip::clip(&mut ends, Sides::View);
        // Clipping a line as a polygon gives each cut twice.
        let first = *ends.first()?;
        let ends = [first, *ends.iter().find(|&&end| end != first)?];
        let [start, end] = ends.map(|end| self.screen.project(end).0);
        let is_steep = (end.y - start.y).abs() > (end.x - start.x).abs();
        let along = |point: SubPixel| if is_steep { point.y } else { point.x };
        let ([start, end], ends) =
            if along(start) <= along(end) { ([start, end], ends) } else { ([end, start], [ends[1], first]) };

        let [near, far] = ends.map(|end| self.stage.depth_at(&self.frustum, end.0[2]));
        // Brought a little forward, so that a line on a surface shows.
        let [near, far] = [near, far].map(|depth| (depth + (depth >> 6) + 32) << 6);
        let step = (far - near) / (along(end) - along(start)).max(16) * 16;
        let origin = near.wrapping_sub(step.wrapping_mul(along(start) >> 4));
        let nearness = if is_steep {
            Gradient { origin, across: 0, down: step }
        } else {
            Gradient { origin, across: step, down: 0 }
        };
        let aside = |point: SubPixel, by: i32| {
            if is_steep { SubPixel { x: point.x - by, ..point } } else { SubPixel { y: point.y + by, ..point } }
        };
        let polygon = [aside(start, 8), aside(end, 8), aside(end, -8), aside(start, -8)].into_iter().collect();
        let surface =
            Surface { nearness, exponent: (self.stage.depth_bits + 6) as i8, texture: colour, ..Surface::default() };
        self.add_plain(
            &polygon,
            subject,
            (Rules::new(&DrawState::default()), Phase::Opaque),
            surface,
            ends[0].0[2].midpoint(ends[1].0[2]),
        );
        Some(())
    }

    fn add_plain(
        &mut self,
        polygon: &ScreenPolygon,
        subject: Subject,
        (mut rules, phase): (Rules, Phase),
        surface: Surface,
        w: i32,
    ) {
        phase.apply(&mut rules, &self.stage, self.objects, self.stage.depth_at(&self.frustum, w));
        self.add_polygon(
            polygon,
            Head::new(Kind::Loose, 0, subject),
            &rules,
            Surface { flags: surface.flags | Surface::PLAIN, ..surface },
            &[],
            i32::MAX,
        );
    }
}
