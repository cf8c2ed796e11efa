//! Tracking the notes of a recording.

use std::io::{Read, Seek};

use bob_audio::{AudioLimits, AudioRemark, decode_mono};
use bob_formats::{Location, Remark};
use bob_music::{Chart, Part, Performance, Seconds, TempoMap};
use bob_transcribe::detect_taps;
use bob_transcribe::tracker::{DetectedNote, NoteTracker, SUPPORTED_SAMPLE_RATES};

use crate::error::InputError;

const LIMITS: AudioLimits = AudioLimits { sample_rates: SUPPORTED_SAMPLE_RATES, max_hours: 3 };

/// The length of the start of a recording that is searched for a count-in.
const COUNT_IN_SEARCH_SECONDS: usize = 30;

/// The tracker gets batches this large, so that it has enough work to share among threads.
const BATCH_SAMPLES: usize = 1 << 19;

/// The notes of a recording.
pub(super) struct TrackedRecording {
    /// The notes, on the default tempo map, which is unrelated to the recording's beat.
    pub performance: Performance,
    /// The times of the first percussive sounds.
    pub tap_seconds: Vec<Seconds>,
    /// What the decoder repaired or left out.
    pub remarks: Vec<Remark>,
}

/// Tracks the notes of a section of a recording that has one sample rate.
struct SectionTracker {
    tracker: NoteTracker,
    sample_rate: u32,
    start_seconds: Seconds,
    sample_count: u64,
    batch: Vec<f32>,
}

impl SectionTracker {
    fn new(sample_rate: u32, start_seconds: Seconds) -> Self {
        let tracker = NoteTracker::new(sample_rate);
        Self { tracker, sample_rate, start_seconds, sample_count: 0, batch: Vec::new() }
    }

    fn push_samples(&mut self, samples: &[f32]) {
        self.sample_count += samples.len() as u64;
        self.batch.extend_from_slice(samples);
        if self.batch.len() >= BATCH_SAMPLES {
            self.tracker.process_samples(&self.batch, None);
            self.batch.clear();
        }
    }

    /// Appends the section's notes to `notes`, and returns the time of its end.
    fn finish(mut self, notes: &mut Vec<DetectedNote>) -> Seconds {
        self.tracker.process_samples(&self.batch, None);
        notes.extend(self.tracker.into_remaining_notes().into_iter().map(|note| DetectedNote {
            start_seconds: self.start_seconds + note.start_seconds,
            end_seconds: self.start_seconds + note.end_seconds,
            ..note
        }));
        self.start_seconds + Seconds(self.sample_count as f64 / f64::from(self.sample_rate))
    }
}

/// Streams `file` through the note tracker.
pub(super) fn track_recording(
    file: impl Read + Seek + Send + Sync,
) -> Result<TrackedRecording, InputError> {
    let mut notes = Vec::new();
    let mut section: Option<SectionTracker> = None;
    let mut first_samples = Vec::new();
    let mut first_rate = 0;
    let remarks = decode_mono(file, &LIMITS, |sample_rate, samples| {
        let finished = section.take_if(|section| section.sample_rate != sample_rate);
        let start_seconds = finished.map_or(Seconds::ZERO, |section| section.finish(&mut notes));
        let section =
            section.get_or_insert_with(|| SectionTracker::new(sample_rate, start_seconds));
        section.push_samples(samples);
        if section.start_seconds == Seconds::ZERO {
            first_rate = sample_rate;
            let missing_count =
                COUNT_IN_SEARCH_SECONDS * sample_rate as usize - first_samples.len();
            first_samples.extend(samples.iter().take(missing_count));
        }
    })?;
    if let Some(section) = section {
        section.finish(&mut notes);
    }

    let tempo_map = TempoMap::default();
    let notes: Vec<_> = notes.iter().map(|note| note.to_played_note(&tempo_map)).collect();
    let last_note = notes.last().ok_or(InputError::NoNotesDetected)?;
    let mut chart = Chart::default();
    chart.extend_to_length(last_note.to_release_event().time.to_written());
    let parts = vec![Part { name: "Solo".to_owned(), notes, ..Part::default() }];
    Ok(TrackedRecording {
        performance: Performance { chart, parts },
        tap_seconds: detect_taps(&first_samples, first_rate),
        remarks: remarks.iter().map(convert_remark).collect(),
    })
}

fn convert_remark(remark: &AudioRemark) -> Remark {
    Remark { location: Location::Unknown, message: remark.to_string(), occurrence_count: 1 }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;
    use std::io::Cursor;

    use super::*;

    /// Encodes a WAV file that lasts 2 s, with a tone from 0.5 s to 1.5 s.
    fn encode_tone(sample_rate: u32, frequency: f64) -> Vec<u8> {
        let header = b"RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0";
        let [rate, byte_rate, length] =
            [1, 2, 4].map(|factor| (factor * sample_rate).to_le_bytes());
        let mut bytes = [&header[..], &rate, &byte_rate, b"\x02\0\x10\0data", &length].concat();
        for index in 0..2 * sample_rate {
            let seconds = f64::from(index) / f64::from(sample_rate);
            let phase = TAU * frequency * seconds;
            let amplitude = if (0.5..1.5).contains(&seconds) { 8000.0 } else { 0.0 };
            let sample = amplitude * (phase.sin() + 0.5 * (2.0 * phase).sin());
            bytes.extend((sample as i16).to_le_bytes());
        }
        bytes
    }

    #[test]
    fn notes_keep_their_times_after_a_change_of_sample_rate() {
        let mut bytes = [encode_tone(16_000, 440.0), encode_tone(48_000, 330.0)].concat();
        bytes.truncate(bytes.len() - 24_000);
        let recording = track_recording(Cursor::new(bytes)).unwrap();
        let notes = &recording.performance.parts[0].notes;
        let tempo_map = TempoMap::default();
        let to_tenths = |onset| (tempo_map.beats_to_seconds(onset).0 * 10.0).round();
        let actual: Vec<_> = notes.iter().map(|note| (to_tenths(note.onset), note.pitch)).collect();
        assert_eq!(actual, [(5.0, 69), (25.0, 64)]);
        assert_eq!(
            recording.remarks[0].to_string(),
            "the header declares 2.00 s of audio, but 1.75 s were found and read"
        );
    }
}
