//! Tests that engrave short tunes and inspect the resulting SVG.

use bob_engrave::{
    EngravedSystem, PatternHighlight, Sheet, System, Transposition, render_sheets_svg,
};
use bob_formats::Music;
use bob_music::{Bar, Beats, Chart, Key, Meter, Mode, Note, Part, Score};
use proptest::prelude::*;
use roxmltree::{Document, Node};

/// Parses an ABC `body` in eighth notes. `fields` is a space-separated header that ends with `K:`.
fn parse_tune(fields: &str, body: &str) -> Score {
    let abc = format!("X:1\nT:Tune\nL:1/8\n{}\n{body}\n", fields.replace(' ', "\n"));
    match bob_formats::read_pieces(abc.as_bytes()).unwrap().remove(0).music {
        Ok(Music::Score(score)) => score,
        other => panic!("expected a score, got {other:?}"),
    }
}

/// Returns the system of the first four bars of the first part.
fn build_system(score: &Score) -> System<'_> {
    System::new(&score.chart, &score.parts[0].notes, 0..4, 1000.0)
}

fn engrave_tune(fields: &str, body: &str) -> String {
    build_system(&parse_tune(fields, body)).engrave_svg().svg
}

fn has_class(node: &Node, class: &str) -> bool {
    node.attribute("class").is_some_and(|classes| classes.split(' ').any(|name| name == class))
}

/// Applies `extract_value` to each element of `svg` that has `class`, in document order.
fn map_elements<T>(svg: &str, class: &str, extract_value: impl Fn(Node) -> T) -> Vec<T> {
    let document = Document::parse(svg).unwrap();
    document.descendants().filter(|node| has_class(node, class)).map(extract_value).collect()
}

fn count_elements(svg: &str, class: &str) -> usize {
    map_elements(svg, class, |_| ()).len()
}

fn collect_attributes(svg: &str, class: &str, attribute: &str) -> Vec<String> {
    map_elements(svg, class, |node| node.attribute(attribute).unwrap().to_owned())
}

fn collect_numbers(svg: &str, class: &str, attribute: &str) -> Vec<f64> {
    map_elements(svg, class, |node| node.attribute(attribute).unwrap().parse().unwrap())
}

fn collect_texts(svg: &str, class: &str) -> Vec<String> {
    map_elements(svg, class, |node| node.text().unwrap_or_default().to_owned())
}

/// Returns `b`, `=` or `#` for the `<use>` element of a flat, a natural or a sharp.
fn decode_accidental(node: Node) -> char {
    match node.attribute("href").unwrap() {
        "#smufl-E260" => 'b',
        "#smufl-E261" => '=',
        "#smufl-E262" => '#',
        href => panic!("expected a flat, a natural or a sharp, got {href}"),
    }
}

/// Formats the accidental of each notehead, with a dot for a notehead that has none.
fn format_accidentals(svg: &str) -> String {
    let find_accidental = |notehead: Node| {
        let accidental = notehead.prev_sibling().filter(|node| has_class(node, "accidental"));
        accidental.map_or('.', decode_accidental)
    };
    String::from_iter(map_elements(svg, "notehead", find_accidental))
}

fn format_key_signatures(svg: &str) -> String {
    String::from_iter(map_elements(svg, "key-signature", decode_accidental))
}

/// Returns the number of noteheads in each beam group. An unbeamed note is a group of one.
fn collect_beam_group_sizes(svg: &str) -> Vec<usize> {
    let group_ids = map_elements(svg, "notehead", |notehead| notehead.parent().unwrap().id());
    group_ids.chunk_by(|a, b| a == b).map(<[_]>::len).collect()
}

#[test]
fn accidental_applies_until_end_of_bar() {
    let svg = engrave_tune("K:F", "=B2 =B2 _B2 _B2 | _B2 =B2 _b2 ^F2 | ^F8 |");
    assert_eq!(format_accidentals(&svg), "=.b..=b##");
}

#[test]
fn accidental_of_note_tied_into_bar_does_not_apply_to_later_notes() {
    let svg = engrave_tune("K:C", "z6 ^F2- | ^F2 ^F4 ^G2- | ^G4 =G4 |");
    assert_eq!(format_accidentals(&svg), "#.##.=");
}

