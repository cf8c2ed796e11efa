//! The per-bar values that all three instruments read.

use std::ops::Range;

use bob_music::{Chord, Pitch, PlayedBeats, PlayedNote, SeededRng};
use rand::RngExt;

use crate::BarContext;
use crate::energy::EnergyState;
use crate::intensity::MEDIUM_INTENSITY;
use crate::pulse::{Pulse, build_pulses};

/// The shortest interval between two notes that an instrument can play cleanly.
const MIN_INTER_ONSET_MS: f64 = 80.0;
/// The largest random delay of a note.
const MAX_ONSET_JITTER_MS: f64 = 6.0;
const MIN_NOTE_BEATS: PlayedBeats = PlayedBeats(0.02);

/// A [`BarContext`] with its pulses and the band's current energy.
pub(crate) struct BarState<'a> {
    pub(crate) context: &'a BarContext<'a>,
    pub(crate) energy: EnergyState,
    pub(crate) pulses: Vec<Pulse<'a>>,
    /// The number of the meter's pulses that are omitted before a pickup.
    pub(crate) missing_pulse_count: usize,
}

impl<'a> BarState<'a> {
    pub(crate) fn new(context: &'a BarContext<'a>, energy: EnergyState) -> Self {
        let bar = &context.bar;
        let missing_pulse_count =
            bar.meter.iter_pulses().filter(|&offset| offset < bar.missing_length).count();
        Self { context, energy, pulses: build_pulses(context), missing_pulse_count }
    }

    /// Returns the chord of pulse `pulse_index`, or the next bar's chord if the index is past the
    /// end.
    pub(crate) fn find_pulse_chord(&self, pulse_index: usize) -> Option<&'a Chord> {
        self.pulses.get(pulse_index).map_or(self.context.next_chord, |pulse| pulse.chord)
    }

    /// Converts `milliseconds` to quarter notes at this bar's tempo.
    pub(crate) fn milliseconds_to_beats(&self, milliseconds: f64) -> PlayedBeats {
        self.context.groove.milliseconds_to_beats(milliseconds)
    }

    /// Computes the target note density, from -1 (sparse) to 1 (dense). It rises with the energy
    /// level and falls with the tempo.
    pub(crate) fn compute_target_density(&self) -> f64 {
        let tempo_offset = ((140.0 - self.context.groove.tempo) / 200.0).max(-0.8);
        (2.0 * (self.energy.level - MEDIUM_INTENSITY) + tempo_offset).clamp(-1.0, 1.0)
    }

    /// Returns whether notes that are `inter_onset_beats` apart can be played cleanly.
    pub(crate) fn is_playable(&self, inter_onset_beats: PlayedBeats) -> bool {
        inter_onset_beats >= self.milliseconds_to_beats(MIN_INTER_ONSET_MS)
    }

    /// Scales `velocity` by the energy level. `dynamic_range` is the difference between the lowest
    /// and highest results, as a fraction of `velocity`.
    pub(crate) fn scale_velocity(&self, velocity: f64, dynamic_range: f64) -> f64 {
        velocity * (1.0 + dynamic_range * (self.energy.level - MEDIUM_INTENSITY))
    }

    /// Creates a note for `span`, with a small random delay and a random variation of `velocity`.
    pub(crate) fn humanise_note(
        &self,
        span: Range<PlayedBeats>,
        pitch: Pitch,
        velocity: f64,
        rng: &mut SeededRng,
    ) -> PlayedNote {
        let onset =
            span.start + self.milliseconds_to_beats(rng.random_range(0.0..MAX_ONSET_JITTER_MS));
        let velocity = (velocity * rng.random_range(0.93..1.07)).clamp(1.0, 127.0);
        PlayedNote::new(
            onset,
            (span.end - onset).max(MIN_NOTE_BEATS),
            pitch,
            velocity.round() as u8,
        )
    }
}
