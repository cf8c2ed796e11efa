//! The computations behind tables 5.8, 5.9, 5.10, 6.8 and 6.9 of Belinda Thom's thesis.

use bob_jam::PlayerModel;
use bob_modes::{
    ChainKind, Imitation, ImitationScenario, ModeCountRule, PlayingModes, SimulationMetrics,
    SummaryStatistics, View, build_overlapping_mixture,
};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::options::choice::NamedChoice;
use crate::results::thesis::{Musician, ThesisTable};

/// Builds a row of JSON cells.
macro_rules! build_row {
    ($($cell:expr),+ $(,)?) => { vec![$(json!($cell)),+] };
}

type Row = Vec<Value>;

/// Table 6.9 is a mean over this many generated solos, because a single one varies widely.
const GENERATED_SOLO_COUNT: u64 = 10;

/// The number of bars that each scenario of table 5.9 simulates.
const SIMULATED_BAR_COUNT: usize = 175;

/// The name of each scenario of table 5.9, and the probability of each mode's favoured bins.
const OVERLAP_SCENARIOS: [(&str, f64); 3] = [("I", 0.248), ("II", 0.21), ("III", 0.188)];

/// The names of the views, in the order of [`View::ALL`].
const VIEW_NAMES: [&str; 3] = ["pitch class", "interval", "direction"];

/// A musician, with the simulations that tables 5.10 and 6.9 share.
struct Subject<'a> {
    name: &'a str,
    player: &'a PlayerModel,
    simulations: [SimulationMetrics; 3],
    seed: u64,
}

/// Computes the five tables for `musicians`.
pub(crate) fn compute_tables(musicians: &[Musician], seed: u64) -> Vec<ThesisTable> {
    let subjects: Vec<_> =
        musicians.par_iter().map(|musician| Subject::new(musician, seed)).collect();
    let collect_rows = |compute_rows: fn(&Subject) -> Vec<Row>| {
        subjects.par_iter().flat_map(compute_rows).collect()
    };
    vec![
        ThesisTable {
            number: "5.8",
            title: "the number of modes",
            column_names: &[
                "musician",
                "view",
                "bars",
                "BoB's rule",
                "thesis's rule",
                "modes",
                "hardness",
                "instability",
                "spread of fits",
            ],
            rows: collect_rows(compute_mode_count_rows),
        },
        ThesisTable {
            number: "5.9",
            title: "learning seven overlapping modes from 175 simulated bars",
            column_names: &[
                "scenario",
                "favoured",
                "hardness",
                "cost",
                "total error",
                "over-learning",
                "under-generalising",
            ],
            rows: compute_overlap_rows(seed),
        },
        ThesisTable {
            number: "5.10",
            title: "learning each musician's modes from bars simulated with them",
            column_names: &[
                "musician",
                "view",
                "hardness",
                "cost",
                "total error",
                "over-learning",
                "under-generalising",
            ],
            rows: collect_rows(compute_simulation_rows),
        },
        ThesisTable {
            number: "6.8",
            title: "bars that reach their goal in 150 walks, and the share of their walks that do",
            column_names: &[
                "musician",
                "chain",
                "last note",
                "successes",
                "failures",
                "mean",
                "deviation",
                "least",
                "most",
            ],
            rows: collect_rows(compute_search_rows),
        },
        ThesisTable {
            number: "6.9",
            title: "disagreement with modes learned again from the practical chain's bars",
            column_names: &[
                "musician",
                "last note",
                "view",
                "disagreement",
                "total error",
                "random",
            ],
            rows: collect_rows(compute_disagreement_rows),
        },
    ]
}

impl<'a> Subject<'a> {
    fn new(musician: &'a Musician, seed: u64) -> Self {
        let player = musician.player.model();
        let simulations = View::ALL.map(|view| {
            let mixture = player.playing_modes().mixture(view);
            SimulationMetrics::from_mixture(mixture, player.segments().len(), seed)
        });
        Self { name: &musician.name, player, simulations, seed }
    }

    /// Regenerates each of the musician's bars under `scenario`.
    fn generate_imitation(&self, scenario: ImitationScenario, seed: u64) -> Imitation {
        let Self { player, .. } = self;
        let modes = player.playing_modes();
        let range = player.pitch_range();
        Imitation::generate_from_segments(player.segments(), modes, &range, scenario, seed)
    }
}

