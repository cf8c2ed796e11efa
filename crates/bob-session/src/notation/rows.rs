//! Divides a form into rows, and engraves them.

use std::ops::Range;

use bob_engrave::System;
use bob_jam::Form;
use bob_music::{Beats, ChorusLayout, Note};
use bob_storage::Take;
use rayon::prelude::*;

use crate::protocol::{BarExtent, NotationOptions, NotationRow, TurnKind};
use crate::takes::transcribe_solo_parts;

pub(super) const BARS_PER_ROW: usize = 4;

/// The annotations of a bar in a row.
pub(super) struct BarLabel {
    pub number: usize,
    pub turn: Option<TurnKind>,
}

/// Engraves the first two rows of `form`, with chords but no notes or rests.
pub(crate) fn engrave_blank_rows(form: &Form, options: NotationOptions) -> [NotationRow; 2] {
    let first_row = find_form_row(form, 0);
    let second_row = find_form_row(form, first_row.end);
    let chart = form.extract_first_bars(second_row.end);
    let label_bar = |bar_index| BarLabel { number: form.compute_bar_number(bar_index), turn: None };
    [first_row, second_row].map(|bars| {
        let system = System::new(&chart, &[], bars, options.width);
        engrave_row(System { visible_until: Some(Beats::ZERO), ..system }, options, label_bar)
    })
}

/// Engraves the two solo lines of `take` on one staff. A bar is attributed to the soloist who has
/// more notes in it, or to BoB in a tie.
pub(crate) fn engrave_take(take: &Take, options: NotationOptions) -> Vec<NotationRow> {
    let chart = &take.performance.chart;
    let [player_part, bob_part] = transcribe_solo_parts(&take.performance);
    let line = merge_solo_lines(&player_part.notes, &bob_part.notes);
    let label_bar = |bar_index: usize| {
        let bar = &chart.bars[bar_index];
        let count_notes = |notes| Note::slice_by_onset(notes, bar.start, bar.end()).len();
        let turn = match (count_notes(&player_part.notes), count_notes(&bob_part.notes)) {
            (0, 0) => None,
            (player_count, bob_count) if player_count > bob_count => Some(TurnKind::Player),
            _ => Some(TurnKind::Bob),
        };
        BarLabel { number: bar_index + 1, turn }
    };
    let layout = take.find_chorus_layout();
    let mut rows = Vec::new();
    let mut row = find_row(layout, 0);
    while row.start < chart.bars.len() {
        rows.push(row.clone());
        row = find_row(layout, row.end);
    }
    rows.into_par_iter()
        .map(|bars| engrave_row(System::new(chart, &line, bars, options.width), options, label_bar))
        .collect()
}

/// Engraves `system` in the transposition of `options`. `label_bar` receives each bar's index.
pub(super) fn engrave_row(
    system: System,
    options: NotationOptions,
    label_bar: impl Fn(usize) -> BarLabel,
) -> NotationRow {
    let bar_indices = system.bar_indices.clone();
    let engraved = System { transposition: options.transposition, ..system }.engrave_svg();
    let width = engraved.width;
    let bars = bar_indices.zip(&engraved.bar_extents).map(|(bar_index, (left, right))| {
        let BarLabel { number, turn } = label_bar(bar_index);
        BarExtent { bar_number: number, left: left / width, right: right / width, turn }
    });
    let cursor_positions = engraved.cursor_positions.iter().map(|(beat, x)| (*beat, x / width));
    NotationRow {
        bars: bars.collect(),
        cursor_positions: cursor_positions.collect(),
        svg: engraved.svg,
    }
}

/// Returns the bar indices of the row of `form` that contains `bar_index`.
pub(super) fn find_form_row(form: &Form, bar_index: usize) -> Range<usize> {
    find_row(form.chorus_layout(), bar_index)
}

/// Returns the bar indices of the row that contains `bar_index`. Each chorus starts a new row, and
/// the pickup is part of the first row.
fn find_row(layout: ChorusLayout, bar_index: usize) -> Range<usize> {
    let chorus_bars = layout.find_chorus_bars(bar_index);
    let row_index = bar_index.saturating_sub(chorus_bars.start) / BARS_PER_ROW;
    let start = chorus_bars.start + row_index * BARS_PER_ROW;
    let end = (start + BARS_PER_ROW).min(chorus_bars.end);
    if start == layout.pickup_bar_count() { 0..end } else { start..end }
}

/// Merges the two lines into one, omitting the player's notes that start during one of BoB's.
pub(super) fn merge_solo_lines(player_notes: &[Note], bob_notes: &[Note]) -> Vec<Note> {
    let is_unobscured = |note: &&Note| {
        let started_count = bob_notes.partition_point(|bob_note| bob_note.onset <= note.onset);
        bob_notes[..started_count].last().is_none_or(|bob_note| bob_note.end() <= note.onset)
    };
    let mut line: Vec<_> =
        player_notes.iter().filter(is_unobscured).chain(bob_notes).copied().collect();
    Note::make_monophonic(&mut line);
    line
}
