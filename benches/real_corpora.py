"""Benchmarks on real corpora, whose sizes are fixed. They require ../shared and music21's corpus."""

from __future__ import annotations

import importlib.util
import json
import statistics
import subprocess
from functools import partial
from pathlib import Path

from common import DATA, ROOT, VIEWPOINT_SYSTEMS, list_data_files, read_note_tables, run_bob
from inputs import InputCache
from measure import Measurement, measure_bob, measure_function
from peer_programs import prepare_music21_parsing, prepare_symusic_parsing
from table import format_duration

MUSIC21_CORPUS = Path(getattr(importlib.util.find_spec("music21"), "origin", "")).parent / "corpus"
CHORALES_DIRECTORY = DATA / "chorales/kern"
IDYOM_PRESET = ["--preset", "idyom"]
# IDyOM's running time on the chorales for each viewpoint system, as recorded with its output.
IDYOM_SECONDS = {"cpitch": 4.1, "cw4": 58, "sysd": 152}
METROPOLIS_STEP_COUNT = 20_000


def format_measurement(measurement: Measurement) -> str:
    wall_time = format_duration(measurement.wall_seconds)
    cpu_time = format_duration(measurement.cpu_seconds)
    return f"{wall_time} ({cpu_time} of processor) and {measurement.peak_megabytes:,.0f} MB"


def benchmark_mohawk(inputs: InputCache) -> None:
    """Measure learning the thesis's bars of Parker's Mohawk, over 20 seeds."""
    arguments = [*list_data_files("omnibook/Mohawk_?.xml"), "--bars", "2-13,26-73"]
    output_path = inputs.get_output_path("bob")
    times = [
        measure_bob("learn", *arguments, "--seed", seed, "-o", output_path).wall_seconds for seed in range(20)
    ]
    median_time = format_duration(statistics.median(times))
    print(f"learning Mohawk: median {median_time}, worst {format_duration(max(times))}")


def benchmark_readers(inputs: InputCache) -> None:
    """Compare BoB's parsers with those of peers. Each is timed inside its own process, on one core."""
    solo_directory = inputs.directory / "solos"
    run_bob("convert", DATA / "weimar", "-o", solo_directory / "{}.mid")
    parsers = {"music21": prepare_music21_parsing, "symusic": prepare_symusic_parsing}
    comparisons = [
        ("MusicXML, the Omnibook", list_data_files("omnibook/*.xml"), "music21"),
        ("ABC, Nottingham's waltzes", [DATA / "nottingham/waltzes.abc"], "music21"),
        ("kern, 100 chorales", list_data_files("chorales/kern/*.krn")[:100], "music21"),
        ("MIDI, 21 exports", list_data_files("formats/midi-music21/*.mid"), "symusic"),
        ("MIDI, the Weimar solos", sorted(solo_directory.iterdir()), "symusic"),
    ]
    for label, paths, peer_name in comparisons:
        peer_seconds = measure_function(partial(parsers[peer_name], paths)).wall_seconds
        command = ["cargo", "bench", "-q", "-p", "bob-formats", "--bench", "read", "--", *map(str, paths)]
        bob_seconds = float(subprocess.check_output(command, cwd=ROOT))
        print(
            f"{label}: BoB {format_duration(bob_seconds)}, {peer_name} {format_duration(peer_seconds)}, "
            f"{peer_seconds / bob_seconds:.1f} times"
        )


def benchmark_models(inputs: InputCache) -> None:
    """Measure cross-validation on the chorales and on the Essen folk songs."""
    output_option = ["-o", inputs.get_output_path("csv")]
    predict_chorales = [
        "predict",
        CHORALES_DIRECTORY,
        "--folds",
        DATA / "chorales/idyom/folds.csv",
        *output_option,
    ]
    for system, idyom_seconds in IDYOM_SECONDS.items():
        viewpoints = VIEWPOINT_SYSTEMS.get(system, system)
        measurement = measure_bob(*predict_chorales, *IDYOM_PRESET, "--viewpoints", viewpoints)
        speedup = idyom_seconds / measurement.cpu_seconds
        print(
            f"chorales, {system}: {format_measurement(measurement)}; "
            f"IDyOM {idyom_seconds} s, {speedup:.0f} times"
        )
    print(f"chorales, default: {format_measurement(measure_bob(*predict_chorales))}")
    for options in (IDYOM_PRESET, ["--viewpoints", "cpitch"], []):
        measurement = measure_bob("predict", MUSIC21_CORPUS / "essenFolksong", *options, *output_option)
        print(f"Essen, ten folds, {' '.join(options) or 'default'}: {format_measurement(measurement)}")


