//! Conversion between chords and `<harmony>` elements.

use std::sync::LazyLock;

use bob_music::{Chord, Key, Mode, NoteName, PitchClassSet};
use roxmltree::Node;

use super::bar_remarks::BarRemarks;
use super::xml::{ElementExt, create_missing_child_error, escape_xml};
use crate::error::{ReadError, Result, quote_excerpt};
use crate::macros::append_text;

/// The `<kind>` values that are read and written, each with the equivalent chord suffix.
const WRITABLE_KINDS: [(&str, &str); 19] = [
    ("major", ""),
    ("minor", "m"),
    ("augmented", "+"),
    ("diminished", "dim"),
    ("dominant", "7"),
    ("major-seventh", "maj7"),
    ("minor-seventh", "m7"),
    ("diminished-seventh", "dim7"),
    ("augmented-seventh", "+7"),
    ("half-diminished", "m7b5"),
    ("major-minor", "m(maj7)"),
    ("major-sixth", "6"),
    ("minor-sixth", "m6"),
    ("dominant-ninth", "9"),
    ("major-ninth", "maj9"),
    ("minor-ninth", "m9"),
    ("suspended-second", "sus2"),
    ("suspended-fourth", "sus4"),
    ("power", "5"),
];

/// The `<kind>` values that are read but never written, each with the equivalent chord suffix.
const READ_ONLY_KINDS: [(&str, &str); 23] = [
    ("dominant-11th", "11"),
    ("major-11th", "maj11"),
    ("minor-11th", "m11"),
    ("dominant-13th", "13"),
    ("major-13th", "maj13"),
    ("minor-13th", "m13"),
    ("Neapolitan", ""),
    ("Italian", "7no5"),
    ("French", "7b5"),
    ("German", "7"),
    ("Tristan", "m7b5"),
    ("pedal", "(no3,no5)"),
    ("other", ""),
    ("", ""),
    // These values are not in the standard, but some programs write them.
    ("dominant-seventh", "7"),
    ("augmented-ninth", "+9"),
    ("augmented-major-seventh", "+maj7"),
    ("half-diminished-seventh", "m7b5"),
    ("minor-major", "m(maj7)"),
    ("minor-major-seventh", "m(maj7)"),
    ("minor-major-ninth", "m(maj9)"),
    ("suspended", "sus4"),
    ("suspended-fourth-seventh", "7sus4"),
];

/// Returns the chord suffix for the `<kind>` value `kind`, or `None` if it is unknown.
pub(crate) fn find_kind_suffix(kind: &str) -> Option<&'static str> {
    let mut kinds = WRITABLE_KINDS.iter().chain(&READ_ONLY_KINDS);
    kinds.find(|(name, _)| *name == kind).map(|&(_, suffix)| suffix)
}

/// Each of [`WRITABLE_KINDS`] with its chord on C.
static KIND_CHORDS: LazyLock<Vec<(&str, Chord)>> = LazyLock::new(|| {
    WRITABLE_KINDS
        .iter()
        .filter_map(|(kind, suffix)| Some((*kind, format!("C{suffix}").parse().ok()?)))
        .collect()
});

/// The `<degree-value>` and `<degree-alter>` that add each number of semitones above the root.
const DEGREES_BY_SEMITONE: [(u8, i8); 12] = [
    (1, 0),
    (9, -1),
    (9, 0),
    (9, 1),
    (3, 0),
    (11, 0),
    (11, 1),
    (5, 0),
    (13, -1),
    (13, 0),
    (7, 0),
    (7, 1),
];

/// The maximum number of `<degree>` elements that are read from one chord.
const MAX_DEGREE_COUNT: usize = 16;

/// The position on the line of fifths, relative to the root, of a chord tone at each number of
/// semitones.
const FIFTHS_BY_SEMITONE: [i32; 12] = [0, -5, 2, -3, 4, -1, -6, 1, 8, 3, -2, 5];

