//! Markov chain Monte Carlo (MCMC): Gibbs and Metropolis–Hastings sampling of a whole sequence.

use bob_music::SeededRng;
use rand::RngExt;

use super::objective::{SamplingObjective, TemperatureController};
use super::sequence_model::{FORBIDDEN_LOG_PROBABILITY, SampledPath, SequenceModel};
use super::softmax::{compute_log_sum_exp, sample_softmax};

/// The number of times in a run that the sequence is evaluated and the temperature is adjusted.
const ROUND_COUNT: usize = 16;

/// The inverse temperature of the last round when annealing towards the most probable sequence.
const FINAL_INVERSE_TEMPERATURE: f64 = 12.0;

const CONTROLLER_GAIN: f64 = 0.5;
const CONTROLLER_MAX_STEP_FACTOR: f64 = 1.15;

/// The maximum number of extra sweeps that a run takes to remove constraint violations. A sweep is
/// one step for each event.
const MAX_REPAIR_SWEEP_COUNT: usize = 100;

/// The number of events between checkpoints for a model that can hash its states.
const BOUNDED_STATE_CHECKPOINT_INTERVAL: usize = 3;

/// The maximum number of checkpoints for a model with unbounded memory, whose states are large.
const UNBOUNDED_STATE_CHECKPOINT_COUNT: usize = 8;

/// The power to which probabilities are raised in the Metropolis proposal distribution.
const PROPOSAL_INVERSE_TEMPERATURE: f64 = 0.5;

/// A sequence that is changed step by step. It caches enough to rescore only the events that a
/// change affects.
///
/// The initial sequence may contain *violations*, which are forbidden choices. A change that
/// increases their number is always rejected, and one that decreases it is always accepted.
pub struct McmcChain<'a, M: SequenceModel> {
    /// The model that scores the sequence.
    pub model: &'a mut M,
    /// The objective that the chain optimises.
    pub objective: SamplingObjective,
    /// The power to which probabilities are raised. A higher value rejects more of the changes that
    /// lower the score.
    pub inverse_temperature: f64,
    events: Vec<ScoredEvent>,
    /// The state before each event whose position is a multiple of `checkpoint_interval`.
    checkpoints: Vec<M::State>,
    checkpoint_interval: usize,
}

/// One event of the current sequence, with its cached distribution.
#[derive(Clone, Default)]
struct ScoredEvent {
    choice: usize,
    /// The log probability of every choice at this position.
    log_probabilities: Vec<f32>,
    /// The hash of the state after the event.
    state_hash: Option<u64>,
}

/// The effect that a set of changes would have on a chain.
struct EvaluatedChanges<State> {
    /// The rescored events, each with its position.
    events: Vec<(usize, ScoredEvent)>,
    /// The updated checkpoints, each with its index.
    checkpoints: Vec<(usize, State)>,
    /// The change in the total score of the events that are not violations.
    score_delta: f64,
    /// The change in the number of violations.
    violation_delta: i32,
}

/// A function from the choices of a sequence to its mean surprise, in bits per event.
pub type SurpriseEvaluator<'a> = &'a dyn Fn(&[usize]) -> f64;

/// The parameters of [`McmcChain::run_schedule`].
pub struct ChainSchedule<'a> {
    /// The number of steps.
    pub step_count: usize,
    /// Measures a sequence against the objective. If it is `None`, the chain's own model is used.
    pub evaluator: Option<SurpriseEvaluator<'a>>,
}

impl ScoredEvent {
    /// Returns the log probability of the event's own choice.
    fn log_probability(&self) -> f32 {
        self.log_probabilities[self.choice]
    }
}

impl<State> EvaluatedChanges<State> {
    /// Adds the contribution of `event` to the deltas if `sign` is 1, or subtracts it if `sign` is -1.
    fn accumulate_event(&mut self, event: &ScoredEvent, sign: i32, objective: SamplingObjective) {
        let log_probability = event.log_probability();
        if log_probability == FORBIDDEN_LOG_PROBABILITY {
            self.violation_delta += sign;
        } else {
            self.score_delta += f64::from(sign) * objective.score_event(log_probability);
        }
    }
}

impl<'a, M: SequenceModel> McmcChain<'a, M> {
    /// Creates a chain whose initial sequence is `choices`, which has one element for each event.
    pub fn new(model: &'a mut M, objective: SamplingObjective, choices: &[usize]) -> Self {
        let mut state = model.create_state();
        let checkpoint_interval = if model.hash_state(&state).is_some() {
            BOUNDED_STATE_CHECKPOINT_INTERVAL
        } else {
            choices.len() / UNBOUNDED_STATE_CHECKPOINT_COUNT + 1
        };
        let mut events = Vec::new();
        let mut checkpoints = Vec::new();
        for (position, &choice) in choices.iter().enumerate() {
            if position % checkpoint_interval == 0 {
                checkpoints.push(state.clone());
            }
            events.push(score_and_advance(model, &mut state, position, choice));
        }
        let inverse_temperature = objective.initial_inverse_temperature();
        Self { model, objective, inverse_temperature, events, checkpoints, checkpoint_interval }
    }

