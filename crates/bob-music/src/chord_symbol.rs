//! A parser for chord symbols in all common notations.

use std::str::FromStr;

use crate::{Chord, NoteName, ParseError, PitchClassSet};

/// A non-numeric token in the suffix of a chord symbol.
#[derive(Clone, Copy)]
enum Token {
    Major,
    /// Δ, which means a major seventh even if no 7 follows it.
    Triangle,
    Minor,
    Diminished,
    HalfDiminished,
    Augmented,
    Suspended,
    Altered,
    Add,
    Omit,
    Flat,
    Sharp,
    Punctuation,
}

/// Returns the token spellings that start with `initial` and have several characters. The first
/// match wins, so a spelling precedes its own prefixes.
fn get_word_tokens(initial: char) -> &'static [(Token, &'static [&'static str])] {
    match initial {
        'a' => &[(Token::Add, &["add"]), (Token::Augmented, &["aug"]), (Token::Altered, &["alt"])],
        'A' => &[
            (Token::Add, &["Add", "ADD"]),
            (Token::Augmented, &["Aug", "AUG"]),
            (Token::Altered, &["Alt"]),
        ],
        'd' => &[(Token::Diminished, &["dim"]), (Token::Punctuation, &["dom"])],
        'D' => &[(Token::Diminished, &["Dim", "DIM"])],
        'm' => &[(Token::Major, &["major", "maj", "ma"]), (Token::Minor, &["minor", "min", "mi"])],
        'M' => &[
            (Token::Major, &["Major", "Maj", "MAJ", "Ma", "MA"]),
            (Token::Minor, &["Minor", "Min", "MIN", "Mi", "MI"]),
        ],
        'n' | 'o' => &[(Token::Omit, &["no", "omit"])],
        's' | 'S' => &[(Token::Suspended, &["sus", "Sus", "SUS"])],
        _ => &[],
    }
}

/// Returns the token that `character` spells by itself.
fn get_character_token(character: char) -> Option<Token> {
    Some(match character {
        'M' | 'j' => Token::Major,
        'm' | '-' | '−' | '–' => Token::Minor,
        '^' | 'Δ' | '∆' | '△' => Token::Triangle,
        'o' | '°' | 'º' | '˚' => Token::Diminished,
        'h' | 'ø' | 'Ø' | '∅' => Token::HalfDiminished,
        '+' => Token::Augmented,
        'b' | '♭' => Token::Flat,
        '#' | '♯' => Token::Sharp,
        '(' | ')' | ',' | ' ' | '/' | '.' => Token::Punctuation,
        _ => return None,
    })
}

/// Parses a chord symbol such as `Bb7`, `F#m7b5` or `Cmaj7/E`. Redundant tokens are accepted,
/// because stored files and other programs' exports have them; see [`Chord::parse_strict`].
impl FromStr for Chord {
    type Err = ParseError;

    fn from_str(symbol: &str) -> Result<Self, ParseError> {
        parse_chord(symbol.trim()).map(|parser| parser.chord).ok_or_else(|| create_error(symbol))
    }
}

impl Chord {
    /// Parses a chord symbol that a person typed.
    ///
    /// # Errors
    ///
    /// Fails where [`str::parse`] does, and also on a probable typing error: a repeated or
    /// meaningless token, as in `C77`, `Cmm7` or `C17`, or an unbalanced parenthesis.
    pub fn parse_strict(symbol: &str) -> Result<Self, ParseError> {
        parse_chord(symbol.trim())
            .filter(|parser| !parser.has_typing_error && parser.parenthesis_depth == 0)
            .map(|parser| parser.chord)
            .ok_or_else(|| create_error(symbol))
    }

    /// Returns whether `symbol` means "no chord", as `N.C.` does.
    pub fn is_no_chord_symbol(symbol: &str) -> bool {
        ["NC", "N.C.", "N.C", "N/C"].iter().any(|spelling| spelling.eq_ignore_ascii_case(symbol))
    }
}

fn create_error(symbol: &str) -> ParseError {
    ParseError::new("chord symbol", symbol, "a symbol such as Bb7, F#m7b5 or Cmaj7/E")
}