/// Computes the rows of table 5.8.
fn compute_mode_count_rows(&Subject { name, player, seed, .. }: &Subject) -> Vec<Row> {
    let compute_row = |view: View| {
        let histograms = PlayingModes::collect_histograms(player.segments(), view);
        let [incremental_count, thesis_count] = [ModeCountRule::Incremental, ModeCountRule::Thesis]
            .map(|rule| rule.select_mode_count(&histograms, view, seed));
        let fits = player.relearn_view(view, seed);
        build_row![
            name,
            VIEW_NAMES[view as usize],
            histograms.len(),
            incremental_count,
            thesis_count,
            player.playing_modes().mode_counts()[view as usize],
            fits.estimate_hardness().mean,
            fits.measure_instability().max,
            fits.summarise_log_likelihoods().range_width(),
        ]
    };
    View::ALL.map(compute_row).into()
}

/// Computes the rows of table 5.9.
fn compute_overlap_rows(seed: u64) -> Vec<Row> {
    let compute_row = |(scenario, favoured_probability)| {
        let mixture = build_overlapping_mixture(favoured_probability);
        let metrics = SimulationMetrics::from_mixture(&mixture, SIMULATED_BAR_COUNT, seed);
        [build_row![scenario, favoured_probability], list_metrics(&metrics)].concat()
    };
    OVERLAP_SCENARIOS.map(compute_row).into()
}

/// Computes the rows of table 5.10.
fn compute_simulation_rows(subject: &Subject) -> Vec<Row> {
    let views = VIEW_NAMES.iter().zip(&subject.simulations);
    views
        .map(|(view, metrics)| [build_row![subject.name, view], list_metrics(metrics)].concat())
        .collect()
}

/// Computes the rows of table 6.8.
fn compute_search_rows(subject: &Subject) -> Vec<Row> {
    let scenarios = [false, true].into_par_iter().flat_map(|clamps_last_pitch| {
        [None, Some(ChainKind::Practical), Some(ChainKind::Exact)]
            .map(|chain_kind| ImitationScenario { chain_kind, clamps_last_pitch })
    });
    let compute_row = |scenario: ImitationScenario| {
        let rates = subject.generate_imitation(scenario, subject.seed).success_rates;
        let positive_rates = || rates.iter().copied().filter(|&rate| rate > 0.0);
        let success_count = positive_rates().count();
        let SummaryStatistics { min, mean, max } = SummaryStatistics::from_values(positive_rates());
        let squared_errors = positive_rates().map(|rate| (rate - mean).powi(2));
        build_row![
            subject.name,
            scenario.chain_kind.map_or("uniform", ChainKind::to_choice_name),
            format_clamping(scenario.clamps_last_pitch),
            success_count,
            rates.len() - success_count,
            mean,
            SummaryStatistics::from_values(squared_errors).mean.sqrt(),
            min,
            max,
        ]
    };
    scenarios.map(compute_row).collect()
}

/// Computes the rows of table 6.9.
fn compute_disagreement_rows(subject: &Subject) -> Vec<Row> {
    let segments = subject.player.segments();
    let modes = subject.player.playing_modes();
    let mut rows = Vec::new();
    for clamps_last_pitch in [false, true] {
        let chain_kind = Some(ChainKind::Practical);
        let scenario = ImitationScenario { chain_kind, clamps_last_pitch };
        let measure_solo = |solo_index| {
            let seed = subject.seed.wrapping_add(solo_index);
            subject.generate_imitation(scenario, seed).measure_disagreement(segments, modes, seed)
        };
        let solos: Vec<_> = (0..GENERATED_SOLO_COUNT).into_par_iter().map(measure_solo).collect();
        for (view_index, view_name) in VIEW_NAMES.iter().enumerate() {
            let disagreements = solos.iter().map(|solo| solo[view_index]);
            let chance_disagreement = 1.0 - 1.0 / modes.mode_counts()[view_index] as f64;
            rows.push(build_row![
                subject.name,
                format_clamping(clamps_last_pitch),
                view_name,
                SummaryStatistics::from_values(disagreements).mean,
                subject.simulations[view_index].total_error(),
                chance_disagreement,
            ]);
        }
    }
    rows
}

/// Lists the cells that tables 5.9 and 5.10 have in common.
fn list_metrics(metrics: &SimulationMetrics) -> Row {
    build_row![
        metrics.hardness,
        metrics.learning_cost,
        metrics.total_error(),
        metrics.over_learning,
        metrics.under_generalising,
    ]
}

fn format_clamping(clamps_last_pitch: bool) -> &'static str {
    if clamps_last_pitch { "clamped" } else { "free" }
}
