//! Engraving of a single row, for a display that is redrawn as notes are played.

use std::ops::Range;

use bob_music::{Beats, Chart, Note, extract_top_line};

use super::canvas::Canvas;
use super::directions::draw_directions;
use super::font::{FONT_FAMILIES, Glyph, render_definitions};
use super::geometry::{BOTTOM_LINE_Y, SvgLength};
use super::measure::LayoutMode;
use super::passage::Passage;
use super::row::{PositionedMeasure, Row};
use super::row_drawing::{draw_chord_symbols, draw_soloist_name, draw_staff};
use super::staff::Staff;
use super::transposition::Transposition;
use crate::markup::escape_attribute;

// These three defaults reserve space for three ledger lines on each side of the staff, with their
// accidentals and tuplets, so that the view box rarely changes as notes are added.
const DEFAULT_CHORD_BASELINE: f64 = -55.0;
const DEFAULT_TOP: f64 = -88.0;
const DEFAULT_BOTTOM: f64 = BOTTOM_LINE_Y + 56.0;

const MIN_WIDTH: f64 = 1.0;
const MAX_WIDTH: f64 = 1e5;
/// The time after the last bar within which notes affect the spelling and function of earlier notes.
const LOOKAHEAD_BEATS: i64 = 5;

/// The input for engraving some bars of one line as a single row. The cost of engraving is
/// independent of the length of the rest of the line and the chart.
#[derive(Debug, Clone)]
pub struct System<'a> {
    /// The chart, at concert pitch.
    pub chart: &'a Chart,
    /// The notes, at concert pitch and in order of onset.
    pub line: &'a [Note],
    /// The indices of the chart's bars to engrave. Indices past the end of the chart are ignored.
    pub bar_indices: Range<usize>,
    /// The transposition from concert to written pitch.
    pub transposition: Transposition,
    /// The requested width, in units in which a staff is 40 high. A width of 1000 suits four bars
    /// of eighth notes.
    pub width: f64,
    /// The text to show above the clef, if any.
    pub label: Option<&'a str>,
    /// If set, notes that start at or after this time, and rests that end after it, are omitted.
    pub visible_until: Option<Beats>,
}

/// The result of engraving a [`System`]. Every x coordinate is in the units of the SVG's `viewBox`,
/// whose left edge is 0.
#[derive(Debug, Clone, PartialEq)]
pub struct EngravedSystem {
    /// An `<svg>` element with no styles. It is filled with `currentColor`, and each notehead and
    /// accidental has the name of its note's [`bob_music::NoteFunction`] as a class.
    pub svg: String,
    /// The width of the `viewBox`. It exceeds the requested width if the notes do not fit.
    pub width: f64,
    /// Pairs of a time, in quarter notes from the start of the chart, and the x coordinate of the
    /// playback cursor at that time. Both are strictly increasing.
    pub cursor_positions: Vec<(f64, f64)>,
    /// The left and right x coordinates of each bar, excluding the row's clef and signatures.
    pub bar_extents: Vec<(f64, f64)>,
}

impl<'a> System<'a> {
    /// Creates a system at concert pitch, with no label and with all its notes and rests visible.
    pub fn new(chart: &'a Chart, line: &'a [Note], bar_indices: Range<usize>, width: f64) -> Self {
        let transposition = Transposition::Concert;
        Self { chart, line, bar_indices, transposition, width, label: None, visible_until: None }
    }

    /// Engraves the bars, with widths in proportion to their durations.
    pub fn engrave_svg(&self) -> EngravedSystem {
        let end_index = self.bar_indices.end.min(self.chart.bars.len());
        let bar_indices = self.bar_indices.start.min(end_index)..end_index;
        let notes = self.extract_context_notes(bar_indices.clone());
        let (chart, local_indices) = self.extract_context_chart(bar_indices.clone(), &notes);
        let written_chart = self.transposition.transpose_chart(&chart);
        let written_notes = self.transposition.transpose_notes(&notes, &chart);
        let has_bass_clef = self.transposition == Transposition::Bass;
        let mut staff =
            Staff::new(written_notes, &written_chart, local_indices.clone(), has_bass_clef);
        if let Some(time) = self.visible_until {
            staff.remove_rests_after(time);
        }

        let passage = Passage::new(&written_chart, local_indices, vec![staff], LayoutMode::Live);
        // Unlike `clamp`, this maps NaN to the minimum.
        let target_width =
            if self.width > MIN_WIDTH { self.width.min(MAX_WIDTH) } else { MIN_WIDTH };
        let row = Row::new(&passage, 0..bar_indices.len(), target_width);
        let mut canvas = draw_staff(&row, 0);
        draw_chord_symbols(&mut canvas, &row, DEFAULT_CHORD_BASELINE);
        draw_directions(&mut canvas, &row);
        if let Some(label) = self.label {
            draw_soloist_name(&mut canvas, &row, label, (0.0, DEFAULT_CHORD_BASELINE));
        }

        // The tolerance absorbs the rounding error in the sum of the spring lengths.
        let width = if row.right_x() > target_width + 0.01 { row.right_x() } else { target_width };
        EngravedSystem {
            svg: self.render_svg(&canvas, width, bar_indices),
            width,
            cursor_positions: compute_cursor_positions(&row),
            bar_extents: row.measures.iter().map(compute_bar_extent).collect(),
        }
    }

