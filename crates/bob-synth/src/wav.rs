//! Offline rendering to 16-bit stereo WAV files.

use std::io::{Cursor, Seek, Write};

use bob_music::{Performance, Pitch, PlayedBeats, Role, Seconds};
use hound::{SampleFormat, WavSpec, WavWriter};

use crate::settings::SynthSettings;
use crate::sound_bank::SoundBank;
use crate::synthesiser::Synthesiser;

const WAV_SAMPLE_RATE: u32 = 44_100;
/// The time added after the last note for its release and the reverb to decay.
const TAIL_SECONDS: Seconds = Seconds(1.5);
/// The extra time for drum notes, because a cymbal keeps sounding after its note-off.
const CYMBAL_DECAY_SECONDS: Seconds = Seconds(2.0);
/// The format's limit of 4 GiB holds slightly more than this.
const MAX_WAV_HOURS: f64 = 6.0;

const KEY_SAMPLE_VELOCITY: u8 = 100;
const KEY_SAMPLE_HOLD_SECONDS: Seconds = Seconds(2.2);
const KEY_SAMPLE_SECONDS: Seconds = Seconds(2.6);

/// The reason that a WAV file could not be written.
#[derive(Debug, thiserror::Error)]
pub enum WavError {
    /// The audio would exceed the size limit of the WAV format.
    #[error("the audio lasts {hours:.1} hours, but a WAV file holds at most {MAX_WAV_HOURS} hours")]
    TooLong {
        /// The duration of the performance.
        hours: f64,
    },
    /// Writing to the output failed.
    #[error(transparent)]
    Write(#[from] hound::Error),
}

/// Renders `performance` to `output`, playing each part on the instrument of the corresponding
/// item of `roles`.
pub fn write_wav(
    output: impl Write + Seek,
    performance: &Performance,
    roles: impl IntoIterator<Item = Role>,
    settings: &SynthSettings,
) -> Result<(), WavError> {
    let chart = &performance.chart;
    let start_seconds = chart.tempo_map.beats_to_seconds(PlayedBeats::ZERO);
    let to_seconds = |beats: PlayedBeats| chart.tempo_map.beats_to_seconds(beats) - start_seconds;

    let mut duration_seconds = to_seconds(chart.length().to_played());
    for part in &performance.parts {
        let decay_seconds =
            if part.instrument.is_drum_kit { CYMBAL_DECAY_SECONDS } else { Seconds::ZERO };
        for note in &part.notes {
            let end_seconds = to_seconds(note.to_release_event().time) + decay_seconds;
            duration_seconds = duration_seconds.max(end_seconds);
        }
    }
    let hours = duration_seconds.to_f64() / 3600.0;
    if hours > MAX_WAV_HOURS {
        return Err(WavError::TooLong { hours });
    }

    let mut events = Vec::new();
    for (role, part) in roles.into_iter().zip(&performance.parts) {
        for note in &part.notes {
            events.extend([(role, note.to_press_event()), (role, note.to_release_event())]);
        }
    }
    events.sort_by(|(_, a), (_, b)| a.compare_by_time(b));

    let feel = chart.feel.unwrap_or_default();
    let mut synthesiser = settings.create_synthesiser(WAV_SAMPLE_RATE, feel);
    for (role, event) in events {
        synthesiser.schedule_key_event(to_seconds(event.time), role, event.pitch, event.velocity);
    }
    write_frames(output, synthesiser, duration_seconds + TAIL_SECONDS)
}

/// Returns a WAV file of one held note of the player's instrument, which the page plays when a key
/// is pressed.
pub fn render_key_wav(bank: &SoundBank, pitch: Pitch) -> Result<Vec<u8>, WavError> {
    let mut synthesiser = Synthesiser::with_bank(WAV_SAMPLE_RATE, bank);
    synthesiser.schedule_key_event(Seconds::ZERO, Role::Player, pitch, KEY_SAMPLE_VELOCITY);
    synthesiser.schedule_key_event(KEY_SAMPLE_HOLD_SECONDS, Role::Player, pitch, 0);
    let mut output = Cursor::new(Vec::new());
    write_frames(&mut output, synthesiser, KEY_SAMPLE_SECONDS)?;
    Ok(output.into_inner())
}

/// Renders one second at a time, so that memory use does not depend on `duration_seconds`.
fn write_frames(
    output: impl Write + Seek,
    mut synthesiser: Synthesiser,
    duration_seconds: Seconds,
) -> Result<(), WavError> {
    let spec = WavSpec {
        channels: 2,
        sample_rate: WAV_SAMPLE_RATE,
        bits_per_sample: 16,
        sample_format: SampleFormat::Int,
    };
    let mut writer = WavWriter::new(output, spec)?;
    let mut samples = Vec::new();
    for second in 1..=duration_seconds.to_f64().ceil() as u32 {
        synthesiser.render_until(duration_seconds.min(Seconds(second.into())), |frames| {
            samples.extend_from_slice(frames.as_flattened())
        });
        let mut block = writer.get_i16_writer(samples.len() as u32);
        for sample in samples.drain(..) {
            block.write_sample(sample);
        }
        block.flush()?;
    }
    Ok(writer.finalize()?)
}
