//! Ballad: a two-feel bass, soft cymbals, and spread chords that are rolled and held.

use bob_music::{PlayedBeats, Seconds};

use super::parameters::{DrumPart, Style};
use crate::drum_kit::{RIDE, SIDE_STICK};
use crate::pattern::PatternSet::{self, PerBar};
use crate::voicing::VoicingOptions;

pub(super) const STYLE: Style = Style {
    prefers_walking_bass: false,
    bass_patterns: BASS_PATTERNS,
    bass_velocity: 95.0,
    piano_patterns: PIANO_PATTERNS,
    piano_velocity: 56.0,
    voicing: VoicingOptions { adds_tensions: true, is_spread: true },
    piano_staccato_ms: 400.0,
    max_roll_step_ms: 22.0,
    inserted_note_beats: PlayedBeats(8.0),
    cymbal: DrumPart { low_energy_drum: RIDE, high_energy_drum: RIDE, patterns: CYMBAL_PATTERNS },
    snare: DrumPart {
        low_energy_drum: SIDE_STICK,
        high_energy_drum: SIDE_STICK,
        patterns: SNARE_PATTERNS,
    },
    kick_patterns: KICK_PATTERNS,
    accent_gain: 0.7,
    final_chord_seconds: Seconds(2.3),
};

#[rustfmt::skip]
const BASS_PATTERNS: PatternSet = PerBar(&[
    "R- -- F- --", "R- -- F- --", "R- -- F- -a", "R- -p F- --", "R- -- F- a-", "R- -- T- a-",
    "R- -a F- -a",
    "R- -- --", "R- -- F-", "R- -- -a", "R- -- a-",
    "R- -- -- F- --", "R- -- -p F- -a",
    "R- -- F--", "R- -- F-a",
    "R-- F--", "R-- F-a", "R-- --a",
]);

#[rustfmt::skip]
const PIANO_PATTERNS: PatternSet = PerBar(&[
    "x- -- -- --", "x- -- -- --", "x- -- x- --", "x- -- -x --", "x- -x -- --", "x- -- -- x-",
    ".. x- -- --",
    "x- -- --", "x- -- x-", "x- -x --", ".. x- --",
    "x- -- -- x- --", "x- -x -- x- --",
    "x- -- ---", "x- -- x--",
    "x-- ---", "x-- x--", "x-x ---",
]);

#[rustfmt::skip]
const CYMBAL_PATTERNS: PatternSet = PerBar(&[
    "6. 6. 6. 6.", "6. 6. 6. 64", "6. 64 6. 64", "6. 64 6. 6.",
    "6. 5. 5.", "6. 54 5.", "6. 5. 54",
    "6. 5. 6..", "6. 5. 6.4",
    "644 544", "6.4 5.4",
]);

#[rustfmt::skip]
const SNARE_PATTERNS: PatternSet = PerBar(&[
    ".. .. .. ..", ".. .. .. ..", ".. .. .. 5.",
    ".. .. ..", ".. .. ..", ".. .. 4.",
    ".. .. ...", ".. .. 4..",
    "... ...", "... 5..",
]);

#[rustfmt::skip]
const KICK_PATTERNS: PatternSet = PerBar(&[
    "4. .. .. ..", "4. .. 3. ..",
    "4. .. ..",
    "4. .. 3..",
    "4.. ...",
]);