    /// Returns the current choice at `position`.
    pub fn choice_at(&self, position: usize) -> usize {
        self.events[position].choice
    }

    /// Returns the log probability of the current choice at `position`.
    pub fn log_probability_at(&self, position: usize) -> f32 {
        self.events[position].log_probability()
    }

    /// Returns the current sequence. Its log probability is negative infinity if it has a violation.
    pub fn to_path(&self) -> SampledPath {
        SampledPath {
            choices: self.events.iter().map(|event| event.choice).collect(),
            log_probability: self
                .events
                .iter()
                .map(|event| f64::from(event.log_probability()))
                .sum(),
        }
    }

    /// Reconstructs the model's state before the event at `position` from the preceding checkpoint.
    pub fn restore_state_before(&self, position: usize) -> M::State {
        let checkpoint_index = position / self.checkpoint_interval;
        let mut state = self.checkpoints[checkpoint_index].clone();
        for earlier in checkpoint_index * self.checkpoint_interval..position {
            self.model.advance_state(&mut state, earlier, self.choice_at(earlier));
        }
        state
    }

    /// Evaluates every allowed choice at a random position, and draws one according to the score of
    /// the whole sequence.
    pub fn run_gibbs_step(&mut self, rng: &mut SeededRng) {
        let position = rng.random_range(0..self.events.len());
        let current = self.events[position].clone();
        let mut alternatives = Vec::new();
        for (choice, &log_probability) in current.log_probabilities.iter().enumerate() {
            if log_probability != FORBIDDEN_LOG_PROBABILITY && choice != current.choice {
                alternatives.push(self.evaluate_changes(&[(position, choice)]));
            }
        }
        // The last alternative keeps the current choice.
        alternatives.push(self.evaluate_changes(&[]));
        let min_violation_delta = alternatives.iter().map(|changes| changes.violation_delta).min();
        alternatives.retain(|changes| Some(changes.violation_delta) == min_violation_delta);
        let scores =
            alternatives.iter().map(|changes| self.inverse_temperature * changes.score_delta);
        if let Some(sample) = sample_softmax(scores, rng) {
            self.apply_changes(alternatives.swap_remove(sample.index));
        }
    }

    /// Proposes one different choice at a random position.
    ///
    /// The proposal favours the choices that are probable after the preceding events, and the
    /// Hastings correction removes that bias.
    pub fn run_metropolis_step(&mut self, rng: &mut SeededRng) {
        let position = rng.random_range(0..self.events.len());
        let current = &self.events[position];
        let score_proposal = |choice: usize| {
            PROPOSAL_INVERSE_TEMPERATURE * f64::from(current.log_probabilities[choice])
        };
        let score_all_except = |excluded: usize| {
            (0..current.log_probabilities.len()).map(move |choice| {
                if choice == excluded { f64::NEG_INFINITY } else { score_proposal(choice) }
            })
        };
        let Some(proposal) = sample_softmax(score_all_except(current.choice), rng) else { return };
        let log_forward = score_proposal(proposal.index) - proposal.log_normaliser;
        let log_reverse =
            score_proposal(current.choice) - compute_log_sum_exp(score_all_except(proposal.index));
        self.propose_changes(&[(position, proposal.index)], log_reverse - log_forward, rng);
    }

    /// Accepts or rejects all of `changes` together by the Metropolis rule, and returns whether they
    /// were accepted.
    ///
    /// Each change is a position and its new choice, and they must be sorted by position.
    /// `log_correction` is added to the logarithm of the acceptance ratio.
    pub fn propose_changes(
        &mut self,
        changes: &[(usize, usize)],
        log_correction: f64,
        rng: &mut SeededRng,
    ) -> bool {
        let evaluated = self.evaluate_changes(changes);
        let log_ratio = self.inverse_temperature * evaluated.score_delta + log_correction;
        let passes_ratio_test = rng.random::<f64>().ln() < log_ratio;
        let is_accepted =
            evaluated.violation_delta < 0 || (evaluated.violation_delta == 0 && passes_ratio_test);
        if is_accepted {
            self.apply_changes(evaluated);
        }
        is_accepted
    }

