//! The fit of played onsets to one initial tempo.

use bob_music::{Beats, PlayedBeats, Seconds, TempoMap};
use rayon::prelude::*;

use crate::beam_search::BeamSearch;
use crate::beat_grid::{BeatGrid, GridBeat};
use crate::rhythm_prior::RhythmPrior;
use crate::timing_model::TimingModel;

/// The beam width for comparing candidates. Refinement uses twice as many hypotheses.
const BEAM_WIDTH: usize = 16;
/// The number of beat phases that are tried when the start of the first bar is unknown.
const INITIAL_PHASE_COUNT: i32 = 6;
/// The relative tempo offsets that refinement starts from, and the standard deviation of each.
const REFINEMENT_OFFSETS: [f64; 5] = [-0.036, -0.018, 0.0, 0.018, 0.036];
const REFINEMENT_DEVIATION: f64 = 0.009;
/// The width of the smoothing kernel in quarter notes, and the most points it covers on each side.
const SMOOTHING_BANDWIDTH_BEATS: f64 = 4.0;
const MAX_SMOOTHING_POINT_COUNT: usize = 80;

/// The initial conditions of one search.
#[derive(Clone, Copy)]
pub(crate) struct TempoCandidate<'a> {
    pub onset_seconds: &'a [Seconds],
    /// The initial tempo in quarter notes per minute.
    pub tempo: f64,
    /// The time at which the first bar starts, if that is known.
    pub start_seconds: Option<Seconds>,
    /// The relative standard deviation of the true tempo around `tempo`.
    pub tempo_deviation: f64,
    pub has_click: bool,
    pub beat_length: Beats,
    pub is_swung: bool,
}

/// The deviation of the player's beat from a constant tempo, at one position. Both are in quarter
/// notes.
#[derive(Clone, Copy)]
struct BeatOffset {
    position: f64,
    offset: f64,
}

