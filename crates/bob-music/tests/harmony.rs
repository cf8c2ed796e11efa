//! Tests of chart transposition, note functions and pitch spelling.

use bob_music::{
    Bar, Beats, Chart, Chord, Meter, Note, NoteName, Pin, classify_note_functions, spell_notes,
};

/// Builds a chart in `key` with one bar of 4/4 for each of the space-separated `symbols`.
fn build_chart(key: &str, symbols: &str) -> Chart {
    let mut chart = Chart::default();
    for symbol in symbols.split(' ') {
        chart.push_chord_change(chart.length(), symbol.parse().ok());
        chart.push_bar(Bar { key: key.parse().ok(), ..Bar::from_meter(Meter::default()) });
    }
    chart
}

/// Parses space-separated eighth notes, where `.` is a rest and `-` extends the previous note.
fn parse_line(text: &str) -> Vec<Note> {
    let mut notes: Vec<Note> = Vec::new();
    for (index, token) in (0..).zip(text.split(' ')) {
        match token.parse() {
            Ok(Pin::Note(pitch)) => {
                notes.push(Note::new(Beats::EIGHTH * index, Beats::EIGHTH, pitch))
            }
            _ if token == "-" => notes.last_mut().unwrap().duration += Beats::EIGHTH,
            _ => assert_eq!(token, "."),
        }
    }
    notes
}

fn iter_chords(chart: &Chart) -> impl Iterator<Item = &Chord> {
    chart.chords.iter().filter_map(|change| change.chord.as_ref())
}

/// Transposes a chart by `semitones`, and formats the result as `key: symbols`.
fn transpose_symbols(key: &str, symbols: &str, semitones: i32) -> String {
    let chart = build_chart(key, symbols).transpose_by(semitones);
    let symbols: Vec<_> = iter_chords(&chart).map(Chord::to_string).collect();
    format!("{}: {}", chart.initial_key(), symbols.join(" "))
}

/// Returns the space-separated function names of `notes` over a chart.
fn classify_line(key: &str, symbols: &str, notes: &str) -> String {
    let functions = classify_note_functions(&parse_line(notes), &build_chart(key, symbols));
    functions.iter().map(|function| function.name()).collect::<Vec<_>>().join(" ")
}

/// Returns the space-separated spellings of `notes` over a chart.
fn spell_line(key: &str, symbols: &str, notes: &str) -> String {
    let mut notes = parse_line(notes);
    spell_notes(&mut notes, &build_chart(key, symbols));
    notes.iter().map(|note| note.spelling.unwrap().to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn transposed_chords_are_spelled_for_new_key_in_original_notation() {
    assert_eq!(transpose_symbols("Bb", "Bb7 Edim7 F-7 Bb^7/D", 2), "C: C7 F#dim7 G-7 C^7/E");
    assert_eq!(transpose_symbols("F", "F7 B♭7 C7(♭9)", -2), "Eb: E♭7 A♭7 B♭7(♭9)");
    assert_eq!(transpose_symbols("C", "C Db7 Ab7/Gb F", 6), "Gb: Gb G7 D7/C Cb");
    assert_eq!(transpose_symbols("Am", "Am G#o7", -13), "G#m: G#m Go7");
    assert_eq!(transpose_symbols("Ebm", "Bm7 E7 Bb7", 9), "Cm: Abm7 Db7 G7");
    assert_eq!(transpose_symbols("Ab", "F#h7 B7 E^7", 9), "F: D#h7 G#7 C#^7");
    assert_eq!(transpose_symbols("C#", "C# E#m7", 12), "C#: C# E#m7");
}

#[test]
fn transposed_symbol_parses_to_same_chord() {
    let chart = build_chart("Eb", "Eb6/9 Db#11 Bbb9 F#m7b5/C cm7");
    for semitones in -12..=12 {
        let transposed_chart = chart.transpose_by(semitones);
        assert!((-6..=5).contains(&transposed_chart.initial_key().signature()));
        for (original, transposed) in iter_chords(&chart).zip(iter_chords(&transposed_chart)) {
            assert_eq!(transposed.symbol.parse().as_ref(), Ok(transposed));
            assert_eq!(
                transposed.chord_tones(),
                original.chord_tones().transpose_by((semitones + 12) as u8)
            );
        }
    }
}

#[test]
fn pins_are_transposed_with_chart() {
    let mut chart = build_chart("C", "C F G");
    for (bar, pin) in chart.bars.iter_mut().zip(["G4", "C E G", "G9"]) {
        bar.pin = pin.parse().ok();
    }
    let pins: Vec<_> = chart.transpose_by(2).bars.iter().map(|bar| bar.pin).collect();
    assert_eq!(pins, ["A4", "D F# A", "A8"].map(|pin| pin.parse().ok()));
}

#[test]
fn chromatic_note_is_approach_only_if_it_resolves() {
    assert_eq!(classify_line("C", "Dm7", "C#4 D4 E4"), "approach chord colour");
    assert_eq!(classify_line("C", "Dm7", "C#4 A4"), "outside chord");
    assert_eq!(classify_line("C", "Dm7", "C#4 - - - D4"), "outside chord");
    assert_eq!(classify_line("C", "Dm7", "Eb4 C#4 D4"), "approach approach chord");
    assert_eq!(classify_line("C", "Cmaj7", "F4 E4"), "approach chord");
}

#[test]
fn blue_notes_and_alterations_are_classified_as_colour() {
    assert_eq!(classify_line("C", "C6 G7", "Eb4 - - - C4 . . . Ab4 - - -"), "colour chord colour");
    assert_eq!(classify_line("C", "G7", "F#4 - - -"), "outside");
}

#[test]
fn anticipation_is_classified_against_next_chord() {
    assert_eq!(classify_line("C", "Cmaj7 A7", ". . . . . . . C#5 - -"), "chord");
    assert_eq!(classify_line("C", "Cmaj7 A7", ". . . . . . . C#5 G4"), "outside chord");
}

#[test]
fn notes_without_chord_are_classified_against_key() {
    assert_eq!(classify_line("Gm", "NC", "Bb4 C5 E4"), "chord colour outside");
}

#[test]
fn chord_tone_is_spelled_from_root() {
    assert_eq!(spell_line("G", "Fm7", "F4 G#4 C5 D#5"), "F Ab C Eb");
    assert_eq!(spell_line("Eb", "Bm7", "Gb4 B4 Db5"), "F# B C#");
    assert_eq!(spell_line("C", "C7 E7", ". . . . . . . Ab4 - -"), "G#");
}

#[test]
fn chromatic_note_is_spelled_by_direction_of_resolution() {
    assert_eq!(spell_line("C", "C", "D4 Eb4 E4 Eb4 D4 Db4 C4"), "D D# E Eb D Db C");
    assert_eq!(spell_line("Bb", "Bb", "C5 B4 Bb4"), "C B Bb");
}

#[test]
fn existing_spelling_is_preserved() {
    let mut notes = parse_line("G#4");
    notes[0].spelling = NoteName::new('G', 1);
    spell_notes(&mut notes, &build_chart("F", "Fm7"));
    assert_eq!(notes[0].spelling, NoteName::new('G', 1));
}
