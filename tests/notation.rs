//! End-to-end tests of engraved output and pitch spelling.

mod common;

use common::TestDirectory;

#[test]
fn trade_is_engraved_on_one_transposed_staff() {
    let directory = TestDirectory::new();
    directory.run_bob("trade solos.abc --piece 1 --chart blues.txt --written-for eb -o fours.html");
    let html = directory.read_text("fours.html");
    assert_eq!([">Player<", ">BoB<"].map(|label| html.matches(label).count()), [3, 3]);
    let system_count = html.matches("role=\"img\"").count();
    assert!(system_count > 0);
    assert_eq!(html.matches("class=\"clef\"").count(), system_count);
    assert!(html.contains("<title>G7</title>") && !html.contains("<title>Bb7</title>"));
}

#[test]
fn html_accepts_several_tunes_and_svg_only_one() {
    let directory = TestDirectory::new();
    directory.run_bob("convert solos.abc -o book.html");
    let html = directory.read_text("book.html");
    assert_eq!(html.matches("<!doctype").count(), 1);
    assert_eq!(html.matches("<h1>").count(), 3);
    directory.assert_error_names("convert solos.abc -o book.svg", &["book.svg", "--piece"]);
}

#[test]
fn written_for_requires_an_engraved_output() {
    let directory = TestDirectory::new();
    for command in ["convert solos.abc -o out.abc", "patterns solos.abc --json"] {
        let arguments = format!("{command} --written-for bb");
        directory.assert_error_names(&arguments, &["--written-for", ".html", ".svg"]);
    }
}

#[test]
fn transcribed_notes_are_spelled_from_their_chords() {
    let directory = TestDirectory::new();
    directory.write_file("chart.txt", "Key: G\n| Fm7 |");
    directory.write_file("call.abc", "X:1\nL:1/4\nK:G\n=F^Gc^d|\n");
    directory.run_bob("convert call.abc -o call.mid");
    directory.run_bob("transcribe call.mid --chart chart.txt -o transcribed.abc");
    assert!(directory.read_text("transcribed.abc").replace(['2', ' '], "").contains("=F_Ac_e"));
}
