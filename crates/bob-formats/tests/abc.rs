//! Tests of the ABC reader.

mod common;

use bob_formats::ReadErrorKind;
use bob_music::{Beats, PlayedBeats, Score};
use common::*;

/// Reads `body` as a tune in C major and 4/4, with a quarter note as the unit length.
fn read_tune(body: &str) -> Score {
    read_score(format!("X:1\nM:4/4\nL:1/4\nK:C\n{body}\n"))
}

#[test]
fn accidental_applies_until_bar_line_and_across_tie() {
    assert_eq!(
        format_melody(&read_tune("^F F f ^G-|G G F2|")),
        "66@0+1 66@1+1 78@2+1 68@3+2 67@5+1 65@6+2"
    );
}

#[test]
fn default_unit_length_depends_on_meter() {
    assert_eq!(format_melody(&read_score("X:1\nM:2/4\nK:C\nC")), "60@0+1/4");
    assert_eq!(format_melody(&read_score("X:1\nM:3/4\nK:C\nC")), "60@0+1/2");
}

#[test]
fn key_field_accepts_modes_accidentals_and_transpositions() {
    for (key, expected) in [
        ("Ddor", [60, 65, 71]),
        ("A Mixolydian", [61, 66, 71]),
        ("Dphr ^f", [60, 66, 70]),
        ("F octave=-1", [48, 53, 58]),
        ("none", [60, 65, 71]),
    ] {
        assert_eq!(extract_pitches(&read_score(format!("X:1\nK:{key}\nCFB"))), expected, "{key}");
    }
}

#[test]
fn repeat_without_opening_sign_starts_at_beginning_or_last_section() {
    assert_eq!(format_unfolded_letters(&read_tune("C|D:|E|F:|")), "CDCDEFEF");
    assert_eq!(format_unfolded_letters(&read_tune("C|1D:|2E|F||G|1A:|2B|]")), "CDCEFGAGB");
    assert_eq!(format_unfolded_letters(&read_tune("C::D|]")), "CCD");
}

#[test]
fn part_order_and_jumps_are_unfolded() {
    let score = read_score("X:1\nP:(AB)2A\nK:C\nP:A\nC|\nP:B\nD|");
    assert_eq!(format_unfolded_letters(&score), "CDCDC");
    let score = read_tune("C|!segno!D!coda!|E\"^D.S. al Coda\"|!coda!F|");
    assert_eq!(format_unfolded_letters(&score), "CDEDF");
}

#[test]
fn tie_before_endings_merges_with_each_ending() {
    let score = read_tune("D2 C2-|1C4:|2C2 E2|").unfold_repeats().unwrap();
    assert_eq!(format_melody(&score), "62@0+2 60@2+6 62@8+2 60@10+4 64@14+2");
}

#[test]
fn chord_symbol_applies_until_next_symbol() {
    let chart = read_tune("\"Am\"C4|\"^slower\"D2\"D/f+\"E2|").chart;
    assert_eq!(format_chords(&chart), "Am@0 D/f#@6");
    assert_eq!(chart.find_chord_at(Beats::new(5, 1)).unwrap().to_string(), "Am");
}

#[test]
fn tuplets_broken_rhythms_chords_and_grace_notes_have_correct_durations() {
    assert_eq!(
        format_melody(&read_tune("(3C/D/E/ {ab}F>G [CEA]/ +Bd+/|")),
        "60@0+1/3 62@1/3+1/3 64@2/3+1/3 65@1+3/2 67@5/2+1/2 69@3+1/2 74@7/2+1/2"
    );
}

#[test]
fn slurs_and_fermatas_are_read() {
    let melody = extract_melody(&read_tune("(C D HE2)|"));
    assert!(melody[0].starts_phrase);
    assert!(melody[2].fermata && melody[2].ends_phrase);
}

#[test]
fn tuplet_nests_only_if_outer_tuplet_has_enough_remaining_notes() {
    let format_tune = |body| format_melody(&read_tune(body));
    assert_eq!(
        format_tune("(3::5 CD(3E/F/G/"),
        "60@0+2/3 62@2/3+2/3 64@4/3+2/9 65@14/9+2/9 67@16/9+2/9"
    );
    assert_eq!(format_tune("(3C2D (3EFG"), format_tune("(3::2C2D (3EFG"));
    assert_eq!(format_tune("(3(3CDE F"), format_tune("(3CDE F"));
}

#[test]
fn capital_z_is_multi_bar_rest_only_at_start_of_bar() {
    assert_eq!(format_melody(&read_tune("C Z2 D|Z2|E")), "60@0+1 62@3+1 64@12+1");
}

#[test]
fn line_wrapped_inside_note_or_chord_is_joined() {
    assert_eq!(
        format_melody(&read_tune("C\n/D/ [E\n2G2] F|[1 A\n4:|\n2 B4|")),
        format_melody(&read_tune("C/D/ [E2G2] F|[1 A4:|2 B4|"))
    );
}

