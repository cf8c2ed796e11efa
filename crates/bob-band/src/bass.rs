//! The bass part, which is a walking line or one of the style's patterns.
//!
//! In a bass pattern, `R` and `r` are the root, `F` the fifth, `T` the third, `S` the seventh and
//! `O` the octave. `p` anticipates the next note, `a` approaches it, and `g` is an optional ghost
//! note on its pitch.

use std::ops::Range;

use bob_music::{Chord, Pitch, PlayedBeats, PlayedNote, SeededRng, sample_weighted_choice};
use rand::RngExt;

use crate::FormBoundary;
use crate::bar_state::BarState;
use crate::pattern::PatternNote;
use crate::style::Style;
use crate::walking_bass::{MIN_BASS_PITCH, find_walking_line};

/// The pitches of a pattern's root, chosen so that its fifth and octave stay in the bass's range.
const ROOT_PITCH_RANGE: Range<Pitch> = 29..44;
/// The first root of a line is the one nearest to this pitch (C2).
const DEFAULT_ROOT_PITCH: Pitch = 36;
/// The silence between consecutive notes.
const NOTE_GAP_MS: f64 = 14.0;
/// See [`BarState::scale_velocity`].
const DYNAMIC_RANGE: f64 = 0.15;
/// A walking line has skip notes (repeated notes on the offbeat) only below this tempo.
const MAX_SKIP_NOTE_TEMPO_BPM: f64 = 220.0;
const SKIP_NOTE_VELOCITY: f64 = 68.0;
/// A pattern note that is shorter than this is treated as a sixteenth note.
const SHORT_NOTE_BEATS: PlayedBeats = PlayedBeats(0.3);

/// A bass note before humanisation.
struct BassNote {
    span: Range<PlayedBeats>,
    pitch: Pitch,
    velocity: f64,
}

/// The state of the bass part between bars.
#[derive(Debug, Clone, Default)]
pub(crate) struct Bassist {
    /// The pitch that the previous bar approached, on which the next bar starts.
    target_pitch: Option<Pitch>,
}

