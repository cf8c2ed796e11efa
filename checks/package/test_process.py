"""Threads, signals and forks, and the command that the wheel installs."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import bob
import pytest
from common import BOB
from serving import collect_answer_notes, restore_sigint_handler, run_server
from support import HYMNS, MELODY_ABC, MELODY_PITCHES, WHEEL_SCRIPT, run_command

pytestmark = pytest.mark.filterwarnings("error")

TIMEOUT_SECONDS = 60


def run_script(script: str, directory: Path) -> bytes:
    """Run the Python source `script` in a new process in `directory`, and return its standard output."""
    return subprocess.check_output([sys.executable, "-c", script], cwd=directory, timeout=TIMEOUT_SECONDS)


def test_call_releases_the_interpreter_lock(tmp_path: Path) -> None:
    """The call reads a pipe that only another Python thread writes, so holding the lock would deadlock."""
    script = f"""
import bob, os, pathlib, threading
os.mkfifo("pipe.abc")
threading.Thread(target=pathlib.Path("pipe.abc").write_text, args=[{MELODY_ABC!r}]).start()
print(len(bob.predict("pipe.abc", models="stm")["ic"]))
"""
    assert run_script(script, tmp_path) == b"16\n"


def test_sigint_interrupts_a_call_and_leaves_the_package_usable(tmp_path: Path) -> None:
    script = """
import bob, os, signal, threading
os.mkfifo("pipe.abc")
def send_interrupt():
    global open_pipe
    open_pipe = open("pipe.abc", "w")
    os.kill(os.getpid(), signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=send_interrupt).start()
try:
    bob.train("pipe.abc")
except KeyboardInterrupt:
    print(len(bob.read([60, 62]).notes["pitch"]))
"""
    assert run_script(script, tmp_path) == b"2\n"


def test_concurrent_calls_return_their_own_results(hymn_style: bob.Style) -> None:
    def predict_transposed(semitones: int) -> bob.Predictions:
        return bob.predict([pitch + semitones for pitch in MELODY_PITCHES], style=hymn_style)

    with ThreadPoolExecutor(4) as pool:
        concurrent_results = list(pool.map(predict_transposed, range(8)))
    assert concurrent_results == [predict_transposed(semitones) for semitones in range(8)]


def test_warning_is_issued_on_the_calling_thread() -> None:
    thread_names: list[str] = []
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = lambda *_, **__: thread_names.append(threading.current_thread().name)
        reader = threading.Thread(target=bob.read, args=[[HYMNS, "empty.abc"]], name="reader")
        reader.start()
        reader.join()
    assert thread_names == ["reader"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_forked_process_can_make_calls_after_its_parent() -> None:
    expected = bob.predict(HYMNS)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(bob.predict, [HYMNS]).get(timeout=TIMEOUT_SECONDS) == expected


@pytest.mark.parametrize(
    "command_line",
    ["--version", "predict --help", "predict HYMNS", "predict CANTUS", "predict", "predict HYMNS empty.abc"],
)
def test_wheel_script_matches_the_executable(command_line: str) -> None:
    actual = run_command(command_line, WHEEL_SCRIPT)
    expected = run_command(command_line)
    assert actual.returncode == expected.returncode
    assert actual.stdout == expected.stdout
    assert actual.stderr == expected.stderr


@pytest.mark.parametrize("program", [BOB, WHEEL_SCRIPT])
def test_sigint_terminates_a_command_without_output(program: str, tmp_path: Path) -> None:
    pipe_path = tmp_path / "pipe.abc"
    os.mkfifo(pipe_path)
    with (
        subprocess.Popen(
            [program, "predict", pipe_path],
            stderr=subprocess.PIPE,
            preexec_fn=restore_sigint_handler,  # noqa: PLW1509
        ) as process,
        pipe_path.open("w"),
    ):
        process.send_signal(signal.SIGINT)
        _, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == -signal.SIGINT
    assert stderr == b""


def test_wheel_script_serves_a_jam_until_sigint(tmp_path: Path) -> None:
    with run_server([WHEEL_SCRIPT, "jam", "--no-open", "--port", "0", "--home", tmp_path]) as url:
        assert collect_answer_notes(url)
