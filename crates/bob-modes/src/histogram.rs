//! The three histograms of a bar's pitches (section 4.4).

use std::ops::Index;

use bob_music::Pitch;

use crate::direction::{Direction, DirectionHistory};

/// The number of bins in the largest view.
pub(crate) const MAX_BIN_COUNT: usize = 27;

/// A property of notes that a histogram counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum View {
    /// The pitch class, from C to B.
    PitchClass,
    /// The semitones from the previous note, from a unison to an octave or more.
    Interval,
    /// Up, level or down, after each of the nine histories `+ ++ +++ o oo ooo - -- ---`.
    Direction,
}

impl View {
    /// Every view, in the order of arrays that are indexed by view.
    pub const ALL: [Self; 3] = [Self::PitchClass, Self::Interval, Self::Direction];

    /// Returns the number of bins in this view's histograms.
    pub fn bin_count(self) -> usize {
        match self {
            Self::PitchClass => 12,
            Self::Interval => 13,
            Self::Direction => MAX_BIN_COUNT,
        }
    }
}

/// The counts for one view. Bins beyond the view's last are zero.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Histogram([u32; MAX_BIN_COUNT]);

impl Histogram {
    fn increment_bin(&mut self, bin: usize) {
        self.0[bin] += 1;
    }

    /// Returns the count in `bin`.
    pub fn count_at(&self, bin: usize) -> u32 {
        self.0[bin]
    }

    /// Returns the sum of all counts, which is the histogram's size.
    pub fn total_count(&self) -> usize {
        self.0.iter().sum::<u32>() as usize
    }

    pub(crate) fn compute_weighted_sum(&self, weights: &[f64]) -> f64 {
        self.0.iter().zip(weights).map(|(&count, weight)| f64::from(count) * weight).sum()
    }

    /// Iterates over the index and count of each non-zero bin.
    pub fn nonzero_bins(&self) -> impl Iterator<Item = (usize, u32)> {
        self.0.iter().copied().enumerate().filter(|&(_, count)| count > 0)
    }
}

/// Counts a sequence of bin indices.
impl FromIterator<usize> for Histogram {
    fn from_iter<I: IntoIterator<Item = usize>>(bins: I) -> Self {
        let mut histogram = Self::default();
        for bin in bins {
            histogram.increment_bin(bin);
        }
        histogram
    }
}

/// A histogram for each view, indexed by [`View`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Histograms([Histogram; 3]);

impl Histograms {
    /// Counts `pitches`. `previous_pitch` is the last pitch before them, which gives the first
    /// interval.
    pub fn from_pitches(
        mut previous_pitch: Option<Pitch>,
        pitches: impl IntoIterator<Item = Pitch>,
    ) -> Self {
        let [mut pitch_classes, mut intervals, mut directions] = <[Histogram; 3]>::default();
        let mut history: Option<DirectionHistory> = None;
        for pitch in pitches {
            pitch_classes.increment_bin(usize::from(pitch % 12));
            let Some(previous) = previous_pitch.replace(pitch) else { continue };
            intervals.increment_bin(usize::from(pitch.abs_diff(previous).min(12)));
            let direction = Direction::from_pitches(previous, pitch);
            history = Some(match history {
                Some(history) => {
                    directions.increment_bin(history.to_bin(direction));
                    history.append_direction(direction)
                }
                None => DirectionHistory::from_direction(direction),
            });
        }
        Self([pitch_classes, intervals, directions])
    }
}

impl Index<View> for Histograms {
    type Output = Histogram;

    fn index(&self, view: View) -> &Histogram {
        &self.0[view as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_pitches_counts_the_interval_from_the_previous_pitch() {
        let histograms = Histograms::from_pitches(Some(60), [62, 64, 65, 79, 79, 67]);
        let collect_bins = |view| histograms[view].nonzero_bins().collect::<Vec<_>>();
        assert_eq!(collect_bins(View::PitchClass), [(2, 1), (4, 1), (5, 1), (7, 3)]);
        assert_eq!(collect_bins(View::Interval), [(0, 1), (1, 1), (2, 2), (12, 2)]);
        // The directions are up after +, ++ and +++, level after +++, and down after o.
        assert_eq!(collect_bins(View::Direction), [(0, 1), (3, 1), (6, 1), (7, 1), (11, 1)]);
    }
}
