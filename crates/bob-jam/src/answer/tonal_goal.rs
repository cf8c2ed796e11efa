//! Chooses the pitch-class mode for a bar of the form (Thom, section 6.4.2).
//!
//! The thesis copies the mode of a training bar from the same position in the chorus. Here that
//! position is identified by the chords in and around the bar, so that a pickup, or a warm-up that
//! starts in the middle of a chorus, does not misalign it.

use bob_modes::{ObservedBar, PlayingModes, View};
use bob_music::{Chord, SeededRng};
use rand::seq::IndexedRandom;

use crate::bar_harmony::BarHarmony;
use crate::{Form, PlayerModel};

/// The number of bars on each side whose chords help to identify a position in the chorus.
const CONTEXT_BARS: usize = 6;
/// The score by which a transposed mode must exceed an untransposed one in order to be preferred.
const UNTRANSPOSED_BONUS: f64 = 0.08;
/// The weight of a mode's log prior in its score. A rare mode often fits only because it has few
/// pitch classes, and would make all bars with unfamiliar chords sound alike.
const LOG_PRIOR_WEIGHT: f64 = 0.03;
/// The consonance of a pitch class in a chord's scale.
const SCALE_CONSONANCE: f64 = 0.7;
/// The additional consonance of a chord tone.
const CHORD_TONE_CONSONANCE: f64 = 0.3;

/// A pitch-class mode and its transposition.
#[derive(Clone, Copy)]
pub(super) struct TonalGoal {
    pub(super) mode_index: usize,
    /// The number of semitones, from 0 to 11, by which the mode is transposed up.
    pub(super) transposition: u8,
}

/// Samples one of the training bars whose surrounding chords are nearest to those of bar
/// `bar_index`. Returns `None` if that bar has no chord, or if no training bar starts with the same
/// chord.
pub(super) fn find_matching_training_bar<'a>(
    player_model: &'a PlayerModel,
    form: &Form,
    bar_index: usize,
    rng: &mut SeededRng,
) -> Option<&'a ObservedBar> {
    // The same position in a later chorus is used, so that the opening bars also have preceding
    // context.
    let centre_bar = match form.chorus_layout().locate_bar(bar_index) {
        Some(_) => bar_index + CONTEXT_BARS * form.chorus_bar_count(),
        None => bar_index,
    };
    let window: Vec<BarHarmony> = (0..=2 * CONTEXT_BARS)
        .map(|offset| {
            BarHarmony::from_chords(
                form.iter_bar_chords((centre_bar + offset).saturating_sub(CONTEXT_BARS)),
            )
        })
        .collect();
    let first_class = window[CONTEXT_BARS].first_class()?;
    let mut nearest_bars = Vec::new();
    let mut min_distance = u32::MAX;
    for (location, bar) in player_model.iter_located_bars() {
        let solo_harmonies = player_model.bar_harmonies(location.solo_index);
        if solo_harmonies[location.bar_index].first_class() != Some(first_class) {
            continue;
        }
        let distance = compute_window_distance(&window, solo_harmonies, location.bar_index);
        if distance < min_distance {
            min_distance = distance;
            nearest_bars.clear();
        }
        if distance == min_distance {
            nearest_bars.push(bar);
        }
    }
    nearest_bars.choose(rng).copied()
}

/// Computes the distance between `window` and the bars of `solo_harmonies` around `centre_bar`. A
/// bar's weight halves with each bar of distance from the centre, and bars outside the solo are
/// ignored.
fn compute_window_distance(
    window: &[BarHarmony],
    solo_harmonies: &[BarHarmony],
    centre_bar: usize,
) -> u32 {
    window
        .iter()
        .enumerate()
        .filter_map(|(offset, harmony)| {
            let solo_harmony =
                solo_harmonies.get((centre_bar + offset).checked_sub(CONTEXT_BARS)?)?;
            let log2_weight = CONTEXT_BARS - offset.abs_diff(CONTEXT_BARS);
            Some(harmony.compute_distance(solo_harmony) << log2_weight)
        })
        .sum()
}

/// Chooses the pitch-class mode for bar `bar_index`, or returns `None` if the bar has no chord.
///
/// It is the mode of a matching training bar if there is one. Otherwise it is the mode, in any
/// transposition, that is most consonant with the bar's chords.
pub(super) fn choose_tonal_goal(
    player_model: &PlayerModel,
    modes: &PlayingModes,
    form: &Form,
    bar_index: usize,
    rng: &mut SeededRng,
) -> Option<TonalGoal> {
    if let Some(bar) = find_matching_training_bar(player_model, form, bar_index, rng) {
        let mode_index = modes.perceive_bar(bar).mode_indices[View::PitchClass as usize];
        return Some(TonalGoal { mode_index, transposition: 0 });
    }
    let chords: Vec<&Chord> =
        form.iter_bar_chords(bar_index).filter_map(|(_, chord)| chord).collect();
    if chords.is_empty() {
        return None;
    }
    let consonance = compute_consonance(&chords);
    let pitch_class_modes = modes.mixture(View::PitchClass).modes();
    let score_goal = |goal: &TonalGoal| {
        let mode = &pitch_class_modes[goal.mode_index];
        let expected_consonance: f64 = mode
            .probabilities
            .iter()
            .enumerate()
            .map(|(pitch_class, probability)| {
                probability * consonance[(pitch_class + usize::from(goal.transposition)) % 12]
            })
            .sum();
        expected_consonance
            + LOG_PRIOR_WEIGHT * mode.weight.ln()
            + if goal.transposition == 0 { UNTRANSPOSED_BONUS } else { 0.0 }
    };
    (0..pitch_class_modes.len())
        .flat_map(|mode_index| {
            (0..12).map(move |transposition| TonalGoal { mode_index, transposition })
        })
        .max_by(|a, b| score_goal(a).total_cmp(&score_goal(b)))
}

/// Computes the mean consonance of each pitch class over `chords`, from 0 to 1.
fn compute_consonance(chords: &[&Chord]) -> [f64; 12] {
    let mut consonance = [0.0; 12];
    for chord in chords {
        for pitch_class in chord.select_scale().iter() {
            consonance[usize::from(pitch_class)] += SCALE_CONSONANCE / chords.len() as f64;
        }
        for pitch_class in chord.chord_tones().iter() {
            consonance[usize::from(pitch_class)] += CHORD_TONE_CONSONANCE / chords.len() as f64;
        }
    }
    consonance
}
