//! Tests of the ways in which people type text charts.

mod common;

use bob_formats::chart::write_chart;
use bob_formats::{Format, Location, Strictness, read_pieces, read_pieces_with_strictness};
use bob_music::{Chart, Feel, PlayedBeats};
use common::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Formats the unfolded chart of `text` as `C | F G`, with the symbols of each bar.
fn read_bars(text: &str) -> String {
    let chart = read_score(text).unfold_repeats().unwrap().chart;
    let format_bar = |bar| {
        let symbols = chart.iter_bar_chords(bar).map(|(_, c)| c.map_or("NC", |c| &c.symbol));
        symbols.collect::<Vec<_>>().join(" ")
    };
    chart.bars.iter().map(format_bar).collect::<Vec<_>>().join(" | ")
}

fn read_remarks(text: &str) -> Vec<String> {
    read_pieces(text.as_bytes()).unwrap()[0].remarks.iter().map(ToString::to_string).collect()
}

fn format_sections(chart: &Chart) -> String {
    let sections = chart.section_names.iter().map(|(index, name)| format!("{name}@{index}"));
    sections.collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_bars(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(read_bars(text), *expected, "{text:?}");
    }
}

#[test]
fn symbol_with_plus_or_dot_is_not_an_ending() {
    assert_bars(&[
        ("| F6 | D7+9 | Bb+7 E7 | G7+5 |", "F6 | D7+9 | Bb+7 E7 | G7+5"),
        ("|: C |1,2. D :| x3 | 3) E |", "C | D | C | D | C | E"),
        ("|: C |1 D :|2 E |", "C | D | C | E"),
        ("|: C |\n1. | D :|\n2. | E |", "C | D | C | E"),
        ("1 | C | D |\n3 | E |", "C | D | E"),
    ]);
}

#[test]
fn lower_case_root_is_minor_only_beside_capitals() {
    assert_bars(&[
        ("| G | e | a7/g | bm7 | dsus4 |", "G | Em | Am7/g | Bm7 | Dsus4"),
        ("| g | e7 | am | bb7 | b7 |", "G | E7 | Am | Bb7 | B7"),
    ]);
}

#[test]
fn german_name_makes_b_flat() {
    assert_bars(&[
        ("| B7 | G/H | F/B | h |", "Bb7 | G/B | F/Bb | Bm"),
        ("| Fis7 | Es | Asus4 | As | B |", "F#7 | Eb | Asus4 | Ab | Bb"),
        ("| B7 | Bh7 | Esus |", "B7 | Bh7 | Esus"),
    ]);
    assert_eq!(read_score("Key: h-Moll\n| Hm |").chart.initial_key().to_string(), "Bm");
    assert_eq!(read_score("Key: B\n| B | H7 |").chart.initial_key().to_string(), "Bb");
    assert_eq!(
        read_remarks("| H |\n| B | B7 |"),
        ["line 2: read B as B♭: the chart has German note names such as H (2 times)"]
    );
}

#[test]
fn degrees_are_read_in_the_current_key() {
    assert_bars(&[
        ("Key: Eb\n| 1 6m | 2-7 57 | 1/3 | b7 4maj7 |", "Eb Cm | F-7 Bb7 | Eb/G | Db Abmaj7"),
        ("Key: G\n|: 1 | 1. 5⁷ :| 2. 4 |", "G | D7 | G | C"),
        ("Key: D\n| Imaj7 | V7/ii | ii7 | bVII | viiø7 |", "Dmaj7 | B7 | Em7 | C | C#ø7"),
        ("Key: Am\n| i | VI bVI | VII | vii°7 | V7 |", "Am | F | G | G#°7 | E7"),
        ("Key: C\n| I |\nKey: F\n| I |", "C | F"),
        ("Key: A\n1 4 5 1", "A | D | E | A"),
    ]);
}

#[test]
fn detached_suffix_joins_its_chord() {
    assert_bars(&[
        ("| D min7 G 7 | Eb maj7 #11 | A7 b9 | F7 (b9) |", "Dmin7 G7 | Ebmaj7#11 | A7b9 | F7(b9)"),
        ("| D add 9 | E Add9 | F Dim |", "Dadd9 | EAdd9 | FDim"),
        ("| C (A7) | C add9 |", "C | Cadd9"),
    ]);
}

#[test]
fn dots_and_dashes_are_beats() {
    let expected = "D@0 A@3 E@4";
    for bars in ["| D . . A | E . . . |", "| D..A | E... |", "| D - - A | E - - - |"] {
        assert_eq!(format_chords(&read_score(bars).chart), expected, "{bars}");
    }
}

