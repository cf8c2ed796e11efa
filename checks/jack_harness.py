"""A JACK server on its dummy driver, with simulated MIDI devices that time every message in frames."""

from __future__ import annotations

import heapq
import itertools
import os
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import jack
import mido
from common import BOB

SAMPLE_RATE = 48_000
PERIOD_FRAMES = 1024
PERIOD_SECONDS = PERIOD_FRAMES / SAMPLE_RATE
# The limit on every wait, in wall-clock time.
TIMEOUT_SECONDS = 120

# MIDI real-time messages.
CLOCK_PULSE = b"\xf8"
CLOCK_START = b"\xfa"
CLOCK_CONTINUE = b"\xfb"
CLOCK_STOP = b"\xfc"
# The high four bits of a MIDI status byte.
NOTE_OFF = 0x8
NOTE_ON = 0x9
PROGRAM_CHANGE = 0xC

# A frame number and a MIDI message.
MidiEvent = tuple[int, bytes]
# The onsets of the notes, by channel and pitch.
OnsetMap = dict[tuple[int, int], list[float]]

server_ids = itertools.count()
jack.set_error_function(lambda _: None)


def wait_until(condition: Callable[[], object], timeout_seconds: float = TIMEOUT_SECONDS) -> None:
    """Poll `condition` until it is true. Raise `TimeoutError` after `timeout_seconds`."""
    deadline = time.monotonic() + timeout_seconds
    while not condition():
        if time.monotonic() >= deadline:
            raise TimeoutError(f"the condition was still false after {timeout_seconds} s")
        time.sleep(0.005)


class MidiDevice:
    """A JACK client with one port: a keyboard or a clock if `is_source`, and otherwise a synthesiser."""

    def __init__(self, server_name: str, name: str, is_source: bool) -> None:
        self.is_source = is_source
        # The first frame of the next process cycle.
        self.current_frame = 0
        # A heap of (frame, sequence number, message). The number keeps simultaneous messages in order.
        self.pending_events: list[tuple[int, int, bytes]] = []
        self.sequence_numbers = itertools.count()
        self.received_events: list[MidiEvent] = []
        self.client = jack.Client(name, servername=server_name, no_start_server=True)
        self.port = (self.client.midi_outports if is_source else self.client.midi_inports).register("midi")
        self.client.set_process_callback(self.process_cycle)
        self.client.activate()
        wait_until(lambda: self.current_frame)

    def schedule_events(self, events: Iterable[MidiEvent]) -> None:
        """Queue `events` for sending. One whose frame has passed is sent in the next cycle."""
        for frame, message in events:
            heapq.heappush(self.pending_events, (frame, next(self.sequence_numbers), message))

    def process_cycle(self, frame_count: int) -> None:
        # JACK's own frame counter does not advance while the server freewheels.
        start_frame = max(self.client.last_frame_time, self.current_frame)
        if self.is_source:
            self.port.clear_buffer()
            while self.pending_events and self.pending_events[0][0] < start_frame + frame_count:
                frame, _, message = heapq.heappop(self.pending_events)
                self.port.write_midi_event(max(frame - start_frame, 0), message)
        else:
            for offset, message in self.port.incoming_midi_events():
                self.received_events.append((start_frame + offset, bytes(message)))
        self.current_frame = start_frame + frame_count

    def find_frames(self, message: bytes) -> list[int]:
        """Return the frames at which `message` was received."""
        return [frame for frame, received in self.received_events if received == message]

    def collect_onsets(self) -> OnsetMap:
        """Return the frames at which notes were received."""
        onsets: OnsetMap = {}
        for frame, (status, *data) in self.received_events:
            if status >> 4 == NOTE_ON:
                onsets.setdefault((status & 0xF, data[0]), []).append(frame)
        return onsets

    def count_active_notes(self) -> Counter[tuple[int, int]]:
        """Count the notes that have started and not yet ended, by channel and pitch."""
        counts: Counter[tuple[int, int]] = Counter()
        for _, (status, *data) in self.received_events:
            if status >> 4 in (NOTE_ON, NOTE_OFF):
                counts[status & 0xF, data[0]] += 1 if status >> 4 == NOTE_ON else -1
        return +counts

    def close(self) -> None:
        self.client.deactivate()
        self.client.close()


