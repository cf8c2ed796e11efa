//! Outputs that score classes of candidates, such as all pitches on one degree of the chord.

use bob_nn::LayoutRecorder;

use super::query::FeatureQuery;
use crate::attribute::{
    DURATION_CLASS_COUNT, NoteAttribute, VELOCITY_CLASS_COUNT, decode_inter_onset, decode_pitch,
};
use crate::averages::MovingAverages;
use crate::feature_set::FeatureSet;
use crate::harmonic_context::compute_degree;
use crate::ticks::{
    COARSE_CLASS_COUNT, PHRASE_GAP_TICKS, TICKS_PER_BEAT, classify_inter_onset, compute_beat_phase,
    is_on_beat,
};

/// Pushes every classification of the attribute's candidates that needs no precedent or count.
pub fn push_candidate_classes(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { attribute, history, .. } = query;
    match attribute {
        NoteAttribute::InterOnset => push_inter_onset_classes(features, query),
        NoteAttribute::Pitch => push_pitch_classes(features, query),
        NoteAttribute::Duration => {
            features.push_classes("duration", DURATION_CLASS_COUNT, |candidate| candidate as i64);
        }
        NoteAttribute::Velocity => {
            features.push_classes("velocity", VELOCITY_CLASS_COUNT, |candidate| candidate as i64);
            let last_candidate = history
                .get_note(1)
                .map_or(VELOCITY_CLASS_COUNT / 2, |last| attribute.encode_value(history, last));
            features.push_classes("velocity_change", 21, |candidate| {
                candidate as i64 - last_candidate as i64 + 10
            });
        }
    }
}

/// Classifies inter-onset candidates by their length and by the position of the next onset.
fn push_inter_onset_classes(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { history, note, context, .. } = query;
    let compute_next_tick = |candidate: usize| note.onset_tick + decode_inter_onset(candidate);
    // Each length up to two beats has its own class, and longer ones are grouped in fives.
    features.push_classes("ticks", 40, |candidate| {
        (candidate.min(23) + candidate.saturating_sub(23) / 5) as i64
    });
    features.push_classes("coarse_class", COARSE_CLASS_COUNT, |candidate| {
        classify_inter_onset(decode_inter_onset(candidate))
    });
    let MovingAverages { on_beat_phase, off_beat_phase, .. } = history.short_term;
    features.push_classes("short_term.phase_deviation", 14, |candidate| {
        let next_tick = compute_next_tick(candidate);
        let on_beat = is_on_beat(next_tick);
        let mean_phase = if on_beat { on_beat_phase } else { off_beat_phase };
        let deviation = (compute_beat_phase(next_tick) as f32 - mean_phase).abs();
        7 * i64::from(on_beat) + ((2.0 * deviation) as i64).min(6)
    });
    features.push_classes("long_term.phase_deviation", 22, |candidate| {
        let next_tick = compute_next_tick(candidate);
        let deviation = compute_beat_phase(next_tick) as f32 - history.long_term.on_beat_phase;
        if is_on_beat(next_tick) { (3.0 * deviation).round() as i64 + 10 } else { 21 }
    });
    features.push_classes("next_phase*starts_phrase", 24, |candidate| {
        let starts_phrase = decode_inter_onset(candidate) > PHRASE_GAP_TICKS;
        compute_beat_phase(compute_next_tick(candidate)) + TICKS_PER_BEAT * i64::from(starts_phrase)
    });
    features.push_classes("next_position_in_bar", 8, |candidate| {
        let next_tick = compute_next_tick(candidate);
        let beats_left = context.find_beat_at(next_tick).beats_left_in_bar.min(3);
        2 * i64::from(beats_left) + i64::from(is_on_beat(next_tick))
    });
}

/// Classifies pitch candidates by their relation to the harmony and to the preceding pitches.
fn push_pitch_classes(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { attribute, history, note, context } = query;
    let beat = context.find_beat_at(note.onset_tick);
    let lowest_pitch = decode_pitch(history, 0);
    let to_pitch = |candidate: usize| lowest_pitch + candidate as i64;
    features.push_classes("interval", attribute.candidate_count(), |candidate| candidate as i64);
    for (name, root) in [
        ("degree_in_chord", beat.chord.root),
        ("degree_in_next_chord", beat.next_chord.root),
        ("degree_in_key", beat.tonic),
    ] {
        features.push_classes(name, 12, |candidate| compute_degree(to_pitch(candidate), root));
    }
    features.push_classes("is_chord_tone", 2, |candidate| {
        beat.chord.tones.contains(to_pitch(candidate).rem_euclid(12) as u8).into()
    });
    features.push_classes("register", 17, |candidate| {
        ((to_pitch(candidate) as f32 - history.long_term.pitch) / 3.0).round() as i64 + 8
    });
    for lag in 2..=4 {
        let earlier_pitch = history.get_note(lag).map_or(0, |note| note.pitch.into());
        features.push_classes(format_args!("interval_from[{lag}]"), 7, |candidate| {
            to_pitch(candidate) - earlier_pitch + 3
        });
    }
}
