//! A beam search, one beat at a time, for the most probable rhythms of played onsets.
//!
//! Each step extends every [`Hypothesis`] with every rhythm that its next onsets could be, and
//! keeps the best results. Times are in quarter notes, and costs in nats.

use std::ops::Range;

use bob_music::{Beats, PlayedBeats, Seconds};

use crate::beat_grid::GridBeat;
use crate::hypothesis::Hypothesis;
use crate::rhythm::{Rhythm, TICKS_PER_BEAT};
use crate::rhythm_prior::RhythmPrior;

const DEFAULT_BEAM_WIDTH: usize = 12;
/// Hypotheses that cost this much more than the best are pruned.
const PRUNING_MARGIN: f64 = 11.0;
/// The weight of the rhythm prior. It exceeds 1 because transcribers favour common rhythms more
/// than their probabilities alone would justify.
const PRIOR_WEIGHT: f64 = 1.15;
/// The cost of a beat whose first note is off the beat, when there is no click and no swing. Only
/// the rhythms then distinguish beats from offbeats, and listeners prefer an unsyncopated reading.
const SYNCOPATION_COST: f64 = 0.7;
/// A lower bound on the timing cost of one note, which is used for pruning.
const MIN_NOTE_COST: f64 = -2.2;
/// The cost of omitting a note.
const OMISSION_COST: f64 = 12.0;
/// The cost of omitting a note that is short enough to be a grace note.
const GRACE_OMISSION_COST: f64 = 8.0;
const MAX_GRACE_NOTE_SECONDS: Seconds = Seconds(0.065);
/// The furthest that a played onset may lie before the start of its beat, and after the end.
const MAX_EARLY_BEATS: PlayedBeats = PlayedBeats(0.42);
const MAX_LATE_BEATS: PlayedBeats = PlayedBeats(0.25);

/// The choice by which a hypothesis was extended over one beat.
#[derive(Debug, Clone)]
struct Backpointer {
    /// The index of the parent among the previous beat's hypotheses.
    parent_index: usize,
    rhythm_index: usize,
    /// The indices of the onsets that were assigned to the beat.
    note_indices: Range<usize>,
    /// The number of those onsets that were not omitted.
    kept_count: usize,
}

/// One beat of the best path.
struct PathStep<'a> {
    /// The index of the path's hypothesis among this beat's hypotheses.
    hypothesis_index: usize,
    beat: &'a GridBeat,
    backpointer: &'a Backpointer,
}

/// The notated position of one played onset.
#[derive(Debug, Clone, Copy)]
pub struct NotePlacement {
    pub note_index: usize,
    pub beat: GridBeat,
    /// The position within `beat`, in units of 1/[`TICKS_PER_BEAT`] of its length.
    pub tick: u8,
    /// The fraction of the swing delay that applies to the note.
    pub swing_weight: f64,
}

impl NotePlacement {
    pub fn notated_onset(&self) -> Beats {
        self.beat.start + self.beat.length.scale_by(self.tick.into(), TICKS_PER_BEAT.into())
    }
}

/// The state of a search over one list of ascending onsets.
pub struct BeamSearch<'a> {
    prior: &'a RhythmPrior,
    onsets: &'a [PlayedBeats],
    /// The hypotheses after the latest beat, in order of their cost before merging.
    pub hypotheses: Vec<Hypothesis>,
    pub beam_width: usize,
    /// The time up to which `onsets` is complete. More notes may follow it.
    pub horizon: PlayedBeats,
    /// Each searched beat, with the backpointer of each hypothesis that survived it.
    trellis: Vec<(GridBeat, Vec<Backpointer>)>,
}

impl<'a> BeamSearch<'a> {
    pub fn new(prior: &'a RhythmPrior, onsets: &'a [PlayedBeats], initial: Hypothesis) -> Self {
        Self {
            prior,
            onsets,
            hypotheses: vec![initial],
            beam_width: DEFAULT_BEAM_WIDTH,
            horizon: PlayedBeats::INFINITY,
            trellis: Vec::new(),
        }
    }

    /// Returns whether every hypothesis has consumed every onset.
    pub fn is_complete(&self) -> bool {
        self.hypotheses.iter().all(|hypothesis| hypothesis.consumed_count == self.onsets.len())
    }

    /// Extends every hypothesis over `beat`, merges equivalent results, and keeps the best.
    pub fn advance_beat(&mut self, beat: &GridBeat) {
        let mut extensions = Vec::new();
        let mut cost_limit = f64::INFINITY;
        for parent_index in 0..self.hypotheses.len() {
            self.extend_hypothesis(parent_index, beat, &mut cost_limit, &mut extensions);
        }
        extensions.retain(|(hypothesis, _)| hypothesis.cost <= cost_limit);
        extensions.sort_unstable_by(|a, b| a.0.cost.total_cmp(&b.0.cost));
        let mut backpointers = Vec::new();
        self.hypotheses.clear();
        for (hypothesis, backpointer) in extensions {
            let equivalent =
                self.hypotheses.iter_mut().find(|kept| kept.is_mergeable_with(&hypothesis));
            if let Some(kept) = equivalent {
                // Add the two probabilities in the log domain.
                kept.cost -= (kept.cost - hypothesis.cost).exp().ln_1p();
            } else if backpointers.len() < self.beam_width {
                self.hypotheses.push(hypothesis);
                backpointers.push(backpointer);
            }
        }
        self.trellis.push((*beat, backpointers));
    }

