"""Pieces of music."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, SupportsIndex

from . import _display, _native, _notes
from ._errors import Error
from ._options import convert_value
from ._result import Columns, RenderableResult


class Music(RenderableResult):
    """One or more pieces that were read, listed or composed. A notebook draws them as a score.

    It is a sequence of pieces: `len(music)`, `music[0]`, `music["Title"]`, `music[:10]`, `music[[3, 5]]`.
    It is saved as .mid, .wav, .musicxml, .mxl, .abc, .html, .svg, .csv or a .txt chart. `{}` in the file's
    name stands for each piece's name, and gives a file for each piece.

    `notes` is a list whose items all have one of these forms, with MIDI pitches and times in quarter notes:

        60                      consecutive quarter notes, where None is a rest
        (60, 0.5)               pitch and duration
        (0, 0.5, 60)            onset, duration and pitch
        (0, 0.5, 60, 90)        onset, duration, pitch and velocity

    `notes` may also be a table, such as a DataFrame, with the column `pitch` and any of `onset`, `duration`,
    `velocity`, `piece` and `part`; or a list of melodies; or a dictionary of melodies by name. If any time
    is not a simple fraction, the notes are a performance, and are quantised as a MIDI take is.

    `key`, such as "Dm", is estimated from the notes by default. `pickup` is the number of quarter notes
    before the first full bar. `chords` holds the bars of a text chart, as in "| C | Dm7 G7 |".
    """

    def __init__(
        self,
        notes: Iterable[Any],
        *,
        title: str = "melody",
        key: str | None = None,
        meter: str = "4/4",
        tempo: float | None = None,
        pickup: float = 0,
        chords: str | None = None,
    ) -> None:
        pieces = _notes.convert_pieces(_notes.materialise_lists(notes), title)
        if not pieces:
            raise Error(f"{title}: expected notes, each {_notes.NOTE_FORMS}; use bob.read to open files")
        metadata = {"key": key, "meter": meter, "tempo": tempo, "pickup": float(pickup), "chords": chords}
        self._output = _native.create_music(
            pieces,
            {keyword: convert_value(value) for keyword, value in metadata.items() if value is not None},
        )
        self.name = title

    @classmethod
    def parse(cls, contents: str | bytes, name: str = "music") -> Music:
        """Read the contents of a file in any format but audio, as in `Music.parse("| C7 | F7 |")`."""
        data = contents.encode() if isinstance(contents, str) else contents
        return cls._from_output(_native.parse_music(name, data), name)

    @property
    def notes(self) -> Columns:
        """The pitched notes, in the columns piece, note, onset, duration, seconds, pitch, velocity and part.

        For music from `read`, the table has only the melody unless `part="all"` was given.
        """
        return self._output.to_table()

    @property
    def chords(self) -> Columns:
        """The chord changes, in the columns piece, bar, onset, duration and chord."""
        return self._output.to_chord_table()

    @property
    def pieces(self) -> Columns:
        """The columns piece, title, key, meter, tempo and bars, and also bits if a model made the music."""
        return {name: list(column) for name, column in self._piece_table.items()}

    @property
    def seed(self) -> int | None:
        """The seed that reproduces the music, or None if no random choice was made."""
        return self._output.seed

    @property
    def performance(self) -> Music:
        """The music as it is played. For a trade, that includes the swing and the band."""
        return Music._from_output(self._output.to_performances(), self.name)

    @cached_property
    def _piece_table(self) -> Columns:
        return self._output.to_piece_table()

    @cached_property
    def _indices_by_name(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self._piece_table["piece"])}

    def __len__(self) -> int:
        return self._output.piece_count

    def __iter__(self) -> Iterator[Music]:
        return (self[index] for index in range(len(self)))

    def __contains__(self, name: object) -> bool:
        return name in self._indices_by_name

    def __getitem__(self, selection: SupportsIndex | str | slice | Iterable[SupportsIndex | str]) -> Music:
        if isinstance(selection, slice):
            indices = list(range(len(self))[selection])
        else:
            keys = _notes.materialise_lists(selection)
            indices = [self._resolve_index(key) for key in (keys if isinstance(keys, list) else [keys])]
        name = self._piece_table["piece"][indices[0]] if len(indices) == 1 else self.name
        return Music._from_output(self._output.select_pieces(indices), name)

    def _resolve_index(self, key: Any) -> int:
        """Convert a piece's name, or an index that may be negative, to an index from 0."""
        if isinstance(key, bool):
            raise TypeError(f"expected an index or a name, got {key}; boolean masks are not supported")
        if isinstance(key, str):
            if key not in self:
                raise KeyError(f"no piece is named {key!r}; .pieces lists the names")
            return self._indices_by_name[key]
        index = operator.index(key)
        if not -len(self) <= index < len(self):
            raise IndexError(f"piece index {index} is out of range for {len(self)} pieces")
        return index % len(self)

    def __repr__(self) -> str:
        first = {name: column[0] for name, column in self._piece_table.items()}
        if len(self) == 1:
            return "<Music {piece!r}: {bars} bars of {meter} in {key}>".format_map(first)
        return f"<Music: {len(self)} pieces, from {first['piece']!r}>"

    def __str__(self) -> str:
        return self._output.format_summary() or repr(self)

    def _repr_svg_(self) -> str | None:
        return self.render("svg").decode() if len(self) == 1 else None

    def _repr_html_(self) -> str | None:
        if len(self) == 1:
            return None
        drawn_pieces = self[: _display.MAX_DRAWN_PIECES]
        images = "".join(_display.embed_svg(piece.render("svg"), piece.name) for piece in drawn_pieces)
        return images + _display.format_truncation_notice(len(self))