impl TempoCandidate<'_> {
    /// Returns the negative log-likelihood of the best quantisation, in nats.
    pub fn compute_cost(&self) -> f64 {
        self.fit_onsets(BEAM_WIDTH).0
    }

    /// Returns the tempo map of the best of several searches at tempos near this one.
    ///
    /// A single search with an uncertain tempo commits early, possibly to a wrong value. Searches
    /// that each start certain of a different tempo can be compared on the whole line.
    pub fn refine_tempo_map(&self) -> TempoMap {
        let fit_with_offset = |offset: f64| {
            let tempo = self.tempo * (1.0 + offset);
            let candidate = Self { tempo, tempo_deviation: REFINEMENT_DEVIATION, ..*self };
            let (cost, tempo_map) = candidate.fit_onsets(2 * BEAM_WIDTH);
            (cost + 0.5 * (offset / self.tempo_deviation).powi(2), tempo_map)
        };
        let fits = REFINEMENT_OFFSETS.into_par_iter().map(fit_with_offset);
        fits.min_by(|a, b| a.0.total_cmp(&b.0)).expect("REFINEMENT_OFFSETS is not empty").1
    }

    /// Returns the cost in nats and the tempo map of the best quantisation.
    fn fit_onsets(&self, beam_width: usize) -> (f64, TempoMap) {
        let beats_per_second = self.tempo / 60.0;
        let first_seconds = self.onset_seconds.first().copied().unwrap_or(Seconds::ZERO);
        let origin_seconds = self.start_seconds.unwrap_or(first_seconds);
        let to_beats = |&seconds: &Seconds| {
            PlayedBeats((seconds - origin_seconds).to_f64() * beats_per_second)
        };
        let onsets: Vec<_> = self.onset_seconds.iter().map(to_beats).collect();
        // Start at the beat of the first note, which includes a pickup and skips initial silence.
        let first_beat_index = to_beats(&first_seconds).to_written().count_steps(self.beat_length);
        let search = self.run_search(&onsets, first_beat_index, beam_width);
        let (best_index, cost) = search.find_best_hypothesis();
        // Convert the density from quarter notes to seconds, so that tempos are comparable.
        let cost = cost - onsets.len() as f64 * beats_per_second.ln();

        let mut offsets = Vec::new();
        if self.start_seconds.is_some() {
            // The count-in is four points that lie exactly on the beat.
            offsets.extend((-4..0).map(|beat| BeatOffset { position: beat.into(), offset: 0.0 }));
        }
        let swing_delay = search.hypotheses[best_index].timing.swing_delay();
        let typical_lag = estimate_typical_lag(beats_per_second);
        offsets.extend(search.collect_placements().iter().map(|placement| {
            let position = placement.notated_onset().to_f64();
            let delay = onsets[placement.note_index].to_f64() - position;
            BeatOffset {
                position,
                offset: delay - placement.swing_weight * swing_delay - typical_lag,
            }
        }));
        offsets.sort_by(|a, b| a.position.total_cmp(&b.position));
        (cost, self.build_tempo_map(&offsets, origin_seconds))
    }

    /// Runs the beam search over `onsets`, in quarter notes, from the beat at `first_beat_index`.
    fn run_search<'a>(
        &self,
        onsets: &'a [PlayedBeats],
        first_beat_index: i64,
        beam_width: usize,
    ) -> BeamSearch<'a> {
        let Self { tempo, tempo_deviation, beat_length, is_swung, .. } = *self;
        let boundaries = vec![beat_length * first_beat_index.min(0)];
        let timing = TimingModel::with_click(&BeatGrid { boundaries, tempo, is_swung });
        let mut search = BeamSearch::new(RhythmPrior::built_in(), onsets, timing.into());
        search.beam_width = beam_width;
        search.hypotheses = if self.has_click {
            vec![timing.without_anchor_penalty().into()]
        } else if self.start_seconds.is_some() {
            vec![timing.with_free_tempo(0.0, tempo_deviation).into()]
        } else {
            let create_hypothesis = |phase_index: i32| {
                let phase = -f64::from(phase_index) / f64::from(INITIAL_PHASE_COUNT);
                timing.with_free_tempo(phase * beat_length.to_f64(), tempo_deviation).into()
            };
            (0..INITIAL_PHASE_COUNT).map(create_hypothesis).collect()
        };
        // Without a limit, a hypothesis whose beat shrinks to zero would never reach the last note.
        let beat_limit = onsets
            .last()
            .map_or(PlayedBeats::ZERO, |&last_onset| 2.0 * last_onset + PlayedBeats(8.0));
        let mut beat_index = first_beat_index;
        while !search.is_complete() && (beat_length * beat_index).to_played() < beat_limit {
            let start = beat_length * beat_index;
            search.advance_beat(&GridBeat { start, length: beat_length, tempo, is_swung });
            beat_index += 1;
        }
        search
    }

    /// Builds a map with one tempo for each beat, which follows the smoothed `offsets`.
    fn build_tempo_map(&self, offsets: &[BeatOffset], origin_seconds: Seconds) -> TempoMap {
        let beats_per_second = self.tempo / 60.0;
        let to_seconds = |position: f64| {
            origin_seconds
                + Seconds((position + smooth_offsets(offsets, position)) / beats_per_second)
        };
        let beat_length = self.beat_length.to_f64();
        let last_position = offsets.last().map_or(0.0, |last| last.position / beat_length);
        let beat_count = last_position.max(0.0) as i32 + 1;
        let tempo_changes = (0..beat_count).map(|beat_index| {
            let start = f64::from(beat_index) * beat_length;
            let duration = to_seconds(start + beat_length) - to_seconds(start);
            let tempo = 60.0 * beat_length / duration.to_f64();
            (PlayedBeats(start), tempo.clamp(self.tempo / 2.0, 2.0 * self.tempo))
        });
        TempoMap::new(tempo_changes.collect()).with_start_seconds(to_seconds(0.0))
    }
}

/// Returns the mean lag of soloists behind the band at this tempo, in quarter notes.
fn estimate_typical_lag(beats_per_second: f64) -> f64 {
    (0.07 - 0.0125 * beats_per_second).max(0.01) * beats_per_second
}

/// Returns the offset at `position` by local linear regression. `offsets` is sorted by position.
fn smooth_offsets(offsets: &[BeatOffset], position: f64) -> f64 {
    let centre = offsets.partition_point(|point| point.position < position);
    let start = centre.saturating_sub(MAX_SMOOTHING_POINT_COUNT);
    let end = (centre + MAX_SMOOTHING_POINT_COUNT).min(offsets.len());
    // The weighted sums of 1, x, x², y and xy. The first starts above zero in case there are no
    // points.
    let mut sums = [1e-12, 0.0, 0.0, 0.0, 0.0];
    for point in &offsets[start..end] {
        let x = point.position - position;
        let y = point.offset;
        let weight = (1.0 + (x / SMOOTHING_BANDWIDTH_BEATS).powi(2)).sqrt().recip().powi(3);
        for (sum, term) in sums.iter_mut().zip([1.0, x, x * x, y, x * y]) {
            *sum += weight * term;
        }
    }
    let [_, mean_x, mean_xx, mean_y, mean_xy] = sums.map(|sum| sum / sums[0]);
    // The constant regularises the slope, which a few close points determine poorly.
    mean_y - mean_x * (mean_xy - mean_x * mean_y) / (mean_xx - mean_x * mean_x + 2.0)
}
