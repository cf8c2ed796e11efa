//! Parsers for the text notation of option values, which the command line and Python share.
//!
//! Numeric ranges are checked by each options struct's `validate` method unless a parser says that it
//! checks them.

use std::ops::RangeInclusive;

use bob_modes::ModeCountRule;
use bob_music::{NoteName, Pitch, PitchSet, Role, TEMPO_RANGE_BPM};
use bob_synth::{SOLO_INSTRUMENTS, SoloInstrument};
use bob_viewpoints::{EscapeMethod, MemoryMode, Target, Viewpoint};

use crate::error::ValueError;
use crate::options::checks::{MAX_PITCH, SPAN_DESCRIPTION, describe_range, is_valid_span};

/// Parses `3`, `2-13` or the open-ended `26-` as a range of numbers counted from 1.
///
/// An open-ended range ends at `usize::MAX`. A range that starts at 0 or runs backwards is an error.
pub fn parse_span(text: &str) -> Result<RangeInclusive<usize>, ValueError> {
    let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
    let last = if last.trim().is_empty() { Ok(usize::MAX) } else { last.trim().parse() };
    match (first.trim().parse(), last) {
        (Ok(first), Ok(last)) if is_valid_span(&(first..=last)) => Ok(first..=last),
        _ => Err(ValueError::new(SPAN_DESCRIPTION)),
    }
}

/// Parses a tempo in quarter notes a minute, and checks that it is in the supported range.
pub fn parse_tempo(text: &str) -> Result<f64, ValueError> {
    let tempo = text.parse().ok().filter(|tempo| TEMPO_RANGE_BPM.contains(tempo));
    tempo.ok_or_else(|| ValueError::new(describe_range(&TEMPO_RANGE_BPM)))
}

/// Parses a note name with an octave, or a MIDI number. Middle C is `C4` or `60`.
pub fn parse_pitch(text: &str) -> Result<Pitch, ValueError> {
    let number = match NoteName::parse_prefix(text.trim()) {
        Some((name, octave)) => {
            octave.parse::<i8>().ok().map(|octave| name.to_midi_number(octave.into()))
        }
        None => text.trim().parse().ok(),
    };
    number
        .and_then(|number| Pitch::try_from(number).ok())
        .filter(|&pitch| pitch <= MAX_PITCH)
        .ok_or_else(|| ValueError::new("a pitch name such as F#4, or a MIDI number up to 127"))
}

/// Parses one pitch (`G4`), a pitch class in any octave (`G`), or `any`.
pub fn parse_pitch_set(text: &str) -> Result<PitchSet, ValueError> {
    if text.trim().eq_ignore_ascii_case("any") {
        return Ok(PitchSet::ALL);
    }
    match NoteName::parse_prefix(text.trim()) {
        Some((name, "")) => Ok(PitchSet::from_pitch_class(name.pitch_class())),
        _ => parse_pitch(text).map(|pitch| PitchSet::from_range(pitch..=pitch)),
    }
}

/// Parses two pitches, such as `C4-G5` or `60-79`.
pub fn parse_pitch_range(text: &str) -> Result<RangeInclusive<Pitch>, ValueError> {
    let (lowest, highest) = text
        .split_once(['-', '–', ':', ','])
        .ok_or_else(|| ValueError::new("two pitches, as in C4-G5"))?;
    let range = parse_pitch(lowest)?..=parse_pitch(highest)?;
    if range.is_empty() {
        return Err(ValueError::new("the lower pitch first, as in C4-G5"));
    }
    Ok(range)
}

/// Parses `thesis`, or the pitch-class, interval and direction mode counts, such as `5,4,3`.
pub fn parse_mode_count(text: &str) -> Result<ModeCountRule, ValueError> {
    if text == "thesis" {
        return Ok(ModeCountRule::Thesis);
    }
    let counts: Option<Vec<_>> = text.split(',').map(|count| count.trim().parse().ok()).collect();
    counts
        .and_then(|counts| counts.try_into().ok())
        .map(ModeCountRule::Fixed)
        .ok_or_else(|| ValueError::new("three numbers, as in 5,4,3, or \"thesis\""))
}

/// Parses the name of a solo instrument, such as `tenor`, ignoring case.
pub fn parse_instrument(text: &str) -> Result<&'static SoloInstrument, ValueError> {
    let found = SOLO_INSTRUMENTS.iter().find(|candidate| candidate.name.eq_ignore_ascii_case(text));
    found.ok_or_else(|| {
        let names = SOLO_INSTRUMENTS.map(|instrument| instrument.name);
        ValueError::new(format!("one of {}", names.join(", ")))
    })
}

/// Parses a role and its level, such as `piano=0.5`.
pub fn parse_level(text: &str) -> Result<(Role, f32), ValueError> {
    let malformed = || ValueError::new("a part and its level, as in piano=0.5");
    let (name, level) = text.split_once('=').ok_or_else(malformed)?;
    let role = Role::ALL
        .into_iter()
        .find(|role| role.name().eq_ignore_ascii_case(name.trim()))
        .ok_or_else(|| ValueError::new("one of the parts player, bob, bass, piano and drums"))?;
    Ok((role, level.trim().parse().map_err(|_| malformed())?))
}

/// Parses a non-empty, comma-separated list of viewpoints, such as `cpitch,cpint:dur`.
pub fn parse_viewpoints(text: &str) -> Result<Vec<Viewpoint>, ValueError> {
    let names = text.split(',').filter(|name| !name.trim().is_empty());
    let viewpoints: Vec<_> = names.map(str::parse).collect::<Result<_, _>>().map_err(|error| {
        ValueError::new(format!("viewpoints that `bob viewpoints` lists ({error})"))
    })?;
    if viewpoints.is_empty() {
        return Err(ValueError::new("at least one viewpoint"));
    }
    Ok(viewpoints)
}

/// Parses `stm`, `ltm`, `ltm+`, `both` or `both+`, ignoring case.
pub fn parse_memory_mode(text: &str) -> Result<MemoryMode, ValueError> {
    MemoryMode::from_name(&text.to_lowercase())
        .ok_or_else(|| ValueError::new("stm, ltm, ltm+, both or both+"))
}

/// Parses `cpitch` (or `pitch`), `onset`, or `dur` (or `duration`), ignoring case.
pub fn parse_target(text: &str) -> Result<Target, ValueError> {
    match text.trim().to_lowercase().as_str() {
        "pitch" => Ok(Target::Pitch),
        "duration" => Ok(Target::Duration),
        name => Target::from_name(name).ok_or_else(|| ValueError::new("cpitch, onset or dur")),
    }
}

/// Parses the letter of a PPM escape method, ignoring case.
pub fn parse_escape_method(text: &str) -> Result<EscapeMethod, ValueError> {
    EscapeMethod::from_name(&text.to_lowercase()).ok_or_else(|| ValueError::new("a, b, c, d or x"))
}

/// Parses a maximum copy length in notes. `none` is `usize::MAX`, which sets no limit.
pub fn parse_copy_length(text: &str) -> Result<usize, ValueError> {
    match text {
        "none" => Ok(usize::MAX),
        _ => text.parse().map_err(|_| ValueError::new("a number of notes, or none")),
    }
}

/// Parses `yes` or `no`, or a synonym such as `true`, `off` or `1`, ignoring case.
pub fn parse_yes_no(text: &str) -> Result<bool, ValueError> {
    match text.to_lowercase().as_str() {
        "y" | "yes" | "t" | "true" | "on" | "1" => Ok(true),
        "n" | "no" | "f" | "false" | "off" | "0" => Ok(false),
        _ => Err(ValueError::new("yes or no")),
    }
}
