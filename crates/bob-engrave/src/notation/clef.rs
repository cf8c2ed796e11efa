//! Selection of a clef, and the staff positions of notes under it.

use bob_music::Note;

use super::font::Glyph;
use super::geometry::compute_step_y;

const STEPS_PER_OCTAVE: i32 = 7;
/// The step of the top staff line.
const TOP_LINE_STEP: f64 = 4.0;
const FOURTH_LEDGER_LINE_STEP: i32 = 12;
/// The number of diatonic steps from C0 to the middle line: B4 in treble clef, and D3 in bass clef.
const TREBLE_MIDDLE_LINE_STEPS: i32 = 34;
const BASS_MIDDLE_LINE_STEPS: i32 = 22;

/// A treble or bass clef, with an optional octave shift.
#[derive(Debug, Clone, Copy)]
pub(super) struct Clef {
    is_bass: bool,
    /// The number of octaves by which notes are higher than their staff position, from -2 to 2.
    octave_shift: i32,
}

impl Clef {
    /// Selects the clef for `notes`. It has an octave shift only if their mean is outside the staff,
    /// and some note on that side is beyond the fourth ledger line.
    pub fn select_for_notes(notes: &[Note], is_bass: bool) -> Self {
        let plain_clef = Self { is_bass, octave_shift: 0 };
        let iter_steps = || notes.iter().map(|note| plain_clef.compute_step(note));
        let mean_step = iter_steps().map(f64::from).sum::<f64>() / notes.len().max(1) as f64;
        let needs_shift = mean_step.abs() > TOP_LINE_STEP
            && iter_steps().any(|step| step * mean_step.signum() as i32 > FOURTH_LEDGER_LINE_STEP);
        if !needs_shift {
            return plain_clef;
        }
        let octave_shift = (mean_step / f64::from(STEPS_PER_OCTAVE)).round() as i32;
        Self { is_bass, octave_shift: octave_shift.clamp(-2, 2) }
    }

    /// Returns the number of diatonic steps from the middle line up to `note`, which must be spelled.
    pub fn compute_step(self, note: &Note) -> i32 {
        let name = note.spelling.unwrap_or_default();
        // A fifth is four diatonic steps.
        let steps_above_c = (4 * name.fifths()).rem_euclid(STEPS_PER_OCTAVE);
        let octave = name.compute_octave(note.pitch) - self.octave_shift;
        let middle_line_steps =
            if self.is_bass { BASS_MIDDLE_LINE_STEPS } else { TREBLE_MIDDLE_LINE_STEPS };
        STEPS_PER_OCTAVE * octave + steps_above_c - middle_line_steps
    }

    /// Returns the letter and the step of each sharp, or each flat, in key signature order.
    pub fn compute_signature_steps(self, has_sharps: bool) -> [(char, i32); 7] {
        let treble_steps = if has_sharps {
            [('F', 4), ('C', 1), ('G', 5), ('D', 2), ('A', -1), ('E', 3), ('B', 0)]
        } else {
            [('B', 0), ('E', 3), ('A', -1), ('D', 2), ('G', -2), ('C', 1), ('F', -3)]
        };
        treble_steps.map(|(letter, step)| (letter, step - 2 * i32::from(self.is_bass)))
    }

    pub fn glyph(self) -> Glyph {
        Glyph::select_clef(self.is_bass, self.octave_shift)
    }

    /// Returns the y coordinate of the F or G line, on which the glyph is drawn.
    pub fn reference_line_y(self) -> f64 {
        compute_step_y(if self.is_bass { 2 } else { -2 })
    }
}
