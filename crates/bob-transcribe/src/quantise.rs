//! Quantisation of complete performances.

use bob_music::{Beats, Note, Performance, PlayedBeats, PlayedNote, Score, TimedNote};

use crate::beam_search::BeamSearch;
use crate::beat_grid::BeatGrid;
use crate::note_end::quantise_note_end;
use crate::rhythm_prior::RhythmPrior;
use crate::timing_model::TimingModel;

/// A time this close to a subdivision of the beat is considered sequenced rather than played.
const SEQUENCED_TOLERANCE_BEATS: PlayedBeats = PlayedBeats(0.004);
/// A note that overlaps a later chord by less than this may be notated as ending there.
const MAX_OVERLAP_BEATS: PlayedBeats = PlayedBeats(0.2);

/// Quantises a monophonic `line`, compensating for the player's lag and notating swung eighths as
/// eighths. A note that has no position of its own, such as a grace note, is omitted.
pub fn quantise_line(line: &[PlayedNote], grid: &BeatGrid) -> Vec<Note> {
    quantise_with_sources(line, grid).into_iter().map(|(_, note)| note).collect()
}

/// Quantises `line` as [`quantise_line`] does, and pairs each result with the played note it came
/// from.
pub fn quantise_with_sources(line: &[PlayedNote], grid: &BeatGrid) -> Vec<(PlayedNote, Note)> {
    let played_onsets: Vec<PlayedBeats> = line.iter().map(|note| note.onset).collect();
    let QuantisedOnsets { onsets, is_sequenced } = quantise_onsets(&played_onsets, grid);
    let mut notes = build_notated_line(line, onsets);
    if is_sequenced {
        let mut next_onset = None;
        for (played, notated) in notes.iter_mut().rev() {
            if let Some(end) = find_sequenced_end(played, notated.onset)
                && next_onset.is_none_or(|next_onset| end <= next_onset)
            {
                notated.duration = end - notated.onset;
            }
            next_onset = Some(notated.onset);
        }
    }
    notes
}

/// Notates each note of `line` at the corresponding entry of `onsets`, and chooses its duration.
/// A note is omitted if its onset is `None` or its duration would be zero.
pub(crate) fn build_notated_line(
    line: &[PlayedNote],
    onsets: Vec<Option<Beats>>,
) -> Vec<(PlayedNote, Note)> {
    let placed_notes: Vec<_> = line
        .iter()
        .zip(onsets)
        .filter_map(|(note, onset)| Some((note, onset?.max(Beats::ZERO))))
        .collect();
    let mut notes = Vec::with_capacity(placed_notes.len());
    for (index, &(played, onset)) in placed_notes.iter().enumerate() {
        let end = quantise_note_end(played, onset, placed_notes.get(index + 1).copied());
        if end > onset {
            notes.push((*played, build_notated_note(played, onset, end)));
        }
    }
    mark_phrase_ends(notes.iter_mut().map(|(_, note)| note).collect());
    notes
}

/// Quantises every part of `performance`, including chords, and extends the chart to cover the
/// result.
pub fn transcribe_performance(performance: &Performance) -> Score {
    let chart = performance.chart.clone();
    let grid = BeatGrid::from_chart(&chart);
    let parts: Vec<_> = performance
        .parts
        .iter()
        .map(|part| part.with_notes(quantise_polyphonic(&part.notes, &grid)))
        .collect();
    let mut score = Score { chart, parts };
    score.chart.extend_to_length(score.find_end_time());
    score
}

/// Quantises `notes`, giving near-simultaneous ones the same onset. No note is omitted.
fn quantise_polyphonic(notes: &[PlayedNote], grid: &BeatGrid) -> Vec<Note> {
    let chords: Vec<&[PlayedNote]> = notes
        .chunk_by(|a, b| b.onset - a.onset < PlayedNote::CHORD_TOLERANCE_BEATS / 2.0)
        .collect();
    let played_onsets: Vec<PlayedBeats> = chords.iter().map(|chord| chord[0].onset).collect();
    let quantised = quantise_onsets(&played_onsets, grid);
    // A chord that has no position of its own is merged into the previous one.
    let mut onsets = Vec::with_capacity(chords.len());
    for onset in quantised.onsets {
        let previous_onset = onsets.last().copied().unwrap_or(Beats::ZERO);
        onsets.push(onset.map_or(previous_onset, |onset| onset.max(previous_onset)));
    }

    let mut notated_notes = Vec::with_capacity(notes.len());
    for (index, (chord, &onset)) in chords.iter().zip(&onsets).enumerate() {
        for note in *chord {
            let mut later_chords = chords[index..]
                .iter()
                .zip(&onsets[index..])
                .filter(|&(_, &later_onset)| later_onset > onset)
                .map(|(chord, &later_onset)| (&chord[0], later_onset))
                .peekable();
            // The note's successor is the first later chord that it does not overlap by much.
            // Legato playing may overlap the immediately following chord by more.
            let legato_successor = later_chords.next_if(|(next, _)| {
                note.end() < next.end().min(next.onset + PlayedNote::MASKING_OVERLAP_BEATS)
            });
            let successor = legato_successor.or_else(|| {
                later_chords.find(|(next, _)| note.end() < next.onset + MAX_OVERLAP_BEATS)
            });
            let end = find_sequenced_end(note, onset)
                .filter(|_| quantised.is_sequenced)
                .unwrap_or_else(|| quantise_note_end(note, onset, successor));
            notated_notes.push(build_notated_note(note, onset, end));
        }
    }
    mark_phrase_ends(notated_notes.iter_mut().collect());
    notated_notes
}

