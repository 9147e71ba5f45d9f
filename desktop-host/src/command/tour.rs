//! `postern render demo --tour`: the demo's tour as an animated PNG.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::Args;
use postern::{Baked, Controls, Game, Settings, TICKS_PER_SECOND, rgb888};
use postern_demo::Cottage;
use postern_desktop::Picture;
use quantette::PaletteSize;
use quantette::color_map::IndexedColorMap;
use quantette::deps::palette::Srgb;
use quantette::wu::{BinnerU8x3, WuU8x3};

use crate::flags::number_within;
use crate::replay::frame_ends;
use crate::terminal::Progress;

/// The most pixels in all the frames together, since they are held until the palette is known.
const MAX_PIXELS: usize = 200_000_000;

#[derive(Args)]
#[command(next_help_heading = "Animation")]
pub struct Tour {
    /// Write the demo's tour, from --time on, as an animated PNG
    #[arg(long = "tour", conflicts_with_all = ["eye", "at", "fov", "depth", "clip"])]
    pub is_wanted: bool,
    /// How much of the tour to write [default: one lap]
    #[arg(long, requires = "is_wanted", value_parser = number_within(0.1, 600.0))]
    seconds: Option<f64>,
    /// Frames a second
    #[arg(long, requires = "is_wanted", default_value = "12", value_parser = clap::value_parser!(u16).range(1..=60))]
    fps: u16,
    /// How many colours to use; fewer make a smaller file
    #[arg(long, requires = "is_wanted", default_value = "256", value_parser = clap::value_parser!(u16).range(2..=256))]
    colours: u16,
}

impl Tour {
    /// Writes the tour of the demo's `file`, from the tick `start` on.
    pub fn save(&self, file: Baked, settings: &Settings, start: u32, output: &Path) -> Result<()> {
        let ticks = self.seconds.map_or(Cottage::TOUR_TICKS, |seconds| (seconds * f64::from(TICKS_PER_SECOND)) as u32);
        let ends: Vec<u32> = frame_ends(ticks, self.fps.into()).collect();
        let area = usize::from(settings.width) * usize::from(settings.height);
        ensure!(
            ends.len() <= MAX_PIXELS / area,
            "{} frames of this size are over the limit of {MAX_PIXELS} pixels; lower --seconds, --fps or --size",
            ends.len()
        );
        let mut cottage = Cottage::new(file).context("the demo has no level")?;
        let (progress, mut colours, mut played) = (Progress::new(), Vec::new(), 0);
        for end in ends {
            (std::mem::replace(&mut played, start + end)..played).for_each(|_| cottage.tick(Controls::default()));
            colours.extend(Picture::of(&cottage, settings).pixels().iter().map(|&pixel| Srgb::from(rgb888(pixel))));
            progress.show("drawing the tour", end as f32 / ticks as f32);
        }
        postern_desktop::save(output, &self.encode(&colours, settings)?)
    }

    /// All frames share one palette, so that colours do not shimmer from one to the next.
    fn encode(&self, colours: &[Srgb<u8>], settings: &Settings) -> Result<Vec<u8>> {
        let map = WuU8x3::run_slice(colours, BinnerU8x3::rgb())?.color_map(PaletteSize::try_from(self.colours)?);
        let frames = colours.chunks(usize::from(settings.width) * usize::from(settings.height));
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, settings.width.into(), settings.height.into());
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(map.palette().iter().flat_map(|&colour| <[u8; 3]>::from(colour)).collect::<Vec<u8>>());
        encoder.set_compression(png::Compression::High);
        encoder.set_filter(png::Filter::NoFilter);
        encoder.set_animated(frames.len() as u32, 0)?;
        encoder.set_frame_delay(1, self.fps)?;
        let mut writer = encoder.write_header()?;
        for frame in frames {
            writer.write_image_data(&map.map_to_indices(frame))?;
        }
        writer.finish()?;
        Ok(bytes)
    }
}
