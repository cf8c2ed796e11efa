"""Conversion of lists and tables of notes to the columns that the native module takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, groupby, pairwise
from numbers import Number
from os import PathLike
from typing import Any, NamedTuple

from ._errors import Error
from ._result import Result

NOTE_FORMS = "a pitch, (pitch, duration), (onset, duration, pitch) or (onset, duration, pitch, velocity)"

_FIELDS_BY_TUPLE_LENGTH = {
    2: ("pitch", "duration"),
    3: ("onset", "duration", "pitch"),
    4: ("onset", "duration", "pitch", "velocity"),
}
_TABLE_COLUMNS = ("onset", "duration", "pitch", "velocity", "piece", "part")
_DEFAULT_DURATION_BEATS = 1.0


class PartColumns(NamedTuple):
    """The notes of one part, without rests. Times are in quarter notes."""

    name: str
    onsets: list[float]
    durations: list[float]
    pitches: list[float]
    velocities: list[float] | None


class PieceColumns(NamedTuple):
    """The parts of one piece."""

    title: str
    parts: list[PartColumns]


def materialise_lists(value: Any) -> Any:
    """Replace each array, generator or other iterable in `value` with a list, down to the notes."""
    if isinstance(value, (str, bytes, PathLike, Result)) or _is_table(value):
        return value
    if isinstance(value, Mapping):
        return {key: materialise_lists(member) for key, member in value.items()}
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, Iterable):
        return value
    members = list(value)
    return members if _is_melody(members) else [materialise_lists(member) for member in members]


def convert_pieces(value: Any, title: str) -> list[PieceColumns] | None:
    """Convert a table, a melody, or a list or dictionary of melodies. Return None for anything else.

    `value` must come from `materialise_lists`. `title` names the pieces that have no name of their own.
    """
    if _is_table(value):
        return _convert_table(value, title)
    if _is_melody(value):
        return [_convert_melody(value, title)]
    if isinstance(value, Mapping):
        melodies = {str(name): member for name, member in value.items()}
    elif isinstance(value, list):
        melodies = {f"{title} {number}": member for number, member in enumerate(value, 1)}
    else:
        return None
    if not melodies or not all(map(_is_melody, melodies.values())):
        return None
    lengths = {len(melody) for melody in melodies.values()}
    if isinstance(value, list) and len(lengths) == 1 and lengths <= _FIELDS_BY_TUPLE_LENGTH.keys():
        raise Error(
            f"{title}: lists of length {lengths.pop()} could be notes or melodies; "
            "write notes as tuples, or put melodies in a dict"
        )
    return [_convert_melody(melody, name) for name, melody in melodies.items()]


def _is_table(value: object) -> bool:
    return "pitch" in value if isinstance(value, Mapping) else hasattr(value, "columns")


def _is_melody(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], (Number, tuple, type(None)))


def _convert_melody(notes: list[Any], title: str) -> PieceColumns:
    columns: Mapping[str, Sequence[Any]] = {"pitch": notes}
    if isinstance(notes[0], tuple):
        length = len(notes[0])
        is_uniform = all(isinstance(note, tuple) and len(note) == length for note in notes)
        if length not in _FIELDS_BY_TUPLE_LENGTH or not is_uniform:
            raise Error(f"{title}: expected every note to have the same form, one of {NOTE_FORMS}")
        columns = dict(zip(_FIELDS_BY_TUPLE_LENGTH[length], zip(*notes, strict=True), strict=True))
    return PieceColumns(title, [_convert_part("", columns, title)])


def _convert_table(table: Any, title: str) -> list[PieceColumns]:
    """Group the rows of `table` by their `piece` and `part`, in order of first appearance."""
    if "pitch" not in table:
        raise Error(f"{title}: expected a table with a column named pitch")
    if "dur" in table and "duration" not in table:
        raise Error(f"{title}: found a column named dur; expected duration, in quarter notes")
    columns = {name: _to_list(table[name]) for name in _TABLE_COLUMNS if name in table}
    row_count = len(columns["pitch"])
    if row_count == 0 or any(len(column) != row_count for column in columns.values()):
        lengths = {name: len(column) for name, column in columns.items()}
        raise Error(f"{title}: expected non-empty columns of equal length, got the lengths {lengths}")

    piece_names = columns.pop("piece", [title] * row_count)
    part_names = columns.pop("part", [""] * row_count)
    row_indices: dict[str, dict[str, list[int]]] = {}
    for index, (piece_name, part_name) in enumerate(zip(piece_names, part_names, strict=True)):
        row_indices.setdefault(str(piece_name), {}).setdefault(str(part_name), []).append(index)

    pieces = []
    for piece_name, indices_by_part in row_indices.items():
        parts = []
        for part_name, indices in indices_by_part.items():
            rows = {name: [column[index] for index in indices] for name, column in columns.items()}
            part = _convert_part(part_name, rows, piece_name)
            _check_onsets_do_not_restart(part.onsets, piece_name)
            parts.append(part)
        pieces.append(PieceColumns(piece_name, parts))
    return pieces


def _check_onsets_do_not_restart(onsets: list[float], title: str) -> None:
    """Reject an onset that recurs after a different one, which means that melodies were concatenated."""
    distinct_runs = [onset for onset, _ in groupby(onsets)]
    if len(set(distinct_runs)) < len(distinct_runs):
        raise Error(
            f"{title}: the onsets restart; name each melody in the column piece, or each voice in part"
        )


def _to_list(values: Any) -> list[Any]:
    """Return the items of a column, or an empty list if `values` is a scalar."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else []


def _convert_part(name: str, columns: Mapping[str, Sequence[Any]], title: str) -> PartColumns:
    """Fill in missing onsets and durations, and remove the rests, whose pitch is None.

    By default a note starts when the previous one ends. It lasts until the next onset if onsets are given,
    and otherwise for a quarter note.
    """
    pitches = columns["pitch"]

    def convert_numbers(column_name: str, values: Iterable[Any]) -> list[float]:
        try:
            return list(map(float, values))
        except (TypeError, ValueError, OverflowError) as error:
            raise Error(f"{title}: expected each {column_name} to be a number: {error}") from None

    def remove_rests(column_name: str, values: Iterable[Any]) -> list[float]:
        pairs = zip(values, pitches, strict=False)
        return convert_numbers(column_name, [value for value, pitch in pairs if pitch is not None])

    if "duration" in columns:
        durations = convert_numbers("duration", columns["duration"])
    elif "onset" in columns:
        onsets = convert_numbers("onset", columns["onset"])
        intervals = {onset: next_onset - onset for onset, next_onset in pairwise(sorted(set(onsets)))}
        durations = [intervals.get(onset, _DEFAULT_DURATION_BEATS) for onset in onsets]
    else:
        durations = [_DEFAULT_DURATION_BEATS] * len(pitches)
    return PartColumns(
        name,
        remove_rests("onset", columns.get("onset", accumulate(durations, initial=0.0))),
        remove_rests("duration", durations),
        remove_rests("pitch", pitches),
        remove_rests("velocity", columns["velocity"]) if "velocity" in columns else None,
    )
