//! Quantises a line to the nearest rhythm that a rhythm tree can encode.
//!
//! A rhythm is encodable exactly when each eighth note of the bar is divided either into 32nd notes
//! or into sextuplet 16th notes. Positions are in ticks of 1/24 quarter note, so a 32nd note is 3
//! ticks and a sextuplet 16th note is 4.

use crate::{Beats, Note};

/// The coarsest resolution that contains both divisions of the eighth note.
pub(crate) const TICKS_PER_QUARTER: i64 = 24;
const TICKS_PER_EIGHTH: i64 = TICKS_PER_QUARTER / 2;

/// The largest distance by which a boundary may be moved.
const MAX_SHIFT_TICKS: i64 = 8;
/// The cost of moving both ends of a note to the same tick, which drops the note.
const DROPPED_NOTE_COST: f64 = 1000.0;
/// The cost of moving both ends of a rest to the same tick, which drops the rest.
const DROPPED_REST_COST: f64 = 4.0;
/// The cost of moving the start of a rest, relative to that of moving the start of a note.
const REST_SHIFT_WEIGHT: f64 = 0.2;

/// The start of a note or a rest.
struct Boundary {
    unquantised_tick: f64,
    /// The index of the note that starts here, or `None` for a rest.
    note_index: Option<usize>,
}

/// A candidate tick for one boundary in the Viterbi trellis.
#[derive(Clone, Copy)]
struct TrellisNode {
    tick: i64,
    /// The cost of the best path that ends at this node.
    cost: f64,
    /// The index of that path's node in the previous column.
    predecessor: usize,
}

/// Converts grid `ticks` to beats.
pub(crate) fn ticks_to_beats(ticks: i64) -> Beats {
    Beats::new(ticks, TICKS_PER_QUARTER)
}

/// Moves the notes of the monophonic `line` as little as possible so that a tree that spans
/// `length` from `start` encodes them, and clips them to that span. Notes too dense for any tree
/// are dropped.
pub(crate) fn quantise_to_grid(line: &[Note], start: Beats, length: Beats) -> Vec<Note> {
    let span_ticks = length.count_steps(ticks_to_beats(1));
    let to_tick = |time: Beats| {
        ((time - start).to_f64() * TICKS_PER_QUARTER as f64).clamp(0.0, span_ticks as f64)
    };
    let mut boundaries = Vec::with_capacity(2 * line.len());
    for (index, note) in line.iter().enumerate() {
        boundaries
            .push(Boundary { unquantised_tick: to_tick(note.onset), note_index: Some(index) });
        if line.get(index + 1).is_none_or(|next| next.onset > note.end()) {
            boundaries.push(Boundary { unquantised_tick: to_tick(note.end()), note_index: None });
        }
    }
    let ticks = quantise_boundaries(&boundaries, span_ticks);
    boundaries
        .iter()
        .zip(ticks.array_windows())
        .filter(|(_, [start_tick, end_tick])| start_tick < end_tick)
        .filter_map(|(boundary, &[start_tick, end_tick])| {
            Some(Note {
                onset: start + ticks_to_beats(start_tick),
                duration: ticks_to_beats(end_tick - start_tick),
                ..line[boundary.note_index?]
            })
        })
        .collect()
}

/// Returns whether `tick` is on a 32nd note or a sextuplet 16th note. The latter requires that
/// `span_ticks` is a whole number of eighth notes.
fn is_on_grid(tick: i64, span_ticks: i64) -> bool {
    tick % 3 == 0 || (tick % 4 == 0 && span_ticks % TICKS_PER_EIGHTH == 0)
}

/// Returns whether boundaries at `tick` and `next_tick` avoid mixing both divisions in one eighth.
fn is_division_consistent(tick: i64, next_tick: i64) -> bool {
    tick / TICKS_PER_EIGHTH != next_tick / TICKS_PER_EIGHTH
        || tick % TICKS_PER_EIGHTH == 0
        || (tick % 3 == 0) == (next_tick % 3 == 0)
}

/// Chooses a tick from 0 to `span_ticks` for each of `boundaries` with the Viterbi algorithm.
fn quantise_boundaries(boundaries: &[Boundary], span_ticks: i64) -> Vec<i64> {
    let mut ticks: Vec<i64> =
        boundaries.iter().map(|boundary| boundary.unquantised_tick.round() as i64).collect();
    let is_already_on_grid = boundaries.iter().zip(&ticks).all(|(boundary, &tick)| {
        (boundary.unquantised_tick - tick as f64).abs() < 1e-6 && is_on_grid(tick, span_ticks)
    });
    if is_already_on_grid
        && ticks.array_windows().all(|&[tick, next]| is_division_consistent(tick, next))
    {
        return ticks;
    }

    let mut trellis: Vec<Vec<TrellisNode>> = Vec::with_capacity(boundaries.len());
    for (index, boundary) in boundaries.iter().enumerate() {
        let find_best_path = |tick: i64| {
            let shift_weight = if boundary.note_index.is_some() { 1.0 } else { REST_SHIFT_WEIGHT };
            let shift_cost = (tick as f64 - boundary.unquantised_tick).powi(2) * shift_weight;
            let Some(previous_column) = trellis.last() else {
                return Some(TrellisNode { tick, cost: shift_cost, predecessor: 0 });
            };
            let drop_cost = if boundaries[index - 1].note_index.is_some() {
                DROPPED_NOTE_COST
            } else {
                DROPPED_REST_COST
            };
            previous_column
                .iter()
                .enumerate()
                .filter(|(_, node)| node.tick <= tick && is_division_consistent(node.tick, tick))
                .map(|(predecessor, node)| {
                    let cost =
                        node.cost + shift_cost + if node.tick == tick { drop_cost } else { 0.0 };
                    TrellisNode { tick, cost, predecessor }
                })
                .min_by(|a, b| a.cost.total_cmp(&b.cost))
        };
        let candidates = (ticks[index] - MAX_SHIFT_TICKS).max(0)
            ..=(ticks[index] + MAX_SHIFT_TICKS).min(span_ticks);
        let column = candidates
            .filter(|&tick| is_on_grid(tick, span_ticks))
            .filter_map(find_best_path)
            .collect();
        trellis.push(column);
    }

    let last_column = &trellis[boundaries.len() - 1];
    let mut node_index = (0..last_column.len())
        .min_by(|&a, &b| last_column[a].cost.total_cmp(&last_column[b].cost))
        .unwrap_or(0);
    for (tick, column) in ticks.iter_mut().zip(&trellis).rev() {
        *tick = column[node_index].tick;
        node_index = column[node_index].predecessor;
    }
    ticks
}
