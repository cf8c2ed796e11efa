//! A bit set of the twelve pitch classes.

use std::ops::BitOr;

use crate::Pitch;

/// A set of pitch classes, or of intervals above a root. Methods reduce each pitch modulo 12.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PitchClassSet(u16);

impl PitchClassSet {
    /// Creates the set of the pitch classes of `pitches`.
    pub fn from_pitches(pitches: &[Pitch]) -> Self {
        pitches.iter().copied().collect()
    }

    /// Returns the bit mask, in which bit `n` is set if the set contains pitch class `n`.
    pub fn bits(self) -> u16 {
        self.0
    }

    /// Returns whether the set contains the pitch class of `pitch`.
    pub fn contains(self, pitch: Pitch) -> bool {
        (self.0 >> (pitch % 12)) & 1 == 1
    }

    /// Returns this set with the pitch class of `pitch` added.
    pub fn with_pitch(self, pitch: Pitch) -> Self {
        Self(self.0 | (1 << (pitch % 12)))
    }

    /// Returns this set with the pitch class of `pitch` removed.
    pub fn without_pitch(self, pitch: Pitch) -> Self {
        Self(self.0 & !(1 << (pitch % 12)))
    }

    /// Transposes every member up by `semitones`.
    pub fn transpose_by(self, semitones: u8) -> Self {
        let shifted = u32::from(self.0) << (semitones % 12);
        Self((shifted | (shifted >> 12)) as u16 & 0xFFF)
    }

    /// Iterates over the pitch classes in ascending order.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..12).filter(move |&pitch_class| self.contains(pitch_class))
    }
}

impl FromIterator<Pitch> for PitchClassSet {
    fn from_iter<I: IntoIterator<Item = Pitch>>(pitches: I) -> Self {
        pitches.into_iter().fold(Self::default(), Self::with_pitch)
    }
}

impl BitOr for PitchClassSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
