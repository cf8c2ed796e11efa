"""Music that is given as lists, tables and dictionaries."""

import pickle
import xml.etree.ElementTree
from fractions import Fraction
from pathlib import Path
from typing import Any

import bob
import numpy
import pandas
import pytest
from support import BLUES, CANTUS, HYMNS, MELODY_PITCHES, SOLOS, run_expecting_success

pytestmark = pytest.mark.filterwarnings("error")


def test_dictionary_keys_rename_single_pieces() -> None:
    corpus = bob.read(HYMNS)
    renamed = bob.read({"first": corpus[0], "table": pandas.DataFrame(corpus[1].notes)})
    assert renamed.pieces["piece"] == ["first", "table"]
    assert "first" in renamed


def test_missing_duration_extends_to_the_next_onset() -> None:
    assert bob.Music({"pitch": [60, 62, 64], "onset": [0, 0.5, 2]}).notes["duration"] == [0.5, 1.5, 1]


def test_parse_keeps_a_name_that_contains_a_dot() -> None:
    assert bob.Music.parse("| C7 |", name="St. Louis").pieces["piece"] == ["St. Louis"]


@pytest.mark.parametrize(
    "notes",
    [
        MELODY_PITCHES,
        tuple(MELODY_PITCHES),
        numpy.array(MELODY_PITCHES),
        pandas.Series(MELODY_PITCHES),
        [(pitch, 1) for pitch in MELODY_PITCHES],
        [(Fraction(onset), 1.0, pitch) for onset, pitch in enumerate(MELODY_PITCHES)][::-1],
        [(onset, 1, pitch, 80) for onset, pitch in enumerate(MELODY_PITCHES)],
        {"pitch": MELODY_PITCHES},
        {"melody": MELODY_PITCHES},
        pandas.DataFrame({"onset": range(16), "pitch": MELODY_PITCHES, "other": "x"}, index=range(16, 0, -1)),
    ],
    ids=lambda notes: type(notes).__name__,
)
def test_every_form_of_notes_matches_the_file(notes: Any, hymn_style: bob.Style) -> None:
    # These viewpoints ignore the key, which the file states and the notes do not.
    viewpoints = "cpitch,cpint:dur,cpint:posinbar"
    expected = bob.predict("melody.abc", style=hymn_style, preset="idyom", viewpoints=viewpoints)
    assert bob.predict(notes, style=hymn_style, preset="idyom", viewpoints=viewpoints) == expected
    assert bob.read(notes).notes | {"part": []} == bob.read("melody.abc").notes | {"part": []}


def test_notes_with_metadata_match_the_file(hymn_style: bob.Style) -> None:
    abc = 'X:1\nT:melody\nM:3/4\nL:1/4\nQ:1/4=90\nK:Dm\nA|"Dm"d (3e/f/e/ z|"Gm"B2 "A7"^c|"Dm"d3|]\n'
    notes = [(69, 1), (74, 1), (76, 1 / 3), (77, 0.333333), (76, 1 / 3), (None, 1), (70, 2), (73, 1), (74, 3)]
    from_notes = bob.Music(notes, key="Dm", meter="3/4", tempo=90, pickup=1, chords="| Dm | Gm / A7 | Dm |")
    from_abc = bob.Music.parse(abc)
    assert from_notes.pieces == from_abc.pieces
    assert from_notes.chords == from_abc.chords
    assert from_notes.chords["chord"] == ["Dm", "Gm", "A7", "Dm"]
    assert from_notes.render("csv") == from_abc.render("csv")
    assert bob.predict(from_notes, style=hymn_style) == bob.predict(from_abc, style=hymn_style)


def test_solo_from_a_table_is_learned_and_traded_like_the_file() -> None:
    from_file = bob.read(SOLOS, piece=1)
    from_table = bob.Music(pandas.DataFrame(from_file.notes), key="Bb", tempo=168)
    chart = bob.Music.parse(Path(BLUES).read_bytes())
    expected_views = bob.learn(from_file, chart=BLUES).report()["views"]
    assert bob.learn(from_table, chart=chart).report()["views"] == expected_views
    run_expecting_success("trade SOLOS --piece 1 --chart BLUES --seed 3 -o expected.mid")
    assert bob.trade(from_table, chart=chart, seed=3).render("mid") == Path("expected.mid").read_bytes()


