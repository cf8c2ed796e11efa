"""The package's signatures, help text and type stubs."""

import inspect
import json
import operator
import pydoc
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import bob
import pytest
from support import COMMAND_FUNCTIONS, run_expecting_success

# The parameters and defaults of release 0.2.1. Scripts depend on them, so entries may only be added.
SNAPSHOT: dict[str, Any] = json.loads(Path(__file__).with_name("signatures.json").read_text())


def describe_signature(function: Callable[..., object]) -> dict[str, Any]:
    """Return the parameters of `function` in the form of the snapshot."""
    parameters = inspect.signature(function).parameters.values()
    assert all(
        parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) for parameter in parameters
    )
    return {
        "positional_only": [p.name for p in parameters if p.kind == p.POSITIONAL_ONLY],
        "positional_or_keyword": [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD],
        "keyword_only": {p.name: p.default for p in parameters if p.kind == p.KEYWORD_ONLY},
    }


def test_snapshot_covers_every_function() -> None:
    assert {function.__name__ for function in COMMAND_FUNCTIONS} <= SNAPSHOT.keys()


@pytest.mark.parametrize("name", SNAPSHOT)
def test_signature_matches_snapshot(name: str) -> None:
    assert describe_signature(operator.attrgetter(name)(bob)) == SNAPSHOT[name]


@pytest.mark.parametrize("function", COMMAND_FUNCTIONS, ids=operator.attrgetter("__name__"))
def test_help_describes_every_flag_of_the_command(function: Callable[..., object]) -> None:
    command_help = run_expecting_success(f"{function.__name__.replace('read', 'convert')} --help")
    flags = set(re.findall(r"^ {2,6}(?:-\w, )?--([a-z-]+)", command_help, re.MULTILINE))
    flags -= {"help", "output", "written-for", "json"}
    keywords = {"from_" if flag == "from" else flag.replace("-", "_") for flag in flags}
    parameters = inspect.signature(function).parameters.values()
    assert {p.name for p in parameters if p.kind != p.POSITIONAL_ONLY} == keywords
    python_help = pydoc.plain(pydoc.render_doc(function))
    assert set(re.findall(r"^    (\w+)\n        \S", python_help, re.MULTILINE)) == keywords


def test_stubs_match_the_native_module(tmp_path: Path) -> None:
    subprocess.run([sys.executable, "-m", "mypy.stubtest", "bob._native"], cwd=tmp_path, check=True)


def test_mypy_rejects_wrong_keywords_and_types(tmp_path: Path) -> None:
    script = """import bob
bob.trade("solo.mid", turn=2, first_bar=3, mix={"piano": 0})
bob.trade("solo.mid", turn="two")
bob.predict("tune.abc", view_points="cpint")
"""
    process = subprocess.run(
        [sys.executable, "-m", "mypy", "-c", script],
        cwd=tmp_path,
        check=False,
        capture_output=True,
        text=True,
    )
    assert re.findall(r"^<string>:(\d+): error", process.stdout, re.MULTILINE) == ["3", "4"], process.stdout


def test_keywords_accept_the_aliases_of_their_flags(hymn_style: bob.Style) -> None:
    aliases: dict[str, Any] = {"best": 2, "time": "4/4", "targets": "cpitch"}
    expected = bob.generate(hymn_style, count=2, meter="4/4", target="cpitch", seed=1)
    assert bob.generate(hymn_style, **aliases, seed=1).notes == expected.notes
