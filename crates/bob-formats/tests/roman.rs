//! Tests of the RomanText reader.

mod common;

use common::*;

/// Reads `bar_lines` as an analysis in 4/4, and formats its chord changes.
fn read_chords(bar_lines: &str) -> String {
    format_chords(&read_score(format!("Title: Study\nTime Signature: 4/4\n\n{bar_lines}")).chart)
}

#[test]
fn numerals_are_converted_to_chord_symbols_in_current_key() {
    assert_eq!(
        read_chords("m1 G: I b2 ii6/5 b3 V7/V b4 V2\nm2 IV7 b2 vii/o7 b3 I6/4 b4 N6"),
        "G@0 Am7/C@1 A7@2 D7/C@3 Cmaj7@4 F#m7b5@5 G/D@6 Ab/C@7"
    );
}

#[test]
fn numeral_case_selects_sixth_and_seventh_degrees_in_minor_key() {
    assert_eq!(
        read_chords("m1 a: VI b2 vio b3 VII b4 viio7\nm2 III b2 V6/5/iv b3 Ger6/5 b4 Cad64"),
        "F@0 F#dim@1 G@2 G#dim7@3 C@4 A7/C#@5 F7@6 Am/E@7"
    );
}

#[test]
fn onsets_account_for_pickups_pivots_variants_omitted_bars_and_copies() {
    let bar_lines =
        "m0 b4 C: V\nm1 I || b2.5 vi G: ii\nNote: a remark | here\nm1var1 IV\nm3 b3 V\nm4-5 = m1-2";
    assert_eq!(read_chords(bar_lines), "G@0 C@1 Am@5/2 D@11 C@13 Am@29/2");
}

#[test]
fn errors_name_line_value_and_expectation() {
    assert_eq!(
        read_error_message("m1 C: I\nm2 Q7"),
        "line 2: invalid Roman numeral \"Q7\": expected a numeral such as I, ii6/5 or V7/V"
    );
    assert_eq!(
        read_error_message("m1 C: I b5 V"),
        "line 1: chord \"V\" starts after the end of its bar: expected a beat within 4/4"
    );
    assert_eq!(
        read_error_message("Title: A\nm1 I\nm2 C: V"),
        "line 2: chord \"I\" has no key: expected a key such as C: before it"
    );
}

#[test]
fn spaced_labels_attached_bar_lines_and_no_chord_are_read() {
    assert_eq!(read_chords("m1 D: I b3 V||\nm 2 IV b3 NC\nM3 ||:vi"), "D@0 A@2 G@4 NC@6 Bm@8");
}

#[test]
fn dropped_or_guessed_input_gets_a_remark() {
    for (line, expected) in [
        ("m2 IV V", "line 2: ignored \"IV\", because its beat has a second chord"),
        ("m2 V9", "line 2: read \"V9\" without its added or altered notes"),
        ("m1 V", "line 2: read m1 as a new bar after m1"),
        ("m2-3 = m1", "line 2: copied every source bar"),
        ("2 IV b3 V", "line 2: ignored \"2 IV b3 V\": expected a bar"),
    ] {
        let remarks = read_remarks(format!("m1 C: I b3 vi G: ii\n{line}"));
        assert!(remarks.len() == 1 && remarks[0].starts_with(expected), "{line}: {remarks:?}");
    }
}
