//! Writes the terrain's heights for collision.

use postern_core::Point;
use postern_core::format::{Solid, TerrainInfo, TerrainSample};

use crate::terrain::Terrain;
use crate::writer::{self, Writer};

pub fn write(terrain: &Terrain, writer: &mut Writer) -> Result<(), &'static str> {
    let ((origin, spacing, [columns, rows]), metre) = (terrain.grid(), f64::from(Point::METRE));
    let height = |x: usize, y: usize| terrain.height_at(origin.x + x as f64 * spacing, origin.y + y as f64 * spacing);
    let places = || (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y)));
    let heights = || places().map(|(x, y)| height(x, y));
    let (bottom, top) = (heights().fold(f64::MAX, f64::min), heights().fold(f64::MIN, f64::max));
    let level = |height: f64, shift: u32| ((height - bottom) * metre / f64::from(1 << shift)).round();
    let shift = (0..=Solid::MAX_SHIFT.into()).find(|&shift| level(top, shift) <= f64::from(i16::MAX));
    let shift = shift.ok_or("the terrain is over 2,047 m tall")?;
    let spacing = (spacing * metre).round() as i32;
    if spacing < TerrainInfo::MIN_SPACING {
        return Err("the terrain's spacing is under half a unit");
    }
    let corner = writer::point(origin.with_z(bottom));
    writer.push(TerrainInfo { corner, spacing, size: [columns as u16, rows as u16], shift });
    for (x, y) in places() {
        writer.push(TerrainSample((level(height(x, y), shift) as u16) << 1 | ((x + y) % 2) as u16));
    }
    Ok(())
}
