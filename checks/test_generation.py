"""The samplers, the harmoniser and counterpoint, on real corpora."""

import json
import re
import subprocess
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise
from statistics import mean

import mido
import music21
import numpy as np
import pytest
from common import QUICK, ROOT, VIEWPOINT_SYSTEMS, parse_pitch_class, read_note_tables, run_bob
from hmmlearn.hmm import CategoricalHMM

# A Cargo example, which `cargo test` builds.
VITERBI_DECODER = ROOT / "target/debug/examples/decode"
# A generated melody must share no run of this many notes with a training melody, in any transposition.
COPY_LENGTH = 14

# In ABC, by key.
CANTUS_FIRMI = {
    "Ddor": "D F E D G F A G F E D",
    "Ephr": "E C D C A, A G E F E",
    "Flyd": "F G A F D E F c A F G F",
    "Gmix": "G, C B, G, C E D G E C D B, A, G,",
    "Am": "A, C B, D C E F E D C B, A,",
    "C": "C E F G E A G E F E D C",
    "Bb": "B c d B g f e d c B",
}


def test_viterbi_agrees_with_hmmlearn():
    rng = np.random.default_rng(1)
    for _ in range(30):
        state_count, symbol_count = rng.integers(2, 30, 2)
        model = CategoricalHMM(state_count)
        model.startprob_ = rng.dirichlet(np.ones(state_count))
        model.transmat_ = rng.dirichlet(np.ones(state_count), state_count)
        model.emissionprob_ = rng.dirichlet(np.ones(symbol_count), state_count)
        observations = rng.integers(symbol_count, size=(rng.integers(1, 400), 1))
        rows = [model.startprob_, model.transmat_.ravel(), *model.emissionprob_.T[observations[:, 0]]]
        decoder_input = "\n".join(" ".join(map(str, np.log(row))) for row in rows)
        decoder_output = subprocess.check_output(VITERBI_DECODER, input=decoder_input, text=True)
        log_posterior, states_json = decoder_output.split(" ", 1)
        expected_log_joint, expected_states = model.decode(observations)
        assert float(log_posterior) == pytest.approx(expected_log_joint - model.score(observations), abs=1e-3)
        states = json.loads(states_json)
        factors = (
            model.startprob_[states[0]],
            *model.transmat_[states[:-1], states[1:]],
            *model.emissionprob_[states, observations[:, 0]],
        )
        # Two paths can have exactly the same probability.
        is_tie = np.log(factors).sum() == pytest.approx(expected_log_joint, abs=1e-9)
        assert states == list(expected_states) or is_tie


def test_search_beats_the_walk_and_converges_faster_from_a_real_piece(bach_corpus, tmp_path):
    """The model has Conklin and Witten's four viewpoints, for which the global optimum is hard to find."""
    model_options = ["--preset", "idyom", "--models", "ltm", "--viewpoints", VIEWPOINT_SYSTEMS["cw4"]]
    source_paths = sorted(bach_corpus.test_directory.iterdir())[:: 4 if QUICK else 1]

    def measure_mean_bits(*options):
        """Return the mean surprise, in bits a note, of melodies generated from the held-out chorales."""

        def generate_from_source(source_path):
            arguments = ["--style", bach_corpus.style_path, *model_options, "--from", source_path, *options]
            stdout = run_bob(
                "generate", *arguments, "--seed", 1, "-o", tmp_path / f"{source_path.stem}.csv"
            ).stdout
            return mean(map(float, re.findall(r"notes, ([\d.]+) bits", stdout)))

        with ThreadPoolExecutor(2) as pool:
            return mean(pool.map(generate_from_source, source_paths))

    walk_bits = measure_mean_bits("--temperature", 1, "--count", 10)
    search_bits = {
        method: measure_mean_bits("--surprise", "least", "--method", method)
        for method in ("viterbi", "gibbs", "metropolis")
    }
    print(f"walk {walk_bits:.2f},", ", ".join(f"{method} {bits:.2f}" for method, bits in search_bits.items()))
    assert max(search_bits.values()) < walk_bits

    def count_steps_to_beat_walk(start):
        for step_count in (0, 50, 100, 200, 400, 800, 1600):
            options = [
                "--surprise",
                "least",
                "--method",
                "metropolis",
                "--steps",
                step_count,
                "--start",
                start,
            ]
            if measure_mean_bits(*options) < walk_bits - 0.3:
                return step_count
        return float("inf")

    step_counts = {start: count_steps_to_beat_walk(start) for start in ("piece", "walk", "random")}
    print(f"steps to be 0.3 bits likelier than the walk: {step_counts}")
    assert step_counts["piece"] < step_counts["random"]


