//! The report as JSON, which is always at concert pitch.

use bob_jam::PlayerModel;
use bob_modes::{SimulationMetrics, View, describe_mode, format_bin_label};
use bob_music::{PlayedBeats, Seconds};
use serde_json::{Value, json};

use crate::analysis::{SoloAnalysis, get_display_title};
use crate::report::Report;
use crate::statistics::{DaySummary, PlayingStatistics};

pub(crate) fn render_json(report: &Report, seed: u64) -> String {
    let player = report.player.as_ref();
    let views = player.map(|player| {
        json!({
            "pitch_class": encode_view(player, View::PitchClass, seed),
            "interval": encode_view(player, View::Interval, seed),
            "direction": encode_view(player, View::Direction, seed),
        })
    });
    let (_, headline_statistics) = report.compute_headline();
    let document = json!({
        "name": report.title,
        "bars": player.map_or(0, |player| player.training_bars().len()),
        "segments": player.map_or(0, |player| player.segments().len()),
        "range": player.map(|player| [*player.pitch_range().start(), *player.pitch_range().end()]),
        "views": views,
        "perceptions": player.map_or_default(encode_perceptions),
        "figures": headline_statistics,
        "solos": report.solos.iter().map(encode_solo).collect::<Value>(),
        "days": report.summarise_days().iter().map(encode_day).collect::<Value>(),
        "problems": report.skipped_takes.iter().map(ToString::to_string).collect::<Value>(),
    });
    document.to_string()
}

fn encode_perceptions(player: &PlayerModel) -> Vec<Value> {
    let perceptions = player.classify_training_bars().map(|(location, perception)| {
        json!({
            "piece": player.training_solos()[location.solo_index].chart.title,
            "bar": location.bar_index + 1,
            "modes": perception.mode_indices,
            "surprise": perception.surprise_bits,
        })
    });
    perceptions.collect()
}

fn encode_view(player: &PlayerModel, view: View, seed: u64) -> Value {
    let mixture = player.playing_modes().mixture(view);
    let modes = mixture.modes().iter().map(|mode| {
        json!({
            "name": describe_mode(view, &mode.probabilities),
            "weight": mode.weight,
            "probabilities": mode.probabilities,
        })
    });
    let fits = player.relearn_view(view, seed);
    let simulation = SimulationMetrics::from_mixture(mixture, player.segments().len(), seed);
    json!({
        "counts": mixture.observation_count(),
        "hardness": mixture.estimate_hardness(),
        "instability": fits.measure_instability().max,
        "spread_of_fits": fits.summarise_log_likelihoods().range_width(),
        "cost": simulation.learning_cost,
        "over_learning": simulation.over_learning,
        "under_generalising": simulation.under_generalising,
        "bins": (0..view.bin_count()).map(|bin| format_bin_label(view, bin)).collect::<Value>(),
        "modes": modes.collect::<Value>(),
    })
}

fn encode_solo(analysis: &SoloAnalysis) -> Value {
    let take = analysis.take.as_ref();
    let choruses =
        analysis.iter_choruses().map(|bars| PlayingStatistics::from_bars(&analysis.bars[bars]));
    let phrase_onsets = analysis.solo.find_phrase_onsets().into_iter().map(PlayedBeats::to_f64);
    json!({
        "title": get_display_title(&analysis.solo),
        "take": take.map(|take| take.path.to_string_lossy()),
        "began": take.map(|take| take.start_time.strftime("%FT%T").to_string()),
        "pickup": analysis.layout.pickup_bar_count(),
        "chorus": analysis.layout.chorus_bar_count(),
        "phrases": phrase_onsets.collect::<Vec<_>>(),
        "figures": PlayingStatistics::from_bars(&analysis.bars),
        "choruses": choruses.collect::<Vec<_>>(),
    })
}

fn encode_day(day: &DaySummary) -> Value {
    json!({
        "date": day.date.to_string(),
        "takes": day.takes.len(),
        "seconds": day.takes.iter().map(SoloAnalysis::duration_seconds).sum::<Seconds>().to_f64(),
        "figures": day.statistics,
    })
}
