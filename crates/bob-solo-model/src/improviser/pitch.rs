//! Sampling of pitches. Penalties and bonuses are in nats.

use bob_music::{Pin, Pitch, SeededRng};

use super::sampler::{MASKED_LOGIT, MOTIF_BONUS, TurnSampler, sample_from_logits};
use crate::attribute::{MAX_INTERVAL_SEMITONES, NoteAttribute, decode_pitch};
use crate::biases::SamplingBiases;
use crate::count_contexts::{
    ONE_INTERVAL_CONTEXT_INDEX, TWO_INTERVAL_CONTEXT_INDEX, compute_contexts, count_observations,
};
use crate::feature_set::log_count;
use crate::note_event::NoteEvent;
use crate::note_history::NoteHistory;
use crate::ticks::{ANTICIPATION_TICKS, PHRASE_GAP_TICKS, is_on_beat};

/// The extra motif bonus for each semitone of a leap beyond a step, for a player with a limited
/// scale. The model avoids leaps, but with so few pitches they are what identifies a motif.
const MOTIF_LEAP_BONUS: f32 = 0.5;
/// The weight of the player's long-term interval patterns, beyond what the model gives them.
const PLAYER_PATTERN_WEIGHT: f32 = 0.33;
/// The number of consecutive earlier pitches that may be quoted without [`COPY_PENALTY`].
const MAX_QUOTATION_LENGTH: usize = 6;
const COPY_PENALTY: f32 = 15.0;
/// The penalty for each semitone of distance from a pinned note that is due within two beats.
const PIN_DISTANCE_PENALTY: f32 = 0.4;
/// The penalty for ending the answer on a non-chord tone.
const UNRESOLVED_ENDING_PENALTY: f32 = 2.5;
/// The penalty for each semitone by which a leap exceeds an octave, or a tenth between phrases.
const LEAP_PENALTY: f32 = 1.0;
/// The penalty for ending a phrase a semitone above a chord tone.
const SUSTAINED_CLASH_PENALTY: f32 = 0.6;
/// The penalty for a pitch outside both the chord and the player's limited scale.
const OUT_OF_SCALE_PENALTY: f32 = 1.8;

/// Samples the pitch of `note`. `motif_interval` is the motif's interval to it in semitones, if
/// any.
pub fn sample_pitch(
    sampler: &TurnSampler,
    biases: &SamplingBiases,
    history: &NoteHistory,
    note: &NoteEvent,
    motif_interval: Option<i32>,
    rng: &mut SeededRng,
) -> Pitch {
    let last_note = history.get_note(1);
    let pinned_note = sampler.context.find_pinned_note(note.onset_tick, 2);
    // The first note at or after a pin takes the pinned pitch.
    if let Some((pinned_tick, pinned_pitch)) = pinned_note
        && pinned_tick <= note.onset_tick
        && last_note.is_none_or(|last| note.onset_tick - last.inter_onset_ticks < pinned_tick)
    {
        return pinned_pitch;
    }

    let mut logits = sampler.compute_logits(NoteAttribute::Pitch, history, note);
    let pattern_bonuses = compute_pattern_bonuses(sampler, biases, history, note);
    let copied_pitches = find_copied_pitches(sampler, biases, history);
    let beat = sampler.context.find_beat_at(note.onset_tick);
    let chord_tones = beat.chord.tones;
    let limited_scale = sampler.player_memory.detect_limited_scale().filter(|_| beat.pin.is_none());
    let is_prominent = is_on_beat(note.onset_tick) || note.inter_onset_ticks >= PHRASE_GAP_TICKS;
    let is_sustained = note.inter_onset_ticks >= PHRASE_GAP_TICKS - 1;
    let starts_phrase = last_note.is_some_and(|last| last.inter_onset_ticks >= PHRASE_GAP_TICKS);
    let max_free_leap = if starts_phrase { 16 } else { 12 };
    let consonance_weight = 1.0 - biases.chord_tone_penalty / 2.0;
    let is_allowed = |pitch: &Pitch| {
        biases.pitch_range.contains(pitch)
            && !matches!(beat.pin, Some(Pin::Scale(scale)) if !scale.contains(*pitch))
    };

    for (candidate, logit) in logits.iter_mut().enumerate() {
        let Some(pitch) = Pitch::try_from(decode_pitch(history, candidate)).ok().filter(is_allowed)
        else {
            *logit += MASKED_LOGIT;
            continue;
        };
        let is_chord_tone = chord_tones.contains(pitch);
        if copied_pitches.contains(&pitch) {
            *logit -= COPY_PENALTY;
        }
        *logit += pattern_bonuses[candidate];
        if limited_scale.is_some_and(|scale| !(scale | chord_tones).contains(pitch)) {
            *logit -= OUT_OF_SCALE_PENALTY;
        }
        if is_prominent && is_chord_tone {
            *logit -= biases.chord_tone_penalty;
        }
        if is_sustained && !is_chord_tone && chord_tones.contains(pitch + 11) {
            *logit -= SUSTAINED_CLASH_PENALTY * consonance_weight;
        }
        if sampler.is_last_note(note) && !is_chord_tone {
            *logit -= UNRESOLVED_ENDING_PENALTY * consonance_weight;
        }
        let interval = candidate as i32 - MAX_INTERVAL_SEMITONES as i32;
        *logit -= LEAP_PENALTY * (interval.abs() - max_free_leap).max(0) as f32;
        if let Some((pinned_tick, pinned_pitch)) = pinned_note
            && pinned_tick > note.onset_tick
        {
            *logit -= PIN_DISTANCE_PENALTY * f32::from(pinned_pitch.abs_diff(pitch));
        }
        if let Some(motif_interval) = motif_interval {
            *logit += compute_motif_bonus(interval, motif_interval, limited_scale.is_some());
        }
    }

    // If the last pitch is far outside the range, every candidate is masked, so the sampled pitch
    // is moved to the nearest allowed one.
    let sampled_pitch = decode_pitch(history, sample_from_logits(logits, rng));
    (0..128)
        .filter(is_allowed)
        .min_by_key(|&pitch| sampled_pitch.abs_diff(pitch.into()))
        .unwrap_or(*biases.pitch_range.start())
}

