"""Runs `bob jam` as a child process, and drives its server through the page's protocol."""

from __future__ import annotations

import json
import os
import re
import signal
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from urllib.request import ProxyHandler, build_opener

from websockets.sync.client import connect

TIMEOUT_SECONDS = 60
CLOCK_TICKS_PER_SECOND = 10
# The `role` of BoB's `key` messages.
BOB_ROLE = 1
# An example has its own tune, so `tuneId` is ignored.
START_EXAMPLE_MESSAGE = {
    "type": "startJam",
    "sampleRate": 22050,
    "tuneId": "",
    "practice": {"turn": "2"},
    "exampleIndex": 0,
    "controls": {"echo": 0, "outside": 0, "busy": 0},
    "mix": {"instrument": "alto", "levels": [1] * 5},
    "notation": {"writtenFor": "concert", "width": 1000},
}


def restore_sigint_handler() -> None:
    """Reset SIGINT to its default action. A process that a script starts in the background ignores it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def find_first_match(pattern: str, lines: Iterable[str]) -> re.Match[str] | None:
    for line in lines:
        if match := re.search(pattern, line):
            return match
    return None


@contextmanager
def run_until_interrupted(
    command: Sequence[object], ready_pattern: str, **popen_options: Any
) -> Iterator[re.Match[str]]:
    """Start `command`, and yield the first match of `ready_pattern` in its standard output.

    On leaving the context, send SIGINT and assert that the process exits with status 0.
    """
    with subprocess.Popen(
        list(map(str, command)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=restore_sigint_handler,  # noqa: PLW1509
        **popen_options,
    ) as process:
        try:
            assert process.stdout
            match = find_first_match(ready_pattern, process.stdout)
            assert match, f"{command} exited with status {process.wait()} before printing {ready_pattern!r}"
            yield match
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait(TIMEOUT_SECONDS) == 0
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def run_server(command: Sequence[object], **popen_options: Any) -> Iterator[str]:
    """Start a `bob jam` command, assert that its page loads, and yield the page's URL."""
    with run_until_interrupted(command, r"http://127\.0\.0\.1:\d+", **popen_options) as match:
        url = match[0]
        with build_opener(ProxyHandler({})).open(url, timeout=TIMEOUT_SECONDS) as response:
            assert b"<title>" in response.read()
        yield url


def collect_answer_notes(url: str, duration_seconds: int = 10) -> list[tuple[float, int]]:
    """Play an example on a simulated clock, and return the time and pitch of each of BoB's notes."""
    notes = []
    has_audio = False
    socket_url = f"ws{url.removeprefix('http')}/api/jam"
    with connect(socket_url, proxy=None, max_size=None, max_queue=None) as socket:
        socket.send(json.dumps(START_EXAMPLE_MESSAGE))
        for tick in range(CLOCK_TICKS_PER_SECOND * duration_seconds):
            seconds = tick / CLOCK_TICKS_PER_SECOND
            socket.send(json.dumps({"type": "clock", "rendered": seconds, "heard": seconds}))
        socket.send(json.dumps({"type": "stop"}))
        for data in socket:
            if isinstance(data, bytes):
                has_audio = has_audio or any(data)
                continue
            message = json.loads(data)
            assert message["type"] != "error", message
            if message["type"] == "key" and message["role"] == BOB_ROLE and message["velocity"] > 0:
                notes.append((message["time"], message["pitch"]))
    assert has_audio, "the server's audio is silent"
    return notes
