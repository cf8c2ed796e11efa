//! Assigns a correct answer and a random stream to each trial of a listening test.

use bob_music::{SeededRng, create_rng};
use rand::seq::SliceRandom;

use super::trial::{Trial, TrialError, TrialSet};

/// The stream that shuffles the correct answers.
const ANSWER_ORDER_STREAM: u64 = 0;
/// The stream that selects a test's passages and modes.
const MATERIAL_STREAM: u64 = 1;
/// The stream of the first trial. Each later trial uses the next id.
const FIRST_TRIAL_STREAM: u64 = 2;

/// The number of trials of each kind in a test.
#[derive(Clone, Copy)]
pub(super) struct TrialCounts {
    pub(super) practice: usize,
    pub(super) scored: usize,
}

/// Creates the generator that selects the passages and modes of the test with `seed`.
pub(super) fn create_material_rng(seed: u64) -> SeededRng {
    create_rng(seed, MATERIAL_STREAM)
}

/// Calls `build_trial` with the index, the correct answer and the generator of each trial, starting
/// with the practice trials.
///
/// Half of the scored trials have the correct answer 0. If their number is odd, so does the extra
/// trial, as in the thesis.
pub(super) fn build_trial_set(
    counts: TrialCounts,
    seed: u64,
    mut build_trial: impl FnMut(usize, usize, &mut SeededRng) -> Result<Trial, TrialError>,
) -> Result<TrialSet, TrialError> {
    let mut order_rng = create_rng(seed, ANSWER_ORDER_STREAM);
    // Shuffling an even number of answers keeps the answer of a single practice trial
    // unpredictable.
    let mut correct_answers =
        shuffle_balanced_answers(counts.practice.next_multiple_of(2), &mut order_rng);
    correct_answers.truncate(counts.practice);
    correct_answers.extend(shuffle_balanced_answers(counts.scored, &mut order_rng));

    let mut trials = Vec::with_capacity(correct_answers.len());
    for (index, correct_answer) in correct_answers.into_iter().enumerate() {
        let mut rng = create_rng(seed, FIRST_TRIAL_STREAM + index as u64);
        trials.push(build_trial(index, correct_answer, &mut rng)?);
    }
    let scored = trials.split_off(counts.practice);
    Ok(TrialSet { practice: trials, scored })
}

/// Returns `count` answers in random order, of which half, rounded up, are 0 and the others are 1.
fn shuffle_balanced_answers(count: usize, rng: &mut SeededRng) -> Vec<usize> {
    let mut answers: Vec<_> = (0..count).map(|index| index % 2).collect();
    answers.shuffle(rng);
    answers
}
