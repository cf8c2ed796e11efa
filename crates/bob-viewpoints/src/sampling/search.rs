//! N-best search: a forward Viterbi pass, followed by a backward A* search of its lattice.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::f64::consts::LN_2;

use super::objective::SamplingObjective;
use super::sequence_model::{FORBIDDEN_LOG_PROBABILITY, SampledPath, SequenceModel};

/// A search for the best sequences of a [`SequenceModel`].
#[derive(Debug, Clone, Copy)]
pub struct ViterbiSearch {
    /// The criterion. For [`SamplingObjective::Surprise`], the best sequence minimises the sum of the
    /// squared differences between each event's surprise and the target. Otherwise it is the most
    /// probable sequence.
    pub objective: SamplingObjective,
    /// The number of sequences to find.
    pub path_count: usize,
    /// The maximum number of states to keep at one position, which is raised to `path_count` if it
    /// is lower. If there are more states, the search becomes a beam search.
    pub max_states: usize,
}

/// The result of [`ViterbiSearch::find_paths`].
#[derive(Debug, Clone, PartialEq)]
pub struct SearchResult {
    /// The sequences, best first. There are fewer than requested if the model allows no more.
    pub paths: Vec<SampledPath>,
    /// Whether no state was pruned, so that `paths` are certainly the best.
    pub is_exact: bool,
}

/// A choice that leads from a state before one event to a state after it.
#[derive(Clone, Copy)]
struct LatticeEdge {
    source: u32,
    destination: u32,
    choice: u32,
    log_probability: f32,
    /// The score of the best path that ends with this edge.
    path_score: f64,
}

/// The output of the forward pass.
struct Lattice {
    /// The edges at each position, sorted by destination and then by descending `path_score`.
    layers: Vec<Vec<LatticeEdge>>,
    is_pruned: bool,
}

/// A state of the model in the forward pass, with the score of the best path to it.
struct ScoredState<State> {
    state: State,
    path_score: f64,
}

/// A node in a linked list of edges that runs to the end of the lattice.
struct SuffixNode {
    edge: LatticeEdge,
    /// The index of the node of the next edge, or `None` for the last edge.
    next: Option<usize>,
}

/// An entry in the priority queue of the backward search. The fields are in order of priority.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct PartialPath {
    /// The bit pattern of the `f64` by which the best completion scores below the best path. It is
    /// never negative, so the bit patterns have the same order as the values.
    loss_bit_pattern: u64,
    /// The number of events before the suffix. Preferring the longest suffix among equal losses
    /// completes each path in one pass.
    remaining_event_count: usize,
    /// The state at which the suffix starts.
    state: u32,
    /// The index of the suffix's first [`SuffixNode`], or `None` if it is empty.
    suffix: Option<usize>,
}

impl ViterbiSearch {
    /// Finds the best sequences of `model`, pruning states if there are more than `max_states`.
    pub fn find_paths(&self, model: &mut impl SequenceModel) -> SearchResult {
        let lattice =
            self.build_lattice(model, true).expect("a search that may prune never aborts");
        SearchResult { paths: self.extract_paths(&lattice), is_exact: !lattice.is_pruned }
    }

    /// Finds the best sequences of `model` without pruning. Returns `None` if the model cannot hash
    /// its states, or as soon as there are more than `max_states`.
    pub fn find_exact_paths(&self, model: &mut impl SequenceModel) -> Option<Vec<SampledPath>> {
        let can_merge_states = model.hash_state(&model.create_state()).is_some();
        if !can_merge_states {
            return None;
        }
        Some(self.extract_paths(&self.build_lattice(model, false)?))
    }

    /// Returns the amount that an event with `log_probability` adds to the score of a path.
    fn score_event(&self, log_probability: f32) -> f64 {
        match self.objective {
            SamplingObjective::Surprise(target_bits) => {
                -(f64::from(log_probability) + target_bits * LN_2).powi(2)
            }
            _ => log_probability.into(),
        }
    }

