//! Reader for solos of the Weimar Jazz Database. A solo is a table of notes and a table of beats,
//! both timed in seconds.

use bob_music::{
    Bar, Beats, Chart, Chord, Meter, NoteName, Part, Performance, Pitch, PlayedNote, Seconds,
    TempoMap,
};

use crate::chart_editing::try_push_bar;
use crate::csv_table::{CsvRow, CsvTable};
use crate::error::{ReadError, Result};
use crate::midi_values::validate_pitch;
use crate::piece::Music;

/// The columns that identify a melody table.
pub(crate) const MELODY_COLUMNS: [&str; 3] = ["tatum", "onset", "pitch"];
/// The velocity assigned to a note at the solo's median loudness.
const MEDIAN_VELOCITY: f64 = 84.0;
const VELOCITY_PER_DECIBEL: f64 = 2.5;
const MIN_BEAT_INTERVAL_SECONDS: Seconds = Seconds(1e-3);

/// The CSV files of one solo.
#[derive(Debug, Clone, Copy)]
pub struct SoloTables<'a> {
    /// The solo's id, which is the stem of its melody file.
    pub id: &'a str,
    /// The melody table, with one row per note.
    pub melody: &'a [u8],
    /// The beats table, with one row per beat of the accompaniment.
    pub beats: &'a [u8],
    /// The database's list of solos with their titles, keys and feels, if it is available.
    pub catalogue: Option<&'a [u8]>,
}

/// Reads a solo as a performance whose tempo map follows the accompaniment's beats.
///
/// # Errors
///
/// Fails if the melody or beats table is invalid. The error's line number refers to the melody
/// table unless its message names the beats table. An invalid catalogue is ignored.
pub fn read_solo(tables: SoloTables) -> std::result::Result<Music, ReadError> {
    let note_rows = read_notes(&CsvTable::parse_with_columns(tables.melody, &MELODY_COLUMNS)?)?;
    let first_onset_seconds = note_rows.first().map_or(Seconds::INFINITY, |note| note.onset);
    let mut chart = CsvTable::parse_with_columns(tables.beats, &["onset", "bar"])
        .and_then(|beat_table| build_chart(&beat_table, first_onset_seconds))
        .map_err(|error| error.with_context("the beats table"))?;
    let notes: Vec<_> = note_rows.iter().map(|row| row.to_played_note(&chart.tempo_map)).collect();
    while notes.last().is_some_and(|note| note.onset >= chart.length().to_played()) {
        let meter = chart.bars[chart.bars.len() - 1].meter;
        try_push_bar(&mut chart, Bar::from_meter(meter))?;
    }

    let catalogue =
        tables.catalogue.and_then(|bytes| CsvTable::parse_with_columns(bytes, &["id"]).ok());
    let entry = catalogue
        .as_ref()
        .and_then(|catalogue| catalogue.rows().find(|row| row.cell_text("id") == tables.id));
    let get_field = |column| entry.as_ref().map_or("", |row| row.cell_text(column));
    let performer = get_field("performer");
    chart.title = match get_field("title") {
        "" => tables.id.to_owned(),
        title => format!("{title} ({performer})"),
    };
    let feel_names = get_field("rhythmfeel").replace("TWOBEAT", "swing");
    chart.feel = feel_names.split([',', '/']).next().and_then(|name| name.parse().ok());
    let key_name = get_field("key");
    chart.bars[0].key = key_name.parse().ok().or_else(|| key_name.split('-').next()?.parse().ok());

    let parts = vec![Part { name: performer.to_owned(), notes, ..Part::default() }];
    Music::from_parsed_performance(Performance { chart, parts }, true)
}

/// A row of the melody table.
struct NoteRow {
    onset: Seconds,
    duration: Seconds,
    pitch: Pitch,
    velocity: u8,
    starts_phrase: bool,
}

