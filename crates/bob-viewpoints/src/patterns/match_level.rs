//! The equivalence relations under which two passages match.

use bob_music::{Key, Pitch};

/// How closely the occurrences of a pattern match, from the strictest level to the loosest.
///
/// At every level the inter-onset intervals are equal.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum MatchLevel {
    /// The pitches are equal.
    Exact,
    /// The intervals are equal in semitones.
    Transposed,
    /// The intervals are equal in scale steps.
    Diatonic,
    /// The directions of the intervals are equal.
    Contour,
    /// The pitches are unconstrained.
    Rhythm,
}

/// The number of match levels.
pub(super) const LEVEL_COUNT: usize = MatchLevel::ALL.len();

impl MatchLevel {
    /// Every level, from the strictest to the loosest.
    pub const ALL: [Self; 5] =
        [Self::Exact, Self::Transposed, Self::Diatonic, Self::Contour, Self::Rhythm];

    /// Returns the name that identifies the level in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Transposed => "transposed",
            Self::Diatonic => "diatonic",
            Self::Contour => "contour",
            Self::Rhythm => "rhythm",
        }
    }

    /// Encodes `pitch`, which follows `previous_pitch` in `key`, as the value that must be equal in
    /// every occurrence at this level.
    pub fn encode_pitch(self, previous_pitch: Pitch, pitch: Pitch, key: Key) -> i32 {
        let previous_pitch = i32::from(previous_pitch);
        let pitch = i32::from(pitch);
        match self {
            Self::Exact => pitch,
            Self::Transposed => pitch - previous_pitch,
            Self::Diatonic => {
                key.compute_diatonic_step(pitch) - key.compute_diatonic_step(previous_pitch)
            }
            Self::Contour => (pitch - previous_pitch).signum(),
            Self::Rhythm => 0,
        }
    }
}
