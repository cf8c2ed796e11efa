//! Assembly of a score from the measures of its MusicXML parts.

use std::collections::HashMap;

use bob_music::{Bar, Beats, Chart, Chord, Feel, Instrument, Meter, Note, Part, Score, TempoMap};
use roxmltree::Node;

use super::bar_remarks::BarRemarks;
use super::chord_timing::TimedChord;
use super::measure::{Measure, PartReader};
use super::measure_repeat::MeasureRepeatExpander;
use super::navigation::{BarMarks, apply_marks};
use super::note::PlaceholderNotes;
use super::xml::{ElementExt, decode_document, parse_document};
use crate::chart_editing::{add_unsorted_chords, try_push_bar};
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::piece::Music;
use crate::remark::RemarkCollector;

/// The maximum number of parts in a score.
const MAX_PART_COUNT: usize = 1024;
/// The maximum number of measures in all parts together.
const MAX_MEASURE_COUNT: usize = 400_000;

/// The unparsed measures of one part.
struct PartElements<'a, 'input> {
    id: Option<&'a str>,
    /// The element that contains the part's music for each bar.
    measures: Vec<Node<'a, 'input>>,
}

/// The parsed measures of one part, before they are aligned with those of the other parts.
struct ParsedPart {
    /// Holds the name and the instrument, but no notes.
    header: Part<Note>,
    measures: Vec<Measure>,
}

/// Reads a partwise or timewise MusicXML document from `bytes`.
pub(crate) fn read_score(bytes: &[u8], remarks: &mut RemarkCollector) -> Result<Music> {
    let text = decode_document(bytes, remarks);
    let document = parse_document(&text)?;
    let root = document.root_element();
    let placeholders = PlaceholderNotes::detect(root);
    let mut chart = Chart { title: find_title(root).to_owned(), ..Chart::default() };
    if placeholders != PlaceholderNotes::Slashes {
        chart.feel = find_ireal_feel(root);
    }
    let score_parts_by_id: HashMap<_, _> = root
        .find_children("part-list")
        .flat_map(|part_list| part_list.find_children("score-part"))
        .map(|score_part| (score_part.attribute("id"), score_part))
        .collect();

    let mut bar_marks = Vec::new();
    let mut repeat_expander = MeasureRepeatExpander::default();
    let mut parsed_parts = Vec::new();
    for part_elements in group_measures_by_part(root, remarks)? {
        let measure_count = part_elements.measures.len();
        bar_marks.resize(bar_marks.len().max(measure_count), BarMarks::default());
        let mut reader = PartReader::new(placeholders, remarks);
        let mut measures = Vec::with_capacity(measure_count);
        for (bar_index, element) in part_elements.measures.into_iter().enumerate() {
            let measure = reader
                .read_measure(element, &mut bar_marks[bar_index])
                .map_err(|error| error.with_default_location(Location::Bar(bar_index + 1)))?;
            measures.push(measure);
        }
        let mut header = parse_part_header(score_parts_by_id.get(&part_elements.id).copied());
        header.instrument.is_drum_kit =
            reader.has_unpitched_notes && measures.iter().all(|measure| measure.notes.is_empty());
        chart.feel = chart.feel.or(reader.feel);
        resolve_trailing_chords(&mut measures, remarks);
        repeat_expander.expand_part(&mut measures, remarks)?;
        parsed_parts.push(ParsedPart { header, measures });
    }
    append_bars(&mut chart, &parsed_parts, bar_marks.len())?;
    apply_marks(&mut chart.bars, &bar_marks, remarks);
    append_chords(&mut chart, &mut parsed_parts, remarks);
    chart.tempo_map = build_tempo_map(&chart.bars, &parsed_parts);
    let parts = parsed_parts.into_iter().flat_map(|part| split_staves(part, &chart.bars)).collect();
    Music::from_parsed_score(Score { chart, parts }, false)
}

/// Returns the first non-empty text among the work title, the movement title and the title credit,
/// or an empty string if there is none.
fn find_title<'a>(root: Node<'a, '_>) -> &'a str {
    let title_credit = root.find_children("credit").find(|credit| {
        credit.find_child("credit-type").is_some_and(|kind| kind.trimmed_text() == "title")
    });
    let candidates = [
        root.find_child("work").and_then(|work| work.find_child("work-title")),
        root.find_child("movement-title"),
        title_credit.and_then(|credit| credit.find_child("credit-words")),
    ];
    let mut titles = candidates.into_iter().flatten().map(ElementExt::trimmed_text);
    titles.find(|title| !title.is_empty()).unwrap_or_default()
}