def collect_interval_ngrams(path):
    """Return the interval sequence of every run of `COPY_LENGTH` notes in the melodies at `path`."""
    ngrams = set()
    for rows in read_note_tables(path):
        intervals = [int(second["pitch"]) - int(first["pitch"]) for first, second in pairwise(rows)]
        for start in range(len(rows) - COPY_LENGTH + 1):
            ngrams.add(tuple(intervals[start : start + COPY_LENGTH - 1]))
    assert ngrams, f"no melody in {path} has {COPY_LENGTH} notes"
    return ngrams


@pytest.mark.parametrize("method", ["walk", "viterbi", "gibbs", "metropolis"])
def test_generated_tunes_have_typical_surprise_and_copy_nothing(method, folk_corpus, tmp_path):
    output_path = tmp_path / "new.abc"
    options = ["--method", method, "--bars", 16, "--count", 20, "--seed", 1]
    stdout = run_bob("generate", "--style", folk_corpus.style_path, *options, "-o", output_path).stdout
    target_bits, *actual_bits = map(float, re.findall(r"([\d.]+) bits", stdout))
    print(
        f"{method}: target {target_bits:.2f}, mean {mean(actual_bits):.2f}, "
        f"from {min(actual_bits):.2f} to {max(actual_bits):.2f}"
    )
    # The Markov chain samplers use a model with no memory of repeats, which make real tunes more likely.
    tolerance_bits = 0.7 if method in ("gibbs", "metropolis") else 0.1
    assert abs(mean(actual_bits) - target_bits) < tolerance_bits
    assert not collect_interval_ngrams(output_path) & collect_interval_ngrams(folk_corpus.training_directory)


def read_lead_sheet_beats(midi_path):
    """For each beat, return the melody's pitch class and the chord's root and quality, relative to the tonic.

    Either is None where the file has not yet had one.
    """
    midi_file = mido.MidiFile(midi_path)
    beats = []
    tick = 0
    next_beat_tick = 0
    beat_ticks = None
    tonic = 0
    pitch = None
    chord = None
    for message in mido.merge_tracks(midi_file.tracks):
        tick += message.time
        while next_beat_tick < tick:
            degree = None if pitch is None else (pitch - tonic) % 12
            relative_chord = None if chord is None else ((parse_pitch_class(chord[1]) - tonic) % 12, chord[2])
            beats.append((degree, relative_chord))
            next_beat_tick += beat_ticks
        if message.type == "time_signature":
            is_compound = message.denominator == 8 and message.numerator % 3 == 0
            next_beat_tick = tick
            beat_ticks = midi_file.ticks_per_beat * (1.5 if is_compound else 1)
        elif message.type == "key_signature":
            tonic = parse_pitch_class(message.key)
        elif message.type == "note_on" and message.velocity:
            pitch = message.note
        elif message.type == "text" and message.text.startswith("chord: "):
            chord = re.match("chord: ([A-G][#b]?)([^/]*)", message.text)
    return beats


def test_harmonisation_beats_the_most_frequent_chord_baseline(folk_corpus, tmp_path):
    run_bob("convert", folk_corpus.training_directory, "--part", 1, "-o", tmp_path / "training/{}.mid")
    run_bob("convert", folk_corpus.test_directory, "--part", 1, "-o", tmp_path / "expected/{}.mid")
    style_option = ["--style", folk_corpus.style_path]
    run_bob("harmonize", folk_corpus.test_directory, *style_option, "-o", tmp_path / "actual/{}.mid")
    chord_counts = defaultdict(Counter)
    for path in (tmp_path / "training").iterdir():
        for degree, chord in read_lead_sheet_beats(path):
            if chord:
                chord_counts[degree][chord] += 1
    baseline_chords = {degree: counts.most_common(1)[0][0] for degree, counts in chord_counts.items()}
    is_correct = []
    is_baseline_correct = []
    for path in (tmp_path / "expected").iterdir():
        expected_beats = read_lead_sheet_beats(path)
        actual_beats = read_lead_sheet_beats(tmp_path / "actual" / path.name)
        for (degree, expected_chord), (_, actual_chord) in zip(expected_beats, actual_beats, strict=True):
            if expected_chord:
                is_correct.append(actual_chord == expected_chord)
                is_baseline_correct.append(baseline_chords.get(degree) == expected_chord)
    print(
        f"accuracy {mean(is_correct):.3f} on {len(is_correct)} beats, "
        f"baseline {mean(is_baseline_correct):.3f}"
    )
    assert mean(is_correct) >= mean(is_baseline_correct) + 0.10


