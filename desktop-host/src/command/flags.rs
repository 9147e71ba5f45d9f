//! Flags that several commands share.

use clap::{Args, ValueEnum};
use postern::{Settings, Shading};

/// How pictures are drawn.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Picture")]
pub struct PictureFlags {
    /// The picture's size in pixels [default: 320x240]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u16; 2]>,
    /// What goes into a pixel's colour
    #[arg(long, value_enum, default_value_t)]
    shading: ShadingFlag,
    /// Sort moving things, and use no depth buffer
    #[arg(long)]
    painter: bool,
    /// Do not cull through portals
    #[arg(long)]
    no_portals: bool,
    /// Read textures at full size however far they are
    #[arg(long)]
    no_mips: bool,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ShadingFlag {
    #[default]
    Lit,
    Textured,
    Gouraud,
    Flat,
}

impl PictureFlags {
    pub fn settings(&self) -> Settings {
        let [width, height] = self.size.unwrap_or([320, 240]);
        let shading = match self.shading {
            ShadingFlag::Lit => Shading::Lit,
            ShadingFlag::Textured => Shading::Textured,
            ShadingFlag::Gouraud => Shading::Gouraud,
            ShadingFlag::Flat => Shading::Flat,
        };
        Settings { width, height, shading, painter: self.painter, portals: !self.no_portals, mips: !self.no_mips }
    }
}

fn parse_size(text: &str) -> Result<[u16; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=Settings::MAX_SIZE).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or_else(|| format!("give a width and height from 1 to {}, such as 320x240", Settings::MAX_SIZE))
}

/// A parser for a number from `least` to `most`.
pub fn number_within(least: f64, most: f64) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| format!("give a number from {least} to {most}"))
    }
}
