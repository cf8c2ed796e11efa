//! The meter, unit length, key and transposition that ABC fields set for subsequent notes.

use bob_music::{Beats, Key, Meter, Mode, NoteName};
use unscanny::Scanner;

use super::fields::{Field, parse_meter, parse_unit_length};
use super::free_text::is_undefined_letter;
use super::lexer::{compute_letter_index, is_note_letter, scan_accidental, scan_octave};
use crate::error::{ReadError, Result, quote_excerpt};
use crate::remark::LineRemarks;

const CLEF_NAMES: [&str; 8] =
    ["treble", "bass", "alto", "tenor", "baritone", "soprano", "mezzo", "perc"];
/// The abbreviations of `middle`, `transpose` and `clef`. Other property names are longer.
const SHORT_PROPERTY_NAMES: [&str; 3] = ["m", "t", "cl"];

/// The state that determines how the notes of a voice are interpreted.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct VoiceSettings {
    /// The meter, or `None` for free meter.
    pub(super) meter: Option<Meter>,
    /// The unit note length, or `None` if it still depends on the meter.
    pub(super) unit_length: Option<Beats>,
    /// The written key, or `None` for `K:none`.
    pub(super) key: Option<Key>,
    /// The sharp count of each letter from A to G in the key signature.
    pub(super) key_signature: [i8; 7],
    /// The shift from `transpose=` or `%%MIDI transpose`.
    transpose_semitones: i32,
    /// The shift from `octave=`.
    octave_semitones: i32,
    /// The shift from an octave clef such as `treble-8`.
    clef_semitones: i32,
    pub(super) accidental_scope: AccidentalScope,
    pub(super) is_percussion: bool,
    /// The meanings that `U:` fields give to the letters from H to W, and then from h to w.
    user_symbols: [Option<SymbolMeaning>; 32],
}

/// The effect of a decoration that is written as one letter.
#[derive(Debug, Clone, Copy)]
pub(super) enum SymbolMeaning {
    Fermata,
    Segno,
    Coda,
    /// An ornament or an articulation, which is not read.
    Ornament,
}

/// The later notes of a bar to which an accidental applies.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum AccidentalScope {
    /// Notes with the same letter, in any octave.
    #[default]
    AllOctaves,
    /// Notes with the same letter and octave.
    SameOctave,
    /// No later notes.
    SingleNote,
}

impl VoiceSettings {
    /// Returns the unit note length. Without an `L:` field, it is a sixteenth note in meters shorter
    /// than 3/4, and an eighth note otherwise.
    pub(super) fn resolve_unit_length(&self) -> Beats {
        match (self.unit_length, self.meter) {
            (Some(unit_length), _) => unit_length,
            (None, Some(meter)) if meter.length() < Beats::new(3, 1) => Beats::new(1, 4),
            (None, _) => Beats::EIGHTH,
        }
    }

    /// Returns the interval from written to sounding pitch.
    pub(super) fn transposition_semitones(&self) -> i32 {
        self.transpose_semitones + self.octave_semitones + self.clef_semitones
    }

    /// Transposes `name` from written to sounding pitch, by -5 to 6 steps on the line of fifths.
    pub(super) fn transpose_name(&self, name: NoteName) -> NoteName {
        let fifths = (7 * self.transposition_semitones() + 5).rem_euclid(12) - 5;
        NoteName::from_fifths(name.fifths() + fifths)
    }

    /// Returns the meaning of the decoration `letter`, or `None` if it is undefined.
    pub(super) fn find_symbol_meaning(&self, letter: char) -> Option<SymbolMeaning> {
        self.user_symbols[compute_symbol_index(letter)?].or(match letter {
            'H' => Some(SymbolMeaning::Fermata),
            'S' => Some(SymbolMeaning::Segno),
            'O' => Some(SymbolMeaning::Coda),
            _ if is_undefined_letter(letter) => None,
            _ => Some(SymbolMeaning::Ornament),
        })
    }

    /// Applies an `M:`, `L:`, `K:`, `I:` or `U:` field. Any other has no effect on the settings.
    pub(super) fn apply_field(
        &mut self,
        Field { name, value }: Field,
        remarks: &mut LineRemarks,
    ) -> Result<()> {
        match name {
            'M' => self.meter = parse_meter(value, remarks)?,
            'L' => self.unit_length = Some(parse_unit_length(value)?),
            'K' => self.apply_key_field(value, remarks)?,
            'I' => self.apply_directive(value, remarks),
            'U' => self.define_symbol(value),
            'm' => remarks.add(format_args!("did not expand the macro {}", quote_excerpt(value))),
            _ => {}
        }
        Ok(())
    }

