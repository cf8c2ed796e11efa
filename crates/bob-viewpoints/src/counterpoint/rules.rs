//! The rules of first-species counterpoint. Hard rules forbid a note, and soft rules penalise it.

use bob_music::{Key, KeySource, Mode, NoteName, Pitch};

use crate::melody::Melody;
use crate::slice::TOP_VOICE;

/// The penalty for breaking a stylistic preference.
const MINOR_PENALTY_NATS: f32 = 2.5;
/// The penalty for breaking a rule that should be broken only if there is no alternative.
const MAJOR_PENALTY_NATS: f32 = 12.0;

const MAJOR_SECOND_SEMITONES: i32 = 2;
const FOURTH_SEMITONES: i32 = 5;
const MINOR_SIXTH_SEMITONES: i32 = 8;
pub const OCTAVE_SEMITONES: i32 = 12;
const TENTH_SEMITONES: i32 = 16;
const TWELFTH_SEMITONES: i32 = 19;

/// The unison or octave, as a distance on the line of fifths.
const UNISON_FIFTHS: i32 = 0;
/// The perfect fifth, as a distance on the line of fifths.
const PERFECT_FIFTH_FIFTHS: i32 = 1;
/// The minor and major thirds and the minor and major sixths, as distances on the line of fifths.
const IMPERFECT_CONSONANCE_FIFTHS: [i32; 4] = [-3, 4, -4, 3];
/// The greatest distance on the line of fifths of an interval that is not augmented or diminished.
const MAX_MELODIC_FIFTHS: i32 = 5;

/// The number of consecutive parallel motions that is penalised.
const PENALISED_PARALLEL_COUNT: u8 = 3;

/// The position of the counterpoint relative to the cantus.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CounterpointSide {
    /// The counterpoint is the upper voice.
    Above = 1,
    /// The counterpoint is the lower voice.
    Below = -1,
}

impl CounterpointSide {
    /// Returns 1 above the cantus, and -1 below it.
    pub(super) fn sign(self) -> i32 {
        self as i32
    }
}

/// The rules as they apply to one cantus and one side.
pub struct SpeciesRules {
    /// The pitches of the cantus.
    pub cantus: Vec<Pitch>,
    pub side: CounterpointSide,
    /// The major key that has the same pitch classes as the mode of the cantus.
    scale: Key,
}

/// The properties of the counterpoint so far that the rules depend on.
#[derive(Debug, Clone, Copy, Default)]
pub struct LineState {
    /// The pitch of the latest note.
    pub pitch: Pitch,
    /// The interval to the latest note, in semitones.
    pub motion: i32,
    /// The number of consecutive motions that kept the same generic harmonic interval, up to
    /// [`PENALISED_PARALLEL_COUNT`].
    pub parallel_count: u8,
    /// Whether any note has had the same pitch as the note before it.
    pub has_repeated_note: bool,
}

impl SpeciesRules {
    /// Creates the rules for a counterpoint on `side` of the top voice of `melody`.
    ///
    /// A modal cantus is in no major or minor key. Its scale is the one that contains the most of
    /// its notes and, among those, the one nearest its key signature.
    pub fn new(melody: &Melody, side: CounterpointSide) -> Self {
        let cantus: Vec<_> =
            melody.extract_voice(TOP_VOICE).iter().map(|note| note.pitch).collect();
        let signature = match melody.chart.key_source {
            KeySource::Estimated(signature) => signature.unwrap_or_default().signature(),
            KeySource::Stated => melody.chart.initial_key().signature(),
        };
        // The penultimate note is ignored, because it may be a raised leading note.
        let count_chromatic_notes = |key: &Key| {
            let before_cadence = &cantus[..cantus.len().saturating_sub(2)];
            let pitches = before_cadence.iter().chain(cantus.last());
            pitches.filter(|&&pitch| !key.contains_pitch(pitch)).count()
        };
        let scale = (-6..=6)
            .map(|sharp_offset| Key::from_signature(signature + sharp_offset, Mode::Major))
            .min_by_key(|key| (count_chromatic_notes(key), key.signature().abs_diff(signature)))
            .unwrap_or_default();
        Self { cantus, side, scale }
    }