#[test]
fn quoted_printable_escapes_and_unknown_decorations_add_no_notes() {
    assert_eq!(extract_pitches(&read_tune("^F =3DF !fade:a!G=20")), [66, 65, 67]);
    assert_eq!(format_unfolded_letters(&read_tune("!C::D!E:|")), "CCDEDE");
}

#[test]
fn header_field_without_colon_is_ignored() {
    let score = read_score("X:1\nL:1/4\nN bar 2 may be |ed|\nK:C\nC|");
    assert_eq!(format_melody(&score), "60@0+1");
}

#[test]
fn directives_set_accidental_scope() {
    for (directive, expected) in [
        ("propagate-accidentals pitch", [66, 66, 78]),
        ("propagate-accidentals octave", [66, 66, 77]),
        ("propagate-accidentals not", [66, 65, 77]),
        ("MIDI nobarlines", [66, 65, 77]),
    ] {
        let score = read_tune(&format!("%%{directive}\n^F F f"));
        assert_eq!(extract_pitches(&score), expected, "{directive}");
    }
}

#[test]
fn voice_starts_at_section_in_which_it_is_declared() {
    let read_second_voice_onset = |body: &str| {
        read_score(format!("X:1\nP:AB\nL:1/4\nK:C\n{body}")).parts[1].notes[0].onset.to_f64()
    };
    assert_eq!(read_second_voice_onset("P:A\nc4|\nP:B\nV:1\nd4|\nV:2\nF4|"), 4.0);
    assert_eq!(read_second_voice_onset("V:1\nP:A\nc4|\nP:B\nd4|\nV:2\nP:A\nE4|\nP:B\nF4|"), 0.0);
    assert_eq!(read_second_voice_onset("V:1\nP:A\nc4|\nP:B\nd4|\nV:2\nE4|F4|"), 0.0);
}

#[test]
fn inline_fields_change_meter_key_and_tempo() {
    let score = read_tune("F4|[M:3/4][K:G][Q:1/2=30]F3|");
    let second_bar = score.chart.bars[1];
    assert_eq!(extract_pitches(&score), [65, 66]);
    assert_eq!(second_bar.meter.to_string(), "3/4");
    assert_eq!(second_bar.key.unwrap().to_string(), "G");
    assert_eq!(score.chart.tempo_map.find_tempo_at(PlayedBeats(4.0)), 60.0);
}

#[test]
fn melody_is_highest_voice_and_other_voices_are_retained() {
    let score = read_tune("V:low\nC,4|\nV:high\nc2 d2 & E4|\nV:low\nD,4|\nV:high\ne4|");
    assert_eq!(extract_pitches(&score), [72, 74, 76]);
    assert_eq!(score.parts[0].notes.len(), 2);
    assert_eq!(score.parts[1].notes.len(), 4);
}

#[test]
fn invalid_tune_does_not_affect_other_tunes() {
    let file = b"X:7\nT:One\nK:C\nC\n\nSome words.\n\nX:8\nT:Two\nK:C\n[CE|\n\nX:9\nK:G\nF";
    let pieces = bob_formats::read_pieces(file).unwrap();
    let outcomes: Vec<_> = pieces.iter().map(|piece| (piece.number, piece.music.is_ok())).collect();
    assert_eq!(outcomes, [(7, true), (8, false), (9, true)]);
    assert_eq!(
        pieces[1].music.as_ref().unwrap_err().to_string(),
        "line 11: unterminated chord \"CE|\": expected a closing ]"
    );
}

#[test]
fn errors_name_line_value_and_expectation() {
    for (text, expected) in [
        ("K:H", "line 2: invalid key \"H\": expected a key such as G, Bbm or Ddor"),
        (
            "L:0\nK:C",
            "line 2: invalid unit note length \"0\": expected a positive fraction such as 1/8",
        ),
        (
            "K:C\nC ^z|",
            "line 3: accidental \"^\" is followed by \"z|\": expected a note letter from A to G",
        ),
        ("K:C\n\"Am C4|", "line 3: unterminated chord symbol \"Am C4|\": expected a closing \""),
        ("T:Tune", "line 1: missing K: field: expected a key such as K:G to end the tune's header"),
    ] {
        assert_eq!(read_error_message(format!("X:1\n{text}")), expected);
    }
}

#[test]
fn input_over_limit_is_rejected() {
    for text in [
        "P:((((A99)99)99)99)\nK:C\nP:A\nC|",
        "K:C\nZ999999999|C",
        "K:C\nC999999999",
        "K:C\n(10(9(8(7(6(5(4(3(2C",
    ] {
        let error = read_first_piece(format!("X:1\n{text}")).unwrap_err();
        assert_eq!(error.kind, ReadErrorKind::OverLimit, "{text}");
    }
    let colons = ":".repeat(200);
    let score = read_tune(&format!("|:C|:D|:E{colons}|F{colons}|G{colons}|"));
    assert!(score.unfold_repeats().is_err());
}
