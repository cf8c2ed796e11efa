//! Training the models for generation, and running the selected sampler on a template.

use bob_music::{Pitch, SeededRng, create_rng};
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::copy_detector::CopyDetector;
use super::motif_sampler::MotifSampler;
use super::options::{ChainStart, GenerationOptions, Sampler};
use super::pitch_sequence::{PitchSequenceModel, decode_pitches};
use super::template::MelodyTemplate;
use crate::alphabet::Alphabet;
use crate::config::ModelConfig;
use crate::melody::Melody;
use crate::model::TargetModel;
use crate::patterns::{NullModel, Pattern};
use crate::sampling::{
    ChainSchedule, McmcChain, SamplingObjective, SearchResult, SurpriseEvaluator, ViterbiSearch,
    sample_random_walk,
};
use crate::target::Target;
use crate::training::TrainingInput;
use crate::vocabulary::Vocabulary;

/// The approximate number of held-out notes on which a style's typical surprise is measured.
const HELD_OUT_NOTE_COUNT: usize = 5000;

/// At most one in this many melodies is held out, rounded up.
const HELD_OUT_MELODY_RATIO: usize = 4;

/// The number of batches in which the held-out melodies are measured and then learned.
const HELD_OUT_BATCH_COUNT: usize = 4;

/// The maximum number of states at one note in an exact search.
const MAX_EXACT_SEARCH_STATES: usize = 20_000;

/// A temperature at which all allowed pitches are practically equiprobable.
const UNIFORM_TEMPERATURE: f64 = 1e9;

const GIBBS_STEPS_PER_NOTE: usize = 2;
const PATTERN_STEPS_PER_NOTE: usize = 10;
const METROPOLIS_STEPS_PER_NOTE: usize = 25;

/// A generator of pitches for [`MelodyTemplate`]s, in the style of one corpus.
pub struct Composer {
    options: GenerationOptions,
    /// The objective in the options or, if they have none, the style's typical surprise.
    pub objective: SamplingObjective,
    model: TargetModel,
    auxiliary_model: AuxiliaryModel,
    copy_detector: CopyDetector,
}

/// The model that a sampler needs besides the style's full model.
enum AuxiliaryModel {
    /// The sampler uses only the full model.
    None,
    /// The local model, which replaces the full model while a Markov chain runs.
    Local(TargetModel),
    /// The null model for pattern discovery. Its pitch model is the local model.
    Null(NullModel),
}

/// A generated melody.
#[derive(Debug, Clone, PartialEq)]
pub struct Composition {
    /// The template's melody with the generated pitches.
    pub melody: Melody,
    /// The mean surprise under the style's full model, in bits per note.
    pub mean_surprise_bits: f64,
    /// Whether it was found by a beam search, which may have missed a better melody.
    pub is_beam_result: bool,
    /// The patterns of the source piece that were preserved. Only [`Sampler::Pattern`] has any.
    pub patterns: Vec<Pattern>,
}

impl Composer {
    /// Trains the models that `options` require. `config` must predict pitch.
    pub fn new(config: &ModelConfig, training: TrainingInput, options: GenerationOptions) -> Self {
        let vocabulary = config.build_vocabulary(training.melodies);
        let (held_out, remaining) = match options.objective {
            None => split_held_out(training.melodies),
            Some(_) => (Vec::new(), training.melodies.to_vec()),
        };
        let train_full_model = || {
            let training = TrainingInput { melodies: &remaining, ..training };
            let mut model =
                TargetModel::from_training(config, Target::Pitch, &vocabulary, training);
            let surprises = measure_and_learn_melodies(&mut model, &held_out, options.has_chords);
            (model, surprises)
        };
        let train_other_models = || {
            let mut detector = CopyDetector::new(training.melodies, options.max_copy_length);
            for melody in &remaining {
                detector.add_melody(melody);
            }
            let mut duplicate_flags = Vec::new();
            for melody in &held_out {
                duplicate_flags.push(detector.is_duplicate(melody));
                detector.add_melody(melody);
            }
            let auxiliary = AuxiliaryModel::from_training(config, &vocabulary, training, &options);
            (detector, duplicate_flags, auxiliary)
        };
        let ((model, surprises), (copy_detector, duplicate_flags, auxiliary_model)) =
            rayon::join(train_full_model, train_other_models);
        let objective = options.objective.unwrap_or_else(|| {
            SamplingObjective::Surprise(compute_typical_surprise(&surprises, &duplicate_flags))
        });
        Self { options, objective, model, auxiliary_model, copy_detector }
    }

