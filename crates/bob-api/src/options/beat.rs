//! Options that describe how a take kept time.

use std::ops::RangeInclusive;

use bob_music::TEMPO_RANGE_BPM;

use super::checks::{check_conflicts, check_range};
use crate::error::Result;
use crate::option_name::OptionName;

const COUNT_IN_RANGE_BEATS: RangeInclusive<usize> = 2..=16;

/// Options that describe how a recording or a MIDI take kept time.
///
/// By default, the beat of a recording is tracked, and a MIDI take uses the beat grid of its file.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct BeatOptions {
    /// The approximate tempo of a take without a click, in quarter notes a minute. When a take that
    /// already has a beat grid is traded, it is the tempo to play at.
    pub tempo: Option<f64>,
    /// The number of claps, clicks or notes, from 2 to 16 and one to a beat, that precede bar 1.
    pub count_in_beats: Option<usize>,
    /// Whether the take keeps exactly to its tempo from the start of its file.
    pub has_click: bool,
    /// Whether a MIDI take was played freely, so that the beat grid of its file is meaningless.
    pub has_no_click: bool,
}

impl BeatOptions {
    /// Returns an [`OptionError`](crate::OptionError) if a value is out of range, or if `has_click`
    /// is set together with `count_in_beats` or `has_no_click`.
    pub fn validate(&self) -> Result<()> {
        check_range(OptionName::Tempo, self.tempo, TEMPO_RANGE_BPM)?;
        check_range(OptionName::CountIn, self.count_in_beats, COUNT_IN_RANGE_BEATS)?;
        check_conflicts(
            (OptionName::Click, self.has_click),
            &[
                (OptionName::CountIn, self.count_in_beats.is_some()),
                (OptionName::NoClick, self.has_no_click),
            ],
        )
    }

    /// Makes `tempo` imply `has_no_click`. A command that plays nothing has no other use for a tempo.
    pub(crate) fn with_tempo_as_hint(self) -> Self {
        Self { has_no_click: self.has_no_click || self.tempo.is_some(), ..self }
    }
}
