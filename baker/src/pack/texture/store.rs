//! Writes textures last, when it is known how much room the rest of the file leaves them.

use postern_core::format::{MIP_LEVELS, Texel, Texture};
use rustc_hash::FxHashMap;

use crate::Error;
use crate::options::Context;
use crate::writer::Writer;

/// What is left of a Pico's 2 MiB of flash beside a game's code.
const BUDGET: usize = 1792 << 10;
/// The mips that may be left out, the least missed first, each with the one that then stands in for it.
const SPARE_MIPS: [(usize, usize); 2] = [(1, 0), (2, 3)];

/// A texture or an animation in palette indices.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Indexed {
    pub bits: [u8; 2],
    pub flags: u8,
    /// The texels of each mip of each frame.
    pub frames: Vec<[Vec<u8>; MIP_LEVELS]>,
}

/// The textures in the order of their records, each with the area that shows it.
#[derive(Default)]
pub struct Store(pub Vec<(Indexed, f64)>);

/// For each mip, the one that is stored for it.
type Levels = [usize; MIP_LEVELS];

impl Store {
    pub fn write(&self, writer: &mut Writer, context: &Context) {
        let whole = vec![std::array::from_fn(|level| level); self.0.len()];
        let room = BUDGET.saturating_sub(writer.file_length());
        let (mut records, mut texels) = self.lay_out(&whole);
        let excess = (size_of_val(records.as_slice()) + texels.len() + 16).saturating_sub(room);
        if let Some(levels) = self.thinned(whole.clone(), excess).filter(|_| excess > 0) {
            let count = levels.iter().zip(whole).filter(|&(&thin, whole)| thin != whole).count();
            let cause = format!(
                "to save {} KiB and fit in {} KiB, {count} of {} textures have fewer mips; all keep their full resolution",
                excess.div_ceil(1024),
                BUDGET >> 10,
                levels.len()
            );
            context.warn(Error::in_file(context.source, cause));
            (records, texels) = self.lay_out(&levels);
        }
        writer.extend(&records);
        writer.extend::<Texel>(bytemuck::cast_slice(&texels));
    }

    /// Leaves out the mips that are seen least for their size, if that can save `excess` bytes.
    fn thinned(&self, mut levels: Vec<Levels>, mut excess: usize) -> Option<Vec<Levels>> {
        let mut users = FxHashMap::<_, usize>::default();
        let mips = self.0.iter().flat_map(|(texture, _)| texture.frames.iter().flatten());
        mips.for_each(|mip| *users.entry(mip).or_default() += 1);
        let worth =
            |index: usize| self.0[index].1 / (self.0[index].0.frames.len() * self.0[index].0.frames[0][0].len()) as f64;
        let mut order: Vec<_> = (0..self.0.len()).collect();
        order.sort_by(|&a, &b| worth(a).total_cmp(&worth(b)));
        for (level, stand_in) in SPARE_MIPS {
            for &index in &order {
                if excess == 0 {
                    return Some(levels);
                }
                levels[index][level] = stand_in;
                for mip in self.0[index].0.frames.iter().map(|frame| &frame[level]) {
                    if *users.entry(mip).and_modify(|users| *users -= 1).or_default() == 0 {
                        excess = excess.saturating_sub(mip.len());
                    }
                }
            }
        }
        (excess == 0).then_some(levels)
    }

    fn lay_out(&self, levels: &[Levels]) -> (Vec<Texture>, Vec<u8>) {
        let (mut records, mut texels, mut firsts) = (Vec::new(), Vec::new(), FxHashMap::default());
        for ((texture, _), levels) in self.0.iter().zip(levels) {
            for (frame, remaining) in texture.frames.iter().zip((1..=texture.frames.len() as u8).rev()) {
                let mut record = Texture::new(0, texture.bits[0], texture.bits[1], remaining, texture.flags);
                record.mips = levels.map(|level| record.mips[level]);
                for (mip, &level) in record.mips.iter_mut().zip(levels) {
                    mip.first = *firsts.entry(&frame[level]).or_insert_with(|| {
                        texels.extend(&frame[level]);
                        (texels.len() - frame[level].len()) as u32
                    });
                }
                records.push(record);
            }
        }
        (records, texels)
    }
}