    /// Returns the mode of the scale whose tonic is the last note of the cantus, or the major mode if
    /// that note is not in the scale.
    pub fn find_key(&self) -> Key {
        let final_pitch_class = self.cantus.last().map(|pitch| pitch % 12);
        Mode::ALL
            .into_iter()
            .map(|mode| Key::from_signature(self.scale.signature(), mode))
            .find(|key| Some(key.tonic.pitch_class()) == final_pitch_class)
            .unwrap_or(self.scale)
    }

    /// Spells `pitch` as a note of the scale, its flattened seventh, or a sharpened note.
    pub fn spell_pitch(&self, pitch: Pitch) -> NoteName {
        NoteName::from_fifths_window(self.scale.signature() - 2, pitch)
    }

    /// Computes the interval between two pitches on the line of fifths. Unlike a number of semitones,
    /// it distinguishes a minor third from an augmented second.
    fn compute_fifths(&self, from: Pitch, to: Pitch) -> i32 {
        self.spell_pitch(to).fifths() - self.spell_pitch(from).fifths()
    }

    /// Computes the interval from the lower voice to the upper on the line of fifths, when the
    /// counterpoint has `pitch` at `position`.
    fn compute_harmonic_fifths(&self, position: usize, pitch: Pitch) -> i32 {
        self.side.sign() * self.compute_fifths(self.cantus[position], pitch)
    }

    /// Computes the number of semitones from the cantus at `position` to `pitch`. It is negative if
    /// `pitch` is on the wrong side of the cantus.
    fn compute_spacing(&self, position: usize, pitch: Pitch) -> i32 {
        self.side.sign() * compute_interval(self.cantus[position], pitch)
    }

    /// Returns the state that follows `state` when the counterpoint has `pitch` at `position`.
    pub fn compute_next_state(
        &self,
        state: &LineState,
        position: usize,
        pitch: Pitch,
    ) -> LineState {
        if position == 0 {
            return LineState { pitch, ..LineState::default() };
        }
        let fifths = self.compute_harmonic_fifths(position, pitch);
        let previous_fifths = self.compute_harmonic_fifths(position - 1, state.pitch);
        // Intervals of the same generic size are a multiple of seven fifths apart.
        let is_parallel = (fifths - previous_fifths) % 7 == 0;
        let parallel_count =
            if is_parallel { PENALISED_PARALLEL_COUNT.min(state.parallel_count + 1) } else { 0 };
        LineState {
            pitch,
            motion: compute_interval(state.pitch, pitch),
            parallel_count,
            has_repeated_note: state.has_repeated_note || pitch == state.pitch,
        }
    }

    /// Computes the total penalty for `pitch` at `position` after `state`, in nats. Returns `None` if
    /// a hard rule forbids the pitch.
    pub fn compute_penalty(&self, state: &LineState, position: usize, pitch: Pitch) -> Option<f32> {
        if !self.is_allowed(state, position, pitch) {
            return None;
        }
        let spacing = self.compute_spacing(position, pitch);
        let is_interior = position > 0 && position + 1 < self.cantus.len();
        let spacing_penalty = sum_penalties(&[
            (spacing > TENTH_SEMITONES, MINOR_PENALTY_NATS),
            (spacing > TWELFTH_SEMITONES, MAJOR_PENALTY_NATS),
            (spacing == 0 && is_interior, MAJOR_PENALTY_NATS),
        ]);
        if position == 0 {
            return Some(spacing_penalty);
        }
        Some(spacing_penalty + self.compute_motion_penalty(state, position, pitch))
    }

