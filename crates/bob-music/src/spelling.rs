//! Pitch spelling for notes whose source has only MIDI note numbers.

use crate::anticipation::find_anticipated_change;
use crate::{Beats, Chart, Chord, Key, Note, NoteName, Pitch};

/// The number of following notes that are searched for a note's successor in the same voice. In a
/// part with chords or several voices, the successor is not always the next note.
const MAX_SUCCESSOR_SEARCH_NOTES: usize = 12;

/// Sets the spelling of each of `notes` that has none. `notes` must be in order of onset.
///
/// In order of preference, a note is spelled as a chord tone, as a semitone approach to the next
/// note, as a note of the chord's scale, or from the key.
pub fn spell_notes(notes: &mut [Note], chart: &Chart) {
    // The order is reversed because an approach note is spelled from its successor.
    for index in (0..notes.len()).rev() {
        let note = notes[index];
        if note.spelling.is_none() {
            let next_note = notes[index + 1..]
                .iter()
                .take(MAX_SUCCESSOR_SEARCH_NOTES)
                .find(|next| next.voice == note.voice && next.onset >= note.end());
            notes[index].spelling = Some(spell_note(&note, next_note, chart));
        }
    }
}

/// Chooses the name of `note`, given its already spelled successor `next_note`.
fn spell_note(note: &Note, next_note: Option<&Note>, chart: &Chart) -> NoteName {
    let key = chart.find_key_at(note.onset);
    let chord = chart.find_chord_at(note.onset);
    find_anticipated_change(note, next_note, chart)
        .and_then(|onset| spell_as_chord_tone(chart.find_chord_at(onset)?, note.pitch))
        .or_else(|| spell_as_chord_tone(chord?, note.pitch))
        .or_else(|| spell_as_approach(note, next_note?, key))
        .or_else(|| spell_as_tension(chord?, note.pitch, key))
        .unwrap_or_else(|| key.spell_pitch(note.pitch))
}

/// Spells `pitch` as the bass note or a tone of `chord`, or returns `None` if it is neither.
///
/// A raised fifth also gives `None`, because it is as often a lowered thirteenth.
fn spell_as_chord_tone(chord: &Chord, pitch: Pitch) -> Option<NoteName> {
    if let Some(bass) = chord.bass
        && bass.pitch_class() == pitch % 12
    {
        return Some(bass);
    }
    if !chord.chord_tones().contains(pitch) || chord.compute_degree(pitch) == 8 {
        return None;
    }
    Some(spell_from_root(chord, pitch).without_double_accidental())
}

/// Spells `note` a diatonic semitone from `next_note`. Returns `None` unless `note` is outside
/// `key` and resolves to `next_note` by a semitone, after a rest of at most an eighth note.
fn spell_as_approach(note: &Note, next_note: &Note, key: Key) -> Option<NoteName> {
    let interval = i32::from(next_note.pitch) - i32::from(note.pitch);
    if next_note.onset - note.end() > Beats::EIGHTH
        || interval.abs() != 1
        || key.contains_pitch(note.pitch)
    {
        return None;
    }
    Some(key.simplify_spelling(NoteName::from_fifths(next_note.spelling?.fifths() + 5 * interval)))
}

/// Spells `pitch` as a tension of `chord`, or returns `None` if it is not a plausible one in `key`.
fn spell_as_tension(chord: &Chord, pitch: Pitch, key: Key) -> Option<NoteName> {
    let is_altered = [1, 3, 6, 8].contains(&chord.compute_degree(pitch));
    let is_tension = if is_altered {
        !key.contains_pitch(pitch) && (chord.is_dominant() || chord.select_scale().contains(pitch))
    } else {
        chord.select_scale().contains(pitch)
    };
    if !is_tension {
        return None;
    }
    Some(key.simplify_spelling(spell_from_root(chord, pitch)))
}

/// Spells `pitch` by its conventional interval above the root of `chord`.
fn spell_from_root(chord: &Chord, pitch: Pitch) -> NoteName {
    let fifths = match (chord.compute_degree(pitch), chord.fifth) {
        // A diminished fifth, an augmented fifth and a diminished seventh.
        (6, Some(6)) => -6,
        (8, Some(8)) => 8,
        (9, Some(6)) if chord.seventh == Some(9) => -9,
        (degree, _) => NoteName::from_pitch(degree).fifths(),
    };
    NoteName::from_fifths(chord.root.fifths() + fifths)
}
