//! What each task puts in a frame.

use postern::{Animation, Baked, Frame, Instance, Level, Model, Movers, MovingLight, Point, Vec3};

use crate::{Case, Pose, Task};

/// What a game would keep from frame to frame.
pub struct Scene<'a> {
    task: Task,
    level: Option<(Level<'a>, Movers)>,
    model: Option<Model<'a>>,
}

impl<'a> Scene<'a> {
    /// Not inlined, so that its temporaries are off the stack while frames are drawn.
    #[inline(never)]
    pub fn new(task: Task, file: Baked<'a>) -> Self {
        Self { task, level: file.level().map(|level| (level, Movers::new(&level))), model: file.model_at(0) }
    }

    /// Describes the frame at `index`.
    pub fn draw(&self, frame: &mut Frame<'_, 'a>, pose: &Pose, index: usize) {
        frame.look(pose.viewpoint());
        frame.set_time(7 * index as u32);
        if self.task == Task::Torch {
            frame.light(MovingLight { position: Vec3::from(pose.eye).into(), radius: 8.0, brightness: 0.5 });
        }
        if let Some((level, movers)) = &self.level {
            frame.level(level, movers);
        }
        match (self.task, &self.model) {
            (Task::Particles, _) => crowd().for_each(|place| frame.particle(place, 0.2, 0xffe0)),
            (Task::Crowd, Some(model)) => crowd().for_each(|place| frame.model(model, &Instance::at(place))),
            (_, Some(model)) if self.level.is_none() => {
                frame.model(model, &Instance::at(Point::default()).playing(animation(model, index)));
            }
            _ => {}
        }
    }
}

/// A square grid around the origin, with a metre between neighbours.
fn crowd() -> impl Iterator<Item = Point> {
    let side = i32::from(Case::CROWD.isqrt());
    let along = move |step: i32| (2 * step + 1 - side) * Point::METRE / 2;
    (0..side).flat_map(move |row| (0..side).map(move |column| Point([along(column), along(row), 0])))
}

fn animation(model: &Model, index: usize) -> Animation {
    let clip = index.checked_rem(model.clips().count()).and_then(|clip| model.clip_at(clip));
    let mut animation = clip.map(Animation::looped).unwrap_or_default();
    animation.advance(0.13 * index as f32);
    animation
}
