//! Padding of bars whose length a notation program cannot represent.

use std::borrow::Cow;

use bob_music::notation::{compute_tuplet_factor, round_to_notatable};
use bob_music::{Bar, Beats, Chart, Note, Part, Score, TempoMap};

/// Returns `score` with a rest appended to each bar that ends inside a tuplet or is not a whole
/// number of sixty-fourth notes. MuseScore rejects a file with such a bar as corrupt.
pub(super) fn pad_irregular_bars(score: &Score) -> Cow<'_, Score> {
    let original = &score.chart;
    if original.bars.iter().all(|bar| compute_padded_length(bar.length) == bar.length) {
        return Cow::Borrowed(score);
    }
    let mut chart = Chart { bars: Vec::new(), ..original.clone() };
    for bar in &original.bars {
        chart.push_bar(Bar { length: compute_padded_length(bar.length), ..*bar });
    }
    let shift_with_bar = |bar_index: usize, time| {
        chart.bars[bar_index].start + (time - original.bars[bar_index].start)
    };
    let shift_onset = |time| shift_with_bar(original.find_bar_index(time), time);
    // An end time on a bar line moves with the bar before that line.
    let shift_end = |time| {
        let started_bar_count = original.bars.partition_point(|bar| bar.start < time);
        shift_with_bar(started_bar_count.saturating_sub(1), time)
    };
    let shift_note = |note: &Note| {
        let onset = shift_onset(note.onset);
        Note { onset, duration: shift_end(note.end()) - onset, ..*note }
    };
    let shift_part =
        |part: &Part<Note>| part.with_notes(part.notes.iter().map(shift_note).collect());

    let parts = score.parts.iter().map(shift_part).collect();
    for change in &mut chart.chords {
        change.onset = shift_onset(change.onset);
    }
    let tempos = original
        .tempo_map
        .iter_changes()
        .map(|(time, tempo)| (shift_onset(time.to_written()).to_played(), tempo));
    chart.tempo_map = TempoMap::new(tempos.collect());
    Cow::Owned(Score { chart, parts })
}

/// Rounds a bar's `length` up to a whole number of tuplets, and to at least a sixty-fourth note.
fn compute_padded_length(length: Beats) -> Beats {
    let sixty_fourth_note = Beats::new(1, 16);
    let length = round_to_notatable(length).max(sixty_fourth_note);
    let tuplet_length = length.compute_gcd(Beats::QUARTER) * compute_tuplet_factor(length);
    length.round_up_to_multiple(tuplet_length.max(sixty_fourth_note))
}