/// Returns the end of `note`, or `None` unless it is on a subdivision of the beat and after
/// `onset`.
fn find_sequenced_end(note: &PlayedNote, onset: Beats) -> Option<Beats> {
    let end = snap_to_subdivision(note.end());
    (end > onset && (end.to_played() - note.end()).abs() < SEQUENCED_TOLERANCE_BEATS).then_some(end)
}

/// Sets `ends_phrase` from `starts_phrase`, which is the only phrase mark that a performance has.
fn mark_phrase_ends(notes: Vec<&mut Note>) {
    let mut next_starts_phrase = notes.iter().any(|note| note.starts_phrase);
    for note in notes.into_iter().rev() {
        note.ends_phrase = next_starts_phrase;
        next_starts_phrase = note.starts_phrase;
    }
}

/// The result of [`quantise_onsets`].
struct QuantisedOnsets {
    /// The notated position of each played onset, or `None` if it is omitted.
    onsets: Vec<Option<Beats>>,
    /// Whether the onsets were already exact, so that no search was needed.
    is_sequenced: bool,
}

fn quantise_onsets(played_onsets: &[PlayedBeats], grid: &BeatGrid) -> QuantisedOnsets {
    if is_sequenced(played_onsets, grid) {
        let onsets = played_onsets.iter().map(|&onset| Some(snap_to_subdivision(onset))).collect();
        return QuantisedOnsets { onsets, is_sequenced: true };
    }
    let timing = TimingModel::with_click(grid);
    let mut search = BeamSearch::new(RhythmPrior::built_in(), played_onsets, timing.into());
    for beat in grid.iter_beats() {
        search.advance_beat(&beat);
    }
    let mut onsets = vec![None; played_onsets.len()];
    for placement in search.collect_placements() {
        onsets[placement.note_index] = Some(placement.notated_onset());
    }
    QuantisedOnsets { onsets, is_sequenced: false }
}

fn build_notated_note(played: &PlayedNote, onset: Beats, end: Beats) -> Note {
    Note {
        velocity: played.velocity,
        starts_phrase: played.starts_phrase,
        ..Note::new(onset, end - onset, played.pitch)
    }
}

/// Returns the 24th, 16th, 48th or 10th of a quarter note that `time` is on, or else the nearest
/// 24th.
fn snap_to_subdivision(time: PlayedBeats) -> Beats {
    let time = time.to_written();
    let candidates = [24, 16, 48, 10].map(|divisor| time.round_to_multiple(Beats::new(1, divisor)));
    let is_exact =
        |&position: &Beats| (position - time).to_played().abs() < SEQUENCED_TOLERANCE_BEATS;
    candidates.into_iter().find(is_exact).unwrap_or(candidates[0])
}

/// Returns whether `onsets`, in quarter notes, come from a sequencer and so need no quantisation.
///
/// A sequenced shuffle, whose offbeats are on the last third of the beat, does not count if `grid`
/// is swung, because it must still be notated as eighths.
pub fn is_sequenced(onsets: &[PlayedBeats], grid: &BeatGrid) -> bool {
    let is_on_division = |time: PlayedBeats, divisor: f64| {
        (time - (time * divisor).round() / divisor).abs() < SEQUENCED_TOLERANCE_BEATS
    };
    let is_exact = |&onset: &PlayedBeats| {
        (snap_to_subdivision(onset).to_played() - onset).abs() < SEQUENCED_TOLERANCE_BEATS
    };
    let sixteenth_or_triplet_count = onsets
        .iter()
        .filter(|&&onset| is_on_division(onset, 4.0) || is_on_division(onset, 3.0))
        .count();
    let is_on_grid = onsets.iter().all(is_exact) && 2 * sixteenth_or_triplet_count >= onsets.len();
    let count_at_phase = |phase: f64| {
        onsets.iter().filter(|&&onset| is_on_division(onset - PlayedBeats(phase), 1.0)).count()
    };
    let is_shuffle = grid.is_swung
        && count_at_phase(0.5) == 0
        && count_at_phase(2.0 / 3.0) > 2 * count_at_phase(1.0 / 3.0);
    is_on_grid && !is_shuffle
}
