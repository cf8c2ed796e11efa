//! Drawing of the navigation directions above a row: segno, coda, jumps and ending brackets.

use super::canvas::Canvas;
use super::font::{Glyph, measure_text};
use super::row::{PositionedMeasure, Row};

const FONT_SIZE: f64 = 17.0;
const GLYPH_SCALE: f64 = 0.7;
/// The lowest position of a direction, which is just above the staff.
const MAX_Y: f64 = -12.0;
const BRACKET_THICKNESS: f64 = 1.1;
const BRACKET_HEIGHT: f64 = 21.0;

/// Draws the directions of `row` above the existing contents of `canvas`.
pub(super) fn draw_directions(canvas: &mut Canvas, row: &Row) {
    for measure in &row.measures {
        let signs = measure.bar.signs;
        if signs.segno {
            draw_opening_glyph(canvas, measure, Glyph::SEGNO);
        }
        if signs.coda {
            draw_opening_glyph(canvas, measure, Glyph::CODA);
        }
        if let Some(repeat_count @ 3..) = signs.repeat_end {
            draw_closing_text(canvas, measure, &format!("{repeat_count} times"));
        }
        if signs.to_coda {
            draw_closing_text(canvas, measure, "To Coda");
        }
        if signs.fine {
            draw_closing_text(canvas, measure, "Fine");
        }
        if let Some(jump) = signs.jump {
            draw_closing_text(canvas, measure, &jump.to_string());
        }
    }
    // All ending brackets of a row have the same height.
    let has_ending = |measure: &PositionedMeasure| !measure.bar.signs.ending.is_empty();
    let obstacle_top = row
        .measures
        .iter()
        .filter(|measure| has_ending(measure))
        .map(|measure| canvas.find_top_in_range(measure.content_left, measure.right))
        .fold(MAX_Y, f64::min);
    for measures in row.measures.chunk_by(|a, b| a.bar.signs.ending == b.bar.signs.ending) {
        if has_ending(&measures[0]) {
            draw_ending_bracket(canvas, row, measures, obstacle_top - 2.0);
        }
    }
}

/// Draws `glyph` above the start of `measure`.
fn draw_opening_glyph(canvas: &mut Canvas, measure: &PositionedMeasure, glyph: Glyph) {
    let x = measure.content_left;
    let y = canvas.find_top_in_range(x, x + GLYPH_SCALE * glyph.width()) - 7.0;
    canvas.draw_scaled_glyph("direction", glyph, (x, y), GLYPH_SCALE);
}

/// Draws `text` above `measure`, aligned with its right edge.
fn draw_closing_text(canvas: &mut Canvas, measure: &PositionedMeasure, text: &str) {
    let x = (measure.right - measure_text(text, FONT_SIZE) - 2.0).max(0.0);
    canvas.draw_text_above("direction", text, (x, MAX_Y), FONT_SIZE);
}

/// Draws the bracket over `measures`, which belong to one ending. It has a left hook and a label
/// where the ending starts, and a right hook at a repeat sign.
fn draw_ending_bracket(
    canvas: &mut Canvas,
    row: &Row,
    measures: &[PositionedMeasure],
    bottom: f64,
) {
    let first = &measures[0];
    let last = &measures[measures.len() - 1];
    let passes = first.bar.signs.ending;
    let left = if first.is_first_in_row() { first.content_left } else { first.left + 2.0 };
    let right = last.right - 2.0;
    let top = bottom - BRACKET_HEIGHT;
    canvas.push_markup("<g>");
    canvas.draw_rectangle("bracket", (left, top), (right, top + BRACKET_THICKNESS));
    if row.passage.get_previous_bar(first.index).is_none_or(|bar| bar.signs.ending != passes) {
        canvas.draw_rectangle("bracket", (left, top), (left + BRACKET_THICKNESS, bottom));
        canvas.draw_text("direction", &format!("{passes}."), (left + 5.0, bottom - 4.0), FONT_SIZE);
    }
    if last.bar.signs.repeat_end.is_some() {
        canvas.draw_rectangle("bracket", (right - BRACKET_THICKNESS, top), (right, bottom));
    }
    canvas.push_markup("</g>");
}
