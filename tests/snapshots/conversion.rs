//! Snapshots of `bob convert`, over every reader and every writer.

use crate::transcript::Transcript;

const TEXT_EXTENSIONS: [&str; 3] = ["abc", "csv", "txt"];

#[test]
fn convert_writes_every_format() {
    let mut transcript = Transcript::new();
    for source in ["repeats.abc", "hymns.abc --piece Evening", "played.csv"] {
        for extension in ["csv", "abc", "txt", "mid", "musicxml", "mxl", "html", "svg", "wav"] {
            transcript.record_command(&format!("convert {source} -o out.{extension}"));
        }
    }
    for extension in ["midi", "xml"] {
        transcript.record_command(&format!("convert repeats.abc -o out.{extension}"));
    }
    transcript.assert_matches_snapshot("convert_writers");
}

#[test]
fn convert_reads_scores_and_midi() {
    let mut transcript = Transcript::new();
    for intermediate in ["tune.musicxml", "tune.mxl", "tune.mid"] {
        transcript.record_command(&format!("convert repeats.abc -o {intermediate}"));
        for extension in TEXT_EXTENSIONS {
            transcript.record_command(&format!("convert {intermediate} -o out.{extension}"));
        }
    }
    for extension in ["abc", "csv", "musicxml"] {
        transcript.record_command(&format!("convert minuet.krn -o out.{extension}"));
    }
    transcript.assert_matches_snapshot("convert_score_readers");
}

#[test]
fn convert_reads_charts() {
    let mut transcript = Transcript::new();
    for chart in ["blues", "rhythm-changes", "seven-eight", "ireal-link", "minuet-analysis"] {
        for extension in ["txt", "musicxml", "svg"] {
            transcript.record_command(&format!("convert {chart}.txt -o out.{extension}"));
        }
    }
    transcript.record_command("convert ireal-link.txt --unfold -o out.txt");
    transcript.assert_matches_snapshot("convert_chart_readers");
}

#[test]
fn convert_options() {
    let mut transcript = Transcript::new();
    for arguments in [
        "repeats.abc --unfold -o out.abc",
        "minuet.krn --part all -o out.csv",
        "hymns.abc --piece 3 --part bass -o out.csv",
        "solos.abc -o out.abc",
        "solos.abc -o out.html",
        "hymns.abc cantus.abc -o out/{}.mid",
    ] {
        transcript.record_command(&format!("convert {arguments}"));
    }
    for instrument in ["concert", "bb", "tenor", "eb", "baritone", "bass"] {
        transcript
            .record_command(&format!("convert repeats.abc --written-for {instrument} -o out.svg"));
    }
    transcript.assert_matches_snapshot("convert_options");
}

#[test]
fn convert_exit_statuses() {
    let mut transcript = Transcript::new();
    transcript.directory.write_file("empty.mid", "");
    transcript.record_with_status("convert empty.mid -o out.csv", 1);
    transcript.record_with_status("convert cantus.abc --unknown-flag -o out.csv", 2);
    transcript.record_with_status("convert cantus.abc empty.mid -o out.csv", 3);
    transcript.assert_matches_snapshot("convert_exit_statuses");
}