    /// Generates pitches for `template`.
    ///
    /// Returns one melody, or several for [`Sampler::Viterbi`], best first. The result is empty if
    /// no melody was found that satisfies the template's constraints.
    pub fn compose_melodies(
        &self,
        template: &MelodyTemplate,
        rng: &mut SeededRng,
    ) -> Vec<Composition> {
        let alphabet = template.extend_alphabet(self.model.alphabet());
        let mut sequence_model =
            PitchSequenceModel::new(&self.model, template, &alphabet, Some(&self.copy_detector));
        let patterns = match (self.options.sampler, &self.auxiliary_model) {
            (Sampler::Pattern { max_patterns }, AuxiliaryModel::Null(null_model)) => {
                Some(Pattern::find_significant(&template.melody, null_model, max_patterns))
            }
            _ => None,
        };
        let mut pitch_sequences = Vec::new();
        let mut is_beam_result = false;
        match self.options.sampler {
            Sampler::Walk => {
                if let Some(path) = sample_random_walk(&mut sequence_model, self.objective, rng) {
                    pitch_sequences.push(decode_pitches(&alphabet, &path.choices));
                }
            }
            Sampler::Viterbi { piece_count, beam_width } => {
                let result = self.run_search(&mut sequence_model, piece_count, beam_width);
                is_beam_result = !result.is_exact;
                for path in result.paths {
                    pitch_sequences.push(decode_pitches(&alphabet, &path.choices));
                }
            }
            Sampler::Gibbs | Sampler::Metropolis | Sampler::Pattern { .. } => {
                if let Some(pitches) = self.run_chain(template, &alphabet, patterns.as_deref(), rng)
                {
                    pitch_sequences.push(pitches);
                }
            }
        }
        let build_composition = |pitches: &Vec<Pitch>| {
            let melody = template.build_melody(pitches);
            Composition {
                mean_surprise_bits: self.model.compute_mean_surprise(&alphabet, &melody),
                melody,
                is_beam_result,
                patterns: patterns.clone().unwrap_or_default(),
            }
        };
        pitch_sequences.iter().map(build_composition).collect()
    }

    /// Finds the `path_count` best melodies: exactly if that is feasible, and otherwise by a beam
    /// search of `beam_width` states.
    fn run_search(
        &self,
        sequence_model: &mut PitchSequenceModel,
        path_count: usize,
        beam_width: usize,
    ) -> SearchResult {
        let exact_search = ViterbiSearch {
            objective: self.objective,
            path_count,
            max_states: MAX_EXACT_SEARCH_STATES.max(beam_width),
        };
        // The copy limit multiplies the number of states, so it is enforced only if one of the best
        // unconstrained melodies violates it.
        let mut exact_paths =
            exact_search.find_exact_paths(&mut sequence_model.without_copy_limit());
        if let Some(paths) = &exact_paths
            && !paths.iter().all(|path| sequence_model.is_allowed(&path.choices))
        {
            exact_paths = exact_search.find_exact_paths(sequence_model);
        }
        match exact_paths {
            Some(paths) => SearchResult { paths, is_exact: true },
            None => {
                ViterbiSearch { max_states: beam_width, ..exact_search }.find_paths(sequence_model)
            }
        }
    }

    /// Runs the Markov chain sampler, which substitutes motifs if `patterns` is present. Returns
    /// `None` if it finds no melody that satisfies the constraints.
    fn run_chain(
        &self,
        template: &MelodyTemplate,
        alphabet: &Alphabet,
        patterns: Option<&[Pattern]>,
        rng: &mut SeededRng,
    ) -> Option<Vec<Pitch>> {
        let GenerationOptions { sampler, step_count, uses_full_model, .. } = self.options;
        let local_model = if uses_full_model { None } else { self.auxiliary_model.local_model() };
        let (chain_model, chain_alphabet) = match local_model {
            Some(local_model) => (local_model, &template.restrict_alphabet(alphabet)),
            None => (&self.model, alphabet),
        };
        let mut sequence_model = PitchSequenceModel::new(
            chain_model,
            template,
            chain_alphabet,
            Some(&self.copy_detector),
        );
        let initial_choices = self.choose_initial_choices(template, &mut sequence_model, rng)?;
        let motif_sampler = patterns.map(|patterns| MotifSampler::new(patterns, template));
        if let Some(motif_sampler) = &motif_sampler {
            sequence_model.is_repetition = motif_sampler.find_repetitions();
        }

        // The objective refers to the full model's surprise. The chain's own scores differ from that
        // if it uses the local model or gives repetitions no surprise.
        let evaluate_with_full_model = |choices: &[usize]| {
            let melody = template.build_melody(&decode_pitches(chain_alphabet, choices));
            self.model.compute_mean_surprise(alphabet, &melody)
        };
        let evaluator: Option<SurpriseEvaluator> =
            if local_model.is_some() || motif_sampler.is_some() {
                Some(&evaluate_with_full_model)
            } else {
                None
            };
        let steps_per_note = match sampler {
            Sampler::Gibbs => GIBBS_STEPS_PER_NOTE,
            Sampler::Pattern { .. } => PATTERN_STEPS_PER_NOTE,
            _ => METROPOLIS_STEPS_PER_NOTE,
        };
        let step_count = step_count.unwrap_or(steps_per_note * initial_choices.len());
        let schedule = ChainSchedule { step_count, evaluator };
        let mut chain = McmcChain::new(&mut sequence_model, self.objective, &initial_choices);
        let path = chain.run_schedule(schedule, |chain| match (&motif_sampler, sampler) {
            (Some(motif_sampler), _) => motif_sampler.run_step(chain, rng),
            (None, Sampler::Gibbs) => chain.run_gibbs_step(rng),
            (None, _) => chain.run_metropolis_step(rng),
        })?;
        Some(decode_pitches(chain_alphabet, &path.choices))
    }

