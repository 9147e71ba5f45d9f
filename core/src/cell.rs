//! Which cell a point is in.
//!
//! Every plane of the cell tree has a dead zone. A point within it goes down both sides, so it is in any cell that
//! it touches, and something that moves keeps its cell until it has definitely crossed into another.

use core::ops::ControlFlow;

use heapless::Vec;

use crate::baked::check;
use crate::format::{CellNode, MAX_TREE_DEPTH, Plane};
use crate::{Baked, Level, OpenError, Point};

/// Half the thickness of a plane, in Q16 metres: 0.2 mm. A point this near is on both sides.
pub const DEAD_ZONE: i32 = 13;

/// One of a level's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u16);

impl<'a> Level<'a> {
    /// The cell at `point`; `None` in a wall or outside the level.
    pub fn cell_at(&self, point: Point) -> Option<CellId> {
        self.cell_after(None, point, point)
    }

    /// The cell of something that was in `cell` at `from`, and has gone straight to `to`. If it ends in the dead zone
    /// of a portal, it is in the cell that it came through.
    pub fn cell_after(&self, cell: Option<CellId>, from: Point, to: Point) -> Option<CellId> {
        let (mut came_through, mut slid_along) = (None, false);
        let mut touches_own = false;
        let side_of_origin = |plane: &Plane| {
            let distance = plane.distance(from.clamped());
            slid_along |= (-DEAD_ZONE..=DEAD_ZONE).contains(&distance);
            distance < 0
        };
        self.descend(to, DEAD_ZONE, side_of_origin, |touched| {
            came_through.get_or_insert(touched);
            touches_own = Some(touched) == cell;
            if touches_own || cell.is_none() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        if slid_along && touches_own { cell } else { came_through }
    }

    /// Calls `visit` for each cell within `radius` Q16 metres of `centre`, perhaps more than once.
    pub fn cells_near(&self, centre: Point, radius: i32, mut visit: impl FnMut(CellId)) {
        self.any_cell_near(centre, radius, |cell| {
            visit(cell);
            false
        });
    }

    /// Whether any of those cells passes `test`.
    pub fn any_cell_near(&self, centre: Point, radius: i32, mut test: impl FnMut(CellId) -> bool) -> bool {
        let mut passes = false;
        let visit = |cell| {
            passes = test(cell);
            if passes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.descend(centre, radius.max(DEAD_ZONE), |_| false, visit);
        passes
    }

    /// The name that the author gave a cell.
    pub fn cell_name(&self, cell: CellId) -> Option<&'a str> {
        Some(self.file().text(self.cells.get(usize::from(cell.0))?.name)).filter(|name| !name.is_empty())
    }

    /// The layer that a cell belongs to: [`OUTDOORS`](crate::format::OUTDOORS), or an interior.
    pub fn layer_of(&self, cell: CellId) -> Option<u8> {
        self.cells.get(usize::from(cell.0)).map(|cell| cell.layer)
    }

    /// The plane and children of the node that `link` leads to, unless it leads to a leaf.
    #[inline(always)]
    fn fork(&self, link: i32) -> Option<(&'a Plane, [i32; 2])> {
        let node = self.cell_nodes.get(link as u32 as usize)?;
        Some((self.planes.get(node.plane as usize)?, node.children))
    }

    /// No walk of a tree follows more links than this. It ends the walk of a damaged one whose branches rejoin.
    fn link_count(&self) -> usize {
        2 * self.cell_nodes.len() + 1
    }

    /// Visits the cells within `radius` of `centre`. Where a plane is that near, `back_first` orders its sides.
    #[inline]
    fn descend(
        &self,
        centre: Point,
        radius: i32,
        mut back_first: impl FnMut(&Plane) -> bool,
        mut visit: impl FnMut(CellId) -> ControlFlow<()>,
    ) {
        let (centre, mut link) = (centre.clamped(), self.info().cell_root);
        let mut pending = Vec::<i32, MAX_TREE_DEPTH>::new();
        for _ in 0..self.link_count() {
            if let Some((plane, children)) = self.fork(link) {
                let distance = plane.distance(centre);
                if (-radius..=radius).contains(&distance) {
                    let first = usize::from(back_first(plane));
                    // Only a damaged tree is deep enough to fill the list.
                    pending.push(children[1 - first]).ok();
                    link = children[first];
                } else {
                    link = children[usize::from(distance < 0)];
                }
            } else if leaf(link).is_some_and(|cell| visit(cell).is_break()) {
                return;
            } else if let Some(next) = pending.pop() {
                link = next;
            } else {
                return;
            }
        }
    }
}

/// The cell that a link leads to, if it leads to one.
fn leaf(link: i32) -> Option<CellId> {
    u16::try_from(!link).ok().map(CellId)
}

pub(crate) fn validate(file: Baked) -> Result<(), OpenError> {
    let Some(level) = file.level() else { return Ok(()) };
    let is_sound = |link: i32, least_node: usize| match usize::try_from(link) {
        Ok(node) => (least_node..level.cell_nodes.len()).contains(&node),
        Err(_) => link == CellNode::NO_CELL || leaf(link).is_some_and(|cell| level.layer_of(cell).is_some()),
    };
    check("cell tree root", &[level.info().cell_root], |_, &root| is_sound(root, 0))?;
    check("cell node", level.cell_nodes, |index, node| {
        (node.plane as usize) < level.planes.len() && node.children.iter().all(|&child| is_sound(child, index + 1))
    })
}
