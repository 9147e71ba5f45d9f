//! Drawing a batch's small triangles.

use postern_core::format::{self, Cluster, HOLE, LightTable, MeshVertex, Texel, Texture};
use postern_core::texture::{Image, Texels};

use super::ink::{self, Cursor, CutOut, Ink, Lit, Shaded, Solid, Stretch};
use super::pen::{Canvas, Pen, Source};
use super::triangle::{Plane, Rows, Triangle};
use crate::Shading;
use crate::record::{BatchParts, Head, Listed};
use crate::stage::Stage;

/// What a batch's triangles show.
#[derive(Clone, Copy, PartialEq)]
enum Fill {
    Texture,
    /// The colour of the texel at any corner.
    Texel,
    Light,
    OneLight,
}

pub struct Painter<'p> {
    parts: BatchParts<'p>,
    sources: &'p [MeshVertex],
    image: Image<'p>,
    table: &'p LightTable,
    fill: Fill,
    has_mips: bool,
    /// How far to shift a vertex's `uv` left to fill its field of a packed place, plus 2.
    uv_shifts: [u32; 2],
    row_field: u32,
    first_row: i32,
}

/// A triangle that is ready to fill.
struct Prepared<'p> {
    triangle: Triangle,
    /// At the left of its first row, and the steps across and down.
    cursors: Plane<Cursor>,
    texels: Texels<'p>,
    /// The palette index, where there is only one.
    index: u8,
}

struct Target<'t> {
    colour: &'t mut [u16],
    depth: &'t mut [u16],
    width: i32,
}

/// A triangle that lies within the picture's columns, on its way down a band.
struct Job<I> {
    rows: Rows,
    cursors: Plane<Cursor>,
    row_start: i32,
    ink: I,
}

impl<I: Ink> Job<I> {
    /// A function of its own, so that its pixel loop has every register.
    #[inline(never)]
    fn fill<const DEPTH: bool>(&mut self, target: &mut Target) {
        let (ink, [row, step, down], row_start) = (self.ink, &mut self.cursors, &mut self.row_start);
        let (colour, step) = (&mut *target.colour, *step);
        let Some(depth) = target.depth.get_mut(..if DEPTH { colour.len() } else { 0 }) else { return };
        self.rows.each(|left, right| {
            let (range, at) =
                (row_start.wrapping_add(left) as usize..row_start.wrapping_add(right) as usize, row.after(step, left));
            (*row, *row_start) = (row.next(*down), *row_start + target.width);
            if range.start < range.end && range.end <= colour.len() {
                if DEPTH {
                    ink::paint_with_depth::<true>(ink, &mut colour[range.clone()], &mut depth[range], at, step);
                } else {
                    ink::paint(ink, &mut colour[range], at, step);
                }
            }
        });
    }
}

impl<'p> Painter<'p> {
    #[inline(always)]
    pub fn new(stage: &Stage<'p>, head: &Head, parts: BatchParts<'p>, first_row: i32) -> Option<Self> {
        let (file, batch) = (stage.files.get(head.file())?, parts.batch);
        let image = file.images.get(batch.texture)?;
        let fill = match stage.settings.shading {
            Shading::Gouraud => Fill::Light,
            Shading::Flat => Fill::OneLight,
            _ if batch.flags & Cluster::PLAIN != 0 => Fill::Texel,
            _ => Fill::Texture,
        };
        let (row_field, uv_shift) = (image.texture().row_field(), u32::from(batch.uv_shift));
        Some(Self {
            parts,
            sources: format::run(file.vertices, batch.first_vertex, batch.vertex_count.into()),
            image,
            table: file.table,
            fill,
            has_mips: stage.settings.mips,
            uv_shifts: [uv_shift + 18 - row_field, uv_shift + row_field - 14],
            row_field,
            first_row,
        })
    }

    /// The flags of the texture that apply.
    pub fn effects(&self) -> u8 {
        self.image.texture().flags
            & if matches!(self.fill, Fill::Light | Fill::OneLight) { !Texture::CUT_OUT } else { u8::MAX }
    }