def benchmark_composition(inputs: InputCache) -> None:
    """Measure training, the rate of Metropolis steps, and each way to compose 32 bars."""
    output_options = ["--seed", 1, "-o", inputs.get_output_path("mid")]
    folk_style = inputs.directory / "folk.style"
    training = measure_bob("train", DATA / "nottingham", "-o", folk_style)
    print(f"training on Nottingham: {format_measurement(training)}")

    bach_options = [*IDYOM_PRESET, "--viewpoints", VIEWPOINT_SYSTEMS["cw4"]]
    bach_style = inputs.get_bob_output("bach.style", "train", CHORALES_DIRECTORY, *bach_options)
    chorale_paths = list_data_files("chorales/kern/*.krn")
    chorale_path = min(chorale_paths, key=lambda path: abs(len(read_note_tables(path)[0]) - 40))
    metropolis = ["generate", "--style", bach_style, "--from", chorale_path, "--method", "metropolis"]
    for label, options in (("its whole model", ["--models", "both+"]), ("its local model", [])):
        measurement = measure_bob(*metropolis, "--steps", METROPOLIS_STEP_COUNT, *options, *output_options)
        steps_per_second = METROPOLIS_STEP_COUNT / measurement.wall_seconds
        print(f"Metropolis on 40 notes with cw4, {label}: {steps_per_second:,.0f} steps a second")

    reel_path = inputs.get_bob_output(
        "reel.abc", "convert", DATA / "nottingham/reelsa-c.abc", "--piece", 3, "--unfold"
    )
    commands: dict[str, list[object]] = {
        method: ["generate", "--from", reel_path, "--method", method]
        for method in ("walk", "viterbi", "gibbs", "metropolis", "pattern")
    }
    commands |= {"from nothing": ["generate", "--bars", 32], "harmonize": ["harmonize", reel_path]}
    for label, command in commands.items():
        measurement = measure_bob(*command, "--style", folk_style, *output_options)
        print(f"32 bars, {label}: {format_duration(measurement.wall_seconds)}")


def benchmark_large_corpus(inputs: InputCache) -> None:
    """Measure all the real corpora together, with enough synthetic tunes to exceed five million notes."""
    corpus_paths = [
        MUSIC21_CORPUS,
        CHORALES_DIRECTORY,
        DATA / "weimar",
        DATA / "omnibook",
        DATA / "nottingham",
    ]
    corpus_paths += [inputs.get_corpus(1000, first_number) for first_number in range(1, 28_000, 1000)]
    style_path = inputs.get_output_path("style")
    summary_path = inputs.get_output_path("json")
    output_options = ["-o", inputs.get_output_path("csv"), "-o", summary_path]
    for model_name, model_options in (("default", []), ("idyom", IDYOM_PRESET)):
        commands: dict[str, list[object]] = {
            "train": ["train", *corpus_paths, *model_options, "-o", style_path],
            "predict a new tune": ["predict", inputs.get_corpus(1, 99_000), "--style", style_path],
            "predict all by the style": ["predict", *corpus_paths, "--style", style_path, *output_options],
            "predict in ten folds": ["predict", *corpus_paths, *model_options, *output_options],
        }
        for label, command in commands.items():
            print(f"{model_name}, {label}: {format_measurement(measure_bob(*command))}", flush=True)
        summary = json.loads(summary_path.read_text())
        print(
            f"{model_name}: {summary['notes']:,} notes at {summary['mean_of_notes']:.3f} bits; "
            f"the style is {style_path.stat().st_size / 1e6:.0f} MB"
        )
