//! Drawing of a sheet's heading, which has the feel, the tempo, the transposition and the legend.

use bob_music::{Beats, Chart, Meter, NoteFunction};

use super::canvas::Canvas;
use super::font::{Glyph, fit_font_size, measure_text};
use super::geometry::{Point, SHEET_WIDTH};
use super::highlights::{PatternHighlight, get_pattern_colour};
use super::transposition::Transposition;

const HEADING_FONT_SIZE: f64 = 17.0;
const HEADING_BASELINE: f64 = 24.0;
const LEGEND_FONT_SIZE: f64 = 15.0;
/// The legend's caption for each of [`NoteFunction::ALL`].
const FUNCTION_CAPTIONS: [&str; 4] = ["chord tone", "colour tone", "approach", "outside"];

/// Draws the feel and the initial `tempo` on the left, and the `transposition` on the right.
pub(super) fn draw_heading(
    chart: &Chart,
    tempo: Option<f64>,
    transposition: Transposition,
) -> Canvas {
    let mut canvas = Canvas::default();
    let mut x = 0.0;
    if let Some(feel) = chart.feel {
        let mut feel_name = feel.to_string();
        feel_name[..1].make_ascii_uppercase();
        canvas.draw_text("tempo", &feel_name, (x, HEADING_BASELINE), HEADING_FONT_SIZE);
        x += measure_text(&feel_name, HEADING_FONT_SIZE) + 12.0;
    }
    if let Some(tempo) = tempo
        && let Some(first_bar) = chart.bars.first()
    {
        draw_metronome_mark(&mut canvas, tempo, first_bar.meter, (x, HEADING_BASELINE));
    }
    if transposition != Transposition::Concert {
        let caption = transposition.caption();
        let x = SHEET_WIDTH - measure_text(caption, HEADING_FONT_SIZE);
        canvas.draw_text("instrument", caption, (x, HEADING_BASELINE), HEADING_FONT_SIZE);
    }
    canvas
}

/// Draws a metronome mark for `tempo`, which is in quarter notes per minute. In a `meter` such as
/// 6/8, the mark counts dotted quarter notes.
pub(super) fn draw_metronome_mark(canvas: &mut Canvas, tempo: f64, meter: Meter, (x, y): Point) {
    canvas.draw_scaled_glyph("tempo", Glyph::QUARTER_NOTE, (x, y - 2.5), 0.55);
    let mut text_x = x + 12.0;
    let mut pulses_per_minute = tempo;
    if meter.pulse_length() == Beats::new(3, 2) {
        canvas.draw_scaled_glyph("tempo", Glyph::AUGMENTATION_DOT, (text_x - 2.0, y - 2.5), 0.7);
        text_x += 4.0;
        pulses_per_minute /= 1.5;
    }
    let text = format!("= {}", pulses_per_minute.round());
    canvas.draw_text("tempo", &text, (text_x, y), HEADING_FONT_SIZE);
}

/// Draws the legend of the colours of the note functions, on one line.
pub(super) fn draw_function_legend() -> Canvas {
    let mut canvas = Canvas::default();
    let mut x = 0.0;
    for (function, caption) in NoteFunction::ALL.into_iter().zip(FUNCTION_CAPTIONS) {
        let class = format!("legend {}", function.name());
        canvas.draw_glyph(class, Glyph::BLACK_NOTEHEAD, (x, 11.0));
        canvas.draw_text("legend", caption, (x + 18.0, 16.0), LEGEND_FONT_SIZE);
        x += measure_text(caption, LEGEND_FONT_SIZE) + 40.0;
    }
    canvas
}

/// Draws the legend of the colours of `patterns`, in two columns.
pub(super) fn draw_pattern_legend(patterns: &[PatternHighlight]) -> Canvas {
    const COLUMN_WIDTH: f64 = SHEET_WIDTH / 2.0;
    const LINE_HEIGHT: f64 = 20.0;

    let mut canvas = Canvas::default();
    for (index, pattern) in patterns.iter().enumerate() {
        let x = (index % 2) as f64 * COLUMN_WIDTH;
        let y = (index / 2) as f64 * LINE_HEIGHT;
        canvas.push_markup(format_args!(r#"<g fill="{}">"#, get_pattern_colour(index)));
        canvas.draw_rectangle("legend", (x, y + 4.0), (x + 22.0, y + 17.0));
        canvas.push_markup("</g>");
        let font_size = fit_font_size(&pattern.caption, LEGEND_FONT_SIZE, COLUMN_WIDTH - 40.0);
        canvas.draw_text("legend", &pattern.caption, (x + 28.0, y + 16.0), font_size);
    }
    canvas
}
