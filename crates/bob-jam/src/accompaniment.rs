//! Drives the band through a jam, and records what it plays.

use bob_band::{Band, BarContext, FormBoundary, Groove, choose_final_chord, measure_intensity};
use bob_music::{
    Bar, Chord, KeyEvent, NoteRecorder, PlayedBeats, PlayedNote, Role, Seconds, SeededRng, TempoMap,
};

use crate::Form;
use crate::arrangement::Arrangement;
use crate::player_input::PlayerInput;
use crate::step_clock::StepClock;

/// The count-in has the smallest number of whole bars that last at least this long.
const MIN_COUNT_IN_SECONDS: Seconds = Seconds(1.5);
/// The number of preceding bars over which the soloist's intensity is measured.
const INTENSITY_WINDOW_BARS: usize = 2;
/// A shorter turn does not end with a drum fill, because a fill in every bar would be a drum solo.
const MIN_FILLED_TURN_BARS: usize = 2;

/// The band, and the notes that it has emitted.
#[derive(Debug, Clone, Default)]
pub(crate) struct Accompaniment {
    band: Band,
    /// The recorders of the bass, the piano and the drums, in that order.
    recorders: [NoteRecorder; 3],
}

impl Accompaniment {
    /// Generates the band's notes for the current bar of `clock`. After the last bar of the jam,
    /// they include the final chord. `intensity` is from [`measure_recent_intensity`].
    pub(crate) fn play_bar(
        &mut self,
        arrangement: &Arrangement,
        clock: &StepClock,
        intensity: f64,
        rng: &mut SeededRng,
    ) -> Vec<(Role, PlayedNote)> {
        let form = &arrangement.form;
        let bar_index = clock.bar_index();
        let groove = Groove { tempo: clock.tempo(), feel: form.feel() };
        let index_in_chorus = form.chorus_layout().compute_wrapped_index(bar_index);
        let turn_bars = arrangement.find_turn_bars(bar_index);
        let mut context = BarContext {
            chords: form.iter_bar_chords(bar_index).collect(),
            next_chord: form.find_first_chord(bar_index + 1),
            ends_turn: bar_index + 1 == turn_bars.end && turn_bars.len() >= MIN_FILLED_TURN_BARS,
            intensity,
            ..BarContext::new(
                form.resolve_bar(bar_index),
                groove,
                index_in_chorus,
                form.chorus_bar_count(),
            )
        };
        let final_chord;
        if arrangement.total_bar_count == Some(bar_index + 1) {
            final_chord = find_final_chord(form, bar_index);
            context.next_chord = final_chord.as_ref();
            context.end_boundary = FormBoundary::Tune;
        }
        self.band.play_bar(&context, rng)
    }

    /// Records an emitted `event` of `role`, which must be a band role. The count-in is not
    /// recorded.
    pub(crate) fn record_key_event(&mut self, role: Role, event: KeyEvent) {
        if event.time >= PlayedBeats::ZERO {
            self.recorders[role as usize - Role::Bass as usize].record_key_event(event);
        }
    }

    /// Returns the recorders of the bass, the piano and the drums.
    pub(crate) fn recorders(&self) -> &[NoteRecorder; 3] {
        &self.recorders
    }
}

/// Iterates over the full bars that precede the first chorus of `form` and have count-in clicks.
/// They include the bars that overlap any pickup.
pub(crate) fn iter_count_in_bars(
    form: &Form,
    tempo_map: &TempoMap,
) -> impl Iterator<Item = Bar> + use<> {
    let first_bar = form.resolve_bar(0);
    let bar_length = first_bar.meter.length();
    let first_downbeat = first_bar.end() - bar_length;
    let bar_count =
        (tempo_map.seconds_to_beats(MIN_COUNT_IN_SECONDS) / bar_length.to_played()).ceil() as i64;
    (-bar_count..form.pickup_bar_count() as i64).map(move |index| Bar {
        start: first_downbeat + bar_length * index,
        ..Bar::from_meter(first_bar.meter)
    })
}

/// Measures the intensity of both soloists over the last [`INTENSITY_WINDOW_BARS`], up to the
/// horizon. `answer_recorder` has BoB's notes.
pub(crate) fn measure_recent_intensity(
    input: &PlayerInput,
    answer_recorder: &NoteRecorder,
    arrangement: &Arrangement,
    clock: &StepClock,
) -> f64 {
    let bars = clock.bar_index().saturating_sub(INTENSITY_WINDOW_BARS)..clock.bar_index();
    let start_time = arrangement.form.find_bar_start(bars.start).to_played();
    let horizon = clock.compute_horizon();
    let mut notes = input.collect_played_notes(bars, horizon, arrangement);
    notes.extend(answer_recorder.iter_notes_between(start_time, horizon));
    measure_intensity(&notes, start_time..horizon, clock.tempo())
}

/// Returns the chord that follows bar `last_bar_index`, or `None` if there are no chords. Only that
/// bar's chorus is considered, because earlier choruses may be in other keys.
fn find_final_chord(form: &Form, last_bar_index: usize) -> Option<Chord> {
    let first_bar_index = form.find_chorus_bars(last_bar_index).start.min(last_bar_index);
    let mut chord_durations = Vec::new();
    for bar_index in first_bar_index..first_bar_index + form.chorus_bar_count() {
        let changes: Vec<_> = form.iter_bar_chords(bar_index).collect();
        let ends = changes
            .iter()
            .skip(1)
            .map(|&(onset, _)| onset)
            .chain([form.resolve_bar(bar_index).end()]);
        for (&(onset, chord), end) in changes.iter().zip(ends) {
            if let Some(chord) = chord {
                chord_durations.push((chord, end - onset));
            }
        }
    }
    choose_final_chord(&chord_durations, form.resolve_bar(last_bar_index).key)
}
