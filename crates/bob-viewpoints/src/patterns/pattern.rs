//! A repeated passage and its occurrences.

use std::ops::Range;

use super::match_level::MatchLevel;

/// A passage that occurs several times in one melody.
#[derive(Debug, Clone, PartialEq)]
pub struct Pattern {
    /// How closely the occurrences match.
    pub level: MatchLevel,
    /// The number of notes in each occurrence.
    pub note_count: usize,
    /// The index of the first note of each occurrence, in ascending order. Occurrences never overlap.
    pub starts: Vec<usize>,
    /// The number of bits that the pattern saves in a description of the melody.
    pub significance_bits: f64,
}

impl Pattern {
    /// The default maximum number of patterns to find in one melody.
    pub const DEFAULT_MAX_COUNT: usize = 8;

    /// Iterates over the range of note indices of each occurrence.
    pub fn iter_occurrences(&self) -> impl Iterator<Item = Range<usize>> {
        self.starts.iter().map(|&start| start..start + self.note_count)
    }

    /// Returns whether `outer` is longer than this pattern and contains one of its occurrences.
    pub fn is_within(&self, outer: &Self) -> bool {
        let is_contained = |inner: Range<usize>| {
            outer
                .iter_occurrences()
                .any(|range| range.start <= inner.start && inner.end <= range.end)
        };
        self.note_count < outer.note_count && self.iter_occurrences().any(is_contained)
    }
}
