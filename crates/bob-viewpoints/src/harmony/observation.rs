//! The features of a melody that the harmoniser observes on each beat.

use std::cmp::Ordering;

use bob_music::{Beats, Key, Note};

use crate::melody::Melody;
use crate::slice::TOP_VOICE;

/// The number of bars in a regular phrase.
const PHRASE_BARS: i32 = 8;
/// The phrase position of a beat on which a fermata sounds.
const FERMATA_POSITION: i32 = PHRASE_BARS;
/// The phrase position of a beat at or after the onset of the melody's last note.
const FINAL_NOTE_POSITION: i32 = PHRASE_BARS + 1;

/// The number of metrical levels. See [`BeatContext::metrical_level`].
pub const METRICAL_LEVEL_COUNT: i32 = 3;

/// The number of classes of melodic motion: none, a step and a leap.
const MOTION_CLASS_COUNT: i32 = 3;

/// One beat of a melody.
pub struct ObservedBeat {
    pub onset: Beats,
    pub key: Key,
    pub context: BeatContext,
    /// The notes that sound during the beat.
    pub notes: Vec<ObservedNote>,
}

/// The properties of a beat that the chord probabilities are conditioned on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BeatContext {
    pub is_minor: bool,
    /// 0 on the downbeat, 1 half-way through the bar, and 2 elsewhere.
    pub metrical_level: i32,
    pub beats_per_bar: i32,
    /// The index of the bar in its phrase, [`FERMATA_POSITION`] or [`FINAL_NOTE_POSITION`].
    pub phrase_position: i32,
}

/// A melody note, relative to one beat on which it sounds.
#[derive(Clone, Copy)]
pub struct ObservedNote {
    /// The number of semitones above the tonic, within an octave.
    pub scale_degree: u8,
    /// A code for the note's timing relative to the beat, and for whether it is approached and left
    /// by step.
    pub figuration: i32,
}

/// Returns the observation of the top voice of `melody` on each beat of its chart.
pub fn observe_beats(melody: &Melody) -> Vec<ObservedBeat> {
    let chart = &melody.chart;
    let line = melody.extract_voice(TOP_VOICE);
    let first_full_bar_start = chart.bars[usize::from(chart.has_pickup())].start;
    let mut beats = Vec::new();
    for bar in &chart.bars {
        let key = bar.key.unwrap_or_default();
        let bar_length = bar.meter.length();
        let beat_length = bar.meter.pulse_length();
        for onset in bar.iter_pulses() {
            let sounding_notes = Note::slice_overlapping(&line, onset, onset + beat_length);
            let phrase_position = if line.last().is_some_and(|last| last.onset <= onset) {
                FINAL_NOTE_POSITION
            } else if sounding_notes.first().is_some_and(|note| note.fermata) {
                FERMATA_POSITION
            } else {
                let bar_number = (onset - first_full_bar_start).count_steps(bar_length);
                bar_number.rem_euclid(PHRASE_BARS.into()) as i32
            };
            let context = BeatContext {
                is_minor: key.is_minor(),
                metrical_level: classify_metrical_level(onset - bar.downbeat(), bar_length),
                beats_per_bar: bar_length.count_steps(beat_length) as i32,
                phrase_position,
            };
            let observe_note = |note: &Note| ObservedNote {
                scale_degree: (note.pitch + 12 - key.tonic.pitch_class()) % 12,
                figuration: encode_figuration(&line, note, onset, beat_length),
            };
            let notes = sounding_notes.iter().map(observe_note).collect();
            beats.push(ObservedBeat { onset, key, context, notes });
        }
    }
    beats
}

/// Returns the value of [`BeatContext::metrical_level`] for a beat at `offset_in_bar`.
fn classify_metrical_level(offset_in_bar: Beats, bar_length: Beats) -> i32 {
    if offset_in_bar.is_multiple_of(bar_length) {
        0
    } else if offset_in_bar.is_multiple_of(bar_length.scale_by(1, 2)) {
        1
    } else {
        2
    }
}

/// Returns the value of [`ObservedNote::figuration`] for `note` of `line`, on the beat that starts at
/// `beat_onset`.
fn encode_figuration(line: &[Note], note: &Note, beat_onset: Beats, beat_length: Beats) -> i32 {
    let timing = match note.onset.cmp(&beat_onset) {
        Ordering::Less => -1,
        Ordering::Equal if note.duration >= beat_length => 2,
        Ordering::Equal => 0,
        Ordering::Greater => 1,
    };
    // The class is 0 for a unison or a missing neighbour, 1 for a step and 2 for a leap.
    let classify_motion = |neighbour: Option<&Note>| {
        neighbour.map_or(0, |other| i32::from(other.pitch.abs_diff(note.pitch).div_ceil(2).min(2)))
    };
    let index = line.partition_point(|earlier| earlier.onset < note.onset);
    let approach = classify_motion(line[..index].last());
    let departure = classify_motion(line.get(index + 1));
    (timing * MOTION_CLASS_COUNT + approach) * MOTION_CLASS_COUNT + departure
}
