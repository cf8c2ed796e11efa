"""Benchmarks of the server, driven through the page's protocol on a simulated clock."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import synthetic
from common import BOB
from inputs import InputCache
from measure import Measurement, Workload, measure_fastest, measure_process
from serving import TIMEOUT_SECONDS, find_first_match
from websockets.sync.client import connect

TEMPO = 300
BEATS_PER_BAR = 4
BAR_SECONDS = BEATS_PER_BAR * 60 / TEMPO
# Each key is released this long before the next note starts.
RELEASE_GAP_SECONDS = 0.01
# The semitones above C of each diatonic step from C, in the key of B flat major.
B_FLAT_MAJOR_SEMITONES = [0, 2, 3, 5, 7, 9, 10]
MIX = {"instrument": "alto", "levels": [1, 1, 1, 1, 1]}
NOTATION = {"writtenFor": "concert", "width": 1100}
START_JAM_MESSAGE = {
    "type": "startJam",
    "sampleRate": 48000,
    "tuneId": "blues",
    "practice": {"tempo": TEMPO},
    "controls": {"echo": 0, "outside": 0, "busy": 0},
    "mix": MIX,
    "notation": NOTATION,
}


@dataclass(frozen=True)
class JamResult:
    take_name: str
    # The longest wall-clock time from a `clock` message to the audio that it requests.
    max_audio_latency_seconds: float


@dataclass(frozen=True)
class ServerClient:
    """A client of the `bob jam` process `pid`, which listens on `host`."""

    pid: int
    host: str

    def fetch_bytes(self, path: str, body: object = None) -> bytes:
        """POST `body` as JSON, or GET if it is None. Raise `RuntimeError` if the server reports an error."""
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(
            f"http://{self.host}{path}", data, {"Content-Type": "application/json"}
        )
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
            content: bytes = response.read()
        if content.startswith(b'{"error"'):
            raise RuntimeError(f"request to {path} failed: {content.decode()}")
        return content

    def send_request(self, request_type: str, **fields: object) -> Any:
        return json.loads(self.fetch_bytes("/api/request", {"type": request_type, **fields}))["result"]

    def play_jam(self, bar_count: int) -> JamResult:
        """Trade fours on the blues for `bar_count` bars, with one `clock` message per beat."""
        key_messages = generate_key_messages(Random(1))
        key_message = next(key_messages)
        max_latency_seconds = 0.0
        with connect(f"ws://{self.host}/api/jam", proxy=None, max_size=None, compression=None) as socket:
            socket.send(json.dumps(START_JAM_MESSAGE))
            for beat in range(1, BEATS_PER_BAR * bar_count + 1):
                stream_seconds = beat * BAR_SECONDS / BEATS_PER_BAR
                while key_message["time"] < stream_seconds:
                    socket.send(json.dumps(key_message))
                    key_message = next(key_messages)
                start_time = time.perf_counter()
                socket.send(
                    json.dumps({"type": "clock", "rendered": stream_seconds, "heard": stream_seconds})
                )
                # Text messages are skipped until the audio arrives.
                while isinstance(socket.recv(timeout=TIMEOUT_SECONDS), str):
                    pass
                max_latency_seconds = max(max_latency_seconds, time.perf_counter() - start_time)
            socket.send(json.dumps({"type": "stop"}))
            messages = (json.loads(data) for data in socket if isinstance(data, str))
            stopped_message = next(message for message in messages if message["type"] == "stopped")
        return JamResult(stopped_message["takeName"], max_latency_seconds)


def generate_key_messages(rng: Random) -> Iterator[dict[str, Any]]:
    """Yield the `key` messages of an endless synthetic solo in B flat major."""
    end_seconds = 0.0
    for bar in synthetic.generate_bars(rng, "Bb", BEATS_PER_BAR):
        for step, sixteenth_count in bar.notes:
            start_seconds = end_seconds
            end_seconds += sixteenth_count * BAR_SECONDS / 16
            if step is None:
                continue
            pitch = 60 + 12 * (step // 7) + B_FLAT_MAJOR_SEMITONES[step % 7]
            yield {"type": "key", "time": start_seconds, "pitch": pitch, "velocity": 80}
            yield {"type": "key", "time": end_seconds - RELEASE_GAP_SECONDS, "pitch": pitch, "velocity": 0}


@contextmanager
def launch_server(data_directory: Path) -> Iterator[ServerClient]:
    command = [BOB, "jam", "--no-open", "--port", "0", "--seed", "1", "--home", str(data_directory)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            match = find_first_match(r"http://([\d.]+:\d+)", server.stdout)
            assert match, f"bob jam exited with status {server.wait()} before printing its URL"
            yield ServerClient(server.pid, match[1])
        finally:
            server.kill()


def measure_server(inputs: InputCache, bar_count: int) -> dict[str, Measurement]:
    """Measure a jam of `bar_count` bars and then each of the page's requests. The keys are row labels."""
    chart_text = inputs.get_tune(bar_count, "txt").read_text()
    with tempfile.TemporaryDirectory() as data_directory, launch_server(Path(data_directory)) as client:

        def measure_once(workload: Workload) -> Measurement:
            return measure_process(client.pid, workload)

        def measure_repeatedly(workload: Workload) -> Measurement:
            return measure_fastest(lambda: measure_once(workload))

        jam_results: list[JamResult] = []
        jam_measurement = measure_once(lambda: jam_results.append(client.play_jam(bar_count)))
        [jam] = jam_results
        latency_seconds = jam.max_audio_latency_seconds
        passage = {"collection": "takes", "name": jam.take_name}
        export_request = {"passage": passage, "format": "musicxml", "mix": MIX, "notation": NOTATION}
        report_path = f"/api/report/concert/{urllib.parse.quote(jam.take_name)}"
        tune_id = client.send_request("saveChart", text=chart_text)["tuneIds"][0]

        players_directory = Path(data_directory, "players")
        players_directory.mkdir(exist_ok=True)
        shutil.copy(inputs.get_player(8 * bar_count), players_directory)
        player_id = client.send_request("listStudies")["players"][0]["id"]

        return {
            "jam": jam_measurement,
            "jam, the longest wait for audio": Measurement(
                latency_seconds, latency_seconds, jam_measurement.peak_megabytes
            ),
            "list of takes": measure_repeatedly(lambda: client.send_request("listTakes")),
            "review": measure_repeatedly(
                lambda: client.send_request("engraveTake", passage=passage, notation=NOTATION)
            ),
            "export": measure_repeatedly(lambda: client.fetch_bytes("/api/export", export_request)),
            # Training and the report store their results, so a second run would do less work.
            "learn": measure_once(lambda: client.send_request("trainPlayer", passage=passage)),
            "report": measure_once(lambda: client.fetch_bytes(report_path)),
            "listening test": measure_repeatedly(
                lambda: client.send_request("createStudy", kind="soloist", playerId=player_id, seed="1")
            ),
            "chart": measure_repeatedly(
                lambda: client.send_request("getTune", tuneId=tune_id, practice={}, notation=NOTATION)
            ),
        }