#[test]
fn chordpro_grid_is_read_and_its_lyrics_are_skipped() {
    let text = "{t: Hymn}\n{key: D}\n{time: 3/4}\n[D]Some [A]words\n{start_of_grid: Intro}\n\
                || D . . | G . A | %% . . | . . . | % . . |.\n{end_of_grid}";
    assert_eq!(read_bars(text), "D | G A | D | G A | G A");
    let chart = read_score(text).chart;
    assert_eq!((chart.title.as_str(), format_sections(&chart).as_str()), ("Hymn", "Intro@0"));
    assert_eq!(
        read_remarks(text),
        ["line 4: skipped a line of lyrics, whose chords have no lengths"]
    );
}

#[test]
fn repeat_count_applies_to_its_line_section_or_repeat_sign() {
    assert_bars(&[
        ("| D |\n| E | A | (x3)", "D | E | A | E | A | E | A"),
        ("| D |\n| E | (2 times)\n| A | 2x (softly)", "D | E | E | A | A"),
        ("|: D |\n| E :| x3", "D | E | D | E | D | E"),
        ("Verse x2\n| D |\n| E |\n[Chorus]\n| A |", "D | E | D | E | A"),
        ("| D | repeat 3 times\n| E | [softly]", "D | D | D | E"),
        ("Tag x2\n| D |\nBridge: (1 bar)\n| E |", "D | D | E"),
        ("D E\nG A x2", "D | E | G | A | G | A"),
        ("|: D | :| E |", "D | D | D | D | E"),
    ]);
}

#[test]
fn chords_without_bar_lines_last_a_bar_each() {
    assert_bars(&[
        ("A\nC-Am-F\nI am here\nB\nG D", "C | Am | F | G | D"),
        ("Time: 3/4\nC / G F / /", "C G | F"),
        ("Dm G7 C C", "Dm | G7 | C | C"),
        ("Verse: G - D - Em\nla la la\nC %", "G | D | Em | C | C"),
    ]);
}

#[test]
fn directions_are_read_in_any_quotation_marks_and_after_bar_lines() {
    for text in [
        "| D | E “Fine” | A „D.C. al Fine“ |",
        "| D | E | \"Fine\"\n| A | D.C. al Fine",
        "| D | E (Fine) | A |\nD.C. al Fine",
    ] {
        assert_eq!(read_bars(text), "D | E | A | D | E", "{text}");
    }
}

#[test]
fn section_names_are_kept_and_written_back() {
    for (text, expected) in [
        ("Intro\n| D | E |\n\nVerse 2\n| G | A |", "Intro@0 Verse 2@2"),
        ("A1 | D | E |\nA2 | G | A |", "A1@0 A2@2"),
        ("A | D | E |\nB | G | A |", "A@0 B@2"),
        ("A\n| D | E |\nB\n| G | A |", "A@0 B@2"),
        ("[Head] | D | E |\nShout: | G | A | (last time)", "Head@0 Shout@2"),
        ("Tune: | D | E | G | A |", "Tune@0"),
        ("D | E |\nG | A |", ""),
    ] {
        assert_eq!(read_bars(text), "D | E | G | A", "{text}");
        let chart = read_score(text).chart;
        assert_eq!(format_sections(&chart), expected);
        assert_eq!(format_sections(&chart.extract_chorus().unwrap()), expected);
        assert_eq!(format_sections(&read_score(write_chart(&chart)).chart), expected);
    }
    assert_bars(&[("A | D | E |", "A | D | E"), ("A | D\nB | E", "A | D | B | E")]);
}

#[test]
fn lines_above_the_bars_are_title_composer_and_feel() {
    let text =
        "Key Largo Nights\nby Ann Steven\nSlow bossa\nKey of F\n96 BPM\nTempo 96\n3/4\n| F |";
    let chart = read_score(text).chart;
    assert_eq!((chart.title.as_str(), chart.composer.as_str()), ("Key Largo Nights", "Ann Steven"));
    assert_eq!((chart.feel, chart.compute_mean_tempo().round()), (Some(Feel::Bossa), 96.0));
    assert_eq!(chart.bars[0].meter.to_string(), "3/4");
    assert_eq!(read_score(write_chart(&chart)).chart, chart);
    for title in ["Am I Late", "A Train", "Bb Blues", "Bridge Street", "Etude (120 bpm)", "Go"] {
        assert_eq!(read_score(format!("{title}\n| F |")).chart.title, title);
    }
}

#[test]
fn tempo_header_accepts_words_and_units() {
    for (header, bpm, feel) in [
        ("Tempo: Medium-up swing (♩ = 184)", 184.0, Some(Feel::Swing)),
        ("Style: Gospel\nTempo: Allegro con brio 140", 140.0, None),
        ("Tempo: ♩. = 60", 90.0, None),
        ("Key: G, Tempo: ca. 72bpm  Feel: funk", 72.0, Some(Feel::Funk)),
    ] {
        let chart = read_score(format!("{header}\n| G |")).chart;
        assert_eq!((chart.tempo_map.find_tempo_at(PlayedBeats::ZERO), chart.feel), (bpm, feel));
    }
}

