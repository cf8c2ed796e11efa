//! Inputs that encode the recent intervals, the harmony and the recent articulation.

use bob_nn::LayoutRecorder;

use super::query::FeatureQuery;
use crate::attribute::NoteAttribute;
use crate::feature_set::FeatureSet;
use crate::harmonic_context::{CHORD_QUALITY_COUNT, compute_degree};
use crate::note_event::NoteEvent;
use crate::ticks::PHRASE_GAP_TICKS;

/// Replaces the duration class of a note that precedes the history.
const DEFAULT_DURATION_CLASS: i64 = 5;

/// Pushes the recent intervals and the register, then the inputs that are specific to the
/// attribute.
pub fn push_melody_inputs(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { attribute, history, note, context } = query;
    let max_lag = if attribute == NoteAttribute::Pitch { 6 } else { 3 };
    for lag in 1..=max_lag {
        let max_interval = if lag <= 3 { 12 } else { 5 };
        let value = history.compute_interval(lag).map(|interval| interval + max_interval);
        features.push_one_hot(
            format_args!("interval[{lag}]"),
            2 * max_interval as usize + 1,
            value,
        );
    }
    let is_pitch_known = attribute > NoteAttribute::Pitch;
    let pitch = if is_pitch_known { note.pitch.into() } else { history.last_pitch() } as f32;
    for (name, averages) in
        [("short_term.register", &history.short_term), ("long_term.register", &history.long_term)]
    {
        features.push_interpolated(name, [-18.0, 18.0], 10, pitch - averages.pitch);
    }
    let beat = context.find_beat_at(note.onset_tick);
    features.push_one_hot("beats_until_next_chord", 8, Some(beat.beats_until_next_chord - 1));

    match attribute {
        NoteAttribute::InterOnset => {}
        NoteAttribute::Pitch => push_harmony_inputs(features, query),
        NoteAttribute::Duration => push_articulation_inputs(features, query),
        NoteAttribute::Velocity => {
            push_articulation_inputs(features, query);
            let duration_class = note.classify_duration() as f32;
            features.push_interpolated("duration_class", [0.0, 20.0], 11, duration_class);
        }
    }
}

/// Pushes the current and next chords, the key, and the degrees of the last pitches in them.
fn push_harmony_inputs(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { history, note, context, .. } = query;
    let beat = context.find_beat_at(note.onset_tick);
    let chord = beat.chord;
    let quality = i64::from(chord.quality);
    let last_pitch = history.last_pitch();

    let quality_and_degree = 12 * quality + compute_degree(last_pitch, chord.root);
    features.push_one_hot("quality*degree[1]", 12 * CHORD_QUALITY_COUNT, Some(quality_and_degree));
    features.push_one_hot("quality", CHORD_QUALITY_COUNT, Some(quality));
    features.push_one_hot("next_quality", CHORD_QUALITY_COUNT, Some(beat.next_chord.quality));
    let root_motion = compute_degree(beat.next_chord.root.into(), chord.root);
    features.push_one_hot("root_motion", 12, Some(root_motion));
    let encode_in_key = |pitch| 12 * i64::from(beat.is_minor) + compute_degree(pitch, beat.tonic);
    features.push_one_hot("root_in_key", 24, Some(encode_in_key(chord.root.into())));
    features.push_one_hot("pitch_in_key[1]", 24, Some(encode_in_key(last_pitch)));

    let has_same_chord = |tick| context.find_beat_at(tick).chord == chord;
    let end_tick = note.onset_tick + note.inter_onset_ticks.min(PHRASE_GAP_TICKS);
    features.push_one_hot("same_chord_at_end", 2, Some(has_same_chord(end_tick)));
    let last_onset_tick = history.get_note(1).map(|last| note.onset_tick - last.inter_onset_ticks);
    features.push_one_hot("same_chord[1]", 2, last_onset_tick.map(has_same_chord));
    for lag in 1..=3 {
        let degree =
            history.get_note(lag).map(|note| compute_degree(note.pitch.into(), chord.root));
        features.push_one_hot(format_args!("degree[{lag}]"), 12, degree);
    }
}

/// Pushes the note's interval, and the durations and velocities of the last three notes.
fn push_articulation_inputs(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { history, note, .. } = query;
    let mean_velocity = history.short_term.velocity;
    features.push_one_hot("interval", 25, Some(i64::from(note.pitch) - history.last_pitch() + 12));
    for lag in 1..=3 {
        let earlier = history.get_note(lag);
        let class = earlier.map_or(DEFAULT_DURATION_CLASS, NoteEvent::classify_duration) as f32;
        features.push_interpolated(format_args!("duration_class[{lag}]"), [0.0, 20.0], 11, class);
        let deviation = earlier.map_or(0.0, |earlier| earlier.velocity - mean_velocity);
        features.push_interpolated(format_args!("velocity[{lag}]"), [-36.0, 36.0], 13, deviation);
    }
    let velocity_trend = history.long_term.velocity - mean_velocity;
    features.push_interpolated("velocity_trend", [-12.0, 12.0], 5, velocity_trend);
}
