//! Extraction of the solo line from keyboard input.

use bob_music::{KeyEvent, NoteRecorder, Pitch, PlayedBeats, PlayedNote};
use bob_transcribe::extract_solo_line;

fn create_note(onset: f64, duration: f64, pitch: Pitch) -> PlayedNote {
    PlayedNote::new(PlayedBeats(onset), PlayedBeats(duration), pitch, 80)
}

/// Creates a chord whose notes start 0.01 beats apart.
fn create_chord(onset: f64, duration: f64, pitches: &[Pitch]) -> Vec<PlayedNote> {
    (0..)
        .zip(pitches)
        .map(|(index, &pitch)| create_note(onset + 0.01 * f64::from(index), duration, pitch))
        .collect()
}

fn extract_solo_pitches(notes: impl IntoIterator<Item = PlayedNote>) -> Vec<Pitch> {
    let mut notes: Vec<_> = notes.into_iter().collect();
    notes.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    extract_solo_line(&notes).iter().map(|note| note.pitch).collect()
}

#[test]
fn solo_line_excludes_comping_chords_in_rests() {
    let right_hand =
        [create_note(0.0, 0.8, 72), create_note(1.0, 0.8, 70), create_note(3.0, 0.8, 69)];
    let left_hand = create_chord(2.0, 0.8, &[52, 58, 62]);
    assert_eq!(extract_solo_pitches(right_hand.into_iter().chain(left_hand)), [72, 70, 69]);
}

#[test]
fn solo_line_excludes_walking_bass_during_right_hand_rests() {
    let left_hand = (0..12).map(|beat| create_note(f64::from(beat), 0.9, 41 + beat * 5 % 7));
    let right_hand = (0..24)
        .filter(|eighth| !(8..16).contains(eighth))
        .map(|eighth| create_note(0.02 + f64::from(eighth) / 2.0, 0.55, 67 + eighth * 3 % 8));
    let expected: Vec<_> = right_hand.clone().map(|note| note.pitch).collect();
    assert_eq!(extract_solo_pitches(left_hand.chain(right_hand)), expected);
}

#[test]
fn solo_line_keeps_top_notes_of_block_chords() {
    let chords = (0..6)
        .flat_map(|step| create_chord(f64::from(step), 0.8, &[60, 64, 67, 72].map(|p| p + step)));
    assert_eq!(extract_solo_pitches(chords), [72, 73, 74, 75, 76, 77]);
}

#[test]
fn solo_line_drops_grace_notes_but_keeps_legato_runs() {
    let ornamented = [
        create_note(0.0, 0.1, 63),
        create_note(0.05, 0.9, 64),
        create_note(0.95, 0.12, 68),
        create_note(1.0, 0.9, 67),
    ];
    assert_eq!(extract_solo_pitches(ornamented), [64, 67]);
    let run = (0..6).map(|index| {
        create_note(f64::from(index) / 8.0, if index < 5 { 0.16 } else { 1.0 }, 72 - index)
    });
    assert_eq!(extract_solo_pitches(run), [72, 71, 70, 69, 68, 67]);
}

#[test]
fn sustain_pedal_extends_notes_without_masking_lower_ones() {
    let mut recorder = NoteRecorder::default();
    recorder.record_pedal_event(PlayedBeats::ZERO, true);
    for (time, pitch) in [(0.0, 76), (2.0, 72), (3.0, 72)] {
        recorder.record_key_event(KeyEvent { time: PlayedBeats(time), pitch, velocity: 80 });
        recorder.record_key_event(KeyEvent { time: PlayedBeats(time + 0.25), pitch, velocity: 0 });
    }
    recorder.record_pedal_event(PlayedBeats(5.0), false);
    let line = extract_solo_line(&recorder.into_notes(PlayedBeats(9.0)));
    let actual: Vec<_> = line.iter().map(|note| (note.pitch, note.duration.to_f64())).collect();
    assert_eq!(actual, [(76, 2.0), (72, 1.0), (72, 2.0)]);
}
