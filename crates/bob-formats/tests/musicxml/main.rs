//! Tests of the MusicXML reader and writer.

mod builders;
mod chords;
#[path = "../common/mod.rs"]
mod common;
mod directions;
mod files;
mod shorthand;

use bob_formats::musicxml::write_score;
use bob_formats::{MAX_FILE_BYTES, ReadErrorKind};
use bob_music::{Feel, PlayedBeats};
use builders::*;
use common::*;

/// A zip entry whose first root file is `b/real.txt`.
const CONTAINER_ENTRY: (&str, &[u8]) = (
    "META-INF/container.xml",
    br#"<container><rootfiles><rootfile full-path="b/real.txt"/><rootfile full-path="a.xml"/></rootfiles></container>"#,
);

#[test]
fn archive_score_is_first_root_file_and_may_be_utf16() {
    let other_document = build_document(&[&[&build_whole_note("C4")]]);
    let root_document = encode_utf16(&build_document(&[&[&build_whole_note("D4")]]));
    assert_eq!(extract_pitches(&read_score(&root_document)), [62]);
    let archive = build_archive(&[
        ("a.xml", other_document.as_bytes()),
        CONTAINER_ENTRY,
        ("b/real.txt", &root_document),
    ]);
    assert_eq!(extract_pitches(&read_score(archive)), [62]);
}

#[test]
fn chord_and_grace_notes_do_not_advance_time() {
    let first_measure = [
        build_note("C4", 1, ""),
        build_note("E4", 1, "<chord/>"),
        build_note("A5", 0, "<grace/>"),
        build_note("B5", 1, "<cue/>"),
        "<forward><duration>1</duration></forward>".into(),
        build_note("D4", 1, ""),
        "<backup><duration>4</duration></backup>".into(),
        build_note("C3", 4, "<voice>2</voice>"),
    ];
    let second_measure = [
        "<attributes><divisions>6</divisions></attributes>".into(),
        build_note("F4", 2, ""),
        build_note("G4", 22, ""),
    ];
    let score = read_measures(&[&first_measure.concat(), &second_measure.concat()]);
    assert_eq!(format_melody(&score), "64@0+1 62@3+1 65@4+1/3 67@13/3+11/3");
    assert_eq!(score.parts[0].notes.len(), 6);
}

