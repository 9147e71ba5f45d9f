//! A baked file, checked once and then read in place.

use crate::format::{self, Header, LevelInfo, LightTable, Record, SECTIONS, TextByte};
use crate::{Level, cell, level, model, sim, texture};

/// Why a baked file cannot be opened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// It does not begin as a baked file does.
    #[error("not a baked Postern file")]
    NotBaked,
    /// Its bytes do not start on a multiple of 4.
    #[error("the file is not aligned to 4 bytes in memory; include it with include_baked!")]
    Misaligned,
    /// A later Postern wrote it.
    #[error("format version {0} is newer than version {newest}, which this Postern reads", newest = format::VERSION)]
    NewerVersion(u32),
    /// It ends early.
    #[error("the file is cut off: {found} of {expected} bytes")]
    CutOff {
        /// The length that its header states.
        expected: u32,
        /// The length that it has.
        found: u32,
    },
    /// Its bytes have changed since it was baked.
    #[error("the file is damaged: its checksum does not match")]
    Checksum,
    /// A record makes no sense.
    #[error("the file is damaged: bad {record} {index}")]
    Damaged {
        /// The kind of record.
        record: &'static str,
        /// Which one.
        index: u32,
    },
}

/// Fails on the first of `records` that is not `sound`, which is given each with its index.
pub(crate) fn check<T>(
    record: &'static str,
    records: &[T],
    mut sound: impl FnMut(usize, &T) -> bool,
) -> Result<(), OpenError> {
    match records.iter().enumerate().position(|(index, item)| !sound(index, item)) {
        Some(index) => Err(OpenError::Damaged { record, index: index as u32 }),
        None => Ok(()),
    }
}

/// A baked file: a level, models, or both, with their textures. It only borrows the bytes, so it is cheap to copy.
#[derive(Clone, Copy)]
pub struct Baked<'a> {
    bytes: &'a [u8],
    header: &'a Header,
    table: &'a LightTable,
    /// Where each section is, if some have been copied.
    places: Option<&'a [&'a [u8]; SECTIONS]>,
}

impl<'a> Baked<'a> {
    /// Checks `bytes`, so that nothing done with them later can fail. They must be aligned to 4 bytes, as
    /// [`include_baked!`](crate::include_baked) leaves them. Bytes past the file's own end are ignored.
    pub fn open(bytes: &'a [u8]) -> Result<Self, OpenError> {
        let header = read_header(bytes)?;
        let bytes = &bytes[..header.length as usize];
        if format::checksum(bytes) != header.checksum {
            return Err(OpenError::Checksum);
        }
        check("section", &header.sections, |_, extent| {
            extent.offset % 4 == 0 && extent.offset.checked_add(extent.length).is_some_and(|end| end <= header.length)
        })?;
        let tables = records(section(bytes, header, LightTable::SECTION));
        let table = tables.first().ok_or(OpenError::Damaged { record: "light table", index: 0 })?;
        let file = Self { bytes, header, table, places: None };
        texture::validate(file)?;
        level::validate(file)?;
        cell::validate(file)?;
        model::validate(file)?;
        sim::validate(file)?;
        Ok(file)
    }

    /// Draws from a copy of the 16 KiB light table in `ram`. Every pixel reads the table, so on a chip that runs
    /// from flash this leaves the cache to the textures.
    pub fn with_table_in(self, ram: &'a mut LightTable) -> Self {
        ram.0.copy_from_slice(&self.table.0);
        Self { table: ram, ..self }
    }

    /// Reads as many sections as fit from copies in `ram`, and notes in `places` where each is. The smallest go first,
    /// since a frame reads the most of them for their size. The light table is left to [`Self::with_table_in`].
    pub fn with_sections_in(self, places: &'a mut [&'a [u8]; SECTIONS], mut ram: &'a mut [u32]) -> Self {
        *places = core::array::from_fn(|index| section(self.bytes, self.header, index));
        let mut is_done: [_; SECTIONS] = core::array::from_fn(|index| index == LightTable::SECTION);
        while let Some(index) = (0..SECTIONS).filter(|&index| !is_done[index]).min_by_key(|&index| places[index].len())
            && let Some((words, rest)) = core::mem::take(&mut ram).split_at_mut_checked(places[index].len().div_ceil(4))
        {
            let copy = &mut bytemuck::cast_slice_mut(words)[..places[index].len()];
            copy.copy_from_slice(places[index]);
            (places[index], is_done[index], ram) = (copy, true, rest);
        }
        Self { places: Some(places), ..self }
    }

    /// The level, unless the file holds only models.
    pub fn level(self) -> Option<Level<'a>> {
        self.section::<LevelInfo>().first().map(|info| Level::new(self, info))
    }

    /// The file's bytes.
    pub fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// The table that turns texels into pixels.
    pub fn light_table(self) -> &'a LightTable {
        self.table
    }

    /// All records of one type.
    #[inline]
    pub fn section<T: Record>(self) -> &'a [T] {
        records(self.places.map_or_else(|| section(self.bytes, self.header, T::SECTION), |places| places[T::SECTION]))
    }

    /// The string at `offset` in the text section; empty if there is none.
    pub fn text(self, offset: u32) -> &'a str {
        let all: &[u8] = bytemuck::cast_slice(self.section::<TextByte>());
        let rest = all.get(offset as usize..).unwrap_or_default();
        core::ffi::CStr::from_bytes_until_nul(rest).ok().and_then(|text| text.to_str().ok()).unwrap_or_default()
    }
}

fn read_header(bytes: &[u8]) -> Result<&Header, OpenError> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().copied();
    if word(0) != Some(format::MAGIC) {
        return Err(OpenError::NotBaked);
    }
    if let Some(version) = word(4).map(u32::from_le_bytes).filter(|&version| version > format::VERSION) {
        return Err(OpenError::NewerVersion(version));
    }
    let expected = word(8).map_or(0, u32::from_le_bytes).max(size_of::<Header>() as u32);
    if bytes.len() < expected as usize {
        return Err(OpenError::CutOff { expected, found: bytes.len() as u32 });
    }
    let header: &Header = bytemuck::try_from_bytes(&bytes[..size_of::<Header>()]).map_err(|_| OpenError::Misaligned)?;
    check("header", &[header], |_, header| header.version > 0 && header.length == expected)?;
    Ok(header)
}

#[inline]
fn section<'a>(bytes: &'a [u8], header: &Header, index: usize) -> &'a [u8] {
    let extent = header.sections[index];
    format::run(bytes, extent.offset, extent.length)
}

#[inline]
fn records<T: Record>(section: &[u8]) -> &[T] {
    bytemuck::try_cast_slice(section).unwrap_or_default()
}

/// Includes a baked file in the program, aligned for [`Baked::open`]. Takes a path as `include_bytes!` does.
#[macro_export]
macro_rules! include_baked {
    ($path:expr) => {{
        #[repr(C, align(8))]
        struct Aligned<Bytes: ?Sized>(Bytes);
        static FILE: &Aligned<[u8]> = &Aligned(*include_bytes!($path));
        &FILE.0
    }};
}
