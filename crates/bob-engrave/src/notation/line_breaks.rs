//! Optimal breaking of a score into rows, by dynamic programming.

use std::ops::Range;

use super::passage::Passage;

const MAX_MEASURES_PER_ROW: usize = 17;
/// The ratio of natural width to available width at which a row has no spacing cost.
const IDEAL_FILL_RATIO: f64 = 0.9;
/// A last row with a smaller fill ratio than this is not justified to the full width.
const MIN_LAST_ROW_FILL_RATIO: f64 = 0.6;
/// The fill ratio to which such a last row is stretched.
const SHORT_ROW_FILL_RATIO: f64 = 0.75;

/// The measures of one row, and the width to which they are justified.
pub(super) struct RowSpan {
    pub measure_indices: Range<usize>,
    pub width: f64,
}

/// The lowest-cost layout of the measures before some break.
#[derive(Clone, Copy)]
struct PartialLayout {
    cost: f64,
    last_row_start: usize,
    last_row_width: f64,
}

/// Breaks `passage` into rows of `width`. The cost penalises stretching and compression, and favours
/// breaks at four-bar phrases, at sections and at changes of soloist.
pub(super) fn break_into_rows(passage: &Passage, width: f64) -> Vec<RowSpan> {
    let measure_count = passage.measures.len();
    let mut min_widths = Vec::with_capacity(measure_count);
    let mut natural_widths = Vec::with_capacity(measure_count);
    for (index, measure) in passage.measures.iter().enumerate() {
        let prefix_width = passage.compute_prefix_width(index, false);
        min_widths.push(prefix_width + measure.compute_min_width());
        natural_widths.push(prefix_width + measure.compute_natural_width());
    }

    // Element `n` is the best layout of the first `n` measures.
    let unreached = PartialLayout { cost: f64::INFINITY, last_row_start: 0, last_row_width: width };
    let mut best_layouts = vec![unreached; measure_count + 1];
    best_layouts[0].cost = 0.0;
    for start in 0..measure_count {
        let extra_prefix_width =
            passage.compute_prefix_width(start, true) - passage.compute_prefix_width(start, false);
        let mut min_width = extra_prefix_width;
        let mut natural_width = extra_prefix_width;
        let base_cost = best_layouts[start].cost + compute_break_cost(passage, start);
        for end in start + 1..=measure_count.min(start + MAX_MEASURES_PER_ROW) {
            min_width += min_widths[end - 1];
            natural_width += natural_widths[end - 1];
            // A single measure is always allowed, even if it is wider than the row.
            if min_width > width && end > start + 1 {
                break;
            }
            let mut fill_ratio = natural_width / width;
            let mut row_width = width;
            if end == measure_count && fill_ratio < MIN_LAST_ROW_FILL_RATIO {
                fill_ratio = MIN_LAST_ROW_FILL_RATIO;
                row_width = natural_width / SHORT_ROW_FILL_RATIO;
            }
            let cost = base_cost + compute_spacing_cost(fill_ratio);
            if cost < best_layouts[end].cost {
                best_layouts[end] =
                    PartialLayout { cost, last_row_start: start, last_row_width: row_width };
            }
        }
    }

    let mut rows = Vec::new();
    let mut end = measure_count;
    while end > 0 {
        let PartialLayout { last_row_start, last_row_width, .. } = best_layouts[end];
        rows.push(RowSpan { measure_indices: last_row_start..end, width: last_row_width });
        end = last_row_start;
    }
    rows.reverse();
    rows
}

/// Returns the cost of a row with `fill_ratio`. An overfull row costs three times as much as an
/// equally underfull one.
fn compute_spacing_cost(fill_ratio: f64) -> f64 {
    let weight = if fill_ratio > IDEAL_FILL_RATIO { 3.0 } else { 1.0 };
    (fill_ratio / IDEAL_FILL_RATIO).ln().powi(2) * weight
}

/// Returns the cost of starting a row at `measure_index`.
fn compute_break_cost(passage: &Passage, measure_index: usize) -> f64 {
    let bar = passage.get_bar(measure_index);
    let soloist_entries = &passage.staves[0].soloist_entries;
    let changes_soloist =
        soloist_entries.binary_search_by_key(&bar.start, |entry| entry.time).is_ok();
    let follows_repeat = passage
        .get_previous_bar(measure_index)
        .is_some_and(|previous| previous.signs.repeat_end.is_some());
    let starts_section = bar.signs.repeat_start || (follows_repeat && bar.signs.ending.is_empty());
    if changes_soloist || starts_section {
        return 0.0;
    }
    let index_in_phrase = measure_index.saturating_sub(passage.chart.has_pickup().into()) % 4;
    match index_in_phrase {
        0 => 0.02,
        2 => 0.15,
        _ => 0.3,
    }
}
