"""Jams on a JACK server that measure the timing error of every note that BoB and the band send."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import mido
import numpy as np
from jack_harness import (
    CLOCK_PULSE,
    CLOCK_START,
    SAMPLE_RATE,
    TIMEOUT_SECONDS,
    JackServer,
    JamProcess,
    MidiDevice,
    MidiEvent,
    OnsetMap,
    wait_until,
)

PLAYER_CHANNEL = 0
PULSES_PER_BEAT = 24
B_FLAT_BLUES_SCALE = [58, 61, 63, 64, 65, 68, 70]
SOFT_PEDAL_DOWN = bytes([0xB0, 67, 127])
# The silence between consecutive notes of the simulated solo.
NOTE_GAP_FRAMES = 500
# An upper bound on the length of one chorus.
MAX_CHORUS_SECONDS = 60


class TimingResult(NamedTuple):
    errors_ms: list[float]
    synthesiser: MidiDevice
    jam: JamProcess


def generate_solo(frames: Iterable[float]) -> Iterator[MidiEvent]:
    """Yield a random note from each of `frames` to the next.

    Each release is a note-on with velocity 0, as many keyboards send.
    """
    pitches = np.random.default_rng(1).choice(B_FLAT_BLUES_SCALE, 100_000)
    for pitch, (start_frame, end_frame) in zip(pitches, itertools.pairwise(frames), strict=False):
        yield round(start_frame), bytes([0x90, pitch, 80])
        yield round(end_frame) - NOTE_GAP_FRAMES, bytes([0x90, pitch, 0])


def collect_take_onsets(take: mido.MidiFile, *, in_seconds: bool = False) -> OnsetMap:
    """Return the onsets in `take`, in quarter notes or, if `in_seconds`, in seconds by its tempo map."""
    onsets: OnsetMap = {}
    position = 0.0
    for message in take if in_seconds else mido.merge_tracks(take.tracks):
        position += message.time / (1 if in_seconds else take.ticks_per_beat)
        if message.type == "note_on" and message.velocity:
            onsets.setdefault((message.channel, message.note), []).append(position)
    return onsets


def compute_errors_ms(
    expected_onsets: OnsetMap, to_frame: Callable[[float], float], synthesiser: MidiDevice
) -> list[float]:
    """For each expected note except the player's, return the time to the nearest equal note received.

    `to_frame` converts an expected onset to a frame. The error is infinite if no such note was received.
    """
    received_frames = {note: np.array(frames) for note, frames in synthesiser.collect_onsets().items()}
    return [
        float(np.abs(received_frames.get((channel, pitch), np.inf) - to_frame(onset)).min())
        * 1000
        / SAMPLE_RATE
        for (channel, pitch), onsets in expected_onsets.items()
        for onset in onsets
        if channel != PLAYER_CHANNEL
    ]


def measure_internal_clock(server: JackServer, chorus_count: int, *options: object) -> TimingResult:
    """Run a jam of `chorus_count` choruses on BoB's own clock, started with the soft pedal."""
    keyboard = server.add_device("Keys", is_source=True)
    synthesiser = server.add_device("Synth")
    port_options = ["--midi-in", "keys", "--midi-out", "SYN", "--clock", "send"]
    jam = server.start_jam(*port_options, "--warm-up", 0, "--choruses", chorus_count, *options)
    jam.wait_for_output("Enter")
    keyboard.schedule_events([(0, SOFT_PEDAL_DOWN)])
    wait_until(lambda: synthesiser.find_frames(CLOCK_START))
    [start_frame] = synthesiser.find_frames(CLOCK_START)
    max_jam_seconds = MAX_CHORUS_SECONDS * chorus_count
    solo_start_frame = start_frame + SAMPLE_RATE
    solo_frames = range(solo_start_frame, solo_start_frame + max_jam_seconds * SAMPLE_RATE, SAMPLE_RATE // 5)
    keyboard.schedule_events(generate_solo(solo_frames))
    jam.wait_for_output("Saved", max_jam_seconds + TIMEOUT_SECONDS)
    expected_onsets = collect_take_onsets(jam.load_latest_take(), in_seconds=True)
    errors_ms = compute_errors_ms(
        expected_onsets, lambda seconds: start_frame + seconds * SAMPLE_RATE, synthesiser
    )
    return TimingResult(errors_ms, synthesiser, jam)


def measure_external_clock(
    server: JackServer, seconds: float, tempo: float, jitter_ms: float
) -> TimingResult:
    """Run a jam that follows a clock for `seconds`, after which the clock stops sending pulses.

    The clock drifts sinusoidally around `tempo`, by 3% with a period of one minute. Its pulses have
    Gaussian jitter with the standard deviation `jitter_ms`. Errors are relative to the jitter-free clock.
    """
    keyboard = server.add_device("Keys", is_source=True)
    clock = server.add_device("DAW", is_source=True)
    synthesiser = server.add_device("Synth")
    port_options = ["--midi-in", "keys", "--midi-out", "synth", "--clock", "follow", "--clock-port", "daw"]
    jam = server.start_jam(*port_options, "--warm-up", 0)
    pulse_times = [0.0]
    while pulse_times[-1] < seconds:
        drift = 1 + 0.03 * np.sin(pulse_times[-1] * 2 * np.pi / 60)
        pulse_times.append(pulse_times[-1] + 60 / PULSES_PER_BEAT / tempo / drift)
    jitter_seconds = np.random.default_rng(1).normal(0, jitter_ms / 1000, len(pulse_times))
    jam.wait_for_output("Waiting for the clock")

    pulse_frames = clock.current_frame + 2 * SAMPLE_RATE + np.array(pulse_times) * SAMPLE_RATE
    jittered_frames = np.round(pulse_frames + jitter_seconds * SAMPLE_RATE).astype(int).tolist()
    start_event = (jittered_frames[0] - SAMPLE_RATE // 1000, CLOCK_START)
    clock.schedule_events([start_event, *((frame, CLOCK_PULSE) for frame in jittered_frames)])
    keyboard.schedule_events(generate_solo(pulse_frames[:: PULSES_PER_BEAT // 2]))
    wait_until(lambda: clock.current_frame > pulse_frames[-1], seconds + TIMEOUT_SECONDS)
    jam.wait_for_output("Saved")

    pulse_beats = np.arange(len(pulse_frames)) / PULSES_PER_BEAT
    expected_onsets = {
        note: [onset for onset in onsets if onset <= pulse_beats[-1]]
        for note, onsets in collect_take_onsets(jam.load_latest_take()).items()
    }
    errors_ms = compute_errors_ms(
        expected_onsets, lambda beat: float(np.interp(beat, pulse_beats, pulse_frames)), synthesiser
    )
    return TimingResult(errors_ms, synthesiser, jam)
