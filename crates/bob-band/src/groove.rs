//! The tempo and feel, and the swing ratio that they imply.

use bob_music::{Feel, Meter, PlayedBeats};

/// The tempo and feel at which a bar is played.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Groove {
    /// The tempo, in quarter notes per minute.
    pub tempo: f64,
    /// The rhythmic style.
    pub feel: Feel,
}

impl Groove {
    /// Returns whether eighth notes swing in `meter`.
    pub(crate) fn is_swung_in(self, meter: Meter) -> bool {
        self.feel.is_swung() && meter.has_quarter_note_pulse()
    }

    /// Computes the position of the rhythm section's second eighth note, as a fraction of the beat.
    /// The swing ratio falls from about 2:1 at a tempo of 120 to 1.3:1 at 300.
    pub(crate) fn compute_offbeat_phase(self, meter: Meter) -> f64 {
        if self.is_swung_in(meter) {
            0.68 - 0.11 * ((self.tempo - 120.0) / 180.0).clamp(0.0, 1.0)
        } else {
            0.5
        }
    }

    /// Converts `milliseconds` to quarter notes at this tempo.
    pub(crate) fn milliseconds_to_beats(self, milliseconds: f64) -> PlayedBeats {
        PlayedBeats(milliseconds * self.tempo / 60_000.0)
    }
}