@pytest.mark.parametrize("side_option", [[], ["--below"]])
@pytest.mark.parametrize("key", CANTUS_FIRMI)
def test_counterpoint_satisfies_music21_voice_leading_rules(key, side_option, bach_corpus, tmp_path):
    cantus_path = tmp_path / "cantus.abc"
    output_path = tmp_path / "out.musicxml"
    cantus_path.write_text(f"X:1\nM:4/4\nL:1/1\nK:{key}\n{CANTUS_FIRMI[key].replace(' ', '|')}|\n")
    run_bob("counterpoint", cantus_path, "--style", bach_corpus.style_path, *side_option, "-o", output_path)
    upper_notes, lower_notes = (part.flatten().notes for part in music21.converter.parse(output_path).parts)
    dyads = list(zip(upper_notes, lower_notes, strict=True))
    assert len(dyads) == len(CANTUS_FIRMI[key].split())
    for upper, lower in dyads:
        assert music21.interval.Interval(lower, upper).isConsonant() and lower.pitch <= upper.pitch
    motions = [
        music21.voiceLeading.VoiceLeadingQuartet(upper, next_upper, lower, next_lower)
        for (upper, lower), (next_upper, next_lower) in pairwise(dyads)
    ]
    for motion in motions:
        assert not (motion.parallelFifth() or motion.parallelUnisonOrOctave())
        assert not (motion.hiddenFifth() or motion.hiddenOctave())
    cadence = motions[-1]
    assert cadence.contraryMotion() and upper_notes[-1].name == lower_notes[-1].name
    assert sorted(abs(interval.semitones) for interval in cadence.hIntervals) == [1, 2]


def compute_parallel_rate(directory):
    """Return the fraction of slices, in four-voice pieces, that are reached by parallel fifths or octaves."""
    has_parallels = []
    for path in directory.iterdir():
        voices = [
            {row["onset"]: int(row["pitch"]) for row in read_note_tables(path, "--part", part_number)[0]}
            for part_number in (1, 2, 3, 4)
        ]
        previous_pitches = None
        pitches = [0] * 4
        for onset in sorted(set().union(*voices), key=float):
            pitches = [
                voice.get(onset, held_pitch) for voice, held_pitch in zip(voices, pitches, strict=True)
            ]
            moves = [
                (old, new)
                for old, new in zip(previous_pitches or pitches, pitches, strict=True)
                if old != new
            ]
            has_parallels.append(
                any(
                    (upper_old - lower_old) % 12 in (0, 7) and upper_new - upper_old == lower_new - lower_old
                    for (upper_old, upper_new), (lower_old, lower_new) in combinations(moves, 2)
                )
            )
            previous_pitches = pitches
    return mean(has_parallels)


def test_slices_generate_four_voices_with_few_parallels(bach_corpus, tmp_path):
    style_path = tmp_path / "slices.style"
    run_bob("train", bach_corpus.training_directory, "--slices", "-o", style_path)
    options = ["--bars", 12, "--count", 10, "--seed", 1]
    run_bob("generate", "--style", style_path, *options, "-o", tmp_path / "generated/{}.musicxml")
    generated_rate = compute_parallel_rate(tmp_path / "generated")
    bach_rate = compute_parallel_rate(bach_corpus.test_directory)
    print(f"parallel fifths or octaves at {generated_rate:.3f} of slices, and {bach_rate:.3f} of Bach's")
    assert generated_rate < 0.02
