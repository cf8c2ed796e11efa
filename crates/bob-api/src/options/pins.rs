//! Options that constrain the notes of a generated melody.

use std::ops::RangeInclusive;
use std::str::FromStr;

use bob_music::{Pitch, PitchSet};
use bob_viewpoints::MelodyTemplate;

use super::checks::{check_pitch_range, check_spans};
use crate::error::{Result, UsageError, ValueError};
use crate::option_name::OptionName;
use crate::values::{parse_pitch_set, parse_span};

/// A constraint on the pitches of consecutive notes. It parses from `1=G4`, `9=D` or `5-8`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pin {
    /// The notes to constrain, counted from 1.
    pub notes: RangeInclusive<usize>,
    /// The allowed pitches. `None` keeps the pitches of the source piece.
    pub pitches: Option<PitchSet>,
}

impl FromStr for Pin {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        Ok(match text.split_once(['=', ':']) {
            Some((notes, pitches)) => {
                Self { notes: parse_span(notes)?, pitches: Some(parse_pitch_set(pitches)?) }
            }
            None => Self { notes: parse_span(text)?, pitches: None },
        })
    }
}

/// Options that constrain the notes of a generated melody.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct PinOptions {
    /// Constraints on individual notes.
    pub pins: Vec<Pin>,
    /// The bars, counted from 1, that keep the pitches of the source piece.
    pub kept_bars: Vec<RangeInclusive<usize>>,
    /// The range of the melody. It defaults to about that of the source piece, or of a melody in the
    /// style.
    pub pitch_range: Option<RangeInclusive<Pitch>>,
    /// The allowed pitches of the last note. They default to the source piece's last pitch class, or
    /// to the tonic.
    pub final_pitches: Option<PitchSet>,
}

impl PinOptions {
    /// Returns an [`OptionError`](crate::OptionError) if a range is invalid.
    pub fn validate(&self) -> Result<()> {
        check_spans(OptionName::Pins, self.pins.iter().map(|pin| &pin.notes))?;
        check_spans(OptionName::KeptBars, &self.kept_bars)?;
        check_pitch_range(self.pitch_range.as_ref())
    }

    /// Adds the constraints to `template`. Where they overlap, the final pitch overrides a pin, and a
    /// pin overrides a kept bar.
    pub(crate) fn constrain_template(&self, template: &mut MelodyTemplate) -> Result<()> {
        if let Some(range) = &self.pitch_range {
            template.set_range(range.clone());
        }
        for bars in &self.kept_bars {
            keep_bars(template, bars)?;
        }
        let note_indices = template.find_top_voice_indices();
        for pin in &self.pins {
            apply_pin(template, &note_indices, pin)?;
        }
        if let Some(pitches) = self.final_pitches {
            template.pin_note(note_indices[note_indices.len() - 1], pitches);
        }
        Ok(())
    }
}

fn keep_bars(template: &mut MelodyTemplate, bars: &RangeInclusive<usize>) -> Result<()> {
    let number = *bars.start();
    let available = template.melody.chart.bars.len();
    if number > available {
        let option = OptionName::KeptBars;
        return Err(UsageError::PastEnd { option, unit: "bar", number, available }.into());
    }
    for index in 0..template.melody.notes.len() {
        let onset = template.melody.notes[index].onset;
        if bars.contains(&(template.melody.chart.find_bar_index(onset) + 1)) {
            template.pin_source_pitch(index);
        }
    }
    Ok(())
}

/// Applies `pin`, whose note numbers count the entries of `note_indices`.
fn apply_pin(template: &mut MelodyTemplate, note_indices: &[usize], pin: &Pin) -> Result<()> {
    let number = *pin.notes.start();
    let available = note_indices.len();
    if number > available {
        let option = OptionName::Pins;
        return Err(UsageError::PastEnd { option, unit: "note", number, available }.into());
    }
    if pin.pitches.is_none() && !template.has_source_pitches {
        return Err(UsageError::PinWithoutPitch { note_number: number }.into());
    }
    for &index in note_indices.iter().take(*pin.notes.end()).skip(number - 1) {
        match pin.pitches {
            Some(pitches) => template.pin_note(index, pitches),
            None => template.pin_source_pitch(index),
        }
    }
    Ok(())
}
