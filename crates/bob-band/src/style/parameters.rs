//! The parameters that define an accompaniment style.

use bob_music::{Pitch, PlayedBeats, Seconds};

use crate::pattern::PatternSet;
use crate::voicing::VoicingOptions;

/// The patterns, velocities and articulation of the three instruments in one feel.
pub(crate) struct Style {
    /// Whether the bass plays a walking line instead of `bass_patterns` where the meter allows.
    pub(crate) prefers_walking_bass: bool,
    pub(crate) bass_patterns: PatternSet,
    /// The velocity of an unaccented bass note at medium energy.
    pub(crate) bass_velocity: f64,
    pub(crate) piano_patterns: PatternSet,
    /// The velocity of an unaccented piano note at medium energy.
    pub(crate) piano_velocity: f64,
    pub(crate) voicing: VoicingOptions,
    /// The duration of a piano chord that is not held.
    pub(crate) piano_staccato_ms: f64,
    /// The longest delay between consecutive notes of a rolled chord, or 0 if chords are not
    /// rolled.
    pub(crate) max_roll_step_ms: f64,
    /// The duration of a note that is inserted into a pattern at a chord change.
    pub(crate) inserted_note_beats: PlayedBeats,
    pub(crate) cymbal: DrumPart,
    pub(crate) snare: DrumPart,
    pub(crate) kick_patterns: PatternSet,
    /// The velocity of fills and crashes, relative to that in swing.
    pub(crate) accent_gain: f64,
    /// The duration of the tune's final chord.
    pub(crate) final_chord_seconds: Seconds,
}

/// The patterns of one of the drummer's hands, and the drums on which they are played.
pub(crate) struct DrumPart {
    pub(crate) low_energy_drum: Pitch,
    pub(crate) high_energy_drum: Pitch,
    pub(crate) patterns: PatternSet,
}

impl DrumPart {
    /// Returns the drum that is played at the current energy.
    pub(crate) fn select_drum(&self, is_high_energy: bool) -> Pitch {
        if is_high_energy { self.high_energy_drum } else { self.low_energy_drum }
    }
}
