//! Inputs that encode the metrical position, the recent rhythm and the player's averages.

use bob_nn::LayoutRecorder;

use super::query::FeatureQuery;
use crate::attribute::NoteAttribute;
use crate::feature_set::FeatureSet;
use crate::ticks::{
    COARSE_CLASS_COUNT, FINE_CLASS_COUNT, PHRASE_GAP_TICKS, TICKS_PER_BEAT, classify_inter_onset,
    classify_inter_onset_finely, compute_beat_phase, is_on_beat,
};

/// The number of beat phases.
const PHASE_COUNT: usize = TICKS_PER_BEAT as usize;

/// Pushes the note's metrical position, the preceding rhythm and the length of the phrase so far.
pub fn push_timing_inputs(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { attribute, history, note, context } = query;
    let beat = context.find_beat_at(note.onset_tick);
    let phase = compute_beat_phase(note.onset_tick);
    let on_beat = is_on_beat(note.onset_tick);
    features.push_one_hot("beat_phase", PHASE_COUNT, Some(phase));
    features.push_one_hot("position_in_bar", 16, Some(2 * beat.beat_in_bar + u8::from(on_beat)));
    let position_in_group = 4 * beat.bar_in_group + beat.beats_left_in_bar.min(3);
    features.push_one_hot("position_in_group", 16, Some(position_in_group));
    features.push_one_hot("is_swung", 2, Some(context.is_swung));
    features.push_interpolated("log_tempo", [4.0, 5.8], 8, context.tempo.ln() as f32);
    let log_note_count = (history.total_note_count as f32).ln_1p();
    features.push_interpolated("log_note_count", [0.0, 6.0], 4, log_note_count);

    let max_lag = if attribute == NoteAttribute::InterOnset { 10 } else { 4 };
    for lag in 1..=max_lag {
        let name = format_args!("inter_onset[{lag}]");
        let ticks = history.get_note(lag).map(|note| note.inter_onset_ticks);
        if lag <= 3 {
            features.push_one_hot(name, FINE_CLASS_COUNT, ticks.map(classify_inter_onset_finely));
        } else {
            features.push_one_hot(name, COARSE_CLASS_COUNT, ticks.map(classify_inter_onset));
        }
    }
    if attribute == NoteAttribute::InterOnset {
        for lag in 1..=4 {
            let earlier_phase = history.get_note(lag).map(|note| note.beat_phase);
            features.push_one_hot(format_args!("beat_phase[{lag}]"), PHASE_COUNT, earlier_phase);
        }
        let class_and_phase = history
            .get_note(1)
            .map(|last| TICKS_PER_BEAT * classify_inter_onset(last.inter_onset_ticks) + phase);
        let value_count = COARSE_CLASS_COUNT * PHASE_COUNT;
        features.push_one_hot("inter_onset[1]*beat_phase", value_count, class_and_phase);
    } else {
        let fine_class = classify_inter_onset_finely(note.inter_onset_ticks);
        features.push_one_hot("inter_onset", FINE_CLASS_COUNT, Some(fine_class));
        let class_and_beat = 2 * classify_inter_onset(note.inter_onset_ticks) + i64::from(on_beat);
        features.push_one_hot("inter_onset*on_beat", 2 * COARSE_CLASS_COUNT, Some(class_and_beat));
    }

    let phrase_ticks = history
        .recent_notes
        .iter()
        .rev()
        .map(|note| note.inter_onset_ticks)
        .take_while(|&ticks| ticks < PHRASE_GAP_TICKS);
    let log_phrase_notes = (phrase_ticks.clone().count() as f32).ln_1p();
    features.push_interpolated("log_phrase_notes", [0.0, 4.0], 9, log_phrase_notes);
    let phrase_beats = phrase_ticks.map(|ticks| ticks as f32).sum::<f32>() / TICKS_PER_BEAT as f32;
    features.push_interpolated("phrase_beats", [0.0, 24.0], 9, phrase_beats);
}

/// Pushes the short-term and long-term averages that are relevant to the attribute.
pub fn push_average_inputs(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { attribute, history, .. } = query;
    for (term, averages) in [("short_term", &history.short_term), ("long_term", &history.long_term)]
    {
        let mut push_average = |name: &str, range, bin_count, value| {
            features.push_interpolated(format_args!("{term}.{name}"), range, bin_count, value);
        };
        push_average("log_inter_onset", [0.8, 3.0], 9, averages.log_inter_onset);
        push_average("phrase_end_rate", [0.0, 0.4], 6, averages.phrase_end_rate);
        match attribute {
            NoteAttribute::InterOnset => {
                push_average("on_beat_phase", [1.0, 3.5], 6, averages.on_beat_phase);
                push_average("off_beat_phase", [7.0, 10.0], 5, averages.off_beat_phase);
                push_average("phase_deviation", [0.2, 1.7], 6, averages.phase_deviation);
            }
            NoteAttribute::Pitch => {
                push_average("interval_size", [1.5, 5.0], 6, averages.interval_size);
                push_average("pitch_deviation", [2.0, 8.0], 5, averages.pitch_deviation);
            }
            NoteAttribute::Duration => {
                push_average("duration_class", [0.0, 10.0], 11, averages.duration_class);
                push_average("duration_deviation", [0.5, 4.0], 8, averages.duration_deviation);
            }
            NoteAttribute::Velocity => {
                push_average("velocity_change", [0.0, 16.0], 9, averages.velocity_change);
            }
        }
    }
}