    /// Appends to `extensions` each extension of one hypothesis that is within `cost_limit`, and
    /// lowers `cost_limit` as better ones are found.
    fn extend_hypothesis(
        &self,
        parent_index: usize,
        beat: &GridBeat,
        cost_limit: &mut f64,
        extensions: &mut Vec<(Hypothesis, Backpointer)>,
    ) {
        let mut parent = self.hypotheses[parent_index];
        parent.timing.advance_to(beat.start.to_played());
        let beat_length = beat.length.to_played();
        let played_start = beat.start.to_played() + parent.timing.lag();
        let uncertainty = parent.timing.lag_deviation().min(PlayedBeats(0.3));
        let count_onsets_before = |offset: PlayedBeats| {
            let pending = self.onsets[parent.consumed_count..].iter();
            parent.consumed_count
                + pending.take_while(|&&onset| onset < played_start + offset).count()
        };
        let first = count_onsets_before(-MAX_EARLY_BEATS - uncertainty - PlayedBeats(0.1));
        let min_end = count_onsets_before(beat_length - MAX_EARLY_BEATS - uncertainty).max(first);
        let max_end = count_onsets_before(beat_length + MAX_LATE_BEATS + uncertainty).max(min_end);

        let table = beat.rhythm_table();
        // The trained prior covers only simple beats. Compound beats use the grammar.
        let distribution = if beat.is_simple() {
            Some(self.prior.get_distribution(parent.last_rhythm, beat.tempo, beat.is_swung))
        } else {
            None
        };
        let get_prior = |index: usize| match distribution {
            Some(probabilities) => probabilities[index],
            None => table.rhythms[index].grammar_probability,
        };
        let nonempty_probability = 1.0 - get_prior(0);

        for end in (min_end..=max_end).take(table.max_note_count() + 1) {
            // Keep all the notes, all but one, or as a last resort none.
            let full_count = (end - first).min(table.max_note_count());
            let kept_counts = [
                Some(full_count),
                full_count.checked_sub(1).filter(|&count| count > 0),
                (full_count > 0).then_some(0),
            ];
            for kept_count in kept_counts.into_iter().flatten() {
                let kept_notes = self.select_longest_notes(first..end, kept_count);
                let omission_cost: f64 = (parent.consumed_count..end)
                    .filter(|note_index| kept_notes.binary_search(note_index).is_err())
                    .map(|note_index| self.compute_omission_cost(note_index, beat))
                    .sum();
                let base_cost = parent.cost + omission_cost;
                let best_case_cost = base_cost + MIN_NOTE_COST * kept_count as f64;
                let min_probability = ((best_case_cost - *cost_limit) / PRIOR_WEIGHT).exp();
                // A beat that extends past the horizon may have notes that are not yet known.
                let is_unfinished = end == self.onsets.len()
                    && kept_count == full_count
                    && played_start + beat_length + MAX_LATE_BEATS > self.horizon;
                let max_count = if is_unfinished { table.max_note_count() } else { kept_count };

                for rhythm_index in table.get_index_range(kept_count..=max_count) {
                    let rhythm = &table.rhythms[rhythm_index];
                    let prediction = parent.predict_rhythm(
                        rhythm,
                        get_prior(rhythm_index),
                        nonempty_probability,
                    );
                    if prediction.probability < min_probability {
                        continue;
                    }
                    let mut child = parent;
                    child.cost = base_cost - PRIOR_WEIGHT * prediction.probability.ln();
                    child.consumed_count = end;
                    if let Some(mut child) =
                        self.fit_rhythm(child, beat, rhythm, &kept_notes, *cost_limit)
                    {
                        child.record_rhythm(rhythm, prediction.cache_responsibility);
                        *cost_limit = cost_limit.min(child.cost + PRUNING_MARGIN);
                        let note_indices = first..end;
                        extensions.push((
                            child,
                            Backpointer { parent_index, rhythm_index, note_indices, kept_count },
                        ));
                    }
                }
            }
        }
    }