#[test]
fn beam_groups_depend_on_meter() {
    for (meter, body, expected) in [
        ("4/4", "CDEFGABc", &[4, 4][..]),
        ("4/4", "CDE/F/G(3ABcBA", &[2, 3, 3, 2]),
        ("4/4", "CDzFGzBc", &[2, 1, 1, 2]),
        ("3/4", "CDEFGA", &[2, 2, 2]),
        ("5/4", "CDEFGABcde", &[2, 2, 2, 2, 2]),
        ("6/8", "CDEFGA", &[3, 3]),
        ("7/8", "CDEFGAB", &[2, 2, 3]),
        ("6/8", "C|DEFGAB", &[1, 3, 3]),
    ] {
        let svg = engrave_tune(&format!("M:{meter} K:C"), &format!("{body}|"));
        assert_eq!(collect_beam_group_sizes(&svg), expected, "{body}");
    }
}

#[test]
fn beam_hook_points_to_dotted_note() {
    for (body, expects_forward_hook) in [("G/G3/2 z6|", true), ("G3/2G/ z6|", false)] {
        let svg = engrave_tune("M:4/4 K:C", body);
        let paths = collect_attributes(&svg, "beam", "d");
        let start_xs: Vec<_> = paths.iter().map(|path| path.split(' ').next().unwrap()).collect();
        assert_eq!(start_xs.len(), 2);
        assert_eq!(start_xs[0] == start_xs[1], expects_forward_hook);
        assert_eq!(count_elements(&svg, "augmentation"), 1);
    }
}

#[test]
fn tuplet_has_bracket_unless_beam_delimits_it() {
    for (body, expects_bracket) in [
        ("(3CDE z6|", false),
        ("(3C2D2E2 z4|", true),
        ("(3zDE z6|", true),
        ("(3C/D/E/F z6|", false),
    ] {
        let svg = engrave_tune("M:4/4 K:C", body);
        assert!(count_elements(&svg, "tuplet") > 0, "{body}");
        assert_eq!(count_elements(&svg, "bracket") > 0, expects_bracket, "{body}");
    }
}

#[test]
fn stems_point_to_middle_line_and_outer_notes_have_ledger_lines() {
    let svg = engrave_tune("M:4/4 K:C", "A,2 G2 c2 c'2|");
    let notehead_ys = collect_numbers(&svg, "notehead", "y");
    assert_eq!(notehead_ys, [60.0, 30.0, 15.0, -20.0]);
    let stem_tops = collect_numbers(&svg, "stem", "y");
    let is_stem_up: Vec<_> = stem_tops.iter().zip(&notehead_ys).map(|(top, y)| top < y).collect();
    assert_eq!(is_stem_up, [true, true, false, false]);
    assert_eq!(count_elements(&svg, "ledger"), 4);
}

#[test]
fn tie_across_line_break_is_drawn_in_both_rows() {
    let score = parse_tune("M:4/4 K:C", "z4 G4- | G4 z4 |");
    for bars in [0..1, 1..2, 0..2] {
        let svg = System { bar_indices: bars, ..build_system(&score) }.engrave_svg().svg;
        assert_eq!(count_elements(&svg, "tie"), 1);
    }
}

#[test]
fn key_and_meter_changes_are_drawn() {
    let svg = engrave_tune("M:4/4 K:D", "D8 | [K:F] [M:3/4] F6 | F6 |");
    assert_eq!(format_key_signatures(&svg), "##==b");
    assert_eq!(count_elements(&svg, "time-signature"), 4);
}

#[test]
fn transposition_applies_to_notes_key_signature_and_chords() {
    let score = parse_tune("M:4/4 K:Bb", "\"Bb-7\"B,8|");
    for (name, expected_y, expected_signature, expected_chord) in [
        ("concert", 55.0, "bb", "Bb-7"),
        ("bb", 50.0, "", "C-7"),
        ("tenor", 15.0, "", "C-7"),
        ("eb", 30.0, "#", "G-7"),
        ("baritone", -5.0, "#", "G-7"),
        ("bass", -5.0, "bb", "Bb-7"),
    ] {
        let transposition = name.parse().unwrap();
        let svg = System { transposition, ..build_system(&score) }.engrave_svg().svg;
        assert_eq!(collect_numbers(&svg, "notehead", "y"), [expected_y], "{name}");
        assert_eq!(format_key_signatures(&svg), expected_signature, "{name}");
        assert!(svg.contains(&format!("<title>{expected_chord}</title>")), "{name}");
    }
}

#[test]
fn unknown_transposition_error_names_value_and_choices() {
    assert_eq!(
        "tuba".parse::<Transposition>().unwrap_err().to_string(),
        "unknown transposition \"tuba\": expected concert, bb, tenor, eb, baritone or bass"
    );
}

