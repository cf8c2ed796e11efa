//! Parsing of the Humdrum spines that contain chord symbols.

use bob_music::{Beats, Chord, NoteName};

use super::token::parse_rhythm;
use crate::error::{Result, quote_excerpt};
use crate::musicxml::find_kind_suffix;
use crate::remark::LineRemarks;

/// The length beyond which a token is not parsed as a chord.
const MAX_SYMBOL_BYTES: usize = 128;

/// The notation of a spine of chord symbols.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ChordNotation {
    /// A root and a MusicXML kind, as in `B- minor-seventh/F`.
    MusicXml,
    /// A duration and a symbol, as in `2B-:min7`.
    Jazz,
    /// Harte's syntax, as in `Bb:min7/5`.
    Harte,
    /// An ordinary symbol, as in `Bbm7`.
    Plain,
}

impl ChordNotation {
    /// Returns the notation of an exclusive interpretation such as `**mxhm`, if it has chords.
    pub(super) fn from_interpretation(name: &str) -> Option<Self> {
        match name {
            "**mxhm" => Some(Self::MusicXml),
            "**jazz" => Some(Self::Jazz),
            "**harte" => Some(Self::Harte),
            "**chord" | "**chords" | "**cdata-chord" | "**cdata-chords" => Some(Self::Plain),
            _ => None,
        }
    }

    /// Returns the duration in `token`, if the notation has durations.
    pub(super) fn parse_duration(self, token: &str) -> Result<Option<Beats>> {
        if self == Self::Jazz { parse_rhythm(split_rhythm(token).0) } else { Ok(None) }
    }

    /// Parses the chord in `token`, which is `Some(None)` for "no chord". An invalid token gives
    /// `None` and a remark.
    pub(super) fn parse_chord(
        self,
        token: &str,
        remarks: &mut LineRemarks,
    ) -> Option<Option<Chord>> {
        let text =
            if self == Self::Jazz { split_rhythm(token).1.trim_end_matches(';') } else { token };
        if matches!(text, "r" | "N" | "none")
            || text.ends_with(" none")
            || Chord::is_no_chord_symbol(text)
        {
            return Some(None);
        }
        let chord = match self {
            _ if text.len() > MAX_SYMBOL_BYTES => None,
            Self::MusicXml => parse_musicxml_chord(text).or_else(|| text.parse().ok()),
            Self::Jazz => parse_jazz_chord(text),
            Self::Harte => parse_harte_chord(text),
            Self::Plain => text.parse().ok(),
        };
        if chord.is_none() {
            remarks.add(format_args!("ignored the unknown chord {}", quote_excerpt(token)));
        }
        chord.map(Some)
    }
}

/// Splits a `**jazz` token into its duration and its chord.
fn split_rhythm(token: &str) -> (&str, &str) {
    token.split_at(token.find(char::is_alphabetic).unwrap_or(token.len()))
}

/// Parses a note name in which `-` is a flat, and also returns the remaining text.
fn split_note_name(text: &str) -> Option<(NoteName, &str)> {
    let accidentals = text.get(1..)?;
    let remainder = accidentals.trim_start_matches(['-', '#']);
    let count =
        i8::try_from(accidentals.len() - remainder.len()).ok().filter(|&count| count <= 2)?;
    let sharp_count = if accidentals.starts_with('-') { -count } else { count };
    Some((NoteName::new(text.chars().next()?, sharp_count)?, remainder))
}

/// Splits `text` into its root, its quality and any bass note, with `-` as a flat in both notes.
fn split_chord(text: &str) -> Option<(NoteName, &str, Option<NoteName>)> {
    let (root, remainder) = split_note_name(text)?;
    if let Some((quality, bass_text)) = remainder.rsplit_once('/')
        && let Some((bass, "")) = split_note_name(bass_text.trim())
    {
        Some((root, quality.trim(), Some(bass)))
    } else {
        Some((root, remainder.trim(), None))
    }
}

fn build_chord(root: NoteName, suffix: &str, bass: Option<NoteName>) -> Option<Chord> {
    let slash_bass = bass.map_or_default(|bass| format!("/{bass}"));
    // Without parentheses, a leading accidental would be parsed as part of the root.
    let suffix = if suffix.starts_with(['b', '#']) { &format!("({suffix})") } else { suffix };
    format!("{root}{suffix}{slash_bass}").parse().ok()
}