/// Returns a bonus for each pitch candidate that continues the last intervals as the call did, or
/// as the player has done in the long term.
fn compute_pattern_bonuses(
    sampler: &TurnSampler,
    biases: &SamplingBiases,
    history: &NoteHistory,
    note: &NoteEvent,
) -> Vec<f32> {
    let call_ticks = sampler.call_ticks.start - ANTICIPATION_TICKS..sampler.turn_ticks.start;
    let call_notes = history
        .recent_notes
        .iter()
        .filter(|note| note.is_observed && call_ticks.contains(&note.onset_tick));
    let contexts = compute_contexts(NoteAttribute::Pitch, history, note, sampler.context);
    let contexts = &contexts[..=TWO_INTERVAL_CONTEXT_INDEX];
    let call_counts = count_observations(NoteAttribute::Pitch, call_notes, contexts);
    let player_counts = history.get_long_term_counts(contexts[TWO_INTERVAL_CONTEXT_INDEX].hash);
    let compute_bonus = |candidate: usize| {
        let call_score = log_count(call_counts[ONE_INTERVAL_CONTEXT_INDEX][candidate])
            + log_count(call_counts[TWO_INTERVAL_CONTEXT_INDEX][candidate]);
        biases.call_imitation * call_score
            + PLAYER_PATTERN_WEIGHT * log_count(player_counts[candidate])
    };
    (0..NoteAttribute::Pitch.candidate_count()).map(compute_bonus).collect()
}

/// Returns the pitches that would extend a quotation of the player, or of an earlier answer, beyond
/// [`MAX_QUOTATION_LENGTH`].
fn find_copied_pitches(
    sampler: &TurnSampler,
    biases: &SamplingBiases,
    history: &NoteHistory,
) -> Vec<Pitch> {
    let recent_pitches = history.recent_notes.iter().map(|note| note.pitch);
    let pitches: Vec<_> =
        biases.previous_answer_pitches.iter().copied().chain(recent_pitches).collect();
    // Repetition within the current answer is a riff, so its own notes are not sources.
    let sampled_count =
        history.recent_notes.len() - sampler.player_memory.history.recent_notes.len();
    pitches[..pitches.len() - sampled_count]
        .windows(MAX_QUOTATION_LENGTH + 1)
        .filter(|run| pitches.ends_with(&run[..MAX_QUOTATION_LENGTH]))
        .map(|run| run[MAX_QUOTATION_LENGTH])
        .collect()
}

/// Returns the full bonus if `interval` equals `motif_interval`, 70% of it if they have the same
/// direction and differ by a semitone, and otherwise zero.
fn compute_motif_bonus(interval: i32, motif_interval: i32, has_limited_scale: bool) -> f32 {
    let mismatch =
        interval.abs_diff(motif_interval) + interval.signum().abs_diff(motif_interval.signum());
    let leap_semitones = if has_limited_scale { motif_interval.abs().clamp(2, 8) - 2 } else { 0 };
    let full_bonus = MOTIF_BONUS + MOTIF_LEAP_BONUS * leap_semitones as f32;
    full_bonus * [1.0, 0.7, 0.0][mismatch.min(2) as usize]
}
