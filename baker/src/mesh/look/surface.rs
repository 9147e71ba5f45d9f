//! A material as its file describes it, and the one picture that it comes to.

use std::rc::Rc;

use glam::{DVec2, U8Vec4, UVec2, Vec3, Vec4};
use image::{Rgba, RgbaImage};

use crate::scene::Picture;

#[derive(Clone)]
pub struct Surface {
    pub name: String,
    pub image: Option<Rc<RgbaImage>>,
    /// Multiplies the image, in linear light.
    pub factor: Vec4,
    /// The light that it gives off, in linear light, which `emissive_image` multiplies.
    pub emissive: Vec3,
    pub emissive_image: Option<Rc<RgbaImage>>,
    pub alpha: Alpha,
    /// Its darkness and its own alpha multiply the alpha.
    pub alpha_image: Option<Rc<RgbaImage>>,
    /// Across, and down.
    pub wrap: [Wrap; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Alpha {
    Opaque,
    /// Texels with less alpha than this are holes.
    Mask(f32),
    Blend,
}

/// What lies beyond the edge of an image.
#[derive(Clone, Copy, PartialEq)]
pub enum Wrap {
    Repeat,
    Clamp,
    Mirror,
}

/// A texel glows if it gives off more than this, and more than a quarter of what it reflects.
const LEAST_GLOW: f32 = 0.02;

impl Surface {
    /// Plain white.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            image: None,
            factor: Vec4::ONE,
            emissive: Vec3::ZERO,
            emissive_image: None,
            alpha: Alpha::Opaque,
            alpha_image: None,
            wrap: [Wrap::Repeat; 2],
        }
    }

    /// Roughly the colour that it shows at `uv`, from 0 to 1.
    pub fn colour_at(&self, uv: DVec2) -> Vec3 {
        let texel = |image: &RgbaImage| {
            let place = (uv.fract_gl() * UVec2::from(image.dimensions()).as_dvec2()).as_uvec2();
            image.get_pixel_checked(place.x, place.y).map(|texel| U8Vec4::from(texel.0).truncate().as_vec3() / 255.0)
        };
        self.image.as_deref().and_then(texel).unwrap_or(Vec3::ONE) * self.factor.truncate().map(displayed)
    }

    /// Its images and factors in one picture, as large as the largest of them.
    pub fn picture(&self) -> Picture {
        let images = [&self.image, &self.emissive_image, &self.alpha_image];
        let size =
            |side: fn(&RgbaImage) -> u32| images.iter().flat_map(|it| it.as_deref()).map(side).max().unwrap_or(1);
        let (width, height) = (size(RgbaImage::width), size(RgbaImage::height));
        let linear: [f32; 256] = std::array::from_fn(|byte| linear(byte as f32 / 255.0));
        let light = |texel: [u8; 4]| Vec3::from_array([0, 1, 2].map(|channel| linear[usize::from(texel[channel])]));
        let byte = |light: f32| linear[1..].partition_point(|&step| step <= light * 1.004) as u8;
        let emits = self.emissive.max_element() > 0.0;
        let keeps_colour = !emits && self.factor.truncate() == Vec3::ONE;

        let mut glows = Vec::new();
        let image = RgbaImage::from_fn(width, height, |x, y| {
            let [mut texel, emissive, mask] = images.map(|image| {
                image.as_ref().map_or([255; 4], |it| it[(x * it.width() / width, y * it.height() / height)].0)
            });
            let alpha = f32::from(texel[3]) * self.factor.w * f32::from(mask[1].min(mask[3])) / 255.0;
            if !keeps_colour {
                let (reflected, emitted) = (light(texel) * self.factor.truncate(), light(emissive) * self.emissive);
                texel[..3].copy_from_slice(&(reflected + emitted).to_array().map(byte));
                if emits {
                    glows.push(emitted.max_element() > LEAST_GLOW.max(reflected.max_element() / 4.0));
                }
            }
            texel[3] = match self.alpha {
                Alpha::Opaque => 255,
                Alpha::Mask(cutoff) => 255 * u8::from(alpha >= cutoff * 255.0),
                Alpha::Blend => alpha.round() as u8,
            };
            Rgba(texel)
        });
        Picture { image, glows }
    }
}

/// The light that an sRGB value stands for.
pub fn linear(displayed: f32) -> f32 {
    if displayed <= 0.04045 { displayed / 12.92 } else { libm::powf((displayed + 0.055) / 1.055, 2.4).min(1.0) }
}

/// The sRGB value of an amount of light.
pub fn displayed(linear: f32) -> f32 {
    match linear {
        1.0.. => 1.0,
        0.0031308.. => 1.055 * libm::powf(linear, 1.0 / 2.4) - 0.055,
        _ => (linear * 12.92).max(0.0),
    }
}
