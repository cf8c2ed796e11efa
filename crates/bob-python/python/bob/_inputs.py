"""Conversion of paths, results and notes to the inputs that the native module takes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native, _notes
from ._errors import Error
from ._result import FilePath, Result, get_stem

if TYPE_CHECKING:
    from ._native import _Input

Source: TypeAlias = FilePath | Result | Iterable[Any]
"""A file, a directory, a result, notes, a table of notes, or a list or dictionary of those."""


def convert_inputs(source: Source) -> list[_Input]:
    """Return an input for each member of a list or dictionary, as if each were a command-line argument."""
    converted = _convert_source(source, "melody")
    if isinstance(converted, tuple) and isinstance(converted[1], list):
        return converted[1]
    return [converted]


def convert_input(source: Source) -> _Input:
    """Return one input, which is a group if `source` has several members."""
    inputs = convert_inputs(source)
    return inputs[0] if len(inputs) == 1 else ("the input", inputs)


def get_source_name(source: Source, default: str) -> str:
    """Return the stem of a path, the name of a result, or else `default`."""
    if isinstance(source, (str, os.PathLike)):
        return get_stem(source)
    return source.name if isinstance(source, Result) else default


def _convert_source(source: Any, default_name: str) -> _Input:
    if isinstance(source, (str, os.PathLike)):
        return os.fspath(source)
    if isinstance(source, Result):
        return (source.name, source._output)
    source = _notes.materialise_lists(source)
    if isinstance(source, (list, Mapping)) and not source:
        raise Error(f"{default_name}: the list is empty; expected at least one note or input")
    if pieces := _notes.convert_pieces(source, default_name):
        return (default_name, _native.create_music(pieces, {}))
    if isinstance(source, Mapping):
        return (default_name, [_convert_named_source(member, str(key)) for key, member in source.items()])
    if isinstance(source, list):
        numbered = enumerate(source, 1)
        return (default_name, [_convert_source(member, f"{default_name} {n}") for n, member in numbered])
    raise TypeError(f"expected a path, a BoB result, or a list or table of notes, got {source!r:.40}")


def _convert_named_source(source: Any, name: str) -> _Input:
    """Convert a dictionary's value. If it is a single piece, `name` replaces the piece's own name."""
    converted = _convert_source(source, name)
    if isinstance(converted, tuple) and isinstance(converted[1], _native.CommandOutput):
        return (name, converted[1].with_piece_name(name))
    members: list[_Input] = [converted]
    return (name, members)
