//! Chorus arithmetic: conversion between positions in a performance and positions in its chart.
//!
//! A performance plays a pickup of zero or more bars once, and then repeats a chorus. A *bar index*
//! counts from 0 at the first bar, including the pickup, and keeps increasing through every chorus.

use std::ops::Range;

use crate::{Beats, Chart, PlayedBeats};

/// The number of bars in the pickup and in each chorus of a performance.
///
/// ```
/// use bob_music::{ChorusLayout, ChorusPosition};
///
/// // A twelve-bar blues with a pickup bar.
/// let layout = ChorusLayout::new(1, 12);
/// let position = ChorusPosition { chorus_index: 1, index_in_chorus: 2 };
/// assert_eq!(layout.locate_bar(15), Some(position));
/// assert_eq!(layout.compute_bar_index(position), 15);
/// assert_eq!(layout.find_chorus_bars(15), 13..25);
/// assert_eq!(layout.map_to_first_chorus(15), 3);
/// assert_eq!(layout.locate_bar(0), None);
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChorusLayout {
    pickup_bar_count: usize,
    /// Always at least 1.
    chorus_bar_count: usize,
}

/// The position of a bar within the choruses of a [`ChorusLayout`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ChorusPosition {
    /// The number of complete choruses before the bar.
    pub chorus_index: usize,
    /// The number of bars between the start of its chorus and the bar.
    pub index_in_chorus: usize,
}

impl ChorusLayout {
    /// Creates a layout. A `chorus_bar_count` of 0 is treated as 1.
    #[inline]
    pub fn new(pickup_bar_count: usize, chorus_bar_count: usize) -> Self {
        Self { pickup_bar_count, chorus_bar_count: chorus_bar_count.max(1) }
    }

    /// Returns the number of bars before the first chorus.
    #[inline]
    pub fn pickup_bar_count(self) -> usize {
        self.pickup_bar_count
    }

    /// Returns the number of bars in each chorus, which is at least 1.
    #[inline]
    pub fn chorus_bar_count(self) -> usize {
        self.chorus_bar_count
    }

    /// Returns the position of bar `bar_index`, or `None` if it is in the pickup.
    #[inline]
    pub fn locate_bar(self, bar_index: usize) -> Option<ChorusPosition> {
        let bars_after_pickup = bar_index.checked_sub(self.pickup_bar_count)?;
        Some(ChorusPosition {
            chorus_index: bars_after_pickup / self.chorus_bar_count,
            index_in_chorus: bars_after_pickup % self.chorus_bar_count,
        })
    }

    /// Computes the bar index of `position`. This is the inverse of [`Self::locate_bar`].
    #[inline]
    pub fn compute_bar_index(self, position: ChorusPosition) -> usize {
        self.pickup_bar_count
            + position.chorus_index * self.chorus_bar_count
            + position.index_in_chorus
    }

    /// Returns the index of the chorus that contains bar `bar_index`, or 0 for a pickup bar.
    #[inline]
    pub fn find_chorus_index(self, bar_index: usize) -> usize {
        self.locate_bar(bar_index).map_or(0, |position| position.chorus_index)
    }

    /// Computes the bar indices of chorus `chorus_index`.
    #[inline]
    pub fn compute_chorus_bars(self, chorus_index: usize) -> Range<usize> {
        let start = self.compute_bar_index(ChorusPosition { chorus_index, index_in_chorus: 0 });
        start..start + self.chorus_bar_count
    }

    /// Returns the bar indices of the chorus that contains bar `bar_index`, or those of the first
    /// chorus for a pickup bar.
    #[inline]
    pub fn find_chorus_bars(self, bar_index: usize) -> Range<usize> {
        self.compute_chorus_bars(self.find_chorus_index(bar_index))
    }

    /// Returns the index of the bar that has the same position in the first chorus as bar
    /// `bar_index` has in its own. A pickup bar maps to itself.
    #[inline]
    pub fn map_to_first_chorus(self, bar_index: usize) -> usize {
        self.locate_bar(bar_index)
            .map_or(bar_index, |position| self.pickup_bar_count + position.index_in_chorus)
    }

    /// Computes [`ChorusPosition::index_in_chorus`] for bar `bar_index`, treating the pickup as the
    /// last bars of a preceding chorus.
    #[inline]
    pub fn compute_wrapped_index(self, bar_index: usize) -> usize {
        (bar_index + self.chorus_bar_count - self.pickup_bar_count % self.chorus_bar_count)
            % self.chorus_bar_count
    }

    /// Returns whether bar `bar_index` is the first bar of a chorus other than the first chorus.
    #[inline]
    pub fn is_repeat_start(self, bar_index: usize) -> bool {
        matches!(
            self.locate_bar(bar_index),
            Some(ChorusPosition { chorus_index: 1.., index_in_chorus: 0 })
        )
    }

    /// Iterates over the bar indices of each chorus in a performance of `total_bar_count` bars. The
    /// last range is shorter than a chorus if the performance ends early. No range has the pickup.
    pub fn iter_choruses(
        self,
        total_bar_count: usize,
    ) -> impl Iterator<Item = Range<usize>> + Clone {
        (self.pickup_bar_count..total_bar_count)
            .step_by(self.chorus_bar_count)
            .map(move |start| start..(start + self.chorus_bar_count).min(total_bar_count))
    }

