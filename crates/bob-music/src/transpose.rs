//! Transposition of keys, chords, notes and charts.

use crate::{Bar, Chart, Chord, ChordChange, Key, Note, NoteName, Pin, Pitch, TieContinuation};

impl Key {
    /// Transposes the key up by `semitones`, to a signature of at most six flats or five sharps.
    /// Transposition by whole octaves leaves the key unchanged.
    pub fn transpose_by(self, semitones: i32) -> Self {
        match semitones.rem_euclid(12) {
            0 => self,
            interval => Self::from_signature(
                (self.signature() + 7 * interval + 6).rem_euclid(12) - 6,
                self.mode,
            ),
        }
    }

    /// Returns the spelling of `name` after music in this key is transposed by `semitones`.
    fn transpose_note_name(self, name: NoteName, semitones: i32) -> NoteName {
        let new_key = self.transpose_by(semitones);
        match new_key.signature() - self.signature() {
            0 => name,
            fifths => new_key.simplify_spelling(NoteName::from_fifths(name.fifths() + fifths)),
        }
    }
}

impl Chord {
    /// Transposes the root and the bass note up by `fifths` perfect fifths, and updates `symbol`.
    pub fn transpose_by_fifths(self, fifths: i32) -> Self {
        if fifths == 0 {
            return self;
        }
        let transpose_name = |name: NoteName| NoteName::from_fifths(name.fifths() + fifths);
        self.with_root_and_bass(
            transpose_name(self.root),
            self.bass.map(transpose_name),
            self.has_unicode_accidentals(),
        )
    }

    /// Transposes the chord by `semitones`, and spells it for `key` transposed by the same
    /// interval. `next_root` is the already transposed root of the following chord.
    fn transpose_in_key(
        &self,
        key: Key,
        semitones: i32,
        use_unicode: bool,
        next_root: Option<NoteName>,
    ) -> Self {
        if semitones % 12 == 0 {
            return self.clone();
        }
        // A root that was respelled for legibility, such as B for C♭, would become a remote sharp
        // in a simple key. Respell it, unless it is a leading tone or resolves down a fifth.
        let root = key.transpose_note_name(self.root, semitones);
        let is_remote_sharp =
            root.sharp_count() > 0 && root.fifths() - key.transpose_by(semitones).signature() > 8;
        let is_diminished = self.third == Some(3) && self.fifth == Some(6);
        let resolves_by_fifth = next_root.is_some_and(|next| next.fifths() == root.fifths() - 1);
        let root = if is_remote_sharp && !is_diminished && !resolves_by_fifth {
            root.to_enharmonic()
        } else {
            root
        };
        let bass = self.bass.map(|bass| {
            NoteName::from_fifths(bass.fifths() + root.fifths() - self.root.fifths())
                .without_double_accidental()
        });
        self.with_root_and_bass(root, bass, use_unicode)
    }

    /// Returns whether `symbol` contains ♭ or ♯, as opposed to b or #.
    fn has_unicode_accidentals(&self) -> bool {
        self.symbol.contains(['♭', '♯'])
    }

    /// Returns the chord of the same quality on `root` and `bass`. Its symbol spells them with ♭
    /// and ♯ if `use_unicode`.
    fn with_root_and_bass(
        &self,
        root: NoteName,
        bass: Option<NoteName>,
        use_unicode: bool,
    ) -> Self {
        let format_name =
            |name: NoteName| if use_unicode { format!("{name:#}") } else { name.to_string() };
        let slash_bass = bass.map_or_default(|bass| format!("/{}", format_name(bass)));
        let suffix = self.suffix();
        // Without parentheses, a leading accidental would be parsed as part of the root.
        let symbol = if suffix.starts_with(['b', '#', '♭', '♯']) {
            format!("{}({suffix}){slash_bass}", format_name(root))
        } else {
            format!("{}{suffix}{slash_bass}", format_name(root))
        };
        Self { symbol, root, bass, ..*self }
    }
}

impl Note {
    /// Transposes the note by `semitones`, and spells it for `key` transposed by the same interval.
    /// A pitch outside the MIDI range is moved into it by octaves.
    pub fn transpose_in_key(self, key: Key, semitones: i32) -> Self {
        let spelling = self.spelling.map(|name| key.transpose_note_name(name, semitones));
        Self { pitch: transpose_pitch(self.pitch, semitones), spelling, ..self }
    }
}

impl Pin {
    /// Transposes the pinned note or scale up by `semitones`.
    fn transpose_by(self, semitones: i32) -> Self {
        match self {
            Self::Note(pitch) => Self::Note(transpose_pitch(pitch, semitones)),
            Self::Scale(scale) => Self::Scale(scale.transpose_by(semitones.rem_euclid(12) as u8)),
        }
    }
}

/// Transposes `pitch` by `semitones`. A result outside the MIDI range is moved into it by octaves.
fn transpose_pitch(pitch: Pitch, semitones: i32) -> Pitch {
    const TOP_OCTAVE_START: i32 = 128 - 12;
    let transposed = i32::from(pitch).saturating_add(semitones);
    let in_range = match transposed {
        ..0 => transposed.rem_euclid(12),
        128.. => TOP_OCTAVE_START + (transposed - TOP_OCTAVE_START) % 12,
        _ => transposed,
    };
    in_range as Pitch
}

impl Chart {
    /// Transposes the keys, pins and chords up by `semitones`. Each chord is spelled for its new
    /// key.
    pub fn transpose_by(&self, semitones: i32) -> Self {
        let use_unicode = self
            .chords
            .iter()
            .filter_map(|change| change.chord.as_ref())
            .any(Chord::has_unicode_accidentals);
        let transpose_bar = |bar: &Bar| Bar {
            key: bar.key.map(|key| key.transpose_by(semitones)),
            pin: bar.pin.map(|pin| pin.transpose_by(semitones)),
            ..*bar
        };
        let mut chords = self.chords.clone();
        let mut next_root = None;
        for ChordChange { onset, chord } in chords.iter_mut().rev() {
            let key = self.find_key_at(*onset);
            *chord = chord
                .as_ref()
                .map(|chord| chord.transpose_in_key(key, semitones, use_unicode, next_root));
            next_root = chord.as_ref().map(|chord| chord.root);
        }
        let transpose_tie = |tie: &TieContinuation| TieContinuation {
            pitch: transpose_pitch(tie.pitch, semitones),
            ..*tie
        };
        Self {
            bars: self.bars.iter().map(transpose_bar).collect(),
            chords,
            tie_continuations: self.tie_continuations.iter().map(transpose_tie).collect(),
            ..self.clone()
        }
    }
}
