//! Going through a surface's spans, one patch at a time.

use postern_core::fixed;
use postern_core::format::Texel;
use postern_core::texture::{Image, Texels};

use super::exact::{Corner, Lattice, Sampler};
use super::layout::{BATCH, Layout, Reach, STRIP};
use super::patch::{Blend, Frame, Packing, Patch};
use crate::hint::{keep_rolled, settle};
use crate::record::{Head, Span, Surface, SurfaceParts, count_above};
use crate::screen::Rect;
use crate::stage::Stage;

/// Room for the upper and lower corners of a row of patches.
pub struct CornerRows([Corner; 2 * (BATCH + 1)]);

impl CornerRows {
    #[inline(always)]
    pub fn new() -> Self {
        Self([Corner::default(); _])
    }
}

/// One surface of a list that starts at `first_row`.
#[derive(Clone, Copy)]
pub struct Spans<'p> {
    pub stage: &'p Stage<'p>,
    pub head: &'p Head,
    pub parts: SurfaceParts<'p>,
    pub first_row: i32,
}

/// A patch of a surface, and what it takes to go on to the next.
#[repr(C)]
pub struct Cutter<'p> {
    pub patch: Patch<'p>,
    /// The spans on its rows.
    pub spans: &'p [Span],
    pub sampler: Sampler<'p>,
    /// The corners of its row of patches.
    pub lattice: Lattice,
    pub layout: Layout,
    packing: Packing,
    image: Image<'p>,
    surface: &'p Surface,
    head: &'p Head,
    /// The patch's place, and the leading zeros of the nearness that its mip was chosen by.
    frame: Frame,
    zeros: u8,
    has_varying_light: bool,
}

impl<'p> Spans<'p> {
    /// Calls `fill` with each patch that shows in the rows of `area`, and whether its spans cover all of its width.
    #[inline(always)]
    pub fn each_patch(&self, area: Rect, rows: &mut CornerRows, mut fill: impl FnMut(&Cutter<'p>, bool)) -> Option<()> {
        let (file, surface, first_row) = (self.stage.files.get(self.head.file())?, self.parts.surface, self.first_row);
        let image = file.images.get(surface.texture)?;
        let sampler = Sampler::new(self.stage, file.samples, image.texture(), &self.parts);
        let cutter = &mut Cutter {
            patch: Patch {
                place: Blend::default(),
                start: 0,
                end: 0,
                light: Blend { first: sampler.even_light() << 7, ..Blend::default() },
                left: 0,
                texels: Texels::plain(&Texel(0)),
                table: file.table,
                first_row,
                is_even: true,
                fog: [0; 2],
            },
            frame: Frame { left: 0, top: 0, width: 0, height_bits: 0 },
            zeros: u8::MAX,
            spans: &[],
            has_varying_light: sampler.has_varying_light(),
            sampler,
            lattice: Lattice { left: 0, right: 0, width: 0, count: 0, top: -1, height: 0 },
            layout: Layout::NONE,
            packing: Packing::of(image.texture(), surface),
            image,
            surface,
            head: self.head,
        };
        let (mut rest, end) = (self.parts.spans_from(area.top - first_row), area.bottom - first_row);
        // Whether the lower corners come first.
        let mut is_swapped = false;
        while let Some(row) = rest.first().map(|span| span.row()).filter(|&row| row < end) {
            settle(cutter);
            let top = cutter.begin_rows(first_row + row);
            (cutter.spans, rest) =
                rest.split_at(count_above(rest, end.min(cutter.frame.top + (1 << cutter.layout.height_bits))));
            let mut next = cutter.layout.left;
            while next < cutter.layout.right {
                let Reach { mut touched, mut whole } = cutter.find_corners(&mut next, top, &mut is_swapped, rows);
                let count = cutter.lattice.count;
                let (upper, lower) = match (cutter.lattice.height, is_swapped) {
                    (1, _) => (0, 0),
                    (_, true) => (count, 0),
                    _ => (0, count),
                };
                cutter.frame.left = cutter.lattice.left;
                let (upper, lower) = (rows.0.get(upper..)?, rows.0.get(lower..)?);
                for corners in upper.array_windows().zip(lower.array_windows()) {
                    if touched & 1 != 0 {
                        cutter.cut(corners.0, corners.1);
                        fill(cutter, whole & 1 != 0);
                    }
                    (touched, whole) = (touched >> 1, whole >> 1);
                    if touched == 0 {
                        break;
                    }
                    cutter.frame.left += cutter.lattice.width;
                    keep_rolled();
                }
            }
        }
        Some(())
    }
}

impl Cutter<'_> {
    /// Goes to the patches that hold row `y` of the picture, and gives their top row.
    #[inline(always)]
    fn begin_rows(&mut self, y: i32) -> i32 {
        if self.layout.top != y & -STRIP {
            self.layout.set(self.head, self.surface, y & -STRIP, self.image.texture());
        }
        let top = y & (-1 << self.layout.height_bits);
        (self.frame.top, self.frame.height_bits) = (top - self.patch.first_row, self.layout.height_bits);
        top
    }

