//! Greedy selection of patterns by description length.
//!
//! The significance of a repeat is the surprise of its later occurrences under the null model, minus
//! the bits that encode their positions. Patterns are selected one at a time, each by the surprise
//! that the earlier ones leave unexplained. A motif inside a repeated section is therefore
//! significant only if it also recurs independently.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use bob_music::Beats;

use super::match_level::{LEVEL_COUNT, MatchLevel};
use super::maximal_repeats::{MaximalRepeats, Repeat};
use super::null_model::NullModel;
use super::pattern::Pattern;
use crate::event::Event;
use crate::melody::Melody;

const MIN_NOTE_COUNT: usize = 4;

/// The significance threshold. Under the null model, about one melody in eight has such a repeat.
const MIN_SIGNIFICANCE_BITS: f64 = 3.0;

/// The prior probability that an occurrence starts at the same offset in the bar as the first.
const ALIGNED_PROBABILITY: f64 = 0.75;

/// The assumed surprise of the first note of an exact repeat. At the other levels, a repeat does not
/// determine its first note.
const EXACT_FIRST_NOTE_BITS: f64 = 1.0;

/// An entry in the priority queue of repeats. The fields are in order of priority.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RankedRepeat {
    /// The bit pattern of the significance when it was last computed. That is positive, so the bit
    /// patterns have the same order as the values.
    significance_bit_pattern: u64,
    /// The stricter level wins a tie.
    level: Reverse<MatchLevel>,
    /// The index among the maximal repeats of the level.
    repeat_index: usize,
}

impl RankedRepeat {
    fn new(pattern: &Pattern, repeat_index: usize) -> Self {
        Self {
            significance_bit_pattern: pattern.significance_bits.to_bits(),
            level: Reverse(pattern.level),
            repeat_index,
        }
    }
}

impl Pattern {
    /// Finds at most `max_count` patterns in `melody`, the most significant first.
    ///
    /// `melody` should have its global key (see [`Melody::with_global_key`]). Its chords are ignored.
    pub fn find_significant(
        melody: &Melody,
        null_model: &NullModel,
        max_count: usize,
    ) -> Vec<Self> {
        let notes = &melody.notes;
        let repeats =
            MatchLevel::ALL.map(|level| MaximalRepeats::from_symbols(&encode_steps(notes, level)));
        let surprises = null_model.compute_surprises(&melody.without_chords());
        let mut scorer = PatternScorer::new(notes, surprises);
        let mut queue = BinaryHeap::new();
        for (level, level_repeats) in MatchLevel::ALL.into_iter().zip(&repeats) {
            for index in 0..level_repeats.len() {
                let repeat = level_repeats.extract_repeat(index);
                if let Some(pattern) = scorer.find_best_pattern(level, repeat) {
                    queue.push(RankedRepeat::new(&pattern, index));
                }
            }
        }
        // Selecting a pattern can only lower the significance of the others, so they are rescored
        // lazily, when they reach the head of the queue.
        let mut selected = Vec::new();
        while selected.len() < max_count
            && let Some(ranked) = queue.pop()
        {
            let Reverse(level) = ranked.level;
            let repeat = repeats[level as usize].extract_repeat(ranked.repeat_index);
            let Some(pattern) = scorer.find_best_pattern(level, repeat) else { continue };
            if pattern.significance_bits.to_bits() < ranked.significance_bit_pattern {
                queue.push(RankedRepeat::new(&pattern, ranked.repeat_index));
            } else {
                scorer.mark_explained(&pattern);
                selected.push(pattern);
            }
        }
        selected
    }
}

/// Encodes each step from one note to the next as its inter-onset interval and its pitches at
/// `level`. A substring of `n` steps spans `n + 1` notes.
fn encode_steps(notes: &[Event], level: MatchLevel) -> Vec<(Beats, [i32; 2])> {
    let encode_step = |[from, to]: &[Event; 2]| {
        let pitches = match level {
            MatchLevel::Exact => [from.pitch.into(), to.pitch.into()],
            _ => [level.encode_pitch(from.pitch, to.pitch, to.key), 0],
        };
        (to.onset - from.onset, pitches)
    };
    notes.array_windows().map(encode_step).collect()
}

