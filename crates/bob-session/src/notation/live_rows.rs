//! The two rows of notation that follow a jam.

use std::ops::Range;

use bob_engrave::System;
use bob_jam::Jam;
use bob_music::{Chart, PlayedBeats};

use super::rows::{BARS_PER_ROW, BarLabel, engrave_row, find_form_row, merge_solo_lines};
use crate::protocol::{NotationOptions, NotationRow};

const REFRESH_INTERVAL_BEATS: PlayedBeats = PlayedBeats(0.125);
/// The quantiser may still revise a row for this long after the row has ended.
const REVISION_WINDOW_BEATS: PlayedBeats = PlayedBeats(2.5);

/// Successive rows alternate between two slots, so that a row never moves while it is being read.
pub(crate) struct LiveNotation {
    options: NotationOptions,
    /// The jam's bars, expanded at least two rows past the current one.
    chart: Chart,
    current_row: Range<usize>,
    /// The slot of `current_row`: 0 or 1.
    current_slot: usize,
    /// The row last sent to each slot.
    displayed_rows: [Option<NotationRow>; 2],
    last_refresh_beat: PlayedBeats,
}

impl LiveNotation {
    pub fn new(options: NotationOptions) -> Self {
        Self {
            options,
            chart: Chart::default(),
            current_row: 0..0,
            // The first refresh switches slots, which puts the first row in slot 0.
            current_slot: 1,
            displayed_rows: [None, None],
            last_refresh_beat: PlayedBeats::NEG_INFINITY,
        }
    }

    /// Returns the slot and the content of each row whose appearance has changed by `heard_beat`.
    pub fn engrave_changed_rows(
        &mut self,
        jam: &Jam,
        heard_beat: PlayedBeats,
    ) -> Vec<(usize, NotationRow)> {
        let form = jam.form();
        let last_bar_index = jam.total_bar_count().map_or(usize::MAX, |count| count - 1);
        let bar_index = form.find_bar_index(heard_beat).min(last_bar_index);
        if !self.current_row.contains(&bar_index) {
            self.current_row = find_form_row(form, bar_index);
            self.current_slot = 1 - self.current_slot;
        } else if heard_beat < self.last_refresh_beat + REFRESH_INTERVAL_BEATS {
            return Vec::new();
        }
        self.last_refresh_beat = heard_beat;
        if self.chart.bars.len() < self.current_row.end + 2 * BARS_PER_ROW {
            self.chart = form.extract_first_bars(2 * self.current_row.end + 2 * BARS_PER_ROW);
        }

        let mut rows = vec![(self.current_slot, self.current_row.clone())];
        if let Some(bars) = self.find_other_row(jam, heard_beat) {
            rows.push((1 - self.current_slot, bars));
        }
        let mut changed_rows = Vec::new();
        for (slot, bars) in rows {
            let row = self.engrave_bars(jam, bars, heard_beat);
            if self.displayed_rows[slot].as_ref() != Some(&row) {
                self.displayed_rows[slot] = Some(row.clone());
                changed_rows.push((slot, row));
            }
        }
        changed_rows
    }

    /// Returns the bars to refresh in the other slot: the second row during the first, or the
    /// previous row while it may still be revised. Returns `None` if that slot is final.
    fn find_other_row(&self, jam: &Jam, heard_beat: PlayedBeats) -> Option<Range<usize>> {
        let form = jam.form();
        let Some(previous_bar_index) = self.current_row.start.checked_sub(1) else {
            return Some(find_form_row(form, self.current_row.end));
        };
        let previous_row_end = form.resolve_bar(previous_bar_index).end().to_played();
        if heard_beat < previous_row_end + REVISION_WINDOW_BEATS {
            Some(find_form_row(form, previous_bar_index))
        } else {
            None
        }
    }

    fn engrave_bars(&self, jam: &Jam, bars: Range<usize>, heard_beat: PlayedBeats) -> NotationRow {
        let form = jam.form();
        let [player_notes, bob_notes] = jam.transcribe_lines(bars.clone());
        let line = merge_solo_lines(&player_notes, &bob_notes);
        let system = System {
            visible_until: Some(heard_beat.max(PlayedBeats::ZERO).to_written()),
            ..System::new(&self.chart, &line, bars, self.options.width)
        };
        engrave_row(system, self.options, |bar_index| BarLabel {
            number: form.compute_bar_number(bar_index),
            turn: (bar_index >= form.pickup_bar_count()).then(|| jam.find_turn(bar_index).into()),
        })
    }
}
