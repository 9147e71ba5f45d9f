//! Views that show why a frame looks as it does. They work on any game, from what it puts in the frame.

use std::sync::OnceLock;

use minifb::Key;
use postern::format::{self, Cell, Face, Portal, Prop};
use postern::{CellId, Frame, Game, Level, Settings, Shading, Subject, Viewpoint, rgb565, rgb888};

use crate::picture::list_words;
use crate::{Picture, Probe};

/// The keys that [`Inspector::press`] takes, for the help.
pub const HELP: &[(&str, &str)] = &[
    ("P", "painter mode"),
    ("L", "next shading"),
    ("Tab", "statistics"),
    ("1", "portal outlines"),
    ("2", "a colour for each cell"),
    ("3", "overdraw"),
    ("4", "depth"),
    ("5", "stencil"),
    ("6", "freeze visibility"),
];

/// The colours of portals within a layer, between layers, and with a door.
const OUTLINE_COLOURS: [u16; 3] = [rgb565([40, 255, 60]), rgb565([255, 160, 0]), rgb565([255, 80, 220])];
/// The colours of pixels drawn 0, 1, 2, 3, and 4 or more times.
const OVERDRAW_COLOURS: [[u8; 3]; 5] = [[0, 0, 0], [40, 90, 255], [40, 230, 60], [255, 230, 0], [255, 30, 30]];

/// What replaces the picture's own colours.
#[derive(Clone, Copy, PartialEq)]
enum Colouring {
    Cells,
    Overdraw,
    Depth,
    Stencil,
}

/// How the picture is drawn, and which views are on.
pub struct Inspector {
    pub settings: Settings,
    statistics: bool,
    outlines: bool,
    colouring: Option<Colouring>,
    frozen: Option<Viewpoint>,
    last_viewpoint: Option<Viewpoint>,
}

impl Inspector {
    pub fn new(settings: Settings) -> Self {
        Self { settings, statistics: false, outlines: false, colouring: None, frozen: None, last_viewpoint: None }
    }

    /// Acts on a key, and says what it did if that does not show by itself.
    pub fn press(&mut self, key: Key) -> Option<&'static str> {
        match key {
            Key::Tab => self.statistics ^= true,
            Key::Key1 => self.outlines ^= true,
            Key::Key2 => self.toggle(Colouring::Cells),
            Key::Key3 => self.toggle(Colouring::Overdraw),
            Key::Key4 => self.toggle(Colouring::Depth),
            Key::Key5 => self.toggle(Colouring::Stencil),
            Key::Key6 => self.frozen = self.last_viewpoint.filter(|_| self.frozen.is_none()),
            Key::P => {
                self.settings.painter ^= true;
                return Some(if self.settings.painter { "Painter mode: no depth buffer" } else { "Depth buffer" });
            }
            Key::L => {
                let name;
                (self.settings.shading, name) = match self.settings.shading {
                    Shading::Lit => (Shading::Textured, "Shading: textured"),
                    Shading::Textured => (Shading::Gouraud, "Shading: Gouraud"),
                    Shading::Gouraud => (Shading::Flat, "Shading: flat"),
                    Shading::Flat => (Shading::Lit, "Shading: lit"),
                };
                return Some(name);
            }
            _ => {}
        }
        None
    }

    fn toggle(&mut self, colouring: Colouring) {
        self.colouring = (self.colouring != Some(colouring)).then_some(colouring);
    }

    /// Draws `game` with the views that are on, and gives the lines of text that go with them.
    pub fn draw<'a>(&mut self, game: &(impl Game<'a> + Sync + ?Sized)) -> (Picture, String) {
        let seen = OnceLock::new();
        let draw = |frame: &mut Frame<'_, 'a>| {
            if let Some(viewpoint) = self.frozen {
                frame.freeze_visibility(viewpoint);
            }
            game.draw(frame);
            if let (_, Some(level)) = seen.get_or_init(|| (frame.viewpoint(), frame.drawn_level()))
                && self.outlines
            {
                outline_portals(frame, level);
            }
        };
        let mut picture = match self.colouring {
            Some(_) => Picture::draw_probed(&self.settings, draw),
            None => Picture::draw(&self.settings, draw),
        };
        let (viewpoint, level) = seen.into_inner().unzip();
        let level = level.flatten();
        // The cell is looked up each time, since a new bake numbers the cells afresh.
        self.last_viewpoint = viewpoint.map(|viewpoint| Viewpoint { cell: None, ..viewpoint });
        match self.colouring {
            Some(colouring) => picture.recolour(|pixel, probe| match probe.subject {
                Subject::Object(_) if self.outlines && OUTLINE_COLOURS.contains(&pixel) => pixel,
                _ => colouring.apply(pixel, probe, level.as_ref()),
            }),
            None => game.overlay(&mut picture.band()),
        }
        let statistics = self.statistics.then(|| self.statistics(&picture, level.as_ref()));
        let lines = [
            statistics.as_deref(),
            self.outlines.then_some("Portals: green between cells, orange to the outdoors, pink with a door"),
            self.colouring.map(Colouring::legend),
            self.frozen.map(|_| "Visibility is frozen: move away to see what is culled"),
        ];
        (picture, lines.into_iter().flatten().collect::<Vec<_>>().join("\n"))
    }

    fn statistics(&self, picture: &Picture, level: Option<&Level>) -> String {
        let (stats, [width, height]) = (picture.stats(), picture.size());
        let viewer = level.map_or("none".into(), |level| cell_name(level, stats.viewer_cell));
        let used = stats.words as usize * 100 / list_words(&self.settings);
        format!(
            "viewer {viewer}  cells {}  portals {}  polygons {}  capacity {used}%  lists {}  dropped {}  {width}x{height}",
            stats.cells, stats.portals, stats.polygons, stats.parts, stats.dropped
        )
    }
}

