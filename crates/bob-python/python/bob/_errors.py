"""The package's exceptions and warnings. The native module looks up the names in this module."""

import sys
import warnings
from types import FrameType


class Error(Exception):
    """A call failed. The message is the `bob` command's, with keywords instead of flags."""


class OptionError(Error, ValueError):
    """An option is unknown, missing or in conflict with another, or its value is invalid."""


class SkippedWarning(UserWarning):
    """A file or a tune could not be used, and the call continued without it."""


class NoteWarning(UserWarning):
    """BoB assumed or omitted something, such as the tempo of a take."""


def print_step(text: str) -> None:
    """Print one step of viewpoint selection."""
    print(text, flush=True)


def warn_note(text: str) -> None:
    warnings.warn(text, NoteWarning, stacklevel=_find_caller_stack_level())


def warn_skipped(text: str) -> None:
    warnings.warn(text, SkippedWarning, stacklevel=_find_caller_stack_level())


def _find_caller_stack_level() -> int:
    """Return the `stacklevel` that attributes a warning to the first frame outside this package."""
    frame: FrameType | None = sys._getframe(1)
    stack_level = 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        stack_level += 1
    return stack_level
