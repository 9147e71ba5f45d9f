//! Measures the demo along its tour.

use postern::{Baked, Controls, Frame, Game};
use postern_demo::Cottage;

use crate::picture::{self, Render};
use crate::{Case, Meter, Task, ticks};

/// About how many pictures of one lap are measured.
const PICTURES: u32 = 96;

#[inline(never)]
pub fn run<'a>(renderer: &mut dyn Render, file: Baked<'a>, case: Case, meter: &mut dyn Meter) {
    let mut game = start(file);
    let Some(game) = &mut game else { return };
    if case.task == Task::TourTicks {
        for _ in 0..Cottage::TOUR_TICKS / 2 {
            ticks::measure(game, Controls::default(), meter);
            meter.finish(ticks::outcome(game.walk()));
        }
        return;
    }
    for _ in 0..PICTURES {
        (0..Cottage::TOUR_TICKS / PICTURES).for_each(|_| game.tick(Controls::default()));
        picture::measure(
            renderer,
            case,
            &|frame: &mut Frame<'_, 'a>| game.draw(frame),
            &|band| game.overlay(band),
            meter,
        );
    }
}

/// Not inlined, so that its temporaries are off the stack while frames are drawn.
#[inline(never)]
fn start(file: Baked) -> Option<Cottage> {
    Cottage::new(file)
}
