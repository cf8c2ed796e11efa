"""`bob patterns` against musicologists' annotations, and `bob generate --method pattern` on folk tunes."""

import csv
import json
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from statistics import mean
from typing import NamedTuple

import mido
import mir_eval
from common import QUICK, list_data_files, read_note_tables, run_bob, run_to_csv, split_abc_tunes

TICKS_PER_BEAT = 960


class VariationResult(NamedTuple):
    # For each pattern of the source, whether the variation still has it.
    is_preserved: list[bool]
    changed_fraction: float
    # The variation's surprise minus its target, in bits a note.
    surprise_error_bits: float


def read_numeric_rows(path):
    """Read a headerless CSV file of the annotated corpus. The first two columns are the onset and pitch."""
    return [[float(cell) for cell in row] for row in csv.reader(path.read_text().splitlines()) if row]


def read_occurrence(path):
    return [(round(onset, 3), pitch) for onset, pitch, *_ in read_numeric_rows(path)]


def convert_to_midi(csv_path, midi_path):
    """Write an annotated piece as MIDI with no key or meter, and return the onset that becomes tick 0."""
    rows = read_numeric_rows(csv_path)
    start_onset = min(rows[0][0], 0)
    events = sorted(
        (round(TICKS_PER_BEAT * (time - start_onset)), velocity, int(pitch))
        for onset, pitch, _, duration, _ in rows
        for time, velocity in ((onset, 80), (onset + duration, 0))
    )
    track = mido.MidiTrack()
    previous_tick = 0
    for tick, velocity, pitch in events:
        track.append(mido.Message("note_on", note=pitch, velocity=velocity, time=tick - previous_tick))
        previous_tick = tick
    mido.MidiFile(ticks_per_beat=TICKS_PER_BEAT, tracks=[track]).save(midi_path)
    return start_onset


def find_patterns(*arguments):
    """Return the patterns that `bob patterns --json` finds in a single piece."""
    [piece] = json.loads(run_bob("patterns", *arguments, "--json").stdout)["pieces"]
    return piece["patterns"]


def test_annotated_themes_are_found(tmp_path):
    midi_path = tmp_path / "piece.mid"
    scores = []
    for piece_directory in list_data_files("patterns/*"):
        reference_patterns = [
            [read_occurrence(path) for path in sorted(theme_directory.glob("occurrences/csv/*.csv"))]
            for theme_directory in piece_directory.glob("repeatedPatterns/*/*/")
        ]
        start_onset = convert_to_midi(next(piece_directory.glob("csv/*.csv")), midi_path)
        estimated_patterns = [
            [
                [(round(onset + start_onset, 3), pitch) for onset, pitch in occurrence["notes"]]
                for occurrence in pattern["occurrences"]
            ]
            for pattern in find_patterns(midi_path)
        ]
        scores.append(mir_eval.pattern.three_layer_FPR(reference_patterns, estimated_patterns)[0])
        print(f"{piece_directory.name}: three-layer F1 {scores[-1]:.3f}")
    assert mean(scores) >= 0.45


def compute_invariants(pitches, level, key_fifths):
    """Return the values that all occurrences of a pattern at `level` share.

    A diatonic interval is None if either note is outside the key signature `key_fifths`.
    """
    pairs = list(pairwise(pitches))
    scale = [pitch for pitch in range(128) if (7 * pitch - key_fifths + 1) % 12 < 7]
    return {
        "exact": pitches,
        "transposed": [second - first for first, second in pairs],
        "diatonic": [
            scale.index(second) - scale.index(first) if first in scale and second in scale else None
            for first, second in pairs
        ],
        "contour": [(second > first) - (second < first) for first, second in pairs],
        "rhythm": [],
    }[level]


