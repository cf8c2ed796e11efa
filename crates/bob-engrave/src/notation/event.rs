//! One note or rest on a staff, its horizontal extent, and its position in a row.

use bob_music::notation::Tuplet;
use bob_music::{Beats, NoteFunction};

use super::font::{Glyph, compute_duration_log};

pub(super) const STEM_THICKNESS: f64 = 1.2;
/// The distance that a ledger line extends beyond each side of its notehead.
pub(super) const LEDGER_EXTENSION: f64 = 3.0;
/// The number of steps from the middle line to the first ledger line.
pub(super) const FIRST_LEDGER_STEP: i32 = 6;
const ACCIDENTAL_GAP: f64 = 2.2;
const DOT_GAP: f64 = 3.5;

/// A notehead or rest, before horizontal layout. Offsets are from the left edge of its glyph.
#[derive(Debug, Clone, Copy)]
pub(super) struct StaffEvent {
    pub onset: Beats,
    pub duration: Beats,
    /// The notated value, before dots and tuplets.
    pub note_value: Beats,
    pub is_dotted: bool,
    pub tuplet: Option<Tuplet>,
    /// The notehead, or `None` for a rest.
    pub notehead: Option<Notehead>,
    /// Whether the event is a whole-bar rest, which is centred in its bar.
    pub is_bar_rest: bool,
    /// The stem direction. It is also set for events with no stem, since it determines the tie's.
    pub is_stem_up: bool,
    pub is_beamed_to_previous: bool,
    pub is_beamed_to_next: bool,
}

/// The properties of a [`StaffEvent`] that only a note has.
#[derive(Debug, Clone, Copy)]
pub(super) struct Notehead {
    /// The number of diatonic steps above the middle line.
    pub step: i32,
    pub accidental: Option<Glyph>,
    pub function: NoteFunction,
    pub is_tied_to_previous: bool,
    pub is_tied_to_next: bool,
    pub has_fermata: bool,
}

impl StaffEvent {
    /// Returns the glyph of the notehead or the rest.
    pub fn glyph(&self) -> Glyph {
        match self.notehead {
            Some(_) => Glyph::select_notehead(self.note_value),
            None => Glyph::select_rest(self.note_value),
        }
    }

    /// Returns the number of steps above the middle line, which is 0 for a rest.
    pub fn staff_step(&self) -> i32 {
        self.notehead.map_or(0, |notehead| notehead.step)
    }

    pub fn accidental_glyph(&self) -> Option<Glyph> {
        self.notehead?.accidental
    }

    pub fn is_tied_to_previous(&self) -> bool {
        self.notehead.is_some_and(|notehead| notehead.is_tied_to_previous)
    }

    pub fn is_tied_to_next(&self) -> bool {
        self.notehead.is_some_and(|notehead| notehead.is_tied_to_next)
    }

    /// Returns whether the event is in a tuplet and is not its first event.
    pub fn is_tuplet_continuation(&self) -> bool {
        self.tuplet.is_some_and(|tuplet| tuplet.index > 0)
    }

    /// Returns whether the event is a half note or a shorter note.
    pub fn has_stem(&self) -> bool {
        self.notehead.is_some() && compute_duration_log(self.note_value) >= 2
    }

    /// Returns the number of beams or flags, which is 0 for a rest.
    pub fn beam_count(&self) -> u16 {
        match self.notehead {
            Some(_) => compute_duration_log(self.note_value).saturating_sub(3),
            None => 0,
        }
    }

    /// Returns the flag, or `None` if the event is a rest, is beamed, or is too long to have one.
    pub fn flag_glyph(&self) -> Option<Glyph> {
        if self.beam_count() == 0 || self.is_beamed_to_previous || self.is_beamed_to_next {
            return None;
        }
        Some(Glyph::select_flag(self.beam_count(), self.is_stem_up))
    }

    /// Returns the sign of the change in y along the stem: -1 for up, and 1 for down.
    pub fn stem_direction(&self) -> f64 {
        if self.is_stem_up { -1.0 } else { 1.0 }
    }

    /// Returns the offset of the stem's left edge.
    pub fn stem_offset(&self) -> f64 {
        if self.is_stem_up { self.glyph().width() - STEM_THICKNESS } else { 0.0 }
    }

    /// Returns the offset of the augmentation dot.
    pub fn compute_dot_offset(&self) -> f64 {
        match self.flag_glyph() {
            // The dot of a note on a line is in the space above, which an up-stem's flag occupies.
            Some(flag) if self.is_stem_up && self.staff_step() % 2 == 0 => {
                self.stem_offset() + flag.width() + 1.5
            }
            _ => self.glyph().width() + DOT_GAP,
        }
    }

    /// Returns the width of the ledger lines and the accidental to the left of the glyph.
    pub fn compute_left_extent(&self) -> f64 {
        let accidental = self.accidental_glyph();
        self.ledger_extension() + accidental.map_or(0.0, |glyph| glyph.width() + ACCIDENTAL_GAP)
    }

    /// Returns the offset of the event's right edge, including its ledger lines, flag and dot.
    pub fn compute_right_extent(&self) -> f64 {
        let mut extent = self.glyph().width() + self.ledger_extension();
        if let Some(flag) = self.flag_glyph() {
            extent = extent.max(self.stem_offset() + flag.width());
        }
        if self.is_dotted {
            extent = extent.max(self.compute_dot_offset() + Glyph::AUGMENTATION_DOT.width());
        }
        extent
    }

    fn ledger_extension(&self) -> f64 {
        if self.staff_step().abs() >= FIRST_LEDGER_STEP { LEDGER_EXTENSION } else { 0.0 }
    }
}

/// A [`StaffEvent`] with its x coordinates in a row.
pub(super) struct PositionedEvent<'a> {
    pub event: &'a StaffEvent,
    /// The left edge of the notehead or rest.
    pub x: f64,
    /// The right edge of any clef, signature or repeat sign that directly precedes the event.
    pub prefix_right_x: Option<f64>,
    /// The right edge of the event's bar.
    pub bar_right_x: f64,
}

impl PositionedEvent<'_> {
    /// Returns the left edge of the stem.
    pub fn stem_x(&self) -> f64 {
        self.x + self.event.stem_offset()
    }

    /// Returns the right edge of the notehead or rest.
    pub fn right_x(&self) -> f64 {
        self.x + self.event.glyph().width()
    }

    pub fn centre_x(&self) -> f64 {
        (self.x + self.right_x()) / 2.0
    }
}
