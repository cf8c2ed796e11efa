//! The types that the readers return, and the validation that every reader's output goes through.

use bob_music::{
    Chart, LengthLimitError, MAX_BAR_COUNT, MAX_NOTE_COUNT, Note, Part, Performance, PlayedBeats,
    Score, TimedNote, find_melody_part, merge_ties,
};

use crate::error::{ReadError, Result};
use crate::limits::MAX_PIECE_BEATS;
use crate::remark::{Remark, RemarkCollector};

/// The contents of one piece, in the representation that its format provides.
#[derive(Debug, Clone, PartialEq)]
pub enum Music {
    /// Notation or a chord chart, with exact rational times.
    Score(Score),
    /// Performed notes, with unquantised times.
    Performance(Performance),
}

/// One piece of a file. Each piece has its own result, so an invalid piece does not prevent the
/// others from being read.
#[derive(Debug, Clone, PartialEq)]
pub struct Piece {
    /// The reference number (`X:`) in an ABC file, and otherwise the position in the file, from 1.
    pub number: usize,
    /// The title, which is empty if the file specifies none.
    pub title: String,
    /// The contents of the piece, or the error that prevented it from being read.
    pub music: std::result::Result<Music, ReadError>,
    /// The warnings about input that was dropped, guessed or skipped. Those about the whole file,
    /// such as its encoding, come first and are repeated in each of its pieces.
    pub remarks: Vec<Remark>,
}

impl Music {
    /// Expands the repeats, endings and jumps of a score in place. A performance is unchanged.
    ///
    /// # Errors
    ///
    /// Fails if the expanded score would exceed the limit on bars or notes.
    pub fn unfold_repeats(&mut self) -> std::result::Result<(), LengthLimitError> {
        if let Self::Score(score) = self {
            *score = score.unfold_repeats()?;
        }
        Ok(())
    }

    /// Returns the chart of the score or performance.
    pub fn chart(&self) -> &Chart {
        match self {
            Self::Score(score) => &score.chart,
            Self::Performance(performance) => &performance.chart,
        }
    }

    /// Returns whether the piece can be used as a chart: it has chords, or it has no melody.
    pub fn is_chart(&self) -> bool {
        let melody_part_index = match self {
            Self::Score(score) => find_melody_part(&score.parts),
            Self::Performance(performance) => find_melody_part(&performance.parts),
        };
        self.chart().has_chords() || melody_part_index.is_none()
    }

    /// Validates a reader's `score`, merges its ties and resolves its keys. `is_key_explicit` is
    /// passed to [`Chart::resolve_keys`].
    pub(crate) fn from_parsed_score(mut score: Score, is_key_explicit: bool) -> Result<Self> {
        validate_and_normalise(&mut score.chart, &mut score.parts)?;
        for part in &mut score.parts {
            merge_ties(&mut part.notes);
            propagate_chord_marks(&mut part.notes);
        }
        score.chart.extend_to_length(score.find_end_time().remove_rounding_error());
        if score.chart.bars.len() > MAX_BAR_COUNT {
            return Err(LengthLimitError.into());
        }
        score.chart.resolve_keys(&score.parts, is_key_explicit);
        Ok(Self::Score(score))
    }

    /// Validates a reader's chord `chart`, and converts it to a score with no parts.
    pub(crate) fn from_parsed_chart(chart: Chart) -> Result<Self> {
        Self::from_parsed_score(Score { chart, parts: Vec::new() }, true)
    }

    /// Validates a reader's `performance` and resolves its keys. `is_key_explicit` is passed to
    /// [`Chart::resolve_keys`].
    pub(crate) fn from_parsed_performance(
        mut performance: Performance,
        is_key_explicit: bool,
    ) -> Result<Self> {
        validate_and_normalise(&mut performance.chart, &mut performance.parts)?;
        performance.chart.resolve_keys(&performance.parts, is_key_explicit);
        Ok(Self::Performance(performance))
    }
}

impl Piece {
    /// Returns the number of leading remarks that all of a file's `pieces` have in common, and that
    /// therefore need to be shown only once.
    pub fn count_common_remarks(pieces: &[Self]) -> usize {
        let counts = pieces.iter().map(|piece| {
            piece.remarks.iter().zip(&pieces[0].remarks).take_while(|(a, b)| a == b).count()
        });
        counts.min().unwrap_or(0)
    }

    /// Creates a piece whose title is that of `music`, or empty if `music` is an error.
    pub(crate) fn new(number: usize, music: Result<Music>) -> Self {
        let title = music.as_ref().map_or_default(|music| music.chart().title.clone());
        Self { number, title, music, remarks: Vec::new() }
    }

    /// Appends `remarks` to those of the piece.
    pub(crate) fn with_remarks(mut self, remarks: RemarkCollector) -> Self {
        self.remarks.extend(remarks.into_remarks());
        self
    }
}

/// Copies a fermata or a phrase mark on any note of a chord to all the notes of that chord.
fn propagate_chord_marks(notes: &mut [Note]) {
    let is_same_chord =
        |a: &Note, b: &Note| a.onset == b.onset && a.duration == b.duration && a.voice == b.voice;
    for chord in notes.chunk_by_mut(is_same_chord) {
        let has_fermata = chord.iter().any(|note| note.fermata);
        let starts_phrase = chord.iter().any(|note| note.starts_phrase);
        let ends_phrase = chord.iter().any(|note| note.ends_phrase);
        for note in chord {
            note.fermata = has_fermata;
            note.starts_phrase = starts_phrase;
            note.ends_phrase = ends_phrase;
        }
    }
}

/// Removes empty `parts` and collapses the whitespace in the title. Fails if the piece exceeds a
/// length limit, or has neither pitched notes nor chords.
fn validate_and_normalise<N: TimedNote>(chart: &mut Chart, parts: &mut Vec<Part<N>>) -> Result<()> {
    let has_drums = parts.iter().any(|part| part.instrument.is_drum_kit);
    parts.retain(|part| !part.notes.is_empty());

    let iter_notes = || parts.iter().flat_map(|part| &part.notes);
    let chart_beats = chart.length().to_played();
    let end_beats = iter_notes().map(TimedNote::end).fold(chart_beats, PlayedBeats::max);
    let last_meter_beats =
        chart.bars.last().map_or(PlayedBeats(4.0), |bar| bar.meter.length().to_played());
    let extra_bar_count = (end_beats - chart_beats) / last_meter_beats;
    if iter_notes().count() > MAX_NOTE_COUNT
        || end_beats > PlayedBeats(MAX_PIECE_BEATS as f64)
        || extra_bar_count > MAX_BAR_COUNT as f64
    {
        return Err(LengthLimitError.into());
    }
    if parts.iter().all(|part| part.instrument.is_drum_kit) && !chart.has_chords() {
        return Err(ReadError::new_empty(if has_drums {
            "the piece has only percussion: expected pitched notes or chords"
        } else {
            "the piece has no notes or chords"
        }));
    }
    chart.title = chart.title.split_whitespace().collect::<Vec<_>>().join(" ");
    Ok(())
}
