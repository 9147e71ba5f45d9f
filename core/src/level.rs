//! A level's records, found once so that walking and drawing need not look them up again.

use crate::baked::check;
use crate::format::{
    self, Cell, CellNode, CellPortal, Corner, DrawNode, Face, LevelInfo, MAX_CORNERS, Mapping, NO_NODE, Outline, Plane,
    Portal, Texture, Vertex,
};
use crate::{Baked, OpenError, Point};

/// The level in a baked file.
#[derive(Clone, Copy)]
pub struct Level<'a> {
    file: Baked<'a>,
    info: &'a LevelInfo,
    pub(crate) planes: &'a [Plane],
    pub(crate) vertices: &'a [Vertex],
    pub(crate) corners: &'a [Corner],
    pub(crate) cell_nodes: &'a [CellNode],
    pub(crate) cells: &'a [Cell],
    pub(crate) cell_portals: &'a [CellPortal],
    pub(crate) portals: &'a [Portal],
}

impl<'a> Level<'a> {
    pub(crate) fn new(file: Baked<'a>, info: &'a LevelInfo) -> Self {
        Self {
            file,
            info,
            planes: file.section(),
            vertices: file.section(),
            corners: file.section(),
            cell_nodes: file.section(),
            cells: file.section(),
            cell_portals: file.section(),
            portals: file.section(),
        }
    }

    /// The file that it is in.
    pub fn file(&self) -> Baked<'a> {
        self.file
    }

    /// Its start, sky and fog.
    pub fn info(&self) -> &'a LevelInfo {
        self.info
    }

    /// The portals of a cell, each with its index.
    pub fn portals_of(&self, cell: u16) -> impl Iterator<Item = (u32, &'a Portal)> + use<'a> {
        let (cell, portals) = (self.cells.get(usize::from(cell)), self.portals);
        let entries = cell.map(|cell| format::run(self.cell_portals, cell.first_portal, cell.portal_count.into()));
        entries.unwrap_or_default().iter().filter_map(move |entry| Some((entry.0, portals.get(entry.0 as usize)?)))
    }

    /// The index of the vertex at each corner of a face or portal.
    #[inline(always)]
    pub fn vertex_indices(&self, outline: &Outline) -> impl ExactSizeIterator<Item = u32> + use<'a> {
        let base = u32::from(outline.base) << 15;
        format::run(self.corners, outline.first, outline.count.into())
            .iter()
            .map(move |corner| base + u32::from(corner.0))
    }

    /// Where a vertex is.
    #[inline(always)]
    pub fn vertex(&self, index: u32) -> Point {
        self.vertices.get(index as usize).map_or(Point::default(), |vertex| vertex.point())
    }
}

/// Whether a Q14 direction is short enough for every processor to multiply it alike.
fn is_unit_or_less(direction: [i16; 3]) -> bool {
    direction.iter().map(|&part| u32::from(part.unsigned_abs()).pow(2)).sum::<u32>() <= (1 << 28) + (1 << 18)
}

pub(crate) fn validate(file: Baked) -> Result<(), OpenError> {
    let Some(level) = file.level() else { return Ok(()) };
    let (faces, nodes) = (file.section::<Face>(), file.section::<DrawNode>());
    let (mappings, textures) = (file.section::<Mapping>().len(), file.section::<Texture>().len());
    let has_corners = |outline: &Outline| (3..=MAX_CORNERS).contains(&level.vertex_indices(outline).len());
    check("plane", level.planes, |_, plane| is_unit_or_less(plane.normal))?;
    check("mapping", file.section::<Mapping>(), |_, mapping| {
        let sound = |axis: &format::Axis| {
            is_unit_or_less(axis.direction)
                && (-8..=14).contains(&axis.exponent)
                && (8..=24).contains(&axis.light_shift)
        };
        usize::from(mapping.texture) < textures && mapping.axes.iter().all(sound)
    })?;
    check("face", faces, |_, face| {
        let textured = face.kind < Face::SKY;
        has_corners(&face.outline)
            && ((face.plane / 2) as usize) < level.planes.len()
            && face.kind <= Face::OPENING
            && (!textured || usize::from(face.outline.owner) < mappings)
    })?;
    check("portal", level.portals, |_, portal| {
        has_corners(&portal.outline)
            && (portal.plane as usize) < level.planes.len()
            && portal.cells.iter().all(|&cell| usize::from(cell) < level.cells.len())
    })?;
    // Lists that overlap could make a small file take unbounded time to draw.
    let mut listed_faces = 0;
    check("draw node", nodes, |index, node| {
        listed_faces += usize::from(node.face_count);
        let is_later = |&child: &u32| child == NO_NODE || (index + 1..nodes.len()).contains(&(child as usize));
        listed_faces <= faces.len() && node.children.iter().all(is_later)
    })?;
    let mut listed_portals = 0;
    check("cell", level.cells, |_, cell| {
        listed_portals += usize::from(cell.portal_count);
        listed_portals <= level.cell_portals.len()
    })
}
