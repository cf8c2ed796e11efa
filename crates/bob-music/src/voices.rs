//! Separates polyphonic music into monophonic voices.

use crate::{Note, Part, extract_top_line};

/// A line is discarded unless its note count exceeds this fraction of the longest line's.
const MIN_NOTE_COUNT_RATIO: f64 = 0.15;
/// The maximum number of lines that are extracted, from the top down, from one voice's chords.
const MAX_LINES_PER_VOICE: usize = 6;

/// Extracts the monophonic lines of the pitched `parts`, other than `melody`, in descending order
/// of mean pitch.
pub fn extract_other_voices(parts: &[Part<Note>], melody: &[Note]) -> Vec<Vec<Note>> {
    let mut unmatched_melody = melody.to_vec();
    let mut lines = Vec::new();
    for part in parts.iter().filter(|part| !part.instrument.is_drum_kit) {
        let mut notes = part.notes.clone();
        // Remove the melody only from the first part that contains all of it. Another part may
        // share some of its notes in unison.
        if subtract_notes(&unmatched_melody, &notes).is_empty() {
            notes = subtract_notes(&notes, &unmatched_melody);
            unmatched_melody.clear();
        }
        notes.sort_by_key(|note| note.voice);
        for voice in notes.chunk_by(|a, b| a.voice == b.voice) {
            let mut remaining_notes = voice.to_vec();
            for _ in 0..MAX_LINES_PER_VOICE {
                let line = extract_top_line(&remaining_notes);
                remaining_notes = subtract_notes(&remaining_notes, &line);
                lines.push(line);
            }
        }
    }
    let max_note_count = lines.iter().map(Vec::len).fold(melody.len(), usize::max);
    lines.retain(|line| line.len() as f64 > MIN_NOTE_COUNT_RATIO * max_note_count as f64);
    lines.sort_by(|a, b| compute_mean_pitch(b).total_cmp(&compute_mean_pitch(a)));
    lines
}

fn compute_mean_pitch(line: &[Note]) -> f64 {
    line.iter().map(|note| f64::from(note.pitch)).sum::<f64>() / line.len() as f64
}

/// Returns `notes` without those whose onset and pitch are in `excluded`. At most one note is
/// removed at each onset. Both slices must be in order of onset.
fn subtract_notes(notes: &[Note], excluded: &[Note]) -> Vec<Note> {
    let mut remaining_notes = Vec::new();
    let mut last_removed_onset = None;
    for note in notes {
        let first_index = excluded.partition_point(|other| other.onset < note.onset);
        let mut simultaneous =
            excluded[first_index..].iter().take_while(|other| other.onset == note.onset);
        if last_removed_onset != Some(note.onset)
            && simultaneous.any(|other| other.pitch == note.pitch)
        {
            last_removed_onset = Some(note.onset);
        } else {
            remaining_notes.push(*note);
        }
    }
    remaining_notes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Beats;

    /// Builds a part that has one of `chords` on each quarter note.
    fn build_part(chords: &[&[u8]]) -> Part<Note> {
        let notes = (0..).zip(chords).flat_map(|(beat, chord)| {
            chord.iter().map(move |&pitch| Note::new(Beats::new(beat, 1), Beats::QUARTER, pitch))
        });
        Part { notes: notes.collect(), ..Part::default() }
    }

    #[test]
    fn chords_and_unisons_are_separated_into_voices() {
        let parts = [build_part(&[&[48], &[72]]), build_part(&[&[64, 72], &[72, 72]])];
        let voices = extract_other_voices(&parts, &extract_top_line(&parts[1].notes));
        let pitches: Vec<Vec<u8>> =
            voices.iter().map(|line| line.iter().map(|note| note.pitch).collect()).collect();
        assert_eq!(pitches, [[64, 72], [48, 72]]);
    }
}
