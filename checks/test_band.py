"""The band over iReal charts of every feel, measured from the files that `bob trade` writes."""

from __future__ import annotations

import io
import re
from bisect import bisect_right
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

import mido
import numpy as np
import pytest
import symusic
from common import DATA, ROOT, Notes, parse_pitch_class, run_bob
from recordings import SOUNDFONT
from scipy.io import wavfile

JAZZ_PLAYLIST = DATA / "formats/ireal-infojunkie/jazz1460.txt"
BLUES_CHART = ROOT / "tunes/blues.txt"
FEELS = ("swing", "ballad", "bossa", "waltz", "straight", "funk")
PART_NAMES = ("player", "bob", "bass", "piano", "drums")
MAX_CHARTS_PER_FEEL = 40
NO_CHORD = "N.C."
# Piano notes that start within this many quarter notes of the previous one belong to the same voicing.
VOICING_GAP_BEATS = 0.12


class Chord(NamedTuple):
    """Sets of pitch classes. The guide tones are the third and the seventh, or their substitutes."""

    tones: frozenset[int]
    guide_tones: frozenset[int]


class Trade(NamedTuple):
    """The contents of a MIDI file from `bob trade`. Times are in quarter notes."""

    chord_changes: list[tuple[float, str]]
    # The start of each bar, and then the end of the last.
    bar_lines: list[float]
    parts: dict[str, Notes]
    tonic: int

    def find_chord_symbol(self, time: float) -> str:
        index = bisect_right(self.chord_changes, time, key=lambda change: change[0])
        return self.chord_changes[index - 1][1]


def parse_chord(symbol: str) -> Chord:
    """Parse a chord symbol in iReal's spelling, independently of BoB's parser."""
    match = re.fullmatch(r"([A-G][b#]?)(.*?)(?:/([A-G][b#]?))?", symbol)
    assert match, symbol
    root_name, quality, bass_name = match.groups()
    root = parse_pitch_class(root_name)
    bass = parse_pitch_class(bass_name or root_name)
    third = 5 if "sus" in quality else 3 if quality[:1] in ("-", "h", "o") else 4
    fifth = 6 if re.search("^[ho]|b5", quality) else 8 if re.search(r"\+|#5", quality) else 7
    sevenths = ((r"\^", 11), ("^o7", 9), (r"^h|^-?(7|9|11|13)", 10), ("^-?6", 9))
    guide_intervals = [] if quality in ("2", "5") else [third]
    guide_intervals += [interval for pattern, interval in sevenths if re.search(pattern, quality)][:1]
    return Chord(
        frozenset({bass} | {(root + interval) % 12 for interval in (0, fifth, *guide_intervals)}),
        frozenset((root + interval) % 12 for interval in guide_intervals),
    )


def read_trade(path: Path) -> Trade:
    # Only mido reads text events, and only symusic is fast enough for the notes. Setting the track count
    # in the header to 1 makes mido read the conductor track alone.
    midi_bytes = path.read_bytes()
    conductor = mido.MidiFile(file=io.BytesIO(midi_bytes[:11] + b"\1" + midi_bytes[12:]))
    time = 0.0
    chord_changes = []
    meter_changes = []
    tonics = []
    for message in conductor.tracks[0]:
        time += message.time / conductor.ticks_per_beat
        if message.type == "text" and message.text.startswith("chord: "):
            chord_changes.append((round(time, 4), message.text.removeprefix("chord: ")))
        elif message.type == "key_signature":
            tonics.append(parse_pitch_class(message.key))
        elif message.type == "time_signature":
            meter_changes.append((round(time, 4), 4 * message.numerator / message.denominator))
    end_time = round(time, 4)
    bar_lines = []
    for (start, bar_length), (end, _) in pairwise([*meter_changes, (end_time, 0)]):
        bar_lines += np.arange(start, end, bar_length).tolist()
    parts = {}
    for track in symusic.Score(path, ttype="quarter").tracks:
        columns = track.notes.numpy()
        parts[track.name] = sorted(zip(columns["time"].tolist(), columns["pitch"].tolist(), strict=True))
    return Trade(chord_changes, [*bar_lines, end_time], parts, tonics[-1])


