//! End-to-end tests of `bob train`, `bob predict` and `bob classify`.

mod common;

use common::TestDirectory;

/// Three tunes. The title of the second needs escaping in both CSV and HTML.
const SCALES: &str = "X:1\nT:Up\nL:1/4\nK:C\nCDEF|GABc|cBAG|FEDC|\n\n\
                      X:2\nT:=Down <b>\nL:1/4\nK:C\ncBAG|FEDC|DEFG|FEDC|\n\n\
                      X:3\nT:Round\nL:1/4\nK:C\nEFGA|GFED|CDEF|EDC2|\n";
const SCALES_NOTE_COUNT: usize = 47;

/// Creates a test directory that also holds `scales.abc`.
fn create_directory_with_scales() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.write_file("scales.abc", SCALES);
    directory
}

/// Reads the information content, in bits, of each note of `scales.abc` from the CSV file `name`.
fn read_information_content(directory: &TestDirectory, name: &str) -> Vec<f64> {
    let cells = directory.read_csv_column(name, "ic");
    assert_eq!(cells.len(), SCALES_NOTE_COUNT);
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

#[test]
fn predictions_have_idyom_columns_and_escape_titles() {
    let directory = create_directory_with_scales();
    directory.run_bob(
        "predict scales.abc --folds loo --distributions -o notes.csv -o plots.html -o summary.json",
    );
    let expected_header = "melody.id,melody.name,note.id,cpitch,probability,ic,entropy,cpitch.0,";
    assert!(directory.read_text("notes.csv").starts_with(expected_header));
    let read_column = |heading| directory.read_csv_column("notes.csv", heading);
    assert_eq!(read_column("melody.name")[16], "'=Down <b>");
    assert_eq!(read_column("probability")[0][..5], read_column("cpitch.60")[0][..5]);
    assert!(directory.read_text("plots.html").contains("=Down &lt;b&gt;"));

    let total_bits: f64 = read_information_content(&directory, "notes.csv").iter().sum();
    let mean_bits = directory.read_json("summary.json")["mean_of_notes"].as_f64().unwrap();
    assert!((mean_bits - total_bits / SCALES_NOTE_COUNT as f64).abs() < 1e-5);
}

#[test]
fn stored_style_predicts_the_same_as_pretraining_on_its_corpus() {
    let directory = create_directory_with_scales();
    for (options, tolerance_bits) in [
        ("--target onset,dur,cpitch", 0.2),
        ("--preset idyom --viewpoints cpint:dur,cpitch --ltm-escape d", 0.0),
        ("--slices", 0.0),
    ] {
        directory.run_bob(&format!("train solos.abc {options} -o jazz.style"));
        directory.run_bob("predict scales.abc --style jazz.style -o stored.csv");
        directory.run_bob(&format!(
            "predict scales.abc --pretrain solos.abc --folds 1 {options} -o pretrained.csv"
        ));
        let stored = read_information_content(&directory, "stored.csv");
        let pretrained = read_information_content(&directory, "pretrained.csv");
        for (stored_bits, pretrained_bits) in stored.iter().zip(&pretrained) {
            assert!((stored_bits - pretrained_bits).abs() <= tolerance_bits, "{options}");
        }
    }
}

#[test]
fn version_1_style_file_loads_completely() {
    let directory = create_directory_with_scales();
    directory.copy_from_repository("tests/styles/version-1.style", "old.style");
    directory.copy_from_repository("tests/styles/version-1.abc", "old.abc");
    directory
        .run_bob("train old.abc --preset idyom --viewpoints cpint:liph,chord-degree -o new.style");
    for command in ["predict old.abc --slices --target cpitch", "counterpoint scales.abc --piece 3"]
    {
        let [old_table, new_table] = ["old", "new"].map(|stem| {
            directory.run_bob(&format!("{command} --style {stem}.style -o {stem}.csv"));
            directory.read_text(&format!("{stem}.csv"))
        });
        assert!(old_table.lines().count() > 1, "{command}");
        assert_eq!(old_table, new_table, "{command}");
    }
}

#[test]
fn results_do_not_depend_on_the_thread_count() {
    let directory = create_directory_with_scales();
    directory.run_bob("train solos.abc -o jazz.style");
    for command in [
        "predict scales.abc solos.abc --folds 3",
        "generate --style jazz.style --count 4 --method metropolis",
    ] {
        let [serial_table, parallel_table] = [1, 5].map(|thread_count| {
            let name = format!("{thread_count}.csv");
            directory.run_with_threads(&format!("{command} --seed 7 -o {name}"), thread_count);
            directory.read_text(&name)
        });
        assert!(serial_table.lines().count() > 1, "{command}");
        assert_eq!(serial_table, parallel_table, "{command}");
    }
}

#[test]
fn fold_table_accepts_spreadsheet_formatting() {
    let directory = create_directory_with_scales();
    let predict = "predict scales.abc --folds folds.csv";
    let predict_with_folds = |table: &str| {
        directory.write_file("folds.csv", table);
        directory.run_bob(predict)
    };
    let expected_stdout = predict_with_folds("name,fold\nUp,0\n=Down <b>,1\nRound,1\n");
    assert!(expected_stdout.contains("2 folds"), "{expected_stdout}");
    let spreadsheet_table = "\u{FEFF}Fold,Name\r\nA,\"Up\"\r\nB,'=Down <b>\r\nB, Round \r\n,\r\n";
    assert_eq!(predict_with_folds(spreadsheet_table), expected_stdout);

    directory.write_file("folds.csv", "name,fold\nUp,0\nRound,1\n");
    directory.assert_error_names(predict, &["folds.csv", "=Down <b>"]);
}

#[test]
fn classify_uses_styles_or_cross_validation() {
    let directory = create_directory_with_scales();
    directory.run_bob("train solos.abc -o jazz.style");
    directory.run_bob("train scales.abc -o scales.style");
    directory.write_file("new.abc", "X:1\nL:1/4\nK:C\nGFED|CDEF|GABc|BAGF|EDC2|\n");
    directory.run_bob("classify new.abc --style jazz.style --style scales.style -o classes.csv");
    assert_eq!(directory.read_csv_column("classes.csv", "style"), ["scales"]);
    let stdout = directory.run_bob("classify scales.abc solos.abc --folds loo");
    assert!(stdout.contains("Accuracy: 100.0%"), "{stdout}");
}

#[test]
fn model_errors_name_the_invalid_argument() {
    let directory = create_directory_with_scales();
    directory.run_bob("train scales.abc -o scales.style");
    let style_json = directory.read_text("scales.style");
    directory.write_file("truncated.style", &style_json[..900]);
    directory.write_file("future.style", style_json.replace("\"version\":1", "\"version\":99"));
    for (options, expected_fragments) in [
        ("--piece 1", &["--style", "--pretrain"][..]),
        ("--viewpoints dur", &["dur", "cpitch"]),
        ("--ltm-escape a", &["--preset", "idyom"]),
        ("--slices --target dur", &["slice", "pitch"]),
        ("--style truncated.style", &["truncated.style", "column 900"]),
        ("--style future.style", &["future.style", "version 99"]),
        ("--style scales.abc", &["scales.abc", "style file", "bob train"]),
    ] {
        directory.assert_error_names(&format!("predict scales.abc {options}"), expected_fragments);
    }
    directory.assert_error_names("train blues.txt -o out.style", &["blues.txt", "no notes"]);
}

#[test]
fn unfold_does_not_change_predictions_for_a_tune_without_repeats() {
    let directory = TestDirectory::new();
    directory.write_file("minor.abc", "X:1\nL:1/4\nK:C\nCEGc|Ace^G|AE^GB|A4|]\n");
    directory.run_bob("train solos.abc --viewpoints cpintfref -o solos.style");
    directory.run_bob("predict minor.abc --style solos.style -o plain.csv");
    directory.run_bob("predict minor.abc --style solos.style --unfold -o unfolded.csv");
    assert_eq!(directory.read_csv_column("plain.csv", "ic").len(), 13);
    assert_eq!(directory.read_text("plain.csv"), directory.read_text("unfolded.csv"));
}
