//! Generation of one training clip: a solo excerpt on a random instrument, in a random room.

use bob_music::{Performance, Role, Seconds, SeededRng, sample_weighted_choice};
use bob_synth::Synthesiser;
use bob_transcribe::tracker::{ANALYSIS_SAMPLE_RATE, FrameLabel, HOP_SAMPLES, TrainingClip};
use rand::RngExt;

use crate::articulation::ClipNote;
use crate::excerpt::{CLIP_SECONDS, Excerpt, NOMINAL_VELOCITY, VELOCITY_PER_DECIBEL};
use crate::instrument::InstrumentFamily::{self, Bowed, Plucked, Sampler, Voice, Wind};
use crate::instrument::SyntheticInstrument;
use crate::room::{add_background_noise, simulate_room};
use crate::signal::{
    SAMPLE_RATE, apply_gain, decibels_to_amplitude, mix_signal, normalise_rms, sample_log_uniform,
};
use crate::synthesis::render_notes;

const CLIP_SAMPLES: usize = CLIP_SECONDS as usize * ANALYSIS_SAMPLE_RATE;
/// The relative frequency of each family for the soloist. `None` selects BoB's own synthesiser.
const FAMILY_WEIGHTS: [(Option<InstrumentFamily>, f64); 6] = [
    (Some(Wind), 5.0),
    (Some(Bowed), 3.0),
    (Some(Voice), 3.5),
    (Some(Plucked), 2.5),
    (Some(Sampler), 4.0),
    (None, 1.5),
];

/// Generates a labelled clip from a random excerpt of `solo`.
///
/// Some clips have an accompaniment in the room. Others have loudspeakers, which play the band and
/// alternate turns of the solo.
pub fn generate_clip(solo: &Performance, rng: &mut SeededRng) -> TrainingClip {
    let family = sample_weighted_choice(&FAMILY_WEIGHTS, rng);
    let (pitch_range, stretch_range) = match family {
        Some(Voice) => (46.0..72.0, 1.6..4.5),
        Some(Plucked) => (34.0..74.0, 1.0..3.0),
        None => (50.0..76.0, 0.9..2.0),
        _ if rng.random_bool(0.35) => (42.0..84.0, 1.5..6.0),
        _ => (42.0..84.0, 0.85..1.4),
    };
    let mean_pitch = rng.random_range(pitch_range);
    let time_stretch = sample_log_uniform(rng, stretch_range);
    let excerpt = Excerpt::new(solo, mean_pitch, time_stretch, rng);
    let mut solo_notes = excerpt.generate_solo_line(family == Some(Voice), rng);
    let has_loudspeakers = rng.random_bool(0.15);
    let mut answer_notes = Vec::new();
    if has_loudspeakers {
        let turn_seconds: f32 = rng.random_range(3.0..7.0);
        let is_answer = |note: &ClipNote| (note.start_seconds / turn_seconds) as usize % 2 == 1;
        (answer_notes, solo_notes) = solo_notes.into_iter().partition(is_answer);
    }

    let mut hop_pitches = vec![0.0; CLIP_SAMPLES / HOP_SAMPLES];
    let mut microphone = render_soloist(family, &mut solo_notes, &mut hop_pitches, rng);
    let mut playback = None;
    if has_loudspeakers {
        let band_notes = excerpt.generate_band_notes(rng);
        let answer_notes = answer_notes.into_iter().map(|note| (Role::Bob, note));
        let mut signal = render_with_synthesiser(band_notes.into_iter().chain(answer_notes));
        let echo = simulate_room(&signal, sample_log_uniform(rng, 0.01..0.35), rng);
        // An inaudible echo simulates headphones.
        let echo_db = if rng.random_bool(0.15) { -70.0 } else { rng.random_range(-20.0..2.0) };
        microphone = simulate_room(&microphone, 0.0, rng);
        mix_signal(&mut microphone, &normalise_rms(echo, decibels_to_amplitude(echo_db)));
        signal.truncate(CLIP_SAMPLES);
        playback = Some(signal);
    } else {
        if rng.random_bool(0.3) {
            let accompaniment = render_accompaniment(&excerpt, rng);
            let rms = decibels_to_amplitude(rng.random_range(-22.0..-7.0));
            mix_signal(&mut microphone, &normalise_rms(accompaniment, rms));
        }
        microphone = simulate_room(&microphone, 0.0, rng);
    }
    add_background_noise(&mut microphone, rng);
    apply_gain(&mut microphone, decibels_to_amplitude(rng.random_range(-40.0..-12.0)));
    TrainingClip { microphone, playback, labels: build_labels(&solo_notes, &hop_pitches) }
}

