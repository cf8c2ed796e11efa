//! Conversion of in-memory lists of notes to [`Music`].

use bob_music::{
    Bar, Beats, Chart, Key, LengthLimitError, Meter, Note, Part, Performance, PlayedBeats,
    PlayedNote, Score, TempoMap,
};

use crate::chart::read_chart;
use crate::chart_editing::try_push_bar;
use crate::error::{Location, ReadError, Result};
use crate::limits::MAX_PIECE_BEATS;
use crate::midi_values::validate_pitch;
use crate::piece::Music;

/// The subdivisions of a quarter note on which a time counts as exact.
const EXACT_SUBDIVISIONS: [i64; 4] = [96, 9, 5, 7];
/// The maximum difference between a decimal time and the fraction that it represents.
const ROUNDING_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(1e-4);
/// The shortest valid duration of a [`RawNote`].
pub(crate) const MIN_DURATION_BEATS: PlayedBeats = PlayedBeats(0.001);

/// A note supplied by a caller, before validation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct RawNote {
    /// The onset in quarter notes, which must not be negative.
    pub onset: PlayedBeats,
    /// The duration in quarter notes, which must be at least 0.001.
    pub duration: PlayedBeats,
    /// The MIDI note number, which must be an integer from 0 to 127.
    pub pitch: f64,
    /// The MIDI velocity, which must be from 1 to 127. It is rounded to an integer.
    pub velocity: f64,
}

/// The properties of a piece other than its notes.
#[derive(Debug, Clone, Default)]
pub struct NoteListMetadata {
    /// The title, which may be empty.
    pub title: String,
    /// The key, or `None` to estimate it from the notes.
    pub key: Option<Key>,
    /// The meter of every bar.
    pub meter: Meter,
    /// The tempo in quarter notes per minute, or `None` for the default tempo.
    pub tempo: Option<f64>,
    /// The number of quarter notes before the first full bar.
    pub pickup_beats: PlayedBeats,
    /// The chords as the bars of a text chart, starting at the first full bar.
    pub chart_text: Option<String>,
}

/// Converts `parts` to a score if every onset and duration is a simple fraction of a quarter note,
/// and to a performance otherwise.
///
/// # Errors
///
/// Fails if a note, the pickup or the chart text is invalid, if the piece exceeds a length limit,
/// or if it has neither pitched notes nor chords.
pub fn read_note_list(
    parts: &[Part<RawNote>],
    metadata: &NoteListMetadata,
) -> std::result::Result<Music, ReadError> {
    let played_parts = parts.iter().map(validate_part).collect::<Result<Vec<_>>>()?;
    let end_beats = played_parts
        .iter()
        .flat_map(|part| &part.notes)
        .map(|note| note.to_release_event().time)
        .fold(PlayedBeats::ZERO, PlayedBeats::max);
    let chart = metadata.build_chart(end_beats)?;
    match played_parts.iter().map(convert_to_exact_part).collect() {
        Some(parts) => Music::from_parsed_score(Score { chart, parts }, true),
        None => Music::from_parsed_performance(Performance { chart, parts: played_parts }, true),
    }
}

/// Validates the notes of `part` and sorts them by onset.
fn validate_part(part: &Part<RawNote>) -> Result<Part<PlayedNote>> {
    let mut notes = (1..)
        .zip(&part.notes)
        .map(|(note_number, note)| validate_note(note, note_number))
        .collect::<Result<Vec<_>>>()?;
    notes.sort_by(|a, b| a.onset.total_cmp(&b.onset));
    Ok(part.with_notes(notes))
}