#[test]
fn harmony_offset_and_display_text_are_read() {
    let build_harmony = |children: &str| {
        format!(
            "<harmony><root><root-step>B</root-step><root-alter>-1</root-alter></root>{children}</harmony>"
        )
    };
    let flat_ninth = "<degree><degree-value>9</degree-value><degree-alter>-1</degree-alter><degree-type>add</degree-type></degree>";
    let measure = build_harmony(r#"<kind text="Δ7">major-seventh</kind>"#)
        + &build_harmony(&format!("<kind>dominant</kind>{flat_ninth}<offset>2</offset>"))
        + &build_whole_note("C4");
    assert_eq!(format_chords(&read_measures(&[&measure]).chart), "BbΔ7@0 Bb7(b9)@2");
}

#[test]
fn transpose_is_applied_and_octave_shift_is_ignored() {
    let measure = [
        "<attributes><key><fifths>0</fifths></key><transpose><diatonic>-1</diatonic><chromatic>-2</chromatic><octave-change>-1</octave-change></transpose></attributes>",
        r#"<direction><direction-type><octave-shift type="down"/></direction-type></direction>"#,
        "<harmony><root><root-step>C</root-step></root><kind>dominant</kind></harmony>",
        &build_whole_note("C5"),
    ];
    let score = read_measures(&[&measure.concat()]);
    assert_eq!(extract_pitches(&score), [58]);
    assert_eq!(score.chart.initial_key().to_string(), "Bb");
    assert_eq!(format_chords(&score.chart), "Bb7@0");
}

#[test]
fn sound_tempo_is_in_quarter_notes_and_overrides_metronome_mark() {
    let metronome = "<direction-type><metronome><beat-unit>half</beat-unit><per-minute>50</per-minute></metronome></direction-type>";
    let note = build_whole_note("C4");
    let score = read_measures(&[
        &format!(r#"<direction>{metronome}<sound tempo="90"/></direction>{note}"#),
        &format!("<direction>{metronome}</direction>{note}"),
    ]);
    assert_eq!(score.chart.tempo_map.find_tempo_at(PlayedBeats::ZERO), 90.0);
    assert_eq!(score.chart.tempo_map.find_tempo_at(PlayedBeats(4.0)), 100.0);
}

#[test]
fn short_first_measure_is_pickup_without_implicit_attribute() {
    let score = read_measures(&[&build_note("G4", 1, ""), &build_whole_note("C5")]);
    assert_eq!(format_melody(&score), "67@0+1 72@1+4");
    assert_eq!(score.chart.bars[0].missing_length.to_f64(), 3.0);
}

#[test]
fn ending_applies_to_multiple_passes() {
    let build_ending = |passes, pitch, repeat| {
        format!(
            r#"<barline><ending number="{passes}" type="start"/></barline>{}<barline><ending number="{passes}" type="stop"/>{repeat}</barline>"#,
            build_whole_note(pitch)
        )
    };
    let score = read_measures(&[
        &build_whole_note("C4"),
        &build_ending("1, 2", "D4", r#"<repeat direction="backward"/>"#),
        &build_ending("3", "E4", ""),
    ]);
    assert_eq!(format_unfolded_letters(&score), "CDCDCE");
    assert_eq!(extract_pitches(&score).len(), 3);
}

#[test]
fn text_direction_sets_jump_unless_it_only_mentions_one() {
    let score = read_measures(&[
        &build_whole_note("C4"),
        &(build_text_direction("Segno")
            + &build_whole_note("D4")
            + &build_text_direction("tacet on D.S.")),
        &(build_whole_note("E4") + &build_text_direction("Fine")),
        &(build_whole_note("F4") + &build_text_direction("D.S. al Fine")),
    ]);
    assert_eq!(format_unfolded_letters(&score), "CDEFDE");
}

#[test]
fn da_capo_takes_repeats_unless_marked_senza_replica() {
    let repeated_measure = build_whole_note("C4")
        + &build_text_direction("Fine")
        + r#"<barline><repeat direction="backward"/></barline>"#;
    for (jump, expected) in [("D.C. al Fine", "CCDCC"), ("D.C. senza replica", "CCDC")] {
        let jump_measure = build_whole_note("D4") + &build_text_direction(jump);
        let score = read_measures(&[&repeated_measure, &jump_measure]);
        assert_eq!(format_unfolded_letters(&score), expected);
    }
}

#[test]
fn empty_key_signature_is_replaced_by_estimated_key() {
    let build_natural = |pitch| build_note(pitch, 1, "");
    let build_flat = |pitch| build_natural(pitch).replace("<octave>", "<alter>-1</alter><octave>");
    let notes = [
        build_flat("E4"),
        build_natural("G4"),
        build_flat("B4"),
        build_flat("A4"),
        build_natural("F4"),
        build_natural("D4"),
        build_flat("B3"),
        build_flat("E4"),
    ]
    .concat();
    for (fifths, expected) in [(0, "Eb"), (-2, "Bb")] {
        let attributes = format!("<attributes><key><fifths>{fifths}</fifths></key></attributes>");
        let score = read_measures(&[&(attributes + &notes), &notes, &notes]);
        assert_eq!(score.chart.initial_key().to_string(), expected);
    }
}

#[test]
fn ties_tuplets_fermatas_and_phrases_are_read() {
    let triplet_eighth = "<type>eighth</type><time-modification><actual-notes>3</actual-notes><normal-notes>2</normal-notes></time-modification>";
    let build_triplet_note =
        |pitch, children: &str| build_note(pitch, 85, &format!("{triplet_eighth}{children}"));
    let measure = [
        "<attributes><divisions>256</divisions></attributes>".into(),
        build_triplet_note("C4", r#"<notations><slur type="start"/></notations>"#),
        build_triplet_note("D4", ""),
        build_triplet_note("E4", r#"<tie type="start"/>"#),
        build_note("E4", 768, r#"<notations><fermata/><slur type="stop"/></notations>"#),
    ];
    let score = read_measures(&[&measure.concat()]);
    assert_eq!(format_melody(&score), "60@0+1/3 62@1/3+1/3 64@2/3+10/3");
    let melody = extract_melody(&score);
    assert!(melody[0].starts_phrase);
    assert!(melody[2].fermata && melody[2].ends_phrase);
}

#[test]
fn parts_are_aligned_despite_short_measure_or_overlong_rest() {
    let score = read_score(build_document(&[
        &[&build_whole_note("C4"), &build_whole_note("D4")],
        &[&build_note("C5", 2, ""), &build_whole_note("D5")],
        &["<note><rest/><duration>8</duration></note>", &build_whole_note("D3")],
    ]));
    assert_eq!(format_melody(&score), "72@0+2 74@4+4");
}

#[test]
fn errors_name_location_value_and_expectation() {
    let valid = build_document(&[&[&build_whole_note("C4"), &build_whole_note("D4")]]);
    assert_eq!(
        read_error_message(&valid[..valid.len() - 30]),
        "line 4: truncated file: expected the closing tag of the root element"
    );
    assert_eq!(
        read_error_message(valid.replace(">D<", ">H<")),
        "bar 2: invalid value \"H\" in <step>: expected a letter from A to G"
    );
    assert_eq!(
        read_error_message(valid.replace("<duration>4", "<duration>-4")),
        "bar 1: invalid value \"-4\" in <duration>: expected a number of 0 or more"
    );
    let message = read_error_message(valid.replacen("</pitch>", "", 1));
    assert!(message.starts_with("line 3: invalid XML"), "{message}");
    assert_eq!(
        read_error_message(build_document(&[&["<note><unpitched/><duration>1</duration></note>"]])),
        "the piece has only percussion: expected pitched notes or chords"
    );
}

#[test]
fn input_over_limit_is_rejected() {
    let deep_nesting = build_document(&[&[&("<a>".repeat(100_000) + &"</a>".repeat(100_000))]]);
    let oversized_entry =
        build_archive(&[CONTAINER_ENTRY, ("b/real.txt", &vec![b' '; MAX_FILE_BYTES + 1])]);
    let overlong_note = build_document(&[&[&build_note("C4", 4_000_000_000, "")]]);
    for file in [deep_nesting.into_bytes(), oversized_entry, overlong_note.into_bytes()] {
        assert_eq!(read_first_piece(file).unwrap_err().kind, ReadErrorKind::OverLimit);
    }
}

#[test]
fn tie_from_shorter_chord_note_extends_to_next_chord() {
    let chord = build_whole_note("C4") + &build_note("G4", 2, r#"<chord/><tie type="start"/>"#);
    assert_eq!(format_melody(&read_measures(&[&chord, &build_whole_note("G4")])), "67@0+8");
}

#[test]
fn writer_pads_bar_that_ends_inside_tuplet() {
    let original = read_score("X:1\nM:2/4\nL:1/4\nK:C\nC (3::2D/E/|\"G\"F2|");
    let decoded = read_score(write_score(&original));
    assert_eq!(format_melody(&decoded), "60@0+1 62@1+1/3 64@4/3+1/3 65@2+2");
    assert_eq!(format_chords(&decoded.chart), "G@2");
}

#[test]
fn rest_bar_longer_than_meter_round_trips() {
    let original = read_score("X:1\nM:2/4\nL:1/4\nK:C\nC2|z4|D2|");
    assert_eq!(format_melody(&read_score(write_score(&original))), "60@0+2 62@6+2");
}

#[test]
fn writer_moves_fifth_voice_to_second_staff() {
    let decoded = read_score(write_score(&read_score("X:1\nK:C\n[C5E4G3c2e]|")));
    let note_counts: Vec<_> = decoded.parts.iter().map(|part| part.notes.len()).collect();
    assert_eq!(note_counts, [4, 1]);
}

#[test]
fn eighth_notes_rounded_by_odd_divisions_get_exact_durations() {
    let first_measure = [
        "<attributes><divisions>17</divisions></attributes>".into(),
        build_note("C4", 51, ""),
        build_note("D4", 8, "<type>eighth</type>"),
        build_note("E4", 8, r#"<type>eighth</type><tie type="start"/>"#),
    ];
    let score = read_measures(&[&first_measure.concat(), &build_note("E4", 68, "")]);
    assert_eq!(format_melody(&score), "60@0+3 62@3+1/2 64@7/2+9/2");
}

#[test]
fn first_direction_that_names_a_feel_sets_it() {
    let measures =
        ["Medium Swing", "Latin"].map(|text| build_text_direction(text) + &build_whole_note("C4"));
    assert_eq!(read_measures(&[&measures[0], &measures[1]]).chart.feel, Some(Feel::Swing));
}
