//! Extracts a monophonic melody from polyphonic music.

use std::ops::Range;

use crate::{Part, PlayedBeats, TimedNote};

/// Words in a part's name that identify it as the melody.
const MELODY_KEYWORDS: [&str; 7] = ["player", "melody", "lead", "solo", "soprano", "vocal", "tune"];
/// Words in a part's name that override [`MELODY_KEYWORDS`], as in "backing vocals".
const ACCOMPANIMENT_KEYWORDS: [&str; 3] = ["bass", "backing", "harmony"];
/// The melody must sound for at least this fraction of the duration of the most active candidate.
const MIN_DURATION_RATIO: f64 = 0.2;
/// Subtracted from a part's mean pitch, in proportion to the fraction of its notes that are below
/// its top line.
const POLYPHONY_PENALTY_SEMITONES: f64 = 12.0;

/// Words in a part's name that identify a keyboard instrument or one of its hands.
const KEYBOARD_KEYWORDS: [&str; 14] = [
    "piano",
    "pianoforte",
    "pno",
    "klavier",
    "keyboard",
    "keys",
    "rhodes",
    "organ",
    "harpsichord",
    "harp",
    "hand",
    "left",
    "lh",
    "rh",
];
/// Words in a part's name that identify its chords as comping, as [`KEYBOARD_KEYWORDS`] also do.
const COMPING_KEYWORDS: [&str; 6] = ["guitar", "comp", "comping", "chord", "pad", "accompaniment"];
/// The General MIDI programs of keyboards, tuned percussion and guitars.
const COMPING_PROGRAMS: Range<u8> = 0..32;
/// The General MIDI programs of basses.
const BASS_PROGRAMS: Range<u8> = 32..40;
/// The General MIDI programs of brass, reeds and pipes.
const WIND_PROGRAMS: Range<u8> = 56..80;
/// A single line with a lower mean pitch is a bass line.
const MIN_SOLOIST_PITCH: f64 = 47.0;
/// The fractions of a part's notes below its top line that separate a single line, a part with
/// mostly two notes at once, and a part with mostly three or more.
const MAX_SINGLE_LINE_FRACTION: f64 = 0.25;
const MIN_DYAD_FRACTION: f64 = 0.4;
const MIN_TRIAD_FRACTION: f64 = 0.6;

/// Extracts the highest line from `notes`, which must be in order of onset.
///
/// The line has the top note of each chord, unless a higher note is held over that chord. No two
/// notes of the result overlap.
pub fn extract_top_line<N: TimedNote>(notes: &[N]) -> Vec<N> {
    let mut line: Vec<N> = Vec::with_capacity(notes.len());
    for &note in notes {
        if let Some(last) = line.last_mut() {
            let overlap = last.end().min(note.end()) - note.start();
            let inter_onset = note.start() - last.start();
            // The notes of a very fast run also have close onsets, but they do not overlap.
            let is_same_chord = inter_onset < N::CHORD_TOLERANCE_BEATS
                && (overlap > inter_onset || inter_onset == PlayedBeats::ZERO);
            if is_same_chord {
                if note.pitch() > last.pitch() {
                    *last = note;
                }
                continue;
            }
            let is_masked = last.pitch() > note.pitch()
                && inter_onset < N::MAX_MASKING_BEATS
                && (overlap >= N::MASKING_OVERLAP_BEATS || last.end() >= note.end());
            if is_masked {
                continue;
            }
            last.truncate_before(&note);
        }
        line.push(note);
    }
    line
}

