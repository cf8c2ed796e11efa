//! Validates practice options, and converts them into a form and the settings of a jam.

use bob_jam::{Form, PracticeSettings, TempoRamp};
use bob_music::{Feel, TEMPO_RANGE_BPM};

use crate::error::PracticeError;
use crate::protocol::PracticeOptions;

pub(crate) const DEFAULT_TURN_BARS: usize = 4;
const DEFAULT_RAMP_TARGET_BPM: f64 = 300.0;

impl PracticeOptions {
    /// Returns an error if these options cannot be applied to `tune`.
    pub fn validate_for_tune(&self, tune: &Form) -> Result<(), PracticeError> {
        self.resolve_settings(&self.arrange_form(tune)?)?;
        Ok(())
    }

    /// Returns `tune` with the loop, the feel and the modulation applied.
    ///
    /// Fails if the loop is not within the chorus, or if the feel is unknown.
    pub fn arrange_form(&self, tune: &Form) -> Result<Form, PracticeError> {
        let mut form = match self.loop_bars {
            Some([first, last]) => {
                let bar_count = tune.chorus_bar_count();
                if !(1..=last).contains(&first) || last > bar_count {
                    return Err(PracticeError::InvalidLoop { first, last, bar_count });
                }
                let chorus_start = tune.find_chorus_bars(0).start;
                tune.with_loop(chorus_start + first - 1..chorus_start + last)
            }
            None => tune.clone(),
        };
        if let Some(feel) = &self.feel {
            form = form.with_feel(feel.parse()?);
        }
        Ok(form.with_modulation(self.modulation_semitones.into()))
    }

    /// Returns the initial tempo on `tune`, in quarter notes per minute.
    pub(crate) fn resolve_tempo(&self, tune: &Form) -> Result<f64, PracticeError> {
        match self.tempo_bpm {
            Some(tempo_bpm) => validate_tempo(tempo_bpm),
            None => Ok(choose_default_tempo(tune)),
        }
    }

    /// Returns the number of bars in a turn on the arranged `form`. In free trading, that is a chorus.
    pub(crate) fn resolve_turn_bars(&self, form: &Form) -> Result<usize, PracticeError> {
        match self.turn_length.as_deref() {
            None => Ok(DEFAULT_TURN_BARS),
            Some("chorus" | "free") => Ok(form.chorus_bar_count()),
            Some(text) => match text.parse::<u8>() {
                Ok(bar_count @ 1..) => Ok(bar_count.into()),
                _ => Err(PracticeError::InvalidTurnLength { text: text.to_owned() }),
            },
        }
    }

    /// Returns the practice settings of a jam on the arranged `form`, after validating every
    /// option that [`Self::arrange_form`] does not.
    pub(crate) fn resolve_settings(&self, form: &Form) -> Result<PracticeSettings, PracticeError> {
        self.resolve_turn_bars(form)?;
        if self.chorus_count == Some(0) {
            return Err(PracticeError::ZeroChoruses);
        }
        let free_trading = self.turn_length.as_deref() == Some("free");
        if self.bob_first && free_trading {
            return Err(PracticeError::BobFirstInFreeTrading);
        }
        let default_target_bpm = DEFAULT_RAMP_TARGET_BPM.max(self.resolve_tempo(form)?);
        let target_bpm = validate_tempo(self.ramp_target_bpm.unwrap_or(default_target_bpm))?;
        let ramp = TempoRamp { step_bpm: self.ramp_step_bpm.into(), target_bpm };
        Ok(PracticeSettings {
            bob_first: self.bob_first,
            free_trading,
            tempo_ramp: (self.ramp_step_bpm > 0).then_some(ramp),
            chorus_count: self.chorus_count.map(usize::from),
        })
    }
}

/// Returns the mean tempo of `tune`, or a typical tempo for its feel if it states none.
pub(crate) fn choose_default_tempo(tune: &Form) -> f64 {
    let chart = tune.chart();
    if chart.tempo_map.is_stated() {
        let mean_tempo = chart.compute_mean_tempo().round();
        return mean_tempo.clamp(*TEMPO_RANGE_BPM.start(), *TEMPO_RANGE_BPM.end());
    }
    match tune.feel() {
        Feel::Ballad => 66.0,
        Feel::Funk => 100.0,
        Feel::Swing | Feel::Straight => 120.0,
        Feel::Bossa | Feel::Waltz => 138.0,
    }
}

fn validate_tempo(tempo_bpm: f64) -> Result<f64, PracticeError> {
    if TEMPO_RANGE_BPM.contains(&tempo_bpm) {
        Ok(tempo_bpm)
    } else {
        Err(PracticeError::InvalidTempo { tempo_bpm })
    }
}
