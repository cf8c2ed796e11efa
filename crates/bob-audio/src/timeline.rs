//! Placing decoded packets and gaps on the recording's timeline.

use std::ops::RangeInclusive;

use bob_music::Seconds;

use crate::error::AudioError;
use crate::mixer::Mixer;
use crate::remark::AudioRemark;

/// A declared duration within this many seconds of the actual one is not reported.
const LENGTH_TOLERANCE_SECONDS: f64 = 0.05;

/// The recordings that a caller accepts.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AudioLimits {
    /// The supported sample rates, in hertz.
    pub sample_rates: RangeInclusive<u32>,
    /// The maximum duration.
    pub max_hours: u32,
}

/// Sends the mono samples of consecutive streams to a callback, and collects the remarks.
pub(crate) struct Timeline<'a> {
    limits: &'a AudioLimits,
    on_samples: &'a mut dyn FnMut(u32, &[f32]),
    mixer: Option<Mixer>,
    /// The duration of the samples that the callback has received.
    sent_seconds: f64,
    /// The duration of the current stream so far, with its delay and its gaps.
    stream_seconds: f64,
    /// The part of the current stream's encoder delay that has not been removed yet.
    delay_seconds: f64,
    /// The duration of the damage since the last packet, if there was any.
    gap_seconds: Option<f64>,
    /// At most one remark of each kind.
    remarks: Vec<AudioRemark>,
}

impl<'a> Timeline<'a> {
    pub fn new(limits: &'a AudioLimits, on_samples: &'a mut dyn FnMut(u32, &[f32])) -> Self {
        Self {
            limits,
            on_samples,
            mixer: None,
            sent_seconds: 0.0,
            stream_seconds: 0.0,
            delay_seconds: 0.0,
            gap_seconds: None,
            remarks: Vec::new(),
        }
    }

    /// Returns the duration of the current stream so far, with its delay and its gaps.
    pub fn stream_seconds(&self) -> f64 {
        self.stream_seconds
    }

    /// Returns the duration of the output so far.
    pub fn get_position_seconds(&self) -> f64 {
        let count_seconds =
            |mixer: &Mixer| mixer.frame_count() as f64 / f64::from(mixer.sample_rate);
        self.sent_seconds + self.mixer.as_ref().map_or(0.0, count_seconds)
    }

    /// Starts a stream whose first `delay_seconds` are dropped.
    pub fn start_stream(&mut self, delay_seconds: f64) -> Result<(), AudioError> {
        self.fill_gap()?;
        self.flush_mixer();
        (self.stream_seconds, self.delay_seconds) = (0.0, delay_seconds);
        Ok(())
    }

    /// Appends `seconds` of damaged or missing audio.
    pub fn push_gap(&mut self, seconds: f64) {
        let delay_seconds = self.delay_seconds.min(seconds);
        self.delay_seconds -= delay_seconds;
        self.stream_seconds += seconds;
        *self.gap_seconds.get_or_insert(0.0) += seconds - delay_seconds;
    }

    /// Appends the samples of a packet, which has one vector for each channel.
    pub fn push_packet(
        &mut self,
        sample_rate: u32,
        channels: &[Vec<f32>],
    ) -> Result<(), AudioError> {
        let Some(frame_count) = channels.first().map(Vec::len) else { return Ok(()) };
        let format = self.mixer.as_ref().map(|mixer| (mixer.sample_rate, mixer.channel_count()));
        if format != Some((sample_rate, channels.len())) {
            if sample_rate == 0 || !self.limits.sample_rates.contains(&sample_rate) {
                let supported = self.limits.sample_rates.clone();
                return Err(AudioError::UnsupportedSampleRate { sample_rate, supported });
            }
            self.flush_mixer();
            self.mixer = Some(Mixer::new(sample_rate, channels.len()));
        }
        self.fill_gap()?;
        let rate = f64::from(sample_rate);
        let delay_frames = ((self.delay_seconds * rate).round() as usize).min(frame_count);
        self.delay_seconds = (self.delay_seconds - delay_frames as f64 / rate).max(0.0);
        self.stream_seconds += frame_count as f64 / rate;
        let mixer = self.mixer.as_mut().expect("the mixer was created above");
        mixer.push_frames(channels, delay_frames);
        if mixer.is_full() {
            self.flush_mixer();
        }
        self.check_duration(0.0)
    }