/// The contents of a `<harmony>` element.
pub(super) enum Harmony {
    Chord(Chord),
    NoChord,
    /// An alternative chord or a functional analysis, which is not played.
    Ignored,
}

/// A `<degree>` element.
#[derive(Clone, Copy)]
struct Degree {
    /// The interval number: 1 to 7, 9, 11 or 13.
    number: u8,
    /// -1 if the degree is lowered, 1 if it is raised, and otherwise 0.
    alteration: i8,
    is_subtracted: bool,
}

impl Degree {
    /// Returns the semitones above the root. An unaltered degree is that of a dominant chord.
    fn to_semitones(self) -> u8 {
        let natural: u8 = [12, 14, 16, 17, 19, 21, 22][usize::from(self.number - 1) % 7];
        natural.wrapping_add_signed(self.alteration) % 12
    }

    /// Formats the degree as in a chord symbol, such as `b9`, `add11` or `no5`.
    fn format_text(self) -> String {
        let prefix = match (self.number, self.alteration) {
            _ if self.is_subtracted => "no",
            (7, 0) | (_, ..=-1) => "b",
            (_, 1..) => "#",
            _ => "add",
        };
        format!("{prefix}{}", self.number)
    }
}

/// Returns the intervals above the root of all the tones and tensions of `chord`.
fn collect_intervals(chord: &Chord) -> PitchClassSet {
    chord.chord_degrees() | chord.tensions
}

/// Parses a `<harmony>` element, and transposes its chord to sounding pitch by
/// `transposition_fifths`. A numeral with no key of its own is interpreted in `written_key`.
pub(super) fn parse_harmony(
    element: Node,
    written_key: Key,
    transposition_fifths: i32,
    remarks: &mut BarRemarks,
) -> Result<Harmony> {
    if element.attribute("type") == Some("alternate") {
        remarks.add("ignored an alternative chord");
        return Ok(Harmony::Ignored);
    }
    let kind_element = element.find_child("kind");
    let kind = kind_element.map_or("", ElementExt::trimmed_text);
    let display_text = kind_element.and_then(|kind| kind.attribute("text"));
    if kind == "none" || display_text.is_some_and(Chord::is_no_chord_symbol) {
        return Ok(Harmony::NoChord);
    }
    let root = if let Some(root_element) = element.find_child("root") {
        parse_note_name(root_element)?
    } else if let Some(numeral_element) = element.find_child("numeral") {
        parse_numeral_root(numeral_element, written_key)?
    } else {
        remarks.add("ignored a <harmony> that has neither a <root> nor a <numeral>");
        return Ok(Harmony::Ignored);
    };
    if element.find_children("kind").nth(1).is_some() {
        remarks.add("read only the first chord of a polychord");
    }
    let find_first_chord_children = |name| {
        let is_first_chord =
            move |child: &Node| child.local_name() != "kind" || Some(*child) == kind_element;
        element
            .iter_elements()
            .take_while(is_first_chord)
            .filter(move |child| child.local_name() == name)
    };
    let bass = find_first_chord_children("bass").next().map(parse_note_name).transpose()?;
    let degree_elements = find_first_chord_children("degree").take(MAX_DEGREE_COUNT);
    let degrees = degree_elements.map(parse_degree).collect::<Result<Vec<_>>>()?;
    let inversion = element.parse_child("inversion").ok().flatten().unwrap_or(0);
    let mut chord = build_chord(root, bass, kind, display_text, &degrees, remarks)?;
    if bass.is_none()
        && let Some(inverted_chord) = invert_chord(&chord, inversion)
    {
        chord = inverted_chord;
    }
    Ok(Harmony::Chord(chord.transpose_by_fifths(transposition_fifths)))
}

