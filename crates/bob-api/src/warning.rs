//! Warnings: assumptions and omissions that do not stop a call.

use std::fmt;

use bob_formats::Remark;
use bob_formats::text::format_count;
use bob_music::{Meter, Seconds};

use crate::error::UsageError;
use crate::option_name::{FieldSyntax, OptionName, OptionSyntax};

/// Something that a call assumed about a tune or left out of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Warning {
    /// The path of the file, followed by the tune's number and title if the file has several.
    pub location: String,
    /// What was assumed or left out.
    pub kind: WarningKind,
}

/// The subject of a [`Warning`].
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum WarningKind {
    /// A reader dropped, guessed or skipped some of its input.
    Remark(Remark),
    /// The inputs have more warnings than a call reports.
    WarningsOmitted {
        /// The number of warnings that were not reported.
        warning_count: usize,
    },
    /// A table of notes was not read, because its directory holds other music.
    NoteTableSkipped,
    /// One of several pitched parts was taken as the solo.
    PartChosen {
        /// The number of the part, from 1.
        number: usize,
        /// The name of the part, which may be empty.
        name: String,
    },
    /// Some notes belong to none of the voices whose slices are modelled.
    NotesOutsideVoices {
        /// The number of such notes in all melodies.
        note_count: usize,
    },
    /// The beat of a take was estimated.
    BeatEstimated {
        /// The mean tempo, in quarter notes a minute.
        tempo: f64,
        /// The time of the first downbeat, in seconds from the start of the take.
        downbeat_seconds: Seconds,
        /// Whether the beat tracker had high confidence in the beat.
        is_confident: bool,
        /// Whether the position of the bar lines was known and not guessed.
        is_downbeat_known: bool,
    },
    /// A MIDI take does not follow the beat grid of its file, which was used nevertheless.
    OffGrid,
    /// No steady beat was detected, so the notes were not quantised.
    Unquantised {
        /// The tempo near which the beat was sought, in quarter notes a minute.
        tempo: Option<f64>,
    },
    /// The bars of a solo and its chart differ in length, and the chart's were used.
    MeterMismatch {
        /// The meter of the solo.
        solo_meter: Meter,
        /// The meter of the chart.
        chart_meter: Meter,
    },
    /// No chart in the `chords` input has the melody's name.
    ChordsNotFound,
    /// The chart that has the melody's name does not align with its bars.
    ChordsMisaligned,
    /// Drum parts were left out of a notation format.
    DrumsOmitted,
    /// An engraved score shows only the top note of each chord.
    NotesHidden {
        /// The number of notes that are not shown.
        note_count: usize,
    },
}

impl Warning {
    /// Formats the message with each option spelled in `syntax`.
    pub fn format_message(&self, syntax: &dyn OptionSyntax) -> String {
        format!("{}: {}", self.location, self.kind.format_message(syntax))
    }
}

impl WarningKind {
    fn format_message(&self, syntax: &dyn OptionSyntax) -> String {
        match self {
            Self::Remark(remark) => remark.to_string(),
            Self::WarningsOmitted { warning_count } => format!(
                "{} omitted; to see those of a tune, give only its file or select it with {}",
                format_count(*warning_count, "further warning"),
                syntax.format_name(OptionName::Piece)
            ),
            Self::NoteTableSkipped => "skipped this table of notes, because its directory holds \
                                       other music; give the file itself as an input to read it"
                .to_owned(),
            Self::PartChosen { number, name } => format!(
                "took part {number} {name:?} as the solo; set {} to take another",
                syntax.format_name(OptionName::Part)
            ),
            Self::NotesOutsideVoices { note_count } => format!(
                "the slices omit {} outside the main voices",
                format_count(*note_count, "note")
            ),
            Self::BeatEstimated { tempo, downbeat_seconds, is_confident, is_downbeat_known } => {
                let finding = if *is_confident { "detected" } else { "uncertain beat; assumed" };
                let mut message = format!(
                    "{finding} a tempo of {tempo:.0}, with bar 1 at {downbeat_seconds:.2} s"
                );
                if !is_downbeat_known {
                    let count_in = syntax.format_name(OptionName::CountIn);
                    message += &format!(", which is a guess that {count_in} would settle");
                }
                message
            }
            Self::OffGrid => format!(
                "the notes do not follow the file's beat grid; if the take had no click, set {}",
                syntax.format_name(OptionName::NoClick)
            ),
            Self::Unquantised { tempo } => format!(
                "{}. The notes keep the times at which they were played",
                UsageError::NoSteadyBeat { tempo: *tempo }.format_message(syntax)
            ),
            Self::MeterMismatch { solo_meter, chart_meter } => format!(
                "the solo is in {solo_meter} and the chart in {chart_meter}, so the solo takes \
                 the chart's bar lines"
            ),
            Self::ChordsNotFound => format!(
                "no chords were added, because no chart in {} has the melody's name",
                syntax.format_name(OptionName::Chords)
            ),
            Self::ChordsMisaligned => "no chords were added, because the chart of the same name \
                                       does not align with the melody"
                .to_owned(),
            Self::DrumsOmitted => "the drum parts are omitted from the notation".to_owned(),
            Self::NotesHidden { note_count } => format!(
                "each voice is drawn as one line, without {}; .musicxml keeps them",
                format_count(*note_count, "lower note")
            ),
        }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.format_message(&FieldSyntax))
    }
}
