//! End-to-end tests of `bob convert`.

mod common;

use common::TestDirectory;

/// One repeated bar in two parts.
const DUET: &str = "X:1\nT:Duet\nL:1/4\nQ:1/4=60\nV:1 name=\"Cello\"\nV:2 name=\"Flute\"\nK:C\n\
                    [V:1] C,4 :|\n[V:2] (3c2d2e2 :|\n";

/// Converts the inputs in `arguments` to CSV, and returns the column `heading`.
fn convert_to_column(directory: &TestDirectory, arguments: &str, heading: &str) -> Vec<String> {
    directory.run_bob(&format!("convert {arguments} -o notes.csv"));
    directory.read_csv_column("notes.csv", heading)
}

#[test]
fn csv_output_has_fixed_columns() {
    let directory = TestDirectory::new();
    directory.write_file("duet.abc", DUET.replace("=60", "=30"));
    directory.run_bob("convert duet.abc -o notes.csv");
    let expected_rows = [
        "piece,note,onset,duration,seconds,pitch,velocity",
        "Duet,1,0,1.333333,0,72,80",
        "Duet,2,1.333333,1.333333,2.666667,74,80",
    ];
    assert_eq!(directory.read_text("notes.csv").lines().take(3).collect::<Vec<_>>(), expected_rows);
}

#[test]
fn csv_output_defaults_to_the_top_line_and_honours_part_and_unfold() {
    let directory = TestDirectory::new();
    directory.write_file("duet.abc", DUET);
    let convert_to_pitches = |arguments| convert_to_column(&directory, arguments, "pitch");
    assert_eq!(convert_to_pitches("duet.abc"), ["72", "74", "76"]);
    assert_eq!(convert_to_pitches("duet.abc --part cello --unfold"), ["48", "48"]);
    assert_eq!(convert_to_pitches("duet.abc --part all"), ["48", "72", "74", "76"]);
    directory.assert_error_names(
        "convert duet.abc --part 3 -o x.csv",
        &["duet.abc", "3", "Cello", "Flute"],
    );
}

#[test]
fn round_trip_through_several_formats_preserves_every_part() {
    let directory = TestDirectory::new();
    directory.write_file("0.abc", DUET);
    for step in ["0.abc -o 1.mxl", "1.mxl -o 2.mid", "2.mid -o 3.musicxml", "3.musicxml -o 4.abc"] {
        directory.run_bob(&format!("convert {step}"));
    }
    let expected_parts = directory.read_performance("0.abc").parts;
    assert_eq!(expected_parts.len(), 2);
    assert_eq!(directory.read_performance("4.abc").parts, expected_parts);
}

#[test]
fn piece_selects_a_tune_by_number_or_title() {
    let directory = TestDirectory::new();
    for piece in ["2", "DOWN-HOME"] {
        directory.run_bob(&format!("convert solos.abc --piece {piece} -o tune.mid"));
        assert_eq!(directory.read_performance("tune.mid").chart.title, "Down-home riffs");
    }
    directory.assert_error_names(
        "convert solos.abc --piece s -o x.mid",
        &["\"s\"", "Bebop lines", "First steps"],
    );
    directory.assert_error_names("convert solos.abc -o x.mid", &["x.mid", "--piece", "{}"]);
}

#[test]
fn titles_are_escaped_in_csv_cells_and_file_names() {
    let directory = TestDirectory::new();
    directory.write_file(
        "out/in.abc",
        "X:1\nT:=SUM(1,2)\nK:C\nC\n\nX:2\nT:../up\nK:C\nC\n\nX:3\nT:..\\up\nK:C\nC",
    );
    directory.run_bob("convert out/in.abc -o notes.csv");
    assert!(directory.read_text("notes.csv").contains("\n\"'=SUM(1,2)\",1,"));
    directory.run_bob("convert out/in.abc -o out/{}.mid");
    for stem in ["=SUM(1,2)", "_up", "_up (2)"] {
        assert!(directory.resolve_path(&format!("out/{stem}.mid")).exists(), "{stem}");
    }
}

#[test]
fn unreadable_files_in_a_directory_are_reported_and_skipped() {
    let directory = TestDirectory::new();
    directory.write_file("book/a.abc", DUET);
    directory.write_file("book/b.krn", "**kern\n4c\n4d\n4e\n4f");
    directory.write_file("book/c.mid", "");
    directory.write_file("book/more/d.abc", "X:1\nK:C\nG");
    directory.write_file("book/README.txt", "Some tunes.");
    directory.write_file("book/._a.abc", "\0\0");
    let output = directory.run_expecting_status("convert book -o notes.csv", 3);
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert_eq!(stderr.lines().count(), 2, "{stderr}");
    for fragment in ["b.krn", "line 5", "c.mid", "empty"] {
        assert!(stderr.contains(fragment), "no {fragment:?} in {stderr}");
    }
    assert_eq!(directory.read_csv_column("notes.csv", "piece"), ["a", "a", "a", "d"]);
}

#[test]
fn weimar_melody_is_paired_with_its_beat_track() {
    let directory = TestDirectory::new();
    directory.write_file("melody/solo.csv", "onset,duration,pitch,tatum\n5.25,0.25,60,1\n");
    directory
        .assert_error_names("convert melody -o notes.csv", &["solo_beattrack.csv", "../beats"]);
    directory
        .write_file("beats/solo_beattrack.csv", "onset,bar,beat,chord\n5,1,1,C7\n5.5,1,2,C7\n");
    assert_eq!(convert_to_column(&directory, "melody beats", "onset"), ["0.5"]);
    assert_eq!(directory.read_csv_column("notes.csv", "seconds"), ["5.25"]);
}

#[test]
fn duplicate_titles_get_unique_suffixes() {
    let directory = TestDirectory::new();
    let tunes = ["A", "A", "A (2)"].map(|title| format!("X:1\nT:{title}\nK:C\nC8|\n\n"));
    directory.write_file("all.abc", tunes.concat());
    assert_eq!(convert_to_column(&directory, "all.abc", "piece"), ["A", "A (2)", "A (2) (2)"]);
}

#[test]
fn wav_output_rejects_a_chart_without_notes() {
    let directory = TestDirectory::new();
    directory.assert_error_names("convert blues.txt -o band.wav", &["chord", "no notes"]);
    assert!(!directory.resolve_path("band.wav").exists());
}
