"""Measures the same job through the command line and through the Python package."""

from __future__ import annotations

import importlib
import importlib.util
import warnings
from pathlib import Path
from typing import NamedTuple

from common import BOB
from measure import Measurement, Workload, measure_function, measure_program

HAS_PYTHON_PACKAGE = importlib.util.find_spec("bob") is not None


class Invocation(NamedTuple):
    """One run of a `bob` command. The keys of `options` are Python keywords."""

    command: str
    input_paths: list[Path]
    options: dict[str, object]
    output_path: Path

    def measure_cli(self) -> Measurement:
        flags: list[object] = []
        for keyword, values in self.options.items():
            for value in values if isinstance(values, list) else [values]:
                flags.append(f"--{keyword.rstrip('_')}")
                if value is not True:
                    flags.append(value)
        return measure_program(
            BOB, self.command, *self.input_paths, *flags, "--seed", 1, "-o", self.output_path
        )

    def measure_python(self) -> Measurement:
        """Measure the Python call that reads the same inputs and writes the same output."""

        def prepare_workload() -> Workload:
            warnings.simplefilter("ignore")
            bob = importlib.import_module("bob")
            if self.command == "show":
                return lambda: self.output_path.write_bytes(bob.Player.load(*self.input_paths).render("html"))
            function = getattr(bob, "read" if self.command == "convert" else self.command)
            return lambda: function(*self.input_paths, **self.options, seed=1).save(self.output_path)

        return measure_function(prepare_workload)
