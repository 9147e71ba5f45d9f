//! One case with its poses and its baked file, as bytes that are loaded beside the image.

use bytemuck::{CheckedBitPattern, NoUninit, Pod, Zeroable};
use postern::{Settings, Shading, Vec3, Viewpoint};

/// The room that the image has for a job.
pub const JOB_BYTES: usize = 16 << 20;

/// What is done for each pose.
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, NoUninit, CheckedBitPattern)]
pub enum Task {
    /// Draws the level, or else the model, playing each of its clips in turn.
    #[default]
    Draw,
    /// Draws the level with a moving light at the eye.
    Torch,
    /// Draws [`Case::CROWD`] copies of the file's first model.
    Crowd,
    /// Draws [`Case::CROWD`] particles.
    Particles,
    /// Walks on from the pose, and measures each two ticks.
    Walk,
    /// Draws the demo at even steps along its tour. It takes no poses.
    Tour,
    /// Measures each two ticks of that tour.
    TourTicks,
    /// Finds the baked light below the eye.
    LightAt,
    /// Opens the file.
    Open,
}

/// How a job is run.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, NoUninit, CheckedBitPattern)]
pub struct Case {
    /// What is measured.
    pub task: Task,
    /// An index into [`Self::SHADINGS`].
    pub shading: u8,
    /// Whether mipmaps are used.
    pub mips: bool,
    /// Whether there is no depth buffer.
    pub painter: bool,
    /// Whether the frame list is a level's, for 96 KiB in all, and not the default.
    pub long_list: bool,
    /// Whether each band is sent to an embedded-graphics `DrawTarget`.
    pub draw_target: bool,
}

impl Case {
    /// Each shading, with its name.
    pub const SHADINGS: [(Shading, &str); 4] = [
        (Shading::Lit, "lit"),
        (Shading::Textured, "textured"),
        (Shading::Gouraud, "gouraud"),
        (Shading::Flat, "flat"),
    ];
    /// The things in a crowd.
    pub const CROWD: u16 = 64;

    /// Whether the image needs its `demo` feature.
    pub fn needs_demo(&self) -> bool {
        matches!(self.task, Task::Tour | Task::TourTicks)
    }

    pub(crate) fn settings(&self, width: u16, height: u16) -> Settings {
        let (shading, _) = Self::SHADINGS[usize::from(self.shading)];
        Settings { shading, mips: self.mips, painter: self.painter, ..Settings::new(width, height) }
    }
}

/// A camera, in metres.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Pose {
    /// Where it is.
    pub eye: [f32; 3],
    /// What it looks at.
    pub at: [f32; 3],
}

impl Pose {
    /// Metres from the floor to the eye in a level.
    pub const EYE_HEIGHT: f32 = 1.5;

    pub(crate) fn viewpoint(&self) -> Viewpoint {
        Viewpoint::look_at(Vec3::from(self.eye), Vec3::from(self.at))
    }
}

/// A case and its inputs.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// How it is run.
    pub case: Case,
    /// One for each frame.
    pub poses: &'a [Pose],
    /// The baked file, aligned to 4 bytes.
    pub file: &'a [u8],
}

/// The case, padded to keep what follows aligned, and then the number of poses.
const HEADER_BYTES: usize = 16;

impl<'a> Job<'a> {
    /// Gives `write` the job's bytes, piece by piece.
    pub fn write(&self, mut write: impl FnMut(&[u8])) {
        write(bytemuck::bytes_of(&self.case));
        write(&[0; HEADER_BYTES - 4 - size_of::<Case>()]);
        write(&(self.poses.len() as u32).to_le_bytes());
        write(bytemuck::cast_slice(self.poses));
        write(self.file);
    }

    /// Reads what [`Self::write`] wrote.
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let (header, rest) = bytes.split_first_chunk::<HEADER_BYTES>()?;
        let case = *bytemuck::checked::try_from_bytes(&header[..size_of::<Case>()]).ok()?;
        let count = u32::from_le_bytes(*header.last_chunk()?) as usize;
        let (poses, file) = rest.split_at_checked(count * size_of::<Pose>())?;
        Some(Self { case, poses: bytemuck::try_cast_slice(poses).ok()?, file })
    }
}
