//! Tests of ABC as people and other programs write it, and of the reader's remarks.

mod common;

use common::*;

/// Builds a tune in C major and 4/4 whose `body` starts on line 5.
fn build_tune(body: &str) -> String {
    format!("X:1\nM:4/4\nL:1/4\nK:C\n{body}\n")
}

/// Builds a tune with one quarter note under each of the quoted `texts`.
fn build_chord_tune(texts: &[&str]) -> String {
    build_tune(&texts.iter().map(|text| format!("\"{text}\"c")).collect::<String>())
}

fn read_chords(texts: &[&str]) -> String {
    format_chords(&read_score(build_chord_tune(texts)).chart)
}

#[test]
fn alternative_chord_is_omitted_with_a_remark() {
    for text in ["F(Dm)", "F (Dm)", "F;Dm", "F\\nDm", "F Dm", "F[Dm7]", "F(Bb/D)"] {
        assert_eq!(read_chords(&[text]), "F@0", "{text}");
        let expected = format!("line 5: ignored the alternative chord in {text:?}");
        assert_eq!(read_remarks(build_chord_tune(&[text])), [expected]);
    }
    assert_eq!(read_chords(&["E7(b9)(Bb7)", "A7 (b9)", "(D7)"]), "E7(b9)@0 A7 (b9)@1");
}

#[test]
fn german_and_solfege_chords_are_translated() {
    assert_eq!(read_chords(&["B", "Hm", "Fis7", "G/H", "Es"]), "Bb@0 Bm@1 F#7@2 G/B@3 Eb@4");
    assert_eq!(read_chords(&["Do", "Lam", "Sib", "Sol7/Si"]), "C@0 Am@1 Bb@2 G7/B@3");
    assert_eq!(read_chords(&["B", "Horns", "La"]), "B@0");
    assert_eq!(read_chords(&["H"]), "");
}

#[test]
fn text_that_resembles_a_chord_gets_a_remark() {
    for text in ["Gx7", "G77", "C8", "Dmja7", "f#", "(E7)", "^Am7", "Cmoll", "A7/X", "Fis7", "Sol"]
    {
        let remarks = read_remarks(build_chord_tune(&["C", text]));
        assert!(remarks.len() == 1 && remarks[0].contains(text), "{text}: {remarks:?}");
    }
    for text in ["Chorus", "^slower", "A little faster", "ff", "cresc.", "3", "Fine", "D/C"] {
        assert_eq!(read_remarks(build_chord_tune(&["C", text])), [""; 0], "{text}");
    }
}

#[test]
fn dropped_or_guessed_input_gets_a_remark() {
    for (body, expected) in [
        ("\"C\"\"Am\"c4|", "line 5: ignored the chord \"C\", because its note has a second chord"),
        ("c4|\"G\"", "line 5: ignored the chord \"G\", which follows the last note"),
        ("V:1\n\"C\"c4|\nV:2\n\"F\"C4|", "line 8: ignored the chord \"F\", because the chords"),
        ("c4|\nQ:fast", "line 6: ignored the tempo \"fast\""),
        ("M:3\nc3|", "line 5: read the meter \"3\" as 3/4"),
        ("K:D t=up\nc4|", "line 5: ignored the transposition \"up\""),
        ("K:D mix odd\nc4|", "line 5: ignored \"odd\" in the key field"),
        ("qc qd|", "line 5: ignored the undefined symbol 'q' (2 times)"),
        ("^/c d|", "line 5: rounded a microtone"),
        ("c4|] from my aunt", "line 5: ignored \"from my aunt\", which is text and not music"),
        ("c4|]\nBad egg", "line 6: read \"Bad egg\", which follows a section"),
        ("c0 d|", "line 5: ignored a note of length 0"),
        ("c4|\n\nd4|", "line 7: read the music after a blank line"),
        ("c4|\n\ndefg", "line 7: ignored \"defg\", because a blank line ends the tune"),
    ] {
        let remarks = read_remarks(build_tune(body));
        assert!(remarks.len() == 1 && remarks[0].starts_with(expected), "{body}: {remarks:?}");
    }
    assert_eq!(
        read_remarks("X:1\nP:AB\nK:C\nP:A\nC|"),
        ["line 2: ignored B in the part order, because no P:B field starts that part"]
    );
}

#[test]
fn key_field_accepts_abbreviated_properties() {
    for (key, expected) in [
        ("D t=3", [69, 74]),
        ("D m=B", [66, 71]),
        ("Dm m=B t=-12", [53, 58]),
        ("Dm=B", [65, 71]),
        ("D transpose = -1", [65, 70]),
        ("D sound=c_B", [64, 69]),
        ("t=1", [66, 72]),
    ] {
        let file = format!("X:1\nK:{key}\nFB");
        assert_eq!(extract_pitches(&read_score(&file)), expected, "{key}");
        assert_eq!(read_remarks(&file), [""; 0], "{key}");
    }
}

#[test]
fn prose_adds_no_notes() {
    for prose in
        ["Learned from Ed, 1998", "Trad.", "Cabbage by Deb", "D.C.", "FROM A FRIEND", "-----"]
    {
        let file = build_tune(&format!("G4|]\n{prose}"));
        assert_eq!(extract_pitches(&read_score(&file)), [67], "{prose}");
        assert_eq!(
            read_remarks(&file),
            [format!("line 6: ignored {prose:?}, which is text and not music")]
        );
    }
    let file = build_tune(
        "G4|\nthen a bit faster\nA4||\n\"^slow\"!trill!uB Tc [K:Dmin]vd\n\nPlay it | or not",
    );
    assert_eq!(extract_pitches(&read_score(file)), [67, 69, 71, 72, 74]);
}

#[test]
fn escape_sequences_are_decoded() {
    for (text, expected) in [
        (r#"Fran\ccois \`a l\'ecole"#, "François à lécole"),
        (r#"Sch{\"o}n \ss \aa \/o \vS"#, "Schön ß å ø Š"),
        (r"&Ntilde; &#233; \u0107 \351 \ua", "Ñ é ć é ă"),
        (r"R&B \&amp; 5\% \\'e \q", r"R&B &amp; 5% \'e \q"),
    ] {
        assert_eq!(read_score(format!("X:1\nT:{text}\nK:C\nC")).chart.title, expected);
    }
    assert_eq!(extract_pitches(&read_score(build_tune(r#""^b\"ose"C "G"D|"#))), [60, 62]);
    assert_eq!(read_chords(&[r"E\u266d7"]), "E♭7@0");
}

#[test]
fn declared_charset_is_used() {
    for directive in ["%%abc-charset iso-8859-2", "I:abc-charset ISO-8859-2 % Czech"] {
        let file = [directive.as_bytes(), b"\r\nX:1\r\nT:Dvo\xf8\xe1k\r\nK:C\r\nC"].concat();
        assert_eq!(read_score(&file).chart.title, "Dvořák");
        assert_eq!(read_remarks(&file), [""; 0]);
    }
}

#[test]
fn user_defined_symbols_override_the_defaults() {
    let melody = extract_melody(&read_score(build_tune("U:H=!trill!\nU: w = !fermata!\nHC wD|")));
    assert_eq!([melody[0].fermata, melody[1].fermata], [false, true]);
}

#[test]
fn titles_separate_tunes_that_have_no_reference_numbers() {
    let pieces = bob_formats::read_pieces(b"T:One\nK:C\nC|\n\nT:Two\nK:G\nG|\n\nT:End").unwrap();
    assert_eq!(pieces.iter().map(|piece| &piece.title).collect::<Vec<_>>(), ["One", "Two"]);
}
