//! Painting runs of pixels, with or without their depths.

use super::ink::{self, Cursor, Ink};
use crate::hint::opaque;
use crate::record::Rules;

/// Depth is tested and written.
pub const BOTH: u8 = Rules::DEPTH_TEST | Rules::DEPTH_WRITE;

/// A band's colours, and its depths if the [`Rules`] flags in `DEPTH` use them.
pub struct Target<'t, const DEPTH: u8> {
    colour: &'t mut [u16],
    /// As long as `colour`, if it is used.
    depth: &'t mut [u16],
}

impl<'t, const DEPTH: u8> Target<'t, DEPTH> {
    #[inline(always)]
    pub fn new(colour: &'t mut [u16], depth: &'t mut [u16]) -> Option<Self> {
        Some(Self { depth: depth.get_mut(..if DEPTH == 0 { 0 } else { colour.len() })?, colour })
    }

    /// Paints the places from `start` up to `end`.
    #[inline(always)]
    pub fn paint(&mut self, ink: impl Ink, start: usize, end: usize, mut at: Cursor, step: Cursor) {
        if start >= end || end > self.colour.len() {
            return;
        }
        if DEPTH == 0 {
            ink::paint(ink, &mut self.colour[start..end], at, step);
            return;
        }
        let (pixels, depths) = (self.colour[..end].as_mut_ptr_range().end, self.depth[..end].as_mut_ptr_range().end);
        let mut index = start as i32 - end as i32;
        loop {
            index = opaque(index as u32) as i32;
            // SAFETY: `index` counts up from minus the length of `start..end`, which lies in both slices, to -1.
            // One counter for both takes two instructions off each pixel, and the optimiser will not make it so.
            #[allow(unsafe_code)]
            unsafe {
                if (DEPTH & Rules::DEPTH_TEST == 0 || at.depth() >= *depths.offset(index as isize))
                    && let Some(colour) = ink.colour(at, *pixels.offset(index as isize))
                {
                    index = opaque(index as u32) as i32;
                    *pixels.offset(index as isize) = colour;
                    if DEPTH & Rules::DEPTH_WRITE != 0 {
                        *depths.offset(index as isize) = at.depth();
                    }
                }
            }
            (at, index) = (at.after(step, 1), index + 1);
            if index == 0 {
                return;
            }
        }
    }
}

/// Paints all of `pixels`, as a function of its own so that it has every register.
#[inline(never)]
pub fn paint_all<const DEPTH: u8>(ink: &impl Ink, pixels: &mut [u16], depths: &mut [u16], cursors: &[Cursor; 2]) {
    let end = pixels.len();
    if let Some(mut target) = Target::<DEPTH>::new(pixels, depths) {
        target.paint(*ink, 0, end, cursors[0], cursors[1]);
    }
}