/// Builds the chord that `kind` and `degrees` specify. Its symbol has the suffix `display_text`,
/// unless that contradicts them.
fn build_chord(
    root: NoteName,
    bass: Option<NoteName>,
    kind: &str,
    display_text: Option<&str>,
    degrees: &[Degree],
    remarks: &mut BarRemarks,
) -> Result<Chord> {
    let bass = bass.map_or_default(|bass| format!("/{bass}"));
    let parse_with_suffix = |suffix: &str| {
        format!("{root}{suffix}{bass}").parse::<Chord>().ok().filter(|chord| chord.root == root)
    };
    let degree_suffix = format_degrees(degrees);
    let is_unspecified = matches!(kind, "other" | "");
    let listed_suffix = if is_unspecified { format_listed_chord(degrees) } else { None };
    let kind_suffix = WRITABLE_KINDS
        .iter()
        .chain(&READ_ONLY_KINDS)
        .find(|(name, _)| name.eq_ignore_ascii_case(kind))
        .map(|(_, suffix)| *suffix);
    let is_specified = listed_suffix.is_some() || (kind_suffix.is_some() && !is_unspecified);
    // Some programs write a suffix such as "min7" in place of a kind.
    let suffix =
        listed_suffix.unwrap_or_else(|| format!("{}{degree_suffix}", kind_suffix.unwrap_or(kind)));
    let chord = parse_with_suffix(&suffix);

    if let Some(display_text) = display_text.filter(|text| is_specified || !text.is_empty()) {
        let intervals = chord.as_ref().filter(|_| is_specified).map(collect_intervals);
        let parse_if_consistent = |suffix: &str| {
            parse_with_suffix(suffix).filter(|candidate| {
                intervals.is_none_or(|intervals| intervals == collect_intervals(candidate))
            })
        };
        let parse_with_degrees = || parse_if_consistent(&format!("{display_text}{degree_suffix}"));
        if let Some(chord) = parse_if_consistent(display_text).or_else(parse_with_degrees) {
            return Ok(chord);
        }
        if is_unspecified && !is_specified {
            let text = quote_excerpt(display_text);
            remarks.add(format_args!("read the unknown chord suffix {text} as major"));
        }
    } else if kind == "other" && degrees.is_empty() {
        remarks.add("read a chord of the kind \"other\" as major");
    }
    chord.ok_or_else(|| {
        ReadError::from_invalid_text(
            "chord kind",
            &format!("{kind}{degree_suffix}"),
            "a MusicXML kind such as major or minor-seventh",
        )
    })
}

/// Returns `chord` over the chord tone of its `inversion`, or `None` if there is no such inversion.
fn invert_chord(chord: &Chord, inversion: u8) -> Option<Chord> {
    let tones = [chord.third, chord.fifth, chord.seventh];
    let semitones = (*tones.get(usize::from(inversion).checked_sub(1)?)?)?;
    let bass =
        NoteName::from_fifths(chord.root.fifths() + FIFTHS_BY_SEMITONE[usize::from(semitones)]);
    format!("{chord}/{bass}").parse().ok()
}

/// Parses a `<root>` or `<bass>` element.
fn parse_note_name(element: Node) -> Result<NoteName> {
    let tag = element.local_name();
    let step_tag = format!("{tag}-step");
    let step = element.parse_child::<char>(&step_tag)?;
    let alteration = element.parse_child::<f64>(&format!("{tag}-alter"))?.unwrap_or(0.0);
    let step = step.ok_or_else(|| create_missing_child_error(element, &step_tag))?;
    NoteName::new(step, alteration.round() as i8).ok_or_else(|| {
        ReadError::new_malformed(format!(
            "invalid value \"{step}\" in <{step_tag}>: expected a letter from A to G"
        ))
    })
}