    /// Draws the rows of `triangles` that lie in the canvas.
    #[inline(always)]
    pub fn draw(&self, canvas: &mut Canvas, triangles: &[Listed], pen: Pen) {
        let (has_holes, has_depth, table) = (pen.effects & Texture::CUT_OUT != 0, !canvas.depth.is_empty(), self.table);
        if !pen.is_plain(canvas)
            || self.parts.batch.is_cut != 0
            || self.parts.batch.flags & Cluster::TINTED != 0
            || has_holes && (self.fill == Fill::Texel || !has_depth)
        {
            return self.draw_with_pen(canvas, triangles, pen);
        }
        let one_light = |it: &Prepared| Solid(table.0[it.cursors[0].level()][usize::from(HOLE)]);
        match (self.fill, has_depth) {
            (Fill::Texture, true) if has_holes => {
                self.draw_plain::<_, true>(canvas, triangles, |it| CutOut(it.texels, table), || Fill::Texture)
            }
            (Fill::Texture, true) => {
                self.draw_plain::<_, true>(canvas, triangles, |it| Lit(it.texels, table), || Fill::Texture)
            }
            (Fill::Texture, false) => {
                self.draw_plain::<_, false>(canvas, triangles, |it| Lit(it.texels, table), || Fill::Texture)
            }
            (Fill::OneLight, true) => self.draw_plain::<_, true>(canvas, triangles, one_light, || Fill::OneLight),
            (_, true) => self.draw_shaded::<true>(canvas, triangles),
            (_, false) => self.draw_shaded::<false>(canvas, triangles),
        }
    }

    fn draw_shaded<const DEPTH: bool>(&self, canvas: &mut Canvas, triangles: &[Listed]) {
        // Saying that it is not a texture leaves that work out of this copy.
        let fill = || if self.fill == Fill::Texture { Fill::Texel } else { self.fill };
        self.draw_plain::<_, DEPTH>(canvas, triangles, |it| Shaded(it.index, self.table), fill);
    }

    #[inline(never)]
    fn draw_plain<I: Ink, const DEPTH: bool>(
        &self,
        canvas: &mut Canvas,
        triangles: &[Listed],
        ink_for: impl Fn(&Prepared<'p>) -> I,
        fill: impl Fn() -> Fill,
    ) {
        let (area, colour) = (canvas.area, &mut *canvas.colour);
        let mut target = Target { colour, depth: &mut *canvas.depth, width: area.right };
        for (listed, top, bottom) in self.in_rows(triangles, area.top, area.bottom) {
            let Some(it) = self.prepare(listed, fill(), top) else { continue };
            let mut job = Job {
                rows: it.triangle.rows(top, bottom),
                cursors: it.cursors,
                row_start: (top - area.top) * area.right,
                ink: ink_for(&it),
            };
            job.fill::<DEPTH>(&mut target);
        }
    }

    #[inline(never)]
    fn draw_with_pen(&self, canvas: &mut Canvas, triangles: &[Listed], pen: Pen) {
        let area = canvas.area;
        for (listed, top, bottom) in self.in_rows(triangles, area.top, area.bottom) {
            let Some(it) = self.prepare(listed, self.fill, top) else { continue };
            let index = Texel(it.index);
            let pen = Pen {
                source: Source::Texture(
                    if self.fill == Fill::Texture { it.texels } else { Texels::plain(&index) },
                    self.table,
                ),
                ..pen
            };
            let (tints, [origin, step, down]) = (self.tints(listed, &it.triangle), it.cursors);
            let (corner, mut y) = (it.triangle.corners[0], top);
            it.triangle.rows(top, bottom).each(|left, right| {
                let (start, end) = (left.max(0), right.min(area.right));
                if start < end {
                    let tint_at = |[first, across, down]: Plane<i32>| {
                        (first + across * (start - (corner.x >> 4)) + down * (y - (corner.y >> 4))).clamp(0, 4095) << 8
                    };
                    let tint = tints.map(|tints| [tints.map(tint_at), tints.map(|plane| plane[1] << 8)]);
                    pen.draw(
                        canvas,
                        &Stretch { y, start, end, at: origin.after(step, start).after(down, y - top), step, tint },
                    );
                }
                y += 1;
            });
        }
    }

    #[inline(always)]
    fn prepare(&self, listed: &Listed, fill: Fill, top: i32) -> Option<Prepared<'p>> {
        let [a, b, c] = listed.corners.corners();
        let vertices = [*self.parts.vertices.get(a)?, *self.parts.vertices.get(b)?, *self.parts.vertices.get(c)?];
        let triangle = Triangle::new(&vertices);
        let (depth, light) =
            (|at: usize| (vertices[at].shade >> 12) as i32, |at: usize| (vertices[at].shade & 0xfff) as i32);
        let lights = if fill == Fill::OneLight {
            [(light(0) + light(1) + light(2)) * 85 >> 8, 0, 0]
        } else {
            triangle.spread([light(0), light(1), light(2)])
        };
        let shade = triangle.pack(triangle.spread([depth(0), depth(1), depth(2)]), 12, lights, top);
        let (mut place, mut mip, mut index) = ([0; 3], 0, HOLE);
        let field = |source: &MeshVertex, axis: usize| (i32::from(source.uv[axis]) << self.uv_shifts[axis]) >> 2;
        if fill == Fill::Texel {
            let first = self.sources.get(a)?;
            index =
                self.image.mip(0).at((field(first, 1) << (32 - self.row_field)).wrapping_add(field(first, 0)) as u32);
        } else if fill == Fill::Texture {
            let sources = [self.sources.get(a)?, self.sources.get(b)?, self.sources.get(c)?];
            let spread = |axis: usize| {
                triangle.spread([field(sources[0], axis), field(sources[1], axis), field(sources[2], axis)])
            };
            let (column, row) = (spread(0), spread(1));
            place = triangle.pack(row, 32 - self.row_field, column, top);
            if self.has_mips {
                mip = self.mip_for(column, row);
            }
        }
        let cursor = |part: usize| Cursor { place: place[part], shade: shade[part] };
        Some(Prepared { triangle, cursors: [cursor(0), cursor(1), cursor(2)], texels: self.image.mip(mip), index })
    }

