//! A fixed accompaniment and phrasing, with which different lines can be compared.

use std::ops::Range;

use bob_band::{Band, BarContext, Groove, apply_phrasing};
use bob_music::{Beats, Note, Part, Performance, PlayedNote, Role, SeededRng, create_rng};
use bob_transcribe::quantise_line;
use rand::RngExt;

use crate::Form;

/// The band's notes for one turn, and the random state with which every line over them is phrased.
pub(super) struct BackingTrack {
    /// The bars of the turn and the following bar, starting at time zero.
    form: Form,
    bar_count: usize,
    groove: Groove,
    band_notes: Vec<(Role, PlayedNote)>,
    phrasing_rng: SeededRng,
}

impl BackingTrack {
    /// Generates the accompaniment of `bars` of `source_form`, at medium intensity.
    pub(super) fn new(
        source_form: &Form,
        bars: Range<usize>,
        tempo: f64,
        rng: &mut SeededRng,
    ) -> Self {
        let form = Form::new(source_form.extract_bars(bars.start..bars.end + 1));
        let groove = Groove { tempo, feel: form.feel() };
        let mut band = Band::default();
        let mut band_notes = Vec::new();
        for (bar_index, source_index) in bars.clone().enumerate() {
            let context = BarContext {
                chords: form.iter_bar_chords(bar_index).collect(),
                next_chord: form.find_first_chord(bar_index + 1),
                ..BarContext::new(
                    form.resolve_bar(bar_index),
                    groove,
                    source_index,
                    source_form.chorus_bar_count(),
                )
            };
            band_notes.extend(band.play_bar(&context, rng));
        }
        Self {
            form,
            bar_count: bars.len(),
            groove,
            band_notes,
            phrasing_rng: create_rng(rng.random(), 0),
        }
    }

    /// Returns the length of the turn.
    pub(super) fn length(&self) -> Beats {
        self.form.resolve_bar(self.bar_count - 1).end()
    }

    /// Performs `line` and quantises the result. BoB's written line is quantised from a
    /// performance, so a written solo needs the same treatment in order to have the same kinds of
    /// rhythm.
    pub(super) fn requantise_line(&self, line: &[Note]) -> Vec<Note> {
        quantise_line(
            &self.perform_line(line),
            &self.form.build_beat_grid(0..self.bar_count, self.groove.tempo),
        )
    }

    /// Builds a clip in which `soloist` performs `line` over the band.
    pub(super) fn build_clip(&self, soloist: Role, line: &[Note]) -> Performance {
        let mut parts = vec![Part::from_role(soloist, self.perform_line(line))];
        for role in [Role::Bass, Role::Piano, Role::Drums] {
            let notes = self.band_notes.iter().filter(|(note_role, _)| *note_role == role);
            parts.push(Part::from_role(role, notes.map(|(_, note)| *note).collect()));
        }
        Performance { chart: self.form.extract_first_bars(self.bar_count), parts }
    }

    /// Applies phrasing to `line`, with the same random sequence on every call.
    fn perform_line(&self, line: &[Note]) -> Vec<PlayedNote> {
        let mut rng = self.phrasing_rng.clone();
        let mut notes = Vec::new();
        for bar in (0..self.bar_count).map(|bar_index| self.form.resolve_bar(bar_index)) {
            notes.extend(apply_phrasing(
                Note::slice_by_onset(line, bar.start, bar.end()),
                &bar,
                self.groove,
                &mut rng,
            ));
        }
        notes
    }
}
