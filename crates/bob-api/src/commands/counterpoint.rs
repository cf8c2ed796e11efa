//! Composing first-species counterpoint.

use bob_formats::Music;
use bob_music::{Chart, Part, Score};
use bob_viewpoints::{CounterpointExercise, CounterpointModel, CounterpointSide, MelodyEncoding};

use crate::context::TaskContext;
use crate::error::{Error, InputError, Result};
use crate::input::melodies::MelodyReader;
use crate::input::source::Input;
use crate::option_name::OptionName;
use crate::options::checks::{RESULT_COUNT_RANGE, check_range};
use crate::options::melody::MelodyOptions;
use crate::piece::{MusicPiece, number_titles};
use crate::results::music::MusicSet;
use crate::results::style::Style;

const MIN_CANTUS_NOTES: usize = 3;

/// Options for [`compose_counterpoint`].
#[derive(Debug, Clone)]
pub struct CounterpointOptions {
    /// Which melody to read as the cantus firmus.
    pub melody: MelodyOptions,
    /// Whether the new line goes below the cantus instead of above it.
    pub is_below: bool,
    /// How many of the likeliest lines to return, from 1 to 10,000.
    pub result_count: usize,
}

impl Default for CounterpointOptions {
    fn default() -> Self {
        Self { melody: MelodyOptions::default(), is_below: false, result_count: 1 }
    }
}

impl CounterpointOptions {
    /// Returns an [`OptionError`](crate::OptionError) if `result_count` is out of range.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::ResultCount, self.result_count, RESULT_COUNT_RANGE)
    }
}

/// Composes first-species counterpoint to `cantus`. `style` must have been trained on music in two
/// or more voices.
///
/// # Errors
///
/// Fails if the options are invalid, if `cantus` is not one melody of at least three notes, if the
/// style is unreadable or has no two voices, or if no line satisfies the rules.
pub fn compose_counterpoint(
    cantus: &Input,
    style: &Input,
    options: &CounterpointOptions,
    context: &TaskContext,
) -> Result<MusicSet> {
    options.validate()?;
    let melody = MelodyReader::new(&options.melody, MelodyEncoding::default(), context)
        .read_single_melody(cantus)?;
    let note_count = melody.notes.len();
    if note_count < MIN_CANTUS_NOTES {
        let error = InputError::CantusTooShort { note_count, required: MIN_CANTUS_NOTES };
        return Err(Error::with_location(error, cantus));
    }
    let Style { file, mut input_files } = style.load_style()?;
    input_files.add_files(&cantus.list_files());
    input_files.add_files(&options.melody.chords.as_ref().map_or_default(Input::list_files));
    let model = CounterpointModel::from_corpus(&file.borrow_melodies())
        .ok_or_else(|| Error::with_location(InputError::StyleWithoutVoices, style))?;

    let side = if options.is_below { CounterpointSide::Below } else { CounterpointSide::Above };
    let exercises = model.generate_exercises(&melody, side, options.result_count);
    if exercises.is_empty() {
        return Err(Error::with_location(InputError::NoCounterpoint, cantus));
    }
    let titles = number_titles(melody.title(), exercises.len());
    let pieces = exercises.into_iter().zip(titles).map(|(exercise, title)| {
        let chart = Chart { title, ..melody.chart.clone() };
        MusicPiece::from_music(Music::Score(score_exercise(exercise, chart, options.is_below)))
    });
    Ok(MusicSet::new(pieces, input_files))
}

/// Builds a two-part score in the key of `exercise`, with the higher line first and no chords.
fn score_exercise(exercise: CounterpointExercise, mut chart: Chart, is_below: bool) -> Score {
    for bar in &mut chart.bars {
        bar.key = Some(exercise.key);
    }
    chart.chords.clear();
    let mut parts = vec![
        Part { name: "Counterpoint".to_owned(), notes: exercise.line, ..Part::default() },
        Part { name: "Cantus firmus".to_owned(), notes: exercise.cantus, ..Part::default() },
    ];
    if is_below {
        parts.reverse();
    }
    Score { chart, parts }
}
