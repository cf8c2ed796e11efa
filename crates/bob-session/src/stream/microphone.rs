//! Tracks the notes in a page's microphone, on the clock of the page's audio.

use std::collections::VecDeque;

use bob_music::Seconds;
use bob_synth::StereoFrame;
use bob_transcribe::tracker::{DetectedNote, NoteTracker};

use crate::protocol::{MicrophoneBlock, ServerMessage};

/// The length of output audio that is retained as an echo reference for late microphone blocks.
const REFERENCE_SECONDS: usize = 4;
/// A note is reported as sounding until it has been undetected for this long.
const NOTE_HOLD_SECONDS: Seconds = Seconds(0.12);
/// Added to a final note's start time, so that later updates exclude that note.
const FINAL_NOTE_MARGIN_SECONDS: Seconds = Seconds(0.01);
const MAX_LATENCY_SECONDS: Seconds = Seconds(1.0);

/// A [`NoteTracker`] with the echo reference and the latency of one page.
pub(crate) struct MicrophoneTracker {
    tracker: NoteTracker,
    sample_rate: u32,
    /// The round trip from the page through the loudspeakers and the microphone.
    latency_seconds: Seconds,
    processed_sample_count: u64,
    /// The most recent output audio, mixed to mono.
    reference: VecDeque<f32>,
    /// The frame index of the first sample in `reference`.
    reference_offset: usize,
    /// Notes that start at or after this time may still change.
    provisional_from_time: Seconds,
    /// The tracker's notes at the last update, on the tracker's own clock.
    reported_notes: Vec<DetectedNote>,
}

/// A new estimate of the recent notes.
pub(crate) struct NoteUpdate {
    /// `notes` replaces every earlier estimate that starts at or after this time.
    pub from_time: Seconds,
    pub notes: Vec<DetectedNote>,
    is_last_note_sounding: bool,
    tuning_semitones: f32,
}

impl MicrophoneTracker {
    pub fn new(sample_rate: u32, latency_seconds: Seconds) -> Self {
        Self {
            tracker: NoteTracker::new(sample_rate),
            sample_rate,
            latency_seconds: latency_seconds.clamp(Seconds::ZERO, MAX_LATENCY_SECONDS),
            processed_sample_count: 0,
            reference: VecDeque::new(),
            reference_offset: 0,
            provisional_from_time: Seconds::ZERO,
            reported_notes: Vec::new(),
        }
    }

    /// Appends output audio to the echo reference. If it is called at all, the first call must
    /// precede the first block.
    pub fn push_reference_audio(&mut self, frames: &[StereoFrame]) {
        let mix_to_mono =
            |[left, right]: &StereoFrame| (f32::from(*left) + f32::from(*right)) / 65_536.0;
        self.reference.extend(frames.iter().map(mix_to_mono));
        let capacity = REFERENCE_SECONDS * self.sample_rate as usize;
        let excess_count = self.reference.len().saturating_sub(capacity);
        self.reference.drain(..excess_count);
        self.reference_offset += excess_count;
    }

    /// Tracks the notes in `block`. Returns `None` if the estimate has not changed.
    pub fn process_block(&mut self, block: &MicrophoneBlock) -> Option<NoteUpdate> {
        let reference = self.extract_reference(block);
        self.tracker.process_samples(&block.samples, reference.as_deref());
        // The page's clock pauses on a buffer underrun while the microphone continues, so the
        // offset between the two is recomputed for every block.
        let clock_offset = block.time - self.compute_processed_time() - self.latency_seconds;
        self.processed_sample_count += block.samples.len() as u64;

        let from_time = self.provisional_from_time;
        let final_notes = self.tracker.take_final_notes();
        if let Some(note) = final_notes.last() {
            self.provisional_from_time =
                from_time.max(note.start_seconds + clock_offset + FINAL_NOTE_MARGIN_SECONDS);
        }
        let detected_notes = [final_notes, self.tracker.decode_provisional_notes()].concat();
        if detected_notes == self.reported_notes {
            return None;
        }
        let tracker_time = self.compute_processed_time();
        let is_last_note_sounding = detected_notes
            .last()
            .is_some_and(|note| note.end_seconds + NOTE_HOLD_SECONDS > tracker_time);
        let notes = detected_notes
            .iter()
            .map(|note| DetectedNote {
                start_seconds: note.start_seconds + clock_offset,
                end_seconds: note.end_seconds + clock_offset,
                ..*note
            })
            .filter(|note| note.start_seconds >= from_time)
            .collect();
        self.reported_notes = detected_notes;
        let tuning_semitones = self.tracker.tuning_semitones();
        Some(NoteUpdate { from_time, notes, is_last_note_sounding, tuning_semitones })
    }

    /// Computes the duration of the samples that the tracker has processed.
    fn compute_processed_time(&self) -> Seconds {
        Seconds::from_frames(self.processed_sample_count as f64, self.sample_rate)
    }

    /// Returns the output audio that is simultaneous with `block`, with zeros where it is not
    /// retained, or `None` if there is no output audio.
    fn extract_reference(&self, block: &MicrophoneBlock) -> Option<Vec<f32>> {
        if self.reference.is_empty() {
            return None;
        }
        let first_frame = block.time.to_frames(self.sample_rate).round() as usize;
        let get_sample = |offset: usize| {
            let index = first_frame.saturating_add(offset).checked_sub(self.reference_offset)?;
            self.reference.get(index).copied()
        };
        Some((0..block.samples.len()).map(|offset| get_sample(offset).unwrap_or(0.0)).collect())
    }
}

impl NoteUpdate {
    pub fn to_message(&self) -> ServerMessage {
        let sounding_note = self.notes.last().filter(|_| self.is_last_note_sounding);
        ServerMessage::PitchDetected {
            pitch: sounding_note.map(|note| note.pitch),
            tuning_cents: (100.0 * self.tuning_semitones).round() as i8,
        }
    }
}
