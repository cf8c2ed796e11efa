//! Writing of a score as an ABC tune.

use bob_music::notation::{
    Symbol, Voice, assign_voices, build_staves, needs_bass_clef, round_to_notatable,
    select_tempo_marks,
};
use bob_music::{Bar, Beats, Chart, Key, Meter, Mode, Note, Score};

use crate::macros::{append_line, append_text};

const BARS_PER_LINE: usize = 4;
/// The accidentals from double flat to double sharp.
const ACCIDENTALS: [&str; 5] = ["__", "_", "=", "^", "^^"];

/// A chord symbol or an inline tempo field, which is written before the note at `onset`.
struct Annotation {
    onset: Beats,
    text: String,
}

/// Formats the `X:` line that starts a tune, including its line feed.
pub fn format_reference_line(reference_number: usize) -> String {
    format!("X:{reference_number}\n")
}

/// Writes `score` as an ABC tune, without the line from [`format_reference_line`]. Each voice of
/// each pitched part becomes an ABC voice.
pub fn write_tune(score: &Score) -> String {
    let chart = &score.chart;
    let mut output = format!("T:{}\n", escape_text(&chart.title));
    if let Some(feel) = chart.feel {
        append_line!(output, "R:{feel}");
    }
    append_line!(output, "M:{}\nL:1/8", chart.bars.first().copied().unwrap_or_default().meter);
    let mut annotations = Vec::new();
    for (onset, tempo) in select_tempo_marks(chart) {
        let field = format!("Q:1/4={}", tempo.round().max(1.0));
        if onset == Beats::ZERO {
            append_line!(output, "{field}");
        } else {
            annotations.push(Annotation { onset, text: format!("[{field}]") });
        }
    }
    append_line!(output, "K:{}", format_key(chart.initial_key()));
    for change in &chart.chords {
        let symbol = change.chord.as_ref().map_or("N.C.", |chord| &chord.symbol);
        let onset = round_to_notatable(change.onset);
        annotations.push(Annotation { onset, text: format!("\"{symbol}\"") });
    }
    annotations.sort_by_key(|annotation| annotation.onset);

    let parts = build_staves(score);
    let voices: Vec<_> = parts
        .iter()
        .flat_map(|part| assign_voices(&part.notes).into_iter().map(move |voice| (part, voice)))
        .collect();
    for (voice_id, (part, voice)) in (1..).zip(&voices) {
        let has_bass_clef = needs_bass_clef(&part.notes);
        if voices.len() > 1 || has_bass_clef {
            let name = escape_text(&part.name).replace('"', "'");
            let clef = if has_bass_clef { " clef=bass" } else { "" };
            append_line!(output, "V:{voice_id} name=\"{name}\"{clef}");
        }
        let mut writer =
            VoiceWriter { output: &mut output, altered_letters: Vec::new(), is_in_slur: false };
        writer.write_bars(voice, chart, if voice_id == 1 { &annotations } else { &[] });
    }
    output
}

fn escape_text(text: &str) -> String {
    text.replace(char::is_control, " ").replace('\\', "\\\\").replace('%', "\\%")
}

fn format_key(key: Key) -> String {
    match key.mode {
        Mode::Major | Mode::Minor => key.to_string(),
        mode => format!("{}{}", key.tonic, &mode.name()[..3]),
    }
}

/// Formats the length of `symbol` as a multiple of the unit note length, which is an eighth note.
fn format_length(symbol: &Symbol) -> String {
    match (symbol.note_value.with_dots(symbol.dot_count) * 2).to_fraction() {
        (1, 1) => String::new(),
        (1, 2) => "/".to_owned(),
        (numerator, 1) => numerator.to_string(),
        (numerator, denominator) => format!("{numerator}/{denominator}"),
    }
}

/// Returns the length of a beam group in `meter`. ABC beams notes that have no space between them.
fn compute_beam_length(meter: Meter) -> Beats {
    if meter.is_compound() {
        meter.pulse_length()
    } else if meter.numerator() == 4 {
        Beats::new(2, 1)
    } else {
        Beats::QUARTER
    }
}

/// Appends the music of one voice to `output`.
struct VoiceWriter<'a> {
    output: &'a mut String,
    /// The letters that have had an accidental in the current bar. Programs disagree on the scope of
    /// an accidental, so every later note with such a letter gets an explicit one.
    altered_letters: Vec<char>,
    is_in_slur: bool,
}

