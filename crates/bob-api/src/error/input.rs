//! Errors in the contents of an input.

use bob_audio::AudioError;
use bob_formats::Location;

/// An input that does not hold what a call needs.
///
/// It is usually wrapped in [`Error::Located`](crate::Error::Located), which names the input.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// An in-memory input is of the wrong kind, such as a style where music is needed.
    #[error("expected {expected}, got {actual}")]
    WrongKind {
        /// The kind that the call needs.
        expected: &'static str,
        /// The kind that was given.
        actual: &'static str,
    },
    /// A directory or group has no file in a supported format.
    #[error(
        "no music files were found; expected MusicXML, MIDI, ABC, kern, iReal Pro, Weimar or chart files"
    )]
    NoMusicFiles,
    /// A path that must be a regular file is a directory, a pipe or a device.
    #[error("expected a regular file")]
    NotRegularFile,
    /// No tune has the requested title or number.
    #[error("{input} has no tune with the title or number {query:?}; found {listing}")]
    PieceNotFound {
        /// The name of the input.
        input: String,
        /// The requested title or number.
        query: String,
        /// A list of the first few tunes.
        listing: String,
    },
    /// Several tunes match the requested title or number.
    #[error(
        "{query:?} matches more than one tune in {input}, so give a fuller title, or a number and only its file; found {listing}"
    )]
    AmbiguousPiece {
        /// The name of the input.
        input: String,
        /// The requested title or number.
        query: String,
        /// A list of the first few matches.
        listing: String,
    },
    /// A selection of pieces is empty or has an index past the end.
    #[error("invalid piece indices {indices:?}: expected one or more, each below {piece_count}")]
    InvalidPieceIndices {
        /// The requested indices, counted from 0.
        indices: Vec<usize>,
        /// The number of pieces.
        piece_count: usize,
    },
    /// No part has the requested name or number.
    #[error("no part has the name or number {query:?}; the parts are {listing}")]
    PartNotFound {
        /// The requested name or number.
        query: String,
        /// The number and name of each part.
        listing: String,
    },
    /// The requested part or voice has no notes.
    #[error("voice {query} has no notes")]
    EmptyVoice {
        /// The requested part and voice, such as `2.1`.
        query: String,
    },
    /// A chord chart was given where notes are needed.
    #[error("the tune has chords but no notes; expected a melody")]
    NoParts,
    /// Every part is percussion.
    #[error("the tune has only drum parts; expected a pitched melody")]
    OnlyDrums,
    /// The melody is empty after quantisation.
    #[error("the melody has no notes that can be notated")]
    EmptyMelody,
    /// A melody without chord symbols was given where a chart is needed.
    #[error("the tune has no chord symbols; expected a chart or a lead sheet")]
    NoChords,
    /// A chart for generation has an incomplete bar or a change of meter.
    #[error("the chart has an incomplete bar or a meter change; expected full bars in one meter")]
    IrregularChart,
    /// The beat table of a Weimar Jazz Database solo is missing.
    #[error("the beat table {file_name} was not found; expected it beside the solo or in ../beats")]
    MissingBeatTable {
        /// The name of the missing file.
        file_name: String,
    },
    /// An audio file was given to a call that reads only notes.
    #[error("expected notes, got an audio recording; convert it with bob transcribe first")]
    UnexpectedRecording,
    /// An audio file cannot be decoded.
    #[error(transparent)]
    Audio(#[from] AudioError),
    /// The note tracker detected no note.
    #[error("no notes were detected in the recording")]
    NoNotesDetected,
    /// A take does not start with the stated count-in.
    #[error("no count-in was detected; expected the take to start with {beat_count} even beats")]
    CountInNotFound {
        /// The stated length of the count-in.
        beat_count: usize,
    },
    /// A take has nothing but its count-in.
    #[error("the take has no notes after its count-in")]
    NoNotesAfterCountIn,
    /// A take starts at least a bar before its first downbeat.
    #[error("the pickup lasts a whole bar or more; expected less than a bar, so count in later")]
    PickupTooLong,
    /// A table of folds lacks a required column.
    #[error("missing column; expected a header with the columns name and fold")]
    MissingFoldColumns,
    /// A row of a table of folds has no fold label.
    #[error("{location}the fold of {name:?} is empty; expected a label")]
    EmptyFoldLabel {
        /// The position of the row.
        location: Location,
        /// The melody's name.
        name: String,
    },
    /// A table of folds has different labels for one melody.
    #[error("{location}{name:?} is in two folds; expected one")]
    ConflictingFolds {
        /// The position of the second row.
        location: Location,
        /// The melody's name.
        name: String,
    },
    /// A table of folds has no row for a melody.
    #[error("no fold is given for the melody {name:?}")]
    MissingFold {
        /// The melody's name.
        name: String,
    },
    /// A class for cross-validation has one melody.
    #[error("the class has 1 melody; expected at least 2")]
    ClassTooSmall,
    /// A cantus firmus is too short.
    #[error("the cantus has too few notes: expected at least {required}, found {note_count}")]
    CantusTooShort {
        /// The number of notes in the cantus.
        note_count: usize,
        /// The minimum number of notes.
        required: usize,
    },
    /// A style for counterpoint has no polyphonic piece.
    #[error("the style has no two voices that move together; train on music in two or more voices")]
    StyleWithoutVoices,
    /// No line satisfies the rules of first species.
    #[error(
        "no line on that side of the cantus is consonant throughout and closes by step on its final"
    )]
    NoCounterpoint,
    /// A take was left out of a practice report.
    #[error("{reason}")]
    UnreadableTake {
        /// The take's path and the reason.
        reason: String,
    },
}