/// Parses a trimmed `symbol`, and returns the parser's final state. Returns `None` if it is invalid
/// or ambiguous.
fn parse_chord(symbol: &str) -> Option<SuffixParser> {
    let (upper_chord, bass) = split_bass_note(symbol);
    let (root, mut suffix) = NoteName::parse_prefix(upper_chord)?;
    let mut parser = SuffixParser {
        chord: Chord {
            symbol: symbol.to_owned(),
            root,
            bass,
            third: Some(4),
            fifth: Some(7),
            seventh: None,
            tensions: PitchClassSet::default(),
        },
        implied_seventh: 10,
        has_parsed_number: false,
        has_parsed_token: false,
        parsed_numbers: 0,
        parenthesis_depth: 0,
        has_typing_error: false,
    };
    while !suffix.is_empty() {
        suffix = parser.parse_token(suffix)?;
    }
    // A lower-case root with no suffix means minor in some notations and major in others.
    if symbol.starts_with(char::is_lowercase) && !parser.has_parsed_token {
        return None;
    }
    Some(parser)
}

/// Splits a trailing slash bass note from `symbol`. A slash before anything else, as in `C6/9`, is
/// part of the suffix.
fn split_bass_note(symbol: &str) -> (&str, Option<NoteName>) {
    if let Some((upper_chord, bass_name)) = symbol.rsplit_once('/')
        && let Some((bass, "")) = NoteName::parse_prefix(bass_name)
    {
        (upper_chord, Some(bass))
    } else {
        (symbol, None)
    }
}

/// Applies the tokens of a suffix, from left to right, to a chord that starts as a major triad.
struct SuffixParser {
    chord: Chord,
    /// The degree of the seventh that a following 7, 9, 11 or 13 adds.
    implied_seventh: u8,
    has_parsed_number: bool,
    has_parsed_token: bool,
    /// Bit `n` is set if the interval number `n` has occurred without an accidental.
    parsed_numbers: u16,
    parenthesis_depth: isize,
    /// Whether a token was redundant or meaningless.
    has_typing_error: bool,
}

