//! Drum fills, which lead into a new turn or a new unit of the form.
//!
//! A fill has one cell for each pulse. In a cell, `s` is the snare, `h` the high tom, `l` the low
//! tom, `k` the kick and `.` a rest. An upper-case letter is accented.

use bob_music::SeededRng;
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::FormBoundary;
use crate::bar_state::BarState;
use crate::drum_kit::{DrumStroke, HIGH_TOM, KICK, LOW_TOM, SNARE};
use crate::pulse::Pulse;
use crate::style::Style;

/// The cells for every pulse of a fill except the last.
const OPENING_CELLS: [&str; 12] =
    [".s", "sS", "ks", "sh", ".ss", "Sss", "ssh", "S.s", "S.ss", "ssSs", ".sSs", "S.hh"];
/// The cells for the last pulse of a fill.
const CLOSING_CELLS: [&str; 12] =
    ["Sk", "sS", "hL", "SL", "shL", "Hlk", "hhL", "sSk", "hhlL", "SshL", "S.Lk", "sHlk"];
/// In a pulse that is longer than this, two eighth notes are too slow to sound like a fill.
const MAX_EIGHTH_NOTE_PULSE_MS: f64 = 650.0;

/// Chooses the pulses at the end of the bar that a fill occupies. The result is empty if there is
/// no fill. It is at most half of the bar, unless the bar has only one pulse.
pub(crate) fn choose_fill_pulses<'a>(state: &'a BarState, rng: &mut SeededRng) -> &'a [Pulse<'a>] {
    let normalised_density = 0.5 + 0.5 * state.compute_target_density();
    let requested_count = match state.context.end_boundary {
        FormBoundary::Chorus | FormBoundary::Tune => 2,
        _ if state.context.ends_turn => 1 + usize::from(rng.random_bool(state.energy.level)),
        FormBoundary::Section => 1,
        FormBoundary::Phrase => usize::from(rng.random_bool(0.4 * normalised_density)),
        FormBoundary::Bar => 0,
    };
    let pulse_count = state.pulses.len();
    let max_count = (pulse_count / 2).max(1).min(pulse_count);
    &state.pulses[pulse_count - requested_count.min(max_count)..]
}

/// Generates a fill over `pulses`, with a crescendo towards the bar line.
pub(crate) fn generate_fill(
    pulses: &[Pulse],
    state: &BarState,
    style: &Style,
    rng: &mut SeededRng,
) -> Vec<DrumStroke> {
    let mut strokes = Vec::new();
    for (pulse_index, pulse) in pulses.iter().enumerate() {
        let mut cells =
            if pulse_index + 1 == pulses.len() { CLOSING_CELLS } else { OPENING_CELLS }.to_vec();
        cells.retain(|cell| is_subdivision_allowed(cell.len(), pulse, state));
        let cell = cells.choose(rng).expect("every pulse allows at least one fill cell");
        for (index, symbol) in cell.chars().enumerate() {
            let drum = match symbol.to_ascii_lowercase() {
                's' => SNARE,
                'h' => HIGH_TOM,
                'l' => LOW_TOM,
                'k' => KICK,
                _ => continue,
            };
            let time = pulse.compute_subdivision_time(index, cell.len());
            let progress =
                (pulse_index as f64 + index as f64 / cell.len() as f64) / pulses.len() as f64;
            let velocity = if symbol.is_uppercase() { 68.0 } else { 54.0 } + 14.0 * progress;
            strokes.push(DrumStroke { time, drum, velocity: velocity * style.accent_gain });
        }
    }
    strokes
}

/// Returns whether a fill may divide `pulse` into `subdivision_count` notes. A swung pulse divides
/// into triplets, and a straight one into sixteenth notes.
fn is_subdivision_allowed(subdivision_count: usize, pulse: &Pulse, state: &BarState) -> bool {
    let pulse_beats = pulse.end - pulse.start;
    if pulse.is_ternary {
        subdivision_count == 3
    } else if subdivision_count == 2 {
        pulse_beats <= state.milliseconds_to_beats(MAX_EIGHTH_NOTE_PULSE_MS)
    } else {
        let is_swung = state.context.groove.is_swung_in(state.context.bar.meter);
        (subdivision_count == 3) == is_swung
            && state.is_playable(pulse_beats / subdivision_count as f64)
    }
}
