//! Horizontal layout of consecutive measures in one row.

use std::ops::Range;

use bob_music::{Bar, Beats};

use super::measure::LayoutMode;
use super::passage::Passage;
use super::spring::{Spring, solve_spring_lengths};

/// Measures of a passage with their x coordinates, which start at 0 and apply to every staff.
pub(super) struct Row<'a> {
    pub passage: &'a Passage<'a>,
    pub measures: Vec<PositionedMeasure<'a>>,
}

/// The x coordinates of one measure in a [`Row`].
pub(super) struct PositionedMeasure<'a> {
    /// The index of the measure in its passage.
    pub index: usize,
    pub bar: &'a Bar,
    pub left: f64,
    /// The right edge of the clef, signatures and repeat sign. It equals `left` if there are none.
    pub content_left: f64,
    /// The x coordinate of each of the measure's columns.
    pub column_xs: Vec<f64>,
    pub right: f64,
}

impl PositionedMeasure<'_> {
    pub fn is_first_in_row(&self) -> bool {
        self.left == 0.0
    }
}

impl<'a> Row<'a> {
    /// Justifies the measures at `measure_indices` to `width`, or to their minimum width if that is
    /// greater.
    pub fn new(passage: &'a Passage<'a>, measure_indices: Range<usize>, width: f64) -> Self {
        let prefix_widths: Vec<f64> = measure_indices
            .clone()
            .map(|index| passage.compute_prefix_width(index, index == measure_indices.start))
            .collect();
        let available_width = width - prefix_widths.iter().sum::<f64>();
        let content_widths = distribute_width(passage, measure_indices.clone(), available_width);

        let mut measures = Vec::with_capacity(measure_indices.len());
        let mut x = 0.0;
        for (position, index) in measure_indices.enumerate() {
            let left = x;
            x += prefix_widths[position];
            let content_left = x;
            let springs = &passage.measures[index].springs;
            let mut column_xs = Vec::with_capacity(springs.len());
            for length in solve_spring_lengths(springs, content_widths[position]) {
                x += length;
                column_xs.push(x);
            }
            let bar = passage.get_bar(index);
            measures.push(PositionedMeasure {
                index,
                bar,
                left,
                content_left,
                column_xs,
                right: x,
            });
        }
        Self { passage, measures }
    }

    /// Returns the right edge of the last measure, or 0 if the row is empty.
    pub fn right_x(&self) -> f64 {
        self.measures.last().map_or(0.0, |measure| measure.right)
    }

    /// Returns the time from the start of the first bar to the end of the last.
    pub fn time_range(&self) -> Range<Beats> {
        let start = self.measures.first().map_or_default(|measure| measure.bar.start);
        let end = self.measures.last().map_or_default(|measure| measure.bar.end());
        start..end
    }

    /// Returns the measure that contains `time`, or the nearest one. The row must not be empty.
    pub fn find_measure_at(&self, time: Beats) -> &PositionedMeasure<'a> {
        let started_count = self.measures.partition_point(|measure| measure.bar.start <= time);
        &self.measures[started_count.saturating_sub(1)]
    }

    /// Returns the x coordinate of the first column at or after `time`, which must be in the row.
    pub fn find_x_at(&self, time: Beats) -> f64 {
        self.find_column_x(self.find_measure_at(time), time)
    }

    /// Returns the x coordinate of the first column of `measure` at or after `time`.
    pub fn find_column_x(&self, measure: &PositionedMeasure, time: Beats) -> f64 {
        measure.column_xs[self.passage.measures[measure.index].find_column_index(time)]
    }
}

/// Divides `available_width` among measures: in proportion to their durations in a live layout, and
/// according to their springs in a score.
fn distribute_width(
    passage: &Passage,
    measure_indices: Range<usize>,
    available_width: f64,
) -> Vec<f64> {
    match passage.layout_mode {
        LayoutMode::Live => {
            let build_spring = |index: usize| Spring {
                min_length: passage.measures[index].compute_min_width(),
                natural_length: passage.get_bar(index).length.to_f64(),
            };
            let springs: Vec<Spring> = measure_indices.map(build_spring).collect();
            solve_spring_lengths(&springs, available_width)
        }
        LayoutMode::Score => {
            let measures = &passage.measures[measure_indices];
            let springs: Vec<Spring> =
                measures.iter().flat_map(|measure| &measure.springs).copied().collect();
            let mut lengths = solve_spring_lengths(&springs, available_width).into_iter();
            measures
                .iter()
                .map(|measure| lengths.by_ref().take(measure.springs.len()).sum())
                .collect()
        }
    }
}