def test_table_round_trip_keeps_pieces_and_parts() -> None:
    def sort_notes(notes: dict[str, list[Any]]) -> Any:
        frame = pandas.DataFrame(notes).drop(columns=["seconds", "note"])
        return frame.sort_values(["piece", "part", "onset"], ignore_index=True)

    original = bob.read(HYMNS, part="all").notes
    assert set(original["part"]) == {"Melody", "Bass"}
    assert len(set(original["piece"])) == 4
    round_trip = bob.read(pandas.DataFrame(original), part="all").notes
    pandas.testing.assert_frame_equal(sort_notes(original), sort_notes(round_trip))


def test_off_grid_notes_are_quantised_as_a_performance() -> None:
    played = [(onset + 0.013 * (onset % 3), 0.937, pitch) for onset, pitch in enumerate(MELODY_PITCHES)]
    assert bob.read(played).notes["onset"] == [onset for onset, *_ in played]
    assert bob.transcribe(played).notes["onset"] == list(range(16))


def test_corpus_can_mix_lists_generators_and_files() -> None:
    corpus = bob.read([(pitch + 2 for pitch in MELODY_PITCHES), CANTUS, {"scale": MELODY_PITCHES}])
    assert corpus.pieces["piece"] == ["melody 1", "cantus", "scale"]
    assert corpus[0].notes["pitch"] == [pitch + 2 for pitch in MELODY_PITCHES]
    assert [piece.name for piece in corpus[::-1]] == ["scale", "cantus", "melody 1"]
    assert corpus[["scale", -3]].pieces["piece"] == ["scale", "melody 1"]
    with pytest.raises(IndexError):
        corpus[3]


@pytest.mark.parametrize(
    ("notes", "expected"),
    [
        ([60, 128], "melody: .*128"),
        ([60, 60.5], r"pitch.* 60\.5"),
        ([60, float("nan")], "pitch.* NaN"),
        ([60, "C4"], "expected each pitch to be a number"),
        ([(60, 0)], "duration.* 0"),
        ([(60, 1e-9)], r"at least 0\.001"),
        ([], "the list is empty"),
        ([MELODY_PITCHES, []], "melody 2: the list is empty"),
        ([(-1, 1, 60)], "onset.* -1"),
        ([(0, 1, 60, 0)], "velocity.* 0"),
        ([(60, float("inf"))], "limit"),
        ([(60, 1), 62], "expected every note to have the same form"),
        ([[0, 1, 60], [1, 1, 62]], "could be notes or melodies"),
        ([None], "no notes"),
        ({"pitch": [60, 62, 64, 65], "onset": [0, 1, 0, 1]}, "the onsets restart"),
        ({"pitch": [60], "dur": [2]}, "expected duration"),
        ({"pitch": [60], "onset": [0, 1]}, "of equal length"),
        (pandas.DataFrame({"midi": [60]}), "a column named pitch"),
    ],
)
def test_invalid_notes_are_rejected_with_the_cause(notes: Any, expected: str) -> None:
    with pytest.raises(bob.Error, match=expected):
        bob.read(notes)


def test_names_stay_literal_in_tables_and_html() -> None:
    corpus = bob.Music(dict.fromkeys(["007", '=1,"2"\n3', "<script>"], MELODY_PITCHES))
    predictions = bob.predict(corpus, models="stm")
    expected_names = ["007", '=1,"2" 3', "<script>"]
    assert corpus.pieces["piece"] == expected_names
    assert predictions["melody.name"][:: len(MELODY_PITCHES)] == expected_names
    for html in (corpus._repr_html_(), predictions._repr_html_(), bob.patterns(corpus)._repr_html_()):
        assert html is not None
        assert "<img" in html
        assert "<script" not in html
    svg = xml.etree.ElementTree.fromstring(corpus[2]._repr_svg_() or "")
    assert "<script>" in "".join(svg.itertext())
    assert pickle.loads(pickle.dumps(predictions)) == predictions
