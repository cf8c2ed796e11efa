//! Generation of new rhythms, one bar at a time.
//!
//! A bar either repeats a slightly earlier bar, with the frequency that the corpus has at that
//! position, or is drawn from the bars of the corpus by a PPM model. Whole bars are always readable
//! in notation, and conditioning on the position in each group of four produces phrases and an ending.

use std::collections::HashMap;

use bob_music::{Bar, Beats, Meter, Note, SeededRng};

use super::bar_rhythm::{BarRhythm, extract_bar_rhythms};
use crate::classical::{CandidateSymbols, Ppm, PpmEstimate, SuffixAutomaton, SuffixCursor};
use crate::melody::Melody;
use crate::sampling::{
    FORBIDDEN_LOG_PROBABILITY, SamplingObjective, SequenceModel, sample_random_walk,
};
use crate::slice::iter_voices_top_down;

/// The distances at which a bar may repeat an earlier one. A bar that matches at several is counted
/// at the first in this list.
const REPEAT_LAGS_BARS: [usize; 4] = [8, 4, 2, 1];

/// The weights of a repeat at each of [`REPEAT_LAGS_BARS`], followed by the weight of no repeat.
type RepeatWeights = [f32; REPEAT_LAGS_BARS.len() + 1];

/// The index of the weight of no repeat in [`RepeatWeights`].
const NO_REPEAT_INDEX: usize = REPEAT_LAGS_BARS.len();

/// The weights of a bar that never repeats. They are also the initial counts.
const NO_REPEAT_WEIGHTS: RepeatWeights = [0.0, 0.0, 0.0, 0.0, 1.0];

/// The number of bar positions that have their own repeat counts.
const REPEAT_POSITION_COUNT: usize = 16;

/// The number of bars in a group. A bar's *role* is its index in its group, unless it is the last bar.
const GROUP_BARS: usize = 4;
/// The role of the last bar of a melody.
const FINAL_ROLE: usize = GROUP_BARS;
const ROLE_COUNT: usize = FINAL_ROLE + 1;

/// A bar's *phrase stage* is the number of bars since a phrase ended, up to this limit.
const MAX_PHRASE_STAGE: u8 = 3;
/// The phrase stage of the first bar of a melody.
const INITIAL_PHRASE_STAGE: u8 = MAX_PHRASE_STAGE + 1;

/// The factor on the probability of a rhythm at a phrase stage at which it never occurs in the corpus.
const UNSEEN_STAGE_FACTOR: f32 = 1e-3;

/// The PPM variant that predicts the next bar from the previous two.
const BAR_PPM: Ppm = Ppm { order_bound: Some(2), ..Ppm::LONG_TERM };

/// A model of the sequences of bar rhythms in one meter.
pub struct RhythmModel {
    bar_length: Beats,
    voice_count: usize,
    /// The distinct rhythms of the corpus, in order of first occurrence.
    rhythms: Vec<RhythmEntry>,
    /// The counts of the sequences of symbols from [`encode_bar`].
    sequences: SuffixAutomaton,
    /// The counts of repeats, indexed by the result of [`fold_position`].
    repeat_counts: [RepeatWeights; REPEAT_POSITION_COUNT],
}

/// A bar rhythm, and the positions at which it occurs in the corpus.
struct RhythmEntry {
    rhythm: BarRhythm,
    /// Whether it is the last bar of some melody.
    can_end_melody: bool,
    /// A bit for each phrase stage at which it occurs.
    phrase_stage_mask: u8,
}

impl RhythmModel {
    /// Trains on the melodies of `corpus` that have `voice_count` voices. Each is used up to its first
    /// bar that is incompatible with `meter`.
    pub fn from_corpus(corpus: &[&Melody], meter: Meter, voice_count: usize) -> Self {
        let mut model = Self {
            bar_length: meter.length(),
            voice_count,
            rhythms: Vec::new(),
            sequences: SuffixAutomaton::default(),
            repeat_counts: [NO_REPEAT_WEIGHTS; REPEAT_POSITION_COUNT],
        };
        let mut index_by_rhythm = HashMap::new();
        for melody in corpus.iter().filter(|melody| melody.voice_count() == voice_count) {
            let intern_rhythm = |rhythm: BarRhythm| {
                *index_by_rhythm.entry(rhythm).or_insert_with_key(|rhythm| {
                    model.rhythms.push(RhythmEntry {
                        rhythm: rhythm.clone(),
                        can_end_melody: false,
                        phrase_stage_mask: 0,
                    });
                    model.rhythms.len() - 1
                })
            };
            let rhythm_indices: Vec<usize> =
                extract_bar_rhythms(melody, meter).into_iter().map(intern_rhythm).collect();
            model.learn_sequence(&rhythm_indices);
        }
        model
    }

