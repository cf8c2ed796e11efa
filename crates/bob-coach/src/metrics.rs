//! The headline metrics, and their descriptions for a student.

use bob_music::NoteFunction;

use crate::statistics::{DaySummary, PlayingStatistics};

pub(crate) const TIMING_METRIC_COUNT: usize = 3;

pub(crate) struct Metric {
    pub name: &'static str,
    pub description: &'static str,
    /// The input without which the metric cannot be measured, as a noun phrase.
    pub requirement: &'static str,
    pub get_value: fn(&PlayingStatistics) -> Option<f64>,
    pub format_value: fn(f64) -> String,
    /// The 10th and 90th percentiles over the Weimar Jazz Database's training solos, rounded.
    pub typical_range: [f64; 2],
    /// The sentences for a value below, inside and above `typical_range`.
    assessments: [&'static str; 3],
    /// A smaller change between two days is reported as no change.
    min_reported_change: f64,
    /// The comparatives for a decrease and for an increase.
    change_labels: [&'static str; 2],
}

const PERFORMANCE_REQUIREMENT: &str =
    "a few notes on the beat that were played, and not just written";
const CHORD_REQUIREMENT: &str = "a few notes over chords";

/// The first [`TIMING_METRIC_COUNT`] metrics describe timing.
pub(crate) const METRICS: [Metric; 6] = [
    Metric {
        name: "Place on the beat",
        description: "How long after the band's beat your notes land, in thousandths of a second.",
        requirement: PERFORMANCE_REQUIREMENT,
        get_value: |statistics| statistics.lag_ms,
        format_value: |lag| match lag.round() {
            0.0 => "0 ms".to_owned(),
            ..0.0 => format!("{:.0} ms ahead", -lag),
            _ => format!("{lag:.0} ms behind"),
        },
        typical_range: [0.0, 70.0],
        assessments: [
            "You push ahead more than most soloists.",
            "You sit where most soloists do.",
            "You lay back further than most soloists.",
        ],
        min_reported_change: 5.0,
        change_labels: ["Earlier", "Later"],
    },
    Metric {
        name: "Steadiness",
        description: "Half of your notes land this close to your own usual place on the beat.",
        requirement: PERFORMANCE_REQUIREMENT,
        get_value: |statistics| statistics.spread_ms,
        format_value: |spread| format!("±{spread:.0} ms"),
        typical_range: [17.0, 44.0],
        assessments: [
            "You keep tighter time than most soloists.",
            "You are as steady as most soloists.",
            "You keep looser time than most soloists.",
        ],
        min_reported_change: 3.0,
        change_labels: ["Tighter", "Looser"],
    },
    Metric {
        name: "Swing",
        description: "The first eighth note of a beat against the second: 1:1 is even, and 2:1 a triplet feel.",
        requirement: "a few runs of eighth notes, played over a tune that swings",
        get_value: |statistics| statistics.swing_ratio,
        format_value: |ratio| format!("{ratio:.1}:1"),
        typical_range: [1.1, 1.6],
        assessments: [
            "You play more evenly than most soloists.",
            "You swing about as much as most soloists.",
            "You swing harder than most soloists.",
        ],
        min_reported_change: 0.1,
        change_labels: ["More even", "More swing"],
    },
    Metric {
        name: "Chord tones on the beat",
        description: "Notes on a beat that are the chord's root, third, fifth or seventh. More is not always better.",
        requirement: CHORD_REQUIREMENT,
        get_value: |statistics| statistics.on_beat_chord_tone_fraction,
        format_value: format_percent,
        typical_range: [0.4, 0.62],
        assessments: [
            "You float over the chords more than most soloists.",
            "You outline the chords as most soloists do.",
            "You keep closer to the chords than most soloists.",
        ],
        min_reported_change: 0.04,
        change_labels: ["Fewer", "More"],
    },
    Metric {
        name: "Outside notes",
        description: "Notes that are foreign to the chord and do not lead into a note that fits. They add tension.",
        requirement: CHORD_REQUIREMENT,
        get_value: |statistics| {
            statistics.function_fractions.map(|fractions| fractions[NoteFunction::Outside as usize])
        },
        format_value: format_percent,
        typical_range: [0.01, 0.09],
        assessments: [
            "You stay inside more than most soloists.",
            "You step outside about as often as most soloists.",
            "You step outside more than most soloists.",
        ],
        min_reported_change: 0.02,
        change_labels: ["Fewer", "More"],
    },
    Metric {
        name: "Surprise",
        description: "How hard your bars are for BoB to guess. One more bit is twice as hard. Busy bars and new ideas both raise it.",
        requirement: "four bars of two or more notes",
        get_value: |statistics| statistics.surprise_bits,
        format_value: |bits| format!("{bits:.0} bits"),
        typical_range: [35.0, 60.0],
        assessments: [
            "You are easier to guess than most soloists.",
            "You are as hard to guess as most soloists.",
            "You are harder to guess than most soloists.",
        ],
        min_reported_change: 2.0,
        change_labels: ["Easier to guess", "Harder to guess"],
    },
];

pub(crate) fn format_percent(fraction: f64) -> String {
    format!("{:.0}%", 100.0 * fraction)
}

impl Metric {
    /// Selects the assessment of `value`. A value that is displayed as equal to a bound counts as
    /// typical, so that the sentence never contradicts the displayed numbers.
    pub(crate) fn assess_value(&self, value: f64) -> &'static str {
        let [min, max] = self.typical_range;
        let [below, inside, above] = self.assessments;
        let displayed = (self.format_value)(value);
        if value < min && displayed != (self.format_value)(min) {
            below
        } else if value > max && displayed != (self.format_value)(max) {
            above
        } else {
            inside
        }
    }

    pub(crate) fn format_typical_range(&self) -> String {
        self.typical_range.map(self.format_value).join(" to ")
    }

    /// Compares the last of `days` with the latest earlier day that has a value. Returns `None` if
    /// either has none.
    pub(crate) fn describe_latest_change(&self, days: &[DaySummary]) -> Option<String> {
        let (last_day, earlier_days) = days.split_last()?;
        let (date, earlier_value) = earlier_days
            .iter()
            .rev()
            .find_map(|day| Some((day.date, (self.get_value)(&day.statistics)?)))?;
        let change = (self.get_value)(&last_day.statistics)? - earlier_value;
        let comparison = if change.abs() < self.min_reported_change {
            "About the same as".to_owned()
        } else {
            format!("{} than", self.change_labels[usize::from(change > 0.0)])
        };
        let earlier_value = (self.format_value)(earlier_value);
        Some(format!("{comparison} on {} ({earlier_value}).", date.strftime("%-d %B")))
    }
}
