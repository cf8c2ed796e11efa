//! Snapshots of `bob generate`, `bob patterns`, `bob harmonize` and `bob counterpoint`.

use crate::transcript::Transcript;

const GENERATE: &str = "generate --style hymns.style --seed 1";

/// Creates a transcript whose directory also holds `hymns.style`.
fn create_transcript_with_style() -> Transcript {
    let transcript = Transcript::new();
    transcript.directory.run_bob("train hymns.abc -o hymns.style");
    transcript
}

#[test]
fn generate_methods() {
    let mut transcript = create_transcript_with_style();
    for method in [
        "walk",
        "viterbi --beam 8",
        "viterbi --surprise least --best 2 --models ltm --viewpoints cpitch --order-bound 1",
        "gibbs",
        "gibbs --start random --steps 40",
        "metropolis",
        "metropolis --start walk --steps 200",
        "pattern",
        "pattern --top 1",
    ] {
        transcript.record_command(&format!(
            "{GENERATE} --from hymns.abc --piece 1 --method {method} -o out.abc"
        ));
    }
    transcript.assert_matches_snapshot("generate_methods");
}

#[test]
fn generate_options() {
    let mut transcript = create_transcript_with_style();
    for options in [
        "--bars 4 --key D --meter 3/4",
        "--bars 4 --time 4/4 --count 2",
        "--chart blues.txt",
        "--bars 4 --surprise 3",
        "--bars 4 --temperature 0.5",
        "--bars 4 --longest-copy 4",
        "--bars 4 --range C4-C5 --pin 1=G4,3=E --final C",
        "--bars 4 --preset idyom",
        "--bars 2 --slices",
        "--from repeats.abc --unfold --keep-bars 1-2 --pin 10-12",
    ] {
        transcript.record_command(&format!("{GENERATE} {options} -o out.abc"));
    }
    for extension in ["mid", "csv", "musicxml", "mxl", "html", "svg", "wav"] {
        transcript.record_command(&format!("{GENERATE} --bars 2 -o out.{extension}"));
    }
    transcript.assert_matches_snapshot("generate_options");
}

#[test]
fn patterns_options() {
    let mut transcript = create_transcript_with_style();
    for arguments in [
        "solos.abc -o out.html -o out.csv -o out.json",
        "solos.abc --piece 2 --top 1 --json",
        "hymns.abc --piece 1 --style hymns.style --written-for bb -o out.svg",
        "repeats.abc --unfold",
    ] {
        transcript.record_command(&format!("patterns {arguments}"));
    }
    transcript.assert_matches_snapshot("patterns");
}

#[test]
fn harmonize_options() {
    let mut transcript = create_transcript_with_style();
    for arguments in [
        "harmonize cantus.abc -o out.txt",
        "harmonize cantus.abc --count 3 -o out.abc",
        "harmonize minuet.krn --method sample --count 2 --seed 1 -o out/{}.txt",
        "harmonise minuet.krn --method walk --best 2 --seed 2 -o out.abc",
        "harmonize hymns.abc -o out.html",
        "harmonize minuet.krn -o out.musicxml",
        "harmonize minuet.krn -o out.mid",
    ] {
        transcript.record_command(&format!("{arguments} --style hymns.style"));
    }
    transcript.assert_matches_snapshot("harmonize");
}

#[test]
fn counterpoint_options() {
    let mut transcript = create_transcript_with_style();
    for options in [
        "-o out.abc",
        "--below --count 2 -o out.abc",
        "--best 2 -o out.csv",
        "-o out.musicxml",
        "-o out.mid",
        "--written-for bb -o out.svg",
    ] {
        transcript
            .record_command(&format!("counterpoint cantus.abc --style hymns.style {options}"));
    }
    transcript.assert_matches_snapshot("counterpoint");
}
