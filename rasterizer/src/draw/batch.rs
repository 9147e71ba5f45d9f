//! Drawing a batch's small triangles.

use postern_core::format::{self, CLUSTER_VERTICES, Cluster, HOLE, LightTable, MeshVertex, Texel, Texture};
use postern_core::texture::{Image, Texels};

use super::ink::{Cursor, Holed, Ink, Lit, Shaded, Solid, Stretch};
use super::mix::{Tint, tint_of};
use super::pen::{Canvas, Pen, Source};
use super::target::{BOTH, Target};
use super::triangle::{self, BIAS, Corners, Outline, Plane, Rises, Rows, STRIP, Slopes, pack, rises};
use crate::Shading;
use crate::hint::{keep_rolled, settle};
use crate::record::{Batch, Head, Listed, Projected};
use crate::stage::Stage;

/// What a batch's triangles show.
#[derive(Clone, Copy, PartialEq)]
enum Fill {
    Texture,
    /// One colour of the palette, under changing light.
    Shaded,
    /// White under one light.
    OneLight,
}

/// A batch in one band, and the triangle of it that is being drawn.
pub struct Painter<'p> {
    piece: Piece<'p>,
    batch: &'p Batch,
    vertices: &'p [Projected; CLUSTER_VERTICES],
    /// The file's vertices, from the cluster's first on.
    sources: &'p [MeshVertex],
    image: Image<'p>,
    table: &'p LightTable,
    fill: Fill,
    /// Whether the texture shows, if only as the texel at each triangle's first corner.
    is_textured: bool,
    has_mips: bool,
    uv_shift: u32,
    row_field: u32,
    /// The list's first row, counted as vertices are.
    first_row: i32,
    /// The rows of the list that are being drawn, and their width.
    first: i32,
    end: i32,
    width: i32,
}

/// A triangle that is ready to draw on some rows.
struct Piece<'p> {
    outline: Outline,
    slopes: Slopes,
    /// As [`Slopes::in_buffer`] gives them.
    cursors: Plane<Cursor>,
    texels: Texels<'p>,
    /// The palette index, where there is only one.
    index: u8,
}

impl Piece<'_> {
    /// Calls `row` with the first place and the one past the last on each row, and the cursor at place 0.
    #[inline(always)]
    fn each_row(&mut self, mut row: impl FnMut(u16, u16, Cursor)) {
        loop {
            let [left, right] = &mut self.outline.edges;
            let (start, end, at) = (left.advance() as u16, right.advance() as u16, self.cursors[0]);
            self.cursors[0] = at.after(self.cursors[2], 1);
            row(start, end, at);
            settle(self);
            self.outline.count -= 1;
            if self.outline.count == 0 && !self.outline.go_on(self.slopes.area) {
                return;
            }
        }
    }
}

impl<'p> Painter<'p> {
    #[inline(always)]
    pub fn new(
        stage: &Stage<'p>,
        head: &Head,
        batch: &'p Batch,
        vertices: &'p [Projected; CLUSTER_VERTICES],
        canvas: &Canvas,
    ) -> Option<Self> {
        let (file, first_row) = (stage.files.get(head.file())?, canvas.first_row);
        let image = file.images.get(batch.texture)?;
        let is_textured = matches!(stage.settings.shading, Shading::Lit | Shading::Textured);
        let fill = match stage.settings.shading {
            Shading::Flat => Fill::OneLight,
            _ if is_textured && batch.flags & Cluster::PLAIN == 0 => Fill::Texture,
            _ => Fill::Shaded,
        };
        let (row_field, uv_shift) = (image.texture().row_field(), u32::from(batch.uv_shift & 15));
        let (outline, slopes, cursors) = Default::default();
        Some(Self {
            piece: Piece { outline, slopes, cursors, texels: image.mip(0), index: HOLE },
            batch,
            vertices,
            sources: file.vertices.get(batch.first_vertex as usize..)?,
            image,
            table: file.table,
            fill,
            is_textured,
            has_mips: stage.settings.mips,
            uv_shift,
            row_field,
            first_row: first_row + BIAS,
            first: canvas.area.top - first_row,
            end: canvas.area.bottom - first_row,
            width: canvas.area.right,
        })
    }

