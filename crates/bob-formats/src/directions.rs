//! Navigation directions (repeat counts, endings, segno, coda and jumps), shared by all formats.

use bob_music::{Bar, Jump, RepeatSigns};

/// The number of leading characters of a direction that are examined.
const MAX_DIRECTION_CHARS: usize = 64;

/// The segno and the coda sign in Unicode and in the SMuFL music fonts.
const SEGNO_SYMBOLS: [char; 2] = ['𝄋', '\u{E047}'];
const CODA_SYMBOLS: [char; 2] = ['𝄌', '\u{E048}'];

/// The words that may follow "D.C." or "D.S." in a jump.
const JUMP_QUALIFIERS: [&str; 12] = [
    "al", "senza", "masenza", "con", "sin", "with", "norep", "take", "tocoda", "tofine", "epoi",
    "poi",
];

/// The conditions that may accompany "To Coda" or "Fine" without changing their effect.
const CONDITIONS: [&str; 7] =
    ["lasttimeonly", "lasttime", "lastx", "2ndtime", "secondtime", "onds", "ondc"];

/// Applies a direction such as "D.S. al Coda" to `signs`. Any other `text` is ignored, including
/// text that only mentions a jump, such as "tacet on D.S.".
pub(crate) fn apply_direction_text(signs: &mut RepeatSigns, text: &str) {
    let text = normalise_direction(text);
    let unconditional_text = CONDITIONS
        .iter()
        .find_map(|condition| text.strip_prefix(condition).or(text.strip_suffix(condition)))
        .unwrap_or(&text);
    match unconditional_text.trim_end_matches(is_sign_number) {
        "fine" => signs.fine = true,
        "segno" => signs.segno = true,
        "coda" if unconditional_text == text => signs.coda = true,
        "tocoda" | "alcoda" | "allacoda" | "dacoda" | "gotocoda" => signs.to_coda = true,
        _ => signs.jump = parse_jump(&text).or(signs.jump),
    }
}

/// Returns whether `text` has a word of a jump, such as "D.S." or "Coda", whether or not
/// [`apply_direction_text`] accepts it.
pub(crate) fn mentions_jump(text: &str) -> bool {
    let text = text.to_lowercase();
    ["d.s.", "d.c."].iter().any(|abbreviation| text.contains(abbreviation))
        || text.contains("da capo")
        || text
            .split(|character: char| !character.is_alphabetic())
            .any(|word| matches!(word, "coda" | "segno"))
}

/// Returns whether `text` disables the repeats after a jump, as "senza ripetizione" does.
pub(crate) fn disables_repeats(text: &str) -> bool {
    let text = normalise_direction(text);
    ["senzarep", "senzarip", "sinrep", "norep", "withoutrep"]
        .iter()
        .any(|words| text.contains(words))
}

/// Reduces `text` to lower-case ASCII letters and digits. A symbol becomes "segno" or "coda" where
/// it replaces that word.
fn normalise_direction(text: &str) -> String {
    let mut output = String::new();
    for character in text.chars().take(MAX_DIRECTION_CHARS) {
        if character.is_ascii_alphanumeric() {
            output.push(character.to_ascii_lowercase());
        } else if SEGNO_SYMBOLS.contains(&character)
            && (output == "dal" || text.trim().chars().eq([character]))
        {
            output += "segno";
        } else if CODA_SYMBOLS.contains(&character)
            && (output == "to" || output.ends_with("al") || text.trim().chars().eq([character]))
        {
            output += "coda";
        }
    }
    output
}

/// Returns whether `character` can be part of the number in "Coda 2" or "Coda II".
fn is_sign_number(character: char) -> bool {
    matches!(character, '1'..='3' | 'i')
}

/// Parses a da capo or dal segno direction from the normalised `text`. Returns `None` if it is
/// neither.
fn parse_jump(text: &str) -> Option<Jump> {
    let strip_any_prefix =
        |prefixes: &[&str]| prefixes.iter().find_map(|prefix| text.strip_prefix(prefix));
    let da_capo_suffix = strip_any_prefix(&["dacapo", "dc"]);
    let suffix = da_capo_suffix.or_else(|| strip_any_prefix(&["dalsegno", "dasegno", "ds"]))?;
    let suffix = suffix.trim_start_matches(is_sign_number);
    if !suffix.is_empty() && !JUMP_QUALIFIERS.iter().any(|word| suffix.starts_with(word)) {
        return None;
    }
    // The number in "al Coda 2" is not that of an ending.
    let names_ending = suffix.contains("end")
        || !(suffix.contains("coda") || suffix.contains("fine"))
        || suffix
            .trim_start_matches("al")
            .starts_with(|character: char| character.is_ascii_digit());
    let first_digit = suffix.chars().find_map(|character| character.to_digit(10));
    Some(Jump {
        to_segno: da_capo_suffix.is_none(),
        al_fine: suffix.contains("fine"),
        al_coda: suffix.contains("coda"),
        takes_repeats: ["conr", "withr", "taker"].iter().any(|words| suffix.contains(words)),
        ending: first_digit.filter(|_| names_ending).map(|pass| pass as u8),
        ..Jump::default()
    })
}

