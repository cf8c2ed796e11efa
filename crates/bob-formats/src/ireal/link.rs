//! Extraction of the songs in an iReal Pro link, and unscrambling of their progressions.

use std::borrow::Cow;

use bob_music::{Chart, Feel, Key, TEMPO_RANGE_BPM, TempoMap};
use percent_encoding::percent_decode_str;

use super::progression::parse_progression;
use crate::decoding::decode_text;
use crate::error::{Location, ReadError, Result, quote_excerpt};
use crate::piece::{Music, Piece};
use crate::remark::{RemarkCollector, Strictness};

/// The prefix that identifies a scrambled progression.
const SCRAMBLED_PREFIX: &str = "1r34LbKcu7";
/// The length of the blocks within which characters are scrambled.
const BLOCK_CHARS: usize = 50;
/// The number of fields per song in an `irealbook://` link.
const PLAIN_FIELD_COUNT: usize = 6;

/// The unparsed fields of one song.
#[derive(Default)]
struct SongFields<'a> {
    title: &'a str,
    style: &'a str,
    /// The key in which the progression is written.
    key: &'a str,
    /// The key chosen in the app, as the pitch class of its relative major. It is empty if unset.
    playing_key: &'a str,
    /// The accompaniment chosen in the app, such as `Jazz-Bossa Nova`. It is empty if unset.
    groove: &'a str,
    tempo: &'a str,
    /// The unscrambled progression, or `None` if the link is truncated within this song.
    progression: Option<String>,
}

/// Reads every song of every `irealb://` and `irealbook://` link in `text`.
pub(crate) fn read_links(text: &str, strictness: Strictness) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for link in text.split("irealb").skip(1) {
        let Some((scheme_suffix @ ("" | "ook"), remainder)) = link.split_once("://") else {
            continue;
        };
        let encoded_body = remainder.split(['"', '\n', '\r']).next().unwrap_or_default();
        let bytes = Cow::from(percent_decode_str(encoded_body));
        let mut link_remarks = RemarkCollector::from_strictness(strictness);
        let body = decode_text(&bytes, None, &mut link_remarks);
        let fields: Vec<&str> = body.split('=').collect();
        let songs = if scheme_suffix.is_empty() {
            split_scrambled_songs(&fields)
        } else {
            split_plain_songs(&fields)
        };
        for song in songs {
            let mut remarks = link_remarks.clone();
            pieces.push(Piece {
                number: pieces.len() + 1,
                title: song.title.trim().to_owned(),
                music: parse_song(&song, &mut remarks),
                remarks: remarks.into_remarks(),
            });
        }
    }
    pieces
}

/// Groups the `fields` of an `irealb://` link into songs. A song's fields are: title, composer,
/// blank, style, key, playing key, progression, groove, tempo and chorus count.
fn split_scrambled_songs<'a>(fields: &[&'a str]) -> Vec<SongFields<'a>> {
    let get_field = |base_index: usize, offset: isize| {
        let field = base_index.checked_add_signed(offset).and_then(|index| fields.get(index));
        field.copied().unwrap_or_default()
    };
    let mut songs = Vec::new();
    let mut next_title_index = 0;
    for (index, field) in fields.iter().enumerate() {
        let Some(scrambled) = field.strip_prefix(SCRAMBLED_PREFIX) else { continue };
        let is_complete = index + 1 < fields.len();
        songs.push(SongFields {
            title: get_field(index, -6),
            style: get_field(index, -3),
            key: get_field(index, -2),
            playing_key: get_field(index, -1),
            groove: get_field(index, 1),
            tempo: get_field(index, 2),
            progression: if is_complete { Some(unscramble_progression(scrambled)) } else { None },
        });
        next_title_index = index + 6;
    }
    // Only a playlist name may follow the last song. Further fields belong to a truncated song.
    if songs.is_empty() || fields.len() > next_title_index + 1 {
        songs.push(SongFields { title: get_field(next_title_index, 0), ..SongFields::default() });
    }
    songs
}

/// Groups the `fields` of an `irealbook://` link into songs. A song's fields are: title, composer,
/// style, key, an unused field and progression. Some links swap the key and the unused field.
fn split_plain_songs<'a>(fields: &[&'a str]) -> Vec<SongFields<'a>> {
    let mut songs = Vec::new();
    for song_fields in fields.chunks(PLAIN_FIELD_COUNT) {
        match *song_fields {
            [title, _composer, style, key, unused, progression] => {
                let is_complete =
                    progression.trim_end_matches([' ', ',']).ends_with(['Z', ']', '}', '|']);
                songs.push(SongFields {
                    title,
                    style,
                    key: if key == "n" { unused } else { key },
                    progression: if is_complete { Some(progression.to_owned()) } else { None },
                    ..SongFields::default()
                });
            }
            [_playlist_name] if fields.len() > 1 => {}
            _ => songs.push(SongFields { title: song_fields[0], ..SongFields::default() }),
        }
    }
    songs
}

