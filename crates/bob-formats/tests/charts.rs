//! Tests of the text chart and iReal Pro readers.

mod common;

use bob_formats::chart::write_chart;
use bob_music::{Feel, PlayedBeats};
use common::*;

/// Reads `file`, unfolds its repeats and formats its chord changes.
fn read_unfolded_chords(file: impl AsRef<[u8]>) -> String {
    format_chords(&read_score(file).unfold_repeats().unwrap().chart)
}

fn build_plain_link(progression: &str) -> String {
    format!("irealbook://Song=Writer=Medium Swing=C=n={progression}")
}

/// Scrambles `progression` as iReal Pro does, and embeds the link in an HTML playlist.
fn build_scrambled_playlist(progression: &str) -> String {
    let is_mirrored = |index: usize| matches!(index.min(49 - index), 0..5 | 10..24);
    let mut remainder = progression.as_bytes();
    let mut scrambled = Vec::new();
    while remainder.len() > 51 {
        for index in 0..50 {
            scrambled.push(remainder[if is_mirrored(index) { 49 - index } else { index }]);
        }
        remainder = &remainder[50..];
    }
    scrambled.extend(remainder);
    let encoded: String = scrambled.iter().map(|byte| format!("%{byte:02X}")).collect();
    format!(
        "<html><a href=\"irealb://My%20Song=Writer==Bossa%20Nova=A-==1r34LbKcu7{encoded}==140=3===List\">List</a></html>"
    )
}

#[test]
fn chords_divide_bar_equally_and_slashes_extend_them() {
    let text = "Title: Blues\nKey: Bb\nTempo: 160\nFeel: straight\n\
                | Bb7 | Fm7 Bb7 | % |\n| Bb7 / / Ab7 | C D E | C / NC |";
    let chart = read_score(text).chart;
    assert_eq!(
        format_chords(&chart),
        "Bb7@0 Fm7@4 Bb7@6 Fm7@8 Bb7@10 Ab7@15 C@16 D@52/3 E@56/3 C@20 NC@22"
    );
    assert_eq!(chart.title, "Blues");
    assert_eq!(chart.initial_key().to_string(), "Bb");
    assert_eq!(chart.tempo_map.find_tempo_at(PlayedBeats::ZERO), 160.0);
    assert_eq!(chart.feel, Some(Feel::Straight));
}

#[test]
fn whitespace_line_endings_and_encoding_do_not_affect_result() {
    let expected = read_score("Tempo: 120\n| B♭Δ7 | C7(b9,#11) / F♯ø / |\n| N.C. |\n");
    for text in [
        "\u{FEFF}tempo :120 bpm\r\n\r\n# a remark\r\nB♭Δ7|C7(b9,#11)/ F♯ø /\r\n|nc||",
        "Tempo:\t♩=120\r|\tB♭Δ7\u{A0}|  C7(b9,#11) / F♯ø / | NC |]",
    ] {
        assert_eq!(read_score(text), expected, "{text:?}");
        assert_eq!(read_score(encode_utf16(text.trim_start_matches('\u{FEFF}'))), expected);
    }
}

#[test]
fn slash_length_depends_on_meter() {
    for (meter, second_onset) in [("3/4", 2), ("5/4", 2), ("6/8", 1), ("7/8", 1)] {
        let chords = read_unfolded_chords(format!("Time: {meter}\n| C / G |"));
        assert_eq!(chords, format!("C@0 G@{second_onset}"));
    }
}

#[test]
fn repeats_endings_and_codas_are_unfolded() {
    assert_eq!(
        read_unfolded_chords("|: C | 1. D :| 2. E |\n|: F | G :| x3"),
        "C@0 D@4 C@8 E@12 F@16 G@20 F@24 G@28 F@32 G@36"
    );
    assert_eq!(
        read_unfolded_chords("| C | \"Segno\" D \"To Coda\" | E \"D.S. al Coda\" | \"Coda\" F |"),
        "C@0 D@4 E@8 D@12 F@16"
    );
}

#[test]
fn titles_section_labels_and_abbreviations_are_not_parsed_as_chords() {
    let text = "Autumn Song\n[A] 4/4 | F//G \"Segno\" | ./. \"To Coda\" |\n\
                B: | A (Eb7) \"D.S. al Coda\" |\nCoda:\n| D |";
    assert_eq!(read_unfolded_chords(text), "F@0 G@3 F@4 G@7 A@8 F@12 G@15 F@16 G@19 D@20");
    assert_eq!(read_score(text).chart.title, "Autumn Song");
    assert_eq!(read_unfolded_chords("Time: C|\n|: F |\nC:| D |"), "F@0 C@4 F@8 C@12 D@16");
}

#[test]
fn jump_without_target_is_rejected() {
    assert_eq!(
        read_error_message("| C | G \"D.S.\" |"),
        "bar 2: jump \"D.S.\" has no target: expected a bar marked \"Segno\""
    );
}

