//! Divides notes into the voices, note values, ties and tuplets of staff notation.

use crate::{Bar, Beats, Chart, Note, Part, PlayedBeats, Score, spell_notes};

/// A time that no practical tuplet represents is rounded to this many divisions of a quarter note.
const FALLBACK_DIVISIONS: i64 = 96;
/// The largest tuplet factor that is notated exactly.
const MAX_TUPLET_FACTOR: i64 = 45;
/// The largest power-of-two division of a quarter note that is notated exactly.
const MAX_BINARY_DIVISIONS: i64 = 128;
/// A part whose mean pitch is below this one (A3) uses the bass clef.
const CLEF_SPLIT_PITCH: i64 = 57;

/// One notated note, chord or rest. A [`Note`] that needs ties has several symbols.
#[derive(Debug, Clone, PartialEq)]
pub struct Symbol<'a> {
    /// The time at which the symbol starts.
    pub onset: Beats,
    /// The sounding duration, including the effect of dots and tuplets.
    pub duration: Beats,
    /// The notated value before dots and tuplets, which is a power of two.
    pub note_value: Beats,
    /// The number of augmentation dots.
    pub dot_count: u8,
    /// The notes that sound during the symbol. It is empty for a rest.
    pub notes: &'a [Note],
    /// The tuplet that contains the symbol, if any.
    pub tuplet: Option<Tuplet>,
}

/// A symbol's position in a tuplet of `actual_notes` notes in the time of `normal_notes`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tuplet {
    /// The number on the bracket, such as 3 for a triplet.
    pub actual_notes: i64,
    /// The number of ordinary notes that take the same time, such as 2 for a triplet.
    pub normal_notes: i64,
    /// The index of this symbol under the bracket.
    pub index: usize,
    /// The number of symbols under the bracket.
    pub symbol_count: usize,
}

impl Symbol<'_> {
    /// Returns whether the notes start at this symbol. It is false for a rest and after a tie.
    pub fn starts_notes(&self) -> bool {
        self.notes.first().is_some_and(|note| note.onset == self.onset)
    }

    /// Returns whether the notes end with this symbol. It is false for a rest and before a tie.
    pub fn ends_notes(&self) -> bool {
        self.notes.first().is_some_and(|note| note.end() == self.onset + self.duration)
    }

    /// Returns whether a phrase starts at this symbol.
    pub fn starts_phrase(&self) -> bool {
        self.starts_notes() && self.notes.iter().any(|note| note.starts_phrase)
    }

    /// Returns whether a phrase ends with this symbol.
    pub fn ends_phrase(&self) -> bool {
        self.ends_notes() && self.notes.iter().any(|note| note.ends_phrase)
    }

    /// Returns whether this is the last symbol of a note that has a fermata.
    pub fn has_fermata(&self) -> bool {
        self.ends_notes() && self.notes.iter().any(|note| note.fermata)
    }
}

/// A sequence of chords that do not overlap.
#[derive(Debug, Clone, Default)]
pub struct Voice {
    /// Each chord has at least one note, and its notes have the same onset and duration.
    chords: Vec<Vec<Note>>,
}

/// Returns the parts of `score` that have a staff, with every note spelled. Drum parts are omitted,
/// and a score with no pitched part gets one empty staff.
pub fn build_staves(score: &Score) -> Vec<Part<Note>> {
    let mut staves: Vec<_> =
        score.parts.iter().filter(|part| !part.instrument.is_drum_kit).cloned().collect();
    for staff in &mut staves {
        spell_notes(&mut staff.notes, &score.chart);
    }
    if staves.is_empty() { vec![Part::default()] } else { staves }
}

/// Returns whether the mean pitch of `notes` is low enough for the bass clef.
pub fn needs_bass_clef(notes: &[Note]) -> bool {
    notes.iter().map(|note| i64::from(note.pitch) - CLEF_SPLIT_PITCH).sum::<i64>() < 0
}

/// Returns `(time, tempo)` for each tempo mark to print.
///
/// A tempo map with more changes than bars, such as that of a recorded band, is reduced to its
/// mean.
pub fn select_tempo_marks(chart: &Chart) -> Vec<(Beats, f64)> {
    let round_mark = |(beat, tempo): (PlayedBeats, f64)| {
        (
            beat.to_written().round_to_multiple(Beats::new(1, 4)),
            (tempo * 100.0).round().max(1.0) / 100.0,
        )
    };
    if chart.tempo_map.iter_changes().count() > chart.bars.len().max(8) {
        return vec![round_mark((PlayedBeats::ZERO, chart.compute_mean_tempo().round()))];
    }
    chart.tempo_map.iter_changes().map(round_mark).collect()
}