/// Reverses iReal Pro's scrambling, and expands its abbreviations. Some characters of each block are
/// mirrored, except in a final block that fewer than two characters follow.
fn unscramble_progression(scrambled: &str) -> String {
    let mut characters: Vec<char> = scrambled.chars().collect();
    let block_count = characters.len().saturating_sub(2) / BLOCK_CHARS;
    for block in characters.chunks_mut(BLOCK_CHARS).take(block_count) {
        for index in (0..5).chain(10..24) {
            block.swap(index, BLOCK_CHARS - 1 - index);
        }
    }
    String::from_iter(characters).replace("XyQ", "   ").replace("LZ", " |").replace("Kcl", "| x")
}

/// Converts `song` to a chord chart in the key and groove chosen in the app.
fn parse_song(song: &SongFields, remarks: &mut RemarkCollector) -> Result<Music> {
    let Some(progression) = &song.progression else {
        return Err(ReadError::new_malformed(
            "truncated iReal Pro link: expected a complete chord progression",
        ));
    };
    let key = song.key.parse().ok();
    if key.is_none() && !song.key.is_empty() {
        add_field_remark(remarks, "key", song.key, "a key such as Eb or C-");
    }
    // The app writes a tempo of 0 if none was chosen.
    let tempo = song.tempo.trim().parse().ok().filter(|tempo| TEMPO_RANGE_BPM.contains(tempo));
    if tempo.is_none() && !matches!(song.tempo.trim(), "" | "0") {
        add_field_remark(remarks, "tempo", song.tempo, "a number of beats a minute such as 120");
    }
    let chart = Chart {
        title: song.title.to_owned(),
        feel: select_feel(song, remarks),
        tempo_map: tempo.map_or_default(TempoMap::from_tempo),
        ..parse_progression(progression, key, remarks)?
    };
    Music::from_parsed_chart(match compute_transposition(song.playing_key, key, remarks) {
        0 => chart,
        semitones => chart.transpose_by(semitones),
    })
}

/// Returns the semitones, from 0 to 11, from `written_key` up to `playing_key`. The app numbers its
/// keys by signature, so 0 is both C major and A minor.
fn compute_transposition(
    playing_key: &str,
    written_key: Option<Key>,
    remarks: &mut RemarkCollector,
) -> i32 {
    match (playing_key.parse::<i32>(), written_key) {
        (Ok(pitch_class @ 0..12), Some(key)) => (pitch_class - 7 * key.signature()).rem_euclid(12),
        _ if playing_key.is_empty() => 0,
        _ => {
            add_field_remark(
                remarks,
                "playing key",
                playing_key,
                "a number from 0 to 11, and a written key",
            );
            0
        }
    }
}

/// Returns the feel of the song's groove, or else of its style.
fn select_feel(song: &SongFields, remarks: &mut RemarkCollector) -> Option<Feel> {
    const EXPECTED: &str = "one that resembles swing, straight, ballad, bossa, funk or waltz";
    let style_feel = song.style.parse().ok();
    // The name takes precedence over the category, so that `Pop-Shuffle` swings.
    let (category, name) = song.groove.split_once('-').unwrap_or(("", song.groove));
    let groove_feel = match category {
        "Salsa" => Some(Feel::Bossa),
        _ => name.parse().or_else(|_| category.parse()).ok(),
    };
    if groove_feel.is_none() && !song.groove.is_empty() {
        add_field_remark(remarks, "groove", song.groove, EXPECTED);
    } else if groove_feel.or(style_feel).is_none() && !song.style.is_empty() {
        add_field_remark(remarks, "style", song.style, EXPECTED);
    }
    match (groove_feel, style_feel) {
        // The app has no waltz groove, and plays a swing groove in 3/4 instead.
        (Some(Feel::Swing), Some(Feel::Waltz)) => style_feel,
        _ => groove_feel.or(style_feel),
    }
}

fn add_field_remark(remarks: &mut RemarkCollector, name: &str, value: &str, expected: &str) {
    let value = quote_excerpt(value);
    remarks.add(Location::Unknown, format_args!("ignored the {name} {value}: expected {expected}"));
}
