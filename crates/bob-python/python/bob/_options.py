"""Conversion of keyword arguments to the values that the native module takes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from ._errors import Error, OptionError
from ._inputs import convert_input, convert_inputs
from ._notes import materialise_lists
from ._result import FilePath, Result

if TYPE_CHECKING:
    from ._native import _Options, _OptionValue

Spans: TypeAlias = str | int | range | Iterable[str | int | range]
"""Numbers and ranges counted from 1: "2-13,26", or `[range(2, 14), 26]`."""

PitchRange: TypeAlias = str | range | Iterable[str | int]
"""The lowest and highest pitch: "C4-G5", `("C4", "G5")`, `(60, 79)` or `range(60, 80)`."""

Pins: TypeAlias = Spans | Mapping[Any, str | int]
"""Notes and their pitches: "1=G4,9=D", or `{1: "G4", 9: "D"}`."""

Viewpoints: TypeAlias = str | Iterable[str | Iterable[str]]
"""Viewpoints and links: "cpitch,cpint:dur", or `["cpitch", ("cpint", "dur")]`."""

Folds: TypeAlias = int | FilePath | Iterable[Any]
"""A count, "loo", a CSV file, or a dictionary, Series or DataFrame that gives each name's fold."""


def convert_options(arguments: Mapping[str, Any], *excluded: str) -> _Options:
    """Convert a function's `arguments`, except for those that are None or whose names are `excluded`."""
    return {
        keyword: _CONVERTERS.get(keyword, convert_value)(value)
        for keyword, value in arguments.items()
        if value is not None and keyword not in excluded
    }


def convert_value(value: Any) -> bool | int | float | str:
    """Return a boolean or a number as itself, and anything else in the option's text notation."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, (int, float)) else _format_notation(value)


def _format_notation(value: Any) -> str:
    """Format a range as `first-last`, a dictionary as `key=value` pairs, and a list with commas."""
    if isinstance(value, range):
        if value.step != 1:
            raise OptionError(f"invalid value {value}: expected a range with a step of 1")
        return f"{value.start}-{value.stop - 1}"
    if isinstance(value, Mapping):
        return ",".join(f"{_format_notation(key)}={_format_notation(item)}" for key, item in value.items())
    if isinstance(value, Iterable) and not isinstance(value, (str, bytes, Result)):
        return ",".join(map(_format_notation, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _convert_viewpoints(viewpoints: Any) -> _OptionValue:
    """Convert a list of viewpoints, in which a nested list is a link, as in IDyOM."""
    viewpoints = materialise_lists(viewpoints)
    if isinstance(viewpoints, list):
        viewpoints = [
            ":".join(map(str, item)) if isinstance(item, (list, tuple)) else item for item in viewpoints
        ]
    return convert_value(viewpoints)


def _convert_folds(folds: Any) -> _OptionValue:
    """Convert a DataFrame, a Series or a dictionary to pairs of a name and a label."""
    if hasattr(folds, "columns"):
        frame = folds if "name" in folds.columns else folds.reset_index()
        if "name" not in frame.columns or "fold" not in frame.columns:
            raise Error(f"`folds`: expected the columns name and fold, got {list(folds.columns)}")
        # A missing label becomes an empty one, which the library rejects.
        labels = frame["fold"].astype(str).where(frame["fold"].notna(), "")
        return [(str(name), label) for name, label in zip(frame["name"], labels, strict=True)]
    if hasattr(folds, "items"):
        return [(str(name), "" if label is None else str(label)) for name, label in folds.items()]
    if isinstance(materialise_lists(folds), list):
        raise OptionError(
            'invalid list for `folds`: expected a number, "loo", a file, or a dictionary of each name\'s fold'
        )
    return convert_value(folds)


_CONVERTERS: dict[str, Callable[[Any], _OptionValue]] = {
    "chart": convert_input,
    "chords": convert_input,
    "folds": _convert_folds,
    "from_": convert_input,
    "player": convert_input,
    "pretrain": convert_inputs,
    "style": convert_input,
    "viewpoints": _convert_viewpoints,
}