    /// Applies a `U:` value such as `T = !fermata!`.
    fn define_symbol(&mut self, value: &str) {
        if let Some((letter, decoration)) = value.split_once('=')
            && let Some(index) = letter.trim().parse().ok().and_then(compute_symbol_index)
        {
            self.user_symbols[index] = Some(match decoration.trim_matches([' ', '!', '+']) {
                "fermata" | "invertedfermata" => SymbolMeaning::Fermata,
                "segno" => SymbolMeaning::Segno,
                "coda" => SymbolMeaning::Coda,
                _ => SymbolMeaning::Ornament,
            });
        }
    }

    /// Applies the `value` of an `I:` field or a `%%` directive. Most directives control the
    /// layout, and are ignored without a remark.
    fn apply_directive(&mut self, value: &str, remarks: &mut LineRemarks) {
        let words = value.split([' ', '\t', '=']).filter(|word| !word.is_empty());
        match words.collect::<Vec<_>>()[..] {
            ["MIDI", "transpose", semitones] => {
                self.transpose_semitones = parse_shift(semitones, remarks)
            }
            ["MIDI", "rtranspose", semitones] => {
                self.transpose_semitones =
                    (self.transpose_semitones + parse_shift(semitones, remarks)).clamp(-128, 127);
            }
            ["octave", octaves] => self.octave_semitones = 12 * parse_shift(octaves, remarks),
            ["transpose" | "abc-include", _] => {
                remarks.add(format_args!("ignored the directive {}", quote_excerpt(value)));
            }
            ["MIDI", "channel", channel] => self.is_percussion = channel == "10",
            ["propagate-accidentals", "pitch"] | ["MIDI", "barlines"] => {
                self.accidental_scope = AccidentalScope::AllOctaves;
            }
            ["propagate-accidentals", "octave"] => {
                self.accidental_scope = AccidentalScope::SameOctave;
            }
            ["propagate-accidentals", "not"] | ["MIDI", "nobarlines"] => {
                self.accidental_scope = AccidentalScope::SingleNote;
            }
            _ => {}
        }
    }

    /// Applies a `K:` value: a key, explicit accidentals and clef properties, each optional.
    fn apply_key_field(&mut self, value: &str, remarks: &mut LineRemarks) -> Result<()> {
        let value = value.replace(" = ", "=");
        let modifiers = self.apply_key_name(&value)?;
        for word in modifiers.split_whitespace() {
            if word == "exp" {
                self.key_signature = [0; 7];
            } else if !word.starts_with(['^', '_', '='])
                && word != "none"
                && !is_clef_property(word)
            {
                remarks.add(format_args!("ignored {} in the key field", quote_excerpt(word)));
            }
            let mut scanner = Scanner::new(word);
            while let Some(sharp_count) = scan_accidental(&mut scanner)
                && let Some(letter @ ('a'..='g' | 'A'..='G')) = scanner.eat()
            {
                self.key_signature[compute_letter_index(letter)] = sharp_count;
            }
        }
        self.apply_clef_properties(modifiers, remarks);
        Ok(())
    }

