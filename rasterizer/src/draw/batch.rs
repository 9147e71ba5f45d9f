//! Drawing a batch's small triangles.

use postern_core::format::{self, Cluster, HOLE, LightTable, MeshVertex, Texel, Texture};
use postern_core::texture::{Image, Texels};

use super::ink::{self, Cursor, CutOut, Ink, Lit, Shaded, Solid, Stretch};
use super::pen::{Canvas, Pen, Source};
use super::triangle::{Corners, Plane, Rows, Weights};
use crate::record::{BatchParts, Head, Listed};
use crate::stage::Stage;
use crate::{Shading, hint};

/// A triangle taller than this, in sixteenths of a pixel, has an error of perspective that is worth halving.
const LEANING_HEIGHT: u16 = 160;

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

/// A triangle on its way down a band.
struct Job<'j> {
    rows: Rows,
    weights: Weights,
    /// At the left of the next row, and the steps across and down.
    cursors: Plane<Cursor>,
    texels: Texels<'j>,
    /// The palette index, where there is only one.
    index: u8,
    table: &'j LightTable,
    /// Where the next row starts in the buffers.
    row_start: usize,
    width: i32,
    colour: &'j mut [u16],
    depth: &'j mut [u16],
}

impl<'j> Job<'j> {
    fn new(painter: &Painter<'j>, width: i32, colour: &'j mut [u16], depth: &'j mut [u16]) -> Self {
        let (rows, weights, cursors) = Default::default();
        Self {
            rows,
            weights,
            cursors,
            texels: painter.image.mip(0),
            index: HOLE,
            table: painter.table,
            row_start: 0,
            width,
            colour,
            depth,
        }
    }

    /// The next row's columns in the picture, and the cursor at the first.
    #[inline(always)]
    fn advance(&mut self) -> (i32, i32, Cursor) {
        let ([left, right], [row, step, down]) = (self.rows.advance(), self.cursors);
        self.cursors[0] = row.next(down);
        (left.max(0), right.min(self.width), row.after(step, left.max(0)))
    }

