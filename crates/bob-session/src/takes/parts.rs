//! Identifies and transcribes the parts of a recorded performance.

use bob_music::{Note, Part, Performance, PlayedNote, Role};
use bob_transcribe::{BeatGrid, extract_solo_line, quantise_line};

/// Returns the role that `part` is named after. Any other part is the drums' or the musician's.
pub(crate) fn identify_role(part: &Part<PlayedNote>) -> Role {
    let default_role = if part.instrument.is_drum_kit { Role::Drums } else { Role::Player };
    Role::ALL.into_iter().find(|role| role.name() == part.name).unwrap_or(default_role)
}

/// Returns the quantised solo lines of the musician and of BoB. A missing part has no notes.
pub(crate) fn transcribe_solo_parts(performance: &Performance) -> [Part<Note>; 2] {
    let grid = BeatGrid::from_chart(&performance.chart);
    [Role::Player, Role::Bob].map(|role| {
        let part = performance.parts.iter().find(|part| identify_role(part) == role);
        let notes =
            part.map_or_default(|part| quantise_line(&extract_solo_line(&part.notes), &grid));
        Part::from_role(role, notes)
    })
}
