//! A glTF or GLB file, parsed, with the buffers and images that it names.
//!
//! The `gltf` crate's checked views panic on some malformed files, so only its JSON types are used, and every index
//! is checked where it is followed.

use std::borrow::Cow;
use std::path::Path;

use base64::Engine;
use gltf::json::validation::Checked;
use gltf::json::{self, Index, root::Get};
use image::RgbaImage;
use serde_json::Value;

use crate::mesh::files;
use crate::options::Context;
use crate::{Error, Result};

/// The extensions that a file may require.
const SUPPORTED: [&str; 7] = [
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];
/// The most that all of a file's buffers may hold.
const MAX_BUFFER_BYTES: usize = 1 << 30;

pub struct File<'a> {
    pub path: &'a Path,
    pub context: &'a Context<'a>,
    pub root: json::Root,
    buffers: Vec<Vec<u8>>,
}

impl<'a> File<'a> {
    pub fn open(path: &'a Path, context: &'a Context<'a>) -> Result<Self> {
        let bytes = context.read(path)?;
        let (text, mut binary) = match bytes.starts_with(b"glTF") {
            true => split_binary(&bytes).map_err(|cause| Error::in_file(path, cause))?,
            false => (Cow::from(&bytes), None),
        };
        let mut file = Self { path, context, root: parse(&text, path)?, buffers: Vec::new() };
        let mut total = 0;
        for (index, buffer) in file.root.buffers.iter().enumerate() {
            let bytes = match &buffer.uri {
                Some(uri) => file.fetch(uri)?,
                None => binary.take().unwrap_or_default().into_owned(),
            };
            let (found, stated) = (bytes.len(), buffer.byte_length.0);
            if (found as u64) < stated {
                return Err(file.error(format!("buffer {index} is cut off: {found} of {stated} bytes")));
            }
            total += found;
            if total > MAX_BUFFER_BYTES {
                return Err(file.error(format!("the buffers are over the limit of {} MiB", MAX_BUFFER_BYTES >> 20)));
            }
            file.buffers.push(bytes);
        }
        Ok(file)
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::in_file(self.path, cause)
    }

    pub fn warn(&self, cause: impl ToString) {
        self.context.warn(self.error(cause));
    }

    /// Follows an index. `kind` names what it points at.
    pub fn get<T>(&self, index: Index<T>, kind: &str) -> Result<&T>
    where
        json::Root: Get<T>,
    {
        self.root.get(index).ok_or_else(|| self.error(format!("{kind} {index} is used, but does not exist")))
    }

    /// The value of a field that has only certain values. `field` names it.
    pub fn valid<T: Copy>(&self, value: Checked<T>, field: impl std::fmt::Display) -> Result<T> {
        match value {
            Checked::Valid(value) => Ok(value),
            Checked::Invalid => Err(self.error(format!("{field} is not one that glTF defines"))),
        }
    }

    /// The bytes of a buffer view, and its stride if it has one.
    pub fn view(&self, index: Index<json::buffer::View>) -> Result<(&[u8], Option<usize>)> {
        let view = self.get(index, "buffer view")?;
        let (offset, length) = (view.byte_offset.map_or(0, |it| it.0) as usize, view.byte_length.0 as usize);
        let bytes = self.buffers.get(view.buffer.value()).and_then(|buffer| buffer.get(offset..)?.get(..length));
        let bytes = bytes.ok_or_else(|| self.error(format!("buffer view {index} lies outside its buffer")))?;
        Ok((bytes, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride > 0)))
    }

    pub fn image(&self, index: Index<json::Image>) -> Result<RgbaImage> {
        let image = self.get(index, "image")?;
        let inside = |bytes: &[u8]| {
            files::decode(bytes, self.path).map_err(|error| self.error(format!("image {index}: {}", error.cause)))
        };
        match (&image.uri, image.buffer_view) {
            (Some(uri), _) if uri.starts_with("data:") => inside(&self.fetch(uri)?),
            (Some(uri), _) => files::texture(&self.locate(uri), self.context),
            (None, Some(view)) => inside(self.view(view)?.0),
            (None, None) => Err(self.error(format!("image {index} has neither a URI nor a buffer view"))),
        }
    }

    fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        let Some(data) = uri.strip_prefix("data:") else { return self.context.read(&self.locate(uri)) };
        let (_, encoded) = data.split_once(";base64,").ok_or_else(|| self.error("a data URI is not in base64"))?;
        let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        decoded.map_err(|cause| self.error(format!("a data URI is damaged: {cause}")))
    }

    fn locate(&self, uri: &str) -> std::path::PathBuf {
        files::beside(self.path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
    }
}

type Chunks<'a> = (Cow<'a, [u8]>, Option<Cow<'a, [u8]>>);

fn split_binary(bytes: &[u8]) -> std::result::Result<Chunks<'_>, String> {
    const HEADER_BYTES: u32 = 12;
    let stated = bytes.get(8..).and_then(<[u8]>::first_chunk).map_or(HEADER_BYTES, |&word| u32::from_le_bytes(word));
    if stated < HEADER_BYTES || stated as usize > bytes.len() {
        return Err(format!("the file has {} bytes, but its header says {stated}", bytes.len()));
    }
    let glb = gltf::Glb::from_slice(&bytes[..stated as usize]).map_err(|cause| format!("not a sound GLB: {cause}"))?;
    Ok((glb.json, glb.bin))
}

fn parse(bytes: &[u8], path: &Path) -> Result<json::Root> {
    let refuse = |cause: serde_json::Error| Error {
        line: Some(cause.line()).filter(|&line| line > 0),
        ..Error::in_file(path, format!("not a sound glTF file: {cause}"))
    };
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    let mut value: Value = serde_json::from_str(text).map_err(refuse)?;
    if let Some(version) = value["asset"]["version"].as_str().filter(|version| !version.starts_with('2')) {
        return Err(Error::in_file(path, format!("this is glTF {version}, but only glTF 2 can be read")));
    }
    let required = value["extensionsRequired"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let unsupported: Vec<_> = required.filter(|name| !SUPPORTED.contains(name)).collect();
    if !unsupported.is_empty() {
        let names = unsupported.join(" and ");
        return Err(Error::in_file(path, format!("the file requires {names}, which Postern does not support")));
    }
    // The crate insists on a list that glTF leaves out of an empty scene. Parsing the text keeps errors' lines.
    let scenes = value.get_mut("scenes").and_then(Value::as_array_mut).into_iter().flatten();
    let empty = scenes.filter_map(Value::as_object_mut).filter(|scene| !scene.contains_key("nodes"));
    match empty.map(|scene| scene.insert("nodes".into(), Value::Array(Vec::new()))).count() {
        0 => serde_json::from_str(text).map_err(refuse),
        _ => serde_json::from_value(value).map_err(refuse),
    }
}
