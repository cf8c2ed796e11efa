//! Generating melodies in a style.

use bob_formats::Music;
use bob_formats::text::format_count;
use bob_music::{Chart, SeededRng, create_rng};
use bob_viewpoints::{
    ChainStart, Composer, Composition, GenerationOptions, MelodyTemplate, Sampler,
    SamplingObjective, TemplateOptions,
};
use rayon::prelude::*;

use super::generate_options::{GenerateOptions, GenerationMethod, SurpriseGoal};
use crate::context::TaskContext;
use crate::error::{Error, InputError, Result, UsageError};
use crate::event::Stage;
use crate::input::melodies::MelodyReader;
use crate::input::solos::read_form;
use crate::input::source::Input;
use crate::piece::{MusicPiece, build_score, number_titles};
use crate::results::music::MusicSet;
use crate::results::style::{Style, count_notes};
use crate::seed::generate_seed;

/// Generates new melodies in `style`.
///
/// # Errors
///
/// Fails if the options are invalid, if an input is unreadable, if the style has no rhythm in the
/// meter, or if no melody satisfies the constraints.
pub fn generate_melodies(
    style: &Input,
    options: &GenerateOptions,
    context: &TaskContext,
) -> Result<MusicSet> {
    options.validate()?;
    options.check_source_options()?;
    options.check_method_options()?;
    let seed = options.seed.unwrap_or_else(generate_seed);

    let style = style.load_style()?;
    let config = options.model.override_config(style.config().to_pitch_only())?.to_pitch_only();
    config.validate_viewpoints()?;
    let Style { file, mut input_files } = style.with_config(config);
    let training_melodies = file.borrow_melodies();

    let mut reader = MelodyReader::new(&options.melody, file.config.melody_encoding(), context);
    let source_piece =
        options.source_piece.as_ref().map(|input| reader.read_single_melody(input)).transpose()?;
    let template_options = build_template_options(options, context)?;
    input_files.add_files(&reader.input_files);
    for input in [&options.source_piece, &options.chart] {
        input_files.add_files(&input.as_ref().map_or_default(Input::list_files));
    }

    // Each run has its own random stream, so the result does not depend on the number of threads.
    let prepare_run = |run_index: usize| -> Result<(MelodyTemplate, SeededRng)> {
        let mut rng = create_rng(seed, run_index as u64);
        let mut template = match &source_piece {
            Some(piece) => MelodyTemplate::from_piece(piece),
            None => MelodyTemplate::from_options(&training_melodies, &template_options, &mut rng)?,
        };
        options.pins.constrain_template(&mut template)?;
        Ok((template, rng))
    };
    let is_search = options.method == GenerationMethod::Viterbi;
    let run_count = if is_search { 1 } else { options.result_count };
    // The errors are examined in order, so that the same one is reported on every call.
    let runs: Vec<_> = (0..run_count).into_par_iter().map(prepare_run).collect();
    let runs: Vec<_> = runs.into_iter().collect::<Result<_>>()?;

    let generation_options = build_generation_options(options, &runs[0].0)?;
    let composer = context.run_stage(Stage::Counting, count_notes(&file.melodies), |progress| {
        let training = file.build_training_input(&training_melodies, progress);
        Composer::new(&file.config, training, generation_options)
    })?;
    let compositions = compose_runs(&composer, runs, context)?;

    let title = match &source_piece {
        Some(piece) => format!("After {}", piece.title()),
        None => "New melody".to_owned(),
    };
    let titles = number_titles(&title, compositions.len());
    let pieces = compositions.iter().zip(&titles).map(|(Composition { melody, .. }, title)| {
        let score = build_score(title, &melody.chart, melody.extract_modelled_voices());
        MusicPiece::from_music(Music::Score(score))
    });
    let mut music = MusicSet::new(pieces, input_files);
    music.seed = Some(seed);
    music.surprise_bits =
        compositions.iter().map(|composition| composition.mean_surprise_bits).collect();
    music.summary_lines =
        summarise_compositions(&composer, generation_options.sampler, &compositions, &titles);
    Ok(music)
}

fn build_template_options(
    options: &GenerateOptions,
    context: &TaskContext,
) -> Result<TemplateOptions> {
    let chart = match &options.chart {
        Some(input) => Some(read_looped_chart(input, options.bar_count, context)?),
        None => None,
    };
    let bar_count = options.bar_count.unwrap_or(GenerateOptions::DEFAULT_BAR_COUNT);
    Ok(TemplateOptions { bar_count, meter: options.meter, key: options.key, chart })
}

