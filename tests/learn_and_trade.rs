//! End-to-end tests of `bob learn`, `bob trade` and `bob thesis`.

mod common;

use common::TestDirectory;

/// Returns the indices of the 4/4 bars in which the part `part_name` of `file_name` starts a note.
fn list_played_bars(directory: &TestDirectory, file_name: &str, part_name: &str) -> Vec<usize> {
    let performance = directory.read_performance(file_name);
    let part = performance.parts.iter().find(|part| part.name == part_name).unwrap();
    let mut bar_indices: Vec<_> =
        part.notes.iter().map(|note| note.onset.to_f64() as usize / 4).collect();
    bar_indices.dedup();
    bar_indices
}

#[test]
fn learn_uses_the_selected_bars_and_mode_counts() {
    let directory = TestDirectory::new();
    directory.run_bob(
        "learn solos.abc --piece bebop --chart blues.txt --bars 1-3,13-20 --modes 3,2,1 -o me.bob",
    );
    let report = directory.get_json_report("me.bob");
    assert_eq!(report["bars"], 11);
    assert_eq!(report["perceptions"][3]["bar"], 13);
    for (view, mode_count, bin_count) in
        [("pitch_class", 3, 12), ("interval", 2, 13), ("direction", 1, 27)]
    {
        let modes = report["views"][view]["modes"].as_array().unwrap();
        assert_eq!(modes.len(), mode_count, "{view}");
        assert_eq!(modes[0]["probabilities"].as_array().unwrap().len(), bin_count, "{view}");
        let total_weight: f64 = modes.iter().map(|mode| mode["weight"].as_f64().unwrap()).sum();
        assert!((total_weight - 1.0).abs() < 1e-9, "{view}: {total_weight}");
    }
    let mode_name = report["views"]["pitch_class"]["modes"][0]["name"].as_str().unwrap();
    assert!(!mode_name.is_empty() && directory.run_bob("show me.bob").contains(mode_name));
}

#[test]
fn html_report_escapes_the_player_name() {
    let directory = TestDirectory::new();
    directory.run_bob("learn solos.abc -o a&b.bob");
    directory.run_bob("show a&b.bob -o report.html");
    assert!(directory.read_text("report.html").contains("<h1>a&amp;b</h1>"));
}

#[test]
fn trade_alternates_turns_until_the_last_call_is_answered() {
    let directory = TestDirectory::new();
    directory
        .run_bob("trade solos.abc --piece 1 --chart blues.txt --turn 8 --engine thesis -o out.mid");
    assert_eq!(directory.read_part_names("out.mid"), ["Player", "BoB", "Bass", "Piano", "Drums"]);
    let list_bars = |part_name| list_played_bars(&directory, "out.mid", part_name);
    assert_eq!(list_bars("Player"), Vec::from_iter((0..8).chain(16..24)));
    assert_eq!(list_bars("BoB"), Vec::from_iter((8..16).chain(24..32)));
    assert_eq!(list_bars("Bass"), Vec::from_iter(0..=32));
}

#[test]
fn trade_recovers_the_chords_and_notation_of_a_swung_take() {
    let directory = TestDirectory::new();
    directory.run_bob("trade solos.abc --piece 1 --chart blues.txt -o swung.mid");
    directory.run_bob("trade solos.abc --piece 1 --chart blues.txt -o expected.musicxml");
    directory.run_bob("trade swung.mid -o transcribed.musicxml");
    let expected = directory.read_performance("expected.musicxml");
    let transcribed = directory.read_performance("transcribed.musicxml");
    let list_notes = |performance: &bob_music::Performance| -> Vec<_> {
        performance.parts[0].notes.iter().map(|note| (note.onset, note.pitch)).collect()
    };
    assert!(!list_notes(&expected).is_empty() && !expected.chart.chords.is_empty());
    assert_eq!(list_notes(&transcribed), list_notes(&expected));
    assert_eq!(transcribed.chart.chords, expected.chart.chords);
}

