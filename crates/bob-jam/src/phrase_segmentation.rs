//! Segments a training solo into phrases instead of bars (Thom, section 8.3).

use bob_modes::{Segment, TiePolicy, find_phrase_starts};
use bob_music::{NoteSlot, Pitch, PlayedBeats, TempoMap, TimedNote};
use bob_transcribe::extract_solo_line;

use crate::TrainingSolo;

/// A played phrase onset is matched to a quantised note only if they are closer than this.
const MAX_QUANTISATION_SHIFT_BEATS: PlayedBeats = PlayedBeats(0.5);

/// A note leaf of a bar's rhythm tree, with its position in the solo.
struct TimedSlot {
    /// The onset, in quarter notes from the start of the solo.
    time: PlayedBeats,
    slot: NoteSlot,
    previous_pitch: Option<Pitch>,
    starts_phrase: bool,
}

impl TrainingSolo {
    /// Returns the onset of each phrase, in quarter notes. A played solo is segmented by its
    /// unquantised timing.
    pub fn find_phrase_onsets(&self) -> Vec<PlayedBeats> {
        if self.played_notes.is_empty() {
            find_line_phrase_onsets(&self.written_notes, &self.chart.tempo_map)
        } else {
            find_line_phrase_onsets(&extract_solo_line(&self.played_notes), &self.chart.tempo_map)
        }
    }

    /// Splits the selected bars into one segment for each phrase. An unselected bar also ends a
    /// phrase.
    pub(crate) fn split_into_phrases(&self, tie_policy: TiePolicy) -> Vec<Segment> {
        let mut slots = self.collect_timed_slots();
        for onset in self.find_phrase_onsets() {
            mark_phrase_start(&mut slots, onset);
        }
        slots
            .chunk_by(|_, next| !next.starts_phrase)
            .map(|phrase| {
                Segment::new(
                    phrase[0].previous_pitch,
                    phrase.iter().map(|timed| timed.slot).collect(),
                    tie_policy,
                )
            })
            .collect()
    }

    /// Collects the slots of the selected bars. The first slot after an unselected bar starts a
    /// phrase.
    fn collect_timed_slots(&self) -> Vec<TimedSlot> {
        let mut slots = Vec::new();
        // The index of the bar that would continue the current phrase.
        let mut continuing_bar = None;
        for (bar_index, bar) in self.iter_selected_bars() {
            let downbeat = self.chart.bars[bar_index].downbeat();
            let mut previous_pitch = bar.previous_pitch;
            let mut starts_phrase = continuing_bar != Some(bar_index);
            for slot in bar.tree.collect_slots() {
                slots.push(TimedSlot {
                    time: (downbeat + slot.offset).to_played(),
                    slot,
                    previous_pitch,
                    starts_phrase,
                });
                previous_pitch = Some(slot.pitch);
                starts_phrase = false;
            }
            continuing_bar = if starts_phrase { None } else { Some(bar_index + 1) };
        }
        slots
    }
}

/// Returns the onset of the first note of each phrase of `line`.
fn find_line_phrase_onsets(line: &[impl TimedNote], tempo_map: &TempoMap) -> Vec<PlayedBeats> {
    find_phrase_starts(line, tempo_map)
        .into_iter()
        .map(|note_index| line[note_index].start())
        .collect()
}

/// Marks the untied slot that is nearest to `onset` as a phrase start, if one is near enough.
/// Quantisation may have moved the note in either direction.
fn mark_phrase_start(slots: &mut [TimedSlot], onset: PlayedBeats) {
    let compute_distance = |timed: &TimedSlot| (timed.time - onset).abs();
    let next_index = slots.partition_point(|timed| timed.time < onset);
    let nearest = slots
        .iter_mut()
        .skip(next_index.saturating_sub(1))
        .take(2)
        .filter(|timed| !timed.slot.tied && compute_distance(timed) < MAX_QUANTISATION_SHIFT_BEATS)
        .min_by(|a, b| compute_distance(a).total_cmp(&compute_distance(b)));
    if let Some(timed) = nearest {
        timed.starts_phrase = true;
    }
}
