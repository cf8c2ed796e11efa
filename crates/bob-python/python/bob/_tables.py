"""The results that are tables."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from . import _display, _native
from ._result import RenderableResult

if TYPE_CHECKING:
    from typing_extensions import Self


class Table(RenderableResult, dict[str, list[Any]]):
    """A dictionary of columns, which `pandas.DataFrame` accepts."""

    @classmethod
    def _from_table_output(cls, output: _native.CommandOutput) -> Self:
        table = cls._from_output(output, cls.__name__.lower())
        table.update(output.to_table())
        return table

    def __str__(self) -> str:
        return self._output.format_summary()

    def __repr__(self) -> str:
        return f"{_display.truncate_lines(str(self))}\nColumns: {', '.join(self)}"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle and copy the table as a plain dictionary, because the native result cannot be."""
        return dict, (list(self.items()),)

    def _draw_first_pieces(self) -> str:
        piece_count = self._output.piece_count
        first_pieces = self._output.select_pieces(range(min(piece_count, _display.MAX_DRAWN_PIECES)))
        image = _display.embed_svg(first_pieces.encode_as("first.svg", None), self.name)
        return image + _display.format_truncation_notice(piece_count)


class Predictions(Table):
    """A dictionary of IDyOM's columns, with a row for each note. A notebook plots the surprise.

    The columns are melody.id, melody.name, note.id, cpitch, probability, ic and entropy, and any that the
    options add. It is saved as .csv, a .json summary, or .html or .svg plots.
    """

    @property
    def mean_of_notes(self) -> float:
        """The mean surprise of all notes, in bits a note."""
        return self._output.average_over_notes()

    @property
    def mean_of_melodies(self) -> float:
        """The mean of each melody's mean surprise, in bits a note. This is the figure that IDyOM reports."""
        return self._output.average_over_melodies()

    def _repr_html_(self) -> str:
        return _display.embed_text(repr(self)) + self._draw_first_pieces()


class Classification(Table):
    """A dictionary of columns, with a row for each piece. It is saved as .csv.

    The columns are melody.id, melody.name, notes and style, and then posterior.NAME and bits.NAME for each
    style and for none. With `folds`, the column class holds the true class.
    """


class Patterns(Table):
    """A dictionary of columns, with a row for each note of each occurrence. A notebook marks the score.

    The columns are piece, pattern, level, bits, occurrence, note, onset and pitch. It is saved as .csv,
    .json, .html or .svg.
    """

    @property
    def pieces(self) -> list[dict[str, Any]]:
        """The name and patterns of each piece, nested as in `bob patterns --json`."""
        return list(json.loads(self.render("json"))["pieces"])

    def _repr_html_(self) -> str:
        return self._draw_first_pieces()
