"""Inputs for the package's tests, and helpers that run the command line for comparison."""

import inspect
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import bob
import pandas
from common import BOB, ROOT

SOLOS = str(ROOT / "tunes/solos.abc")
HYMNS = str(ROOT / "tunes/hymns.abc")
CANTUS = str(ROOT / "tunes/cantus.abc")
BLUES = str(ROOT / "tunes/blues.txt")

# The `bob` command that the wheel installs.
WHEEL_SCRIPT = str(Path(sys.executable).with_name("bob"))

COMMAND_FUNCTIONS: list[Callable[..., object]] = [
    getattr(bob, name) for name in bob.__all__ if inspect.isfunction(getattr(bob, name))
]

# The same melody in two forms.
MELODY_PITCHES = [67, 69, 71, 67, 72, 71, 69, 66, 67, 69, 71, 67, 72, 71, 69, 67]
MELODY_ABC = "X:1\nT:melody\nM:4/4\nL:1/4\nK:G\nGABG|cBAF|GABG|cBAG|]\n"


def run_command(command_line: str, program: str = BOB) -> subprocess.CompletedProcess[str]:
    """Run `program` with `command_line`, in which SOLOS, HYMNS, CANTUS and BLUES stand for their paths."""
    paths = {"SOLOS": SOLOS, "HYMNS": HYMNS, "CANTUS": CANTUS, "BLUES": BLUES}
    arguments = [paths.get(argument, argument) for argument in shlex.split(command_line)]
    return subprocess.run([program, *arguments], check=False, capture_output=True, text=True)


def run_expecting_success(command_line: str) -> str:
    """Run `bob` with `command_line`, assert that its exit status is 0, and return its standard output."""
    process = run_command(command_line)
    assert process.returncode == 0, process.stderr
    return process.stdout


def assert_table_matches_csv(columns: Mapping[str, list[Any]], path: str, tolerance: float = 0) -> None:
    """Assert that `columns`, apart from `part`, equal the CSV file at `path` to within `tolerance`."""
    expected = pandas.read_csv(path, keep_default_na=False)
    actual = pandas.DataFrame(columns).drop(columns="part", errors="ignore")
    if tolerance:
        pandas.testing.assert_frame_equal(actual, expected, check_dtype=False, atol=tolerance)
    else:
        pandas.testing.assert_frame_equal(actual, expected, check_dtype=False, check_exact=True)
