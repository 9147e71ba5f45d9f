//! Reads the arrays of numbers in a glTF file.

use gltf::json::accessor::{ComponentType, sparse::Sparse};
use gltf::json::{self, Index};

use super::file::File;
use crate::{Error, Result};

/// An accessor whose every element is known to lie within its buffer.
pub struct Accessor<'a> {
    file: &'a File<'a>,
    index: Index<json::Accessor>,
    pub count: usize,
    /// The numbers in an element.
    width: usize,
    component: ComponentType,
    normalized: bool,
    /// Its bytes and stride; without them it is all zeros.
    dense: Option<(&'a [u8], usize)>,
    /// Elements that replace those, in rising order.
    sparse: Vec<(usize, &'a [u8])>,
}

impl<'a> Accessor<'a> {
    pub fn new(file: &'a File<'a>, index: Index<json::Accessor>) -> Result<Self> {
        let json = file.get(index, "accessor")?;
        let mut accessor = Self {
            file,
            index,
            count: json.count.0 as usize,
            width: file.valid(json.type_, format_args!("the type of accessor {index}"))?.multiplicity(),
            component: file.valid(json.component_type, format_args!("the component type of accessor {index}"))?.0,
            normalized: json.normalized,
            dense: None,
            sparse: Vec::new(),
        };
        if let Some(view) = json.buffer_view {
            let offset = json.byte_offset.map_or(0, |offset| offset.0);
            accessor.dense = Some(accessor.array(view, offset, accessor.count, accessor.element_bytes())?);
        }
        if let Some(sparse) = &json.sparse {
            accessor.sparse = accessor.replacements(sparse)?;
        }
        Ok(accessor)
    }

    /// The element at `at`. Where it has fewer numbers than `defaults`, those fill it up.
    pub fn get<const N: usize>(&self, at: usize, mut defaults: [f64; N]) -> Result<[f64; N]> {
        if at >= self.count {
            return Err(self.error(format!("element {at} is used, but it has only {}", self.count)));
        }
        let replaced = self.sparse.binary_search_by_key(&at, |it| it.0).ok().map(|found| self.sparse[found].1);
        let bytes = replaced.or(self.dense.map(|(bytes, stride)| &bytes[at * stride..]));
        for (place, value) in defaults.iter_mut().enumerate().take(self.width) {
            let read = |bytes: &[u8]| number(&bytes[place * self.component.size()..], self.component, self.normalized);
            *value = bytes.map_or(0.0, read);
            if !value.is_finite() {
                return Err(self.error(format!("element {at} is not a finite number")));
            }
        }
        Ok(defaults)
    }

    fn error(&self, cause: impl std::fmt::Display) -> Error {
        self.file.error(format!("accessor {}: {cause}", self.index))
    }

    fn element_bytes(&self) -> usize {
        self.width * self.component.size()
    }

    /// The bytes and stride of `count` elements of `size` bytes.
    fn array(
        &self,
        view: Index<json::buffer::View>,
        offset: u64,
        count: usize,
        size: usize,
    ) -> Result<(&'a [u8], usize)> {
        let (bytes, stride) = self.file.view(view)?;
        let stride = stride.unwrap_or(size);
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
        let bytes = bytes.get(offset as usize..).and_then(|rest| rest.get(..length));
        Ok((bytes.ok_or_else(|| self.error(format!("it runs past the end of buffer view {view}")))?, stride))
    }

    fn replacements(&self, Sparse { count, indices, values, .. }: &Sparse) -> Result<Vec<(usize, &'a [u8])>> {
        let kind =
            self.file.valid(indices.component_type, format_args!("the index type of accessor {}", self.index))?.0;
        let count = count.0 as usize;
        let (places, step) = self.array(indices.buffer_view, indices.byte_offset.0, count, kind.size())?;
        let (values, stride) = self.array(values.buffer_view, values.byte_offset.0, count, self.element_bytes())?;
        Ok((0..count).map(|at| (number(&places[at * step..], kind, false) as usize, &values[at * stride..])).collect())
    }
}

/// The number that `bytes` start with.
fn number(bytes: &[u8], component: ComponentType, normalized: bool) -> f64 {
    let mut word = [0; 4];
    word[..component.size()].copy_from_slice(&bytes[..component.size()]);
    let bits = u32::from_le_bytes(word);
    let (value, full) = match component {
        ComponentType::I8 => (f64::from(bits as i8), 127.0),
        ComponentType::U8 => (f64::from(bits), 255.0),
        ComponentType::I16 => (f64::from(bits as i16), 32767.0),
        ComponentType::U16 => (f64::from(bits), 65535.0),
        ComponentType::U32 => return f64::from(bits),
        ComponentType::F32 => return f32::from_bits(bits).into(),
    };
    if normalized { (value / full).max(-1.0) } else { value }
}
