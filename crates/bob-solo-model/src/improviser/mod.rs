//! Sampling of an answer from the model, one note at a time.

mod pitch;
mod rhythm;
mod sampler;

use std::ops::Range;

use bob_music::{Pitch, PlayedBeats, PlayedNote, SeededRng};
use rand::RngExt;

use crate::attribute::NoteAttribute;
use crate::biases::SamplingBiases;
use crate::harmonic_context::HarmonicContext;
use crate::memory::PlayerMemory;
use crate::model::SoloModel;
use crate::note_event::NoteEvent;
use crate::ticks::{MAX_INTER_ONSET_TICKS, TICKS_PER_BEAT};
use pitch::sample_pitch;
use rhythm::{sample_first_onset, sample_inter_onset};
use sampler::{TurnSampler, sample_from_logits};

/// The factor on the duration logits. It exceeds 1 because the model's uncertainty about a player's
/// articulation is greater than that player's own variance.
const DURATION_INVERSE_TEMPERATURE: f32 = 1.25;
/// The attributes that [`Improviser::realise_candidate`] samples, with the factor on their logits.
/// Each consumes two random numbers.
const ARTICULATION_ATTRIBUTES: [(NoteAttribute, f32); 2] =
    [(NoteAttribute::Duration, DURATION_INVERSE_TEMPERATURE), (NoteAttribute::Velocity, 1.0)];
const MIN_DURATION_BEATS: PlayedBeats = PlayedBeats(0.04);
const MIN_VELOCITY: f32 = 20.0;
const MAX_VELOCITY: f32 = 127.0;

/// Samples answers for one turn. Times are in quarter notes.
pub struct Improviser<'a> {
    /// The networks to sample from.
    pub model: &'a SoloModel,
    /// The player's notes up to the end of `call_span`.
    pub memory: &'a PlayerMemory,
    /// The bars and chords under the call and the answer.
    pub context: &'a HarmonicContext,
    /// The time from the start of the call to the latest input that has been observed.
    pub call_span: Range<PlayedBeats>,
    /// The time that the answer occupies.
    pub turn_span: Range<PlayedBeats>,
}

/// The rhythm and pitches of an answer.
///
/// Durations and velocities are sampled separately, because only the selected candidate needs them.
pub struct AnswerCandidate {
    /// The memory before the first of `notes`.
    initial_memory: PlayerMemory,
    notes: Vec<CandidateNote>,
    /// The number of leading `notes` that only predict the unobserved end of the call.
    predicted_call_note_count: usize,
}

/// A sampled note that has no duration or velocity yet.
struct CandidateNote {
    event: NoteEvent,
    /// The time from this onset to the next, in quarter notes.
    span: Range<PlayedBeats>,
    /// The generator state that is reserved for the duration and velocity.
    articulation_rng: SeededRng,
}

impl AnswerCandidate {
    /// Returns the pitches of the answer, in order.
    pub fn pitches(&self) -> Vec<Pitch> {
        self.notes[self.predicted_call_note_count..].iter().map(|note| note.event.pitch).collect()
    }
}

