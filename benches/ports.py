"""Measures the timing of `bob jam` on a JACK server: on its own clock, and then following an external one.

The argument is the number of minutes for which to follow the external clock. The server runs in real time,
so unlike in the checks, it never waits for BoB.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "checks"))
from jack_harness import run_jack_server
from port_timing import measure_external_clock, measure_internal_clock


def print_errors(label: str, errors_ms: list[float]) -> None:
    median, percentile_99, maximum = np.percentile(errors_ms, [50, 99, 100], method="higher")
    print(
        f"{label}: {len(errors_ms)} notes, median {median:.3f} ms, "
        f"99% {percentile_99:.3f} ms, worst {maximum:.3f} ms"
    )


def main() -> None:
    minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 10
    with tempfile.TemporaryDirectory() as data_directory:
        with run_jack_server(Path(data_directory)) as server:
            result = measure_internal_clock(server, 3, "--tempo", 160, "--ramp", 20)
            print_errors("own clock", result.errors_ms)
        with run_jack_server(Path(data_directory)) as server:
            result = measure_external_clock(server, seconds=60 * minutes, tempo=160, jitter_ms=1)
            print_errors(f"following for {minutes:g} minutes", result.errors_ms)


if __name__ == "__main__":
    main()
