//! The balance between the soloists and the band in the built-in sounds.

mod common;

use bob_music::{Performance, Role};
use bob_synth::Synthesiser;
use common::TestDirectory;

/// Renders the part of `role` alone, and returns its level in dBFS over the bars in which it plays.
fn measure_level_db(trade: &Performance, role: Role) -> f64 {
    let tempo_map = &trade.chart.tempo_map;
    let mut synthesiser = Synthesiser::new(44_100);
    for note in &trade.parts[role as usize].notes {
        for event in [note.to_press_event(), note.to_release_event()] {
            let seconds = tempo_map.beats_to_seconds(event.time);
            synthesiser.schedule_key_event(seconds, role, event.pitch, event.velocity);
        }
    }
    let end_seconds = tempo_map.beats_to_seconds(trade.chart.length().to_played());
    let mut samples = Vec::new();
    synthesiser.render_until(end_seconds, |frames| samples.extend(frames.as_flattened()));
    let energy: f64 =
        samples.iter().map(|&sample: &i16| (f64::from(sample) / 32768.0).powi(2)).sum();
    // Each soloist plays in half of the bars.
    let active_fraction = if matches!(role, Role::Player | Role::Bob) { 0.5 } else { 1.0 };
    10.0 * (energy / (active_fraction * samples.len() as f64)).log10()
}

#[test]
fn soloists_are_equally_loud_and_louder_than_an_audible_band() {
    let directory = TestDirectory::new();
    directory.run_bob("trade solos.abc --piece 1 --chart blues.txt -o out.mid");
    let trade = directory.read_performance("out.mid");
    let levels_db = Role::ALL.map(|role| measure_level_db(&trade, role));
    let [player_db, bob_db, bass_db, piano_db, drums_db] = levels_db;
    assert!((player_db - bob_db).abs() < 2.5, "{levels_db:.1?}");
    assert!(bob_db > piano_db + 5.0 && bob_db > bass_db, "{levels_db:.1?}");
    for level_db in [bass_db, piano_db, drums_db] {
        assert!(level_db > bob_db - 13.0, "{levels_db:.1?}");
    }
}