    /// Returns `hypothesis` after it observes `note_indices` as the first onsets of `rhythm`, or
    /// `None` if its cost would exceed `cost_limit`.
    fn fit_rhythm(
        &self,
        mut hypothesis: Hypothesis,
        beat: &GridBeat,
        rhythm: &Rhythm,
        note_indices: &[usize],
        cost_limit: f64,
    ) -> Option<Hypothesis> {
        let beat_start = beat.start.to_played();
        let beat_length = beat.length.to_played();
        if !hypothesis.timing.has_click
            && !beat.is_swung
            && rhythm.onset_ticks.first().is_some_and(|&tick| tick > 0)
        {
            hypothesis.cost += SYNCOPATION_COST;
        }
        for (index, &tick) in rhythm.onset_ticks.iter().enumerate().take(note_indices.len() + 1) {
            let notated = beat_start + beat_length * f64::from(tick) / f64::from(TICKS_PER_BEAT);
            let swing_weight = beat.compute_swing_weight(rhythm, tick);
            let timing = &mut hypothesis.timing;
            hypothesis.cost += match note_indices.get(index) {
                Some(&note_index) => {
                    let isolation = self.compute_neighbour_distance(note_index);
                    timing.observe_onset(self.onsets[note_index], notated, swing_weight, isolation)
                }
                None => {
                    -timing.compute_pending_probability(notated, swing_weight, self.horizon).ln()
                }
            };
            let remaining_count = note_indices.len().saturating_sub(index + 1);
            if hypothesis.cost + MIN_NOTE_COST * remaining_count as f64 > cost_limit {
                return None;
            }
        }
        Some(hypothesis)
    }

    /// Returns, in order, the `count` of `note_indices` that have the longest inter-onset
    /// intervals.
    fn select_longest_notes(&self, note_indices: Range<usize>, count: usize) -> Vec<usize> {
        let mut selected: Vec<_> = note_indices.collect();
        if count < selected.len() {
            selected.sort_by(|&a, &b| {
                self.compute_inter_onset(b).total_cmp(&self.compute_inter_onset(a))
            });
            selected.truncate(count);
            selected.sort_unstable();
        }
        selected
    }

    /// Returns the time from a note to the next, which is infinite for the last note.
    fn compute_inter_onset(&self, note_index: usize) -> PlayedBeats {
        self.onsets
            .get(note_index + 1)
            .map_or(PlayedBeats::INFINITY, |&next| next - self.onsets[note_index])
    }

    /// Returns the time from a note to its nearer neighbour, or to the horizon if that is nearer.
    fn compute_neighbour_distance(&self, note_index: usize) -> PlayedBeats {
        let previous_index = note_index.checked_sub(1);
        let before =
            previous_index.map_or(PlayedBeats::INFINITY, |index| self.compute_inter_onset(index));
        before.min(self.compute_inter_onset(note_index)).min(self.horizon - self.onsets[note_index])
    }

    fn compute_omission_cost(&self, note_index: usize, beat: &GridBeat) -> f64 {
        let inter_onset_seconds = self.compute_inter_onset(note_index).to_seconds_at(beat.tempo);
        if inter_onset_seconds < MAX_GRACE_NOTE_SECONDS {
            GRACE_OMISSION_COST
        } else {
            OMISSION_COST
        }
    }

    /// Returns the index and cost of the best hypothesis, counting unconsumed onsets as omitted.
    pub fn find_best_hypothesis(&self) -> (usize, f64) {
        let costs = self.hypotheses.iter().map(|hypothesis| {
            hypothesis.cost + OMISSION_COST * (self.onsets.len() - hypothesis.consumed_count) as f64
        });
        costs.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).expect("the beam is never empty")
    }

    /// Follows the backpointers from the best hypothesis, and returns its beats in time order.
    fn trace_best_path(&self) -> Vec<PathStep<'_>> {
        let (mut hypothesis_index, _) = self.find_best_hypothesis();
        let mut path = Vec::with_capacity(self.trellis.len());
        for (beat, backpointers) in self.trellis.iter().rev() {
            let backpointer = &backpointers[hypothesis_index];
            path.push(PathStep { hypothesis_index, beat, backpointer });
            hypothesis_index = backpointer.parent_index;
        }
        path.reverse();
        path
    }

    /// Returns the index, among the first beat's hypotheses, of the best hypothesis's ancestor.
    pub fn find_best_first_hypothesis(&self) -> usize {
        self.trace_best_path().first().map_or(0, |step| step.hypothesis_index)
    }

    /// Returns the rhythm index of each beat on the best path.
    pub fn collect_rhythm_indices(&self) -> Vec<usize> {
        self.trace_best_path().iter().map(|step| step.backpointer.rhythm_index).collect()
    }

    /// Returns the placement of each note that the best path does not omit, in order.
    pub fn collect_placements(&self) -> Vec<NotePlacement> {
        let mut placements = Vec::new();
        for PathStep { beat, backpointer, .. } in self.trace_best_path() {
            let rhythm = &beat.rhythm_table().rhythms[backpointer.rhythm_index];
            let kept_notes =
                self.select_longest_notes(backpointer.note_indices.clone(), backpointer.kept_count);
            for (note_index, &tick) in kept_notes.into_iter().zip(&rhythm.onset_ticks) {
                let swing_weight = beat.compute_swing_weight(rhythm, tick);
                placements.push(NotePlacement { note_index, beat: *beat, tick, swing_weight });
            }
        }
        placements
    }
}
