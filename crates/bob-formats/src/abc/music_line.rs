//! Parsing of the symbols on one line of an ABC tune body.

use bob_music::{Beats, Chord, EndingPasses, NoteName, RepeatSigns};
use unscanny::Scanner;

use super::chord_symbols::QuotedText;
use super::fields::Field;
use super::lexer::{is_note_letter, scan_accidental, scan_integer, scan_multiplier, scan_octave};
use super::settings::SymbolMeaning;
use super::voice::{NoteToken, VoiceBuilder};
use crate::directions::apply_direction_text;
use crate::error::{ReadError, Result, quote_excerpt};
use crate::midi_values::parse_dynamic_marking;
use crate::remark::LineRemarks;

/// Ornaments, spacing marks and characters that the standard reserves, other than letters.
const IGNORED_PUNCTUATION: &str = "~.`\\$*#;?@,']";

/// Parses symbols from `scanner` into `voice`. Stops after an inline field such as `[K:D]` and
/// returns it, or returns `Ok(None)` at the end of the line.
pub(super) fn parse_until_inline_field<'a>(
    scanner: &mut Scanner<'a>,
    voice: &mut VoiceBuilder,
    remarks: &mut LineRemarks,
) -> Result<Option<Field<'a>>> {
    while let Some(symbol) = scanner.peek() {
        match (symbol, scanner.after().as_bytes()) {
            // Tunes distributed by e-mail have quoted-printable line endings.
            ('=', b"=" | b"=20") => scanner.jump(scanner.string().len()),
            ('a'..='g' | 'A'..='G' | '^' | '_' | '=', _) => {
                let note = scan_note(scanner, voice, remarks)?;
                voice.add_event(&[note], note.length)?;
            }
            ('[', [_, name, b':', ..]) if name.is_ascii_alphabetic() => {
                scanner.jump(scanner.cursor() + "[K:".len());
                let value = scan_delimited(scanner, ']', "inline field")?.trim();
                return Ok(Some(Field { name: char::from(*name), value }));
            }
            ('[', [_, b'0'..=b'9', ..]) => {
                scanner.eat();
                parse_ending(scanner, voice)?;
            }
            ('1' | '2', _) if scanner.cursor() == 0 && voice.time == voice.chart.length() => {
                parse_ending(scanner, voice)?;
            }
            ('|' | ':', _) | ('[', [_, b'|' | b']' | b':', ..]) => parse_bar_line(scanner, voice)?,
            _ => {
                scanner.eat();
                parse_symbol(symbol, scanner, voice, remarks)?;
            }
        }
    }
    Ok(None)
}

/// Parses the construct that starts with `symbol`, which `scanner` has already consumed.
fn parse_symbol(
    symbol: char,
    scanner: &mut Scanner,
    voice: &mut VoiceBuilder,
    remarks: &mut LineRemarks,
) -> Result<()> {
    match symbol {
        // A multi-bar rest cannot start inside a bar, so there the capital is read as a plain rest.
        'Z' | 'X' if !voice.is_inside_bar() => parse_multi_bar_rest(scanner, voice)?,
        'z' | 'x' | 'Z' | 'X' => {
            let length = scan_length(scanner, voice);
            voice.add_event(&[], length)?;
        }
        '[' if is_ending_label(scanner.after()) => {}
        '[' => parse_chord(scanner, voice, remarks)?,
        '"' => parse_quoted_text(scanner, voice, remarks)?,
        '{' => {
            scan_delimited(scanner, '}', "grace note group")?;
        }
        '+' if is_legacy_chord(scanner.after()) => parse_chord(scanner, voice, remarks)?,
        '!' | '+' => parse_decoration(symbol, scanner, voice),
        '(' if scanner.eat_if('&') => voice.begin_multi_bar_overlay(),
        '(' => match scan_integer(scanner) {
            Some(actual_notes) => {
                let normal_notes = scan_tuplet_parameter(scanner);
                let note_count = scan_tuplet_parameter(scanner);
                voice.open_tuplet(actual_notes, normal_notes, note_count)?;
            }
            None => voice.next_note.starts_phrase = true,
        },
        ')' => {
            for note in voice.iter_last_notes_mut() {
                note.ends_phrase = true;
            }
        }
        '-' => {
            for note in voice.iter_last_notes_mut() {
                note.open_tie = true;
            }
        }
        '>' | '<' => voice.apply_broken_rhythm(1 + scanner.eat_while(symbol).len(), symbol == '>'),
        '&' if scanner.eat_if(')') => voice.end_overlay(),
        '&' => voice.begin_overlay_layer(),
        'H'..='W' | 'h'..='w' => match voice.settings.find_symbol_meaning(symbol) {
            Some(SymbolMeaning::Fermata) => voice.next_note.fermata = true,
            Some(SymbolMeaning::Segno) => voice.signs.segno = true,
            Some(SymbolMeaning::Coda) => voice.add_coda_sign(),
            Some(SymbolMeaning::Ornament) => {}
            None => remarks.add(format_args!("ignored the undefined symbol {symbol:?}")),
        },
        // A spacer has a width but no duration.
        'y' => {
            scan_multiplier(scanner);
        }
        'Y' => remarks.add("ignored the undefined symbol 'Y'"),
        _ if symbol.is_whitespace() || IGNORED_PUNCTUATION.contains(symbol) => {}
        _ => {
            return Err(ReadError::new_malformed(format!(
                "unexpected character {symbol:?} before {}: expected a note, rest, bar line or \
                 decoration",
                quote_excerpt(scanner.after())
            )));
        }
    }
    Ok(())
}

