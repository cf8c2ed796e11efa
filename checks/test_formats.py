"""BoB reading other projects' files, and other programs reading BoB's."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from common import (
    DATA,
    EXIT_PARTIAL,
    QUICK,
    describe_difference,
    list_data_files,
    read_csv_rows,
    read_notes,
    run_bob,
    run_expecting_error,
    run_to_csv,
    split_abc_tunes,
)
from compare_readers import Outcome, compare_nottingham
from peers import convert_with_musescore, read_with_abc2midi, read_with_mido, read_with_music21

FORMATS_DIRECTORY = DATA / "formats"
JAZZ_PLAYLIST = FORMATS_DIRECTORY / "ireal-infojunkie/jazz1460.txt"
# IDyOM's time units in a quarter note.
IDYOM_TIMEBASE = 24

# Files that music21 reads incorrectly, with what it does.
MISREAD_BY_MUSIC21 = {
    "bolivia.musicxml": "reads iReal Pro's placeholders as notes",
    "test-spine-float.krn": "starts an added spine at the beginning",
    "spline_splitting.krn": "ignores the null token that delays a split spine",
    "01d-Pitches-Microtones.xml": "rounds quarter tones in the opposite direction",
    "21f-Chord-ElementInBetween.xml": "splits a chord at a direction",
    "test-manipulators.krn": "fails to parse it",
    "test-rhythms.krn": "fails to parse it",
    "voice_duplication.krn": "fails to parse it",
}

# Files with neither pitched notes nor chords, which BoB rejects.
UNPITCHED_FILES = {
    "test-all-gm-percussion.mid",
    "test-empty.mid",
    "test-silence-all-notes-off.mid",
    "test-silence-end-of-track.mid",
    "test-silence-text-metaevent.mid",
    "test-sysex-7e-09-01-gm1-enable.mid",
    "test_mxl_with_utf-16_xml.mxl",
    "02a-Rests-Durations.xml",
    "02b-Rests-PitchedRests.xml",
    "02c-Rests-MultiMeasureRests.xml",
    "41b-MultiParts-MoreThan10.xml",
    "45a-SimpleRepeat.xml",
    "45c-RepeatMultipleTimes.xml",
    "45d-Repeats-Nested-Alternatives.xml",
    "45e-Repeats-Nested-Alternatives.xml",
    "51b-Header-Quotes.xml",
    "51d-EmptyTitle.xml",
    "test-rhythms.krn",
}
# Files with chords but no notes, for which BoB writes an empty note table.
CHORD_ONLY_FILES = {
    "test_chord_symbol_position_whole_rest.musicxml",
    "test_chord_symbols_repetition_instructions_overlap_1689.musicxml",
}

# ABC fragments that are edge cases for the writers.
WRITER_EDGE_CASES = {
    "incomplete-tuplet": "CD|E (3::2F/G/|z2|",
    "long-rest": "CD|z4|E2|",
    "five-voices": "[CE/G3/4c/4e2]G|",
    "tied-unison": "C2- & C2-|CD & C2|",
}


def list_format_files(*extensions):
    return [path for extension in extensions for path in list_data_files(f"formats/**/*.{extension}")]


def get_test_id(path):
    return path.name


def assert_agrees_with_peer(path, peer_notes, tolerance, tmp_path):
    output_path = tmp_path / "notes.csv"
    if path.name in UNPITCHED_FILES:
        assert path.name in run_expecting_error("convert", path, "-o", output_path)
        assert peer_notes == []
    elif path.name in CHORD_ONLY_FILES:
        run_bob("convert", path, "--part", "all", "-o", output_path)
        assert read_csv_rows(output_path) == peer_notes == []
    else:
        assert describe_difference(read_notes(path), peer_notes, tolerance) is None


def test_every_file_is_read_unless_it_has_no_pitched_notes(tmp_path):
    output_path = tmp_path / "all.abc"
    result = run_bob("convert", FORMATS_DIRECTORY, "-o", output_path, expected_statuses=(EXIT_PARTIAL,))
    errors = [line for line in result.stderr.splitlines() if line.startswith("error")]
    skipped_names = {re.search(r"formats/[^/]+/([^:,]+)", line)[1] for line in errors}
    # One of the tunes in sample3.abc is for drums alone.
    assert skipped_names == UNPITCHED_FILES | {"sample3.abc"}
    assert len(errors) == len(skipped_names)
    assert len(split_abc_tunes(output_path)) == 1837


@pytest.mark.parametrize(
    "path",
    [
        path
        for path in list_format_files("xml", "musicxml", "mxl", "krn")
        if path.name not in MISREAD_BY_MUSIC21
    ],
    ids=get_test_id,
)
def test_scores_agree_with_music21(path, tmp_path):
    assert_agrees_with_peer(path, read_with_music21(path), 0.01, tmp_path)


@pytest.mark.parametrize(
    "path", [path for path in list_format_files("mid") if "non-midi" not in path.name], ids=get_test_id
)
def test_midi_files_agree_with_mido(path, tmp_path):
    assert_agrees_with_peer(path, read_with_mido(path), 1e-3, tmp_path)


@pytest.mark.parametrize("expected_path", list_data_files("formats/**/*_result.xml"), ids=get_test_id)
def test_unfolded_repeats_match_the_written_out_score(expected_path):
    source_path = expected_path.with_name(expected_path.name.replace("_result", ""))
    assert read_notes(source_path, "--unfold") == read_notes(expected_path)


def read_abc2midi_dump(name):
    """Return the notes in a text dump of abc2midi's output, without its accompaniment and drum tracks."""
    text = (FORMATS_DIRECTORY / f"abc-abcmidi/abc2midi_{name}.txt").read_text(errors="replace")
    tracks = [track for track in text.split("Track start") if not re.search("(gchord|drum) track", track)]
    events = re.findall(r"Time=(\d+) +Note on, chan=\d pitch=(\d+)", "".join(tracks))
    return [(int(tick) / 480, int(pitch)) for tick, pitch in events]


