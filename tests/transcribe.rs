//! End-to-end tests of the commands that read recordings and MIDI takes with no click.

mod common;

use bob_formats::midi;
use bob_music::{Chart, Part, Performance, PlayedBeats, PlayedNote, Role, Seconds, TempoMap};
use bob_synth::Synthesiser;
use common::TestDirectory;

const CHORUS_BEATS: PlayedBeats = PlayedBeats(48.0);
/// The length of a beat in the recordings, which are at 150 beats a minute.
const BEAT_SECONDS: Seconds = Seconds(0.4);
/// When bar 1 starts in a recording with a count-in.
const COUNTED_START_SECONDS: Seconds = Seconds(2.33);
const SAMPLE_RATE: u32 = 48_000;
/// The General MIDI percussion key of the count-in clicks.
const SIDE_STICK_KEY: u8 = 37;

/// Reads the first chorus of the first tune in `solos.abc`, which every recording plays.
fn read_expected_notes(directory: &TestDirectory) -> Vec<PlayedNote> {
    let mut notes = directory.read_performance("solos.abc").parts.remove(0).notes;
    notes.retain(|note| note.onset < CHORUS_BEATS);
    notes
}

/// Converts `beat` to seconds with swung eighths, given that beat 0 is at `start_seconds`.
fn compute_swung_seconds(beat: PlayedBeats, start_seconds: Seconds) -> Seconds {
    let beat = beat.to_f64();
    let swing_delay_beats = if beat.fract() == 0.5 { 0.1 } else { 0.0 };
    start_seconds + BEAT_SECONDS * (beat + swing_delay_beats)
}

