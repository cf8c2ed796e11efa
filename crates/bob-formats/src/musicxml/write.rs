//! Writing of a score as a partwise MusicXML document.

use bob_music::notation::{
    Symbol, Voice, assign_voices, build_staves, needs_bass_clef, round_to_notatable,
    select_tempo_marks,
};
use bob_music::{Bar, Beats, Chart, Note, Part, RepeatSigns, Score};

use super::harmony::format_harmony;
use super::padding::pad_irregular_bars;
use super::write_note::NoteWriter;
use super::xml::escape_xml;
use crate::macros::{append_line, append_text};

/// MuseScore discards any further voices on a staff.
const MAX_VOICES_PER_STAFF: usize = 4;

const DOCUMENT_START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN" "http://www.musicxml.org/dtds/partwise.dtd">
<score-partwise version="4.0">
"#;

/// The voices of a part that are written on one staff, which becomes one MusicXML part.
struct Staff<'a> {
    part: &'a Part<Note>,
    voices: &'a [Voice],
}

/// Writes `score` as MusicXML 4.0 at sounding pitch. Each pitched part has one staff for every four
/// voices.
pub fn write_score(score: &Score) -> String {
    let score = &*pad_irregular_bars(score);
    let parts = build_staves(score);
    let voices_by_part: Vec<_> = parts.iter().map(|part| assign_voices(&part.notes)).collect();
    let mut staves = Vec::new();
    for (part, voices) in parts.iter().zip(&voices_by_part) {
        staves.extend(voices.chunks(MAX_VOICES_PER_STAFF).map(|voices| Staff { part, voices }));
    }

    let mut output = DOCUMENT_START.to_owned();
    let title = escape_xml(&score.chart.title);
    append_line!(output, "<work><work-title>{title}</work-title></work>");
    output += "<identification><encoding><software>BoB</software></encoding></identification>\n";
    write_part_list(&mut output, &staves);
    for (id, staff) in (1..).zip(&staves) {
        append_line!(output, r#"<part id="P{id}">"#);
        write_measures(&mut output, staff, &score.chart, id == 1);
        output += "</part>\n";
    }
    output + "</score-partwise>\n"
}

fn write_part_list(output: &mut String, staves: &[Staff]) {
    output.push_str("<part-list>\n");
    for (id, staff) in (1..).zip(staves) {
        let name = escape_xml(&staff.part.name);
        let program_number = staff.part.instrument.program + 1;
        append_line!(
            output,
            r#"<score-part id="P{id}"><part-name>{name}</part-name><score-instrument id="I{id}"><instrument-name>{name}</instrument-name></score-instrument>"#
        );
        append_line!(
            output,
            r#"<midi-instrument id="I{id}"><midi-program>{program_number}</midi-program></midi-instrument></score-part>"#
        );
    }
    output.push_str("</part-list>\n");
}

/// Writes every measure of `staff`. Chords, tempos and jumps are written only if `is_top_staff`.
fn write_measures(output: &mut String, staff: &Staff, chart: &Chart, is_top_staff: bool) {
    // The indices are the bar, the voice and the symbol.
    let symbols_by_bar: Vec<Vec<Vec<Symbol>>> = chart
        .bars
        .iter()
        .map(|bar| staff.voices.iter().map(|voice| build_bar_symbols(voice, bar)).collect())
        .collect();
    let annotations = if is_top_staff { build_annotations(chart) } else { Vec::new() };
    let durations = symbols_by_bar.iter().flatten().flatten().map(|symbol| symbol.duration);
    let division_length = durations
        .chain(annotations.iter().map(|annotation| annotation.onset))
        .fold(Beats::QUARTER, Beats::compute_gcd);
    let mut annotations = annotations.iter().peekable();
    let mut note_writers: Vec<NoteWriter> = (1..=staff.voices.len())
        .map(|voice_number| NoteWriter::new(voice_number, division_length))
        .collect();

    for (bar_index, (bar, voice_symbols)) in chart.bars.iter().zip(&symbols_by_bar).enumerate() {
        let previous_bar = chart.bars[..bar_index].last();
        let bar_number = bar_index + usize::from(!chart.has_pickup());
        let is_overlong_rest = bar.length > bar.meter.length()
            && voice_symbols.iter().all(|symbols| has_only_rests(symbols));
        let is_implicit = bar.missing_length > Beats::ZERO || is_overlong_rest;
        let implicit_attribute = if is_implicit { r#" implicit="yes""# } else { "" };
        append_line!(output, r#"<measure number="{bar_number}"{implicit_attribute}>"#);
        write_attributes(output, bar, previous_bar, division_length, staff.part);
        write_left_barline(output, bar.signs, previous_bar);
        if is_top_staff {
            write_jump_targets(output, bar.signs);
        }
        for (voice_index, symbols) in voice_symbols.iter().enumerate() {
            if voice_index > 0 {
                if has_only_rests(symbols) {
                    continue;
                }
                let bar_length = round_to_notatable(bar.end()) - round_to_notatable(bar.start);
                let duration = bar_length.count_steps(division_length);
                append_line!(output, "<backup><duration>{duration}</duration></backup>");
            }
            for symbol in symbols {
                let symbol_end = symbol.onset + symbol.duration;
                while let Some(annotation) = annotations.next_if(|next| next.onset < symbol_end) {
                    let offset = (annotation.onset - symbol.onset).count_steps(division_length);
                    annotation.write_element(output, offset);
                }
                note_writers[voice_index].write_symbol(output, symbol, bar);
            }
        }
        if is_top_staff {
            write_jump_directions(output, bar.signs);
        }
        write_right_barline(output, bar.signs, chart.bars.get(bar_index + 1));
        output.push_str("</measure>\n");
    }
}

fn has_only_rests(symbols: &[Symbol]) -> bool {
    symbols.iter().all(|symbol| symbol.notes.is_empty())
}

/// Returns the symbols of `voice` in `bar`. A single whole or breve rest denotes a full bar of the
/// meter, so in a bar of another length it is split in half.
fn build_bar_symbols<'a>(voice: &'a Voice, bar: &Bar) -> Vec<Symbol<'a>> {
    let symbols = voice.build_symbols(bar, &[]);
    if let [rest] = &symbols[..]
        && rest.notes.is_empty()
        && rest.note_value >= Beats::new(4, 1)
        && bar.length != bar.meter.length()
    {
        return voice.build_symbols(bar, &[bar.start + bar.length.scale_by(1, 2)]);
    }
    symbols
}

/// A `<harmony>` or `<direction>` element, split at the position of its optional `<offset>`.
struct Annotation {
    onset: Beats,
    prefix: String,
    suffix: String,
}

impl Annotation {
    /// Creates a `<direction>` from the XML of its visible `contents` and its `sound` element.
    fn from_direction(onset: Beats, contents: &str, sound: &str) -> Self {
        Self {
            onset,
            prefix: format!(
                r#"<direction placement="above"><direction-type>{contents}</direction-type>"#
            ),
            suffix: format!("{sound}</direction>"),
        }
    }

    /// Writes the element, to take effect `offset_divisions` after the current position.
    fn write_element(&self, output: &mut String, offset_divisions: i64) {
        output.push_str(&self.prefix);
        if offset_divisions > 0 {
            append_text!(output, r#"<offset sound="yes">{offset_divisions}</offset>"#);
        }
        append_line!(output, "{}", self.suffix);
    }
}

/// Returns the tempo marks, the feel and the chord symbols of `chart`, sorted by onset.
fn build_annotations(chart: &Chart) -> Vec<Annotation> {
    let mut annotations = Vec::new();
    for (onset, tempo) in select_tempo_marks(chart) {
        let metronome = format!(
            "<metronome><beat-unit>quarter</beat-unit><per-minute>{}</per-minute></metronome>",
            tempo.round()
        );
        let sound = format!(r#"<sound tempo="{tempo}"/>"#);
        annotations.push(Annotation::from_direction(onset, &metronome, &sound));
    }
    if let Some(feel) = chart.feel {
        let words = format!("<words>{feel}</words>");
        annotations.push(Annotation::from_direction(Beats::ZERO, &words, ""));
    }
    annotations.extend(chart.chords.iter().map(|change| Annotation {
        onset: round_to_notatable(change.onset),
        prefix: format!("<harmony>{}", format_harmony(change.chord.as_ref())),
        suffix: "</harmony>".to_owned(),
    }));
    annotations.sort_by_key(|annotation| annotation.onset);
    annotations
}

/// Writes an `<attributes>` element if `bar` is the first bar, or changes the key or the meter.
fn write_attributes(
    output: &mut String,
    bar: &Bar,
    previous_bar: Option<&Bar>,
    division_length: Beats,
    part: &Part<Note>,
) {
    let mut children = String::new();
    if previous_bar.is_none() {
        let divisions = Beats::QUARTER.count_steps(division_length);
        append_line!(children, "<divisions>{divisions}</divisions>");
    }
    if let Some(key) = bar.key
        && previous_bar.is_none_or(|previous| previous.key != bar.key)
    {
        append_line!(
            children,
            "<key><fifths>{}</fifths><mode>{}</mode></key>",
            key.signature(),
            key.mode.name()
        );
    }
    if previous_bar.is_none_or(|previous| previous.meter != bar.meter) {
        append_line!(
            children,
            "<time><beats>{}</beats><beat-type>{}</beat-type></time>",
            bar.meter.numerator(),
            bar.meter.denominator()
        );
    }
    if previous_bar.is_none() {
        let (sign, line) = if needs_bass_clef(&part.notes) { ('F', 4) } else { ('G', 2) };
        append_line!(children, "<clef><sign>{sign}</sign><line>{line}</line></clef>");
    }
    if !children.is_empty() {
        append_line!(output, "<attributes>\n{children}</attributes>");
    }
}

/// Writes a `<direction>` at the current position, with visible `contents` and a `<sound>` element.
fn write_direction(output: &mut String, contents: &str, sound_attribute: &str) {
    append_line!(
        output,
        r#"<direction placement="above"><direction-type>{contents}</direction-type><sound {sound_attribute}/></direction>"#
    );
}

/// Writes the segno and coda signs, which belong at the start of a bar.
fn write_jump_targets(output: &mut String, signs: RepeatSigns) {
    if signs.segno {
        write_direction(output, "<segno/>", r#"segno="segno""#);
    }
    if signs.coda {
        write_direction(output, "<coda/>", r#"coda="coda""#);
    }
}

/// Writes "To Coda", "Fine" and any da capo or dal segno, which belong at the end of a bar.
fn write_jump_directions(output: &mut String, signs: RepeatSigns) {
    if signs.to_coda {
        write_direction(output, "<words>To Coda</words>", r#"tocoda="coda""#);
    }
    if signs.fine {
        write_direction(output, "<words>Fine</words>", r#"fine="yes""#);
    }
    if let Some(jump) = signs.jump {
        let qualifier = if jump.takes_repeats || jump.to_segno { "" } else { " senza rep." };
        let sound_attribute = if jump.to_segno { r#"dalsegno="segno""# } else { r#"dacapo="yes""# };
        write_direction(output, &format!("<words>{jump}{qualifier}</words>"), sound_attribute);
    }
}

/// Writes a left `<barline>` if the bar with `signs` starts an ending or a repeat.
fn write_left_barline(output: &mut String, signs: RepeatSigns, previous_bar: Option<&Bar>) {
    let mut children = String::new();
    let starts_ending = !signs.ending.is_empty()
        && previous_bar.is_none_or(|previous| {
            previous.signs.ending != signs.ending || previous.signs.repeat_end.is_some()
        });
    if starts_ending {
        append_text!(children, r#"<ending number="{}" type="start"/>"#, signs.ending);
    }
    if signs.repeat_start {
        children += r#"<repeat direction="forward"/>"#;
    }
    if !children.is_empty() {
        append_line!(output, r#"<barline location="left">{children}</barline>"#);
    }
}

/// Writes a right `<barline>` if the bar with `signs` ends an ending, a repeat or the piece.
fn write_right_barline(output: &mut String, signs: RepeatSigns, next_bar: Option<&Bar>) {
    let mut children = String::new();
    let ends_repeat = signs.repeat_end.is_some();
    if ends_repeat || next_bar.is_none() {
        children += "<bar-style>light-heavy</bar-style>\n";
    }
    if !signs.ending.is_empty()
        && (ends_repeat || next_bar.is_none_or(|next| next.signs.ending != signs.ending))
    {
        let ending_type = if ends_repeat { "stop" } else { "discontinue" };
        append_line!(children, r#"<ending number="{}" type="{ending_type}"/>"#, signs.ending);
    }
    match signs.repeat_end {
        None => {}
        Some(2) => append_line!(children, r#"<repeat direction="backward"/>"#),
        Some(count) => append_line!(children, r#"<repeat direction="backward" times="{count}"/>"#),
    }
    if !children.is_empty() {
        append_line!(output, "<barline location=\"right\">\n{children}</barline>");
    }
}
