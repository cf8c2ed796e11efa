//! Snapshots of `bob transcribe`, on audio and MIDI that `bob` itself renders.

use crate::transcript::Transcript;

/// Six bars at 168 beats a minute. The first is four even notes, which can serve as a count-in.
const SOLO: &str = "X:1\nT:Solo\nL:1/8\nQ:1/4=168\nK:Bb\nBzBz BzBz|zF GA Bd fa|g2 ec _dB GE|\
                    =E^C DF (3_ABA GF|_A2 z2 zG B_d|_dB G=E _D2 z2|\n";

#[test]
fn transcribe_audio() {
    let mut transcript = Transcript::new();
    transcript.directory.write_file("solo.abc", SOLO);
    transcript.record_command("convert solo.abc -o solo.wav");
    for options in [
        "--tempo 168 --click -o out.csv",
        "--tempo 168 --click --live -o out.abc",
        "--tempo 160 -o out.abc",
        "--count-in 4 --chart blues.txt -o out.abc",
        "-o out.mid",
    ] {
        transcript.record_command(&format!("transcribe solo.wav {options}"));
    }
    transcript.record_command("learn solo.wav --count-in 4 --chart blues.txt -o out.bob");
    transcript.record_command("trade solo.wav --count-in 4 --chart blues.txt --seed 1 -o out.mid");
    transcript.assert_matches_snapshot("transcribe_audio");
}

#[test]
fn transcribe_midi() {
    let mut transcript = Transcript::new();
    transcript.record_command("trade solos.abc --piece 1 --chart blues.txt --seed 1 -o take.mid");
    for extension in ["abc", "csv", "mid", "musicxml", "mxl", "html", "svg"] {
        transcript.record_command(&format!("transcribe take.mid -o out.{extension}"));
    }
    for options in ["--part BoB", "--part BoB --live", "--no-click --chart blues.txt"] {
        transcript.record_command(&format!("transcribe take.mid {options} -o out.abc"));
    }
    transcript.record_command("transcribe take.mid --written-for tenor -o out.svg");
    transcript.assert_matches_snapshot("transcribe_midi");
}
