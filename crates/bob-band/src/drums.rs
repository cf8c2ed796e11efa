//! The drum part: timekeeping, accents at the boundaries of the form, and fills.
//!
//! In a drum pattern, a digit is the velocity in tens, `?` is an optional ghost note, and `o` is
//! the open hi-hat or the ride bell. When the kick shares the bass's pattern, it doubles each `R`.

use bob_music::{Bar, Pitch, PlayedBeats, PlayedNote, SeededRng};
use rand::RngExt;

use crate::FormBoundary;
use crate::bar_state::BarState;
use crate::drum_fill::{choose_fill_pulses, generate_fill};
use crate::drum_kit::{
    CRASH, DrumStroke, HI_HAT, KICK, OPEN_HI_HAT, PEDAL_HI_HAT, RIDE, RIDE_BELL, SIDE_STICK,
    STROKE_BEATS,
};
use crate::pattern::{PatternNote, PatternSet};
use crate::style::Style;

/// See [`BarState::scale_velocity`].
const DYNAMIC_RANGE: f64 = 0.4;

/// The patterns of the hi-hat pedal, which plays whenever the ride cymbal keeps time.
const PEDAL_HI_HAT_PATTERNS: PatternSet = PatternSet::PerSection(&[
    ".. 7. .. 7.",
    ".. 7. ..",
    ".. 7. 6.",
    ".. 7. .. .. 7.",
    ".. 7. .6.",
    "... 7..",
]);

/// Generates a side-stick click on each pulse of `bar`, with an accent on the first.
pub fn generate_count_in(bar: &Bar) -> impl Iterator<Item = PlayedNote> + use<> {
    bar.iter_pulses().enumerate().map(|(index, pulse)| {
        PlayedNote::new(
            pulse.to_played(),
            STROKE_BEATS,
            SIDE_STICK,
            if index == 0 { 112 } else { 92 },
        )
    })
}

/// The state of the drum part between bars.
#[derive(Debug, Clone, Default)]
pub(crate) struct Drummer {
    /// Whether the previous bar ended with a fill, which requires an accent on this bar's downbeat.
    follows_fill: bool,
}

impl Drummer {
    /// Generates the drum notes of one bar.
    pub(crate) fn play_bar(
        &mut self,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<PlayedNote> {
        let mut strokes = generate_timekeeping(state, style, rng);
        let fill_pulses = choose_fill_pulses(state, rng);
        if let Some(first_pulse) = fill_pulses.first() {
            // The hi-hat pedal continues through a fill, and the cymbal plays its first beat.
            strokes.retain(|stroke| match stroke.drum {
                PEDAL_HI_HAT => true,
                RIDE | HI_HAT => stroke.time <= first_pulse.start,
                _ => stroke.time < first_pulse.start,
            });
            strokes.extend(generate_fill(fill_pulses, state, style, rng));
        }
        if let Some(cymbal_accent) = self.choose_downbeat_accent(state)
            && let Some(first_pulse) = state.pulses.first()
        {
            strokes.retain(|stroke| stroke.time > first_pulse.start);
            for (drum, velocity) in [cymbal_accent, (KICK, 70.0)] {
                strokes.push(DrumStroke {
                    time: first_pulse.start,
                    drum,
                    velocity: velocity * style.accent_gain,
                });
            }
        }
        self.follows_fill = !fill_pulses.is_empty();
        strokes.into_iter().map(|stroke| play_stroke(stroke, state, rng)).collect()
    }

    /// Returns `(cymbal, velocity)` for the accent on the bar's downbeat, or `None` if it has none.
    fn choose_downbeat_accent(&self, state: &BarState) -> Option<(Pitch, f64)> {
        match state.context.start_boundary {
            _ if state.missing_pulse_count > 0 => None,
            FormBoundary::Chorus | FormBoundary::Tune => Some((CRASH, 72.0)),
            FormBoundary::Section => Some((CRASH, 56.0)),
            _ if self.follows_fill => Some((RIDE, 92.0)),
            _ => None,
        }
    }
}

/// Generates the crash and kick that accompany the tune's final chord at `time`.
pub(crate) fn play_final_hit(
    time: PlayedBeats,
    state: &BarState,
    style: &Style,
    rng: &mut SeededRng,
) -> Vec<PlayedNote> {
    let velocity = 80.0 * style.accent_gain;
    [CRASH, KICK].map(|drum| play_stroke(DrumStroke { time, drum, velocity }, state, rng)).to_vec()
}

/// Converts `stroke` to a humanised note, with its velocity scaled by the energy level.
fn play_stroke(stroke: DrumStroke, state: &BarState, rng: &mut SeededRng) -> PlayedNote {
    let velocity = state.scale_velocity(stroke.velocity, DYNAMIC_RANGE);
    state.humanise_note(stroke.time..stroke.time + STROKE_BEATS, stroke.drum, velocity, rng)
}

/// Generates the strokes of the style's cymbal, snare and kick patterns for one bar.
fn generate_timekeeping(state: &BarState, style: &Style, rng: &mut SeededRng) -> Vec<DrumStroke> {
    let cymbal = style.cymbal.select_drum(state.energy.is_high);
    let snare = style.snare.select_drum(state.energy.is_high);
    let mut parts = vec![
        (cymbal, style.cymbal.patterns),
        (snare, style.snare.patterns),
        (KICK, style.kick_patterns),
    ];
    if cymbal == RIDE {
        parts.push((PEDAL_HI_HAT, PEDAL_HI_HAT_PATTERNS));
    }
    let mut strokes = Vec::new();
    for (drum, patterns) in parts {
        let notes = patterns.generate_notes(state, rng);
        strokes.extend(notes.into_iter().filter_map(|note| resolve_stroke(note, drum, state, rng)));
    }
    strokes
}

/// Converts a pattern `note` to a stroke on `drum`. Returns `None` for an omitted ghost note, and
/// for a symbol that only the bass plays.
fn resolve_stroke(
    note: PatternNote,
    drum: Pitch,
    state: &BarState,
    rng: &mut SeededRng,
) -> Option<DrumStroke> {
    let (drum, velocity) = match note.symbol {
        '?' if rng.random_bool(0.5 + 0.45 * state.compute_target_density()) => (drum, 34),
        '?' => return None,
        'o' => (if drum == RIDE { RIDE_BELL } else { OPEN_HI_HAT }, 56),
        'R' => (drum, 72),
        symbol => (drum, 10 * symbol.to_digit(10)?),
    };
    Some(DrumStroke { time: note.start, drum, velocity: velocity.into() })
}
