//! Combines the bass, piano and drums into one accompaniment.

use bob_music::{PlayedNote, Role, SeededRng};

use crate::bar_state::BarState;
use crate::bass::Bassist;
use crate::drums::{Drummer, play_final_hit};
use crate::energy::EnergyState;
use crate::piano::Pianist;
use crate::style::{Style, select_style};
use crate::{BarContext, FormBoundary};

/// A bass, piano and drums trio, with the state that it carries from one bar to the next.
#[derive(Debug, Clone, Default)]
pub struct Band {
    energy: EnergyState,
    bassist: Bassist,
    pianist: Pianist,
    drummer: Drummer,
}

impl Band {
    /// Generates the notes that start in the bar that `context` describes. Bars must be played in
    /// order. Where there is no chord, only the drums play.
    ///
    /// If the bar ends the tune, the result includes the final chord on the following downbeat.
    pub fn play_bar(
        &mut self,
        context: &BarContext,
        rng: &mut SeededRng,
    ) -> Vec<(Role, PlayedNote)> {
        self.energy.update_for_bar(context, rng);
        let state = BarState::new(context, self.energy);
        let style = select_style(context.groove.feel);
        let mut parts = vec![
            (Role::Bass, self.bassist.play_bar(&state, style, rng)),
            (Role::Piano, self.pianist.play_bar(&state, style, rng)),
            (Role::Drums, self.drummer.play_bar(&state, style, rng)),
        ];
        if context.end_boundary == FormBoundary::Tune {
            parts.extend(self.play_ending(&state, style, rng));
        }
        parts
            .into_iter()
            .flat_map(|(role, notes)| notes.into_iter().map(move |note| (role, note)))
            .collect()
    }

    /// Generates each instrument's final notes, on the downbeat after the bar.
    fn play_ending(
        &self,
        state: &BarState,
        style: &Style,
        rng: &mut SeededRng,
    ) -> Vec<(Role, Vec<PlayedNote>)> {
        let onset = state.context.bar.end().to_played();
        let span =
            onset..onset + state.milliseconds_to_beats(style.final_chord_seconds.to_milliseconds());
        let mut parts = vec![(Role::Drums, play_final_hit(onset, state, style, rng))];
        if let Some(chord) = state.context.next_chord {
            let bass_note = self.bassist.play_final_note(chord, span.clone(), state, style, rng);
            parts.push((Role::Bass, vec![bass_note]));
            parts
                .push((Role::Piano, self.pianist.play_final_chord(chord, span, state, style, rng)));
        }
        parts
    }
}