    /// Records that the rest of the current stream is lost.
    pub fn report_truncation(&mut self) {
        for remark in &mut self.remarks {
            if let AudioRemark::Truncated { stream_count, .. } = remark {
                return *stream_count += 1;
            }
        }
        let end = Seconds(self.get_position_seconds());
        self.remarks.push(AudioRemark::Truncated { end, stream_count: 1 });
    }

    /// Records the declared duration of the current stream, if it differs from the actual one.
    pub fn report_declared_length(&mut self, declared_seconds: f64) {
        let is_reported = |remark: &_| matches!(remark, AudioRemark::WrongLength { .. });
        if (declared_seconds - self.stream_seconds).abs() > LENGTH_TOLERANCE_SECONDS
            && !self.remarks.iter().any(is_reported)
        {
            let (declared, actual) = (Seconds(declared_seconds), Seconds(self.stream_seconds));
            self.remarks.push(AudioRemark::WrongLength { declared, actual });
        }
    }

    /// Sends the remaining samples, and returns the remarks.
    pub fn finish(mut self) -> Result<Vec<AudioRemark>, AudioError> {
        self.fill_gap()?;
        self.flush_mixer();
        Ok(self.remarks)
    }

    /// Sends the pending gap as silence, unless the sample rate is still unknown.
    fn fill_gap(&mut self) -> Result<(), AudioError> {
        static SILENCE: [f32; 4096] = [0.0; _];
        let Some(sample_rate) = self.mixer.as_ref().map(|mixer| mixer.sample_rate) else {
            return Ok(());
        };
        let Some(seconds) = self.gap_seconds.take() else { return Ok(()) };
        self.check_duration(seconds)?;
        self.flush_mixer();
        self.report_damage(seconds);
        let frame_count = (seconds * f64::from(sample_rate)).round() as u64;
        for first_frame in (0..frame_count).step_by(SILENCE.len()) {
            let length = (frame_count - first_frame).min(SILENCE.len() as u64);
            (self.on_samples)(sample_rate, &SILENCE[..length as usize]);
        }
        self.sent_seconds += frame_count as f64 / f64::from(sample_rate);
        Ok(())
    }

    fn report_damage(&mut self, seconds: f64) {
        for remark in &mut self.remarks {
            if let AudioRemark::Damaged { duration, section_count, .. } = remark {
                duration.0 += seconds;
                return *section_count += 1;
            }
        }
        let (start, duration) = (Seconds(self.sent_seconds), Seconds(seconds));
        self.remarks.push(AudioRemark::Damaged { start, duration, section_count: 1 });
    }

    fn flush_mixer(&mut self) {
        let start = Seconds(self.sent_seconds);
        self.sent_seconds = self.get_position_seconds();
        let Some(mixer) = self.mixer.as_mut().filter(|mixer| mixer.frame_count() > 0) else {
            return;
        };
        let sample_rate = mixer.sample_rate;
        mixer.flush_block(|samples| (self.on_samples)(sample_rate, samples));
        if let Some(channel_index) = mixer.find_inverted_channel()
            && !self.remarks.iter().any(|remark| matches!(remark, AudioRemark::Antiphase { .. }))
        {
            self.remarks.push(AudioRemark::Antiphase { channel_index, start });
        }
    }

    /// Checks that the output can grow by `added_seconds`.
    fn check_duration(&self, added_seconds: f64) -> Result<(), AudioError> {
        let max_hours = self.limits.max_hours;
        if self.get_position_seconds() + added_seconds > 3600.0 * f64::from(max_hours) {
            return Err(AudioError::TooLong { max_hours });
        }
        Ok(())
    }
}
