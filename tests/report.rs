//! End-to-end tests of `bob show`, on synthetic takes whose timing and pitches are known.

mod common;

use bob_music::{Chart, Feel, Part, Performance, PlayedBeats, PlayedNote, Role, TempoMap};
use common::TestDirectory;
use serde_json::{Value, json};

/// One bar of eighths over C7, with chord tones on the beats and colour tones between them.
const INSIDE_FIGURE: [u8; 8] = [60, 62, 64, 69, 67, 74, 70, 62];
/// The last beat is a B that is left by a leap, so one note in eight is outside the chord.
const OUTSIDE_FIGURE: [u8; 8] = [60, 62, 64, 69, 67, 62, 71, 81];

const BAR_COUNT: usize = 24;
/// The name of a take that began on 1 March 2026.
const FIRST_TAKE: &str = "2026-03-01_10-00-00";

/// The parameters of a synthetic take: `BAR_COUNT` bars of eighths over C7, in eight-bar choruses.
#[derive(Clone, Copy)]
struct TakeSpec {
    title: &'static str,
    tempo: f64,
    feel: Feel,
    /// The mean delay of the notes after their nominal times.
    lag_ms: f64,
    /// Timing errors are spread uniformly between `-jitter_ms` and `jitter_ms`.
    jitter_ms: f64,
    /// The length of the first eighth of each beat, divided by that of the second.
    swing_ratio: f64,
    /// The pitches of every bar.
    figure: [u8; 8],
    /// Whether BoB has bars 5 to 8 of each chorus. It rests in bar 8.
    is_traded: bool,
}

const DEFAULT_TAKE: TakeSpec = TakeSpec {
    title: "Vamp",
    tempo: 140.0,
    feel: Feel::Swing,
    lag_ms: 30.0,
    jitter_ms: 10.0,
    swing_ratio: 1.5,
    figure: INSIDE_FIGURE,
    is_traded: false,
};

impl TakeSpec {
    /// Writes the take to `home/takes/{name}.mid`.
    fn write_take(self, directory: &TestDirectory, name: &str) {
        directory.write_file("vamp.txt", "| C7 ".repeat(BAR_COUNT) + "|");
        let chart = Chart {
            title: self.title.to_owned(),
            feel: Some(self.feel),
            tempo_map: TempoMap::from_tempo(self.tempo),
            ..directory.read_performance("vamp.txt").chart
        };
        let build_part = |role| {
            let eighth_indices =
                (0..BAR_COUNT * 8).filter(|index| self.find_soloist(index / 8) == Some(role));
            Part::from_role(role, eighth_indices.map(|index| self.build_note(index)).collect())
        };
        let parts = vec![build_part(Role::Player), build_part(Role::Bob)];
        let midi_bytes = bob_formats::midi::write_performance(&Performance { chart, parts });
        directory.write_file(&format!("home/takes/{name}.mid"), midi_bytes);
    }

    /// Returns who plays the bar `bar_index`, or `None` if it is a rest.
    fn find_soloist(self, bar_index: usize) -> Option<Role> {
        match bar_index % 8 {
            7 if self.is_traded => None,
            4.. if self.is_traded => Some(Role::Bob),
            _ => Some(Role::Player),
        }
    }

    fn build_note(self, eighth_index: usize) -> PlayedNote {
        // The fractional parts of this sequence are spread evenly over [0, 1).
        let uniform = ((eighth_index * eighth_index) as f64 * 0.618).fract();
        let error_ms = self.jitter_ms * (2.0 * uniform - 1.0);
        let delay_beats = (self.lag_ms + error_ms) * self.tempo / 60_000.0;
        let phase = (eighth_index % 2) as f64 * self.swing_ratio / (1.0 + self.swing_ratio);
        let onset = (eighth_index / 2) as f64 + phase + delay_beats;
        PlayedNote::new(PlayedBeats(onset), PlayedBeats(0.2), self.figure[eighth_index % 8], 80)
    }
}

/// Returns the name of a take that began on `day` March 2026.
fn format_take_name(day: usize) -> String {
    format!("2026-03-{day:02}_10-00-00")
}