impl SuffixParser {
    /// Applies the first token of `text` and returns the remaining text, or `None` if it is
    /// invalid.
    fn parse_token<'a>(&mut self, text: &'a str) -> Option<&'a str> {
        let is_first_token = !self.has_parsed_token;
        self.has_parsed_token = true;
        if let Some((number, remainder)) = split_number(text) {
            // An accidental can follow its number, as in `C7(9-)` and `C5+`, but the `+` of `C9+`
            // raises the fifth.
            if (number == 5 || (number > 7 && self.has_parsed_number))
                && let Some(after_sign) = remainder.strip_prefix(['+', '#', '♯', '-', 'b', '♭'])
                && split_number(after_sign).is_none()
            {
                self.has_parsed_number = true;
                self.apply_alteration(number, remainder.starts_with(['+', '#', '♯']));
                return Some(after_sign);
            }
            self.apply_extension(number, is_first_token);
            return Some(remainder);
        }
        let (token, remainder) = split_token(text)?;
        let next_number = split_number(remainder);
        self.has_typing_error |= self.is_typing_error(token, text, remainder);
        // After a number, + and - are accidentals: C7+9, C7-5.
        let token = match token {
            Token::Augmented if self.has_parsed_number && next_number.is_some() => Token::Sharp,
            Token::Minor if self.has_parsed_number => Token::Flat,
            token => token,
        };
        let chord = &mut self.chord;
        match token {
            Token::Major => {
                // In the Brazilian `C7M`, the quality follows the seventh that it applies to.
                if self.parsed_numbers >> 7 != 0 && chord.seventh == Some(self.implied_seventh) {
                    chord.seventh = Some(11);
                }
                self.implied_seventh = 11;
                // The 7 of `Cdim7M7` is a different note the second time.
                self.parsed_numbers &= !(1 << 7);
            }
            Token::Triangle => {
                self.parsed_numbers &= !(1 << 7);
                self.implied_seventh = 11;
                chord.seventh = Some(11);
            }
            Token::Minor => chord.third = Some(3),
            Token::Diminished => {
                chord.third = Some(3);
                chord.fifth = Some(6);
                self.implied_seventh = 9;
            }
            Token::HalfDiminished => {
                chord.third = Some(3);
                chord.fifth = Some(6);
                chord.seventh = Some(10);
            }
            Token::Augmented => chord.fifth = Some(8),
            Token::Altered => {
                chord.fifth = Some(8);
                chord.seventh = Some(10);
                chord.tensions = PitchClassSet::from_pitches(&[1, 3, 6]);
            }
            Token::Punctuation => {
                self.parenthesis_depth +=
                    isize::from(text.starts_with('(')) - isize::from(text.starts_with(')'));
            }
            Token::Suspended => {
                let (third, remainder) = match next_number {
                    Some((2, remainder)) => (2, remainder),
                    Some((4, remainder)) => (5, remainder),
                    _ => (5, remainder),
                };
                chord.third = Some(third);
                return Some(remainder);
            }
            Token::Omit => {
                let (number, remainder) = next_number?;
                match number {
                    3 => chord.third = None,
                    5 => chord.fifth = None,
                    7 => chord.seventh = None,
                    _ => chord.tensions = chord.tensions.without_pitch(to_semitones(number)),
                }
                return Some(remainder);
            }
            Token::Add => {
                let Some((number, remainder)) = next_number else {
                    // In `addb9` the accidental token adds the note.
                    let (next_token, _) = split_token(remainder)?;
                    return matches!(next_token, Token::Flat | Token::Sharp).then_some(remainder);
                };
                chord.tensions = chord.tensions.with_pitch(to_semitones(number));
                return Some(remainder);
            }
            Token::Flat | Token::Sharp => {
                let (number, remainder) = next_number?;
                self.apply_alteration(number, matches!(token, Token::Sharp));
                return Some(remainder);
            }
        }
        Some(remainder)
    }

    /// Returns whether `token`, which starts `text` and precedes `remainder`, is redundant or
    /// meaningless after the tokens before it.
    fn is_typing_error(&self, token: Token, text: &str, remainder: &str) -> bool {
        match token {
            Token::Minor if self.has_parsed_number => text.starts_with(char::is_alphabetic),
            Token::Minor => self.chord.third == Some(3),
            Token::Diminished | Token::HalfDiminished => self.chord.fifth == Some(6),
            Token::Major => self.implied_seventh == 11,
            Token::Punctuation if text.starts_with(')') => self.parenthesis_depth == 0,
            Token::Punctuation => remainder.is_empty() && !text.starts_with('.'),
            _ => false,
        }
    }

    /// Applies a `number` that has no accidental. A first 9, 11 or 13 implies the seventh and
    /// ninth.
    fn apply_extension(&mut self, number: u8, is_first_token: bool) {
        let is_first_number = !self.has_parsed_number;
        self.has_parsed_number = true;
        let is_repeated = self.parsed_numbers & (1 << number) != 0;
        self.has_typing_error |= is_repeated || number == 1 || number == 3;
        self.parsed_numbers |= 1 << number;
        let chord = &mut self.chord;
        match number {
            2 if is_first_token => chord.third = Some(2),
            4 if is_first_number => chord.third = Some(5),
            5 if is_first_token => chord.third = None,
            5 => {}
            6 if chord.seventh.is_none() => chord.seventh = Some(9),
            7 => chord.seventh = Some(self.implied_seventh),
            9 | 11 | 13 if is_first_number => {
                chord.seventh = Some(self.implied_seventh);
                chord.tensions = chord.tensions.with_pitch(2).with_pitch(to_semitones(number));
                // The eleventh replaces a major third, with which it would clash.
                if number == 11 && chord.third == Some(4) {
                    chord.third = Some(5);
                }
            }
            _ => chord.tensions = chord.tensions.with_pitch(to_semitones(number)),
        }
    }

    /// Raises the interval `number` by a semitone if `is_sharp`, and otherwise lowers it.
    fn apply_alteration(&mut self, number: u8, is_sharp: bool) {
        let natural = if number == 7 { 11 - u8::from(is_sharp) } else { to_semitones(number) };
        let altered = if is_sharp { natural + 1 } else { natural + 11 } % 12;
        let chord = &mut self.chord;
        match number {
            5 if chord.fifth == Some(7) => chord.fifth = Some(altered),
            7 => chord.seventh = Some(altered),
            _ => chord.tensions = chord.tensions.without_pitch(natural).with_pitch(altered),
        }
    }
}

/// Splits the leading token from `text`, or returns `None` if there is none.
fn split_token(text: &str) -> Option<(Token, &str)> {
    // In `madd9` the first token is `m` (minor), although `ma` (major) also matches.
    if let Some(remainder) = text.strip_prefix('m')
        && (remainder.starts_with("add")
            || remainder.starts_with("aug")
            || remainder.starts_with("alt"))
    {
        return Some((Token::Minor, remainder));
    }
    let mut characters = text.chars();
    let initial = characters.next()?;
    for (token, spellings) in get_word_tokens(initial) {
        if let Some(remainder) = spellings.iter().find_map(|spelling| text.strip_prefix(spelling)) {
            return Some((*token, remainder));
        }
    }
    Some((get_character_token(initial)?, characters.as_str()))
}

