//! Swing and jazz waltz: the ride cymbal, a walking bass, and comping that anticipates the beat.

use bob_music::{PlayedBeats, Seconds};

use super::parameters::{DrumPart, Style};
use crate::drum_kit::{RIDE, SNARE};
use crate::pattern::PatternSet::{self, PerBar};
use crate::voicing::VoicingOptions;

pub(super) const STYLE: Style = Style {
    prefers_walking_bass: true,
    bass_patterns: BASS_PATTERNS,
    bass_velocity: 95.0,
    piano_patterns: PIANO_PATTERNS,
    piano_velocity: 64.0,
    voicing: VoicingOptions { adds_tensions: true, is_spread: false },
    piano_staccato_ms: 170.0,
    max_roll_step_ms: 0.0,
    inserted_note_beats: PlayedBeats(1.5),
    cymbal: DrumPart { low_energy_drum: RIDE, high_energy_drum: RIDE, patterns: CYMBAL_PATTERNS },
    snare: DrumPart { low_energy_drum: SNARE, high_energy_drum: SNARE, patterns: SNARE_PATTERNS },
    kick_patterns: KICK_PATTERNS,
    accent_gain: 1.0,
    final_chord_seconds: Seconds(2.2),
};

#[rustfmt::skip]
const BASS_PATTERNS: PatternSet = PerBar(&[
    "R- -- F- --", "R- -- F- a-",
    "R- -- --", "R- -- F-", "R- -- a-", "R- -F -a", "R- -- -a", "R- -F --",
    "R- -- -- F- --", "R- -F -- r- a-", "R- -- F- r- F-", "R- -- -p F- a-",
    "R- F- a--",
    "R-- F-a",
]);

#[rustfmt::skip]
const PIANO_PATTERNS: PatternSet = PerBar(&[
    "x- -x .. ..", "x- .x .. ..", "x. .x -- -.", ".x .. x- -.", ".. .x .. .x", "x- -. .. .x",
    "x- -. .x ..",
    ".. x. .x --", ".x -- .. .x", "x- -- -. ..", ".. .x -- -.", ".x .x .. ..", "x. .. .x .x",
    ".x -- .x .x",
    "x- -x --", "x. .x ..", ".x .. x-", ".x -- ..", "x- -- ..", ".. x. x.", ".x .. x.", "x- .x .x",
    ".x .. x. x- x.", "x- .x -- x- x.", "x. .x -- x- --", ".x -- .. x- .x", "x- -x .. x. x.",
    "x- .x ---", "x- -. x--", ".x .. x-.", "x- x. x-x",
    "x-- ...", "x-. x--", "..x --.", "x-x ..x",
]);

#[rustfmt::skip]
const CYMBAL_PATTERNS: PatternSet = PerBar(&[
    "7. 86 7. 86", "7. 86 7. 86", "7. 86 7. 86", "7. 86 7. 86", "7. 8. 7. 86", "7. 86 7. 8.",
    "7. 86 76 8.",
    "8. 76 7.", "8. 76 7.", "8. 7. 76", "8. 76 76", "86 7. 7.",
    "8. 76 7. 8. 76", "8. 76 7. 86 7.", "8. 7. 76 8. 76",
    "8. 76 8.6", "8. 76 856", "86 7. 8.6",
    "7.6 8.6", "756 856", "7.. 856",
]);

#[rustfmt::skip]
const SNARE_PATTERNS: PatternSet = PerBar(&[
    ".. .. .. ..", ".. .. .. ..", ".. .. .. ..", ".. .4 .. ..", ".. .. .4 ..", ".. .. .. .5",
    ".4 .. .. ..",
    ".? .. .5 ..", ".. .4 .. .4", ".. .? 5. .?", ".4 .? .. 5.",
    ".. .. ..", ".. .. ..", ".4 .. ..", ".. .4 ..", ".? .. 5.", ".. .? .4",
    ".. .. ...", ".. .4 ...", ".? .. .4.", ".. .. ..4",
    "... ...", "... 5..", "..? 5.?",
]);

#[rustfmt::skip]
const KICK_PATTERNS: PatternSet = PerBar(&[
    "3. 3. 3. 3.", "3. 3. 3. 3.", "3. 3. 3. 3.", "3. .. 3. ..", "3. 3. 3. 36", "3. 35 .. 3.",
    "4. .. ..", "4. .. ..", "4. .5 ..", "4. .. .4",
    "5. .. .. 5. ..", "5. .4 .. 5. ..",
    "5. .. 5..", "5. .4 5..",
    "4.. 3..", "4.. 3.4",
]);
