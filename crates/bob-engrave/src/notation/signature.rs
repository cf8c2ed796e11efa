//! The symbols at the ends of a bar: clef, key signature, time signature, repeat signs and bar lines.

use bob_music::{Bar, Key, Meter};

use super::canvas::Canvas;
use super::clef::Clef;
use super::font::Glyph;
use super::geometry::{BOTTOM_LINE_Y, Point, compute_step_y};

pub(super) const THIN_LINE_WIDTH: f64 = 1.5;
const THICK_LINE_WIDTH: f64 = 5.0;
/// The gap between the thick and the thin line of a repeat sign or a final bar line.
const DOUBLE_LINE_GAP: f64 = 3.5;
/// The width of a repeat sign, including its dots.
pub(super) const REPEAT_SIGN_WIDTH: f64 = 18.0;
/// Both clefs are allotted the same width, so that the staves of a row are aligned.
const CLEF_WIDTH: f64 = 27.0;
/// The gap before a clef, a signature or a repeat sign.
const SYMBOL_GAP: f64 = 7.0;
const KEY_ACCIDENTAL_GAP: f64 = 1.5;

/// A glyph of a [`BarPrefix`], with its origin relative to the left edge of the bar.
struct PrefixGlyph {
    class: &'static str,
    glyph: Glyph,
    origin: Point,
}

/// The clef, signatures and repeat sign that precede a bar's first note. Any of them may be absent.
pub(super) struct BarPrefix {
    glyphs: Vec<PrefixGlyph>,
    has_repeat_sign: bool,
    pub width: f64,
}

impl BarPrefix {
    /// Lays out the prefix of `bar`. It has the signatures that differ from `previous_bar`, and
    /// also the clef and the key signature if `starts_row`.
    pub fn new(bar: &Bar, previous_bar: Option<&Bar>, clef: Clef, starts_row: bool) -> Self {
        let has_repeat_sign = bar.signs.repeat_start;
        let mut prefix = Self { glyphs: Vec::new(), has_repeat_sign, width: 0.0 };
        if starts_row {
            prefix.push_glyph("clef", clef.glyph(), (SYMBOL_GAP, clef.reference_line_y()));
            prefix.width = SYMBOL_GAP + CLEF_WIDTH;
        }
        let key = bar.key.unwrap_or_default();
        let previous_key = previous_bar.map_or(key, |previous| previous.key.unwrap_or_default());
        if starts_row || previous_key.signature() != key.signature() {
            prefix.push_key_signature(key, previous_key, clef);
        }
        if previous_bar.is_none_or(|previous| previous.meter != bar.meter) {
            prefix.push_time_signature(bar.meter);
        }
        if has_repeat_sign {
            let gap = if prefix.width > 0.0 { SYMBOL_GAP } else { 0.0 };
            prefix.width += REPEAT_SIGN_WIDTH + gap;
        }
        prefix
    }

    fn push_glyph(&mut self, class: &'static str, glyph: Glyph, origin: Point) {
        self.glyphs.push(PrefixGlyph { class, glyph, origin });
    }

    /// Appends the signature of `key`, after naturals for the letters that only `previous_key` alters.
    fn push_key_signature(&mut self, key: Key, previous_key: Key, clef: Clef) {
        let iter_altered_letters = |key: Key| {
            let steps = clef.compute_signature_steps(key.signature() > 0);
            steps.into_iter().filter(move |&(letter, _)| key.count_sharps_on(letter) != 0)
        };
        let cancelled_letters = iter_altered_letters(previous_key)
            .filter(|&(letter, _)| key.count_sharps_on(letter) == 0);
        let mut gap = SYMBOL_GAP;
        for (letter, step) in cancelled_letters.chain(iter_altered_letters(key)) {
            let glyph = Glyph::select_accidental(key.count_sharps_on(letter));
            let x = self.width + gap;
            self.push_glyph("key-signature", glyph, (x, compute_step_y(step)));
            self.width = x + glyph.width();
            gap = KEY_ACCIDENTAL_GAP;
        }
    }

    /// Appends the numerator and the denominator of `meter`, centred on each other.
    fn push_time_signature(&mut self, meter: Meter) {
        let numerator = Glyph::encode_meter_digits(meter.numerator());
        let denominator = Glyph::encode_meter_digits(meter.denominator());
        let measure_digits =
            |digits: &[Glyph]| digits.iter().map(|digit| digit.width()).sum::<f64>();
        let max_width = measure_digits(&numerator).max(measure_digits(&denominator));
        for (digits, y) in
            [(numerator, compute_step_y(2) - 0.3), (denominator, compute_step_y(-2) + 0.3)]
        {
            let mut x = self.width + SYMBOL_GAP + (max_width - measure_digits(&digits)) / 2.0;
            for digit in digits {
                self.push_glyph("time-signature", digit, (x, y));
                x += digit.width();
            }
        }
        self.width += SYMBOL_GAP + max_width;
    }

    /// Draws the prefix of a bar whose left edge is at `left`.
    pub fn draw_at(&self, canvas: &mut Canvas, left: f64) {
        for &PrefixGlyph { class, glyph, origin: (x, y) } in &self.glyphs {
            canvas.draw_glyph(class, glyph, (left + x, y));
        }
        if self.has_repeat_sign {
            let outer_x = left + self.width - REPEAT_SIGN_WIDTH;
            draw_double_line(canvas, outer_x, 1.0);
            draw_repeat_dots(canvas, outer_x, 1.0);
        }
    }
}

/// Draws the line that ends `bar` at `right`: a repeat sign, a final bar line or a plain bar line.
pub(super) fn draw_bar_line(canvas: &mut Canvas, bar: &Bar, right: f64, is_final: bool) {
    if bar.signs.repeat_end.is_some() {
        draw_double_line(canvas, right, -1.0);
        draw_repeat_dots(canvas, right, -1.0);
    } else if is_final {
        draw_double_line(canvas, right, -1.0);
    } else {
        canvas.draw_rectangle("barline", (right - THIN_LINE_WIDTH, 0.0), (right, BOTTOM_LINE_Y));
    }
}

/// Draws a thick line at `outer_x`, and a thin line inside it. `inward_sign` is 1 if the bar is to
/// the right of `outer_x`, and -1 if it is to the left.
fn draw_double_line(canvas: &mut Canvas, outer_x: f64, inward_sign: f64) {
    for (inset, width) in
        [(0.0, THICK_LINE_WIDTH), (THICK_LINE_WIDTH + DOUBLE_LINE_GAP, THIN_LINE_WIDTH)]
    {
        let x = outer_x + inward_sign * inset;
        canvas.draw_rectangle("barline", (x, 0.0), (x + inward_sign * width, BOTTOM_LINE_Y));
    }
}

/// Draws the two dots of a repeat sign. The parameters are as for [`draw_double_line`].
fn draw_repeat_dots(canvas: &mut Canvas, outer_x: f64, inward_sign: f64) {
    let radius = Glyph::REPEAT_DOT.width() / 2.0;
    let x = outer_x + inward_sign * (REPEAT_SIGN_WIDTH - radius) - radius;
    for step in [1, -1] {
        canvas.draw_glyph("repeat-dot", Glyph::REPEAT_DOT, (x, compute_step_y(step)));
    }
}
