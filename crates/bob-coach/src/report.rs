//! The contents of a report, independent of its format.

use bob_engrave::Transposition;
use bob_formats::text::format_count;
use bob_jam::PlayerModel;
use bob_music::{NoteName, Pitch};

use crate::analysis::SoloAnalysis;
use crate::error::ReportError;
use crate::statistics::{DaySummary, PlayingStatistics};

pub(crate) const EMPTY_REPORT_TEXT: &str = "Nothing has been played yet. After your first jam, this \
    report shows where you sit on the beat, how you swing, how your notes lie against the chords and the \
    kinds of bar that you like to play. From the second day, it shows how those are changing.";

/// The analysis of a player's training solos and takes.
pub struct Report {
    pub(crate) title: String,
    /// `None` if there are too few bars to learn modes from.
    pub(crate) player: Option<PlayerModel>,
    /// The training solos that are not part of a take, followed by the takes from oldest to newest.
    pub(crate) solos: Vec<SoloAnalysis>,
    /// The index in `solos` of the take to show in detail.
    pub(crate) selected_index: Option<usize>,
    pub(crate) skipped_takes: Vec<ReportError>,
    pub(crate) transposition: Transposition,
}

impl Report {
    /// Names notes, chords and scales as they are written under `transposition`. JSON is always at
    /// concert pitch.
    pub fn with_transposition(self, transposition: Transposition) -> Self {
        Self { transposition, ..self }
    }

    /// Returns whether there are no solos and no takes to report on.
    pub fn is_empty(&self) -> bool {
        self.solos.is_empty()
    }

    /// The error of each take that could not be read, and so is missing from the report.
    pub fn skipped_takes(&self) -> &[ReportError] {
        &self.skipped_takes
    }

    /// Returns the training solos and the takes.
    pub(crate) fn split_solos(&self) -> (&[SoloAnalysis], &[SoloAnalysis]) {
        self.solos.split_at(self.solos.partition_point(|solo| solo.take.is_none()))
    }

    fn group_takes_by_date(&self) -> impl DoubleEndedIterator<Item = &[SoloAnalysis]> {
        let (_, takes) = self.split_solos();
        takes.chunk_by(|a, b| a.start_date() == b.start_date())
    }

    /// Summarises each date that has a take, from the earliest.
    pub(crate) fn summarise_days(&self) -> Vec<DaySummary<'_>> {
        let days = self.group_takes_by_date().filter_map(|takes| {
            let date = takes[0].start_date()?;
            Some(DaySummary { date, takes, statistics: PlayingStatistics::from_solos(takes) })
        });
        days.collect()
    }

    /// Returns a caption and the statistics for the selected take, or else for the latest day, or
    /// else for the training solos.
    pub(crate) fn compute_headline(&self) -> (String, PlayingStatistics) {
        let (caption, solos) = match (self.selected_index, self.group_takes_by_date().next_back()) {
            (Some(index), _) => ("This take".to_owned(), &self.solos[index..=index]),
            (None, Some(takes)) => {
                let date = takes[0].start_date().unwrap_or_default().strftime("%A %-d %B %Y");
                (format!("{} on {date}", format_count(takes.len(), "take")), takes)
            }
            (None, None) => {
                let solo_count = format_count(self.solos.len(), "solo");
                (format!("{solo_count} that BoB learned from"), &self.solos[..])
            }
        };
        (caption, PlayingStatistics::from_solos(solos))
    }

    /// Describes the amount of training data and its pitch range.
    pub(crate) fn describe_player(&self) -> String {
        let Some(player) = &self.player else {
            return "There is not yet enough to learn your modes from.".to_owned();
        };
        let semitones = self.transposition.semitones();
        let format_pitch = |sounding: &Pitch| {
            let written = sounding + semitones as Pitch;
            let name = NoteName::from_pitch(written);
            format!("{name:#}{}", name.compute_octave(written))
        };
        let lowest = format_pitch(player.pitch_range().start());
        let highest = format_pitch(player.pitch_range().end());
        let unit = player.training_options().segmentation.unit_name();
        let segments = format_count(player.segments().len(), unit);
        let mut text =
            format!("Modes learned from {segments}, ranging from {lowest} to {highest}.");
        if semitones != 0 {
            text +=
                &format!(" {}: notes are named as you read them.", self.transposition.caption());
        }
        text
    }
}