class JamProcess:
    """A running `bob jam`. `output` accumulates its standard output and standard error."""

    def __init__(self, server_name: str, data_directory: Path, options: Iterable[object]) -> None:
        self.data_directory = data_directory
        self.output = ""
        self.process = subprocess.Popen(
            [BOB, "jam", "--home", data_directory, "--seed", "1", *map(str, options)],
            env=os.environ | {"JACK_DEFAULT_SERVER": server_name},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self.reader_thread = threading.Thread(target=self.read_output)
        self.reader_thread.start()

    def read_output(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.output += line.decode()

    def wait_for_output(self, expected_text: str, timeout_seconds: float = TIMEOUT_SECONDS) -> None:
        """Wait until `output` contains `expected_text`. Fail on a timeout, or if the process exits first."""
        with suppress(TimeoutError):
            wait_until(
                lambda: expected_text in self.output or not self.reader_thread.is_alive(), timeout_seconds
            )
        assert expected_text in self.output, f"expected {expected_text!r} in the output:\n{self.output}"

    def send_line(self, line: str = "") -> None:
        assert self.process.stdin
        os.write(self.process.stdin.fileno(), f"{line}\n".encode())

    def wait_for_exit(self) -> int:
        """Wait until the process has exited and all its output is read, and return its exit status."""
        status = self.process.wait(TIMEOUT_SECONDS)
        self.reader_thread.join()
        return status

    def load_latest_take(self) -> mido.MidiFile:
        return mido.MidiFile(max((self.data_directory / "takes").glob("*.mid")))


class JackServer:
    """A private `jackd` process, with the devices and the jam that are connected to it.

    If `max_speed` is given, the server freewheels during a jam, at up to that multiple of real time.
    """

    def __init__(self, data_directory: Path, max_speed: float | None) -> None:
        self.name = f"bob-{os.getpid()}-{next(server_ids)}"
        self.data_directory = data_directory
        self.max_speed = max_speed
        self.devices: list[MidiDevice] = []
        self.jam: JamProcess | None = None
        # The processor time that the jam's main thread had used when the previous cycle ended.
        self.previous_cpu_seconds = 0.0
        self.process = self.start_jackd()
        self.throttle_client = jack.Client("throttle", servername=self.name, no_start_server=True)
        self.throttle_client.set_process_callback(self.throttle_cycle)
        self.throttle_client.activate()

    def start_jackd(self) -> subprocess.Popen[bytes]:
        jackd = f"jackd -n {self.name} -r -S -t 10000 -d dummy -r {SAMPLE_RATE} -p {PERIOD_FRAMES}"
        command = f"setpriv --pdeathsig TERM {jackd}".split()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

        def is_accepting_clients() -> bool:
            assert process.poll() is None, f"jackd exited with status {process.returncode}"
            with suppress(jack.JackError):
                jack.Client("probe", servername=self.name, no_start_server=True).close()
                return True
            return False

        wait_until(is_accepting_clients)
        return process

    def add_device(self, name: str, *, is_source: bool = False) -> MidiDevice:
        device = MidiDevice(self.name, name, is_source)
        self.devices.append(device)
        return device

    def start_jam(self, *options: object) -> JamProcess:
        self.jam = JamProcess(self.name, self.data_directory, options)
        if self.max_speed:
            self.throttle_client.set_freewheel(True)
        return self.jam

    def throttle_cycle(self, _frame_count: int) -> None:
        """Block the cycle until the jam's main thread sleeps or has used one period of processor time.

        Measured in frames, the jam then has exactly one core to itself, however busy the machine is.
        """
        if not (self.max_speed and self.jam):
            return
        time.sleep(PERIOD_SECONDS / self.max_speed)
        pid = self.jam.process.pid
        thread_directory = Path(f"/proc/{pid}/task/{pid}")
        with suppress(OSError):
            while True:
                cpu_seconds = int((thread_directory / "schedstat").read_text().split()[0]) / 1e9
                is_running = (thread_directory / "stat").read_text().rpartition(")")[2].split()[0] == "R"
                if not is_running or not 0 <= cpu_seconds - self.previous_cpu_seconds < PERIOD_SECONDS:
                    self.previous_cpu_seconds = cpu_seconds
                    return
                time.sleep(0.0005)

    def close_clients(self) -> None:
        """Close every JACK client except the jam's."""
        for device in self.devices:
            device.close()
        self.throttle_client.deactivate()
        self.throttle_client.close()

    def close(self) -> None:
        if self.jam:
            self.jam.process.terminate()
            self.jam.wait_for_exit()
        self.close_clients()
        self.process.terminate()
        # JACK's registry has eight server slots, and only a clean exit frees one. A new server with the
        # same name takes over the slot of one that was killed, and frees it.
        if self.process.wait() != 0:
            with self.start_jackd() as replacement:
                replacement.terminate()


@contextmanager
def run_jack_server(data_directory: Path, max_speed: float | None = None) -> Iterator[JackServer]:
    with closing(JackServer(data_directory, max_speed)) as server:
        yield server
