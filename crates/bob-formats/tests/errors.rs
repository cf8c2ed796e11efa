//! Tests that a read error exposes its kind and location as data.

mod common;

use std::io::{Cursor, Write};

use bob_formats::{Location, ReadErrorKind};
use common::*;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

#[test]
fn syntax_error_has_line_number_in_every_line_based_format() {
    for (file, expected_line_number) in [
        ("Title: Blues\n| C |\n| Q7 |", 3),
        ("X:1\nK:C\nC|\n[CE|", 4),
        ("**kern\n4cd\n*-", 2),
        ("m1 C: I\nm2 Q7", 2),
        ("<score-partwise>\n<part>\n<measure>", 3),
    ] {
        let error = read_first_piece(file).unwrap_err();
        assert_eq!(error.kind, ReadErrorKind::Malformed, "{file}");
        assert_eq!(error.line_number(), Some(expected_line_number), "{file}");
    }
}

#[test]
fn error_located_by_bar_has_no_line_number() {
    let error = read_first_piece("| C | G \"D.S.\" |").unwrap_err();
    assert_eq!(error.location, Location::Bar(2));
    assert_eq!(error.line_number(), None);
}

#[test]
fn kind_distinguishes_empty_unsupported_and_over_limit_input() {
    let overlong_chart = format!("Time: 255/1\n{}|", "| C ".repeat(1000));
    for (file, expected) in [
        (" \n", ReadErrorKind::Empty),
        ("X:1\nK:C\nz4|", ReadErrorKind::Empty),
        ("Plain prose.", ReadErrorKind::Unsupported),
        ("<score-opus/>", ReadErrorKind::Unsupported),
        (&overlong_chart, ReadErrorKind::OverLimit),
    ] {
        assert_eq!(read_first_piece(file).unwrap_err().kind, expected, "{file}");
    }
}

#[test]
fn musescore_file_gets_the_advice_to_export_musicxml() {
    let document = "<?xml version=\"1.0\"?>\n<museScore version=\"4.20\"><Score/></museScore>";
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [
        ("META-INF/container.xml", "<container><rootfile full-path=\"a.mscx\"/></container>"),
        ("a.mscx", document),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    for bytes in [archive.finish().unwrap().into_inner(), document.into()] {
        let error = read_first_piece(bytes).unwrap_err();
        assert_eq!(error.kind, ReadErrorKind::Unsupported);
        assert!(error.message.contains("export it as MusicXML"), "{error}");
    }
}