/// Checks that each field of `note` is in range and not NaN. `note_number` is for error messages.
pub(crate) fn validate_note(note: &RawNote, note_number: usize) -> Result<PlayedNote> {
    let RawNote { onset, duration, pitch, velocity } = *note;
    let check_field = |is_valid: bool, field: &str, value: f64, expected: &str| {
        if is_valid {
            return Ok(());
        }
        Err(ReadError::new_malformed(format!(
            "invalid {field} {value} for note {note_number}: expected {expected}"
        )))
    };
    check_field(pitch.fract() == 0.0, "pitch", pitch, "an integer MIDI note number")?;
    let is_long_enough = duration >= MIN_DURATION_BEATS;
    check_field(is_long_enough, "duration", duration.to_f64(), "at least 0.001 quarter notes")?;
    check_field(onset >= PlayedBeats::ZERO, "onset", onset.to_f64(), "0 or more quarter notes")?;
    check_field((1.0..=127.0).contains(&velocity), "velocity", velocity, "a value from 1 to 127")?;
    let pitch = validate_pitch(pitch as i32)
        .map_err(|error| error.with_context(format_args!("note {note_number}")))?;
    Ok(PlayedNote::new(onset, duration, pitch, velocity.round() as u8))
}

/// Converts `part` to exact times. Returns `None` if any onset or duration is not exact.
fn convert_to_exact_part(part: &Part<PlayedNote>) -> Option<Part<Note>> {
    let convert_note = |note: &PlayedNote| {
        let onset = find_exact_beats(note.onset)?;
        let duration = find_exact_beats(note.duration)?;
        Some(Note { velocity: note.velocity, ..Note::new(onset, duration, note.pitch) })
    };
    let notes = part.notes.iter().map(convert_note).collect::<Option<_>>()?;
    Some(part.with_notes(notes))
}

/// Returns the fraction that `beats` represents, or `None` if it is not within
/// [`ROUNDING_TOLERANCE_BEATS`] of a step of any of [`EXACT_SUBDIVISIONS`].
fn find_exact_beats(beats: PlayedBeats) -> Option<Beats> {
    for subdivision in EXACT_SUBDIVISIONS {
        let step_count = (beats.to_f64() * subdivision as f64).round();
        if (PlayedBeats(step_count / subdivision as f64) - beats).abs() < ROUNDING_TOLERANCE_BEATS {
            return Some(Beats::new(step_count as i64, subdivision));
        }
    }
    None
}

impl NoteListMetadata {
    /// Builds a chart with enough bars to contain a note that ends at `end_beats`.
    fn build_chart(&self, end_beats: PlayedBeats) -> Result<Chart> {
        if end_beats > PlayedBeats(MAX_PIECE_BEATS as f64) {
            return Err(LengthLimitError.into());
        }
        let full_bar = Bar { key: self.key, ..Bar::from_meter(self.meter) };
        let pickup = find_exact_beats(self.pickup_beats)
            .filter(|pickup| (Beats::ZERO..full_bar.length).contains(pickup))
            .ok_or_else(|| {
                ReadError::new_malformed(format!(
                    "invalid pickup {}: expected a note value shorter than a bar of {} quarter notes",
                    self.pickup_beats, full_bar.length
                ))
            })?;
        let tempo_map = self.tempo.map_or_default(TempoMap::from_tempo);
        let mut chart = Chart { title: self.title.clone(), tempo_map, ..Chart::default() };
        if pickup > Beats::ZERO {
            try_push_bar(&mut chart, Bar { length: pickup, ..full_bar })?;
        }
        while chart.length().to_played() + ROUNDING_TOLERANCE_BEATS < end_beats {
            try_push_bar(&mut chart, full_bar)?;
        }
        if let Some(chart_text) = &self.chart_text {
            // The added header shifts the line numbers, so an error's location is discarded.
            let chord_music =
                read_chart(&format!("Time: {}\n{chart_text}", self.meter)).map_err(|error| {
                    ReadError { location: Location::Unknown, ..error.with_context("the chords") }
                })?;
            for change in &chord_music.chart().chords {
                let onset = change.onset + pickup;
                if onset < chart.length() {
                    chart.push_chord_change(onset, change.chord.clone());
                }
            }
        }
        Ok(chart)
    }
}
