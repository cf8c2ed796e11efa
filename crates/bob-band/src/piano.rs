//! The piano part: the rhythm and articulation of its comping.
//!
//! In a piano pattern, `x` is a *hit*, which plays the whole chord.

use std::ops::Range;

use bob_music::{Chord, Pitch, PlayedBeats, PlayedNote, SeededRng};
use rand::RngExt;

use crate::FormBoundary;
use crate::bar_state::BarState;
use crate::pattern::PatternNote;
use crate::style::Style;
use crate::voicing::{VoicingOptions, choose_voicing};

/// The longest time for which an anticipated chord is held into the next bar. It is less than a
/// beat, so that the chord ends before that bar's next chord can start.
const MAX_ANTICIPATION_HOLD_BEATS: PlayedBeats = PlayedBeats(0.9);
/// The silence at the end of each chord.
const CHORD_GAP_MS: f64 = 20.0;
/// See [`BarState::scale_velocity`].
const DYNAMIC_RANGE: f64 = 0.4;
const STACCATO_ACCENT: f64 = 7.0;
const FINAL_CHORD_ACCENT: f64 = 10.0;

/// The state of the piano part between bars.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pianist {
    /// The most recent voicing, in ascending order.
    voicing: Vec<Pitch>,
    /// If the previous bar anticipated this bar's first chord, the time until which it is held.
    anticipation_end: Option<PlayedBeats>,
}

impl Pianist {
    /// Generates the piano notes of one bar.
    pub(crate) fn play_bar(
        &mut self,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<PlayedNote> {
        let hits = self.choose_hits(state, style, rng);
        let bar_end = state.context.bar.end().to_played();
        let mut notes = Vec::new();
        self.anticipation_end = None;
        for (index, hit) in hits.iter().enumerate() {
            let Some(chord) = state.find_pulse_chord(hit.pulse_index) else { continue };
            let chord_pulses = state.pulses[hit.pulse_index..]
                .iter()
                .take_while(|pulse| pulse.chord == Some(chord));
            let end = match chord_pulses.last() {
                Some(last_pulse) if hit.is_held => hit.end.min(last_pulse.end),
                Some(last_pulse) => last_pulse
                    .end
                    .min(hit.start + state.milliseconds_to_beats(style.piano_staccato_ms)),
                // The hit anticipates the next bar's chord.
                None => {
                    let end = bar_end + style.inserted_note_beats.min(MAX_ANTICIPATION_HOLD_BEATS);
                    self.anticipation_end = Some(end);
                    end
                }
            };
            let end = hits.get(index + 1).map_or(end, |next| end.min(next.start));
            self.voicing = choose_voicing(chord, &self.voicing, style.voicing, state, rng);
            let accent =
                rng.random_range(-5.0..5.0) + if hit.is_held { 0.0 } else { STACCATO_ACCENT };
            notes.extend(play_voicing(&self.voicing, hit.start..end, accent, state, style, rng));
        }
        notes
    }

    /// Generates a spread voicing of the tune's final `chord`, which sounds for `span`.
    pub(crate) fn play_final_chord(
        &self,
        chord: &Chord,
        span: Range<PlayedBeats>,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<PlayedNote> {
        let options = VoicingOptions { is_spread: true, ..style.voicing };
        let voicing = choose_voicing(chord, &self.voicing, options, state, rng);
        play_voicing(&voicing, span, FINAL_CHORD_ACCENT, state, style, rng)
    }

    /// Chooses one of the style's patterns, and inserts hits so that every chord of the bar is
    /// played. The `pulse_index` of each hit is that of the pulse whose chord it plays.
    fn choose_hits(
        &self,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<PatternNote> {
        let context = state.context;
        let mut hits = style.piano_patterns.generate_notes(state, rng);
        for hit in &mut hits {
            hit.pulse_index += usize::from(hit.is_anticipation);
        }
        hits.retain(|hit| {
            let anticipates_final_chord =
                context.end_boundary == FormBoundary::Tune && hit.pulse_index == state.pulses.len();
            !anticipates_final_chord && self.anticipation_end.is_none_or(|end| hit.start >= end)
        });
        let mut pulse_index = 0;
        for run in state.pulses.chunk_by(|a, b| a.chord == b.chord) {
            // The first chord of a section must be played on the first pulse.
            let starts_section =
                pulse_index == 0 && context.start_boundary >= FormBoundary::Section;
            let accepted_pulses =
                if starts_section { 0..1 } else { pulse_index..pulse_index + run.len() };
            let is_played = (pulse_index == 0 && self.anticipation_end.is_some())
                || hits.iter().any(|hit| accepted_pulses.contains(&hit.pulse_index));
            if !is_played {
                let start = run[0].start;
                hits.push(PatternNote::from_held_span(
                    'x',
                    start..start + style.inserted_note_beats,
                    pulse_index,
                ));
            }
            pulse_index += run.len();
        }
        hits.sort_by(|a, b| a.start.total_cmp(&b.start));
        hits
    }
}

/// Generates the notes of `voicing` for `span`, with `accent` added to their velocity. The top note
/// is the loudest. If the style rolls chords, the notes start in ascending order.
fn play_voicing(
    voicing: &[Pitch],
    span: Range<PlayedBeats>,
    accent: f64,
    state: &BarState,
    style: &Style,
    rng: &mut SeededRng,
) -> Vec<PlayedNote> {
    let roll_step_beats = state.milliseconds_to_beats(style.max_roll_step_ms * rng.random::<f64>());
    let end = span.end - state.milliseconds_to_beats(CHORD_GAP_MS);
    let play_note = |(index, &pitch): (usize, &Pitch)| {
        let top_note_accent = if index + 1 == voicing.len() { 4.0 } else { -1.0 };
        let velocity =
            state.scale_velocity(style.piano_velocity + accent + top_note_accent, DYNAMIC_RANGE);
        let delay = (roll_step_beats * index as f64).min(0.25 * (span.end - span.start));
        state.humanise_note(span.start + delay..end, pitch, velocity, rng)
    };
    voicing.iter().enumerate().map(play_note).collect()
}
