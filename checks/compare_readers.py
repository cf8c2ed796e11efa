"""Compares the pitches and onsets that BoB reads with those that other programs read, piece by piece.

Where BoB and music21 differ, a third reader decides: abc2midi for ABC, and MuseScore for MusicXML.
"""

from __future__ import annotations

import argparse
import re
import tempfile
from collections import Counter
from enum import Enum
from pathlib import Path

import music21
from common import (
    EXIT_ERROR,
    CommandError,
    Notes,
    describe_difference,
    list_data_files,
    read_notes,
    split_abc_tunes,
)
from peers import convert_with_musescore, read_with_abc2midi, read_with_music21

FORMAT_NAMES = {
    ".xml": "MusicXML",
    ".mxl": "MusicXML",
    ".musicxml": "MusicXML",
    ".krn": "kern",
    ".abc": "ABC",
}
ABC_REPEAT_SIGN = re.compile(r"(:*\|+\]?:*|::)( *\[?\d(,\d)*)?|\[\d(,\d)*")


class Outcome(Enum):
    """The result of comparing the readers on one piece."""

    AGREE = "agree"
    CONFIRMED = "third reader agrees with BoB"
    DIFFER = "differ"
    PEER_FAILED = "peer cannot read"


def read_notes_or_empty(*arguments: object) -> Notes:
    """Like `read_notes`, but return an empty list if BoB rejects the file. A crash still raises."""
    try:
        return read_notes(*arguments)
    except CommandError as error:
        if error.status != EXIT_ERROR:
            raise
        return []


def strip_repeats(tune: str) -> str:
    """Remove the repeats, endings and part order from the ABC text `tune`, because abc2midi plays them."""
    lines = (line for line in tune.splitlines() if not line.startswith("P:"))
    return "\n".join(
        line if re.match(r"[A-Z]:[^|:]|%", line) else ABC_REPEAT_SIGN.sub("|", line) for line in lines
    )


def compare_nottingham(work_directory: Path, *, unfold: bool) -> Counter[Outcome]:
    """Compare BoB with abc2midi on every Nottingham tune, and print each difference."""
    outcomes: Counter[Outcome] = Counter()
    tune_path = work_directory / "tune.abc"
    options = ["--unfold"] if unfold else []
    for collection_path in list_data_files("nottingham/*.abc"):
        for tune in split_abc_tunes(collection_path):
            tune_path.write_text(tune)
            peer_notes = read_with_abc2midi(tune if unfold else strip_repeats(tune))
            difference = describe_difference(read_notes_or_empty(tune_path, *options), peer_notes)
            outcomes[Outcome.DIFFER if difference else Outcome.AGREE] += 1
            if difference:
                print(f"{collection_path.name} {tune.splitlines()[0]}: {difference}")
    return outcomes


def read_with_third_reader(path: Path, work_directory: Path) -> Notes:
    """Return the notes that abc2midi or MuseScore reads, or an empty list if neither can read `path`."""
    if path.suffix == ".krn":
        return []
    if path.suffix == ".abc":
        return read_with_abc2midi(strip_repeats(split_abc_tunes(path)[0]))
    converted_path = work_directory / "converted.musicxml"
    try:
        convert_with_musescore({path: converted_path})
        return read_with_music21(converted_path)
    except Exception:  # noqa: BLE001 (music21 raises many exception types)
        return []


def compare_with_music21(path: Path, work_directory: Path) -> tuple[Outcome, str | None]:
    """Return the outcome for the piece at `path`, and the description of any difference from music21."""
    bob_notes = read_notes_or_empty(path)
    try:
        peer_notes = read_with_music21(path)
    except Exception:  # noqa: BLE001 (music21 raises many exception types)
        return Outcome.PEER_FAILED, None
    if not bob_notes and not peer_notes:
        return Outcome.PEER_FAILED, None
    difference = describe_difference(bob_notes, peer_notes)
    if difference is None:
        return Outcome.AGREE, None
    is_confirmed = describe_difference(bob_notes, read_with_third_reader(path, work_directory)) is None
    return Outcome.CONFIRMED if is_confirmed else Outcome.DIFFER, difference


def list_music21_pieces(work_directory: Path) -> list[tuple[str, Path]]:
    """Return the name and path of each piece in music21's corpus. Each ABC tune gets a file of its own."""
    corpus_directory = Path(music21.__file__).parent / "corpus"
    pieces: list[tuple[str, Path]] = []
    for path in sorted(path for path in corpus_directory.rglob("*") if path.suffix in FORMAT_NAMES):
        name = str(path.relative_to(corpus_directory))
        if path.suffix != ".abc":
            pieces.append((name, path))
            continue
        for tune in split_abc_tunes(path):
            tune_path = work_directory / f"{len(pieces)}.abc"
            # music21 carries accidentals through the bar only in a file that declares its version.
            tune_path.write_text("%abc-2.1\n" + tune)
            pieces.append((f"{name} {tune.splitlines()[0]}", tune_path))
    return pieces


def compare_music21_corpus(work_directory: Path, stride: int) -> dict[str, Counter[Outcome]]:
    """Compare every `stride`-th piece of music21's corpus, and count the outcomes by format."""
    outcomes: dict[str, Counter[Outcome]] = {name: Counter() for name in FORMAT_NAMES.values()}
    for name, path in list_music21_pieces(work_directory)[::stride]:
        outcome, difference = compare_with_music21(path, work_directory)
        outcomes[FORMAT_NAMES[path.suffix]][outcome] += 1
        if outcome is Outcome.DIFFER:
            print(f"{name}: {difference}", flush=True)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="compare every Nth piece of music21's corpus")
    stride = parser.parse_args().every
    with tempfile.TemporaryDirectory() as directory:
        results = compare_music21_corpus(Path(directory), stride)
        results["Nottingham as written"] = compare_nottingham(Path(directory), unfold=False)
        results["Nottingham unfolded"] = compare_nottingham(Path(directory), unfold=True)
    for name, outcomes in results.items():
        counts = {outcome.value: count for outcome, count in outcomes.items()}
        print(f"{name}: {counts}")


if __name__ == "__main__":
    main()
