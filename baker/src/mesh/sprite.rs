//! Reads a picture as a model: one cut-out rectangle that turns to the camera.

use std::path::Path;
use std::rc::Rc;

use glam::{DVec2, DVec3};
use image::RgbaImage;
use postern_core::format::{MAX_TEXTURE_BITS, ModelInfo};

use super::document::{Document, Triangle, Vertex};
use super::files;
use super::look::{Alpha, Surface, Wrap};
use crate::Result;
use crate::options::Context;

const TEXELS_PER_METRE: f64 = 32.0;
/// A name that ends so makes a sprite that lies flat on the screen.
const FACING_ENDING: &str = ".facing";

pub fn read(path: &Path, context: &Context) -> Result<Document> {
    let picture = files::decode(&context.read(path)?, path)?;
    let mut document = Document { facing: ModelInfo::UPRIGHT, is_figure: true, ..Document::new(path) };
    let size = DVec2::new(picture.width().into(), picture.height().into());
    let mut origin = DVec2::new(size.x / 2.0, size.y);
    if document.name.to_ascii_lowercase().ends_with(FACING_ENDING) {
        document.name.truncate(document.name.len() - FACING_ENDING.len());
        (document.facing, origin) = (ModelInfo::FACING, size / 2.0);
    }

    // Padding to the size of a texture keeps each texel as it was drawn.
    let side = |side: u32| if side < 1 << MAX_TEXTURE_BITS { side.next_power_of_two() } else { side };
    let mut image = RgbaImage::new(side(picture.width()), side(picture.height()));
    image::imageops::replace(&mut image, &picture, 0, 0);
    let padded = DVec2::new(image.width().into(), image.height().into());

    let [a, b, c, d] = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]].map(|corner| {
        let texel = DVec2::from(corner) * size;
        let position = DVec3::new(texel.x - origin.x, 0.0, origin.y - texel.y) / TEXELS_PER_METRE;
        Vertex { uv: texel / padded, ..Vertex::new(position, 0) }
    });
    document.triangles = vec![Triangle::new([a, b, c], 0, 0), Triangle::new([a, c, d], 0, 0)];
    document.surfaces.push(Surface {
        image: Some(Rc::new(image)),
        alpha: Alpha::Blend,
        wrap: [Wrap::Clamp; 2],
        ..Surface::named(&document.name)
    });
    Ok(document)
}
