//! Finding chords for melodies.

use std::f64::consts::LN_2;
use std::slice;

use bob_formats::Music;
use bob_formats::text::format_count;
use bob_music::{SeededRng, create_rng};
use bob_viewpoints::{
    Harmoniser, Melody, MelodyEncoding, SampledPath, SamplingObjective, TOP_VOICE, ViterbiSearch,
    sample_particles,
};
use rayon::prelude::*;

use crate::context::TaskContext;
use crate::error::{Error, Result, UsageError};
use crate::input::melodies::MelodyReader;
use crate::input::source::Input;
use crate::option_name::OptionName;
use crate::options::checks::{RESULT_COUNT_RANGE, check_range};
use crate::options::choice::NamedChoice;
use crate::options::melody::MelodyOptions;
use crate::piece::{MusicPiece, build_score, number_titles};
use crate::results::music::MusicSet;
use crate::results::style::Style;
use crate::seed::generate_seed;

/// How chord sequences are chosen.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum HarmonizationMethod {
    /// The likeliest sequences, in order.
    #[default]
    Viterbi,
    /// Random sequences, each drawn with its probability.
    Sample,
}

impl NamedChoice for HarmonizationMethod {
    const CHOICES: &'static [(&'static str, Self)] =
        &[("viterbi", Self::Viterbi), ("sample", Self::Sample)];
    const ALIASES: &'static [(&'static str, Self)] = &[("walk", Self::Sample)];
    const IGNORES_CASE: bool = true;
}

/// Options for [`harmonize_melodies`].
#[derive(Debug, Clone)]
pub struct HarmonizeOptions {
    /// Which melodies to read.
    pub melody: MelodyOptions,
    /// How chord sequences are chosen.
    pub method: HarmonizationMethod,
    /// The number of harmonisations of each melody, from 1 to 10,000.
    pub result_count: usize,
    /// The seed for [`HarmonizationMethod::Sample`]. If it is `None`, one is generated, and
    /// [`MusicSet::seed`] returns it.
    pub seed: Option<u64>,
}

impl Default for HarmonizeOptions {
    fn default() -> Self {
        Self {
            melody: MelodyOptions::default(),
            method: HarmonizationMethod::default(),
            result_count: 1,
            seed: None,
        }
    }
}

impl HarmonizeOptions {
    /// Returns an [`OptionError`](crate::OptionError) if `result_count` is out of range.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::ResultCount, self.result_count, RESULT_COUNT_RANGE)
    }
}

/// One melody with one sequence of chords.
struct Harmonisation {
    piece: MusicPiece,
    /// The surprise of the chords, given the melody.
    surprise_bits: f64,
}

impl Harmonisation {
    fn format_summary(&self) -> String {
        let chart = self.piece.music().chart();
        let chord_count = format_count(chart.chords.len(), "chord");
        format!("{}: {chord_count}, {:.2} bits given the melody", chart.title, self.surprise_bits)
    }
}

/// Finds chords for each melody in `input`. `style` must have been trained on melodies with chords.
///
/// # Errors
///
/// An unreadable file or tune is skipped. The call fails if the options are invalid, if no melody can
/// be read, or if the style is unreadable or has no chords.
pub fn harmonize_melodies(
    input: &Input,
    style: &Input,
    options: &HarmonizeOptions,
    context: &TaskContext,
) -> Result<MusicSet> {
    options.validate()?;
    let seed = options.seed.unwrap_or_else(generate_seed);
    let melodies = MelodyReader::new(&options.melody, MelodyEncoding::default(), context)
        .read_melodies(slice::from_ref(input))?;
    let Style { file, mut input_files } = style.load_style()?;
    input_files.add_files(&input.list_files());
    input_files.add_files(&options.melody.chords.as_ref().map_or_default(Input::list_files));
    let harmoniser = Harmoniser::from_corpus(&file.borrow_melodies())
        .ok_or_else(|| Error::with_location(UsageError::StyleWithoutChords, style))?;

    let harmonise_melody = |(index, melody): (usize, &Melody)| {
        context.check_cancelled()?;
        let paths = find_chord_paths(&harmoniser, melody, options, create_rng(seed, index as u64));
        let title = if melodies.len() == 1 { melody.title() } else { &melody.name };
        let titles = number_titles(title, paths.len());
        let harmonisations = paths.iter().zip(titles).map(|(path, title)| {
            let chart = harmoniser.build_chart(melody, &path.choices);
            let score = build_score(&title, &chart, vec![melody.extract_voice(TOP_VOICE)]);
            let piece = MusicPiece::from_music(Music::Score(score));
            Harmonisation { piece, surprise_bits: path.log_probability.abs() / LN_2 }
        });
        Ok(harmonisations.collect::<Vec<_>>())
    };
    let by_melody: Vec<_> =
        melodies.par_iter().enumerate().map(harmonise_melody).collect::<Result<_>>()?;
    let harmonisations: Vec<_> = by_melody.into_iter().flatten().collect();

    let summary_lines = harmonisations.iter().map(Harmonisation::format_summary).collect();
    let surprise_bits = harmonisations.iter().map(|result| result.surprise_bits).collect();
    let pieces = harmonisations.into_iter().map(|result| result.piece);
    let mut music = MusicSet::new(pieces, input_files);
    music.summary_lines = summary_lines;
    music.surprise_bits = surprise_bits;
    if options.method == HarmonizationMethod::Sample {
        music.seed = Some(seed);
    }
    Ok(music)
}

/// Searches or samples the posterior over chord sequences for `melody`.
fn find_chord_paths(
    harmoniser: &Harmoniser,
    melody: &Melody,
    options: &HarmonizeOptions,
    mut rng: SeededRng,
) -> Vec<SampledPath> {
    let hmm = harmoniser.build_hmm(melody);
    let mut posterior = hmm.compute_posterior();
    match options.method {
        HarmonizationMethod::Viterbi => {
            let search = ViterbiSearch {
                objective: SamplingObjective::MaxProbability,
                path_count: options.result_count,
                max_states: usize::MAX,
            };
            search.find_paths(&mut posterior).paths
        }
        HarmonizationMethod::Sample => {
            let objective = SamplingObjective::Temperature(1.0);
            (0..options.result_count)
                .flat_map(|_| sample_particles(&mut posterior, objective, 1.0, 1, &mut rng))
                .collect()
        }
    }
}
