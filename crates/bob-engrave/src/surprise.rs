//! A piano roll with a chart of each note's information content below it.

use bob_music::{Chart, Note};

use crate::figure::{Figure, PLOT_LEFT, PLOT_RIGHT, TITLE_BASELINE};
use crate::piano_roll::{NoteStyle, PianoRoll};

const PANEL_HEIGHT: f64 = 56.0;
/// The vertical gap between a row of the piano roll and its panel.
const PANEL_GAP: f64 = 8.0;
const MAX_COLUMN_WIDTH: f64 = 9.0;
/// The vertical axis extends at least to this value.
const MIN_AXIS_LIMIT_BITS: f64 = 8.0;
/// The surprise at which the colour scale saturates.
const MAX_COLOUR_BITS: f64 = 6.0;

/// A plot of a melody with each note's surprise as a column, and the entropy as a line. The values
/// of notes with the same onset are stacked.
pub struct SurprisePlot<'a> {
    /// The text above the plot.
    pub title: &'a str,
    /// The chart that provides the bars and keys.
    pub chart: &'a Chart,
    /// The notes in order of onset. There must be at least one.
    pub notes: &'a [Note],
    /// The information content of each of `notes`.
    pub surprise_bits: &'a [f64],
    /// The entropy of the prediction for each of `notes`.
    pub entropy_bits: &'a [f64],
}

impl SurprisePlot<'_> {
    /// Draws the plot.
    ///
    /// # Panics
    ///
    /// Panics if `notes` is empty, or is longer than `surprise_bits` or `entropy_bits`.
    pub fn draw_figure(&self) -> Figure {
        let mut figure = Figure::with_title(self.title);
        let mean_bits = self.surprise_bits.iter().sum::<f64>() / self.surprise_bits.len() as f64;
        let caption = format!("Columns: surprise, {mean_bits:.2} bits a note. Line: entropy.");
        figure.draw_text("right", (PLOT_RIGHT, TITLE_BASELINE), &caption);

        let stacked_surprise = self.accumulate_by_onset(self.surprise_bits);
        let stacked_entropy = self.accumulate_by_onset(self.entropy_bits);
        let stacked_values = stacked_surprise.iter().chain(&stacked_entropy).copied();
        let limit_bits = (stacked_values.fold(MIN_AXIS_LIMIT_BITS, f64::max) / 4.0).ceil() * 4.0;
        let style_note = |index: usize| NoteStyle {
            colour: interpolate_colour(self.surprise_bits[index]),
            tooltip_suffix: format!(": {}", self.format_tooltip(index)),
        };
        let piano_roll = PianoRoll::new(self.chart, self.notes);
        for row in piano_roll.build_rows() {
            piano_roll.draw_row(&row, &mut figure, PANEL_HEIGHT + PANEL_GAP, style_note);
            let bottom = figure.height + PANEL_HEIGHT + PANEL_GAP;
            let compute_y = |bits: f64| bottom - PANEL_HEIGHT * bits / limit_bits;
            for (bits, unit) in [(0.0, ""), (limit_bits / 2.0, ""), (limit_bits, " bits")] {
                let label = format!("{bits}{unit}");
                figure.draw_grid_line(PLOT_LEFT, row.right_x(), compute_y(bits), &label);
            }
            let mut entropy_points = String::new();
            for index in row.note_indices.clone() {
                let bits = self.surprise_bits[index];
                let (x, note_width) = row.compute_note_extent(&self.notes[index]);
                let width = note_width.min(MAX_COLUMN_WIDTH);
                figure.draw_rectangle(
                    [x, compute_y(stacked_surprise[index]), width, bottom - compute_y(bits)],
                    &interpolate_colour(bits),
                    &self.format_tooltip(index),
                );
                if !self.is_simultaneous_with_previous(index + 1) {
                    let y = compute_y(stacked_entropy[index]);
                    entropy_points += &format!("{:.1},{y:.1} ", x + width / 2.0);
                }
            }
            figure.push_element(format_args!(
                r##"<polyline points="{entropy_points}" fill="none" stroke="#22201d" stroke-opacity=".6"/>"##
            ));
            figure.height = bottom + 14.0;
        }
        figure
    }

    fn format_tooltip(&self, index: usize) -> String {
        format!("{:.2} bits, entropy {:.2}", self.surprise_bits[index], self.entropy_bits[index])
    }

    /// Returns whether a note exists at `index` and has the same onset as the previous note.
    fn is_simultaneous_with_previous(&self, index: usize) -> bool {
        index > 0
            && self.notes.get(index).is_some_and(|note| note.onset == self.notes[index - 1].onset)
    }

    /// Returns the cumulative sums of `values` within each group of notes with the same onset.
    fn accumulate_by_onset(&self, values: &[f64]) -> Vec<f64> {
        let mut sums = values.to_vec();
        for index in 1..sums.len() {
            if self.is_simultaneous_with_previous(index) {
                sums[index] += sums[index - 1];
            }
        }
        sums
    }
}

/// Returns a CSS colour from grey-blue at 0 bits to red at [`MAX_COLOUR_BITS`].
fn interpolate_colour(surprise_bits: f64) -> String {
    let fraction = (surprise_bits / MAX_COLOUR_BITS).min(1.0);
    let [red, green, blue] = [(110.0, 205.0), (145.0, 55.0), (170.0, 20.0)]
        .map(|(start, end)| (start + fraction * (end - start)) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
