//! Painting runs of pixels, with or without a depth test.

use super::ink::{self, Cursor, Ink};
use crate::hint::opaque;

/// A band's colours and, if `DEPTH`, its depths.
pub struct Target<'t, const DEPTH: bool> {
    colour: &'t mut [u16],
    /// As long as `colour`, if `DEPTH`.
    depth: &'t mut [u16],
}

impl<'t, const DEPTH: bool> Target<'t, DEPTH> {
    #[inline(always)]
    pub fn new(colour: &'t mut [u16], depth: &'t mut [u16]) -> Option<Self> {
        let depth = depth.get_mut(..if DEPTH { colour.len() } else { 0 })?;
        Some(Self { colour, depth })
    }

    /// Paints the places from `start` up to `end`, where nothing nearer is there already.
    #[inline(always)]
    pub fn paint(&mut self, ink: impl Ink, start: usize, end: usize, mut at: Cursor, step: Cursor) {
        if start >= end || end > self.colour.len() {
            return;
        }
        if !DEPTH {
            ink::paint(ink, &mut self.colour[start..end], at, step);
            return;
        }
        let (pixels, depths) = (self.colour[..end].as_mut_ptr_range().end, self.depth[..end].as_mut_ptr_range().end);
        let mut index = start.wrapping_sub(end) as isize;
        loop {
            index = opaque(index as u32) as i32 as isize;
            // SAFETY: `index` counts up from minus the length of `start..end`, which lies in both slices, to -1.
            // One counter for both takes two instructions off each pixel, and the optimiser will not make it so.
            #[allow(unsafe_code)]
            let (pixel, depth) = unsafe { (&mut *pixels.offset(index), &mut *depths.offset(index)) };
            if at.depth() >= *depth
                && let Some(colour) = ink.colour(at)
            {
                (*pixel, *depth) = (colour, at.depth());
            }
            (at, index) = (at.after(step, 1), index + 1);
            if index == 0 {
                return;
            }
        }
    }
}

/// Paints all of `pixels` where nothing nearer is in `depths`, as a function of its own so that it has every register.
#[inline(never)]
pub fn paint_tested(ink: &impl Ink, pixels: &mut [u16], depths: &mut [u16], at: Cursor, step: Cursor) {
    let end = pixels.len();
    if let Some(mut target) = Target::<true>::new(pixels, depths) {
        target.paint(*ink, 0, end, at, step);
    }
}
