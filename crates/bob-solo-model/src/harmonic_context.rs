//! The bars and chords under a solo, tabulated by beat.

use bob_music::{Beats, Chart, Chord, Pin, Pitch, PitchClassSet, PlayedBeats};

use crate::ticks::{ANTICIPATION_TICKS, TICKS_PER_BEAT};

/// The number of values of [`ChordSummary::quality`].
pub const CHORD_QUALITY_COUNT: usize = 11;
/// The search for the next chord change stops after this many beats.
const MAX_LOOKAHEAD_BEATS: u8 = 8;

/// The metrical position, key and chord at each beat of a repeating chart.
#[derive(Debug, Clone)]
pub struct HarmonicContext {
    beats: Vec<BeatContext>,
    /// The index of the beat that follows the last one when the chart repeats.
    loop_start_index: usize,
    /// The time of the first beat in quarter notes. With a pickup it precedes the chart's start.
    origin_beat: PlayedBeats,
    /// The tempo in quarter notes per minute.
    pub tempo: f64,
    pub(crate) is_swung: bool,
}

/// The metrical position and harmony of one beat.
#[derive(Debug, Clone, Copy, Default)]
pub struct BeatContext {
    /// The index of the beat in its bar, up to 7.
    pub beat_in_bar: u8,
    /// The number of later beats in the bar, up to 7.
    pub beats_left_in_bar: u8,
    /// The index of the bar in its four-bar group.
    pub bar_in_group: u8,
    /// The pitch class of the key's tonic.
    pub tonic: u8,
    pub is_minor: bool,
    pub chord: ChordSummary,
    pub next_chord: ChordSummary,
    /// The number of beats until `next_chord`, up to [`MAX_LOOKAHEAD_BEATS`].
    pub beats_until_next_chord: u8,
    /// A pinned scale applies to every beat of its bar, and a pinned note only to the downbeat.
    pub pin: Option<Pin>,
}

/// The properties of a chord that the model uses.
///
/// Where the chart has no chord, `root` is the key's tonic, `quality` is 0 and `tones` is empty.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct ChordSummary {
    pub root: u8,
    pub quality: u8,
    pub tones: PitchClassSet,
}

impl HarmonicContext {
    /// Tabulates `chart`, which repeats from the bar after its first `pickup_bar_count` bars.
    ///
    /// Returns `None` if `chart` has no bars, or has a bar that is not counted in whole quarter
    /// notes.
    pub fn from_chart(chart: &Chart, pickup_bar_count: usize, tempo: f64) -> Option<Self> {
        let origin = chart.bars.first()?.downbeat();
        let mut beats = Vec::new();
        let mut loop_start_index = 0;
        for (bar_index, bar) in chart.bars.iter().enumerate() {
            let start = if bar_index == 0 { origin } else { bar.start };
            let length = bar.end() - start;
            if !bar.meter.has_quarter_note_pulse() || !length.is_multiple_of(Beats::QUARTER) {
                return None;
            }
            if bar_index == pickup_bar_count {
                loop_start_index = beats.len();
            }
            let key = bar.key.unwrap_or_default();
            let tonic = key.tonic.pitch_class();
            let no_chord = ChordSummary { root: tonic, ..ChordSummary::default() };
            let beat_count = length.count_steps(Beats::QUARTER);
            beats.extend((0..beat_count).map(|beat| {
                let chord = chart.find_chord_at(start + Beats::QUARTER * beat);
                BeatContext {
                    beat_in_bar: beat.min(7) as u8,
                    beats_left_in_bar: (beat_count - 1 - beat).min(7) as u8,
                    bar_in_group: (bar_index.wrapping_sub(pickup_bar_count) % 4) as u8,
                    tonic,
                    pin: bar.pin.filter(|pin| beat == 0 || matches!(pin, Pin::Scale(_))),
                    is_minor: key.is_minor(),
                    chord: chord.map_or(no_chord, ChordSummary::from_chord),
                    ..BeatContext::default()
                }
            }));
        }
        let is_swung = chart.feel.unwrap_or_default().is_swung();
        let mut context =
            Self { beats, loop_start_index, origin_beat: origin.to_played(), tempo, is_swung };
        context.fill_next_chords();
        Some(context)
    }

