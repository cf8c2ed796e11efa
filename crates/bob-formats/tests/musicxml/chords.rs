//! Tests of the timing and the contents of `<harmony>` elements.

use crate::builders::*;
use crate::common::*;

fn read_chords(measures: &[&str]) -> String {
    format_chords(&read_measures(measures).chart)
}

/// Builds `<degree>` elements from `(value, alteration, type)`.
fn build_degrees(degrees: &[(u8, &str, &str)]) -> String {
    let build_degree = |(value, alteration, degree_type): &(u8, &str, &str)| {
        format!(
            "<degree><degree-value>{value}</degree-value><degree-alter>{alteration}</degree-alter><degree-type>{degree_type}</degree-type></degree>"
        )
    };
    degrees.iter().map(build_degree).collect()
}

#[test]
fn stacked_chords_share_their_note_up_to_the_next_chord() {
    let [a, b, c] = ['A', 'B', 'C'].map(build_triad);
    let build_offset_chord =
        |root, offset| build_harmony(root, "major", &format!("<offset>{offset}</offset>"));
    let (half, whole) = (build_note("E4", 2, ""), build_rest(4));
    let grace_note = build_note("D4", 0, "<grace/>");
    for (measure, expected) in [
        (format!("{a}{b}{whole}"), "A@0 B@2"),
        (format!("{a}{half}{b}{grace_note}{c}{half}"), "A@0 B@2 C@3"),
        (format!("{a}{b}{}{whole}", build_offset_chord('C', 2)), "A@0 B@1 C@2"),
        (format!("{a}{}{whole}", build_offset_chord('B', 0)), "A@0 B@2"),
        (format!("{a}{a}{a}{b}"), "A@0 B@3"),
        (format!("{a}{b}<forward><duration>4</duration></forward>"), "A@0 B@2"),
    ] {
        assert_eq!(read_chords(&[&measure]), expected, "{measure}");
    }
    let measure = format!("{a}{b}{whole}");
    assert_eq!(
        read_remarks(build_document(&[&[&whole, &measure, &measure]])),
        ["bar 2: chords on the same note were given equal shares of its length (2 times)"]
    );
}

#[test]
fn chord_duplicated_on_second_staff_is_read_once() {
    let chord = build_triad('F') + &build_rest(4);
    let measure = format!("{chord}<backup><duration>4</duration></backup>{chord}");
    assert_eq!(read_chords(&[&measure]), "F@0");
    assert!(read_remarks(build_document(&[&[&measure]])).is_empty());
}

#[test]
fn chord_after_last_note_shares_that_note_if_next_bar_has_its_own() {
    let first = build_triad('D') + &build_rest(4) + &build_triad('G');
    assert_eq!(read_chords(&[&first, &build_rest(4)]), "D@0 G@4");
    assert_eq!(read_chords(&[&first, &(build_triad('C') + &build_rest(4))]), "D@0 G@2 C@4");
    assert_eq!(read_chords(&[&first]), "D@0 G@2");
}

#[test]
fn each_bar_takes_chords_from_first_part_that_has_any() {
    let [a, b, c] = ['A', 'B', 'C'].map(|root| build_triad(root) + &build_rest(4));
    let document = build_document(&[&[&a, &build_rest(4)], &[&b, &c]]);
    assert_eq!(format_chords(&read_score(&document).chart), "A@0 C@4");
    assert_eq!(
        read_remarks(document),
        ["bar 1: ignored chords that differ from those of an earlier part"]
    );
}

#[test]
fn alternative_chord_is_skipped_with_remark() {
    let alternative = build_triad('E').replace("<harmony>", r#"<harmony type="alternate">"#);
    let measure = build_triad('A') + &alternative + &build_rest(4);
    assert_eq!(read_chords(&[&measure]), "A@0");
    assert_eq!(
        read_remarks(build_document(&[&[&measure]])),
        ["bar 1: ignored an alternative chord"]
    );
}

#[test]
fn numeral_uses_its_own_key() {
    for (degree, fifths, mode, expected) in [
        (2, -2, "major", "C@0"),
        (7, 0, "minor", "G@0"),
        (7, 0, "harmonic minor", "G#@0"),
        (6, -3, "melodic minor", "A@0"),
    ] {
        let measure = format!(
            "<harmony><numeral><numeral-root>{degree}</numeral-root><numeral-key><numeral-fifths>{fifths}</numeral-fifths><numeral-mode>{mode}</numeral-mode></numeral-key></numeral><kind>major</kind></harmony>"
        );
        assert_eq!(read_chords(&[&measure]), expected);
    }
}

#[test]
fn kind_other_consists_of_its_degrees() {
    let cases: [(&[(u8, &str)], &str); 7] = [
        (&[(1, "0"), (3, "-1"), (5, "0")], "Fm@0"),
        (&[(1, "0"), (3, "0"), (5, "0"), (7, "1")], "Fmaj7@0"),
        (&[(3, "-1"), (5, "-1"), (7, "0")], "Fm7b5@0"),
        (&[(3, "-1"), (5, "-1"), (7, "-1")], "Fdim7@0"),
        (&[(1, "0"), (3, "0"), (5, "0"), (7, "-1"), (9, "1")], "F7(#9)@0"),
        (&[(1, "0"), (3, "0"), (7, "0")], "F7(no5)@0"),
        (&[(9, "0")], "F(add9)@0"),
    ];
    for (degrees, expected) in cases {
        let degrees: Vec<_> =
            degrees.iter().map(|&(value, alteration)| (value, alteration, "add")).collect();
        assert_eq!(
            read_chords(&[&build_harmony('F', "other", &build_degrees(&degrees))]),
            expected
        );
    }
}

#[test]
fn nonstandard_harmonies_are_read() {
    let suspension = build_degrees(&[(4, "0", "add"), (3, "", "subtract"), (9, "-1", "add")]);
    let second_chord =
        "<root><root-step>D</root-step></root><kind>major</kind>".to_owned() + &suspension;
    for (kind, children, expected) in [
        ("dominant", suspension.as_str(), "A7sus4(b9)@0"),
        ("min7", "<offset/>", "Amin7@0"),
        ("minor-major", "", "Am(maj7)@0"),
        ("major", "<inversion>1</inversion>", "A/C#@0"),
        ("minor", &second_chord, "Am@0"),
    ] {
        assert_eq!(read_chords(&[&build_harmony('A', kind, children)]), expected);
    }
    let message = read_error_message(build_document(&[&[&build_harmony('A', "mystic", "")]]));
    assert!(message.starts_with("bar 1: invalid chord kind \"mystic\""), "{message}");
}