/// Returns the feel of a chart from iReal Pro, which exports its style as the lyricist.
fn find_ireal_feel(root: Node) -> Option<Feel> {
    let mut creators = root.find_child("identification")?.find_children("creator");
    creators
        .find(|creator| creator.attribute("type") == Some("lyricist"))?
        .trimmed_text()
        .parse()
        .ok()
}

/// Groups the measures under `root` by part. Fails if `root` is not a MusicXML score, or has too
/// many parts or measures.
fn group_measures_by_part<'a, 'input>(
    root: Node<'a, 'input>,
    remarks: &mut RemarkCollector,
) -> Result<Vec<PartElements<'a, 'input>>> {
    let mut parts = Vec::new();
    match root.local_name() {
        "score-partwise" => {
            for element in root.find_children("part").take(MAX_PART_COUNT + 1) {
                let measures = element.find_children("measure").collect();
                parts.push(PartElements { id: element.attribute("id"), measures });
            }
        }
        "score-timewise" => {
            let mut indices_by_id = HashMap::new();
            let elements =
                root.find_children("measure").enumerate().flat_map(|(bar_index, measure)| {
                    measure.find_children("part").map(move |element| (bar_index, element))
                });
            for (bar_index, element) in elements.take(MAX_MEASURE_COUNT + 1) {
                let id = element.attribute("id");
                let part_index = *indices_by_id.entry(id).or_insert(parts.len());
                if part_index == parts.len() {
                    parts.push(PartElements { id, measures: Vec::new() });
                }
                if parts[part_index].measures.len() != bar_index {
                    let error = ReadError::new_malformed(format!(
                        "misaligned part {}: expected it once in every <measure>",
                        quote_excerpt(id.unwrap_or_default())
                    ));
                    let location = Location::Bar(bar_index + 1);
                    remarks.tolerate_error(location, error.with_default_location(location))?;
                }
                parts[part_index].measures.push(element);
            }
        }
        tag => {
            return Err(ReadError::new_unsupported(format!(
                "unsupported root element <{tag}>: expected <score-partwise> or <score-timewise>"
            )));
        }
    }
    let measure_count: usize = parts.iter().map(|part| part.measures.len()).sum();
    if parts.len() > MAX_PART_COUNT || measure_count > MAX_MEASURE_COUNT {
        return Err(ReadError::new_over_limit(format!(
            "the score is too large: expected at most {MAX_PART_COUNT} parts, with \
             {MAX_MEASURE_COUNT} measures in total"
        )));
    }
    Ok(parts)
}

/// Gives an onset to each chord that follows the last note of one of a part's `measures`.
fn resolve_trailing_chords(measures: &mut [Measure], remarks: &mut RemarkCollector) {
    for bar_index in 0..measures.len() {
        let [measure, later_measures @ ..] = &mut measures[bar_index..] else { break };
        let is_bar_line_taken = |chord: &_| {
            later_measures.first().is_none_or(|next| {
                let first_chord = next.harmony.chords.first();
                first_chord.is_some_and(|(onset, other)| *onset <= Beats::ZERO && other != chord)
            })
        };
        let mut remarks = BarRemarks { collector: remarks, bar_index };
        measure.harmony.resolve_trailing_chords(is_bar_line_taken, &mut remarks);
    }
}

/// Creates a part with no notes from the name and the MIDI program in its `<score-part>` element.
fn parse_part_header(score_part: Option<Node>) -> Part<Note> {
    let name_element = score_part.and_then(|element| element.find_child("part-name"));
    // MusicXML numbers MIDI programs from 1.
    let program_number = score_part
        .and_then(|element| element.find_child("midi-instrument")?.find_child("midi-program"))
        .and_then(|element| element.parse_text::<u8>().ok())
        .unwrap_or(1);
    Part {
        name: name_element.map_or("", ElementExt::trimmed_text).to_owned(),
        instrument: Instrument { program: program_number.clamp(1, 128) - 1, is_drum_kit: false },
        notes: Vec::new(),
    }
}

/// Returns the length of the longest of the simultaneous `measures`. Editors pad measures with
/// overlong rests, so rests extend a bar beyond `meter` only if all parts have the same length.
fn compute_bar_length(measures: &[&Measure], meter: Meter) -> Beats {
    let is_length_confirmed = measures.iter().all(|measure| measure.length == measures[0].length)
        && measures.iter().any(|measure| measure.is_implicit || !measure.notes.is_empty());
    let compute_effective_length = |measure: &&Measure| {
        let mut note_ends =
            measure.notes.iter().map(|(_, note)| note.end().remove_rounding_error());
        if is_length_confirmed || note_ends.any(|end| end > meter.length()) {
            measure.length
        } else {
            measure.length.min(meter.length())
        }
    };
    let max_length = measures.iter().map(compute_effective_length).max();
    max_length.filter(|&length| length > Beats::ZERO).unwrap_or(meter.length())
}

