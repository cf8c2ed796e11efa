"""Text charts as people type them are read with the right chords, and prose is not read at all."""

import shutil

import pytest
from common import SHARED, run_bob

CASES = SHARED / "cases/charts"
EXPECTED_BARS = {
    "bare-title": "Cm7, F7",
    "beat-dots": "G, C G",
    "chordpro-grid": "G, C G",
    "composer-line": "Cm7, F7",
    "german": "Em, B7, Bm, Bb",
    "line-x2": "C, F, G, C, G, C",
    "lower-case": "C, Am7, Dm7, G7",
    "nashville": "C, F, G, C",
    "no-bar-lines": "C, F, G, C, F, F, C, G",
    "plus-chords": "C6, A7+5, Dm7, G+7",
    "roman": "C, F, G7, Am",
    "section-lines": "C, F, G, C",
    "section-prefix": "C, F, G, C",
    "seven-m": "C7M, F7M(9), Cm(7M)",
    "smart-quotes": "C, F, G, C, F",
    "spaced-quality": "Cmaj7, Fm7, Bb7",
    "tempo-words": "C, F",
    "trailing-remark": "C, F, G, C",
    "unknown-header": "C, F",
    "windows-1252": "C, C#°7, Dm7, Bø7",
}


@pytest.mark.parametrize(("name", "expected"), EXPECTED_BARS.items())
def test_typed_chart_has_expected_bars(name, expected, tmp_path):
    output_path = tmp_path / "chart.txt"
    run_bob("convert", CASES / f"{name}.txt", "--unfold", "-o", output_path)
    lines = [line for line in output_path.read_text().splitlines() if line.startswith("|")]
    assert ", ".join(bar.strip() for line in lines for bar in line.strip("|").split("|")) == expected


def test_directory_yields_each_chart_and_skips_prose(tmp_path):
    input_directory = tmp_path / "input"
    input_directory.mkdir()
    shutil.copy(CASES / "two-charts.txt", input_directory)
    shutil.copy(SHARED / "data/README.md", input_directory / "README.txt")
    run_bob("convert", input_directory, "-o", tmp_path / "{}.txt")
    assert len(list(tmp_path.glob("*.txt"))) == 2
