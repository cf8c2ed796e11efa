//! Engraving of a whole score as a heading and a sequence of rows.

use bob_music::notation::{needs_bass_clef, select_tempo_marks};
use bob_music::{Beats, Chart, Score};

use super::canvas::Canvas;
use super::directions::draw_directions;
use super::geometry::{BOTTOM_LINE_Y, SHEET_WIDTH};
use super::heading::{
    draw_function_legend, draw_heading, draw_metronome_mark, draw_pattern_legend,
};
use super::highlights::{PatternHighlight, draw_highlights};
use super::line_breaks::break_into_rows;
use super::measure::LayoutMode;
use super::passage::Passage;
use super::row::Row;
use super::row_drawing::{draw_chord_symbols, draw_soloist_name, draw_staff};
use super::signature::THIN_LINE_WIDTH;
use super::staff::{SoloistEntry, Staff};
use super::staff_assignment::{MergedLine, assign_staves};
use super::transposition::Transposition;

/// The lowest baseline of chord symbols and soloist names.
const MAX_CHORD_BASELINE: f64 = -26.0;
const STAFF_GAP: f64 = 14.0;
const LEGEND_GAP: f64 = 8.0;
/// The width that is reserved for a metronome mark.
const METRONOME_MARK_WIDTH: f64 = 72.0;
const BAR_NUMBER_FONT_SIZE: f64 = 14.0;

/// An engraved score. Each voice is drawn as a monophonic line, so only the top note of a chord
/// appears.
#[derive(Debug)]
pub struct Sheet {
    pub(super) title: String,
    /// The feel, the tempo, the transposition and the legend.
    pub(super) heading: Canvas,
    pub(super) rows: Vec<EngravedRow>,
    /// Whether notes are coloured by their harmonic function, which requires chords.
    pub(super) has_function_colours: bool,
    /// The number of pitched notes that are omitted because they are below another note of their
    /// voice.
    pub hidden_note_count: usize,
}

/// The drawing of all the staves of one row.
#[derive(Debug)]
pub(super) struct EngravedRow {
    pub canvas: Canvas,
    /// The width, which exceeds [`SHEET_WIDTH`] only if a single bar does not fit.
    pub width: f64,
}

impl Sheet {
    /// Engraves `score`, which is at concert pitch, for an instrument with `transposition`. If the
    /// score has chords, its notes are coloured by their harmonic function.
    pub fn new(score: &Score, transposition: Transposition) -> Self {
        Self::with_patterns(score, transposition, &[])
    }

    /// Engraves `score` as [`Sheet::new`] does, and highlights `patterns`, whose note indices refer
    /// to the first part. If there are any patterns, the notes are not coloured.
    pub fn with_patterns(
        score: &Score,
        transposition: Transposition,
        patterns: &[PatternHighlight],
    ) -> Self {
        let chart = transposition.transpose_chart(&score.chart);
        let lines = assign_staves(score);
        let staves =
            lines.iter().map(|line| build_staff(line, score, &chart, transposition)).collect();
        let passage = Passage::new(&chart, 0..chart.bars.len(), staves, LayoutMode::Score);
        let tempo_marks = select_tempo_marks(&chart);
        let initial_tempo = tempo_marks.first().map(|&(_, tempo)| tempo);
        let tempo_changes = tempo_marks.get(1..).unwrap_or_default();

        let has_function_colours =
            chart.has_chords() && patterns.is_empty() && !lines[0].notes.is_empty();
        let legend = if has_function_colours {
            draw_function_legend()
        } else {
            draw_pattern_legend(patterns)
        };
        let mut heading = draw_heading(&chart, initial_tempo, transposition);
        heading.append_below(&legend, LEGEND_GAP);

        let melody = score.parts.first().map_or(&[][..], |part| &part.notes);
        let mut rows = Vec::new();
        for span in break_into_rows(&passage, SHEET_WIDTH) {
            let row = Row::new(&passage, span.measure_indices, span.width);
            let mut canvases: Vec<Canvas> =
                (0..lines.len()).map(|staff_index| draw_staff(&row, staff_index)).collect();
            annotate_top_staff(&mut canvases[0], &row, tempo_changes);
            for (canvas, staff) in canvases.iter_mut().zip(&passage.staves) {
                draw_soloist_entries(canvas, &row, &staff.soloist_entries);
            }
            draw_highlights(&mut canvases[0], &row, melody, patterns);
            let width = row.right_x().max(SHEET_WIDTH);
            rows.push(EngravedRow { canvas: stack_staves(&canvases), width });
        }

        let pitched_parts = score.parts.iter().filter(|part| !part.instrument.is_drum_kit);
        let pitched_note_count: usize = pitched_parts.map(|part| part.notes.len()).sum();
        let drawn_note_count: usize = lines.iter().map(|line| line.notes.len()).sum();
        Self {
            title: chart.title.clone(),
            heading,
            rows,
            has_function_colours,
            hidden_note_count: pitched_note_count - drawn_note_count,
        }
    }
}