    fn render_svg(&self, canvas: &Canvas, width: f64, bar_indices: Range<usize>) -> String {
        let top = canvas.find_top().min(DEFAULT_TOP).floor();
        let height = canvas.find_bottom().max(DEFAULT_BOTTOM).ceil() - top;
        let width = SvgLength(width);
        let label = escape_attribute(self.label.unwrap_or("Notation"));
        let first_bar_number = bar_indices.start + 1;
        let last_bar_number = bar_indices.end;
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" class="notation" viewBox="0 {top} {width} {height}" role="img" aria-label="{label}, bars {first_bar_number} to {last_bar_number}" fill="currentColor" font-family="{FONT_FAMILIES}">{}{}</svg>"#,
            render_definitions(&canvas.used_glyphs),
            canvas.svg
        )
    }

    /// Returns the top line of the visible notes in the bars at `bar_indices`, and in the following
    /// [`LOOKAHEAD_BEATS`].
    fn extract_context_notes(&self, bar_indices: Range<usize>) -> Vec<Note> {
        let bars = &self.chart.bars[bar_indices];
        let (Some(first_bar), Some(last_bar)) = (bars.first(), bars.last()) else {
            return Vec::new();
        };
        let lookahead_end = last_bar.end() + Beats::new(LOOKAHEAD_BEATS, 1);
        let end = self.visible_until.map_or(lookahead_end, |time| time.min(lookahead_end));
        extract_top_line(Note::slice_overlapping(self.line, first_bar.start, end))
    }

    /// Returns the part of the chart that covers `bar_indices`, their neighbours and the onsets of
    /// `notes`, with unchanged times. Also returns `bar_indices` relative to that part.
    fn extract_context_chart(
        &self,
        bar_indices: Range<usize>,
        notes: &[Note],
    ) -> (Chart, Range<usize>) {
        let find_bar_index = |note: &Note| self.chart.find_bar_index(note.onset);
        let notes_start = notes.first().map_or(bar_indices.start, find_bar_index);
        let notes_end = notes.last().map_or(bar_indices.end, |note| find_bar_index(note) + 1);
        let start = notes_start.min(bar_indices.start.saturating_sub(1));
        let end = (notes_end.max(bar_indices.end) + 1).min(self.chart.bars.len());
        let bars = self.chart.bars[start..end].to_vec();

        let count_chords_until =
            |time: Beats| self.chart.chords.partition_point(|change| change.onset <= time);
        let first_chord_index =
            bars.first().map_or(0, |bar| count_chords_until(bar.start).saturating_sub(1));
        let end_chord_index = bars.last().map_or(0, |bar| count_chords_until(bar.end()));
        let chords = self.chart.chords[first_chord_index..end_chord_index].to_vec();
        let local_indices = bar_indices.start - start..bar_indices.end - start;
        (Chart { bars, chords, ..Chart::default() }, local_indices)
    }
}

/// Returns the time of each column of `row`, with the x coordinate of the centre of its notehead.
fn compute_cursor_positions(row: &Row) -> Vec<(f64, f64)> {
    let notehead_radius = Glyph::BLACK_NOTEHEAD.width() / 2.0;
    let mut positions = Vec::new();
    for measure in &row.measures {
        // The end of the previous bar has the same time as this bar's first column, which replaces it.
        positions.pop();
        let column_times = &row.passage.measures[measure.index].column_times;
        for (time, &x) in column_times.iter().zip(&measure.column_xs) {
            positions.push((time.to_f64(), x + notehead_radius.min((measure.right - x) / 2.0)));
        }
    }
    positions
}

fn compute_bar_extent(measure: &PositionedMeasure) -> (f64, f64) {
    let left = if measure.is_first_in_row() { measure.content_left } else { measure.left };
    (left, measure.right)
}
