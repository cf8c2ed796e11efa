"""Engraved scores, checked for collisions and read back from their geometry."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import pytest
from collisions import find_collisions, find_layout_errors, parse_shapes
from common import DATA, list_data_files, read_note_tables, run_bob

OMNIBOOK_PATHS = list_data_files("omnibook/*.xml")
# The alteration in semitones of each accidental, by SMuFL code point.
ALTERATIONS = {"E264": -2, "E260": -1, "E261": 0, "E262": 1, "E263": 2}
# The note on the top staff line under each clef, in diatonic steps above MIDI pitch 0.
CLEF_TOP_STEPS = {"E050": 45, "E052": 38, "E053": 52, "E062": 33, "E064": 26, "E065": 40}
NATURAL_PITCH_CLASSES = [0, 2, 4, 5, 7, 9, 11]
# The vertical distance between diatonic steps, in SVG units.
STEP_HEIGHT = 5


def engrave_scores(output_directory: Path, *arguments: object) -> list[Path]:
    """Convert the inputs in `arguments` to SVG, and return every SVG file in `output_directory`."""
    run_bob("convert", *arguments, "-o", output_directory / "{}.svg")
    return sorted(output_directory.glob("*.svg"))


def read_engraved_pitches(svg_path: Path) -> Iterator[int]:
    """Yield the written pitches, decoded from the clefs, key signatures, accidentals, noteheads and ties."""
    for staff in ElementTree.parse(svg_path).iterfind(".//{*}rect[@class='staff-line']/.."):
        tie_spans = []
        for tie in staff.iterfind("*[@class='tie']"):
            coordinates = re.findall(r"-?[\d.]+", tie.attrib["d"])
            tie_spans.append((float(coordinates[0]), float(coordinates[6])))
        top_step = 0
        pending_alteration = None
        key_alterations: dict[int, int] = {}
        bar_alterations: dict[int, int] = {}
        for element in sorted(staff.iterfind(".//*[@x]"), key=lambda element: float(element.attrib["x"])):
            x = float(element.attrib["x"])
            kind = element.attrib["class"].split()[0]
            code_point = element.get("href", "")[-4:]
            step = top_step - round(float(element.attrib["y"]) / STEP_HEIGHT)
            if kind == "clef":
                top_step = CLEF_TOP_STEPS[code_point]
            elif kind == "key-signature":
                key_alterations[step % 7] = ALTERATIONS[code_point]
            elif kind == "barline":
                bar_alterations.clear()
            elif kind == "accidental":
                pending_alteration = ALTERATIONS[code_point]
            elif kind == "notehead" and not any(start < x and -2 < end - x < 9 for start, end in tie_spans):
                if pending_alteration is not None:
                    bar_alterations[step] = pending_alteration
                    pending_alteration = None
                octave, letter = divmod(step, 7)
                alteration = bar_alterations.get(step, key_alterations.get(letter, 0))
                yield 12 * octave + NATURAL_PITCH_CLASSES[letter] + alteration


def test_omnibook_scores_have_no_collisions(tmp_path: Path) -> None:
    svg_paths = engrave_scores(tmp_path, *OMNIBOOK_PATHS)
    assert len(svg_paths) == 45
    assert find_layout_errors(svg_paths) == []


@pytest.mark.parametrize(
    ("first_index", "instrument", "semitones"),
    [(0, "concert", 0), (1, "bb", 2), (2, "tenor", 14), (3, "eb", 9), (4, "baritone", 21), (5, "bass", 0)],
)
def test_engraved_pitches_are_transposed_for_each_instrument(
    tmp_path: Path, first_index: int, instrument: str, semitones: int
) -> None:
    solo_paths = OMNIBOOK_PATHS[first_index::6]
    svg_paths = engrave_scores(tmp_path, *solo_paths, "--written-for", instrument)
    assert len(svg_paths) == len(solo_paths)
    assert find_layout_errors(svg_paths) == []
    expected = [[int(row["pitch"]) + semitones for row in rows] for rows in read_note_tables(*solo_paths)]
    assert [list(read_engraved_pitches(path)) for path in svg_paths] == expected


def test_performed_solos_trades_and_chorales_have_no_collisions(tmp_path: Path) -> None:
    source_paths = list_data_files("weimar/melody/*.csv")[::40] + list_data_files("chorales/kern/*.krn")[::40]
    for solo_path in OMNIBOOK_PATHS[::15]:
        run_bob("trade", solo_path, "--seed", 1, "-o", tmp_path / f"trade of {solo_path.stem}.svg")
    svg_paths = engrave_scores(tmp_path, *source_paths)
    assert len(svg_paths) == len(source_paths) + 3
    assert find_layout_errors(svg_paths) == []


@pytest.mark.parametrize(
    "kind", ["accidental", "augmentation", "chord-symbol", "flag", "rest", "stem", "tuplet", "beam", "tie"]
)
def test_find_collisions_detects_a_shape_moved_onto_a_notehead(tmp_path: Path, kind: str) -> None:
    [svg_path] = engrave_scores(tmp_path, DATA / "omnibook/Confirmation.xml")
    svg = svg_path.read_text()
    shapes = parse_shapes(svg)
    shape = next(shape for shape in shapes if shape.kind == kind)
    notehead = [shape for shape in shapes if shape.kind == "notehead"][-1]
    element = re.search(rf'<text class="{kind}".*?</text>|<(use|rect|path) class="{kind}[" ][^>]*>', svg)
    assert element
    transform = f"translate({notehead.left + 4 - shape.left} {notehead.top + 4 - shape.top})"
    edited_svg = svg.replace(element[0], f'<g transform="{transform}">{element[0]}</g>', 1)
    collisions = find_collisions(parse_shapes(edited_svg))
    assert any(kind in collision and "notehead" in collision for collision in collisions)
