//! The prior probability of each rhythm of a simple beat, given the previous rhythm, tempo and
//! feel.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use crate::rhythm::{Rhythm, SIMPLE_BEAT_RHYTHMS, TICKS_PER_BEAT};

/// The boundaries between tempo bands, in quarter notes per minute.
const TEMPO_BAND_EDGES: [f64; 4] = [95.0, 135.0, 175.0, 230.0];
/// A style is a tempo band and a feel, which is straight for even indices and swung for odd ones.
const STYLE_COUNT: usize = 2 * (TEMPO_BAND_EDGES.len() + 1);
/// A context classifies the previous beat by its note count (0 to 4) and its last onset (4
/// classes).
const CONTEXT_COUNT: usize = 5 * 4;
/// The pseudo-count, in beats, with which a context backs off to its style's distribution.
const STYLE_PSEUDO_COUNT: f64 = 30.0;
/// The pseudo-count, in beats, with which a style backs off to the rhythm grammar.
const GRAMMAR_PSEUDO_COUNT: f64 = 150.0;
/// The probability that straight styles add to each pattern of sixteenths. All such patterns are
/// idiomatic in straight playing, but the training solos contain little of it.
const SIXTEENTH_PATTERN_BONUS: f64 = 0.01;

/// A rhythm and the conditions in which it was played.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct CountKey {
    pub style: usize,
    pub context: usize,
    /// An index into [`SIMPLE_BEAT_RHYTHMS`].
    pub rhythm_index: usize,
}

/// The number of beats that had each key.
pub(crate) type RhythmCounts = BTreeMap<CountKey, u32>;

/// A smoothed bigram model of the rhythms of quarter-note beats.
#[derive(Debug)]
pub struct RhythmPrior {
    counts: RhythmCounts,
    /// The probability of each rhythm, indexed by `style * CONTEXT_COUNT + context`.
    distributions: Vec<Vec<f64>>,
}

static BUILT_IN_PRIOR: LazyLock<RhythmPrior> = LazyLock::new(|| {
    let lines = include_str!("../rhythms.txt").lines();
    RhythmPrior::from_counts(lines.filter_map(parse_count_line).collect())
});

impl RhythmPrior {
    /// Returns the prior that was trained on the Weimar Jazz Database.
    pub fn built_in() -> &'static Self {
        &BUILT_IN_PRIOR
    }

    pub(crate) fn from_counts(counts: RhythmCounts) -> Self {
        let first_key = |style, context| CountKey { style, context, rhythm_index: 0 };
        let smooth_counts = |keys: Range<CountKey>, pseudo_count: f64, backoff: &[f64]| {
            let mut weights: Vec<f64> =
                backoff.iter().map(|probability| pseudo_count * probability).collect();
            for (key, &count) in counts.range(keys) {
                weights[key.rhythm_index] += f64::from(count);
            }
            normalise_weights(weights)
        };
        let rhythms = &SIMPLE_BEAT_RHYTHMS.rhythms;
        let grammar: Vec<_> = rhythms.iter().map(|rhythm| rhythm.grammar_probability).collect();
        let notation_biases: Vec<_> = rhythms.iter().map(Rhythm::compute_notation_bias).collect();

        let mut distributions = Vec::with_capacity(STYLE_COUNT * CONTEXT_COUNT);
        for style in 0..STYLE_COUNT {
            let is_straight = style % 2 == 0;
            let style_keys = first_key(style, 0)..first_key(style + 1, 0);
            let style_distribution = smooth_counts(style_keys, GRAMMAR_PSEUDO_COUNT, &grammar);
            for context in 0..CONTEXT_COUNT {
                let keys = first_key(style, context)..first_key(style, context + 1);
                let mut weights = smooth_counts(keys, STYLE_PSEUDO_COUNT, &style_distribution);
                for ((weight, bias), rhythm) in
                    weights.iter_mut().zip(&notation_biases).zip(rhythms)
                {
                    let is_sixteenth = |tick: &u8| tick.is_multiple_of(TICKS_PER_BEAT / 4);
                    if is_straight && rhythm.onset_ticks.iter().all(is_sixteenth) {
                        *weight += SIXTEENTH_PATTERN_BONUS;
                    } else {
                        *weight *= bias;
                    }
                }
                distributions.push(normalise_weights(weights));
            }
        }
        Self { counts, distributions }
    }

    /// Returns the probability of each of [`SIMPLE_BEAT_RHYTHMS`] in the beat after `previous`.
    pub(crate) fn get_distribution(&self, previous: &Rhythm, tempo: f64, is_swung: bool) -> &[f64] {
        let style = classify_style(tempo, is_swung);
        &self.distributions[style * CONTEXT_COUNT + classify_context(previous)]
    }
}

/// Formats the counts as the contents of `rhythms.txt`.
impl fmt::Display for RhythmPrior {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            formatter,
            "# Manner, context, count, and the onsets in 24ths of a beat. Written by examples/train_rhythms.rs."
        )?;
        for (key, count) in &self.counts {
            write!(formatter, "{} {} {count}", key.style, key.context)?;
            for tick in &SIMPLE_BEAT_RHYTHMS.rhythms[key.rhythm_index].onset_ticks {
                write!(formatter, " {tick}")?;
            }
            writeln!(formatter)?;
        }
        Ok(())
    }
}

/// Parses a line of `rhythms.txt`. Returns `None` for a comment or an unknown rhythm.
fn parse_count_line(line: &str) -> Option<(CountKey, u32)> {
    let fields: Vec<u32> =
        line.split(' ').map(|field| field.parse().ok()).collect::<Option<_>>()?;
    let [style, context, count, onset_ticks @ ..] = &fields[..] else { return None };
    let has_same_onsets = |&index: &usize| {
        let ticks = SIMPLE_BEAT_RHYTHMS.rhythms[index].onset_ticks.iter();
        ticks.map(|&tick| u32::from(tick)).eq(onset_ticks.iter().copied())
    };
    let note_count = onset_ticks.len();
    let rhythm_index =
        SIMPLE_BEAT_RHYTHMS.get_index_range(note_count..=note_count).find(has_same_onsets)?;
    Some((CountKey { style: *style as usize, context: *context as usize, rhythm_index }, *count))
}

fn normalise_weights(weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Returns the style index of a tempo and feel.
pub(crate) fn classify_style(tempo: f64, is_swung: bool) -> usize {
    2 * TEMPO_BAND_EDGES.partition_point(|&edge| edge <= tempo) + usize::from(is_swung)
}

/// Returns the context index that `previous` sets for the following beat.
pub(crate) fn classify_context(previous: &Rhythm) -> usize {
    // The last onset is before the half beat, on it, by two thirds of the beat, or later.
    let classify_onset = |&tick: &u8| [12, 13, 17].partition_point(|&edge| edge <= tick);
    let last_onset_class = previous.onset_ticks.last().map_or(0, classify_onset);
    4 * previous.onset_ticks.len().min(4) + last_onset_class
}
