//! Drawing of tuplet numbers and brackets.

use super::beam_groups::is_secondary_beam_boundary;
use super::canvas::Canvas;
use super::event::{PositionedEvent, STEM_THICKNESS};
use super::font::Glyph;

const DIGIT_SCALE: f64 = 0.8;
const DIGIT_HEIGHT: f64 = 12.0;
/// The gap between the number and both the notes and the bracket.
const NUMBER_GAP: f64 = 2.5;
const BRACKET_THICKNESS: f64 = 1.1;
const BRACKET_HOOK_LENGTH: f64 = 5.5;
/// A bracket is drawn only if it is at least this much wider than the number.
const MIN_BRACKET_EXCESS: f64 = 12.0;

/// Draws the number, and if necessary the bracket, of every tuplet in the `events` of a row.
pub(super) fn draw_tuplets(canvas: &mut Canvas, events: &[PositionedEvent]) {
    for group in events.chunk_by(|_, next| next.event.is_tuplet_continuation()) {
        if let Some(tuplet) = group[0].event.tuplet {
            draw_tuplet(canvas, group, tuplet.actual_notes);
        }
    }
}

/// Returns whether a primary or secondary beam spans exactly the events of `group`.
fn is_delimited_by_beam(group: &[PositionedEvent]) -> bool {
    let first = group[0].event;
    let last = group[group.len() - 1].event;
    let is_secondary_beam_end = |time| {
        group.iter().all(|note| note.event.beam_count() > 1) && is_secondary_beam_boundary(time)
    };
    group[1..].iter().all(|note| note.event.is_beamed_to_previous)
        && (!first.is_beamed_to_previous || is_secondary_beam_end(first.onset))
        && (!last.is_beamed_to_next || is_secondary_beam_end(last.onset + last.duration))
}

/// Draws `number` on the side of the majority of the stems of `group`. A bracket is added unless a
/// beam delimits the group.
fn draw_tuplet(canvas: &mut Canvas, group: &[PositionedEvent], number: i64) {
    let first = &group[0];
    let last = &group[group.len() - 1];
    let digits = Glyph::encode_tuplet_digits(number);
    let half_width = digits.iter().map(|digit| DIGIT_SCALE * digit.width()).sum::<f64>() / 2.0;
    let is_beamed = is_delimited_by_beam(group);
    let (left, right) = if is_beamed && group.len() > 1 {
        (first.stem_x(), last.stem_x() + STEM_THICKNESS)
    } else {
        (first.x - 1.0, last.right_x() + 1.0)
    };
    let centre_x = (left + right) / 2.0;
    let has_bracket = !is_beamed && right - left > 2.0 * half_width + MIN_BRACKET_EXCESS;

    let notes = group.iter().filter(|note| note.event.notehead.is_some());
    let is_below = notes.map(|note| note.event.stem_direction()).sum::<f64>() > 0.0;
    let direction = if is_below { 1.0 } else { -1.0 };
    let (min_x, max_x) =
        if has_bracket { (left, right) } else { (centre_x - half_width, centre_x + half_width) };
    let obstacle_y = if is_below {
        canvas.find_bottom_in_range(min_x, max_x)
    } else {
        canvas.find_top_in_range(min_x, max_x)
    };
    let y = obstacle_y + direction * (NUMBER_GAP + DIGIT_HEIGHT / 2.0);

    canvas.push_markup("<g>");
    let mut x = centre_x - half_width;
    for digit in digits {
        canvas.draw_scaled_glyph("tuplet", digit, (x, y + DIGIT_HEIGHT / 2.0), DIGIT_SCALE);
        x += DIGIT_SCALE * digit.width();
    }
    if has_bracket {
        for (outer_x, inward_sign) in [(left, 1.0), (right, -1.0)] {
            let inner_x = centre_x - inward_sign * (half_width + NUMBER_GAP);
            let line_corner = (inner_x, y + direction * BRACKET_THICKNESS);
            let hook_corner =
                (outer_x + inward_sign * BRACKET_THICKNESS, y - direction * BRACKET_HOOK_LENGTH);
            canvas.draw_rectangle("bracket", (outer_x, y), line_corner);
            canvas.draw_rectangle("bracket", (outer_x, y), hook_corner);
        }
    }
    canvas.push_markup("</g>");
}
