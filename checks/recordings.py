"""Synthetic recordings of Weimar solos: rendered by FluidSynth, with reverberation, noise and a band."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
from common import SHARED, run_bob
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.signal import fftconvolve, lfilter

sys.path.insert(0, str(SHARED / "tools"))
from weimar import Solo, write_chart, write_midi

# Mono samples at SAMPLE_RATE.
Signal = NDArray[np.float64]
# One row for each note. The first two columns are its onset in seconds and its MIDI pitch.
NoteArray = NDArray[np.float64]

SAMPLE_RATE = 44_100
SOUNDFONT = "/usr/share/sounds/sf2/FluidR3_GM.sf2"
REVERB_SECONDS = 0.6
NOISE_LEVEL_DB = -30
ONSET_TOLERANCE_SECONDS = 0.05


class Instrument(NamedTuple):
    """A General MIDI program, and the pitch on which a solo for it is centred."""

    name: str
    program: int
    centre_pitch: int


INSTRUMENTS = [
    Instrument("guitar", 26, 60),
    Instrument("violin", 40, 72),
    Instrument("cello", 42, 53),
    Instrument("voice", 53, 62),
    Instrument("trumpet", 56, 69),
    Instrument("trombone", 57, 55),
    Instrument("soprano sax", 64, 72),
    Instrument("alto sax", 65, 65),
    Instrument("tenor sax", 66, 58),
    Instrument("oboe", 68, 72),
    Instrument("clarinet", 71, 66),
    Instrument("flute", 73, 76),
]


def extract_excerpt(solo: Solo, seconds: float, centre_pitch: int) -> Solo:
    """Return the first `seconds` of `solo`, moved by octaves to put its median pitch near `centre_pitch`."""
    notes = [note for note in solo.notes if 0 <= note.onset < seconds * solo.tempo / 60]
    shift = 12 * round((centre_pitch - float(np.median([note.pitch for note in notes]))) / 12)
    return replace(solo, notes=[note._replace(pitch=note.pitch + shift) for note in notes])


def synthesise_midi(midi_file: mido.MidiFile, seconds: float) -> Signal:
    """Render `midi_file`, padded or truncated to `seconds` and scaled to a standard deviation of 1."""
    with tempfile.TemporaryDirectory() as directory:
        midi_path = Path(directory, "in.mid")
        raw_path = Path(directory, "out.raw")
        midi_file.save(midi_path)
        options = f"-ni -q -R 0 -C 0 -r {SAMPLE_RATE} -T raw -O float -o synth.dynamic-sample-loading=1"
        subprocess.run(
            ["fluidsynth", *options.split(), "-F", raw_path, SOUNDFONT, midi_path],
            check=True,
            capture_output=True,
        )
        signal = np.fromfile(raw_path, np.float32).reshape(-1, 2).mean(axis=1)
    sample_count = int(seconds * SAMPLE_RATE)
    padded: Signal = np.r_[signal, np.zeros(sample_count)][:sample_count]
    return padded / float(padded.std())


def render_solo_and_band(solo: Solo, program: int, seconds: float) -> tuple[Signal, Signal]:
    """Render `solo` on the General MIDI `program`, and separately the band that `bob trade` adds to it."""
    with tempfile.TemporaryDirectory() as directory:
        take_path = Path(directory, "take.mid")
        chart_path = Path(directory, "chart.txt")
        trade_path = Path(directory, "trade.mid")
        write_midi(take_path, solo.notes, solo.tempo)
        write_chart(chart_path, solo, 0, solo.bars)
        run_bob("trade", take_path, "--chart", chart_path, "--seed", 1, "-o", trade_path)
        solo_midi = mido.MidiFile(take_path)
        band_midi = mido.MidiFile(trade_path)
    solo_midi.tracks[0].insert(0, mido.Message("program_change", program=program))
    band_midi.tracks = [track for track in band_midi.tracks if track.name not in ("Player", "BoB")]
    return synthesise_midi(solo_midi, seconds), synthesise_midi(band_midi, seconds)


def add_reverb(signal: Signal, rng: np.random.Generator) -> Signal:
    """Add reverberation that is 6 dB below the direct sound and decays by 60 dB in `REVERB_SECONDS`."""
    times = np.arange(int(REVERB_SECONDS * SAMPLE_RATE)) / SAMPLE_RATE
    impulse_response = rng.normal(size=len(times)) * 10 ** (-3 * times / REVERB_SECONDS) * (times > 0.01)
    impulse_response *= 0.5 / np.linalg.norm(impulse_response)
    impulse_response[0] = 1
    wet_signal: Signal = fftconvolve(signal, impulse_response)[: len(signal)]
    return wet_signal


def simulate_room(signal: Signal, seed: int) -> NDArray[np.float32]:
    """Add reverberation and low-pass noise at `NOISE_LEVEL_DB` to `signal`, and scale it for a WAV file."""
    rng = np.random.default_rng(seed)
    noise = lfilter([1], [1, -0.9], rng.normal(size=len(signal)))
    mixture: Signal = add_reverb(signal, rng) + noise / noise.std() * 10 ** (NOISE_LEVEL_DB / 20)
    return (0.05 * mixture).astype(np.float32)


def build_reference_notes(solo: Solo) -> NoteArray:
    return np.array([(note.onset * 60 / solo.tempo, note.pitch) for note in solo.notes])


def match_notes(estimated: NoteArray, reference: NoteArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the row indices into `estimated` and into `reference` of a maximum matching.

    Two notes match if they have the same pitch and onsets within `ONSET_TOLERANCE_SECONDS`.
    """
    distances = np.abs(estimated[:, None, :2] - reference[:, :2])
    is_match = (distances[..., 0] <= ONSET_TOLERANCE_SECONDS) & (distances[..., 1] <= 0.5)
    estimated_indices, reference_indices = linear_sum_assignment(is_match, maximize=True)
    is_matched = is_match[estimated_indices, reference_indices]
    return estimated_indices[is_matched], reference_indices[is_matched]
