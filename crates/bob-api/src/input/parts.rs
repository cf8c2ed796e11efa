//! Selecting a part or the melody of a tune.

use bob_formats::Music;
use bob_jam::Solo;
use bob_music::{Part, Role, TimedNote, extract_top_line, find_melody_part};

use crate::error::InputError;
use crate::warning::WarningKind;

/// Removes every part but the one whose name or number is `query`. In a score, `2.1` selects the
/// first voice of the second part.
pub(crate) fn retain_part(music: &mut Music, query: &str) -> Result<(), InputError> {
    let score = match music {
        Music::Performance(performance) => return retain_matching(&mut performance.parts, query),
        Music::Score(score) => score,
    };
    match split_voice_index(query) {
        Some((part_query, voice)) => {
            retain_matching(&mut score.parts, part_query)?;
            score.parts[0].notes.retain(|note| note.voice == voice);
        }
        None => retain_matching(&mut score.parts, query)?,
    }
    if score.parts[0].notes.is_empty() {
        return Err(InputError::EmptyVoice { query: query.to_owned() });
    }
    Ok(())
}

/// Splits `2.1` into the part `2` and the voice index 0. Returns `None` if there is no voice number.
fn split_voice_index(query: &str) -> Option<(&str, u8)> {
    let (part_query, voice_number) = query.rsplit_once('.')?;
    Some((part_query, voice_number.parse::<u8>().ok()?.checked_sub(1)?))
}

fn retain_matching<N>(parts: &mut Vec<Part<N>>, query: &str) -> Result<(), InputError> {
    if parts.is_empty() {
        return Err(InputError::NoParts);
    }
    let Some(index) = find_part_index(parts, query) else {
        let numbered = (1..).zip(&*parts);
        let labels: Vec<_> =
            numbered.map(|(number, part)| format!("{number} {:?}", part.name)).collect();
        let listing = labels.join(", ");
        return Err(InputError::PartNotFound { query: query.to_owned(), listing });
    };
    *parts = vec![parts.swap_remove(index)];
    Ok(())
}

/// Finds a part by its number from 1, or else by its whole name or a substring of it, ignoring case.
fn find_part_index<N>(parts: &[Part<N>], query: &str) -> Option<usize> {
    if let Ok(number) = query.parse::<usize>() {
        return number.checked_sub(1).filter(|&index| index < parts.len());
    }
    let query = query.to_lowercase();
    let names: Vec<_> = parts.iter().map(|part| part.name.to_lowercase()).collect();
    let exact_match = names.iter().position(|name| *name == query);
    exact_match.or_else(|| names.iter().position(|name| name.contains(&query)))
}

/// Returns the top line of a score's melody part, or every note of a performance's melody part.
pub(crate) fn extract_melody(music: &Music) -> Result<Solo, InputError> {
    Ok(match music {
        Music::Score(score) => Solo::Written(extract_top_line(find_melody_notes(&score.parts)?)),
        Music::Performance(take) => Solo::Played(find_melody_notes(&take.parts)?.to_vec()),
    })
}

fn find_melody_notes<N: TimedNote>(parts: &[Part<N>]) -> Result<&[N], InputError> {
    match find_melody_part(parts) {
        Some(index) => Ok(&parts[index].notes),
        None if parts.is_empty() => Err(InputError::NoParts),
        None => Err(InputError::OnlyDrums),
    }
}

/// Returns a warning that names the melody part of `music`, unless there was no choice to make: it
/// is the only pitched part, or the musician's part of a jam that BoB recorded.
pub(super) fn describe_part_choice(music: &Music) -> Option<WarningKind> {
    match music {
        Music::Score(score) => describe_melody_part(&score.parts),
        Music::Performance(take) => describe_melody_part(&take.parts),
    }
}

fn describe_melody_part<N: TimedNote>(parts: &[Part<N>]) -> Option<WarningKind> {
    let pitched_count = parts.iter().filter(|part| !part.instrument.is_drum_kit).count();
    let index = find_melody_part(parts)?;
    let name = &parts[index].name;
    (pitched_count > 1 && name != Role::Player.name())
        .then(|| WarningKind::PartChosen { number: index + 1, name: name.clone() })
}
