//! Errors that a different choice of options would resolve.

use std::path::PathBuf;

use bob_formats::text::format_count;
use bob_music::Meter;

use crate::option_name::{FieldSyntax, OptionName, OptionSyntax};

/// An option that must be set for another option to apply.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Requirement {
    /// The option that must be set.
    pub option: OptionName,
    /// The names of the values that satisfy the requirement. If it is empty, any value does.
    pub values: &'static [&'static str],
}

impl Requirement {
    fn format_settings(&self, syntax: &dyn OptionSyntax) -> String {
        if self.values.is_empty() {
            return syntax.format_name(self.option);
        }
        let settings = self.values.iter().map(|value| syntax.format_setting(self.option, value));
        settings.collect::<Vec<_>>().join(" or ")
    }
}

/// Options that are each valid, but do not fit the input, the output or the chosen method.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{}", self.format_message(&FieldSyntax))]
#[non_exhaustive]
pub enum UsageError {
    /// An option has no effect unless another has a particular value.
    Inapplicable {
        /// The option that is set.
        option: OptionName,
        /// The name of its value, if only that value has the requirement.
        value: Option<&'static str>,
        /// The setting that it needs.
        requirement: Requirement,
    },
    /// An option refers to a bar or a note after the end of the music.
    PastEnd {
        /// The option that holds `number`.
        option: OptionName,
        /// What is counted: `"bar"` or `"note"`.
        unit: &'static str,
        /// The requested bar or note, counted from 1.
        number: usize,
        /// The number of bars or notes in the music.
        available: usize,
    },
    /// A transposition was requested for a format that is always at concert pitch.
    TranspositionUnsupported,
    /// The sound bank lacks the requested instrument.
    InstrumentUnavailable {
        /// The display name of the instrument.
        instrument: &'static str,
        /// The names of the instruments that the bank has.
        available: Vec<&'static str>,
    },
    /// The input has several tunes, and the call needs exactly one.
    PieceRequired {
        /// The name of the input.
        input: String,
        /// A list of the first few tunes.
        listing: String,
    },
    /// The input has several tunes, and the output file can hold only one.
    PieceRequiredForOutput {
        /// The output file.
        path: PathBuf,
        /// A list of the first few tunes.
        listing: String,
    },
    /// No steady beat was detected in a take.
    NoSteadyBeat {
        /// The tempo near which the beat was sought, in quarter notes a minute.
        tempo: Option<f64>,
    },
    /// A take was recorded to a click whose tempo is unknown.
    ClickWithoutTempo,
    /// Beat tracking was needed in a meter whose beats differ in length.
    UnevenMeter {
        /// The meter of the chart or the take.
        meter: Meter,
    },
    /// A take has no note after the start of trading.
    NoCalls,
    /// A pin has no pitch, and there is no source piece to take one from.
    PinWithoutPitch {
        /// The first note of the pin, counted from 1.
        note_number: usize,
    },
    /// The sampler found no melody that satisfies the constraints.
    NoMelodyFound,
    /// Pattern substitution was requested with a style that models slices.
    PatternsInSlices,
    /// Cross-validation has only one fold, and so no training data.
    NoTrainingData {
        /// The number of melodies that were read.
        melody_count: usize,
    },
    /// Viewpoint selection has only one fold.
    SelectionNeedsFolds,
    /// No candidate viewpoint predicts the target.
    NoUsefulViewpoint,
    /// The styles to classify by predict different targets.
    TargetMismatch,
    /// The folds for classification are not a count of at least 2.
    InvalidClassFolds,
    /// Cross-validated classification has only one class.
    TooFewClasses,
    /// A style for harmonisation was trained on melodies without chords.
    StyleWithoutChords,
    /// The user has no home directory, so the data directory has no default.
    NoDataDirectory,
}