@pytest.fixture(scope="module")
def trades_by_feel(tmp_path_factory: pytest.TempPathFactory) -> dict[str, list[Trade]]:
    """Trades of 160 bars over at most `MAX_CHARTS_PER_FEEL` evenly spaced charts of each feel."""
    directory = tmp_path_factory.mktemp("band")
    take_path = DATA / "omnibook/Mohawk_1.xml"
    player_path = directory / "player.bob"
    run_bob("convert", JAZZ_PLAYLIST, "-o", directory / "{}.txt")
    run_bob("learn", take_path, "-o", player_path)
    feels_by_title = {}
    for chart_path in directory.glob("*.txt"):
        title_line, feel_line, *_ = chart_path.read_text().splitlines()
        feels_by_title[title_line.removeprefix("Title: ")] = feel_line.removeprefix("Feel: ")
    songs = unquote(JAZZ_PLAYLIST.read_text()).removeprefix("irealb://").split("===")

    def trade_over_song(song_index: int) -> Trade:
        # A link with one song avoids parsing the whole playlist for each trade.
        link_path = directory / f"link{song_index}.txt"
        link_path.write_text(f"irealb://{quote(songs[song_index])}")
        output_path = link_path.with_suffix(".mid")
        options = ("--player", player_path, "--engine", "thesis", "--turn", 80, "--seed", 1)
        run_bob("trade", take_path, "--chart", link_path, *options, "-o", output_path)
        return read_trade(output_path)

    trades = {}
    with ThreadPoolExecutor(2) as pool:
        for feel in FEELS:
            indices = [
                index for index, song in enumerate(songs) if feels_by_title.get(song.split("=")[0]) == feel
            ]
            assert indices, f"no chart has the feel {feel}"
            stride = max(1, len(indices) // MAX_CHARTS_PER_FEEL)
            trades[feel] = list(pool.map(trade_over_song, indices[::stride][:MAX_CHARTS_PER_FEEL]))
    assert sum(map(len, trades.values())) > 200
    return trades


def test_bass_plays_a_chord_tone_on_chord_changes(trades_by_feel: dict[str, list[Trade]]) -> None:
    for feel, trades in trades_by_feel.items():
        is_chord_tone = []
        for trade in trades:
            pitch_classes = {
                round(onset - onset % 0.125, 3): pitch % 12 for onset, pitch in trade.parts["Bass"]
            }
            for onset, symbol in trade.chord_changes:
                if symbol != NO_CHORD:
                    is_chord_tone.append(pitch_classes.get(onset) in parse_chord(symbol).tones)
        print(f"{feel}: {np.mean(is_chord_tone):.1%} of {len(is_chord_tone)} changes in {len(trades)} charts")
        assert np.mean(is_chord_tone) >= 0.9


def group_voicings(piano_notes: Notes) -> list[tuple[float, set[int]]]:
    """Return the onset and the pitch classes of each voicing."""
    voicings: list[tuple[float, set[int]]] = []
    previous_onset = -1.0
    for onset, pitch in piano_notes:
        if onset - previous_onset > VOICING_GAP_BEATS:
            voicings.append((onset, set()))
        voicings[-1][1].add(pitch % 12)
        previous_onset = onset
    return voicings


def test_voicings_contain_the_guide_tones(trades_by_feel: dict[str, list[Trade]]) -> None:
    """A voicing may belong to the current chord, or to one that it anticipates by up to an eighth."""
    for feel, trades in trades_by_feel.items():
        has_guide_tones = []
        for trade in trades:
            for onset, pitch_classes in group_voicings(trade.parts["Piano"])[:-1]:
                symbols = {trade.find_chord_symbol(onset), trade.find_chord_symbol(onset + 0.5)} - {NO_CHORD}
                has_guide_tones.append(
                    any(parse_chord(symbol).guide_tones <= pitch_classes for symbol in symbols)
                )
        print(f"{feel}: {np.mean(has_guide_tones):.2%} of {len(has_guide_tones)} voicings")
        assert np.mean(has_guide_tones) >= 0.99


def count_chorus_notes(trade: Trade) -> list[Counter[tuple[str, int, int]]]:
    """For each complete chorus, count the band's notes by part, bar and pitch.

    A chorus is the shortest period of the chords that has at least 8 bars. Timing and velocity are
    ignored, because they would make any two choruses differ.
    """
    bar_chords = [
        [trade.find_chord_symbol(start + beat) for beat in (0, 1)] for start in trade.bar_lines[:-1]
    ]
    bar_count = len(bar_chords)
    chorus_length = next(
        period for period in range(8, bar_count + 1) if bar_chords[period:] == bar_chords[:-period]
    )
    counts: list[Counter[tuple[str, int, int]]] = [Counter() for _ in range(bar_count // chorus_length + 1)]
    for part_name in ("Bass", "Piano", "Drums"):
        for onset, pitch in trade.parts[part_name]:
            chorus_index, bar_index = divmod(bisect_right(trade.bar_lines, onset) - 1, chorus_length)
            counts[chorus_index][part_name, bar_index, pitch] += 1
    return counts[:-1]


def test_no_two_choruses_are_identical(trades_by_feel: dict[str, list[Trade]]) -> None:
    for feel, trades in trades_by_feel.items():
        pairs = [pair for trade in trades for pair in combinations(count_chorus_notes(trade), 2)]
        overlaps = [(first & second).total() / (first | second).total() for first, second in pairs]
        print(
            f"{feel}: {len(pairs)} pairs share {np.mean(overlaps):.0%} of notes, at most {max(overlaps):.0%}"
        )
        assert len(pairs) >= len(trades)
        assert max(overlaps) < 0.95


def test_whole_band_ends_on_a_chord_of_the_tune(trades_by_feel: dict[str, list[Trade]]) -> None:
    ends_on_tonic = []
    for trade in (trade for trades in trades_by_feel.values() for trade in trades):
        bass, piano, drums = (
            {pitch % 12 for onset, pitch in trade.parts[part_name] if onset >= trade.bar_lines[-1]}
            for part_name in ("Bass", "Piano", "Drums")
        )
        assert len(bass) == 1 and bass < piano and drums
        assert any(
            bass <= parse_chord(symbol).tones for _, symbol in trade.chord_changes if symbol != NO_CHORD
        )
        ends_on_tonic.append(bass == {trade.tonic})
    print(f"{sum(ends_on_tonic)} of {len(ends_on_tonic)} end on the tonic of their key")
    assert np.mean(ends_on_tonic) >= 0.9


def test_drums_respond_causally_to_the_soloists_intensity(tmp_path: Path) -> None:
    def list_drum_hits(later_bar: str) -> list[tuple[float, int]]:
        """Return each hit's onset and velocity, under two fixed bars and then six copies of `later_bar`."""
        take_path = tmp_path / "take.abc"
        output_path = tmp_path / "out.mid"
        take_path.write_text("X:1\nL:1/16\nK:Bb\n" + "B4 d4 c4 F4|" * 2 + later_bar * 6)
        run_bob("trade", take_path, "--chart", BLUES_CHART, "--turn", 8, "--seed", 1, "-o", output_path)
        track = next(track for track in symusic.Score(output_path, ttype="quarter").tracks if track.is_drum)
        return [(note.time, note.velocity) for note in track.notes]

    sparse_hits = list_drum_hits("F,8 z8|")
    dense_hits = list_drum_hits("Bdfb afdB cega bgec|")
    sparse_opening, dense_opening = (
        [hit for hit in hits if hit[0] < 12] for hits in (sparse_hits, dense_hits)
    )
    assert sparse_opening and sparse_opening == dense_opening
    sparse_velocity, dense_velocity = (
        np.mean([velocity for onset, velocity in hits if 16 <= onset < 32])
        for hits in (sparse_hits, dense_hits)
    )
    assert dense_velocity > 1.1 * sparse_velocity


@pytest.mark.parametrize(
    ("feel", "soundfont"), [*((feel, "") for feel in FEELS), ("swing", SOUNDFONT), ("funk", SOUNDFONT)]
)
def test_loudest_mix_does_not_clip_and_decays_to_silence(feel: str, soundfont: str, tmp_path: Path) -> None:
    take_path = tmp_path / "loud.abc"
    output_path = tmp_path / "out.wav"
    take_path.write_text("X:1\nL:1/16\nQ:1/4=180\nK:Bb\n!fff!" + "Bdfb afdB cega bgec|" * 4)
    loudest_mix = ",".join(f"{part_name}=1.5" for part_name in PART_NAMES)
    options = ["--chart", BLUES_CHART, "--feel", feel, "--mix", loudest_mix, "--seed", 1]
    if soundfont:
        options += ["--soundfont", soundfont]
    run_bob("trade", take_path, *options, "-o", output_path)
    sample_rate, samples = wavfile.read(output_path)
    amplitudes = np.abs(samples / 32768)
    print(
        f"{feel} {soundfont}: peak {amplitudes.max():.3f}, {np.mean(amplitudes > 0.7):.2%} of samples limited"
    )
    assert 0.3 < amplitudes.max() < 0.99
    assert amplitudes[-sample_rate // 20 :].max() < 0.003


def test_each_soundfont_part_is_within_3_db_of_the_built_in_one(tmp_path: Path) -> None:
    take_path = tmp_path / "call.abc"
    output_path = tmp_path / "out.wav"
    take_path.write_text("X:1\nL:1/8\nQ:1/4=160\nK:Bb\nBdfd cBG2|z2 EG B_dcB|")

    def measure_level_db(*options: str) -> float:
        run_bob(
            "trade", take_path, "--chart", BLUES_CHART, "--turn", 2, "--seed", 1, *options, "-o", output_path
        )
        _, samples = wavfile.read(output_path)
        return 20 * np.log10(samples.std())

    for part_name in PART_NAMES:
        mix = ",".join(f"{name}={int(name == part_name)}" for name in PART_NAMES)
        difference_db = measure_level_db("--mix", mix, "--soundfont", SOUNDFONT) - measure_level_db(
            "--mix", mix
        )
        print(f"{part_name}: {difference_db:+.1f} dB")
        assert abs(difference_db) < 3
