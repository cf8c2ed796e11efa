//! The horizontal spacing constraints of one bar, across all staves.

use bob_music::notation::round_to_notatable;
use bob_music::{Bar, Beats, Chart};

use super::chord_symbol::ChordSymbol;
use super::event::StaffEvent;
use super::signature::REPEAT_SIGN_WIDTH;
use super::spring::{Spring, solve_spring_lengths};

/// The minimum gap between adjacent events.
const EVENT_GAP: f64 = 5.0;
/// The minimum distance from the start of a bar to its first notehead.
const FIRST_NOTEHEAD_INDENT: f64 = 12.0;
/// The minimum distance from the start of a bar to its first accidental or ledger line.
const FIRST_ACCIDENTAL_INDENT: f64 = 7.0;
/// The minimum gap between the last event of a bar and its bar line.
const BAR_LINE_GAP: f64 = 8.0;
/// The minimum distance between tied noteheads, at which the tie is still visible.
const MIN_TIE_DISTANCE: f64 = 27.0;
const CHORD_GAP: f64 = 8.0;
/// The minimum width of a bar per quarter note, for up to four quarter notes.
const MIN_WIDTH_PER_BEAT: f64 = 10.0;
/// The natural width of a quarter note.
const QUARTER_NOTE_WIDTH: f64 = 35.0;
/// In a score, the width of a note is proportional to its duration raised to this power.
const DURATION_EXPONENT: f64 = 0.55;

/// The rule that relates width to duration.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum LayoutMode {
    /// For a finished piece. Doubling a duration increases its width by about half.
    Score,
    /// For bars that are still being played. Width is proportional to time, so that existing notes
    /// do not move when new ones are added.
    Live,
}

impl LayoutMode {
    pub fn has_final_bar_line(self, chart: &Chart, bar: &Bar) -> bool {
        self == Self::Score && bar.end() == chart.length()
    }
}

/// The columns of one bar, and the springs between them.
pub(super) struct Measure {
    /// Each time at which an event or a chord starts, in order, followed by the end of the bar.
    pub column_times: Vec<Beats>,
    /// The spring before each column. The first one starts at the end of the bar's prefix.
    pub springs: Vec<Spring>,
    /// The chords of the bar, including one that continues from an earlier bar.
    pub chords: Vec<MeasureChord>,
}

/// A chord symbol in a [`Measure`].
pub(super) struct MeasureChord {
    pub onset: Beats,
    pub symbol: ChordSymbol,
    /// Whether the chord starts at `onset`, and does not continue from an earlier bar.
    pub is_change: bool,
}

impl Measure {
    /// Computes the spacing of `bar`. `staves` holds the bar's events on each staff.
    pub fn new(chart: &Chart, bar: &Bar, staves: &[&[StaffEvent]], mode: LayoutMode) -> Self {
        let start = round_to_notatable(bar.start);
        let end = round_to_notatable(bar.end());
        let chords = collect_chords(chart, bar);
        let event_onsets = staves.iter().copied().flatten().map(|event| event.onset);
        let chord_onsets = chords.iter().map(|chord| chord.onset);
        let mut column_times: Vec<Beats> =
            event_onsets.chain(chord_onsets).chain([start, end]).collect();
        column_times.sort_unstable();
        column_times.dedup();
        let springs = build_springs(&column_times, staves, mode);
        let mut measure = Self { column_times, springs, chords: Vec::new() };

        let has_double_line = bar.signs.repeat_end.is_some() || mode.has_final_bar_line(chart, bar);
        let bar_line_width = if has_double_line { REPEAT_SIGN_WIDTH } else { 0.0 };
        for events in staves {
            for (index, event) in events.iter().enumerate() {
                let (next_time, gap) = match events.get(index + 1) {
                    Some(next) => (next.onset, EVENT_GAP + next.compute_left_extent()),
                    None => (end, BAR_LINE_GAP + bar_line_width),
                };
                let tie_distance = if event.is_tied_to_next() { MIN_TIE_DISTANCE } else { 0.0 };
                let distance = (event.compute_right_extent() + gap).max(tie_distance);
                measure.require_distance(event.onset, next_time, distance);
            }
        }
        for (index, chord) in chords.iter().enumerate() {
            let (next_time, gap) = match chords.get(index + 1) {
                Some(next) => (next.onset, CHORD_GAP),
                None => (end, 0.0),
            };
            measure.require_distance(chord.onset, next_time, chord.symbol.measure_width() + gap);
        }
        let min_content_width = MIN_WIDTH_PER_BEAT * bar.length.to_f64().min(4.0);
        measure.require_distance(start, end, min_content_width + bar_line_width);
        Self { chords, ..measure }
    }

