//! Snapshots of `bob train`, `bob predict`, `bob classify` and `bob viewpoints`.

use crate::transcript::Transcript;

/// Sets every option of the classical method to a value other than its default.
const CLASSICAL_OPTIONS: &str = "--preset idyom --ltm-escape d --ltm-order-bound 2 \
    --ltm-mixtures no --ltm-update-exclusion yes --stm-escape a --stm-order-bound 1 \
    --stm-mixtures no --stm-update-exclusion no --viewpoint-bias 1 --ltm-stm-bias 3 \
    --viewpoints cpint,cpintfref";

#[test]
fn train_options() {
    let mut transcript = Transcript::new();
    transcript.directory.copy_from_repository("tests/inputs/minuet-analysis.txt", "rn/minuet.txt");
    for arguments in [
        "solos.abc",
        "hymns.abc --slices",
        "hymns.abc --part bass --target cpitch,onset,dur",
        "hymns.abc --models ltm --order-bound 2 --viewpoints cpint:dur,cpintfref",
        "repeats.abc --unfold --preset idyom",
        "minuet.krn --chords rn",
        "hymns.abc --select --viewpoints cpitch,cpint,dur --max-links 2 --folds 2",
        &format!("hymns.abc {CLASSICAL_OPTIONS}"),
    ] {
        transcript.record_command(&format!("train {arguments} -o out.style"));
    }
    transcript.assert_matches_snapshot("train");
}

#[test]
fn predict_with_style() {
    let mut transcript = Transcript::new();
    transcript.directory.run_bob("train hymns.abc -o hymns.style");
    for arguments in [
        "cantus.abc -o out.csv -o out.json -o out.html -o out.svg",
        "cantus.abc --distributions -o out.csv",
        "cantus.abc --preset idyom -o out.csv",
        "repeats.abc --unfold --targets pitch,duration -o out.csv",
        "minuet.krn --slices -o out.csv",
        "played.csv -o out.csv",
    ] {
        transcript.record_command(&format!("predict --style hymns.style {arguments}"));
    }
    transcript.assert_matches_snapshot("predict_with_style");
}

#[test]
fn predict_by_cross_validation() {
    let mut transcript = Transcript::new();
    transcript
        .directory
        .write_file("folds.csv", "name,fold\nMorning,a\nNoon,b\nEvening,b\nNight,a\n");
    for options in [
        "",
        "--folds loo --preset idyom",
        "--folds 2 --seed 3",
        "--folds folds.csv",
        "--folds 1 --pretrain solos.abc",
        "--preset idyom --select --viewpoints cpitch,cpint,dur",
        CLASSICAL_OPTIONS,
    ] {
        transcript.record_command(format!("predict hymns.abc -o out.csv {options}").trim_end());
    }
    for models in ["stm", "ltm", "ltm+", "both", "both+"] {
        transcript.record_command(&format!("predict hymns.abc --models {models} -o out.csv"));
    }
    transcript.assert_matches_snapshot("predict_by_cross_validation");
}

#[test]
fn classify_by_styles_and_by_cross_validation() {
    let mut transcript = Transcript::new();
    transcript.directory.run_bob("train hymns.abc -o hymns.style");
    transcript.directory.run_bob("train solos.abc -o solos.style");
    for arguments in [
        "cantus.abc repeats.abc minuet.krn --style hymns.style --style solos.style",
        "cantus.abc --style hymns.style --style solos.style --preset idyom",
        "hymns.abc solos.abc --folds loo",
        "hymns.abc solos.abc --folds 2 --seed 4",
    ] {
        transcript.record_command(&format!("classify {arguments} -o out.csv"));
    }
    transcript.assert_matches_snapshot("classify");
}

#[test]
fn viewpoint_list() {
    let mut transcript = Transcript::new();
    transcript.record_command("viewpoints");
    transcript.assert_matches_snapshot("viewpoints");
}