/// Returns the HTML report that `bob show` writes with the further `arguments`.
fn get_html_report(directory: &TestDirectory, arguments: &str) -> String {
    directory.run_bob(&format!("show -o report.html {arguments}"));
    directory.read_text("report.html")
}

#[track_caller]
fn assert_near(actual: &Value, expected: f64, tolerance: f64) {
    let error = (actual.as_f64().unwrap() - expected).abs();
    assert!(error <= tolerance, "expected {expected} ± {tolerance}, got {actual}");
}

#[test]
fn report_recovers_lag_spread_and_swing() {
    let directory = TestDirectory::new();
    let takes = [
        DEFAULT_TAKE,
        TakeSpec { tempo: 90.0, lag_ms: -25.0, swing_ratio: 2.0, jitter_ms: 20.0, ..DEFAULT_TAKE },
        TakeSpec { tempo: 220.0, lag_ms: 0.0, swing_ratio: 1.0, ..DEFAULT_TAKE },
        TakeSpec { tempo: 110.0, lag_ms: 60.0, swing_ratio: 2.8, ..DEFAULT_TAKE },
        TakeSpec { tempo: 180.0, lag_ms: 45.0, swing_ratio: 1.25, jitter_ms: 24.0, ..DEFAULT_TAKE },
    ];
    for (day, take) in (1..).zip(takes) {
        take.write_take(&directory, &format_take_name(day));
    }
    let report = directory.get_json_report("");
    for (day_index, take) in takes.iter().enumerate() {
        let figures = &report["days"][day_index]["figures"];
        assert_near(&figures["lag_ms"], take.lag_ms, 3.0);
        assert_near(&figures["spread_ms"], take.jitter_ms / 2.0, 3.0);
        assert_near(&figures["swing"], take.swing_ratio, 0.1);
    }
}

#[test]
fn straight_feel_reports_lag_but_no_swing() {
    let directory = TestDirectory::new();
    TakeSpec { feel: Feel::Bossa, swing_ratio: 1.0, ..DEFAULT_TAKE }
        .write_take(&directory, FIRST_TAKE);
    let figures = &directory.get_json_report("")["figures"];
    assert_near(&figures["lag_ms"], 30.0, 3.0);
    assert_eq!(figures.get("swing"), Some(&Value::Null));
}

#[test]
fn each_chorus_reports_its_note_functions() {
    let directory = TestDirectory::new();
    TakeSpec { figure: OUTSIDE_FIGURE, ..DEFAULT_TAKE }.write_take(&directory, FIRST_TAKE);
    let report = directory.get_json_report("");
    let choruses = report["solos"][0]["choruses"].as_array().unwrap();
    assert_eq!(choruses.len(), 3);
    for chorus in choruses {
        assert_eq!(chorus["functions"], json!([0.375, 0.5, 0.0, 0.125]));
        assert_eq!(chorus["chord_tones_on_the_beat"], 0.75);
    }
}

#[test]
fn changes_between_days_have_the_correct_direction() {
    let directory = TestDirectory::new();
    TakeSpec { lag_ms: 60.0, jitter_ms: 30.0, swing_ratio: 2.0, ..DEFAULT_TAKE }
        .write_take(&directory, FIRST_TAKE);
    directory.run_bob("learn home/takes -o home/player.bob");
    for hour in [10, 18] {
        TakeSpec { figure: OUTSIDE_FIGURE, ..DEFAULT_TAKE }
            .write_take(&directory, &format!("2026-03-04_{hour}-00-00"));
    }
    let text = directory.run_bob("show");
    let html = get_html_report(&directory, "");
    assert!(text.contains("2 takes on Wednesday 4 March 2026"), "{text}");
    for (measure, change) in [
        ("Place on the beat", "Earlier than on 1 March"),
        ("Steadiness", "Tighter than on 1 March"),
        ("Swing", "More even than on 1 March"),
        ("Chord tones", "Fewer than on 1 March (100%)"),
        ("Outside", "More than on 1 March (0%)"),
        ("Surprise", "Harder to guess than on 1 March"),
    ] {
        assert!(text.lines().any(|line| line.contains(measure) && line.contains(change)), "{text}");
        assert!(html.contains(change), "{change}");
    }
}

