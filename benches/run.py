"""Runs BoB's benchmarks. docs/speed.md describes the method."""

from __future__ import annotations

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "checks"))
import page
import real_corpora
from common import BOB, ROOT
from inputs import InputCache
from interfaces import HAS_PYTHON_PACKAGE, Invocation
from jobs import Job, list_jobs
from measure import measure_program
from table import SCALE_FACTORS, ResultTable

BASE_JAM_BAR_COUNT = 12
NOT_INSTALLED = "missing"

# Functions that each run one benchmark and print its results, by name.
Benchmarks = dict[str, Callable[[], object]]


def benchmark_job(job: Job, inputs: InputCache, table: ResultTable, round_count: int) -> None:
    """Print the rows of `job` for the command line, for Python and for each peer."""
    command = job.name.split()[0]
    output_path = inputs.get_output_path(job.output_extension)
    invocations = [
        Invocation(command, *job.build_arguments(job.base_size * factor), output_path)
        for factor in SCALE_FACTORS
    ]
    has_python_function = command != "thesis"
    cli_results = []
    python_results = []
    for invocation in invocations:
        if HAS_PYTHON_PACKAGE and has_python_function:
            # The two interfaces alternate, because the speed of a shared machine drifts.
            rounds = [(invocation.measure_cli(), invocation.measure_python()) for _ in range(round_count)]
            cli_results.append(min((cli for cli, _ in rounds), key=table.get_seconds))
            python_results.append(min((python for _, python in rounds), key=table.get_seconds))
        else:
            cli_results.append(invocation.measure_cli())
    table.print_row(job.name, f"{job.base_size} {job.size_unit}", "command", cli_results)
    if has_python_function:
        table.print_row(
            "", "" if HAS_PYTHON_PACKAGE else NOT_INSTALLED, "Python", python_results, cli_results
        )
    for peer in job.peers:
        peer_invocations = invocations[: peer.size_count] if peer.is_installed else []
        peer_results = [
            peer.measure_job(invocation.input_paths[0], output_path) for invocation in peer_invocations
        ]
        table.print_row("", "" if peer.is_installed else NOT_INSTALLED, peer.name, peer_results, cli_results)


def benchmark_page(bar_count: int, inputs: InputCache, table: ResultTable) -> None:
    results_by_size = [page.measure_server(inputs, bar_count * factor) for factor in SCALE_FACTORS]
    for name in results_by_size[0]:
        measurements = [results[name] for results in results_by_size]
        table.print_row(f"page: {name}", f"{bar_count} bars", "server", measurements)


def list_default_benchmarks(
    inputs: InputCache, table: ResultTable, size_factor: int, round_count: int
) -> Benchmarks:
    benchmarks: Benchmarks = {
        "help": lambda: table.print_row("help", "", "command", [measure_program(BOB, "--help")])
    }
    for job in list_jobs(inputs):
        scaled_job = job._replace(base_size=job.base_size * size_factor)
        benchmarks[job.name] = partial(benchmark_job, scaled_job, inputs, table, round_count)
    benchmarks["page"] = partial(benchmark_page, BASE_JAM_BAR_COUNT * size_factor, inputs, table)
    return benchmarks


def list_slow_benchmarks(inputs: InputCache) -> Benchmarks:
    """Return the benchmarks that take minutes, and so run only when they are named."""

    def bind_program(*command: str) -> Callable[[], object]:
        return partial(subprocess.check_call, command, cwd=ROOT)

    return {
        "real mohawk": partial(real_corpora.benchmark_mohawk, inputs),
        "real readers": partial(real_corpora.benchmark_readers, inputs),
        "real models": partial(real_corpora.benchmark_models, inputs),
        "real composing": partial(real_corpora.benchmark_composition, inputs),
        "millions": partial(real_corpora.benchmark_large_corpus, inputs),
        "library": bind_program("cargo", "bench", "-q", "--bench", "speed"),
        "launch": bind_program("node", "benches/launch.js"),
        "live": bind_program("node", "benches/live.js"),
        "ports": bind_program(sys.executable, "benches/ports.py"),
    }


def main(temporary_directory: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="prefixes of the benchmarks to run [default: the table's]")
    parser.add_argument("--processor", action="store_true", help="report processor time, for a busy machine")
    parser.add_argument(
        "--larger", type=int, default=1, metavar="N", help="multiply the table's input sizes by N"
    )
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="N", help="alternate the command line and Python N times"
    )
    parser.add_argument(
        "--keep",
        type=Path,
        default=temporary_directory,
        metavar="DIRECTORY",
        help="where to cache the inputs",
    )
    options = parser.parse_args()
    options.keep.mkdir(exist_ok=True)
    inputs = InputCache(options.keep)
    table = ResultTable(options.processor)
    default_benchmarks = list_default_benchmarks(inputs, table, options.larger, options.rounds)
    benchmarks = default_benchmarks | list_slow_benchmarks(inputs)
    for prefix in options.names:
        if not any(name.startswith(prefix) for name in benchmarks):
            parser.error(f"unknown benchmark {prefix!r}: expected a prefix of one of {'; '.join(benchmarks)}")
    for name, run_benchmark in benchmarks.items():
        is_selected = name.startswith(tuple(options.names)) if options.names else name in default_benchmarks
        if is_selected:
            run_benchmark()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        main(Path(directory))
