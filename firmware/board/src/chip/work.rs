//! The loop that both cores run, and the memory that they share. The [`Schedule`] says who may touch what.

use core::cell::{RefCell, UnsafeCell};
use core::ops::Range;

use critical_section::Mutex;
use postern::{Band, Frame, FrameList, Game, Usage};

use super::config::hal::pac::interrupt;
use super::config::{BAND_ROWS, BUFFERS, LIST_WORDS, SETTINGS};
use super::director::Director;
use super::link::{self, Label};
use super::{clock, setup::SecondCore};
use crate::schedule::{Job, SLOTS, Schedule};
use crate::text;

const BAND_PIXELS: usize = BAND_ROWS as usize * SETTINGS.width as usize;

static SCHEDULE: Mutex<RefCell<Schedule<BUFFERS>>> =
    Mutex::new(RefCell::new(Schedule::new(SETTINGS.height, BAND_ROWS)));
static WORDS: [Scheduled<[u32; LIST_WORDS]>; SLOTS] = [const { Scheduled::new([0; LIST_WORDS]) }; SLOTS];
static PIXELS: [Scheduled<[u16; BAND_PIXELS]>; BUFFERS] = [const { Scheduled::new([0; BAND_PIXELS]) }; BUFFERS];
static LABELS: [Scheduled<Label>; BUFFERS] = [const { Scheduled::new(Label { ticks: 0, readout: None }) }; BUFFERS];
/// For each core. While it builds a list, it uses this as scratch.
static DEPTH: [Scheduled<[u32; BAND_PIXELS / 2]>; 2] = [const { Scheduled::new([0; BAND_PIXELS / 2]) }; 2];

/// A value that is touched only by the jobs that the schedule gives it to.
struct Scheduled<T>(UnsafeCell<T>);

// SAFETY: jobs that write a value never overlap with others that use it, and the critical section orders them.
unsafe impl<T: Send + Sync> Sync for Scheduled<T> {}

impl<T> Scheduled<T> {
    const fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }
}

struct Slot<G> {
    game: G,
    label: Label,
    list: Option<FrameList<'static, 'static>>,
}

struct Stage<G: 'static> {
    director: Scheduled<Director<'static, G>>,
    slots: &'static [Scheduled<Slot<G>>; SLOTS],
}

/// Not inlined, so that its copies of the game are not yet on the stack while the game is made.
#[inline(never)]
pub fn run<G: Game<'static> + Clone + Send + Sync + 'static>(game: &mut G, second_core: SecondCore) -> ! {
    // SAFETY: this function never returns or unwinds, so its borrows last for ever.
    let game: &'static mut G = unsafe { &mut *core::ptr::from_mut(game) };
    let slots = [Slot::new(game), Slot::new(game)];
    // SAFETY: as above.
    let slots = unsafe { &*core::ptr::from_ref(&slots) };
    let stage = Stage { slots, director: Scheduled::new(Director::new(game)) };
    // SAFETY: as above.
    let stage: &'static Stage<G> = unsafe { &*core::ptr::from_ref(&stage) };
    report(|schedule| schedule.start(clock::now()));
    second_core.start(|| stage.work(1));
    stage.work(0)
}

impl<G: Clone> Slot<G> {
    #[inline(never)]
    fn new(game: &G) -> Scheduled<Self> {
        Scheduled::new(Self { game: game.clone(), label: Label::default(), list: None })
    }
}

/// Not inlined, like the two that follow, so that the game's code stays out of the functions that run from RAM.
#[inline(never)]
fn game_draw<G: Game<'static>>(game: &G, frame: &mut Frame<'_, 'static>) {
    game.draw(frame);
}

#[inline(never)]
fn game_overlay<G: Game<'static>>(slot: &Slot<G>, band: &mut Band) {
    slot.game.overlay(band);
    if let Some(rate) = slot.label.readout {
        text::readout(band, rate);
    }
}

#[inline(never)]
fn game_copy<G: Clone>(copy: &mut G, game: &G) {
    copy.clone_from(game);
}