#[test]
fn answer_bars_count_as_neither_player_bars_nor_rests() {
    let directory = TestDirectory::new();
    TakeSpec { is_traded: true, ..DEFAULT_TAKE }.write_take(&directory, FIRST_TAKE);
    let figures = &directory.get_json_report("")["figures"];
    assert_eq!(figures["bars"], 12);
    assert_eq!(figures["notes"], 96);
    let html = get_html_report(&directory, "");
    assert_eq!(html.matches(">BoB</td>").count(), 3 * 12, "expected 12 bars in each view's map");
    assert!(!html.contains("A rest"));
}

#[test]
fn lesson_is_listed_only_if_its_take_is_missing() {
    let directory = TestDirectory::new();
    DEFAULT_TAKE.write_take(&directory, FIRST_TAKE);
    TakeSpec { lag_ms: 50.0, ..DEFAULT_TAKE }.write_take(&directory, "2026-03-02_10-00-00");
    directory.run_bob("learn home/takes -o home/player.bob");
    std::fs::remove_file(directory.resolve_path("home/takes/2026-03-02_10-00-00.mid")).unwrap();
    let report = directory.get_json_report("");
    let solos = report["solos"].as_array().unwrap();
    let start_times: Vec<_> = solos.iter().map(|solo| solo["began"].as_str()).collect();
    assert_eq!(start_times, [None, Some("2026-03-01T10:00:00")]);
    assert_near(&solos[0]["figures"]["lag_ms"], 50.0, 3.0);
}

#[test]
fn report_on_written_solos_omits_timing_and_days() {
    let directory = TestDirectory::new();
    directory.run_bob("learn solos.abc --chart blues.txt --bars 1-20 -o me.bob");
    let report = directory.get_json_report("me.bob");
    assert_eq!(report["days"], json!([]));
    assert_eq!(report["figures"].get("lag_ms"), Some(&Value::Null));
    assert_eq!(report["solos"][0]["chorus"], 12);
    assert_eq!(report["solos"][0]["choruses"][1]["bars"], 8);
    let html = get_html_report(&directory, "me.bob");
    for fragment in ["Chorus 2", "Not learned from", "Notes against the chords", "Your modes"] {
        assert!(html.contains(fragment), "{fragment}");
    }
    assert!(!html.contains("From day to day"));
}

#[test]
fn take_is_attributed_to_the_player_in_its_metadata() {
    let directory = TestDirectory::new();
    for (day, player_name) in (1..).zip(["ann.bob", "home/player.bob", "old/player.bob"]) {
        let take_name = format_take_name(day);
        DEFAULT_TAKE.write_take(&directory, &take_name);
        let metadata = json!({
            "format": "bob-take",
            "version": 1,
            "player": directory.resolve_path(player_name),
            "pickup": 0,
            "chorus": 12,
            "seed": 0,
        });
        directory.write_file(&format!("home/takes/{take_name}.json"), metadata.to_string());
    }
    assert_eq!(directory.get_json_report("")["solos"].as_array().unwrap().len(), 2);
    let report = directory.get_json_report("ann.bob");
    assert_eq!(report["solos"].as_array().unwrap().len(), 1);
    assert_eq!(report["days"][0]["date"], "2026-03-01");
    assert_eq!(report["solos"][0]["chorus"], 12);
    assert_eq!(report["bars"], BAR_COUNT, "expected modes learned from the player's only take");
    assert!(!directory.resolve_path("ann.bob").exists());
    directory.assert_error_names("show anne.bob", &["anne.bob"]);
}

#[test]
fn html_report_details_the_latest_takes_or_the_selected_one() {
    const TITLES: [&str; 4] = ["First", "Second", "Third", "Fourth"];

    let directory = TestDirectory::new();
    for (day, title) in (1..).zip(TITLES) {
        TakeSpec { title, ..DEFAULT_TAKE }.write_take(&directory, &format_take_name(day));
    }
    let list_detailed_titles = |html: &str| -> Vec<_> {
        TITLES.into_iter().filter(|title| html.contains(&format!("<h3>{title}</h3>"))).collect()
    };
    assert_eq!(list_detailed_titles(&get_html_report(&directory, "")), TITLES[1..]);
    let html = get_html_report(&directory, &format!("--take home/takes/{FIRST_TAKE}.mid"));
    assert!(html.contains("4 takes on 4 days"));
    assert_eq!(list_detailed_titles(&html), ["First"]);
}

