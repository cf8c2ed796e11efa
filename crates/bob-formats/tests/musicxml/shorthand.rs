//! Tests of slashes, placeholder notes and measure repeats.

use bob_music::Feel;

use crate::builders::*;
use crate::common::*;

#[test]
fn slashes_take_time_but_have_no_pitch() {
    let score = read_measures(&[
        &(build_note("B4", 2, "<notehead>slash</notehead>")
            + &build_note("D4", 2, "<notehead>diamond</notehead>")),
        &(build_measure_style(r#"<slash type="start"/>"#) + &build_whole_note("B4")),
        &build_whole_note("B4"),
        &(build_measure_style(r#"<slash type="stop"/>"#) + &build_whole_note("F4")),
    ]);
    assert_eq!(format_melody(&score), "62@2+2 65@12+4");
}

#[test]
fn slash_style_spares_other_staves_and_excepted_voices() {
    let style = r#"<attributes><measure-style number="2"><slash type="start"><except-voice>3</except-voice></slash></measure-style></attributes>"#;
    let notes = [("C5", 1, 1), ("B3", 2, 2), ("G3", 3, 2)].map(|(pitch, voice, staff)| {
        build_note(pitch, 1, &format!("<voice>{voice}</voice><staff>{staff}</staff>"))
    });
    let score = read_measures(&[&(style.to_owned() + &notes.concat())]);
    let pitches: Vec<_> =
        score.parts.iter().flat_map(|part| &part.notes).map(|note| note.pitch).collect();
    assert_eq!(pitches, [72, 55]);
}

#[test]
fn ireal_export_has_feel_and_no_placeholder_notes() {
    let measure = build_triad('G')
        + &build_note("B4", 2, "<notehead>diamond</notehead>")
        + &build_note("D4", 2, "");
    let read_export = |software: &str| {
        let header = format!(
            r#"<score-partwise><identification><creator type="lyricist">Bossa Nova</creator><rights>Made with iReal Pro</rights><encoding><software>{software}</software></encoding></identification>"#
        );
        read_score(build_document(&[&[&measure]]).replace("<score-partwise>", &header))
    };
    let score = read_export("iReal Pro (iOS)");
    assert!(score.parts.is_empty());
    assert_eq!(score.chart.feel, Some(Feel::Bossa));
    assert_eq!(format_melody(&read_export("Another editor")), "62@2+2");
}

#[test]
fn measure_repeat_copies_notes_and_chords_until_it_stops() {
    let score = read_measures(&[
        &(build_triad('A') + &build_whole_note("A4")),
        &build_whole_note("C4"),
        &(build_triad('D') + &build_whole_note("D4")),
        &(build_measure_style(r#"<measure-repeat type="start">2</measure-repeat>"#)
            + &build_rest(4)),
        "",
        &(build_measure_style(r#"<measure-repeat type="stop"/>"#) + &build_rest(4)),
    ]);
    assert_eq!(format_unfolded_letters(&score), "ACDCD");
    assert_eq!(format_chords(&score.chart), "A@0 D@8 A@12 D@16");
}

#[test]
fn measure_repeat_keeps_music_that_is_written_out() {
    let style = build_measure_style(r#"<measure-repeat type="start">1</measure-repeat>"#);
    let score = read_measures(&[
        &(build_triad('A') + &build_whole_note("A4")),
        &(style + &build_triad('E') + &build_whole_note("A4")),
    ]);
    assert_eq!(score.parts[0].notes.len(), 2);
    assert_eq!(format_chords(&score.chart), "A@0 E@4");
}