    /// Returns the index of the first column at or after `time`, or of the last column if none is.
    pub fn find_column_index(&self, time: Beats) -> usize {
        let index = self.column_times.partition_point(|&column_time| column_time < time);
        index.min(self.column_times.len() - 1)
    }

    /// Raises the minimum lengths of the springs from `start` to `end` to total at least `distance`.
    fn require_distance(&mut self, start: Beats, end: Beats, distance: f64) {
        let spring_indices = self.find_column_index(start) + 1..self.find_column_index(end) + 1;
        let springs = &mut self.springs[spring_indices];
        let lengths = solve_spring_lengths(springs, distance);
        for (spring, length) in springs.iter_mut().zip(lengths) {
            spring.min_length = length;
        }
    }

    /// Returns the smallest width without collisions, excluding the bar's prefix.
    pub fn compute_min_width(&self) -> f64 {
        self.springs.iter().map(|spring| spring.min_length).sum()
    }

    /// Returns the width when neither compressed nor stretched, excluding the bar's prefix.
    pub fn compute_natural_width(&self) -> f64 {
        self.springs.iter().map(|spring| spring.min_length.max(spring.natural_length)).sum()
    }
}

/// Returns the chords of `bar`, with at most one per notatable onset. A "no chord" that continues
/// from an earlier bar is omitted.
fn collect_chords(chart: &Chart, bar: &Bar) -> Vec<MeasureChord> {
    let bar_end = round_to_notatable(bar.end());
    let mut chords = Vec::new();
    for (exact_onset, chord) in chart.iter_bar_chords(bar) {
        let is_change =
            chart.chords.binary_search_by_key(&exact_onset, |change| change.onset).is_ok();
        let onset = round_to_notatable(exact_onset);
        if (is_change || chord.is_some()) && onset < bar_end {
            chords.push(MeasureChord { onset, symbol: ChordSymbol::new(chord), is_change });
        }
    }
    chords.dedup_by_key(|chord| chord.onset);
    chords
}

/// Builds the spring before each of `column_times`. The first is a fixed indent.
fn build_springs(
    column_times: &[Beats],
    staves: &[&[StaffEvent]],
    mode: LayoutMode,
) -> Vec<Spring> {
    let first_events = staves.iter().filter_map(|events| events.first());
    let left_extent = first_events.map(StaffEvent::compute_left_extent).fold(0.0, f64::max);
    let indent = FIRST_NOTEHEAD_INDENT.max(FIRST_ACCIDENTAL_INDENT + left_extent);
    let inner_springs = column_times.array_windows().map(|&[start, end]| Spring {
        min_length: 1.0,
        natural_length: compute_natural_length(start, end, staves, mode),
    });
    std::iter::once(Spring { min_length: indent, natural_length: 0.0 })
        .chain(inner_springs)
        .collect()
}

/// Returns the natural distance between adjacent columns at `start` and `end`. It is a proportional
/// part of the width of the shortest event that spans them.
fn compute_natural_length(
    start: Beats,
    end: Beats,
    staves: &[&[StaffEvent]],
    mode: LayoutMode,
) -> f64 {
    let interval = end - start;
    let spanning_events = staves
        .iter()
        .filter_map(|events| events[..events.partition_point(|event| event.onset <= start)].last());
    let reference_beats = match mode {
        LayoutMode::Score => {
            spanning_events.map(|event| event.duration).min().unwrap_or(interval).to_f64()
        }
        LayoutMode::Live => 1.0,
    };
    QUARTER_NOTE_WIDTH * reference_beats.powf(DURATION_EXPONENT) * interval.to_f64()
        / reference_beats
}
