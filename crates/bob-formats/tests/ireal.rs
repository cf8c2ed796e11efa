//! Tests of the settings and the free text in iReal Pro links.

mod common;

use bob_music::Feel;
use common::*;

/// Builds a link to a song in the style "Ballad", which is too short to be scrambled.
fn build_link(key: &str, playing_key: &str, groove: &str, progression: &str) -> String {
    format!("irealb://Song=Writer==Ballad={key}={playing_key}=1r34LbKcu7{progression}={groove}=0=3")
}

#[test]
fn song_is_transposed_to_the_playing_key() {
    for (key, playing_key, expected_key, expected_chords) in [
        ("F", "", "F", "D-7@0 A7/C#@4"),
        ("F", "5", "F", "D-7@0 A7/C#@4"),
        ("F", "0", "C", "A-7@0 E7/G#@4"),
        ("D-", "5", "Dm", "D-7@0 A7/C#@4"),
        ("D-", "3", "Cm", "C-7@0 G7/B@4"),
    ] {
        let link = build_link(key, playing_key, "", "[D-7 |A7/C# Z");
        let chart = read_score(&link).chart;
        assert_eq!(chart.initial_key().to_string(), expected_key);
        assert_eq!(format_chords(&chart), expected_chords);
        assert_eq!(read_remarks(&link), [""; 0]);
    }
}

#[test]
fn groove_overrides_style() {
    for (groove, expected) in [
        ("", Feel::Ballad),
        ("Jazz-Bossa Nova", Feel::Bossa),
        ("Pop-Shuffle", Feel::Swing),
        ("Pop-Smooth", Feel::Straight),
        ("Jazz-Guitar Trio", Feel::Swing),
        ("Unknown", Feel::Ballad),
    ] {
        assert_eq!(
            read_score(build_link("C", "", groove, "[C Z")).chart.feel,
            Some(expected),
            "{groove}"
        );
    }
}

#[test]
fn custom_quality_may_contain_spaces_but_not_a_section_mark() {
    let link = build_link("C", "", "", "[G* m7 * |D*7(b9, #11)*|E*b5*|A*BB *CC Z");
    assert_eq!(
        format_chords(&read_score(link).chart),
        "Gm7@0 D7(b9, #11)@4 E(b5)@8 A@12 B@13 C@14"
    );
}

#[test]
fn dropped_or_guessed_input_gets_a_remark() {
    for (link, expected) in [
        (build_link("C", "", "", "[C |F*7xyz* Z"), "bar 2: read the chord \"F7xyz\" as F7"),
        (build_link("C", "", "", "[C |x G Z"), "bar 2: the bar has both a repeat sign and chords"),
        (build_link("C", "", "", "[x |G Z"), "bar 1: a bar repeat sign has too few bars"),
        (build_link("C", "", "", "[C<3x> Z"), "bar 1: ignored the repeat count 3x"),
        (build_link("C", "", "", "[C<tacet on D.S.> Z"), "bar 1: did not follow the direction"),
        (build_link("C", "12", "", "[C Z"), "ignored the playing key \"12\""),
        (build_link("X", "", "", "[C Z"), "ignored the key \"X\""),
        (build_link("C", "", "Odd", "[C Z"), "ignored the groove \"Odd\""),
    ] {
        let remarks = read_remarks(&link);
        assert!(remarks.len() == 1 && remarks[0].starts_with(expected), "{link}: {remarks:?}");
    }
}

#[test]
fn unterminated_text_is_rejected() {
    assert_eq!(
        read_error_message(build_link("C", "", "", "[C (A7 |F Z")),
        "bar 1: unterminated text \"A7 |F Z\": expected a closing )"
    );
}