/// Returns the index of the melody in `parts`, or `None` if no pitched part has notes.
///
/// Parts that are named as a melody are preferred. Among the candidates that sound for long enough,
/// the highest is chosen, with a penalty for chords. Chords that accompany a soloist are never
/// chosen, even if they are higher, and nor is a drum part.
pub fn find_melody_part<N: TimedNote>(parts: &[Part<N>]) -> Option<usize> {
    let pitched_indices: Vec<usize> = (0..parts.len())
        .filter(|&index| !parts[index].instrument.is_drum_kit && !parts[index].notes.is_empty())
        .collect();
    if let [only_index] = pitched_indices[..] {
        return Some(only_index);
    }
    let named_indices: Vec<usize> = pitched_indices
        .iter()
        .copied()
        .filter(|&index| is_melody_name(&parts[index].name))
        .collect();
    let indices = if named_indices.is_empty() { pitched_indices } else { named_indices };
    let mut candidates: Vec<_> =
        indices.into_iter().map(|index| MelodyCandidate::new(index, &parts[index])).collect();
    let max_duration = candidates
        .iter()
        .map(|candidate| candidate.duration_beats)
        .fold(PlayedBeats::ZERO, PlayedBeats::max);
    candidates.retain(|candidate| candidate.duration_beats >= MIN_DURATION_RATIO * max_duration);
    let soloist = candidates
        .iter()
        .filter(|candidate| candidate.is_soloist())
        .max_by_key(|candidate| candidate.line_note_count);
    // `max_by` returns the last maximum, so reversing makes the first part win a tie.
    candidates
        .iter()
        .filter(|candidate| !soloist.is_some_and(|soloist| candidate.is_comping_for(soloist)))
        .rev()
        .max_by(|a, b| a.compute_pitch_score().total_cmp(&b.compute_pitch_score()))
        .map(|candidate| candidate.part_index)
}

/// Returns whether `part_name` identifies a melody.
fn is_melody_name(part_name: &str) -> bool {
    has_keyword(part_name, &MELODY_KEYWORDS) && !has_keyword(part_name, &ACCOMPANIMENT_KEYWORDS)
}

/// Returns whether a word of `part_name` is one of `keywords`, ignoring case and plurals.
fn has_keyword(part_name: &str, keywords: &[&str]) -> bool {
    part_name.split(|character: char| !character.is_alphabetic()).any(|word| {
        let word = word.trim_end_matches(['s', 'S']);
        keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword.trim_end_matches('s')))
    })
}

/// The statistics of one part's top line that [`find_melody_part`] compares.
struct MelodyCandidate<'a> {
    part_index: usize,
    name: &'a str,
    program: u8,
    line_note_count: usize,
    /// The total duration of the top line's notes.
    duration_beats: PlayedBeats,
    mean_pitch: f64,
    /// The fraction of the part's notes that are not in its top line.
    lower_note_fraction: f64,
}

impl<'a> MelodyCandidate<'a> {
    fn new<N: TimedNote>(part_index: usize, part: &'a Part<N>) -> Self {
        let line = extract_top_line(&part.notes);
        let pitch_sum: f64 = line.iter().map(|note| f64::from(note.pitch())).sum();
        Self {
            part_index,
            name: &part.name,
            program: part.instrument.program,
            line_note_count: line.len(),
            duration_beats: line.iter().map(|note| note.end() - note.start()).sum(),
            mean_pitch: pitch_sum / line.len() as f64,
            lower_note_fraction: 1.0 - line.len() as f64 / part.notes.len() as f64,
        }
    }

    /// Returns the mean pitch of the top line, minus the polyphony penalty.
    fn compute_pitch_score(&self) -> f64 {
        self.mean_pitch - POLYPHONY_PENALTY_SEMITONES * self.lower_note_fraction
    }

    /// Returns whether the part is a single line that is neither a bass nor a keyboard's hand.
    fn is_soloist(&self) -> bool {
        let is_named_otherwise = || {
            has_keyword(self.name, &KEYBOARD_KEYWORDS)
                || has_keyword(self.name, &ACCOMPANIMENT_KEYWORDS)
        };
        self.lower_note_fraction < MAX_SINGLE_LINE_FRACTION
            && self.mean_pitch >= MIN_SOLOIST_PITCH
            && !BASS_PROGRAMS.contains(&self.program)
            && (WIND_PROGRAMS.contains(&self.program) || !is_named_otherwise())
    }