/// Returns the root that a `<numeral>` element denotes in its `<numeral-key>`, or else in
/// `written_key`.
fn parse_numeral_root(element: Node, written_key: Key) -> Result<NoteName> {
    let degree = i32::from(element.parse_child::<u8>("numeral-root")?.unwrap_or(1));
    let alteration = element.parse_child::<f64>("numeral-alter")?.unwrap_or(0.0);
    let mut sharp_count = alteration.round().clamp(-2.0, 2.0) as i32;
    let mut key = written_key;
    if let Some(key_element) = element.find_child("numeral-key") {
        let signature = key_element.parse_child::<i8>("numeral-fifths")?;
        let mode_name = key_element.find_child("numeral-mode").map_or("", ElementExt::trimmed_text);
        let mode = if mode_name.ends_with("minor") { Mode::Minor } else { Mode::Major };
        key = Key::from_signature(signature.map_or(key.signature(), i32::from), mode);
        sharp_count += i32::from(matches!(
            (mode_name, degree),
            ("harmonic minor", 7) | ("melodic minor", 6 | 7)
        ));
    }
    // One scale step is two fifths, wrapped into the seven consecutive fifths of the key signature.
    let min_fifths = key.signature() - 1;
    let diatonic_fifths =
        min_fifths + (key.tonic.fifths() + 2 * (degree - 1) - min_fifths).rem_euclid(7);
    Ok(NoteName::from_fifths(diatonic_fifths + 7 * sharp_count))
}

fn parse_degree(element: Node) -> Result<Degree> {
    let number = match element.parse_child::<u8>("degree-value")?.unwrap_or(1) {
        compound_number @ (8 | 10 | 12 | 14..) => (compound_number - 1) % 7 + 1,
        number => number.max(1),
    };
    let alteration = element.parse_child::<f64>("degree-alter")?.unwrap_or(0.0);
    let degree_type = element.find_child("degree-type").map(ElementExt::trimmed_text);
    Ok(Degree {
        number,
        alteration: i8::from(alteration > 0.0) - i8::from(alteration < 0.0),
        is_subtracted: degree_type == Some("subtract"),
    })
}

/// Converts `degrees` to a suffix such as `(b9,#11)`, which is empty if there are none. A fourth or
/// a second that replaces the third becomes `sus4` or `sus2`.
fn format_degrees(degrees: &[Degree]) -> String {
    let is_third_removal = |degree: &Degree| degree.is_subtracted && degree.number == 3;
    let adds = |degree: &Degree, number| {
        !degree.is_subtracted && (degree.number, degree.alteration) == (number, 0)
    };
    let suspension = [4, 2].into_iter().find(|&number| {
        degrees.iter().any(is_third_removal) && degrees.iter().any(|degree| adds(degree, number))
    });
    let texts: Vec<_> = degrees
        .iter()
        .filter(|degree| {
            suspension.is_none_or(|number| !is_third_removal(degree) && !adds(degree, number))
        })
        .map(|degree| degree.format_text())
        .collect();
    let suffix = suspension.map_or_default(|number| format!("sus{number}"));
    if texts.is_empty() { suffix } else { format!("{suffix}({})", texts.join(",")) }
}

/// Returns the suffix of the chord that consists only of `degrees`, as the kind `other` specifies.
/// Returns `None` if they include neither the root nor a third, and so only extend a triad.
fn format_listed_chord(degrees: &[Degree]) -> Option<String> {
    let added_degrees = || degrees.iter().copied().filter(|degree| !degree.is_subtracted);
    added_degrees().find(|degree| matches!(degree.number, 1 | 3))?;
    let has_degree = |number, alteration| {
        added_degrees().any(|degree| (degree.number, degree.alteration) == (number, alteration))
    };
    // Outside a diminished chord, programs write a lowered seventh to mean a minor seventh.
    let is_diminished = has_degree(3, -1) && has_degree(5, -1);
    let to_semitones = |degree: Degree| match (degree.number, degree.alteration) {
        (7, -1) if !is_diminished => 10,
        _ => degree.to_semitones(),
    };
    let mut intervals: PitchClassSet = added_degrees().map(to_semitones).chain([0]).collect();
    let has_fifth = added_degrees().any(|degree| degree.number == 5);
    if !has_fifth {
        intervals = intervals.with_pitch(7);
    }
    // A raised ninth is not a minor third, and a thirteenth is not a sixth.
    let core_intervals: PitchClassSet = added_degrees()
        .filter(|degree| degree.number <= 7)
        .map(to_semitones)
        .chain([0, 7])
        .collect();
    let count_missing = |kind_chord: &Chord| {
        let tones = collect_intervals(kind_chord);
        let is_subset = tones.iter().all(|tone| tone == 7 || intervals.contains(tone))
            && kind_chord.chord_degrees().iter().all(|tone| core_intervals.contains(tone));
        let missing_count = intervals.iter().filter(|&tone| !tones.contains(tone)).count();
        (!is_subset, missing_count, kind_chord.seventh != Some(10))
    };
    let (_, kind_chord) = KIND_CHORDS.iter().min_by_key(|(_, chord)| count_missing(chord))?;
    let mut other_degrees: Vec<_> = added_degrees()
        .filter(|&degree| !collect_intervals(kind_chord).contains(to_semitones(degree)))
        .collect();
    if !has_fifth {
        other_degrees.push(Degree { number: 5, alteration: 0, is_subtracted: true });
    }
    Some(format!("{}{}", kind_chord.suffix(), format_degrees(&other_degrees)))
}

