//! Reads glTF materials.

use std::rc::Rc;

use glam::{DAffine2, Vec2, Vec3, Vec4};
use gltf::json::material::AlphaMode;
use gltf::json::texture::{Info, WrappingMode};
use gltf::json::{self, Index};
use image::RgbaImage;
use rustc_hash::FxHashMap;

use super::file::File;
use crate::Result;
use crate::mesh::look::{Alpha, Surface, Wrap};

/// The most pixels that all of a file's images may hold.
const MAX_PIXELS: usize = 256 << 20;

/// How a material is put on a primitive.
#[derive(Clone, Copy)]
pub struct Coat {
    pub surface: usize,
    /// Which of the primitive's sets of texture coordinates it uses, and what it does to them.
    pub uv_set: u32,
    pub uv_transform: DAffine2,
    pub two_sided: bool,
    pub lit: bool,
}

/// The materials and images that have been needed so far.
#[derive(Default)]
pub struct Materials {
    pub surfaces: Vec<Surface>,
    coats: FxHashMap<Option<usize>, Coat>,
    images: FxHashMap<usize, Rc<RgbaImage>>,
    pixels: usize,
}

impl Materials {
    pub fn coat(&mut self, file: &File, index: Option<Index<json::Material>>) -> Result<Coat> {
        let key = index.map(|index| index.value());
        if let Some(&coat) = self.coats.get(&key) {
            return Ok(coat);
        }
        let default = json::Material::default();
        let coat = self.read(file, index.map_or(Ok(&default), |index| file.get(index, "material"))?)?;
        self.coats.insert(key, coat);
        Ok(coat)
    }

    fn read(&mut self, file: &File, material: &json::Material) -> Result<Coat> {
        let name = material.name.as_deref().unwrap_or("unnamed");
        let extensions = material.extensions.clone().unwrap_or_default();
        let metallic = &material.pbr_metallic_roughness;
        let (factor, base) = match &extensions.pbr_specular_glossiness {
            Some(glossy) => (glossy.diffuse_factor.0, glossy.diffuse_texture.as_ref()),
            None => (metallic.base_color_factor.0, metallic.base_color_texture.as_ref()),
        };
        let emissive = Vec3::from(material.emissive_factor.0);
        let emissive_texture = material.emissive_texture.as_ref().filter(|_| emissive != Vec3::ZERO);
        let mut surface = Surface {
            image: self.image(file, base)?,
            factor: Vec4::from(factor),
            emissive: emissive * extensions.emissive_strength.as_ref().map_or(1.0, |it| it.emissive_strength.0),
            emissive_image: self.image(file, emissive_texture)?,
            alpha: match file.valid(material.alpha_mode, format_args!("the alpha mode of \"{name}\""))? {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Mask(material.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0)),
                AlphaMode::Blend => Alpha::Blend,
            },
            ..Surface::named(name)
        };
        if extensions.transmission.as_ref().is_some_and(|glass| glass.transmission_factor.0 >= 0.5) {
            (surface.alpha, surface.factor.w) = (Alpha::Blend, surface.factor.w.min(0.5));
        }
        let mut coat = Coat {
            surface: self.surfaces.len(),
            uv_set: 0,
            uv_transform: DAffine2::IDENTITY,
            two_sided: material.double_sided,
            lit: extensions.unlit.is_none(),
        };
        if let Some(info) = base.or(emissive_texture) {
            surface.wrap = wraps(file, info)?;
            (coat.uv_set, coat.uv_transform) = coordinates(info);
        }
        self.surfaces.push(surface);
        Ok(coat)
    }

    fn image(&mut self, file: &File, info: Option<&Info>) -> Result<Option<Rc<RgbaImage>>> {
        let Some(info) = info else { return Ok(None) };
        let source = file.get(info.index, "texture")?.source;
        if !self.images.contains_key(&source.value()) {
            let image = file.image(source)?;
            self.pixels += image.pixels().len();
            if self.pixels > MAX_PIXELS {
                return Err(file.error(format!("the images are over the limit of {} megapixels", MAX_PIXELS >> 20)));
            }
            self.images.insert(source.value(), Rc::new(image));
        }
        Ok(self.images.get(&source.value()).cloned())
    }
}

fn wraps(file: &File, info: &Info) -> Result<[Wrap; 2]> {
    let Some(index) = file.get(info.index, "texture")?.sampler else { return Ok([Wrap::Repeat; 2]) };
    let sampler = file.get(index, "sampler")?;
    let wrap = |mode| {
        Ok(match file.valid(mode, format_args!("a wrap mode of sampler {index}"))? {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        })
    };
    Ok([wrap(sampler.wrap_s)?, wrap(sampler.wrap_t)?])
}

fn coordinates(info: &Info) -> (u32, DAffine2) {
    let Some(transform) = info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref()) else {
        return (info.tex_coord, DAffine2::IDENTITY);
    };
    let [scale, offset] = [transform.scale.0, transform.offset.0].map(|pair| Vec2::from(pair).as_dvec2());
    // The turn is anticlockwise in a picture whose rows count downwards.
    let affine = DAffine2::from_scale_angle_translation(scale, -f64::from(transform.rotation.0), offset);
    (transform.tex_coord.unwrap_or(info.tex_coord), affine)
}
