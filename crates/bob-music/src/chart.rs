//! The structure of a tune without its notes: bars, keys, chords and tempos.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::{Beats, Chord, Feel, Key, Meter, Pin, Pitch, RepeatSigns, TempoMap};

/// The bars, keys, chords and tempos of a tune.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Chart {
    /// The title, which is empty if the source has none.
    pub title: String,
    /// The composer that a text chart names, and otherwise empty. Stored formats omit it.
    pub composer: String,
    /// The rhythmic feel, if the source states one.
    pub feel: Option<Feel>,
    /// The conversion between beats and seconds.
    pub tempo_map: TempoMap,
    /// The bars in written order. The first starts at zero, and each other where the previous ends.
    pub bars: Vec<Bar>,
    /// Whether the keys of `bars` were stated by the source or estimated.
    pub key_source: KeySource,
    /// The chord changes in order of onset. A chord lasts until the next change.
    pub chords: Vec<ChordChange>,
    /// Ranges of `bars` in playing order, if the source lists its sections, and otherwise empty.
    /// Repeat signs apply within each range.
    pub section_order: Vec<Range<usize>>,
    /// The name of each section of a text chart, by the index of its first bar. Stored formats omit
    /// them.
    pub section_names: BTreeMap<usize, String>,
    /// The ends of ties that cross a jump, as into a second ending.
    pub tie_continuations: Vec<TieContinuation>,
}

/// The end of a tie whose start precedes it only in playing order. It is not a note of any part,
/// and lengthens the tied note once repeats are unfolded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TieContinuation {
    /// The start of the bar that the jump leads to.
    pub onset: Beats,
    /// The duration that is added to the tied note.
    pub duration: Beats,
    /// The pitch of the tied note.
    pub pitch: Pitch,
}

/// One bar of a [`Chart`].
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Bar {
    /// The time at which the bar starts.
    pub start: Beats,
    /// The actual length. It differs from the meter's length in a pickup, and where a repeat sign
    /// splits a bar.
    pub length: Beats,
    /// The part of the meter's length that is omitted before `start`, as in a pickup.
    pub missing_length: Beats,
    /// The time signature.
    pub meter: Meter,
    /// The key, or `None` if it is not known. [`Chart::resolve_keys`] sets it in every bar.
    pub key: Option<Key>,
    /// The repeat signs, endings and jumps on this bar.
    pub signs: RepeatSigns,
    /// The constraint on a soloist's pitches in this bar, if any.
    pub pin: Option<Pin>,
}

/// The start of a new chord in a [`Chart`].
#[derive(Debug, Clone, PartialEq)]
pub struct ChordChange {
    /// The time at which the chord starts.
    pub onset: Beats,
    /// The new chord, or `None` for "no chord" (N.C.).
    pub chord: Option<Chord>,
}

/// The origin of a chart's key.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum KeySource {
    /// The source states the key.
    #[default]
    Stated,
    /// The key was estimated from the notes and chords. Holds the source's key signature, if any.
    Estimated(Option<Key>),
}

impl Bar {
    /// Creates a full bar of `meter` at time zero. [`Chart::push_bar`] sets its start.
    pub fn from_meter(meter: Meter) -> Self {
        Self { length: meter.length(), meter, ..Self::default() }
    }

    /// Returns the time at which the bar ends.
    pub fn end(&self) -> Beats {
        self.start + self.length
    }

    /// Returns the time of beat one, which in a pickup is before `start`.
    pub fn downbeat(&self) -> Beats {
        self.start - self.missing_length
    }

    /// Returns whether the bar is shorter than its meter.
    pub fn is_short(&self) -> bool {
        self.length < self.meter.length()
    }

    /// Iterates over the times of the meter's pulses that fall inside this bar.
    pub fn iter_pulses(&self) -> impl Iterator<Item = Beats> + use<> {
        let bar = *self;
        // A bar can be longer than its meter, in which case the pulse pattern repeats.
        let downbeats = (0..).map(move |cycle| bar.downbeat() + bar.meter.length() * cycle);
        downbeats
            .flat_map(move |downbeat| bar.meter.iter_pulses().map(move |offset| downbeat + offset))
            .skip_while(move |&pulse| pulse < bar.start)
            .take_while(move |&pulse| pulse < bar.end())
    }
}

impl Chart {
    /// Returns the total length of the bars.
    pub fn length(&self) -> Beats {
        self.bars.last().map_or(Beats::ZERO, Bar::end)
    }