#[test]
fn line_far_outside_staff_uses_octave_clef() {
    let score = parse_tune("M:4/4 K:C", "c4 g4|");
    let svg =
        System { transposition: Transposition::Bass, ..build_system(&score) }.engrave_svg().svg;
    assert_eq!(collect_attributes(&svg, "clef", "href"), ["#smufl-E066"]);
    assert_eq!(collect_numbers(&svg, "notehead", "y"), [25.0, 5.0]);
}

#[test]
fn noteheads_and_accidentals_have_function_class_and_no_style() {
    let svg = engrave_tune("M:4/4 K:C", "\"Dm7\"^CD E2 ^F4|");
    let classes = ["chord", "colour", "approach", "outside"];
    assert_eq!(classes.map(|class| count_elements(&svg, class)), [1, 1, 2, 2]);
    assert!(!svg.contains("<style") && !svg.contains(" style="));
}

#[test]
fn view_box_and_bar_lines_are_constant_as_notes_become_visible() {
    let body = "\"Bb7\"zF GA _e'd' ba | \"Eb7\"(3G,F,G, z2 z4 | z8 | (3Bcd z6 |";
    let score = parse_tune("M:4/4 K:Bb", body);
    let engrave_until = |eighth_count| {
        let visible_until = Some(Beats::EIGHTH * eighth_count);
        System { visible_until, label: Some("You"), ..build_system(&score) }.engrave_svg()
    };
    let read_view_box =
        |system: &EngravedSystem| collect_attributes(&system.svg, "notation", "viewBox");
    let round_bar_lines = |system: &EngravedSystem| -> Vec<f64> {
        system.bar_extents.iter().map(|(_, right)| right.round()).collect()
    };
    let empty_system = engrave_until(0);
    for eighth_count in 1..=32 {
        let system = engrave_until(eighth_count);
        assert_eq!(read_view_box(&system), read_view_box(&empty_system));
        assert_eq!(round_bar_lines(&system), round_bar_lines(&empty_system));
    }
    for (eighth_count, notehead_count, rest_count) in
        [(0, 0, 0), (3, 2, 1), (12, 10, 2), (23, 10, 3), (24, 10, 4)]
    {
        let svg = engrave_until(eighth_count).svg;
        assert_eq!(count_elements(&svg, "notehead"), notehead_count, "{eighth_count}");
        assert_eq!(count_elements(&svg, "rest"), rest_count, "{eighth_count}");
    }
    assert_eq!(collect_texts(&empty_system.svg, "chord-symbol"), ["B", "", "7", "E", "", "7"]);
    let bar_extents = engrave_until(32).bar_extents;
    let widths: Vec<_> = bar_extents.iter().map(|(left, right)| (right - left).round()).collect();
    assert_eq!(widths, [widths[0]; 4]);
}

#[test]
fn cursor_is_at_centre_of_each_notehead_at_its_onset() {
    let score = parse_tune("M:4/4 K:C", "z8 | C2 D/E/^F G4 | A8 |");
    let EngravedSystem { svg, cursor_positions, .. } =
        System { bar_indices: 1..2, ..build_system(&score) }.engrave_svg();
    let times: Vec<_> = cursor_positions.iter().map(|&(time, _)| time).collect();
    assert_eq!(times, [4.0, 5.0, 5.25, 5.5, 6.0, 8.0]);
    let notehead_xs = collect_numbers(&svg, "notehead", "x");
    for (notehead_x, (_, cursor_x)) in notehead_xs.into_iter().zip(cursor_positions) {
        assert!((notehead_x + 6.5 - cursor_x).abs() < 0.1);
    }
}

#[test]
fn alternating_parts_share_staff_and_overlapping_parts_do_not() {
    for (second_voice, expected_staff_count, expected_names) in
        [("z8|D8|z8|", 1, "Ann Bo Ann"), ("z2 G6|D8|z8|", 2, "Ann Bo")]
    {
        let body = format!("V:1 name=\"Ann\"\nC8|z8|E8|\nV:2 name=\"Bo\"\n{second_voice}");
        let sheet = Sheet::new(&parse_tune("M:4/4 K:C", &body), Transposition::Concert);
        let svg = render_sheets_svg(&[sheet]);
        assert_eq!(count_elements(&svg, "clef"), expected_staff_count);
        assert_eq!(collect_texts(&svg, "soloist").join(" "), expected_names);
    }
}

#[test]
fn sheet_draws_repeats_and_counts_hidden_notes() {
    let score = parse_tune("M:2/4 K:C", "|: [CEG]4 |1 D4 :|2 E4 \"^D.C.\"|]");
    let sheet = Sheet::new(&score, Transposition::Concert);
    assert_eq!(sheet.hidden_note_count, 2);
    let svg = render_sheets_svg(&[sheet]);
    assert_eq!(count_elements(&svg, "repeat-dot"), 4);
    assert_eq!(collect_texts(&svg, "direction"), ["D.C.", "1.", "2."]);
}