    /// The flags of the texture that apply.
    #[inline(always)]
    pub fn effects(&self) -> u8 {
        self.image.texture().flags & if self.is_textured { u8::MAX } else { !Texture::CUT_OUT }
    }

    /// Draws the rows of `triangles` that lie in the canvas, which has under 2¹⁶ pixels.
    #[inline(always)]
    pub fn draw(&mut self, canvas: &mut Canvas, triangles: &[Listed], pen: &Pen) {
        let (has_holes, has_depth) = (pen.effects & Texture::CUT_OUT != 0, !canvas.depth.is_empty());
        let is_plain = pen.is_plain(canvas) && self.batch.flags & Cluster::TINTED == 0;
        let paint: Option<Paint<'p>> = match (self.fill, has_holes, has_depth) {
            _ if !is_plain => None,
            (Fill::Texture, true, true) => Some(Self::paint::<Holed<Lit>, BOTH>),
            (Fill::Texture, false, true) => Some(Self::paint::<Lit, BOTH>),
            (Fill::Texture, false, false) => Some(Self::paint::<Lit, 0>),
            (Fill::Shaded, false, true) => Some(Self::paint::<Shaded, BOTH>),
            (Fill::Shaded, false, false) => Some(Self::paint::<Shaded, 0>),
            (Fill::OneLight, _, true) => Some(Self::paint::<Solid, BOTH>),
            _ => None,
        };
        self.draw_each(canvas, triangles, pen, paint);
    }

    #[inline(never)]
    fn draw_each(&mut self, canvas: &mut Canvas, triangles: &[Listed], pen: &Pen, paint: Option<Paint<'p>>) {
        let (first, end) = (self.first, self.end);
        for listed in triangles {
            keep_rolled();
            let (top, last) = (i32::from(listed.top), i32::from(listed.last));
            if top < end && last >= first {
                let rows = [top.max(first), end.min(last + 1)];
                match paint {
                    Some(paint) if listed.corners.0 & Listed::NEEDS_CARE == 0 => {
                        paint(self, canvas, listed.corners, rows[0], rows[1])
                    }
                    _ => self.draw_with_care(canvas, listed.corners, rows, pen, paint),
                }
            }
        }
    }

    /// Draws a strip at a time if the texture needs some perspective, and with the pen if no other loop will do.
    #[inline(never)]
    fn draw_with_care(
        &mut self,
        canvas: &mut Canvas,
        triangle: format::Triangle,
        [mut top, end]: [i32; 2],
        pen: &Pen,
        paint: Option<Paint<'p>>,
    ) {
        let is_inside = |corner: &Projected| corner.place().x as u32 <= (self.width << 4) as u32;
        let [a, b, c] = self.corners_of(triangle);
        let paint = paint.filter(|_| is_inside(a) && is_inside(b) && is_inside(c));
        while top < end {
            let strip_end = ((top + self.first_row) | (STRIP - 1)) + 1 - self.first_row;
            let rows = [top, if triangle.0 & Listed::NEEDS_CARE == 0 { end } else { end.min(strip_end) }];
            match paint {
                Some(paint) => paint(self, canvas, triangle, rows[0], rows[1]),
                None => self.draw_with_pen(canvas, triangle, rows, pen),
            }
            top = rows[1];
        }
    }

    #[inline(never)]
    fn paint<I: TriangleInk<'p>, const DEPTH: u8>(
        &mut self,
        canvas: &mut Canvas,
        triangle: format::Triangle,
        top: i32,
        end: i32,
    ) {
        self.prepare(I::FILL, triangle, [top, end], |painter| painter.width);
        let (ink, step) = (I::of(&self.piece, self.table), self.piece.cursors[1]);
        let Some(mut target) = Target::<DEPTH>::new(canvas.colour, canvas.depth) else { return };
        self.piece
            .each_row(|start, end, at| target.paint(ink, start.into(), end.into(), at.after(step, start.into()), step));
    }

    #[inline(never)]
    fn draw_with_pen(&mut self, canvas: &mut Canvas, triangle: format::Triangle, rows: [i32; 2], pen: &Pen) {
        self.prepare(self.fill, triangle, rows, |_| 0);
        let (index, tints, step) = (Texel(self.piece.index), self.tints(triangle), self.piece.cursors[1]);
        let texels = if self.fill == Fill::Texture { self.piece.texels } else { Texels::plain(&index) };
        let (pen, mut row) = (Pen { source: Source::Texture(texels, self.table), ..*pen }, 0);
        let top = rows[0] + self.first_row - BIAS;
        self.piece.each_row(|start, end, at| {
            let (start, end) = (i32::from(start as i16).max(0), i32::from(end as i16).min(canvas.area.right));
            if start < end {
                let along = |&[first, across, down]: &Plane<i32>| {
                    [
                        first.wrapping_add(across.wrapping_mul(start)).wrapping_add(down.wrapping_mul(row)) << 7,
                        across << 7,
                    ]
                };
                let tint = tints.as_ref().map(|[red, green, blue]| Tint::new([along(red), along(green), along(blue)]));
                pen.draw(canvas, &Stretch { y: top + row, start, end, at: at.after(step, start), step, tint });
            }
            row += 1;
        });
    }

    #[inline(always)]
    fn corners_of(&self, triangle: format::Triangle) -> Corners<'p> {
        let [a, b, c] = triangle.corners();
        [&self.vertices[a], &self.vertices[b], &self.vertices[c]]
    }

    /// Sets the piece to a triangle's part in some rows of the list. Its places count from the first row that is
    /// being drawn, `stride` to a row.
    #[inline(always)]
    fn prepare(&mut self, fill: Fill, triangle: format::Triangle, [top, end]: [i32; 2], stride: impl Fn(&Self) -> i32) {
        let (corners, origin) = (self.corners_of(triangle), (top - self.first) * stride(self) - BIAS);
        let rows = Rows { top: top + self.first_row, count: end - top, origin, stride: stride(self) };
        triangle::set_up(&corners, rows, &mut self.piece.outline, &mut self.piece.slopes);
        settle(self);

        let (slopes, [first, second, third]) = (&self.piece.slopes, corners);
        let depths = [(first.shade >> 12) as i32, (second.shade >> 12) as i32, (third.shade >> 12) as i32];
        let (spread, [a, b, c]) = (slopes.spreader(), [first.light(), second.light(), third.light()]);
        let lights = if fill == Fill::OneLight { [((a + b + c) * 85) >> 8, 0, 0] } else { spread(rises([a, b, c])) };
        let shades = slopes.in_buffer(pack(spread(rises(depths)), 12, lights), stride(self));
        (0..3).for_each(|part| self.piece.cursors[part].shade = shades[part] as u32);
        settle(self);

        if fill == Fill::Texture {
            self.set_place(triangle, rows.top, stride);
            settle(self);
        } else if fill == Fill::Shaded
            && let Some(source) = self.sources.get(corners[0].number()).filter(|_| self.is_textured)
        {
            let [column, row] = source.uv.map(|part| i32::from(part) << self.uv_shift);
            self.piece.index = self.piece.texels.at(self.place_at(column, row) as u32);
        }
    }

    #[inline(always)]
    fn set_place(&mut self, triangle: format::Triangle, top: i32, stride: impl Fn(&Self) -> i32) -> Option<()> {
        let [a, b, c] = self.corners_of(triangle);
        let [a, b, c] = [self.sources.get(a.number())?, self.sources.get(b.number())?, self.sources.get(c.number())?];
        let along = |axis: usize| rises([a.uv[axis].into(), b.uv[axis].into(), c.uv[axis].into()]);
        let finer =
            |[first, second, third]: Rises| [first << self.uv_shift, second << self.uv_shift, third << self.uv_shift];
        let values = if triangle.0 & Listed::NEEDS_CARE == 0 {
            [finer(along(0)), finer(along(1))]
        } else {
            let mut values = [along(0), along(1)];
            triangle::bend(&mut values, self.uv_shift, &self.corners_of(triangle), top);
            values
        };
        let spread = self.piece.slopes.spreader();
        let (column, row) = (spread(values[0]), spread(values[1]));
        let place = |part: usize| self.place_at(column[part], row[part]);
        let places = self.piece.slopes.in_buffer([place(0), place(1), place(2)], stride(self));
        (0..3).for_each(|part| self.piece.cursors[part].place = places[part] as u32);
        if self.has_mips {
            self.piece.texels = self.image.mip(self.mip_for(column, row));
        }
        Some(())
    }

    /// The packed place for a column and a row in Q16 repeats.
    #[inline(always)]
    fn place_at(&self, column: i32, row: i32) -> i32 {
        (row << 16).wrapping_add(column >> (self.row_field - 16))
    }

    /// The mip in which a pixel's shorter step is under about a texel and a half.
    #[inline(always)]
    fn mip_for(&self, column: Plane<i32>, row: Plane<i32>) -> i32 {
        let texture = self.image.texture();
        // In Q4 texels.
        let step = |part: usize| {
            (column[part].unsigned_abs() << texture.width_bits >> 12)
                .max(row[part].unsigned_abs() << texture.height_bits >> 12)
        };
        let step = step(1).min(step(2));
        i32::from(step >= 24) + i32::from(step >= 48) + i32::from(step >= 96)
    }

    fn tints(&self, triangle: format::Triangle) -> Option<[Plane<i32>; 3]> {
        if self.batch.flags & Cluster::TINTED == 0 {
            return None;
        }
        let corners = self.corners_of(triangle);
        let first = corners.into_iter().min_by_key(|corner| corner.number())?;
        let tint = |at: usize| {
            let corner = if self.fill == Fill::OneLight { first } else { corners[at] };
            Some(tint_of(self.sources.get(corner.number())?.tint, corner.light() - 64))
        };
        let [a, b, c] = [tint(0)?, tint(1)?, tint(2)?];
        Some(core::array::from_fn(|it| {
            self.piece.slopes.in_buffer(self.piece.slopes.spreader()(rises([a[it], b[it], c[it]])), 0)
        }))
    }
}

