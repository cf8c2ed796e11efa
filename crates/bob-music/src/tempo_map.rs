//! Conversion between beats and seconds.

use std::ops::RangeInclusive;

use crate::{PlayedBeats, Seconds};

/// The tempos at which BoB can play, in quarter notes per minute.
pub const TEMPO_RANGE_BPM: RangeInclusive<f64> = 20.0..=500.0;

/// The segment that applies when the source states no tempo.
const DEFAULT_SEGMENT: TempoSegment =
    TempoSegment { start_beat: PlayedBeats::ZERO, start_seconds: Seconds::ZERO, tempo: 120.0 };

/// A piecewise-constant tempo, in quarter notes per minute.
///
/// The first tempo extends backwards and the last forwards without limit. An empty map has a tempo
/// of 120.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TempoMap {
    segments: Vec<TempoSegment>,
}

/// A span of constant tempo, which lasts until the next segment starts.
#[derive(Debug, Clone, Copy, PartialEq)]
struct TempoSegment {
    start_beat: PlayedBeats,
    start_seconds: Seconds,
    tempo: f64,
}

impl TempoSegment {
    /// Converts `beat` to seconds at this segment's tempo.
    fn beats_to_seconds(self, beat: PlayedBeats) -> Seconds {
        self.start_seconds + (beat - self.start_beat).to_seconds_at(self.tempo)
    }
}

impl TempoMap {
    /// Creates a map with the constant `tempo`.
    pub fn from_tempo(tempo: f64) -> Self {
        Self::new(vec![(PlayedBeats::ZERO, tempo)])
    }

    /// Creates a map from `(beat, tempo)` pairs in any order.
    ///
    /// Of two `changes` at the same beat, the later in the list applies. A change is ignored unless
    /// both values are finite and its tempo is positive.
    pub fn new(mut changes: Vec<(PlayedBeats, f64)>) -> Self {
        changes.retain(|(beat, tempo)| beat.is_finite() && tempo.is_finite() && *tempo > 0.0);
        changes.sort_by(|(a, _), (b, _)| a.total_cmp(b));
        let mut segments: Vec<TempoSegment> = Vec::with_capacity(changes.len());
        for (beat, tempo) in changes {
            let start_beat =
                if segments.is_empty() { PlayedBeats::ZERO } else { beat.max(PlayedBeats::ZERO) };
            let start_seconds =
                segments.last().map_or(Seconds::ZERO, |last| last.beats_to_seconds(start_beat));
            segments.pop_if(|last| last.start_beat == start_beat);
            if segments.last().is_none_or(|last| last.tempo != tempo) {
                segments.push(TempoSegment { start_beat, start_seconds, tempo });
            }
        }
        Self { segments }
    }

    /// Delays every beat by `seconds`, for a recording in which beat 0 is not at the start. An
    /// empty map is unchanged.
    pub fn with_start_seconds(mut self, seconds: Seconds) -> Self {
        for segment in &mut self.segments {
            segment.start_seconds += seconds;
        }
        self
    }

    /// Returns a map in which `origin_beat` becomes beat 0, and later beats keep their times in
    /// seconds.
    pub fn with_origin_beat(&self, origin_beat: PlayedBeats) -> Self {
        let later_changes = self
            .iter_changes()
            .filter(|(beat, _)| *beat > origin_beat)
            .map(|(beat, tempo)| (beat - origin_beat, tempo));
        let changes = std::iter::once((PlayedBeats::ZERO, self.find_tempo_at(origin_beat)))
            .chain(later_changes);
        Self::new(changes.collect()).with_start_seconds(self.beats_to_seconds(origin_beat))
    }

    /// Computes the mean tempo from beat 0 to `end_beat`.
    pub fn compute_mean_tempo(&self, end_beat: PlayedBeats) -> f64 {
        if self.segments.len() > 1 && end_beat > PlayedBeats::ZERO {
            let duration =
                self.beats_to_seconds(end_beat) - self.beats_to_seconds(PlayedBeats::ZERO);
            60.0 * end_beat.to_f64() / duration.to_f64()
        } else {
            self.find_tempo_at(PlayedBeats::ZERO)
        }
    }

    /// Returns whether the source stated a tempo, so that the default of 120 does not apply.
    pub fn is_stated(&self) -> bool {
        !self.segments.is_empty()
    }

    /// Iterates over `(beat, tempo)` for the first stated tempo and each change.
    pub fn iter_changes(&self) -> impl Iterator<Item = (PlayedBeats, f64)> {
        self.segments.iter().map(|segment| (segment.start_beat, segment.tempo))
    }

    /// Returns the tempo at `beat`.
    pub fn find_tempo_at(&self, beat: PlayedBeats) -> f64 {
        self.find_segment(|segment| segment.start_beat <= beat).tempo
    }

    /// Converts the position `beat` to a time in seconds.
    pub fn beats_to_seconds(&self, beat: PlayedBeats) -> Seconds {
        self.find_segment(|segment| segment.start_beat <= beat).beats_to_seconds(beat)
    }

    /// Converts the time `seconds` to a position in beats.
    pub fn seconds_to_beats(&self, seconds: Seconds) -> PlayedBeats {
        let segment = self.find_segment(|segment| segment.start_seconds <= seconds);
        segment.start_beat + (seconds - segment.start_seconds).to_beats_at(segment.tempo)
    }

    /// Returns the last segment that satisfies `has_started`, or the first segment if none does.
    fn find_segment(&self, has_started: impl Fn(&TempoSegment) -> bool) -> TempoSegment {
        let index = self.segments.partition_point(has_started).saturating_sub(1);
        self.segments.get(index).copied().unwrap_or(DEFAULT_SEGMENT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beats_and_seconds_convert_across_tempo_change() {
        let tempo_map = TempoMap::new(vec![(PlayedBeats(4.0), 120.0), (PlayedBeats::ZERO, 60.0)]);
        let times = [-1.0, 4.0, 6.0].map(|beat| tempo_map.beats_to_seconds(PlayedBeats(beat)));
        assert_eq!(times, [-1.0, 4.0, 5.0].map(Seconds));
        assert_eq!(tempo_map.seconds_to_beats(Seconds(5.0)), PlayedBeats(6.0));
    }
}
