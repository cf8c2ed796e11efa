//! Positioning and drawing of the beams over a group of notes.

use super::beam_groups::is_secondary_beam_boundary;
use super::canvas::Canvas;
use super::event::{PositionedEvent, STEM_THICKNESS, StaffEvent};
use super::geometry::{
    BOTTOM_LINE_Y, BoundingBox, MIDDLE_LINE_Y, STAFF_SPACE, SvgLength, compute_step_y,
};
use super::stems::draw_stem;

const BEAM_THICKNESS: f64 = 5.0;
/// The distance between the outer edges of adjacent beams.
const BEAM_SPACING: f64 = 7.5;
/// The length of a partial beam, which is attached to only one stem.
const HOOK_LENGTH: f64 = 11.0;
/// The height and the rise of a beam are multiples of this.
const QUARTER_SPACE: f64 = STAFF_SPACE / 4.0;
const MIN_STEM_LENGTH: f64 = 30.0;
/// The minimum length of the part of a stem between its notehead and the innermost beam.
const MIN_FREE_STEM_LENGTH: f64 = 22.5;
const ACCIDENTAL_CLEARANCE: f64 = 1.5;

/// The outer edge of a group's primary beam. Heights are measured from the middle line, in the
/// direction of the stems.
struct BeamLine {
    left: f64,
    width: f64,
    /// The height at the left end.
    height: f64,
    /// The height at the right end minus the height at the left end.
    rise: f64,
    /// The sign of the change in y along the stems.
    stem_direction: f64,
}

impl BeamLine {
    /// Returns the line that is closest to the notes of `group`, subject to the minimum stem length
    /// and to clearing every accidental.
    fn fit_to_group(group: &[PositionedEvent]) -> Self {
        let first = &group[0];
        let last = &group[group.len() - 1];
        let left = first.stem_x();
        let width = last.stem_x() + STEM_THICKNESS - left;
        let stem_direction = first.event.stem_direction();
        let compute_height = |note: &PositionedEvent| {
            stem_direction * (compute_step_y(note.event.staff_step()) - MIDDLE_LINE_Y)
        };

        // The beam is horizontal if an inner note is closer to it than both outer notes.
        let max_outer_height = compute_height(first).max(compute_height(last));
        let rise = if group.iter().any(|note| compute_height(note) > max_outer_height) {
            0.0
        } else {
            let max_rise = (width / 6.0 / QUARTER_SPACE).floor().clamp(1.0, 4.0) * QUARTER_SPACE;
            ((compute_height(last) - compute_height(first)) / 2.0).clamp(-max_rise, max_rise)
        };

        let total_thickness = BEAM_THICKNESS + BEAM_SPACING * f64::from(count_beams(group) - 1);
        let min_stem_length = (total_thickness + MIN_FREE_STEM_LENGTH).max(MIN_STEM_LENGTH);
        let compute_min_height = |note: &PositionedEvent| {
            let note_height = compute_height(note);
            let height_for_stem =
                note_height + min_stem_length - rise * (note.stem_x() - left) / width;
            let accidental_height = match note.event.accidental_glyph() {
                Some(glyph) if note.x > left => {
                    let bounds = glyph.bounding_box();
                    (stem_direction * bounds.top).max(stem_direction * bounds.bottom)
                }
                _ => 0.0,
            };
            let height_for_accidental =
                note_height + accidental_height + ACCIDENTAL_CLEARANCE + total_thickness
                    - rise.min(0.0);
            height_for_stem.max(height_for_accidental)
        };
        // The stems of notes on ledger lines are extended, so that the beams are within the staff.
        let height_for_staff = (total_thickness - MIDDLE_LINE_Y).max(0.0) - rise.min(0.0);
        let min_height = group.iter().map(compute_min_height).fold(height_for_staff, f64::max);
        Self { left, width, height: quantise_height(min_height, rise), rise, stem_direction }
    }

    /// Returns the y coordinate at `x` of the point that is `inset` from the line towards the notes.
    fn compute_y(&self, x: f64, inset: f64) -> f64 {
        let height = self.height + self.rise * (x - self.left) / self.width - inset;
        MIDDLE_LINE_Y + self.stem_direction * height
    }