/// The name that the map gives a cell, or else `outside` for the outdoors, its number, or `none` for no cell.
pub fn cell_name(level: &Level, cell: Option<CellId>) -> String {
    let Some(cell) = cell else { return "none".into() };
    let has_interiors = || level.file().section::<Cell>().iter().any(|cell| cell.layer != format::OUTDOORS);
    match level.cell_name(cell) {
        Some(name) => name.into(),
        None if level.layer_of(cell) == Some(format::OUTDOORS) && has_interiors() => "outside".into(),
        None => format!("cell {}", cell.0),
    }
}

fn outline_portals(frame: &mut Frame, level: &Level) {
    let cells = level.file().section::<Cell>();
    for portal in level.file().section::<Portal>() {
        if !portal.cells.iter().any(|&cell| frame.is_visible(CellId(cell))) {
            continue;
        }
        let [front, back] = portal.cells.map(|cell| cells[usize::from(cell)].layer);
        let colour = match (portal.outline.owner, front == back) {
            (format::NONE, true) => OUTLINE_COLOURS[0],
            (format::NONE, false) => OUTLINE_COLOURS[1],
            _ => OUTLINE_COLOURS[2],
        };
        // Drawn a little inside the opening, or the walls that frame it would hide half of each line.
        let corners: Vec<_> = level.vertex_indices(&portal.outline).map(|index| level.vertex(index).metres()).collect();
        let centre = corners.iter().sum::<postern::Vec3>() / corners.len() as f32;
        let inset = |index: usize| corners[index % corners.len()].move_towards(centre, 0.06).into();
        for index in 0..corners.len() {
            frame.line(inset(index), inset(index + 1), colour);
        }
    }
}

impl Colouring {
    fn legend(self) -> &'static str {
        match self {
            Self::Cells => "Cells: a colour for each",
            Self::Overdraw => "Overdraw: blue once, green twice, yellow 3 times, red more",
            Self::Depth => "Depth: a stripe a metre; red at 1 m, green at 6 m, blue at 40 m",
            Self::Stencil => "Stencil: a colour for each layer",
        }
    }

    fn apply(self, pixel: u16, probe: &Probe, level: Option<&Level>) -> u16 {
        let tint = match self {
            Self::Cells => level.and_then(|level| cell_of(level, probe.subject)).map_or([255; 3], distinct_colour),
            Self::Overdraw => OVERDRAW_COLOURS[usize::from(probe.writes).min(OVERDRAW_COLOURS.len() - 1)],
            Self::Stencil => distinct_colour(probe.stencil.into()),
            Self::Depth if probe.depth.is_infinite() => return 0,
            Self::Depth => {
                let (colour, is_odd) = (hue(probe.depth.clamp(1.0, 100.0).log2() / 8.0), probe.depth % 2.0 >= 1.0);
                return rgb565(colour.map(|channel| if is_odd { channel / 5 * 4 } else { channel }));
            }
        };
        // Some of the picture's brightness is kept, so that its shapes can still be made out.
        let brightness = rgb888(pixel).into_iter().max().map_or(0, u32::from);
        rgb565(tint.map(|channel| (u32::from(channel) * (100 + brightness).min(255) / 255) as u8))
    }
}

fn cell_of(level: &Level, subject: Subject) -> Option<u16> {
    match subject {
        Subject::Face(index) => level.file().section::<Face>().get(index as usize).map(|face| face.cell),
        Subject::Prop(index) => level.file().section::<Prop>().get(usize::from(index)).map(|prop| prop.cell),
        Subject::Nothing | Subject::Object(_) => None,
    }
}

/// A bright colour whose hue is far from those of nearby numbers, by steps of the golden angle.
fn distinct_colour(number: u16) -> [u8; 3] {
    hue(0.3 + f32::from(number) * 0.381_966)
}

/// The bright colour this many turns round the rainbow from red.
fn hue(turns: f32) -> [u8; 3] {
    [0.0, 2.0, 1.0].map(|third| {
        let distance = ((turns + third / 3.0).fract() * 6.0 - 3.0).abs();
        (60.0 + 195.0 * (distance - 1.0).clamp(0.0, 1.0)) as u8
    })
}
