"""Checks that BoB reads back its tables of notes, and reads other programs' MIDI files."""

import pytest
from common import DATA, SHARED, read_csv_rows, run_bob

CASES = SHARED / "cases/other"


@pytest.mark.parametrize("corpus", ["omnibook", "chorales/kern", "formats/midi-partitura"])
def test_table_is_read_back_with_the_same_notes(corpus, tmp_path):
    run_bob("convert", DATA / corpus, "--part", "all", "-o", tmp_path / "first.csv")
    run_bob("convert", tmp_path / "first.csv", "--part", "all", "-o", tmp_path / "second.csv")
    expected_rows = read_csv_rows(tmp_path / "first.csv")
    for row, expected in zip(read_csv_rows(tmp_path / "second.csv"), expected_rows, strict=True):
        for column in ("piece", "pitch", "velocity"):
            assert row[column] == expected[column]
        for column, tolerance in (("onset", 1e-4), ("duration", 1e-3), ("seconds", 0.011)):
            assert float(row[column]) == pytest.approx(float(expected[column]), abs=tolerance)


def test_utf8_title_is_decoded(tmp_path):
    run_bob("convert", CASES / "utf8-title.mid", "-o", tmp_path / "notes.csv")
    assert read_csv_rows(tmp_path / "notes.csv")[0]["piece"] == "Corcovado \u2013 Café"


def test_soloist_is_taken_and_named(tmp_path):
    path = CASES / "solo-over-piano.mid"
    assert "Tenor Sax" in run_bob("transcribe", path, "-o", tmp_path / "notes.csv").stderr
    assert len(read_csv_rows(tmp_path / "notes.csv")) == 156
    assert "Tenor Sax" in run_bob("learn", path, "-o", tmp_path / "player.bob").stderr


def test_slices_have_every_note_of_block_chords(tmp_path):
    path = CASES / "block-chords.mid"
    run_bob("predict", path, "--slices", "--models", "stm", "-o", tmp_path / "notes.csv")
    assert len(read_csv_rows(tmp_path / "notes.csv")) == 24
