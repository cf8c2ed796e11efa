//! Moving averages that summarise a player's style.

use crate::note_event::NoteEvent;
use crate::ticks::{PHRASE_GAP_TICKS, TICKS_PER_BEAT, is_on_beat};

/// Exponential moving averages over a player's notes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MovingAverages {
    pub pitch: f32,
    /// The absolute deviation from `pitch`, in semitones.
    pub pitch_deviation: f32,
    /// The size of melodic intervals in semitones, each limited to an octave.
    pub interval_size: f32,
    /// The natural logarithm of the inter-onset interval in ticks, limited to three beats.
    pub log_inter_onset: f32,
    /// The fraction of notes that end a phrase.
    pub phrase_end_rate: f32,
    /// The beat phase of on-beat notes, in ticks.
    pub on_beat_phase: f32,
    /// The beat phase of off-beat notes, in ticks.
    pub off_beat_phase: f32,
    /// The absolute deviation from `on_beat_phase` or `off_beat_phase`, in ticks.
    pub phase_deviation: f32,
    pub duration_class: f32,
    /// The absolute deviation from `duration_class`.
    pub duration_deviation: f32,
    pub velocity: f32,
    /// The absolute change in velocity between consecutive notes.
    pub velocity_change: f32,
}

/// The defaults are those of a typical soloist.
impl Default for MovingAverages {
    fn default() -> Self {
        Self {
            pitch: 65.0,
            pitch_deviation: 5.0,
            interval_size: 2.8,
            log_inter_onset: 1.75,
            phrase_end_rate: 0.09,
            on_beat_phase: 2.5,
            off_beat_phase: 8.5,
            phase_deviation: 1.1,
            duration_class: 5.0,
            duration_deviation: 2.0,
            velocity: 84.0,
            velocity_change: 8.0,
        }
    }
}

impl MovingAverages {
    /// Moves each average towards its value for `note` by the fraction `rate`.
    ///
    /// Deviations are measured from the means as they were before the update.
    #[inline]
    pub fn update_from_note(&mut self, note: &NoteEvent, previous_note: &NoteEvent, rate: f32) {
        let mean_phase = if is_on_beat(note.onset_tick) {
            &mut self.on_beat_phase
        } else {
            &mut self.off_beat_phase
        };
        let phase = note.beat_phase as f32;
        let pitch = f32::from(note.pitch);
        let duration_class = note.classify_duration() as f32;
        let interval_size = note.pitch.abs_diff(previous_note.pitch).min(12);
        let log_inter_onset = (note.inter_onset_ticks.min(3 * TICKS_PER_BEAT) as f32).ln();
        let ends_phrase = note.inter_onset_ticks >= PHRASE_GAP_TICKS;

        let update_average = |average: &mut f32, value: f32| *average += rate * (value - *average);
        update_average(&mut self.pitch_deviation, (pitch - self.pitch).abs());
        update_average(&mut self.pitch, pitch);
        update_average(&mut self.interval_size, interval_size.into());
        update_average(&mut self.log_inter_onset, log_inter_onset);
        update_average(&mut self.phrase_end_rate, ends_phrase.into());
        update_average(&mut self.phase_deviation, (phase - *mean_phase).abs());
        update_average(mean_phase, phase);
        update_average(&mut self.duration_deviation, (duration_class - self.duration_class).abs());
        update_average(&mut self.duration_class, duration_class);
        update_average(&mut self.velocity, note.velocity);
        update_average(&mut self.velocity_change, (note.velocity - previous_note.velocity).abs());
    }
}
