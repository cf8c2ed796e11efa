//! The signal processing that precedes the networks.

use bob_music::Seconds;

use super::analyser::SpectrumAnalyser;
use super::echo::EchoSuppressor;
use super::spectrum::{Magnitudes, Spectrum};

/// Converts microphone samples to spectra, and suppresses the loudspeakers' echo in them.
pub struct SpectralFrontEnd {
    analyser: SpectrumAnalyser,
    /// Created when the first playback samples arrive.
    echo_suppressor: Option<EchoSuppressor>,
}

/// The analysis of one hop of audio.
pub struct SpectralFrame {
    pub spectrum: Box<Spectrum>,
    /// The echo estimate that was subtracted from the long window, if there was playback.
    pub echo: Option<Box<Magnitudes>>,
}

impl SpectralFrontEnd {
    pub fn new(sample_rate: u32) -> Self {
        Self { analyser: SpectrumAnalyser::new(sample_rate), echo_suppressor: None }
    }

    pub fn sample_rate(&self) -> u32 {
        self.analyser.sample_rate()
    }

    /// Returns the delay that resampling adds.
    pub fn delay_seconds(&self) -> Seconds {
        self.analyser.delay_seconds()
    }

    /// Queues microphone `samples`, and the simultaneous loudspeaker signal if it is known.
    pub fn push_samples(&mut self, samples: &[f32], playback: Option<&[f32]>) {
        self.analyser.push_samples(samples);
        if let Some(playback) = playback {
            let sample_rate = self.sample_rate();
            let suppressor =
                self.echo_suppressor.get_or_insert_with(|| EchoSuppressor::new(sample_rate));
            suppressor.push_playback(playback);
        }
    }

    /// Returns the next frame, or `None` if too few samples are queued.
    pub fn compute_next_frame(&mut self) -> Option<SpectralFrame> {
        let mut spectrum = self.analyser.compute_next_spectrum()?;
        let suppressor = self.echo_suppressor.as_mut();
        let echo = suppressor.and_then(|suppressor| suppressor.suppress_echo(&mut spectrum));
        Some(SpectralFrame { spectrum, echo })
    }

    /// Returns as many frames as the queued samples allow, up to `max_count`.
    pub fn compute_frames(&mut self, max_count: usize) -> Vec<SpectralFrame> {
        std::iter::from_fn(|| self.compute_next_frame()).take(max_count).collect()
    }
}