    /// Counts one melody, which is given as the index in `rhythms` of each bar.
    fn learn_sequence(&mut self, rhythm_indices: &[usize]) {
        if let Some(&last_index) = rhythm_indices.last() {
            self.rhythms[last_index].can_end_melody = true;
        }
        let mut stage = INITIAL_PHRASE_STAGE;
        for (position, &rhythm_index) in rhythm_indices.iter().enumerate() {
            let entry = &mut self.rhythms[rhythm_index];
            entry.phrase_stage_mask |= 1 << stage;
            stage = advance_phrase_stage(stage, &entry.rhythm);
            let lag_index = REPEAT_LAGS_BARS
                .iter()
                .position(|&lag| position >= lag && rhythm_indices[position - lag] == rhythm_index)
                .unwrap_or(NO_REPEAT_INDEX);
            self.repeat_counts[fold_position(position)][lag_index] += 1.0;
        }
        let symbols = rhythm_indices.iter().enumerate().map(|(position, &rhythm_index)| {
            encode_bar(rhythm_index, classify_role(position, rhythm_indices.len())).into()
        });
        self.sequences.learn_sequence(symbols);
    }

    /// Generates the notes of each voice for `bars`, from the top down, with a pitch of zero. The last
    /// note of each voice is held to the end.
    ///
    /// Returns `None` if no valid sequence of bars was found, or if a voice has no notes.
    pub fn generate_voices(&self, bars: &[Bar], rng: &mut SeededRng) -> Option<Vec<Vec<Note>>> {
        let mut sequence_model = BarSequenceModel::new(self, bars.len());
        let path =
            sample_random_walk(&mut sequence_model, SamplingObjective::Temperature(1.0), rng)?;
        iter_voices_top_down(self.voice_count)
            .map(|voice| self.build_voice(voice, bars, &path.choices))
            .collect()
    }

    /// Builds the notes of `voice` when `bars` have the rhythms at `rhythm_indices`. Returns `None` if
    /// there are no notes.
    fn build_voice(&self, voice: u8, bars: &[Bar], rhythm_indices: &[usize]) -> Option<Vec<Note>> {
        let mut notes = Vec::new();
        for (bar, &rhythm_index) in bars.iter().zip(rhythm_indices) {
            let rhythm_notes = &self.rhythms[rhythm_index].rhythm.notes;
            for note in rhythm_notes.iter().filter(|note| note.voice == voice) {
                let onset = bar.start + note.offset_in_bar;
                notes.push(note.marks.apply_to_note(Note::new(onset, note.duration, 0)));
            }
        }
        let last_note = notes.last_mut()?;
        last_note.duration = bars.last()?.end() - last_note.onset;
        balance_slurs(&mut notes);
        Some(notes)
    }
}

/// The distribution of rhythms of a fixed length. Its choices are indices into
/// [`RhythmModel::rhythms`].
struct BarSequenceModel<'a> {
    model: &'a RhythmModel,
    bar_count: usize,
    /// The symbols of all rhythms, for each role.
    symbols_by_role: [CandidateSymbols; ROLE_COUNT],
    estimate: PpmEstimate,
}

/// The state of a [`BarSequenceModel`] after some bars.
#[derive(Clone, Default)]
struct BarSequenceState {
    cursor: SuffixCursor,
    /// The choice for each of those bars.
    rhythm_indices: Vec<usize>,
}

impl<'a> BarSequenceModel<'a> {
    fn new(model: &'a RhythmModel, bar_count: usize) -> Self {
        let symbols_by_role = std::array::from_fn(|role| {
            let symbols: Vec<_> =
                (0..model.rhythms.len()).map(|index| encode_bar(index, role)).collect();
            CandidateSymbols::from_symbols(&symbols)
        });
        Self { model, bar_count, symbols_by_role, estimate: PpmEstimate::default() }
    }
}

