"""BoB's chords for real lead sheets, against an independent parse of their MusicXML."""

import re
import zipfile
from xml.etree import ElementTree

import mido
import pytest
from common import list_data_files, parse_pitch_class, run_bob

LEAD_SHEET_PATHS = list_data_files("lead-sheets/*.mxl")
CHORD_PREFIX = "chord: "


def parse_score(path):
    """Return the root element of the only score in the archive at `path`, ignoring its container."""
    with zipfile.ZipFile(path) as archive:
        [name] = [name for name in archive.namelist() if name.endswith(".xml") and "META-INF" not in name]
        return ElementTree.fromstring(archive.read(name))


def parse_note_name(harmony, tag, semitones):
    """Return the pitch class of the `root` or `bass` of `harmony` plus `semitones`, or None if it has none."""
    step = harmony.findtext(f"{tag}/{tag}-step")
    if step is None:
        return None
    return (parse_pitch_class(step) + int(harmony.findtext(f"{tag}/{tag}-alter") or 0) + semitones) % 12


def list_expected_changes(path):
    """Return the sounding root and bass of each chord in `path` that differs from the previous one."""
    changes = []
    previous_identity = None
    score = parse_score(path)
    semitones = int(score.findtext(".//transpose/chromatic") or 0)
    for harmony in score.iter("harmony"):
        notes = parse_note_name(harmony, "root", semitones), parse_note_name(harmony, "bass", semitones)
        degrees = [[child.text for child in degree] for degree in harmony.iter("degree")]
        identity = notes, harmony.findtext("kind"), degrees
        if identity != previous_identity:
            changes.append(notes)
        previous_identity = identity
    return changes


def parse_symbol(symbol):
    """Return the pitch classes of the root and the bass of a chord symbol. The bass may be None."""
    names = [re.match("[A-G][#b]*", text) for text in symbol.split("/")]
    root, *basses = [parse_pitch_class(name[0]) for name in names if name]
    return root, basses[0] if basses else None


def test_all_lead_sheets_are_present():
    assert len(LEAD_SHEET_PATHS) == 269


@pytest.mark.parametrize("path", LEAD_SHEET_PATHS, ids=lambda path: path.stem)
def test_every_chord_change_is_read(path, tmp_path):
    output_path = tmp_path / "tune.mid"
    run_bob("convert", path, "-o", output_path)
    texts = [message.text for message in mido.MidiFile(output_path).tracks[0] if message.type == "text"]
    symbols = [text.removeprefix(CHORD_PREFIX) for text in texts if text.startswith(CHORD_PREFIX)]
    assert [parse_symbol(symbol) for symbol in symbols] == list_expected_changes(path)
