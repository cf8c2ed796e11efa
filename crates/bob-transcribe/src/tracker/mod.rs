//! Streaming detection of a soloist's notes in audio.
//!
//! Every 10 ms, the spectrum yields a few candidate pitches, and the pitch network estimates which
//! is the soloist's. The onset network reads the last third of a second of those estimates, and
//! locates the onsets. Both output probabilities, so no result depends on a loudness threshold.

mod analyser;
mod candidates;
mod decoder;
mod echo;
mod front_end;
mod model;
mod onset_features;
mod segmenter;
mod spectrum;
mod training;

pub use model::TrackerModel;
pub use segmenter::DetectedNote;
pub use spectrum::{ANALYSIS_SAMPLE_RATE, HOP_SAMPLES, SUPPORTED_SAMPLE_RATES};
pub use training::{FrameLabel, TrainingClip};

use decoder::NoteDecoder;
use front_end::SpectralFrontEnd;

/// The number of frames that the front end passes to the decoder's thread at a time.
const BATCH_FRAME_COUNT: usize = 50;

/// Tracks one monophonic line. Times are in seconds from the first sample.
pub struct NoteTracker {
    front_end: SpectralFrontEnd,
    decoder: NoteDecoder,
}

impl NoteTracker {
    /// Creates a tracker for mono audio. `sample_rate` must be in [`SUPPORTED_SAMPLE_RATES`].
    pub fn new(sample_rate: u32) -> Self {
        let front_end = SpectralFrontEnd::new(sample_rate);
        let decoder = NoteDecoder::new(TrackerModel::built_in(), front_end.delay_seconds());
        Self { front_end, decoder }
    }

    /// Processes the next `samples` from the microphone. Input of half a second or more is
    /// processed on two threads.
    ///
    /// `playback` is the loudspeaker signal over the same samples, whose echo is suppressed. Pass
    /// it in every call or in none. The echo may be delayed by up to half a second.
    pub fn process_samples(&mut self, samples: &[f32], playback: Option<&[f32]>) {
        self.front_end.push_samples(samples, playback);
        let mut frames = self.front_end.compute_frames(BATCH_FRAME_COUNT);
        while frames.len() == BATCH_FRAME_COUNT {
            (frames, ()) = rayon::join(
                || self.front_end.compute_frames(BATCH_FRAME_COUNT),
                || self.decoder.decode_frames(frames),
            );
        }
        self.decoder.decode_frames(frames);
    }

    /// Removes and returns the notes that have ended and can no longer change.
    pub fn take_final_notes(&mut self) -> Vec<DetectedNote> {
        self.decoder.take_final_notes()
    }

    /// Returns the current estimate of the notes after the final ones. A note that is still
    /// sounding ends at the current time.
    pub fn decode_provisional_notes(&self) -> Vec<DetectedNote> {
        self.decoder.decode_provisional_notes()
    }

    /// Ends the audio, and returns every note that has not been taken.
    pub fn into_remaining_notes(mut self) -> Vec<DetectedNote> {
        // A quarter of a second of silence flushes the analysis windows.
        let silence = vec![0.0; self.front_end.sample_rate() as usize / 4];
        self.process_samples(&silence, None);
        [self.take_final_notes(), self.decode_provisional_notes()].concat()
    }

    /// Returns the instrument's estimated offset above concert pitch, from -0.5 to 0.5 semitones.
    pub fn tuning_semitones(&self) -> f32 {
        self.decoder.tuning_semitones()
    }
}