impl SequenceModel for BarSequenceModel<'_> {
    type State = BarSequenceState;

    fn event_count(&self) -> usize {
        self.bar_count
    }

    fn create_state(&self) -> BarSequenceState {
        BarSequenceState::default()
    }

    fn score_choices(
        &mut self,
        state: &BarSequenceState,
        position: usize,
        log_probabilities: &mut Vec<f32>,
    ) {
        let RhythmModel { bar_length, voice_count, rhythms, sequences, repeat_counts } = self.model;
        let earlier_bars = &state.rhythm_indices;
        let role = classify_role(position, self.bar_count);
        let symbols = &self.symbols_by_role[role];
        BAR_PPM.estimate_weights(sequences, state.cursor.context, symbols, &mut self.estimate);

        // The output first holds linear weights: the PPM estimate, mixed with the possible repeats.
        let weights = log_probabilities;
        let repeat_weights = match role {
            FINAL_ROLE => NO_REPEAT_WEIGHTS,
            _ => repeat_counts[fold_position(position)],
        };
        let ppm_scale = repeat_weights[NO_REPEAT_INDEX] / self.estimate.weights.iter().sum::<f32>();
        weights.clear();
        weights.extend(self.estimate.weights.iter().map(|weight| weight * ppm_scale));
        for (lag, repeat_weight) in REPEAT_LAGS_BARS.into_iter().zip(repeat_weights) {
            if let Some(earlier_position) = earlier_bars.len().checked_sub(lag) {
                weights[earlier_bars[earlier_position]] += repeat_weight;
            }
        }

        let previous_rhythm = earlier_bars.last().map(|&index| &rhythms[index].rhythm);
        let required_ties = match previous_rhythm {
            Some(rhythm) => rhythm.compute_outgoing_ties(*bar_length),
            None => vec![Beats::ZERO; *voice_count],
        };
        let may_be_empty = previous_rhythm.is_some_and(|rhythm| !rhythm.notes.is_empty());
        let total_weight: f32 = repeat_weights.iter().sum();
        let stage = earlier_bars.iter().fold(INITIAL_PHRASE_STAGE, |stage, &index| {
            advance_phrase_stage(stage, &rhythms[index].rhythm)
        });
        for (weight, entry) in weights.iter_mut().zip(rhythms) {
            if entry.phrase_stage_mask & (1 << stage) == 0 {
                *weight *= UNSEEN_STAGE_FACTOR;
            }
            let is_allowed = entry.rhythm.incoming_ties == required_ties
                && (entry.can_end_melody || role != FINAL_ROLE)
                && (may_be_empty || !entry.rhythm.notes.is_empty());
            *weight =
                if is_allowed { (*weight / total_weight).ln() } else { FORBIDDEN_LOG_PROBABILITY };
        }
    }

    fn advance_state(&self, state: &mut BarSequenceState, position: usize, choice: usize) {
        let symbol = encode_bar(choice, classify_role(position, self.bar_count));
        self.model.sequences.follow_symbol(&mut state.cursor, symbol.into());
        state.rhythm_indices.push(choice);
    }

    fn hash_state(&self, _state: &BarSequenceState) -> Option<u64> {
        None
    }
}

/// Returns the phrase stage of the bar that follows a bar with `rhythm` at `stage`.
fn advance_phrase_stage(stage: u8, rhythm: &BarRhythm) -> u8 {
    if rhythm.has_phrase_end() { 0 } else { MAX_PHRASE_STAGE.min(stage + 1) }
}

/// Returns the role of the bar at `position` in a melody of `bar_count` bars.
fn classify_role(position: usize, bar_count: usize) -> usize {
    if position + 1 == bar_count { FINAL_ROLE } else { position % GROUP_BARS }
}

/// Encodes a rhythm and a role as one symbol.
fn encode_bar(rhythm_index: usize, role: usize) -> u32 {
    (ROLE_COUNT * rhythm_index + role) as u32
}

/// Maps a bar's `position` to an index below [`REPEAT_POSITION_COUNT`]. The later bars share the
/// indices of the second group of eight.
fn fold_position(position: usize) -> usize {
    const PERIOD_BARS: usize = REPEAT_POSITION_COUNT / 2;
    position.min(PERIOD_BARS + position % PERIOD_BARS)
}

/// Closes each slur in `notes` that has no end, and removes each slur end that has no start. Both
/// arise when bars from different passages are joined.
fn balance_slurs(notes: &mut [Note]) {
    let mut is_slur_open = false;
    for index in 0..notes.len() {
        if notes[index].starts_phrase {
            if is_slur_open {
                notes[index - 1].ends_phrase = true;
            }
            is_slur_open = true;
        }
        let closes_slur = is_slur_open && (notes[index].ends_phrase || index + 1 == notes.len());
        notes[index].ends_phrase = closes_slur;
        if closes_slur {
            is_slur_open = false;
        }
    }
}
