//! The random walk, implemented as a particle filter.
//!
//! A single walk cannot anticipate a constraint on a later event. Several particles therefore walk
//! together, and resampling replaces those that satisfy the constraints with low probability by
//! copies of the others.

use bob_music::SeededRng;
use rand::RngExt;

use super::objective::{SamplingObjective, TemperatureController};
use super::sequence_model::{SampledPath, SequenceModel};
use super::softmax::{compute_log_sum_exp, sample_softmax};

const PARTICLE_COUNT: usize = 12;

/// The maximum number of temperatures that are tried to reach a target surprise.
const MAX_ATTEMPT_COUNT: usize = 5;

/// The distance from the target surprise below which no further temperature is tried.
const SURPRISE_TOLERANCE_BITS: f64 = 0.04;

/// The inverse temperature for [`SamplingObjective::MaxProbability`].
const GREEDY_INVERSE_TEMPERATURE: f64 = 4.0;

const CONTROLLER_GAIN: f64 = 0.9;
const CONTROLLER_MAX_STEP_FACTOR: f64 = 1.7;

/// A partial sequence in the particle filter.
#[derive(Clone)]
struct Particle<State> {
    state: State,
    path: SampledPath,
    /// The logarithm of the importance weight since the last resampling.
    log_weight: f64,
}

/// Samples sequences from `model` from left to right, and returns the one that best meets
/// `objective`.
///
/// Returns `None` if, in every attempt, every particle reached a position with no allowed choice.
pub fn sample_random_walk(
    model: &mut impl SequenceModel,
    objective: SamplingObjective,
    rng: &mut SeededRng,
) -> Option<SampledPath> {
    let is_greedy = objective == SamplingObjective::MaxProbability;
    let mut inverse_temperature = if is_greedy {
        GREEDY_INVERSE_TEMPERATURE
    } else {
        objective.initial_inverse_temperature()
    };
    let mut controller = TemperatureController::new(CONTROLLER_GAIN, CONTROLLER_MAX_STEP_FACTOR);
    let compute_loss = |path: &SampledPath| objective.compute_loss(path.mean_surprise_bits());
    let mut best_path: Option<SampledPath> = None;
    for _ in 0..MAX_ATTEMPT_COUNT {
        let paths = sample_particles(model, objective, inverse_temperature, PARTICLE_COUNT, rng);
        if !paths.is_empty() {
            let total_bits: f64 = paths.iter().map(SampledPath::mean_surprise_bits).sum();
            let mean_bits = total_bits / paths.len() as f64;
            inverse_temperature =
                controller.adjust_inverse_temperature(objective, inverse_temperature, mean_bits);
        }
        for path in paths {
            let loss = compute_loss(&path);
            if best_path.as_ref().is_none_or(|best| loss.total_cmp(&compute_loss(best)).is_lt()) {
                best_path = Some(path);
            }
        }
        if let Some(best) = &best_path
            && (is_greedy || compute_loss(best) < SURPRISE_TOLERANCE_BITS)
        {
            break;
        }
    }
    best_path
}

/// Runs a particle filter of `particle_count` particles at a fixed `inverse_temperature`.
///
/// Returns one sequence for each particle. They are equally weighted, so any one of them is a valid
/// draw. The result is empty if every particle reached a position with no allowed choice.
pub fn sample_particles<M: SequenceModel>(
    model: &mut M,
    objective: SamplingObjective,
    inverse_temperature: f64,
    particle_count: usize,
    rng: &mut SeededRng,
) -> Vec<SampledPath> {
    let initial_particle =
        Particle { state: model.create_state(), path: SampledPath::default(), log_weight: 0.0 };
    let mut particles = vec![initial_particle; particle_count];
    let mut distributions = Vec::new();
    for position in 0..model.event_count() {
        distributions.resize_with(particles.len(), Vec::new);
        let states: Vec<_> = particles.iter().map(|particle| &particle.state).collect();
        model.score_choices_batch(&states, position, &mut distributions);
        let mut remaining_distributions = distributions.iter();
        particles.retain_mut(|particle| {
            let log_probabilities =
                remaining_distributions.next().expect("each particle has a distribution");
            let scores = log_probabilities.iter().map(|&log_probability| {
                inverse_temperature * objective.score_event(log_probability)
            });
            let Some(sample) = sample_softmax(scores, rng) else { return false };
            particle.log_weight += match objective {
                // The weight is only the probability of satisfying the constraints. Also favouring
                // probable sequences would lead a walk for a typical surprise into loops.
                SamplingObjective::Surprise(_) => {
                    compute_log_sum_exp(log_probabilities.iter().copied().map(f64::from))
                }
                _ => sample.log_normaliser,
            };
            particle.path.choices.push(sample.index);
            particle.path.log_probability += f64::from(log_probabilities[sample.index]);
            model.advance_state(&mut particle.state, position, sample.index);
            true
        });
        let weights = normalise_weights(&particles);
        let effective_sample_size =
            weights.iter().map(|weight| weight * weight).sum::<f64>().recip();
        let is_last_event = position + 1 == model.event_count();
        if effective_sample_size < particle_count as f64 / 2.0 || is_last_event {
            particles = resample_particles(particles, &weights, particle_count, rng);
        }
    }
    // Resampling preserves the order, so a random rotation makes every index an unbiased draw.
    let rotation = rng.random_range(0..particles.len().max(1));
    particles.rotate_left(rotation);
    particles.into_iter().map(|particle| particle.path).collect()
}

/// Returns the importance weight of each of `particles`, scaled so that the weights sum to one.
fn normalise_weights<State>(particles: &[Particle<State>]) -> Vec<f64> {
    let log_total = compute_log_sum_exp(particles.iter().map(|particle| particle.log_weight));
    particles.iter().map(|particle| (particle.log_weight - log_total).exp()).collect()
}

/// Draws `particle_count` particles by systematic resampling. The number of copies of each particle
/// is within one of its expected number under `weights`.
fn resample_particles<State: Clone>(
    particles: Vec<Particle<State>>,
    weights: &[f64],
    particle_count: usize,
    rng: &mut SeededRng,
) -> Vec<Particle<State>> {
    let mut resampled = Vec::with_capacity(particle_count);
    let mut cumulative_count = rng.random::<f64>();
    for (particle, weight) in particles.into_iter().zip(weights) {
        cumulative_count += weight * particle_count as f64;
        resampled.resize(cumulative_count as usize, Particle { log_weight: 0.0, ..particle });
    }
    resampled
}
