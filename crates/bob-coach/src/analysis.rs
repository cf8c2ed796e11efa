//! The bar-by-bar analysis of a take or a training solo.

use std::ops::Range;
use std::path::{Path, PathBuf};

use bob_jam::TrainingSolo;
use bob_modes::{Perception, PlayingModes};
use bob_music::{
    ChorusLayout, ChorusPosition, Note, PlayedBeats, PlayedNote, Role, Seconds,
    classify_note_functions, find_choruses,
};
use bob_storage::{Storage, Take};
use bob_transcribe::{BeatGrid, extract_solo_line, measure_note_timings, quantise_with_sources};
use jiff::civil::{Date, DateTime};

use crate::cache::quantise_with_cache;
use crate::error::ReportError;
use crate::turns::find_bob_bars;

pub(crate) struct SoloAnalysis {
    pub solo: TrainingSolo,
    /// `None` for a training solo from the player's file.
    pub take: Option<TakeInfo>,
    pub layout: ChorusLayout,
    /// One item for each bar of the solo's chart.
    pub bars: Vec<BarAnalysis>,
}

pub(crate) struct TakeInfo {
    pub path: PathBuf,
    /// The local time at which the take started.
    pub start_time: DateTime,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum BarKind {
    /// The bar was not selected for training.
    #[default]
    Excluded,
    Rest,
    Player,
    Bob,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct BarAnalysis {
    pub kind: BarKind,
    pub note_count: usize,
    /// `None` if the bar has too few notes to be classified.
    pub perception: Option<Perception>,
    /// The number of notes over a chord that have each [`bob_music::NoteFunction`].
    pub function_counts: [usize; 4],
    /// The same counts for the notes that start on a beat.
    pub on_beat_function_counts: [usize; 4],
    /// These three collect the fields of each note's [`bob_transcribe::NoteTiming`].
    pub lags_ms: Vec<f64>,
    pub swing_ratios: Vec<f64>,
    pub beat_phases: Vec<f64>,
}

impl SoloAnalysis {
    /// Analyses `solo`, whose chart must have at least one bar.
    pub(crate) fn from_training_solo(solo: &TrainingSolo) -> Self {
        let quantised = if solo.played_notes.is_empty() {
            Vec::new()
        } else {
            let line = extract_solo_line(&solo.played_notes);
            quantise_with_sources(&line, &BeatGrid::from_chart(&solo.chart))
        };
        Self::new(solo.clone(), &quantised, find_choruses(&solo.chart, &solo.written_notes))
    }

    /// Reads and analyses the take at `path`, caching its quantised notes in `cache_directory`.
    pub(crate) fn load_take(
        storage: &dyn Storage,
        path: &Path,
        cache_directory: Option<&Path>,
    ) -> Result<Self, ReportError> {
        let take = Take::load(storage, path)?;
        let chart = &take.performance.chart;
        let played_notes = take.find_notes(Role::Player);
        if played_notes.is_empty() || chart.bars.is_empty() {
            return Err(ReportError::NoPlayerNotes(path.to_owned()));
        }
        let line = extract_solo_line(played_notes);
        let grid = BeatGrid::from_chart(chart);
        let quantised = match (cache_directory, path.file_name()) {
            (Some(directory), Some(name)) => {
                let cache_path = directory.join(name).with_extension("json");
                quantise_with_cache(&line, &grid, storage, &cache_path)
            }
            _ => quantise_with_sources(&line, &grid),
        };
        let solo = TrainingSolo {
            chart: chart.clone(),
            written_notes: quantised.iter().map(|(_, note)| *note).collect(),
            played_notes: played_notes.to_vec(),
            selected_bars: (0..chart.bars.len()).collect(),
        };
        let mut analysis = Self::new(solo, &quantised, take.find_chorus_layout());
        analysis.mark_bob_bars(take.find_notes(Role::Bob));
        let start_time = take.parse_start_time().or_else(|| read_modified_time(storage, path));
        analysis.take =
            Some(TakeInfo { path: take.path, start_time: start_time.unwrap_or_default() });
        Ok(analysis)
    }

    fn new(solo: TrainingSolo, quantised: &[(PlayedNote, Note)], layout: ChorusLayout) -> Self {
        let bars = analyse_bars(&solo, quantised);
        // A take can stop before the end of its pickup or its first chorus.
        let layout = ChorusLayout::new(
            layout.pickup_bar_count().min(bars.len() - 1),
            layout.chorus_bar_count().min(bars.len()),
        );
        Self { solo, take: None, layout, bars }
    }

    fn mark_bob_bars(&mut self, answers: &[PlayedNote]) {
        for index in find_bob_bars(answers, &self.solo.chart, self.layout) {
            // A single note in BoB's turn only ends the player's phrase.
            if self.bars[index].note_count < 2 {
                self.bars[index].kind = BarKind::Bob;
            }
        }
    }

    /// Sets the `perception` of each of the player's bars that has enough notes.
    pub(crate) fn classify_bars(&mut self, modes: &PlayingModes) {
        for (index, observed) in self.solo.iter_informative_bars() {
            if self.bars[index].kind == BarKind::Player {
                self.bars[index].perception = Some(modes.perceive_bar(&observed));
            }
        }
    }

    pub(crate) fn start_date(&self) -> Option<Date> {
        self.take.as_ref().map(|take| take.start_time.date())
    }

    pub(crate) fn duration_seconds(&self) -> Seconds {
        let chart = &self.solo.chart;
        chart.tempo_map.beats_to_seconds(chart.length().to_played())
            - chart.tempo_map.beats_to_seconds(PlayedBeats::ZERO)
    }

    /// Iterates over the bar indices of each chorus. The pickup belongs to no chorus.
    pub(crate) fn iter_choruses(&self) -> impl Iterator<Item = Range<usize>> + Clone {
        self.layout.iter_choruses(self.bars.len())
    }

    /// Formats `bar_index` as "chorus 2, bar 5" or "the pickup".
    pub(crate) fn describe_bar_location(&self, bar_index: usize) -> String {
        match self.layout.locate_bar(bar_index) {
            Some(ChorusPosition { chorus_index, index_in_chorus }) => {
                format!("chorus {}, bar {}", chorus_index + 1, index_in_chorus + 1)
            }
            None => "the pickup".to_owned(),
        }
    }
}

fn analyse_bars(solo: &TrainingSolo, quantised: &[(PlayedNote, Note)]) -> Vec<BarAnalysis> {
    let TrainingSolo { chart, written_notes, selected_bars, .. } = solo;
    let mut bars = vec![BarAnalysis::default(); chart.bars.len()];
    for (note, function) in written_notes.iter().zip(classify_note_functions(written_notes, chart))
    {
        let bar = &mut bars[chart.find_bar_index(note.onset)];
        bar.note_count += 1;
        if chart.find_chord_at(note.onset).is_some() {
            bar.function_counts[function as usize] += 1;
            if chart.is_on_pulse(note.onset) {
                bar.on_beat_function_counts[function as usize] += 1;
            }
        }
    }
    for timing in measure_note_timings(quantised, chart) {
        let bar = &mut bars[timing.bar_index];
        bar.lags_ms.extend(timing.lag_ms);
        bar.swing_ratios.extend(timing.swing_ratio);
        bar.beat_phases.extend(timing.beat_phase);
    }
    for (index, (bar, chart_bar)) in bars.iter_mut().zip(&chart.bars).enumerate() {
        if selected_bars.binary_search(&index).is_err() {
            *bar = BarAnalysis::default();
        } else if Note::slice_overlapping(written_notes, chart_bar.start, chart_bar.end())
            .is_empty()
        {
            bar.kind = BarKind::Rest;
        } else {
            bar.kind = BarKind::Player;
        }
    }
    bars
}

/// Returns the local time of the last write to `path`, which dates a take that was renamed.
fn read_modified_time(storage: &dyn Storage, path: &Path) -> Option<DateTime> {
    let modified = storage.read_metadata(path).ok()??.modified?;
    jiff::ZonedDateTime::try_from(modified).ok().map(DateTime::from)
}

/// Returns the title of `solo`, or "Untitled" if it is blank.
pub(crate) fn get_display_title(solo: &TrainingSolo) -> &str {
    match solo.chart.title.trim() {
        "" => "Untitled",
        title => title,
    }
}
