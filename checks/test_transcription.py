"""Transcription of real recordings, of real timing, and of real solos rendered on other instruments."""

import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import mido
import mir_eval
import numpy as np
import pytest
from common import BOB, DATA, EXIT_ERROR, EXIT_SUCCESS, QUICK, SHARED, read_csv_rows, run_bob, run_to_csv
from recordings import (
    INSTRUMENTS,
    SAMPLE_RATE,
    build_reference_notes,
    extract_excerpt,
    match_notes,
    render_solo_and_band,
    simulate_room,
)
from scipy.io import wavfile
from weimar import Note, load_solos, read_track, write_chart, write_midi

BAND_LEVEL_DB = -10


@pytest.fixture(scope="module")
def solos():
    """The held-out Weimar solos."""
    return load_solos(DATA / "weimar", "check")


def run_benchmark(binary, benchmark_name):
    """Run one benchmark of `ear_test.py` on `binary`, and return its overall score."""
    command = [sys.executable, SHARED / "tools/ear_test.py", binary, benchmark_name]
    scores = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    print(benchmark_name, scores)
    return scores["all"]


def transcribe_notes(path, *options):
    """Return an array with the onset in seconds and the pitch of each transcribed note."""
    rows = run_to_csv("transcribe", path, *options)
    return np.array([[float(row["seconds"]), float(row["pitch"])] for row in rows])


def compute_f_measure(pairs):
    """Return the F-measure pooled over `pairs` of estimated and reference notes."""
    match_count = sum(len(match_notes(estimated, reference)[0]) for estimated, reference in pairs)
    return 2 * match_count / sum(len(estimated) + len(reference) for estimated, reference in pairs)


def test_parker_rhythms_are_quantised_as_in_the_omnibook(tmp_path):
    live_wrapper = tmp_path / "live"
    live_wrapper.write_text(f'#!/bin/sh\nexec "{BOB}" "$@" --live\n')
    live_wrapper.chmod(0o755)
    assert run_benchmark(BOB, "rhythm") >= 0.845
    assert run_benchmark(live_wrapper, "rhythm") >= 0.82


def test_real_recordings_are_transcribed_accurately():
    assert run_benchmark(BOB, "audio") >= 0.80


@pytest.mark.parametrize("encoder", ["flac -s -o {1} {0}", "lame --quiet {0} {1}", "oggenc -Q -o {1} {0}"])
def test_compressed_recording_gives_the_same_notes_as_the_wav(encoder, tmp_path):
    wav_path = shutil.copy(DATA / "audio/vocadito_1.wav", tmp_path)
    compressed_path = tmp_path / "compressed.snd"
    subprocess.run([argument.format(wav_path, compressed_path) for argument in encoder.split()], check=True)
    estimated = transcribe_notes(compressed_path)
    reference = transcribe_notes(wav_path)
    assert compute_f_measure([(estimated, reference)]) > 0.9
    estimated_indices, reference_indices = match_notes(estimated, reference)
    assert abs(np.median(estimated[estimated_indices, 0] - reference[reference_indices, 0])) < 0.003


