//! The input of the models: a piece encoded as a sequence of events.

use std::borrow::Cow;
use std::ops::Range;

use bob_music::{Bar, Beats, Chart, Key, KeySource, Mode, Note};

use crate::event::{Event, EventChord, PhraseMarks};
use crate::slice::{MAX_VOICES, iter_voices_top_down};

/// Options for converting a piece to events.
///
/// By default only the top voice is encoded, as written. If the key is not stated, each note is
/// assigned the key that is estimated from the notes before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct MelodyEncoding {
    /// Whether to follow IDyOM's conventions. The tonic is then that of the key signature's major or
    /// minor scale, whatever the mode, and bar lines are counted from the start of the piece, even
    /// after a change of meter.
    pub follows_idyom: bool,
    /// Whether to encode every voice, one vertical slice at a time.
    pub uses_slices: bool,
}

/// A piece encoded as a sequence of [`Event`]s.
#[derive(Debug, Clone, PartialEq)]
pub struct Melody {
    /// The name that identifies the piece in results.
    pub name: String,
    /// The bars, keys, chords and tempo of the piece.
    pub chart: Chart,
    /// The notes of the modelled voices, sorted by onset and then by voice number.
    pub notes: Vec<Event>,
    /// The options with which `notes` was encoded.
    pub encoding: MelodyEncoding,
    /// The voices that are not in `notes`, from the top down.
    unmodelled_voices: Vec<Vec<Note>>,
}

impl Melody {
    /// Encodes a piece.
    ///
    /// `voices` holds the melody followed by any other voices, from the top down. Each must be
    /// monophonic. A fermata ends a phrase, as the end of a slur does.
    pub fn new(
        name: String,
        chart: Chart,
        mut voices: Vec<Vec<Note>>,
        encoding: MelodyEncoding,
    ) -> Self {
        let modelled_count = if encoding.uses_slices { voices.len() } else { 1 };
        let unmodelled_voices = voices.split_off(modelled_count);
        let mut notes: Vec<_> = voices
            .iter()
            .zip(iter_voices_top_down(voices.len()))
            .flat_map(|(line, voice)| line.iter().map(move |note| Note { voice, ..*note }))
            .collect();
        notes.sort_by_key(|note| (note.onset, note.voice));
        let keys = match chart.key_source {
            KeySource::Estimated(Some(signature)) if encoding.follows_idyom => {
                vec![signature; notes.len()]
            }
            _ => chart.estimate_keys_incrementally(&notes),
        };
        let mut melody = Self { name, chart, notes: Vec::new(), encoding, unmodelled_voices };
        let mut is_in_phrase = [false; MAX_VOICES];
        let encode_note = |(note, key): (&Note, Key)| {
            let marks = PhraseMarks::from_note(note);
            let ends_phrase = marks.is_phrase_end();
            let was_in_phrase =
                std::mem::replace(&mut is_in_phrase[usize::from(note.voice)], !ends_phrase);
            let event = Event {
                duration: note.duration,
                pitch: note.pitch,
                voice: note.voice,
                starts_phrase: note.starts_phrase || !was_in_phrase,
                ends_phrase,
                marks,
                key: if encoding.follows_idyom { reduce_to_major_or_minor(key) } else { key },
                meter: melody.find_bar_at(note.onset).meter,
                ..Event::default()
            };
            melody.move_event(event, note.onset)
        };
        melody.notes = notes.iter().zip(keys).map(encode_note).collect();
        melody
    }

    /// Returns the notes of the modelled voice numbered `voice`, in the form that [`Self::new`] takes.
    pub fn extract_voice(&self, voice: u8) -> Vec<Note> {
        self.notes
            .iter()
            .filter(|note| note.voice == voice)
            .map(|note| note.marks.apply_to_note(Note::new(note.onset, note.duration, note.pitch)))
            .collect()
    }

    /// Returns the number of modelled voices, which is at least 1.
    pub fn voice_count(&self) -> usize {
        self.notes.iter().map(|note| usize::from(note.voice) + 1).max().unwrap_or(1)
    }

    /// Returns the modelled voices, from the top down.
    pub fn extract_modelled_voices(&self) -> Vec<Vec<Note>> {
        iter_voices_top_down(self.voice_count()).map(|voice| self.extract_voice(voice)).collect()
    }

    /// Returns every voice, modelled or not, in the form that [`Self::new`] takes.
    pub fn extract_all_voices(&self) -> Vec<Vec<Note>> {
        self.extract_modelled_voices().into_iter().chain(self.unmodelled_voices.clone()).collect()
    }

    /// Returns the chart's title, or `name` if the chart has no title.
    pub fn title(&self) -> &str {
        if self.chart.title.is_empty() { &self.name } else { &self.chart.title }
    }

    /// Iterates over the index ranges of the notes that share an onset. Each range holds one note,
    /// unless the encoding uses slices.
    pub fn iter_slices(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.notes.chunk_by(|a, b| a.onset == b.onset).map(move |slice| {
            let start = end;
            end += slice.len();
            start..end
        })
    }

    /// Returns the piece encoded with `encoding`. The result borrows `self` if it already has that
    /// encoding.
    pub fn with_encoding(&self, encoding: MelodyEncoding) -> Cow<'_, Self> {
        if encoding == self.encoding {
            return Cow::Borrowed(self);
        }
        let voices = self.extract_all_voices();
        Cow::Owned(Self::new(self.name.clone(), self.chart.clone(), voices, encoding))
    }

    /// Returns a copy whose notes have the key that was estimated from the whole piece, and not only
    /// from the notes before them.
    pub fn with_global_key(&self) -> Self {
        let chart = Chart { key_source: KeySource::Stated, ..self.chart.clone() };
        Self::new(self.name.clone(), chart, self.extract_all_voices(), self.encoding)
    }

    /// Returns a copy with no chords in its chart or its notes.
    pub fn without_chords(&self) -> Self {
        let mut melody = self.clone();
        melody.chart.chords.clear();
        for note in &mut melody.notes {
            note.chord = None;
        }
        melody
    }

    /// Returns `note` moved to `onset`, with the bar, the offset in the bar and the chord of that
    /// time. Its key and meter are unchanged.
    pub fn move_event(&self, note: Event, onset: Beats) -> Event {
        let first_bar = self.chart.bars.first().copied().unwrap_or_default();
        let reference_bar =
            if self.encoding.follows_idyom { first_bar } else { self.find_bar_at(onset) };
        let bar_length = note.meter.length();
        let first_full_bar_start =
            if first_bar.missing_length > Beats::ZERO { first_bar.end() } else { first_bar.start };
        Event {
            onset,
            bar: (onset - first_full_bar_start).count_steps(bar_length) as i32,
            offset_in_bar: (onset - reference_bar.downbeat()).rem_euclid(bar_length),
            chord: self.chart.find_chord_at(onset).map(EventChord::from),
            ..note
        }
    }

    /// Returns the bar that contains `time`, or the default bar if the chart has no bars.
    fn find_bar_at(&self, time: Beats) -> Bar {
        self.chart.bars.get(self.chart.find_bar_index(time)).copied().unwrap_or_default()
    }
}

/// Returns the major or minor key that has the same signature as `key`.
fn reduce_to_major_or_minor(key: Key) -> Key {
    Key::from_signature(key.signature(), if key.is_minor() { Mode::Minor } else { Mode::Major })
}
