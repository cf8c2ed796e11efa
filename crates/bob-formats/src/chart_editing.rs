//! Operations with which the readers add bars and chords to a [`Chart`].

use bob_music::{Bar, Beats, Chart, Chord, LengthLimitError, MAX_BAR_COUNT};

use crate::error::Result;
use crate::limits::MAX_PIECE_BEATS;

/// Appends `bar` to `chart`. Fails if the chart would exceed [`MAX_BAR_COUNT`] bars or
/// [`MAX_PIECE_BEATS`] quarter notes.
pub(crate) fn try_push_bar(chart: &mut Chart, bar: Bar) -> Result<()> {
    if chart.bars.len() >= MAX_BAR_COUNT
        || chart.length() + bar.length > Beats::new(MAX_PIECE_BEATS, 1)
    {
        return Err(LengthLimitError.into());
    }
    chart.push_bar(bar);
    Ok(())
}

/// Copies the chords of the earlier bar `source` to the last bar of `chart`, omitting those whose
/// offset is beyond its length.
pub(crate) fn copy_chords_to_last_bar(chart: &mut Chart, source: &Bar) {
    let last_bar = chart.bars[chart.bars.len() - 1];
    let changes: Vec<_> =
        chart.iter_bar_chords(source).map(|(onset, chord)| (onset, chord.cloned())).collect();
    for (onset, chord) in changes {
        let offset = onset - source.start;
        if offset < last_bar.length {
            chart.push_chord_change(last_bar.start + offset, chord);
        }
    }
}

/// Sorts `chords` by onset and appends them to `chart`, omitting those after its last bar.
pub(crate) fn add_unsorted_chords(chart: &mut Chart, mut chords: Vec<(Beats, Option<Chord>)>) {
    chords.retain(|(onset, _)| *onset < chart.length());
    chords.sort_by_key(|(onset, _)| *onset);
    for (onset, chord) in chords {
        chart.push_chord_change(onset, chord);
    }
}