    /// Returns the initial sequence of a chain, or `None` if the random walk for it fails.
    fn choose_initial_choices(
        &self,
        template: &MelodyTemplate,
        sequence_model: &mut PitchSequenceModel,
        rng: &mut SeededRng,
    ) -> Option<Vec<usize>> {
        let temperature = match self.options.chain_start {
            ChainStart::Piece if template.has_source_pitches => {
                return Some(sequence_model.encode_source_pitches());
            }
            ChainStart::Piece | ChainStart::Walk => 1.0,
            ChainStart::Random => UNIFORM_TEMPERATURE,
        };
        let objective = SamplingObjective::Temperature(temperature);
        Some(sample_random_walk(sequence_model, objective, rng)?.choices)
    }
}

impl AuxiliaryModel {
    /// Trains the model that the sampler in `options` needs. It reports no progress.
    fn from_training(
        config: &ModelConfig,
        vocabulary: &Vocabulary,
        training: TrainingInput,
        options: &GenerationOptions,
    ) -> Self {
        let training = TrainingInput { progress: &|_| {}, ..training };
        match options.sampler {
            Sampler::Pattern { .. } => Self::Null(NullModel::from_style(config, training)),
            Sampler::Gibbs | Sampler::Metropolis if !options.uses_full_model => Self::Local(
                TargetModel::from_training(&config.to_local(), Target::Pitch, vocabulary, training),
            ),
            _ => Self::None,
        }
    }

    /// Returns the local model of pitch, or `None` if none was trained.
    fn local_model(&self) -> Option<&TargetModel> {
        match self {
            Self::None => None,
            Self::Local(model) => Some(model),
            Self::Null(null_model) => Some(&null_model.pitch_model),
        }
    }
}

/// Splits `melodies`, with a fixed seed, into a held-out sample and the remaining melodies.
fn split_held_out<'a>(melodies: &[&'a Melody]) -> (Vec<&'a Melody>, Vec<&'a Melody>) {
    let mut remaining = melodies.to_vec();
    remaining.shuffle(&mut create_rng(0, 0));
    let mut held_out = Vec::new();
    let mut note_count = 0;
    while note_count < HELD_OUT_NOTE_COUNT
        && HELD_OUT_MELODY_RATIO * held_out.len() < melodies.len()
        && let Some(melody) = remaining.pop()
    {
        note_count += melody.notes.len();
        held_out.push(melody);
    }
    (held_out, remaining)
}

/// Adds `melodies` to `model`, and returns the mean surprise of each before it was added, in bits.
///
/// They are added in several batches, so that a small corpus is measured by a model of almost all of
/// it. Their chords are ignored in the measurement unless `uses_chords` is set.
fn measure_and_learn_melodies(
    model: &mut TargetModel,
    melodies: &[&Melody],
    uses_chords: bool,
) -> Vec<f64> {
    let mut surprises = Vec::new();
    for batch in melodies.chunks(melodies.len().div_ceil(HELD_OUT_BATCH_COUNT).max(1)) {
        surprises.par_extend(batch.par_iter().map(|&melody| {
            let melody = if uses_chords { melody } else { &melody.without_chords() };
            model.compute_mean_surprise(model.alphabet(), melody)
        }));
        model.learn_melodies(batch);
    }
    surprises
}

/// Averages the `surprises` of the melodies whose element of `duplicate_flags` is `false`, because a
/// generated melody may not be a duplicate either. If all are duplicates, it averages them all.
fn compute_typical_surprise(surprises: &[f64], duplicate_flags: &[bool]) -> f64 {
    let are_all_duplicates = !duplicate_flags.contains(&false);
    let included: Vec<f64> = surprises
        .iter()
        .zip(duplicate_flags)
        .filter(|&(_, &is_duplicate)| are_all_duplicates || !is_duplicate)
        .map(|(&surprise, _)| surprise)
        .collect();
    included.iter().sum::<f64>() / included.len() as f64
}
