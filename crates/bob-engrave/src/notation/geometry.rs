//! Staff coordinates, bounding boxes and the formatting of lengths.

use std::fmt;

/// The distance between adjacent staff lines.
pub(super) const STAFF_SPACE: f64 = 10.0;
pub(super) const MIDDLE_LINE_Y: f64 = 2.0 * STAFF_SPACE;
pub(super) const BOTTOM_LINE_Y: f64 = 4.0 * STAFF_SPACE;
/// The width of a sheet. Printed across A4 or letter paper, it gives a staff about 6.5 mm high.
pub(super) const SHEET_WIDTH: f64 = 1100.0;

/// An x and a y coordinate.
pub(super) type Point = (f64, f64);

/// Returns the y coordinate of the line or space that is `step` diatonic steps above the middle line.
pub(super) fn compute_step_y(step: i32) -> f64 {
    MIDDLE_LINE_Y - f64::from(step) * STAFF_SPACE / 2.0
}

/// An axis-aligned rectangle, with `left <= right` and `top <= bottom`.
#[derive(Debug, Clone, Copy)]
pub(super) struct BoundingBox {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl BoundingBox {
    /// Creates the box with two opposite corners, in either order.
    pub fn from_corners((x1, y1): Point, (x2, y2): Point) -> Self {
        Self { left: x1.min(x2), top: y1.min(y2), right: x1.max(x2), bottom: y1.max(y2) }
    }

    /// Returns the box scaled by `scale` about the origin, and then translated by `(x, y)`.
    pub fn apply_transform(self, (x, y): Point, scale: f64) -> Self {
        Self::from_corners(
            (x + scale * self.left, y + scale * self.top),
            (x + scale * self.right, y + scale * self.bottom),
        )
    }
}

/// Displays a length with at most one decimal place. This is several times faster than the standard
/// formatting of a float.
pub(super) struct SvgLength(pub f64);

impl fmt::Display for SvgLength {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let tenths = (self.0 * 10.0).round() as i64;
        let sign = if tenths < 0 { "-" } else { "" };
        let integer_part = tenths.unsigned_abs() / 10;
        match tenths.unsigned_abs() % 10 {
            0 => write!(formatter, "{sign}{integer_part}"),
            decimal_digit => write!(formatter, "{sign}{integer_part}.{decimal_digit}"),
        }
    }
}
