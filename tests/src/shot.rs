//! Whole pictures, with what the rasterizer knew about each pixel.

use postern::{Band, Frame, FrameList, Level, Movers, Sample, Settings, Stats, Subject, Vec3, Viewpoint};

/// How a picture is drawn.
#[derive(Clone, Copy)]
pub struct Camera {
    /// Its size and mode.
    pub settings: Settings,
    /// The size of the frame list.
    pub words: usize,
    /// The height of a band.
    pub band_rows: usize,
    /// Whether pixels are probed, which takes the slow loops.
    pub probed: bool,
}

/// A drawn picture.
pub struct Shot {
    /// Its width and height.
    pub size: [usize; 2],
    /// Its pixels.
    pub pixels: Vec<u16>,
    /// For each pixel, what was drawn on it in order, if it was probed.
    pub samples: Vec<Vec<Sample>>,
    /// What went into it.
    pub stats: Stats,
}

impl Camera {
    /// Probes a picture of this size, with the default capacities.
    pub fn new(width: u16, height: u16) -> Self {
        Self { settings: Settings::new(width, height), words: FrameList::WORDS, band_rows: 8, probed: true }
    }

    /// The same, as a user draws it.
    pub fn unprobed(self) -> Self {
        Self { probed: false, ..self }
    }

    /// The same, without portals and with room for everything.
    pub fn unculled(self) -> Self {
        Self { settings: Settings { portals: false, ..self.settings }, words: 1 << 16, ..self }
    }

    /// This camera with a depth buffer, and as a painter.
    pub fn both_modes(self) -> [Self; 2] {
        [false, true].map(|painter| Self { settings: Settings { painter, ..self.settings }, ..self })
    }

    /// A level as it was baked.
    pub fn level(&self, level: &Level, viewpoint: Viewpoint) -> Shot {
        self.shoot(|frame| {
            frame.look(viewpoint);
            frame.level(level, &Movers::new(level));
        })
    }

    /// Whatever `draw` describes.
    pub fn shoot<'a>(&self, draw: impl Fn(&mut Frame<'_, 'a>)) -> Shot {
        let size @ [width, height] = [self.settings.width, self.settings.height].map(usize::from);
        let samples = vec![Vec::new(); if self.probed { width * height } else { 0 }];
        let mut shot = Shot { size, pixels: Vec::new(), samples, stats: Stats::default() };
        let (mut storage, mut top) = (vec![0xdead_beef; self.words], 0);
        let (mut depth, mut stencil) = (vec![0xffff; width * self.band_rows], vec![99; width * self.band_rows]);
        while top < self.settings.height {
            let list = FrameList::build(&mut storage, &self.settings, top..self.settings.height, &draw);
            shot.stats.add(&list.stats());
            while top < list.rows().end {
                let mut colour = vec![Shot::UNDRAWN; width * self.band_rows];
                let mut band = Band::new(&self.settings, top..list.rows().end, &mut colour).with_stencil(&mut stencil);
                if !self.settings.painter {
                    band = band.with_depth(&mut depth);
                }
                if self.probed {
                    list.draw_probed(&mut band, &mut |it| {
                        shot.samples[usize::from(it.y) * width + usize::from(it.x)].push(it)
                    });
                } else {
                    list.draw(&mut band);
                }
                shot.pixels.extend(band.pixels());
                top = band.rows().end;
            }
        }
        shot
    }
}

impl Shot {
    /// What a pixel holds until it is drawn.
    pub const UNDRAWN: u16 = 0xf81e;

    /// What was drawn last on each pixel.
    pub fn shown(&self) -> impl Iterator<Item = Sample> + '_ {
        self.samples.iter().map(|samples| *samples.last().expect("every pixel is drawn"))
    }

    /// How many pixels show `subject`.
    pub fn count(&self, subject: Subject) -> usize {
        self.shown().filter(|sample| sample.subject == subject).count()
    }

    /// How many pixels differ from those of `other`.
    pub fn differences(&self, other: &Self) -> usize {
        assert_eq!(self.size, other.size);
        self.pixels.iter().zip(&other.pixels).filter(|(one, other)| one != other).count()
    }

    /// The ray, of depth 1, through a place on the picture as seen from `viewpoint`.
    pub fn ray(&self, viewpoint: &Viewpoint, x: f32, y: f32) -> Vec3 {
        let (ahead, [width, height]) = (viewpoint.forward.normalize(), self.size.map(|side| side as f32));
        let (right, step) = (ahead.cross(Vec3::Z).normalize(), 2.0 * (viewpoint.fov / 2.0).tan() / height);
        ahead + step * (right * (x - width / 2.0) + ahead.cross(right) * (y - height / 2.0))
    }
}

/// Looks from `eye`, `heading` degrees anticlockwise from +X and `pitch` degrees up.
pub fn looking(eye: Vec3, heading: f32, pitch: f32) -> Viewpoint {
    let (heading, pitch) = (heading.to_radians(), pitch.to_radians());
    Viewpoint { forward: Vec3::new(heading.cos(), heading.sin(), pitch.tan()), ..Viewpoint::look_at(eye, eye) }
}

/// A seeded pose in the open, near one of the level's entities.
pub fn random_pose(level: &Level, random: &mut fastrand::Rng) -> Viewpoint {
    let movers = Movers::new(level);
    loop {
        let from = level.entity_at(random.usize(..level.entities().len())).unwrap().origin().metres() + Vec3::Z * 0.5;
        let eye = from + Vec3::new(8.0, 8.0, 2.0) * Vec3::from_array(std::array::from_fn(|_| random.f32() - 0.5));
        if level.cell_at(eye.into()).is_some() && level.cast_ray(&movers, from.into(), eye.into()).is_none() {
            return looking(eye, random.f32() * 360.0, (random.f32() - 0.5) * 90.0);
        }
    }
}
