//! Scheduling of key events, and mixing of all roles to stereo.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use bob_music::{Instrument, Pitch, Role, Seconds};

use crate::block::BLOCK_FRAMES;
use crate::engine::SampleEngine;
use crate::reverb::Reverb;
use crate::sound_bank::SoundBank;

/// The 16-bit samples of the left and right channels at one instant.
pub type StereoFrame = [i16; 2];

/// The supported sample rates, in hertz.
pub const SAMPLE_RATE_RANGE: RangeInclusive<u32> = 16_000..=192_000;

/// The supported levels of a role. A level is a factor on the role's amplitude.
pub const LEVEL_RANGE: RangeInclusive<f32> = 0.0..=1.5;

/// The amplitude above which the limiter compresses the mix.
const LIMITER_THRESHOLD: f32 = 0.7;

/// The amplitude that the limiter's output approaches but never reaches.
const LIMITER_CEILING: f32 = 0.99;

/// The time in which a level changes by 1. An instantaneous change would be audible as a click.
const LEVEL_RAMP_SECONDS: f32 = 0.08;

/// A key event that has not taken effect yet.
struct ScheduledEvent {
    /// The time, in frames from the start.
    frame: u64,
    role: Role,
    pitch: Pitch,
    /// Zero for a release.
    velocity: u8,
}

/// The routing and the gain of one role.
#[derive(Clone, Copy)]
struct ChannelStrip {
    /// The index of the engine that has the role's instrument.
    engine_index: usize,
    /// The level that the user set.
    level: f32,
    /// The gain that matches the instrument to the built-in loudness.
    trim_gain: f32,
    /// The gain in effect. It ramps towards [`Self::target_gain`].
    current_gain: f32,
}

impl ChannelStrip {
    fn target_gain(&self) -> f32 {
        self.level * self.trim_gain
    }
}

/// A stereo synthesiser with one instrument for each [`Role`].
///
/// Schedule events with [`Self::schedule_key_event`], and then call [`Self::render_until`].
pub struct Synthesiser {
    bank: SoundBank,
    /// The engines in order of precedence: that of any custom SoundFont, and then the built-in ones.
    engines: Vec<SampleEngine>,
    reverb: Reverb,
    /// Indexed by [`Role`].
    strips: [ChannelStrip; Role::ALL.len()],
    sample_rate: u32,
    /// Sorted by frame.
    pending_events: VecDeque<ScheduledEvent>,
    rendered_frame_count: u64,
}

impl Synthesiser {
    /// Creates a synthesiser that plays the built-in bank.
    ///
    /// # Panics
    ///
    /// Panics if `sample_rate` is outside [`SAMPLE_RATE_RANGE`].
    pub fn new(sample_rate: u32) -> Self {
        Self::with_bank(sample_rate, &SoundBank::default())
    }

    /// Creates a synthesiser that plays `bank`. Each role has its default instrument, at level 1.
    ///
    /// # Panics
    ///
    /// Panics if `sample_rate` is outside [`SAMPLE_RATE_RANGE`].
    pub fn with_bank(sample_rate: u32, bank: &SoundBank) -> Self {
        let mut engines = Vec::new();
        if let Some(font) = bank.custom_font() {
            engines.push(SampleEngine::new(font, None, sample_rate));
        }
        for role in Role::ALL {
            engines.push(SampleEngine::new(SoundBank::built_in_font(), Some(role), sample_rate));
        }
        let strip = ChannelStrip { engine_index: 0, level: 1.0, trim_gain: 1.0, current_gain: 1.0 };
        let mut synthesiser = Self {
            bank: bank.clone(),
            engines,
            reverb: Reverb::new(sample_rate),
            strips: [strip; Role::ALL.len()],
            sample_rate,
            pending_events: VecDeque::new(),
            rendered_frame_count: 0,
        };
        for role in Role::ALL {
            synthesiser.set_instrument(role, role.default_instrument().program);
        }
        synthesiser
    }

    /// Selects the General MIDI `program` for the later notes of `role`. It has no effect if the bank
    /// lacks that program.
    ///
    /// It neither allocates nor locks, so the audio thread may call it.
    pub fn set_instrument(&mut self, role: Role, program: u8) {
        let instrument = Instrument { program, ..role.default_instrument() };
        let Some(engine_index) =
            self.engines.iter().position(|engine| engine.can_play(role, instrument))
        else {
            return;
        };
        let strip = &mut self.strips[role as usize];
        strip.engine_index = engine_index;
        strip.trim_gain = self.bank.find_trim_gain(instrument);
        self.engines[engine_index].set_program(role, program);
    }

