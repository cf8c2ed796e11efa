//! Thom's two tests: playing mode variation and learning model variation (section 7.7.2).

use std::cmp::Reverse;
use std::collections::BTreeMap;

use bob_modes::{ObservedBar, Perception};
use bob_music::{Note, SeededRng};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::passage::Passage;
use super::{Chance, ClipOrigin, Trial, TrialError, TrialSet, deal, enough};
use crate::PlayerModel;

/// For practice, and to be scored.
const MODE_TRIALS: [usize; 2] = [2, 25];
const MODEL_TRIALS: [usize; 2] = [2, 15];
/// Thom drew on so many rhythms, pairs of modes and calls.
const RHYTHMS: usize = 5;
const MODE_PAIRS: usize = 3;
const CALLS: usize = 4;
const FEWEST_PASSAGES: usize = 3;
/// The pitches in her bars, on average, and the fewest that can show a mode or a model.
const USUAL_PITCHES: usize = 9;
const FEWEST_IN_A_BAR: usize = 4;
const FEWEST_IN_A_CALL: usize = 10;
/// Tries at a trial, and at one bar in a mode.
const ATTEMPTS: usize = 60;
const SEARCHES: usize = 4;
/// Pairs of modes that are tried, from the most promising.
const CANDIDATES: usize = 40;

type Modes = [usize; 3];

/// Were two bars played in the same mode? They share their rhythm and their last note, and each is the
/// most expected case of its mode that was found.
pub fn build_same_mode_trials(player: &PlayerModel, seed: u64) -> Result<TrialSet, TrialError> {
    let chance = &mut Chance::Material.stream(seed, 0);
    let mut rhythms = Passage::all(player, 1);
    rhythms.retain(|bar| bar.pitches() >= FEWEST_IN_A_BAR);
    rhythms.shuffle(chance);
    rhythms.sort_by_key(|bar| bar.pitches().abs_diff(USUAL_PITCHES) / 2);
    rhythms.truncate(RHYTHMS);
    let rhythms = enough(rhythms, FEWEST_PASSAGES, "bars of four or more notes")?;

    let pairs: Vec<_> = contrasts(player)
        .into_iter()
        .take(CANDIDATES)
        .filter(|&[one, other]| {
            let mut suits = |rhythm, modes| in_modes(player, rhythm, modes, chance).is_some();
            let suited =
                rhythms.iter().filter(|it| suits(it, [one, other]) && suits(it, [other, one]));
            2 * suited.count() >= rhythms.len()
        })
        .take(MODE_PAIRS)
        .collect();
    deal(MODE_TRIALS, seed, |_, key, random| {
        let attempt = |_| {
            let (rhythm, mut modes) = (rhythms.choose(random)?, *pairs.choose(random)?);
            // Either may come first, so that the second bar alone tells nothing.
            modes.shuffle(random);
            let lines = in_modes(player, rhythm, modes, random)?;
            Some(trial(rhythm, lines, modes.map(ClipOrigin::Mode), key))
        };
        (0..ATTEMPTS).find_map(attempt).ok_or(TrialError::NoContrastingModes)
    })
}

/// Were two answers to a call of `player`'s made by the same model? The first is always by theirs.
pub fn build_same_model_trials(
    player: &PlayerModel,
    other: &PlayerModel,
    seed: u64,
) -> Result<TrialSet, TrialError> {
    if player.playing_modes() == other.playing_modes() {
        return Err(TrialError::IdenticalModels);
    }
    let calls = |bars| {
        let mut calls = Passage::all(player, bars);
        calls.retain(|call| call.pitches() >= FEWEST_IN_A_CALL);
        enough(calls, FEWEST_PASSAGES, "calls of three or four bars with ten or more notes")
    };
    let mut calls = calls(4).or_else(|_| calls(3))?;
    calls.shuffle(&mut Chance::Material.stream(seed, 0));
    calls.truncate(CALLS);
    deal(MODEL_TRIALS, seed, |_, key, random| {
        let attempt = |_| {
            let call = &calls[random.random_range(0..calls.len())];
            let lines = distinct([player, player, other].map(|answerer| {
                let modes = answerer.playing_modes();
                call.vary(modes, |bar| modes.perceive_bar(bar), random)
            }))?;
            let trial = trial(call, lines, [ClipOrigin::OwnModel, ClipOrigin::OtherModel], key);
            Some(Trial { call: Some(call.play(call.original())), ..trial })
        };
        (0..ATTEMPTS).find_map(attempt).ok_or(TrialError::NoDistinctAnswers)
    })
}

/// Pairs of the modes that the player's bars are in: first those that differ in the most views, and of
/// these the ones that are played most.
fn contrasts(player: &PlayerModel) -> Vec<[Modes; 2]> {
    let mut bars = BTreeMap::<Modes, usize>::new();
    player
        .classify_training_bars()
        .for_each(|(_, heard)| *bars.entry(heard.mode_indices).or_default() += 1);
    let later = |one| bars.range(one..).skip(1).map(move |(other, _)| [one, *other]);
    let mut pairs: Vec<_> = bars.keys().copied().flat_map(later).collect();
    pairs.sort_by_key(|[one, other]| {
        let views = one.iter().zip(other).filter(|(a, b)| a != b).count();
        Reverse((views, bars[one] * bars[other]))
    });
    pairs
}

/// Two bars in one mode and a third in the other, each heard to be so in all three views.
fn in_modes(
    player: &PlayerModel,
    rhythm: &Passage,
    [one, other]: [Modes; 2],
    random: &mut SeededRng,
) -> Option<[Vec<Note>; 3]> {
    distinct([one, one, other].map(|modes| {
        let goal = |_: &ObservedBar| Perception { mode_indices: modes, surprise_bits: 0.0 };
        (0..SEARCHES).filter_map(|_| rhythm.vary(player.playing_modes(), goal, random)).find(
            |line| player.playing_modes().perceive_bar(&rhythm.hear(line)).mode_indices == modes,
        )
    }))
}

/// A pair that was one line twice would answer itself.
fn distinct(lines: [Option<Vec<Note>>; 3]) -> Option<[Vec<Note>; 3]> {
    let [Some(first), Some(alike), Some(unlike)] = lines else { return None };
    (first != alike && first != unlike).then_some([first, alike, unlike])
}

fn trial(passage: &Passage, lines: [Vec<Note>; 3], origins: [ClipOrigin; 2], key: usize) -> Trial {
    Trial {
        location: passage.source,
        call: None,
        pair: [0, 1 + key].map(|index| passage.play(lines[index].clone())),
        origins: [origins[0], origins[key]],
    }
}
