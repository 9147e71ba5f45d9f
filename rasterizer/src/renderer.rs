//! The storage for drawing, and the loop over lists and bands.

use bytemuck::{Pod, Zeroable};

use crate::plan::Plan;
use crate::{Band, Frame, FrameList, Settings, Stats};

/// Draws whole pictures, one band at a time.
///
/// It holds a frame list of `WORDS` words, a band of `PIXELS` pixels, which must be at least a row, and `DEPTH`
/// pixels of depth. With no depth it always draws as a painter.
pub struct Renderer<const WORDS: usize = { FrameList::WORDS }, const PIXELS: usize = 2560, const DEPTH: usize = PIXELS>
{
    list: [u32; WORDS],
    band: Aligned<Planes<PIXELS, DEPTH>>,
    plan: Plan,
}

/// A band's colour and depth. They are idle while a list is built, and then serve as one run of scratch words.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Planes<const PIXELS: usize, const DEPTH: usize>([u16; PIXELS], [u16; DEPTH]);

#[repr(align(4))]
struct Aligned<T>(T);

impl Renderer {
    /// A renderer with the default capacities.
    pub const fn new() -> Self {
        Self::with_capacities()
    }
}

impl Default for Renderer {
    fn default() -> Self {
        Self::new()
    }
}

impl<const WORDS: usize, const PIXELS: usize, const DEPTH: usize> Renderer<WORDS, PIXELS, DEPTH> {
    /// A renderer with the capacities of its type.
    pub const fn with_capacities() -> Self {
        const { assert!(DEPTH == 0 || DEPTH == PIXELS, "a band has depth for every pixel or for none") };
        Self { list: [0; WORDS], band: Aligned(Planes([0; PIXELS], [0; DEPTH])), plan: Plan::new() }
    }

    /// Draws what `draw` describes, and hands each finished band to `show`, from the top down.
    pub fn render<'a>(
        &mut self,
        settings: &Settings,
        draw: impl Fn(&mut Frame<'_, 'a>),
        mut show: impl FnMut(&mut Band),
    ) -> Stats {
        let settings = Settings { painter: settings.painter || DEPTH == 0, ..*settings };
        let (mut stats, mut top) = (Stats::default(), 0);
        let planes: &mut [u16] = bytemuck::cast_slice_mut(bytemuck::bytes_of_mut(&mut self.band.0));
        while top < settings.height {
            let scratch = bytemuck::cast_slice_mut(&mut planes[..(PIXELS + DEPTH) & !1]);
            let rows = self.plan.rows(top, settings.height);
            let list = FrameList::build_with_scratch(&mut self.list, scratch, &settings, rows, &draw);
            list.report_to(&mut self.plan);
            stats.add(&list.stats());
            if draw_bands(&list, &settings, planes, PIXELS, &mut show).is_none() {
                stats.dropped += stats.polygons.max(1);
                break;
            }
            top = list.rows().end;
        }
        stats
    }
}

/// Draws all of `list` in bands of up to `pixels`, in `planes`, which hold that many colours and then any depths.
/// Fails if that is less than a row.
#[inline(always)]
fn draw_bands(
    list: &FrameList,
    settings: &Settings,
    planes: &mut [u16],
    pixels: usize,
    show: &mut impl FnMut(&mut Band),
) -> Option<()> {
    let (mut rest, width) = (list.rows(), usize::from(settings.width));
    let band_rows = u16::try_from(pixels.checked_div(width)?.min(rest.len())).ok().filter(|&rows| rows > 0)?;
    while !rest.is_empty() {
        // Where nothing tests depth, its room holds a second band. Patches are then worked out half as often.
        let pair = rest.start..rest.end.min(rest.start.saturating_add(2 * band_rows));
        let is_pair = planes.len() > pixels && rest.start / band_rows % 2 == 0 && !list.needs_depth(pair.clone());
        let (colour, depth) = planes.split_at_mut(if is_pair { planes.len() } else { pixels });
        let rows = if is_pair { pair } else { rest.start..rest.end.min(rest.start.saturating_add(band_rows)) };
        list.draw(&mut Band::new(settings, rows.clone(), colour).with_depth(depth));
        for (top, colour) in
            rows.clone().step_by(band_rows.into()).zip(colour.chunks_mut(usize::from(band_rows) * width))
        {
            show(&mut Band::new(settings, top..rows.end, colour));
        }
        rest.start = rows.end;
    }
    Some(())
}
