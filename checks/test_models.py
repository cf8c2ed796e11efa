"""The default model on real corpora: information content, causality and classification accuracy."""

import json
import re

import pytest
from common import DATA, QUICK, run_bob, run_to_csv

CHORALES_DIRECTORY = DATA / "chorales/kern"


def measure_mean_bits(tmp_path, *arguments):
    """Return the mean over melodies of the information content per note that `bob predict` reports."""
    summary_path = tmp_path / "summary.json"
    run_bob("predict", *arguments, "-o", summary_path)
    return json.loads(summary_path.read_text())["mean_of_melodies"]


def measure_accuracy_percent(*class_paths):
    stdout = run_bob("classify", *class_paths, "--folds", 3 if QUICK else 10).stdout
    print(stdout)
    return float(re.search(r"Accuracy: ([\d.]+)%", stdout)[1])


def extract_distribution(row):
    return [float(value) for column, value in row.items() if column.startswith("cpitch.")]


def test_chorales_take_at_most_1_3_bits_per_note(tmp_path):
    mean_bits = measure_mean_bits(tmp_path, CHORALES_DIRECTORY, "--folds", DATA / "chorales/idyom/folds.csv")
    print(mean_bits)
    assert 0 < mean_bits <= 1.30


@pytest.mark.parametrize("corpus", ["nottingham", "weimar/melody", "omnibook", "nottingham/slip.abc"])
def test_default_model_beats_the_idyom_preset(corpus, tmp_path):
    arguments = [DATA / corpus, "--folds", 2 if QUICK else 10]
    default_bits = measure_mean_bits(tmp_path, *arguments)
    idyom_bits = measure_mean_bits(tmp_path, *arguments, "--preset", "idyom")
    print(f"{corpus}: {default_bits:.3f}, and {idyom_bits:.3f} with --preset idyom")
    assert 0 < default_bits < idyom_bits


@pytest.mark.parametrize("options", [[], ["--preset", "idyom", "--viewpoints", "cpint:dur,thr-cpint-fiph"]])
def test_every_distribution_sums_to_one(options, bach_corpus):
    arguments = [bach_corpus.test_directory, "--style", bach_corpus.style_path, "--distributions", *options]
    for row in run_to_csv("predict", *arguments):
        assert sum(extract_distribution(row)) == pytest.approx(1, abs=1e-5)


def test_prediction_depends_only_on_earlier_pitches(bach_corpus, tmp_path):
    original_path = tmp_path / "original.musicxml"
    altered_path = tmp_path / "altered.musicxml"
    for source_path in sorted(bach_corpus.test_directory.iterdir())[:6]:
        run_bob("convert", source_path, "--part", 1, "-o", original_path)
        # Change every note after the twentieth to an F.
        segments = original_path.read_text().split("<pitch>")
        segments[21:] = [re.sub("<step>.</step>", "<step>F</step>", text, count=1) for text in segments[21:]]
        altered_path.write_text("<pitch>".join(segments))
        original_rows, altered_rows = (
            run_to_csv("predict", path, "--style", bach_corpus.style_path, "--distributions")
            for path in (original_path, altered_path)
        )
        change_index = next(
            index for index, row in enumerate(original_rows) if row["cpitch"] != altered_rows[index]["cpitch"]
        )
        original = [extract_distribution(row) for row in original_rows]
        altered = [extract_distribution(row) for row in altered_rows]
        assert original[: change_index + 1] == altered[: change_index + 1]
        assert original[change_index + 1] != altered[change_index + 1]


def test_three_styles_are_classified_accurately():
    assert measure_accuracy_percent(CHORALES_DIRECTORY, DATA / "nottingham", DATA / "omnibook") >= 98


def test_ten_soloists_are_classified_accurately(soloist_directories):
    assert measure_accuracy_percent(*soloist_directories) >= 60


def test_twelve_tone_row_is_classified_as_none(bach_corpus, folk_corpus, tmp_path):
    tone_row = "=C =B ^F _e =G =d _A ^c =E =f _B, =A |"
    melody_path = tmp_path / "serial.abc"
    melody_path.write_text(f"X:1\nM:12/8\nL:1/8\nK:C\n{tone_row}{tone_row.swapcase().replace(',', '')}\n")
    [row] = run_to_csv(
        "classify", melody_path, "--style", bach_corpus.style_path, "--style", folk_corpus.style_path
    )
    assert row["style"] == "none"
