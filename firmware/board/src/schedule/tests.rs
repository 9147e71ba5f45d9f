extern crate std;

use std::vec::Vec;

use postern::{FrameList, Settings, Vec3};

use super::*;

const HEIGHT: u16 = 61;
/// Enough to fill two or three lists.
const SPECKS: u32 = 250;

/// Two cores and DMA, which finish their work in a random order.
struct Machine {
    schedule: Schedule<3>,
    random: fastrand::Rng,
    /// What lists may report.
    usages: [Usage; 4],
    jobs: [Option<Job>; 2],
    sending: Option<usize>,
    clock: u32,
    /// The ticks that the game has had, and those of the copy in each slot and the picture in each buffer.
    ticks: u32,
    slots: [u32; SLOTS],
    buffers: [u32; 3],
    /// The ticks and number of each row that was sent.
    panel: Vec<(u32, u16)>,
}

impl Machine {
    fn new(seed: u64) -> Self {
        let (schedule, random) = (Schedule::new(HEIGHT, 8), fastrand::Rng::with_seed(seed));
        let (jobs, panel) = ([None, None], Vec::new());
        let usages = [(0, 0), (SPECKS, 0), (SPECKS, 24), (SPECKS, 32)]
            .map(|(specks, top)| list_of_specks(specks, HEIGHT, top..HEIGHT).1);
        let mut machine = Self {
            schedule,
            random,
            usages,
            jobs,
            sending: None,
            clock: 0,
            ticks: 0,
            slots: [0; 2],
            buffers: [0; 3],
            panel,
        };
        machine.clock = u32::MAX - 50;
        machine.schedule.start(machine.clock);
        machine
    }

    fn run(&mut self, changed: bool, animated: bool) -> usize {
        let before = self.panel.len();
        for _ in 0..5000 {
            match self.random.usize(..4) {
                core @ 0..2 => match self.jobs[core].take() {
                    Some(job) => self.finish(job, changed, animated),
                    None => self.jobs[core] = self.schedule.next(self.clock),
                },
                2 => self.clock = self.clock.wrapping_add(u32::from(self.random.u8(..8) == 0)),
                _ => self.sending.take().into_iter().for_each(|_| self.schedule.sent()),
            }
            if let Some((buffer, rows)) = self.schedule.send() {
                assert_eq!(self.sending.replace(buffer), None);
                self.panel.extend(rows.map(|row| (self.buffers[buffer], row)));
            }
            self.assert_no_conflict();
        }
        self.panel.len() - before
    }

    fn finish(&mut self, job: Job, changed: bool, animated: bool) {
        match job {
            Job::Fill { slot, ticks, is_animated } => {
                self.ticks += ticks;
                self.slots[slot] = self.ticks;
                self.schedule.filled(slot, changed || is_animated);
            }
            Job::Build { slot, rows } => {
                let end = if self.random.u8(..6) == 0 { self.random.u16(rows.clone()) + 1 } else { rows.end };
                let animated = animated && rows.start == 0;
                self.schedule.built(slot, end, &self.usages[self.random.usize(..self.usages.len())], animated);
            }
            Job::Draw { slot, rows, buffer } => {
                assert_ne!(self.sending, Some(buffer));
                self.buffers[buffer] = self.slots[slot];
                self.schedule.drawn(slot, rows, buffer);
            }
        }
    }

    fn assert_no_conflict(&self) {
        let slot = |job: &Job| match *job {
            Job::Fill { slot, .. } | Job::Build { slot, .. } | Job::Draw { slot, .. } => slot,
        };
        match &self.jobs {
            [Some(Job::Fill { .. }), Some(Job::Fill { .. })] => panic!("both cores have the game"),
            [Some(Job::Draw { buffer: one, .. }), Some(Job::Draw { buffer: other, .. })] => assert_ne!(one, other),
            [Some(one), Some(other)] => assert_ne!(slot(one), slot(other)),
            _ => {}
        }
    }
}

#[test]
fn the_panel_gets_whole_pictures_in_order_however_the_work_interleaves() {
    for seed in 0..100 {
        let mut machine = Machine::new(seed);
        assert!(machine.run(true, false) > 10 * usize::from(HEIGHT));
        let mut last = 0;
        for picture in machine.panel.chunks(HEIGHT.into()) {
            let ticks = picture[0].0;
            assert!(ticks > last && picture.iter().zip(0..).all(|(&sent, row)| sent == (ticks, row)));
            last = ticks;
        }
    }
}

#[test]
fn a_still_game_is_drawn_only_while_something_in_view_is_animated() {
    for seed in 0..20 {
        let mut machine = Machine::new(seed);
        machine.run(true, true);
        assert!(machine.run(false, true) > 10 * usize::from(HEIGHT));
        machine.run(false, false);
        let ticks = machine.ticks;
        assert_eq!(machine.run(false, false), 0);
        assert!(machine.ticks > ticks && machine.panel.len().is_multiple_of(HEIGHT.into()));
    }
}

#[test]
fn strips_learn_where_a_picture_is_busy_and_stop_overflowing() {
    let mut strips = Strips::new(240);
    let mut cut = |specks| {
        let (mut lists, mut overflows) = (0, 0);
        while let Some(rows) = strips.next(lists == 0) {
            let mut top = rows.start;
            while top < rows.end {
                let (end, usage) = list_of_specks(specks, 240, top..rows.end);
                (lists, overflows) = (lists + 1, overflows + u32::from(end != rows.end));
                strips.listed(top..end, &usage, false);
                top = end;
            }
        }
        (lists, overflows)
    };
    assert!(cut(SPECKS).1 > 0, "the picture should not fit in one list");
    let (lists, overflows) = (0..20).map(|_| cut(SPECKS)).last().unwrap();
    assert!(lists <= 4 && overflows == 0, "{lists} lists, {overflows} overflows");
    assert_eq!((0..3).map(|_| cut(10)).last(), Some((1, 0)));
}

/// Lists `rows` of a picture with `count` specks near the horizon. Gives where the list ends.
fn list_of_specks(count: u32, height: u16, rows: Range<u16>) -> (u16, Usage) {
    let (mut words, mut random) = ([0; 3000], fastrand::Rng::with_seed(1));
    let list = FrameList::build(&mut words, &Settings::new(320, height), rows, |frame| {
        frame.look(frame.viewpoint());
        for _ in 0..count {
            frame.particle(Vec3::new(10.0, 10.0 * random.f32() - 5.0, 3.0 * random.f32() - 1.5).into(), 0.05, 0xffff);
        }
    });
    (list.rows().end, Usage::of(&list))
}
