//! End-to-end tests of `bob generate`, `bob patterns`, `bob harmonize` and `bob counterpoint`.

mod common;

use std::collections::HashSet;

use common::TestDirectory;

/// Six bars and 36 notes. Bars 4 and 5 repeat bars 1 and 2.
const ROUND: &str =
    "X:1\nT:<Round>\nL:1/8\nK:C\nC2G>E cBAG|F3A GEDz|E2d>B AFEC|C2G>E cBAG|F3A GEDz|DGBd c4|\n";

/// Creates a test directory that also holds `round.abc`, `duet.abc` and `jazz.style`.
fn create_directory_with_style() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("round.abc", ROUND);
    directory.copy_from_repository("tests/styles/version-1.abc", "duet.abc");
    directory.run_bob("train solos.abc duet.abc -o jazz.style");
    directory
}

/// Reads the pitches of the first part of the file `name`.
fn read_pitches(directory: &TestDirectory, name: &str) -> Vec<u8> {
    directory.read_performance(name).parts[0].notes.iter().map(|note| note.pitch).collect()
}

#[test]
fn generate_accepts_pins_as_note_names_or_midi_numbers() {
    let directory = create_directory_with_style();
    let original = read_pitches(&directory, "round.abc");
    for method in ["walk", "viterbi", "gibbs", "metropolis"] {
        directory.run_bob(&format!(
            "generate --style jazz.style --from round.abc --method {method} --keep-bars 2 \
             --pin 1=F#4,2=70,3-4 --range D4-79 --final G -o new.abc"
        ));
        let generated = read_pitches(&directory, "new.abc");
        assert_eq!(generated.len(), original.len(), "{method}");
        assert_eq!(generated[..4], [66, 70, 64, 72], "{method}");
        assert_eq!(generated[7..12], original[7..12], "{method}");
        assert_eq!(generated.last().unwrap() % 12, 7, "{method}");
        assert!(generated.iter().all(|pitch| (62..=79).contains(pitch)), "{method}");
    }
}

#[test]
fn generate_reports_the_surprise_that_predict_measures() {
    let directory = create_directory_with_style();
    let generate_stdout =
        directory.run_bob("generate --style jazz.style --chart blues.txt -o new.musicxml");
    let predict_stdout = directory.run_bob("predict new.musicxml --style jazz.style");
    let mean_line = predict_stdout.lines().nth(1).unwrap();
    let mean_bits = mean_line.strip_prefix("Mean of melodies: ").unwrap();
    assert!(mean_bits.contains("bits"), "{predict_stdout}");
    assert!(generate_stdout.contains(mean_bits), "{generate_stdout} and {predict_stdout}");
    assert_eq!(directory.read_performance("new.musicxml").chart.bars.len(), 12);
}

#[test]
fn viterbi_reports_whether_the_search_was_exact() {
    let directory = create_directory_with_style();
    let arguments = "generate --style jazz.style --bars 2 --method viterbi --surprise least \
                     --count 3 -o {}.mid";
    assert!(directory.run_bob(arguments).contains("Searched by a beam of 32"));
    let small_model = "--models ltm --viewpoints cpitch --order-bound 2";
    assert!(directory.run_bob(&format!("{arguments} {small_model}")).contains("Searched exactly"));
    assert_ne!(
        read_pitches(&directory, "New melody 1.mid"),
        read_pitches(&directory, "New melody 3.mid")
    );
}

#[test]
fn patterns_are_written_in_each_format_and_preserved_by_generate() {
    let directory = create_directory_with_style();
    let find_patterns = "patterns round.abc --style jazz.style";
    let stdout =
        directory.run_bob(&format!("{find_patterns} -o round.svg -o round.csv -o round.json"));
    assert!(stdout.contains("A: 12 notes, 2 times, exact"), "{stdout}");
    assert!(stdout.contains("from bars 1, 4"), "{stdout}");
    assert!(directory.read_text("round.svg").contains(">A 2<"));
    assert!(directory.read_text("round.csv").lines().nth(13).unwrap().ends_with(",2,20,12,60"));
    let json_stdout = directory.run_bob(&format!("{find_patterns} --json"));
    assert_eq!(directory.read_text("round.json"), json_stdout);

    directory.run_bob("generate --style jazz.style --from round.abc --method pattern -o new.mid");
    let generated = read_pitches(&directory, "new.mid");
    assert_eq!(generated[..12], generated[19..31]);
    assert_ne!(generated[..12], read_pitches(&directory, "round.abc")[..12]);
}

