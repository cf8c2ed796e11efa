"""`bob jam` on a real JACK server. Every time is measured in frames, by a client outside BoB."""

import signal

import numpy as np
import pytest
from common import run_bob, run_expecting_error
from jack_harness import (
    CLOCK_CONTINUE,
    CLOCK_PULSE,
    CLOCK_START,
    CLOCK_STOP,
    PROGRAM_CHANGE,
    SAMPLE_RATE,
    run_jack_server,
    wait_until,
)
from port_timing import PULSES_PER_BEAT, collect_take_onsets, measure_external_clock, measure_internal_clock

JAM_OPTIONS = ["--midi-in", "keys", "--midi-out", "synth", "--tempo", 240]
# The channel and pitch on which --thru forwards the key that `start_jam_with_held_key` presses.
HELD_NOTE = (0, 60)


@pytest.fixture
def server(tmp_path):
    with run_jack_server(tmp_path, max_speed=10) as server:
        yield server


def read_player_notes(jam):
    """Return the pitch and the duration in quarter notes of each of the player's notes in the saved take."""
    take = jam.load_latest_take()
    [track] = [track for track in take.tracks if track.name == "Player"]
    position = 0
    onsets_by_pitch = {}
    notes = []
    for message in track:
        position += message.time / take.ticks_per_beat
        if message.type == "note_on":
            onsets_by_pitch[message.note] = position
        elif message.type == "note_off":
            notes.append((message.note, position - onsets_by_pitch.pop(message.note)))
    return notes