#[test]
fn missing_key_is_estimated_from_chords() {
    let chart = read_score("| Dm7b5 | G7b9 | Cm7 | Cm7 |").chart;
    assert_eq!(chart.initial_key().to_string(), "Cm");
}

#[test]
fn errors_name_line_value_and_expectation() {
    let chord_error = "Q7".parse::<bob_music::Chord>().unwrap_err();
    assert_eq!(read_error_message("| C |\n| F | Q7 |"), format!("line 2: in bar 3, {chord_error}"));

    assert_eq!(
        read_error_message("| % |"),
        "line 1: in bar 1, repeat sign % has no previous bar: expected a chord symbol"
    );

    assert_eq!(read_error_message(" \n"), "the file is empty");
}

#[test]
fn ireal_cells_are_quantised_to_beats_and_alternative_chords_are_ignored() {
    for (progression, expected) in [
        ("[T44Ch7 |sD,E,lF (B7)|G7   A7   ]", "Ch7@0 D@4 E@5 F@6 G7@8 A7@10"),
        ("[T34C D |T54E F |T12G A |T78B   Z", "C@0 D@2 E@3 F@6 G@8 A@11 B@14"),
        ("[C-7 W/Bb |ppn F*7us* Z", "C-7@0 C-7/Bb@2 NC@6 F7@7"),
    ] {
        assert_eq!(read_unfolded_chords(build_plain_link(progression)), expected);
    }
}

#[test]
fn ireal_bar_repeats_and_section_repeats_are_unfolded() {
    let playlist = build_scrambled_playlist("[C D LZEXyQKcl LZ  r|   ]");
    assert_eq!(read_unfolded_chords(playlist), "C@0 D@2 E@4");
    assert_eq!(read_score(build_plain_link("[C |D |  r|   ][E }")).chart.bars.len(), 5);
    let link = build_plain_link("{C |N1D }    |N2E ][SF Q|G<D.S. al Coda> ][QA Z");
    assert_eq!(read_unfolded_chords(link), "C@0 D@4 C@8 E@12 F@16 G@20 F@24 A@28");
}

#[test]
fn ireal_jump_applies_at_end_of_its_section() {
    let link = build_plain_link("{C |N1D }|N2E ][F<D.C. al 3rd End.> |   |G ]  |N3A Z");
    assert_eq!(read_unfolded_chords(link), "C@0 D@4 C@8 E@12 F@16 G@24 C@28 A@32");
}

#[test]
fn chorus_excludes_intro_and_final_coda() {
    let chart = read_score(build_plain_link("*i[B ]*A[C |D Q][QE Z")).chart;
    assert_eq!(format_chords(&chart.extract_chorus().unwrap()), "C@0 D@4");
    assert_eq!(chart.bars.len(), 4);
}

#[test]
fn ireal_progression_of_any_length_is_unscrambled() {
    for padding_length in 0..60 {
        let padding = ",".repeat(padding_length);
        let progression = format!("[C7 |F7 |Bb^7 |Eh7 A7b9 |D-7 |G7#5 |C69 |Ab7 {padding}Z");
        assert_eq!(
            read_unfolded_chords(build_scrambled_playlist(&progression)),
            read_unfolded_chords(build_plain_link(&progression)),
            "{padding_length}"
        );
    }
}

#[test]
fn ireal_link_sets_title_feel_tempo_and_key() {
    let chart = read_score(build_scrambled_playlist("[C Z")).chart;
    assert_eq!(chart.title, "My Song");
    assert_eq!(chart.feel, Some(Feel::Bossa));
    assert_eq!(chart.tempo_map.find_tempo_at(PlayedBeats::ZERO), 140.0);
    assert_eq!(chart.initial_key().to_string(), "Am");
}

#[test]
fn truncated_ireal_link_is_rejected() {
    let expected = "truncated iReal Pro link: expected a complete chord progression";
    assert_eq!(read_error_message("irealb://Song=Writer==Swing=C==1r34LbKcu7[C7 |F"), expected);
    assert_eq!(read_error_message(build_plain_link("[C7 |F")), expected);
}

#[test]
fn pins_in_braces_round_trip() {
    let chart =
        read_score("| Dm7 {D dorian} | {B, D F} G7 | % {Bb4} | C {A minor-pentatonic} | C |").chart;
    let pins: Vec<_> =
        chart.bars.iter().filter_map(|bar| bar.pin).map(|pin| pin.to_string()).collect();
    assert_eq!(pins, ["C D E F G A B", "D F B", "Bb4", "C D E G A"]);
    assert_eq!(read_score(write_chart(&chart)).chart.bars, chart.bars);

    let pin_error = "high".parse::<bob_music::Pin>().unwrap_err();
    assert_eq!(read_error_message("| C {high} |"), format!("line 1: in bar 1, {pin_error}"));
}

#[test]
fn writing_jump_without_target_preserves_playing_order() {
    let link = build_plain_link("[C |F |G<D.S. al Coda> Z");
    let text = write_chart(&read_score(&link).chart);
    assert_eq!(read_unfolded_chords(text), read_unfolded_chords(&link));
}
