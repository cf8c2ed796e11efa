//! Assignment of the voices of a score to staves.

use bob_music::{Beats, Chart, Note, Score, TimedNote, extract_top_line};

/// Two voices can share a staff if they overlap for less than this fraction of the total duration
/// of the shorter voice.
const MAX_OVERLAP_RATIO: f64 = 0.1;

/// The monophonic line of one staff, which may alternate between parts.
#[derive(Default)]
pub(super) struct MergedLine {
    pub notes: Vec<Note>,
    /// The index in the score of the part that plays each of `notes`.
    part_indices: Vec<usize>,
}

/// Returns one line for each voice of each pitched part, reducing chords to their top notes. Voices
/// that alternate are merged into one line. The result has at least one line.
pub(super) fn assign_staves(score: &Score) -> Vec<MergedLine> {
    let mut lines: Vec<MergedLine> = Vec::new();
    for (part_index, part) in score.parts.iter().enumerate() {
        if part.instrument.is_drum_kit {
            continue;
        }
        let mut notes = part.notes.clone();
        notes.sort_by_key(|note| note.voice);
        for voice in notes.chunk_by(|a, b| a.voice == b.voice).map(extract_top_line) {
            if let Some(line) = lines.iter_mut().find(|line| can_share_staff(&line.notes, &voice)) {
                line.merge_voice(voice, part_index);
            } else {
                let part_indices = vec![part_index; voice.len()];
                lines.push(MergedLine { notes: voice, part_indices });
            }
        }
    }
    if lines.is_empty() {
        lines.push(MergedLine::default());
    }
    lines
}

/// Returns whether two lines have no common onset, and overlap by less than [`MAX_OVERLAP_RATIO`].
fn can_share_staff(first_line: &[Note], second_line: &[Note]) -> bool {
    let mut overlap = Beats::ZERO;
    for note in second_line {
        for other in Note::slice_overlapping(first_line, note.onset, note.end()) {
            if other.onset == note.onset {
                return false;
            }
            overlap += note.end().min(other.end()) - note.onset.max(other.onset);
        }
    }
    let sum_durations = |line: &[Note]| line.iter().map(|note| note.duration.to_f64()).sum::<f64>();
    overlap.to_f64() < MAX_OVERLAP_RATIO * sum_durations(first_line).min(sum_durations(second_line))
}

impl MergedLine {
    /// Merges `voice` into the line. A note that overlaps the next one is truncated.
    fn merge_voice(&mut self, voice: Vec<Note>, part_index: usize) {
        let mut merged: Vec<_> = self.notes.drain(..).zip(self.part_indices.drain(..)).collect();
        merged.extend(voice.into_iter().map(|note| (note, part_index)));
        merged.sort_by_key(|(note, _)| note.onset);
        for (note, part_index) in merged {
            if let Some(previous) = self.notes.last_mut() {
                previous.truncate_before(&note);
            }
            self.notes.push(note);
            self.part_indices.push(part_index);
        }
    }

    /// Returns the time and the new part's index at each change of part. The time is the start of
    /// the bar, unless the previous part has an onset in that bar. The first part starts at zero.
    pub fn find_part_changes(&self, chart: &Chart) -> Vec<(Beats, usize)> {
        let mut changes = Vec::new();
        for (index, &part_index) in self.part_indices.iter().enumerate() {
            if index == 0 {
                changes.push((Beats::ZERO, part_index));
            } else if self.part_indices[index - 1] != part_index {
                let onset = self.notes[index].onset;
                let bar = chart.bars.get(chart.find_bar_index(onset));
                let bar_start = bar.map_or(onset, |bar| bar.start);
                let time = if self.notes[index - 1].onset < bar_start { bar_start } else { onset };
                changes.push((time, part_index));
            }
        }
        changes
    }
}