    /// Runs the forward pass. Returns `None` if there are too many states and `may_prune` is `false`.
    fn build_lattice<M: SequenceModel>(&self, model: &mut M, may_prune: bool) -> Option<Lattice> {
        let mut lattice = Lattice { layers: Vec::new(), is_pruned: false };
        let mut distributions = Vec::new();
        let mut states = vec![ScoredState { state: model.create_state(), path_score: 0.0 }];
        for position in 0..model.event_count() {
            let edges = self.expand_states(model, &states, position, &mut distributions);
            let is_last_event = position + 1 == model.event_count();
            let mut next_states = Vec::new();
            let mut index_by_hash = HashMap::new();
            let mut in_degrees = Vec::new();
            let mut layer = Vec::new();
            for edge in edges {
                let mut state = states[edge.source as usize].state.clone();
                model.advance_state(&mut state, position, edge.choice as usize);
                // After the last event, all states are equivalent.
                let hash = if is_last_event { Some(0) } else { model.hash_state(&state) };
                let destination = match hash {
                    Some(hash) => *index_by_hash.entry(hash).or_insert(next_states.len()),
                    None => next_states.len(),
                };
                if destination == self.max_states.max(self.path_count) {
                    if !may_prune {
                        return None;
                    }
                    lattice.is_pruned = true;
                    break;
                }
                if destination == next_states.len() {
                    next_states.push(ScoredState { state, path_score: edge.path_score });
                    in_degrees.push(0);
                }
                // The N best paths through a state use only its N best incoming edges.
                in_degrees[destination] += 1;
                if in_degrees[destination] <= self.path_count {
                    layer.push(LatticeEdge { destination: destination as u32, ..edge });
                }
            }
            layer.sort_by_key(|edge| edge.destination);
            lattice.layers.push(layer);
            states = next_states;
        }
        Some(lattice)
    }

    /// Returns an edge for every allowed choice at `position` from each of `states`, sorted by
    /// descending score. The destinations are not assigned yet. `distributions` is a scratch buffer.
    fn expand_states<M: SequenceModel>(
        &self,
        model: &mut M,
        states: &[ScoredState<M::State>],
        position: usize,
        distributions: &mut Vec<Vec<f32>>,
    ) -> Vec<LatticeEdge> {
        distributions.resize_with(states.len(), Vec::new);
        let model_states: Vec<_> = states.iter().map(|scored| &scored.state).collect();
        model.score_choices_batch(&model_states, position, distributions);
        let mut edges = Vec::new();
        for ((source, scored), log_probabilities) in (0..).zip(states).zip(&*distributions) {
            for (choice, &log_probability) in (0..).zip(log_probabilities) {
                if log_probability != FORBIDDEN_LOG_PROBABILITY {
                    edges.push(LatticeEdge {
                        source,
                        destination: 0,
                        choice,
                        log_probability,
                        path_score: scored.path_score + self.score_event(log_probability),
                    });
                }
            }
        }
        edges.sort_by(|a, b| b.path_score.total_cmp(&a.path_score));
        edges
    }

    /// Runs the backward A* search, and returns at most `path_count` paths, best first.
    ///
    /// The forward scores are an exact heuristic, so a suffix is ranked by the score that it loses
    /// against the best edges.
    fn extract_paths(&self, lattice: &Lattice) -> Vec<SampledPath> {
        let mut paths = Vec::new();
        let mut nodes = Vec::new();
        let mut queue = BinaryHeap::from([Reverse(PartialPath {
            loss_bit_pattern: 0.0_f64.to_bits(),
            remaining_event_count: lattice.layers.len(),
            state: 0,
            suffix: None,
        })]);
        while paths.len() < self.path_count
            && let Some(Reverse(partial)) = queue.pop()
        {
            let Some(position) = partial.remaining_event_count.checked_sub(1) else {
                paths.push(collect_path(&nodes, partial.suffix));
                continue;
            };
            let layer = &lattice.layers[position];
            let edges = &layer[layer.partition_point(|edge| edge.destination < partial.state)..];
            for &edge in edges.iter().take_while(|edge| edge.destination == partial.state) {
                let edge_loss = edges[0].path_score - edge.path_score;
                let loss = f64::from_bits(partial.loss_bit_pattern) + edge_loss;
                queue.push(Reverse(PartialPath {
                    loss_bit_pattern: loss.to_bits(),
                    remaining_event_count: position,
                    state: edge.source,
                    suffix: Some(nodes.len()),
                }));
                nodes.push(SuffixNode { edge, next: partial.suffix });
            }
        }
        paths
    }
}

/// Converts the linked list in `nodes` that starts at `first_node` to a path.
fn collect_path(nodes: &[SuffixNode], first_node: Option<usize>) -> SampledPath {
    let edges = std::iter::successors(first_node, |&index| nodes[index].next)
        .map(|index| nodes[index].edge);
    SampledPath {
        choices: edges.clone().map(|edge| edge.choice as usize).collect(),
        log_probability: edges.map(|edge| f64::from(edge.log_probability)).sum(),
    }
}