/// Computes the largest odd factor of the denominator of `time`: 3 for a triplet, and 1 if no
/// tuplet is needed.
pub fn compute_tuplet_factor(time: Beats) -> i64 {
    let (_, denominator) = time.to_fraction();
    denominator >> denominator.trailing_zeros()
}

/// Returns `time` if a practical tuplet represents it, and otherwise rounds it to 1/96 quarter
/// note.
pub fn round_to_notatable(time: Beats) -> Beats {
    let (_, denominator) = time.to_fraction();
    let tuplet_factor = compute_tuplet_factor(time);
    if tuplet_factor > MAX_TUPLET_FACTOR || denominator / tuplet_factor > MAX_BINARY_DIVISIONS {
        time.round_to_multiple(Beats::new(1, FALLBACK_DIVISIONS))
    } else {
        time
    }
}

/// Assigns `notes` to as few voices as possible, and at least one. Any voices that the source
/// specifies in [`Note::voice`] are kept.
pub fn assign_voices(notes: &[Note]) -> Vec<Voice> {
    let mut notes: Vec<Note> = notes
        .iter()
        .map(|note| {
            let onset = round_to_notatable(note.onset);
            Note { onset, duration: round_to_notatable(note.end()) - onset, ..*note }
        })
        .collect();
    notes.retain(|note| note.duration > Beats::ZERO);
    notes.sort_by_key(|note| (note.onset, note.voice, note.duration, note.pitch));
    let is_same_chord = |a: &Note, b: &Note| {
        a.onset == b.onset && a.voice == b.voice && a.duration == b.duration && a.pitch != b.pitch
    };
    let mut voices = vec![Voice::default()];
    for chord in notes.chunk_by(is_same_chord) {
        let is_available =
            |voice: &Voice| voice.chords.last().is_none_or(|last| last[0].end() <= chord[0].onset);
        let preferred_index = usize::from(chord[0].voice).min(voices.len());
        let index = (preferred_index..voices.len())
            .find(|&index| is_available(&voices[index]))
            .unwrap_or(voices.len());
        if index == voices.len() {
            voices.push(Voice::default());
        }
        voices[index].chords.push(chord.to_vec());
    }
    voices
}

impl Voice {
    /// Builds the symbols that fill `bar`. A symbol starts at each of `split_times`, even in the
    /// middle of a note.
    pub fn build_symbols(&self, bar: &Bar, split_times: &[Beats]) -> Vec<Symbol<'_>> {
        let start = round_to_notatable(bar.start);
        let end = round_to_notatable(bar.end());
        let started = &self.chords[..self.chords.partition_point(|chord| chord[0].onset < end)];
        let chords = &started[started.partition_point(|chord| chord[0].end() <= start)..];
        let mut boundaries: Vec<Beats> = chords
            .iter()
            .flat_map(|chord| [chord[0].onset, chord[0].end()])
            .chain(split_times.iter().map(|&time| round_to_notatable(time)))
            .map(|time| time.clamp(start, end))
            .chain([start, end])
            .collect();
        boundaries.sort_unstable();
        boundaries.dedup();

        let bar = Bar { start, length: end - start, ..*bar };
        let mut symbols = Vec::new();
        for group in group_boundaries(&boundaries, &bar) {
            append_group_symbols(&mut symbols, &group, chords, &bar);
        }
        symbols
    }
}

/// Appends to `symbols` the notation of `chords` between the boundaries in `group`, which is one
/// result of [`group_boundaries`].
fn append_group_symbols<'a>(
    symbols: &mut Vec<Symbol<'a>>,
    group: &[Beats],
    chords: &'a [Vec<Note>],
    bar: &Bar,
) {
    let unit = group.iter().fold(Beats::ZERO, |unit, &time| unit.compute_gcd(time - group[0]));
    let actual_notes = compute_tuplet_factor(unit);
    let normal_notes = 1 << actual_notes.ilog2();
    let is_tuplet = actual_notes > 1;
    let first_index = symbols.len();
    for &[start, end] in group.array_windows() {
        let notes = chords
            .get(chords.partition_point(|chord| chord[0].end() <= start))
            .filter(|chord| chord[0].onset <= start)
            .map_or(&[][..], Vec::as_slice);
        let mut onset = start;
        while onset < end {
            let max_length = (end - onset).scale_by(actual_notes, normal_notes);
            let (note_value, dot_count) = find_longest_note_value(max_length, |length| {
                is_tuplet || is_readable(onset, length, notes.is_empty(), bar)
            });
            // The lower bound guarantees that the loop advances.
            let duration = note_value
                .with_dots(dot_count)
                .scale_by(normal_notes, actual_notes)
                .max(Beats::from_f64(1e-8))
                .min(end - onset);
            symbols.push(Symbol { onset, duration, note_value, dot_count, notes, tuplet: None });
            onset += duration;
        }
    }
    if is_tuplet {
        let symbol_count = symbols.len() - first_index;
        for (index, symbol) in symbols[first_index..].iter_mut().enumerate() {
            symbol.tuplet = Some(Tuplet { actual_notes, normal_notes, index, symbol_count });
        }
    }
}

