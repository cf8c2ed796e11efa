//! Fragments of HTML and text that several sections use.

use std::borrow::Cow;

use bob_music::Seconds;

use crate::analysis::SoloAnalysis;
use crate::mode_summary::ViewSummary;

/// The name and description of each [`bob_music::NoteFunction`].
pub(super) const FUNCTION_LABELS: [(&str, &str); 4] = [
    ("Chord tone", "root, 3rd, 5th or 7th"),
    ("Colour tone", "also suits the chord"),
    ("Approach", "leads to either"),
    ("Outside", "none of these"),
];

/// Renders each of `items`, and concatenates the results.
pub(super) fn concat_map<T>(
    items: impl IntoIterator<Item = T>,
    render_item: impl FnMut(T) -> String,
) -> String {
    items.into_iter().map(render_item).collect()
}

/// Escapes `text` for use between tags or in a double-quoted attribute.
pub(super) fn escape_html(text: &str) -> Cow<'_, str> {
    html_escape::encode_double_quoted_attribute(text)
}

pub(super) fn capitalise_first(text: &str) -> String {
    let mut characters = text.chars();
    match characters.next() {
        Some(first) => first.to_uppercase().chain(characters).collect(),
        None => String::new(),
    }
}

/// Renders a mode's number on that mode's colour.
pub(super) fn render_mode_badge(mode_index: usize) -> String {
    format!("<b class=\"badge m{0}\">{0}</b>", mode_index + 1)
}

/// Renders a legend of the modes in `summary`, followed by the HTML list items in `extra_items`.
pub(super) fn render_mode_legend(summary: &ViewSummary, extra_items: &str) -> String {
    let items = concat_map(summary.modes.iter().enumerate(), |(index, mode)| {
        format!("<li>{} {}</li>", render_mode_badge(index), capitalise_first(&mode.name))
    });
    format!("<ul class=\"key\">{items}{extra_items}</ul>\n")
}

/// Formats the total duration of `solos` in seconds, minutes or hours.
pub(super) fn format_total_duration(solos: &[SoloAnalysis]) -> String {
    match solos.iter().map(SoloAnalysis::duration_seconds).sum::<Seconds>().to_f64() {
        seconds @ ..90.0 => format!("{seconds:.0} s"),
        seconds @ ..7200.0 => format!("{:.0} min", seconds / 60.0),
        seconds => format!("{:.0} hours", seconds / 3600.0),
    }
}
