"""The base classes of all results."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native

if TYPE_CHECKING:
    from typing_extensions import Self

FilePath: TypeAlias = str | os.PathLike[str]
Columns: TypeAlias = dict[str, list[Any]]


class Result:
    """A result that can be saved."""

    _output: _native.CommandOutput
    name: str
    """The name that messages and tables use for the result."""

    @classmethod
    def _from_output(cls, output: _native.CommandOutput, name: str) -> Self:
        result = cls.__new__(cls)
        result._output = output
        result.name = name
        return result

    def save(self, path: FilePath, *, written_for: str | None = None) -> None:
        """Write the file that the command's `-o` would, in the format of the extension of `path`.

        `written_for` transposes a .html or .svg score: "bb", "tenor", "eb", "baritone" or "bass".
        """
        self._output.save_to(path, written_for)


class RenderableResult(Result):
    """A result that can also be encoded in memory."""

    def render(self, format: str, *, written_for: str | None = None) -> bytes:
        """Return the contents of a file whose extension is `format`, such as "html"."""
        return self._output.encode_as(f"{self.name or 'result'}.{format.lstrip('.')}", written_for)


def get_stem(path: FilePath) -> str:
    """Return the name of a file or directory without its extension."""
    return os.path.splitext(os.path.basename(os.path.abspath(path)))[0]
