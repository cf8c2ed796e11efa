"""Recordings in every container, and damaged, concatenated and mislabelled ones."""

import subprocess

import numpy as np
import pytest
from common import DATA, SHARED, read_csv_rows, run_bob
from recordings import match_notes

WAV_PATH = DATA / "audio/attya-monster-lick.wav"


def transcribe_recording(path, output_directory):
    """Return an array with the onset in seconds and the pitch of each note, and the standard error."""
    output_path = output_directory / "notes.csv"
    output_path.unlink(missing_ok=True)
    result = run_bob("transcribe", path, "--click", "--tempo", 120, "-o", output_path)
    rows = read_csv_rows(output_path)
    return np.array([[float(row["seconds"]), float(row["pitch"])] for row in rows]), result.stderr


@pytest.mark.parametrize(
    ("file_name", "expected_count"),
    [
        ("vbr-no-xing.mp3", 35),
        ("joined.mp3", 22),
        ("chained.ogg", 22),
        ("zero-length-header.wav", 6),
        ("placeholder-length.wav", 6),
        ("memo.opus", 6),
        ("memo.webm", 6),
    ],
)
def test_recording_is_read_to_the_end(file_name, expected_count, tmp_path):
    notes, _ = transcribe_recording(SHARED / "cases/audio" / file_name, tmp_path)
    assert len(notes) == expected_count


def test_mp3_without_a_tag_keeps_its_times(tmp_path):
    notes, _ = transcribe_recording(SHARED / "cases/audio/vbr-no-xing.mp3", tmp_path)
    assert notes[-1, 0] == pytest.approx(28.75, abs=0.01)


@pytest.mark.parametrize("file_name", ["glitch.mp3", "glitch.ogg"])
def test_damage_is_reported_and_later_notes_keep_their_times(file_name, tmp_path):
    notes, stderr = transcribe_recording(SHARED / "cases/audio" / file_name, tmp_path)
    assert "damaged" in stderr
    assert notes[-1, 0] == pytest.approx(7.5, abs=0.1)


@pytest.mark.parametrize(
    ("file_name", "options"),
    [
        ("take.opus", ""),
        ("take.webm", ""),
        ("take.aac", ""),
        ("take.m4a", ""),
        ("take.caf", ""),
        ("alac.caf", "-c:a alac"),
        ("rf64.wav", "-rf64 always"),
        ("take.mp3", "-q:a 2"),
        ("antiphase.wav", "-af pan=stereo|c0=c0|c1=-1*c0"),
    ],
)
def test_converted_recording_gives_the_notes_of_the_wav_at_the_same_times(file_name, options, tmp_path):
    path = tmp_path / file_name
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-i", WAV_PATH, *options.split(), path], check=True)
    estimated, _ = transcribe_recording(path, tmp_path)
    reference, _ = transcribe_recording(WAV_PATH, tmp_path)
    estimated_indices, reference_indices = match_notes(estimated, reference)
    assert 2 * len(estimated_indices) / (len(estimated) + len(reference)) > 0.85
    assert abs(np.median(estimated[estimated_indices, 0] - reference[reference_indices, 0])) < 0.003