    /// Draws the beam of `level`, where 1 is the primary beam, from `left` to `right`.
    fn draw_beam(&self, canvas: &mut Canvas, level: u16, left: f64, right: f64) {
        let outer_inset = BEAM_SPACING * f64::from(level - 1);
        let inner_inset = outer_inset + BEAM_THICKNESS;
        let corner_ys = [
            self.compute_y(left, outer_inset),
            self.compute_y(right, outer_inset),
            self.compute_y(right, inner_inset),
            self.compute_y(left, inner_inset),
        ];
        let top = corner_ys.into_iter().fold(f64::MAX, f64::min);
        let bottom = corner_ys.into_iter().fold(f64::MIN, f64::max);
        let [x1, x2] = [left, right].map(SvgLength);
        let [y1, y2, y3, y4] = corner_ys.map(SvgLength);
        canvas.push_element(
            BoundingBox { left, top, right, bottom },
            format_args!(r#"<path class="beam" d="M{x1} {y1}L{x2} {y2}V{y3}L{x1} {y4}Z"/>"#),
        );
    }
}

/// Returns the largest number of beams on any note of `group`.
fn count_beams(group: &[PositionedEvent]) -> u16 {
    group.iter().map(|note| note.event.beam_count()).max().unwrap_or(1)
}

/// Rounds `min_height` up to a quarter space at which both ends of a beam with `rise` touch a staff
/// line. A beam that ends between two lines is hard to read.
fn quantise_height(min_height: f64, rise: f64) -> f64 {
    let is_between_lines = |height: f64| {
        height < BOTTOM_LINE_Y - MIDDLE_LINE_Y
            && height.rem_euclid(STAFF_SPACE) == 3.0 * QUARTER_SPACE
    };
    let min_quarters = (min_height / QUARTER_SPACE - 0.2).ceil();
    (0..3)
        .map(|extra_quarters| (min_quarters + f64::from(extra_quarters)) * QUARTER_SPACE)
        .find(|&height| !is_between_lines(height) && !is_between_lines(height + rise))
        .unwrap_or(min_quarters * QUARTER_SPACE)
}

/// Draws the stems and the beams of a `group` of two or more notes.
pub(super) fn draw_beam_group(canvas: &mut Canvas, group: &[PositionedEvent]) {
    let line = BeamLine::fit_to_group(group);
    for note in group {
        draw_stem(canvas, note, line.compute_y(note.stem_x(), 1.0));
    }
    for level in 1..=count_beams(group) {
        let has_beam = |note: &PositionedEvent| note.event.beam_count() >= level;
        let is_connected = |note: &PositionedEvent, next: &PositionedEvent| {
            let is_broken = level > 1 && is_secondary_beam_broken(note.event, next.event);
            has_beam(note) && has_beam(next) && !is_broken
        };
        for segment in group.chunk_by(is_connected).filter(|segment| has_beam(&segment[0])) {
            let left = segment[0].stem_x();
            let right = segment[segment.len() - 1].stem_x() + STEM_THICKNESS;
            match segment {
                [note] if has_forward_hook(note.event, group[0].event) => {
                    line.draw_beam(canvas, level, left, left + HOOK_LENGTH);
                }
                [_] => line.draw_beam(canvas, level, right - HOOK_LENGTH, right),
                _ => line.draw_beam(canvas, level, left, right),
            }
        }
    }
}

/// Returns whether only the primary beam connects `event` to `next`, because a tuplet starts or
/// ends between them.
fn is_secondary_beam_broken(event: &StaffEvent, next: &StaffEvent) -> bool {
    let is_tuplet_boundary = match next.tuplet {
        Some(tuplet) => tuplet.index == 0,
        None => event.tuplet.is_some(),
    };
    is_tuplet_boundary && is_secondary_beam_boundary(next.onset)
}

/// Returns whether the hook of `event` points right. A hook points to the neighbour that is in the
/// same subdivision of the beat.
fn has_forward_hook(event: &StaffEvent, first_in_group: &StaffEvent) -> bool {
    event.is_beamed_to_next
        && (event.onset - first_in_group.onset).is_multiple_of(event.duration * 2)
}
