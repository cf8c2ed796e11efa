//! Typesetting of a chord symbol in its original spelling, with accidentals from the music font.

use bob_music::Chord;

use super::canvas::Canvas;
use super::font::{Glyph, measure_text};
use crate::markup::escape_text;

/// The font size of the root and the bass note.
pub(super) const ROOT_FONT_SIZE: f64 = 23.0;
const SUFFIX_FONT_SIZE: f64 = 19.0;
/// The scale of an accidental, per unit of font size.
const ACCIDENTAL_SCALE: f64 = 0.028;
/// The gap after each span, because letters may extend beyond their advance width.
const SPAN_GAP: f64 = 1.0;
const NO_CHORD_TEXT: &str = "N.C.";

/// A chord symbol that is split into spans for drawing.
pub(super) struct ChordSymbol {
    /// The symbol as it appears in the chart, which is shown as a tooltip.
    source_text: String,
    spans: Vec<Span>,
}

/// A part of a chord symbol that is drawn as one SVG element.
struct Span {
    content: SpanContent,
    font_size: f64,
}

enum SpanContent {
    Text(String),
    Accidental { sharp_count: i8 },
}

impl Span {
    /// Returns the distance from the start of this span to the start of the next.
    fn measure_advance(&self) -> f64 {
        let width = match &self.content {
            SpanContent::Text(text) => measure_text(text, self.font_size),
            SpanContent::Accidental { sharp_count } => {
                ACCIDENTAL_SCALE * self.font_size * Glyph::select_accidental(*sharp_count).width()
            }
        };
        SPAN_GAP + width
    }
}

impl ChordSymbol {
    /// Creates the symbol for `chord`, or "N.C." for `None`.
    pub fn new(chord: Option<&Chord>) -> Self {
        let source_text = chord.map_or(NO_CHORD_TEXT, |chord| &chord.symbol).to_owned();
        let mut symbol = Self { source_text, spans: Vec::new() };
        let Some(chord) = chord else {
            symbol.push_text(NO_CHORD_TEXT, SUFFIX_FONT_SIZE);
            return symbol;
        };
        symbol.push_text(&format!("{:#}", chord.root), ROOT_FONT_SIZE);
        let suffix = chord.suffix().replace('b', "♭").replace('#', "♯").replace(' ', "\u{A0}");
        symbol.push_text(&suffix, SUFFIX_FONT_SIZE);
        if let Some(bass) = chord.bass {
            symbol.push_text(&format!("/{bass:#}"), ROOT_FONT_SIZE);
        }
        symbol
    }

    /// Appends `text`, starting a new span at each accidental and at each change of `font_size`.
    fn push_text(&mut self, text: &str, font_size: f64) {
        for character in text.chars() {
            let content = match (character, self.spans.last_mut()) {
                ('♭', _) => SpanContent::Accidental { sharp_count: -1 },
                ('♯', _) => SpanContent::Accidental { sharp_count: 1 },
                (_, Some(Span { content: SpanContent::Text(last_text), font_size: last_size }))
                    if *last_size == font_size =>
                {
                    last_text.push(character);
                    continue;
                }
                _ => SpanContent::Text(character.into()),
            };
            self.spans.push(Span { content, font_size });
        }
    }

    pub fn measure_width(&self) -> f64 {
        self.spans.iter().map(Span::measure_advance).sum()
    }

    /// Draws the symbol with its left edge at `x`.
    pub fn draw_at(&self, canvas: &mut Canvas, mut x: f64, baseline: f64) {
        canvas.push_markup(format_args!("<g><title>{}</title>", escape_text(&self.source_text)));
        for span in &self.spans {
            match &span.content {
                SpanContent::Text(text) => {
                    canvas.draw_text("chord-symbol", text, (x, baseline), span.font_size);
                }
                SpanContent::Accidental { sharp_count } => {
                    let raise_ems = if *sharp_count < 0 { 0.22 } else { 0.38 };
                    canvas.draw_scaled_glyph(
                        "chord-symbol",
                        Glyph::select_accidental(*sharp_count),
                        (x, baseline - span.font_size * raise_ems),
                        ACCIDENTAL_SCALE * span.font_size,
                    );
                }
            }
            x += span.measure_advance();
        }
        canvas.push_markup("</g>");
    }
}
