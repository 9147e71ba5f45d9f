//! Who does what next. Each core asks for a [`Job`], does it, and says that it is done.
//!
//! A picture is cut into *strips*, as few as will each fit in a frame list. Strips go through two *slots* in turn;
//! a slot has a copy of the game and a list. While one slot is drawn as bands, the other is filled, so ticks and
//! visibility overlap drawing and sending, and when lists are the larger part of the work both cores build one.
//! Bands go through a ring of buffers, which DMA sends in order.
//!
//! This module only keeps the books. It never hands out a slot, a buffer or the game to two jobs that conflict,
//! and that is what makes it sound to share them.

mod strips;
#[cfg(test)]
mod tests;

use core::ops::Range;

use postern::Usage;
use strips::Strips;

pub const SLOTS: usize = 2;

/// The most ticks between two pictures. A game that is further behind slows down, instead of drawing ever less.
const MOST_TICKS: u32 = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Job {
    /// Run this many ticks of the game, then copy it to the slot. Has the game and the slot to itself.
    /// `is_animated` says that something in view moves with the clock.
    Fill { slot: usize, ticks: u32, is_animated: bool },
    /// Build the slot's list. Has the slot to itself.
    Build { slot: usize, rows: Range<u16> },
    /// Draw a band. Reads the slot, and has the buffer to itself.
    Draw { slot: usize, rows: Range<u16>, buffer: usize },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Empty,
    Busy,
    Unlisted,
    Listed,
}

#[derive(Clone, Copy)]
struct Slot {
    state: State,
    /// The first row that no band has been started for.
    row: u16,
    list_end: u16,
    strip_end: u16,
    /// How many bands are being drawn.
    readers: u8,
}

pub struct Schedule<const BUFFERS: usize> {
    band_rows: u16,
    strips: Strips,
    slots: [Slot; SLOTS],
    /// The slot that takes the next strip, and the one that gives the next band.
    filling: usize,
    draining: usize,
    game_is_busy: bool,
    /// The time up to which the game has been ticked.
    clock: u32,
    /// The rows in each buffer that is ready to send.
    drawn: [Option<Range<u16>>; BUFFERS],
    /// The buffer that is sent next, and how many from there on are in use.
    oldest: usize,
    in_use: usize,
    is_sending: bool,
}

impl<const BUFFERS: usize> Schedule<BUFFERS> {
    pub const fn new(height: u16, band_rows: u16) -> Self {
        assert!(band_rows.is_power_of_two());
        Self {
            band_rows,
            strips: Strips::new(height),
            slots: [Slot { state: State::Empty, row: 0, list_end: 0, strip_end: 0, readers: 0 }; SLOTS],
            filling: 0,
            draining: 0,
            game_is_busy: false,
            clock: 0,
            drawn: [const { None }; BUFFERS],
            oldest: 0,
            in_use: 0,
            is_sending: false,
        }
    }

    /// Starts the game's time at `clock`.
    pub fn start(&mut self, clock: u32) {
        self.clock = clock;
    }

    /// The most pressing job at `clock` ticks. Lists come first: bands can be shared out later, but a list cannot.
    pub fn next(&mut self, clock: u32) -> Option<Job> {
        self.build().or_else(|| self.fill(clock)).or_else(|| self.draw())
    }

    fn build(&mut self) -> Option<Job> {
        let slot =
            [self.draining, 1 - self.draining].into_iter().find(|&at| self.slots[at].state == State::Unlisted)?;
        self.slots[slot].state = State::Busy;
        Some(Job::Build { slot, rows: self.slots[slot].row..self.slots[slot].strip_end })
    }

    fn fill(&mut self, clock: u32) -> Option<Job> {
        if self.game_is_busy || self.slots[self.filling].state != State::Empty {
            return None;
        }
        let mut ticks = 0;
        if self.strips.is_between_pictures() {
            ticks = clock.wrapping_sub(core::mem::replace(&mut self.clock, clock)).min(MOST_TICKS);
            if ticks == 0 {
                return None;
            }
        }
        self.game_is_busy = true;
        self.slots[self.filling].state = State::Busy;
        Some(Job::Fill { slot: self.filling, ticks, is_animated: self.strips.is_animated })
    }

    fn draw(&mut self) -> Option<Job> {
        let (index, slot) = (self.draining, &mut self.slots[self.draining]);
        if slot.state != State::Listed || slot.row == slot.list_end || self.in_use == BUFFERS {
            return None;
        }
        // Bands end where the renderer's patches do, so that none is worked out twice.
        let rows = slot.row..slot.list_end.min((slot.row | (self.band_rows - 1)) + 1);
        slot.row = rows.end;
        slot.readers += 1;
        if slot.row == slot.strip_end {
            self.draining = 1 - index;
        }
        self.in_use += 1;
        Some(Job::Draw { slot: index, rows, buffer: Self::wrap(self.oldest + self.in_use - 1) })
    }

    /// Ends a [`Job::Fill`]. A new picture is begun only if it has `changed`.
    pub fn filled(&mut self, slot: usize, changed: bool) {
        self.game_is_busy = false;
        let Some(rows) = self.strips.next(changed) else {
            self.slots[slot].state = State::Empty;
            return;
        };
        self.slots[slot] = Slot { state: State::Unlisted, row: rows.start, strip_end: rows.end, ..self.slots[slot] };
        self.filling = 1 - slot;
    }

    /// Ends a [`Job::Build`], whose list reaches down to `end`.
    pub fn built(&mut self, slot: usize, end: u16, usage: &Usage, is_animated: bool) {
        let slot = &mut self.slots[slot];
        self.strips.listed(slot.row..end, usage, is_animated);
        (slot.state, slot.list_end) = (State::Listed, end);
    }

    /// Ends a [`Job::Draw`].
    pub fn drawn(&mut self, slot: usize, rows: Range<u16>, buffer: usize) {
        self.drawn[buffer] = Some(rows);
        let slot = &mut self.slots[slot];
        slot.readers -= 1;
        if slot.readers == 0 && slot.row == slot.list_end {
            slot.state = if slot.row == slot.strip_end { State::Empty } else { State::Unlisted };
        }
    }

    /// The buffer to start sending now, with its rows. DMA has it until [`Self::sent`].
    pub fn send(&mut self) -> Option<(usize, Range<u16>)> {
        if self.is_sending {
            return None;
        }
        let rows = self.drawn[self.oldest].take()?;
        self.is_sending = true;
        Some((self.oldest, rows))
    }

    pub fn sent(&mut self) {
        self.is_sending = false;
        self.oldest = Self::wrap(self.oldest + 1);
        self.in_use -= 1;
    }

    /// Not `%`, which is a call on the RP2040, and this runs in an interrupt.
    fn wrap(buffer: usize) -> usize {
        if buffer < BUFFERS { buffer } else { buffer - BUFFERS }
    }
}