@pytest.mark.parametrize(
    ("dump_name", "tune_number"),
    [("araber", None), ("baym_rebin", None), ("boys", None), ("coleraine", None), ("dergasn", None)]
    + [("demo", 1), ("demo_4", 4), ("demo_5", 5), ("demo_11", 11), ("demo_12", 12)],
)
def test_abc_agrees_with_abc2midi_dumps(dump_name, tune_number, tmp_path):
    peer_notes = read_abc2midi_dump(dump_name)
    source_path = FORMATS_DIRECTORY / f"abc-abcmidi/{'demo' if tune_number else dump_name}.abc"
    if dump_name == "baym_rebin":
        # abc2midi ignores the sharps in `K: C^f^c^a`, although the tune's F♯ and Bm chords confirm them.
        tune = source_path.read_text().replace("C^f^c^a", "C")
        source_path = tmp_path / "natural.abc"
        source_path.write_text(tune)
    bob_notes = read_notes(source_path, "--unfold", *(["--piece", tune_number] if tune_number else []))
    if dump_name == "dergasn":
        # abc2midi expands trills, starting on the upper note.
        for onset, pitch in bob_notes:
            assert any(
                abs(onset - peer_onset) < 0.3 and pitch == peer_pitch for peer_onset, peer_pitch in peer_notes
            )
    else:
        # abc2midi also alters the timing of a jig's dotted notes and of a hornpipe's eighths.
        tolerance = 0.17 if dump_name in ("coleraine", "demo_12") else 0.01
        assert describe_difference(bob_notes, peer_notes, tolerance) is None


def test_nottingham_agrees_with_abc2midi(tmp_path):
    outcomes = compare_nottingham(tmp_path, unfold=False)
    assert outcomes[Outcome.AGREE] >= 0.99 * outcomes.total() > 1000


def test_chorale_sopranos_equal_idyom_events():
    events = read_csv_rows(DATA / "chorales/idyom/events.csv")
    rows = run_to_csv("convert", DATA / "chorales/kern")
    # IDyOM measures onsets from the downbeat before a pickup, so align the first notes.
    idyom_first_onsets = {event["melody.name"]: int(event["onset"]) for event in reversed(events)}
    bob_first_onsets = {row["piece"]: float(row["onset"]) for row in reversed(rows)}
    actual = []
    for row in rows:
        name = row["piece"]
        onset = (float(row["onset"]) - bob_first_onsets[name]) * IDYOM_TIMEBASE + idyom_first_onsets[name]
        actual.append((name, onset, float(row["duration"]) * IDYOM_TIMEBASE, row["pitch"]))
    expected = [
        (event["melody.name"], int(event["onset"]), int(event["dur"]), event["cpitch"]) for event in events
    ]
    assert actual == expected