impl UsageError {
    /// Formats the message with each option spelled in `syntax`.
    pub fn format_message(&self, syntax: &dyn OptionSyntax) -> String {
        let name = |option| syntax.format_name(option);
        let own = name(self.option_name());
        match self {
            Self::Inapplicable { option, value, requirement } => {
                let setting = value.map_or(own, |value| syntax.format_setting(*option, value));
                format!("{setting} requires {}", requirement.format_settings(syntax))
            }
            Self::PastEnd { unit, number, available, .. } => format!(
                "{own} refers to {unit} {number}, but the music has only {}",
                format_count(*available, unit)
            ),
            Self::TranspositionUnsupported => format!(
                "{own} applies only to a .html or .svg score; other formats are at concert pitch"
            ),
            Self::InstrumentUnavailable { instrument, available } => format!(
                "the sound bank has no {}; give a {} that has one, or choose from: {}",
                instrument.to_lowercase(),
                name(OptionName::SoundFont),
                available.join(", ")
            ),
            Self::PieceRequired { input, listing } => {
                format!("expected one tune in {input}, so choose one with {own}; found {listing}")
            }
            Self::PieceRequiredForOutput { path, listing } => format!(
                "{}: this format holds one tune, so choose one with {own} or put {{}} in the name \
                 to write a file for each; found {listing}",
                path.display()
            ),
            Self::NoSteadyBeat { tempo: Some(tempo) } => format!(
                "no steady beat was detected near tempo {tempo}; try another {own} or none, or \
                 set {} if the tempo is exact",
                name(OptionName::Click)
            ),
            Self::NoSteadyBeat { tempo: None } => {
                format!("no steady beat was detected; set {own} or {}", name(OptionName::CountIn))
            }
            Self::ClickWithoutTempo => {
                format!("{own} requires {} or a chart that states a tempo", name(OptionName::Tempo))
            }
            Self::UnevenMeter { meter } => format!(
                "beat tracking does not support the uneven beats of {meter}; record to a click \
                 and set {own}"
            ),
            Self::NoCalls => format!(
                "the take has no notes in the player's turns; if it starts late, give its first \
                 bar with {own}"
            ),
            Self::PinWithoutPitch { note_number } => format!(
                "{own} has no pitch for note {note_number}; give one, as in {note_number}=G4, or \
                 set {}",
                name(OptionName::SourcePiece)
            ),
            Self::NoMelodyFound => format!(
                "no melody satisfies both the pins and the copy limit; remove some of {own}, \
                 widen {} or raise {}",
                name(OptionName::PitchRange),
                name(OptionName::MaxCopyLength)
            ),
            Self::PatternsInSlices => format!(
                "{} requires a style of single melodies, but this style models slices",
                syntax.format_setting(OptionName::Method, "pattern")
            ),
            Self::NoTrainingData { melody_count } => format!(
                "cross-validation with {} leaves no training data; set {own}, {} or {}",
                if *melody_count == 1 { "one melody" } else { "one fold" },
                name(OptionName::Pretraining),
                syntax.format_setting(OptionName::Memory, "stm")
            ),
            Self::SelectionNeedsFolds => {
                format!("{own} requires melodies in at least 2 folds, but all are in one")
            }
            Self::NoUsefulViewpoint => {
                format!("no candidate viewpoint predicts the target; add one to {own}")
            }
            Self::TargetMismatch => format!(
                "the styles predict different targets and cannot be compared; set {own} to give \
                 them the same ones"
            ),
            Self::InvalidClassFolds => {
                format!("classification requires {own} to be a number of at least 2, or loo")
            }
            Self::TooFewClasses => {
                format!("with {own} each input is a class; expected at least 2 inputs, found 1")
            }
            Self::StyleWithoutChords => format!(
                "the style's melodies have no chords; train on melodies that have chords, or \
                 supply them with {own}"
            ),
            Self::NoDataDirectory => {
                format!("no home directory was found to keep takes in; name a directory with {own}")
            }
        }
    }

    /// Returns the option that is most likely to need changing.
    pub fn option_name(&self) -> OptionName {
        match self {
            Self::Inapplicable { option, .. } | Self::PastEnd { option, .. } => *option,
            Self::TranspositionUnsupported => OptionName::Transposition,
            Self::InstrumentUnavailable { .. } => OptionName::Instrument,
            Self::PieceRequired { .. } | Self::PieceRequiredForOutput { .. } => OptionName::Piece,
            Self::NoSteadyBeat { .. } => OptionName::Tempo,
            Self::ClickWithoutTempo | Self::UnevenMeter { .. } => OptionName::Click,
            Self::NoCalls => OptionName::FirstBar,
            Self::PinWithoutPitch { .. } | Self::NoMelodyFound => OptionName::Pins,
            Self::PatternsInSlices => OptionName::Method,
            Self::NoTrainingData { .. } => OptionName::Style,
            Self::SelectionNeedsFolds => OptionName::Select,
            Self::NoUsefulViewpoint => OptionName::Viewpoints,
            Self::TargetMismatch => OptionName::Targets,
            Self::InvalidClassFolds | Self::TooFewClasses => OptionName::Folds,
            Self::StyleWithoutChords => OptionName::Chords,
            Self::NoDataDirectory => OptionName::DataDirectory,
        }
    }
}