    /// Finds the corners of up to a [`BATCH`] of patches from column `next` on, and moves that past them. Those along
    /// the top are kept from the row before if they can be. The result starts with the first patch that is touched.
    #[inline(always)]
    fn find_corners(&mut self, next: &mut i32, top: i32, is_swapped: &mut bool, rows: &mut CornerRows) -> Reach {
        let (Layout { right, width_bits, height_bits, .. }, mut left) = (self.layout, *next);
        let (width, height) = (1 << width_bits, 1 << height_bits);
        let mut count = ((right - left + width - 1) >> width_bits).min(BATCH as i32);
        *next += count << width_bits;
        let mut reach = Reach { touched: 1, whole: 0 };
        if count > 1 {
            reach = Reach::of(self.spans, left, width_bits, count);
            // The outer patches also take any pixel that lies beyond them.
            reach.whole &= !(u32::from(left == self.layout.left && left != self.head.left.into())
                | u32::from(right != self.head.right.into()) << (count - 1));
            let skip = reach.touched.trailing_zeros() & 31;
            reach = Reach { touched: reach.touched >> skip, whole: reach.whole >> skip };
            (left, count) = (left + (skip << width_bits) as i32, 32 - reach.touched.leading_zeros() as i32);
        }
        let (last, count) = (self.lattice, count as usize + 1);
        self.lattice = Lattice { left, right, width, count, top, height };
        let is_known = last.top + last.height == top
            && (last.left, last.right, last.width, last.count) == (left, right, width, count)
            && last.height.min(height) > 1;
        *is_swapped = is_known && !*is_swapped;
        let lower_row;
        let (lattice, corners) = match (is_known, *is_swapped) {
            // The bottom of a single row is never reached.
            (false, _) => (&self.lattice, 0..if height > 1 { 2 * count } else { count }),
            (true, is_swapped) => {
                lower_row = Lattice { top: top + height, ..self.lattice };
                (&lower_row, if is_swapped { 0..count } else { count..2 * count })
            }
        };
        self.sampler.find(lattice, rows.0.get_mut(corners).unwrap_or_default());
        reach
    }

    /// Makes the patch the one with these upper and lower corners.
    #[inline(never)]
    fn cut(&mut self, upper: &[Corner; 2], lower: &[Corner; 2]) {
        let (left, right) = (self.frame.left, self.frame.left + self.lattice.width);
        self.patch.start = if left == self.layout.left { self.head.left.into() } else { left };
        (self.patch.end, self.frame.width) = if right < self.layout.right {
            (right, right - left)
        } else {
            (self.head.right.into(), self.layout.right - left)
        };
        let zeros = fixed::normalise(upper[0].nearness as u32).1 as u8;
        if self.zeros != zeros {
            self.zeros = zeros;
            self.patch.texels = self.image.mip(i32::from(self.zeros) + i32::from(self.surface.mip_bias));
        }
        if self.has_varying_light {
            self.patch.set_light([upper, lower], self.frame);
        }
        if self.surface.flags & Surface::FOGGED != 0 {
            self.patch.set_fog([upper, lower], self.frame);
        }
        settle(self);
        self.patch.place = self.packing.blend([upper, lower], self.frame);
    }

    /// The column of the patch's left corners.
    #[inline(always)]
    pub fn left(&self) -> i32 {
        self.frame.left
    }

    /// The least and the most fog on the patch's rows.
    #[inline(always)]
    pub fn fog_range(&self) -> [u32; 2] {
        let (top, bottom) = (self.patch.fog(self.frame.top), self.patch.fog(self.frame.top + self.lattice.height - 1));
        [top.min(bottom), top.max(bottom)]
    }

    /// The red, green and blue light across the patch of a tinted surface.
    #[inline(never)]
    pub fn tints(&self) -> [Blend; 3] {
        let (lattice, mut corners) =
            (Lattice { left: self.frame.left, count: 2, ..self.lattice }, [Corner::default(); 4]);
        core::array::from_fn(|channel| {
            self.sampler.find_tint(channel, &lattice, &mut corners);
            let [a, b, c, d] = corners.map(|corner| corner.light.into());
            Blend::new(if lattice.height > 1 { [a, b, c, d] } else { [a, b, a, b] }, self.frame)
        })
    }
}
