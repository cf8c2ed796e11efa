//! Reading of a CSV table of notes, as BoB writes it or as a spreadsheet saves it.

use std::collections::HashMap;

use bob_music::{MAX_BAR_COUNT, Note, Part, PlayedBeats, Seconds, TempoMap};

use super::write::strip_formula_guard;
use crate::csv_table::{CsvRow, CsvTable};
use crate::error::{Location, ReadError, Result};
use crate::note_list::{
    MIN_DURATION_BEATS, NoteListMetadata, RawNote, read_note_list, validate_note,
};
use crate::piece::{Music, Piece};
use crate::remark::RemarkCollector;

/// The columns that identify a table of notes.
pub(crate) const REQUIRED_COLUMNS: [&str; 3] = ["pitch", "onset", "duration"];

/// The maximum number of bars in all pieces, beyond one for each row. Without it, each short row
/// could be a piece of [`MAX_BAR_COUNT`] bars.
const MAX_EXTRA_BAR_COUNT: usize = 5 * MAX_BAR_COUNT;
/// The error in a difference of two times that were written with six decimal places.
const WRITTEN_TOLERANCE_SECONDS: Seconds = Seconds(2e-6);
/// The largest deviation from a steady tempo. It allows for rounding to two decimal places.
const STEADY_TOLERANCE_SECONDS: Seconds = Seconds(0.011);

/// The onset of a note in both of the table's units.
#[derive(Clone, Copy)]
struct TimePoint {
    beats: PlayedBeats,
    seconds: Seconds,
}

/// Reads one piece for each value of the `piece` column, in order of first appearance.
pub(crate) fn read_table(text: &str, file_remarks: &mut RemarkCollector) -> Result<Vec<Piece>> {
    let table = CsvTable::parse_text(text, &REQUIRED_COLUMNS)?;
    file_remarks.add(
        Location::Unknown,
        "the table has no bar lines, so its onsets were read as quarter notes in 4/4 with no pickup",
    );
    let mut remaining_bar_count = MAX_EXTRA_BAR_COUNT + table.rows().count();
    let mut pieces = Vec::new();
    for (title, rows) in group_rows(table.rows().collect(), "piece")? {
        let mut remarks = RemarkCollector::default();
        let music = read_piece(title, rows, &mut remarks);
        let bar_count = music.as_ref().map_or(0, |music| music.chart().bars.len());
        remaining_bar_count = remaining_bar_count.checked_sub(bar_count).ok_or_else(|| {
            ReadError::new_over_limit(format!(
                "the table's pieces exceed the limit of {MAX_EXTRA_BAR_COUNT} bars without notes"
            ))
        })?;
        let piece = Piece { title: title.to_owned(), ..Piece::new(pieces.len() + 1, music) };
        pieces.push(piece.with_remarks(remarks));
    }
    Ok(pieces)
}

/// Groups `rows` by their text in `column`, in order of first appearance. Fails if only some of
/// those cells are empty, because their rows could belong to any group.
fn group_rows<'a>(rows: Vec<CsvRow<'a>>, column: &str) -> Result<Vec<(&'a str, Vec<CsvRow<'a>>)>> {
    let mut groups: Vec<(&str, Vec<CsvRow>)> = Vec::new();
    let mut group_indices = HashMap::new();
    for row in rows {
        let name = strip_formula_guard(row.cell_text(column));
        let index = *group_indices.entry(name).or_insert(groups.len());
        if index == groups.len() {
            groups.push((name, Vec::new()));
        }
        groups[index].1.push(row);
    }
    match group_indices.get("") {
        Some(&index) if groups.len() > 1 => Err(ReadError::new_malformed(format!(
            "empty cell in the {column} column: expected a name in every row or in none"
        ))
        .with_default_location(groups[index].1[0].location())),
        _ => Ok(groups),
    }
}