impl Improviser<'_> {
    /// Samples the unobserved end of the call, between `call_span` and `turn_span`, and continues
    /// it through the turn.
    pub fn sample_candidate(
        &self,
        biases: &SamplingBiases,
        rng: &mut SeededRng,
    ) -> AnswerCandidate {
        let sampler = self.to_sampler();
        let mut memory = self.memory.clone();
        let mut tick = sample_first_onset(&sampler, &mut memory, rng);
        let lookahead_beats = MAX_INTER_ONSET_TICKS / TICKS_PER_BEAT;
        if let Some((pinned_tick, _)) =
            self.context.find_pinned_note(sampler.turn_ticks.start, lookahead_beats)
        {
            tick = tick.min(pinned_tick);
        }
        let initial_memory = memory.clone();
        let motif_steps = biases.motif.as_ref().map_or(&[][..], |motif| &motif.steps);
        let mut onset = self.context.tick_to_beat(tick);
        let mut notes = Vec::new();
        let mut predicted_call_note_count = 0;
        while tick < sampler.onset_limit_tick() {
            // The motif starts with the first note of the turn.
            let mut step_from_note = None;
            let mut step_to_note = None;
            if tick < sampler.turn_ticks.start {
                predicted_call_note_count += 1;
            } else {
                onset = onset.max(self.turn_span.start);
                let index = notes.len() - predicted_call_note_count;
                step_from_note = motif_steps.get(index);
                step_to_note = index.checked_sub(1).and_then(|index| motif_steps.get(index));
            }

            let mut event = NoteEvent { onset_tick: tick, ..NoteEvent::default() };
            let motif_beats = step_from_note.map(|&(beats, _)| beats);
            event.inter_onset_ticks =
                sample_inter_onset(&sampler, biases, &memory.history, &event, motif_beats, rng);
            // The last note is treated as a long one, so its pitch and duration suit a phrase
            // ending.
            if sampler.is_last_note(&event) {
                event.inter_onset_ticks = event.inter_onset_ticks.max(2 * TICKS_PER_BEAT);
            }
            let motif_interval = step_to_note.map(|&(_, semitones)| semitones);
            event.pitch =
                sample_pitch(&sampler, biases, &memory.history, &event, motif_interval, rng);
            let articulation_rng = rng.clone();
            // Skip the random numbers that `realise_candidate` draws from `articulation_rng`.
            rng.fill(&mut [0_u64; 2 * ARTICULATION_ATTRIBUTES.len()]);
            memory.push_note(event, self.context);

            tick = event.next_onset_tick();
            let dither = PlayedBeats(rng.random_range(-0.5..0.5) / TICKS_PER_BEAT as f64);
            let next_onset = (self.context.tick_to_beat(tick) + dither)
                .max(onset + sampler.min_inter_onset_beats());
            notes.push(CandidateNote { event, span: onset..next_onset, articulation_rng });
            onset = next_onset;
        }
        AnswerCandidate { initial_memory, notes, predicted_call_note_count }
    }

    /// Samples a duration and a velocity for each note of `candidate`, and returns the answer.
    pub fn realise_candidate(&self, candidate: AnswerCandidate) -> Vec<PlayedNote> {
        let sampler = self.to_sampler();
        let mut memory = candidate.initial_memory;
        let mut answer = Vec::with_capacity(candidate.notes.len());
        for (index, note) in candidate.notes.into_iter().enumerate() {
            let CandidateNote { mut event, span, articulation_rng: mut rng } = note;
            for (attribute, inverse_temperature) in ARTICULATION_ATTRIBUTES {
                let mut logits = sampler.compute_logits(attribute, &memory.history, &event);
                for logit in &mut logits {
                    *logit *= inverse_temperature;
                }
                let class = sample_from_logits(logits, &mut rng);
                let dither = rng.random_range(-0.5..0.5);
                attribute.assign_value(&memory.history, &mut event, class, dither);
            }
            memory.push_note(event, self.context);
            if index >= candidate.predicted_call_note_count {
                answer.push(self.build_played_note(&event, span));
            }
        }
        answer
    }

    /// Converts `event`, whose `span` runs from its onset to the next. The note ends within the
    /// turn.
    fn build_played_note(&self, event: &NoteEvent, span: Range<PlayedBeats>) -> PlayedNote {
        let duration = (f64::from(event.duration_ratio) * (span.end - span.start))
            .clamp(MIN_DURATION_BEATS, self.turn_span.end - span.start);
        let velocity = event.velocity.round().clamp(MIN_VELOCITY, MAX_VELOCITY) as u8;
        PlayedNote::new(span.start, duration, event.pitch, velocity)
    }

    fn to_sampler(&self) -> TurnSampler<'_> {
        let to_ticks = |span: &Range<PlayedBeats>| {
            self.context.beat_to_tick(span.start)..self.context.beat_to_tick(span.end)
        };
        TurnSampler {
            model: self.model,
            player_memory: self.memory,
            context: self.context,
            call_ticks: to_ticks(&self.call_span),
            turn_ticks: to_ticks(&self.turn_span),
        }
    }
}
