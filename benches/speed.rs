//! Times the library at answering, learning, engraving and note tracking.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use bob_engrave::{System, Transposition};
use bob_formats::{Music, read_pieces};
use bob_jam::{Form, Jam, JamSettings, PlayerModel, Solo, TrainingSolo, trade_with_take};
use bob_music::{Beats, Chart, Note, PlayedBeats, PlayedNote, Role, Score, Seconds, TempoMap};
use bob_synth::Synthesiser;
use bob_transcribe::tracker::NoteTracker;

/// The allocator that `bob` uses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The tempo of the bebop solo, in quarter notes a minute.
const TEMPO_BPM: f64 = 168.0;
const CHORUS_BEATS: PlayedBeats = PlayedBeats(48.0);
const SAMPLE_RATE: u32 = 44_100;
/// The number of runs of each measurement that takes milliseconds.
const SHORT_RUN_COUNT: u64 = 600;

fn main() {
    let form = Form::new(read_blues());
    let written_solo = Solo::Written(read_bebop_solo());
    let training_solo = TrainingSolo::new(written_solo.clone(), &form, TempoMap::default());
    let player = PlayerModel::train_from_solos(vec![training_solo], Default::default(), 0);
    let player = Arc::new(player.expect("the solo is long enough to learn from"));
    let mut trade =
        trade_with_take(&written_solo, form.clone(), Some(player.clone()), create_settings(0));
    let calls = trade.performance.parts.remove(0).notes;

    benchmark_answering(&form, &player, &calls);
    benchmark_learning(&form, &calls);
    benchmark_engraving();
    benchmark_tracking();
}

/// The durations of several runs, in seconds and in ascending order.
struct Timings(Vec<f64>);

impl Timings {
    /// Times `run` on each of `run_count` inputs from `prepare`, which is not timed.
    fn measure_runs<T>(
        run_count: u64,
        mut prepare: impl FnMut(u64) -> T,
        mut run: impl FnMut(T),
    ) -> Self {
        let mut seconds = Vec::new();
        for run_index in 0..run_count {
            let input = prepare(run_index);
            let start = Instant::now();
            run(input);
            seconds.push(start.elapsed().as_secs_f64());
        }
        seconds.sort_by(f64::total_cmp);
        Self(seconds)
    }

    fn median_seconds(&self) -> f64 {
        self.0[self.0.len() / 2]
    }

    fn max_seconds(&self) -> f64 {
        self.0[self.0.len() - 1]
    }
}

fn parse_first_score(bytes: &[u8]) -> Score {
    match read_pieces(bytes).expect("the built-in tunes are valid").remove(0).music {
        Ok(Music::Score(score)) => score,
        other => panic!("expected a score, got {other:?}"),
    }
}

fn read_blues() -> Chart {
    parse_first_score(include_bytes!("../tunes/blues.txt")).chart
}

/// Reads two choruses of bebop over the blues.
fn read_bebop_solo() -> Vec<Note> {
    parse_first_score(include_bytes!("../tunes/solos.abc")).parts.remove(0).notes
}

fn create_settings(seed: u64) -> JamSettings {
    JamSettings {
        seed,
        tempo: TEMPO_BPM,
        turn_bars: 4,
        warm_up_bars: 0,
        engine: Default::default(),
    }
}

/// Times BoB's four bars after a played call: transcribing the call, the answer and the band.
fn benchmark_answering(form: &Form, player: &Arc<PlayerModel>, calls: &[PlayedNote]) {
    let calls = Solo::Played(calls.to_vec());
    let advance_to_turn = |seed: u64| {
        let turn_start_beats = PlayedBeats(16.0 + 32.0 * (seed % 3) as f64);
        let mut jam = Jam::new(form.clone(), create_settings(seed), Some(player.clone()))
            .with_replayed_solo(&calls);
        jam.advance_to(turn_start_beats - PlayedBeats(1.0), &mut Vec::new());
        (jam, turn_start_beats + PlayedBeats(15.0))
    };
    let timings =
        Timings::measure_runs(SHORT_RUN_COUNT, advance_to_turn, |(mut jam, end_beats)| {
            jam.advance_to(end_beats, black_box(&mut Vec::new()));
        });
    println!(
        "four bars of answer: median {:.2} ms, worst {:.2} ms",
        1e3 * timings.median_seconds(),
        1e3 * timings.max_seconds()
    );
}

/// Times learning a player from ten minutes of playing, made by repeating `calls`.
fn benchmark_learning(form: &Form, calls: &[PlayedNote]) {
    let end_beats = Solo::Played(calls.to_vec()).find_end_time();
    let period_beats = (end_beats / CHORUS_BEATS).ceil() * CHORUS_BEATS;
    let delay_calls = |repeat_index: i32| {
        let delay_beats = period_beats * f64::from(repeat_index);
        calls.iter().map(move |note| PlayedNote { onset: note.onset + delay_beats, ..*note })
    };
    // The calls fill half of the take, so twenty minutes hold ten minutes of playing.
    let take_beats = PlayedBeats(20.0 * TEMPO_BPM);
    let notes: Vec<_> =
        (0..).flat_map(delay_calls).take_while(|note| note.onset < take_beats).collect();
    let learn_player = |()| {
        let tempo_map = TempoMap::from_tempo(TEMPO_BPM);
        let solo = TrainingSolo::new(Solo::Played(notes.clone()), form, tempo_map);
        let player = PlayerModel::train_from_solos(vec![solo], Default::default(), 0);
        black_box(player.expect("the take is long enough to learn from"));
    };
    let timings = Timings::measure_runs(3, |_| (), learn_player);
    println!("learning ten minutes, {} notes: {:.2} s", notes.len(), timings.median_seconds());
}