/// Converts `repeat`, which is measured in steps, to unscored patterns with no overlaps.
///
/// If its occurrences overlap, there are two candidates. The first shortens every occurrence so that
/// it starts after the longest inter-onset interval, and the second omits some occurrences.
fn resolve_overlaps(notes: &[Event], level: MatchLevel, repeat: Repeat) -> Vec<Pattern> {
    let note_count = repeat.length + 1;
    let mut starts = repeat.starts;
    let shortened_count =
        starts.array_windows().map(|[start, next]| next - start).fold(note_count, usize::min);
    let measure_preceding_interval =
        |offset: &usize| notes[starts[1] + offset].onset - notes[starts[1] + offset - 1].onset;
    let max_offset = shortened_count.min(note_count - shortened_count);
    let offset = (0..=max_offset).max_by_key(measure_preceding_interval).unwrap_or(0);
    let mut candidates = vec![Pattern {
        level,
        note_count: shortened_count,
        starts: starts.iter().map(|start| start + offset).collect(),
        significance_bits: 0.0,
    }];
    if shortened_count < note_count {
        starts.dedup_by(|next, retained| *next < *retained + note_count);
        candidates.push(Pattern { level, note_count, starts, significance_bits: 0.0 });
    }
    candidates
}

/// Scores patterns against the surprise that the selected patterns leave unexplained.
struct PatternScorer<'a> {
    notes: &'a [Event],
    /// The surprise of each note at each level under the null model, in bits.
    surprises: Vec<[f64; LEVEL_COUNT]>,
    /// The part of each note's surprise that the selected patterns explain.
    explained_bits: Vec<f64>,
    /// For each level, the prefix sums of the unexplained surprise, starting with zero.
    prefix_sums: [Vec<f64>; LEVEL_COUNT],
}

impl<'a> PatternScorer<'a> {
    fn new(notes: &'a [Event], surprises: Vec<[f64; LEVEL_COUNT]>) -> Self {
        let explained_bits = vec![0.0; surprises.len()];
        let mut scorer = Self { notes, surprises, explained_bits, prefix_sums: Default::default() };
        scorer.update_prefix_sums();
        scorer
    }

    /// Recomputes `prefix_sums` from `surprises` and `explained_bits`.
    fn update_prefix_sums(&mut self) {
        for (level, sums) in self.prefix_sums.iter_mut().enumerate() {
            let mut total = 0.0;
            *sums = vec![total];
            for (surprises, explained_bits) in self.surprises.iter().zip(&self.explained_bits) {
                total += (surprises[level] - explained_bits).max(0.0);
                sums.push(total);
            }
        }
    }

    /// Returns the most significant pattern that `repeat` yields at `level`, or `None` if each is too
    /// short or below the significance threshold.
    fn find_best_pattern(&self, level: MatchLevel, repeat: Repeat) -> Option<Pattern> {
        resolve_overlaps(self.notes, level, repeat)
            .into_iter()
            .map(|pattern| Pattern {
                significance_bits: self.compute_significance(&pattern),
                ..pattern
            })
            .filter(|pattern| {
                pattern.note_count >= MIN_NOTE_COUNT
                    && pattern.significance_bits >= MIN_SIGNIFICANCE_BITS
            })
            .max_by(|a, b| a.significance_bits.total_cmp(&b.significance_bits))
    }

    /// Computes the bits that encode the position of the occurrence at `start`, given the first
    /// occurrence at `first_start`. An occurrence that is aligned with it needs only a bar number.
    fn compute_position_cost(&self, first_start: usize, start: usize) -> f64 {
        if self.notes[start].offset_in_bar == self.notes[first_start].offset_in_bar {
            let bar_count = self.notes[self.notes.len() - 1].bar.max(0) + 1;
            (f64::from(bar_count) / ALIGNED_PROBABILITY).log2()
        } else {
            (self.notes.len() as f64 / (1.0 - ALIGNED_PROBABILITY)).log2()
        }
    }

    /// Computes the bits that the later occurrences of `pattern` save, minus the bits that encode the
    /// position of the first.
    fn compute_significance(&self, pattern: &Pattern) -> f64 {
        let sums = &self.prefix_sums[pattern.level as usize];
        let first_note_bits =
            if pattern.level == MatchLevel::Exact { EXACT_FIRST_NOTE_BITS } else { 0.0 };
        let compute_saving = |occurrence: Range<usize>| {
            let unexplained_bits =
                first_note_bits + sums[occurrence.end] - sums[occurrence.start + 1];
            let position_bits = self.compute_position_cost(pattern.starts[0], occurrence.start);
            (unexplained_bits - position_bits).max(0.0)
        };
        let saved_bits: f64 = pattern.iter_occurrences().skip(1).map(compute_saving).sum();
        saved_bits - (self.notes.len() as f64).log2()
    }

    /// Records that `pattern` explains each of its later occurrences, apart from their first notes.
    fn mark_explained(&mut self, pattern: &Pattern) {
        for occurrence in pattern.iter_occurrences().skip(1) {
            for index in occurrence.skip(1) {
                let surprise = self.surprises[index][pattern.level as usize];
                self.explained_bits[index] = self.explained_bits[index].max(surprise);
            }
        }
        self.update_prefix_sums();
    }
}