    /// Calls `run_step` as often as `schedule` specifies, and returns the sequence that best met the
    /// objective. Returns `None` if further steps cannot remove the violations.
    ///
    /// For [`SamplingObjective::MaxProbability`] the inverse temperature rises throughout the run.
    /// For [`SamplingObjective::Surprise`] it is adjusted until the target is met.
    pub fn run_schedule(
        &mut self,
        schedule: ChainSchedule,
        mut run_step: impl FnMut(&mut Self),
    ) -> Option<SampledPath> {
        let ChainSchedule { step_count, evaluator } = schedule;
        let mut controller =
            TemperatureController::new(CONTROLLER_GAIN, CONTROLLER_MAX_STEP_FACTOR);
        let mut best: Option<(f64, SampledPath)> = None;
        for round in 1..=ROUND_COUNT {
            for _ in step_count * (round - 1) / ROUND_COUNT..step_count * round / ROUND_COUNT {
                run_step(self);
            }
            if let SamplingObjective::Temperature(_) = self.objective {
                continue;
            }
            let path = self.to_path();
            let surprise_bits = match evaluator {
                Some(evaluate) => evaluate(&path.choices),
                None => path.mean_surprise_bits(),
            };
            let loss = self.objective.compute_loss(surprise_bits);
            let is_annealing = self.objective == SamplingObjective::MaxProbability;
            // During burn-in, a sequence may have the target surprise only because it still
            // resembles the initial sequence.
            let is_eligible =
                path.log_probability.is_finite() && (is_annealing || round > ROUND_COUNT / 2);
            if is_eligible && best.as_ref().is_none_or(|(best_loss, _)| loss < *best_loss) {
                best = Some((loss, path));
            }
            if is_annealing {
                self.inverse_temperature =
                    FINAL_INVERSE_TEMPERATURE.powf(round as f64 / (ROUND_COUNT - 1) as f64);
            } else if surprise_bits.is_finite() {
                self.inverse_temperature = controller.adjust_inverse_temperature(
                    self.objective,
                    self.inverse_temperature,
                    surprise_bits,
                );
            }
        }
        match best {
            Some((_, path)) => Some(path),
            None => self.repair_violations(run_step),
        }
    }

    /// Calls `run_step` until the sequence has no violations, and returns that sequence. Returns
    /// `None` if violations remain after [`MAX_REPAIR_SWEEP_COUNT`] sweeps.
    fn repair_violations(&mut self, mut run_step: impl FnMut(&mut Self)) -> Option<SampledPath> {
        let mut sweep_count = 0;
        loop {
            let path = self.to_path();
            if path.log_probability.is_finite() {
                return Some(path);
            }
            if sweep_count == MAX_REPAIR_SWEEP_COUNT {
                return None;
            }
            for _ in 0..self.events.len() {
                run_step(self);
            }
            sweep_count += 1;
        }
    }

    /// Evaluates `changes` without applying them. It rescores from each change until the state's
    /// hash matches the cached one again.
    fn evaluate_changes(&mut self, changes: &[(usize, usize)]) -> EvaluatedChanges<M::State> {
        let mut changes = changes.iter().copied().peekable();
        let mut evaluated = EvaluatedChanges {
            events: Vec::new(),
            checkpoints: Vec::new(),
            score_delta: 0.0,
            violation_delta: 0,
        };
        while let Some(&(first_position, _)) = changes.peek() {
            let mut state = self.restore_state_before(first_position);
            for (position, old_event) in self.events.iter().enumerate().skip(first_position) {
                let choice = changes
                    .next_if(|&(changed_position, _)| changed_position == position)
                    .map_or(old_event.choice, |(_, choice)| choice);
                let new_event = if position == first_position {
                    // The preceding state is unchanged, so the cached distribution is still valid.
                    self.model.advance_state(&mut state, position, choice);
                    ScoredEvent {
                        choice,
                        log_probabilities: old_event.log_probabilities.clone(),
                        state_hash: self.model.hash_state(&state),
                    }
                } else {
                    if position % self.checkpoint_interval == 0 {
                        let index = position / self.checkpoint_interval;
                        evaluated.checkpoints.push((index, state.clone()));
                    }
                    score_and_advance(self.model, &mut state, position, choice)
                };
                evaluated.accumulate_event(&new_event, 1, self.objective);
                evaluated.accumulate_event(old_event, -1, self.objective);
                let has_converged =
                    new_event.state_hash.is_some() && new_event.state_hash == old_event.state_hash;
                evaluated.events.push((position, new_event));
                if has_converged {
                    break;
                }
            }
        }
        evaluated
    }

    /// Stores the events and checkpoints of `changes` in the chain.
    fn apply_changes(&mut self, changes: EvaluatedChanges<M::State>) {
        for (position, event) in changes.events {
            self.events[position] = event;
        }
        for (index, state) in changes.checkpoints {
            self.checkpoints[index] = state;
        }
    }
}

/// Scores the event at `position`, and advances `state` past it with the value `choice`.
fn score_and_advance<M: SequenceModel>(
    model: &mut M,
    state: &mut M::State,
    position: usize,
    choice: usize,
) -> ScoredEvent {
    let mut log_probabilities = Vec::new();
    model.score_choices(state, position, &mut log_probabilities);
    model.advance_state(state, position, choice);
    ScoredEvent { choice, log_probabilities, state_hash: model.hash_state(state) }
}
