//! Collects records into sections, and sections into a file.

use bytemuck::Zeroable;
use glam::DVec3;
use postern_core::Point;
use postern_core::format::{self, Bounds, Extent, Header, Record, SECTIONS, TextByte};
use rustc_hash::FxHashMap;

use crate::polygon::Aabb;

pub struct Writer {
    sections: [Vec<u8>; SECTIONS],
    texts: FxHashMap<String, u32>,
}

impl Writer {
    pub fn new() -> Self {
        Self { sections: std::array::from_fn(|_| Vec::new()), texts: FxHashMap::default() }
    }

    /// How many records of this type there are so far.
    pub fn count<T: Record>(&self) -> u32 {
        (self.sections[T::SECTION].len() / size_of::<T>()) as u32
    }

    /// Appends `records` to their section, and returns the index of the first.
    pub fn extend<T: Record>(&mut self, records: &[T]) -> u32 {
        let first = self.count::<T>();
        self.sections[T::SECTION].extend_from_slice(bytemuck::cast_slice(records));
        first
    }

    pub fn push<T: Record>(&mut self, record: T) -> u32 {
        self.extend(&[record])
    }

    /// The offset of `text` in the text section.
    pub fn text(&mut self, text: &str) -> u32 {
        if let Some(&offset) = self.texts.get(text) {
            return offset;
        }
        let bytes: Vec<_> = text.bytes().filter(|&byte| byte != 0).chain([0]).map(TextByte).collect();
        let offset = self.extend(&bytes);
        self.texts.insert(text.to_owned(), offset);
        offset
    }

    /// How long the file would be if it were finished now.
    pub fn file_length(&self) -> usize {
        size_of::<Header>() + self.sections.iter().map(|section| section.len().next_multiple_of(8)).sum::<usize>()
    }

    pub fn finish(self) -> Vec<u8> {
        let mut header = Header { magic: format::MAGIC, version: format::VERSION, ..Header::zeroed() };
        let mut file = vec![0; size_of::<Header>()];
        for (extent, section) in header.sections.iter_mut().zip(&self.sections) {
            *extent = Extent { offset: file.len() as u32, length: section.len() as u32 };
            file.extend_from_slice(section);
            file.resize(file.len().next_multiple_of(8), 0);
        }
        header.length = file.len() as u32;
        file[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        header.checksum = format::checksum(&file);
        file[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        file
    }
}

pub fn point(metres: DVec3) -> Point {
    Point((metres * f64::from(Point::METRE)).round().as_ivec3().to_array())
}

/// A unit vector in Q14.
pub fn direction(unit: DVec3) -> [i16; 3] {
    (unit * 16384.0).round().as_i16vec3().to_array()
}

pub fn bounds(metres: &Aabb) -> Bounds {
    Bounds {
        min: (metres.min * 16.0).floor().as_i16vec3().to_array(),
        max: (metres.max * 16.0).ceil().as_i16vec3().to_array(),
    }
}
