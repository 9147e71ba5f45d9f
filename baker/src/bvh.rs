//! A tree of boxes, which finds the things near a place without looking at the rest.

use crate::polygon::Aabb;

/// A node's box, and where its subtree ends. Nodes are stored depth first, so a leaf ends right after itself.
struct Node {
    bounds: Aabb,
    end: usize,
    item: Option<usize>,
}

pub struct Bvh(Vec<Node>);

impl Bvh {
    pub fn new(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut items: Vec<_> = boxes.into_iter().enumerate().collect();
        let mut tree = Self(Vec::with_capacity(2 * items.len()));
        if !items.is_empty() {
            tree.add(&mut items);
        }
        tree
    }

    fn add(&mut self, items: &mut [(usize, Aabb)]) {
        let index = self.0.len();
        let bounds = items.iter().fold(Aabb::EMPTY, |all, (_, bounds)| all.union(bounds));
        self.0.push(Node { bounds, end: 0, item: (items.len() == 1).then_some(items[0].0) });
        if items.len() > 1 {
            let axis = Aabb::around(items.iter().map(|(_, bounds)| bounds.centre())).size().max_position();
            let middle = items.len() / 2;
            items.select_nth_unstable_by(middle, |a, b| a.1.centre()[axis].total_cmp(&b.1.centre()[axis]));
            let (low, high) = items.split_at_mut(middle);
            self.add(low);
            self.add(high);
        }
        self.0[index].end = self.0.len();
    }

    /// The boxes that touch `bounds`, in the order in which they were given.
    pub fn touching(&self, bounds: &Aabb) -> Vec<usize> {
        let (mut found, mut index) = (Vec::new(), 0);
        while let Some(node) = self.0.get(index) {
            if node.bounds.touches(bounds) {
                found.extend(node.item);
                index += 1;
            } else {
                index = node.end;
            }
        }
        found.sort_unstable();
        found
    }
}
