//! Drawing of the staves, chord symbols and soloist names of a row.

use super::canvas::{Canvas, DESCENT_EMS};
use super::chord_symbol::ROOT_FONT_SIZE;
use super::event::{PositionedEvent, StaffEvent};
use super::font::{Glyph, measure_text};
use super::geometry::{Point, STAFF_SPACE};
use super::notes::draw_events;
use super::row::{PositionedMeasure, Row};
use super::signature::draw_bar_line;

const STAFF_LINE_COUNT: u8 = 5;
const STAFF_LINE_THICKNESS: f64 = 1.0;
const NAME_FONT_SIZE: f64 = 18.0;
const MAX_NAME_CHARS: usize = 40;

/// Draws the lines, prefixes, bar lines and events of one staff of `row` on a new canvas.
pub(super) fn draw_staff(row: &Row, staff_index: usize) -> Canvas {
    let passage = row.passage;
    let mut canvas = Canvas::default();
    for line_index in 0..STAFF_LINE_COUNT {
        let top = STAFF_SPACE * f64::from(line_index) - STAFF_LINE_THICKNESS / 2.0;
        let bottom = top + STAFF_LINE_THICKNESS;
        canvas.draw_rectangle("staff-line", (0.0, top), (row.right_x(), bottom));
    }
    let mut positioned_events = Vec::new();
    for measure in &row.measures {
        let prefix = passage.build_prefix(measure.index, staff_index, measure.is_first_in_row());
        prefix.draw_at(&mut canvas, measure.left);
        let is_final = passage.layout_mode.has_final_bar_line(passage.chart, measure.bar);
        draw_bar_line(&mut canvas, measure.bar, measure.right, is_final);
        let events = &passage.staves[staff_index].events_by_measure[measure.index];
        positioned_events.extend(events.iter().map(|event| position_event(row, measure, event)));
    }
    draw_events(&mut canvas, &positioned_events);
    canvas
}

fn position_event<'a>(
    row: &Row,
    measure: &PositionedMeasure,
    event: &'a StaffEvent,
) -> PositionedEvent<'a> {
    let x = if event.is_bar_rest {
        (measure.content_left + measure.right - Glyph::BLACK_NOTEHEAD.width()) / 2.0
    } else {
        row.find_column_x(measure, event.onset)
    };
    let follows_prefix = measure.content_left > measure.left
        && event.onset <= row.passage.measures[measure.index].column_times[0];
    let prefix_right_x = if follows_prefix { Some(measure.content_left) } else { None };
    PositionedEvent { event, x, prefix_right_x, bar_right_x: measure.right }
}

/// Draws the chord symbols of `row` on a common baseline, at `max_baseline` or higher. A chord that
/// continues from the previous row is repeated.
pub(super) fn draw_chord_symbols(canvas: &mut Canvas, row: &Row, max_baseline: f64) {
    let mut symbols = Vec::new();
    let mut baseline = max_baseline;
    for measure in &row.measures {
        for chord in &row.passage.measures[measure.index].chords {
            if chord.is_change || measure.is_first_in_row() {
                let x = row.find_column_x(measure, chord.onset);
                let obstacle_top = canvas.find_top_in_range(x, x + chord.symbol.measure_width());
                baseline = baseline.min(obstacle_top - DESCENT_EMS * ROOT_FONT_SIZE - 1.0);
                symbols.push((x, &chord.symbol));
            }
        }
    }
    for (x, symbol) in symbols {
        symbol.draw_at(canvas, x, baseline);
    }
}

/// Draws a soloist's `name` at `max_baseline` or higher. `x` is clamped to keep the name in `row`.
pub(super) fn draw_soloist_name(
    canvas: &mut Canvas,
    row: &Row,
    name: &str,
    (x, max_baseline): Point,
) {
    let name: String = name.chars().take(MAX_NAME_CHARS).collect();
    let x = x.min(row.right_x() - measure_text(&name, NAME_FONT_SIZE)).max(4.0);
    canvas.push_markup(r#"<g font-style="italic">"#);
    canvas.draw_text_above("soloist", &name, (x, max_baseline), NAME_FONT_SIZE);
    canvas.push_markup("</g>");
}
