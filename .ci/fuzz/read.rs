//! Fuzzes the reader that the `FORMAT` environment variable names, and passes the music that it
//! reads to repeat unfolding, transcription and the writers.

#![no_main]

use std::hint::black_box;
use std::sync::LazyLock;

use bob_formats::weimar::{SoloTables, read_solo};
use bob_formats::{Format, Music, abc, chart, midi, musicxml, read_pieces};
use bob_music::{Chart, PlayedBeats, RhythmTree, Score, extract_top_line, find_melody_part};
use bob_transcribe::transcribe_performance;
use libfuzzer_sys::{Corpus, fuzz_target};

/// The byte that separates the melody table of a Weimar solo from its beats table.
const FORM_FEED: u8 = 0x0C;
/// The exclusive limits on the pieces that are transcribed and written. Longer pieces are only read
/// and unfolded, because writing them is expected to be slow.
const BAR_COUNT_LIMIT: usize = 100;
const LENGTH_LIMIT_BEATS: PlayedBeats = PlayedBeats(1000.0);
/// The number of leading bars for which a rhythm tree is built.
const RHYTHM_TREE_BAR_COUNT: usize = 8;

static TARGET_READER: LazyLock<String> = LazyLock::new(|| {
    std::env::var("FORMAT").expect(
        "FORMAT must be one of midi, musicxml, abc, kern, ireal, roman, chart, notes or weimar",
    )
});

fuzz_target!(|bytes: &[u8]| -> Corpus {
    let Some(format) = Format::detect_from_bytes(bytes) else { return Corpus::Reject };
    if get_reader_name(format) != *TARGET_READER {
        return Corpus::Reject;
    }
    if format == Format::WeimarMelody {
        let mut tables = bytes.splitn(2, |&byte| byte == FORM_FEED);
        let melody = tables.next().unwrap_or_default();
        let beats = tables.next().unwrap_or_default();
        if let Ok(music) = read_solo(SoloTables { id: "", melody, beats, catalogue: None }) {
            process_music(music);
        }
    } else if let Ok(pieces) = read_pieces(bytes) {
        for music in pieces.into_iter().filter_map(|piece| piece.music.ok()) {
            process_music(music);
        }
    }
    Corpus::Keep
});

/// Returns the value of `FORMAT` that selects the reader for `format`.
fn get_reader_name(format: Format) -> &'static str {
    match format {
        Format::Midi => "midi",
        Format::MusicXml | Format::CompressedMusicXml => "musicxml",
        Format::Abc => "abc",
        Format::Kern => "kern",
        Format::IReal => "ireal",
        Format::RomanText => "roman",
        Format::TextChart => "chart",
        Format::WeimarMelody => "weimar",
        Format::NoteTable => "notes",
    }
}

fn is_within_limits(chart: &Chart) -> bool {
    chart.bars.len() < BAR_COUNT_LIMIT && chart.length().to_played() < LENGTH_LIMIT_BEATS
}

/// Runs the operations that follow reading. Their results are discarded, since only a panic or a
/// timeout is a failure.
fn process_music(music: Music) {
    let score = match music {
        Music::Score(score) => score,
        Music::Performance(performance) if is_within_limits(&performance.chart) => {
            transcribe_performance(&performance)
        }
        Music::Performance(_) => return,
    };
    black_box(&score.unfold_repeats());
    black_box(&score.chart.extract_chorus());
    if is_within_limits(&score.chart) {
        build_rhythm_trees(&score);
        run_writers(score);
    }
}

fn build_rhythm_trees(score: &Score) {
    let melody = find_melody_part(&score.parts)
        .map_or_default(|part_index| extract_top_line(&score.parts[part_index].notes));
    for bar in score.chart.bars.iter().take(RHYTHM_TREE_BAR_COUNT) {
        black_box(&RhythmTree::from_bar(&melody, bar));
    }
}

fn run_writers(score: Score) {
    black_box(abc::write_tune(&score));
    black_box(musicxml::write_score(&score));
    black_box(chart::write_chart(&score.chart));
    black_box(midi::write_performance(&score.into()));
}
