//! Hidden Markov models whose transition probabilities may differ from step to step.

use super::sequence_model::SequenceModel;
use super::softmax::compute_log_sum_exp;

/// A hidden Markov model together with its observations. All values are natural logarithms.
#[derive(Debug, Clone, Default)]
pub struct Hmm {
    /// The log probability that each state is the first.
    pub initial_log_probabilities: Vec<f32>,
    /// Square row-major matrices of log transition probabilities. A row belongs to a source state.
    pub transition_tables: Vec<Vec<f32>>,
    /// One step for each observation.
    pub steps: Vec<HmmStep>,
}

/// One time step of an [`Hmm`].
#[derive(Debug, Clone)]
pub struct HmmStep {
    /// The index in [`Hmm::transition_tables`] of the transitions into this step. It is ignored for
    /// the first step.
    pub table_index: usize,
    /// The log likelihood of the observation under each state.
    pub log_emissions: Vec<f32>,
}

/// The distribution of the hidden states given all observations, as a Markov chain.
///
/// A random walk draws from it exactly, and a search of it is Viterbi decoding.
pub struct HmmPosterior<'a> {
    hmm: &'a Hmm,
    /// For each step and state, the log likelihood of all later observations.
    backward_messages: Vec<Vec<f64>>,
}

impl Hmm {
    /// Computes the posterior distribution with the backward algorithm.
    pub fn compute_posterior(&self) -> HmmPosterior<'_> {
        let state_count = self.initial_log_probabilities.len();
        let backward_messages = vec![vec![0.0; state_count]; self.steps.len()];
        let mut posterior = HmmPosterior { hmm: self, backward_messages };
        for position in (1..self.steps.len()).rev() {
            posterior.backward_messages[position - 1] = (0..state_count)
                .map(|state| compute_log_sum_exp(posterior.iter_log_joints(Some(state), position)))
                .collect();
        }
        posterior
    }
}

impl HmmPosterior<'_> {
    /// Iterates over the joint log probability of each state at `position` and of all observations
    /// from there on. `previous_state` is `None` at the first step.
    fn iter_log_joints(
        &self,
        previous_state: Option<usize>,
        position: usize,
    ) -> impl Iterator<Item = f64> + Clone {
        let Hmm { initial_log_probabilities, transition_tables, steps } = self.hmm;
        let step = &steps[position];
        let state_count = initial_log_probabilities.len();
        let transitions = match previous_state {
            Some(state) => &transition_tables[step.table_index][state * state_count..],
            None => &initial_log_probabilities[..],
        };
        transitions.iter().zip(&step.log_emissions).zip(&self.backward_messages[position]).map(
            |((&transition, &emission), backward)| {
                f64::from(transition) + f64::from(emission) + backward
            },
        )
    }
}

/// The choices are the hidden states.
impl SequenceModel for HmmPosterior<'_> {
    /// The previous hidden state, or `None` before the first step.
    type State = Option<usize>;

    fn event_count(&self) -> usize {
        self.hmm.steps.len()
    }

    fn create_state(&self) -> Option<usize> {
        None
    }

    fn score_choices(
        &mut self,
        &previous_state: &Option<usize>,
        position: usize,
        log_probabilities: &mut Vec<f32>,
    ) {
        let log_joints = self.iter_log_joints(previous_state, position);
        let log_normaliser = match previous_state {
            Some(state) => self.backward_messages[position - 1][state],
            None => compute_log_sum_exp(log_joints.clone()),
        };
        // A finite normaliser prevents NaN when every continuation is impossible.
        let log_normaliser = log_normaliser.max(f64::MIN);
        log_probabilities.clear();
        log_probabilities.extend(log_joints.map(|log_joint| (log_joint - log_normaliser) as f32));
    }

    fn advance_state(&self, state: &mut Option<usize>, _position: usize, choice: usize) {
        *state = Some(choice);
    }

    fn hash_state(&self, state: &Option<usize>) -> Option<u64> {
        Some(state.unwrap_or(0) as u64)
    }
}
