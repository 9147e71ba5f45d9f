//! Which buttons are held during each of the game's ticks.

use std::ops::Range;

use anyhow::{Context, Result, bail};
use postern_flash::Buttons;

#[derive(Clone, Default)]
pub struct Script(Vec<(u32, Range<u32>)>);

impl Script {
    /// Reads presses such as `up+left:30-90`.
    pub fn parse(presses: &[impl AsRef<str>], buttons: &Buttons) -> Result<Self> {
        let parse = |press: &str| parse_press(press, buttons).with_context(|| format!("--press {press}"));
        presses.iter().map(|press| parse(press.as_ref())).collect::<Result<_>>().map(Self)
    }

    /// A bit for each pin that is pulled low during `tick`, counted from 0.
    pub fn held(&self, tick: u32) -> u32 {
        self.0.iter().filter(|(_, ticks)| ticks.contains(&tick)).fold(0, |all, (pins, _)| all | pins)
    }

    /// Whether any press begins at `tick` or later.
    pub fn has_more(&self, tick: u32) -> bool {
        self.0.iter().any(|(_, ticks)| ticks.start >= tick)
    }
}

fn parse_press(press: &str, buttons: &Buttons) -> Result<(u32, Range<u32>)> {
    let (names, ticks) = press.split_once(':').unwrap_or((press, "0-"));
    let (from, to) = ticks.split_once('-').context("expected BUTTONS:FROM-TO")?;
    let pad = buttons.directions();
    let mut pins = 0;
    for name in names.split('+') {
        pins |= 1
            << match name.to_ascii_lowercase().as_str() {
                "a" => buttons.a,
                "b" => buttons.b,
                "x" => buttons.x,
                "y" => buttons.y,
                "up" => pad.up,
                "down" => pad.down,
                "left" => pad.left,
                "right" => pad.right,
                _ => bail!("the buttons are a, b, x, y, up, down, left and right"),
            };
    }
    Ok((pins, from.parse()?..if to.is_empty() { u32::MAX } else { to.parse()? }))
}