/// Renders `notes` with an RMS of about 1 while they sound.
///
/// A synthetic instrument writes its pitch contour to `hop_pitches`. BoB's synthesiser plays only
/// whole pitches, so for it `notes` is rounded instead.
fn render_soloist(
    family: Option<InstrumentFamily>,
    notes: &mut [ClipNote],
    hop_pitches: &mut [f32],
    rng: &mut SeededRng,
) -> Vec<f32> {
    let samples = if let Some(family) = family {
        let mut samples = vec![0.0; CLIP_SAMPLES];
        render_notes(&SyntheticInstrument::new(family, rng), notes, &mut samples, hop_pitches, rng);
        samples
    } else {
        let role = if rng.random_bool(0.8) { Role::Bob } else { Role::Player };
        for note in notes.iter_mut() {
            note.pitch = note.pitch.round();
        }
        render_with_synthesiser(notes.iter().map(|&note| (role, note)))
    };
    let sounding_seconds: f32 =
        notes.iter().map(|note| note.end_seconds - note.start_seconds).sum();
    normalise_rms(samples, (sounding_seconds / CLIP_SECONDS).sqrt())
}

/// Renders the band. Half of the clips use a random balance, and synthetic bass and piano.
fn render_accompaniment(excerpt: &Excerpt, rng: &mut SeededRng) -> Vec<f32> {
    let band_notes = excerpt.generate_band_notes(rng);
    if rng.random_bool(0.5) {
        return render_with_synthesiser(band_notes.into_iter());
    }
    let mut mixture = vec![0.0; CLIP_SAMPLES];
    for role in [Role::Bass, Role::Piano, Role::Drums] {
        let role_notes = band_notes.iter().copied().filter(|&(note_role, _)| note_role == role);
        let part = if role == Role::Drums {
            render_with_synthesiser(role_notes)
        } else {
            let notes: Vec<_> = role_notes.map(|(_, note)| note).collect();
            let mut samples = vec![0.0; CLIP_SAMPLES];
            render_notes(
                &SyntheticInstrument::new(Plucked, rng),
                &notes,
                &mut samples,
                &mut [],
                rng,
            );
            samples
        };
        let rms = decibels_to_amplitude(rng.random_range(-9.0..0.0));
        mix_signal(&mut mixture, &normalise_rms(part, rms));
    }
    mixture
}

/// Renders `notes` in mono on BoB's own instruments.
fn render_with_synthesiser(notes: impl Iterator<Item = (Role, ClipNote)>) -> Vec<f32> {
    let mut synthesiser = Synthesiser::new(ANALYSIS_SAMPLE_RATE as u32);
    for (role, note) in notes {
        let pitch = note.pitch.round() as u8;
        let velocity =
            (NOMINAL_VELOCITY + VELOCITY_PER_DECIBEL * note.level_db).clamp(20.0, 127.0) as u8;
        synthesiser.schedule_key_event(Seconds(note.start_seconds.into()), role, pitch, velocity);
        synthesiser.schedule_key_event(Seconds(note.end_seconds.into()), role, pitch, 0);
    }
    let mut samples = Vec::new();
    synthesiser.render_until(Seconds(CLIP_SECONDS.into()), |frames| {
        samples.extend(
            frames.iter().map(|&[left, right]| (f32::from(left) + f32::from(right)) / 65_536.0),
        );
    });
    samples
}

/// Labels each hop with its note. Where `hop_pitches` is zero, the note's nominal pitch is used.
fn build_labels(notes: &[ClipNote], hop_pitches: &[f32]) -> Vec<Option<FrameLabel>> {
    let mut labels = vec![None; hop_pitches.len()];
    let to_hop_index = |seconds: f32| {
        ((seconds * SAMPLE_RATE / HOP_SAMPLES as f32).round() as usize).min(hop_pitches.len())
    };
    for note in notes {
        let hop_indices = to_hop_index(note.start_seconds)..to_hop_index(note.end_seconds + 0.02);
        for (age_hops, index) in hop_indices.enumerate() {
            let pitch = if hop_pitches[index] > 0.0 { hop_pitches[index] } else { note.pitch };
            labels[index] = Some(FrameLabel { pitch, age_hops });
        }
    }
    labels
}