impl NoteRow {
    fn to_played_note(&self, tempo_map: &TempoMap) -> PlayedNote {
        let onset = tempo_map.seconds_to_beats(self.onset);
        let end = tempo_map.seconds_to_beats(self.onset + self.duration);
        let note = PlayedNote::new(onset, end - onset, self.pitch, self.velocity);
        PlayedNote { starts_phrase: self.starts_phrase, ..note }
    }
}

/// Reads the notes of `melody_table` in order of onset.
fn read_notes(melody_table: &CsvTable) -> Result<Vec<NoteRow>> {
    let levels_db: Vec<Option<f64>> =
        melody_table.rows().map(|row| row.parse_number("loud_median").ok()).collect();
    let mut sorted_levels_db: Vec<f64> = levels_db.iter().copied().flatten().collect();
    sorted_levels_db.sort_by(f64::total_cmp);
    let median_db = sorted_levels_db.get(sorted_levels_db.len() / 2).copied().unwrap_or_default();

    let mut notes = Vec::with_capacity(levels_db.len());
    for (row, level_db) in melody_table.rows().zip(levels_db) {
        let relative_db = level_db.map_or(0.0, |level_db| level_db - median_db);
        let velocity = MEDIAN_VELOCITY + VELOCITY_PER_DECIBEL * relative_db;
        let pitch = validate_pitch(row.parse_number("pitch")?.round() as i32)
            .map_err(|error| error.with_default_location(row.location()))?;
        notes.push(NoteRow {
            onset: Seconds(row.parse_number("onset")?),
            duration: Seconds(row.parse_number("duration")?.max(0.0)),
            pitch,
            velocity: velocity.clamp(20.0, 127.0) as u8,
            starts_phrase: row.cell_text("phrase_begin") == "1",
        });
    }
    notes.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    Ok(notes)
}

/// Returns the onset in seconds of each of `rows`. Fails unless the onsets increase.
fn read_beat_onsets(rows: &[CsvRow]) -> Result<Vec<Seconds>> {
    let onsets = rows
        .iter()
        .map(|row| row.parse_number("onset").map(Seconds))
        .collect::<Result<Vec<_>>>()?;
    for (index, &[previous, onset]) in onsets.array_windows().enumerate() {
        if onset - previous < MIN_BEAT_INTERVAL_SECONDS {
            let message = format!(
                "beat onset {onset} is out of order: expected at least \
                 {MIN_BEAT_INTERVAL_SECONDS} seconds after the previous onset, {previous}"
            );
            let location = rows[index + 1].location();
            return Err(ReadError::new_malformed(message).with_default_location(location));
        }
    }
    Ok(onsets)
}

/// Builds the bars, chords and tempo map from `beat_table`. Full bars are prepended until the chart
/// contains a note at `first_onset_seconds`.
fn build_chart(beat_table: &CsvTable, first_onset_seconds: Seconds) -> Result<Chart> {
    let rows: Vec<CsvRow> = beat_table.rows().collect();
    let beat_seconds = read_beat_onsets(&rows)?;
    let [first_beat_seconds, second_beat_seconds, ..] = beat_seconds[..] else {
        return Err(ReadError::new_malformed(format!(
            "too few beats: found {}, expected at least 2",
            rows.len()
        )));
    };

    let mut chart = Chart::default();
    let mut meter = Meter::default();
    let mut beat_positions: Vec<Beats> = Vec::new();
    for bar_rows in rows.chunk_by(|a, b| a.cell_text("bar") == b.cell_text("bar")) {
        let first_row = &bar_rows[0];
        meter = first_row.cell_text("signature").trim_matches(['\'', '"']).parse().unwrap_or(meter);
        let beats_per_bar = first_row
            .parse_number("period")
            .map_or(meter.numerator().into(), |period| period.clamp(1.0, 255.0) as i64);
        let beat_length = meter.length().scale_by(1, beats_per_bar);

        // The table may start in the middle of a bar, and after the first note.
        let mut first_beat_index = 0;
        if beat_positions.is_empty() {
            first_beat_index = (first_row.parse_number("beat")? as i64).clamp(1, beats_per_bar) - 1;
            let lead_in_beat_count = (first_beat_seconds - first_onset_seconds)
                / (second_beat_seconds - first_beat_seconds)
                - first_beat_index as f64;
            let lead_in_bar_count =
                (lead_in_beat_count / beats_per_bar as f64 - 1e-9).ceil() as i64;
            for _ in 0..lead_in_bar_count {
                try_push_bar(&mut chart, Bar::from_meter(meter))?;
            }
        }
        for (beat_index, row) in (first_beat_index..).zip(bar_rows) {
            let position = chart.length() + beat_length * beat_index;
            beat_positions.push(position);
            let symbol = row.cell_text("chord");
            if !symbol.is_empty() {
                let chord = parse_chord(symbol)
                    .map_err(|error| error.with_default_location(row.location()))?;
                chart.push_chord_change(position, chord);
            }
        }
        let mut length = beat_length * (first_beat_index + bar_rows.len() as i64);
        let is_last_bar = beat_positions.len() == rows.len();
        if is_last_bar {
            length = length.max(meter.length());
        }
        try_push_bar(&mut chart, Bar { length, ..Bar::from_meter(meter) })?;
    }
    Ok(Chart { tempo_map: build_tempo_map(&beat_positions, &beat_seconds), ..chart })
}