impl Bassist {
    /// Generates the bass notes of one bar.
    pub(crate) fn play_bar(
        &mut self,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<PlayedNote> {
        // In three, five and six, the bass walks only at high energy.
        let meter = state.context.bar.meter;
        let is_waltz_like =
            meter.has_quarter_note_pulse() && matches!(meter.iter_pulses().count(), 3 | 5 | 6);
        let notes = if style.prefers_walking_bass && (!is_waltz_like || state.energy.is_high) {
            self.generate_walking_notes(state, style, rng)
        } else {
            self.generate_pattern_notes(state, style, rng)
        };
        let gap_beats = state.milliseconds_to_beats(NOTE_GAP_MS);
        notes
            .into_iter()
            .map(|BassNote { span, pitch, velocity }| {
                let velocity = state.scale_velocity(velocity, DYNAMIC_RANGE);
                state.humanise_note(span.start..span.end - gap_beats, pitch, velocity, rng)
            })
            .collect()
    }

    /// Generates the bass note of the tune's final `chord`, which sounds for `span`.
    pub(crate) fn play_final_note(
        &self,
        chord: &Chord,
        span: Range<PlayedBeats>,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> PlayedNote {
        let pitch = find_nearest_root(chord, self.target_pitch);
        state.humanise_note(span, pitch, style.bass_velocity + 4.0, rng)
    }

    /// Generates a note on each pulse that has a chord, with occasional skip notes.
    fn generate_walking_notes(
        &mut self,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<BassNote> {
        let context = state.context;
        let mut notes = Vec::new();
        let mut pulse_count = 0;
        for run in state.pulses.chunk_by(|a, b| a.chord.is_some() == b.chord.is_some()) {
            let first_beat = state.missing_pulse_count + pulse_count;
            pulse_count += run.len();
            let next_chord = context.next_chord.filter(|_| pulse_count == state.pulses.len());
            let chords: Vec<&Chord> = run.iter().filter_map(|pulse| pulse.chord).collect();
            if chords.is_empty() {
                self.target_pitch = None;
                continue;
            }
            let must_end_on_root = context.end_boundary >= FormBoundary::Section;
            let mut pitches =
                find_walking_line(self.target_pitch, &chords, next_chord, must_end_on_root, rng);
            self.target_pitch = if next_chord.is_some() { pitches.pop() } else { None };
            for (index, (pulse, pitch)) in run.iter().zip(pitches).enumerate() {
                let skip_probability = if pulse.is_ternary { 0.4 } else { 0.06 }
                    * (1.0 + state.compute_target_density());
                let has_skip_note = context.groove.tempo < MAX_SKIP_NOTE_TEMPO_BPM
                    && rng.random_bool(skip_probability);
                let end = if has_skip_note { pulse.compute_offbeat_time() } else { pulse.end };
                let backbeat_accent = if (first_beat + index) % 2 == 1 { 5.0 } else { 0.0 };
                notes.push(BassNote {
                    span: pulse.start..end,
                    pitch,
                    velocity: style.bass_velocity + backbeat_accent,
                });
                if has_skip_note {
                    notes.push(BassNote {
                        span: end..pulse.end,
                        pitch,
                        velocity: SKIP_NOTE_VELOCITY,
                    });
                }
            }
        }
        notes
    }

    /// Generates the notes of one of the style's bass patterns over the bar's chords.
    fn generate_pattern_notes(
        &mut self,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<BassNote> {
        let mut pattern = style.bass_patterns.generate_notes(state, rng);
        let ghost_probability = 0.55 + 0.4 * state.compute_target_density();
        pattern.retain(|note| note.symbol != 'g' || rng.random_bool(ghost_probability));
        insert_roots_at_changes(&mut pattern, state, style);
        let roots = choose_roots(state, self.target_pitch);
        self.target_pitch = roots[state.pulses.len()];

        // The order is reversed because anticipations and approach notes depend on the next pitch.
        let mut notes = Vec::new();
        let mut next_pitch = self.target_pitch;
        let mut next_onset = state.context.bar.end().to_played();
        let prefers_fifth_below = style.prefers_walking_bass || rng.random_bool(0.7);
        let resolve_note = |note: &PatternNote| {
            let chord = state.find_pulse_chord(note.pulse_index)?;
            Some(resolve_pitch(note.symbol, chord, roots[note.pulse_index]?, prefers_fifth_below))
        };
        for (index, note) in pattern.iter().enumerate().rev() {
            let (Some(chord), Some(root)) =
                (state.find_pulse_chord(note.pulse_index), roots[note.pulse_index])
            else {
                next_pitch = None;
                continue;
            };
            let (pitch, gain) = match (note.symbol, next_pitch) {
                ('p', Some(next_pitch)) => (next_pitch, 0.84),
                ('g', Some(next_pitch)) => (next_pitch, 0.62),
                ('a', Some(next_pitch)) => {
                    let previous_note =
                        pattern[..index].iter().rfind(|earlier| earlier.symbol != 'g');
                    let previous_pitch = previous_note.and_then(resolve_note).unwrap_or(root);
                    // Without swing, only a short note may leave the scale.
                    let allows_chromatic = state.context.groove.feel.is_swung()
                        || note.end - note.start < SHORT_NOTE_BEATS;
                    (
                        sample_approach_pitch(
                            previous_pitch,
                            next_pitch,
                            chord,
                            allows_chromatic,
                            rng,
                        ),
                        0.9,
                    )
                }
                (symbol, _) => (resolve_pitch(symbol, chord, root, prefers_fifth_below), 1.0),
            };
            let span = note.start..compute_note_end(note, next_onset, state);
            notes.push(BassNote { span, pitch, velocity: gain * style.bass_velocity });
            next_pitch = Some(pitch);
            next_onset = note.start;
        }
        notes.reverse();
        notes
    }
}

/// Computes the end of `note`, which is no later than `next_onset` or the next pulse with no chord.
/// A sixteenth note is played staccato.
fn compute_note_end(note: &PatternNote, next_onset: PlayedBeats, state: &BarState) -> PlayedBeats {
    let chordless_pulse =
        state.pulses[note.pulse_index..].iter().find(|pulse| pulse.chord.is_none());
    let end = note.end.min(next_onset).min(chordless_pulse.map_or(next_onset, |pulse| pulse.start));
    if !note.is_held && end - note.start < SHORT_NOTE_BEATS {
        note.start + 0.8 * (end - note.start)
    } else {
        end
    }
}

/// Replaces or inserts notes in `pattern`, so that the bar and each new chord start with the root.
fn insert_roots_at_changes(pattern: &mut Vec<PatternNote>, state: &BarState, style: &Style) {
    let mut pulse_index = 0;
    for run in state.pulses.chunk_by(|a, b| a.chord == b.chord) {
        let start = run[0].start;
        let note_index = pattern.partition_point(|note| note.pulse_index < pulse_index);
        match pattern.get_mut(note_index).filter(|note| note.start == start) {
            Some(note) => note.symbol = 'R',
            None => {
                let end = run[run.len() - 1].end.min(start + style.inserted_note_beats);
                pattern
                    .insert(note_index, PatternNote::from_held_span('R', start..end, pulse_index));
            }
        }
        pulse_index += run.len();
    }
}

/// Chooses the root pitch of each pulse and of the next bar, each nearest to the previous root and
/// the first nearest to `initial_pitch`. A pulse with no chord has `None`.
fn choose_roots(state: &BarState, initial_pitch: Option<Pitch>) -> Vec<Option<Pitch>> {
    let mut previous_root = initial_pitch;
    let mut roots = Vec::with_capacity(state.pulses.len() + 1);
    for pulse_index in 0..=state.pulses.len() {
        let root = state
            .find_pulse_chord(pulse_index)
            .map(|chord| find_nearest_root(chord, previous_root));
        previous_root = root.or(previous_root);
        roots.push(root);
    }
    roots
}

/// Returns the bass note of `chord` in [`ROOT_PITCH_RANGE`] that is nearest to `reference_pitch`.
fn find_nearest_root(chord: &Chord, reference_pitch: Option<Pitch>) -> Pitch {
    ROOT_PITCH_RANGE
        .filter(|pitch| pitch % 12 == chord.bass_pitch_class())
        .min_by_key(|pitch| pitch.abs_diff(reference_pitch.unwrap_or(DEFAULT_ROOT_PITCH)))
        .expect("ROOT_PITCH_RANGE spans at least an octave")
}

/// Converts a pattern `symbol` to a pitch of `chord` above `root`. If `prefers_fifth_below`, the
/// fifth is an octave lower where the bass's range allows.
fn resolve_pitch(symbol: char, chord: &Chord, root: Pitch, prefers_fifth_below: bool) -> Pitch {
    let interval = match symbol {
        'O' => Some(12),
        // The bass note of a slash chord is played as a pedal point.
        _ if chord.bass_pitch_class() != chord.root.pitch_class() => None,
        'F' => chord.fifth,
        'T' => chord.third.or(chord.fifth),
        'S' => chord.seventh.filter(|&seventh| seventh != 11).or(chord.fifth),
        _ => None,
    };
    let pitch = root + interval.unwrap_or(0);
    let is_lowered =
        symbol == 'F' && interval.is_some() && prefers_fifth_below && pitch >= MIN_BASS_PITCH + 12;
    if is_lowered { pitch - 12 } else { pitch }
}

/// Samples a pitch that leads to `next_pitch` by a step or a falling fifth. A pitch that differs
/// from `previous_pitch` by 1 to 7 semitones is strongly preferred.
fn sample_approach_pitch(
    previous_pitch: Pitch,
    next_pitch: Pitch,
    chord: &Chord,
    allows_chromatic: bool,
    rng: &mut SeededRng,
) -> Pitch {
    let choices = [-1, 1, -2, 2, -5, 7, 0].map(|interval: i8| {
        let pitch = next_pitch.saturating_add_signed(interval);
        let weight = match interval {
            _ if pitch < MIN_BASS_PITCH => 0.0,
            0 => 0.01,
            _ if chord.chord_tones().contains(pitch) => 3.0,
            -2..=2 if chord.select_scale().contains(pitch) => 2.0,
            -1 if allows_chromatic => 2.0,
            1 if allows_chromatic => 0.7,
            _ => 0.0,
        };
        (
            pitch,
            if (1..=7).contains(&pitch.abs_diff(previous_pitch)) { weight } else { 0.03 * weight },
        )
    });
    sample_weighted_choice(&choices, rng)
}
