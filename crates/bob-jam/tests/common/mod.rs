//! A simulated player, and a driver that runs a jam on simulated time.

#![allow(dead_code, reason = "each test file uses only some of these items")]

use std::ops::Range;
use std::sync::Arc;

use bob_jam::{
    Engine, Form, GoalSource, Jam, JamEvent, JamSettings, PlayerModel, Solo, ThesisOptions,
    TrainingOptions, TrainingSolo,
};
use bob_modes::ChainKind;
use bob_music::{
    Bar, Chart, Chord, KeyEvent, PitchClassSet, PlayedBeats, PlayedNote, TempoMap, create_rng,
};
use rand::RngExt;

pub const THESIS_ENGINE: Engine = Engine::Thesis(ThesisOptions {
    chain_kind: ChainKind::Practical,
    goal_source: GoalSource::Copied,
    freeze_modes: false,
});
/// Four-bar turns with the thesis engine and no warm-up.
pub const THESIS_SETTINGS: JamSettings =
    JamSettings { seed: 1, tempo: 150.0, turn_bars: 4, warm_up_bars: 0, engine: THESIS_ENGINE };
pub const BLUES: &str = "Bb7 Eb7 Bb7 Bb7 Eb7 Eb7 Bb7 G7 Cm7 F7 Bb7 F7";

/// Builds a form with one bar of `meter` for each of the space-separated chord `symbols`.
pub fn build_form(symbols: &str, meter: &str) -> Form {
    let mut chart = Chart::default();
    for symbol in symbols.split(' ') {
        chart.push_chord_change(chart.length(), symbol.parse().ok());
        chart.push_bar(Bar::from_meter(meter.parse().unwrap()));
    }
    Form::new(chart)
}

/// Returns the chord at the start of bar `bar_index`, or `None` if there is none.
pub fn find_bar_chord(form: &Form, bar_index: usize) -> Option<&Chord> {
    form.iter_bar_chords(bar_index).next().and_then(|(_, chord)| chord)
}

/// Returns whether `pitch` is a tone of the chord of the bar that contains `time`.
pub fn is_chord_tone(form: &Form, time: PlayedBeats, pitch: u8) -> bool {
    find_bar_chord(form, form.find_bar_index(time)).unwrap().chord_tones().contains(pitch)
}

/// Generates a random walk over the chord tones of `bars`, in swung eighth notes with timing
/// jitter. Each odd bar ends with a one-beat rest, and a bar with no chord uses the C major
/// pentatonic scale.
pub fn generate_solo(form: &Form, bars: Range<usize>, seed: u64) -> Vec<PlayedNote> {
    let mut rng = create_rng(seed, 0);
    let mut notes = Vec::new();
    let mut pitch = 65_u8;
    for bar_index in bars {
        let bar = form.resolve_bar(bar_index);
        let pitch_classes = find_bar_chord(form, bar_index)
            .map_or(PitchClassSet::from_pitches(&[0, 2, 4, 7, 9]), Chord::chord_tones);
        for eighth in 0..2 * bar.length.to_f64() as usize - 2 * (bar_index % 2) {
            let candidates: Vec<u8> = (55..80)
                .filter(|&next| {
                    pitch_classes.contains(next) && (1..=5).contains(&pitch.abs_diff(next))
                })
                .collect();
            pitch = candidates[rng.random_range(0..candidates.len())];
            let onset = bar.start.to_f64()
                + (eighth / 2) as f64
                + 0.6 * (eighth % 2) as f64
                + rng.random_range(0.02..0.08);
            notes.push(PlayedNote::new(PlayedBeats(onset), PlayedBeats(0.3), pitch, 80));
        }
    }
    notes
}

/// Trains a model on `solo`, played over `form` at a tempo of 150.
pub fn train_model(solo: Solo, form: &Form, options: TrainingOptions) -> Arc<PlayerModel> {
    let training_solo = TrainingSolo::new(solo, form, TempoMap::from_tempo(150.0));
    Arc::new(PlayerModel::train_from_solos(vec![training_solo], options, 1).unwrap())
}

/// Converts `notes` to presses and releases, in order of time.
pub fn to_key_events(notes: &[PlayedNote]) -> Vec<KeyEvent> {
    let mut events: Vec<_> =
        notes.iter().flat_map(|note| [note.to_press_event(), note.to_release_event()]).collect();
    events.sort_by(|a, b| a.time.total_cmp(&b.time));
    events
}

/// Advances `jam` through `span` in increments of `tick_beats`. Each of `key_events` is delivered
/// once its time has passed, and a model is trained whenever the jam requests one.
///
/// `on_event` receives each output event with the time at which it was emitted.
pub fn run_jam(
    jam: &mut Jam,
    key_events: &[KeyEvent],
    span: Range<f64>,
    tick_beats: f64,
    mut on_event: impl FnMut(PlayedBeats, JamEvent),
) {
    let span = PlayedBeats(span.start)..PlayedBeats(span.end);
    let mut key_events = key_events.iter().skip_while(|event| event.time < span.start).peekable();
    let mut now = span.start;
    let mut events = Vec::new();
    while now < span.end {
        now = (now + PlayedBeats(tick_beats)).min(span.end);
        while let Some(key_event) = key_events.next_if(|event| event.time < now) {
            jam.handle_key_event(*key_event);
        }
        jam.advance_to(now, &mut events);
        for event in events.drain(..) {
            if let JamEvent::TrainingRequested(warm_up) = &event {
                let model = PlayerModel::train_from_solos(
                    vec![*warm_up.clone()],
                    TrainingOptions::default(),
                    1,
                );
                jam.set_player_model(Arc::new(model.unwrap()));
            }
            on_event(now, event);
        }
    }
}
