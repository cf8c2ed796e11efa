//! Bossa nova: root and fifth in the bass, and a two-bar clave on the side stick and the piano.

use bob_music::{PlayedBeats, Seconds};

use super::parameters::{DrumPart, Style};
use crate::drum_kit::{HI_HAT, RIDE, SIDE_STICK};
use crate::pattern::PatternSet::{self, PerBar, PerSection};
use crate::voicing::VoicingOptions;

pub(super) const STYLE: Style = Style {
    prefers_walking_bass: false,
    bass_patterns: BASS_PATTERNS,
    bass_velocity: 94.0,
    piano_patterns: PIANO_PATTERNS,
    piano_velocity: 60.0,
    voicing: VoicingOptions { adds_tensions: true, is_spread: false },
    piano_staccato_ms: 190.0,
    max_roll_step_ms: 0.0,
    inserted_note_beats: PlayedBeats(1.5),
    cymbal: DrumPart { low_energy_drum: HI_HAT, high_energy_drum: RIDE, patterns: CYMBAL_PATTERNS },
    snare: DrumPart {
        low_energy_drum: SIDE_STICK,
        high_energy_drum: SIDE_STICK,
        patterns: SNARE_PATTERNS,
    },
    kick_patterns: KICK_PATTERNS,
    accent_gain: 0.8,
    final_chord_seconds: Seconds(2.0),
};

#[rustfmt::skip]
const BASS_PATTERNS: PatternSet = PerBar(&[
    "R- -p F- -p", "R- -p F- -p", "R- -p F- -a", "R- -r F- -p", "R- -- F- -p", "R- -p F- --",
    "R- -- F- --",
    "R--p F--p", "R--- F--p", "R--- F---",
    "R- -p F-", "R- -F -p", "R- -- Fa",
    "R- -p F- r- Fp", "R- -p F- r- -a",
    "R- -p F-p", "R- -p F--", "R- -- F-a",
    "R-p F-p", "R-- F-a",
]);

#[rustfmt::skip]
const PIANO_PATTERNS: PatternSet = PerBar(&[
    "x- .x -. x- | .. x- .x --", "x- .x -. x- | .. x- .x --", "x- x. .x -- | .x -. x- x.",
    "x- -x -- .x | .. x- .x -.", "x. x- .x .x | .. x- x. ..", "x- -x -- -- | .x -- .x --",
    "x-.x -.x- | ..x- .x--", "x-x. .x-- | .x-. x-x.",
    "x- .x -- | .x -. x-", "x- x. .x | .. x- x.",
    "x- .x -. x- x. | .. x- .x -. x-", "x- -x -- x- .x | .. x- .. x- --",
    "x- .x -x- | .x -. x-.", "x- x. x-- | .. x- .x-",
    "x-x -x- | .x- x--", "x-- .x- | x-x ---",
]);

#[rustfmt::skip]
const CYMBAL_PATTERNS: PatternSet = PerSection(&[
    "65 55 65 55", "64 65 64 65",
    "6455 6455",
    "65 55 55",
    "65 55 655",
    "655 655",
]);

#[rustfmt::skip]
const SNARE_PATTERNS: PatternSet = PerSection(&[
    "8. .8 .. 8. | .. 8. .8 ..",
    "8..8 ..8. | ..8. .8..",
    "8. .8 .. | .8 .. 8.",
    "8. .8 .. 8. .. | .. 8. .8 .. 8.",
    "8. .8 ... | .. 8. 8..",
    "8.8 .8. | .8. 8..",
]);

#[rustfmt::skip]
const KICK_PATTERNS: PatternSet = PerSection(&[
    "5. .4 6. .4",
    "5..4 6..4",
    "5. .4 5.",
    "5. .4 5. 6. .4",
    "5. .4 6.4",
    "5.4 6.4",
]);
