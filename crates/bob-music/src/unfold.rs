//! Unfolds repeats, endings and jumps, so that bars are stored in playing order.

use std::ops::Range;

use crate::playing_order::compute_playing_order;
use crate::{Bar, Beats, Chart, Note, RepeatSigns, Score, TempoMap, merge_ties};

/// The maximum number of bars in one piece, as written or unfolded.
pub const MAX_BAR_COUNT: usize = 200_000;
/// The maximum number of notes in one piece, as written or unfolded.
pub const MAX_NOTE_COUNT: usize = 5_000_000;

/// A piece has more than [`MAX_BAR_COUNT`] bars or [`MAX_NOTE_COUNT`] notes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error(
    "the piece exceeds the length limit: expected at most {MAX_BAR_COUNT} bars and \
     {MAX_NOTE_COUNT} notes, with repeats unfolded"
)]
pub struct LengthLimitError;

impl Score {
    /// Returns the score with its repeats, endings and jumps written out.
    ///
    /// # Errors
    ///
    /// Returns [`LengthLimitError`] if the result would have too many bars or notes.
    pub fn unfold_repeats(&self) -> Result<Self, LengthLimitError> {
        let runs = self.chart.compute_bar_runs()?;
        let mut note_count = 0;
        let mut parts = Vec::new();
        for part in &self.parts {
            let max_duration =
                part.notes.iter().map(|note| note.duration).max().unwrap_or_default();
            let mut unfolded_notes = Vec::new();
            // The index in `unfolded_notes` of the first note of the previous run.
            let mut previous_run_index = 0;
            let mut output_time = Beats::ZERO;
            for run in &runs {
                let start = self.chart.bars[run.start].start;
                let end = self.chart.bars[run.end - 1].end();
                // Notes may overlap, so only `max_duration` bounds which earlier ones reach the
                // run.
                let first_index =
                    part.notes.partition_point(|note| note.onset + max_duration <= start);
                let candidates =
                    part.notes[first_index..].iter().take_while(|note| note.onset < end);
                note_count += candidates.clone().count();
                if note_count > MAX_NOTE_COUNT {
                    return Err(LengthLimitError);
                }
                self.chart.continue_ties(
                    start,
                    &mut unfolded_notes[previous_run_index..],
                    output_time,
                );
                previous_run_index = unfolded_notes.len();
                unfolded_notes.extend(candidates.filter(|note| note.end() > start).map(|note| {
                    let onset = note.onset.max(start);
                    Note {
                        onset: output_time + (onset - start),
                        duration: note.end().min(end) - onset,
                        open_tie: note.open_tie || note.end() > end,
                        ..*note
                    }
                }));
                output_time += end - start;
            }
            merge_ties(&mut unfolded_notes);
            parts.push(part.with_notes(unfolded_notes));
        }
        let chart = self.chart.select_bars(runs.into_iter().flatten());
        Ok(Self { chart: Chart { key_source: self.chart.key_source, ..chart }, parts })
    }
}

impl Chart {
    /// Lengthens each of the unfolded `notes` that has an open tie at `jump_time`, if the tie
    /// continues at the written time `target_time`.
    fn continue_ties(&self, target_time: Beats, notes: &mut [Note], jump_time: Beats) {
        for tie in self.tie_continuations.iter().filter(|tie| tie.onset == target_time) {
            let is_tied = |note: &&mut Note| {
                note.open_tie && note.pitch == tie.pitch && note.end() == jump_time
            };
            if let Some(note) = notes.iter_mut().rfind(is_tied) {
                note.duration += tie.duration;
                note.open_tie = false;
            }
        }
    }

    /// Returns the bars that a band repeats for solos: the unfolded chart, without any introduction
    /// and without a coda that no jump leads to. If that leaves no bars, all bars are kept.
    ///
    /// # Errors
    ///
    /// Returns [`LengthLimitError`] if the unfolded chart would have too many bars.
    pub fn extract_chorus(&self) -> Result<Self, LengthLimitError> {
        // With no D.C. or D.S., a coda is played only after the last chorus.
        let is_coda_after_last_chorus = self.bars.iter().any(|bar| bar.signs.to_coda)
            && self.bars.iter().all(|bar| bar.signs.jump.is_none());
        let end_index = self
            .bars
            .iter()
            .position(|bar| bar.signs.coda && is_coda_after_last_chorus)
            .unwrap_or(self.bars.len());
        let playing_order = self.compute_bar_runs()?.into_iter().flatten();
        let is_in_chorus = |&index: &usize| index < end_index && !self.bars[index].signs.intro;
        let chorus = self.select_bars(playing_order.clone().filter(is_in_chorus));
        Ok(if chorus.bars.is_empty() { self.select_bars(playing_order) } else { chorus })
    }

    /// Computes the playing order as ranges of consecutive bar indices.
    ///
    /// # Errors
    ///
    /// Returns [`LengthLimitError`] if the playing order has more than [`MAX_BAR_COUNT`] bars.
    pub fn compute_bar_runs(&self) -> Result<Vec<Range<usize>>, LengthLimitError> {
        let all_bars = 0..self.bars.len();
        let sections = if self.section_order.is_empty() {
            std::slice::from_ref(&all_bars)
        } else {
            &self.section_order
        };
        let mut runs: Vec<Range<usize>> = Vec::new();
        let mut remaining_bars = MAX_BAR_COUNT;
        for section in sections {
            let order = compute_playing_order(&self.bars[section.clone()], 2 * remaining_bars)
                .ok_or(LengthLimitError)?;
            remaining_bars = remaining_bars
                .checked_sub(order.len().max(section.len()))
                .ok_or(LengthLimitError)?;
            for index in order.into_iter().map(|offset| section.start + offset) {
                match runs.last_mut() {
                    Some(run) if run.end == index => run.end += 1,
                    _ => runs.push(index..index + 1),
                }
            }
        }
        Ok(runs)
    }

    /// Builds a chart of the bars at `indices`, in that order. It keeps their chords, tempos
    /// and section names, and drops their repeat signs.
    ///
    /// # Panics
    ///
    /// Panics if an index is out of bounds.
    pub fn select_bars(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut chart = Self {
            title: self.title.clone(),
            composer: self.composer.clone(),
            feel: self.feel,
            ..Self::default()
        };
        let source_tempos: Vec<_> = self.tempo_map.iter_changes().collect();
        let mut tempo_changes = Vec::new();
        for index in indices {
            let bar = &self.bars[index];
            if let Some(name) = self.section_names.get(&index) {
                chart.section_names.insert(chart.bars.len(), name.clone());
            }
            let offset = chart.length() - bar.start;
            chart.push_bar(Bar { signs: RepeatSigns::default(), ..*bar });
            for (onset, chord) in self.iter_bar_chords(bar) {
                chart.push_chord_change(onset + offset, chord.cloned());
            }
            let start_beat = bar.start.to_played();
            let started_count = source_tempos.partition_point(|&(beat, _)| beat <= start_beat);
            let bar_tempos = source_tempos[started_count.saturating_sub(1)..]
                .iter()
                .take_while(|(beat, _)| *beat < bar.end().to_played());
            tempo_changes.extend(
                bar_tempos.map(|&(beat, tempo)| (beat.max(start_beat) + offset.to_played(), tempo)),
            );
        }
        Self { tempo_map: TempoMap::new(tempo_changes), ..chart }
    }
}
