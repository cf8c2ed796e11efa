//! Detects written notes that anticipate a chord change.

use crate::{Beats, Chart, Note};

/// Returns the onset of the chord change that `note` anticipates, or `None` if it anticipates none.
///
/// A note may be up to a quarter note early if it is held over the change, and otherwise up to an
/// eighth note early. In both cases `next_note` must start after the change.
pub(crate) fn find_anticipated_change(
    note: &Note,
    next_note: Option<&Note>,
    chart: &Chart,
) -> Option<Beats> {
    let change_index = chart.chords.partition_point(|change| change.onset <= note.onset);
    let change_onset = chart.chords.get(change_index)?.onset;
    let tolerance = if note.end() > change_onset { Beats::QUARTER } else { Beats::EIGHTH };
    let is_anticipation = change_onset - note.onset <= tolerance
        && next_note.is_none_or(|next| next.onset > change_onset);
    is_anticipation.then_some(change_onset)
}
