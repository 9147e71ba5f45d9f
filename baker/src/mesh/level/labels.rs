//! Decides which cell each leaf belongs to.
//!
//! A *region* is a set of leaves that walls and portals close off from the rest. In a tidy level each room is one
//! region. Rooms that are open to each other, or to the outside, share their region out by whose walls are nearest.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::partition::BEYOND;
use super::planes::PlaneId;
use super::survey::Survey;
use crate::polygon::Aabb;

/// Two cells that are open to each other across more planes than this are cheaper as one.
const MOST_OPENINGS: usize = 12;

pub struct Labels {
    /// Each leaf's cell; `None` in a wall, and outside a sealed level. The rooms are the first cells.
    pub cells: Vec<Option<usize>>,
    pub count: usize,
}

struct Region {
    leaves: Vec<usize>,
    /// The rooms that have more wall here than in any other region.
    rooms: Vec<usize>,
}

/// `start` is the leaf that the player starts in, if the file says.
pub fn label(survey: &Survey, rooms: &[Aabb], start: Option<usize>) -> Labels {
    let open = survey.neighbours(|link| link.is_open);
    let (mut regions, region_of) = find_regions(&open);
    let mut homes = vec![(0.0, None); rooms.len()];
    for (index, region) in regions.iter().enumerate() {
        for (room, area) in claims(survey, &region.leaves) {
            if area > homes[room].0 {
                homes[room] = (area, Some(index));
            }
        }
    }
    for (room, home) in homes.iter().enumerate() {
        home.1.into_iter().for_each(|region| regions[region].rooms.push(room));
    }

    let is_space = |region: &&Region| {
        let walls = |side: usize| region.leaves.iter().map(|&leaf| survey.leaves[leaf].walls[side]).sum::<f64>();
        !region.rooms.is_empty() || (region.leaves[0] != BEYOND && walls(0) > 2.0 * walls(1))
    };
    let seeds = regions.iter().filter(is_space).map(|region| region.leaves[0]).chain(start);
    let mut reached = vec![None; survey.leaves.len()];
    seeds.for_each(|leaf| reached[leaf] = Some(0));
    let everywhere: Vec<_> = (0..reached.len()).collect();
    spread(&mut reached, &everywhere, &survey.neighbours(|link| !link.gaps.is_empty()), |_, _| true);

    let mut labels = Labels { cells: vec![None; survey.leaves.len()], count: rooms.len() };
    for region in regions.iter().filter(|region| reached[region.leaves[0]].is_some()) {
        labels.share_out(region, survey, rooms, &open);
    }
    labels.cells[BEYOND] = None;
    labels.join_tangled(survey);
    // Slivers of leaves can lie several deep.
    (0..4).for_each(|_| labels.absorb_pockets(survey, &regions, &region_of));
    labels
}

impl Labels {
    fn share_out(&mut self, region: &Region, survey: &Survey, rooms: &[Aabb], open: &[Vec<usize>]) {
        let strongest =
            |claims: BTreeMap<usize, f64>| claims.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
        let is_outside = region.leaves[0] == BEYOND;
        let mut rest = None;
        if is_outside || region.rooms.len() > 1 {
            region.leaves.iter().for_each(|&leaf| self.cells[leaf] = strongest(claims(survey, &[leaf])));
            let is_within =
                |leaf: usize, room: usize| rooms[room].touches(&Aabb::around([survey.leaves[leaf].bounds.centre()]));
            spread(&mut self.cells, &region.leaves, open, |leaf, room| !is_outside || is_within(leaf, room));
        } else {
            rest = region.rooms.first().copied().or_else(|| strongest(claims(survey, &region.leaves)));
        }
        for &leaf in &region.leaves {
            self.cells[leaf].get_or_insert_with(|| {
                *rest.get_or_insert_with(|| {
                    self.count += 1;
                    self.count - 1
                })
            });
        }
    }

    fn join_tangled(&mut self, survey: &Survey) {
        let mut openings: BTreeMap<[usize; 2], BTreeSet<PlaneId>> = BTreeMap::new();
        for link in survey.links.iter().filter(|link| link.is_open) {
            if let [Some(a), Some(b)] = link.leaves.map(|leaf| self.cells[leaf]) {
                openings.entry([a.min(b), a.max(b)]).or_default().insert(link.plane);
            }
        }
        let mut names: Vec<_> = (0..self.count).collect();
        for (pair, _) in openings.iter().filter(|(_, planes)| planes.len() > MOST_OPENINGS) {
            let [a, b] = pair.map(|cell| names[cell]);
            names.iter_mut().filter(|name| **name == a.max(b)).for_each(|name| *name = a.min(b));
        }
        self.cells.iter_mut().flatten().for_each(|cell| *cell = names[*cell]);
    }

    /// Gives a cell the insides of its pillars and furniture, which nothing else can be seen from.
    fn absorb_pockets(&mut self, survey: &Survey, regions: &[Region], region_of: &[usize]) {
        // For each region: the one cell that it looks into, and whether it looks anywhere else.
        let mut outlooks = vec![(None, false); regions.len()];
        for link in &survey.links {
            for side in 0..2 {
                let (from, to) = (link.leaves[side], link.leaves[1 - side]);
                let (only, elsewhere) = &mut outlooks[region_of[from]];
                if link.views[side] > 0.0 && region_of[from] != region_of[to] {
                    *elsewhere |=
                        self.cells[to].map_or(link.has_wide_view(side), |cell| *only.get_or_insert(cell) != cell);
                }
            }
        }
        for (region, (only, elsewhere)) in regions.iter().zip(outlooks) {
            if region.leaves[0] != BEYOND && self.cells[region.leaves[0]].is_none() && !elsewhere {
                region.leaves.iter().for_each(|&leaf| self.cells[leaf] = only);
            }
        }
    }
}

/// The regions, each starting with its lowest leaf, and the region of each leaf.
fn find_regions(open: &[Vec<usize>]) -> (Vec<Region>, Vec<usize>) {
    let (mut regions, mut region_of) = (Vec::new(), vec![None; open.len()]);
    for first in 0..open.len() {
        if region_of[first].is_none() {
            region_of[first] = Some(regions.len());
            let leaves = [vec![first], spread(&mut region_of, &[first], open, |_, _| true)].concat();
            regions.push(Region { leaves, rooms: Vec::new() });
        }
    }
    (regions, region_of.into_iter().flatten().collect())
}

/// Passes the labels of the leaves in `from` on to unlabelled neighbours that `may_take` them. Returns those leaves.
fn spread(
    labels: &mut [Option<usize>],
    from: &[usize],
    neighbours: &[Vec<usize>],
    may_take: impl Fn(usize, usize) -> bool,
) -> Vec<usize> {
    let mut queue: VecDeque<_> = from.iter().filter_map(|&leaf| Some((leaf, labels[leaf]?))).collect();
    let mut taken = Vec::new();
    while let Some((leaf, label)) = queue.pop_front() {
        for &next in &neighbours[leaf] {
            if labels[next].is_none() && may_take(next, label) {
                labels[next] = Some(label);
                queue.push_back((next, label));
                taken.push(next);
            }
        }
    }
    taken
}

fn claims(survey: &Survey, leaves: &[usize]) -> BTreeMap<usize, f64> {
    let mut total = BTreeMap::new();
    for (&room, area) in leaves.iter().flat_map(|&leaf| &survey.leaves[leaf].claims) {
        *total.entry(room).or_default() += area;
    }
    total
}