#[test]
fn first_bar_aligns_a_late_take_with_the_chart() {
    let directory = TestDirectory::new();
    directory.write_file("late.abc", "X:1\nK:C\nZ4|CDEF GABc|CDEF GABc|");
    let trade = "trade late.abc --chart blues.txt -o out.mid";
    directory.assert_error_names(trade, &["late.abc", "--first-bar"]);
    directory.run_bob(&format!("{trade} --first-bar 5 --engine thesis"));
    assert_eq!(list_played_bars(&directory, "out.mid", "BoB"), [8, 9]);
    assert_eq!(directory.read_performance("out.mid").chart.chords[0].onset.to_f64(), 16.0);
}

#[test]
fn wav_output_spans_the_trade_without_clipping_or_silence() {
    const SAMPLES_PER_SECOND: usize = 2 * 44_100;

    let directory = TestDirectory::new();
    directory.run_bob("trade solos.abc --piece 1 --chart blues.txt --tempo 240 -o out.wav");
    let reader = hound::WavReader::open(directory.resolve_path("out.wav")).unwrap();
    let samples: Vec<i16> = reader.into_samples().map(Result::unwrap).collect();
    let peaks: Vec<u16> = samples
        .chunks(SAMPLES_PER_SECOND)
        .map(|second| second.iter().map(|sample| sample.unsigned_abs()).max().unwrap())
        .collect();
    assert_eq!(peaks.len(), 28, "expected 24 seconds of trading and 4 for the final chord");
    assert!(peaks[..24].iter().all(|peak| (5000..32_600).contains(peak)), "{peaks:?}");
}

#[test]
fn seed_determines_the_output_at_any_thread_count() {
    let directory = TestDirectory::new();
    let learn_and_trade = |thread_count, seed: u32| {
        for arguments in [
            "learn solos.abc -o me.bob",
            "trade solos.abc --piece 2 --chart blues.txt --player me.bob -o out.mid",
        ] {
            directory.run_with_threads(&format!("{arguments} --seed {seed}"), thread_count);
        }
        (directory.read_bytes("me.bob"), directory.read_bytes("out.mid"))
    };
    let (player_bytes, midi_bytes) = learn_and_trade(1, 5);
    let (parallel_player_bytes, parallel_midi_bytes) = learn_and_trade(3, 5);
    assert!(player_bytes == parallel_player_bytes && midi_bytes == parallel_midi_bytes);
    let (_, reseeded_midi_bytes) = learn_and_trade(1, 6);
    assert!(midi_bytes != reseeded_midi_bytes);
}

#[test]
fn version_1_player_file_loads_completely() {
    let directory = TestDirectory::new();
    directory.copy_from_repository("tests/players/version-1.bob", "old.bob");
    let report = directory.get_json_report("old.bob");
    assert_eq!(report["bars"], 11);
    assert_eq!(report["views"]["pitch_class"]["counts"], 73);
    directory.run_bob("trade solos.abc --piece 3 --chart blues.txt --player old.bob -o out.mid");
}

#[test]
fn invalid_input_gives_a_one_line_error_and_leaves_the_output_unchanged() {
    let directory = TestDirectory::new();
    directory.run_bob("learn solos.abc -o me.bob");
    let player_json = directory.read_text("me.bob");
    directory.write_file("blank.mid", "");
    directory.write_file("letter.mid", "Dear Sir");
    directory.write_file("short.abc", "X:1\nK:C\nCDEF GABc|c8|");
    directory.write_file("future.bob", player_json.replace("\"version\":1", "\"version\":2"));
    directory.write_file("truncated.bob", &player_json[..500]);
    for (arguments, expected_fragments) in [
        ("learn missing.mid -o me.bob", &["missing.mid"][..]),
        ("learn blank.mid -o me.bob", &["blank.mid", "empty"]),
        ("learn letter.mid -o me.bob", &["letter.mid", "MusicXML", "MIDI"]),
        ("learn blues.txt -o me.bob", &["blues.txt", "no notes"]),
        ("learn short.abc -o me.bob", &["4 bars", "1"]),
        ("learn solos.abc --bars 1-8,90-99 -o me.bob", &["--bars", "90", "24"]),
        ("learn solos.abc -o solos.abc", &["solos.abc", ".bob"]),
        ("show solos.abc", &["solos.abc", "player file", "bob learn"]),
        ("show future.bob", &["future.bob", "version 2"]),
        ("show truncated.bob", &["truncated.bob", "player file", "column 500"]),
        ("trade solos.abc -o out.mid", &["solos.abc", "--piece", "Bebop lines"]),
        ("trade solos.abc --piece 1 -o solos.abc", &["solos.abc", "input"]),
        ("trade solos.abc --piece 1 -o missing/out.mid", &["missing/out.mid"]),
        ("jam --no-open --port 0 --player truncated.bob", &["truncated.bob", "column 500"]),
    ] {
        directory.assert_error_names(arguments, expected_fragments);
    }
    assert_eq!(directory.read_text("me.bob"), player_json);
}