    /// Returns whether the part consists of chords that accompany `soloist`. Unless the names or
    /// programs say so, the chords must be full, and fewer than the soloist's notes.
    fn is_comping_for(&self, soloist: &Self) -> bool {
        if self.lower_note_fraction < MIN_DYAD_FRACTION {
            return false;
        }
        let is_named_as_comping = !["", self.name].contains(&soloist.name)
            && (has_keyword(self.name, &KEYBOARD_KEYWORDS)
                || has_keyword(self.name, &COMPING_KEYWORDS));
        is_named_as_comping
            || COMPING_PROGRAMS.contains(&self.program) && WIND_PROGRAMS.contains(&soloist.program)
            || self.lower_note_fraction >= MIN_TRIAD_FRACTION
                && self.line_note_count < soloist.line_note_count
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Instrument, PlayedNote};

    /// Returns the pitches of the top line of `notes`, each given as `(onset, duration, pitch)`.
    fn extract_top_pitches(notes: &[(f64, f64, u8)]) -> Vec<u8> {
        let notes: Vec<_> = notes
            .iter()
            .map(|&(onset, duration, pitch)| {
                PlayedNote::new(PlayedBeats(onset), PlayedBeats(duration), pitch, 80)
            })
            .collect();
        extract_top_line(&notes).iter().map(|note| note.pitch).collect()
    }

    /// Builds a part of 16 beats that plays `pitches` together every `step_beats`.
    fn build_part(name: &str, program: u8, pitches: &[u8], step_beats: usize) -> Part<PlayedNote> {
        let notes = (0..16).step_by(step_beats).flat_map(|beat| {
            let onset = PlayedBeats(beat.into());
            pitches.iter().map(move |&pitch| PlayedNote::new(onset, PlayedBeats(1.0), pitch, 80))
        });
        let instrument = Instrument { program, is_drum_kit: false };
        Part { name: name.to_owned(), instrument, notes: notes.collect() }
    }

    #[test]
    fn soloist_is_preferred_to_higher_comping() {
        for (comping, soloist) in [
            (build_part("Piano", 0, &[70, 76], 1), build_part("Trombone", 0, &[52], 2)),
            (build_part("", 26, &[70, 76], 1), build_part("", 67, &[50], 2)),
            (build_part("", 0, &[64, 70, 76], 2), build_part("", 0, &[56], 1)),
        ] {
            let parts = [comping, build_part("", 0, &[38], 1), soloist];
            assert_eq!(find_melody_part(&parts), Some(2), "{:?}", parts[2].name);
        }
    }

    #[test]
    fn chords_are_preferred_to_a_bass_a_left_hand_and_an_inner_voice() {
        for (chords, line) in [
            (build_part("Piano", 0, &[64, 70, 76], 2), build_part("Upright", 0, &[40], 1)),
            (build_part("Piano", 0, &[64, 70, 76], 2), build_part("Fretless", 35, &[50], 1)),
            (build_part("Piano", 0, &[64, 70, 76], 2), build_part("Piano", 0, &[55], 1)),
            (build_part("Women", 0, &[67, 72], 2), build_part("Tenor", 0, &[58], 1)),
        ] {
            let parts = [line, chords];
            assert_eq!(find_melody_part(&parts), Some(1), "{:?}", parts[0].name);
        }
    }

    #[test]
    fn top_line_keeps_overlapping_legato_notes() {
        assert_eq!(
            extract_top_pitches(&[(0.0, 0.7, 72), (0.5, 0.7, 71), (1.0, 0.7, 69)]),
            [72, 71, 69]
        );
    }

    #[test]
    fn top_line_omits_notes_below_held_note() {
        assert_eq!(
            extract_top_pitches(&[(0.0, 1.0, 48), (0.02, 3.0, 72), (1.5, 1.0, 52), (3.0, 1.0, 71)]),
            [72, 71]
        );
    }
}