/// Parses a repeat count such as "3x" or "(x4)". Returns `None` for zero or for any other `text`.
pub(crate) fn parse_repeat_count(text: &str) -> Option<u8> {
    const MULTIPLICATION_SIGNS: [char; 3] = ['x', 'X', '×'];
    let text = text.trim_matches([' ', '(', ')', 's']);
    let digits =
        text.strip_suffix(MULTIPLICATION_SIGNS).or(text.strip_prefix(MULTIPLICATION_SIGNS))?;
    digits.trim().parse().ok().filter(|&count| count > 0)
}

/// Returns the indices of the `bars` whose signs satisfy `predicate`.
fn find_bars_with_sign(bars: &[Bar], predicate: fn(&RepeatSigns) -> bool) -> Vec<usize> {
    (0..bars.len()).filter(|&index| predicate(&bars[index].signs)).collect()
}

/// Disambiguates coda signs, since one symbol marks both the jump to the coda and the coda itself.
/// If several were all read as the same kind, the earlier becomes the jump and the later the coda.
/// Equal numbers of jumps and codas are paired in order.
pub(crate) fn pair_coda_signs(bars: &mut [Bar]) {
    let to_coda_indices = find_bars_with_sign(bars, |signs| signs.to_coda);
    let coda_indices = find_bars_with_sign(bars, |signs| signs.coda);
    match (&to_coda_indices[..], &coda_indices[..]) {
        ([], &[first, .., _]) if first > 0 => {
            bars[first].signs.coda = false;
            bars[first - 1].signs.to_coda = true;
        }
        (&[_, .., last], []) if last + 1 < bars.len() => {
            bars[last].signs.to_coda = false;
            bars[last + 1].signs.coda = true;
        }
        (sources, codas) if sources.len() == codas.len() => {
            for (pair_index, &source) in sources.iter().enumerate() {
                let earlier_coda_count = codas.partition_point(|&coda| coda <= source);
                let skipped_count = pair_index.saturating_sub(earlier_coda_count);
                bars[source].signs.skipped_coda_count = skipped_count.try_into().unwrap_or(0);
            }
        }
        _ => {}
    }
}

/// Extends each ending over its bars, for formats that mark only an ending's first bar. An ending
/// extends to its repeat sign. A final ending is assumed to be no longer than the previous one.
pub(crate) fn extend_endings(bars: &mut [Bar]) {
    let starts = find_bars_with_sign(bars, |signs| !signs.ending.is_empty());
    let mut bar_count = 1;
    for (ending_index, &start) in starts.iter().enumerate() {
        let passes = bars[start].signs.ending;
        let next_start = starts.get(ending_index + 1).copied();
        let max_bar_count = 1
            + (start + 1..next_start.unwrap_or(bars.len()))
                .take_while(|&index| {
                    !bars[index].signs.repeat_start && bars[index - 1].signs.repeat_end.is_none()
                })
                .count();
        let max_end = start + max_bar_count;
        let ends_with_repeat = bars[max_end - 1].signs.repeat_end.is_some();
        let has_next_ending =
            next_start == Some(max_end) && !bars[max_end].signs.ending.contains(1);
        let is_delimited = if passes.contains(1) {
            ends_with_repeat || has_next_ending
        } else {
            ends_with_repeat && has_next_ending
        };
        bar_count = if is_delimited { max_bar_count } else { max_bar_count.min(bar_count) };
        for bar in &mut bars[start..start + bar_count] {
            bar.signs.ending = passes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_signs(text: &str) -> RepeatSigns {
        let mut signs = RepeatSigns::default();
        apply_direction_text(&mut signs, text);
        signs
    }

    #[test]
    fn jump_text_round_trips() {
        for text in ["D.C.", "D.S. al Coda", "D.C. al Fine", "D.C. al 2. ending"] {
            assert_eq!(parse_signs(text).jump.unwrap().to_string(), text);
        }
        assert_eq!(parse_signs("Dal Segno al Fine"), parse_signs("D. S. al fine"));
    }

    #[test]
    fn alternative_spellings_parse_like_the_standard_ones() {
        for (text, expected) in [
            ("To 𝄌", "To Coda"),
            ("To Coda 𝄌", "To Coda"),
            ("Last time to Coda", "To Coda"),
            ("To Coda II", "To Coda"),
            ("𝄌 Coda", "Coda"),
            ("𝄋", "Segno"),
            ("Fine (last time)", "Fine"),
            ("Dal 𝄋 al 𝄌", "D.S. al Coda"),
            ("D.S. to Coda", "D.S. al Coda"),
            ("D.S. 2 al Coda 2", "D.S. al Coda"),
            ("D.S. (with repeats)", "D.S. con rep."),
            ("D.S. (no repeat)", "D.S."),
        ] {
            assert_ne!(parse_signs(expected), RepeatSigns::default());
            assert_eq!(parse_signs(text), parse_signs(expected), "{text}");
        }
    }

    #[test]
    fn text_that_only_mentions_a_jump_is_ignored() {
        for text in ["tacet on D.S.", "D.S. only", "2nd time, fine tremolo"] {
            assert_eq!(parse_signs(text), RepeatSigns::default());
        }
    }
}
