//! Snapshots of `bob learn`, `bob show`, `bob thesis` and `bob trade`.

use crate::transcript::Transcript;

/// Trades twos over the blues, with eight bars of calls.
const SHORT_TRADE: &str = "trade call.abc --chart blues.txt --turn 2 --seed 1";

/// Creates a transcript whose directory also holds the player `me.bob` and the solo `call.abc`.
fn create_transcript_with_player() -> Transcript {
    let transcript = Transcript::new();
    let directory = &transcript.directory;
    directory.run_bob("learn solos.abc --chart blues.txt --modes 3,2,2 -o me.bob");
    directory.write_file(
        "call.abc",
        "X:1\nT:Call\nL:1/8\nQ:1/4=200\nK:Bb\nzF GA Bd fa|g2 ec _dB GE|=E^C DF (3_ABA GF|_A2 z2 z4|\
         zG B_d (3fgf ed|_dB G=E _D2 z2|zD FA cB _AG|FA c_e =B_A GF|\n",
    );
    transcript
}

#[test]
fn learn_options() {
    let mut transcript = Transcript::new();
    for arguments in [
        "solos.abc --chart blues.txt",
        "solos.abc --piece 1 --seed 5",
        "solos.abc --piece 1 --modes thesis",
        "solos.abc --bars 1-8,13- --modes 3,2,1",
        "solos.abc --chart blues.txt --segments phrases",
        "solos.abc --piece 2 --ties apart",
        "solos.abc --piece 1 --chart blues.txt --first-bar 2",
        "hymns.abc --part bass",
        "solos.abc --piece 3 --chart hymns.abc --chart-piece Noon",
    ] {
        transcript.record_command(&format!("learn {arguments} -o out.bob"));
    }
    transcript.assert_matches_snapshot("learn");
}

#[test]
fn show_player() {
    let mut transcript = create_transcript_with_player();
    for options in ["", "--json", "--written-for eb", "--written-for bb -o out.html"] {
        transcript.record_command(format!("show me.bob {options}").trim_end());
    }
    for extension in ["html", "json", "txt", "svg"] {
        transcript.record_command(&format!("show me.bob -o out.{extension}"));
    }
    transcript.assert_matches_snapshot("show_player");
}

#[test]
fn show_takes() {
    let mut transcript = Transcript::new();
    transcript.record_command("show");
    for (day, piece) in [(1, 1), (4, 2)] {
        let directory = &transcript.directory;
        directory
            .run_bob(&format!("trade solos.abc --piece {piece} --chart blues.txt -o take.mid"));
        let name = format!("home/takes/2026-03-0{day}_10-00-00.mid");
        directory.write_file(&name, directory.read_bytes("take.mid"));
    }
    for arguments in [
        "show",
        "show --json",
        "show -o out.html",
        "show --home home --take home/takes/2026-03-01_10-00-00.mid -o out.html",
    ] {
        transcript.record_command(arguments);
    }
    transcript.assert_matches_snapshot("show_takes");
}

#[test]
fn thesis_tables_and_curves() {
    let mut transcript = Transcript::new();
    transcript.directory.run_bob("learn solos.abc --piece 1 --modes 3,2,2 -o me.bob");
    transcript.record_command("thesis me.bob --seed 2 -o out.json -o out.svg");
    transcript.assert_matches_snapshot("thesis");
}

#[test]
fn trade_writes_every_format() {
    let mut transcript = create_transcript_with_player();
    for extension in ["mid", "abc", "musicxml", "mxl", "html", "svg", "wav"] {
        transcript.record_command(&format!("{SHORT_TRADE} --player me.bob -o out.{extension}"));
    }
    transcript.record_command(&format!("{SHORT_TRADE} --written-for eb -o out.svg"));
    transcript.record_command(&format!(
        "{SHORT_TRADE} --instrument trumpet --mix piano=0,bass=1.2 -o out.wav"
    ));
    transcript.assert_matches_snapshot("trade_formats");
}

#[test]
fn trade_answer_options() {
    let mut transcript = create_transcript_with_player();
    for options in [
        "--echo 1",
        "--echo -1",
        "--outside 0.8",
        "--busy -0.7",
        "--range C4-C5",
        "--without modes",
        "--without player",
        "--without motif",
        "--without updating",
        "--engine thesis",
        "--engine thesis --chain exact",
        "--engine thesis --goals predict",
        "--engine thesis --without updating",
    ] {
        transcript.record_command(&format!("{SHORT_TRADE} --player me.bob {options} -o out.abc"));
    }
    transcript.assert_matches_snapshot("trade_answer_options");
}

#[test]
fn trade_arrangement_options() {
    let mut transcript = create_transcript_with_player();
    for feel in ["swing", "ballad", "waltz", "straight", "bossa", "funk"] {
        transcript.record_command(&format!("{SHORT_TRADE} --feel {feel} -o out.mid"));
    }
    for arguments in [
        "solos.abc --piece 1 --chart blues.txt --seed 2",
        "solos.abc --piece 2 --chart blues.txt --warm-up 12 --tempo 90 --seed 3",
        "solos.abc --piece 3 --chart blues.txt --engine thesis --seed 4",
        "call.abc --chart bossa.txt --first-bar 2 --seed 5",
        "call.abc --chart waltz.txt --seed 6",
        "call.abc --chart seven-eight.txt --seed 7",
        "call.abc --chart ireal-link.txt --seed 8",
        "repeats.abc --turn 1 --seed 9",
        "played.csv --turn 1 --seed 10",
    ] {
        transcript.record_command(&format!("trade {arguments} -o out.mid"));
    }
    transcript.assert_matches_snapshot("trade_arrangement_options");
}