/// Builds the tempo map under which each of `beat_positions` occurs at its time in `beat_seconds`.
fn build_tempo_map(beat_positions: &[Beats], beat_seconds: &[Seconds]) -> TempoMap {
    let tempos = beat_positions.array_windows().zip(beat_seconds.array_windows()).map(
        |(&[start, end], &[start_seconds, end_seconds])| {
            let duration = end_seconds - start_seconds;
            (start.to_played(), 60.0 * (end - start).to_f64() / duration.to_f64())
        },
    );
    let tempo_map = TempoMap::new(tempos.collect());
    let lead_in_seconds = tempo_map.beats_to_seconds(beat_positions[0].to_played());
    tempo_map.with_start_seconds(beat_seconds[0] - lead_in_seconds)
}

/// Parses a chord `symbol` in the database's notation, which lists every degree and puts an
/// accidental after its degree: `j7911#` is `maj9#11`. Returns `Ok(None)` for "no chord".
fn parse_chord(symbol: &str) -> Result<Option<Chord>> {
    if Chord::is_no_chord_symbol(symbol) {
        return Ok(None);
    }
    let (upper_chord, bass) = symbol.split_at(symbol.find('/').unwrap_or(symbol.len()));
    let Some((root, suffix)) = NoteName::parse_prefix(upper_chord)
        .filter(|(_, suffix)| !suffix.starts_with('m') && !suffix.ends_with("alt"))
    else {
        return Ok(Some(symbol.parse()?));
    };
    let first_digit_index = suffix.find(|character: char| character.is_ascii_digit());
    let (quality, mut remainder) = suffix.split_at(first_digit_index.unwrap_or(suffix.len()));
    let mut extension = String::new();
    let mut alterations = String::new();
    while let Some(degree) =
        ["6", "7", "9", "11", "13"].into_iter().find(|degree| remainder.starts_with(degree))
    {
        remainder = &remainder[degree.len()..];
        if remainder.starts_with(['b', '#']) {
            alterations += &remainder[..1];
            alterations += degree;
            remainder = &remainder[1..];
        } else if extension == "6" {
            extension += degree;
        } else {
            extension = degree.to_owned();
        }
    }
    let standard_suffix = match quality {
        "+" if !extension.is_empty() => format!("{extension}#5"),
        "+j" if !extension.is_empty() => format!("maj{extension}#5"),
        "sus" => format!("{extension}sus4"),
        "-j" => format!("m(maj{extension})"),
        _ => quality.replace('-', "m").replace('j', "maj").replace('o', "dim") + &extension,
    };
    Ok(Some(format!("{root}{standard_suffix}{alterations}{remainder}{bass}").parse()?))
}
