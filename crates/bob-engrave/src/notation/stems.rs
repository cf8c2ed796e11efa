//! Drawing of stems and flags.

use super::canvas::Canvas;
use super::event::{PositionedEvent, STEM_THICKNESS};
use super::geometry::{MIDDLE_LINE_Y, STAFF_SPACE, compute_step_y};

const STEM_LENGTH: f64 = 35.0;
/// A flagged stem is longer, so that its flag does not touch the notehead.
const FLAGGED_STEM_LENGTH: f64 = 38.5;
/// The vertical distance from the centre of a notehead to the start of its stem.
const STEM_ATTACHMENT_OFFSET: f64 = 1.6;

/// Draws the stem of `note`, from its notehead to `tip_y`.
pub(super) fn draw_stem(canvas: &mut Canvas, note: &PositionedEvent, tip_y: f64) {
    let event = note.event;
    let base_y =
        compute_step_y(event.staff_step()) + STEM_ATTACHMENT_OFFSET * event.stem_direction();
    let x = note.stem_x();
    canvas.draw_rectangle("stem", (x, base_y), (x + STEM_THICKNESS, tip_y));
}

/// Draws the stem and the flag of an unbeamed `note`, if it has them. The stem extends at least to
/// the middle line, and further if it has a flag, so that the flag avoids the ledger lines.
pub(super) fn draw_unbeamed_stem(canvas: &mut Canvas, note: &PositionedEvent) {
    let event = note.event;
    let direction = event.stem_direction();
    // Heights are measured from the middle line, in the direction of the stem.
    let notehead_height = direction * (compute_step_y(event.staff_step()) - MIDDLE_LINE_Y);
    let compute_tip_y = |length: f64, min_height: f64| {
        MIDDLE_LINE_Y + direction * (notehead_height + length).max(min_height)
    };
    if let Some(flag) = event.flag_glyph() {
        let flag_y = compute_tip_y(FLAGGED_STEM_LENGTH, STAFF_SPACE / 2.0);
        let bounds = flag.bounding_box();
        let tip_offset = if event.is_stem_up { bounds.top + 1.0 } else { bounds.bottom - 1.0 };
        draw_stem(canvas, note, flag_y + tip_offset);
        canvas.draw_glyph("flag", flag, (note.stem_x(), flag_y));
    } else if event.has_stem() {
        draw_stem(canvas, note, compute_tip_y(STEM_LENGTH, 0.0));
    }
}
