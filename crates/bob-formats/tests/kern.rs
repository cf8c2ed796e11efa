//! Tests of the Humdrum `**kern` reader.

mod common;

use bob_music::Score;
use common::*;

/// Converts `text`, which separates records with ", " and fields with "; ", to a Humdrum file.
fn build_file(text: &str) -> String {
    text.replace(", ", "\n").replace("; ", "\t")
}

fn read_kern(text: &str) -> Score {
    read_score(build_file(text))
}

#[test]
fn transposition_interpretation_is_ignored() {
    let score = read_kern("**kern, *ITrd1c2, 4c, 4BB-, 4ff#, *-");
    assert_eq!(extract_pitches(&score), [60, 46, 78]);
}

#[test]
fn melody_is_highest_spine_in_either_order() {
    for record in ["2C; 2g", "2g; 2C"] {
        let score = read_kern(&format!("**kern; **kern, {record}, *-; *-"));
        assert_eq!(extract_pitches(&score), [67]);
    }
}

#[test]
fn expansion_list_is_not_combined_with_repeat_signs() {
    let score = read_kern("**kern, *>[A,A,B], *>norep[A,B], *>A, 1c, =:|!, *>B, 1d, ==, *-");
    assert_eq!(format_unfolded_letters(&score), "CCD");
    let score = read_kern("**kern, *>[A,B,A], *>A, 1c, =, *>B, 1d, ==, *-");
    assert_eq!(format_unfolded_letters(&score), "CDC");
}

#[test]
fn ties_tuplets_grace_notes_fermatas_and_phrases_are_read() {
    let score =
        read_kern("**kern, *M3/4, *k[b-], *d:, {12c, 12d, [12e, =1, 4e_, 8qg, 4e], 4f;}, ==, *-");
    assert_eq!(format_melody(&score), "60@0+1/3 62@1/3+1/3 64@2/3+7/3 65@3+1");
    assert_eq!(score.chart.initial_key().to_string(), "Dm");
    assert!(score.chart.has_pickup());
    let melody = extract_melody(&score);
    assert!(melody[0].starts_phrase);
    assert!(melody[3].fermata && melody[3].ends_phrase);
}

#[test]
fn spines_split_and_join_next_to_non_kern_spines() {
    let score =
        read_kern("**kern; **text, 4c; la, *^; *, 4e; 2C; la, 4f; .; ., *v; *v; *, 4g; la, *-; *-");
    assert_eq!(format_melody(&score), "60@0+1 64@1+1 65@2+1 67@3+1");
    assert_eq!(score.parts[0].notes.len(), 5);
}

#[test]
fn errors_name_line_value_and_expectation() {
    assert_eq!(
        read_error_message(build_file("**kern; **kern, 4c; 4d, 4e, *-; *-")),
        "line 3: wrong number of fields in \"4e\": found 1, expected 2 (one per spine)"
    );
    assert_eq!(
        read_error_message(build_file("**kern, 4c, 4d")),
        "line 3: truncated file after \"4d\": expected *- to terminate every spine"
    );
}

#[test]
fn chord_spines_are_read_in_each_notation() {
    for (name, first, second) in [
        ("mxhm", "E- major-seventh/G", "F# half-diminished"),
        ("jazz", "2E-:maj7/G", "2F#:min7b5(C7)"),
        ("harte", "Eb:maj7/3", "F#:hdim7"),
        ("chords", "Ebmaj7/G", "F#m7b5"),
    ] {
        let score = read_kern(&format!("**kern; **{name}, 2g; {first}, 2a; {second}, *-; *-"));
        assert_eq!(format_chords(&score.chart), "Ebmaj7/G@0 F#m7b5@2", "{name}");
    }
    let chart = read_kern("**jazz, *M3/4, *F:, 2.F6, =, 2G:min7, 4r, ==, *-").chart;
    assert_eq!(format_chords(&chart), "F6@0 Gm7@3 NC@5");
    assert_eq!(chart.bars[1].meter.to_string(), "3/4");
}

#[test]
fn chord_during_a_held_note_divides_its_duration() {
    let score = read_kern("**kern; **mxhm, 1c; C major, .; A minor, =; =, 1d; G dominant, *-; *-");
    assert_eq!(format_chords(&score.chart), "C@0 Am@2 G7@4");
}

#[test]
fn tie_into_second_ending_lengthens_its_note_only_when_unfolded() {
    let score = read_kern(
        "**kern, *>[A,B,A,C], *>A, 2e, [2g, =, *>B, 4g], 2.a, =:|!, *>C, 2g_, 4g], 4b, ==, *-",
    );
    assert_eq!(format_melody(&score), "64@0+2 67@2+3 69@5+3 71@11+1");
    assert_eq!(
        format_melody(&score.unfold_repeats().unwrap()),
        "64@0+2 67@2+3 69@5+3 64@8+2 67@10+5 71@15+1"
    );
}

#[test]
fn dropped_or_guessed_input_gets_a_remark() {
    for (text, expected) in [
        ("**kern, 4c, 8, *-", "line 3: read \"8\", which has no pitch, as a rest"),
        ("**kern, 4c, 4d], *-", "line 3: read the end of a tie that has no start as a new note"),
        ("**kern, *M3/0, 4c, *-", "line 2: ignored the meter \"3/0\""),
        ("**kern, *MMfast, 4c, *-", "line 2: ignored the tempo \"fast\""),
        ("**kern, *>[A,B], *>A, 4c, *-", "line 2: ignored the expansion list"),
        ("**kern; **harm, 4c; I, *-; *-", "line 1: ignored a **harm spine"),
        ("**kern; **mxhm, 4c; C odd, *-; *-", "line 2: ignored the unknown chord \"C odd\""),
        ("**kern; **kern, 2c; 4e, 4d; 4f, *-; *-", "line 3: a note or rest starts before"),
    ] {
        let remarks = read_remarks(build_file(text));
        assert!(remarks.len() == 1 && remarks[0].starts_with(expected), "{text}: {remarks:?}");
    }
}
