"""Helpers that the checks share: paths, running `bob`, and reading and comparing its notes."""

from __future__ import annotations

import csv
import os
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BOB = os.environ.get("BOB", str(ROOT / "target/release/bob"))
SHARED = Path(os.environ.get("BOB_SHARED", ROOT.parent / "shared"))
DATA = SHARED / "data"
# CI has time for only a sample of the slowest checks. The manual's figures come from full runs.
QUICK = "BOB_QUICK" in os.environ

# The exit statuses of `bob`. EXIT_PARTIAL means that it skipped some inputs that it could not read.
EXIT_SUCCESS = 0
EXIT_ERROR = 1
EXIT_PARTIAL = 3

# IDyOM's two larger systems of viewpoints.
VIEWPOINT_SYSTEMS = {
    "cw4": "cpintfref:cpint,cpint:ioi,cpitch,cpintfref:fib",
    "sysd": "cpintfiph,cpintfref:dur,cpint:inscale,cpint:dur-ratio,cpintfref:liph,thr-cpint-fiph,"
    "cpitch:dur,cpintfref:cpintfip,cpintfref:mode,cpint:dur",
}

# Pairs of an onset in quarter notes and a MIDI pitch.
Notes = list[tuple[float, int]]
# One row of a CSV file, by column name.
Row = dict[str, str]


class CommandError(RuntimeError):
    """`bob` exited with an unexpected status."""

    def __init__(self, result: subprocess.CompletedProcess[str]) -> None:
        super().__init__(f"{' '.join(result.args)} exited with status {result.returncode}: {result.stderr}")
        self.status = result.returncode


def run_bob(
    *arguments: object, expected_statuses: Collection[int] = (EXIT_SUCCESS,)
) -> subprocess.CompletedProcess[str]:
    """Run `bob`, and raise `CommandError` unless its exit status is in `expected_statuses`."""
    result = subprocess.run([BOB, *map(str, arguments)], check=False, capture_output=True, text=True)
    if result.returncode not in expected_statuses:
        raise CommandError(result)
    return result


def run_expecting_error(*arguments: object) -> str:
    """Run `bob`, require that it exits with `EXIT_ERROR`, and return its standard error."""
    return run_bob(*arguments, expected_statuses=(EXIT_ERROR,)).stderr


def read_csv_rows(path: Path) -> list[Row]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def run_to_csv(*arguments: object) -> list[Row]:
    """Run `bob` with a temporary CSV file as its output, and return the rows. There must be at least one."""
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory, "notes.csv")
        run_bob(*arguments, "-o", output_path)
        rows = read_csv_rows(output_path)
    if not rows:
        raise ValueError(f"bob {' '.join(map(str, arguments))} wrote no rows")
    return rows


def read_note_tables(*arguments: object) -> list[list[Row]]:
    """Return the rows that `bob convert` writes for `arguments`, as one list for each piece."""
    tables: list[list[Row]] = []
    for row in run_to_csv("convert", *arguments):
        if row["note"] == "1":
            tables.append([])
        tables[-1].append(row)
    return tables


def read_notes(*arguments: object) -> Notes:
    """Return the pitched notes of all parts of the piece that `bob convert` reads from `arguments`."""
    rows = run_to_csv("convert", *arguments, "--part", "all")
    return [(float(row["onset"]), int(row["pitch"])) for row in rows]


def normalise_notes(notes: Notes) -> set[tuple[float, int]]:
    """Shift `notes` so that the first onset is 0, and merge unisons."""
    first_onset = min(notes)[0]
    return {(round(onset - first_onset, 4), pitch) for onset, pitch in notes}


def find_unmatched_notes(notes: Notes, other_notes: Notes, tolerance: float) -> Notes:
    """Return the normalised `notes` that `other_notes` lacks, within `tolerance` quarter notes."""
    own_set = normalise_notes(notes)
    other_set = normalise_notes(other_notes)
    other_onsets_by_pitch: dict[int, list[float]] = {}
    for onset, pitch in other_set - own_set:
        other_onsets_by_pitch.setdefault(pitch, []).append(onset)
    return [
        (onset, pitch)
        for onset, pitch in own_set - other_set
        if all(abs(onset - other_onset) > tolerance for other_onset in other_onsets_by_pitch.get(pitch, []))
    ]


def describe_difference(bob_notes: Notes, peer_notes: Notes, tolerance: float = 0.01) -> str | None:
    """Describe the earliest note that only one list has, or return None if the lists agree.

    An empty list never agrees, so that two readers that both fail do not pass a check.
    """
    if not bob_notes or not peer_notes:
        return f"BoB has {len(bob_notes)} notes, and the peer has {len(peer_notes)}"
    unmatched = [(*note, "BoB") for note in find_unmatched_notes(bob_notes, peer_notes, tolerance)]
    unmatched += [(*note, "the peer") for note in find_unmatched_notes(peer_notes, bob_notes, tolerance)]
    if not unmatched:
        return None
    onset, pitch, reader = min(unmatched)
    return f"only {reader} has pitch {pitch} at {onset} ({len(unmatched)} of {len(bob_notes)} notes differ)"


def split_abc_tunes(path: Path) -> list[str]:
    """Return the text of each tune in the ABC file at `path`."""
    tunes: list[str] = []
    for line in path.read_text(errors="replace").splitlines(keepends=True):
        if line.startswith("X:"):
            tunes.append("")
        if tunes:
            tunes[-1] += line
    return tunes


def list_data_files(pattern: str) -> list[Path]:
    """Return the sorted paths under `DATA` that match the glob `pattern`.

    There must be at least one, because pytest skips a test that is parametrised over an empty list.
    """
    paths = sorted(DATA.glob(pattern))
    if not paths:
        raise FileNotFoundError(
            f"no file in {DATA} matches {pattern}; set BOB_SHARED to its parent directory"
        )
    return paths


def parse_pitch_class(name: str) -> int:
    """Return the pitch class of the note name that starts `name`, such as Bb or the F# of the key F#m."""
    return ("C D EF G A B".index(name[0]) + name[1:].count("#") - name[1:].count("b")) % 12
