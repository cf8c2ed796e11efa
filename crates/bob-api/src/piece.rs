//! One tune that a call has read or made, independent of any file format.

use std::sync::Arc;

use bob_formats::Music;
use bob_jam::Solo;
use bob_music::{Chart, Note, Part, Performance, PlayedNote, Score, Seconds, find_melody_part};
use bob_synth::SynthSettings;
use bob_transcribe::extract_solo_line;

use crate::error::Result;
use crate::input::parts::extract_melody;

/// A tune as it was read.
#[derive(Debug, Clone)]
pub(crate) struct Tune {
    /// Unique among the tunes of a call. It is the title, except that a file with one tune among
    /// other files is named by its stem.
    pub name: String,
    /// The file and the position in it, for messages.
    pub location: String,
    pub music: Music,
    /// For a recording, the times of its first percussive sounds, which may be a count-in.
    pub tap_seconds: Option<Vec<Seconds>>,
}

/// One piece of a [`MusicSet`](crate::MusicSet).
#[derive(Debug, Clone)]
pub struct MusicPiece {
    pub(crate) tune: Tune,
    pub(crate) mode: ExportMode,
}

/// Which notes of a piece a table lists, and how the piece is played.
#[derive(Debug, Clone)]
pub(crate) enum ExportMode {
    /// A table lists only the melody.
    MelodyOnly,
    /// A table lists every pitched part.
    AllParts,
    /// The piece is one quantised line, and a table gives the time at which each note was played.
    Transcribed { onset_seconds: Vec<Seconds> },
    /// MIDI and audio come from a performance with the band, and not from the score.
    Traded(Arc<BandPerformance>),
}

/// A trade as it was played. The parts are in the order of `Role::ALL`.
#[derive(Debug)]
pub(crate) struct BandPerformance {
    pub performance: Performance,
    pub settings: SynthSettings,
}

/// One row of a table of notes.
pub(crate) struct NoteRow {
    pub note: PlayedNote,
    pub onset_seconds: Seconds,
    pub part_index: usize,
}

impl MusicPiece {
    /// Creates a piece that is named by its title and lists all its parts.
    pub(crate) fn from_music(music: Music) -> Self {
        let name = music.chart().title.clone();
        let tune = Tune { location: name.clone(), name, music, tap_seconds: None };
        Self { tune, mode: ExportMode::AllParts }
    }

    /// Returns the name that tables and file names use for the piece.
    pub fn name(&self) -> &str {
        &self.tune.name
    }

    /// Returns the score or performance. For a trade, it is the score of the two solo lines.
    pub fn music(&self) -> &Music {
        &self.tune.music
    }

    /// Converts the piece to a performance. For a trade, that includes the band.
    pub fn into_performance(self) -> Performance {
        match (self.mode, self.tune.music) {
            (ExportMode::Traded(band), _) => band.performance.clone(),
            (_, Music::Score(score)) => score.into(),
            (_, Music::Performance(performance)) => performance,
        }
    }

    /// Lists the pitched notes in order of onset and then of pitch.
    pub(crate) fn list_note_rows(&self) -> Result<Vec<NoteRow>> {
        let music = &self.tune.music;
        let notes = match (&self.mode, music) {
            (ExportMode::MelodyOnly, _) => list_melody_notes(music)?,
            (_, Music::Score(score)) => list_pitched_notes(&score.parts, PlayedNote::from),
            (_, Music::Performance(take)) => list_pitched_notes(&take.parts, |note| *note),
        };
        let rows = notes.into_iter().enumerate().map(|(index, (note, part_index))| {
            let onset_seconds = match &self.mode {
                ExportMode::Transcribed { onset_seconds } => onset_seconds[index],
                _ => music.chart().tempo_map.beats_to_seconds(note.onset),
            };
            NoteRow { note, onset_seconds, part_index }
        });
        Ok(rows.collect())
    }

    /// Labels each part with its name if that is unique and not empty, and otherwise with its number.
    pub(crate) fn list_part_labels(&self) -> Vec<String> {
        let names: Vec<&String> = match &self.tune.music {
            Music::Score(score) => score.parts.iter().map(|part| &part.name).collect(),
            Music::Performance(take) => take.parts.iter().map(|part| &part.name).collect(),
        };
        let labels = names.iter().enumerate().map(|(index, &name)| {
            let is_unique = names.iter().filter(|&&other| other == name).count() == 1;
            if is_unique && !name.is_empty() { name.clone() } else { (index + 1).to_string() }
        });
        labels.collect()
    }
}

/// Pairs each note of the melody with the index of its part.
fn list_melody_notes(music: &Music) -> Result<Vec<(PlayedNote, usize)>> {
    let line = match extract_melody(music)? {
        Solo::Written(line) => line.iter().map(PlayedNote::from).collect(),
        Solo::Played(notes) => extract_solo_line(&notes),
    };
    let part_index = match music {
        Music::Score(score) => find_melody_part(&score.parts),
        Music::Performance(take) => find_melody_part(&take.parts),
    };
    Ok(line.into_iter().map(|note| (note, part_index.unwrap_or_default())).collect())
}

/// Pairs each note that is not a drum's with the index of its part.
fn list_pitched_notes<'a, N>(
    parts: &'a [Part<N>],
    to_played_note: impl Fn(&'a N) -> PlayedNote,
) -> Vec<(PlayedNote, usize)> {
    let mut notes = Vec::new();
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| !part.instrument.is_drum_kit) {
        notes.extend(part.notes.iter().map(|note| (to_played_note(note), index)));
    }
    notes.sort_by(|(a, _), (b, _)| a.onset.total_cmp(&b.onset).then(a.pitch.cmp(&b.pitch)));
    notes
}

/// Returns `count` titles: `title` itself for one, and otherwise `title` with a zero-padded number.
pub(crate) fn number_titles(title: &str, count: usize) -> Vec<String> {
    if count == 1 {
        return vec![title.to_owned()];
    }
    let width = count.to_string().len();
    (1..=count).map(|number| format!("{title} {number:0width$}")).collect()
}

/// Builds a score with one part for each of `voices`, over a copy of `chart`.
pub(crate) fn build_score(title: &str, chart: &Chart, voices: Vec<Vec<Note>>) -> Score {
    let names = number_titles(if voices.len() == 1 { "Melody" } else { "Voice" }, voices.len());
    let parts =
        names.into_iter().zip(voices).map(|(name, notes)| Part { name, notes, ..Part::default() });
    Score { chart: Chart { title: title.to_owned(), ..chart.clone() }, parts: parts.collect() }
}
