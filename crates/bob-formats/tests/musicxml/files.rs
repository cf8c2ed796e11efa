//! Tests of archives, encodings, limits and damaged files.

use bob_formats::{Music, ReadErrorKind};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use crate::builders::*;
use crate::common::*;

fn build_one_note_document() -> String {
    build_document(&[&[&build_whole_note("D4")]])
}

#[test]
fn only_score_is_read_if_container_is_unusable() {
    let document = build_one_note_document();
    let score_entry = ("Al's Blues.XML", document.as_bytes());
    for (container_path, container, cause) in [
        ("META-INF/container.xml", "<rootfile full-path='Al's Blues.XML'/>", "is not valid XML"),
        ("META-INF/container.xml", "<rootfile full-path='old.xml'/>", "lists a missing file"),
        ("__MACOSX/._Al's Blues.XML", "", "is missing or unreadable"),
    ] {
        let container_entry = (container_path, container.as_bytes());
        let archive = build_archive(&[container_entry, score_entry]);
        assert_eq!(extract_pitches(&read_score(&archive)), [62]);
        assert!(read_remarks(archive)[0].contains(cause));
        let message =
            read_error_message(build_archive(&[container_entry, score_entry, ("b.musicxml", b"")]));
        assert!(message.contains("has 2 .xml or .musicxml files"), "{message}");
    }
}

#[test]
fn declared_encoding_is_honoured() {
    let header = b"<?xml version='1.0' encoding = 'ISO-8859-2'?><score-partwise><movement-title>Dvo\xF8\xE1k</movement-title>";
    let document = build_one_note_document();
    let file = [header, document.split_once("<score-partwise>").unwrap().1.as_bytes()].concat();
    assert_eq!(read_score(&file).chart.title, "Dvořák");
    assert!(read_remarks(file).is_empty());
}

#[test]
fn error_line_number_counts_leading_blank_lines() {
    let document = build_one_note_document().replace("</pitch>", "");
    let message = read_error_message(format!("\r\n\n {document}"));
    assert!(
        message.starts_with("line 5: invalid XML") && message.contains("at column"),
        "{message}"
    );
}

#[test]
fn timewise_part_that_skips_a_measure_is_rejected() {
    let [a, b] =
        ["a", "b"].map(|id| format!(r#"<part id="{id}">{}</part>"#, build_whole_note("C4")));
    assert_eq!(
        read_error_message(format!(
            "<score-timewise><measure>{a}</measure><measure>{a}{b}</measure></score-timewise>"
        )),
        "bar 2: misaligned part \"b\": expected it once in every <measure>"
    );
}

#[test]
fn too_many_nodes_parts_measures_or_copies_are_rejected() {
    let repeated_measure = build_note("C4", 1, "<chord/>").repeat(1000);
    let style = build_measure_style(r#"<measure-repeat type="start">1</measure-repeat>"#);
    for contents in [
        "<a/>".repeat(4_000_001),
        "<a b='' c='' d=''/>".repeat(1_000_001),
        "<part/>".repeat(1025),
        format!("<part>{}</part>", "<measure/>".repeat(400_001)),
        format!(
            "<part><measure>{repeated_measure}</measure><measure>{style}</measure>{}</part>",
            "<measure/>".repeat(1001)
        ),
    ] {
        let error = read_first_piece(format!("<score-partwise>{contents}</score-partwise>"));
        assert_eq!(error.unwrap_err().kind, ReadErrorKind::OverLimit);
    }
}

/// Returns well-formed measure contents, of which many have extreme values.
fn list_fragments() -> Vec<String> {
    let mut fragments = vec![build_triad('C'), build_triad('G'), "</measure><measure>".to_owned()];
    for value in ["", "0", "1", "2", "-3", "255", "1e30", "-1e30", "NaN"] {
        fragments.extend([
            "</measure><measure>".to_owned(),
            build_note("C4", 7, "").replace('7', value),
            format!("<backup><duration>{value}</duration></backup>"),
            build_harmony('D', "other", &format!("<inversion>{value}</inversion><degree><degree-value>1</degree-value><degree-alter>{value}</degree-alter></degree><offset>{value}</offset>")),
            build_measure_style(&format!(r#"<measure-repeat type="start">{value}</measure-repeat>"#)),
            format!(r#"<barline><ending type="start" number="{value}"/><repeat direction="backward" times="{value}" after-jump="yes"/></barline>"#),
            format!(r#"<sound segno="{value}" tocoda="{value}"/>"#),
            format!(r#"<sound dalsegno="{value}" coda="{value}" tempo="{value}"/>"#),
        ]);
    }
    fragments
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn random_measure_contents_never_panic(indices in prop::collection::vec(any::<Index>(), 1..16)) {
        let fragments = list_fragments();
        let contents: String = indices.iter().map(|index| index.get(&fragments).as_str()).collect();
        if let Ok(Music::Score(score)) = read_first_piece(build_document(&[&[&contents]])) {
            prop_assert!(score.chart.chords.is_sorted_by(|a, b| a.onset < b.onset));
            score.unfold_repeats().ok();
        }
    }
}
