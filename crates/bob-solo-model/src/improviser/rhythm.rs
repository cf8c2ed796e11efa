//! Sampling of onsets. Penalties are in nats.

use bob_music::{PlayedBeats, SeededRng};

use super::sampler::{MASKED_LOGIT, MOTIF_BONUS, TurnSampler, sample_from_logits};
use crate::attribute::{NoteAttribute, decode_inter_onset};
use crate::biases::SamplingBiases;
use crate::memory::PlayerMemory;
use crate::note_event::NoteEvent;
use crate::note_history::NoteHistory;
use crate::ticks::{
    ANTICIPATION_TICKS, MAX_INTER_ONSET_TICKS, PHRASE_GAP_TICKS, TICKS_PER_BEAT,
    classify_inter_onset, compute_beat_phase,
};

/// The penalty for starting a phrase in the last two beats of the turn.
const LATE_PHRASE_PENALTY: f32 = 4.0;
/// The penalty for an onset more than one tick from every beat phase that the player recently used.
const UNUSED_PHASE_PENALTY: f32 = 4.0;
/// [`UNUSED_PHASE_PENALTY`] applies once this many of the player's notes are known.
const MIN_PHASE_NOTE_COUNT: usize = 4;
/// A first onset later than this in the turn is penalised by one nat per beat.
const MAX_ENTRY_DELAY_TICKS: i64 = 2 * TICKS_PER_BEAT;

/// Samples the onset tick that follows the pending note of `memory`, and completes that note.
///
/// The onset is not before the end of the observed call. If there is no pending note, it is the
/// start of the turn.
pub fn sample_first_onset(
    sampler: &TurnSampler,
    memory: &mut PlayerMemory,
    rng: &mut SeededRng,
) -> i64 {
    let turn_start = sampler.turn_ticks.start;
    let earliest_tick = sampler.call_ticks.end.min(turn_start);
    let Some(pending_note) = memory.pending_note.take() else { return turn_start };
    let mut note = NoteEvent::from_played_note(&pending_note, 1, PlayedBeats(1.0), sampler.context);
    // After a long silence, move the note forward by whole beats to about a bar before the turn.
    let excess_ticks = (earliest_tick - note.onset_tick - 3 * TICKS_PER_BEAT).max(0);
    note.onset_tick += excess_ticks / TICKS_PER_BEAT * TICKS_PER_BEAT;

    let mut logits = sampler.compute_logits(NoteAttribute::InterOnset, &memory.history, &note);
    for (next_tick, logit) in (note.onset_tick + 1..).zip(&mut logits) {
        let late_ticks = (next_tick - turn_start - MAX_ENTRY_DELAY_TICKS).max(0);
        let late_beats = late_ticks as f32 / TICKS_PER_BEAT as f32;
        *logit += if next_tick < earliest_tick { MASKED_LOGIT } else { -late_beats };
    }
    let candidate = sample_from_logits(logits, rng);
    NoteAttribute::InterOnset.assign_value(&memory.history, &mut note, candidate, 0.0);
    // The ratio was computed against a placeholder interval of one beat.
    note.duration_ratio =
        (note.duration_ratio * TICKS_PER_BEAT as f32 / note.inter_onset_ticks as f32).min(1.0);
    memory.push_note(note, sampler.context);
    note.next_onset_tick()
}

/// Samples the ticks from `note` to the next onset. `motif_beats` is the motif's interval, if any.
pub fn sample_inter_onset(
    sampler: &TurnSampler,
    biases: &SamplingBiases,
    history: &NoteHistory,
    note: &NoteEvent,
    motif_beats: Option<PlayedBeats>,
    rng: &mut SeededRng,
) -> i64 {
    let mut logits = sampler.compute_logits(NoteAttribute::InterOnset, history, note);
    let player_notes = &sampler.player_memory.history.recent_notes;
    let is_phase_unused: [_; TICKS_PER_BEAT as usize] = std::array::from_fn(|phase| {
        player_notes.len() >= MIN_PHASE_NOTE_COUNT
            && player_notes.iter().all(|note| note.beat_phase.abs_diff(phase as i64) > 1)
    });
    let motif_class = motif_beats
        .map(|beats| classify_inter_onset((beats.to_f64() * TICKS_PER_BEAT as f64).round() as i64));
    let pinned_note = sampler.context.find_pinned_note(
        note.onset_tick + ANTICIPATION_TICKS + 1,
        MAX_INTER_ONSET_TICKS / TICKS_PER_BEAT + 1,
    );
    let min_ticks = TICKS_PER_BEAT as f64 * sampler.min_inter_onset_beats().to_f64();
    let final_ticks = sampler.turn_ticks.end - 2 * TICKS_PER_BEAT + ANTICIPATION_TICKS
        ..sampler.onset_limit_tick();

    for (ticks, logit) in (1..).zip(&mut logits) {
        let next_tick = note.onset_tick + ticks;
        *logit -= biases.note_density * (ticks.min(2 * TICKS_PER_BEAT) as f32).ln();
        if motif_class == Some(classify_inter_onset(ticks)) {
            *logit += MOTIF_BONUS;
        }
        if (ticks as f64) < min_ticks {
            *logit += MASKED_LOGIT;
        }
        if is_phase_unused[compute_beat_phase(next_tick) as usize] {
            *logit -= UNUSED_PHASE_PENALTY;
        }
        if ticks >= PHRASE_GAP_TICKS && final_ticks.contains(&next_tick) {
            *logit -= LATE_PHRASE_PENALTY;
        }
        // The next onset must not skip a pinned note, or anticipate it from outside the turn.
        if let Some((pinned_tick, _)) = pinned_note
            && (next_tick > pinned_tick + 1
                || (pinned_tick - ANTICIPATION_TICKS..pinned_tick).contains(&next_tick))
        {
            *logit += MASKED_LOGIT;
        }
    }
    decode_inter_onset(sample_from_logits(logits, rng))
}