/// Draws a triangle on some rows of the list, with one ink.
type Paint<'p> = fn(&mut Painter<'p>, &mut Canvas, format::Triangle, i32, i32);

/// An ink that has a triangle loop of its own.
trait TriangleInk<'p>: Ink {
    const FILL: Fill;

    fn of(piece: &Piece<'p>, table: &'p LightTable) -> Self;
}

impl<'p> TriangleInk<'p> for Lit<'p> {
    const FILL: Fill = Fill::Texture;

    #[inline(always)]
    fn of(piece: &Piece<'p>, table: &'p LightTable) -> Self {
        Self(piece.texels, table)
    }
}

impl<'p> TriangleInk<'p> for Holed<Lit<'p>> {
    const FILL: Fill = Fill::Texture;

    #[inline(always)]
    fn of(piece: &Piece<'p>, table: &'p LightTable) -> Self {
        Self(Lit::of(piece, table))
    }
}

impl<'p> TriangleInk<'p> for Shaded<'p> {
    const FILL: Fill = Fill::Shaded;

    #[inline(always)]
    fn of(piece: &Piece<'p>, table: &'p LightTable) -> Self {
        Self(piece.index, table)
    }
}

impl<'p> TriangleInk<'p> for Solid {
    const FILL: Fill = Fill::OneLight;

    #[inline(always)]
    fn of(piece: &Piece<'p>, table: &'p LightTable) -> Self {
        Self(table.0[piece.cursors[0].level()][usize::from(HOLE)])
    }
}
