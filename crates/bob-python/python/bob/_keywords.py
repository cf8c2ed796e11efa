"""The decorator that checks and documents the keyword arguments of each command's function."""

from __future__ import annotations

import difflib
import functools
import inspect
import re
import textwrap
from collections.abc import Callable, Collection
from typing import Any, ParamSpec, TypeVar

from ._errors import OptionError

Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned")

_DOCSTRING_WIDTH = 96

# The command line's aliases, and the spelling of `from_` that only a dictionary of arguments can have.
_ALIASES = {"best": "count", "from": "from_", "targets": "target", "time": "meter"}

# The descriptions of keywords that several functions share. A function's own docstring takes precedence.
_SHARED_DESCRIPTIONS = {
    "piece": "The title or number of the one tune to use. By default, every tune is used.",
    "part": "The name or number of the part to use. The default is the top line.",
    "unfold": "Whether to write out repeats, endings and jumps first.",
    "chords": "Charts or RomanText analyses whose chords are added to the melodies of the same names.",
    "chart": "The chords that the solo was played over. The default is the solo's own.",
    "chart_piece": "The title or number of the chart's tune, when `piece` is needed for the solo.",
    "first_bar": "The solo's bar at which the chorus starts, after a count-in or a bar with only a pickup.",
    "tempo": "The approximate tempo of a take with no click, in quarter notes a minute.",
    "count_in": "The number of claps, clicks or notes, one to a beat, that precede bar 1.",
    "click": "Whether the take keeps exactly to its tempo, from the very start of its file.",
    "no_click": "Whether a MIDI take was played freely, so that the beats in its file should be ignored.",
    "preset": '"idyom" uses IDyOM\'s method and defaults instead of learned weights.',
    "models": 'Which of the short-term and long-term models to use: "stm", "ltm", "ltm+", "both" or "both+". '
    'The default is "both", or "both+" with the preset.',
    "viewpoints": 'The viewpoints, such as "cpitch,cpint:dur" or `["cpitch", ("cpint", "dur")]`. A colon or '
    "a nested list links viewpoints. The command `bob viewpoints` lists them.",
    "target": 'What to predict: any of "cpitch", "onset" and "dur". The default is "cpitch".',
    "order_bound": 'The longest context, in notes, or "none" for no limit, which is the default.',
    "slices": "Whether to model all the voices, as a sequence of vertical slices.",
    "ltm_escape": 'The long-term model\'s escape method: "a", "b", "c" (the default), "d" or "x". This and '
    'the other ltm, stm and bias options require `preset="idyom"`.',
    "ltm_order_bound": "The same as `order_bound`, for the long-term model alone.",
    "ltm_mixtures": "Whether the long-term model mixes all orders instead of backing off. The default is True.",
    "ltm_update_exclusion": "Whether the long-term model counts a note only down to the longest context in "
    "which it has occurred. The default is False.",
    "stm_escape": 'The same as `ltm_escape`, for the short-term model. The default is "x".',
    "stm_order_bound": "The same as `order_bound`, for the short-term model alone.",
    "stm_mixtures": "The same as `ltm_mixtures`, for the short-term model. The default is True.",
    "stm_update_exclusion": "The same as `ltm_update_exclusion`, for the short-term model. The default is True.",
    "viewpoint_bias": "How strongly the more certain viewpoints are favoured in merging. The default is 2.",
    "ltm_stm_bias": "The same, for merging the long-term and short-term models. The default is 7.",
    "select": "Whether to choose viewpoints step by step, from `viewpoints` or a standard eleven, and from "
    "their links. Each step is printed.",
    "max_links": "The most viewpoints that `select` puts in one link, from 1 to 4.",
    "seed": "The seed for any random choices, so that a call can be repeated exactly.",
}


def define_command(function: Callable[Parameters, Returned]) -> Callable[Parameters, Returned]:
    """Make `function` accept aliases and raise `OptionError` for an unknown keyword.

    The docstring of `function` must end in its section of options, to which the shared ones are added.
    """
    parameters = inspect.signature(function).parameters.values()
    keywords = [parameter.name for parameter in parameters if parameter.kind != parameter.POSITIONAL_ONLY]

    @functools.wraps(function)
    def call_command(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Returned:
        _resolve_keywords(kwargs, keywords, function.__name__)
        return function(*args, **kwargs)

    call_command.__doc__ = _append_descriptions(inspect.cleandoc(function.__doc__ or ""), keywords)
    return call_command


def _resolve_keywords(arguments: dict[str, Any], keywords: Collection[str], function_name: str) -> None:
    """Replace each alias in `arguments` with its keyword, and reject any other name not in `keywords`."""
    for name in [name for name in arguments if name not in keywords]:
        value = arguments.pop(name)
        keyword = _ALIASES.get(name, "")
        if keyword not in keywords:
            matches = difflib.get_close_matches(name, keywords, n=1)
            suggestion = f"; did you mean `{matches[0]}`?" if matches else ""
            raise OptionError(f"unknown option `{name}` for bob.{function_name}{suggestion}")
        if arguments.get(keyword) is not None:
            raise OptionError(f"`{name}` is an alias of `{keyword}`, so they cannot both be given")
        arguments[keyword] = value


def _append_descriptions(docstring: str, keywords: Collection[str]) -> str:
    """Add the shared description of each of `keywords` that has no entry in `docstring`."""
    described = set(re.findall(r"^\w+$", docstring, re.MULTILINE))
    lines = [docstring]
    for keyword in keywords:
        if keyword not in described and keyword in _SHARED_DESCRIPTIONS:
            description = textwrap.fill(_SHARED_DESCRIPTIONS[keyword], _DOCSTRING_WIDTH)
            lines += [keyword, textwrap.indent(description, "    ")]
    return "\n".join(lines)
