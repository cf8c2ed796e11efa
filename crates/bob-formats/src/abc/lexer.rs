//! Scanning of the tokens that occur both in ABC fields and in music lines.

use unscanny::Scanner;

const MAX_DENOMINATOR: i64 = 1 << 20;
/// The maximum number of `,` and `'` marks on one note that affect its octave.
const MAX_OCTAVE_MARKS: usize = 16;

/// Returns the index of a note `letter` of either case, from 0 for A to 6 for G.
pub(super) fn compute_letter_index(letter: char) -> usize {
    letter.to_ascii_uppercase() as usize - 'A' as usize
}

pub(super) fn is_note_letter(character: char) -> bool {
    matches!(character, 'a'..='g' | 'A'..='G')
}

/// Scans an accidental such as `^`, `__` or `=`, and returns its sharp count, which is negative for
/// flats. A microtone is rounded to the nearest semitone. Returns `None` if there is no accidental.
pub(super) fn scan_accidental(scanner: &mut Scanner) -> Option<i8> {
    // Tunes distributed by e-mail have the quoted-printable encoding of the natural sign.
    if scanner.eat_if("=3D") {
        return Some(0);
    }
    let sign = scanner.peek().filter(|sign| matches!(sign, '^' | '_' | '='))?;
    let sign_count = scanner.eat_while(sign).len().min(2) as f64;
    let (numerator, denominator) = scan_multiplier(scanner);
    let semitones = (sign_count * numerator as f64 / denominator as f64).round().min(2.0) as i8;
    match sign {
        '^' => Some(semitones),
        '_' => Some(-semitones),
        _ => Some(0),
    }
}

/// Scans the octave marks after the note `letter`, and returns its octave. Middle C is in octave 4.
pub(super) fn scan_octave(letter: char, scanner: &mut Scanner) -> i32 {
    let octave_marks = scanner.eat_while([',', '\'']).bytes().take(MAX_OCTAVE_MARKS);
    let octave_shift: i32 = octave_marks.map(|mark| if mark == b',' { -1 } else { 1 }).sum();
    4 + i32::from(letter.is_ascii_lowercase()) + octave_shift
}

/// Scans a multiplier such as `3`, `/`, `//` or `3/2`, and returns its numerator and its positive
/// denominator. Returns `(1, 1)` if there is no multiplier.
pub(super) fn scan_multiplier(scanner: &mut Scanner) -> (i64, i64) {
    let numerator = scan_integer(scanner).unwrap_or(1);
    let mut denominator = 1;
    while scanner.eat_if('/') {
        denominator = (denominator * scan_integer(scanner).unwrap_or(2)).clamp(1, MAX_DENOMINATOR);
    }
    (numerator, denominator)
}

/// Scans a decimal integer, saturating at `u32::MAX`. Returns `None` if there are no digits.
pub(super) fn scan_integer(scanner: &mut Scanner) -> Option<i64> {
    let digits = scanner.eat_while(char::is_ascii_digit);
    if digits.is_empty() {
        return None;
    }
    Some(digits.parse::<u32>().unwrap_or(u32::MAX).into())
}