    /// A function of its own, so that its pixel loop has every register.
    #[inline(never)]
    fn fill<I: Ink, const DEPTH: bool>(&mut self, ink: impl Fn(&Self) -> I) {
        // Reading fields in place is cheaper than the copies to the stack that the optimiser would make of them.
        let job = hint::in_memory(self);
        loop {
            let ((start, end, at), row_start) = (job.advance(), job.row_start);
            job.row_start += job.width as usize;
            if start < end {
                let (range, ink, step) =
                    (row_start + start as usize..row_start + end as usize, ink(job), job.cursors[1]);
                match (job.colour.get_mut(range.clone()), job.depth.get_mut(range)) {
                    (Some(pixels), Some(depths)) if DEPTH => ink::paint_with_depth(ink, pixels, depths, at, step),
                    (Some(pixels), _) if !DEPTH => _ = ink::paint(ink, pixels, at, step),
                    _ => return,
                }
            }
            if !job.rows.has_more() {
                return;
            }
        }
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
    #[inline(never)]
    pub fn draw(&self, canvas: &mut Canvas, triangles: &[Listed], pen: Pen) {
        let (has_holes, has_depth, area) = (pen.effects & Texture::CUT_OUT != 0, !canvas.depth.is_empty(), canvas.area);
        if !pen.is_plain(canvas)
            || self.parts.batch.flags & Cluster::TINTED != 0
            || has_holes && (self.fill == Fill::Texel || !has_depth)
        {
            return self.draw_with_pen(canvas, triangles, pen);
        }
        let fill: fn(&mut Job) = match (self.fill, has_depth) {
            (Fill::Texture, true) if has_holes => |job| job.fill::<_, true>(|job| CutOut(job.texels, job.table)),
            (Fill::Texture, true) => |job| job.fill::<_, true>(|job| Lit(job.texels, job.table)),
            (Fill::Texture, false) => |job| job.fill::<_, false>(|job| Lit(job.texels, job.table)),
            (Fill::OneLight, true) => |job| {
                let ink = Solid(job.table.0[job.cursors[0].level()][usize::from(HOLE)]);
                job.fill::<_, true>(move |_| ink);
            },
            (_, true) => |job| job.fill::<_, true>(|job| Shaded(job.index, job.table)),
            (_, false) => |job| job.fill::<_, false>(|job| Shaded(job.index, job.table)),
        };
        let mut job = Job::new(self, area.right, canvas.colour, canvas.depth);
        let (first, end) = (area.top - self.first_row, area.bottom - self.first_row);
        for listed in triangles {
            if i32::from(listed.top) < end
                && i32::from(listed.last) >= first
                && self.prepare(&mut job, listed, first, end).is_some()
            {
                fill(&mut job);
            }
            hint::keep_rolled();
        }
    }

    #[inline(never)]
    fn draw_with_pen(&self, canvas: &mut Canvas, triangles: &[Listed], pen: Pen) {
        let (area, mut job) = (canvas.area, Job::new(self, canvas.area.right, &mut [], &mut []));
        let (first, end) = (area.top - self.first_row, area.bottom - self.first_row);
        for listed in triangles.iter().filter(|listed| i32::from(listed.top) < end && i32::from(listed.last) >= first) {
            let Some(top) = self.prepare(&mut job, listed, first, end) else { continue };
            let (index, tints) = (Texel(job.index), self.tints(listed, &job.weights));
            let pen = Pen {
                source: Source::Texture(
                    if self.fill == Fill::Texture { job.texels } else { Texels::plain(&index) },
                    self.table,
                ),
                ..pen
            };
            for y in top.. {
                let (start, end, at) = job.advance();
                if start < end {
                    let (column, row) = (start - job.weights.column, y - top + job.weights.skipped);
                    let tint_at =
                        |[first, across, down]: Plane<i32>| (first + across * column + down * row).clamp(0, 4095) << 8;
                    let tint = tints.map(|tints| [tints.map(tint_at), tints.map(|plane| plane[1] << 8)]);
                    pen.draw(canvas, &Stretch { y, start, end, at, step: job.cursors[1], tint });
                }
                if !job.rows.has_more() {
                    break;
                }
            }
        }
    }

    /// Sets `job` to a triangle's part in the list's rows from `first` up to `end`, and gives its top row.
    #[inline(always)]
    fn prepare(&self, job: &mut Job<'p>, listed: &Listed, first: i32, end: i32) -> Option<i32> {
        let ([a, b, c], vertices) = (listed.corners.corners(), self.parts.vertices);
        let (corners, row) = ([vertices.get(a)?, vertices.get(b)?, vertices.get(c)?], i32::from(listed.top).max(first));
        let top = self.first_row + row;
        job.row_start = ((row - first) * job.width) as usize;
        job.weights.set(&corners, top);
        job.rows.set(&corners, top, self.first_row + end.min(i32::from(listed.last) + 1), job.weights.is_bent_left);
        if self.fill == Fill::OneLight {
            set_shade::<true>(job, &corners)
        } else {
            set_shade::<false>(job, &corners)
        }
        if self.fill == Fill::Texel {
            let [column, row] = self.place_of(self.sources.get(a)?);
            job.index = job.texels.at((row << (32 - self.row_field)).wrapping_add(column) as u32);
        } else if self.fill == Fill::Texture {
            if corners[2].y - corners[0].y > LEANING_HEIGHT {
                job.weights.lean(&corners);
            }
            self.set_place(job, &[self.sources.get(a)?, self.sources.get(b)?, self.sources.get(c)?]);
        }
        Some(top)
    }

    #[inline(never)]
    fn set_place(&self, job: &mut Job<'p>, sources: &[&MeshVertex; 3]) {
        let spread = |axis: usize| {
            job.weights.spread([
                self.place_of(sources[0])[axis],
                self.place_of(sources[1])[axis],
                self.place_of(sources[2])[axis],
            ])
        };
        let (column, row) = (spread(0), spread(1));
        [job.cursors[0].place, job.cursors[1].place, job.cursors[2].place] =
            job.weights.pack(row, 32 - self.row_field, column);
        if self.has_mips {
            job.texels = self.image.mip(self.mip_for(column, row));
        }
    }

    /// A vertex's column and row, each scaled to its field of a packed place.
    #[inline(always)]
    fn place_of(&self, source: &MeshVertex) -> [i32; 2] {
        [(i32::from(source.uv[0]) << self.uv_shifts[0]) >> 2, (i32::from(source.uv[1]) << self.uv_shifts[1]) >> 2]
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

    fn tints(&self, listed: &Listed, weights: &Weights) -> Option<[Plane<i32>; 3]> {
        if self.parts.batch.flags & Cluster::TINTED == 0 {
            return None;
        }
        let corners = listed.corners.corners();
        let tint = |at: usize| {
            let at = if self.fill == Fill::OneLight { corners[0].min(corners[1]).min(corners[2]) } else { corners[at] };
            Some(ink::tint_of(self.sources.get(at)?.tint, (self.parts.vertices.get(at)?.shade & 0xfff) as i32 - 64))
        };
        let tints = [tint(0)?, tint(1)?, tint(2)?];
        Some(core::array::from_fn(|channel| weights.spread(tints.map(|tint| tint[channel]))))
    }
}

#[inline(never)]
fn set_shade<const IS_EVEN: bool>(job: &mut Job, corners: &Corners) {
    let (depth, light) = (|at: usize| (corners[at].shade >> 12) as i32, |at: usize| (corners[at].shade & 0xfff) as i32);
    let lights = if IS_EVEN {
        [((light(0) + light(1) + light(2)) * 85) >> 8, 0, 0]
    } else {
        job.weights.spread([light(0), light(1), light(2)])
    };
    let depths = job.weights.spread_depths([depth(0), depth(1), depth(2)]);
    [job.cursors[0].shade, job.cursors[1].shade, job.cursors[2].shade] = job.weights.pack(depths, 12, lights);
}