/// Returns whether `text`, which follows a `[`, is the quoted label of an ending and not a chord.
fn is_ending_label(text: &str) -> bool {
    text.starts_with('"') && !text.split('|').next().unwrap_or_default().contains(']')
}

fn parse_multi_bar_rest(scanner: &mut Scanner, voice: &mut VoiceBuilder) -> Result<()> {
    let bar_count = scan_integer(scanner).unwrap_or(1);
    for bar_index in 0..bar_count {
        if bar_index > 0 {
            voice.close_bar()?;
        }
        voice.add_event(&[], voice.settings.meter.unwrap_or_default().length())?;
    }
    Ok(())
}

/// Scans the next optional `:q` or `:r` of a tuplet `(p:q:r`. Returns `None` if it is omitted.
fn scan_tuplet_parameter(scanner: &mut Scanner) -> Option<i64> {
    let has_parameter =
        scanner.at("::") || scanner.scout(1).is_some_and(|character| character.is_ascii_digit());
    if has_parameter && scanner.eat_if(':') { scan_integer(scanner) } else { None }
}

/// Consumes text through `terminator`, and returns the text before it. Fails, naming `construct`,
/// if the line has no `terminator`.
fn scan_delimited<'a>(
    scanner: &mut Scanner<'a>,
    terminator: char,
    construct: &str,
) -> Result<&'a str> {
    let contents = scanner.eat_until(terminator);
    if scanner.eat_if(terminator) {
        Ok(contents)
    } else {
        Err(create_unterminated_error(construct, contents, terminator))
    }
}

fn create_unterminated_error(construct: &str, contents: &str, terminator: char) -> ReadError {
    ReadError::new_malformed(format!(
        "unterminated {construct} {}: expected a closing {terminator}",
        quote_excerpt(contents)
    ))
}

/// Scans an optional multiplier, and returns that multiple of the unit note length.
fn scan_length(scanner: &mut Scanner, voice: &VoiceBuilder) -> Beats {
    let (numerator, denominator) = scan_multiplier(scanner);
    voice.settings.resolve_unit_length().scale_by(numerator, denominator)
}

/// Scans a note: an optional accidental, a letter, octave marks and a length.
fn scan_note(
    scanner: &mut Scanner,
    voice: &VoiceBuilder,
    remarks: &mut LineRemarks,
) -> Result<NoteToken> {
    let start = scanner.cursor();
    let accidental = scan_accidental(scanner);
    let Some(letter) = scanner.peek().filter(|&character| is_note_letter(character)) else {
        return Err(ReadError::new_malformed(format!(
            "accidental {} is followed by {}: expected a note letter from A to G",
            quote_excerpt(scanner.from(start)),
            quote_excerpt(scanner.after())
        )));
    };
    if accidental.is_some() && scanner.from(start).contains('/') {
        remarks.add("rounded a microtone to the nearest semitone");
    }
    scanner.eat();
    let octave = scan_octave(letter, scanner);
    let length = scan_length(scanner, voice);
    if length == Beats::ZERO {
        remarks.add("ignored a note of length 0");
    }
    Ok(NoteToken { letter, octave, accidental, length, is_tied: false })
}

/// Returns whether `text`, which follows a `+`, is a chord in ABC 1.6 syntax and not a decoration.
fn is_legacy_chord(text: &str) -> bool {
    let is_chord_character = |character: char| {
        is_note_letter(character) || character.is_ascii_digit() || " -^_=,'/".contains(character)
    };
    text.split_once('+').is_some_and(|(contents, _)| {
        contents.len() > 1
            && contents.chars().all(is_chord_character)
            && parse_dynamic_marking(contents).is_none()
    })
}