/// Formats the children of the `<harmony>` element for `chord`, where `None` means "no chord". The
/// output has the nearest kind, and hidden `<degree>` elements for the differences from that kind.
pub(super) fn format_harmony(chord: Option<&Chord>) -> String {
    let Some(chord) = chord else {
        return r#"<root><root-step text="">C</root-step></root><kind text="N.C.">none</kind>"#
            .to_owned();
    };
    let (kind, kind_chord) = KIND_CHORDS
        .iter()
        .min_by_key(|(_, kind_chord)| compute_kind_distance(kind_chord, chord))
        .expect("KIND_CHORDS is not empty");
    let mut output = String::new();
    write_note_name(&mut output, "root", chord.root);
    append_text!(output, r#"<kind text="{}">{kind}</kind>"#, escape_xml(chord.suffix()));
    if let Some(bass) = chord.bass {
        write_note_name(&mut output, "bass", bass);
    }

    match (kind_chord.fifth, chord.fifth) {
        (Some(7), Some(fifth @ (6 | 8))) => write_degree(&mut output, 5, fifth as i8 - 7, "alter"),
        (Some(_), None) => write_degree(&mut output, 5, 0, "subtract"),
        _ => {}
    }
    if chord.third.is_none() && kind_chord.third.is_some() {
        write_degree(&mut output, 3, 0, "subtract");
    }
    let mut written_intervals = collect_intervals(kind_chord);
    if let Some(fifth) = chord.fifth {
        written_intervals = written_intervals.with_pitch(fifth);
    }
    for interval in collect_intervals(chord).iter() {
        if !written_intervals.contains(interval) {
            let (degree, alteration) = DEGREES_BY_SEMITONE[usize::from(interval)];
            write_degree(&mut output, degree, alteration, "add");
        }
    }
    output
}

/// Returns the cost of writing `chord` with the kind of `kind_chord`. A different third costs 4, an
/// extra note 2, and a missing note 1.
fn compute_kind_distance(kind_chord: &Chord, chord: &Chord) -> usize {
    let kind_intervals = collect_intervals(kind_chord);
    let intervals = collect_intervals(chord);
    let extra_count =
        kind_intervals.iter().filter(|&interval| !intervals.contains(interval)).count();
    let missing_count =
        intervals.iter().filter(|&interval| !kind_intervals.contains(interval)).count();
    4 * usize::from(kind_chord.third != chord.third) + 2 * extra_count + missing_count
}

fn write_note_name(output: &mut String, tag: &str, name: NoteName) {
    append_text!(
        output,
        "<{tag}><{tag}-step>{}</{tag}-step><{tag}-alter>{}</{tag}-alter></{tag}>",
        name.letter(),
        name.sharp_count()
    );
}

fn write_degree(output: &mut String, degree: u8, alteration: i8, degree_type: &str) {
    append_text!(
        output,
        r#"<degree print-object="no"><degree-value>{degree}</degree-value><degree-alter>{alteration}</degree-alter><degree-type>{degree_type}</degree-type></degree>"#
    );
}