#[test]
fn skipped_input_has_a_remark_with_its_line() {
    assert_eq!(
        read_remarks("Capo: 3\nTempo: Slow\n| D \"softly\" | E (B7) | (vamp)\nChorus"),
        [
            "line 1: ignored the header \"Capo: 3\"",
            "line 2: set no tempo from \"Slow\", which has no number",
            "line 3: skipped the text \"softly\"",
            "line 3: skipped an alternative chord in parentheses",
            "line 3: skipped the text \"vamp\"",
            "line 4: skipped the section \"Chorus\", which has no bars",
        ]
    );
    assert!(read_remarks("Song\nAnon\nVerse\n|: D | E :| x3\n# comment").is_empty());
}

#[test]
fn each_title_starts_a_tune_with_its_own_conventions_and_errors() {
    let text = "Title: P\nTime: 3/4\n| H7 |\n\nKey: E\nTitle: Q\n| B7 |\nTitle: R\n| X |";
    let pieces = read_pieces(text.as_bytes()).unwrap();
    assert_eq!(pieces.iter().map(|piece| piece.title.as_str()).collect::<String>(), "PQR");
    let second_chart = pieces[1].music.as_ref().unwrap().chart();
    assert_eq!(format_chords(second_chart), "B7@0");
    assert_eq!(second_chart.initial_key().to_string(), "E");
    assert_eq!(second_chart.bars[0].meter.to_string(), "4/4");
    assert_eq!(pieces[2].music.as_ref().unwrap_err().location, Location::Line(9));
}

#[test]
fn invalid_input_is_rejected_with_its_line_and_token() {
    for (line, token) in [
        ("Time: 3/7", "3/7"),
        ("Tempo: 12O", "12O"),
        ("Tempo: 120-130", "120-130"),
        ("D / A", "D / A"),
        ("| D99 |", "D99"),
        ("| D (A7 | G |", "(A7"),
        ("| D7(b9 |", "D7(b9"),
        ("| D A7) |", "A7)"),
        ("| D \"Fine |", "\"Fine"),
        ("| D {A4 |", "{A4"),
        ("| 5 | D |", "5"),
        ("| D | X7 |", "X7"),
        ("| 2 D |", "2"),
        ("| 99. D |", "99."),
        ("| Q+1 D |", "Q+1"),
        ("| D % |", "%"),
        ("| D - A |", "-"),
        ("| D x2 | A |", "x2"),
        ("| IV |", "IV"),
        ("| D | A | Gx", "Gx"),
        ("Dmja7 | A |", "Dmja7"),
        ("D A Gmja7", "Gmja7"),
    ] {
        let error = read_first_piece(format!("| G |\n{line}")).unwrap_err();
        assert_eq!((error.line_number(), error.token.as_deref()), (Some(2), Some(token)), "{line}");
    }
}

#[test]
fn prose_lyrics_and_tables_are_not_detected_as_charts() {
    for text in [
        "Title: Notes\nA list of the files in this directory.\n",
        "Run `ls | wc` to count the files.",
        "| A | B |\n|---|---|\n| 1 | 2 |",
        "Verse\nAm I the one\nDo do do\nAh Ah Ah\nA\nGo Go Go",
        "1 2 3 4\n5 6 7 1",
        "C,4\nD,4\nE,4",
        "e|---0---|\nB|---1---|",
        "Charts\nEach file is a chart.\nType the bars as follows.\n| C | F |\nThen save the file.",
    ] {
        assert_eq!(Format::detect_from_bytes(text.as_bytes()), None, "{text}");
    }
    for text in ["| C | Xyz |", "C F G", "Key: C\n| 1 | 4 |", "| N.C. |", "Song\nAnon\n| c |"] {
        assert_eq!(Format::detect_from_bytes(text.as_bytes()), Some(Format::TextChart), "{text}");
    }
}

/// The roots of the random charts, which are in F major, in each notation.
const ROOTS: [[&str; 8]; 5] = [
    ["F", "G", "A", "Bb", "C", "D", "Eb", "B"],
    ["F", "G", "A", "B♭", "C", "D", "E♭", "B"],
    ["F", "G", "A", "B", "C", "D", "Es", "H"],
    ["1", "2", "3", "4", "5", "6", "b7", "#4"],
    ["I", "II", "III", "IV", "V", "VI", "bVII", "#IV"],
];
/// The spellings of each quality, of which the first is the reference.
const QUALITIES: [&[&str]; 9] = [
    &["", "maj"],
    &["m", "-", "min", " m"],
    &["7", "⁷", "dom7"],
    &["maj7", "M7", "Δ", "^7", "ma7", "7M", " maj7"],
    &["m7", "-7", "mi7", " min7"],
    &["m7b5", "ø", "h7", "m7(♭5)", "m7(5-)"],
    &["dim7", "°7", "o7"],
    &["7#5", "7+", "+7", "aug7", "7+5"],
    &["mM7", "m(maj7)", "m(7M)", "-Δ"],
];