    /// Appends `bar`, and sets its `start` and `missing_length`.
    ///
    /// A short bar is an upbeat if it is the first bar, or follows a short bar that is not an
    /// upbeat.
    pub fn push_bar(&mut self, bar: Bar) {
        let is_upbeat = bar.is_short()
            && self
                .bars
                .last()
                .is_none_or(|last| last.is_short() && last.missing_length == Beats::ZERO);
        let missing_length = if is_upbeat { bar.meter.length() - bar.length } else { Beats::ZERO };
        self.bars.push(Bar { start: self.length(), missing_length, ..bar });
    }

    /// Appends a change to `chord` at `onset`, which must not be before the last change.
    ///
    /// A change at the same onset is replaced. Nothing is appended if `chord` is already sounding.
    pub fn push_chord_change(&mut self, onset: Beats, chord: Option<Chord>) {
        self.chords.pop_if(|last| last.onset == onset);
        if self.chords.last().and_then(|last| last.chord.as_ref()) != chord.as_ref() {
            self.chords.push(ChordChange { onset, chord });
        }
    }

    /// Appends full bars in the last bar's meter and key until the chart is at least `length` long.
    pub fn extend_to_length(&mut self, length: Beats) {
        while self.length() < length {
            let last = self.bars.last().copied().unwrap_or_default();
            self.push_bar(Bar { key: last.key, ..Bar::from_meter(last.meter) });
        }
    }

    /// Returns whether the first bar is short and is followed by another bar.
    pub fn has_pickup(&self) -> bool {
        self.bars.len() > 1 && self.bars[0].is_short()
    }

    /// Returns whether the chart has any chord other than "no chord".
    pub fn has_chords(&self) -> bool {
        self.chords.iter().any(|change| change.chord.is_some())
    }

    /// Returns the key at time zero, or C major if it is not known.
    pub fn initial_key(&self) -> Key {
        self.find_key_at(Beats::ZERO)
    }

    /// Returns the key of the bar that contains `time`, or C major if it is not known.
    pub fn find_key_at(&self, time: Beats) -> Key {
        self.bars.get(self.find_bar_index(time)).and_then(|bar| bar.key).unwrap_or_default()
    }

    /// Returns the index of the bar that contains `time`, or of the nearest bar if `time` is
    /// outside the chart.
    pub fn find_bar_index(&self, time: Beats) -> usize {
        self.bars.partition_point(|bar| bar.start <= time).saturating_sub(1)
    }

    /// Returns the chord that sounds at `time`, or `None` before the first change and during "no
    /// chord".
    pub fn find_chord_at(&self, time: Beats) -> Option<&Chord> {
        let started_count = self.chords.partition_point(|change| change.onset <= time);
        self.chords[..started_count].last()?.chord.as_ref()
    }

    /// Iterates over `(onset, chord)` for the chord that sounds at the start of `bar`, and then for
    /// each change inside it.
    pub fn iter_bar_chords(
        &self,
        bar: &Bar,
    ) -> impl Iterator<Item = (Beats, Option<&Chord>)> + use<'_> {
        let started_count = self.chords.partition_point(|change| change.onset <= bar.start);
        let end = bar.end();
        let changes =
            self.chords[started_count..].iter().take_while(move |change| change.onset < end);
        std::iter::once((bar.start, self.find_chord_at(bar.start)))
            .chain(changes.map(|change| (change.onset, change.chord.as_ref())))
    }

    /// Iterates over each chord change with its duration.
    pub fn iter_chord_spans(&self) -> impl Iterator<Item = (&ChordChange, Beats)> {
        let ends = self.chords.iter().skip(1).map(|next| next.onset).chain([self.length()]);
        self.chords.iter().zip(ends).map(|(change, end)| (change, end - change.onset))
    }

    /// Merges the two parts of each bar that a repeat sign split. The chart must be unfolded.
    pub fn join_split_bars(&mut self) {
        self.bars.dedup_by(|second, first| {
            let is_split_bar = first.missing_length == Beats::ZERO
                && first.length + second.length == first.meter.length();
            if is_split_bar {
                first.length += second.length;
            }
            is_split_bar
        });
    }

    /// Computes the mean tempo of the whole chart, in quarter notes per minute.
    pub fn compute_mean_tempo(&self) -> f64 {
        self.tempo_map.compute_mean_tempo(self.length().to_played())
    }

    /// Returns whether `time` is exactly on a pulse of its bar.
    ///
    /// # Panics
    ///
    /// Panics if the chart has no bars.
    pub fn is_on_pulse(&self, time: Beats) -> bool {
        self.bars[self.find_bar_index(time)].iter_pulses().any(|pulse| pulse == time)
    }
}
