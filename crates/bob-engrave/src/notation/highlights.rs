//! Coloured bands below a row, one for each occurrence of a pattern.

use std::ops::Range;

use bob_music::Note;

use super::canvas::Canvas;
use super::font::{Glyph, measure_text};
use super::row::Row;
use crate::markup::escape_text;

const BAND_HEIGHT: f64 = 17.0;
const LABEL_FONT_SIZE: f64 = 14.0;
/// Paul Tol's light colour scheme, which is distinguishable with colour vision deficiency.
const PATTERN_COLOURS: [&str; 8] =
    ["#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#bbcc33", "#dddddd"];

/// A pattern to highlight in a melody.
#[derive(Debug, Clone)]
pub struct PatternHighlight {
    /// The short label on each band, where it is followed by the number of the occurrence.
    pub name: String,
    /// The description in the legend and in each band's tooltip.
    pub caption: String,
    /// The indices of the melody's notes in each occurrence. Out-of-range occurrences are ignored.
    pub occurrences: Vec<Range<usize>>,
}

pub(super) fn get_pattern_colour(pattern_index: usize) -> &'static str {
    PATTERN_COLOURS[pattern_index % PATTERN_COLOURS.len()]
}

/// Draws a band for each occurrence of `patterns` in `row`. Shorter patterns are closer to the staff.
pub(super) fn draw_highlights(
    canvas: &mut Canvas,
    row: &Row,
    melody: &[Note],
    patterns: &[PatternHighlight],
) {
    let mut patterns_by_length: Vec<_> = patterns.iter().enumerate().collect();
    patterns_by_length.sort_by_key(|(_, pattern)| pattern.occurrences.first().map(Range::len));
    let min_top = canvas.find_bottom() + 5.0;
    for (pattern_index, pattern) in patterns_by_length {
        for (occurrence_number, note_indices) in (1..).zip(&pattern.occurrences) {
            let notes = melody.get(note_indices.clone()).unwrap_or_default();
            let Some((left, right)) = compute_band_extent(row, notes) else { continue };
            let top = min_top.max(canvas.find_bottom_in_range(left, right) + 3.0);
            let colour = get_pattern_colour(pattern_index);
            let tooltip = escape_text(&pattern.caption);
            canvas.push_markup(format_args!(r#"<g fill="{colour}"><title>{tooltip}</title>"#));
            canvas.draw_rectangle("pattern", (left, top), (right, top + BAND_HEIGHT));
            canvas.push_markup("</g>");
            let label = format!("{} {occurrence_number}", pattern.name);
            if measure_text(&label, LABEL_FONT_SIZE) + 4.0 < right - left {
                canvas.draw_text("pattern-name", &label, (left + 3.0, top + 13.0), LABEL_FONT_SIZE);
            }
        }
    }
}

/// Returns the left and right edges of the band for `notes`, clipped to `row`. Returns `None` if
/// `notes` is empty or is entirely outside the row.
fn compute_band_extent(row: &Row, notes: &[Note]) -> Option<(f64, f64)> {
    let first_onset = notes.first()?.onset;
    let last_onset = notes.last()?.onset;
    let time_range = row.time_range();
    if first_onset >= time_range.end || last_onset < time_range.start {
        return None;
    }
    let left = if first_onset < time_range.start {
        row.measures[0].content_left
    } else {
        row.find_x_at(first_onset)
    };
    let right = if last_onset < time_range.end {
        row.find_x_at(last_onset) + Glyph::BLACK_NOTEHEAD.width()
    } else {
        row.right_x()
    };
    Some((left, right))
}