fn parse_musicxml_chord(text: &str) -> Option<Chord> {
    let (root, quality, bass) = split_chord(text)?;
    let (kind, degrees) = quality.split_at(quality.find([' ', '(']).unwrap_or(quality.len()));
    build_chord(root, &format!("{}{}", find_kind_suffix(kind)?, degrees.trim()), bass)
}

fn parse_jazz_chord(text: &str) -> Option<Chord> {
    // A substitute chord, in parentheses, is not played.
    let substitute_index =
        text.find('(').filter(|&index| text[index + 1..].starts_with(char::is_uppercase));
    let (root, quality, bass) = split_chord(&text[..substitute_index.unwrap_or(text.len())])?;
    build_chord(root, &quality.replace(':', "").replace("min", "m"), bass)
}

fn parse_harte_chord(text: &str) -> Option<Chord> {
    /// The position of each degree of the major scale on the line of fifths.
    const DEGREE_FIFTHS: [i32; 7] = [0, 2, 4, -1, 1, 3, 5];
    let (upper_chord, bass_degree) = text.split_once('/').unwrap_or((text, "1"));
    let (root_text, quality) = upper_chord.split_once(':').unwrap_or((upper_chord, "maj"));
    let (root, "") = split_note_name(&root_text.replace('b', "-"))? else { return None };
    let (shorthand, degrees) = quality.split_at(quality.find('(').unwrap_or(quality.len()));
    let suffix = match shorthand {
        "" => return None,
        "maj" => String::new(),
        "maj6" => "6".to_owned(),
        "hdim7" => "m7b5".to_owned(),
        _ => shorthand.replace("min", "m"),
    };
    // A degree in parentheses is added, or omitted if it has an asterisk.
    let format_degree = |degree: &str| {
        degree
            .strip_prefix('*')
            .map_or_else(|| format!("add{degree}"), |degree| format!("no{degree}"))
    };
    let degrees: String = degrees
        .split(['(', ',', ')'])
        .filter(|degree| !degree.is_empty())
        .map(format_degree)
        .collect();
    let bass_index =
        bass_degree.trim_start_matches(['b', '#']).parse::<usize>().ok()?.checked_sub(1)?;
    let alteration =
        i32::from(bass_degree.starts_with('#')) - i32::from(bass_degree.starts_with('b'));
    let bass =
        NoteName::from_fifths(root.fifths() + DEGREE_FIFTHS[bass_index % 7] + 7 * alteration);
    build_chord(root, &(suffix + &degrees), Some(bass).filter(|&bass| bass != root))
}

/// Collects the chords of a segment and assigns their onsets.
#[derive(Default)]
pub(super) struct ChordTimeline {
    pub(super) chords: Vec<(Beats, Option<Chord>)>,
    /// The onset of the last record that had a duration, or `None` at the start of a bar.
    last_onset: Option<Beats>,
    /// The number of later records, none of which had a duration.
    untimed_record_count: i64,
    /// The chord in each of those records that has one, after the record's number among them.
    untimed_chords: Vec<(i64, Option<Chord>)>,
}

impl ChordTimeline {
    /// Adds a record that starts a note or a rest at `onset`, and its `chord` if it has one.
    pub(super) fn add_timed_record(&mut self, onset: Beats, chord: Option<Option<Chord>>) {
        self.end_span(onset);
        self.last_onset = Some(onset);
        self.chords.extend(chord.map(|chord| (onset, chord)));
    }

    /// Adds a record in which no note or rest starts, and its `chord` if it has one.
    pub(super) fn add_untimed_record(&mut self, chord: Option<Option<Chord>>) {
        self.untimed_record_count += 1;
        self.untimed_chords.extend(chord.map(|chord| (self.untimed_record_count, chord)));
    }

    /// Spaces the untimed records equally between the last timed record and `end_time`, as Humdrum
    /// does.
    pub(super) fn end_span(&mut self, end_time: Beats) {
        let start_time = self.last_onset.take().unwrap_or(end_time);
        let record_count = std::mem::take(&mut self.untimed_record_count) + 1;
        for (record_number, chord) in self.untimed_chords.drain(..) {
            let offset = (end_time - start_time).scale_by(record_number, record_count);
            self.chords.push((start_time + offset, chord));
        }
    }
}
