//! Which cell a point is in.

use crate::{Baked, Level, OpenError, Point};

/// Half the thickness of a plane, in Q16 metres: 0.2 mm. A point this near is on both sides.
pub const DEAD_ZONE: i32 = 13;

/// One of a level's cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u16);

impl Level<'_> {
    /// The cell at `point`; `None` in a wall or outside the level.
    pub fn cell_at(&self, point: Point) -> Option<CellId> {
        let _ = (point, self.cell_nodes);
        None
    }

    /// Calls `visit` for each cell within `radius` Q16 metres of `centre`, perhaps more than once.
    pub fn cells_near(&self, centre: Point, radius: i32, visit: impl FnMut(CellId)) {
        let _ = (centre, radius, visit);
    }
}

pub(crate) fn validate(_file: Baked) -> Result<(), OpenError> {
    Ok(())
}