/// A random chord: the indices of its root, its quality and that quality's spelling.
type ChordSpec = (usize, usize, usize);

/// Spells a chord. Notations 5 and 6 are English with lower-case minor roots, and all lower case.
fn spell_chord((root, quality, spelling): ChordSpec, notation: usize) -> String {
    let suffix = QUALITIES[quality][spelling % QUALITIES[quality].len()];
    let english_root = ROOTS[0][root];
    match (notation, quality) {
        (4, 1) => ROOTS[4][root].to_lowercase(),
        (5, 1) => english_root.to_lowercase(),
        (5, _) => format!("{english_root}{suffix}"),
        (6, _) => format!("{}{suffix}", english_root.to_lowercase()),
        _ => format!("{}{suffix}", ROOTS[notation][root]),
    }
}

/// Writes `bars` in one of five layouts, of which the last has only each bar's first chord.
fn write_random_chart(bars: &[[ChordSpec; 2]], notation: usize, layout: usize) -> String {
    let mut text = String::from("Key: F\n");
    for line in bars.chunks(4) {
        let cells = line.iter().map(|bar| {
            let [first, second] = bar.map(|chord| spell_chord(chord, notation));
            match layout {
                0 | 1 => format!("{first} {second}"),
                2 => format!("{first} / {second} /"),
                3 => format!("{first} . {second} ."),
                _ => first,
            }
        });
        let cells: Vec<_> = cells.collect();
        text += &match layout {
            1 => format!("Verse |{}| (softly)\r\n", cells.join("|")),
            3 => format!("{{start_of_grid}}\n| {} |\n{{end_of_grid}}\n", cells.join(" | ")),
            4 => format!("{}\n", cells.join("  ")),
            _ => format!("| {} |\n", cells.join(" | ")),
        };
    }
    text
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 64, ..Config::default() })]

    #[test]
    fn random_chart_has_same_chords_in_every_spelling(
        random_bars in prop::collection::vec([(0..8_usize, 0..9_usize, 0..420_usize), (0..8_usize, 0..9_usize, 0..420_usize)], 11),
    ) {
        // The first bar has the H and the capital root that identify two of the notations.
        let bars = [vec![[(7, 2, 0), (0, 0, 0)]], random_bars].concat();
        for (notation, layout) in (0..7).flat_map(|notation| (0..5).map(move |layout| (notation, layout))) {
            let text = write_random_chart(&bars, notation, layout);
            let chart = read_score(&text).chart;
            prop_assert_eq!(chart.bars.len(), bars.len(), "{}", text);
            for (bar, specs) in chart.bars.iter().zip(&bars) {
                for half in 0..2 {
                    let (root, quality, _) = specs[if layout == 4 { 0 } else { half }];
                    let expected: bob_music::Chord = spell_chord((root, quality, 0), 0).parse().unwrap();
                    let actual = chart.find_chord_at(bar.start + bar.length.scale_by(half as i64, 2)).unwrap();
                    // Stored files parse the symbol again, without its chart.
                    prop_assert_eq!(&actual.symbol.parse::<bob_music::Chord>().unwrap(), actual);
                    prop_assert_eq!(actual, &bob_music::Chord { symbol: actual.symbol.clone(), ..expected }, "{}", text);
                }
            }
            prop_assert_eq!(&read_score(write_chart(&chart)).chart, &chart);
        }
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 20_000, ..Config::default() })]

    #[test]
    fn random_sequence_of_chart_fragments_does_not_panic(
        fragments in prop::collection::vec(prop::sample::select(&[
            "|", "|", " ", " ", "\n", "\n", ":", "C", "A", "b", "H", "é", "♭", "is", "m", "7", "1", "2.",
            "V", "(", ")", "[", "]", "{", "}", "\"", "’", "/", ".", "-", "%", "x2", "#", "Key:", "Title:",
            "Tempo ", "3/4", "Verse", "Fine", "Coda", "D.C.", "|:", ":|", "moll",
        ][..]), 0..24),
    ) {
        let text = format!("Key: C\n{}", fragments.concat());
        // A tolerant read tries the strict parse first, so this covers both.
        let pieces = read_pieces_with_strictness(text.as_bytes(), Strictness::Tolerant);
        for piece in pieces.into_iter().flatten() {
            if let Ok(mut music) = piece.music {
                write_chart(music.chart());
                music.unfold_repeats().ok();
            }
        }
    }
}
