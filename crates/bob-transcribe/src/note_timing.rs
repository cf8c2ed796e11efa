//! The deviation of played onsets from notated ones.

use bob_music::{Beats, Chart, Note, PlayedNote};

/// The microtiming of one note.
#[derive(Debug, Clone, Copy)]
pub struct NoteTiming {
    /// The index of the bar that contains the notated onset.
    pub bar_index: usize,
    /// The delay behind the beat in milliseconds, or `None` if the note is not notated on a beat.
    pub lag_ms: Option<f64>,
    /// For the first of two swung eighths that lead to a note on the next beat, its inter-onset
    /// interval divided by the second's. It is `None` for any other note.
    pub swing_ratio: Option<f64>,
    /// The played onset in quarter notes after the beat, or `None` unless the note is notated on a
    /// quarter-note beat or its offbeat.
    pub beat_phase: Option<f64>,
}

/// Measures the timing of each of `notes`, which pairs played notes with their notated forms.
pub fn measure_note_timings(notes: &[(PlayedNote, Note)], chart: &Chart) -> Vec<NoteTiming> {
    let is_swung = chart.feel.unwrap_or_default().is_swung();
    // A strongly swung offbeat may have been notated as a triplet or after a dotted eighth.
    let swung_offbeats = [Beats::EIGHTH, Beats::new(2, 3), Beats::new(3, 4)];
    let offbeats = if is_swung { &swung_offbeats[..] } else { &swung_offbeats[..1] };
    let measure_note = |(index, (played, notated)): (usize, &(PlayedNote, Note))| {
        let bar_index = chart.find_bar_index(notated.onset);
        let bar = &chart.bars[bar_index];
        let has_quarter_beats = bar.meter.has_quarter_note_pulse();
        let is_on_beat = chart.is_on_pulse(notated.onset);
        let offset_in_beat = (notated.onset - bar.downbeat()).rem_euclid(Beats::QUARTER);
        let beat_start = notated.onset - offset_in_beat;
        let swing_ratio = match &notes[index + 1..] {
            [(second_played, second), (third_played, third), ..]
                if offbeats.contains(&(second.onset - beat_start))
                    && third.onset == beat_start + Beats::QUARTER =>
            {
                let first_length = second_played.onset - played.onset;
                Some(first_length / (third_played.onset - second_played.onset))
            }
            _ => None,
        };
        let is_offbeat = offbeats.contains(&offset_in_beat)
            && notes[..index].last().is_none_or(|(_, previous)| previous.onset <= beat_start);
        let lag_seconds = chart.tempo_map.beats_to_seconds(played.onset)
            - chart.tempo_map.beats_to_seconds(notated.onset.to_played());
        NoteTiming {
            bar_index,
            lag_ms: is_on_beat.then_some(lag_seconds.to_milliseconds()),
            swing_ratio: swing_ratio
                .filter(|ratio| is_swung && has_quarter_beats && is_on_beat && ratio.is_finite()),
            beat_phase: (has_quarter_beats && (is_on_beat || is_offbeat))
                .then_some((played.onset - beat_start.to_played()).to_f64()),
        }
    };
    notes.iter().enumerate().map(measure_note).collect()
}