    /// Returns whether `pitch` at `position` after `state` satisfies every hard rule.
    fn is_allowed(&self, state: &LineState, position: usize, pitch: Pitch) -> bool {
        if !(0..=2 * OCTAVE_SEMITONES).contains(&self.compute_spacing(position, pitch)) {
            return false;
        }
        let remaining_count = self.cantus.len() - 1 - position;
        let fifths = self.compute_harmonic_fifths(position, pitch);
        let is_perfect = is_perfect_consonance(fifths);
        let is_consonant = is_perfect || IMPERFECT_CONSONANCE_FIFTHS.contains(&fifths);
        let is_leading_note =
            remaining_count == 1 && (pitch + 1) % 12 == self.cantus[position + 1] % 12;
        let is_in_mode = self.scale.contains_pitch(pitch) || is_leading_note;
        if position == 0 {
            // A fifth below the cantus would imply a different mode.
            let is_valid_opening = fifths == UNISON_FIFTHS
                || (fifths == PERFECT_FIFTH_FIFTHS && self.side == CounterpointSide::Above);
            return is_valid_opening && is_in_mode;
        }

        let motion = compute_interval(state.pitch, pitch);
        let is_singable = self.compute_fifths(state.pitch, pitch).abs() <= MAX_MELODIC_FIFTHS
            && (motion.abs() <= MINOR_SIXTH_SEMITONES || motion.abs() == OCTAVE_SEMITONES);
        let is_parallel_perfect =
            is_perfect && fifths == self.compute_harmonic_fifths(position - 1, state.pitch);
        if !is_singable || is_parallel_perfect {
            return false;
        }
        if remaining_count == 0 {
            let cantus_motion = compute_interval(self.cantus[position - 1], self.cantus[position]);
            return fifths == UNISON_FIFTHS && is_cadence(motion, cantus_motion);
        }
        is_consonant && is_in_mode
    }

    /// Computes the penalty for the motion from `state` to `pitch` at `position`, in nats. `position`
    /// must not be zero.
    fn compute_motion_penalty(&self, state: &LineState, position: usize, pitch: Pitch) -> f32 {
        let LineState { motion, parallel_count, .. } =
            self.compute_next_state(state, position, pitch);
        let cantus_motion = compute_interval(self.cantus[position - 1], self.cantus[position]);
        let is_direct_perfect =
            is_perfect_consonance(self.compute_harmonic_fifths(position, pitch))
                && motion * cantus_motion > 0;
        let repetition_penalty =
            if state.has_repeated_note { MAJOR_PENALTY_NATS } else { MINOR_PENALTY_NATS };
        let is_leap = motion.abs() > MAJOR_SECOND_SEMITONES;
        let follows_leap = state.motion.abs() > MAJOR_SECOND_SEMITONES;
        let follows_large_leap = state.motion.abs() >= FOURTH_SEMITONES;
        let keeps_direction = motion.signum() == state.motion.signum();
        let returns_to_same_pitch = motion != 0 && motion == -state.motion;
        let overlaps_cantus = self.compute_spacing(position - 1, pitch) < 0;
        sum_penalties(&[
            (is_direct_perfect, MAJOR_PENALTY_NATS),
            (parallel_count == PENALISED_PARALLEL_COUNT, MAJOR_PENALTY_NATS),
            (motion == 0, repetition_penalty),
            (follows_large_leap && (keeps_direction || motion == 0), MAJOR_PENALTY_NATS),
            (follows_large_leap && is_leap, MINOR_PENALTY_NATS),
            (is_leap && follows_leap && keeps_direction, MINOR_PENALTY_NATS),
            (returns_to_same_pitch, MINOR_PENALTY_NATS / 2.0),
            (motion == -MINOR_SIXTH_SEMITONES, MAJOR_PENALTY_NATS),
            (overlaps_cantus, MINOR_PENALTY_NATS),
        ])
    }
}

/// Computes the signed interval between two pitches, in semitones.
pub fn compute_interval(from: Pitch, to: Pitch) -> i32 {
    i32::from(to) - i32::from(from)
}

/// Returns whether an interval of `fifths` on the line of fifths is a unison, octave or perfect fifth.
fn is_perfect_consonance(fifths: i32) -> bool {
    matches!(fifths, UNISON_FIFTHS | PERFECT_FIFTH_FIFTHS)
}

/// Returns whether the final motions of the two voices, in semitones, form a cadence.
///
/// The voices close by contrary steps, normally with a semitone in one of them. If the cantus does
/// not close by step, the counterpoint still must.
fn is_cadence(motion: i32, cantus_motion: i32) -> bool {
    match cantus_motion {
        -2 => motion == 1,
        -1 => motion == 2,
        1 => motion == -2,
        2 => matches!(motion, -1 | -2),
        _ => matches!(motion, 1 | -1 | -2),
    }
}

/// Sums the penalties in `rules`, each of which is paired with whether its rule is broken.
fn sum_penalties(rules: &[(bool, f32)]) -> f32 {
    rules.iter().filter(|(is_broken, _)| *is_broken).map(|(_, penalty)| penalty).sum()
}
