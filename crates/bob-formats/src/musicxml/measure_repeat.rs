//! Expansion of measure repeat signs whose music the file does not write out.

use bob_music::Beats;

use super::bar_remarks::BarRemarks;
use super::chord_timing::TimedChord;
use super::measure::Measure;
use crate::error::{ReadError, Result};
use crate::remark::RemarkCollector;

/// The maximum number of notes and chords that the measure repeats of a score copy.
const MAX_COPY_COUNT: usize = 1_000_000;

/// Expands the measure repeats of a score's parts, within [`MAX_COPY_COUNT`].
#[derive(Default)]
pub(super) struct MeasureRepeatExpander {
    copy_count: usize,
}

impl MeasureRepeatExpander {
    /// Copies the repeated notes into each staff of `measures` that has a repeat sign and no notes,
    /// and the repeated chords into each such measure that has no chords.
    pub(super) fn expand_part(
        &mut self,
        measures: &mut [Measure],
        remarks: &mut RemarkCollector,
    ) -> Result<()> {
        // For each measure, the index of the last earlier measure that has chords.
        let mut previous_chord_measures = Vec::with_capacity(measures.len());
        let mut last_chord_measure = None;
        for index in 0..measures.len() {
            previous_chord_measures.push(last_chord_measure);
            for (staff_index, distance) in std::mem::take(&mut measures[index].measure_repeats) {
                let Some(source_index) = index.checked_sub(distance) else {
                    BarRemarks { collector: remarks, bar_index: index }
                        .add("ignored a measure repeat that starts before the first bar");
                    continue;
                };
                let (earlier_measures, [measure, ..]) = measures.split_at_mut(index) else { break };
                let source = &earlier_measures[source_index];
                self.count_copies(source)?;
                copy_notes(source, measure, staff_index);
                if measure.harmony.chords.is_empty() {
                    let find_last_chord =
                        |index: Option<usize>| earlier_measures[index?].harmony.chords.last();
                    let held_chord = find_last_chord(previous_chord_measures[source_index]);
                    let is_still_held = held_chord == find_last_chord(last_chord_measure);
                    measure.harmony.chords =
                        copy_chords(source, held_chord.filter(|_| !is_still_held));
                }
            }
            if !measures[index].harmony.chords.is_empty() {
                last_chord_measure = Some(index);
            }
        }
        Ok(())
    }

    /// Counts a copy of `source`. Fails if the total exceeds [`MAX_COPY_COUNT`].
    fn count_copies(&mut self, source: &Measure) -> Result<()> {
        self.copy_count += source.notes.len() + source.harmony.chords.len();
        if self.copy_count > MAX_COPY_COUNT {
            return Err(ReadError::new_over_limit(format!(
                "too many repeated notes and chords: expected at most {MAX_COPY_COUNT}"
            )));
        }
        Ok(())
    }
}

/// Copies the notes on `staff_index`, or on every staff if it is `None`, from `source` to the
/// staves of `measure` that have none.
fn copy_notes(source: &Measure, measure: &mut Measure, staff_index: Option<u8>) {
    let mut has_notes = [false; 256];
    for (staff, _) in &measure.notes {
        has_notes[usize::from(*staff)] = true;
    }
    let note_count = measure.notes.len();
    measure.notes.extend(source.notes.iter().filter(|(staff, _)| {
        staff_index.is_none_or(|index| index == *staff) && !has_notes[usize::from(*staff)]
    }));
    if measure.notes.len() > note_count {
        measure.length = measure.length.max(source.length);
    }
}

/// Returns the chords of `source`, preceded by `held_chord` if that sounds on its downbeat.
fn copy_chords(source: &Measure, held_chord: Option<&TimedChord>) -> Vec<TimedChord> {
    let chords = &source.harmony.chords;
    let held_chord =
        held_chord.filter(|_| chords.first().is_none_or(|(onset, _)| *onset > Beats::ZERO));
    held_chord
        .map(|(_, chord)| (Beats::ZERO, chord.clone()))
        .into_iter()
        .chain(chords.iter().cloned())
        .collect()
}
