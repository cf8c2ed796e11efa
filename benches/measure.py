"""Measures the time and memory of a program or a Python function. It requires Linux and GNU time."""

from __future__ import annotations

import multiprocessing
import os
import re
import resource
import subprocess
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from common import BOB, EXIT_PARTIAL, EXIT_SUCCESS

Workload = Callable[[], object]

# A measurement is repeated until it has run `MAX_RUN_COUNT` times, or for `TIME_BUDGET_SECONDS` in total.
MAX_RUN_COUNT = 25
TIME_BUDGET_SECONDS = 0.3


class Measurement(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float


def measure_fastest(measure_once: Callable[[], Measurement]) -> Measurement:
    """Call `measure_once` repeatedly, and return the measurement with the least wall-clock time."""
    runs = [measure_once()]
    while len(runs) < MAX_RUN_COUNT and sum(run.wall_seconds for run in runs) < TIME_BUDGET_SECONDS:
        runs.append(measure_once())
    return min(runs)


def get_children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure_program(*command: object, expected_statuses: Collection[int] = (EXIT_SUCCESS,)) -> Measurement:
    """Measure `command` from launch to exit.

    GNU time reports the memory, because a direct child of Python inherits Python's peak.
    """
    arguments = list(map(str, command))

    def measure_once() -> Measurement:
        start_cpu_seconds = get_children_cpu_seconds()
        start_time = time.perf_counter()
        result = subprocess.run(
            ["/usr/bin/time", "-f", "\n%M", *arguments],
            check=False,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
        )
        wall_seconds = time.perf_counter() - start_time
        cpu_seconds = get_children_cpu_seconds() - start_cpu_seconds
        if result.returncode not in expected_statuses:
            raise RuntimeError(
                f"{' '.join(arguments)} exited with status {result.returncode}: {result.stderr.decode()}"
            )
        return Measurement(wall_seconds, cpu_seconds, int(result.stderr.split()[-1]) / 1024)

    return measure_fastest(measure_once)


def measure_bob(*arguments: object) -> Measurement:
    """Measure `bob` on real corpora, in which a few unreadable tunes are expected."""
    return measure_program(BOB, *arguments, expected_statuses=(EXIT_SUCCESS, EXIT_PARTIAL))


def measure_function(prepare_workload: Callable[[], Workload]) -> Measurement:
    """Measure a workload in a forked process. `prepare_workload`, which does the imports, is not timed."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run_child() -> None:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        workload = prepare_workload()
        sender.send(measure_fastest(lambda: measure_process(os.getpid(), workload)))

    process = multiprocessing.get_context("fork").Process(target=run_child)
    process.start()
    sender.close()
    measurement: Measurement = receiver.recv()
    process.join()
    return measurement


def measure_process(pid: int, workload: Workload) -> Measurement:
    """Measure the processor time and peak memory of the running process `pid` while `workload` runs."""
    # This is the clock ID that clock_getcpuclockid(3) returns.
    cpu_clock = ~pid << 3 | 2
    # Writing 5 resets the peak resident set size.
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    start_cpu_seconds = time.clock_gettime(cpu_clock)
    start_time = time.perf_counter()
    workload()
    wall_seconds = time.perf_counter() - start_time
    cpu_seconds = time.clock_gettime(cpu_clock) - start_cpu_seconds
    [peak_kilobytes] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return Measurement(wall_seconds, cpu_seconds, int(peak_kilobytes) / 1024)