impl VoiceWriter<'_> {
    /// Writes every bar of `voice`. `annotations` must be sorted by onset.
    fn write_bars(&mut self, voice: &Voice, chart: &Chart, mut annotations: &[Annotation]) {
        for (bar_index, bar) in chart.bars.iter().enumerate() {
            let is_last_bar = bar_index + 1 == chart.bars.len();
            let bar_end = round_to_notatable(bar.end());
            let split_index = annotations.partition_point(|annotation| annotation.onset < bar_end);
            let (bar_annotations, later_annotations) = annotations.split_at(split_index);
            annotations = later_annotations;

            self.write_bar_start(bar, chart.bars[..bar_index].last());
            self.write_bar_contents(voice, bar, bar_annotations);
            self.write_bar_end(bar, is_last_bar);
            let full_bar_count = bar_index + 1 - usize::from(chart.has_pickup());
            if is_last_bar || (bar_index > 0 && full_bar_count.is_multiple_of(BARS_PER_LINE)) {
                self.output.push('\n');
            }
        }
    }

    fn write_bar_start(&mut self, bar: &Bar, previous_bar: Option<&Bar>) {
        self.altered_letters.clear();
        if bar.signs.repeat_start {
            let repeat_sign = if self.output.ends_with('|') { ":" } else { "|:" };
            self.output.push_str(repeat_sign);
        }
        if !bar.signs.ending.is_empty()
            && previous_bar.is_none_or(|previous| previous.signs.ending != bar.signs.ending)
        {
            append_text!(self.output, " [{} ", bar.signs.ending);
        }
        if previous_bar.is_some_and(|previous| previous.meter != bar.meter) {
            append_text!(self.output, " [M:{}]", bar.meter);
        }
        if previous_bar.is_some_and(|previous| previous.key != bar.key) {
            append_text!(self.output, " [K:{}]", format_key(bar.key.unwrap_or_default()));
        }
        if bar.signs.segno {
            self.output.push_str(" !segno!");
        }
        if bar.signs.coda {
            self.output.push_str(" !coda!");
        }
    }

    /// Writes the symbols of `bar`. A note that spans the onset of one of `annotations` is split
    /// there.
    fn write_bar_contents(&mut self, voice: &Voice, bar: &Bar, annotations: &[Annotation]) {
        let split_times: Vec<Beats> =
            annotations.iter().map(|annotation| annotation.onset).collect();
        let beam_length = compute_beam_length(bar.meter);
        for symbol in voice.build_symbols(bar, &split_times) {
            if (symbol.onset - bar.downbeat()).is_multiple_of(beam_length)
                || symbol.tuplet.is_some_and(|tuplet| tuplet.index == 0)
            {
                self.output.push(' ');
            }
            for annotation in annotations {
                if annotation.onset == symbol.onset {
                    self.output.push_str(&annotation.text);
                }
            }
            self.write_symbol(&symbol, bar);
        }
    }

    fn write_bar_end(&mut self, bar: &Bar, is_last_bar: bool) {
        if bar.signs.to_coda {
            self.output.push_str(" !dacoda!");
        }
        if bar.signs.fine {
            self.output.push_str(" !fine!");
        }
        if let Some(jump) = bar.signs.jump {
            append_text!(self.output, " \"^{jump}\"");
        }
        let colon_count = bar.signs.repeat_end.unwrap_or(0).saturating_sub(1);
        append_text!(self.output, " {}|", ":".repeat(colon_count.into()));
        if is_last_bar && colon_count == 0 {
            self.output.push(']');
        }
    }

    /// Writes one note, chord or rest, with its tuplet, slur, fermata and ties.
    fn write_symbol(&mut self, symbol: &Symbol, bar: &Bar) {
        if let Some(tuplet) = symbol.tuplet
            && tuplet.index == 0
        {
            match (tuplet.actual_notes, tuplet.normal_notes, tuplet.symbol_count) {
                (3, 2, 3) => self.output.push_str("(3"),
                (actual, normal, count) => append_text!(self.output, "({actual}:{normal}:{count}"),
            }
        }
        if symbol.starts_phrase() && !self.is_in_slur {
            self.is_in_slur = true;
            self.output.push('(');
        }
        let ends_phrase = symbol.ends_phrase();
        if ends_phrase && !self.is_in_slur {
            self.output.push_str("!breath!");
        }
        if symbol.has_fermata() {
            self.output.push('H');
        }

        let length = format_length(symbol);
        let is_chord = symbol.notes.len() > 1;
        if symbol.notes.is_empty() {
            append_text!(self.output, "z{length}");
        } else if is_chord {
            self.output.push('[');
        }
        for note in symbol.notes {
            self.write_pitch(note, bar);
            self.output.push_str(&length);
            if !symbol.ends_notes() || note.open_tie {
                self.output.push('-');
            }
        }
        if is_chord {
            self.output.push(']');
        }

        if ends_phrase && self.is_in_slur {
            self.is_in_slur = false;
            self.output.push(')');
        }
    }

    /// Writes the accidental, letter and octave marks of `note`.
    fn write_pitch(&mut self, note: &Note, bar: &Bar) {
        let name = note.spelling.unwrap_or_default();
        let letter = name.letter();
        let needs_accidental = name.sharp_count()
            != bar.key.unwrap_or_default().count_sharps_on(letter)
            || self.altered_letters.contains(&letter)
            || note.onset < bar.start;
        if needs_accidental {
            self.altered_letters.push(letter);
            self.output.push_str(ACCIDENTALS[(name.sharp_count() + 2) as usize]);
        }
        let octave = name.compute_octave(note.pitch);
        if octave >= 5 {
            self.output.push(letter.to_ascii_lowercase());
            self.output.push_str(&"'".repeat(octave as usize - 5));
        } else {
            self.output.push(letter);
            self.output.push_str(&",".repeat((4 - octave) as usize));
        }
    }
}