#[test]
fn harmonize_writes_a_chart_that_trade_accepts() {
    let directory = create_directory_with_style();
    directory.run_bob("harmonize round.abc --style jazz.style -o chart.txt");
    assert_eq!(directory.read_performance("chart.txt").chart.bars.len(), 6);
    directory.run_bob("trade round.abc --chart chart.txt --turn 2 -o fours.mid");
}

#[test]
fn sampled_harmonisations_differ() {
    let directory = create_directory_with_style();
    directory
        .run_bob("harmonize round.abc --style jazz.style --method sample --count 8 -o sampled.abc");
    let abc_text = directory.read_text("sampled.abc");
    let tune_bodies: HashSet<_> =
        abc_text.split("K:C").skip(1).map(|body| body.split("X:").next().unwrap().trim()).collect();
    assert!(tune_bodies.len() >= 3, "{abc_text}");
}

#[test]
fn train_takes_chords_from_an_analysis_only_if_it_aligns() {
    let directory = create_directory_with_style();
    directory.write_file("hymn.abc", "X:1\nL:1/4\nK:C\nG|CEGE|FAcA|GBdB|c4|\n");
    directory.write_file("aligned/hymn.txt", "m0 b4 C: V\nm1 I\nm2 IV\nm3 V\nm4 I\n");
    directory.write_file("misaligned/hymn.txt", "m1 C: V\nm2 V\nm3 IV\nm4 ii\n");
    let harmonize = "harmonize hymn.abc --style hymn.style -o chart.txt";

    assert_eq!(directory.collect_warnings("train hymn.abc --chords aligned -o hymn.style"), "");
    directory.run_bob(harmonize);
    assert!(directory.read_text("chart.txt").contains("| F"));

    let warnings = directory.collect_warnings("train hymn.abc --chords misaligned -o hymn.style");
    assert!(warnings.contains("hymn.abc"), "{warnings}");
    directory.assert_error_names(harmonize, &["hymn.style", "--chords"]);
}

#[test]
fn counterpoint_and_slices_are_written_as_separate_parts() {
    let directory = create_directory_with_style();
    directory.write_file("cantus.abc", "X:1\nL:1/1\nK:Ddor\nD|F|E|D|G|F|E|D|\n");
    directory.run_bob("counterpoint cantus.abc --style jazz.style --below -o two.musicxml");
    assert_eq!(directory.read_part_names("two.musicxml"), ["Cantus firmus", "Counterpoint"]);

    directory.run_bob("generate --style jazz.style --slices --from duet.abc --pin 1- -o new.abc");
    assert_eq!(directory.read_performance("new.abc").parts.len(), 2);
    assert_eq!(read_pitches(&directory, "new.abc"), read_pitches(&directory, "duet.abc"));
}

#[test]
fn composition_errors_name_the_invalid_argument() {
    let directory = create_directory_with_style();
    for (options, expected_fragments) in [
        ("--method pattern -o a.mid", &["pattern", "--from"][..]),
        ("--count 2 -o a.mid", &["a.mid", "{}"]),
        ("--meter 7/8 -o a.mid", &["7/8"]),
        ("--pin 3 -o a.mid", &["--from", "3="]),
        ("--from round.abc --pin 99=C -o a.mid", &["--pin", "99", "36"]),
        ("--from round.abc --keep-bars 7 -o a.mid", &["--keep-bars", "7", "6"]),
        ("--from solos.abc -o a.mid", &["solos.abc", "--piece"]),
        ("--from round.abc -o round.abc", &["round.abc", "input"]),
    ] {
        let arguments = format!("generate --style jazz.style {options}");
        directory.assert_error_names(&arguments, expected_fragments);
    }
    directory
        .assert_error_names("harmonize round.abc --style jazz.style -o a.csv", &["csv", ".txt"]);
    directory.run_bob("train solos.abc -o monophonic.style");
    directory.assert_error_names(
        "counterpoint round.abc --style monophonic.style -o a.mid",
        &["monophonic.style", "voices"],
    );
}
