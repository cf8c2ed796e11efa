//! Finding the significant repeats in melodies.

use bob_viewpoints::{Melody, MelodyEncoding, ModelConfig, NullModel, Pattern};
use rayon::prelude::*;

use crate::context::TaskContext;
use crate::error::Result;
use crate::input::melodies::MelodyReader;
use crate::input::source::Input;
use crate::options::melody::MelodyOptions;
use crate::results::patterns::PatternResults;
use crate::results::style::Style;

/// Options for [`find_patterns`].
#[derive(Debug, Clone)]
pub struct PatternOptions {
    /// Which melodies to read.
    pub melody: MelodyOptions,
    /// The style that says how likely a repeat is by chance. By default, each melody's own
    /// statistics do.
    pub style: Option<Input>,
    /// The most patterns to return for each melody.
    pub max_patterns: usize,
}

impl Default for PatternOptions {
    fn default() -> Self {
        Self {
            melody: MelodyOptions::default(),
            style: None,
            max_patterns: Pattern::DEFAULT_MAX_COUNT,
        }
    }
}

/// Finds the statistically significant repeats inside each melody in `inputs`.
///
/// # Errors
///
/// An unreadable file or tune is skipped. The call fails if the style is unreadable or no melody can
/// be read.
pub fn find_patterns(
    inputs: &[Input],
    options: &PatternOptions,
    context: &TaskContext,
) -> Result<PatternResults> {
    let style = options.style.as_ref().map(load_pitch_style).transpose()?;
    let encoding = match &style {
        Some(style) => style.config().melody_encoding(),
        None => MelodyEncoding::default(),
    };
    let mut reader = MelodyReader::new(&options.melody, encoding, context);
    let melodies = reader.read_melodies(inputs)?;
    let melodies: Vec<_> = melodies.par_iter().map(Melody::with_global_key).collect();

    let mut input_files = reader.input_files;
    let mut style_model = None;
    if let Some(Style { file, input_files: style_files }) = style {
        input_files.add_files(&style_files);
        let training_melodies = file.borrow_melodies();
        let training = file.build_training_input(&training_melodies, &|_| {});
        style_model = Some(NullModel::from_style(&file.config, training));
    }
    let search_melody = |melody| {
        context.check_cancelled()?;
        Ok(match &style_model {
            Some(model) => Pattern::find_significant(melody, model, options.max_patterns),
            None => {
                let model = NullModel::from_melody(melody);
                Pattern::find_significant(melody, &model, options.max_patterns)
            }
        })
    };
    let patterns = melodies.par_iter().map(search_melody).collect::<Result<_>>()?;
    Ok(PatternResults { melodies, patterns, input_files })
}

/// Loads a style as a model of the pitches of single melodies.
fn load_pitch_style(input: &Input) -> Result<Style> {
    let style = input.load_style()?;
    let config = ModelConfig { uses_slices: false, ..style.config().to_pitch_only() };
    Ok(style.with_config(config))
}
