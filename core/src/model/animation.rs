//! Which clip a model is playing. This is all the state that an animated character needs.

use crate::fixed;
use crate::format::CLIP_SECOND;

/// One of a model's clips. It is only a number and a length, so a game can keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clip {
    pub(super) index: u16,
    pub(super) length: u32,
}

impl Clip {
    /// Its place among the model's clips.
    pub fn index(self) -> usize {
        self.index.into()
    }

    /// How long it lasts.
    pub fn seconds(self) -> f32 {
        self.length as f32 / CLIP_SECOND as f32
    }
}

/// Which clip a model is playing, and how far it has got. The default is the model's rest pose.
///
/// ```
/// # use postern_core::model::{Animation, Model};
/// fn tick(model: Model, animation: &mut Animation, is_walking: bool) {
///     animation.play(model.clip(if is_walking { "walk" } else { "idle" }), 0.2);
///     animation.tick();
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Animation {
    pub(super) playing: Playback,
    /// What is fading out, while `fade_left` is not 0.
    pub(super) fading: Playback,
    fade_left: u32,
    fade_length: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Playback {
    time: u32,
    length: u32,
    /// 0 for the rest pose, or else 1 more than the clip's index.
    pub number: u16,
    loops: bool,
}

impl Animation {
    /// Plays `clip` over and over. `None` stands for the rest pose, here and below.
    pub fn looped(clip: impl Into<Option<Clip>>) -> Self {
        Self { playing: Playback::new(clip.into(), true), ..Self::default() }
    }

    /// Plays `clip` once, and then holds its last pose.
    pub fn once(clip: impl Into<Option<Clip>>) -> Self {
        Self { playing: Playback::new(clip.into(), false), ..Self::default() }
    }

    /// Fades over to looping `clip`. Does nothing if it is doing so already, so it can be called on every tick.
    pub fn play(&mut self, clip: impl Into<Option<Clip>>, fade_seconds: f32) {
        self.fade_to(Playback::new(clip.into(), true), fade_seconds);
    }

    /// Fades over to playing `clip` once. Does nothing if it is doing so, or has done so and holds the last pose.
    pub fn play_once(&mut self, clip: impl Into<Option<Clip>>, fade_seconds: f32) {
        self.fade_to(Playback::new(clip.into(), false), fade_seconds);
    }

    /// Fades over to the rest pose.
    pub fn rest(&mut self, fade_seconds: f32) {
        self.play(None, fade_seconds);
    }

    /// Moves on by 1/60 s.
    pub fn tick(&mut self) {
        self.step(CLIP_SECOND / 60);
    }

    /// Moves on by `seconds`. It never goes back.
    pub fn advance(&mut self, seconds: f32) {
        self.step(steps(seconds));
    }

    /// Jumps to `seconds` after the start of the clip.
    pub fn seek(&mut self, seconds: f32) {
        self.playing.time = 0;
        self.playing.step(steps(seconds));
    }

    /// The clip that is playing or fading in.
    pub fn clip(&self) -> Option<Clip> {
        self.playing.number.checked_sub(1).map(|index| Clip { index, length: self.playing.length })
    }

    /// Whether it holds one pose: that at the end of a clip played once, or the rest pose.
    pub fn finished(&self) -> bool {
        self.playing.time == self.playing.length
    }

    /// Whether moving on would change nothing.
    pub fn is_still(&self) -> bool {
        self.finished() && self.fade_left == 0
    }

    /// How much of the pose is that of the fading clip, in Q15.
    pub(super) fn fading_share(&self) -> i32 {
        if self.fade_left == 0 { 0 } else { fixed::fraction(self.fade_left, self.fade_length) >> 15 }
    }

    fn fade_to(&mut self, next: Playback, seconds: f32) {
        if next.is_same_clip(&self.playing) {
            return;
        }
        let (length, share) = (steps(seconds), self.fading_share());
        let mut left = length;
        if share > 0 && next.loops && next.is_same_clip(&self.fading) {
            // Going back carries on from the present mix, without a jump.
            core::mem::swap(&mut self.playing, &mut self.fading);
            left -= ((u64::from(length) * share.min(1 << 15) as u64) >> 15) as u32;
        } else {
            if share < 1 << 14 {
                self.fading = self.playing;
            }
            self.playing = next;
        }
        (self.fade_left, self.fade_length) = (left, length);
        self.step(0);
    }

    fn step(&mut self, steps: u32) {
        self.playing.step(steps);
        self.fading.step(steps);
        self.fade_left = self.fade_left.saturating_sub(steps);
        if self.fade_left == 0 {
            *self = Self { playing: self.playing, ..Self::default() };
        }
    }
}

impl Playback {
    fn new(clip: Option<Clip>, loops: bool) -> Self {
        let rest = Self::default();
        clip.map_or(rest, |clip| Self { time: 0, length: clip.length, number: clip.index.wrapping_add(1), loops })
    }

    fn is_same_clip(&self, other: &Self) -> bool {
        (self.number, self.loops) == (other.number, other.loops)
    }

    fn step(&mut self, steps: u32) {
        self.time = self.time.saturating_add(steps);
        if self.time >= self.length {
            self.time = self.time.checked_rem(self.length).filter(|_| self.loops).unwrap_or(self.length);
        }
    }

    /// How far it is through its clip, as in a `Key`.
    pub fn phase(&self) -> u16 {
        ((fixed::fraction(self.time, self.length) + (1 << 13)) >> 14).clamp(0, 0xffff) as u16
    }
}

fn steps(seconds: f32) -> u32 {
    (seconds * CLIP_SECOND as f32 + 0.5) as u32
}