/// Appends `bar_count` bars without signs to `chart`. The keys come from the first pitched part
/// that has any.
fn append_bars(chart: &mut Chart, parts: &[ParsedPart], bar_count: usize) -> Result<()> {
    let mut measures_by_bar = vec![Vec::new(); bar_count];
    for part in parts {
        for (measure, bar_measures) in part.measures.iter().zip(&mut measures_by_bar) {
            bar_measures.push(measure);
        }
    }
    let key_part = parts.iter().find(|part| {
        !part.header.instrument.is_drum_kit
            && part.measures.iter().any(|measure| measure.key.is_some())
    });
    let mut meter = Meter::default();
    for (bar_index, measures) in measures_by_bar.iter().enumerate() {
        meter = measures.iter().find_map(|measure| measure.meter).unwrap_or(meter);
        let key = key_part.and_then(|part| part.measures.get(bar_index)?.key);
        let length = compute_bar_length(measures, meter);
        try_push_bar(chart, Bar { length, key, ..Bar::from_meter(meter) })?;
    }
    Ok(())
}

/// Moves the chords of `parts` to `chart`. Each bar takes those of the first part that has any in
/// it, and a drum part comes last.
fn append_chords(chart: &mut Chart, parts: &mut [ParsedPart], remarks: &mut RemarkCollector) {
    let mut parts: Vec<_> = parts.iter_mut().collect();
    parts.sort_by_key(|part| part.header.instrument.is_drum_kit);
    let mut chords_by_bar: Vec<Vec<TimedChord>> = vec![Vec::new(); chart.bars.len()];
    for part in parts {
        for (bar_index, (measure, bar_chords)) in
            part.measures.iter_mut().zip(&mut chords_by_bar).enumerate()
        {
            let chords = std::mem::take(&mut measure.harmony.chords);
            let to_class = |(_, chord): &TimedChord| chord.as_ref().map(Chord::harmony_class);
            if bar_chords.is_empty() {
                *bar_chords = chords;
            } else if !chords.is_empty()
                && !chords.iter().map(to_class).eq(bar_chords.iter().map(to_class))
            {
                remarks.add(
                    Location::Bar(bar_index + 1),
                    "ignored chords that differ from those of an earlier part",
                );
            }
        }
    }
    let mut chords = Vec::new();
    for (bar_chords, bar) in chords_by_bar.into_iter().zip(&chart.bars) {
        let to_absolute =
            |(offset, chord): TimedChord| ((bar.start + offset).max(Beats::ZERO), chord);
        chords.extend(bar_chords.into_iter().map(to_absolute));
    }
    chords.sort_by_key(|(onset, _)| *onset);
    report_lost_chords(chart, &chords, remarks);
    add_unsorted_chords(chart, chords);
}

/// Adds a remark for each of the sorted `chords` that would never sound in `chart`.
fn report_lost_chords(chart: &Chart, chords: &[TimedChord], remarks: &mut RemarkCollector) {
    for (index, (onset, chord)) in chords.iter().enumerate() {
        let message = match chords.get(index + 1) {
            _ if *onset >= chart.length() => "ignored a chord after the last bar",
            Some((next_onset, next_chord)) if next_onset == onset && next_chord != chord => {
                "kept only the last of several chords at the same position"
            }
            _ => continue,
        };
        remarks.add(Location::Bar(chart.find_bar_index(*onset) + 1), message);
    }
}

/// Merges the tempo changes of all `parts`. They are listed last part first, so that the first
/// part's tempo takes precedence at equal times.
fn build_tempo_map(bars: &[Bar], parts: &[ParsedPart]) -> TempoMap {
    let mut tempos = Vec::new();
    for part in parts.iter().rev() {
        for (measure, bar) in part.measures.iter().zip(bars) {
            for &(offset, tempo) in &measure.tempos {
                tempos.push(((bar.start + offset).to_played(), tempo));
            }
        }
    }
    TempoMap::new(tempos)
}

/// Converts `part` to one [`Part`] per staff, with absolute onsets. This separates the two hands of
/// a piano part.
fn split_staves(part: ParsedPart, bars: &[Bar]) -> Vec<Part<Note>> {
    let ParsedPart { header, measures } = part;
    let mut staves = vec![header.clone()];
    for (measure, bar) in measures.into_iter().zip(bars) {
        for (staff_index, note) in measure.notes {
            let staff_index = usize::from(staff_index);
            while staves.len() <= staff_index {
                let name = format!("{} (staff {})", header.name, staves.len() + 1);
                staves.push(Part { name, ..header.clone() });
            }
            staves[staff_index].notes.push(Note { onset: bar.start + note.onset, ..note });
        }
    }
    staves
}
