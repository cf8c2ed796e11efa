//! Training of the chord model, and construction of the hidden Markov model of one melody.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use bob_music::{Beats, Chart, Chord, Key};
use rayon::prelude::*;

use super::observation::{
    BeatContext, METRICAL_LEVEL_COUNT, ObservedBeat, ObservedNote, observe_beats,
};
use crate::backoff::BackoffModel;
use crate::melody::Melody;
use crate::sampling::{Hmm, HmmStep};

/// The maximum number of hidden states. They are the most frequent chords of the corpus.
const MAX_STATE_COUNT: usize = 60;

/// The factor on each note's log likelihood. It is below 1, because the notes of a beat are not
/// independent.
const EMISSION_WEIGHT: f32 = 0.6;

/// The roots that are not respelled, on the line of fifths: from G flat to A sharp.
const COMMON_ROOT_FIFTHS: RangeInclusive<i32> = -6..=10;

/// A chord relative to a key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ChordFunction {
    /// The number of semitones from the tonic up to the root.
    root_degree: u8,
    /// A bit mask of the chord's degrees, in semitones above the root.
    degree_mask: u16,
}

/// A chord symbol relative to a key.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ChordSpelling<'a> {
    /// The distance from the tonic to the root on the line of fifths.
    root_fifths: i32,
    suffix: &'a str,
}

/// A hidden state of the model.
struct ChordState {
    function: ChordFunction,
    /// The most frequent symbol of the function in the corpus, transposed to the key of C.
    chord_in_c: Chord,
}

/// A model that assigns chords to a melody.
pub struct Harmoniser {
    states: Vec<ChordState>,
    /// Whether the chord changes on a beat. The outcome is 1 for a change.
    change_model: BackoffModel,
    /// The state after a change.
    successor_model: BackoffModel,
    /// The number of semitones from the chord's root up to a melody note.
    emission_model: BackoffModel,
}

impl Harmoniser {
    /// Trains on those of `melodies` that have chords. Returns `None` if none has any.
    pub fn from_corpus(melodies: &[&Melody]) -> Option<Self> {
        let examples: Vec<_> = melodies
            .par_iter()
            .filter(|melody| melody.chart.has_chords())
            .map(|melody| (&melody.chart, observe_beats(melody)))
            .collect();
        let beat_chords = examples.iter().flat_map(|(chart, beats)| {
            beats.iter().filter_map(|beat| Some((chart.find_chord_at(beat.onset)?, beat.key)))
        });
        let states = select_frequent_chords(beat_chords);
        if states.is_empty() {
            return None;
        }
        let mut harmoniser = Self {
            change_model: BackoffModel::new(2),
            successor_model: BackoffModel::new(states.len()),
            emission_model: BackoffModel::new(12),
            states,
        };
        for (chart, beats) in &examples {
            harmoniser.count_beats(chart, beats);
        }
        Some(harmoniser)
    }

    /// Counts the transitions and emissions of `beats`, skipping each beat whose chord in `chart` is
    /// absent or is not a state.
    fn count_beats(&mut self, chart: &Chart, beats: &[ObservedBeat]) {
        let mut latest_state = None;
        for beat in beats {
            let previous_state = latest_state;
            latest_state = chart.find_chord_at(beat.onset).and_then(|chord| {
                let function = ChordFunction::new(chord, beat.key);
                self.states.iter().position(|state| state.function == function)
            });
            let Some(state) = latest_state else { continue };
            if let Some(previous_state) = previous_state {
                let conditions = build_change_conditions(beat.context, previous_state);
                self.change_model.add_observation(&conditions, (state != previous_state).into());
            }
            if previous_state != Some(state) {
                let conditions = build_successor_conditions(beat.context, previous_state);
                self.successor_model.add_observation(&conditions, state);
            }
            for &note in &beat.notes {
                let (conditions, outcome) = self.encode_emission(state, note, beat.context);
                self.emission_model.add_observation(&conditions, outcome);
            }
        }
    }

    /// Returns the conditions and the outcome of the emission model for `note` in `state`.
    fn encode_emission(
        &self,
        state: usize,
        note: ObservedNote,
        context: BeatContext,
    ) -> ([i32; 4], usize) {
        let ChordFunction { root_degree, degree_mask } = self.states[state].function;
        let conditions = [
            degree_mask.into(),
            note.figuration,
            12 * i32::from(context.is_minor) + i32::from(root_degree),
            METRICAL_LEVEL_COUNT * context.phrase_position + context.metrical_level,
        ];
        (conditions, usize::from((note.scale_degree + 12 - root_degree) % 12))
    }

    /// Builds the hidden Markov model of the chords of `melody`, with one step for each beat. Any
    /// chords that `melody` already has are ignored.
    pub fn build_hmm(&self, melody: &Melody) -> Hmm {
        let beats = observe_beats(melody);
        let mut hmm = Hmm::default();
        if let Some(first_beat) = beats.first() {
            let conditions = build_successor_conditions(first_beat.context, None);
            let probabilities = self.successor_model.estimate_probabilities(&conditions);
            hmm.initial_log_probabilities = probabilities.into_iter().map(f32::ln).collect();
        }
        let mut table_index_by_context = HashMap::new();
        for beat in &beats {
            let table_index = *table_index_by_context.entry(beat.context).or_insert_with(|| {
                hmm.transition_tables.push(self.build_transition_table(beat.context));
                hmm.transition_tables.len() - 1
            });
            let log_emissions = (0..self.states.len())
                .map(|state| self.compute_log_emission(state, beat))
                .collect();
            hmm.steps.push(HmmStep { table_index, log_emissions });
        }
        hmm
    }