def generate_variation(source_path, style_path, output_path):
    """Vary the melody at `source_path` by pattern sampling, and compare the result with it."""
    options = ["--style", style_path, "--from", source_path, "--method", "pattern", "--seed", 1]
    stdout = run_bob("generate", *options, "-o", output_path).stdout
    target_bits, actual_bits = map(float, re.findall(r"([\d.]+) bits", stdout))
    [source_rows] = read_note_tables(source_path)
    [variation_rows] = read_note_tables(output_path)
    assert [row["onset"] for row in source_rows] == [row["onset"] for row in variation_rows]
    key_signatures = {int(fifths) for fifths in re.findall(r"<fifths>(-?\d+)", output_path.read_text())}
    pitches = [int(row["pitch"]) for row in variation_rows]
    is_preserved = []
    for pattern in find_patterns(source_path, "--style", style_path):
        if pattern["level"] == "diatonic" and len(key_signatures) > 1:
            continue
        invariants = [
            compute_invariants(
                pitches[occurrence["first_note"] - 1 : occurrence["last_note"]],
                pattern["level"],
                min(key_signatures),
            )
            for occurrence in pattern["occurrences"]
        ]
        is_preserved.append(all(len(set(values) - {None}) <= 1 for values in zip(*invariants, strict=True)))
    changed_fraction = mean(
        int(row["pitch"]) != pitch for row, pitch in zip(source_rows, pitches, strict=True)
    )
    return VariationResult(is_preserved, changed_fraction, actual_bits - target_bits)


def test_pattern_sampling_preserves_repeats_and_style_but_changes_notes(
    folk_corpus, bach_corpus, parker_corpus, tmp_path
):
    def vary_tune(source_path):
        return generate_variation(
            source_path, folk_corpus.style_path, tmp_path / f"{source_path.stem}.musicxml"
        )

    source_paths = sorted(folk_corpus.test_directory.iterdir())[: 100 : 5 if QUICK else 1]
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(vary_tune, source_paths))
    style_options = [f"--style={corpus.style_path}" for corpus in (folk_corpus, bach_corpus, parker_corpus)]
    folk_fraction = mean(row["style"] == "folk" for row in run_to_csv("classify", tmp_path, *style_options))
    is_preserved = [flag for result in results for flag in result.is_preserved]
    changed_fractions = [result.changed_fraction for result in results]
    mean_error_bits = mean(abs(result.surprise_error_bits) for result in results)
    print(f"preserved {sum(is_preserved)} of {len(is_preserved)} patterns")
    print(f"changed {mean(changed_fractions):.2f} of the notes, and at least {min(changed_fractions):.2f}")
    print(f"classified as folk {folk_fraction:.2f}; mean surprise error {mean_error_bits:.2f} bits")
    assert len(is_preserved) >= len(results) and all(is_preserved)
    assert min(changed_fractions) >= 0.5
    assert folk_fraction >= 0.95


def test_pattern_sampling_scales_to_a_long_melody(folk_corpus, tmp_path):
    jigs = [
        tune
        for path in sorted(folk_corpus.test_directory.iterdir())
        for tune in split_abc_tunes(path)
        if "M:6/8" in tune and "K:D\n" in tune
    ]
    music_lines = [line for tune in jigs[:6] for line in tune.splitlines() if "|" in line]
    medley_path = tmp_path / "medley.abc"
    medley_path.write_text("X:1\nM:6/8\nL:1/4\nK:D\n" + "\n".join(music_lines) + "\n")
    result = generate_variation(medley_path, folk_corpus.style_path, tmp_path / "new.musicxml")
    note_count = len(read_note_tables(medley_path)[0])
    print(
        f"{note_count} notes: preserved {sum(result.is_preserved)} of {len(result.is_preserved)} patterns, "
        f"changed {result.changed_fraction:.2f}, surprise error {result.surprise_error_bits:.2f} bits"
    )
    assert note_count >= 500
    assert result.is_preserved and all(result.is_preserved)
    assert result.changed_fraction >= 0.5
    assert abs(result.surprise_error_bits) < 0.2