/// Splits a leading interval number (1 to 7, 9, 11 or 13) from `text`, or returns `None`.
fn split_number(text: &str) -> Option<(u8, &str)> {
    match text.as_bytes() {
        [b'1', last_digit @ (b'1' | b'3'), ..] => Some((10 + last_digit - b'0', &text[2..])),
        [digit @ (b'1'..=b'7' | b'9'), ..] => Some((digit - b'0', &text[1..])),
        _ => None,
    }
}

/// Converts an interval `number`, such as 9 for a ninth, to semitones in the mixolydian scale.
fn to_semitones(number: u8) -> u8 {
    [0, 2, 4, 5, 7, 9, 10][usize::from(number - 1) % 7]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_spellings_parse_to_expected_pitch_classes_and_format_unchanged() {
        let cases: [(&str, &[u8]); 27] = [
            ("C Cmaj CM C/E", &[0, 4, 7]),
            ("Cmaj7 CM7 CΔ C^7 Cma7 C^ CΔ7 CMaj7", &[0, 4, 7, 11]),
            ("Cm7 C-7 Cmi7 Cmin7 cm7 C–7", &[0, 3, 7, 10]),
            ("Cø Ch7 Cm7b5 Cm7(♭5) C-7-5 Cø7", &[0, 3, 6, 10]),
            ("C° Cdim Co", &[0, 3, 6]),
            ("Co7 Cdim7 C°7", &[0, 3, 6, 9]),
            ("C7+ C+7 Caug7 C7#5 C7+5 C7aug", &[0, 4, 8, 10]),
            ("C69 C6/9 C6add9 C6/9/E", &[0, 2, 4, 7, 9]),
            ("C2 Csus2", &[0, 2, 7]),
            ("C5 Cno3", &[0, 7]),
            ("Csus Csus4 C4", &[0, 5, 7]),
            ("C7sus C7sus4 Csus7", &[0, 5, 7, 10]),
            ("C7susadd3", &[0, 4, 5, 7, 10]),
            ("Cadd9 C(add9) Cadd2", &[0, 2, 4, 7]),
            ("Cmadd9", &[0, 2, 3, 7]),
            ("C7alt Calt", &[0, 1, 3, 4, 6, 8, 10]),
            ("C7(b9,#11) C7b9#11 C7-9+11", &[0, 1, 4, 6, 7, 10]),
            ("CmM7 Cm(maj7) C-^7 CmMaj7 C-Δ", &[0, 3, 7, 11]),
            ("C13 C9(13)", &[0, 2, 4, 7, 9, 10]),
            ("C13b9", &[0, 1, 4, 7, 9, 10]),
            ("Cm11", &[0, 2, 3, 5, 7, 10]),
            ("C7M C7maj C7M/E", &[0, 4, 7, 11]),
            ("C7M(9) C7M9 C9M", &[0, 2, 4, 7, 11]),
            ("Cm(7M) Cm7M", &[0, 3, 7, 11]),
            ("C7(9-) C7/9b", &[0, 1, 4, 7, 10]),
            ("C5+ C(5#) CAUG", &[0, 4, 8]),
            ("Cm6 C-6", &[0, 3, 7, 9]),
        ];
        for (symbols, expected) in cases {
            for symbol in symbols.split(' ') {
                let chord: Chord = symbol.parse().unwrap();
                let actual: Vec<u8> = (chord.chord_tones() | chord.tensions).iter().collect();
                assert_eq!(actual, expected, "{symbol}");
                assert_eq!(chord.to_string(), symbol);
                assert_eq!(Chord::parse_strict(symbol), Ok(chord));
            }
        }
    }

    #[test]
    fn typing_errors_are_rejected_only_by_strict_parsing() {
        for symbol in ["C77", "Cmm7", "C17", "C3", "C7(b9", "C7)", "Cmajmaj7", "Coo", "C7m9", "C/"]
        {
            assert!(symbol.parse::<Chord>().is_ok(), "{symbol}");
            assert!(Chord::parse_strict(symbol).is_err(), "{symbol}");
        }
    }

    #[test]
    fn root_and_bass_accept_unicode_accidentals() {
        let chord: Chord = "B♭7/F♯".parse().unwrap();
        assert_eq!(chord.root.pitch_class(), 10);
        assert_eq!(chord.bass_pitch_class(), 6);
    }

    #[test]
    fn parse_chord_rejects_invalid_symbols() {
        for text in ["", "H7", "Coda", "Fine", "a", "C8", "Bridge", "C/X", "Cadd"] {
            assert!(text.parse::<Chord>().is_err(), "{text}");
        }
    }
}
