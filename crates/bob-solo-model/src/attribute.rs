//! The four predicted attributes of a note, and the candidate values of each.

use crate::note_event::{ATTRIBUTE_COUNT, NoteEvent};
use crate::note_history::NoteHistory;
use crate::ticks::MAX_INTER_ONSET_TICKS;

/// The largest interval between a pitch candidate and the previous pitch.
pub const MAX_INTERVAL_SEMITONES: i64 = 24;
pub const DURATION_CLASS_COUNT: usize = 22;
/// The middle velocity class is the player's short-term mean.
pub const VELOCITY_CLASS_COUNT: usize = 29;
/// The width of a velocity class, in MIDI velocity units.
const VELOCITY_CLASS_WIDTH: f32 = 3.0;

/// An attribute of a note. They are sampled in this order, so that the pitch is conditioned on how
/// long the note must last.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NoteAttribute {
    InterOnset,
    Pitch,
    Duration,
    Velocity,
}

impl NoteAttribute {
    pub const ALL: [Self; ATTRIBUTE_COUNT] =
        [Self::InterOnset, Self::Pitch, Self::Duration, Self::Velocity];

    /// Returns the name of the attribute's network in the weights file.
    pub fn network_name(self) -> &'static str {
        match self {
            Self::InterOnset => "inter_onset",
            Self::Pitch => "pitch",
            Self::Duration => "duration",
            Self::Velocity => "velocity",
        }
    }

    pub fn candidate_count(self) -> usize {
        match self {
            Self::InterOnset => MAX_INTER_ONSET_TICKS as usize,
            Self::Pitch => 2 * MAX_INTERVAL_SEMITONES as usize + 1,
            Self::Duration => DURATION_CLASS_COUNT,
            Self::Velocity => VELOCITY_CLASS_COUNT,
        }
    }

    /// Returns the index of the candidate nearest to this attribute of `note`.
    pub fn encode_value(self, history: &NoteHistory, note: &NoteEvent) -> usize {
        let candidate = match self {
            Self::InterOnset => note.inter_onset_ticks - 1,
            Self::Pitch => i64::from(note.pitch) - history.last_pitch() + MAX_INTERVAL_SEMITONES,
            Self::Duration => note.classify_duration(),
            Self::Velocity => {
                let deviation = note.velocity - history.short_term.velocity;
                (deviation / VELOCITY_CLASS_WIDTH).round() as i64 + VELOCITY_CLASS_COUNT as i64 / 2
            }
        };
        candidate.clamp(0, self.candidate_count() as i64 - 1) as usize
    }

    /// Sets this attribute of `note` to the value of `candidate`.
    ///
    /// `dither`, from -0.5 to 0.5, selects a value within a duration or velocity class.
    pub fn assign_value(
        self,
        history: &NoteHistory,
        note: &mut NoteEvent,
        candidate: usize,
        dither: f32,
    ) {
        match self {
            Self::InterOnset => note.inter_onset_ticks = decode_inter_onset(candidate),
            Self::Pitch => note.pitch = decode_pitch(history, candidate).clamp(0, 127) as u8,
            Self::Duration => note.set_duration_class(candidate as f32 + dither),
            Self::Velocity => {
                let class_offset = candidate as f32 + dither - (VELOCITY_CLASS_COUNT / 2) as f32;
                note.velocity = history.short_term.velocity + VELOCITY_CLASS_WIDTH * class_offset;
            }
        }
    }
}

/// Returns the inter-onset interval of `candidate`, in ticks.
pub fn decode_inter_onset(candidate: usize) -> i64 {
    candidate as i64 + 1
}

/// Returns the pitch of `candidate`, which may be outside the MIDI range.
pub fn decode_pitch(history: &NoteHistory, candidate: usize) -> i64 {
    history.last_pitch() + candidate as i64 - MAX_INTERVAL_SEMITONES
}
