"""The learned models: a player and a style."""

from __future__ import annotations

import json
from typing import Any

from . import _display, _native
from ._result import FilePath, RenderableResult, Result, get_stem


class Player(RenderableResult):
    """A model of how one musician improvises, from `learn`. It is saved as .bob.

    `print` and a notebook show the report of `bob show`, which is saved or rendered as html, json or txt.
    """

    def __init__(self) -> None:
        raise TypeError("Player cannot be constructed directly; use bob.learn or Player.load")

    @classmethod
    def load(cls, path: FilePath) -> Player:
        """Load a .bob file."""
        return cls._from_output(_native.load_player(path), get_stem(path))

    def report(self) -> dict[str, Any]:
        """Return the data of `bob show --json`: each view's modes, each bar's surprise, and statistics."""
        return dict(json.loads(self.render("json")))

    def __repr__(self) -> str:
        return f"<Player {self.name!r}: {self._output.format_summary()}>"

    def __str__(self) -> str:
        return self.render("txt").decode()

    def _repr_html_(self) -> str:
        return _display.embed_page(self.render("html"), self.name)


class Style(Result):
    """A model of a corpus of melodies, from `train`. It is saved as .style."""

    def __init__(self) -> None:
        raise TypeError("Style cannot be constructed directly; use bob.train or Style.load")

    @classmethod
    def load(cls, path: FilePath) -> Style:
        """Load a .style file."""
        return cls._from_output(_native.load_style(path), get_stem(path))

    @property
    def pieces(self) -> list[str]:
        """The names of the training melodies."""
        return self._output.list_melody_names()

    @property
    def viewpoints(self) -> list[str]:
        """The viewpoints that were given or selected. It is empty if the method's defaults are used."""
        return self._output.list_viewpoints()

    def __repr__(self) -> str:
        return f"<Style {self.name!r}: {self._output.format_summary()}>"
