//! Chooses the chord on which a tune ends.

use bob_music::{Beats, Chord, Key};

/// Chooses the final chord from the `(chord, duration)` pairs of one chorus.
///
/// It is the chord on the tonic of `key` with the longest total duration, so a blues ends on a
/// seventh chord. If no chord is on the tonic, as in a modal vamp, it is the longest of all.
/// Returns `None` if `chords` is empty.
pub fn choose_final_chord(chords: &[(&Chord, Beats)], key: Option<Key>) -> Option<Chord> {
    // Each entry has the latest chord of one harmony class, and the total duration of that class.
    let mut totals: Vec<(&Chord, Beats)> = Vec::new();
    for &(chord, duration) in chords {
        match totals.iter_mut().find(|(other, _)| other.harmony_class() == chord.harmony_class()) {
            Some((latest_chord, total_duration)) => {
                *latest_chord = chord;
                *total_duration += duration;
            }
            None => totals.push((chord, duration)),
        }
    }
    let tonic = key.map(|key| key.tonic.pitch_class());
    let (chord, _) = totals.into_iter().rev().max_by_key(|&(chord, total_duration)| {
        (Some(chord.root.pitch_class()) == tonic, total_duration)
    })?;
    // Alterations and inversions are removed because they imply that another chord follows.
    let suffix = match (chord.third, chord.seventh) {
        (Some(3), Some(9 | 11)) => "m6",
        (Some(3), Some(_)) => "m7",
        (Some(3), None) => "m",
        (Some(4), Some(10)) => "7",
        (Some(4), Some(11)) => "maj7",
        (Some(4), Some(_)) => "6",
        (Some(4), None) => "",
        _ => chord.suffix(),
    };
    format!("{}{suffix}", chord.root).parse().ok()
}