/// Reads a chorus without its pickup, and repeats or cuts it to `bar_count` bars if that is given.
fn read_looped_chart(
    input: &Input,
    bar_count: Option<usize>,
    context: &TaskContext,
) -> Result<Chart> {
    let form = read_form(input, None, context)?;
    let chorus = form.chart();
    let full_bars = usize::from(chorus.has_pickup())..chorus.bars.len();
    let bar_count = bar_count.unwrap_or(full_bars.len());
    let chart = chorus.select_bars(full_bars.cycle().take(bar_count));
    let is_regular = chart
        .bars
        .iter()
        .all(|bar| bar.meter == chart.bars[0].meter && bar.length == bar.meter.length());
    if is_regular {
        Ok(chart)
    } else {
        Err(Error::with_location(InputError::IrregularChart, input))
    }
}

fn build_generation_options(
    options: &GenerateOptions,
    template: &MelodyTemplate,
) -> Result<GenerationOptions> {
    let sampler = match options.method {
        GenerationMethod::Walk => Sampler::Walk,
        GenerationMethod::Viterbi => {
            Sampler::Viterbi { piece_count: options.result_count, beam_width: options.beam_width }
        }
        GenerationMethod::Gibbs => Sampler::Gibbs,
        GenerationMethod::Metropolis => Sampler::Metropolis,
        GenerationMethod::Pattern if template.melody.encoding.uses_slices => {
            return Err(UsageError::PatternsInSlices.into());
        }
        GenerationMethod::Pattern => {
            Sampler::Pattern { max_patterns: options.max_patterns.unwrap_or(usize::MAX) }
        }
    };
    let objective = match (options.temperature, options.surprise) {
        (Some(temperature), _) => Some(SamplingObjective::Temperature(temperature)),
        (None, Some(SurpriseGoal::Least)) => Some(SamplingObjective::MaxProbability),
        (None, Some(SurpriseGoal::Bits(bits))) => Some(SamplingObjective::Surprise(bits)),
        (None, Some(SurpriseGoal::Typical) | None) => None,
    };
    Ok(GenerationOptions {
        sampler,
        objective,
        has_chords: template.melody.chart.has_chords(),
        max_copy_length: options.max_copy_length,
        step_count: options.step_count,
        chain_start: options.chain_start.unwrap_or(ChainStart::Piece),
        uses_full_model: options.model.has_memory_override(),
    })
}

/// Runs the sampler on each template in parallel. Fails if any run finds no melody.
fn compose_runs(
    composer: &Composer,
    runs: Vec<(MelodyTemplate, SeededRng)>,
    context: &TaskContext,
) -> Result<Vec<Composition>> {
    let results = context.run_stage(Stage::Composing, runs.len(), |progress| {
        let compose_run = |(template, mut rng): (MelodyTemplate, SeededRng)| {
            let compositions = composer.compose_melodies(&template, &mut rng);
            progress(1);
            if compositions.is_empty() { Err(UsageError::NoMelodyFound) } else { Ok(compositions) }
        };
        runs.into_par_iter().map(compose_run).collect::<Result<Vec<_>, _>>()
    })?;
    Ok(results?.into_iter().flatten().collect())
}

fn summarise_compositions(
    composer: &Composer,
    sampler: Sampler,
    compositions: &[Composition],
    titles: &[String],
) -> Vec<String> {
    let mut lines = Vec::new();
    if let SamplingObjective::Surprise(bits) = composer.objective {
        lines.push(format!("Aimed at {bits:.2} bits a note"));
    }
    match sampler {
        Sampler::Viterbi { beam_width, piece_count } if compositions[0].is_beam_result => {
            let width = beam_width.max(piece_count);
            lines.push(format!("Searched by a beam of {width}, so a better melody may exist"));
        }
        Sampler::Viterbi { .. } => lines.push("Searched exactly".to_owned()),
        Sampler::Pattern { .. } => {
            lines.push(format!("Kept {}", format_count(compositions[0].patterns.len(), "pattern")));
        }
        _ => {}
    }
    for (Composition { melody, mean_surprise_bits, .. }, title) in compositions.iter().zip(titles) {
        let note_count = format_count(melody.notes.len(), "note");
        lines.push(format!("{title}: {note_count}, {mean_surprise_bits:.4} bits a note"));
    }
    lines
}
