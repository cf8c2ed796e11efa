"""The ABC, kern and iReal Pro readers on real files and on inputs that they once misread."""

import re

import pytest
from common import DATA, read_notes, run_bob

CASES_DIRECTORY = DATA.parent / "cases"


def convert_to_chart(source_path, output_directory, *options):
    """Return the text chart that `bob convert` writes for `source_path`."""
    chart_path = output_directory / "chart.txt"
    run_bob("convert", source_path, *options, "-o", chart_path)
    return chart_path.read_text()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("abc/alt-chord.abc", ["D7", "G", "C", "Am7"]),
        ("abc/unknown-chord.abc", ["Em", "B7"]),
        ("other/ireal-playing-key.txt", ["Eb^7", "Bb7"]),
        ("other/ireal-custom-quality.txt", ["C", "Fadd9", "G"]),
        ("other/chord-spine.krn", ["Dm7", "G7", "Cmaj7"]),
    ],
)
def test_chords_are_read(name, expected, tmp_path):
    lines = convert_to_chart(CASES_DIRECTORY / name, tmp_path).splitlines()
    bars = " ".join(line for line in lines if line.startswith("|"))
    assert re.findall(r"[A-G]\S*", bars) == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("abc/key-transpose.abc", [65]),
        ("abc/key-middle.abc", [71]),
        ("abc/prose-after-tune.abc", [60, 62, 64, 65]),
        ("other/tie-into-endings.krn", [60, 65, 67, 69]),
    ],
)
def test_pitches_are_read(name, expected):
    assert [pitch for _, pitch in read_notes(CASES_DIRECTORY / name)] == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        (CASES_DIRECTORY / "abc/accents.abc", "Bourrée d'Auvergne ö é é"),
        (CASES_DIRECTORY / "abc/declared-latin1.abc", "Skål"),
        (DATA / "chorales/kern/chor171.krn", "Schaut, ihr Sünder"),
    ],
)
def test_titles_are_decoded(path, expected, tmp_path):
    output_path = tmp_path / "tune.abc"
    run_bob("convert", path, "-o", output_path)
    assert f"T:{expected}" in output_path.read_text().splitlines()


def test_exported_ireal_song_has_its_playing_key_and_groove(tmp_path):
    chart = convert_to_chart(DATA / "formats/ireal-pianosnake/Tester.html", tmp_path, "--piece", 1)
    assert {"Key: D", "Feel: bossa"} <= set(chart.splitlines())
