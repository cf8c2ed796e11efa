//! Unsupervised training of the rhythm prior.

use bob_music::PlayedBeats;
use rayon::prelude::*;

use crate::beam_search::BeamSearch;
use crate::beat_grid::BeatGrid;
use crate::rhythm::SIMPLE_BEAT_RHYTHMS;
use crate::rhythm_prior::{CountKey, RhythmCounts, RhythmPrior, classify_context, classify_style};
use crate::timing_model::TimingModel;

const ITERATION_COUNT: usize = 3;

impl RhythmPrior {
    /// Trains a prior on `solos`, each of which is a list of played onsets in quarter notes and a
    /// grid of quarter-note beats.
    ///
    /// No notation is needed: each iteration quantises the solos with the current prior, and counts
    /// the resulting rhythms to make the next.
    pub fn train_on_onsets(solos: &[(Vec<PlayedBeats>, BeatGrid)]) -> Self {
        let mut prior = Self::from_counts(RhythmCounts::new());
        for _ in 0..ITERATION_COUNT {
            let keys: Vec<_> = solos
                .par_iter()
                .flat_map_iter(|(onsets, grid)| collect_count_keys(&prior, onsets, grid))
                .collect();
            let mut counts = RhythmCounts::new();
            for key in keys {
                *counts.entry(key).or_default() += 1;
            }
            prior = Self::from_counts(counts);
        }
        prior
    }
}

/// Quantises `onsets`, and returns a key for each beat after the first.
fn collect_count_keys(
    prior: &RhythmPrior,
    onsets: &[PlayedBeats],
    grid: &BeatGrid,
) -> Vec<CountKey> {
    let timing = TimingModel::with_click(grid).without_anchor_penalty();
    let mut search = BeamSearch::new(prior, onsets, timing.into());
    for beat in grid.iter_beats() {
        search.advance_beat(&beat);
    }
    let style = classify_style(grid.tempo, grid.is_swung);
    let build_key = |&[previous_index, rhythm_index]: &[usize; 2]| {
        let context = classify_context(&SIMPLE_BEAT_RHYTHMS.rhythms[previous_index]);
        CountKey { style, context, rhythm_index }
    };
    search.collect_rhythm_indices().array_windows().map(build_key).collect()
}