def test_twelve_instruments_are_transcribed_alone_and_over_the_band(solos, tmp_path):
    solos_with_chords = [solo for solo in solos if any(solo.chords)]

    def transcribe_excerpt(index):
        """Return a pair of estimated and reference notes for the solo alone, and one with the band."""
        instrument = INSTRUMENTS[index % len(INSTRUMENTS)]
        solo = solos_with_chords[index * len(solos_with_chords) // 24]
        excerpt = extract_excerpt(solo, 30, instrument.centre_pitch)
        solo_signal, band_signal = render_solo_and_band(excerpt, instrument.program, 31)
        wav_path = tmp_path / f"{index}.wav"
        pairs = []
        for signal in (solo_signal, solo_signal + band_signal * 10 ** (BAND_LEVEL_DB / 20)):
            wavfile.write(wav_path, SAMPLE_RATE, simulate_room(signal, index))
            pairs.append((transcribe_notes(wav_path), build_reference_notes(excerpt)))
        return pairs

    with ThreadPoolExecutor(2) as pool:
        solo_pairs, band_pairs = zip(*pool.map(transcribe_excerpt, range(12 if QUICK else 24)), strict=True)
    for index, instrument in enumerate(INSTRUMENTS):
        scores = [compute_f_measure(pairs[index :: len(INSTRUMENTS)]) for pairs in (solo_pairs, band_pairs)]
        print(instrument.name, [round(score, 2) for score in scores])
    solo_score = compute_f_measure(solo_pairs)
    band_score = compute_f_measure(band_pairs)
    print(f"alone {solo_score:.3f}, over the band {band_score:.3f}")
    assert solo_score >= 0.90 and band_score >= 0.85


def read_beat_times(trade_path, stderr):
    """Return the time in seconds of each beat in a trade, from its tempo map and BoB's note on bar 1."""
    midi_file = mido.MidiFile(trade_path)
    tick = 0
    tempo_changes = []
    for message in midi_file.tracks[0]:
        tick += message.time
        if message.type == "set_tempo":
            tempo_changes.append((tick / midi_file.ticks_per_beat, message.tempo / 1e6))
    change_beats, beat_seconds = np.array(tempo_changes).T
    beats = np.arange(tick // midi_file.ticks_per_beat)
    beat_durations = beat_seconds[np.searchsorted(change_beats, beats, side="right") - 1]
    start_seconds = float(re.search(r"bar 1 \D*?(-?\d+\.\d+) s", stderr)[1])
    return start_seconds + np.r_[0, np.cumsum(beat_durations)]


def test_beats_are_tracked_from_a_count_in(solos, tmp_path):
    """The band's first four beats are the count-in, and the solo follows with its recorded timing."""
    take_path = tmp_path / "take.mid"
    chart_path = tmp_path / "chart.txt"
    output_path = tmp_path / "out.mid"
    scores = []
    for solo in solos:
        beat_rows = read_csv_rows(DATA / f"weimar/beats/{solo.name}_beattrack.csv")
        beat_times = np.array([float(row["onset"]) for row in beat_rows if int(row["bar"]) >= 1])
        onsets = np.array(
            [float(row["onset"]) for row in read_csv_rows(DATA / f"weimar/melody/{solo.name}.csv")]
        )
        onsets = onsets[onsets > beat_times[3] + 0.8 * (beat_times[3] - beat_times[2])]
        # At a tempo of 60, one beat of the MIDI file is one second.
        notes = [Note(seconds - beat_times[0], 0.02, 60, 80) for seconds in [*beat_times[:4], *onsets]]
        write_midi(take_path, notes, 60)
        chart_path.write_text(f"Feel: {solo.feel}\n| C |\n")
        options = ("--count-in", 4, "--chart", chart_path, "--seed", 1, "-o", output_path)
        result = run_bob("trade", take_path, *options, expected_statuses=(EXIT_SUCCESS, EXIT_ERROR))
        if result.returncode == EXIT_ERROR:
            scores.append(0.0)
            continue
        estimated_times = read_beat_times(output_path, result.stderr) + beat_times[0]
        start_seconds = beat_times[4] - 0.1
        end_seconds = min(onsets[-1], beat_times[-1])
        reference, estimated = (
            times[(times > start_seconds) & (times < end_seconds)] for times in (beat_times, estimated_times)
        )
        scores.append(mir_eval.beat.f_measure(reference, estimated))
    print(f"beat F-measure {np.mean(scores):.3f} over {len(scores)} solos")
    assert np.mean(scores) >= 0.75


def simulate_right_hand(notes, rng):
    """Return `notes` as a pianist might play them: legato, and with an occasional grace note."""
    played_notes = []
    for note, next_note in zip(notes, [*notes[1:], notes[-1]], strict=True):
        interval = next_note.onset - note.onset
        is_legato = 0 < interval < 1.1 and next_note.pitch != note.pitch
        length = interval * rng.uniform(0.8, 1.3) if is_legato else note.length
        is_isolated = played_notes and min(interval, note.onset - played_notes[-1].onset) > 0.45
        if is_isolated and rng.random() < 0.08:
            played_notes.append(Note(note.onset - 0.1, 0.15, note.pitch + int(rng.choice([-1, 1])), 70))
        played_notes.append(note._replace(length=length))
    return played_notes


def test_solo_line_is_extracted_from_two_handed_playing(solos, tmp_path):
    """The left hand plays the band's piano part, a fourth lower."""
    take_path = tmp_path / "take.mid"
    chart_path = tmp_path / "chart.txt"
    band_path = tmp_path / "band.mid"
    rng = np.random.default_rng(0)
    pairs = []
    for solo in [solo for solo in solos if any(solo.chords)][::4]:
        excerpt = extract_excerpt(solo, 60, 76)
        write_midi(take_path, excerpt.notes, excerpt.tempo)
        write_chart(chart_path, excerpt, 0, excerpt.bars)
        run_bob("trade", take_path, "--chart", chart_path, "--seed", 1, "-o", band_path)
        right_hand = simulate_right_hand(excerpt.notes, rng)
        left_hand = [
            note._replace(pitch=note.pitch - 5, onset=note.onset + rng.uniform(0, 0.04))
            for note in read_track(band_path, "Piano")
            if note.onset < excerpt.notes[-1].onset
        ]
        write_midi(take_path, right_hand + left_hand, excerpt.tempo)
        pairs.append((transcribe_notes(take_path, "--chart", chart_path), build_reference_notes(excerpt)))
    score = compute_f_measure(pairs)
    print(f"the right hand's line: F-measure {score:.3f}")
    assert score >= 0.93