#[test]
fn pattern_highlight_spans_first_to_last_notehead() {
    let score = parse_tune("M:4/4 K:C", "C2D2E2G2|C2D2E2z2|");
    let occurrences = vec![0..3, 4..7];
    let pattern = PatternHighlight { name: "A".into(), caption: String::new(), occurrences };
    let svg =
        render_sheets_svg(&[Sheet::with_patterns(&score, Transposition::Concert, &[pattern])]);
    let notehead_xs = collect_numbers(&svg, "notehead", "x");
    assert_eq!(collect_numbers(&svg, "pattern", "x"), [notehead_xs[0], notehead_xs[4]]);
    let expected_width = notehead_xs[2] + 13.0 - notehead_xs[0];
    assert!((collect_numbers(&svg, "pattern", "width")[0] - expected_width).abs() < 0.2);
    assert_eq!(collect_texts(&svg, "pattern-name"), ["A 1", "A 2"]);
}

#[test]
fn markup_in_titles_and_labels_is_escaped() {
    let markup = "<b a=\"&\">";
    let mut score = parse_tune("M:4/4 K:C", "C8|");
    score.chart.title = markup.to_owned();
    let svg = System { label: Some(markup), ..build_system(&score) }.engrave_svg().svg;
    assert_eq!(collect_texts(&svg, "soloist"), [markup]);

    let sheet = Sheet::new(&score, Transposition::Concert);
    let headings = map_elements(&sheet.render_html_section(), "plain", |section| {
        section.first_element_child().unwrap().text().unwrap().to_owned()
    });
    assert_eq!(headings, [markup]);
    assert_eq!(collect_texts(&render_sheets_svg(&[sheet]), "title"), [markup]);
}

/// Generates non-overlapping notes of any pitch, each with its own subdivision of the beat.
fn generate_line() -> impl Strategy<Value = Vec<Note>> {
    prop::collection::vec((0..3_i64, 1..9_i64, 1..17_i64, 0..128_u8), 0..24).prop_map(|specs| {
        let mut notes: Vec<Note> = Vec::new();
        for (rest_steps, duration_steps, steps_per_beat, pitch) in specs {
            let previous_end = notes.last().map_or(Beats::ZERO, Note::end);
            let onset = previous_end + Beats::new(rest_steps, steps_per_beat);
            notes.push(Note::new(onset, Beats::new(duration_steps, steps_per_beat), pitch));
        }
        notes
    })
}

/// Generates a bar in any meter and key, which may be shortened to a pickup.
fn generate_first_bar() -> impl Strategy<Value = Bar> {
    (1..13_u32, 1..5_u32, 1..=3_i64, -9..10).prop_map(
        |(numerator, denominator_log2, length_thirds, signature)| {
            let meter = Meter::new(numerator, 1 << denominator_log2).unwrap();
            Bar {
                key: Some(Key::from_signature(signature, Mode::Major)),
                length: meter.length().scale_by(length_thirds, 3),
                ..Bar::from_meter(meter)
            }
        },
    )
}

proptest! {
    #[test]
    fn arbitrary_line_has_all_noteheads_and_increasing_cursor(
        notes in generate_line(),
        first_bar in generate_first_bar(),
        transposition in prop::sample::select(&Transposition::ALL),
        width in prop_oneof![Just(f64::NAN), 0.0..2000.0],
        first_bar_index in 0..4_usize,
    ) {
        let mut chart = Chart::default();
        chart.push_bar(first_bar);
        chart.push_chord_change(Beats::new(1, 8), "F#m7b5/C".parse().ok());
        chart.extend_to_length(notes.last().map_or(Beats::ZERO, Note::end));
        let bars = first_bar_index..first_bar_index + 4;
        let system =
            System { transposition, ..System::new(&chart, &notes, bars, width) }.engrave_svg();
        prop_assert!(system.cursor_positions.is_sorted_by(|a, b| a.0 < b.0 && a.1 < b.1));
        prop_assert!(!system.svg.contains("NaN"));
        prop_assert!(system.bar_extents.iter().all(|&(_, right)| right < system.width + 0.1));

        let score = Score { chart, parts: vec![Part { notes, ..Part::default() }] };
        let svg = render_sheets_svg(&[Sheet::new(&score, transposition)]);
        prop_assert!(count_elements(&svg, "notehead") >= score.parts[0].notes.len());
    }
}