def start_jam_with_held_key(server, *options):
    keyboard = server.add_device("Keys", is_source=True)
    synthesiser = server.add_device("Synth")
    jam = server.start_jam(*JAM_OPTIONS, "--thru", *options)
    jam.wait_for_output("Playing on Synth:midi")
    jam.send_line()
    jam.wait_for_output("Your turn")
    keyboard.schedule_events([(keyboard.current_frame + SAMPLE_RATE // 4, bytes([0x93, 60, 80]))])
    wait_until(lambda: HELD_NOTE in synthesiser.count_active_notes())
    return keyboard, synthesiser, jam


def test_notes_and_clock_are_within_1_ms_across_a_tempo_change(server):
    options = ["--tempo", 263, "--ramp", 24, "--loop", "1-4", "--turn", 2]
    errors_ms, synthesiser, jam = measure_internal_clock(server, 2, *options)
    assert len(errors_ms) > 100 and max(errors_ms) < 1
    assert {channel for channel, _ in collect_take_onsets(jam.load_latest_take())} == {0, 1, 2, 3, 9}
    assert "Your turn: 2 bars\nBoB's turn: 2 bars\n" in jam.output

    [start_frame] = synthesiser.find_frames(CLOCK_START)
    [stop_frame] = synthesiser.find_frames(CLOCK_STOP)
    pulse_frames = synthesiser.find_frames(CLOCK_PULSE)
    pulse_periods = np.repeat(60 * SAMPLE_RATE / PULSES_PER_BEAT / np.array([263, 287]), 16 * PULSES_PER_BEAT)
    expected_frames = start_frame + np.cumsum(pulse_periods) - pulse_periods
    actual_frames = [frame for frame in pulse_frames if frame >= start_frame][: len(expected_frames)]
    assert np.abs(actual_frames - expected_frames).max() <= 1
    # The clock also runs during the eight beats of the count-in.
    assert pulse_frames[0] == pytest.approx(start_frame - 8 * 60 * SAMPLE_RATE / 263, abs=1)
    assert stop_frame >= synthesiser.received_events[-1][0]
    assert not synthesiser.count_active_notes()
    programs = [
        list(message) for _, message in synthesiser.received_events if message[0] >> 4 == PROGRAM_CHANGE
    ]
    assert programs[-4:] == [[0xC1, 65], [0xC2, 32], [0xC3, 0], [0xC9, 0]]


def test_drifting_jittery_clock_is_followed_within_5_ms_until_it_times_out(server):
    errors_ms, synthesiser, jam = measure_external_clock(server, seconds=12, tempo=200, jitter_ms=1)
    assert len(errors_ms) > 100 and max(errors_ms) < 5
    assert "The clock has gone silent" in jam.output
    assert not synthesiser.count_active_notes()
    tempos = [6e7 / message.tempo for message in jam.load_latest_take() if message.type == "set_tempo"]
    assert tempos[-1] == pytest.approx(206, abs=2)


def test_daw_can_connect_the_ports_and_continue_from_a_song_position(server):
    daw = server.add_device("DAW", is_source=True)
    synthesiser = server.add_device("Synth")
    jam = server.start_jam("--midi", "--clock", "follow", "--instrument", "trumpet", "--mix", "drums=0")
    jam.wait_for_output("Waiting for the clock")
    daw.client.connect(daw.port, "BoB:in")
    synthesiser.client.connect("BoB:out", synthesiser.port)
    jam.wait_for_output("Playing on")
    pulse_frames = [daw.current_frame + 2 * SAMPLE_RATE + 500 * index for index in range(4 * PULSES_PER_BEAT)]
    song_position_bar_17 = bytes([0xF2, 0, 2])
    daw.schedule_events(
        [
            (0, song_position_bar_17),
            (pulse_frames[0], CLOCK_CONTINUE),
            *((frame, CLOCK_PULSE) for frame in pulse_frames),
            (pulse_frames[-1], CLOCK_STOP),
        ]
    )
    jam.wait_for_output("The clock has stopped")
    assert "BoB's turn: 4 bars" in jam.output and "Your turn" not in jam.output
    onsets = synthesiser.collect_onsets()
    first_onset_frame = min(frames[0] for frames in onsets.values())
    assert 0 <= first_onset_frame - pulse_frames[0] < SAMPLE_RATE // 20
    assert {channel for channel, _ in onsets} == {1, 2, 3}
    assert synthesiser.find_frames(bytes([0xC1, 56]))
    assert not synthesiser.count_active_notes()


@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
def test_signal_releases_all_notes_and_saves_the_take(server, stop_signal):
    _, synthesiser, jam = start_jam_with_held_key(server, "--clock", "send")
    wait_until(lambda: len(synthesiser.count_active_notes()) > 2)
    jam.process.send_signal(stop_signal)
    assert jam.wait_for_exit() == 0
    assert not synthesiser.count_active_notes()
    assert synthesiser.find_frames(CLOCK_STOP)
    assert [pitch for pitch, _ in read_player_notes(jam)] == [60]


def test_disconnection_releases_held_keys_and_devices_are_reconnected(server):
    keyboard, synthesiser, jam = start_jam_with_held_key(server)
    keyboard.close()
    jam.wait_for_output("Keys:midi has gone")
    wait_until(lambda: HELD_NOTE not in synthesiser.count_active_notes())
    synthesiser.close()
    jam.wait_for_output("Synth:midi has gone")
    keyboard = server.add_device("Keys 2", is_source=True)
    synthesiser = server.add_device("Synth")
    jam.wait_for_output("Listening to Keys 2:midi")
    wait_until(lambda: synthesiser.find_frames(bytes([0xC1, 65])) and synthesiser.collect_onsets())
    assert synthesiser.find_frames(bytes([0xB2, 123, 0]))

    # A note that is released with running status, then a drum pad, then the middle pedal.
    messages = [[0x90, 62, 80], [62, 0], [0x99, 38, 80], [0xB0, 66, 127]]
    first_frame = keyboard.current_frame + SAMPLE_RATE
    keyboard.schedule_events(
        (first_frame + index * SAMPLE_RATE // 4, bytes(message)) for index, message in enumerate(messages)
    )
    jam.wait_for_output("Saved")
    [(first_pitch, _), second_note] = read_player_notes(jam)
    assert first_pitch == 60
    assert second_note == (62, pytest.approx(1, abs=0.002))
    assert not synthesiser.count_active_notes()


def test_server_crash_is_reported_and_the_take_is_saved(server):
    _, _, jam = start_jam_with_held_key(server)
    server.close_clients()
    server.process.kill()
    assert jam.wait_for_exit() == 1
    assert any(line.startswith("error:") and "JACK server" in line for line in jam.output.splitlines())
    assert [pitch for pitch, _ in read_player_notes(jam)] == [60]


def test_take_is_saved_to_the_working_directory_if_its_own_is_unwritable(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keyboard = server.add_device("Keys", is_source=True)
    server.add_device("Synth")
    jam = server.start_jam(*JAM_OPTIONS)
    jam.wait_for_output("Enter")
    takes_path = tmp_path / "takes"
    takes_path.rmdir()
    takes_path.touch()
    jam.send_line()
    jam.wait_for_output("Your turn")
    keyboard.schedule_events([(keyboard.current_frame + SAMPLE_RATE // 4, bytes([0x90, 60, 80]))])
    # Only the warning about the failed save names this path.
    jam.wait_for_output(str(takes_path))
    jam.send_line("q")
    assert jam.wait_for_exit() == 0
    assert "Saved ./" in jam.output
    assert len(list(tmp_path.glob("*.mid"))) == 1


def test_ports_are_listed_and_an_ambiguous_or_unknown_name_is_an_error(server, monkeypatch):
    server.add_device("Keys A", is_source=True)
    server.add_device("Keys B", is_source=True)
    server.add_device("Synth")
    monkeypatch.setenv("BOB_HOME", str(server.data_directory))
    monkeypatch.setenv("JACK_DEFAULT_SERVER", server.name)
    input_list = "\n  Keys A:midi\n  Keys B:midi\n"
    assert (
        run_bob("jam", "--list-ports").stdout == f"For --midi-in:{input_list}For --midi-out:\n  Synth:midi\n"
    )
    for port_name in ("keys", "organ"):
        message = run_expecting_error("jam", "--midi-in", port_name)
        assert port_name in message and message.endswith(input_list)


def test_missing_jack_server_or_library_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("BOB_HOME", str(tmp_path))
    monkeypatch.setenv("JACK_DEFAULT_SERVER", f"bob-{tmp_path.name}-never-started")
    server_message = run_expecting_error("jam", "--midi")
    assert "JACK server" in server_message
    (tmp_path / "libjack.so.0").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    library_message = run_expecting_error("jam", "--midi")
    assert "JACK" in library_message and library_message != server_message
