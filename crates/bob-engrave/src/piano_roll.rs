//! A piano roll that is wrapped into rows at bar lines.

use std::ops::{Range, RangeInclusive};

use bob_music::{Bar, Beats, Chart, Note, Pitch};

use crate::figure::{Figure, PLOT_LEFT, PLOT_RIGHT};

const SEMITONE_HEIGHT: f64 = 3.5;
const NOTE_HEIGHT: f64 = 5.0;
/// The target width of a note of the median duration.
const MEDIAN_NOTE_WIDTH: f64 = 13.0;
/// A bar is labelled with its number only if it is wider than this.
const MIN_NUMBERED_BAR_WIDTH: f64 = 18.0;
/// The minimum time that the full width of a row represents.
const MIN_ROW_BEATS: f64 = 8.0;

/// The scales of a piano roll of `notes`.
pub(crate) struct PianoRoll<'a> {
    chart: &'a Chart,
    notes: &'a [Note],
    pitch_range: RangeInclusive<Pitch>,
    /// The width of a quarter note before the rows are scaled to the plot area.
    target_beat_width: f64,
}

/// One row of a [`PianoRoll`].
pub(crate) struct PianoRollRow<'a> {
    bars: &'a [Bar],
    /// The indices of the notes that start in the row.
    pub note_indices: Range<usize>,
    /// The width of a quarter note.
    beat_width: f64,
}

/// The appearance of one note of a [`PianoRoll`].
pub(crate) struct NoteStyle {
    pub colour: String,
    /// The text that follows the note's number and name in its tooltip.
    pub tooltip_suffix: String,
}

impl<'a> PianoRoll<'a> {
    /// Creates a piano roll. `notes` must be sorted by onset, and must not be empty.
    pub fn new(chart: &'a Chart, notes: &'a [Note]) -> Self {
        let min_pitch = notes.iter().map(|note| note.pitch).min().unwrap_or(0);
        let max_pitch = notes.iter().map(|note| note.pitch).max().unwrap_or(0);
        let mut durations: Vec<_> = notes.iter().map(|note| note.duration).collect();
        let (_, median_duration, _) = durations.select_nth_unstable(notes.len() / 2);
        Self {
            chart,
            notes,
            pitch_range: min_pitch.saturating_sub(1)..=max_pitch + 1,
            target_beat_width: (MEDIAN_NOTE_WIDTH / median_duration.to_f64()).clamp(4.0, 60.0),
        }
    }

    /// Splits the roll into rows of a common scale, omitting rows in which no note starts.
    pub fn build_rows(&self) -> Vec<PianoRollRow<'a>> {
        let bar_groups = self.group_bars();
        let max_row_beats = bar_groups
            .iter()
            .map(|bars| (bars[bars.len() - 1].end() - bars[0].start).to_f64())
            .fold(MIN_ROW_BEATS, f64::max);
        let beat_width = (PLOT_RIGHT - PLOT_LEFT) / max_row_beats;
        let count_notes_before = |time| self.notes.partition_point(|note| note.onset < time);
        let build_row = |bars: &'a [Bar]| {
            let first_index = count_notes_before(bars[0].start);
            let end_index = count_notes_before(bars[bars.len() - 1].end());
            PianoRollRow { bars, note_indices: first_index..end_index, beat_width }
        };
        bar_groups.into_iter().map(build_row).filter(|row| !row.note_indices.is_empty()).collect()
    }

    /// Splits the bars into groups of equal size, which is a multiple of four if at least four bars
    /// fit in a row. A pickup joins the first group, and a chart that nearly fits is not split.
    fn group_bars(&self) -> Vec<&'a [Bar]> {
        let bars = &self.chart.bars[..];
        let max_bar_beats = bars.iter().map(|bar| bar.length.to_f64()).fold(1.0, f64::max);
        let max_bar_width = max_bar_beats * self.target_beat_width;
        let row_capacity = (((PLOT_RIGHT - PLOT_LEFT) / max_bar_width) as usize).max(1);
        if bars.len() <= row_capacity + 2 {
            return vec![bars];
        }
        let bars_per_row = if row_capacity >= 4 { row_capacity / 4 * 4 } else { row_capacity };
        let (first_group, remainder) =
            bars.split_at(bars_per_row + usize::from(self.chart.has_pickup()));
        std::iter::once(first_group).chain(remainder.chunks(bars_per_row)).collect()
    }

    /// Appends `row` to the bottom of `figure`. Its bar lines extend `bar_line_extension` below it.
    /// `style_note` is called with the index of each note.
    pub fn draw_row(
        &self,
        row: &PianoRollRow,
        figure: &mut Figure,
        bar_line_extension: f64,
        style_note: impl Fn(usize) -> NoteStyle,
    ) {
        let top = figure.height + 16.0;
        let compute_y =
            |pitch: Pitch| top + SEMITONE_HEIGHT * f64::from(self.pitch_range.end() - pitch);
        figure.height = compute_y(*self.pitch_range.start()) + SEMITONE_HEIGHT;
        for pitch in self.pitch_range.clone().filter(|pitch| pitch % 12 == 0) {
            let label = format!("C{}", i32::from(pitch / 12) - 1);
            figure.draw_grid_line(PLOT_LEFT, row.right_x(), compute_y(pitch), &label);
        }
        for bar in row.bars {
            let x = row.compute_x(bar.start);
            figure.draw_line("barline", (x, top - 12.0), (x, figure.height + bar_line_extension));
            if row.compute_x(bar.end()) - x > MIN_NUMBERED_BAR_WIDTH {
                let bar_number = self.chart.find_bar_index(bar.start) + 1;
                figure.draw_text("", (x + 3.0, top - 3.0), &bar_number.to_string());
            }
        }
        for index in row.note_indices.clone() {
            let note = &self.notes[index];
            let NoteStyle { colour, tooltip_suffix } = style_note(index);
            let name = self.chart.find_key_at(note.onset).spell_pitch(note.pitch);
            let octave = name.compute_octave(note.pitch);
            let tooltip = format!("Note {}, {name:#}{octave}{tooltip_suffix}", index + 1);
            let (x, width) = row.compute_note_extent(note);
            let y = compute_y(note.pitch) - NOTE_HEIGHT / 2.0;
            figure.draw_rectangle([x, y, width, NOTE_HEIGHT], &colour, &tooltip);
        }
    }
}

impl PianoRollRow<'_> {
    fn compute_x(&self, time: Beats) -> f64 {
        PLOT_LEFT + self.beat_width * (time - self.bars[0].start).to_f64()
    }

    /// Returns the x coordinate of the end of the row's last bar.
    pub fn right_x(&self) -> f64 {
        self.compute_x(self.bars[self.bars.len() - 1].end())
    }

    /// Returns the left edge and the width of `note`, clipped to the row.
    pub fn compute_note_extent(&self, note: &Note) -> (f64, f64) {
        let left = self.compute_x(note.onset);
        let right = self.compute_x(note.end()).min(self.right_x());
        (left + 0.5, (right - left - 1.0).max(1.0))
    }
}
