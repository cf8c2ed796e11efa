//! Drawing of the notes and rests of one staff in a row, with their ties and fermatas.

use bob_music::Beats;

use super::beams::draw_beam_group;
use super::canvas::Canvas;
use super::event::{FIRST_LEDGER_STEP, LEDGER_EXTENSION, Notehead, PositionedEvent, StaffEvent};
use super::font::Glyph;
use super::geometry::{BoundingBox, MIDDLE_LINE_Y, STAFF_SPACE, SvgLength, compute_step_y};
use super::stems::draw_unbeamed_stem;
use super::tuplets::draw_tuplets;

const LEDGER_THICKNESS: f64 = 1.6;
const FERMATA_SCALE: f64 = 0.7;
/// The horizontal distance from the centre of a notehead to the end of its tie.
const TIE_X_OFFSET: f64 = 1.5;
/// The vertical distance from the centre of a notehead to the end of its tie.
const TIE_Y_OFFSET: f64 = 7.5;

/// Draws all `events` of one staff in a row. Each beam group or single event is one SVG group.
pub(super) fn draw_events(canvas: &mut Canvas, events: &[PositionedEvent]) {
    for group in events.chunk_by(|note, _| note.event.is_beamed_to_next) {
        canvas.push_markup("<g>");
        for note in group {
            draw_note_or_rest(canvas, note);
        }
        match group {
            [note] => draw_unbeamed_stem(canvas, note),
            _ => draw_beam_group(canvas, group),
        }
        canvas.push_markup("</g>");
    }
    draw_ties(canvas, events);
    draw_tuplets(canvas, events);
    for note in events {
        if note.event.notehead.is_some_and(|notehead| notehead.has_fermata) {
            draw_fermata(canvas, note);
        }
    }
}

/// Draws the notehead or rest of `note`, with its ledger lines, accidental and dot but no stem.
fn draw_note_or_rest(canvas: &mut Canvas, note: &PositionedEvent) {
    let PositionedEvent { event, x, .. } = *note;
    if let Some(Notehead { step, accidental, function, .. }) = event.notehead {
        for ledger_step in (FIRST_LEDGER_STEP..=step.abs()).step_by(2) {
            let top = compute_step_y(ledger_step * step.signum()) - LEDGER_THICKNESS / 2.0;
            canvas.draw_rectangle(
                "ledger",
                (x - LEDGER_EXTENSION, top),
                (note.right_x() + LEDGER_EXTENSION, top + LEDGER_THICKNESS),
            );
        }
        let function_class = function.name();
        let y = compute_step_y(step);
        if let Some(glyph) = accidental {
            let origin = (x - event.compute_left_extent(), y);
            canvas.draw_glyph(format_args!("accidental {function_class}"), glyph, origin);
        }
        canvas.draw_glyph(format_args!("notehead {function_class}"), event.glyph(), (x, y));
    } else {
        // A whole rest is attached to the second line from the top.
        let y = if event.note_value == Beats::new(4, 1) { STAFF_SPACE } else { MIDDLE_LINE_Y };
        canvas.draw_glyph("rest", event.glyph(), (x, y));
    }
    if event.is_dotted {
        // Odd steps are spaces, so the dot of a note on a line moves up by one step.
        let origin = (x + event.compute_dot_offset(), compute_step_y(event.staff_step() | 1));
        canvas.draw_glyph("augmentation", Glyph::AUGMENTATION_DOT, origin);
    }
}

fn draw_fermata(canvas: &mut Canvas, note: &PositionedEvent) {
    let width = Glyph::FERMATA.width() * FERMATA_SCALE;
    let left = note.centre_x() - width / 2.0;
    let y = canvas.find_top_in_range(left, left + width) - 5.0;
    canvas.draw_scaled_glyph("fermata", Glyph::FERMATA, (left, y), FERMATA_SCALE);
}

/// Draws the ties of `events`. A tie is split in two at the end of a row, and where it would cross
/// a signature or a repeat sign.
fn draw_ties(canvas: &mut Canvas, events: &[PositionedEvent]) {
    for (index, note) in events.iter().enumerate() {
        if let Some(prefix_right_x) = note.prefix_right_x
            && note.event.is_tied_to_previous()
        {
            draw_tie(canvas, note.event, prefix_right_x + 2.0, note.centre_x() - TIE_X_OFFSET);
        }
        if note.event.is_tied_to_next() {
            let target = events
                .get(index + 1)
                .filter(|next| next.event.is_tied_to_previous() && next.prefix_right_x.is_none());
            let right = match target {
                // The tie is below the notes, and must end before the target's downward stem.
                Some(next) if note.event.is_stem_up && !next.event.is_stem_up => {
                    next.x - TIE_X_OFFSET
                }
                Some(next) => next.centre_x() - TIE_X_OFFSET,
                None => note.bar_right_x - 2.5,
            };
            draw_tie(canvas, note.event, note.centre_x() + TIE_X_OFFSET, right);
        }
    }
}

/// Draws a tie from `left` to `right` as two cubic Bézier curves, opposite the stem of `event`.
fn draw_tie(canvas: &mut Canvas, event: &StaffEvent, left: f64, right: f64) {
    let direction = -event.stem_direction();
    let y = compute_step_y(event.staff_step()) + TIE_Y_OFFSET * direction;
    let control_inset = (right - left) / 4.0;
    let control_height = (3.5 + control_inset / 3.0).min(8.0);
    // A cubic curve whose two control points have equal heights reaches 3/4 of that height.
    let bounds =
        BoundingBox::from_corners((left, y), (right, y + direction * 0.75 * control_height));
    let [x1, x2, x3, x4] =
        [left, left + control_inset, right - control_inset, right].map(SvgLength);
    let outer_y = SvgLength(y + direction * control_height);
    let inner_y = SvgLength(y + direction * (control_height - 2.9));
    let y = SvgLength(y);
    canvas.push_element(
        bounds,
        format_args!(
            r#"<path class="tie" d="M{x1} {y}C{x2} {outer_y} {x3} {outer_y} {x4} {y}C{x3} {inner_y} {x2} {inner_y} {x1} {y}Z"/>"#
        ),
    );
}
