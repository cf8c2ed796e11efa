//! Tests of the samplers on models that are small enough to enumerate.

use std::collections::HashMap;

use bob_music::create_rng;
use bob_viewpoints::*;
use rand::RngExt;

const CHOICE_COUNT: usize = 3;

/// The number of states of a [`SecondOrderModel`]: one for each pair of choices.
const STATE_COUNT: usize = CHOICE_COUNT * CHOICE_COUNT;

/// A second-order Markov model with a random transition table at each position.
struct SecondOrderModel {
    event_count: usize,
    seed: u64,
    constraint: Option<PinnedChoice>,
    /// If it is `false`, the samplers must treat the model as having unbounded memory.
    has_state_hash: bool,
    /// The number of calls of `score_choices`.
    score_call_count: usize,
}

/// The constraint that the event at `position` must be `choice`.
#[derive(Clone, Copy)]
struct PinnedChoice {
    position: usize,
    choice: usize,
}

impl SecondOrderModel {
    fn new(event_count: usize, seed: u64) -> Self {
        Self { event_count, seed, constraint: None, has_state_hash: true, score_call_count: 0 }
    }

    fn with_pin(self, position: usize, choice: usize) -> Self {
        Self { constraint: Some(PinnedChoice { position, choice }), ..self }
    }

    fn without_state_hash(self) -> Self {
        Self { has_state_hash: false, ..self }
    }
}

impl SequenceModel for SecondOrderModel {
    /// The previous two choices, as the digits of a base-3 number.
    type State = usize;

    fn event_count(&self) -> usize {
        self.event_count
    }

    fn create_state(&self) -> usize {
        0
    }

    fn score_choices(&mut self, &state: &usize, position: usize, log_probabilities: &mut Vec<f32>) {
        self.score_call_count += 1;
        let mut rng = create_rng(self.seed, (STATE_COUNT * position + state) as u64);
        let weights: [f32; CHOICE_COUNT] = std::array::from_fn(|_| rng.random_range(0.1..1.0));
        let score_choice = |choice: usize| match self.constraint {
            Some(pin) if pin.position == position && pin.choice != choice => {
                FORBIDDEN_LOG_PROBABILITY
            }
            _ => (weights[choice] / weights.iter().sum::<f32>()).ln(),
        };
        *log_probabilities = (0..CHOICE_COUNT).map(score_choice).collect();
    }

    fn advance_state(&self, state: &mut usize, _position: usize, choice: usize) {
        *state = *state % CHOICE_COUNT * CHOICE_COUNT + choice;
    }

    fn hash_state(&self, &state: &usize) -> Option<u64> {
        if self.has_state_hash { Some(state as u64) } else { None }
    }
}

/// Returns every sequence that `model` allows, the most probable first.
fn enumerate_paths(model: &mut impl SequenceModel) -> Vec<SampledPath> {
    let mut prefixes = vec![(model.create_state(), SampledPath::default())];
    let mut log_probabilities = Vec::new();
    for position in 0..model.event_count() {
        for (state, path) in std::mem::take(&mut prefixes) {
            model.score_choices(&state, position, &mut log_probabilities);
            for (choice, &log_probability) in log_probabilities.iter().enumerate() {
                if log_probability == FORBIDDEN_LOG_PROBABILITY {
                    continue;
                }
                let mut next_state = state.clone();
                model.advance_state(&mut next_state, position, choice);
                let mut next_path = path.clone();
                next_path.choices.push(choice);
                next_path.log_probability += f64::from(log_probability);
                prefixes.push((next_state, next_path));
            }
        }
    }
    let mut paths: Vec<_> = prefixes.into_iter().map(|(_, path)| path).collect();
    paths.sort_by(|a, b| b.log_probability.total_cmp(&a.log_probability));
    paths
}

/// Computes the total variation distance between `sample_count` results of `draw_sample` and the
/// exact distribution of `all_paths` at `temperature`.
fn measure_total_variation(
    all_paths: &[SampledPath],
    temperature: f64,
    sample_count: usize,
    mut draw_sample: impl FnMut() -> Vec<usize>,
) -> f64 {
    let mut differences: HashMap<Vec<usize>, f64> = HashMap::new();
    for _ in 0..sample_count {
        *differences.entry(draw_sample()).or_default() += 1.0 / sample_count as f64;
    }
    let compute_weight = |path: &SampledPath| (path.log_probability / temperature).exp();
    let total_weight: f64 = all_paths.iter().map(compute_weight).sum();
    for path in all_paths {
        *differences.entry(path.choices.clone()).or_default() -=
            compute_weight(path) / total_weight;
    }
    differences.values().map(|difference| difference.abs()).sum::<f64>() / 2.0
}

/// Builds a search for the `path_count` most probable sequences.
fn build_search(path_count: usize, max_states: usize) -> ViterbiSearch {
    ViterbiSearch { objective: SamplingObjective::MaxProbability, path_count, max_states }
}

#[test]
fn random_walk_converges_to_exact_distribution() {
    let mut model = SecondOrderModel::new(4, 1);
    let mut rng = create_rng(1, 0);
    let all_paths = enumerate_paths(&mut model);
    let distance = measure_total_variation(&all_paths, 1.0, 40_000, || {
        sample_random_walk(&mut model, SamplingObjective::Temperature(1.0), &mut rng)
            .unwrap()
            .choices
    });
    println!("walk: {distance:.4}");
    assert!(distance < 0.022, "total variation distance: {distance}");
}

