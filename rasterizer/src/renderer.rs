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
            let list = FrameList::build_with(&mut self.list, scratch, &settings, rows, &draw);
            self.plan.note(list.rows(), settings.height, list.load());
            let (colour, depth) = planes.split_at_mut(PIXELS);
            stats.add(&list.stats());
            while top < list.rows().end {
                let mut band = Band::new(&settings, top..list.rows().end, colour).with_depth(depth);
                if band.rows().is_empty() {
                    stats.dropped += stats.polygons.max(1);
                    return stats;
                }
                list.draw(&mut band);
                top = band.rows().end;
                show(&mut band);
            }
        }
        stats
    }
}
