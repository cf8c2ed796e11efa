//! A bit set of the 128 MIDI pitches.

use std::ops::{BitAnd, BitOr, RangeInclusive};

use crate::Pitch;

/// A set of MIDI pitches. Every pitch that is passed to a method must be less than 128.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PitchSet(u128);

impl PitchSet {
    /// The set of every pitch.
    pub const ALL: Self = Self(u128::MAX);

    /// Creates the set of the pitches in `range`.
    pub fn from_range(range: RangeInclusive<Pitch>) -> Self {
        range.collect()
    }

    /// Creates the set of the pitch class of `pitch` in every octave.
    pub fn from_pitch_class(pitch: Pitch) -> Self {
        (pitch % 12..128).step_by(12).collect()
    }

    /// Returns whether the set contains `pitch`.
    pub fn contains(self, pitch: Pitch) -> bool {
        (self.0 >> pitch) & 1 == 1
    }

    /// Returns whether the set contains no pitch.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Returns whether the set contains exactly one pitch.
    pub fn is_singleton(self) -> bool {
        self.0.is_power_of_two()
    }

    /// Iterates over the pitches in ascending order.
    pub fn iter(self) -> impl Iterator<Item = Pitch> {
        (0..128).filter(move |&pitch| self.contains(pitch))
    }

    /// Returns the pitches of this set that are not in `other`.
    pub fn without_pitches(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// Returns this set, or `fallback` if this set is empty.
    pub fn or_if_empty(self, fallback: Self) -> Self {
        if self.is_empty() { fallback } else { self }
    }
}

impl FromIterator<Pitch> for PitchSet {
    fn from_iter<I: IntoIterator<Item = Pitch>>(pitches: I) -> Self {
        Self(pitches.into_iter().fold(0, |bits, pitch| bits | (1 << pitch)))
    }
}

impl BitAnd for PitchSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for PitchSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