#[test]
fn particle_filter_reduces_bias_from_later_constraint() {
    let mut model = SecondOrderModel::new(3, 2).with_pin(2, 0);
    let mut rng = create_rng(1, 0);
    let all_paths = enumerate_paths(&mut model);
    let objective = SamplingObjective::Temperature(1.0);
    let [single_distance, filter_distance] = [1, 12].map(|particle_count| {
        measure_total_variation(&all_paths, 1.0, 10_000, || {
            sample_particles(&mut model, objective, 1.0, particle_count, &mut rng).remove(0).choices
        })
    });
    assert!(
        filter_distance < 0.03 && filter_distance < single_distance / 3.0,
        "total variation distance: {filter_distance} with 12 particles, {single_distance} with 1"
    );
}

#[test]
fn gibbs_and_metropolis_converge_to_exact_distribution() {
    for is_gibbs in [true, false] {
        let cases = [
            (1.0, SecondOrderModel::new(4, 3)),
            (0.5, SecondOrderModel::new(4, 3).with_pin(1, 2)),
            (1.0, SecondOrderModel::new(4, 3).with_pin(3, 0).without_state_hash()),
        ];
        for (temperature, mut model) in cases {
            let mut rng = create_rng(1, 0);
            let all_paths = enumerate_paths(&mut model);
            let objective = SamplingObjective::Temperature(temperature);
            let mut chain = McmcChain::new(&mut model, objective, &[1; 4]);
            let distance = measure_total_variation(&all_paths, temperature, 200_000, || {
                if is_gibbs {
                    chain.run_gibbs_step(&mut rng);
                } else {
                    chain.run_metropolis_step(&mut rng);
                }
                chain.to_path().choices
            });
            println!("{}: {distance:.4}", if is_gibbs { "Gibbs" } else { "Metropolis" });
            assert!(distance < 0.022, "total variation distance: {distance}");
        }
    }
}

#[test]
fn chain_rescores_locally_and_avoids_underflow_on_long_sequence() {
    const EVENT_COUNT: usize = 5000;
    const STEP_COUNT: usize = 50_000;
    let objective = SamplingObjective::MaxProbability;
    let mut model = SecondOrderModel::new(EVENT_COUNT, 4);
    let mut rng = create_rng(1, 0);
    let mut chain = McmcChain::new(&mut model, objective, &[0; EVENT_COUNT]);
    let initial_path = chain.to_path();
    let schedule = ChainSchedule { step_count: STEP_COUNT, evaluator: None };
    let best_path =
        chain.run_schedule(schedule, |chain| chain.run_metropolis_step(&mut rng)).unwrap();
    assert!(model.score_call_count <= EVENT_COUNT + 2 * STEP_COUNT);
    assert!(best_path.mean_surprise_bits() < 0.7 * initial_path.mean_surprise_bits());
    let rescored_path = McmcChain::new(&mut model, objective, &best_path.choices).to_path();
    assert!((rescored_path.log_probability - best_path.log_probability).abs() < 1e-6);
}

#[test]
fn n_best_search_matches_exhaustive_enumeration() {
    for seed in 0..20 {
        let mut model = SecondOrderModel::new(6, seed).with_pin(seed as usize % 9, 1);
        let all_paths = enumerate_paths(&mut model);
        for path_count in [1, 40, 5000] {
            let result = build_search(path_count, STATE_COUNT).find_paths(&mut model);
            assert!(result.is_exact);
            // Equally probable paths may come in any order, so only the probabilities are compared.
            let list_log_probabilities = |paths: &[SampledPath]| -> Vec<_> {
                paths.iter().take(path_count).map(|path| path.log_probability).collect()
            };
            assert_eq!(list_log_probabilities(&result.paths), list_log_probabilities(&all_paths));
            let distinct_valid_count =
                all_paths.iter().filter(|path| result.paths.contains(path)).count();
            assert_eq!(distinct_valid_count, result.paths.len());
        }
    }
}

#[test]
fn pruned_search_is_reported_as_inexact() {
    let narrow_search = build_search(1, STATE_COUNT - 1);
    assert!(!narrow_search.find_paths(&mut SecondOrderModel::new(7, 1)).is_exact);
    assert!(narrow_search.find_exact_paths(&mut SecondOrderModel::new(7, 1)).is_none());
    let mut unbounded_model = SecondOrderModel::new(7, 1).without_state_hash();
    assert!(!build_search(1, 100).find_paths(&mut unbounded_model).is_exact);
}

#[test]
fn hmm_posterior_equals_normalised_joint_distribution() {
    let to_logs = |probabilities: &[f32]| probabilities.iter().copied().map(f32::ln).collect();
    let hmm = Hmm {
        initial_log_probabilities: to_logs(&[0.6, 0.4]),
        transition_tables: vec![to_logs(&[0.7, 0.3, 0.2, 0.8])],
        steps: [[0.9, 0.2], [0.1, 0.8], [0.5, 0.4]]
            .iter()
            .map(|emissions| HmmStep { table_index: 0, log_emissions: to_logs(emissions) })
            .collect(),
    };
    let compute_joint = |states: &[usize]| {
        let transitions =
            states.array_windows().map(|[from, to]| hmm.transition_tables[0][2 * from + to]);
        let emissions =
            states.iter().zip(&hmm.steps).map(|(&state, step)| step.log_emissions[state]);
        let initial = hmm.initial_log_probabilities[states[0]];
        f64::from(initial + transitions.chain(emissions).sum::<f32>()).exp()
    };
    let paths = enumerate_paths(&mut hmm.compute_posterior());
    assert_eq!(paths.len(), 8);
    let total: f64 = paths.iter().map(|path| compute_joint(&path.choices)).sum();
    for path in &paths {
        let expected = compute_joint(&path.choices) / total;
        assert!((path.log_probability.exp() - expected).abs() < 1e-6);
    }
}