    /// Computes the weighted log likelihood of the notes of `beat` in `state`.
    fn compute_log_emission(&self, state: usize, beat: &ObservedBeat) -> f32 {
        let score_note = |&note: &ObservedNote| {
            let (conditions, outcome) = self.encode_emission(state, note, beat.context);
            self.emission_model.estimate_probabilities(&conditions)[outcome].ln()
        };
        beat.notes.iter().map(score_note).sum::<f32>() * EMISSION_WEIGHT
    }

    /// Builds the row-major matrix of log transition probabilities into a beat that has `context`.
    fn build_transition_table(&self, context: BeatContext) -> Vec<f32> {
        let mut table = Vec::with_capacity(self.states.len().pow(2));
        for source in 0..self.states.len() {
            let change_conditions = build_change_conditions(context, source);
            let change_probability =
                self.change_model.estimate_probabilities(&change_conditions)[1];
            let successor_conditions = build_successor_conditions(context, Some(source));
            let successors = self.successor_model.estimate_probabilities(&successor_conditions);
            // A change never leads to the same state, so the other states are renormalised.
            let other_states_total = 1.0 - successors[source];
            for (destination, successor_probability) in successors.into_iter().enumerate() {
                let probability = if destination == source {
                    1.0 - change_probability
                } else {
                    change_probability * successor_probability / other_states_total
                };
                table.push(probability.ln());
            }
        }
        table
    }

    /// Returns the chart of `melody` with the chords of `states`, which is a path through the result
    /// of [`Self::build_hmm`].
    pub fn build_chart(&self, melody: &Melody, states: &[usize]) -> Chart {
        let mut chart = Chart { chords: Vec::new(), ..melody.chart.clone() };
        for (index, (beat, &state)) in observe_beats(melody).iter().zip(states).enumerate() {
            let chord_in_c = self.states[state].chord_in_c.clone();
            let chord = simplify_spelling(chord_in_c.transpose_by_fifths(beat.key.tonic.fifths()));
            let onset = if index == 0 { Beats::ZERO } else { beat.onset };
            chart.push_chord_change(onset, Some(chord));
        }
        chart
    }
}

impl ChordFunction {
    /// Returns the function of `chord` in `key`.
    fn new(chord: &Chord, key: Key) -> Self {
        Self {
            root_degree: (chord.root.pitch_class() + 12 - key.tonic.pitch_class()) % 12,
            degree_mask: chord.chord_degrees().bits(),
        }
    }
}

/// Builds the conditions of the change model for a beat that follows `previous_state`.
fn build_change_conditions(context: BeatContext, previous_state: usize) -> [i32; 4] {
    [context.metrical_level, context.beats_per_bar, context.phrase_position, previous_state as i32]
}

/// Builds the conditions of the successor model. `previous_state` is `None` if no state precedes the
/// beat.
fn build_successor_conditions(context: BeatContext, previous_state: Option<usize>) -> [i32; 4] {
    [
        context.is_minor.into(),
        previous_state.map_or(-1, |state| state as i32),
        context.metrical_level,
        context.phrase_position,
    ]
}

/// Returns a state for each of the [`MAX_STATE_COUNT`] most frequent functions in `beat_chords`, the
/// most frequent first.
fn select_frequent_chords<'a>(
    beat_chords: impl Iterator<Item = (&'a Chord, Key)>,
) -> Vec<ChordState> {
    let mut counts: BTreeMap<ChordFunction, BTreeMap<ChordSpelling, usize>> = BTreeMap::new();
    for (chord, key) in beat_chords {
        let root_fifths = chord.root.fifths() - key.tonic.fifths();
        let spelling = ChordSpelling { root_fifths, suffix: chord.suffix() };
        let spelling_counts = counts.entry(ChordFunction::new(chord, key)).or_default();
        *spelling_counts.entry(spelling).or_default() += 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|(_, spelling_counts)| Reverse(spelling_counts.values().sum::<usize>()));
    ranked
        .into_iter()
        .filter_map(|(function, spelling_counts)| {
            let (spelling, _) = spelling_counts.into_iter().max_by_key(|(_, count)| *count)?;
            let chord_on_c: Chord = format!("C{}", spelling.suffix).parse().ok()?;
            let chord_in_c = chord_on_c.transpose_by_fifths(spelling.root_fifths);
            Some(ChordState { function, chord_in_c })
        })
        .take(MAX_STATE_COUNT)
        .collect()
}

/// Respells `chord` enharmonically if its root is outside [`COMMON_ROOT_FIFTHS`]. For example, C flat
/// becomes B.
fn simplify_spelling(chord: Chord) -> Chord {
    let fifths = chord.root.fifths();
    let shift = if COMMON_ROOT_FIFTHS.contains(&fifths) { 0 } else { -12 * fifths.signum() };
    chord.transpose_by_fifths(shift)
}