def test_ireal_chart_agrees_with_its_musicxml_export(tmp_path):
    def list_chart_tokens(*source):
        """Return the bar lines, chord roots and beat slashes of the chart."""
        run_bob("convert", *source, "-o", tmp_path / "chart.txt")
        lines = [line for line in (tmp_path / "chart.txt").read_text().splitlines() if line.startswith("|")]
        return re.findall(r"\||(?<= )[A-G][b#]?|(?<= )/", " ".join(lines))

    expected_tokens = list_chart_tokens(FORMATS_DIRECTORY / "ireal-infojunkie/bolivia.musicxml")
    assert len(expected_tokens) > 50
    assert list_chart_tokens(JAZZ_PLAYLIST, "--piece", "Bolivia") == expected_tokens


def test_every_ireal_jazz_chart_can_be_read_and_traded_over(tmp_path):
    solo_path = DATA / "omnibook/Mohawk_1.xml"
    player_path = tmp_path / "player.bob"
    take_path = tmp_path / "take.mid"
    run_bob("learn", solo_path, "-o", player_path)
    run_bob("convert", solo_path, "-o", take_path)
    assert "1460 tunes" in run_bob("convert", JAZZ_PLAYLIST, "-o", tmp_path / "all.abc").stdout

    def trade_over_chart(number):
        # One long turn covers a chorus, and is much faster than ten turns of four bars.
        options = ["--chart", JAZZ_PLAYLIST, "--piece", number, "--player", player_path, "--turn", 40]
        return run_bob("trade", take_path, *options, "--seed", 1, "-o", tmp_path / f"{number}.mid").stdout

    with ThreadPoolExecutor(2) as pool:
        for stdout in pool.map(trade_over_chart, range(1, 1461, 12 if QUICK else 1)):
            assert stdout.startswith("Traded")


@pytest.fixture(scope="module")
def source_paths(tmp_path_factory):
    """Inputs for the writers: folk tunes, edge cases, a trade, a performance, solos and chorales."""
    directory = tmp_path_factory.mktemp("sources")
    for index, tune in enumerate(split_abc_tunes(DATA / "nottingham/ashover.abc")[1::4]):
        (directory / f"folk{index}.abc").write_text(tune)
    for name, fragment in WRITER_EDGE_CASES.items():
        (directory / f"{name}.abc").write_text(f"X:1\nM:2/4\nL:1/4\nK:C\n{fragment}\n")
    run_bob("trade", DATA / "omnibook/Ko_Ko.xml", "--seed", 1, "-o", directory / "trade.musicxml")
    performance_path = list_data_files("weimar/melody/CharlieParker_Donna*")[0]
    run_bob("convert", performance_path, "-o", directory / "performance.musicxml")
    edge_case_pattern = re.compile("03aa|21[bce]|23[ab]|33[bi]|4[23][ad]|46[de]|71f|72a")
    return [
        *directory.iterdir(),
        *list_data_files("omnibook/*.xml")[::3],
        *list_data_files("chorales/kern/*.krn")[::30],
        *(path for path in list_format_files("xml") if edge_case_pattern.match(path.name)),
    ]


def test_music21_mido_and_abc2midi_read_what_bob_writes(source_paths, tmp_path):
    for source_path in source_paths:
        for extension in ("musicxml", "mid", "abc"):
            run_bob("convert", source_path, "--unfold", "-o", tmp_path / f"out.{extension}")
        expected_notes = read_notes(source_path, "--unfold")
        for peer_notes in (
            read_with_music21(tmp_path / "out.musicxml"),
            read_with_mido(tmp_path / "out.mid"),
            read_with_abc2midi((tmp_path / "out.abc").read_text()),
        ):
            assert describe_difference(expected_notes, peer_notes) is None, source_path


def test_musescore_reads_what_bob_writes(source_paths, tmp_path):
    mxl_paths = [tmp_path / f"{index}.mxl" for index in range(len(source_paths))]
    for source_path, mxl_path in zip(source_paths, mxl_paths, strict=True):
        run_bob("convert", source_path, "-o", mxl_path)
    convert_with_musescore({path: path.with_suffix(".musicxml") for path in mxl_paths})
    for source_path, mxl_path in zip(source_paths, mxl_paths, strict=True):
        peer_notes = read_with_music21(mxl_path.with_suffix(".musicxml"))
        assert describe_difference(read_notes(source_path), peer_notes) is None, source_path
