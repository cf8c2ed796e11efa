//! Tests of repeat signs, jumps, tempos and feels.

use bob_music::{Feel, PlayedBeats};

use crate::builders::*;
use crate::common::*;

const REPEAT_END: &str = r#"<barline><repeat direction="backward"/></barline>"#;

/// Returns the playing order of bars with the notes A, B, C..., each followed by one of `marks`.
fn unfold_marks(marks: &[&str]) -> String {
    let measures: Vec<_> = ('A'..)
        .zip(marks)
        .map(|(step, mark)| build_whole_note(&format!("{step}4")) + mark)
        .collect();
    format_unfolded_letters(&read_measures(
        &measures.iter().map(String::as_str).collect::<Vec<_>>(),
    ))
}

#[test]
fn after_jump_attribute_applies_to_its_own_repeat() {
    let build_repeat = |value| REPEAT_END.replace("/>", &format!(r#" after-jump="{value}"/>"#));
    assert_eq!(
        unfold_marks(&[&build_repeat("no"), REPEAT_END, r#"<sound dacapo="yes"/>"#]),
        "AABBCABBC"
    );
    let first = build_repeat("yes") + r#"<sound segno="x"/>"#;
    assert_eq!(unfold_marks(&[&first, REPEAT_END, r#"<sound dalsegno="x"/>"#]), "AABBCAABC");
}

#[test]
fn repeat_signs_are_read_in_every_encoding() {
    assert_eq!(unfold_marks(&["", r#"<sound forward-repeat="yes"/>"#, REPEAT_END]), "ABCBC");
    let right_start = r#"<barline location="right"><repeat direction="forward"/></barline>"#;
    assert_eq!(unfold_marks(&[right_start, "", REPEAT_END]), "ABCBC");
    assert_eq!(unfold_marks(&[&(build_text_direction("3x") + REPEAT_END), ""]), "AAAB");
    let left_end = REPEAT_END.replace("<barline>", r#"<barline location="left">"#);
    let score = read_measures(&[&build_whole_note("A4"), &(left_end + &build_whole_note("B4"))]);
    assert_eq!(format_unfolded_letters(&score), "AAB");
}

#[test]
fn jumps_lead_to_targets_of_the_same_name() {
    let [first, second, jump] = [r#"segno="x""#, r#"segno="y""#, r#"dalsegno="x""#]
        .map(|attribute| format!("<sound {attribute}/>"));
    assert_eq!(unfold_marks(&["", &first, &second, &jump]), "ABCDBCD");
    let marks = [r#"tocoda="y""#, r#"dacapo="yes""#, r#"coda="x""#, r#"coda="y""#]
        .map(|attribute| format!("<sound {attribute}/>"));
    assert_eq!(unfold_marks(&marks.each_ref().map(String::as_str)), "ABAD");
}

#[test]
fn numbered_codas_are_taken_in_order() {
    let marks = ["To Coda 1", "To Coda 2", "D.C. al Coda 1", "Coda 1", "D.C. al Coda 2", "Coda 2"]
        .map(build_text_direction);
    assert_eq!(unfold_marks(&marks.each_ref().map(String::as_str)), "ABCADEABF");
}

#[test]
fn symbol_inside_jump_is_not_its_target() {
    let jump = "<direction><direction-type><words>D.S.</words><segno/><words>al Fine</words></direction-type></direction>";
    assert_eq!(
        unfold_marks(&["", &build_text_direction("𝄋"), &build_text_direction("Fine"), jump]),
        "ABCDBC"
    );
}

#[test]
fn unusable_jumps_get_remarks() {
    let measures = ["Trio D.C.", "D.S. al Fine"]
        .map(|text| build_whole_note("C4") + &build_text_direction(text));
    assert_eq!(
        read_remarks(build_document(&[&[&measures[0], &measures[1]]])),
        [
            "bar 1: the direction \"Trio D.C.\" was not read as a jump",
            "bar 2: the D.S. has no segno before it, and returns to the first bar",
            "bar 2: ignored \"al Fine\", because no bar has a Fine",
        ]
    );
}

#[test]
fn approximate_and_typed_metronome_marks_set_tempo() {
    let build_mark = |rate| {
        format!(
            "<direction><direction-type><metronome><beat-unit>quarter</beat-unit><beat-unit-dot/><per-minute>{rate}</per-minute></metronome></direction-type></direction>"
        )
    };
    for (direction, expected) in [
        (build_mark("ca.50"), 75.0),
        (build_mark("60–66"), 90.0),
        (build_mark("60,5"), 90.75),
        (build_text_direction("Bright (♩ = c. 184)"), 184.0),
    ] {
        let chart = read_measures(&[&(direction + &build_whole_note("C4"))]).chart;
        assert_eq!(chart.tempo_map.find_tempo_at(PlayedBeats::ZERO), expected);
    }
}

#[test]
fn feel_is_named_only_by_whole_words() {
    let read_feel =
        |direction: String| read_measures(&[&(direction + &build_whole_note("C4"))]).chart.feel;
    for text in ["soulful", "Rocking gently", "Evening", "even softer", "straight mute", "Popular"]
    {
        assert_eq!(read_feel(build_text_direction(text)), None, "{text}");
    }
    for (text, expected) in [
        ("Medium-up swing ♩ = 180", Feel::Swing),
        ("Straight ahead", Feel::Swing),
        ("Even 8ths", Feel::Straight),
        ("no swing", Feel::Straight),
        ("Funky", Feel::Funk),
        ("Afro-Cuban", Feel::Bossa),
    ] {
        assert_eq!(read_feel(build_text_direction(text)), Some(expected), "{text}");
    }
    let build_swing = |contents| format!("<sound><swing>{contents}</swing></sound>");
    assert_eq!(read_feel(build_swing("<first>2</first><second>1</second>")), Some(Feel::Swing));
    assert_eq!(read_feel(build_swing("<straight/>")), None);
}
