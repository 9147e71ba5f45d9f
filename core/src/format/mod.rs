//! The records of a baked file. The baker writes these types, and the runtime reads them in place.
//!
//! A file is a [`Header`] and then sections, each an array of one record type. `Qn` means scaled by 2ⁿ.

mod collision;
mod entity;
mod mesh;
mod skeleton;
mod texture;
mod world;

use bytemuck::{Pod, Zeroable};
pub use {collision::*, entity::*, mesh::*, skeleton::*, texture::*, world::*};

/// The first four bytes of a baked file.
pub const MAGIC: [u8; 4] = *b"PSTN";
/// The format that this release writes, and the newest that it reads.
pub const VERSION: u32 = 1;
/// How many sections a header lists. Unused ones are empty.
pub const SECTIONS: usize = 40;
/// No tree in a file is deeper than this, so that walking one takes bounded stack.
pub const MAX_TREE_DEPTH: usize = 96;
/// The index that stands for "none" in a 16-bit field.
pub const NONE: u16 = u16::MAX;

/// The start of a baked file.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Header {
    /// [`MAGIC`].
    pub magic: [u8; 4],
    /// The format version.
    pub version: u32,
    /// The whole file's length in bytes.
    pub length: u32,
    /// The [`checksum`] of the file.
    pub checksum: u32,
    /// Where each section lies, by [`Record::SECTION`].
    pub sections: [Extent; SECTIONS],
}

/// Where a section lies in the file.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Extent {
    /// Its first byte: a multiple of 4.
    pub offset: u32,
    /// Its length in bytes.
    pub length: u32,
}

/// The Adler-32 of all of `file` that follows the checksum field.
pub fn checksum(file: &[u8]) -> u32 {
    adler2::adler32_slice(file.get(core::mem::offset_of!(Header, sections)..).unwrap_or_default())
}

/// A type whose array makes up one section. Its alignment is at most 4.
pub trait Record: Pod {
    /// The section's place in [`Header::sections`].
    const SECTION: usize;
}

/// Gives record types their sections: 0-3 textures, 4-15 world, 16-19 meshes, 20-27 skeletons, 28-33 collision,
/// 34-39 entities.
macro_rules! sections {
    ($($number:literal: $record:ty),* $(,)?) => {
        $(impl $crate::format::Record for $record {
            const SECTION: usize = $number;
        })*
    };
}
use sections;

/// `count` records of `all` from `first` on; none if they are not all there.
#[inline(always)]
pub fn run<T>(all: &[T], first: u32, count: u32) -> &[T] {
    all.get(first as usize..).and_then(|rest| rest.get(..count as usize)).unwrap_or_else(|| {
        // A branch that is never taken costs less than choosing between two slices.
        core::hint::black_box(());
        &[]
    })
}