#[test]
fn player_file_stores_the_segments_and_ties_options() {
    let directory = TestDirectory::new();
    let learn_player = |options: &str| {
        directory.run_bob(&format!("learn solos.abc --chart blues.txt {options} -o me.bob"))
    };
    let get_report_count = |pointer: &str| {
        directory.get_json_report("me.bob").pointer(pointer).unwrap().as_u64().unwrap()
    };
    learn_player("--modes thesis");
    let bar_count = get_report_count("/segments");
    let leaf_count = get_report_count("/views/pitch_class/counts");

    learn_player("--ties apart");
    assert!(get_report_count("/views/pitch_class/counts") < leaf_count);

    let stdout = learn_player("--segments phrases");
    let phrase_count = get_report_count("/segments");
    assert!(phrase_count < bar_count);
    assert!(stdout.contains(&format!("from {phrase_count} phrases")), "{stdout}");
    directory.run_bob("trade solos.abc --piece 1 --player me.bob --engine thesis -o out.mid");
}

#[test]
fn thesis_variants_change_the_answer_and_require_the_thesis_engine() {
    let directory = TestDirectory::new();
    let trade = "trade solos.abc --piece bebop --chart blues.txt --turn 2 -o out.mid";
    let trade_with_variant = |variant: &str| {
        directory.run_bob(&format!("{trade} --engine thesis {variant}"));
        directory.read_bytes("out.mid")
    };
    let default_answer = trade_with_variant("");
    for variant in ["--chain exact", "--goals predict", "--without updating"] {
        assert!(trade_with_variant(variant) != default_answer, "{variant}");
    }
    directory.assert_error_names(&format!("{trade} --chain exact"), &["--chain", "--engine"]);
}

#[test]
fn thesis_tables_and_curves_match_the_report_and_escape_the_player_name() {
    let directory = TestDirectory::new();
    directory.run_bob("learn solos.abc --piece bebop --modes 3,2,2 -o a&b.bob");
    assert!(directory.run_bob("thesis a&b.bob -o tables.json -o curves.svg").contains("Table 6.9"));
    let tables = directory.read_json("tables.json");
    let report = directory.get_json_report("a&b.bob");
    let expected_cost = report["views"]["pitch_class"]["cost"].as_f64().unwrap();
    assert_eq!(tables["5.8"][0]["modes"], 3);
    assert_eq!(tables["5.10"][0]["cost"], expected_cost);
    directory.run_bob("show a&b.bob -o report.svg");
    assert!(directory.read_text("curves.svg").contains(">a&amp;b<"));
    assert_eq!(directory.read_text("report.svg"), directory.read_text("curves.svg"));
}

#[test]
fn output_named_from_the_title_does_not_overwrite_the_input() {
    let directory = TestDirectory::new();
    directory.run_bob("convert solos.abc --piece 1 -o first.abc");
    let take_text = directory.read_text("first.abc").replace("Bebop lines", "solo");
    directory.write_file("solo.abc", &take_text);
    directory
        .assert_error_names("trade solo.abc --chart blues.txt -o {}.abc", &["solo.abc", "input"]);
    assert_eq!(directory.read_text("solo.abc"), take_text);
}
