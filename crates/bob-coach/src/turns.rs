//! Infers which bars of a take were BoB's turns, since a take stores only notes.

use bob_music::{Chart, ChorusLayout, PlayedNote};

/// Returns the indices of the bars in which BoB played `answers`. If turns of one fixed length
/// explain those bars, the result also has the bars of those turns in which BoB rested. It is not
/// sorted, and may have duplicates.
pub(crate) fn find_bob_bars(
    answers: &[PlayedNote],
    chart: &Chart,
    layout: ChorusLayout,
) -> Vec<usize> {
    let mut bar_indices: Vec<_> = answers
        .iter()
        .map(|note| {
            chart.find_bar_index((note.onset + PlayedNote::ANTICIPATION_BEATS).to_written())
        })
        .collect();
    let Some(&first_bar) = bar_indices.first() else { return bar_indices };
    let index_in_chorus =
        layout.locate_bar(first_bar).map_or(0, |position| position.index_in_chorus);
    let is_bob_turn = |bar: usize, turn_bars: usize| {
        let first_turn_start = first_bar - index_in_chorus % turn_bars;
        bar >= first_turn_start && ((bar - first_turn_start) / turn_bars).is_multiple_of(2)
    };
    // Bars with a single note are ignored, because that note may have overrun the end of a turn.
    let explains_answers = |&turn_bars: &usize| {
        bar_indices.array_windows().all(|&[bar, next]| bar != next || is_bob_turn(bar, turn_bars))
    };
    if let Some(turn_bars) = (1..=layout.chorus_bar_count()).find(explains_answers) {
        bar_indices.extend((0..chart.bars.len()).filter(|&bar| is_bob_turn(bar, turn_bars)));
    }
    bar_indices
}
