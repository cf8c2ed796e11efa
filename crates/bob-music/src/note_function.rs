//! Classifies each note of a line by its harmonic function, in the terms of jazz teaching.

use crate::anticipation::find_anticipated_change;
use crate::{Beats, Chart, Chord, Key, Note, Pitch, PitchClassSet};

/// The largest number of notes from an approach note to its resolution.
const MAX_APPROACH_NOTES: usize = 3;

/// The harmonic function of a note, ordered from the most consonant to the least.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum NoteFunction {
    /// The root, third, fifth, seventh or bass note.
    ChordTone,
    /// Another note of the chord's scale, an alteration of a dominant, or a blue note.
    Colour,
    /// A short note that resolves to a consonant one by step, by a chromatic run or by enclosure.
    Approach,
    /// Any other note.
    Outside,
}

impl NoteFunction {
    /// Every function, in declaration order.
    pub const ALL: [Self; 4] = [Self::ChordTone, Self::Colour, Self::Approach, Self::Outside];

    /// Returns the lower-case name that reports and the page use.
    pub fn name(self) -> &'static str {
        match self {
            Self::ChordTone => "chord",
            Self::Colour => "colour",
            Self::Approach => "approach",
            Self::Outside => "outside",
        }
    }
}

/// The consonance of a pitch over a chord, regardless of the following notes, in decreasing order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Consonance {
    ChordTone,
    Tension,
    /// Idiomatic over the chord but unstable, like the fourth. It is an approach note if it
    /// resolves.
    Unstable,
    Dissonant,
}

/// Classifies each note of the monophonic `line` against the chords of `chart`.
///
/// Where no chord sounds, the key's tonic triad is used. A note's function depends on the three
/// notes after it, and on no other note.
pub fn classify_note_functions(line: &[Note], chart: &Chart) -> Vec<NoteFunction> {
    let classify_note = |(index, note): (usize, &Note)| {
        let classify_at = |time| {
            classify_consonance(note.pitch, chart.find_chord_at(time), chart.find_key_at(time))
        };
        let anticipated_change = find_anticipated_change(note, line.get(index + 1), chart);
        classify_at(note.onset).min(anticipated_change.map_or(Consonance::Dissonant, classify_at))
    };
    let consonances: Vec<Consonance> = line.iter().enumerate().map(classify_note).collect();
    (0..line.len())
        .map(|index| match consonances[index] {
            Consonance::ChordTone => NoteFunction::ChordTone,
            Consonance::Tension => NoteFunction::Colour,
            _ if is_approach_note(&line[index..], &consonances[index..]) => NoteFunction::Approach,
            Consonance::Unstable => NoteFunction::Colour,
            Consonance::Dissonant => NoteFunction::Outside,
        })
        .collect()
}

/// Classifies `pitch` over `chord`, or over the tonic triad of `key` if `chord` is `None`.
fn classify_consonance(pitch: Pitch, chord: Option<&Chord>, key: Key) -> Consonance {
    let tonic = key.tonic.pitch_class();
    let Some(chord) = chord else {
        let triad = PitchClassSet::from_pitches(&[0, if key.is_minor() { 3 } else { 4 }, 7]);
        return if triad.transpose_by(tonic).contains(pitch) {
            Consonance::ChordTone
        } else if key.contains_pitch(pitch) {
            Consonance::Tension
        } else {
            Consonance::Dissonant
        };
    };
    let chord_tones = chord.chord_tones();
    let degree = chord.compute_degree(pitch);
    let is_in_scale = chord.select_scale().contains(pitch);
    // An avoid note is a semitone above a chord tone. Over a dominant only the fourth is one.
    let is_avoid_note =
        chord_tones.contains(pitch % 12 + 11) && (degree == 5 || !chord.is_dominant());
    let is_alteration = chord.is_dominant() && degree != 11;
    let is_blue_seventh = chord.seventh.is_none() && degree == 10;
    let is_blue_note = chord.root.pitch_class() == tonic && [3, 6, 10].contains(&degree);
    let is_diatonic =
        key.contains_pitch(pitch) && chord_tones.iter().all(|tone| key.contains_pitch(tone));
    if chord_tones.with_pitch(chord.bass_pitch_class()).contains(pitch) {
        Consonance::ChordTone
    } else if chord.tensions.contains(degree) || (is_in_scale && !is_avoid_note) {
        Consonance::Tension
    } else if is_in_scale || is_alteration || is_blue_note || is_blue_seventh || is_diatonic {
        Consonance::Unstable
    } else {
        Consonance::Dissonant
    }
}

/// Returns whether `notes[0]` resolves to a chord tone or a tension. `consonances` is parallel to
/// `notes`.
fn is_approach_note(notes: &[Note], consonances: &[Consonance]) -> bool {
    let is_connected = |pair: &&[Note]| {
        pair[0].duration <= Beats::QUARTER && pair[1].onset - pair[0].end() <= Beats::EIGHTH
    };
    let connected_count =
        notes.windows(2).take(MAX_APPROACH_NOTES).take_while(is_connected).count();
    let compute_interval =
        |from: usize, to: usize| i32::from(notes[to].pitch) - i32::from(notes[from].pitch);
    (1..=connected_count).filter(|&target| consonances[target] <= Consonance::Tension).any(
        |target| {
            let total_interval = compute_interval(0, target);
            let last_interval = compute_interval(target - 1, target);
            let is_target_chord_tone = consonances[target] == Consonance::ChordTone;
            let is_chromatic_run = total_interval != 0
                && (0..target).all(|index| compute_interval(index, index + 1).abs() == 1);
            let is_scale_step =
                target == 1 && total_interval.abs() == 2 && consonances[0] == Consonance::Unstable;
            let is_enclosure = total_interval.abs() <= 2
                && last_interval.abs() <= 2
                && total_interval * last_interval < 0;
            is_chromatic_run || (is_target_chord_tone && (is_scale_step || is_enclosure))
        },
    )
}