/// Times engraving four bars of bebop for a B♭ instrument, at the end of a short and a long take.
fn benchmark_engraving() {
    const SOLO_BARS: usize = 24;
    const WIDTH_PIXELS: f64 = 1000.0;
    let blues = read_blues();
    let solo = read_bebop_solo();
    for bar_count in [SOLO_BARS, 2016] {
        let chart = blues.select_bars((0..12).cycle().take(bar_count));
        let delay_solo = |repeat_index: i64| {
            let delay = blues.length() * 2 * repeat_index;
            solo.iter().map(move |note| Note { onset: note.onset + delay, spelling: None, ..*note })
        };
        let line: Vec<_> = (0..(bar_count / SOLO_BARS) as i64).flat_map(delay_solo).collect();
        let create_system = |run_index: u64| {
            let first_bar = bar_count - SOLO_BARS + 4 * (run_index % 6) as usize;
            let system = System::new(&chart, &line, first_bar..first_bar + 4, WIDTH_PIXELS);
            System { transposition: Transposition::BFlat, label: Some("BoB"), ..system }
        };
        let timings = Timings::measure_runs(SHORT_RUN_COUNT, create_system, |system| {
            black_box(system.engrave_svg());
        });
        println!(
            "engraving four bars of {bar_count}: median {:.3} ms, worst {:.3} ms",
            1e3 * timings.median_seconds(),
            1e3 * timings.max_seconds()
        );
    }
}

/// Converts a time in the solo to seconds in its recording, which starts with silence.
fn to_recording_seconds(time: Beats) -> Seconds {
    const SILENCE_SECONDS: Seconds = Seconds(0.5);
    SILENCE_SECONDS + TempoMap::from_tempo(TEMPO_BPM).beats_to_seconds(time.to_played())
}

/// Times tracking the bebop solo on BoB's saxophone, in the large blocks of a file.
fn benchmark_tracking() {
    const FILE_BLOCK_SAMPLES: usize = 4096;
    let notes = read_bebop_solo();
    let duration_seconds =
        notes.last().map_or(Seconds::ZERO, |note| to_recording_seconds(note.end()));
    let samples = render_mono(&notes, duration_seconds);
    let track_recording = |mut tracker: NoteTracker| {
        for block in samples.chunks(FILE_BLOCK_SAMPLES) {
            tracker.process_samples(block, None);
        }
        black_box(tracker.into_remaining_notes());
    };
    let timings = Timings::measure_runs(9, |_| NoteTracker::new(SAMPLE_RATE), track_recording);
    println!(
        "tracking: {:.0} times real time",
        duration_seconds.to_f64() / timings.median_seconds()
    );
    let latency_ms = 1e3 * measure_median_latency(&notes, &samples);
    println!("until a note is reported rightly: median {latency_ms:.0} ms");
}

/// Renders `notes` on BoB's saxophone, and returns the left channel.
fn render_mono(notes: &[Note], duration_seconds: Seconds) -> Vec<f32> {
    let mut synthesiser = Synthesiser::new(SAMPLE_RATE);
    for note in notes {
        let release_seconds = to_recording_seconds(note.end()) - Seconds(0.01);
        synthesiser.schedule_key_event(to_recording_seconds(note.onset), Role::Bob, note.pitch, 90);
        synthesiser.schedule_key_event(release_seconds, Role::Bob, note.pitch, 0);
    }
    let mut samples = Vec::new();
    synthesiser.render_until(duration_seconds, |frames| {
        samples.extend(frames.iter().map(|frame| f32::from(frame[0]) / 32_768.0));
    });
    samples
}

/// Returns the median time in seconds from a note's onset until the tracker reports it correctly,
/// when `samples` arrive in the small blocks that the page sends.
fn measure_median_latency(notes: &[Note], samples: &[f32]) -> Seconds {
    const LIVE_BLOCK_SAMPLES: usize = 256;
    const ONSET_TOLERANCE_SECONDS: Seconds = Seconds(0.05);
    let mut tracker = NoteTracker::new(SAMPLE_RATE);
    let mut latencies = vec![Seconds::INFINITY; notes.len()];
    for (block_count, block) in (1..).zip(samples.chunks(LIVE_BLOCK_SAMPLES)) {
        tracker.process_samples(block, None);
        let elapsed_seconds =
            Seconds::from_frames((block_count * LIVE_BLOCK_SAMPLES) as f64, SAMPLE_RATE);
        let detected_notes = tracker.decode_provisional_notes();
        for (note, latency) in notes.iter().zip(&mut latencies) {
            let onset_seconds = to_recording_seconds(note.onset);
            let is_detected = detected_notes.iter().any(|detected| {
                detected.pitch == note.pitch
                    && (detected.start_seconds - onset_seconds).abs() < ONSET_TOLERANCE_SECONDS
            });
            if is_detected {
                *latency = latency.min(elapsed_seconds - onset_seconds);
            }
        }
    }
    latencies.sort_by(Seconds::total_cmp);
    latencies[latencies.len() / 2]
}
