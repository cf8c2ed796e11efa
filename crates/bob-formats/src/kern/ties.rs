//! Resolution of the `**kern` ties whose end does not follow their start in written order.

use bob_music::{Beats, Note, Pitch, Score, TieContinuation, merge_ties};

use crate::error::Result;
use crate::remark::LineRemarks;

/// The maximum number of ties that are open at once, and of unmatched tie ends that are resolved.
const MAX_TIE_COUNT: usize = 128;

/// The start or the end of a tie.
#[derive(Clone, Copy, PartialEq)]
struct TieEndpoint {
    part_index: usize,
    pitch: Pitch,
    /// The time at which the two tied notes meet.
    time: Beats,
}

/// Matches the ends of ties to their starts while a segment is parsed.
#[derive(Default)]
pub(super) struct TieTracker {
    open_ties: Vec<TieEndpoint>,
    /// Each end that has no start, with its line number.
    unmatched_ends: Vec<(TieEndpoint, usize)>,
}

impl TieTracker {
    /// Records the tie that `note` starts and, if `ends_tie`, the one that it ends.
    pub(super) fn add_note(
        &mut self,
        part_index: usize,
        note: &Note,
        ends_tie: bool,
        line_number: usize,
    ) {
        let create_endpoint = |time: Beats| TieEndpoint {
            part_index,
            pitch: note.pitch,
            time: time.remove_rounding_error(),
        };
        if ends_tie {
            let end = create_endpoint(note.onset);
            if !self.open_ties.contains(&end) && self.unmatched_ends.len() < MAX_TIE_COUNT {
                self.unmatched_ends.push((end, line_number));
            }
        }
        if note.open_tie {
            self.open_ties.retain(|start| start.time >= note.onset);
            self.open_ties.truncate(MAX_TIE_COUNT);
            self.open_ties.push(create_endpoint(note.end()));
        }
    }

    /// Replaces each note of `score` that ends a tie from before a jump with a [`TieContinuation`].
    /// Any other unmatched end remains a note, and gets a remark.
    pub(super) fn resolve_unmatched_ends(
        self,
        score: &mut Score,
        remarks: &mut LineRemarks,
    ) -> Result<()> {
        if self.unmatched_ends.is_empty() {
            return Ok(());
        }
        for part in &mut score.parts {
            merge_ties(&mut part.notes);
        }
        let bars = &score.chart.bars;
        let runs: Vec<_> = score
            .chart
            .compute_bar_runs()?
            .iter()
            .map(|run| bars[run.start].start..bars[run.end - 1].end())
            .collect();
        for (TieEndpoint { part_index, pitch, time }, line_number) in self.unmatched_ends {
            let notes = &mut score.parts[part_index].notes;
            let is_tied_at = |jump_time: Beats| {
                let started = &notes[..notes.partition_point(|note| note.onset < jump_time)];
                started.iter().rev().take(MAX_TIE_COUNT).any(|note| {
                    note.pitch == pitch
                        && (note.end() > jump_time || (note.open_tie && note.end() == jump_time))
                })
            };
            let mut run_indices =
                (0..runs.len()).filter(|&index| runs[index].contains(&time)).peekable();
            let is_always_tied = run_indices.peek().is_some()
                && run_indices.all(|index| {
                    index > 0 && runs[index].start == time && is_tied_at(runs[index - 1].end)
                });
            if !is_always_tied {
                remarks
                    .add_at(line_number, "read the end of a tie that has no start as a new note");
            } else if let Some(index) =
                notes.iter().position(|note| note.onset == time && note.pitch == pitch)
            {
                let duration = notes.remove(index).duration;
                score.chart.tie_continuations.push(TieContinuation {
                    onset: time,
                    duration,
                    pitch,
                });
            }
        }
        Ok(())
    }
}