    /// Ramps `role` to `level`, where 1 is the default. Before the first frame is rendered, the change
    /// is immediate. `level` is clamped to [`LEVEL_RANGE`], and NaN is treated as zero.
    ///
    /// It neither allocates nor locks, so the audio thread may call it.
    pub fn set_level(&mut self, role: Role, level: f32) {
        // Unlike `clamp`, `max` replaces NaN with the bound.
        self.strips[role as usize].level = level.max(*LEVEL_RANGE.start()).min(*LEVEL_RANGE.end());
    }

    /// Schedules a key press at `seconds` after the first frame, or a release if `velocity` is zero.
    /// Simultaneous events take effect in the order in which they were scheduled.
    ///
    /// It may allocate.
    pub fn schedule_key_event(&mut self, seconds: Seconds, role: Role, pitch: Pitch, velocity: u8) {
        let frame = seconds.to_frames(self.sample_rate).round() as u64;
        let index = self.pending_events.partition_point(|event| event.frame <= frame);
        self.pending_events.insert(index, ScheduledEvent { frame, role, pitch, velocity });
    }

    /// Renders every remaining block that ends at or before `seconds` after the first frame, and
    /// passes each to `on_block`.
    ///
    /// It neither allocates nor locks, so the audio thread may call it.
    pub fn render_until(&mut self, seconds: Seconds, mut on_block: impl FnMut(&[StereoFrame])) {
        let end_frame = seconds.to_frames(self.sample_rate);
        while (self.rendered_frame_count + BLOCK_FRAMES as u64) as f64 <= end_frame {
            let block_midpoint = self.rendered_frame_count + BLOCK_FRAMES as u64 / 2;
            while let Some(event) =
                self.pending_events.pop_front_if(|event| event.frame < block_midpoint)
            {
                self.dispatch_event(&event);
            }
            self.ramp_gains();
            let mut mix = [[0.0; BLOCK_FRAMES]; 2];
            let mut reverb_input = [0.0; BLOCK_FRAMES];
            for engine in &mut self.engines {
                engine.render_block(&mut mix, &mut reverb_input);
            }
            self.reverb.process_block(&reverb_input, &mut mix);
            for sample in mix.as_flattened_mut() {
                *sample = limit_amplitude(*sample) * f32::from(i16::MAX);
            }
            let frames: [StereoFrame; BLOCK_FRAMES] =
                std::array::from_fn(|frame| [mix[0][frame] as i16, mix[1][frame] as i16]);
            on_block(&frames);
            self.rendered_frame_count += BLOCK_FRAMES as u64;
        }
    }

    /// Sends `event` to the engines.
    fn dispatch_event(&mut self, event: &ScheduledEvent) {
        let ScheduledEvent { role, pitch, velocity, .. } = *event;
        if velocity == 0 {
            // The role may have moved to another engine since the key was pressed.
            for engine in &mut self.engines {
                engine.release_note(role, pitch);
            }
        } else {
            self.engines[self.strips[role as usize].engine_index].start_note(role, pitch, velocity);
        }
    }

    /// Moves each role's gain towards its target by the amount for one block.
    fn ramp_gains(&mut self) {
        if self.strips.iter().all(|strip| strip.current_gain == strip.target_gain()) {
            return;
        }
        let elapsed_seconds = match self.rendered_frame_count {
            0 => f32::INFINITY,
            _ => BLOCK_FRAMES as f32 / self.sample_rate as f32,
        };
        for strip in &mut self.strips {
            let max_change = strip.trim_gain * elapsed_seconds / LEVEL_RAMP_SECONDS;
            strip.current_gain = strip
                .target_gain()
                .clamp(strip.current_gain - max_change, strip.current_gain + max_change);
        }
        // A MIDI channel can only attenuate, so the highest gain becomes the master gain.
        let master_gain = self.strips.iter().map(|strip| strip.current_gain).fold(1.0, f32::max);
        for engine in &mut self.engines {
            engine.set_master_gain(master_gain);
            for (role, strip) in Role::ALL.into_iter().zip(self.strips) {
                engine.set_channel_gain(role, strip.current_gain / master_gain);
            }
        }
    }
}

/// Compresses the part of `sample` that exceeds [`LIMITER_THRESHOLD`], so that the magnitude of the
/// result is below [`LIMITER_CEILING`].
fn limit_amplitude(sample: f32) -> f32 {
    let excess = (sample.abs() - LIMITER_THRESHOLD).max(0.0);
    let headroom = LIMITER_CEILING - LIMITER_THRESHOLD;
    let magnitude = sample.abs() - excess + headroom * excess / (headroom + excess);
    magnitude.copysign(sample)
}