/// Reads the `rows` of one piece, with a part for each value of the `part` column.
fn read_piece(title: &str, rows: Vec<CsvRow>, remarks: &mut RemarkCollector) -> Result<Music> {
    let tempo_map = read_tempo_map(&rows, remarks)?;
    let mut parts = Vec::new();
    for (name, rows) in group_rows(rows, "part")? {
        let notes = (1..).zip(&rows).map(|(number, row)| read_note(row, number, remarks));
        let notes = notes.collect::<Result<_>>()?;
        parts.push(Part { name: name.to_owned(), instrument: Default::default(), notes });
    }
    let metadata = NoteListMetadata { title: title.to_owned(), ..NoteListMetadata::default() };
    let mut music = read_note_list(&parts, &metadata)?;
    match &mut music {
        Music::Score(score) => score.chart.tempo_map = tempo_map,
        Music::Performance(performance) => performance.chart.tempo_map = tempo_map,
    }
    Ok(music)
}

fn read_note(row: &CsvRow, note_number: usize, remarks: &mut RemarkCollector) -> Result<RawNote> {
    let mut duration = PlayedBeats(row.parse_number("duration")?);
    // A MIDI note may be released on the tick on which it starts.
    if (PlayedBeats::ZERO..MIN_DURATION_BEATS).contains(&duration) {
        duration = MIN_DURATION_BEATS;
        remarks.add(row.location(), format_args!("lengthened a note to {duration} quarter notes"));
    }
    let note = RawNote {
        onset: PlayedBeats(row.parse_number("onset")?),
        duration,
        pitch: row.parse_number("pitch")?,
        velocity: row.parse_optional_number("velocity")?.unwrap_or(Note::MEZZO_FORTE.into()),
    };
    validate_note(&note, note_number)
        .map_err(|error| error.with_default_location(row.location()))?;
    Ok(note)
}

/// Builds the tempo map under which each onset in `rows` occurs at its time in the `seconds`
/// column. The map is empty if that column does not determine a tempo.
fn read_tempo_map(rows: &[CsvRow], remarks: &mut RemarkCollector) -> Result<TempoMap> {
    let mut located_points = Vec::new();
    for row in rows {
        if let Some(seconds) = row.parse_optional_number("seconds")? {
            let beats = PlayedBeats(row.parse_number("onset")?);
            located_points.push((TimePoint { beats, seconds: Seconds(seconds) }, row.location()));
        }
    }
    located_points.sort_by(|(a, _), (b, _)| a.beats.total_cmp(&b.beats));
    // Notes that are almost simultaneous may have been rounded to the same time in either unit.
    located_points.dedup_by(|(b, _), (a, _)| a.beats == b.beats || a.seconds == b.seconds);
    if let Some([_, (_, location)]) =
        located_points.array_windows().find(|[(a, _), (b, _)]| b.seconds < a.seconds)
    {
        remarks
            .add(*location, "ignored the seconds column, which decreases as the onset increases");
        return Ok(TempoMap::default());
    }
    let points: Vec<TimePoint> = located_points.into_iter().map(|(point, _)| point).collect();
    let [first, .., last] = points[..] else { return Ok(TempoMap::default()) };

    let align_start = |tempo_map: TempoMap| {
        let start_seconds = first.seconds - tempo_map.beats_to_seconds(first.beats);
        let is_delayed = start_seconds.abs() > WRITTEN_TOLERANCE_SECONDS;
        if is_delayed { tempo_map.with_start_seconds(start_seconds) } else { tempo_map }
    };
    let steady_map = align_start(TempoMap::from_tempo(compute_tempo(first, last)));
    if points.iter().all(|point| {
        (steady_map.beats_to_seconds(point.beats) - point.seconds).abs() < STEADY_TOLERANCE_SECONDS
    }) {
        return Ok(steady_map);
    }
    let tempos =
        points.array_windows().map(|&[start, end]| (start.beats, compute_tempo(start, end)));
    Ok(align_start(TempoMap::new(tempos.collect())))
}

/// Returns the tempo from `start` to `end` in quarter notes per minute. It is an integer if the
/// precision of the table allows that.
fn compute_tempo(start: TimePoint, end: TimePoint) -> f64 {
    let seconds = end.seconds - start.seconds;
    let tempo_seconds_product = 60.0 * (end.beats - start.beats).to_f64();
    let tempo = tempo_seconds_product / seconds.to_f64();
    let rounding_error = Seconds(tempo_seconds_product / tempo.round()) - seconds;
    if rounding_error.abs() < WRITTEN_TOLERANCE_SECONDS { tempo.round() } else { tempo }
}
