//! The stored form of a chart, which players, styles and studies share.

use bob_music::{Bar, Beats, Chart, ChordChange, Note, PlayedBeats, TempoMap};
use serde::{Deserialize, Serialize};

use super::envelope::{InvalidField, ensure_valid};

const MAX_BAR_BEATS: i64 = 1_000_000;

/// Notated times are stored as fractions of a quarter note, such as "7/2".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredChart {
    #[serde(rename = "title")]
    title: String,
    #[serde(rename = "feel")]
    feel: Option<String>,
    /// The beat and the new tempo of each change.
    #[serde(rename = "tempos")]
    tempo_changes: Vec<(f64, f64)>,
    /// The meter, length and key of each bar.
    #[serde(rename = "bars")]
    bars: Vec<(String, String, Option<String>)>,
    /// The onset and symbol of each change.
    #[serde(rename = "chords")]
    chord_changes: Vec<(String, Option<String>)>,
}

impl StoredChart {
    pub(crate) fn from_chart(chart: &Chart) -> Self {
        let encode_bar = |bar: &Bar| {
            (bar.meter.to_string(), bar.length.to_string(), bar.key.map(|key| key.to_string()))
        };
        let encode_change = |change: &ChordChange| {
            (change.onset.to_string(), change.chord.as_ref().map(ToString::to_string))
        };
        Self {
            title: chart.title.clone(),
            feel: chart.feel.map(|feel| feel.to_string()),
            tempo_changes: chart
                .tempo_map
                .iter_changes()
                .map(|(beat, tempo)| (beat.to_f64(), tempo))
                .collect(),
            bars: chart.bars.iter().map(encode_bar).collect(),
            chord_changes: chart.chords.iter().map(encode_change).collect(),
        }
    }

    pub(crate) fn into_chart(self) -> Result<Chart, InvalidField> {
        let mut chart = Chart {
            title: self.title,
            feel: self.feel.map(|feel| feel.parse()).transpose()?,
            tempo_map: TempoMap::new(
                self.tempo_changes
                    .into_iter()
                    .map(|(beat, tempo)| (PlayedBeats(beat), tempo))
                    .collect(),
            ),
            ..Chart::default()
        };
        for (meter, length, key) in self.bars {
            let length: Beats = length.parse()?;
            ensure_valid!(
                Beats::ZERO < length && length <= Beats::new(MAX_BAR_BEATS, 1),
                "bar {} has length {length}; expected more than 0 and at most {MAX_BAR_BEATS} beats",
                chart.bars.len() + 1
            );
            let key = key.map(|key| key.parse()).transpose()?;
            chart.push_bar(Bar { length, key, ..Bar::from_meter(meter.parse()?) });
        }
        for (onset, symbol) in self.chord_changes {
            let chord = symbol.map(|symbol| symbol.parse()).transpose()?;
            chart.push_chord_change(onset.parse()?, chord);
        }
        Ok(chart)
    }
}

/// Checks that `notes` have MIDI pitches and positive durations, and do not overlap.
pub(crate) fn validate_monophonic(notes: &[Note]) -> Result<(), InvalidField> {
    for note in notes {
        ensure_valid!(
            note.pitch < 128 && note.duration > Beats::ZERO,
            "the note at beat {} has pitch {} and duration {}; expected a pitch below 128 and a positive duration",
            note.onset,
            note.pitch,
            note.duration
        );
    }
    for [note, next] in notes.array_windows() {
        ensure_valid!(
            note.end() <= next.onset,
            "the note at beat {} overlaps the next note, at beat {}",
            note.onset,
            next.onset
        );
    }
    Ok(())
}
