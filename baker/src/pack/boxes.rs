//! Finds the boxes that touch a box.

use crate::polygon::Aabb;

/// A balanced tree, stored as a list whose middle entry is the root.
pub struct BoxTree(Vec<Entry>);

struct Entry {
    index: usize,
    own: Aabb,
    subtree: Aabb,
}

impl BoxTree {
    pub fn new(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let entry = |(index, own)| Entry { index, own, subtree: own };
        let mut entries: Vec<_> = boxes.into_iter().enumerate().map(entry).collect();
        arrange(&mut entries);
        Self(entries)
    }

    /// The places, in the list that it was made from, of the boxes that touch `region`.
    pub fn touching(&self, region: &Aabb) -> Vec<usize> {
        let mut found = Vec::new();
        search(&self.0, region, &mut found);
        found
    }
}

fn arrange(entries: &mut [Entry]) -> Aabb {
    if entries.is_empty() {
        return Aabb::EMPTY;
    }
    let axis = Aabb::around(entries.iter().map(|entry| entry.own.centre())).size().max_position();
    let by_centre = |a: &Entry, b: &Entry| a.own.centre()[axis].total_cmp(&b.own.centre()[axis]);
    let (before, middle, after) = entries.select_nth_unstable_by(entries.len() / 2, by_centre);
    middle.subtree = middle.own.union(&arrange(before)).union(&arrange(after));
    middle.subtree
}

fn search(entries: &[Entry], region: &Aabb, found: &mut Vec<usize>) {
    let middle = entries.len() / 2;
    if let Some(entry) = entries.get(middle).filter(|entry| entry.subtree.touches(region)) {
        if entry.own.touches(region) {
            found.push(entry.index);
        }
        search(&entries[..middle], region, found);
        search(&entries[middle + 1..], region, found);
    }
}
