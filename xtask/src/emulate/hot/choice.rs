//! Replays traces through the flash cache, to find which code is best kept out of it.
//!
//! What a function misses depends on what else is in flash, so the choice is made a little at a time.

use std::collections::BTreeSet;

use postern_flash::Chip;

use crate::emulate::machine::FlashCache;

/// About the cycles of a miss, with the wait for the other core's.
const MISS_CYCLES: f64 = 70.0;
/// The cycles of a veneer, which a call from RAM to flash goes through.
const VENEER_CYCLES: f64 = 10.0;
/// In how many steps RAM is filled.
const STEPS: usize = 32;
/// How often the worst of a choice is given up for something else.
const REVISIONS: usize = 2;

/// Functions that go to RAM together.
pub struct Candidate {
    pub pattern: String,
    pub bytes: usize,
    /// In a frame.
    pub calls: f64,
}

pub struct Trace {
    /// Each address that was read, with the candidate that it lies in.
    pub reads: Vec<(u32, Option<u16>)>,
    /// What each miss counts for in the mean frame.
    pub weight: f64,
}

pub struct Evidence {
    pub chip: Chip,
    pub candidates: Vec<Candidate>,
    pub traces: Vec<Trace>,
}

impl Evidence {
    /// The candidates that save the most in `room` bytes.
    pub fn choose(&self, room: usize) -> BTreeSet<usize> {
        let mut chosen = BTreeSet::new();
        for _ in 0..REVISIONS {
            self.fill(&mut chosen, room);
            let worth_in_flash = |&index: &usize| self.worths(&(&chosen - &[index].into()))[index];
            let mut ranked: Vec<_> = chosen.iter().map(|index| (worth_in_flash(index), *index)).collect();
            ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (_, index) in ranked {
                if self.bytes(&chosen) > room - room / 5 {
                    chosen.remove(&index);
                }
            }
        }
        self.fill(&mut chosen, room);
        chosen
    }

    fn bytes(&self, chosen: &BTreeSet<usize>) -> usize {
        chosen.iter().map(|&index| self.candidates[index].bytes).sum()
    }

    fn fill(&self, chosen: &mut BTreeSet<usize>, room: usize) {
        loop {
            let (worths, before) = (self.worths(chosen), self.bytes(chosen));
            let mut ranked: Vec<_> = (0..worths.len()).filter(|index| worths[*index] > 0.0).collect();
            ranked.sort_by(|&a, &b| worths[b].total_cmp(&worths[a]));
            let mut used = before;
            for index in ranked {
                let bytes = self.candidates[index].bytes;
                if used <= before + room / STEPS && used + bytes <= room && chosen.insert(index) {
                    used += bytes;
                }
            }
            if used == before {
                return;
            }
        }
    }

    /// The cycles that each byte of each candidate loses in flash, while the `chosen` are in RAM.
    fn worths(&self, chosen: &BTreeSet<usize>) -> Vec<f64> {
        let is_in_ram: Vec<_> = (0..self.candidates.len()).map(|index| chosen.contains(&index)).collect();
        let mut cycles: Vec<_> = self.candidates.iter().map(|candidate| candidate.calls * VENEER_CYCLES).collect();
        for trace in &self.traces {
            let mut cache = FlashCache::new(self.chip);
            for &(address, owner) in &trace.reads {
                let (owner, before) = (owner.map(usize::from), cache.misses);
                if owner.is_none_or(|owner| !is_in_ram[owner]) {
                    cache.read(address, 0, 0);
                }
                if let Some(owner) = owner.filter(|_| cache.misses > before) {
                    cycles[owner] += trace.weight * MISS_CYCLES;
                }
            }
        }
        cycles.iter().zip(&self.candidates).map(|(cycles, candidate)| cycles / candidate.bytes as f64).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_data_pushes_out_of_the_cache_goes_before_a_loop_that_stays_in_it() {
        let candidate = |name: &str| Candidate { pattern: name.into(), bytes: 64, calls: 0.0 };
        let run = |start: u32, owner| (0..8).map(move |line| (start + 8 * line, Some(owner)));
        let data = (0..4096).flat_map(|line| run(0, 0).chain([(0x10_0000 + 8 * line, None)]));
        let reads = data.chain(run(64, 1)).collect::<Vec<_>>().repeat(4);
        let (candidates, traces) = (vec![candidate("loop"), candidate("rare")], vec![Trace { reads, weight: 1.0 }]);
        assert_eq!(Evidence { chip: Chip::Rp2040, candidates, traces }.choose(100), [1].into());
    }
}