    /// Applies the tonic and mode at the start of a `K:` value, and returns the text that may
    /// contain modifiers.
    fn apply_key_name<'a>(&mut self, value: &'a str) -> Result<&'a str> {
        let create_error =
            || ReadError::from_invalid_text("key", value, "a key such as G, Bbm or Ddor");
        // `HP` and `Hp` denote the scale of the Highland bagpipe.
        if let Some(modifiers) = value.strip_prefix("HP").or(value.strip_prefix("Hp")) {
            self.set_key(Key::from_signature(2, Mode::Mixolydian));
            return Ok(modifiers);
        }
        if value.is_empty() || value.starts_with("none") {
            self.key = None;
            self.key_signature = [0; 7];
            return Ok(value);
        }
        if is_clef_property(value) {
            return Ok(value);
        }
        let (tonic, suffix) = NoteName::parse_prefix(value).ok_or_else(create_error)?;
        // In `G m=d` the `m` abbreviates `middle`, but in `Gm=d` it is the mode.
        if suffix.starts_with(char::is_whitespace) && suffix.trim_start().starts_with("m=") {
            self.set_key(Key { tonic, mode: Mode::Major });
            return Ok(suffix);
        }
        let suffix = suffix.trim_start();
        let word_end = suffix.find(|character: char| !character.is_ascii_alphabetic());
        let (word, after_word) = suffix.split_at(word_end.unwrap_or(suffix.len()));
        // Mode names are case-insensitive, and only their first three letters are significant.
        let mode = Mode::from_name(if word == "M" { "m" } else { word.get(..3).unwrap_or(word) });
        if mode.is_none() && word != "exp" && !is_clef_property(suffix) {
            return Err(create_error());
        }
        self.set_key(Key { tonic, mode: mode.unwrap_or_default() });
        Ok(if mode.is_some() { after_word } else { suffix })
    }

    fn set_key(&mut self, key: Key) {
        self.key = Some(key);
        self.key_signature =
            ['A', 'B', 'C', 'D', 'E', 'F', 'G'].map(|letter| key.count_sharps_on(letter));
    }

    /// Applies the clef and transposition `properties` at the end of a `K:` or `V:` field. Quoted
    /// text is skipped.
    pub(super) fn apply_clef_properties(&mut self, properties: &str, remarks: &mut LineRemarks) {
        let properties = properties.replace(" = ", "=");
        for property in properties.split('"').step_by(2).flat_map(str::split_whitespace) {
            match property.split_once('=').unwrap_or(("clef", property)) {
                ("transpose" | "t", semitones) => {
                    self.transpose_semitones = parse_shift(semitones, remarks)
                }
                ("octave", octaves) => self.octave_semitones = 12 * parse_shift(octaves, remarks),
                ("sound" | "shift", notes) if let Some(semitones) = parse_interval(notes) => {
                    self.transpose_semitones = semitones;
                }
                ("sound" | "shift" | "instrument", _) => {
                    remarks
                        .add(format_args!("ignored the transposition {}", quote_excerpt(property)));
                }
                ("clef" | "cl", clef) if is_clef_property(clef) || clef.ends_with('8') => {
                    self.is_percussion = clef.starts_with("perc");
                    self.clef_semitones = if clef.ends_with("-8") {
                        -12
                    } else if clef.ends_with("+8") {
                        12
                    } else {
                        0
                    };
                }
                _ => {}
            }
        }
    }
}

/// Returns the index of a redefinable `letter` in [`VoiceSettings::user_symbols`].
fn compute_symbol_index(letter: char) -> Option<usize> {
    match letter {
        'H'..='W' => Some(letter as usize - 'H' as usize),
        'h'..='w' => Some(letter as usize - 'h' as usize + 16),
        _ => None,
    }
}

/// Parses a signed number of semitones or octaves. Unless `text` is a valid `i8`, adds a remark and
/// returns 0.
fn parse_shift(text: &str, remarks: &mut LineRemarks) -> i32 {
    text.parse::<i8>().map(i32::from).unwrap_or_else(|_| {
        remarks.add(format_args!(
            "ignored the transposition {}: expected an integer such as -2",
            quote_excerpt(text)
        ));
        0
    })
}

/// Parses two notes such as `c_B`, and returns the semitones from the first to the second.
fn parse_interval(text: &str) -> Option<i32> {
    let mut scanner = Scanner::new(text);
    let mut scan_pitch = || {
        let sharp_count = scan_accidental(&mut scanner).unwrap_or(0);
        let letter = scanner.eat().filter(|&letter| is_note_letter(letter))?;
        Some(NoteName::new(letter, sharp_count)?.to_midi_number(scan_octave(letter, &mut scanner)))
    };
    let first_pitch = scan_pitch()?;
    Some(scan_pitch()? - first_pitch)
}

/// Returns whether the first word of `text` is a clef name or a `name=value` property.
fn is_clef_property(text: &str) -> bool {
    let word = text.split_whitespace().next().unwrap_or_default();
    let is_named_property = word.split_once('=').is_some_and(|(name, _)| {
        (name.len() > 3 && name.chars().all(|character| character.is_ascii_lowercase()))
            || SHORT_PROPERTY_NAMES.contains(&name)
    });
    is_named_property || CLEF_NAMES.iter().any(|clef| word.starts_with(clef))
}