/// Writes the WAV file `name`: `click_count` clicks, then the solo on a saxophone from
/// `start_seconds`.
fn write_recording(directory: &TestDirectory, name: &str, start_seconds: Seconds, click_count: u8) {
    let mut synthesiser = Synthesiser::new(SAMPLE_RATE);
    for beats_before_start in 1..=click_count {
        let seconds = start_seconds - BEAT_SECONDS * f64::from(beats_before_start);
        synthesiser.schedule_key_event(seconds, Role::Drums, SIDE_STICK_KEY, 110);
    }
    for note in read_expected_notes(directory) {
        let onset_seconds = compute_swung_seconds(note.onset, start_seconds);
        let end_seconds = compute_swung_seconds(note.to_release_event().time, start_seconds);
        synthesiser.schedule_key_event(onset_seconds, Role::Bob, note.pitch, 90);
        synthesiser.schedule_key_event(end_seconds - Seconds(0.02), Role::Bob, note.pitch, 0);
    }
    let spec = hound::WavSpec {
        channels: 2,
        sample_rate: SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(directory.resolve_path(name), spec).unwrap();
    synthesiser.render_until(start_seconds + Seconds(20.0), |frames| {
        for &sample in frames.as_flattened() {
            writer.write_sample(sample).unwrap();
        }
    });
    writer.finalize().unwrap();
}

/// Writes the MIDI file `name` from pairs of an onset in seconds and a pitch. The file states a tempo
/// of 120, which is unrelated to the onsets.
fn write_free_take(directory: &TestDirectory, name: &str, notes: impl Iterator<Item = (f64, u8)>) {
    let notes: Vec<_> = notes
        .map(|(seconds, pitch)| {
            PlayedNote::new(PlayedBeats(2.0 * seconds), PlayedBeats(0.2), pitch, 80)
        })
        .collect();
    let mut chart = Chart { tempo_map: TempoMap::from_tempo(120.0), ..Chart::default() };
    chart.extend_to_length((notes.last().unwrap().onset + PlayedBeats(1.0)).to_written());
    let performance = Performance { chart, parts: vec![Part::from_role(Role::Player, notes)] };
    directory.write_file(name, midi::write_performance(&performance));
}

/// Returns the number of notes in the file `name` that have the expected pitch and onset, divided by
/// the larger of the expected and transcribed note counts.
fn compute_accuracy(directory: &TestDirectory, name: &str) -> f64 {
    let transcribed_notes = directory.read_performance(name).parts.remove(0).notes;
    let expected_notes = read_expected_notes(directory);
    let is_transcribed = |expected: &&PlayedNote| {
        transcribed_notes.iter().any(|note| {
            note.pitch == expected.pitch && (note.onset - expected.onset).abs() < PlayedBeats(1e-3)
        })
    };
    let match_count = expected_notes.iter().filter(is_transcribed).count();
    match_count as f64 / expected_notes.len().max(transcribed_notes.len()) as f64
}

#[test]
fn recording_is_transcribed_with_a_count_in_a_tempo_a_click_or_a_chart() {
    let directory = TestDirectory::new();
    write_recording(&directory, "counted.wav", COUNTED_START_SECONDS, 4);
    write_recording(&directory, "free.wav", Seconds(0.9), 0);
    write_recording(&directory, "clicked.wav", Seconds::ZERO, 0);
    for arguments in [
        "counted.wav --count-in 4",
        "counted.wav --count-in 4 --live",
        "free.wav --tempo 145 --chart blues.txt",
        "free.wav --chart blues.txt",
        "clicked.wav --tempo 150",
        "clicked.wav --tempo 150 --click",
    ] {
        directory.run_bob(&format!("transcribe {arguments} -o solo.musicxml"));
        let accuracy = compute_accuracy(&directory, "solo.musicxml");
        assert!(accuracy > 0.9, "{arguments}: {accuracy}");
    }
}

#[test]
fn csv_output_has_quantised_onsets_and_performed_seconds() {
    let directory = TestDirectory::new();
    write_recording(&directory, "counted.wav", COUNTED_START_SECONDS, 4);
    directory.run_bob("transcribe counted.wav --count-in 4 -o notes.csv");
    let onsets = directory.read_csv_column("notes.csv", "onset");
    let seconds = directory.read_csv_column("notes.csv", "seconds");
    for (index, expected) in read_expected_notes(&directory)[..6].iter().enumerate() {
        let expected_seconds = compute_swung_seconds(expected.onset, COUNTED_START_SECONDS);
        let onset_error = onsets[index].parse::<f64>().unwrap() - expected.onset.to_f64();
        let seconds_error = seconds[index].parse::<f64>().unwrap() - expected_seconds.to_f64();
        assert!(onset_error.abs() < 1e-5, "note {index} is {onset_error} beats late");
        assert!(seconds_error.abs() < 0.03, "note {index} is {seconds_error} s late");
    }
}

#[test]
fn learn_and_trade_accept_a_recording_and_convert_rejects_it() {
    let directory = TestDirectory::new();
    directory.write_file("takes/notes.txt", "This file is not music.");
    write_recording(&directory, "takes/counted.wav", COUNTED_START_SECONDS, 4);
    directory.run_bob("learn takes --count-in 4 --chart blues.txt -o me.bob");
    assert!(directory.get_json_report("me.bob")["bars"].as_u64().unwrap() >= 10);

    directory.run_bob(
        "trade takes/counted.wav --count-in 4 --chart blues.txt --player me.bob -o fours.mid",
    );
    let trade = directory.read_performance("fours.mid");
    assert!((trade.chart.tempo_map.compute_mean_tempo(CHORUS_BEATS) - 150.0).abs() < 1.0);
    let answer_notes = &trade.parts[Role::Bob as usize].notes;
    assert!(answer_notes.len() > 20);
    assert!(answer_notes.iter().all(|note| note.onset % PlayedBeats(32.0) >= PlayedBeats(16.0)));

    directory.assert_error_names(
        "convert takes/counted.wav -o x.mid",
        &["counted.wav", "bob transcribe"],
    );
}

#[test]
fn off_grid_midi_take_gives_a_warning_and_is_aligned_by_no_click() {
    let directory = TestDirectory::new();
    let notes = read_expected_notes(&directory)
        .into_iter()
        .map(|note| (0.93 * compute_swung_seconds(note.onset, Seconds(1.1)).to_f64(), note.pitch));
    write_free_take(&directory, "free.mid", notes);
    assert!(directory.collect_warnings("transcribe free.mid -o solo.abc").contains("--no-click"));
    directory.run_bob("transcribe free.mid --no-click --chart blues.txt -o solo.abc");
    assert!(compute_accuracy(&directory, "solo.abc") > 0.95);
}

#[test]
fn take_without_a_steady_beat_is_written_as_csv_but_not_as_notation() {
    const NOTE_COUNT: u16 = 69;

    let directory = TestDirectory::new();
    let mut seconds = 0.0;
    let notes = (1..=NOTE_COUNT).map(|note_number| {
        seconds += 0.45 + 0.3 * f64::from(note_number * note_number).sin();
        (seconds, 60)
    });
    write_free_take(&directory, "rubato.mid", notes);
    directory.assert_error_names(
        "transcribe rubato.mid --no-click -o solo.abc",
        &["rubato.mid", "--tempo", "--count-in"],
    );
    assert!(!directory.resolve_path("solo.abc").exists());
    directory.run_bob("transcribe rubato.mid --no-click -o notes.csv");
    assert_eq!(directory.read_csv_column("notes.csv", "pitch").len(), usize::from(NOTE_COUNT));
}

#[test]
fn silent_or_malformed_recording_is_an_error_and_a_truncated_one_is_read() {
    let directory = TestDirectory::new();
    write_recording(&directory, "free.wav", Seconds(0.9), 0);
    let wav_bytes = directory.read_bytes("free.wav");
    directory.write_file("silent.wav", &wav_bytes[..40_000]);
    directory.write_file("header.wav", &wav_bytes[..30]);
    directory.write_file("truncated.wav", &wav_bytes[..wav_bytes.len() / 2]);
    directory.assert_error_names("transcribe silent.wav -o x.csv", &["silent.wav", "no notes"]);
    directory.assert_error_names("transcribe header.wav -o x.csv", &["header.wav"]);
    directory.assert_error_names("transcribe free.wav --click -o x.csv", &["--click", "--tempo"]);
    directory.run_bob("transcribe truncated.wav -o x.csv");
    assert!(directory.read_csv_column("x.csv", "pitch").len() >= 20);
}
