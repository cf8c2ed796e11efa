//! Divides a bar into pulses, each with one chord.

use bob_music::{Beats, Chord, PlayedBeats};

use crate::{BarContext, FormBoundary};

/// One pulse of a bar. Times are in quarter notes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pulse<'a> {
    pub(crate) start: PlayedBeats,
    pub(crate) end: PlayedBeats,
    /// Whether the pulse divides in three, as in 6/8 and at the end of 7/8.
    pub(crate) is_ternary: bool,
    /// The chord that sounds for most of the pulse.
    pub(crate) chord: Option<&'a Chord>,
    /// The start of the second of two subdivisions, as a fraction of the pulse.
    offbeat_phase: f64,
}

impl Pulse<'_> {
    /// Computes the start of subdivision `index` of `count`. Only a division in two is swung.
    pub(crate) fn compute_subdivision_time(&self, index: usize, count: usize) -> PlayedBeats {
        let phase =
            if index == 1 && count == 2 { self.offbeat_phase } else { index as f64 / count as f64 };
        self.start + phase * (self.end - self.start)
    }

    /// Computes the start of the pulse's last eighth note.
    pub(crate) fn compute_offbeat_time(&self) -> PlayedBeats {
        if self.is_ternary {
            self.compute_subdivision_time(2, 3)
        } else {
            self.compute_subdivision_time(1, 2)
        }
    }
}

/// Builds the pulses of the bar that `context` describes.
pub(crate) fn build_pulses<'a>(context: &BarContext<'a>) -> Vec<Pulse<'a>> {
    let BarContext { bar, chords, groove, .. } = context;
    let starts: Vec<Beats> = bar.iter_pulses().collect();
    let build_pulse = |(index, &start): (usize, &Beats)| {
        let end = starts.get(index + 1).copied().unwrap_or(bar.end());
        // A change on the pulse's second half is too late to apply to this pulse.
        let sample_time = start + (end - start).scale_by(2, 5);
        let change = chords.iter().rev().find(|(onset, _)| *onset <= sample_time);
        Pulse {
            start: start.to_played(),
            end: end.to_played(),
            is_ternary: bar.meter.is_compound() || end - start > bar.meter.pulse_length(),
            chord: change.and_then(|(_, chord)| *chord),
            offbeat_phase: groove.compute_offbeat_phase(bar.meter),
        }
    };
    let mut pulses: Vec<Pulse> = starts.iter().enumerate().map(build_pulse).collect();
    if context.end_boundary == FormBoundary::Tune
        && let Some(final_chord) = context.next_chord
    {
        remove_unresolved_turnaround(&mut pulses, final_chord);
    }
    pulses
}

/// Removes the chords from the second half of `pulses`, so that only the drums play there, unless
/// the last chord resolves to `final_chord`.
fn remove_unresolved_turnaround(pulses: &mut [Pulse], final_chord: &Chord) {
    let Some(last_chord) = pulses.last().and_then(|pulse| pulse.chord) else { return };
    // The tonic, the subdominant, and the dominant and its substitutes all resolve.
    if !matches!(final_chord.compute_degree(last_chord.root.pitch_class()), 0 | 1 | 5 | 7 | 10 | 11)
    {
        let middle_index = pulses.len().div_ceil(2);
        for pulse in &mut pulses[middle_index..] {
            pulse.chord = None;
        }
    }
}
