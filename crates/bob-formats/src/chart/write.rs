//! Writing of a chart as plain text.

use bob_music::notation::select_tempo_marks;
use bob_music::{Bar, Beats, Chart, Chord, Jump, Meter, RepeatSigns, TEMPO_RANGE_BPM};

use crate::macros::append_line;

const BARS_PER_LINE: usize = 4;
/// The maximum number of chords and slashes in a bar. Finer onsets are rounded to this grid.
const MAX_SLOTS_PER_BAR: i64 = 96;

/// Writes `chart` as a text chart with four bars per line. A change of section, key, meter or tempo
/// starts a new line after its header.
pub fn write_chart(chart: &Chart) -> String {
    let mut output = String::new();
    if !chart.title.is_empty() {
        append_line!(output, "Title: {}", chart.title);
    }
    if !chart.composer.is_empty() {
        append_line!(output, "Composer: {}", chart.composer);
    }
    if let Some(feel) = chart.feel {
        append_line!(output, "Feel: {feel}");
    }
    let mut tempo_marks = select_tempo_marks(chart).into_iter().peekable();
    let mut previous_bar = None;
    let mut line_cells = Vec::new();
    for (bar_index, bar) in chart.bars.iter().enumerate() {
        let mut new_tempo = None;
        while let Some((_, tempo)) = tempo_marks.next_if(|(onset, _)| *onset <= bar.start) {
            new_tempo = Some(tempo);
        }
        let mut headers = format_headers(bar, previous_bar, new_tempo);
        if let Some(name) = chart.section_names.get(&bar_index) {
            append_line!(headers, "[{name}]");
        }
        if !line_cells.is_empty() && (line_cells.len() == BARS_PER_LINE || !headers.is_empty()) {
            append_line!(output, "|{}", line_cells.concat());
            line_cells.clear();
        }
        output += &headers;
        line_cells.push(format_bar(chart, bar, previous_bar));
        previous_bar = Some(bar);
    }
    append_line!(output, "|{}", line_cells.concat());
    output
}

/// Formats the header lines for the key, meter and tempo that change at `bar`.
fn format_headers(bar: &Bar, previous_bar: Option<&Bar>, new_tempo: Option<f64>) -> String {
    let mut headers = String::new();
    if let Some(key) = bar.key
        && previous_bar.is_none_or(|previous| previous.key != bar.key)
    {
        append_line!(headers, "Key: {key}");
    }
    let meter = select_meter(bar);
    if previous_bar.is_none_or(|previous| select_meter(previous) != meter) {
        append_line!(headers, "Time: {meter}");
    }
    if let Some(tempo) = new_tempo {
        let (min_bpm, max_bpm) = TEMPO_RANGE_BPM.into_inner();
        append_line!(headers, "Tempo: {}", tempo.clamp(min_bpm, max_bpm));
    }
    headers
}

/// Returns the meter to write for `bar`. The format has no incomplete bars, so a pickup is written
/// in a meter of its own length.
fn select_meter(bar: &Bar) -> Meter {
    if bar.length == bar.meter.length() {
        bar.meter
    } else {
        Meter::from_bar_length(bar.length).unwrap_or(bar.meter)
    }
}

/// Formats `bar`, from after its opening bar line through its closing bar line.
fn format_bar(chart: &Chart, bar: &Bar, previous_bar: Option<&Bar>) -> String {
    let signs = bar.signs;
    let mut tokens = Vec::new();
    if !signs.ending.is_empty()
        && previous_bar.is_none_or(|previous| previous.signs.ending != signs.ending)
    {
        tokens.push(format!("{}.", signs.ending.to_string().replace(',', "+")));
    }
    if signs.segno {
        tokens.push("\"Segno\"".to_owned());
    }
    if signs.coda {
        tokens.push("\"Coda\"".to_owned());
    }
    tokens.extend(format_chord_slots(chart, bar));
    if let Some(pin) = bar.pin {
        tokens.push(format!("{{{pin}}}"));
    }
    if signs.to_coda {
        tokens.push("\"To Coda\"".to_owned());
    }
    if signs.fine {
        tokens.push("\"Fine\"".to_owned());
    }
    if let Some(jump) = signs.jump {
        tokens.push(format!("\"{}\"", remove_missing_targets(jump, chart)));
    }
    let repeat_start = if signs.repeat_start { ":" } else { "" };
    let bar_line = match signs.repeat_end {
        None => "|".to_owned(),
        Some(2) => ":|".to_owned(),
        Some(repeat_count) => format!(":| x{repeat_count} |"),
    };
    format!("{repeat_start} {} {bar_line}", tokens.join(" "))
}

/// Divides `bar` into equal slots, and returns a chord symbol or a slash for each.
fn format_chord_slots(chart: &Chart, bar: &Bar) -> Vec<String> {
    let changes: Vec<(Beats, String)> = chart
        .iter_bar_chords(bar)
        .map(|(onset, chord)| (onset - bar.start, chord.map_or("N.C.".to_owned(), format_symbol)))
        .collect();
    let meter = select_meter(bar);
    let mut slot_length =
        changes.iter().map(|(offset, _)| *offset).fold(bar.length, Beats::compute_gcd);
    // Slashes are read as beats, so the slots of a bar that needs slashes must divide a beat.
    if bar.length.count_steps(slot_length) != changes.len() as i64 {
        slot_length = slot_length.compute_gcd(Beats::new(4, meter.denominator().into()));
    }
    let max_slot_count = MAX_SLOTS_PER_BAR.max(meter.numerator().into());
    let slot_count = bar.length.count_steps(slot_length).min(max_slot_count) as usize;

    let mut slots = vec!["/".to_owned(); slot_count];
    for (offset, symbol) in changes {
        let slot_index = (offset.to_f64() / bar.length.to_f64() * slot_count as f64).round();
        slots[(slot_index as usize).min(slot_count - 1)] = symbol;
    }
    slots
}

/// Formats the symbol of `chord` as one word. Its root is a capital, because the reader may take a
/// lower-case root for minor.
fn format_symbol(chord: &Chord) -> String {
    let mut symbol = chord.symbol.replace(' ', "");
    // Other formats tolerate an unbalanced parenthesis, but the reader does not.
    if symbol.matches('(').count() != symbol.matches(')').count() {
        symbol.retain(|character| !matches!(character, '(' | ')'));
    }
    if let Some(letter) = symbol.get_mut(..1) {
        letter.make_ascii_uppercase();
    }
    symbol
}

/// Returns `jump` without its references to signs that `chart` lacks. Other formats allow such
/// references, but the text chart reader rejects them.
fn remove_missing_targets(jump: Jump, chart: &Chart) -> Jump {
    let has_sign =
        |predicate: fn(&RepeatSigns) -> bool| chart.bars.iter().any(|bar| predicate(&bar.signs));
    Jump {
        to_segno: jump.to_segno && has_sign(|signs| signs.segno),
        al_fine: jump.al_fine && has_sign(|signs| signs.fine),
        al_coda: jump.al_coda && has_sign(|signs| signs.to_coda) && has_sign(|signs| signs.coda),
        ..jump
    }
}
