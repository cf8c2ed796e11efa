//! Passages of a player's solos, and variations that have the same rhythm (Thom, appendix G).

use std::ops::RangeInclusive;

use bob_modes::{
    ChainKind, Goal, ObservedBar, Perception, PlayingModes, TiePolicy, WalkConstraints,
    search_walks,
};
use bob_music::{
    Beats, Chart, Note, NoteSlot, Part, Performance, Pitch, PitchSet, Role, Score, SeededRng,
    TempoMap,
};

use crate::{BarLocation, PlayerModel};

/// The tempo at which every passage is played.
const TEMPO_BPM: f64 = 150.0;
/// The number of random walks from which each bar's pitches are selected.
const WALK_COUNT: usize = 20;
/// The distance by which a variation may exceed the original's range and its largest interval.
const MARGIN_SEMITONES: u8 = 15;

/// Consecutive full training bars of one solo.
pub(super) struct Passage {
    /// The location of the first bar.
    pub(super) location: BarLocation,
    chart: Chart,
    bars: Vec<ObservedBar>,
    /// The range of the player's whole model.
    pitch_range: RangeInclusive<Pitch>,
}

/// Divides the training bars of `model` into passages of `bar_count` bars that do not overlap.
pub(super) fn collect_passages(model: &PlayerModel, bar_count: usize) -> Vec<Passage> {
    let find_chart = |location: BarLocation| &model.training_solos()[location.solo_index].chart;
    let full_bars: Vec<_> = model
        .iter_located_bars()
        .filter(|&(location, _)| !find_chart(location).bars[location.bar_index].is_short())
        .collect();
    full_bars
        .chunk_by(|&(location, _), &(next, _)| location.is_followed_by(next))
        .flat_map(|consecutive_bars| consecutive_bars.chunks_exact(bar_count))
        .map(|bars| {
            let (location, _) = bars[0];
            let chart = find_chart(location)
                .select_bars(location.bar_index..location.bar_index + bar_count);
            Passage {
                location,
                chart: Chart { tempo_map: TempoMap::from_tempo(TEMPO_BPM), ..chart },
                bars: bars.iter().map(|&(_, bar)| bar.clone()).collect(),
                pitch_range: model.pitch_range(),
            }
        })
        .collect()
}

impl Passage {
    /// Counts the note leaves of the bars' rhythm trees.
    pub(super) fn count_slots(&self) -> usize {
        self.bars.iter().map(|bar| bar.tree.collect_slots().len()).sum()
    }

    /// Builds the notes that the player played, starting at time zero.
    pub(super) fn build_original_line(&self) -> Vec<Note> {
        let slots = self.bars.iter().flat_map(|bar| bar.tree.collect_slots());
        self.build_line(slots.map(|slot| slot.pitch), TiePolicy::AsRepeats)
    }

    /// Generates new pitches for the passage's rhythm, or returns `None` if no walk meets the
    /// constraints.
    ///
    /// Each bar targets the result of `choose_goal` in `modes`. It continues from the same pitch as
    /// the original bar, and ends on that bar's last pitch.
    pub(super) fn generate_variation(
        &self,
        modes: &PlayingModes,
        choose_goal: impl Fn(&ObservedBar) -> Perception,
        rng: &mut SeededRng,
    ) -> Option<Vec<Note>> {
        let tie_policy = modes.tie_policy();
        let mut pitches = Vec::new();
        for bar in &self.bars {
            let goal = Goal { perception: choose_goal(bar), transposition: 0 };
            let original = bar.to_segment(tie_policy);
            let mut constraints = WalkConstraints::from_call(
                &original,
                bar.previous_pitch,
                &self.pitch_range,
                MARGIN_SEMITONES,
                tie_policy,
            );
            constraints.steps.last_mut()?.allowed_pitches =
                PitchSet::from_iter([original.slots.last()?.pitch]);
            let chain = ChainKind::Practical.build_chain(modes, &goal, constraints)?;
            pitches.extend(search_walks(&chain, modes, &goal, WALK_COUNT, rng).pitches);
        }
        Some(self.build_line(pitches, tie_policy))
    }

    /// Analyses the first bar of the variation `line`, preceded by the pitch that preceded the
    /// original.
    pub(super) fn analyse_first_bar(&self, line: &[Note]) -> ObservedBar {
        let mut notes = Vec::with_capacity(line.len() + 1);
        if let Some(previous_pitch) = self.bars[0].previous_pitch {
            notes.push(Note::new(-Beats::QUARTER, Beats::QUARTER, previous_pitch));
        }
        notes.extend(line);
        ObservedBar::new(&notes, &self.chart.bars[0])
    }

    /// Builds a clip of `line` with exact timing, constant velocity and no band, as in Thom's
    /// tests.
    pub(super) fn build_clip(&self, line: Vec<Note>) -> Performance {
        Score { chart: self.chart.clone(), parts: vec![Part::from_role(Role::Player, line)] }.into()
    }

    /// Assigns `pitches` to the passage's rhythm.
    fn build_line(
        &self,
        pitches: impl IntoIterator<Item = Pitch>,
        tie_policy: TiePolicy,
    ) -> Vec<Note> {
        let mut slots = Vec::new();
        for (observed_bar, bar) in self.bars.iter().zip(&self.chart.bars) {
            let bar_slots = observed_bar.tree.collect_slots().into_iter();
            slots
                .extend(bar_slots.map(|slot| NoteSlot { offset: bar.start + slot.offset, ..slot }));
        }
        tie_policy.build_notes(&slots, pitches)
    }
}
