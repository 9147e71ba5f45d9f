//! `postern render`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use postern::{Animation, Frame, Instance, Level, Model, Movers, Point, Vec3, Viewpoint};
use postern_bake::Lighting;
use postern_desktop::Picture;

use crate::picture_flags::PictureFlags;
use crate::source::Source;
use crate::terminal;

/// How far above the player's start the eye is, in metres.
const EYE_HEIGHT: f32 = 1.5;
/// The side from which a model is framed: its front, a little from the right and above.
const MODEL_SIDE: Vec3 = Vec3::new(0.5, -0.8, 0.33);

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
    #[arg(long, default_value = "60", value_name = "DEGREES", value_parser = parse_fov)]
    fov: f32,
    /// Also write each pixel's depth, in metres along the direction of view
    #[arg(long, value_name = "OUT.pfm")]
    depth: Option<PathBuf>,
    /// Pose the model by this clip
    #[arg(long, value_name = "NAME")]
    clip: Option<String>,
    /// The moment to draw: of the clip, and of water, sky and animated textures
    #[arg(long, default_value = "0", value_name = "SECONDS", value_parser = parse_seconds)]
    time: f32,
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    picture: PictureFlags,
}

impl Render {
    pub fn run(self) -> Result<()> {
        let outputs: Vec<&Path> = [&self.output].into_iter().chain(&self.depth).map(PathBuf::as_path).collect();
        ensure!(self.depth.as_ref() != Some(&self.output), "{}: is named for both outputs", self.output.display());
        let loaded = self.source.load_for(Lighting::Fast, &outputs)?;
        let file = loaded.open()?;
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
        let ahead = postern::glam::Vec2::from_angle(start.start_heading).extend(0.0);
        let eye = self.eye.unwrap_or(start.start.metres() + Vec3::Z * EYE_HEIGHT);
        if level.cell_at(eye.into()).is_none() {
            terminal::note(format_args!("warning: the eye at {eye} is in a wall or outside the level"));
        }
        let movers = Movers::new(level);
        self.draw(eye, self.at.map_or(ahead, |at| at - eye), |frame| frame.level(level, &movers))
    }

    fn model(&self, model: &Model) -> Result<Picture> {
        let settings = self.picture.settings();
        let (centre, radius) = (Vec3::from(model.info().centre), model.info().radius);
        let narrowest = (f32::from(settings.width) / f32::from(settings.height)).min(1.0);
        let half_view = postern::glam::Vec2::from_angle(self.fov / 2.0);
        let slope = half_view.y / half_view.x * narrowest;
        let eye = self.eye.unwrap_or(centre + MODEL_SIDE.normalize() * radius * (1.0 + slope * slope).sqrt() / slope);
        let instance = Instance::at(Point::default()).playing(self.animation(model)?);
        self.draw(eye, self.at.unwrap_or(centre) - eye, |frame| {
            frame.set_background(postern::rgb565([58, 66, 84]));
            frame.model(model, &instance);
        })
    }

    fn animation(&self, _model: &Model) -> Result<Animation> {
        Ok(Animation::default())
    }

    fn draw<'a>(&self, eye: Vec3, forward: Vec3, contents: impl Fn(&mut Frame<'_, 'a>) + Sync) -> Result<Picture> {
        ensure!(forward != Vec3::ZERO, "--at is where the eye is, so there is no direction to look in");
        let draw = |frame: &mut Frame<'_, 'a>| {
            frame.look(Viewpoint { eye: eye.into(), forward, fov: self.fov, cell: None });
            frame.set_time((self.time * postern::TICKS_PER_SECOND as f32).round() as u32);
            contents(frame);
        };
        let settings = self.picture.settings();
        Ok(if self.depth.is_some() { Picture::draw_probed(&settings, draw) } else { Picture::draw(&settings, draw) })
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

fn parse_fov(text: &str) -> Result<f32, &'static str> {
    let degrees = text.parse().ok().filter(|degrees| (1.0..=150.0).contains(degrees));
    degrees.map(f32::to_radians).ok_or("give an angle from 1 to 150 degrees")
}

fn parse_seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..=86_400.0).contains(seconds)).ok_or("give from 0 to 86400 seconds")
}
