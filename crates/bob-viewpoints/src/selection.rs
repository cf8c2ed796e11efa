//! Stepwise selection of viewpoints by their cross-validated surprise.

use rayon::prelude::*;

use crate::config::ModelConfig;
use crate::prediction::{Prediction, PredictionOptions};
use crate::validation::CrossValidation;
use crate::viewpoint::Viewpoint;
use crate::vocabulary::Vocabulary;

/// The reduction in mean surprise that a viewpoint must exceed to be added, in bits per note.
const MIN_GAIN_BITS: f64 = 0.002;

/// The viewpoints that are selected and linked if the configuration names none.
const DEFAULT_BASIS: [&str; 11] = [
    "cpitch",
    "cpint",
    "contour",
    "cpintfref",
    "cpintfip",
    "cpintfiph",
    "dur",
    "dur-ratio",
    "bioi",
    "posinbar",
    "liph",
];

/// A greedy search for the set of viewpoints with the lowest cross-validated surprise.
pub struct ViewpointSelection<'a> {
    /// The corpus and folds on which each set is evaluated.
    pub validation: CrossValidation<'a>,
    /// The model's configuration. Its viewpoints are the basis from which the candidates are linked.
    /// If it has none, a standard basis of eleven viewpoints is used.
    pub config: &'a ModelConfig,
    /// The maximum number of basis viewpoints in one candidate.
    pub max_links: usize,
    /// Called before each set is evaluated, with the number of sets that the current step evaluates.
    pub on_candidate: &'a (dyn Fn(usize) + Sync),
}

/// One addition or removal of a viewpoint during selection.
#[derive(Debug, Clone)]
pub struct SelectionStep {
    /// The viewpoint that was added or removed.
    pub viewpoint: Viewpoint,
    /// Whether the viewpoint was removed.
    pub is_removal: bool,
    /// The value of [`Prediction::average_over_melodies`] after the step.
    pub mean_surprise_bits: f64,
}

impl ViewpointSelection<'_> {
    /// Runs the search, calls `on_step` after each step, and returns the selected viewpoints.
    ///
    /// Each step removes a viewpoint if that lowers the surprise, and otherwise adds the best
    /// candidate. With one target the search starts from the empty set. With several it starts from
    /// the basic viewpoint of each target.
    pub fn select_viewpoints(&self, mut on_step: impl FnMut(SelectionStep)) -> Vec<Viewpoint> {
        let candidates = self.build_candidates();
        let vocabulary = self.validation.build_vocabulary(self.config);
        let mut selected = Vec::new();
        if self.config.targets.len() > 1 {
            selected.extend(self.config.targets.iter().copied().map(Viewpoint::from_target));
        }
        let mut current_bits = f64::INFINITY;
        loop {
            // Removing the most recently added viewpoint would only undo that step.
            let removable = &selected[..selected.len().saturating_sub(1)];
            let addable: Vec<_> = candidates
                .iter()
                .filter(|candidate| !selected.contains(candidate))
                .cloned()
                .collect();
            let find_step_below = |changes, threshold_bits: f64| {
                self.find_best_step(&vocabulary, &selected, changes)
                    .filter(|step| step.mean_surprise_bits < threshold_bits)
            };
            let best_step = find_step_below(removable, current_bits)
                .or_else(|| find_step_below(&addable, current_bits - MIN_GAIN_BITS));
            let Some(step) = best_step else { return selected };
            selected = toggle_viewpoint(&selected, &step.viewpoint);
            current_bits = step.mean_surprise_bits;
            on_step(step);
        }
    }

    /// Evaluates toggling each of `changes` in `selected`, and returns the step with the lowest
    /// surprise. The earliest change wins a tie. Returns `None` if no change gives a valid model.
    fn find_best_step(
        &self,
        vocabulary: &Vocabulary,
        selected: &[Viewpoint],
        changes: &[Viewpoint],
    ) -> Option<SelectionStep> {
        let evaluate_change = |viewpoint: &Viewpoint| {
            let viewpoints = toggle_viewpoint(selected, viewpoint);
            let config = ModelConfig { viewpoints, ..self.config.clone() };
            (self.on_candidate)(changes.len());
            config.validate_viewpoints().ok()?;
            let predictions =
                self.validation.predict_folds(&config, vocabulary, PredictionOptions::default());
            Some(SelectionStep {
                viewpoint: viewpoint.clone(),
                is_removal: selected.contains(viewpoint),
                mean_surprise_bits: Prediction::average_over_melodies(&predictions),
            })
        };
        changes
            .iter()
            .enumerate()
            .par_bridge()
            .filter_map(|(index, change)| Some((index, evaluate_change(change)?)))
            .min_by(|(index_a, a), (index_b, b)| {
                a.mean_surprise_bits.total_cmp(&b.mean_surprise_bits).then(index_a.cmp(index_b))
            })
            .map(|(_, step)| step)
    }

    /// Builds every link of at most `max_links` basis viewpoints that predicts a target.
    fn build_candidates(&self) -> Vec<Viewpoint> {
        let mut basis = self.config.viewpoints.clone();
        if basis.is_empty() {
            basis.extend(DEFAULT_BASIS.map(Viewpoint::from_literal));
        }
        // Each link is paired with the number of basis viewpoints in it.
        let mut links = vec![(Viewpoint::default(), 0)];
        for viewpoint in &basis {
            let extended_links: Vec<_> = links
                .iter()
                .filter(|(_, size)| *size < self.max_links)
                .map(|(link, size)| (link.link_with(viewpoint), size + 1))
                .collect();
            links.extend(extended_links);
        }
        links
            .into_iter()
            .map(|(link, _)| link)
            .filter(|link| self.config.uses_viewpoint(link))
            .collect()
    }
}

/// Returns `selected` without `viewpoint` if it is present, and with it appended otherwise.
fn toggle_viewpoint(selected: &[Viewpoint], viewpoint: &Viewpoint) -> Vec<Viewpoint> {
    let mut toggled = selected.to_vec();
    if selected.contains(viewpoint) {
        toggled.retain(|other| other != viewpoint);
    } else {
        toggled.push(viewpoint.clone());
    }
    toggled
}
