//! Straight eighth notes: a backbeat, a bass that the kick doubles, and chords with no added
//! tensions.

use bob_music::{PlayedBeats, Seconds};

use super::parameters::{DrumPart, Style};
use crate::drum_kit::{HI_HAT, RIDE, SIDE_STICK, SNARE};
use crate::pattern::PatternSet::{self, PerBar, PerSection};
use crate::voicing::VoicingOptions;

pub(super) const STYLE: Style = Style {
    prefers_walking_bass: false,
    bass_patterns: BASS_PATTERNS,
    bass_velocity: 94.0,
    piano_patterns: PIANO_PATTERNS,
    piano_velocity: 60.0,
    voicing: VoicingOptions { adds_tensions: false, is_spread: false },
    piano_staccato_ms: 220.0,
    max_roll_step_ms: 0.0,
    inserted_note_beats: PlayedBeats(4.0),
    cymbal: DrumPart { low_energy_drum: HI_HAT, high_energy_drum: RIDE, patterns: CYMBAL_PATTERNS },
    snare: DrumPart {
        low_energy_drum: SIDE_STICK,
        high_energy_drum: SNARE,
        patterns: SNARE_PATTERNS,
    },
    kick_patterns: BASS_PATTERNS,
    accent_gain: 1.0,
    final_chord_seconds: Seconds(2.2),
};

#[rustfmt::skip]
const BASS_PATTERNS: PatternSet = PerSection(&[
    "R- -R R- -- | R- -R R- -a", "R- -R -- F- | R- -R -- Fa", "R- -- R- -g | R- -R F- a-",
    "R- -g R- F- | R- -R R- ga",
    "R- -- -g | R- -- a-", "R- -R -- | R- -- Fa",
    "R- -R -- R- F- | R- -R -- R- -a", "R- -- -g R- -- | R- -- F- R- a-",
    "R- -g R-- | R- -F R-a", "R- F- R-g | R- -R --a",
    "R-- --R | R-- F-a", "R-g F-- | R-R --a",
]);

#[rustfmt::skip]
const PIANO_PATTERNS: PatternSet = PerBar(&[
    "x- -- x- --", "x- -x -- x-", "x- -x -- --", "x- -- -x --", "x- -x -- -x", "x- x- -x --",
    "x- x- x- x-",
    "x- -- --", "x- x- x-", "x- -x --", ".. x- x-",
    "x- -x -- x- --", "x- -- x- x- x-",
    "x- -- x--", "x- x- x--", "x- -x -x-",
    "x-- x--", "x-- ---", "x-x ---",
]);

#[rustfmt::skip]
const CYMBAL_PATTERNS: PatternSet = PerSection(&[
    "75 65 75 65 | 75 65 75 6o", "75 75 75 75",
    "75 65 65",
    "75 65 755",
    "755 755",
]);

#[rustfmt::skip]
const SNARE_PATTERNS: PatternSet = PerBar(&[
    ".. 8. .. 8.", ".. 8. .. 8.", ".. 8. .? 8.", ".. 8? .. 8?",
    ".. .. 8.", ".. 6. 7.",
    ".. .. 8. .. 8.", ".. .? 8. .. 8.",
    ".. 8. ..7", ".. 8. .?7",
    "... 8..", "..? 8..",
]);
