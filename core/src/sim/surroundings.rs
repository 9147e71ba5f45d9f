//! Finds the solids near a place, and sweeps against them and the terrain.

use heapless::Vec;

use super::mover::{self, Movers};
use super::steps::{Region, WHOLE};
use super::sweep::{Contact, Hull, Sweep};
use super::terrain::Terrain;
use crate::Level;
use crate::format::{self, NONE, Side, Solid, SolidNode};

/// How many solids are remembered. Where there are more, each sweep searches the tree itself.
const GATHERED: usize = 32;

/// A level's solids, with its movers where they are now.
pub struct Surroundings<'s, 'a> {
    level: &'s Level<'a>,
    movers: &'s Movers,
    nodes: &'a [SolidNode],
    solids: &'a [Solid],
    sides: &'a [Side],
    pub terrain: Option<Terrain<'a>>,
    /// The region all of whose solids are in `gathered`.
    covered: Option<Region>,
    gathered: Vec<&'a Solid, GATHERED>,
}

impl<'s, 'a> Surroundings<'s, 'a> {
    pub fn new(level: &'s Level<'a>, movers: &'s Movers) -> Self {
        let file = level.file();
        Self {
            level,
            movers,
            nodes: file.section(),
            solids: file.section(),
            sides: file.section(),
            terrain: Terrain::of(file),
            covered: None,
            gathered: Vec::new(),
        }
    }

    /// Searches the tree once for all the sweeps that will stay within `region`.
    pub fn gather(&mut self, region: Region) {
        let (mut gathered, mut complete) = (Vec::new(), true);
        self.search(&region, |leaf| {
            let mut near = leaf.iter().filter(|solid| self.hull_within(solid, &region).is_some());
            complete &= near.all(|solid| gathered.push(solid).is_ok());
        });
        (self.covered, self.gathered) = (complete.then_some(region), gathered);
    }

    /// Visits the solids of the given `kinds` whose boxes touch `region`.
    pub fn each(&self, region: &Region, kinds: u8, visit: &mut dyn FnMut(&Hull<'a>)) {
        let mut offer = |solid: &'a Solid| {
            if solid.kind & kinds != 0
                && let Some(hull) = self.hull_within(solid, region)
            {
                visit(&hull);
            }
        };
        if self.covered.is_some_and(|covered| covered.holds(region)) {
            self.gathered.iter().copied().for_each(offer);
        } else {
            self.search(region, |leaf| leaf.iter().for_each(&mut offer));
        }
    }

    /// The first thing that stops `sweep`.
    pub fn sweep(&self, sweep: &Sweep) -> Option<Contact> {
        self.sweep_among(sweep, |_| true)
    }

    /// The same, among the things whose mover is `wanted`. That of the level itself is [`NONE`].
    #[inline]
    pub fn sweep_among(&self, sweep: &Sweep, wanted: impl Fn(u16) -> bool) -> Option<Contact> {
        let mut first: Option<Contact> = None;
        // Of two things met at once, a floor counts before a wall.
        let order = |contact: &Contact| (contact.share, -contact.normal[2]);
        self.each(&sweep.region(), sweep.shape.stopped_by, &mut |hull| {
            if wanted(hull.owner)
                && let Some(contact) = sweep.contact(hull)
                && first.is_none_or(|first| order(&contact) < order(&first))
            {
                first = Some(contact);
            }
        });
        let terrain = self.terrain.as_ref().filter(|_| wanted(NONE));
        terrain
            .and_then(|terrain| terrain.contact(self.level, sweep, first.map_or(WHOLE, |first| first.share)))
            .or(first)
    }

    /// The height below which there is nothing to stand on.
    pub fn bottom(&self) -> i32 {
        let solids = self.nodes.first().map(|root| Region::of(&root.bounds).min[2]);
        let start = self.level.info().start.clamped().0[2];
        solids.into_iter().chain(self.terrain.as_ref().map(Terrain::bottom)).fold(start, i32::min)
    }

    /// Visits the leaves that touch `region`.
    #[inline(always)]
    fn search(&self, region: &Region, mut visit: impl FnMut(&'a [Solid])) {
        let (region, mut index) = (region.in_sixteenths(), 0);
        while let Some(node) = self.nodes.get(index) {
            let (link, count) = node.contents();
            index += 1;
            match (Region::shifted::<0>(&node.bounds).touches(&region), count) {
                (true, 1..) => visit(format::run(self.solids, link, count)),
                (false, 0) => index = index.max(link as usize),
                _ => {}
            }
        }
    }

    /// Where `solid` is now, if its box touches `region`.
    #[inline(always)]
    fn hull_within(&self, solid: &Solid, region: &Region) -> Option<Hull<'a>> {
        let &Solid { mut centre, half, owner, shift, kind, .. } = solid;
        if owner != NONE && kind != Solid::VOLUME {
            centre = centre.plus(self.movers.offset(owner, mover::info(self.level, owner)?)?);
        }
        let half = |axis: usize| i32::from(half[axis]) << shift;
        let own = Region::around(centre, [half(0), half(1), half(2)]);
        own.touches(region).then(|| {
            let sides = format::run(self.sides, solid.first_side, solid.side_count.into());
            Hull { region: own, centre, sides, shift, owner }
        })
    }
}