#[test]
fn malformed_take_is_reported_and_skipped_and_names_are_escaped() {
    let directory = TestDirectory::new();
    TakeSpec { title: "<script>\"A\" & B", ..DEFAULT_TAKE }.write_take(&directory, FIRST_TAKE);
    let midi_bytes = directory.read_bytes(&format!("home/takes/{FIRST_TAKE}.mid"));
    directory.write_file("home/takes/truncated&lt;.mid", &midi_bytes[..12]);
    let output = directory.run_expecting_status("show -o report.html", 3);
    assert!(String::from_utf8(output.stderr).unwrap().contains("truncated&lt;.mid"));
    let html = directory.read_text("report.html");
    assert!(html.contains("truncated&amp;lt;.mid"));
    assert!(html.contains("&lt;script&gt;&quot;A&quot; &amp; B"));
    assert!(!html.contains("<script"));
}

#[test]
fn written_for_transposes_scales_chords_and_notes_but_not_json() {
    let directory = TestDirectory::new();
    TakeSpec { figure: [60, 64, 67, 70, 72, 70, 67, 64], ..DEFAULT_TAKE }
        .write_take(&directory, FIRST_TAKE);
    for (instrument, root, note_labels) in
        [("concert", "C", "C chord tone, E"), ("eb", "A", "A chord tone, C♯")]
    {
        let option = format!("--written-for {instrument}");
        let html = get_html_report(&directory, &option);
        let mode_name = format!("{root} dominant arpeggio");
        for fragment in [&mode_name, &format!("<span>{root}7</span>"), note_labels] {
            assert!(html.contains(fragment), "{instrument}: {fragment}");
        }
        assert!(directory.run_bob(&format!("show {option}")).contains(&mode_name), "{instrument}");
        assert_eq!(
            directory.run_bob(&format!("show --json {option}")),
            directory.run_bob("show --json")
        );
    }
}

#[test]
fn pickup_written_as_a_full_bar_is_excluded_from_the_choruses() {
    let directory = TestDirectory::new();
    let chorus = "\"C7\"CEGE|".repeat(4) + &"\"F7\"FAcA|".repeat(2) + &"\"G7\"GBdB|".repeat(2);
    for (pickup_bar, pickup_bar_count) in [("\"C7\"z3G|", 1), ("", 0)] {
        let abc_text = format!("X:1\nM:4/4\nL:1/4\nK:C\n{pickup_bar}{}C4|]", chorus.repeat(3));
        directory.write_file("solo.abc", abc_text);
        directory.run_bob("learn solo.abc -o me.bob");
        let solo = &directory.get_json_report("me.bob")["solos"][0];
        assert_eq!(solo["pickup"], pickup_bar_count);
        assert_eq!(solo["chorus"], 8);
    }
}

#[test]
fn valid_truncated_or_stale_cache_does_not_change_the_report() {
    let directory = TestDirectory::new();
    TakeSpec { jitter_ms: 50.0, swing_ratio: 2.0, ..DEFAULT_TAKE }
        .write_take(&directory, FIRST_TAKE);
    let uncached_html = get_html_report(&directory, "");
    assert!(get_html_report(&directory, "") == uncached_html);

    let cache_name = format!("home/cache/{FIRST_TAKE}.json");
    directory.write_file(&cache_name, &directory.read_bytes(&cache_name)[..99]);
    assert!(get_html_report(&directory, "") == uncached_html);

    TakeSpec { is_traded: true, ..DEFAULT_TAKE }.write_take(&directory, FIRST_TAKE);
    assert_near(&directory.get_json_report("")["figures"]["lag_ms"], 30.0, 3.0);
}

#[test]
fn empty_data_directory_gives_a_placeholder_report() {
    let directory = TestDirectory::new();
    assert!(get_html_report(&directory, "").contains("After your first jam"));
    assert!(directory.run_bob("show").contains("After your first jam"));
    assert_eq!(directory.get_json_report("")["bars"], 0);
}
