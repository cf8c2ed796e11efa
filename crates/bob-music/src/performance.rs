//! Music as played, with unquantised times.

use std::cmp::Ordering;
use std::ops::Range;

use crate::{Chart, Note, Part, Pitch, PlayedBeats, Score};

/// A piece as it was played.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Performance {
    /// The bars, chords and tempos against which the notes are timed.
    pub chart: Chart,
    /// One part for each track or player.
    pub parts: Vec<Part<PlayedNote>>,
}

impl Performance {
    /// Returns the bars in the range `bars` and the notes that start in them, shifted to time zero.
    ///
    /// A note up to [`PlayedNote::ANTICIPATION_BEATS`] early belongs to the following bar. Notes
    /// are clipped to the range.
    ///
    /// # Panics
    ///
    /// Panics if `bars` is outside the chart.
    pub fn extract_bars(&self, bars: Range<usize>) -> Self {
        let start = self.chart.bars[bars.start].start.to_played();
        let end = self
            .chart
            .bars
            .get(bars.end)
            .map_or(PlayedBeats::INFINITY, |next| next.start.to_played());
        let clip_note = |note: &PlayedNote| {
            let onset = note.onset.max(start);
            let duration = note.duration.min(end - onset);
            let pedal_duration = note.pedal_duration.min(end - onset - duration);
            PlayedNote { onset: onset - start, duration, pedal_duration, ..*note }
        };
        let is_in_range = |note: &&PlayedNote| {
            (start..end).contains(&(note.onset + PlayedNote::ANTICIPATION_BEATS))
        };
        let clip_part = |part: &Part<PlayedNote>| {
            part.with_notes(part.notes.iter().filter(is_in_range).map(clip_note).collect())
        };
        Self {
            chart: self.chart.select_bars(bars),
            parts: self.parts.iter().map(clip_part).collect(),
        }
    }

    /// Extends each note by its `pedal_duration`, but not past the next note of the same pitch.
    pub fn apply_sustain_pedal(mut self) -> Self {
        for part in &mut self.parts {
            let mut next_onset_by_pitch = [PlayedBeats::INFINITY; 128];
            for note in part.notes.iter_mut().rev() {
                let next_onset = &mut next_onset_by_pitch[usize::from(note.pitch)];
                note.duration = (note.duration + note.pedal_duration).min(*next_onset - note.onset);
                *next_onset = note.onset;
            }
        }
        self
    }
}

/// A note with its unquantised times, in quarter notes of the chart.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PlayedNote {
    /// The time at which the key was pressed.
    pub onset: PlayedBeats,
    /// The time from `onset` until the key was released.
    pub duration: PlayedBeats,
    /// The additional time for which the sustain pedal held the note after its release.
    pub pedal_duration: PlayedBeats,
    /// The MIDI note number.
    pub pitch: Pitch,
    /// The MIDI velocity.
    pub velocity: u8,
    /// Whether a transcriber marked the start of a phrase at this note.
    pub starts_phrase: bool,
}

/// The press or release of a key on an instrument.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KeyEvent {
    /// The time of the event.
    pub time: PlayedBeats,
    /// The MIDI note number of the key.
    pub pitch: Pitch,
    /// The MIDI velocity of a press, or 0 for a release.
    pub velocity: u8,
}

impl KeyEvent {
    /// Orders events by time. At equal times a release precedes a press, so that a key can repeat.
    pub fn compare_by_time(&self, other: &Self) -> Ordering {
        // Rounding removes the floating-point error of a release time computed from a duration.
        let to_sort_key =
            |event: &Self| ((event.time.to_f64() * 1e7).round() as i64, event.velocity > 0);
        to_sort_key(self).cmp(&to_sort_key(other))
    }
}

impl PlayedNote {
    /// A note that starts at most this long before a beat, a bar or a turn belongs to it.
    ///
    /// This covers imprecise timing. It is less than a sixteenth note, so a deliberate syncopation
    /// stays on its own side of the boundary.
    pub const ANTICIPATION_BEATS: PlayedBeats = PlayedBeats(0.2);

    /// Creates a note with no sustain pedal and no phrase mark.
    pub fn new(onset: PlayedBeats, duration: PlayedBeats, pitch: Pitch, velocity: u8) -> Self {
        Self {
            onset,
            duration,
            pedal_duration: PlayedBeats::ZERO,
            pitch,
            velocity,
            starts_phrase: false,
        }
    }

    /// Returns the event that starts this note. Its velocity is at least 1, since 0 means a
    /// release.
    pub fn to_press_event(&self) -> KeyEvent {
        KeyEvent { time: self.onset, pitch: self.pitch, velocity: self.velocity.max(1) }
    }

    /// Returns the event that releases this note's key, regardless of the sustain pedal.
    pub fn to_release_event(&self) -> KeyEvent {
        KeyEvent { time: self.onset + self.duration, pitch: self.pitch, velocity: 0 }
    }
}

/// Converts a note with exactly its written timing.
impl From<&Note> for PlayedNote {
    fn from(note: &Note) -> Self {
        let played =
            Self::new(note.onset.to_played(), note.duration.to_played(), note.pitch, note.velocity);
        Self { starts_phrase: note.starts_phrase, ..played }
    }
}

/// Converts a score with exactly its written timing.
impl From<Score> for Performance {
    fn from(score: Score) -> Self {
        let parts = score
            .parts
            .iter()
            .map(|part| part.with_notes(part.notes.iter().map(PlayedNote::from).collect()));
        Self { parts: parts.collect(), chart: score.chart }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Beats, Role};

    #[test]
    fn extract_bars_includes_an_early_note_but_not_a_sixteenth_note_pickup() {
        let mut chart = Chart::default();
        chart.extend_to_length(Beats::new(8, 1));
        let notes = [(3.75, 60), (3.82, 62), (5.0, 64)]
            .map(|(onset, pitch)| PlayedNote::new(PlayedBeats(onset), PlayedBeats(0.5), pitch, 80));
        let parts = vec![Part::from_role(Role::Player, notes.into())];
        let second_bar = Performance { chart, parts }.extract_bars(1..2);
        assert!(second_bar.parts[0].notes.iter().map(|note| note.pitch).eq([62, 64]));
    }
}
