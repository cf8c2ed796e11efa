//! The interface that written and played notes share.

use crate::{Note, Pitch, PlayedBeats, PlayedNote};

/// A written or played note, with its times as [`PlayedBeats`].
///
/// The constants are the tolerances of [`extract_top_line`](crate::extract_top_line).
pub trait TimedNote: Copy {
    /// Overlapping notes whose onsets differ by less than this belong to one chord.
    const CHORD_TOLERANCE_BEATS: PlayedBeats;
    /// A higher note masks a later note if it overlaps it for this long, or until the later ends.
    const MASKING_OVERLAP_BEATS: PlayedBeats;
    /// A note stops masking others this long after its onset, in case its release event was lost.
    const MAX_MASKING_BEATS: PlayedBeats;

    /// Returns the onset.
    fn start(&self) -> PlayedBeats;
    /// Returns the time at which the note ends.
    fn end(&self) -> PlayedBeats;
    /// Returns the MIDI note number.
    fn pitch(&self) -> Pitch;
    /// Shortens this note, if necessary, so that it ends no later than `next` starts.
    fn truncate_before(&mut self, next: &Self);
}

impl TimedNote for Note {
    const CHORD_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(1e-5);
    const MASKING_OVERLAP_BEATS: PlayedBeats = PlayedBeats(1e-4);
    const MAX_MASKING_BEATS: PlayedBeats = PlayedBeats::INFINITY;

    fn start(&self) -> PlayedBeats {
        self.onset.to_played()
    }

    fn end(&self) -> PlayedBeats {
        Note::end(self).to_played()
    }

    fn pitch(&self) -> Pitch {
        self.pitch
    }

    fn truncate_before(&mut self, next: &Self) {
        self.duration = self.duration.min(next.onset - self.onset);
    }
}

impl TimedNote for PlayedNote {
    const CHORD_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(0.08);
    const MASKING_OVERLAP_BEATS: PlayedBeats = PlayedBeats(0.75);
    const MAX_MASKING_BEATS: PlayedBeats = PlayedBeats(8.0);

    fn start(&self) -> PlayedBeats {
        self.onset
    }

    fn end(&self) -> PlayedBeats {
        self.onset + self.duration
    }

    fn pitch(&self) -> Pitch {
        self.pitch
    }

    fn truncate_before(&mut self, next: &Self) {
        self.duration = self.duration.min(next.onset - self.onset);
    }
}
