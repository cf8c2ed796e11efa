//! The pipeline from spectral frames to notes.

use std::collections::VecDeque;

use bob_music::Seconds;

use super::candidates::SpectralHistory;
use super::front_end::SpectralFrame;
use super::model::{ONSET_LAG_COUNT, TrackerModel};
use super::onset_features::OnsetFeatureExtractor;
use super::segmenter::{DetectedNote, NoteSegmenter, PEAK_RADIUS_FRAMES, ScoredFrame};

/// Below this lag in frames, a new onset probability replaces the previous one, because early
/// estimates are unreliable. Later estimates are averaged at [`ONSET_AVERAGING_RATE`].
const MIN_AVERAGING_LAG: usize = 6;
const ONSET_AVERAGING_RATE: f32 = 0.4;

/// Runs both networks on each frame, and segments their outputs into notes.
pub struct NoteDecoder {
    model: &'static TrackerModel,
    history: SpectralHistory,
    onset_features: OnsetFeatureExtractor,
    /// [`PEAK_RADIUS_FRAMES`] frames that have been segmented, followed by those that have not.
    pending_frames: VecDeque<ScoredFrame>,
    segmenter: NoteSegmenter,
    final_notes: Vec<DetectedNote>,
}

impl NoteDecoder {
    /// Creates a decoder for frames that lag the input by `delay_seconds`.
    pub fn new(model: &'static TrackerModel, delay_seconds: Seconds) -> Self {
        Self {
            model,
            history: SpectralHistory::default(),
            onset_features: OnsetFeatureExtractor::default(),
            pending_frames: [ScoredFrame::default(); PEAK_RADIUS_FRAMES].into(),
            segmenter: NoteSegmenter::new(delay_seconds),
            final_notes: Vec::new(),
        }
    }

    pub fn decode_frames(&mut self, frames: Vec<SpectralFrame>) {
        for frame in frames {
            self.history.push_frame(frame);
            let estimates = self.model.estimate_pitches(&self.history);
            let summary = self.onset_features.push_frame(&self.history, &estimates);
            self.pending_frames.push_back(ScoredFrame { summary, onset_probability: 0.0 });

            let probabilities = self.model.estimate_onsets(self.onset_features.window());
            let newest_first = self.pending_frames.iter_mut().rev();
            for (lag, (pending, probability)) in newest_first.zip(probabilities).enumerate() {
                let rate = if lag < MIN_AVERAGING_LAG { 1.0 } else { ONSET_AVERAGING_RATE };
                pending.onset_probability += (probability - pending.onset_probability) * rate;
            }
            if self.pending_frames.len() >= ONSET_LAG_COUNT + 2 * PEAK_RADIUS_FRAMES {
                if let Some(note) =
                    self.segmenter.process_frame(self.pending_frames.make_contiguous())
                {
                    self.final_notes.push(note);
                }
                self.pending_frames.pop_front();
            }
        }
    }

    pub fn take_final_notes(&mut self) -> Vec<DetectedNote> {
        std::mem::take(&mut self.final_notes)
    }

    /// Segments the pending frames with a copy of the segmenter, as if silence followed them.
    pub fn decode_provisional_notes(&self) -> Vec<DetectedNote> {
        let mut segmenter = self.segmenter.clone();
        let padding = [ScoredFrame::default(); PEAK_RADIUS_FRAMES];
        let frames: Vec<_> = self.pending_frames.iter().copied().chain(padding).collect();
        let mut notes: Vec<_> = frames
            .windows(2 * PEAK_RADIUS_FRAMES + 1)
            .filter_map(|window| segmenter.process_frame(window))
            .collect();
        if segmenter.has_reliable_pitch()
            && let Some(note) = segmenter.finish_note()
        {
            notes.push(note);
        }
        notes
    }

    pub fn tuning_semitones(&self) -> f32 {
        self.segmenter.estimate_tuning()
    }
}
