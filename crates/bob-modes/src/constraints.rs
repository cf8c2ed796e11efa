//! The constraints on a walk of the pitch chain (sections 6.3.6 and 6.3.7).

use std::ops::RangeInclusive;

use bob_music::{NoteSlot, Pitch, PitchSet};

use crate::direction::Direction;
use crate::segment::{Segment, TiePolicy};

/// The pitch that an answer is centred on if the call has no notes.
const MIDDLE_C: Pitch = 60;
/// An answer's pitch range spans at least a fifth.
const MIN_RANGE_SEMITONES: u8 = 7;

/// The constraints on one note of a walk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StepConstraint {
    /// Whether the note is on a beat, which selects its pitch-class weights.
    pub on_beat: bool,
    /// Whether the note may have the same pitch as the previous one.
    pub may_repeat: bool,
    /// The pitches that the note is clamped to.
    pub allowed_pitches: PitchSet,
}

impl StepConstraint {
    /// Returns the constraints for the note in `slot`.
    ///
    /// If `tie_policy` turns repeats into ties, a slot that closes a branch may not repeat, because
    /// that would make its rhythm tree degenerate.
    pub fn from_slot(slot: &NoteSlot, tie_policy: TiePolicy) -> Self {
        let may_repeat = tie_policy == TiePolicy::Merged || !slot.closes_branch;
        Self { on_beat: slot.on_beat, may_repeat, allowed_pitches: PitchSet::ALL }
    }

    pub(crate) fn allows_direction(&self, direction: Direction) -> bool {
        self.may_repeat || direction != Direction::Level
    }
}

/// The constraints on a whole walk.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct WalkConstraints {
    /// The pitch before the first note. It may be outside `pitch_range`.
    pub previous_pitch: Pitch,
    /// The pitches that any note may have.
    pub pitch_range: RangeInclusive<Pitch>,
    /// The largest interval between consecutive notes, in semitones.
    pub max_interval: u8,
    /// The constraints on each note.
    pub steps: Vec<StepConstraint>,
}

impl WalkConstraints {
    /// Returns constraints with one step for each note of `call`, which allow `margin_semitones`
    /// beyond its pitch range and its largest interval (table 6.7).
    ///
    /// The margin does not extend past `instrument_range`, but the result always covers the call
    /// and is padded to a fifth. If `previous_pitch` is `None`, the call's first pitch is used.
    pub fn from_call(
        call: &Segment,
        previous_pitch: Option<Pitch>,
        instrument_range: &RangeInclusive<Pitch>,
        margin_semitones: u8,
        tie_policy: TiePolicy,
    ) -> Self {
        let call_pitches = call.slots.iter().map(|slot| slot.pitch);
        let call_low = call_pitches.clone().min().unwrap_or(MIDDLE_C);
        let call_high = call_pitches.clone().max().unwrap_or(MIDDLE_C);
        let low =
            call_low.saturating_sub(margin_semitones).max(call_low.min(*instrument_range.start()));
        let high = (call_high + margin_semitones).min(call_high.max(*instrument_range.end()));
        let padding = MIN_RANGE_SEMITONES.saturating_sub(high - low).div_ceil(2);
        let pitch_range = low.saturating_sub(padding)..=(high + padding).min(127);

        let line = call.previous_pitch.into_iter().chain(call_pitches.clone());
        let call_intervals = line.clone().zip(line.skip(1)).map(|(from, to)| from.abs_diff(to));
        let max_call_interval = call_intervals.max().unwrap_or(0).min(12);
        let previous_pitch = previous_pitch.or(call_pitches.clone().next()).unwrap_or(call_low);
        // The first interval must be able to reach the range.
        let entry_interval =
            previous_pitch.abs_diff(previous_pitch.clamp(*pitch_range.start(), *pitch_range.end()));
        Self {
            previous_pitch,
            pitch_range,
            max_interval: max_call_interval.max(entry_interval) + margin_semitones,
            steps: call
                .slots
                .iter()
                .map(|slot| StepConstraint::from_slot(slot, tie_policy))
                .collect(),
        }
    }

    /// Returns `pitch_range`, extended to include `previous_pitch`.
    pub(crate) fn state_pitch_range(&self) -> RangeInclusive<Pitch> {
        let low = self.previous_pitch.min(*self.pitch_range.start());
        let high = self.previous_pitch.max(*self.pitch_range.end());
        low..=high
    }
}
