"""Prints benchmark results as a Markdown table, one row at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from measure import Measurement

# Each job runs on inputs of these multiples of its base size.
SCALE_FACTORS = (1, 10, 100)
COLUMN_WIDTHS = {
    "job": 36,
    "1× is": 11,
    "interface": 10,
    "1×": 7,
    "10×": 7,
    "100×": 7,
    "growth": 10,
    "peak MB": 15,
    "ratio to command": 18,
}


def format_number(value: float) -> str:
    """Format `value` with no decimals from 10, with one from 2, and otherwise with two."""
    if value >= 9.95:
        return f"{value:,.0f}"
    return f"{value:.1f}" if value >= 1.95 else f"{value:.2f}"


def format_duration(seconds: float) -> str:
    return f"{format_number(seconds)} s" if seconds >= 1 else f"{format_number(1e3 * seconds)} ms"


def print_cells(*cells: str) -> None:
    padded_cells = (cell.ljust(width) for cell, width in zip(cells, COLUMN_WIDTHS.values(), strict=True))
    print("|", " | ".join(padded_cells), "|", flush=True)


@dataclass
class ResultTable:
    uses_cpu_time: bool
    is_header_printed: bool = False

    def get_seconds(self, measurement: Measurement) -> float:
        return measurement.cpu_seconds if self.uses_cpu_time else measurement.wall_seconds

    def print_row(
        self,
        job_name: str,
        base_size: str,
        interface: str,
        measurements: Sequence[Measurement],
        baselines: Sequence[Measurement] = (),
    ) -> None:
        """Print `measurements`, and the ratios of their times to those of `baselines`.

        There is one measurement for each of `SCALE_FACTORS`, or fewer if the larger sizes were not run.
        """
        if not self.is_header_printed:
            self.is_header_printed = True
            print_cells(*COLUMN_WIDTHS)
            print_cells(*("-" * width for width in COLUMN_WIDTHS.values()))
        times = [self.get_seconds(measurement) for measurement in measurements]
        ratios = [
            seconds / self.get_seconds(baseline) for seconds, baseline in zip(times, baselines, strict=False)
        ]
        print_cells(
            job_name,
            base_size,
            interface,
            *map(format_duration, times),
            *[""] * (len(SCALE_FACTORS) - len(times)),
            ", ".join(f"{larger / smaller:.1f}" for smaller, larger in pairwise(times)),
            ", ".join(f"{measurement.peak_megabytes:.0f}" for measurement in measurements),
            ", ".join(map(format_number, ratios)),
        )
