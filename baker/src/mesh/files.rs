//! The other files that a mesh file names.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::{ImageFormat, ImageReader, Rgba, RgbaImage};

use crate::options::Context;
use crate::{Error, Result};

/// The longest side of an image that is read.
const MAX_IMAGE_SIDE: u32 = 8192;

/// Where the file is that `from` calls `name`. A path from another computer is looked for beside `from`.
pub fn beside(from: &Path, name: &str) -> PathBuf {
    let (folder, name) = (from.parent().unwrap_or(from), name.replace('\\', "/"));
    let (stated, nearby) = (folder.join(&name), folder.join(name.rsplit('/').next().unwrap_or_default()));
    if !stated.exists() && nearby.is_file() { nearby } else { stated }
}

/// Decodes an image that was read from `path`, or from within it.
pub fn decode(bytes: &[u8], path: &Path) -> Result<RgbaImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes));
    // TGA is the one format that has no signature.
    reader.set_format(image::guess_format(bytes).or(ImageFormat::from_path(path)).unwrap_or(ImageFormat::Png));
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) = (Some(MAX_IMAGE_SIDE), Some(MAX_IMAGE_SIDE));
    reader.limits(limits);
    match reader.decode() {
        Ok(image) if image.width() > 0 && image.height() > 0 => Ok(image.into_rgba8()),
        Ok(_) => Err(Error::in_file(path, "an image is empty")),
        Err(image::ImageError::Limits(_)) => {
            Err(Error::in_file(path, format!("an image is over the limit of {MAX_IMAGE_SIDE} pixels a side")))
        }
        Err(cause) => Err(Error::in_file(path, format!("an image cannot be read: {cause}"))),
    }
}

/// Reads a file that a bake can do without. It counts as an input even if it is missing.
pub fn read_if_there(path: &Path, context: &Context) -> Result<Option<Vec<u8>>> {
    context.read(path).map(Some).or_else(|error| if path.is_file() { Err(error) } else { Ok(None) })
}

/// The image at `path`; if there is none, a chequerboard and a warning.
pub fn texture(path: &Path, context: &Context) -> Result<RgbaImage> {
    if let Some(bytes) = read_if_there(path, context)? {
        return decode(&bytes, path);
    }
    context.warn(Error::in_file(path, "this texture is missing, so it is drawn as a chequerboard"));
    Ok(chequerboard())
}

/// What stands in for a missing texture.
pub fn chequerboard() -> RgbaImage {
    RgbaImage::from_fn(64, 64, |x, y| Rgba(if (x ^ y) & 16 == 0 { [200, 80, 200, 255] } else { [72, 72, 80, 255] }))
}
