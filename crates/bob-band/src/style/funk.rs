//! Funk: sixteenth notes on the hi-hat, a backbeat with ghost notes, a bass riff that the kick
//! doubles, and staccato chords.

use bob_music::{PlayedBeats, Seconds};

use super::parameters::{DrumPart, Style};
use crate::drum_kit::{HI_HAT, SNARE};
use crate::pattern::PatternSet::{self, PerBar, PerSection};
use crate::voicing::VoicingOptions;

pub(super) const STYLE: Style = Style {
    prefers_walking_bass: false,
    bass_patterns: BASS_PATTERNS,
    bass_velocity: 100.0,
    piano_patterns: PIANO_PATTERNS,
    piano_velocity: 66.0,
    voicing: VoicingOptions { adds_tensions: true, is_spread: false },
    piano_staccato_ms: 120.0,
    max_roll_step_ms: 0.0,
    inserted_note_beats: PlayedBeats(0.4),
    cymbal: DrumPart {
        low_energy_drum: HI_HAT,
        high_energy_drum: HI_HAT,
        patterns: CYMBAL_PATTERNS,
    },
    snare: DrumPart { low_energy_drum: SNARE, high_energy_drum: SNARE, patterns: SNARE_PATTERNS },
    kick_patterns: BASS_PATTERNS,
    accent_gain: 1.15,
    final_chord_seconds: Seconds(0.4),
};

#[rustfmt::skip]
const BASS_PATTERNS: PatternSet = PerSection(&[
    "R--g ..R. .gR- S.O. | R--g ..R. .gF- S.ga",
    "R-.R ..O. g.R- .FSa | R-.R ..O. g.R- ..ga",
    "R-.. g.SO ..R. R.ga | R-.. g.SO .gR- F.a.",
    "R-O. .g.R .R-. F.S. | R-O. .g.R .R-. T.Fa",
    "R--- ...R R-.g .SOg | R--- ...R R-.F .S.a",
    "R--g ..R. .FSa", "R-.R ..O. g.Fa", "R-.. g.SO R.ga",
    "R--g ..R. .gO. R-.. F.Sa", "R-.R ..O. g.F. R-.g .S.a",
    "R--g ..O. R-.F.a", "R-.R ..S. R-g.Fa", "R-O. .g.F R-.S.a",
    "R--.gR ..O.Fa", "R-.g.R .gF.Sa",
]);

#[rustfmt::skip]
const PIANO_PATTERNS: PatternSet = PerSection(&[
    "x-.. ...x .... ..x. | .... x..x .... ....",
    "..x. .x.. ..x. .... | ..x. .x.. x--- ....",
    "x..x .... .x.. x... | x..x .... ..x- --..",
    ".... x... .x.x .... | x--- -..x .... x...",
    "x..x .... x... | ..x. .x.. ....", "..x. .x.. .... | x--- ...x ....",
    "x..x .... ..x. x--- .... | ..x. .x.. .... x..x ....",
    "x..x .... x..x.. | ..x. .x.. x---..", "..x. .x.. ..x... | x--- .... x..x..",
    "x..x.. ..x... | ..x... x---..",
]);

#[rustfmt::skip]
const CYMBAL_PATTERNS: PatternSet = PerSection(&[
    "7454 7454 7454 7454 | 7454 7454 7454 74o.", "7.6? 7.6? 7.6? 7.6? | 7.6? 7.6? 7.o. 7.6?",
    "7.54 7.54 7.54 7.54 | 7.54 7.54 7.54 7.o.",
    "7454 7454 7454 | 7454 7454 74o.", "7.6? 7.6? 7.6?",
    "7454 7454 745454 | 7454 7454 7454o.", "7.6? 7.6? 7.6?6?",
    "7.5?5? 7.5?5?",
]);

#[rustfmt::skip]
const SNARE_PATTERNS: PatternSet = PerBar(&[
    ".... 9..3 .?.. 9..?", ".?.. 9..? .3.. 9...", "...? 9... .3.? 9.?3", ".... 9..3 .3?. 9.?.",
    ".... 9..3 .?.?", ".?.. 9..? .3..",
    ".... 9..3 .?.. ...? 9..?", ".?.. 9..? .3.? .... 9.?.",
    ".... 9..3 .?..9.", ".?.. 9..? ...?9?",
    "...?.. 9..3.?", ".....? 9....3",
]);
