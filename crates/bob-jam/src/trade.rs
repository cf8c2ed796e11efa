//! Runs a whole jam offline, with a recorded take as the player's input.

use std::sync::Arc;

use bob_music::{Part, Performance, PlayedBeats, Role, Score};

use crate::{Form, Jam, JamEvent, JamSettings, PlayerModel, Solo};

/// An upper bound on the duration of the final chord, at any tempo.
const MAX_FINAL_CHORD_BEATS: PlayedBeats = PlayedBeats(32.0);

/// The result of [`trade_with_take`].
#[derive(Debug, Clone, PartialEq)]
pub struct TradeOutput {
    /// The whole jam, with one part for each [`Role`] in the order of [`Role::ALL`]. It has no
    /// count-in.
    pub performance: Performance,
    /// The quantised calls and answers, as the player's part and BoB's part.
    pub score: Score,
}

/// Trades with `take` over `form`. The player has the first turn, and the jam ends after the answer
/// to the last call. The notes of `take` that fall in BoB's turns are omitted.
pub fn trade_with_take(
    take: &Solo,
    form: Form,
    player_model: Option<Arc<PlayerModel>>,
    settings: JamSettings,
) -> TradeOutput {
    let mut jam = Jam::new(form, settings, player_model).with_replayed_solo(take);
    let mut events = Vec::new();
    jam.advance_to(PlayedBeats::INFINITY, &mut events);
    let Some(&JamEvent::End(end_time)) = events.last() else {
        unreachable!("the last event of a replayed jam is JamEvent::End")
    };

    let mut performance = jam.build_take(end_time + MAX_FINAL_CHORD_BEATS);
    if let Solo::Played(_) = take {
        performance.parts[Role::Player as usize]
            .notes
            .retain(|note| jam.is_in_player_turn(note.onset));
    }
    let parts = vec![
        Part::from_role(Role::Player, jam.transcribe_calls()),
        Part::from_role(Role::Bob, jam.answer_notes().to_vec()),
    ];
    let score = Score { chart: performance.chart.clone(), parts };
    TradeOutput { performance, score }
}
