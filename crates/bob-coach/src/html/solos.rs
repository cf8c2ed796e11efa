//! The section that shows the selected take, or the latest solos, in detail.

use bob_engrave::Transposition;
use bob_formats::text::format_count;

use super::markup::{capitalise_first, concat_map, escape_html, format_total_duration};
use super::mode_map::render_mode_map;
use super::notation::{render_bar_notation, render_notation_legend};
use super::plots::{draw_phase_histogram, draw_surprise_plot};
use super::table::{TableRow, render_statistics_table};
use crate::analysis::{SoloAnalysis, get_display_title};
use crate::metrics::{METRICS, TIMING_METRIC_COUNT};
use crate::mode_summary::ViewSummary;
use crate::report::Report;
use crate::statistics::PlayingStatistics;

const DETAILED_SOLO_COUNT: usize = 3;

pub(super) fn render_solos(report: &Report, views: &[ViewSummary]) -> String {
    let render_one = |analysis| render_solo(analysis, views, report.transposition);
    if let Some(index) = report.selected_index {
        return render_one(&report.solos[index]);
    }
    let mut html = concat_map(report.solos.iter().rev().take(DETAILED_SOLO_COUNT), render_one);
    if report.solos.len() <= DETAILED_SOLO_COUNT {
        return html;
    }
    let (training_solos, takes) = report.split_solos();
    if !training_solos.is_empty() {
        html += &render_training_solo_list(training_solos, views);
    }
    if takes.len() >= DETAILED_SOLO_COUNT {
        format!("<p>Your last {DETAILED_SOLO_COUNT} takes, from the latest.</p>\n{html}")
    } else {
        format!("<p>The last {DETAILED_SOLO_COUNT} solos, from the latest.</p>\n{html}")
    }
}

fn render_training_solo_list(solos: &[SoloAnalysis], views: &[ViewSummary]) -> String {
    let rows: Vec<_> = solos
        .iter()
        .map(|analysis| TableRow {
            heading_html: escape_html(get_display_title(&analysis.solo)).into_owned(),
            statistics: PlayingStatistics::from_bars(&analysis.bars),
        })
        .collect();
    format!(
        "<div class=\"card\"><details><summary>{} that BoB learned from</summary>\n{}</details></div>\n",
        format_count(solos.len(), "solo"),
        render_statistics_table("Solos", "Solo", &rows, views.first())
    )
}

fn render_solo(
    analysis: &SoloAnalysis,
    views: &[ViewSummary],
    transposition: Transposition,
) -> String {
    let origin = match &analysis.take {
        Some(take) => take.start_time.strftime("%A %-d %B %Y, %H:%M").to_string(),
        None => "A solo that BoB learned from".to_owned(),
    };
    let tempo = analysis.solo.chart.compute_mean_tempo();
    let statistics = PlayingStatistics::from_bars(&analysis.bars);
    let chorus_rows: Vec<_> = (1..)
        .zip(analysis.iter_choruses())
        .map(|(number, bars)| TableRow {
            heading_html: format!("{number}"),
            statistics: PlayingStatistics::from_bars(&analysis.bars[bars]),
        })
        .filter(|row| row.statistics.note_count > 0)
        .collect();
    format!(
        "<article class=\"card\">\n<h3>{}</h3>\n<p><small>{origin} · {tempo:.0} bpm · {} · {} in {}</small></p>\n\
         {}<h4>Each chorus in figures</h4>\n{}{}{}</article>\n",
        escape_html(get_display_title(&analysis.solo)),
        format_total_duration(std::slice::from_ref(analysis)),
        format_count(statistics.note_count, "note"),
        format_count(statistics.bar_count, "bar"),
        render_mode_maps(analysis, views, transposition),
        render_statistics_table("Choruses", "Chorus", &chorus_rows, None),
        render_timing(analysis, &statistics, tempo),
        render_surprise(analysis, transposition)
    )
}

fn render_mode_maps(
    analysis: &SoloAnalysis,
    views: &[ViewSummary],
    transposition: Transposition,
) -> String {
    let Some((scales, other_views)) = views.split_first() else { return String::new() };
    let other_maps = concat_map(other_views, |summary| {
        format!("<h4>{}</h4>\n{}", summary.title, render_mode_map(analysis, summary, transposition))
    });
    format!(
        "<h4>Which scale, in which bar</h4>\n<p>Each box is a bar, numbered for the one of \
         <a href=\"#modes\">your scales</a> that it is most like. A column of one number is a habit at \
         that place in the tune. The chords are those of the first chorus.</p>\n{}<details><summary>The same for intervals and contours</summary>\n\
         {other_maps}</details>\n",
        render_mode_map(analysis, scales, transposition)
    )
}

fn render_timing(analysis: &SoloAnalysis, statistics: &PlayingStatistics, tempo: f64) -> String {
    if analysis.bars.iter().all(|bar| bar.beat_phases.is_empty()) {
        return String::new();
    }
    let lag_beats = statistics.lag_ms.unwrap_or(0.0) * tempo / 60_000.0;
    let mut values = String::new();
    for metric in &METRICS[..TIMING_METRIC_COUNT] {
        if let Some(value) = (metric.get_value)(statistics) {
            values += &format!("{}: {}. ", metric.name, (metric.format_value)(value));
        }
    }
    let description = format!("Where notes fall in the beat. {values}");
    format!(
        "<div class=\"pair\"><div><h4>Where your notes fall in the beat</h4><p>The left hill is your notes on \
         the beat, and the right is your offbeats. Narrow hills mean steady time. The marks for even and \
         triplet eighths are counted from where you land.</p><p>{values}</p></div>{}</div>\n",
        draw_phase_histogram(analysis, lag_beats, &description)
    )
}

fn render_surprise(analysis: &SoloAnalysis, transposition: Transposition) -> String {
    let bars = analysis.bars.iter().enumerate();
    let surprises = bars.filter_map(|(index, bar)| Some((index, bar.perception?.surprise_bits)));
    let Some((peak_index, peak_bits)) = surprises.max_by(|a, b| a.1.total_cmp(&b.1)) else {
        return String::new();
    };
    let location = analysis.describe_bar_location(peak_index);
    let description = format!("The surprise of each bar, highest in {location}");
    format!(
        "<div class=\"pair\"><div><h4>Surprise, bar by bar</h4><p>Each column is a bar, and a taller one was \
         harder for BoB to guess. The dot marks this one, which was the hardest.</p>{}{}</div>{}</div>\n",
        render_bar_notation(
            &analysis.solo,
            peak_index,
            &capitalise_first(&location),
            transposition
        ),
        render_notation_legend(),
        draw_surprise_plot(analysis, peak_index, peak_bits, &description)
    )
}
