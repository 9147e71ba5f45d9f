//! How a texture lies on a face, in both of the ways that maps say it.

use glam::{DVec2, DVec3, DVec4};

#[derive(Clone, Copy)]
pub struct Projection {
    pub axes: Axes,
    /// Map units in a texel.
    pub scale: DVec2,
}

#[derive(Clone, Copy)]
pub enum Axes {
    /// Projected along the world axis nearest to the face's normal, and turned about it.
    Standard { offset: DVec2, degrees: f64 },
    /// A direction and an offset for the column and for the row.
    Valve([DVec4; 2]),
}

impl Projection {
    pub const PLAIN: Self = Self { axes: Axes::Standard { offset: DVec2::ZERO, degrees: 0.0 }, scale: DVec2::ONE };

    /// The texel's column and row as functions of a place in map units; `None` if they do not span the face.
    pub fn texels(&self, normal: DVec3) -> Option<[DVec4; 2]> {
        let axes = match self.axes {
            Axes::Standard { offset, degrees } => {
                let [across, down] = standard_axes(normal, degrees);
                [across.extend(offset.x), down.extend(offset.y)]
            }
            Axes::Valve(axes) => axes,
        };
        let spanned = axes[0].truncate().cross(axes[1].truncate()).dot(normal).abs() > 1e-6;
        let texels = [0, 1].map(|index| {
            let scale = if self.scale[index] == 0.0 { 1.0 } else { self.scale[index] };
            (axes[index].truncate() / scale).extend(axes[index].w)
        });
        (spanned && texels.iter().all(|axis| axis.abs().max_element() < 1e12)).then_some(texels)
    }
}

fn standard_axes(normal: DVec3, degrees: f64) -> [DVec3; 2] {
    // On a tie, floors win over walls and X over Y. The margin keeps rounding from deciding it.
    let (size, margin) = (normal.abs(), 1e-9);
    let (first, second) = if size.z + margin >= size.x.max(size.y) {
        (DVec3::X, DVec3::Y)
    } else if size.x + margin >= size.y {
        (DVec3::Y, DVec3::Z)
    } else {
        (DVec3::X, DVec3::Z)
    };
    let (sin, cos) = sin_cos(degrees);
    [first * cos + second * sin, first * sin - second * cos]
}

/// The sine and cosine of an angle in degrees, exact at right angles.
pub fn sin_cos(degrees: f64) -> (f64, f64) {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    if degrees % 90.0 == 0.0 { (sin.round(), cos.round()) } else { (sin, cos) }
}