impl<G: Game<'static> + Clone> Stage<G> {
    #[inline(never)]
    fn work(&self, core: usize) -> ! {
        loop {
            match critical_section::with(|lock| SCHEDULE.borrow_ref_mut(lock).next(clock::now())) {
                Some(Job::Fill { slot, ticks, is_animated }) => self.fill(slot, ticks, is_animated),
                Some(Job::Build { slot, rows }) => self.build(slot, rows, core),
                Some(Job::Draw { slot, rows, buffer }) => self.draw(slot, rows, buffer, core),
                None => cortex_m::asm::wfe(),
            }
        }
    }

    #[inline(never)]
    fn fill(&self, index: usize, ticks: u32, is_animated: bool) {
        // SAFETY: this job has the game and the slot to itself.
        let (director, slot) = unsafe { (&mut *self.director.0.get(), &mut *self.slots[index].0.get()) };
        let changed = ticks == 0 || director.advance(ticks, is_animated);
        // For its later strips of a picture, a slot has the right copy already.
        if changed && (ticks > 0 || slot.label.ticks != director.label.ticks) {
            game_copy(&mut slot.game, director.game);
            slot.label = director.label;
        }
        report(|schedule| schedule.filled(index, changed));
    }

    #[inline(never)]
    fn build(&self, index: usize, rows: Range<u16>, core: usize) {
        // SAFETY: this job has the slot to itself.
        let slot = unsafe { &mut *self.slots[index].0.get() };
        slot.list = None;
        // SAFETY: only the slot's list borrows these words, and it has just been dropped. Each core has its own depth.
        let (words, scratch) = unsafe { (&mut *WORDS[index].0.get(), &mut *DEPTH[core].0.get()) };
        let list = FrameList::build_with_scratch(words, scratch, &SETTINGS, rows, |frame| game_draw(&slot.game, frame));
        let list = slot.list.insert(list);
        let (end, usage, is_animated) = (list.rows().end, Usage::of(list), list.stats().animated);
        report(|schedule| schedule.built(index, end, &usage, is_animated));
    }

    #[inline(never)]
    fn draw(&self, index: usize, rows: Range<u16>, buffer: usize, core: usize) {
        // SAFETY: this job may read the slot and has the buffer to itself, and each core has its own depth.
        let (slot, pixels, label, depth) = unsafe {
            let slot = &*self.slots[index].0.get();
            (slot, &mut *PIXELS[buffer].0.get(), &mut *LABELS[buffer].0.get(), &mut *DEPTH[core].0.get())
        };
        let mut band = Band::new(&SETTINGS, rows.clone(), pixels).with_depth(bytemuck::cast_slice_mut(depth));
        if let Some(list) = &slot.list {
            list.draw(&mut band);
        }
        game_overlay(slot, &mut band);
        *label = slot.label;
        report(|schedule| schedule.drawn(index, rows, buffer));
    }
}

/// Tells the schedule some news, starts DMA if it can go on, and wakes a core that is waiting for a job.
fn report(news: impl FnOnce(&mut Schedule<BUFFERS>)) {
    critical_section::with(|lock| {
        let mut schedule = SCHEDULE.borrow_ref_mut(lock);
        news(&mut schedule);
        send_next(&mut schedule);
    });
    cortex_m::asm::dsb();
    cortex_m::asm::sev();
}

#[inline(never)]
fn send_next(schedule: &mut Schedule<BUFFERS>) {
    let Some((buffer, rows)) = schedule.send() else { return };
    // SAFETY: no job has this buffer until the schedule is told that it is sent.
    let (pixels, label) = unsafe { (&*PIXELS[buffer].0.get(), *LABELS[buffer].0.get()) };
    if rows.start == 0 {
        link::begin_picture(label);
    }
    link::send(&pixels[..rows.len() * usize::from(SETTINGS.width)]);
}

#[interrupt]
fn DMA_IRQ_0() {
    report(|schedule| {
        link::acknowledge_interrupt();
        schedule.sent();
    });
}