    /// The mip in which a pixel's shorter step is under about a texel and a half.
    #[inline(always)]
    fn mip_for(&self, column: Plane<i32>, row: Plane<i32>) -> i32 {
        let texture = self.image.texture();
        // In Q4 texels.
        let step = |part: usize| {
            (column[part].unsigned_abs() << texture.width_bits >> (28 - self.row_field))
                .max(row[part].unsigned_abs() << texture.height_bits >> (self.row_field - 4))
        };
        let step = step(1).min(step(2));
        i32::from(step >= 24) + i32::from(step >= 48) + i32::from(step >= 96)
    }

    fn tints(&self, listed: &Listed, triangle: &Triangle) -> Option<[Plane<i32>; 3]> {
        if self.parts.batch.flags & Cluster::TINTED == 0 {
            return None;
        }
        let corners = listed.corners.corners();
        let tint = |at: usize| {
            let at = if self.fill == Fill::OneLight { corners[0].min(corners[1]).min(corners[2]) } else { corners[at] };
            Some(ink::tint_of(self.sources.get(at)?.tint, (self.parts.vertices.get(at)?.shade & 0xfff) as i32 - 64))
        };
        let tints = [tint(0)?, tint(1)?, tint(2)?];
        Some(core::array::from_fn(|channel| triangle.spread(tints.map(|tint| tint[channel]))))
    }

    /// Those of `triangles` that have rows from `top` up to `bottom`, with those rows.
    #[inline(always)]
    fn in_rows<'t>(
        &self,
        triangles: &'t [Listed],
        top: i32,
        bottom: i32,
    ) -> impl Iterator<Item = (&'t Listed, i32, i32)> + use<'t> {
        let first_row = self.first_row;
        let (first, end) = (top - first_row, bottom - first_row);
        let touching =
            triangles.iter().filter(move |listed| i32::from(listed.top) < end && i32::from(listed.last) >= first);
        touching.map(move |listed| {
            (listed, (first_row + i32::from(listed.top)).max(top), (first_row + i32::from(listed.last) + 1).min(bottom))
        })
    }
}
