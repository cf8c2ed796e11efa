//! An SVG buffer that records the bounding box of each element, for collision avoidance.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::font::{Glyph, measure_text};
use super::geometry::{BoundingBox, Point, SvgLength};
use crate::markup::{append_markup, escape_text};

/// The extent of text above its baseline.
const ASCENT_EMS: f64 = 0.9;
/// The extent of text below its baseline.
pub(super) const DESCENT_EMS: f64 = 0.22;
/// The horizontal distance within which two elements count as overlapping.
const COLLISION_MARGIN: f64 = 1.5;

/// A fragment of SVG, with the glyphs that it uses and the regions that it occupies.
#[derive(Debug, Default)]
pub(super) struct Canvas {
    pub svg: String,
    /// The glyphs that the enclosing document must define.
    pub used_glyphs: BTreeSet<Glyph>,
    bounding_boxes: Vec<BoundingBox>,
}

impl Canvas {
    /// Appends `markup` that occupies no area, such as a group's tags.
    pub fn push_markup(&mut self, markup: impl Display) {
        append_markup(&mut self.svg, markup);
    }

    /// Appends an `element` that occupies `bounds`.
    pub fn push_element(&mut self, bounds: BoundingBox, element: impl Display) {
        self.bounding_boxes.push(bounds);
        self.push_markup(element);
    }

    pub fn draw_glyph(&mut self, class: impl Display, glyph: Glyph, origin: Point) {
        self.used_glyphs.insert(glyph);
        let [x, y] = [origin.0, origin.1].map(SvgLength);
        self.push_element(
            glyph.bounding_box().apply_transform(origin, 1.0),
            format_args!(r##"<use class="{class}" href="#{glyph}" x="{x}" y="{y}"/>"##),
        );
    }

    pub fn draw_scaled_glyph(&mut self, class: &str, glyph: Glyph, origin: Point, scale: f64) {
        self.used_glyphs.insert(glyph);
        let [x, y] = [origin.0, origin.1].map(SvgLength);
        self.push_element(
            glyph.bounding_box().apply_transform(origin, scale),
            format_args!(
                r##"<use class="{class}" href="#{glyph}" transform="translate({x} {y}) scale({scale:.2})"/>"##
            ),
        );
    }

    pub fn draw_rectangle(&mut self, class: &str, corner: Point, opposite_corner: Point) {
        let bounds = BoundingBox::from_corners(corner, opposite_corner);
        let BoundingBox { left, top, right, bottom } = bounds;
        let [x, y, width, height] = [left, top, right - left, bottom - top].map(SvgLength);
        self.push_element(
            bounds,
            format_args!(
                r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}"/>"#
            ),
        );
    }

    /// Draws `text` with the left end of its baseline at `(x, y)`. The text is scaled to its measured
    /// width, so that a fallback font cannot cause a collision.
    pub fn draw_text(&mut self, class: &str, text: &str, (x, y): Point, font_size: f64) {
        let width = measure_text(text, font_size);
        let bounds = BoundingBox::from_corners(
            (x, y - ASCENT_EMS * font_size),
            (x + width, y + DESCENT_EMS * font_size),
        );
        let [x, y, font_size, width] = [x, y, font_size, width].map(SvgLength);
        let text = escape_text(text);
        self.push_element(
            bounds,
            format_args!(
                r#"<text class="{class}" x="{x}" y="{y}" font-size="{font_size}" textLength="{width}" lengthAdjust="spacingAndGlyphs">{text}</text>"#
            ),
        );
    }

    /// Draws `text` with its baseline at `max_y`, or higher if necessary to avoid other elements.
    pub fn draw_text_above(&mut self, class: &str, text: &str, (x, max_y): Point, font_size: f64) {
        let obstacle_top = self.find_top_in_range(x, x + measure_text(text, font_size));
        let y = max_y.min(obstacle_top - DESCENT_EMS * font_size - 2.0);
        self.draw_text(class, text, (x, y), font_size);
    }

    fn iter_boxes_in_range(&self, left: f64, right: f64) -> impl Iterator<Item = &BoundingBox> {
        self.bounding_boxes.iter().filter(move |bounds| {
            bounds.right > left - COLLISION_MARGIN && bounds.left < right + COLLISION_MARGIN
        })
    }

    /// Returns the minimum y of the elements between `left` and `right`, or 0 if that is smaller.
    pub fn find_top_in_range(&self, left: f64, right: f64) -> f64 {
        self.iter_boxes_in_range(left, right).map(|bounds| bounds.top).fold(0.0, f64::min)
    }

    /// Returns the maximum y of the elements between `left` and `right`, or 0 if that is larger.
    pub fn find_bottom_in_range(&self, left: f64, right: f64) -> f64 {
        self.iter_boxes_in_range(left, right).map(|bounds| bounds.bottom).fold(0.0, f64::max)
    }

    pub fn find_top(&self) -> f64 {
        self.find_top_in_range(f64::MIN, f64::MAX)
    }

    pub fn find_bottom(&self) -> f64 {
        self.find_bottom_in_range(f64::MIN, f64::MAX)
    }

    /// Appends `other` at least `gap` below all elements, and returns the y of its origin.
    pub fn append_below(&mut self, other: &Self, gap: f64) -> f64 {
        let other_top = other.find_top();
        let y = (self.find_bottom() + gap - other_top).ceil();
        self.used_glyphs.extend(&other.used_glyphs);
        self.push_element(
            BoundingBox::from_corners(
                (f64::MIN, y + other_top),
                (f64::MAX, y + other.find_bottom()),
            ),
            format_args!("<g transform=\"translate(0 {y})\">{}</g>\n", other.svg),
        );
        y
    }
}
