//! `postern render`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use postern::glam::Vec2;
use postern::walk::Orbit;
use postern::{Animation, Frame, Game, Instance, Level, Model, Movers, Point, Vec3, Viewpoint};
use postern_bake::Lighting;
use postern_desktop::Picture;

use crate::flags::{PictureFlags, number_within};
use crate::info::clip_names;
use crate::source::Source;
use crate::terminal;
use crate::tour::Tour;

/// How far above the player's start the eye is, in metres.
const EYE_HEIGHT: f32 = 1.5;

#[derive(Args)]
pub struct Render {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Where to look from, in metres [default: the player's start, or in front of the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What to look at, in metres [default: the way the player starts, or the model]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    at: Option<Vec3>,
    /// The vertical field of view, in degrees
    #[arg(long, default_value = "60", value_name = "DEGREES", value_parser = number_within(1.0, 150.0))]
    fov: f64,
    /// Also write each pixel's depth, in metres along the direction of view
    #[arg(long, value_name = "OUT.pfm")]
    depth: Option<PathBuf>,
    /// Pose the model by this clip
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The moment to draw: of the clip, and of water, sky and animated textures
    #[arg(long, default_value = "0", value_name = "SECONDS", value_parser = number_within(0.0, 86_400.0))]
    time: f64,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    tour: Tour,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let outputs: Vec<&Path> = [&self.output].into_iter().chain(&self.depth).map(PathBuf::as_path).collect();
        let is_output = |path: &PathBuf| std::path::absolute(path).ok() == std::path::absolute(&self.output).ok();
        ensure!(!self.depth.as_ref().is_some_and(is_output), "{}: is named for both outputs", self.output.display());
        ensure!(
            self.output
                .extension()
                .is_none_or(|ending| ["png", "apng"].iter().any(|png| ending.eq_ignore_ascii_case(png))),
            "{}: pictures are written as PNG; give a name that ends in .png",
            self.output.display()
        );
        ensure!(
            self.source.is_demo() || !self.tour.is_wanted,
            "{}: only the demo has a tour",
            self.source.file.display()
        );
        let loaded = self.source.load_for(Lighting::Fast, &outputs)?;
        let file = loaded.open()?;
        if self.tour.is_wanted {
            return self.tour.save(file, &self.picture.settings(), self.ticks(), &self.output);
        }
        let picture = match (file.level(), file.model_at(0)) {
            (Some(level), _) => self.level(&level),
            (None, Some(model)) => self.model(&model),
            (None, None) => Err(anyhow::anyhow!("has nothing to draw")),
        };
        let picture = picture.with_context(|| self.source.file.display().to_string())?;
        if picture.stats().dropped > 0 {
            terminal::note(format_args!(
                "warning: {} far polygons did not fit, and are not drawn",
                picture.stats().dropped
            ));
        }
        picture.save(&self.output)?;
        self.depth.map_or(Ok(()), |path| postern_desktop::save(&path, &depth_file(&picture)))
    }

    fn level(&self, level: &Level) -> Result<Picture> {
        ensure!(self.clip.is_none(), "is a level, and --clip poses a model");
        let start = level.info();
        let ahead = Vec2::from_angle(start.start_heading).extend(0.0);
        let eye = self.eye.unwrap_or(start.start.metres() + Vec3::Z * EYE_HEIGHT);
        if level.cell_at(eye.into()).is_none() {
            terminal::note(format_args!("warning: the eye at {eye} is in a wall or outside the level"));
        }
        let movers = Movers::new(level);
        self.look(eye, self.at.map_or(ahead, |at| at - eye), |frame| frame.level(level, &movers))
    }

    fn model(&self, model: &Model) -> Result<Picture> {
        let (settings, animation) = (self.picture.settings(), self.animation(model)?);
        let aspect = f32::from(settings.width) / f32::from(settings.height);
        let mut orbit = Orbit::new(*model).with_aspect(aspect).with_fov(self.fov());
        orbit.set_animation(animation);
        if self.eye.is_none() && self.at.is_none() {
            return Ok(self.picture(|frame| orbit.draw(frame)));
        }
        let ([least, most], instance) = (model.bounds(), Instance::at(Vec3::ZERO).playing(animation));
        let eye = self.eye.unwrap_or(orbit.viewpoint().eye.metres());
        self.look(eye, self.at.unwrap_or(least.midpoint(most)) - eye, |frame| {
            frame.set_background(Orbit::BACKGROUND);
            frame.model(model, &instance);
        })
    }

    fn animation(&self, model: &Model) -> Result<Animation> {
        let Some(name) = &self.clip else { return Ok(Animation::default()) };
        let clip = model.clip(name).with_context(|| match clip_names(model).join(", ").as_str() {
            "" => format!("has no clip {name:?}, nor any other"),
            names => format!("has no clip {name:?}; its clips are {names}"),
        })?;
        let mut animation = Animation::looped(clip);
        animation.seek(self.time as f32);
        Ok(animation)
    }

    fn fov(&self) -> f32 {
        self.fov.to_radians() as f32
    }

    fn ticks(&self) -> u32 {
        (self.time * f64::from(postern::TICKS_PER_SECOND)).round() as u32
    }

    fn look<'a>(&self, eye: Vec3, forward: Vec3, contents: impl Fn(&mut Frame<'_, 'a>) + Sync) -> Result<Picture> {
        ensure!(forward != Vec3::ZERO, "--at is where the eye is, so there is no direction to look in");
        Ok(self.picture(|frame| {
            frame.look(Viewpoint { eye: eye.into(), forward, fov: self.fov(), cell: None });
            frame.set_time(self.ticks());
            contents(frame);
        }))
    }

    fn picture<'a>(&self, draw: impl Fn(&mut Frame<'_, 'a>) + Sync) -> Picture {
        let settings = self.picture.settings();
        if self.depth.is_some() { Picture::draw_probed(&settings, draw) } else { Picture::draw(&settings, draw) }
    }
}

/// The picture's depths as a one-channel PFM, whose rows run from the bottom up.
fn depth_file(picture: &Picture) -> Vec<u8> {
    let [width, height] = picture.size();
    let mut bytes = format!("Pf\n{width} {height}\n-1.0\n").into_bytes();
    bytes.extend(picture.probes().chunks(width).rev().flatten().flat_map(|probe| probe.depth.to_le_bytes()));
    bytes
}

fn parse_point(text: &str) -> Result<Vec3, String> {
    let reach = (Point::LIMIT / Point::METRE + 1) as f32;
    let numbers: Option<Vec<f32>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, z]) if [x, y, z].iter().all(|metres| metres.abs() <= reach) => Ok(Vec3::new(x, y, z)),
        _ => Err(format!("give three numbers of metres from -{reach} to {reach}, such as 1,-2.5,1.5")),
    }
}
