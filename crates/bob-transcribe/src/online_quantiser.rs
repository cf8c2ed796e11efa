//! Incremental quantisation of a line while it is being played.

use bob_music::{Beats, Note, PlayedBeats, PlayedNote};

use crate::beam_search::BeamSearch;
use crate::beat_grid::{BeatGrid, GridBeat};
use crate::hypothesis::Hypothesis;
use crate::quantise::build_notated_line;
use crate::rhythm_prior::RhythmPrior;
use crate::timing_model::TimingModel;

/// A quantiser that adapts to the player's lag, swing and recent rhythms. The quantisation of a
/// beat is final one beat after that beat ends.
///
/// Each method takes the current line and grid. Both may omit beats that are long since final.
#[derive(Debug, Clone)]
pub struct OnlineQuantiser {
    /// The best hypothesis for the beats before `final_until`.
    hypothesis: Hypothesis,
    final_until: Beats,
    /// The played onset of the last note that `hypothesis` has consumed.
    last_consumed_onset: PlayedBeats,
    /// The played and notated onset of each consumed note, except those that were omitted.
    final_onsets: Vec<(PlayedBeats, Beats)>,
}

impl OnlineQuantiser {
    /// Creates a quantiser that starts at the first beat of `grid`.
    pub fn new(grid: &BeatGrid) -> Self {
        Self {
            hypothesis: TimingModel::with_click(grid).into(),
            final_until: grid.boundaries[0],
            last_consumed_onset: PlayedBeats::NEG_INFINITY,
            final_onsets: Vec::new(),
        }
    }

    /// Finalises each beat that ended at least one beat before `now`, in quarter notes.
    ///
    /// A beat is decided from the notes that started before the end of the following beat, so the
    /// result does not depend on how often this is called.
    pub fn finalise_beats(&mut self, line: &[PlayedNote], grid: &BeatGrid, now: PlayedBeats) {
        let beats: Vec<_> = self.iter_pending_beats(grid).collect();
        let elapsed_pairs =
            beats.array_windows().take_while(|[_, next]| next.end().to_played() <= now);
        for (index, [beat, next_beat]) in elapsed_pairs.enumerate() {
            let horizon = next_beat.end().to_played();
            let onsets = self.collect_pending_onsets(line, horizon);
            let mut search = self.create_search(&onsets);
            search.horizon = horizon;
            search.advance_beat(beat);
            let first_beat_hypotheses = search.hypotheses.clone();
            // A note just before the horizon may anticipate a third beat.
            for lookahead_beat in beats[index + 1..].iter().take(2) {
                search.advance_beat(lookahead_beat);
            }
            self.hypothesis = first_beat_hypotheses[search.find_best_first_hypothesis()];
            let placements = search.collect_placements();
            self.final_onsets.extend(
                placements
                    .iter()
                    .take_while(|placement| placement.beat.start < next_beat.start)
                    .map(|placement| (onsets[placement.note_index], placement.notated_onset())),
            );
            if let Some(&onset) = onsets[..self.hypothesis.consumed_count].last() {
                self.last_consumed_onset = onset;
            }
            self.final_until = next_beat.start;
        }
    }

    /// Returns each played note with its notated form. Notes in beats that are not yet final are
    /// quantised as if `line` were complete.
    pub fn quantise_line(&self, line: &[PlayedNote], grid: &BeatGrid) -> Vec<(PlayedNote, Note)> {
        let onsets = self.collect_pending_onsets(line, PlayedBeats::INFINITY);
        let mut search = self.create_search(&onsets);
        for beat in self.iter_pending_beats(grid) {
            if search.is_complete() {
                break;
            }
            search.advance_beat(&beat);
        }
        let provisional_onsets: Vec<_> = search
            .collect_placements()
            .iter()
            .map(|placement| (onsets[placement.note_index], placement.notated_onset()))
            .collect();
        let find_notated_onset = |note: &PlayedNote| {
            let is_final = note.onset <= self.last_consumed_onset;
            let pairs = if is_final { &self.final_onsets } else { &provisional_onsets };
            let index = pairs.binary_search_by(|(played, _)| played.total_cmp(&note.onset)).ok()?;
            Some(pairs[index].1)
        };
        build_notated_line(line, line.iter().map(find_notated_onset).collect())
    }

    fn iter_pending_beats<'a>(
        &self,
        grid: &'a BeatGrid,
    ) -> impl Iterator<Item = GridBeat> + use<'a> {
        let final_until = self.final_until;
        grid.iter_beats().skip_while(move |beat| beat.start < final_until)
    }

    /// Returns the onsets of `line` that have not been consumed and precede `horizon`.
    fn collect_pending_onsets(
        &self,
        line: &[PlayedNote],
        horizon: PlayedBeats,
    ) -> Vec<PlayedBeats> {
        let first_index = line.partition_point(|note| note.onset <= self.last_consumed_onset);
        let onsets = line[first_index..].iter().map(|note| note.onset);
        onsets.take_while(|&onset| onset < horizon).collect()
    }

    /// Creates a search over `onsets` that continues from the final beats.
    fn create_search<'a>(&self, onsets: &'a [PlayedBeats]) -> BeamSearch<'a> {
        let mut hypothesis = self.hypothesis;
        hypothesis.cost = 0.0;
        hypothesis.consumed_count = 0;
        BeamSearch::new(RhythmPrior::built_in(), onsets, hypothesis)
    }
}