    /// Returns the index of the bar that contains `time`, or 0 if `time` is negative.
    ///
    /// # Panics
    ///
    /// Panics unless `chart` has the bars of the pickup and the first chorus.
    #[inline]
    pub fn find_bar_index(self, chart: &Chart, time: Beats) -> usize {
        let Range { start, end } = self.find_first_chorus_span(chart);
        let chorus_index = (time - start).count_steps(end - start).max(0);
        chart.find_bar_index(time - (end - start) * chorus_index)
            + self.chorus_bar_count * chorus_index as usize
    }

    /// Computes the time from the start of the first chorus to the start of the chorus that
    /// contains bar `bar_index`. It is zero for a pickup bar.
    ///
    /// # Panics
    ///
    /// Panics unless `chart` has the bars of the pickup and the first chorus.
    #[inline]
    pub fn compute_time_offset(self, chart: &Chart, bar_index: usize) -> Beats {
        let Range { start, end } = self.find_first_chorus_span(chart);
        (end - start) * self.find_chorus_index(bar_index) as i64
    }

    /// Converts this layout to beats, with the bar lengths of `chart`.
    ///
    /// # Panics
    ///
    /// Panics unless `chart` has the bars of the pickup and the first chorus.
    pub fn to_timing(self, chart: &Chart) -> ChorusTiming {
        let Range { start, end } = self.find_first_chorus_span(chart);
        ChorusTiming {
            first_chorus_beat: start.to_played(),
            chorus_beats: end.to_played() - start.to_played(),
        }
    }

    /// Returns the start and end times of the first chorus in `chart`.
    #[inline]
    fn find_first_chorus_span(self, chart: &Chart) -> Range<Beats> {
        let bars = self.compute_chorus_bars(0);
        chart.bars[bars.start].start..chart.bars[bars.end - 1].end()
    }
}

/// A [`ChorusLayout`] in beats, for following a clock that has no bars, such as MIDI clock.
///
/// A *song position* is a number of beats after the start of a chorus. It may exceed one chorus.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ChorusTiming {
    /// The beat at which the first chorus starts.
    pub first_chorus_beat: PlayedBeats,
    /// The length of each chorus, in beats. It must be positive.
    pub chorus_beats: PlayedBeats,
}

impl ChorusTiming {
    /// Returns the beat of the first chorus that corresponds to `song_position`.
    pub fn map_to_first_chorus(self, song_position: PlayedBeats) -> PlayedBeats {
        self.first_chorus_beat + song_position % self.chorus_beats
    }

    /// Returns the start of the chorus from which `song_position` falls nearest to `beat`.
    pub fn find_song_origin(self, beat: PlayedBeats, song_position: PlayedBeats) -> PlayedBeats {
        let chorus_index =
            ((beat - self.first_chorus_beat - song_position) / self.chorus_beats).round();
        self.first_chorus_beat + self.chorus_beats * chorus_index
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Bar, Meter};

    /// Builds a chart with a one-beat pickup and a chorus of three bars of 4/4.
    fn build_chart() -> Chart {
        let full_bar = Bar::from_meter(Meter::default());
        let mut chart = Chart::default();
        for bar in [Bar { length: Beats::QUARTER, ..full_bar }, full_bar, full_bar, full_bar] {
            chart.push_bar(bar);
        }
        chart
    }

    #[test]
    fn compute_bar_index_inverts_locate_bar() {
        let layout = ChorusLayout::new(2, 12);
        for bar_index in 2..50 {
            assert_eq!(layout.compute_bar_index(layout.locate_bar(bar_index).unwrap()), bar_index);
            assert!(layout.find_chorus_bars(bar_index).contains(&bar_index));
            assert_eq!(layout.is_repeat_start(bar_index), [14, 26, 38].contains(&bar_index));
        }
    }

    #[test]
    fn pickup_bars_precede_first_chorus() {
        let layout = ChorusLayout::new(2, 12);
        assert_eq!(layout.locate_bar(1), None);
        assert_eq!(layout.find_chorus_bars(1), 2..14);
        assert_eq!(layout.map_to_first_chorus(1), 1);
        assert_eq!([0, 1, 2].map(|bar_index| layout.compute_wrapped_index(bar_index)), [10, 11, 0]);
    }

    #[test]
    fn iter_choruses_truncates_last_chorus() {
        assert!(ChorusLayout::new(1, 4).iter_choruses(11).eq([1..5, 5..9, 9..11]));
        assert!(ChorusLayout::new(0, 0).iter_choruses(2).eq([0..1, 1..2]));
    }

    #[test]
    fn times_convert_to_bar_indices_in_later_choruses() {
        let chart = build_chart();
        let layout = ChorusLayout::new(1, 3);
        let bar_indices =
            [-3, 0, 1, 12, 13, 30].map(|beat| layout.find_bar_index(&chart, Beats::new(beat, 1)));
        assert_eq!(bar_indices, [0, 0, 1, 3, 4, 8]);
        assert_eq!(layout.compute_time_offset(&chart, 8), Beats::new(24, 1));
    }

    #[test]
    fn song_positions_align_with_choruses() {
        let timing = ChorusLayout::new(1, 3).to_timing(&build_chart());
        assert_eq!(timing.map_to_first_chorus(PlayedBeats(14.0)), PlayedBeats(3.0));
        assert_eq!(timing.find_song_origin(PlayedBeats(27.2), PlayedBeats(2.0)), PlayedBeats(25.0));
    }
}