/// Builds the staff for `line`. A low line at concert pitch has a bass clef. Soloists are named
/// only if `score` has several parts.
fn build_staff(
    line: &MergedLine,
    score: &Score,
    written_chart: &Chart,
    transposition: Transposition,
) -> Staff {
    let has_bass_clef = transposition == Transposition::Bass
        || (transposition == Transposition::Concert && needs_bass_clef(&line.notes));
    let notes = transposition.transpose_notes(&line.notes, &score.chart);
    let mut staff = Staff::new(notes, written_chart, 0..written_chart.bars.len(), has_bass_clef);
    if score.parts.len() > 1 {
        for (time, part_index) in line.find_part_changes(written_chart) {
            let name = &score.parts[part_index].name;
            if !name.trim().is_empty() {
                staff.soloist_entries.push(SoloistEntry { time, name: name.clone() });
            }
        }
    }
    staff
}

/// Draws the bar number, the chord symbols, the directions and the `tempo_changes` within `row`.
fn annotate_top_staff(canvas: &mut Canvas, row: &Row, tempo_changes: &[(Beats, f64)]) {
    let bar_number = row.measures[0].index + 1;
    if bar_number > 1 {
        let label = bar_number.to_string();
        canvas.draw_text_above("bar-number", &label, (0.0, -12.0), BAR_NUMBER_FONT_SIZE);
    }
    draw_chord_symbols(canvas, row, MAX_CHORD_BASELINE);
    draw_directions(canvas, row);
    let time_range = row.time_range();
    for &(time, tempo) in tempo_changes.iter().filter(|(time, _)| time_range.contains(time)) {
        let x = row.find_x_at(time).min(row.right_x() - METRONOME_MARK_WIDTH).max(0.0);
        let y = canvas.find_top_in_range(x, x + METRONOME_MARK_WIDTH) - 8.0;
        draw_metronome_mark(canvas, tempo, row.find_measure_at(time).bar.meter, (x, y));
    }
}

/// Draws the name of each of `entries` within `row`. An entry at the start of a bar is aligned with
/// the bar line.
fn draw_soloist_entries(canvas: &mut Canvas, row: &Row, entries: &[SoloistEntry]) {
    let time_range = row.time_range();
    for entry in entries.iter().filter(|entry| time_range.contains(&entry.time)) {
        let measure = row.find_measure_at(entry.time);
        let x =
            if entry.time == measure.bar.start { measure.left } else { row.find_x_at(entry.time) };
        draw_soloist_name(canvas, row, &entry.name, (x, MAX_CHORD_BASELINE));
    }
}

/// Stacks `staves` vertically. If there are several, a line connects their left ends.
fn stack_staves(staves: &[Canvas]) -> Canvas {
    let mut canvas = Canvas::default();
    let top_line_ys: Vec<f64> =
        staves.iter().map(|staff| canvas.append_below(staff, STAFF_GAP)).collect();
    if let [first_y, .., last_y] = top_line_ys[..] {
        let bottom = last_y + BOTTOM_LINE_Y;
        canvas.draw_rectangle("system-line", (0.0, first_y), (THIN_LINE_WIDTH, bottom));
    }
    canvas
}
