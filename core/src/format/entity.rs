//! A level's entities and moving brushwork, and the file's text.

use bytemuck::{Pod, Zeroable};

super::sections!(34: TextByte);

/// A byte of the text section: UTF-8 strings, each ended by a zero and known by its offset.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct TextByte(pub u8);
