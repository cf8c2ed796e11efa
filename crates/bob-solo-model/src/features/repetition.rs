//! Features that let the networks repeat what this player has played before.

use bob_nn::LayoutRecorder;

use super::query::FeatureQuery;
use crate::attribute::{MAX_INTERVAL_SEMITONES, NoteAttribute, decode_inter_onset, decode_pitch};
use crate::count_contexts::{CountContext, UNKNOWN_INTERVAL, compute_contexts, count_observations};
use crate::feature_set::{FeatureSet, log_count};
use crate::note_event::NoteEvent;
use crate::note_history::NoteHistory;
use crate::precedent::{SIMILARITY_NAMES, find_precedents};
use crate::ticks::{COARSE_CLASS_COUNT, MAX_INTER_ONSET_TICKS, classify_inter_onset};

/// The lag that is assigned to a pitch that no recent note has.
const UNPLAYED_PITCH_LAG: usize = 99;

/// Pushes each precedent's similarity and lag, and classifies the candidates by their distance from
/// it.
pub fn push_precedent_features(
    features: &mut FeatureSet<impl LayoutRecorder>,
    query: FeatureQuery,
) {
    let FeatureQuery { attribute, history, note, .. } = query;
    let known_ticks = (attribute > NoteAttribute::InterOnset).then_some(note.inter_onset_ticks);
    let precedents = find_precedents(history, note.onset_tick, known_ticks);
    for (measure, precedent) in SIMILARITY_NAMES.into_iter().zip(precedents) {
        let similarity = precedent.map_or(0.0, |precedent| precedent.similarity);
        let name = format_args!("{measure}_precedent.similarity");
        features.push_interpolated(name, [0.0, 9.0], 10, similarity);
        let log_lag = precedent.map_or(4.0, |precedent| (precedent.lag as f32).ln());
        let name = format_args!("{measure}_precedent.log_lag");
        features.push_interpolated(name, [0.0, 4.0], 5, log_lag);

        let earlier = precedent.map_or(NoteEvent::default(), |precedent| precedent.note);
        match attribute {
            NoteAttribute::InterOnset => {
                let name = format_args!("{measure}_precedent.inter_onset");
                let earlier_class = classify_inter_onset(earlier.inter_onset_ticks);
                features.push_one_hot(name, COARSE_CLASS_COUNT, Some(earlier_class));
                features.push_classes(name, 6, |candidate| {
                    let ticks = decode_inter_onset(candidate);
                    let distance = (ticks - earlier.inter_onset_ticks).abs();
                    if classify_inter_onset(ticks) == earlier_class {
                        distance.min(2)
                    } else {
                        3 + (distance / 3).min(2)
                    }
                });
            }
            NoteAttribute::Pitch => {
                let name = format_args!("{measure}_precedent.interval");
                let interval = precedent.map_or(UNKNOWN_INTERVAL, |precedent| precedent.interval);
                features.push_one_hot(name, 15, Some(interval + 7));
                features.push_classes(name, 7, |candidate| {
                    candidate as i64 - MAX_INTERVAL_SEMITONES - interval + 3
                });
                features.push_classes(format_args!("{measure}_precedent.pitch"), 3, |candidate| {
                    (decode_pitch(history, candidate) - i64::from(earlier.pitch)).abs()
                });
            }
            NoteAttribute::Duration | NoteAttribute::Velocity => {
                let earlier_candidate = attribute.encode_value(history, &earlier) as i64;
                features.push_classes(format_args!("{measure}_precedent.value"), 9, |candidate| {
                    (candidate as i64 - earlier_candidate).div_euclid(2) + 4
                });
            }
        }
    }
}

/// Classifies pitch candidates by how recently their pitch and pitch class were played, and pushes
/// the number of distinct pitch classes in recent use.
pub fn push_pitch_recency_features(
    features: &mut FeatureSet<impl LayoutRecorder>,
    history: &NoteHistory,
) {
    let mut lag_by_pitch = [UNPLAYED_PITCH_LAG; 128];
    let mut lag_by_pitch_class = [UNPLAYED_PITCH_LAG; 12];
    let notes = history.recent_window();
    for (index, note) in notes.iter().enumerate() {
        let lag = notes.len() - index;
        lag_by_pitch[usize::from(note.pitch)] = lag;
        lag_by_pitch_class[usize::from(note.pitch % 12)] = lag;
    }
    let classify_lag = |lag: usize| i64::from((lag * lag).ilog2());
    let to_pitch = |candidate| decode_pitch(history, candidate).clamp(0, 127) as usize;
    features.push_classes("pitch_recency", 14, |candidate| {
        classify_lag(lag_by_pitch[to_pitch(candidate)])
    });
    features.push_classes("pitch_class_recency", 14, |candidate| {
        classify_lag(lag_by_pitch_class[to_pitch(candidate) % 12])
    });
    for note_count in [8, 20] {
        let distinct_count = lag_by_pitch_class.iter().filter(|&&lag| lag <= note_count).count();
        let name = format_args!("pitch_classes_in_last_{note_count}");
        features.push_interpolated(name, [1.0, 12.0], 6, distinct_count as f32);
    }
}

/// Pushes the long-term and recent counts of each candidate in each count context, with their
/// totals.
pub fn push_count_features(features: &mut FeatureSet<impl LayoutRecorder>, query: FeatureQuery) {
    let FeatureQuery { attribute, history, note, context } = query;
    let contexts = compute_contexts(attribute, history, note, context);
    let contexts = &contexts[..contexts.partition_point(CountContext::is_used)];
    let recent_counts = count_observations(attribute, history.recent_window().iter(), contexts);
    // No attribute has more candidates than the inter-onset interval.
    let values = &mut [0; MAX_INTER_ONSET_TICKS as usize][..attribute.candidate_count()];
    for (context, recent_counts) in contexts.iter().zip(&recent_counts) {
        context.projection.project_candidates(decode_pitch(history, 0), note.onset_tick, values);
        let long_term_counts = history.get_long_term_counts(context.hash);
        for (term, counts) in [("long_term", long_term_counts), ("recent", recent_counts)] {
            let name = format_args!("{term}.count({})", context.name);
            let total: u32 = counts.iter().copied().map(u32::from).sum();
            let log_total = log_count(total.try_into().unwrap_or(u16::MAX));
            features.push_interpolated(name, [0.0, 3.0], 4, log_total);
            let counted_values = if total > 0 { &*values } else { &[] };
            // The mask removes the bounds check.
            let get_count = |&value: &u8| counts[usize::from(value & 127)];
            features.push_counts(name, counted_values.iter().map(get_count));
        }
    }
}