/// Parses simultaneous notes after their opening `[` or `+`. Time advances by the length of the
/// first note.
fn parse_chord(
    scanner: &mut Scanner,
    voice: &mut VoiceBuilder,
    remarks: &mut LineRemarks,
) -> Result<()> {
    let start = scanner.cursor();
    let mut notes: Vec<NoteToken> = Vec::new();
    while !scanner.eat_if([']', '+']) {
        if scanner.at(|character| is_note_letter(character) || matches!(character, '^' | '_' | '='))
        {
            notes.push(scan_note(scanner, voice, remarks)?);
            continue;
        }
        match scanner.eat() {
            Some('-') => {
                if let Some(note) = notes.last_mut() {
                    note.is_tied = true;
                }
            }
            Some('z' | 'x') => {
                scan_multiplier(scanner);
            }
            Some('!') => parse_decoration('!', scanner, voice),
            Some('"') => parse_quoted_text(scanner, voice, remarks)?,
            Some('|' | '[') | None => {
                return Err(create_unterminated_error("chord", scanner.from(start), ']'));
            }
            Some(_) => {}
        }
    }
    let (numerator, denominator) = scan_multiplier(scanner);
    for note in &mut notes {
        note.length = note.length.scale_by(numerator, denominator);
    }
    match notes.first() {
        Some(first_note) => voice.add_event(&notes, first_note.length),
        None => Ok(()),
    }
}

/// Parses a bar line, and the ending number that may follow it.
fn parse_bar_line(scanner: &mut Scanner, voice: &mut VoiceBuilder) -> Result<()> {
    let start = scanner.cursor();
    scanner.eat_if('[');
    scanner.eat_while(['|', ':', ']']);
    voice.apply_bar_line(scanner.from(start))?;
    let mut lookahead = *scanner;
    lookahead.eat_whitespace();
    if scanner.at(char::is_ascii_digit) || lookahead.at(['1', '2']) {
        *scanner = lookahead;
        parse_ending(scanner, voice)?;
    }
    Ok(())
}

/// Parses the pass numbers of an ending, such as `1` or `1,3`.
fn parse_ending(scanner: &mut Scanner, voice: &mut VoiceBuilder) -> Result<()> {
    let pass_list = scanner.eat_while(|character| matches!(character, '0'..='9' | ',' | '-' | '.'));
    let passes = EndingPasses::parse_list(pass_list);
    if passes.is_empty() {
        return Err(ReadError::from_invalid_text(
            "ending number",
            pass_list,
            "pass numbers such as 1, 2 or 1-3",
        ));
    }
    voice.start_ending(passes)
}

/// Parses a decoration such as `!fermata!` after its opening `delimiter`. An unpaired `!` is an
/// obsolete line break, and is ignored.
fn parse_decoration(delimiter: char, scanner: &mut Scanner, voice: &mut VoiceBuilder) {
    let mut lookahead = *scanner;
    let name = lookahead.eat_until([delimiter, ' ', '|', '[']);
    if !lookahead.eat_if(delimiter) || name.contains("::") {
        return;
    }
    *scanner = lookahead;
    match name {
        "fermata" | "invertedfermata" => voice.next_note.fermata = true,
        "breath" | "shortphrase" | "mediumphrase" | "longphrase" => {
            voice.next_note.ends_phrase = true;
        }
        "coda" => voice.add_coda_sign(),
        _ => {
            if let Some(velocity) = parse_dynamic_marking(name) {
                voice.next_note.velocity = velocity;
            }
            apply_direction_text(&mut voice.signs, name);
        }
    }
}

/// Parses text after its opening `"`. A direction is applied, and any other text is stored as a
/// possible chord symbol.
fn parse_quoted_text(
    scanner: &mut Scanner,
    voice: &mut VoiceBuilder,
    remarks: &LineRemarks,
) -> Result<()> {
    let start = scanner.cursor();
    // The quotation mark of an umlaut, as in `\"o`, does not end the text.
    while scan_delimited(scanner, '"', "chord symbol")?.ends_with('\\')
        && scanner.at(['a', 'e', 'i', 'o', 'u', 'A', 'O', 'U'])
        && scanner.after().contains('"')
    {}
    let text = scanner.get(start..scanner.cursor() - 1);
    if !is_plain_chord_symbol(text) {
        let mut signs = RepeatSigns::default();
        apply_direction_text(&mut signs, text);
        if signs != RepeatSigns::default() {
            apply_direction_text(&mut voice.signs, text);
            return Ok(());
        }
    }
    voice.quoted_texts.push(QuotedText {
        text: text.to_owned(),
        onset: voice.time,
        line_number: remarks.line_number,
        transposition_fifths: voice.settings.transpose_name(NoteName::default()).fifths(),
    });
    Ok(())
}

/// Returns whether `text` is a chord symbol or starts like one, so that `D/C` is not read as a
/// direction. The common prefixes are tested first, for speed.
fn is_plain_chord_symbol(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'A'..=b'G'] | [b'A'..=b'G', b'm' | b'b' | b'#' | b'/' | b'(' | b'0'..=b'9', ..]
    ) || text.parse::<Chord>().is_ok()
}