/// Divides the sorted `boundaries` into groups that each span one ordinary note or one tuplet.
/// Consecutive groups share a boundary.
fn group_boundaries(boundaries: &[Beats], bar: &Bar) -> Vec<Vec<Beats>> {
    split_at_binary_times(boundaries, bar)
        .into_iter()
        .flat_map(|group| split_unaligned_tuplet(group, bar))
        .collect()
}

/// Splits `boundaries` at each time whose offset in `bar` needs no tuplet.
fn split_at_binary_times(boundaries: &[Beats], bar: &Bar) -> Vec<Vec<Beats>> {
    let split_indices: Vec<usize> = (0..boundaries.len())
        .filter(|&index| {
            index == 0
                || index + 1 == boundaries.len()
                || compute_tuplet_factor(boundaries[index] - bar.start) == 1
        })
        .collect();
    split_indices.array_windows().map(|&[first, last]| boundaries[first..=last].to_vec()).collect()
}

/// Splits `group` at each quarter note, unless it is one note or a tuplet that is aligned in `bar`.
fn split_unaligned_tuplet(mut group: Vec<Beats>, bar: &Bar) -> Vec<Vec<Beats>> {
    let start = group[0];
    let end = group[group.len() - 1];
    let length = end - start;
    let unit = group.iter().fold(length, |unit, &time| unit.compute_gcd(time - start));
    let is_aligned = (start - bar.downbeat()).is_multiple_of(length);
    let is_single_tuplet = length.count_steps(unit) == compute_tuplet_factor(unit);
    if group.len() == 2 || (is_aligned && (is_single_tuplet || length <= Beats::QUARTER)) {
        return vec![group];
    }
    let first_beat = (start - bar.downbeat()).count_steps(Beats::QUARTER);
    let last_beat = (end - bar.downbeat()).count_steps(Beats::QUARTER);
    group.extend(
        (first_beat..=last_beat)
            .map(|beat| (bar.downbeat() + Beats::QUARTER * beat).clamp(start, end)),
    );
    group.sort_unstable();
    group.dedup();
    split_at_binary_times(&group, bar)
}

/// Returns `(note_value, dot_count)` for the longest value, up to a dotted breve, that is at most
/// `max_length` and satisfies `is_preferred`. If none satisfies it, returns the longest that fits.
fn find_longest_note_value(max_length: Beats, is_preferred: impl Fn(Beats) -> bool) -> (Beats, u8) {
    let mut candidates = (0..12)
        .rev()
        .flat_map(|power| [1, 0].map(|dot_count| (Beats::new(1 << power, 256), dot_count)))
        .filter(|&(note_value, dot_count)| note_value.with_dots(dot_count) <= max_length);
    candidates
        .clone()
        .find(|&(note_value, dot_count)| is_preferred(note_value.with_dots(dot_count)))
        .or_else(|| candidates.next())
        .unwrap_or((Beats::new(1, 256), 0))
}

/// Returns whether one note or rest of `length` at `onset` shows the beats of `bar` clearly, as
/// engraving convention requires.
fn is_readable(onset: Beats, length: Beats, is_rest: bool, bar: &Bar) -> bool {
    let is_compound = bar.meter.is_compound();
    let beat = if is_compound { bar.meter.pulse_length() } else { Beats::QUARTER };
    let start = onset - bar.downbeat();
    let end = onset + length - bar.downbeat();
    let is_within_one = |span: Beats| end <= span * (start.count_steps(span) + 1);
    let is_aligned_to = |step: Beats| start.is_multiple_of(step) && end.is_multiple_of(step);
    if is_compound {
        is_within_one(beat) || is_aligned_to(beat)
    } else if is_rest {
        let (numerator, _) = length.to_fraction();
        (numerator.count_ones() == 1 && start.is_multiple_of(length)) || length == bar.length
    } else {
        // A short syncopation may cross a beat, but in an even meter it stays within a half note.
        is_within_one(beat)
            || is_aligned_to(beat)
            || (is_aligned_to(Beats::EIGHTH)
                && length < beat * 2
                && (is_within_one(beat * 2) || bar.meter.numerator() % 2 == 1))
    }
}
