//! Glyphs of the music font, and metrics of the text font.

use std::fmt;

use bob_music::Beats;

use super::geometry::{BoundingBox, STAFF_SPACE};

/// The CSS font families for text. They share the metrics that [`measure_text`] uses.
pub(super) const FONT_FAMILIES: &str = "'Times New Roman','Liberation Serif',Times,FreeSerif,serif";

/// The em size of a music font is the height of the staff.
const MUSIC_EM_SIZE: f64 = 4.0 * STAFF_SPACE;

/// The shape of one glyph of the music font.
struct Outline {
    code_point: u16,
    /// The left, top, right and bottom edges, with y increasing downwards.
    bounds_ems: [f64; 4],
    /// The SVG path in thousandths of an em, with y increasing upwards.
    path_data: &'static str,
}

// The build script generates `OUTLINES`, sorted by code point, and `ASCII_ADVANCES_EMS`.
include!(concat!(env!("OUT_DIR"), "/font.rs"));

/// A code point of the Standard Music Font Layout (SMuFL).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Glyph(u16);

impl Glyph {
    pub const REPEAT_DOT: Self = Self(0xE044);
    pub const SEGNO: Self = Self(0xE047);
    pub const CODA: Self = Self(0xE048);
    pub const BLACK_NOTEHEAD: Self = Self(0xE0A4);
    pub const QUARTER_NOTE: Self = Self(0xE1D5);
    pub const AUGMENTATION_DOT: Self = Self(0xE1E7);
    pub const FERMATA: Self = Self(0xE4C0);

    /// Returns the treble or bass clef, with the figure for an `octave_shift` from -2 to 2.
    pub fn select_clef(is_bass: bool, octave_shift: i32) -> Self {
        let plain_clef = if is_bass { 0xE062 } else { 0xE050 };
        Self(plain_clef + [1, 2, 0, 3, 4][(octave_shift + 2) as usize])
    }

    pub fn select_notehead(note_value: Beats) -> Self {
        let breve_to_quarter = [0xE0A0, 0xE0A2, 0xE0A3, 0xE0A4];
        Self(breve_to_quarter[usize::from(compute_duration_log(note_value)).min(3)])
    }

    pub fn select_rest(note_value: Beats) -> Self {
        Self(0xE4E2 + compute_duration_log(note_value))
    }

    /// Returns the combined glyph for `flag_count` flags, which must be at least 1.
    pub fn select_flag(flag_count: u16, is_stem_up: bool) -> Self {
        Self(0xE240 + 2 * (flag_count - 1) + u16::from(!is_stem_up))
    }

    /// Returns the accidental for `sharp_count`, clamped to a double flat or a double sharp.
    pub fn select_accidental(sharp_count: i8) -> Self {
        Self([0xE264, 0xE260, 0xE261, 0xE262, 0xE263][(sharp_count.clamp(-2, 2) + 2) as usize])
    }

    pub fn encode_meter_digits(number: u32) -> Vec<Self> {
        Self::encode_digits(0xE080, number.into())
    }

    pub fn encode_tuplet_digits(number: i64) -> Vec<Self> {
        Self::encode_digits(0xE880, number.unsigned_abs())
    }

    fn encode_digits(zero_code_point: u16, number: u64) -> Vec<Self> {
        let digits = number.to_string();
        digits.bytes().map(|digit| Self(zero_code_point + u16::from(digit - b'0'))).collect()
    }

    fn find_outline(self) -> &'static Outline {
        &OUTLINES[OUTLINES.partition_point(|outline| outline.code_point < self.0)]
    }

    /// Returns the bounding box of the glyph when it is drawn at the origin.
    pub fn bounding_box(self) -> BoundingBox {
        let [left, top, right, bottom] =
            self.find_outline().bounds_ems.map(|edge| edge * MUSIC_EM_SIZE);
        BoundingBox { left, top, right, bottom }
    }

    /// Returns the distance from the glyph's origin to its right edge.
    pub fn width(self) -> f64 {
        self.bounding_box().right
    }

    /// Renders the `<path>` element to which a `<use>` of this glyph refers.
    fn render_definition(self) -> String {
        let scale = MUSIC_EM_SIZE / 1000.0;
        let path_data = self.find_outline().path_data;
        format!(r#"<path id="{self}" transform="scale({scale} -{scale})" d="{path_data}"/>"#)
    }
}

/// Displays the glyph's element id, which is the same in every document.
impl fmt::Display for Glyph {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "smufl-{:X}", self.0)
    }
}

/// Renders a `<defs>` element with the outlines of `glyphs`.
pub(super) fn render_definitions<'a>(glyphs: impl IntoIterator<Item = &'a Glyph>) -> String {
    let paths: String = glyphs.into_iter().map(|glyph| glyph.render_definition()).collect();
    format!("<defs>{paths}</defs>")
}

/// Returns the base-2 logarithm of the ratio of a breve to `note_value`: 0 for a breve, 1 for a
/// whole note, 2 for a half note, and so on.
pub(super) fn compute_duration_log(note_value: Beats) -> u16 {
    Beats::new(8, 1).count_steps(note_value).ilog2() as u16
}

/// Returns the width of `text` at `font_size`. The widths of non-ASCII characters are estimates.
pub(super) fn measure_text(text: &str, font_size: f64) -> f64 {
    let get_advance_ems = |character: char| match character {
        _ if character.is_ascii() => ASCII_ADVANCES_EMS[character as usize],
        // The CJK blocks start here.
        '\u{2E80}'.. => 1.0,
        _ if character.is_uppercase() || "∆△".contains(character) => 0.66,
        _ => 0.46,
    };
    font_size * text.chars().map(get_advance_ems).sum::<f64>()
}

/// Returns the largest font size up to `max_font_size` at which `text` fits in `max_width`.
pub(super) fn fit_font_size(text: &str, max_font_size: f64, max_width: f64) -> f64 {
    (max_font_size * max_width / measure_text(text, max_font_size)).min(max_font_size)
}