    /// Sets `next_chord` and `beats_until_next_chord` of every beat.
    fn fill_next_chords(&mut self) {
        for index in 0..self.beats.len() {
            let get_chord = |offset: u8| self.get_beat(index + usize::from(offset)).chord;
            let beats_until_next_chord = (1..MAX_LOOKAHEAD_BEATS)
                .find(|&offset| get_chord(offset) != get_chord(0))
                .unwrap_or(MAX_LOOKAHEAD_BEATS);
            let next_chord = get_chord(beats_until_next_chord);
            self.beats[index] =
                BeatContext { next_chord, beats_until_next_chord, ..self.beats[index] };
        }
    }

    /// Returns the beat at `index`, which may lie in any repetition of the chart.
    fn get_beat(&self, index: usize) -> &BeatContext {
        let wrapped_index = match index.checked_sub(self.loop_start_index) {
            Some(offset) => {
                self.loop_start_index + offset % (self.beats.len() - self.loop_start_index)
            }
            None => index,
        };
        &self.beats[wrapped_index]
    }

    /// Returns the beat that a note at `tick` belongs to, allowing for anticipation.
    pub(crate) fn find_beat_at(&self, tick: i64) -> &BeatContext {
        self.get_beat(((tick + ANTICIPATION_TICKS).max(0) / TICKS_PER_BEAT) as usize)
    }

    /// Returns the tick and pitch of the first pinned note in the `beat_count` beats from `tick`,
    /// or `None` if there is none. A beat up to [`ANTICIPATION_TICKS`] before `tick` is included.
    pub(crate) fn find_pinned_note(&self, tick: i64, beat_count: i64) -> Option<(i64, Pitch)> {
        let first_beat =
            (tick - ANTICIPATION_TICKS + TICKS_PER_BEAT - 1).div_euclid(TICKS_PER_BEAT).max(0);
        (first_beat..first_beat + beat_count).find_map(|beat| {
            match self.get_beat(beat as usize).pin {
                Some(Pin::Note(pitch)) => Some((beat * TICKS_PER_BEAT, pitch)),
                _ => None,
            }
        })
    }

    /// Converts a time in quarter notes to the nearest tick.
    pub(crate) fn beat_to_tick(&self, beat: PlayedBeats) -> i64 {
        ((beat - self.origin_beat).to_f64() * TICKS_PER_BEAT as f64).round() as i64
    }

    /// Converts a tick to a time in quarter notes.
    pub(crate) fn tick_to_beat(&self, tick: i64) -> PlayedBeats {
        self.origin_beat + PlayedBeats(tick as f64 / TICKS_PER_BEAT as f64)
    }
}

impl ChordSummary {
    fn from_chord(chord: &Chord) -> Self {
        let is_altered = [1, 3, 8].iter().any(|&degree| chord.tensions.contains(degree))
            || chord.fifth != Some(7);
        let quality = match (chord.third, chord.fifth, chord.seventh) {
            (Some(3), Some(6), Some(10)) => 1,   // Half-diminished
            (Some(3), Some(6), _) => 2,          // Diminished
            (Some(3), _, Some(10)) => 3,         // Minor seventh
            (Some(3), ..) => 4,                  // Other minor
            (Some(2 | 5), ..) => 5,              // Suspended
            (_, _, Some(10)) if is_altered => 6, // Altered dominant
            (_, _, Some(10)) => 7,               // Dominant
            (_, _, Some(11)) => 8,               // Major seventh
            (_, Some(8), _) => 9,                // Augmented
            _ => 10,                             // Other major
        };
        Self { root: chord.root.pitch_class(), quality, tones: chord.chord_tones() }
    }
}

/// Returns the semitones, from 0 to 11, by which `pitch` lies above the pitch class `root`.
pub fn compute_degree(pitch: i64, root: u8) -> i64 {
    (pitch - i64::from(root)).rem_euclid(12)
}
